// The pixels of a picture, listed by the page that has won each. `won_pixels.hlsl` writes the lists.
#ifndef WON_PIXELS_HLSLI
#define WON_PIXELS_HLSLI

#include "common/frame.hlsli"

// The lists are one buffer. It starts with these words for each page, by its number, the first three being a dispatch.
static const uint WON_COUNT = 3;
static const uint WON_START = 4;
static const uint WON_END = 5;
static const uint WON_HEAD_WORDS = 8;

uint won_head(uint page_word) {
    return ((page_word & ~(1u << ON_TOP_BIT)) >> 16) * WON_HEAD_WORDS;
}

#endif
