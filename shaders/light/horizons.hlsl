// Ambient occlusion: how high the surface rises around each cell, as seen from it.
//
// Every length is in pixels, and the steps grow by a constant factor. So a crease between two boxes and a valley among
// a million both darken, in a scene of any size, with no radius to choose.
#include "common/material.hlsli"
#include "light/cells.hlsli"

static const uint GROUP_SIDE = 8;
static const uint DIRECTIONS = 3;
static const uint STEPS = 4;
static const float NEAREST_PIXELS = 3;
// The furthest step, as a share of the picture's height.
static const float REACH = 0.3;
// What stands more than this many times as far in front as aside is taken to float. It keeps a share of its shade,
// which sets it off from what is behind.
static const float FLOATING = 6;
static const float FLOATING_SHADE = 0.3;
// How much of a horizon still counts at the next step. With all of it, fine steps would drown the large forms.
static const float CARRIED = 0.6;
// The sine of the lowest horizon that counts. It keeps the facets of a smooth mesh from showing.
static const float LOWEST_HORIZON = 0.08;
static const float TAU = 6.2831853;

[[vk::constant_id(0)]] const bool ORTHOGRAPHIC = false;
// Whether the surface may show translucent items.
[[vk::constant_id(14)]] const bool NOISY = false;

[[vk::binding(0, 1)]] RWTexture2D<uint> cells;

struct HorizonConstants {
    // Moves the pattern of directions and steps, from one sample to the next.
    float2 shift;
};
[[vk::push_constant]] ConstantBuffer<HorizonConstants> horizons;

// Each cell of a 4x4 tile has its own turn and its own first step, so the blur over a tile leaves no noise.
float2 pattern_at(uint2 cell) {
    uint2 mixed = uint2(cell.x ^ cell.y, cell.y);
    uint bayer = (mixed.x & 1) << 3 | (mixed.y & 1) << 2 | (mixed.x & 2) | (mixed.y & 2) >> 1;
    return frac(float2(bayer, bayer * 7) / 16 + horizons.shift);
}

// From the point at `depth` on `ray` to the one at `other_depth`, `pixels` away. The unit is the eye's distance in
// perspective, and the world's otherwise.
float3 offset_to(Ray ray, float depth, float2 pixels, float other_depth) {
    float3 aside = pixels.x * frame.world.across_x + pixels.y * frame.world.across_y;
    // Far into a zoom, the rounding of depths would pass for relief.
    float nearer = other_depth * 0.999999 - depth;
    if (ORTHOGRAPHIC) {
        return aside + ray.direction * (nearer / frame.world.depth_slope);
    }
    return aside - (ray.direction + aside) * (nearer / max(other_depth, depth / 1024));
}

// Translucent items come and go by the pixel, which would pass for relief. They neither cast shade nor take any.
float solid_depth(uint2 pixel) {
    if (NOISY && is_translucent_material(surface_material[pixel])) {
        return 0;
    }
    return asfloat(surface_depth[pixel]);
}

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    if (any(thread.xy >= cell_count())) {
        return;
    }
    uint2 pixel = 2 * thread.xy;
    float depth = solid_depth(pixel);
    float3 normal = unpack_material(surface_material[pixel]).normal;
    Ray ray = view_ray(frame.world, screen_of(pixel), ORTHOGRAPHIC);
    float2 pattern = pattern_at(thread.xy);
    float growth = pow(max(REACH * frame.size.y / NEAREST_PIXELS, 2), 1.0 / STEPS);
    float floating = FLOATING * FLOATING * dot(frame.world.across_y, frame.world.across_y);

    float occlusion = 0;
    for (uint turn = 0; turn < (depth == 0 ? 0 : DIRECTIONS); turn++) {
        float angle = (turn + pattern.x) * (TAU / DIRECTIONS);
        float2 stride = float2(cos(angle), sin(angle)) * NEAREST_PIXELS * pow(growth, frac(pattern.y + turn * 0.382));
        float horizon = 0;
        [unroll] for (uint i = 0; i < STEPS; i++) {
            int2 other = clamp(int2(pixel) + int2(round(stride)), 0, int2(frame.size) - 1);
            float2 pixels = float2(other - int2(pixel));
            float other_depth = solid_depth(uint2(other));
            float3 offset = offset_to(ray, depth, pixels, other_depth);
            float squared = dot(offset, offset) + 1e-30;
            float solid = floating * dot(pixels, pixels);
            float weight = lerp(solid / (solid + squared), 1, FLOATING_SHADE);
            float height = (dot(normal, offset) * rsqrt(squared) - LOWEST_HORIZON) * weight;
            horizon = max(horizon * CARRIED, other_depth == 0 ? 0 : height);
            occlusion += horizon;
            stride *= growth;
        }
    }
    cells[thread.xy] = pack_cell(asuint(depth), 1 - occlusion / (DIRECTIONS * STEPS));
}
