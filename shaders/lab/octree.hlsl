// `voxels/trace.hlsl` over a tree with 2x2x2 children a node: the same walk, mirror, ancestor stack and kind of skip.
#include "voxels/tracer.hlsli"

// A node is a mask byte and a 32-bit link, and a leaf is a mask byte. The link is the distance to the first child.
static const uint OCTREE_NODE_BYTES = 5;
[[vk::binding(0, 3)]] StructuredBuffer<uint> octree;

// The levels above the leaves in the widest tree.
static const uint MAX_ANCESTORS = 17;
groupshared uint ancestors[MAX_ANCESTORS * GROUP_SIZE];

struct Octant {
    uint mask;
    uint first_child;
};

// Five bytes always lie in two words.
Octant load_octant(uint address) {
    uint skipped = 8 * (address & 3);
    uint low = octree[address >> 2] >> skipped;
    Octant node;
    node.mask = low & 255;
    node.first_child = address + (low >> 8 | octree[(address >> 2) + 1] << (24 - skipped));
    return node;
}

uint octant_slot(uint3 cell, uint shift) {
    uint3 at = (cell >> shift) & 1;
    return at.x | at.y << 1 | at.z << 2;
}

// The last cell of an empty box that starts at `cell`: the cell's own child, or its whole layer of children.
int3 last_empty_cell(uint mask, uint slot, int3 cell, uint shift) {
    uint wide = ((mask >> (slot & 4)) & 15) == 0 ? 2 : 1;
    return cell | int3((uint3(wide, wide, 1) << shift) - 1);
}

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    uint2 pixel = slab.first_pixel + thread.xy;
    Walk walk;
    if (!begin_walk(pixel, 0, walk)) {
        return;
    }
    uint flip = octant_slot(walk.flip, 0);
    uint shift = page.shift - 1;
    uint address = 0;
    Octant node = load_octant(address);
    Work work = {1, 0};
    bool hit = false;
    for (;;) {
        uint slot = octant_slot(walk.cell, shift) ^ flip;
        while (shift > 0 && ((node.mask >> slot) & 1) != 0) {
            ancestors[(shift - 1) * GROUP_SIZE + lane] = address;
            address = node.first_child + countbits(node.mask & ((1u << slot) - 1)) * (shift == 1 ? 1 : OCTREE_NODE_BYTES);
            node = load_octant(address);
            shift--;
            slot = octant_slot(walk.cell, shift) ^ flip;
            work.loads++;
        }
        hit = ((node.mask >> slot) & 1) != 0 && may_stop(walk);
        if (hit) {
            break;
        }
        uint changed = leave_box(walk, last_empty_cell(node.mask, slot, walk.cell, shift));
        work.steps++;
        if (walk.t > walk.end || changed >= page.shift) {
            break;
        }
        if (changed > shift) {
            shift = changed;
            address = ancestors[(shift - 1) * GROUP_SIZE + lane];
            node = load_octant(address);
            work.loads++;
        }
    }
    if (hit) {
        write_hit(pixel, walk);
    }
    count_work(lane, work);
}
