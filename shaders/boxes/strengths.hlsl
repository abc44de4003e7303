// Works out each box's opacity or absorption, where they differ. It runs only when the boxes or the look change.
#include "boxes/page.hlsli"
#include "common/dispatch.hlsli"
#include "common/look.hlsli"

static const uint THREADS = 64;

// What multiplies the page's strength. With BY_OWN_ALPHA, `values` holds a colour for each item.
static const uint UNWEIGHTED = 0;
static const uint BY_OWN_ALPHA = 1;
static const uint BY_ATTRIBUTE = 2;
[[vk::constant_id(6)]] const uint WEIGHTING = 0;

[[vk::binding(0, 3)]] StructuredBuffer<uint> passing;
// The page's `strengths`. That of a box which is not drawn has no bit set.
[[vk::binding(1, 3)]] RWStructuredBuffer<float> new_strengths;

struct StrengthConstants {
    float ghost;
};
[[vk::push_constant]] ConstantBuffer<StrengthConstants> job;

float weight_of_item(uint item) {
    if (WEIGHTING == BY_OWN_ALPHA) {
        uint alpha = values[item] >> 24;
        return alpha == 255 ? 1 : float(alpha) / 255;
    }
    if (WEIGHTING == BY_ATTRIBUTE) {
        return weight_of(value_of(item));
    }
    return 1;
}

[numthreads(THREADS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint slot = flat_group(group) * THREADS + lane;
    if (slot < page.count) {
        uint item = item_of(slot);
        bool is_kept = (passing[mask_word(slot)] & mask_bit(slot)) != 0;
        float strength = is_kept ? min(page.strength * weight_of_item(item), 1e37) : job.ghost;
        new_strengths[item] = asfloat(strength > 0 ? asuint(strength) | (is_kept ? 0 : 0x80000000u) : 0);
    }
}
