// Repeats a mesh's indices, each copy offset by the mesh's number of vertices.
#include "common/dispatch.hlsli"

static const uint THREADS = 64;

struct RepeatConstants {
    uint first_index;
    uint index_count;
    uint vertex_count;
    uint total;
};

[[vk::binding(0, 0)]] StructuredBuffer<uint> indices;
[[vk::binding(1, 0)]] RWStructuredBuffer<uint> repeated;
[[vk::push_constant]] ConstantBuffer<RepeatConstants> repeat;

[numthreads(THREADS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint at = flat_group(group) * THREADS + lane;
    if (at < repeat.total) {
        uint copy = at / repeat.index_count;
        repeated[at] = indices[repeat.first_index + at % repeat.index_count] + copy * repeat.vertex_count;
    }
}
