// Draws the instances that culling listed. The list is a second vertex stream, which steps once an instance.
// Every draw of a mesh uses this pixel shader.
#include "meshes/fragment.hlsli"

Corner vs_main(MeshVertex vertex, Columns instance, uint number : SV_VertexID) {
    return corner_of(vertex, number, instance_in(instance));
}

SurfaceOutput ps_main(Corner input, bool is_front : SV_IsFrontFace) {
    // A corner's share is even across the picture once it is divided by the distance, as depth is.
    float3 shares = float3(input.shares, 1 - input.shares.x - input.shares.y);
    shares *= shape.view.orthographic != 0 ? 1 : input.position.z * 1024;

    Fragment fragment;
    fragment.at = input;
    fragment.is_front = is_front;
    fragment.is_on_wire = is_near_edge(shares, ddx(shares), ddy(shares));
    fragment.texel = base_color.Sample(base_color_sampler, input.uv);
    fragment.depth_steps = float2(ddx(input.position.z), ddy(input.position.z));
    SurfaceOutput output;
    bool is_drawn = paint(fragment, output);
    if (has_holes() && !is_drawn) {
        discard;
    }
    return output;
}
