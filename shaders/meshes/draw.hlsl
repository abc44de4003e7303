// Draws the instances that culling listed. The list is a second vertex stream, which steps once an instance.
// Every draw of a mesh uses this pixel shader.
#include "meshes/mesh.hlsli"

Corner vs_main(MeshVertex vertex, Columns instance, uint number : SV_VertexID) {
    return corner_of(vertex, number, instance_in(instance));
}

SurfaceOutput ps_main(Corner input, bool is_front : SV_IsFrontFace) {
    uint color = color_of(input, base_color.Sample(base_color_sampler, input.uv).rgb);
    if (CUT && is_cut_away(input.position)) {
        discard;
    }
    if (HIDES_FACES && abs(input.paint.r) > 1e3) {
        discard;
    }
    // A triangle is seen from both sides. Where it has no normal, it faces the camera.
    float3 normal = input.normal * (is_front ? shape.view.handedness : -shape.view.handedness);
    normal = dot(normal, normal) > 1e-12 ? normal : -shape.view.forward;

    SurfaceOutput output;
    output.depth = asuint(max(input.position.z, 1e-37));
    output.page = shape.word;
    output.item = input.item_color.x;
    output.material = pack_material(world_normal(shape.view, normal), color, 0);
    return output;
}
