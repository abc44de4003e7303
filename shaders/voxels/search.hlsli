// What every search for a voxel shares. The file that includes this has declared two buffers:
//
// - `shown` has, at the address of each node and leaf, the mask of its children that hold a voxel which passes the filters.
// - `counts` has node loads and steps, summed for each thread of a workgroup so that no sum overflows.
#ifndef SEARCH_HLSLI
#define SEARCH_HLSLI

#include "voxels/walk.hlsli"

[[vk::constant_id(2)]] const bool FILTERED = false;
[[vk::constant_id(5)]] const bool COUNTED = false;

uint2 shown_at(uint address) {
    return uint2(shown[address], shown[address + 1]);
}

uint2 shown_voxels(uint leaf) {
    if (FILTERED) {
        return shown_at(leaf);
    }
    return load_mask(leaf);
}

uint2 shown_mask(Node node, uint address) {
    if (FILTERED) {
        return shown_at(address);
    }
    return node.mask;
}

void count_work(uint lane, Work work) {
    if (COUNTED) {
        InterlockedAdd(counts[2 * lane], work.loads);
        InterlockedAdd(counts[2 * lane + 1], work.steps);
    }
}

#endif
