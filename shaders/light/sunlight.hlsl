// Keeps the share of the sun that reaches each pixel: all of it at first, and less as each kind of layer casts its shadow.
#include "common/dispatch.hlsli"
#include "light/receiver.hlsli"

// A texel's centre lies up to the root of 2 texels aside. Lifted by more than that, a face is never behind itself.
static const float LIFT_TEXELS = 1.5;
// More than two views can differ by in the depth of one point.
static const float DEPTH_SLACK = 1e-6;

// One of the sun's views, and the part of the picture that it serves.
struct SunView {
    LayerView view;
    // From the sun's eye to the picture's.
    float3 to_eye;
    // The width of a texel in the world.
    float texel;
    // The distances from the picture's eye that it serves: from the first up to the second.
    float2 distances;
    uint side;
    // 0 where pixels show a point inside a volume, which has no normal.
    uint has_normals;
};

[[vk::binding(0, 1)]] ConstantBuffer<SunView> sun;
[[vk::binding(1, 1)]] Texture2D<uint> sun_depth;
[[vk::binding(2, 1)]] RWTexture2D<float> sunlight;

// A face that is turned away needs no more asking.
[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_begin(uint3 thread : SV_DispatchThreadID) {
    if (any(thread.xy >= frame.size)) {
        return;
    }
    uint2 words = surface_material[thread.xy];
    bool faces_sun = !is_glowing(words) && dot(unpack_material(words).normal, sun.view.forward) < 0;
    sunlight[thread.xy] = surface_depth[thread.xy] != 0 && (faces_sun || sun.has_normals == 0) ? 1 : 0;
}

// The shadows of boxes and meshes, from the four texels around the point.
[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_compare(uint3 thread : SV_DispatchThreadID) {
    uint2 pixel = min(thread.xy, frame.size - 1);
    float distance = distance_of(pixel);
    if (any(thread.xy != pixel) || sunlight[pixel] == 0 || distance < sun.distances.x || distance >= sun.distances.y) {
        return;
    }
    float3 seen = project(sun.view, receiver_at(pixel, sun.has_normals != 0, LIFT_TEXELS * sun.texel) + sun.to_eye).xyz;
    float2 place = clamp(seen.xy + 0.5 * sun.side - 0.5, -2, sun.side + 1);
    float lit = 0;
    [unroll] for (uint i = 0; i < 4; i++) {
        float2 texel = floor(place) + float2(i & 1, i >> 1);
        float depth = asfloat(sun_depth[uint2(clamp(texel, 0, sun.side - 1))]);
        bool is_shaded = all(texel >= 0) && all(texel < sun.side) && depth != 0 && straighten_depth(depth) > seen.z + DEPTH_SLACK;
        float2 weights = 1 - abs(place - texel);
        lit += is_shaded ? 0 : weights.x * weights.y;
    }
    sunlight[pixel] *= lit;
}
