// Whether a value matches a filter. `scene::ValueTest` is the same on the CPU.
//
// The file that includes this has declared `StructuredBuffer<float2> ranges`: the rising ranges of keys that match.
#ifndef VALUE_TEST_HLSLI
#define VALUE_TEST_HLSLI

#include "common/color_table.hlsli"

bool matches(uint key_bits, uint range_count) {
    uint count = is_missing(key_bits) ? 0 : range_count;
    // The last range that starts at or below the key.
    uint found = 0;
    for (uint left = count; left > 1; left -= left / 2) {
        found += ranges[found + left / 2].x <= asfloat(key_bits) ? left / 2 : 0;
    }
    float2 range = ranges[found];
    return count > 0 && range.x <= asfloat(key_bits) && asfloat(key_bits) <= range.y;
}

#endif
