// Which item stands for a pixel that shows several: the one at which their opacity adds up to a half, or else the one
// that adds most. Items must be counted from front to back. The tallies are in set 0.
#ifndef TALLY_HLSLI
#define TALLY_HLSLI

#include "common/frame.hlsli"

// The depth word of a tally that has peeled nothing yet. It is just in front of the near plane.
static const uint BEFORE_ALL = 0x3f800001;

uint tally_index(uint2 pixel) {
    return pixel.y * frame.size.x + pixel.x;
}

bool is_done(Tally tally) {
    return tally.through == 0;
}

// Counts the next item on the ray of a pixel that is not done.
void meet(inout Tally tally, float opacity, uint3 key) {
    float share = tally.through * opacity;
    float through = tally.through - share;
    if (through <= 0.5 || share > tally.share) {
        tally.chosen = key;
        tally.share = share;
    }
    tally.through = through <= 0.5 ? 0 : through;
}

// The layers on top come before all others. Items at one depth follow each other in the order in which they win ties.
bool is_behind(uint3 key, uint3 other) {
    if ((key.y ^ other.y) >> ON_TOP_BIT != 0) {
        return key.y < other.y;
    }
    return key.x != other.x ? key.x < other.x : key.y != other.y ? key.y > other.y : key.z > other.z;
}

// Whether a translucent item is yet to be peeled off a pixel.
bool is_unpeeled(uint2 pixel, uint3 key, float opacity) {
    return opacity > 0 && is_behind(key, tallies[tally_index(pixel)].last);
}

// The box that was peeled last tells its opacity in the next round, since only then is it known to have been the nearest.
void tell_opacity(uint2 pixel, uint3 key, float opacity) {
    if (opacity > 0 && all(key == tallies[tally_index(pixel)].last)) {
        tallies[tally_index(pixel)].last_opacity = opacity;
    }
}

// Triangles are drawn in order, so theirs takes the place of the material, which peeling has no use for.
uint2 opacity_as_material(float opacity, uint page_word) {
    return uint2(asuint(opacity), ~page_word);
}

// That of the surface's item. It is 1 unless a triangle has told it.
float told_opacity(uint2 pixel) {
    uint2 material = surface_material[pixel];
    return surface_page[pixel] != 0 && material.y == ~surface_page[pixel] ? asfloat(material.x) : 1;
}

#endif
