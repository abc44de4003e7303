// Stochastic transparency (Enderton et al. 2010): in each sample, an item is there at a pixel with a probability equal
// to its opacity. The nearest that is there wins as if it were opaque, and the mean of the samples is the exact blend.
#ifndef OPACITY_HLSLI
#define OPACITY_HLSLI

#include "common/tally.hlsli"

// The bits of a pass's VEIL constant. With none, items are opaque and solid.
static const uint TRANSLUCENT = 1;
// Boxes each have a strength of their own. For meshes, what the filters hide is a ghost.
static const uint VARIED = 2;
static const uint ABSORBS = 4;
static const uint WIREFRAME = 8;
// The pass peels items off in order, and leaves nothing to chance.
static const uint PEELS = 16;

// As `Color::GHOST`.
static const uint GHOST_COLOR = 0xffb0b0b0;
// How far a wire reaches into its face, in pixels. Any less, and an outline would have gaps.
static const float WIRE_PIXELS = 1;
// 2^32 over the golden ratio.
static const uint GOLDEN_WORD = 0x9e3779b9;

bool has(uint veil, uint bit) {
    return (veil & bit) != 0;
}

// The share of light that an item stops on a ray that crosses it for a length in the world.
float opacity_over(float strength, float length, bool absorbs) {
    float depth = strength * length;
    // A thin slice would lose its digits to the 1.
    float absorbed = depth < 0.01 ? depth * (1 - depth * (0.5 - depth / 6)) : 1 - exp(-depth);
    return absorbs ? absorbed : min(strength, 1);
}

// Each bit of the result depends on all of `word`. The multipliers are those of Chris Wellons' `lowbias32`.
uint scramble(uint word) {
    word = (word ^ word >> 16) * 0x7feb352d;
    word = (word ^ word >> 15) * 0x846ca68b;
    return word ^ word >> 16;
}

// One of many orders of the numbers below 2^bits. Each step can be undone, so no two get the same place.
uint shuffle(uint number, uint bits, uint seed) {
    [unroll] for (uint turn = 0; turn < 3; turn++) {
        seed *= GOLDEN_WORD;
        number = ((number + (seed >> 19)) * (seed >> 7 | 1)) & ((1u << bits) - 1);
        number ^= number >> (bits / 2 + (bits & 1) + uint(bits == 0));
    }
    return number;
}

// What tells the luck of one item of a page from that of any other, in this run of samples.
uint seed_of(uint page_word, uint item) {
    return scramble(item) ^ scramble(page_word + frame.run_start + 1);
}

// A number from 0 up to 1, which is unrelated to those of other seeds.
//
// Over a run of samples a pixel gets evenly spaced numbers, and so do the 4x4 pixels of a tile in any one sample. So an
// item is there in just its share of both.
float chance(uint seed, uint2 pixel) {
    seed = scramble(seed + (pixel.x >> 2 | pixel.y >> 2 << 16) * GOLDEN_WORD);
    uint in_tile = shuffle((pixel.x & 3) | (pixel.y & 3) << 2, 4, ~seed);
    uint step = shuffle(frame.run_place, frame.run_shift, seed) + (in_tile << frame.run_shift >> 4);
    // Overflow takes the fraction. The shift is in two parts, since one by 32 is undefined.
    uint fraction = (step << 1 << (31 - frame.run_shift)) + (reversebits(in_tile) >> frame.run_shift) + scramble(seed);
    return float(fraction >> 8) / 16777216;
}

#endif
