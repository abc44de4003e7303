// Lights one sample of each pixel with the sun and the sky, and shows the mean of all samples so far.
#include "light/cells.hlsli"
#include "light/daylight.hlsli"
#include "light/faces.hlsli"
#include "light/mean.hlsli"

static const uint GROUP_SIDE = 8;

// The share of sunlight that a face reflects whatever its colour, so that black things have a shape too.
static const float SHEEN = 0.012;
// Openness is raised to this power, since it is a mean over scales and a hollow is deep at only some of them.
static const float OCCLUSION_CONTRAST = 4.5;
// The share of light that comes back from the walls of a white hollow.
static const float BOUNCE = 0.4;
// The light that reaches the deepest hollow.
static const float SKY_LEAK = 0.1;
static const float SUN_LEAK = 0.22;
// The share of light that an edge takes away, and the widths of a face in pixels between which edges fade in.
static const float EDGE_DARKNESS = 0.36;
static const float2 EDGE_FADE_PIXELS = float2(3, 9);

[[vk::constant_id(0)]] const bool ORTHOGRAPHIC = false;
[[vk::constant_id(1)]] const bool AMBIENT_OCCLUSION = true;
[[vk::constant_id(2)]] const bool EDGES = true;
[[vk::constant_id(3)]] const bool ACCUMULATE = true;
// The plain shadings come here only to have their samples added up.
static const uint FULL = 0;
static const uint FACES = 1;
static const uint FLAT = 2;
[[vk::constant_id(13)]] const uint SHADING = 0;
// Whether some items are there only by chance, and whether there is a `haze`.
[[vk::constant_id(14)]] const bool NOISY = false;
[[vk::constant_id(12)]] const bool HAZY = false;
[[vk::constant_id(23)]] const bool SHADOWS = false;

// sRGB bytes, with red lowest.
[[vk::binding(0, 1)]] RWTexture2D<uint> picture;
[[vk::binding(1, 1)]] RWTexture2D<uint> cells;
// The linear light and the opacity of all samples, added up, and the same for those that a translucent item won.
[[vk::binding(2, 1)]] RWTexture2D<float4> sums;
[[vk::binding(3, 1)]] RWTexture2D<float4> veils;
// The linear light and the opacity of the volumes in front of the surface.
[[vk::binding(4, 1)]] Texture2D<float4> haze;
// The share of the sun that reaches the surface.
[[vk::binding(5, 1)]] Texture2D<float> sunlight;

struct LightConstants {
    float3 toward_sun;
    // How many samples `sums` holds.
    uint earlier_samples;
    // In linear light. The alpha is 0 if the picture goes over an application's own, to which ours would add a fringe.
    float4 background;
};
[[vk::push_constant]] ConstantBuffer<LightConstants> light;

// Interpolates between the four cells around a pixel, as far as they are on its surface.
float openness_at(uint2 pixel, float depth, float facing) {
    float tolerance = depth_tolerance(depth, facing, ORTHOGRAPHIC);
    float2 sum = 1e-6;
    [unroll] for (uint i = 0; i < 4; i++) {
        uint cell = cells[min((pixel + uint2(i & 1, i >> 1)) / 2, cell_count() - 1)];
        sum += float2(openness_of(cell), 1) * cell_weight(cell, depth, tolerance);
    }
    return pow(sum.x / sum.y, OCCLUSION_CONTRAST);
}

// Whether the next pixel shows another face or item of the same page.
bool differs(uint2 next, uint page, uint item) {
    next = min(next, frame.size - 1);
    if (NOISY && is_translucent_material(surface_material[next])) {
        return false;
    }
    uint other_page = surface_page[next];
    return (other_page >> 16) == (page >> 16) && ((other_page ^ page) | (surface_item[next] ^ item)) != 0;
}

// Lines a pixel wide beat against the pixel grid when they are a few pixels apart, so they are gone before that.
float edge_light(uint2 pixel, float face_pixels) {
    uint page = surface_page[pixel];
    uint item = surface_item[pixel];
    bool2 ends = bool2(differs(pixel + uint2(1, 0), page, item), differs(pixel + uint2(0, 1), page, item));
    return any(ends) ? 1 - EDGE_DARKNESS * smoothstep(EDGE_FADE_PIXELS.x, EDGE_FADE_PIXELS.y, face_pixels) : 1;
}

float3 lit(uint2 pixel, float depth) {
    Material material = unpack_material(surface_material[pixel]);
    float facing = facing_at(pixel, material.normal, ORTHOGRAPHIC);
    float openness = AMBIENT_OCCLUSION && !material.is_translucent && !is_on_top(pixel) ? openness_at(pixel, depth, facing) : 1;
    float3 ambient = sky_light(material.normal) * (SHADOWS ? SKY_WITH_SHADOWS : 1);
    float3 sun = sun_light(material.normal, light.toward_sun);
    if (SHADOWS) {
        sun *= SUN_WITH_SHADOWS * (is_on_top(pixel) ? 1 : sunlight[pixel]);
    }
    float3 albedo = srgb_to_linear(unpack_color(material.color));
    // What hides the sky is taken to have the same colour, and its bounces are a geometric series.
    float3 reaching = openness / (1 - BOUNCE * albedo * (1 - openness));
    float3 color = albedo * ambient * lerp(reaching, 1, SKY_LEAK);
    color += (albedo + SHEEN) * sun * lerp(reaching, 1, SUN_LEAK);
    // Clipping one channel would change the hue.
    color /= max(max(color.r, color.g), max(color.b, 1));
    return EDGES ? color * edge_light(pixel, material.pixels * facing) : color;
}

float3 shaded(uint2 pixel, float depth) {
    Material material = unpack_material(surface_material[pixel]);
    if (SHADING == FULL && !material.glows) {
        return lit(pixel, depth);
    }
    return srgb_to_linear(unpack_color(material.color) * (SHADING == FACES && !material.glows ? face_light(material.normal) : 1));
}

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    if (any(thread.xy >= frame.size)) {
        return;
    }
    float depth = asfloat(surface_depth[thread.xy]);
    float4 sum = 0;
    // A loop, because a CPU driver runs both sides of a branch, and skips only loops.
    [loop] for (bool pending = depth != 0; pending; pending = false) {
        sum = float4(shaded(thread.xy, depth), 1);
    }
    if (HAZY) {
        sum = haze[thread.xy] + (1 - haze[thread.xy].a) * sum;
    }
    if (NOISY) {
        bool is_veiled = depth != 0 && is_translucent_material(surface_material[thread.xy]);
        veils[thread.xy] = (is_veiled ? float4(sum.rgb, 1) : 0) + (light.earlier_samples > 0 ? veils[thread.xy] : 0);
    }
    if (ACCUMULATE) {
        sum += light.earlier_samples > 0 ? sums[thread.xy] : 0;
        sums[thread.xy] = sum;
    }
    picture[thread.xy] = mean_color(sum, light.earlier_samples + 1, light.background);
}
