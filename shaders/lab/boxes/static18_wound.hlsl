// `static18-wound`: three mirrored faces that keep their winding, so that back-face culling can stay on.
// That culling also removes any face that would show its inside.
#include "lab/boxes/common.hlsli"

Corner vs_main(uint vertex : SV_VertexID) {
    uint slot = vertex >> 3;
    uint corner = vertex & 7;
    Box box = load_box(slot);

    uint3 signs = asuint(toward_eye(box)) >> 31;
    uint mirror = signs.x | signs.y << 1 | signs.z << 2;
    // A vertex cannot reorder its triangle. But swapping X and Y is one more mirroring, and keeps the same three faces.
    bool is_odd = ((countbits(mirror) + (asuint(page.view.handedness) >> 31)) & 1) != 0;
    corner = is_odd ? (corner & 4) | (corner & 1) << 1 | (corner & 2) >> 1 : corner;
    return corner_at(slot, box, side_of(corner ^ mirror), (corner & 6) | ((corner & mirror) != 0 ? 1 : 0));
}

Fragment ps_main(Corner input) {
    return fragment_of(input, false);
}
