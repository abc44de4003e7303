// Set 2 of a shader that finds voxels.
#ifndef TRACER_HLSLI
#define TRACER_HLSLI

#include "voxels/walk.hlsli"

[[vk::constant_id(1)]] const bool FILTERED = false;
[[vk::constant_id(2)]] const bool COUNTED = false;
// Whether `scout.hlsl` has filled `starts`.
[[vk::constant_id(3)]] const bool SCOUTED = false;

// At the address of each node and leaf, the mask of its children that hold a voxel which passes the filters.
[[vk::binding(0, 2)]] StructuredBuffer<uint> shown;
// Node loads and steps, summed for each thread of a workgroup so that no sum overflows.
[[vk::binding(1, 2)]] RWStructuredBuffer<uint> counts;
// For each pixel, the bits of a time before which its ray meets nothing.
[[vk::binding(2, 2)]] RWStructuredBuffer<uint> starts;

uint pixel_index(uint2 pixel) {
    return pixel.y * frame.size.x + pixel.x;
}

uint2 shown_voxels(uint leaf) {
    if (FILTERED) {
        return uint2(shown[leaf], shown[leaf + 1]);
    }
    return load_mask(leaf);
}

uint2 shown_mask(Node node, uint address) {
    if (FILTERED) {
        return shown_voxels(address);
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
