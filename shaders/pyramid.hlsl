// Builds two levels of the depth pyramid: each thread reduces 4x4 texels to 2x2 and then to one.
//
// A texel of level n covers the pixels whose coordinates agree above bit n, whatever the picture's size, and reads past
// an edge repeat the edge. So every pixel counts on every level, which resampling to a power of two would not ensure.
#include "common/frame.hlsli"

static const uint GROUP_SIDE = 8;

[[vk::constant_id(0)]] const bool FROM_SURFACE = false;

struct PyramidStep {
    uint level;
};
[[vk::push_constant]] ConstantBuffer<PyramidStep> finer;

uint load(uint2 texel) {
    if (FROM_SURFACE) {
        return surface_depth[min(texel, frame.size - 1)];
    }
    uint4 source = frame.pyramid_levels[finer.level - 1];
    texel = min(texel, source.yz - 1);
    return pyramid[source.x + texel.y * source.y + texel.x];
}

void store(uint level, uint2 texel, uint depth) {
    uint4 target = frame.pyramid_levels[level];
    if (all(texel < target.yz)) {
        pyramid[target.x + texel.y * target.y + texel.x] = depth;
    }
}

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    uint4 furthest;
    [unroll] for (uint i = 0; i < 4; i++) {
        uint2 at = 4 * thread.xy + 2 * uint2(i & 1, i >> 1);
        furthest[i] = min(min(load(at), load(at + uint2(1, 0))), min(load(at + uint2(0, 1)), load(at + 1)));
    }
    [unroll] for (uint j = 0; j < 4; j++) {
        store(finer.level, 2 * thread.xy + uint2(j & 1, j >> 1), furthest[j]);
    }
    store(finer.level + 1, thread.xy, min(min(furthest.x, furthest.y), min(furthest.z, furthest.w)));
}
