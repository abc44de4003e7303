// What shading knows of a pixel, in 64 bits.
#ifndef MATERIAL_HLSLI
#define MATERIAL_HLSLI

struct Material {
    // Of unit length, in the world, facing the camera.
    float3 normal;
    // sRGB bytes, with red lowest.
    uint color;
    // How wide the box or voxel face looks, in whole pixels up to 255. 0 for anything that has no edges to draw.
    float pixels;
    // Whether the item is there in only some of the samples.
    bool is_translucent;
    bool glows;
};

// No face so narrow has edges, so this width is free to mark a translucent item.
static const uint TRANSLUCENT_PIXELS = 1;

float3 unpack_color(uint color) {
    return float3(color & 255, (color >> 8) & 255, (color >> 16) & 255) / 255;
}

uint pack_color(float3 color) {
    uint3 bytes = uint3(saturate(color) * 255 + 0.5);
    return bytes.r | bytes.g << 8 | bytes.b << 16 | 0xff000000u;
}

float3 srgb_to_linear(float3 color) {
    return lerp(color / 12.92, pow((color + 0.055) / 1.055, 2.4), step(0.04045, color));
}

float3 linear_to_srgb(float3 color) {
    return lerp(color * 12.92, 1.055 * pow(max(color, 1e-6), 1 / 2.4) - 0.055, step(0.0031308, color));
}

// Folds the lower half of an octahedron over the upper, or back.
float2 fold_octahedron(float2 v) {
    return (1 - abs(v.yx)) * (step(0, v) * 2 - 1);
}

uint2 pack_material(float3 normal, uint color, float pixels) {
    float2 flat_normal = normal.xy / dot(abs(normal), 1);
    uint2 bits = uint2((normal.z < 0 ? fold_octahedron(flat_normal) : flat_normal) * 32767 + 32767.5);
    return uint2(bits.x | bits.y << 16, (color & 0xffffff) | uint(pixels < 2 ? 0 : min(pixels, 255)) << 24);
}

uint2 as_translucent(uint2 words) {
    return uint2(words.x, (words.y & 0xffffff) | TRANSLUCENT_PIXELS << 24);
}

bool is_translucent_material(uint2 words) {
    return words.y >> 24 == TRANSLUCENT_PIXELS;
}

// A material that shows its own colour in any light. No normal packs to this word.
static const uint GLOWING = 0xffffffffu;

uint2 glowing_material(uint color) {
    return uint2(GLOWING, color & 0xffffff);
}

bool is_glowing(uint2 words) {
    return words.x == GLOWING;
}

Material unpack_material(uint2 words) {
    float2 flat_normal = float2(words.x & 0xffff, words.x >> 16) / 32767 - 1;
    float z = 1 - abs(flat_normal.x) - abs(flat_normal.y);
    Material material;
    material.normal = normalize(float3(z < 0 ? fold_octahedron(flat_normal) : flat_normal, z));
    material.color = words.y & 0xffffff;
    material.pixels = words.y >> 24;
    material.is_translucent = is_translucent_material(words);
    material.glows = is_glowing(words);
    return material;
}

#endif
