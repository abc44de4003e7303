// Draws the finished picture into an application's images, with depth in the application's convention.
#include "common/material.hlsli"
#include "common/view.hlsli"

// Whether the target holds linear light, or encodes to sRGB by itself.
[[vk::constant_id(0)]] const bool LINEAR_TARGET = false;
[[vk::constant_id(1)]] const bool KEEP_BACKGROUND = false;
[[vk::constant_id(2)]] const bool ORTHOGRAPHIC = false;
// Whether the picture is blended over the target, by its alpha.
[[vk::constant_id(3)]] const bool BLENDS = false;

[[vk::binding(0, 0)]] Texture2D<uint> picture;
[[vk::binding(1, 0)]] Texture2D<uint> surface_depth;

struct ComposeConstants {
    // Our depth d becomes (to_depth.x * d + to_depth.y) / (to_depth.z * d + to_depth.w).
    float4 to_depth;
    float far_depth;
    // What shows through a picture that is not opaque, unless the target's own background is kept.
    uint background;
};
[[vk::push_constant]] ConstantBuffer<ComposeConstants> compose;

// One triangle that covers the picture.
float4 vs_main(uint vertex : SV_VertexID) : SV_Position {
    return float4(float2(vertex & 1, vertex >> 1) * 4 - 1, 0, 1);
}

float4 ps_main(float4 position : SV_Position, out float depth : SV_Depth) : SV_Target0 {
    uint2 pixel = uint2(position.xy);
    float ours = asfloat(surface_depth[pixel]);
    float alpha = float(picture[pixel] >> 24) / 255;
    if (KEEP_BACKGROUND && (BLENDS ? alpha : ours) == 0) {
        discard;
    }
    float2 theirs = compose.to_depth.xz * (ORTHOGRAPHIC ? straighten_depth(ours) : ours) + compose.to_depth.yw;
    depth = ours == 0 ? compose.far_depth : saturate(theirs.x / theirs.y);
    float3 color = unpack_color(picture[pixel]);
    if (!KEEP_BACKGROUND && alpha < 1) {
        color = linear_to_srgb(lerp(srgb_to_linear(unpack_color(compose.background)), srgb_to_linear(color), alpha));
    }
    return float4(LINEAR_TARGET ? srgb_to_linear(color) : color, 1) * (BLENDS ? alpha : 1);
}
