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

// Whether a translucent item is yet to be peeled off a pixel. The last one that was tells its opacity instead, since
// only now is it known to have been the nearest.
bool is_unpeeled(uint2 pixel, uint3 key, float opacity) {
    uint3 last = tallies[tally_index(pixel)].last;
    if (opacity > 0 && all(key == last)) {
        tallies[tally_index(pixel)].last_opacity = opacity;
    }
    return opacity > 0 && is_behind(key, last);
}

#endif
