// Double precision, made of integers. Not every device has doubles, and Vulkan lets those that do round as they like.
//
// Each result is the nearest double, as IEEE 754 has it and so as the CPU's is. There are three kinds of number: one
// zero, ordinary ones, and MISSING. A result that is not finite is missing, and one below about 1.5e-300 is zero.
// Arguments must not be missing.
#ifndef DOUBLE_HLSLI
#define DOUBLE_HLSLI

// A double and a 64-bit integer are both two words, the low one first.
static const uint2 ZERO = uint2(0, 0);
static const uint2 ONE = uint2(0, 0x3ff00000);
static const uint MISSING_HIGH_WORD = 0x7ff80000;
static const uint2 MISSING = uint2(0, MISSING_HIGH_WORD);
static const uint SIGN_BIT = 0x80000000u;
static const int EXPONENT_BIAS = 1023;
// The stored exponents of ordinary numbers.
static const int LEAST_EXPONENT = 27;
static const int GREATEST_EXPONENT = 2046;
// Division and the square root find this many bits, which leaves some to round by.
static const int FOUND_BITS = 56;

bool is_zero(uint2 a) {
    return (a.x | a.y) == 0;
}

bool is_below(uint2 a, uint2 b) {
    return a.y != b.y ? a.y < b.y : a.x < b.x;
}

uint2 add_words(uint2 a, uint2 b) {
    return uint2(a.x + b.x, a.y + b.y + (a.x + b.x < a.x ? 1 : 0));
}

uint2 subtract_words(uint2 a, uint2 b) {
    return uint2(a.x - b.x, a.y - b.y - (a.x < b.x ? 1 : 0));
}

// By up to 63 bits. The bits that cross between the words go in two steps, since a shift by 32 is undefined.
uint2 shift_up(uint2 a, uint bits) {
    uint within = bits & 31;
    uint2 shifted = uint2(a.x << within, a.y << within | a.x >> 1 >> (31 - within));
    return bits < 32 ? shifted : uint2(0, shifted.x);
}

uint2 shift_down(uint2 a, uint bits) {
    uint within = bits & 31;
    uint2 shifted = uint2(a.x >> within | a.y << 1 << (31 - within), a.y >> within);
    return bits < 32 ? shifted : uint2(shifted.y, 0);
}

// Sets the lowest bit if something was lost below it, which is all that rounding needs to know of the rest.
uint2 sticky(uint2 digits, bool is_inexact) {
    return uint2(digits.x | (is_inexact ? 1 : 0), digits.y);
}

uint2 multiply_words(uint a, uint b) {
    uint across = (a >> 16) * (b & 0xffff);
    uint back = (a & 0xffff) * (b >> 16);
    uint2 ends = uint2((a & 0xffff) * (b & 0xffff), (a >> 16) * (b >> 16));
    return add_words(add_words(ends, uint2(across << 16, across >> 16)), uint2(back << 16, back >> 16));
}

bool is_missing(uint2 a) {
    return a.y == MISSING.y;
}

bool is_negative(uint2 a) {
    return a.y >= SIGN_BIT;
}

uint2 magnitude(uint2 a) {
    return uint2(a.x, a.y & ~SIGN_BIT);
}

// A double's magnitude is digits_of(a) * 2^scale_of(a). The digits have 53 bits, unless they are zero.
uint2 digits_of(uint2 a) {
    return uint2(a.x, (a.y & 0xfffff) | (is_zero(a) ? 0 : 0x100000));
}

int scale_of(uint2 a) {
    return int((a.y >> 20) & 0x7ff) - EXPONENT_BIAS - 52;
}

// The double nearest to digits * 2^scale. A tie goes to the even one.
uint2 rounded(bool negative, uint2 digits, int scale) {
    uint top_bit = digits.y != 0 ? 32 + firstbithigh(digits.y) : firstbithigh(digits.x | 1);
    uint2 aligned = shift_up(digits, 63 - top_bit);
    uint2 kept = shift_down(aligned, 11);
    kept = add_words(kept, uint2((aligned.x & 0x7ff) + (kept.x & 1) > 0x400 ? 1 : 0, 0));
    // Rounding up may carry into a 54th bit, and all others are then zero.
    int exponent = scale + int(top_bit) + EXPONENT_BIAS + int(kept.y >> 21);
    uint2 bits = uint2(kept.x, (kept.y & 0xfffff) | uint(exponent) << 20 | (negative ? SIGN_BIT : 0));
    return is_zero(digits) || exponent < LEAST_EXPONENT ? ZERO : exponent > GREATEST_EXPONENT ? MISSING : bits;
}

uint2 add(uint2 a, uint2 b) {
    bool is_b_larger = is_below(magnitude(a), magnitude(b));
    uint2 large = is_b_larger ? b : a;
    uint2 small = is_b_larger ? a : b;
    uint gap = uint(min(scale_of(large) - scale_of(small), 63));
    uint2 whole = shift_up(digits_of(small), 10);
    uint2 part = shift_down(whole, gap);
    part = sticky(part, any(shift_up(part, gap) != whole));
    uint2 base = shift_up(digits_of(large), 10);
    uint2 sum = is_negative(a) == is_negative(b) ? add_words(base, part) : subtract_words(base, part);
    return rounded(is_negative(large), sum, scale_of(large) - 10);
}

uint2 negated(uint2 a) {
    return uint2(a.x, a.y ^ (is_zero(a) ? 0 : SIGN_BIT));
}

uint2 multiply(uint2 a, uint2 b) {
    uint2 p = shift_up(digits_of(a), 10);
    uint2 q = shift_up(digits_of(b), 10);
    uint2 low = multiply_words(p.x, q.x);
    // Neither high word has its top bit, so this sum cannot overflow.
    uint2 middle = add_words(add_words(multiply_words(p.x, q.y), multiply_words(p.y, q.x)), uint2(low.y, 0));
    uint2 high = add_words(multiply_words(p.y, q.y), uint2(middle.y, 0));
    return rounded(is_negative(a) != is_negative(b), sticky(high, (low.x | middle.x) != 0), scale_of(a) + scale_of(b) + 44);
}

// Long division, a bit at a time.
uint2 divide(uint2 a, uint2 b) {
    uint2 rest = digits_of(a);
    uint2 quotient = 0;
    for (int bit = 0; bit <= FOUND_BITS; bit++) {
        bool fits = !is_below(rest, digits_of(b));
        quotient = sticky(shift_up(quotient, 1), fits);
        rest = shift_up(fits ? subtract_words(rest, digits_of(b)) : rest, 1);
    }
    int scale = scale_of(a) - scale_of(b) - FOUND_BITS;
    return is_zero(b) ? MISSING : rounded(is_negative(a) != is_negative(b), sticky(quotient, !is_zero(rest)), scale);
}

// As on paper: each two bits that are brought down give one of the root.
uint2 square_root(uint2 a) {
    int spare = 10 + (scale_of(a) & 1);
    uint2 waiting = shift_up(digits_of(a), uint(spare));
    uint2 rest = 0;
    uint2 root = 0;
    for (int bit = 0; bit < FOUND_BITS; bit++) {
        rest = shift_up(rest, 2) | uint2(waiting.y >> 30, 0);
        waiting = shift_up(waiting, 2);
        uint2 trial = sticky(shift_up(root, 2), true);
        bool fits = !is_below(rest, trial);
        rest = fits ? subtract_words(rest, trial) : rest;
        root = sticky(shift_up(root, 1), fits);
    }
    int scale = ((scale_of(a) - spare + 64) >> 1) - FOUND_BITS;
    return is_negative(a) ? MISSING : rounded(false, sticky(root, !is_zero(rest)), scale);
}

// How many of a double's digits lie below the point, up to 63.
uint fraction_bits(uint2 a) {
    return uint(clamp(-scale_of(a), 0, 63));
}

uint2 round_down(uint2 a) {
    uint2 whole = shift_down(digits_of(a), fraction_bits(a));
    bool grows = is_negative(a) && any(shift_up(whole, fraction_bits(a)) != digits_of(a));
    return rounded(is_negative(a), add_words(whole, uint2(grows ? 1 : 0, 0)), max(scale_of(a), 0));
}

uint2 first_bit_exponent(uint2 a) {
    int exponent = scale_of(a) + 52;
    return is_negative(a) || is_zero(a) ? MISSING : rounded(exponent < 0, uint2(abs(exponent), 0), 0);
}

// For a whole number.
uint2 power_of_two(uint2 a) {
    uint2 whole = shift_down(digits_of(a), fraction_bits(a));
    int size = int(whole.y != 0 ? 4096 : min(whole.x, 4096u));
    return rounded(false, uint2(1, 0), is_negative(a) ? -size : size);
}

bool is_less(uint2 a, uint2 b) {
    return is_negative(a) || is_negative(b) ? is_below(b, a) : is_below(a, b);
}

#endif
