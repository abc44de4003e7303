// Runs a filter's program for each item, and writes a byte that says whether it passes.
//
// It runs only when the look or the items change. Each kind of layer then filters by those bytes as by any attribute.
// `scene/expression/program.rs` says what the operations mean. All threads take the same branches.
#include "common/dispatch.hlsli"
#include "expression/double.hlsli"

static const uint THREADS = 128;
static const uint REGISTERS = 32;
// In place of a register, it says that the operand is the instruction's own constant.
static const uint NO_REGISTER = 32;

static const uint END = 0;
static const uint LOAD = 1;
// Whether the value is among the instruction's keys, or the first operand is true.
static const uint TEST = 2;
static const uint KEEP = 3;
static const uint EITHER = 4;
static const uint LESS = 5;
static const uint AT_MOST = 6;
static const uint EQUAL = 7;
static const uint ADD = 8;
static const uint SUBTRACT = 9;
static const uint MULTIPLY = 10;
static const uint DIVIDE = 11;
static const uint SQUARE_ROOT = 12;
static const uint FLOOR = 13;
static const uint EXPONENT = 14;
static const uint POWER_OF_TWO = 15;

// An attribute's values as they are stored. `common/look.hlsli` says what a key is.
struct StoredValues {
    // The keys that count, and one that does not, which may lie between them.
    uint2 first_key;
    uint2 last_key;
    uint2 stand_in;
    uint has_stand_in;
    uint binding;
    uint offset;
    uint stride;
    uint bytes;
    uint has_sign;
    uint is_float;
    uint _padding;
};

struct Instruction {
    uint operation;
    uint target;
    uint2 operands;
    uint2 first_constant;
    uint2 second_constant;
    StoredValues stored;
};

[[vk::binding(0, 0)]] StructuredBuffer<Instruction> program;
[[vk::binding(1, 0)]] RWStructuredBuffer<uint> answers;
// Not every device can index an array of buffers.
[[vk::binding(2, 0)]] StructuredBuffer<uint> values_0;
[[vk::binding(3, 0)]] StructuredBuffer<uint> values_1;
[[vk::binding(4, 0)]] StructuredBuffer<uint> values_2;
[[vk::binding(5, 0)]] StructuredBuffer<uint> values_3;
[[vk::binding(6, 0)]] StructuredBuffer<uint> values_4;
[[vk::binding(7, 0)]] StructuredBuffer<uint> values_5;
[[vk::binding(8, 0)]] StructuredBuffer<uint> values_6;
[[vk::binding(9, 0)]] StructuredBuffer<uint> values_7;
[[vk::binding(10, 0)]] StructuredBuffer<uint> values_8;
[[vk::binding(11, 0)]] StructuredBuffer<uint> values_9;
[[vk::binding(12, 0)]] StructuredBuffer<uint> values_10;
[[vk::binding(13, 0)]] StructuredBuffer<uint> values_11;

struct ExpressionConstants {
    uint count;
};
[[vk::push_constant]] ConstantBuffer<ExpressionConstants> job;

uint load_word(uint binding, uint word) {
    switch (binding) {
    case 0: return values_0[word];
    case 1: return values_1[word];
    case 2: return values_2[word];
    case 3: return values_3[word];
    case 4: return values_4[word];
    case 5: return values_5[word];
    case 6: return values_6[word];
    case 7: return values_7[word];
    case 8: return values_8[word];
    case 9: return values_9[word];
    case 10: return values_10[word];
    default: return values_11[word];
    }
}

// An item's value, which may start at any byte, in the highest bits of two words.
uint2 load_bits(StoredValues stored, uint item) {
    uint at = stored.offset + item * stored.stride;
    uint skipped = at & 3;
    uint2 bits = uint2(load_word(stored.binding, at >> 2), 0);
    if (skipped + stored.bytes > 4) {
        bits.y = load_word(stored.binding, (at >> 2) + 1);
    }
    bits = shift_down(bits, 8 * skipped);
    if (skipped + stored.bytes > 8) {
        bits.y |= load_word(stored.binding, (at >> 2) + 2) << (32 - 8 * skipped);
    }
    return shift_up(bits, 64 - 8 * stored.bytes);
}

bool is_counted(StoredValues stored, uint2 bits) {
    uint2 flipped = stored.is_float != 0 && is_negative(bits) ? ~bits : bits ^ uint2(0, stored.has_sign << 31);
    uint2 key = shift_down(flipped, 64 - 8 * stored.bytes);
    bool is_stand_in = stored.has_stand_in != 0 && all(key == stored.stand_in);
    return !is_below(key, stored.first_key) && !is_below(stored.last_key, key) && !is_stand_in;
}

// The double nearest to a finite value.
uint2 widened(StoredValues stored, uint2 bits) {
    bool negative = stored.has_sign != 0 && is_negative(bits);
    uint2 digits = negative ? subtract_words(ZERO, bits) : bits;
    int scale = 8 * int(stored.bytes) - 64;
    if (stored.is_float != 0 && stored.bytes == 8) {
        digits = digits_of(magnitude(bits));
        scale = scale_of(bits);
    } else if (stored.is_float != 0) {
        int exponent = int((bits.y >> 23) & 0xff);
        digits = uint2((bits.y & 0x7fffff) | (exponent != 0 ? 0x800000 : 0), 0);
        scale = max(exponent, 1) - 127 - 23;
    }
    return rounded(negative, digits, scale);
}

uint2 calculate(uint operation, uint2 a, uint2 b) {
    switch (operation) {
    case ADD:
    case SUBTRACT: return add(a, operation == ADD ? b : negated(b));
    case MULTIPLY: return multiply(a, b);
    case DIVIDE: return divide(a, b);
    case SQUARE_ROOT: return square_root(a);
    case FLOOR: return round_down(a);
    case EXPONENT: return first_bit_exponent(a);
    default: return power_of_two(a);
    }
}

uint2 result_of(Instruction instruction, uint2 a, uint2 b, uint item) {
    uint operation = instruction.operation;
    bool lacks_either = is_missing(a) || is_missing(b);
    if (operation <= TEST) {
        uint2 bits = load_bits(instruction.stored, item);
        bool counts = is_counted(instruction.stored, bits);
        if (operation == TEST) {
            return counts ? ONE : a;
        }
        return counts ? widened(instruction.stored, bits) : MISSING;
    }
    if (operation <= EITHER) {
        return is_zero(a) == (operation == KEEP) ? a : b;
    }
    if (operation <= EQUAL) {
        bool holds = all(a == b) ? operation != LESS : operation != EQUAL && is_less(a, b);
        return holds && !lacks_either ? ONE : ZERO;
    }
    uint2 number = calculate(operation, a, b);
    return lacks_either ? MISSING : number;
}

bool passes(uint item) {
    uint2 registers[REGISTERS];
    uint2 result = ZERO;
    for (uint next = 0; program[next].operation != END; next++) {
        Instruction instruction = program[next];
        uint2 a = instruction.first_constant;
        uint2 b = instruction.second_constant;
        if (instruction.operands.x != NO_REGISTER) {
            a = registers[instruction.operands.x];
        }
        if (instruction.operands.y != NO_REGISTER) {
            b = registers[instruction.operands.y];
        }
        result = result_of(instruction, a, b, item);
        registers[instruction.target] = result;
    }
    return !is_zero(result);
}

groupshared uint passed[THREADS];

[numthreads(THREADS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint item = flat_group(group) * THREADS + lane;
    passed[lane] = passes(min(item, job.count - 1)) ? 1 : 0;
    GroupMemoryBarrierWithGroupSync();
    if (lane % 4 == 0 && item < job.count) {
        answers[item / 4] = passed[lane] | passed[lane + 1] << 8 | passed[lane + 2] << 16 | passed[lane + 3] << 24;
    }
}
