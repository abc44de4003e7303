// Puts what `maximum.hlsl` found for one layer or channel on the surface. The colours of all of them add up.
#include "common/dispatch.hlsli"
#include "voxels/matter.hlsli"
#include "voxels/page.hlsli"

// Marks the pixels of `glow` at which a maximum is in front of all else.
static const uint IN_FRONT = 0x80000000u;

[[vk::binding(0, 3)]] Texture2D<float4> table;
[[vk::binding(1, 3)]] RWTexture2D<uint4> peaks;
// The sum of the colours so far, in sRGB bytes.
[[vk::binding(2, 3)]] RWTexture2D<uint> glow;

[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_clear(uint3 thread : SV_DispatchThreadID) {
    if (all(thread.xy < frame.size)) {
        peaks[thread.xy] = 0;
        glow[thread.xy] = 0;
    }
}

// This leaves `peaks` clear for the next.
[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_add(uint3 thread : SV_DispatchThreadID) {
    uint2 pixel = thread.xy;
    uint4 peak = peaks[min(pixel, frame.size - 1)];
    if (any(pixel >= frame.size) || peak.z == 0) {
        return;
    }
    peaks[pixel] = 0;
    float3 sum = srgb_to_linear(unpack_color(glow[pixel])) + matter_of(0, table, peak.xy).color;
    uint word = (pack_color(linear_to_srgb(sum)) & 0xffffff) | (glow[pixel] & IN_FRONT);
    if (peak.z > surface_depth[pixel]) {
        surface_depth[pixel] = peak.z;
        surface_page[pixel] = faces[pixel];
        surface_item[pixel] = peak.w;
        word |= IN_FRONT;
    }
    glow[pixel] = word;
    if (word >= IN_FRONT) {
        surface_material[pixel] = glowing_material(word);
    }
}
