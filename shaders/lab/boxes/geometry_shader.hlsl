// `geometry-shader`: each box is a point, which a geometry shader expands to the faces that the eye can see.
#include "lab/boxes/common.hlsli"

// Projection is linear, so a box is projected once: its centre, and a half-edge toward the eye along each axis.
struct ProjectedBox {
    float4 center : CENTER;
    float4 x : EDGE0;
    float4 y : EDGE1;
    float4 z : EDGE2;
    // For each axis, the item word of the face to draw.
    uint3 item_words : ITEMS;
};

static const uint NO_FACE = 0xffffffff;

float4 project_edge(float3 edge) {
    LayerView view = page.view;
    return clip_of(float4(dot(view.to_x.xyz, edge), dot(view.to_y.xyz, edge), dot(view.to_z.xyz, edge), dot(view.to_w.xyz, edge)));
}

ProjectedBox vs_main(uint slot : SV_VertexID) {
    Box box = load_box(slot);
    uint3 signs = asuint(toward_eye(box)) >> 31;
    float3 reach = (1 - 2 * float3(signs)) * box.half_size;
    uint3 hidden = is_filtered_out(slot) ? (uint3)1 : uint3(unseen_axes(box));

    ProjectedBox output;
    output.center = clip_of(project(page.view, box.center));
    output.x = project_edge(box.axes[0] * reach.x);
    output.y = project_edge(box.axes[1] * reach.y);
    output.z = project_edge(box.axes[2] * reach.z);
    output.item_words = box.item << FACE_BITS | uint3(0, 2, 4) | signs | hidden * NO_FACE;
    return output;
}

[maxvertexcount(12)]
void gs_main(point ProjectedBox input[1], inout TriangleStream<Corner> strips) {
    ProjectedBox box = input[0];
    // Faces share these, so that their edges meet exactly.
    float4 corners[8];
    [unroll] for (uint corner = 1; corner < 8; corner++) {
        float3 side = side_of(corner);
        corners[corner] = box.center + side.x * box.x + side.y * box.y + side.z * box.z;
    }
    static const uint4 STRIPS[3] = { uint4(1, 3, 5, 7), uint4(2, 6, 3, 7), uint4(4, 5, 6, 7) };
    [unroll] for (uint axis = 0; axis < 3; axis++) {
        if (box.item_words[axis] != NO_FACE) {
            [unroll] for (uint vertex = 0; vertex < 4; vertex++) {
                Corner output = { corners[STRIPS[axis][vertex]], box.item_words[axis] };
                strips.Append(output);
            }
            strips.RestartStrip();
        }
    }
}

Fragment ps_main(Corner input) {
    return fragment_of(input, false);
}
