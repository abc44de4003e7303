// How a box's fragment reaches the surface, from the splat or from the rasterizer.
//
// Without 64-bit atomics, depth and id cannot be written together. So a list is drawn twice: first to settle the depth
// and the page, and then to take the lowest item at that depth. The result does not depend on the order of the list.
#ifndef SETTLE_HLSLI
#define SETTLE_HLSLI

#include "boxes/page.hlsli"

// Returns whether the fragment may still win.
bool settle_depth(uint2 pixel, float depth) {
    // This read may be stale, but only within this pass. That is harmless: whoever beat it resets the id as we would.
    uint nearest = surface_depth[pixel];
    if (asuint(depth) < nearest) {
        return false;
    }
    bool takes_pixel = asuint(depth) > nearest;
    if (takes_pixel) {
        InterlockedMax(surface_depth[pixel], asuint(depth));
    } else {
        takes_pixel = page.word < surface_page[pixel];
    }
    if (takes_pixel) {
        // All threads of a pass write the same values, so their order does not matter.
        surface_page[pixel] = page.word;
        surface_item[pixel] = 0xffffffff;
    }
    return true;
}

void settle_id(uint2 pixel, float depth, uint item_word) {
    if (asuint(depth) == surface_depth[pixel]) {
        if (surface_page[pixel] == page.word) {
            InterlockedMin(surface_item[pixel], item_word);
        }
    }
}

#endif
