// The planes that cut a layer. They leave a convex space, and so one stretch of each pixel's ray.
//
// Distances here are counted from the *pivot*, a point of the middle ray. It is the eye, but under a long lens it is
// near the cut face, so that what decides a pixel is a small number and not a small difference of large ones.
#ifndef CUTS_HLSLI
#define CUTS_HLSLI

// Each kind of layer declares CUT_PLANES. glslang cannot work out one constant from another that is specialized.
#define CUT (CUT_PLANES > 0)

// A section's front and back come first, and then the cuts.
static const uint MAX_CUT_PLANES = 8;
// How far rounding can misplace a plane against an item, for each unit of the lengths that place them.
static const float CUT_ROUNDING = 5e-7;

// A *height* is how far a point is on the removed side of a plane.
struct Cuts {
    // For each plane: how the height changes sideways for a pixel in x and in y, the pivot's height, and how the
    // height changes along the middle ray. None depends on the layer, so all layers get a cut face at one depth.
    float4 rows[MAX_CUT_PLANES];
    // How the height changes along each axis of the page, which is also the plane's normal there.
    float4 gradients[MAX_CUT_PLANES];
    // The pivot in the page's space, as a rounded part and the rest, and its distance from the eye.
    float3 pivot_high;
    float pivot;
    float3 pivot_low;
    // 1 if the first two planes are one, as for a section with no thickness.
    uint is_flat;
    // `spread` of a pixel's sideways step is in its ray's origin beside the pivot, and `fan` of it in the direction.
    float spread;
    float fan;
    // The face of the section that meshes are traced on.
    uint traced;
    // The width of a pixel in the world, at a w of 1.
    float pixel_size;
};

// What is left of a ray. Nothing is, if it leaves before it enters.
struct Kept {
    float enter;
    float leave;
    // The plane through which it enters.
    uint plane;
};

// A ray's height beside the pivot, and the change of that along the ray. Every shader must round these alike.
float2 height_and_speed(Cuts cuts, float4 row, float2 screen) {
    precise float sideways = row.x * screen.x + row.y * screen.y;
    precise float2 both = row.zw + float2(cuts.spread, cuts.fan) * sideways;
    return both;
}

// Narrows `kept` by the plane with this number, if there is one. `planes` is an argument here and below so that it can be
// a specialization constant.
void narrow(inout Kept kept, Cuts cuts, uint plane, uint planes, float2 screen) {
    if (plane < planes) {
        float2 ray = height_and_speed(cuts, cuts.rows[plane], screen);
        bool is_parallel = abs(ray.y) < 1e-12;
        precise float crossing = is_parallel ? (ray.x < 0 ? -1e37 : 1e37) : ray.x / abs(ray.y);
        bool falls = ray.y < 0 && !is_parallel;
        kept.plane = falls && crossing > kept.enter ? plane : kept.plane;
        kept.enter = falls ? max(kept.enter, crossing) : kept.enter;
        kept.leave = falls ? kept.leave : min(kept.leave, -crossing);
    }
}

Kept kept_along(Cuts cuts, uint planes, float2 screen) {
    Kept kept = {-1e37, 1e37, 0};
    // A section with no thickness has holes unless its two faces round alike, and `[unroll]` would keep `precise` for
    // only the first.
    narrow(kept, cuts, 0, planes, screen);
    narrow(kept, cuts, 1, planes, screen);
    narrow(kept, cuts, 2, planes, screen);
    narrow(kept, cuts, 3, planes, screen);
    narrow(kept, cuts, 4, planes, screen);
    narrow(kept, cuts, 5, planes, screen);
    narrow(kept, cuts, 6, planes, screen);
    narrow(kept, cuts, 7, planes, screen);
    // Both ends may be out of all reach, and still in order.
    kept.enter = kept.leave == -1e37 ? 1e37 : kept.enter;
    return kept;
}

float3 from_pivot(Cuts cuts, float3 position, float3 residual) {
    // A compiler that reordered these would round away what the low parts are for.
    precise float3 offset = (position - cuts.pivot_high) + (residual - cuts.pivot_low);
    return offset;
}

// Whether one plane surely removes all of some bounds, whose centre is measured from the pivot.
bool removes_bounds(Cuts cuts, uint planes, float3 center, float3 half_size) {
    float3 reach = half_size + 4 * CUT_ROUNDING * (abs(center) + half_size);
    bool removes = false;
    [unroll] for (uint i = 0; i < MAX_CUT_PLANES; i++) {
        if (i < planes) {
            float3 gradient = cuts.gradients[i].xyz;
            removes = removes || cuts.rows[i].z + dot(gradient, center) > dot(abs(gradient), reach);
        }
    }
    return removes;
}

#endif
