// Moves edited centres to their slots in a sorted page.
#include "common/dispatch.hlsli"

static const uint THREADS = 64;

struct CenterEdit {
    float3 center;
    uint slot;
};

[[vk::binding(0, 0)]] StructuredBuffer<CenterEdit> edits;
[[vk::binding(1, 0)]] RWStructuredBuffer<float> centers;

struct ScatterConstants {
    uint count;
};
[[vk::push_constant]] ConstantBuffer<ScatterConstants> scatter;

[numthreads(THREADS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint index = flat_group(group) * THREADS + lane;
    if (index < scatter.count) {
        CenterEdit edit = edits[index];
        [unroll] for (uint axis = 0; axis < 3; axis++) {
            centers[3 * edit.slot + axis] = edit.center[axis];
        }
    }
}
