// What a ray needs to go down a tree, across its empty parts, and back up.
#ifndef DESCENT_HLSLI
#define DESCENT_HLSLI

#include "voxels/walk.hlsli"

// The levels above the leaves in the widest tree.
static const uint MAX_ANCESTORS = 8;
// The address of each node above the one that a ray is in. Shared memory is faster here than an array of each thread.
groupshared uint ancestors[MAX_ANCESTORS * GROUP_SIZE];

// Where a thread keeps its node whose children are 1 << shift cells wide.
uint ancestor_place(uint lane, uint shift) {
    return (shift / 2 - 1) * GROUP_SIZE + lane;
}

// The last cell of an empty box that starts at `cell`: the cell's own child, or more if the same word vouches for it.
int3 last_empty_cell(uint2 mask, uint slot, int3 cell, uint shift) {
    uint two_layers = half_of(mask, slot);
    uint wide = 1;
    uint tall = 1;
    if (((two_layers >> (slot & 16)) & 0xffff) == 0) {
        // Z is up, so the air above a surface is whole layers of children.
        wide = 4;
        tall = two_layers == 0 ? 2 : 1;
    } else if (((two_layers >> (slot & 10)) & 0x00330033) == 0) {
        wide = 2;
        tall = 2;
    }
    return cell | int3((uint3(wide, wide, tall) << shift) - 1);
}

#endif
