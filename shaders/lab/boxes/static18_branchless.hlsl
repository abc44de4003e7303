// `static18-branchless`: `static18`, with the mirror in arithmetic on the corner's three bits.
#include "lab/boxes/common.hlsli"

Corner vs_main(uint vertex : SV_VertexID) {
    uint slot = vertex >> 3;
    uint corner = vertex & 7;
    Box box = load_box(slot);

    // A face that would show its inside is folded away, by moving the corner that only it has to corner 7.
    float3 own_face = float3(corner == 1, corner == 2, corner == 4);
    uint place = corner | 7 * uint(dot(own_face, unseen_axes(box)));

    uint3 signs = asuint(toward_eye(box)) >> 31;
    uint mirror = signs.x | signs.y << 1 | signs.z << 2;
    // Each mirroring along an axis other than the face's own flips the normal that its winding gives.
    uint flips = countbits(mirror & ~corner) + (asuint(page.view.handedness) >> 31);
    return corner_at(slot, box, side_of(place ^ mirror), (corner & 6) | (flips & 1));
}

// The vertex shader passed the normal that the winding gives. A triangle that faces away has it the wrong way round.
Fragment ps_main(Corner input, bool is_front : SV_IsFrontFace) {
    return fragment_of(input, !is_front);
}
