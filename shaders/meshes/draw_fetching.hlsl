// Draws the instances that culling listed, reading them and the vertices from buffers and not as vertex attributes.
#include "meshes/mesh.hlsli"

// Whether `list` is not culling's, but the page's own placements.
[[vk::constant_id(5)]] const bool UNCULLED = false;

struct ListConstants {
    // Where the draw's instances start in the list. An indirect draw's own first instance must be zero.
    uint first;
};

[[vk::binding(0, 3)]] StructuredBuffer<MeshVertex> vertices;
[[vk::binding(1, 3)]] StructuredBuffer<Columns> list;
[[vk::push_constant]] ConstantBuffer<ListConstants> listed;

Corner vs_main(uint vertex : SV_VertexID, uint instance : SV_InstanceID) {
    uint index = listed.first + instance;
    if (UNCULLED) {
        return corner_of(vertices[vertex], vertex, instance_of(placement_in(list[index]), index, shape.view));
    }
    return corner_of(vertices[vertex], vertex, instance_in(list[index]));
}
