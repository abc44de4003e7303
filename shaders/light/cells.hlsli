// Ambient occlusion is worked out for cells of 2x2 pixels, each at its first pixel.
#ifndef CELLS_HLSLI
#define CELLS_HLSLI

#include "common/frame.hlsli"

// Cells that are further apart in depth than this many pixel widths are on different surfaces.
static const float SAME_SURFACE_PIXELS = 10;

// A cell is one word: its depth, with how open it is to the sky in place of the low byte. 0 is the background.
uint pack_cell(uint depth_bits, float openness) {
    return depth_bits == 0 ? 0 : (depth_bits & ~255u) | uint(saturate(openness) * 255 + 0.5);
}

float openness_of(uint cell) {
    return float(cell & 255) / 255;
}

uint2 cell_count() {
    return (frame.size + 1) / 2;
}

// The cosine of the angle between a face's normal and the way to the eye.
float facing_at(uint2 pixel, float3 normal, bool orthographic) {
    return abs(dot(normal, normalize(view_ray(frame.world, screen_of(pixel), orthographic).direction)));
}

// How far from `depth` a cell nearby can be on the same surface. One seen at a slant recedes faster.
float depth_tolerance(float depth, float facing, bool orthographic) {
    float per_pixel = length(frame.world.across_y) * (orthographic ? -frame.world.depth_slope : depth);
    // The second term covers the byte that a cell's depth gave up.
    return SAME_SURFACE_PIXELS * per_pixel / max(facing, 0.05) + depth / 16384;
}

// 1 for a cell on the same surface. Others count a little, for a speck that has no such neighbour.
float cell_weight(uint cell, float depth, float tolerance) {
    return cell == 0 ? 0 : clamp(2 - abs(asfloat(cell) - depth) / tolerance, 0.01, 1);
}

#endif
