// What the mesh techniques share. They differ only in how a vertex shader finds its vertex and its instance.
#ifndef MESH_TECHNIQUE_HLSLI
#define MESH_TECHNIQUE_HLSLI

#include "meshes/mesh.hlsli"

[[vk::constant_id(2)]] const bool CLIPPED = false;

struct FetchConstants {
    // The draw's first instance: its id, and its place in the page.
    uint first_item;
    uint first_instance;
    // How many vertex numbers one instance takes up.
    uint frequency;
    uint first_index;
};

Corner place(MeshVertex vertex, Placement placement, uint item) {
    Corner corner = corner_of(vertex, instance_of(placement, item, mesh.view));
    // Nothing is culled beforehand, so an instance outside the clip box shrinks to a point.
    if (CLIPPED && !is_inside(mesh.clip, placement.translation, residual_of(placement))) {
        corner.position = float4(0, 0, 0, 1);
    }
    return corner;
}

#endif
