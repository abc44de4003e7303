// Averages ambient occlusion along one axis, over one period of its pattern, without crossing to another surface.
#include "common/material.hlsli"
#include "light/cells.hlsli"

static const uint GROUP_SIDE = 8;

[[vk::constant_id(0)]] const bool ORTHOGRAPHIC = false;

[[vk::binding(0, 1)]] RWTexture2D<uint> source;
[[vk::binding(1, 1)]] RWTexture2D<uint> blurred;

struct BlurConstants {
    int2 axis;
};
[[vk::push_constant]] ConstantBuffer<BlurConstants> blur;

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    if (any(thread.xy >= cell_count())) {
        return;
    }
    uint own = source[thread.xy];
    float3 normal = unpack_material(surface_material[2 * thread.xy]).normal;
    float tolerance = depth_tolerance(asfloat(own), facing_at(2 * thread.xy, normal, ORTHOGRAPHIC), ORTHOGRAPHIC);

    float2 sum = float2(openness_of(own), 1);
    [unroll] for (int i = -2; i <= 2; i++) {
        if (i != 0) {
            uint cell = source[clamp(int2(thread.xy) + i * blur.axis, 0, int2(cell_count()) - 1)];
            // The two ends are the same place in the pattern, and share its weight.
            sum += float2(openness_of(cell), 1) * cell_weight(cell, asfloat(own), tolerance) / abs(i);
        }
    }
    blurred[thread.xy] = pack_cell(own, sum.x / sum.y);
}
