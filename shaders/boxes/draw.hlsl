// Draws large boxes by Sebastian Aaltonen's technique: a static index buffer, no vertex buffer, and only the three
// faces that can be seen.
//
// The index buffer holds the faces +X, +Y and +Z of corners 0 to 7, whose bits choose the high side of X, Y and Z. All
// three meet at corner 7, and each has one corner to itself (1, 2 and 4) that starts both of its triangles.
#include "boxes/claim.hlsli"
#include "boxes/lists.hlsli"
#include "boxes/settle.hlsli"

[[vk::constant_id(6)]] const bool DRAW_COUNT = false;
// Whether the page is drawn once, as `boxes/claim.hlsli` has it. A corner then carries its box's slot, not its item.
[[vk::constant_id(7)]] const bool CLAIMS = false;

static const uint DEPTH_STEP = 0;
static const uint ID_STEP = 1;
static const uint CLAIM_STEP = 2;

[[vk::binding(0, 2)]] StructuredBuffer<uint> visible_boxes;
// As `boxes/commands.hlsl` writes them.
[[vk::binding(1, 2)]] StructuredBuffer<uint> draw_counts;

struct DrawConstants {
    uint step;
    uint render_pass;
};
[[vk::push_constant]] ConstantBuffer<DrawConstants> draw;

struct Corner {
    float4 position : SV_Position;
    // The item, and the face whose normal the triangle's winding gives.
    nointerpolation uint item_word : ITEM;
    nointerpolation float3 planes : PLANES;
};

// SV_VertexID includes the draw's vertex offset. Instances are batches, on a device with no draw count.
Corner corner_of(uint vertex, uint batch) {
    uint entry = vertex >> 3;
    if (!DRAW_COUNT) {
        // Equal batches overshoot by a few boxes. Those repeat the last, and drawing a box twice changes nothing.
        entry = min(entry + batch * draw_counts[2 * draw.render_pass], draw_counts[2 * draw.render_pass + 1]);
    }
    uint slot = visible_boxes[entry];
    Box box = load_box(slot);
    uint corner = vertex & 7;

    // Mirror the three faces to the side that the eye is on.
    float3 to_eye = -into_box(box, ORTHOGRAPHIC ? page.view.forward : box.center);
    float3 mirror = step(0, to_eye) * 2 - 1;

    // An eye between two opposite faces sees neither. Moving that face's own corner to corner 7 folds it away, so that
    // no inner face shows where the near plane cuts a box open.
    float3 own_face = float3(corner == 1, corner == 2, corner == 4);
    float3 unseen = step(abs(to_eye), ORTHOGRAPHIC ? (float3)0 : box.half_size);
    uint place = dot(own_face, unseen) > 0 ? 7 : corner;
    float3 side = float3(place & 1, (place >> 1) & 1, place >> 2) * 2 - 1;

    // Each mirroring turns the winding around, so an odd number of them makes it give the inward normal.
    float winding = dot(own_face, mirror) * mirror.x * mirror.y * mirror.z * page.view.handedness;
    Corner output;
    output.position = clip_of(project(page.view, box.center + out_of_box(box, side * mirror * box.half_size)));
    output.item_word = (CLAIMS ? slot : box.item) << FACE_BITS | (corner & 6) | (winding < 0 ? 1 : 0);
    output.planes = front_planes(slot, box);
    return output;
}

Corner vs_main(uint vertex : SV_VertexID, uint batch : SV_InstanceID) {
    return corner_of(vertex, batch);
}

// A first pass fills the depth attachment, which spares the two that follow nearly all hidden fragments.
float4 vs_occlude(uint vertex : SV_VertexID, uint batch : SV_InstanceID) : SV_Position {
    return corner_of(vertex, batch).position;
}

void ps_occlude() {
}

// The rasterizer's own depths are moved by its snapping of vertices, so they only reject fragments, and with a margin.
[earlydepthstencil]
void ps_main(Corner input, bool is_front : SV_IsFrontFace) {
    uint2 pixel = uint2(input.position.xy);
    uint word = is_front ? input.item_word : input.item_word ^ 1;
    uint face = word % (1u << FACE_BITS);
    uint item = word >> FACE_BITS;
    if (CLAIMS && (ROTATION == OWN_ROTATIONS || draw.step != CLAIM_STEP)) {
        item = item_of(item);
    }
    float depth = face_depth(input.planes, axes_of(item), face, pixel);
    if (CLAIMS && draw.step == CLAIM_STEP) {
        claim(pixel, depth, word);
    } else {
        settle(pixel, depth, item << FACE_BITS | face, draw.step == ID_STEP);
    }
}
