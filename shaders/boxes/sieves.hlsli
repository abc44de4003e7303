// Two tests of whether a box may cover a pixel centre, by its coarse centre. Both work in fixed point, where overflow
// takes the fraction of a pixel. A box may cover a centre if its far edge is less than its width past one.
#ifndef SIEVES_HLSLI
#define SIEVES_HLSLI

#include "boxes/grain.hlsli"

// A float from 4,096 up to 8,192 has 11 bits of fraction. So adding this to a screen position leaves the position within
// its pixel in the low bits of the sum, with no conversion.
static const float FIXED_POINT = 6144;
static const uint FINE_STEPS = 2048;
// Covers the rounding of those sums.
static const float FINE_SLACK = 2.0 / FINE_STEPS;

// Takes one box at a time, in true perspective.
struct FineSieve {
    // What each axis adds to x, y and w, for 256 steps of its byte.
    float3x3 steps;
    float3 start;
    float2 far_edge;
    uint2 width;
};

FineSieve fine_sieve(Node cluster, Grain grain) {
    float3 scale = cluster.half_size * (512.0 / 255);
    float2 radius = grain.radius + FINE_SLACK;
    FineSieve sieve;
    sieve.steps = transpose(float3x3(grain.rows[0] * scale, grain.rows[1] * scale, grain.rows[2] * scale));
    sieve.start = float3(0, 0, grain.w) - (sieve.steps[0] + sieve.steps[1] + sieve.steps[2]) * (1 + 127.5 / 256);
    sieve.far_edge = FIXED_POINT + frac(grain.middle + frame.half_size - 0.5 + radius);
    sieve.width = uint2(2 * radius * FINE_STEPS) + 1;
    return sieve;
}

// `words` are one for each axis, and `place` numbers the box's byte in them.
bool passes_fine(FineSieve sieve, uint3 words, uint place) {
    // 1 + byte / 256, with no conversion.
    float3 at = asfloat((words >> (8 * place) << 15 & 0x007f8000) | 0x3f800000);
    float3 projected = sieve.start + at.x * sieve.steps[0] + at.y * sieve.steps[1] + at.z * sieve.steps[2];
    float2 screen = projected.xy * (ORTHOGRAPHIC ? 1 : 1 / projected.z) + sieve.far_edge;
    return all(asuint(screen) % FINE_STEPS <= sieve.width);
}

static const uint ROUGH_STEPS = 65536;
static const uint BOTH_HALVES = 0x00010001;
// In those steps: each of three bytes is up to 127.5 from the middle, and is multiplied by a rounded number.
static const float ROUGH_SLACK = 200;
// With a wider radius, in pixels, too many boxes pass for the sieve to pay. From a quarter on it would be wrong.
static const float MAX_ROUGH_RADIUS = 0.18;

// Takes two boxes at a time, one in each half of a word, as if the cluster were all at one distance.
struct RoughSieve {
    bool is_of_use;
    // What each axis adds, for one step of its byte.
    uint3 across;
    uint3 down;
    uint2 start;
    uint2 width;
};

RoughSieve rough_sieve(Node cluster, Grain grain) {
    float3 scale = cluster.half_size * (ROUGH_STEPS * 2.0 / 255) / grain.w;
    float3 across = round(grain.rows[0] * scale);
    float3 down = round(grain.rows[1] * scale);
    // The low half carries a step into the high one for each pixel that it crosses.
    float2 radius = grain.radius + grain.bend + (ROUGH_SLACK + 2 * grain.reach) / ROUGH_STEPS;
    uint2 far_edge = uint2(frac(grain.middle + frame.half_size - 0.5 + radius) * ROUGH_STEPS);
    int2 to_middle = int2(dot(across, 1), dot(down, 1)) * 255 >> 1;
    RoughSieve sieve;
    sieve.is_of_use = all(radius < MAX_ROUGH_RADIUS);
    sieve.across = uint3(int3(across));
    sieve.down = uint3(int3(down));
    sieve.start = (far_edge - uint2(to_middle)) % ROUGH_STEPS * BOTH_HALVES;
    sieve.width = uint2(2 * radius * ROUGH_STEPS) * BOTH_HALVES;
    return sieve;
}

// Tests the boxes with the bytes `place` and `place + 2`. The top bit of each half of the result says that its box passes.
uint passing_rough(RoughSieve sieve, uint3 words, uint place) {
    uint3 bytes = words >> (8 * place) & 255 * BOTH_HALVES;
    uint x = sieve.start.x + bytes.x * sieve.across.x + bytes.y * sieve.across.y + bytes.z * sieve.across.z;
    uint y = sieve.start.y + bytes.x * sieve.down.x + bytes.y * sieve.down.y + bytes.z * sieve.down.z;
    // A place is below the width just if taking that off changes its sign.
    return ~x & (x - sieve.width.x) & 0x8000 * BOTH_HALVES & ~y & (y - sieve.width.y);
}

#endif
