// `instanced-unindexed`: each box is an instance of 36 vertices. With no indices, no corner is ever reused.
#include "lab/boxes/common.hlsli"

Corner vs_main(uint vertex : SV_VertexID, uint slot : SV_InstanceID) {
    uint face = vertex / 6;
    uint axis = face >> 1;
    bool is_negative = (face & 1) != 0;

    // The corners of +X, one to a hex digit. Rotating the bits turns them to +Y and +Z. A negative face has the
    // opposite corners, in the other order.
    uint corner = ((is_negative ? 0x026406 : 0x571731) >> (4 * (vertex - 6 * face))) & 7;
    return cube_corner(slot, (corner << axis | corner >> (3 - axis)) & 7);
}

Fragment ps_main(Corner input) {
    return fragment_of(input, false);
}
