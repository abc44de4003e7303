// Makes every pixel of the surface background.
#include "common/dispatch.hlsli"
#include "common/frame.hlsli"

[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    if (all(thread.xy < frame.size)) {
        surface_depth[thread.xy] = 0;
        surface_page[thread.xy] = 0;
    }
}
