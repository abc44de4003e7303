// `static18`: the static index buffer holds only +X, +Y and +Z, and each box mirrors them toward the eye.
// Mirroring turns windings around, so the rasterizer culls nothing.
#include "lab/boxes/common.hlsli"

Corner vs_main(uint vertex : SV_VertexID) {
    uint slot = vertex >> 3;
    uint corner = vertex & 7;
    Box box = load_box(slot);

    // A face that would show its inside is folded away, by moving the corner that only it has to corner 7.
    float3 own_face = float3(corner == 1, corner == 2, corner == 4);
    float3 side = side_of(dot(own_face, unseen_axes(box)) > 0 ? 7 : corner);

    // Mirroring along a face's own axis keeps the normal that its winding gives. Along another axis it flips it.
    uint face = (corner & 6) | (page.view.handedness < 0 ? 1 : 0);
    float3 to_eye = toward_eye(box);
    if (to_eye.x < 0) {
        side.x = -side.x;
        face ^= corner != 1 ? 1 : 0;
    }
    if (to_eye.y < 0) {
        side.y = -side.y;
        face ^= corner != 2 ? 1 : 0;
    }
    if (to_eye.z < 0) {
        side.z = -side.z;
        face ^= corner != 4 ? 1 : 0;
    }
    return corner_at(slot, box, side, face);
}

// The vertex shader passed the normal that the winding gives. A triangle that faces away has it the wrong way round.
Fragment ps_main(Corner input, bool is_front : SV_IsFrontFace) {
    return fragment_of(input, !is_front);
}
