// Lights the surface, one sample a pixel.
#include "common/dispatch.hlsli"
#include "common/frame.hlsli"
#include "common/material.hlsli"
#include "light/faces.hlsli"

[[vk::constant_id(0)]] const bool LIT = true;

// sRGB bytes, with red lowest.
[[vk::binding(0, 1)]] RWTexture2D<uint> picture;

struct ShadeConstants {
    uint background;
};
[[vk::push_constant]] ConstantBuffer<ShadeConstants> shade;

[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    if (any(thread.xy >= frame.size)) {
        return;
    }
    uint color = shade.background;
    if (surface_page[thread.xy] != 0) {
        Material material = unpack_material(surface_material[thread.xy]);
        color = LIT && !material.glows ? pack_color(unpack_color(material.color) * face_light(material.normal)) : material.color | 0xff000000u;
    }
    picture[thread.xy] = color;
}
