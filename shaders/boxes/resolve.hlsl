// Gives each pixel that a page has won its normal and colour. No box that lost costs a read of either.
#include "boxes/colors.hlsli"
#include "boxes/veil.hlsli"
#include "common/dispatch.hlsli"
#include "common/material.hlsli"
#include "common/won_pixels.hlsli"

// Whether the dispatch is over the page's list of won pixels, and not over a rectangle.
[[vk::constant_id(7)]] const bool LISTED = false;

[[vk::binding(0, 3)]] StructuredBuffer<uint> won_pixels;

struct ResolveConstants {
    // The corner of the part of the picture that the page can cover.
    uint2 first_pixel;
    uint color;
};
[[vk::push_constant]] ConstantBuffer<ResolveConstants> resolve;

[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID, uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint2 pixel = resolve.first_pixel + thread.xy;
    if (LISTED) {
        uint index = flat_group(group) * TILE_WIDTH * TILE_HEIGHT + lane;
        if (index >= won_pixels[won_head(page.word) + WON_COUNT]) {
            return;
        }
        uint number = won_pixels[won_pixels[won_head(page.word) + WON_START] + index];
        pixel = uint2(number % frame.size.x, number / frame.size.x);
    }
    if (any(pixel >= frame.size)) {
        return;
    }
    if (surface_page[pixel] != page.word) {
        return;
    }
    uint word = surface_item[pixel];
    uint item = min(word >> FACE_BITS, page.item_count - 1);
    uint axis = (word >> 1) & 3;
    float3 across = float3(axis == 0, axis == 1, axis == 2);
    float3 normal = mul(across, axes_of(item)) * ((word & 1) != 0 ? -1 : 1);

    float3 size = 2 * half_size_of(item);
    float narrow_side = dot(across, min(size.yzx, size.zxy));
    if (CUT && (word & 7) == CUT_FACE) {
        normal = page.cuts.gradients[kept_along(page.cuts, CUT_PLANES, screen_of(pixel)).plane].xyz;
        narrow_side = min(size.x, min(size.y, size.z));
    }
    if ((word & 7) == LINE_FACE) {
        normal = -page.view.forward;
    }
    float pixels = pixels_across(page.view, narrow_side, asfloat(surface_depth[pixel]));
    uint color = is_ghost(item) ? GHOST_COLOR : color_of(item, resolve.color);
    uint2 material = pack_material(world_normal(page.view, normal), color, has(VEIL, WIREFRAME) ? 0 : pixels);
    surface_material[pixel] = is_translucent(item) ? as_translucent(material) : material;
}
