// Points instances at their new slots. It runs on the GPU, between frames, so no frame sees half a change.
#include "common/dispatch.hlsli"

static const uint THREADS = 64;

// Each is an instance and its new slot. No instance comes twice.
[[vk::binding(0, 0)]] StructuredBuffer<uint2> switches;
[[vk::binding(1, 0)]] RWStructuredBuffer<uint> slots;

struct SwitchConstants {
    uint count;
};
[[vk::push_constant]] ConstantBuffer<SwitchConstants> constants;

[numthreads(THREADS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint index = flat_group(group) * THREADS + lane;
    if (index < constants.count) {
        slots[switches[index].x] = switches[index].y;
    }
}
