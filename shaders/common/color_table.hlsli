// Colouring by an attribute. `scene::ColorTable` is the same on the CPU.
#ifndef COLOR_TABLE_HLSLI
#define COLOR_TABLE_HLSLI

// A table of `count` colours, followed by the one for a missing value. A count of 0 means that there is no table.
struct ColorScale {
    float low;
    float scale;
    uint count;
    uint _padding;
};

// By its bits, since a compiler may assume that no float is NaN.
bool is_missing(uint key_bits) {
    return (key_bits & 0x7fffffff) > 0x7f800000;
}

uint color_index(ColorScale table, uint key_bits) {
    float position = (asfloat(key_bits) - table.low) * table.scale;
    return is_missing(key_bits) ? table.count : uint(clamp(position, 0, table.count - 1));
}

#endif
