// Makes every pixel of the surface background.
#include "common/frame.hlsli"

static const uint GROUP_SIDE = 8;

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    if (all(thread.xy < frame.size)) {
        surface_depth[thread.xy] = 0;
        surface_page[thread.xy] = 0;
    }
}
