// Set 2 of a shader that finds voxels.
#ifndef TRACER_HLSLI
#define TRACER_HLSLI

// Whether `scout.hlsl` has filled `starts`.
[[vk::constant_id(3)]] const bool SCOUTED = false;

[[vk::binding(0, 2)]] StructuredBuffer<uint> shown;
[[vk::binding(1, 2)]] RWStructuredBuffer<uint> counts;
// For each pixel, the bits of a time before which its ray meets nothing.
[[vk::binding(2, 2)]] RWStructuredBuffer<uint> starts;

#include "voxels/search.hlsli"

uint pixel_index(uint2 pixel) {
    return pixel.y * frame.size.x + pixel.x;
}

#endif
