// Adds the pixels at which a later sample shows one item to those at which the first did. Among translucent items, any
// one sample shows only some of its pixels.
#include "common/dispatch.hlsli"
#include "common/frame.hlsli"

[[vk::binding(0, 1)]] RWTexture2D<uint> first_page;
[[vk::binding(1, 1)]] RWTexture2D<uint> first_item;

struct GatherConstants {
    // The item's two id words, and the bits of each that name it.
    uint2 words;
    uint2 mask;
};
[[vk::push_constant]] ConstantBuffer<GatherConstants> gather;

[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    if (any(thread.xy >= frame.size)) {
        return;
    }
    if (all((uint2(surface_page[thread.xy], surface_item[thread.xy]) & gather.mask) == gather.words)) {
        first_page[thread.xy] = gather.words.x;
        first_item[thread.xy] = gather.words.y;
    }
}
