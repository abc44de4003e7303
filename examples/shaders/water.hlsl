// The embedding application's own geometry: a square of water.

struct Water {
    // The four corners in clip space, in the order of a triangle strip.
    float4 corners[4];
};
[[vk::push_constant]] ConstantBuffer<Water> water;

float4 vs_main(uint vertex : SV_VertexID) : SV_Position {
    return water.corners[vertex];
}

float4 ps_main() : SV_Target0 {
    return float4(0, 0.2, 0.6, 1);
}
