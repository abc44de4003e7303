// Lays the surface of the layers that are on top over that of all others, whichever is nearer.
#include "common/dispatch.hlsli"
#include "common/frame.hlsli"

[[vk::binding(0, 1)]] Texture2D<uint> upper_depth;
[[vk::binding(1, 1)]] Texture2D<uint> upper_page;
[[vk::binding(2, 1)]] Texture2D<uint> upper_item;
[[vk::binding(3, 1)]] Texture2D<uint2> upper_material;

[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    if (any(thread.xy >= frame.size)) {
        return;
    }
    if (upper_page[thread.xy] != 0) {
        surface_depth[thread.xy] = upper_depth[thread.xy];
        surface_page[thread.xy] = upper_page[thread.xy];
        surface_item[thread.xy] = upper_item[thread.xy];
        surface_material[thread.xy] = upper_material[thread.xy];
    }
}
