// Takes the sun away from each pixel that an opaque voxel hides it from.
#include "voxels/first.hlsli"
#include "voxels/sun_ray.hlsli"
#include "voxels/tracer.hlsli"

// glslang passes no constant buffer to a function, only its members.
struct ShadowConstants {
    SunRays sun;
};

[[vk::binding(0, 3)]] ConstantBuffer<ShadowConstants> rays;
[[vk::binding(1, 3)]] RWTexture2D<float> sunlight;

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    if (any(thread.xy >= frame.size) || sunlight[min(thread.xy, frame.size - 1)] == 0) {
        return;
    }
    Walk walk;
    if (!begin_sun_walk(rays.sun, thread.xy, walk)) {
        return;
    }
    Work work = {0, 0};
    if (find_voxel(walk, lane, work)) {
        sunlight[thread.xy] = 0;
    }
}
