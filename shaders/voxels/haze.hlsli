// A pixel's *haze*: the light of the translucent voxels in front of its surface, and their opacity.
#ifndef HAZE_HLSLI
#define HAZE_HLSLI

#include "voxels/stretch.hlsli"

// Whether the pass counts voxels toward each pixel's tally, in place of blending them.
[[vk::constant_id(20)]] const bool PEELING = false;
// Whether the haze is to receive shadows. One point stands for all of it, drawn anew in each sample.
[[vk::constant_id(21)]] const bool RECEIVES = false;

struct Haze {
    float3 light;
    float through;
    // When the ray passes that point, if it was drawn in this pass. Otherwise negative.
    float receiver;
    uint luck;
    // The point is where the opacity passes this, if it ever does. Evenly spread over the samples, it leaves less grain.
    float goal;
};

// `pass` tells this pass from the others over the same pixel.
Haze resume_haze(float4 stored, uint2 pixel, uint pass) {
    uint luck = scramble(scramble(pixel.x | pixel.y << 16) + scramble(pass + frame.run_start + frame.run_place));
    Haze haze = {stored.rgb, 1 - stored.a, -1, luck, chance(seed_of(0, 0), pixel)};
    return haze;
}

float4 stored_haze(Haze haze) {
    return float4(haze.light, haze.through < FAINTEST ? 1 : 1 - haze.through);
}

// Adds what is met at a time, and lets the share `passing` of light through.
void blend(inout Haze haze, float3 color, float passing, float time) {
    float share = haze.through - haze.through * passing;
    bool is_open = 1 - haze.through <= haze.goal;
    haze.light += share * color;
    haze.through -= share;
    if (RECEIVES) {
        // Until then, a reservoir of one. Either way a point is drawn with a probability equal to its share of the haze.
        haze.luck = haze.luck * 747796405 + 2891336453u;
        float opacity = 1 - haze.through;
        bool is_drawn = opacity > haze.goal || float(haze.luck >> 8) / 16777216 * opacity < share;
        haze.receiver = is_open && is_drawn ? time : haze.receiver;
    }
}

// Counts a voxel with this key, if it lies between what the last round found and what this one has.
void count_voxel(inout Tally tally, uint3 surface, float opacity, uint3 key) {
    if (!is_done(tally) && is_behind(key, tally.last) && is_behind(surface, key)) {
        meet(tally, opacity, key);
    }
}

uint3 surface_key(uint2 pixel) {
    return uint3(surface_depth[pixel], surface_page[pixel], surface_item[pixel]);
}

#endif
