// How the boxes of a cluster fall among the pixels, when all that is known of them is their coarse centres.
#ifndef GRAIN_HLSLI
#define GRAIN_HLSLI

#include "boxes/coarse.hlsli"
#include "boxes/work.hlsli"

// A cluster that reaches further than this many pixels from its middle is not sifted.
static const float MAX_SIFTED_REACH = 1000;

// How far rounding can move a point, for each pixel of the picture's side. No sifted box is rasterized, so none is snapped.
static const float RAY_SLACK = 4.8e-7;

// A point at `offset` from the cluster's middle is on screen at `middle + xy / w`, where xyw is `mul(rows, offset)`
// plus `w` in the last.
struct Grain {
    float3x3 rows;
    float2 middle;
    float w;
    // A box lies within this many pixels of its coarse centre. It is huge if the cluster cannot be sifted.
    float2 radius;
    // How far a point can be from the middle, and how far it moves if it is taken to be at the middle's `w`, in pixels.
    float2 reach;
    float2 bend;
};

Grain grain_of(Node cluster) {
    float3 center = from_eye(cluster.center, 0);
    float4 middle = project(page.view, center);
    float3 to_w = ORTHOGRAPHIC ? (float3)0 : page.view.to_w.xyz;
    Grain grain;
    grain.w = ORTHOGRAPHIC ? 1 : middle.w;
    grain.middle = middle.xy / grain.w;
    float3 to_x = page.view.to_x.xyz - grain.middle.x * to_w;
    float3 to_y = page.view.to_y.xyz - grain.middle.y * to_w;
    grain.rows = float3x3(to_x, to_y, to_w);

    // As in `footprint_of`, for a box that is as far out in the cluster as any.
    float3x3 magnitudes = float3x3(abs(to_x), abs(to_y), abs(to_w));
    float3 whole = grown(center, cluster.half_size);
    float3 of_cluster = mul(magnitudes, whole);
    float3 of_box = mul(magnitudes, cluster.box_reach + coarse_error(cluster) + (whole - cluster.half_size));
    float nearest = grain.w - of_cluster.z - of_box.z;
    grain.reach = of_cluster.xy / nearest;
    grain.radius = (of_box.xy + grain.reach * of_box.z) / nearest * 1.0001 + RAY_SLACK * max(frame.size.x, frame.size.y);
    grain.bend = grain.reach * of_cluster.z / grain.w;
    if (!(nearest > max(0.5 * grain.w, ORTHOGRAPHIC ? 0 : page.view.near) && all(grain.reach < MAX_SIFTED_REACH))) {
        grain.radius = 1e9;
    }
    return grain;
}

#endif
