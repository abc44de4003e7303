// Lays the boxes of one page out on a square, and lifts and colours them by a ripple.

// Three floats for each box. A StructuredBuffer<float3> would have a stride of 16 bytes.
[[vk::binding(0, 0)]] RWStructuredBuffer<float> centers;
[[vk::binding(1, 0)]] RWStructuredBuffer<uint> colors;

struct Ripple {
    uint first;
    uint count;
    uint side;
    float height;
    float time;
};
[[vk::push_constant]] ConstantBuffer<Ripple> ripple;

[numthreads(128, 1, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    uint item = thread.x;
    if (item >= ripple.count) {
        return;
    }
    uint number = ripple.first + item;
    float2 place = float2(number % ripple.side, number / ripple.side) - 0.5 * ripple.side;
    float lift = sin(0.2 * length(place) - 3 * ripple.time);
    centers[3 * item] = place.x;
    centers[3 * item + 1] = place.y;
    centers[3 * item + 2] = ripple.height * lift;
    uint3 color = uint3(lerp(float3(30, 80, 230), float3(250, 150, 30), 0.5 + 0.5 * lift));
    colors[item] = color.r | color.g << 8 | color.b << 16 | 255u << 24;
}
