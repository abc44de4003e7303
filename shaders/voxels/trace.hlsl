// Gives each pixel the first voxel on its ray, if that is in front of what it shows.
#include "voxels/first.hlsli"
#include "voxels/tracer.hlsli"

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    uint2 pixel = slab.first_pixel + thread.xy;
    float start = 0;
    if (SCOUTED) {
        start = asfloat(starts[pixel_index(min(pixel, frame.size - 1))]);
    }
    Walk walk;
    if (!begin_walk(pixel, start, walk)) {
        return;
    }
    Work work = {0, 0};
    if (find_voxel(walk, lane, work)) {
        write_hit(pixel, walk);
    }
    count_work(lane, work);
}
