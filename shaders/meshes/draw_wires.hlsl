// Draws the edges of the listed instances' triangles. No corner is shared, so each knows which of its triangle's it is.
#include "meshes/mesh.hlsli"

struct WireConstants {
    // Where the draw's instances start in the list.
    uint first;
};

[[vk::binding(0, 3)]] StructuredBuffer<MeshVertex> vertices;
[[vk::binding(1, 3)]] StructuredBuffer<uint> indices;
[[vk::binding(2, 3)]] StructuredBuffer<Columns> list;
[[vk::push_constant]] ConstantBuffer<WireConstants> listed;

Corner vs_main(uint place : SV_VertexID, uint instance : SV_InstanceID) {
    uint vertex = indices[place];
    Corner corner = corner_of(vertices[vertex], vertex, instance_in(list[listed.first + instance]));
    corner.shares = float2(place % 3 == 0, place % 3 == 1);
    return corner;
}
