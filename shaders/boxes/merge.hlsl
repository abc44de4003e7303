// Copies a small page into its stretch of a merged one, with its look applied. A thread takes one slot.
#include "boxes/colors.hlsli"
#include "boxes/page.hlsli"
#include "common/dispatch.hlsli"
#include "common/wide.hlsli"

static const uint THREADS = 64;

// Which streams the merged page has, beside those that every one does.
[[vk::constant_id(7)]] const bool TO_RESIDUALS = false;
[[vk::constant_id(12)]] const bool TO_SIZES = false;
[[vk::constant_id(14)]] const bool TO_ROTATIONS = false;
[[vk::constant_id(15)]] const bool TO_STRENGTHS = false;

[[vk::binding(0, 3)]] StructuredBuffer<uint> passing;
[[vk::binding(1, 3)]] RWStructuredBuffer<uint> new_passing;
[[vk::binding(2, 3)]] RWStructuredBuffer<Packed3> new_centers;
[[vk::binding(3, 3)]] RWStructuredBuffer<uint> new_items;
[[vk::binding(4, 3)]] RWStructuredBuffer<uint> new_colors;
[[vk::binding(5, 3)]] RWStructuredBuffer<Packed3> new_residuals;
[[vk::binding(6, 3)]] RWStructuredBuffer<Packed3> new_sizes;
[[vk::binding(7, 3)]] RWStructuredBuffer<float4> new_rotations;
[[vk::binding(8, 3)]] RWStructuredBuffer<float> new_strengths;

struct MergeLayerConstants {
    // The page's origin in the merged one, as a rounded part and the rest.
    float3 origin_high;
    // Where its stretch starts. That is whole clusters long, and the mask hides the slots that it does not fill.
    uint first_slot;
    float3 origin_low;
    uint first_item;
    uint color;
};
[[vk::push_constant]] ConstantBuffer<MergeLayerConstants> stretch;

Packed3 pack(float3 v) {
    Packed3 packed = {v.x, v.y, v.z};
    return packed;
}

[numthreads(THREADS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint place = flat_group(group) * THREADS + lane;
    if (place / CLUSTER_SIZE * CLUSTER_SIZE >= page.count) {
        return;
    }
    if (place % CLUSTER_SIZE < MASK_WORDS) {
        uint mask = filled_bits(mask_word(place));
        if (FILTERED) {
            mask &= passing[mask_word(place)];
        }
        new_passing[mask_word(stretch.first_slot + place)] = mask;
    }
    uint slot = min(place, page.count - 1);
    uint item = item_of(slot);
    uint new_item = stretch.first_item + item;
    Wide center = wide(center_at(slot), residual_at(slot));
    if (TO_RESIDUALS) {
        center = plus(center, wide(stretch.origin_high, stretch.origin_low));
    }
    new_centers[stretch.first_slot + place] = pack(center.high);
    new_items[stretch.first_slot + place] = new_item;
    if (place != slot) {
        return;
    }
    new_colors[new_item] = color_of(item, stretch.color);
    if (TO_RESIDUALS) {
        new_residuals[new_item] = pack(center.low);
    }
    if (TO_SIZES) {
        new_sizes[new_item] = pack(2 * half_size_of(item));
    }
    if (TO_ROTATIONS) {
        new_rotations[new_item] = rotation_of(item);
    }
    if (TO_STRENGTHS) {
        new_strengths[new_item] = strengths[item];
    }
}
