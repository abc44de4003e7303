// `instanced`: each box is an instance of one cube of 8 vertices and 36 indices.
#include "lab/boxes/common.hlsli"

Corner vs_main(uint corner : SV_VertexID, uint slot : SV_InstanceID) {
    return cube_corner(slot, corner);
}

Fragment ps_main(Corner input) {
    return fragment_of(input, false);
}
