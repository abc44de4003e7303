// For passes over a whole tree, in which a workgroup takes the children of one node, and a thread one of them.
#ifndef FAMILY_HLSLI
#define FAMILY_HLSLI

#include "voxels/page.hlsli"

struct Siblings {
    // The parent's lowest cell, which only counting needs.
    int3 corner;
    uint link;
    uint2 mask;
    uint2 _padding;
};

uint sibling_address(Siblings family, uint slot) {
    return family.link + child_rank(family.mask, slot) * NODE_WORDS;
}

uint2 lowest_bit(uint2 mask) {
    return mask.x != 0 ? uint2(mask.x & (0 - mask.x), 0) : uint2(0, mask.y & (0 - mask.y));
}

int3 lowest_child(uint2 mask) {
    return child_position(mask.x != 0 ? firstbitlow(mask.x) : 32 + firstbitlow(mask.y));
}

#endif
