// What a look makes of one voxel of a layer that rays pass through.
#ifndef MATTER_HLSLI
#define MATTER_HLSLI

#include "common/look.hlsli"
#include "common/material.hlsli"

// Where a voxel's matter comes from. The first three index a table, with none, one or two bytes of its record.
static const uint ALL_ALIKE = 0;
static const uint BY_BYTE = 1;
static const uint BY_SHORT = 2;
static const uint BY_COLOR = 3;
static const uint BY_LOOK = 4;
[[vk::constant_id(15)]] const uint SOURCE = 0;
// Whether those bytes are a value of the look's attribute, and not a colour.
[[vk::constant_id(16)]] const bool VALUED = false;
// Whether strengths are densities, and not opacities.
[[vk::constant_id(17)]] const bool DENSITIES = false;
// Whether the filters hide any voxel, and whether those are drawn as ghosts.
[[vk::constant_id(1)]] const bool FILTERED = false;
[[vk::constant_id(18)]] const bool GHOSTS = false;

// The table is an image, since a CPU driver reads a texel faster than one word of a buffer.
static const uint TABLE_WIDTH = 256;

struct Substance {
    uint record_bytes;
    // Where in a record the bytes that count start.
    uint value_offset;
    // The opacity or the density before any weight, where no table holds it.
    float strength;
    // The opacity of a ghost.
    float ghost;
};

struct Matter {
    // In linear light.
    float3 color;
    float strength;
};

uint2 bits_at(uint at) {
    if (SOURCE == BY_LOOK) {
        return value_at(at);
    }
    // The other sources are numbered by how many bytes they read.
    return uint2(SOURCE == ALL_ALIKE ? 0 : load_bytes(at, SOURCE) & ((1u << 8 * SOURCE) - 1), 0);
}

// `strength` is that of the substance.
Matter matter_of(float strength, Texture2D<float4> table, uint2 bits) {
    float4 entry;
    if (SOURCE == BY_LOOK) {
        entry = float4(srgb_to_linear(unpack_color(look_up(bits))), min(strength * weight_of(bits), 1e30));
    } else if (SOURCE == BY_COLOR) {
        entry = float4(srgb_to_linear(unpack_color(bits.x)), strength);
    } else {
        entry = table[uint2(bits.x % TABLE_WIDTH, bits.x / TABLE_WIDTH)];
    }
    Matter matter = {entry.rgb, entry.a};
    return matter;
}

// An opaque voxel is left to `trace.hlsl`.
bool is_solid(Matter matter) {
    return !DENSITIES && matter.strength >= 1;
}

// Orders voxels by their values, with missing ones lowest, or else by their brightness. The high word comes last.
uint2 rank_of(Texture2D<float4> table, uint2 bits) {
    if (!VALUED) {
        return uint2(0, asuint(dot(matter_of(0, table, bits).color, 1)));
    }
    uint2 key = is_missing_key(key_of(bits)) ? (uint2)0 : key_of(bits);
    return VALUE_BYTES == 8 ? key : key.yx;
}

bool outranks(uint2 rank, uint2 other) {
    return rank.y != other.y ? rank.y > other.y : rank.x > other.x;
}

#endif
