// A look's clip box, which keeps the items whose centres are inside it or on a face.
#ifndef CLIP_HLSLI
#define CLIP_HLSLI

struct ClipBox {
    // The two corners in the page's space, each as a rounded part and the rest.
    float4 min_high;
    float4 min_low;
    float4 max_high;
    float4 max_low;
    // Rows that take a direction to the world.
    float4 to_x;
    float4 to_y;
    float4 to_z;
};

// How far a centre is beyond a corner of the clip box along the world's axes, less what rounding can account for.
float3 beyond(ClipBox box, float3 center, float3 residual, float3 high, float3 low, float side) {
    precise float3 offset = (center - high) + (residual - low);
    float3x3 to_world = float3x3(box.to_x.xyz, box.to_y.xyz, box.to_z.xyz);
    // glslang makes invalid SPIR-V of `abs` on a matrix.
    float3x3 magnitudes = float3x3(abs(box.to_x.xyz), abs(box.to_y.xyz), abs(box.to_z.xyz));
    return side * mul(to_world, offset) - mul(magnitudes, 1e-7 * abs(offset) + 1e-13 * abs(center));
}

bool is_inside(ClipBox box, float3 center, float3 residual) {
    float3 below = beyond(box, center, residual, box.min_high.xyz, box.min_low.xyz, -1);
    float3 above = beyond(box, center, residual, box.max_high.xyz, box.max_low.xyz, 1);
    return all(max(below, above) <= 0);
}

#endif
