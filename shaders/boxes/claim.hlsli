// How large boxes reach the surface in one pass, where they hide little of each other.
//
// A fragment that is the nearest so far claims its pixel. That goes wrong only where depths tie or two fragments race, and
// both can be found out. The few boxes that reach such a pixel are then drawn twice, as `boxes/settle.hlsli` has it.
#ifndef CLAIM_HLSLI
#define CLAIM_HLSLI

#include "boxes/faces.hlsli"

// Marks an item word that holds a slot, and is yet to be checked.
static const uint CLAIMED = 0x80000000u;
// Disputes are noted by the tile, on the finest spare level of the pyramid.
static const uint DISPUTED_SIDE = 4;

uint tile_index(uint2 pixel) {
    return spare_texel(FINEST_SPARE_LEVEL, pixel);
}

void dispute(uint2 pixel) {
    pyramid[tile_index(pixel)] = 1;
}

void claim(uint2 pixel, float depth, uint slot_word) {
    uint nearest = surface_depth[pixel];
    if (asuint(depth) >= nearest) {
        InterlockedMax(surface_depth[pixel], asuint(depth), nearest);
    }
    if (asuint(depth) == nearest) {
        dispute(pixel);
    } else if (asuint(depth) > nearest) {
        uint earlier;
        surface_page[pixel] = page.word;
        InterlockedExchange(surface_item[pixel], CLAIMED | slot_word, earlier);
    }
}

#endif
