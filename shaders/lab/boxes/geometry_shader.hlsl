// `geometry-shader`: each box is a point, which a geometry shader expands to one strip over the three faces toward the
// eye. Back-face culling removes any that would show its inside.
#include "lab/boxes/common.hlsli"

// Projection is linear, so a box is projected once: its centre, and a half-edge toward the eye along each axis.
struct ProjectedBox {
    float4 center : CENTER;
    float4 x : EDGE0;
    float4 y : EDGE1;
    float4 z : EDGE2;
    // For each of those, the item word of the face that it leads to.
    uint3 item_words : ITEMS;
};

float4 project_edge(float3 edge) {
    float4x3 rows = float4x3(page.view.to_x.xyz, page.view.to_y.xyz, page.view.to_z.xyz, page.view.to_w.xyz);
    return clip_of(mul(rows, edge));
}

ProjectedBox vs_main(uint slot : SV_VertexID) {
    Box box = load_box(slot);
    uint3 signs = asuint(toward_eye(box)) >> 31;
    // A box that the look hides has no size, so its triangles cover nothing.
    float3 reach = (1 - 2 * float3(signs)) * box.half_size * (is_filtered_out(slot) ? 0 : 1);
    float3 x = box.axes[0] * reach.x;
    float3 y = box.axes[1] * reach.y;
    uint3 item_words = box.item << FACE_BITS | uint3(0, 2, 4) | signs;

    // Swapping X and Y restores the winding after an odd number of mirrorings.
    bool is_odd = (signs.x ^ signs.y ^ signs.z ^ asuint(page.view.handedness) >> 31) != 0;
    ProjectedBox output;
    output.center = clip_of(project(page.view, box.center));
    output.x = project_edge(is_odd ? y : x);
    output.y = project_edge(is_odd ? x : y);
    output.z = project_edge(box.axes[2] * reach.z);
    output.item_words = is_odd ? item_words.yxz : item_words;
    return output;
}

// The strip turns from Z to Y on a triangle with no area, which takes one vertex fewer than a second strip would.
// Each vertex has the axis of the triangle that it starts.
static const uint STRIP_VERTICES = 9;
static const uint STRIP_CORNERS[STRIP_VERTICES] = { 1, 3, 5, 7, 4, 7, 6, 3, 2 };
static const uint STRIP_AXES[STRIP_VERTICES] = { 0, 0, 2, 2, 2, 1, 1, 1, 1 };

[maxvertexcount(9)]
void gs_main(point ProjectedBox input[1], inout TriangleStream<Corner> strip) {
    ProjectedBox box = input[0];
    // A corner that comes twice is worked out once, so that edges meet exactly.
    float4 corners[8];
    [unroll] for (uint corner = 1; corner < 8; corner++) {
        float3 side = side_of(corner);
        corners[corner] = box.center + side.x * box.x + side.y * box.y + side.z * box.z;
    }
    [unroll] for (uint vertex = 0; vertex < STRIP_VERTICES; vertex++) {
        Corner output = { corners[STRIP_CORNERS[vertex]], box.item_words[STRIP_AXES[vertex]] };
        strip.Append(output);
    }
}

Fragment ps_main(Corner input) {
    return fragment_of(input, false);
}
