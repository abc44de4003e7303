// Set 0 of every pass: the frame's constants, the surface that all geometry settles, and the depth pyramid.
#ifndef FRAME_HLSLI
#define FRAME_HLSLI

#include "common/view.hlsli"

static const uint MAX_PYRAMID_LEVELS = 16;
// From this level on, the pyramid has spare ones for passes to borrow.
static const uint FINEST_SPARE_LEVEL = 1;
// This bit of a page's word says that its layer is on top of others.
static const uint ON_TOP_BIT = 31;

struct FrameConstants {
    // The camera for a layer with no transform.
    LayerView world;
    uint2 size;
    float2 half_size;
    // For each level of the pyramid: where it starts, its width and height, and where a spare one of its size starts.
    uint4 pyramid_levels[MAX_PYRAMID_LEVELS];
    // How far rounding or the rasterizer's snapping can move a point, in pixels.
    float pixel_slack;
    // Samples come in runs, each a power of two long: this one's place in its run, that power, and the run's start.
    uint run_place;
    uint run_shift;
    uint run_start;
};

// What is known of one pixel while translucent items are peeled off it, front to back. See tally.hlsli.
// An item's *key* is its depth, page and item words of the surface.
struct Tally {
    // The key of the last item that was peeled, and its opacity, which the following round finds out.
    uint3 last;
    float last_opacity;
    // The key of the item that stands for the pixel so far, and its share of the pixel's colour.
    uint3 chosen;
    float share;
    // The share of light that gets through all that was counted. 0 once the pixel is done.
    float through;
    uint _padding[3];
};

[[vk::binding(0, 0)]] ConstantBuffer<FrameConstants> frame;
// The bits of the nearest depth, which order as the depths do. 0 is the background.
[[vk::binding(1, 0)]] RWTexture2D<uint> surface_depth;
// An id is two words. The high half of the first numbers a page, from 1. All other bits are that page's own.
[[vk::binding(2, 0)]] RWTexture2D<uint> surface_page;
[[vk::binding(3, 0)]] RWTexture2D<uint> surface_item;
// See material.hlsli.
[[vk::binding(4, 0)]] RWTexture2D<uint2> surface_material;
// Level n holds the furthest depth in each square of 2^(n+1) pixels.
[[vk::binding(5, 0)]] RWStructuredBuffer<uint> pyramid;
// Row by row, and only while peeling.
[[vk::binding(6, 0)]] RWStructuredBuffer<Tally> tallies;

// The surface as colour attachments, for geometry that is drawn in order.
struct SurfaceOutput {
    uint depth : SV_Target0;
    uint page : SV_Target1;
    uint item : SV_Target2;
    uint2 material : SV_Target3;
};

// What is on top may be deep inside other things, and is lit as if they were not there.
bool is_on_top(uint2 pixel) {
    return surface_page[pixel] >> ON_TOP_BIT != 0;
}

// Whether something at a depth with these bits, of the page that has this word, hides what a pixel shows.
bool is_in_front(uint2 pixel, uint depth, uint word) {
    uint nearest = surface_depth[pixel];
    bool wins = depth > nearest;
    if (depth == nearest) {
        wins = word >> 16 < surface_page[pixel] >> 16;
    }
    return wins;
}

// Where in `pyramid` a spare level has the texel of a pixel.
uint spare_texel(uint level, uint2 pixel) {
    uint4 layout_of_level = frame.pyramid_levels[level];
    uint2 texel = pixel >> (level + 1);
    return layout_of_level.w + texel.y * layout_of_level.y + texel.x;
}

// A pixel's centre as a screen position.
float2 screen_of(uint2 pixel) {
    return float2(pixel) + 0.5 - frame.half_size;
}

// From homogeneous screen coordinates to SV_Position.
float4 clip_of(float4 projected) {
    return float4(projected.xy / frame.half_size, projected.zw);
}

#endif
