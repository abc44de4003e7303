// Tints one item in the finished picture, and outlines it.
#include "common/dispatch.hlsli"
#include "common/material.hlsli"

static const int OUTLINE_PIXELS = 3;
// A light line with a dark one inside it shows on any colour.
static const float3 LIGHT = float3(1.0, 0.98, 0.9);
static const float3 DARK = float3(0.45, 0.05, 0.25);
static const float3 TINT = float3(1.0, 0.25, 0.6);

// Whether translucent items may have left holes in it.
[[vk::constant_id(0)]] const bool NOISY = false;

[[vk::binding(0, 0)]] RWTexture2D<uint> picture;
[[vk::binding(1, 0)]] RWTexture2D<uint> surface_page;
[[vk::binding(2, 0)]] RWTexture2D<uint> surface_item;

struct HighlightConstants {
    // The item's two id words, and the bits of each that name it.
    uint2 words;
    uint2 mask;
    int2 size;
};
[[vk::push_constant]] ConstantBuffer<HighlightConstants> highlight;

bool is_item_at(int2 pixel) {
    pixel = clamp(pixel, 0, highlight.size - 1);
    return all((uint2(surface_page[pixel], surface_item[pixel]) & highlight.mask) == highlight.words);
}

bool shows_item(int2 pixel) {
    if (NOISY) {
        return is_item_at(pixel) || is_item_at(pixel + int2(1, 0)) || is_item_at(pixel + int2(0, 1)) || is_item_at(pixel + 1);
    }
    return is_item_at(pixel);
}

[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    int2 pixel = int2(thread.xy);
    bool is_item = all(pixel < highlight.size) && shows_item(pixel);
    float to_outside = 2 * OUTLINE_PIXELS;
    // A CPU driver skips a loop that no thread enters, and runs all that follows an early return.
    for (int y = -OUTLINE_PIXELS; is_item && y <= OUTLINE_PIXELS; y++) {
        for (int x = -OUTLINE_PIXELS; x <= OUTLINE_PIXELS; x++) {
            to_outside = shows_item(pixel + int2(x, y)) ? to_outside : min(to_outside, length(float2(x, y)));
        }
    }
    if (!is_item) {
        return;
    }
    float3 color = lerp(unpack_color(picture[pixel]), TINT, 0.45);
    color = lerp(DARK, color, saturate(to_outside - OUTLINE_PIXELS + 0.25));
    picture[pixel] = pack_color(lerp(LIGHT, color, saturate(to_outside - 1.75)));
}
