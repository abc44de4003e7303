// Where a box can show on screen, and whether the depth pyramid hides it. Every answer errs toward "visible".
#ifndef FOOTPRINT_HLSLI
#define FOOTPRINT_HLSLI

#include "common/frame.hlsli"

// Covers the rounding of a depth, by a ray or by the rasterizer.
static const float DEPTH_SLACK = 1.00003;

// A box is near the eye's plane if it is within this many times its own reach of it.
static const float NEAR_REACHES = 8;

struct Footprint {
    // The first and last pixel whose centre may be covered. There is none if `last < first` on an axis.
    int2 first;
    int2 last;
    // No point is nearer.
    float depth;
};

bool is_empty(Footprint footprint) {
    return any(footprint.last < footprint.first);
}

uint2 extent_of(Footprint footprint) {
    return uint2(footprint.last - footprint.first + 1);
}

// The most that `dot(row, offset)` reaches within a box whose half-edges are the rows of `axes`.
float reach(float3 row, float3x3 axes, bool aligned) {
    return aligned ? dot(abs(row), float3(axes[0].x, axes[1].y, axes[2].z)) : dot(abs(mul(axes, row)), 1);
}

// `aligned` promises that `axes` is diagonal.
Footprint footprint_of(LayerView view, float3 center, float3x3 axes, bool aligned, bool orthographic) {
    float4 middle = project(view, center);
    float w = orthographic ? 1 : middle.w;
    float3 to_w = orthographic ? (float3)0 : view.to_w.xyz;
    float w_reach = orthographic ? 0 : reach(to_w, axes, aligned);
    float z = orthographic ? middle.z + reach(view.to_z.xyz, axes, aligned) : view.near;

    // A point's x/w differs from the centre's by (its x - the centre's x/w * its w) / its w, and the top is linear.
    float2 screen = middle.xy / w;
    float2 spread = float2(reach(view.to_x.xyz - screen.x * to_w, axes, aligned), reach(view.to_y.xyz - screen.y * to_w, axes, aligned));
    float closeness = 1 / (w - w_reach);
    float2 radius = spread * closeness * 1.0001 + frame.pixel_slack;
    float2 low = screen - radius;
    float2 high = screen + radius;

    Footprint footprint;
    footprint.depth = (orthographic ? bend_depth(z) : z * closeness) * DEPTH_SLACK;
    if (!orthographic && w - w_reach <= max(view.near, NEAR_REACHES * w_reach)) {
        // Near the eye's plane that bound reaches into the picture from however far aside. The frustum's sides know better.
        float3 edge_x = frame.half_size.x * to_w;
        float3 edge_y = frame.half_size.y * to_w;
        float2 toward_low = float2(reach(edge_x + view.to_x.xyz, axes, aligned), reach(edge_y + view.to_y.xyz, axes, aligned));
        float2 toward_high = float2(reach(edge_x - view.to_x.xyz, axes, aligned), reach(edge_y - view.to_y.xyz, axes, aligned));
        float2 inside = frame.half_size * w + min(middle.xy + toward_low, toward_high - middle.xy);
        // Beside the eye it is useless, and a box takes all of the picture or nothing.
        bool is_beside = w - w_reach <= max(view.near, 0.01 * w);
        bool is_outside = !(all(inside >= 0) && w + w_reach > 0.99 * view.near);
        low = is_beside ? -frame.half_size : low;
        high = is_outside ? -frame.half_size : is_beside ? frame.half_size : high;
        footprint.depth = is_beside ? 2 : footprint.depth;
    }
    if (orthographic && 2 * middle.z - z > DEPTH_SLACK) {
        high = -frame.half_size;
    }
    // Clamping as floats keeps the conversion in range, and doing it first lets one instruction round and convert.
    float2 size = 2 * frame.half_size;
    footprint.first = int2(ceil(clamp(low + (frame.half_size - 0.5), 0, size)));
    footprint.last = int2(floor(clamp(high + (frame.half_size - 0.5), -1, size - 1)));
    return footprint;
}

float3x3 aligned_axes(float3 half_size) {
    return float3x3(half_size.x, 0, 0, 0, half_size.y, 0, 0, 0, half_size.z);
}

Footprint aligned_footprint(LayerView view, float3 center, float3 half_size, bool orthographic) {
    return footprint_of(view, center, aligned_axes(half_size), true, orthographic);
}

// Whether every pixel of a footprint, which must not be empty, already holds something strictly nearer.
bool is_occluded(Footprint footprint) {
    // The finest level on which the footprint meets at most 4x4 texels, however it straddles them.
    uint2 span = uint2(footprint.last - footprint.first);
    uint level = firstbithigh(max((max(span.x, span.y) + 2) / 3, 2) - 1);
    uint2 first = uint2(footprint.first) >> (level + 1);
    uint2 last = uint2(footprint.last) >> (level + 1);
    uint4 columns = min(first.x + uint4(0, 1, 2, 3), last.x);
    uint4 layout_of_level = frame.pyramid_levels[level];
    uint nearest = asuint(max(footprint.depth, 0));
    for (uint y = first.y; y <= last.y; y++) {
        uint4 at = layout_of_level.x + y * layout_of_level.y + columns;
        if (min(min(pyramid[at.x], pyramid[at.y]), min(pyramid[at.z], pyramid[at.w])) <= nearest) {
            return false;
        }
    }
    return true;
}

#endif
