// Set 2 of every pass that colours or filters: one attribute's values, and a table of what the look makes of them.
//
// A value stays in the type that it came in. Its *key* is its bits, rearranged to order as an unsigned integer. A colour
// map and a filter are both steps over the keys, whose edges the CPU has found, so no type loses a digit here.
#ifndef LOOK_HLSLI
#define LOOK_HLSLI

static const uint UNSIGNED = 0;
static const uint SIGNED = 1;
static const uint FLOATING = 2;
[[vk::constant_id(8)]] const uint VALUE_KIND = 0;
[[vk::constant_id(9)]] const uint VALUE_BYTES = 4;

// The step of a missing value. Those of the others follow it, in the order of their keys.
static const uint MISSING_STEP = 0;

// Keys are two words, the low one first, since not every device has 64-bit integers.
struct Lookup {
    // The first and last key that is a value, and one that is not, which may lie between them.
    uint2 first_present;
    uint2 last_present;
    uint2 stand_in;
    uint has_stand_in;
    uint last_step;
    // Where the steps are equally wide, a value's is about (value - guess_start) * guess_scale past the first.
    float guess_start;
    float guess_scale;
    // The knots of the opacity map, which follow the steps. The weight changes evenly from each to the next.
    uint first_knot;
    uint last_knot;
    float missing_weight;
};

struct Step {
    uint2 first_key;
    // A colour, whether the value passes, or the bits of a knot's weight.
    uint answer;
    // A knot's value, as `rough_value` gives it.
    float value;
};

[[vk::binding(0, 2)]] ConstantBuffer<Lookup> lookup;
// One more follows the last, so that every step has a next.
[[vk::binding(1, 2)]] StructuredBuffer<Step> steps;
[[vk::binding(2, 2)]] StructuredBuffer<uint> values;

// The `count` bytes, up to four, from byte `at` of `values`. The bytes above them are arbitrary.
uint load_bytes(uint at, uint count) {
    uint skipped = at & 3;
    uint bytes = values[at >> 2] >> (8 * skipped);
    if (count > 1 && skipped + count > 4) {
        bytes |= values[(at >> 2) + 1] << (32 - 8 * skipped);
    }
    return bytes;
}

uint top_word_mask() {
    return 0xffffffffu >> ((32 - 8 * VALUE_BYTES) & 31);
}

// The bits of the value at any byte of `values`.
uint2 value_at(uint at) {
    if (VALUE_BYTES == 8) {
        return uint2(load_bytes(at, 4), load_bytes(at + 4, 4));
    }
    return uint2(load_bytes(at, VALUE_BYTES) & top_word_mask(), 0);
}

// The bits of one item's value, where `values` holds nothing else.
uint2 value_of(uint item) {
    if (VALUE_BYTES == 8) {
        return uint2(values[2 * item], values[2 * item + 1]);
    }
    uint at = item * VALUE_BYTES;
    return uint2((values[at >> 2] >> (8 * (at & 3))) & top_word_mask(), 0);
}

uint2 key_of(uint2 bits) {
    uint sign_bit = VALUE_KIND == UNSIGNED ? 0 : (top_word_mask() >> 1) + 1;
    uint2 flip = VALUE_BYTES == 8 ? uint2(0, sign_bit) : uint2(sign_bit, 0);
    if (VALUE_KIND == FLOATING && any((bits & flip) != 0)) {
        flip = uint2(0xffffffff, VALUE_BYTES == 8 ? 0xffffffff : 0);
    }
    return bits ^ flip;
}

bool is_less(uint2 a, uint2 b) {
    return VALUE_BYTES == 8 && a.y != b.y ? a.y < b.y : a.x < b.x;
}

// A value, to single precision at best.
float rough_value(uint2 bits) {
    if (VALUE_KIND == FLOATING) {
        uint exponent = clamp((bits.y >> 20) & 0x7ff, 896, 1150) - 896;
        uint narrowed = (bits.y & 0x80000000u) | exponent << 23 | (bits.y & 0xfffff) << 3 | bits.x >> 29;
        return asfloat(VALUE_BYTES == 8 ? narrowed : bits.x);
    }
    uint spare = (32 - 8 * VALUE_BYTES) & 31;
    uint top = VALUE_BYTES == 8 ? bits.y : bits.x;
    float rough = VALUE_KIND == SIGNED ? float(int(top << spare) >> spare) : float(top);
    return VALUE_BYTES == 8 ? rough * 4294967296.0 + float(bits.x) : rough;
}

float guess_step(uint2 bits) {
    return 1 + (rough_value(bits) - lookup.guess_start) * lookup.guess_scale;
}

bool is_missing_key(uint2 key) {
    return is_less(key, lookup.first_present) || is_less(lookup.last_present, key) ||
        (lookup.has_stand_in != 0 && all(key == lookup.stand_in));
}

// The last step that starts at or below a value. A good guess spares the search, and a bad one changes nothing.
uint step_of(uint2 bits) {
    uint2 key = key_of(bits);
    bool is_missing = is_missing_key(key);
    // Clamped again as an integer, since a NaN converts to anything.
    uint guess = clamp(uint(clamp(guess_step(bits), 1, 1e9)), 1, lookup.last_step);
    bool is_too_high = is_less(key, steps[guess].first_key);
    bool is_too_low = !is_less(key, steps[guess + 1].first_key);
    uint low = is_missing ? MISSING_STEP : is_too_high ? 1 : guess;
    uint high = is_missing ? MISSING_STEP : is_too_high ? guess - 1 : is_too_low ? lookup.last_step : guess;
    while (low < high) {
        uint middle = (low + high + 1) / 2;
        bool is_below = is_less(key, steps[middle].first_key);
        low = is_below ? low : middle;
        high = is_below ? middle - 1 : high;
    }
    return low;
}

// The colour of a value, or whether it passes the filter.
uint look_up(uint2 bits) {
    return steps[step_of(bits)].answer;
}

// A value's place among the steps of a colour map, with its fraction, for interpolating.
float ramp_position(uint2 bits) {
    uint found = step_of(bits);
    float least = found == 1 ? -1e5 : found;
    float most = found == lookup.last_step ? 1e5 : found + 0.999;
    // So low, it outweighs the other corners wherever it has a share.
    return found == MISSING_STEP ? -1e15 : clamp(guess_step(bits), least, most);
}

uint ramp_color(float position) {
    return steps[abs(position) > 1e6 ? MISSING_STEP : uint(clamp(position, 1, lookup.last_step))].answer;
}

// The weight of a value. With `by_key` the knots around it are found exactly, and otherwise by its rough value.
float weight_near(float value, uint2 key, bool by_key) {
    uint low = lookup.first_knot;
    uint high = lookup.last_knot;
    while (low < high) {
        uint middle = (low + high + 1) / 2;
        bool is_below = by_key ? is_less(key, steps[middle].first_key) : value < steps[middle].value;
        low = is_below ? low : middle;
        high = is_below ? middle - 1 : high;
    }
    Step before = steps[low];
    Step after = steps[low + 1];
    float share = after.value > before.value ? saturate((value - before.value) / (after.value - before.value)) : 0;
    return asfloat(before.answer) + (asfloat(after.answer) - asfloat(before.answer)) * share;
}

// What the opacity map of a colour table multiplies a value's opacity by. It is 1 where there is no map.
float weight_of(uint2 bits) {
    uint2 key = key_of(bits);
    return is_missing_key(key) ? lookup.missing_weight : weight_near(rough_value(bits), key, true);
}

// The same between vertices, from their interpolated ramp positions and rough values.
float ramp_weight(float position, float value) {
    return abs(position) > 1e6 ? lookup.missing_weight : weight_near(value, 0, false);
}

#endif
