// The colour that a look gives a box.
#ifndef COLORS_HLSLI
#define COLORS_HLSLI

#include "common/look.hlsli"

// With OWN_COLORS, `values` holds a colour for each item.
static const uint SHARED_COLOR = 0;
static const uint OWN_COLORS = 1;
static const uint COLOR_BY_ATTRIBUTE = 2;
[[vk::constant_id(6)]] const uint COLORING = 0;

uint color_of(uint item, uint shared_color) {
    if (COLORING == OWN_COLORS) {
        return values[item];
    }
    if (COLORING == COLOR_BY_ATTRIBUTE) {
        return look_up(value_of(item));
    }
    return shared_color;
}

#endif
