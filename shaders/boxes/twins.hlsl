// Hides each box of a crowded cluster that is just like one of a lower id. That one wins all of its pixels anyway, and
// no depth test could tell a thousand of them apart.
#include "boxes/page.hlsli"
#include "common/dispatch.hlsli"

static const uint THREADS = 64;

[[vk::binding(0, 2)]] StructuredBuffer<uint> crowded;
[[vk::binding(1, 2)]] RWStructuredBuffer<uint> passing;

struct TwinConstants {
    uint clusters;
};
[[vk::push_constant]] ConstantBuffer<TwinConstants> twins;

groupshared uint passed[MASK_WORDS];

bool has_passed(uint slot) {
    return slot < page.count && (passed[slot % MASK_WORDS] & mask_bit(slot)) != 0;
}

bool is_hidden_by(uint slot, uint other) {
    uint item = item_of(slot);
    uint other_item = item_of(other);
    return other_item < item && all(center_at(slot) == center_at(other)) &&
        all(residual_at(slot) == residual_at(other)) && all(half_size_of(item) == half_size_of(other_item)) &&
        all(rotation_of(item) == rotation_of(other_item));
}

// One workgroup for each cluster.
[numthreads(THREADS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    if (flat_group(group) >= twins.clusters) {
        return;
    }
    uint first = crowded[flat_group(group)] * CLUSTER_SIZE;
    uint end = min(first + CLUSTER_SIZE, page.count);
    if (lane < MASK_WORDS) {
        passed[lane] = passing[mask_word(first + lane)];
    }
    DeviceMemoryBarrier();
    GroupMemoryBarrierWithGroupSync();
    for (uint slot = first + lane; slot < end; slot += THREADS) {
        bool is_hidden = !has_passed(slot);
        for (uint other = first; other < end && !is_hidden; other++) {
            is_hidden = has_passed(other) && is_hidden_by(slot, other);
        }
        if (is_hidden) {
            InterlockedAnd(passing[mask_word(slot)], ~mask_bit(slot));
        }
    }
}
