// From the sum of a pixel's samples to its colour.
#ifndef MEAN_HLSLI
#define MEAN_HLSLI

#include "common/material.hlsli"

// `sum` is linear light and opacity, added up over so many `samples`. The background is in linear light, with its alpha.
// The result is sRGB bytes with red lowest, and an alpha that has not been multiplied in.
uint mean_color(float4 sum, float samples, float4 background) {
    float misses = max(samples - sum.a, 0) * background.a;
    float covered = sum.a + misses;
    float3 color = sum.a > 0 ? (sum.rgb + misses * background.rgb) / covered : background.rgb;
    return (pack_color(linear_to_srgb(color)) & 0xffffff) | uint(saturate(covered / samples) * 255 + 0.5) << 24;
}

#endif
