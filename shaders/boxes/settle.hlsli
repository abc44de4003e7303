// How a box's fragment reaches the surface, from the splat or from the rasterizer.
//
// Without 64-bit atomics, depth and id cannot be written together. So a list is drawn twice: first to settle the depth
// and the page, and then to take the lowest item at that depth. The result does not depend on the order of the list.
#ifndef SETTLE_HLSLI
#define SETTLE_HLSLI

#include "boxes/page.hlsli"

// Returns whether the fragment may still win.
//
// `ids` chooses the pass at run time, so that both passes run the very same code and get the very same depths.
bool settle(uint2 pixel, float depth, uint item_word, bool ids) {
    // This read may be stale, but only within the first pass. That is harmless: whoever beat it did what we would.
    uint nearest = surface_depth[pixel];
    uint tied_page = 0;
    if (asuint(depth) == nearest) {
        tied_page = surface_page[pixel];
    }
    bool is_nearer = asuint(depth) > nearest;
    if (!ids && (is_nearer || page.word < tied_page)) {
        InterlockedMax(surface_depth[pixel], asuint(depth));
        // All threads of a pass write the same values here, so their order does not matter.
        surface_page[pixel] = page.word;
        surface_item[pixel] = 0xffffffff;
    }
    if (ids && tied_page == page.word) {
        InterlockedMin(surface_item[pixel], item_word);
    }
    return asuint(depth) >= nearest;
}

#endif
