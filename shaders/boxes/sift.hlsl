// Lists for the splat those boxes that may cover a pixel centre, of clusters whose boxes are far smaller than a pixel.
//
// Nearly all cover none, and three bytes a box prove it. Only the splat reads an exact centre, so those can lie in
// main memory.
#include "boxes/grain.hlsli"

[[vk::binding(0, 3)]] StructuredBuffer<uint4> coarse;

// A float from 4,096 up to 8,192 has 11 bits of fraction. So adding this to a screen position leaves the position within
// its pixel in the low bits of the sum, with no conversion.
static const float FIXED_POINT = 6144;
static const uint PIXEL_STEPS = 2048;
// Covers the rounding of those sums.
static const float STEP_SLACK = 2.0 / PIXEL_STEPS;

groupshared uint listed;
groupshared uint first_entry;

// 1 + byte / 256, with no conversion.
float3 from_bytes(uint3 words, uint place) {
    uint3 moved = place < 2 ? words << (15 - 8 * place) : words >> (8 * place - 15);
    return asfloat((moved & 0x007f8000) | 0x3f800000);
}

// The boxes of one word of a cluster's mask that may cover a pixel centre.
uint sift(uint word) {
    Node cluster = clusters[word / MASK_WORDS];
    Grain grain = grain_of(cluster);
    // What each axis adds, for each unit that `from_bytes` gives.
    float3 scale = cluster.half_size * (512.0 / 255);
    float3x3 steps = transpose(float3x3(grain.rows[0] * scale, grain.rows[1] * scale, grain.rows[2] * scale));
    float3 start = float3(0, 0, grain.w) - (steps[0] + steps[1] + steps[2]) * (1 + 127.5 / 256);
    // A box may cover a pixel centre if its far edge is less than its width past one.
    float2 radius = grain.radius + STEP_SLACK;
    float2 far_edge = FIXED_POINT + frac(grain.middle + frame.half_size - 0.5 + radius);
    uint2 width = uint2(2 * radius * PIXEL_STEPS) + 1;

    uint found = 0;
    [unroll] for (uint part = 0; part < 2; part++) {
        uint4 x = coarse[coarse_place(word, 0, part)];
        uint4 y = coarse[coarse_place(word, 1, part)];
        uint4 z = coarse[coarse_place(word, 2, part)];
        [unroll] for (uint box = 0; box < VECTOR_BOXES; box++) {
            float3 at = from_bytes(uint3(x[box / 4], y[box / 4], z[box / 4]), box % 4);
            float3 projected = start + at.x * steps[0] + at.y * steps[1] + at.z * steps[2];
            float2 screen = projected.xy * (ORTHOGRAPHIC ? 1 : 1 / projected.z) + far_edge;
            found |= all(asuint(screen) % PIXEL_STEPS <= width) ? 1u << (part * VECTOR_BOXES + box) : 0;
        }
    }
    return found;
}

[numthreads(SIFT_CLUSTERS * MASK_WORDS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint cluster_count = counters[work.counts + SIFTED];
    if (flat_group(group) * SIFT_CLUSTERS >= cluster_count) {
        return;
    }
    if (lane == 0) {
        listed = 0;
    }
    GroupMemoryBarrierWithGroupSync();

    uint entry = flat_group(group) * SIFT_CLUSTERS + lane / MASK_WORDS;
    uint first_slot = cluster_list[last_cluster() - min(entry, cluster_count - 1)] * CLUSTER_SIZE + lane % MASK_WORDS;
    // The last cluster may not be full.
    uint boxes = (page.count + MASK_WORDS - 1 - first_slot) / MASK_WORDS;
    uint found = entry >= cluster_count ? 0 : boxes >= 32 ? 0xffffffff : (1u << boxes) - 1;
    if (FILTERED) {
        found &= passing[mask_word(first_slot)];
    }
    found &= sift(mask_word(first_slot));

    uint place = 0;
    if (found != 0) {
        InterlockedAdd(listed, countbits(found), place);
    }
    GroupMemoryBarrierWithGroupSync();
    if (lane == 0 && listed > 0) {
        InterlockedAdd(counters[work.counts + TINY], listed, first_entry);
    }
    GroupMemoryBarrierWithGroupSync();
    for (place += first_entry; found != 0; found &= found - 1) {
        splat_list[place++] = first_slot + firstbitlow(found) * MASK_WORDS;
    }
}
