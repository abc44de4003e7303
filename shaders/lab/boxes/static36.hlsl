// `static36`: one static index buffer holds all six faces of many boxes, and the rasterizer culls the three behind.
#include "lab/boxes/common.hlsli"

// There is no vertex buffer: an index is 8 times the box, plus the corner.
Corner vs_main(uint vertex : SV_VertexID) {
    return cube_corner(vertex >> 3, vertex & 7);
}

Fragment ps_main(Corner input) {
    return fragment_of(input, false);
}
