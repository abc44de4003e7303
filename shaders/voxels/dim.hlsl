// Dims the sun at each pixel by the translucent voxels that lie before it.
#define OUTPUT float

#include "voxels/cross.hlsli"

// Less of the sun than this counts as none.
static const float DARKEST = 0.004;

static float through;
static float end;

void take_voxel(Crossing crossing) {
    float3 color;
    through *= passing_stretch(stretch_of(crossing, end, medium.sun.unit, color), DENSITIES, GHOSTS);
}

bool wants_more() {
    return through >= DARKEST;
}

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    medium = media[0];
    through = output[min(thread.xy, frame.size - 1)];
    if (any(thread.xy >= frame.size) || through == 0) {
        return;
    }
    Walk walk;
    if (!begin_sun_walk(medium.sun, thread.xy, walk)) {
        return;
    }
    end = walk.end;
    cross_page(walk, lane);
    output[thread.xy] = wants_more() ? through : 0;
}
