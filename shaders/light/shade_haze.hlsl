// Darkens each pixel's haze by the shadow on the point that stands for it.
#include "common/dispatch.hlsli"
#include "common/frame.hlsli"

// The share of its light that a volume keeps in the shade.
static const float SHADED = 0.35;

[[vk::binding(0, 1)]] Texture2D<float> sunlight;
[[vk::binding(1, 1)]] RWTexture2D<float4> haze;

[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    if (all(thread.xy < frame.size)) {
        haze[thread.xy] *= float4((float3)lerp(SHADED, 1, sunlight[thread.xy]), 1);
    }
}
