// Boxes that let something through: translucent ones, ghosts and wireframes.
#ifndef VEIL_HLSLI
#define VEIL_HLSLI

#include "boxes/cut.hlsli"
#include "boxes/faces.hlsli"
#include "common/opacity.hlsli"

// A box whose diagonal looks no longer than this many pixels is there, or not, at all of its pixels at once. That is as
// good as noise by the pixel, and culling can drop it before it costs anything.
static const float SPECK_PIXELS = 5;
// The wires at the back lie this far through their box, so that they tie with none of the box behind.
static const float BACK_WIRES = 0.99;

// What one box hides.
struct Veil {
    float strength;
    bool absorbs;
    bool is_speck;
    uint seed;
    // The planes of its faces.
    float3 low;
    float3 high;
};

// An opacity or an absorption. A ghost's is its opacity, negated.
float strength_of(uint item) {
    if (has(VEIL, VARIED)) {
        return strengths[item];
    }
    return page.strength;
}

bool is_ghost(uint item) {
    return has(VEIL, VARIED) && strength_of(item) < 0;
}

bool is_translucent(uint item) {
    return has(VEIL, TRANSLUCENT) && (has(VEIL, ABSORBS) || abs(strength_of(item)) < 1);
}

bool is_speck(float3 center, float diagonal) {
    return diagonal * page.view.pixel_scale <= SPECK_PIXELS * (ORTHOGRAPHIC ? 1 : project(page.view, center).w);
}

Veil veil_of(uint slot, uint item, float3 center, float diagonal) {
    float strength = strength_of(item);
    Veil veil = (Veil)0;
    veil.strength = abs(strength);
    veil.absorbs = has(VEIL, ABSORBS) && strength > 0;
    veil.is_speck = is_speck(center, diagonal);
    veil.seed = seed_of(page.word, slot);
    return veil;
}

Veil veil_of_box(uint slot, Box box) {
    Veil veil = veil_of(slot, box.item, box.center, 2 * length(half_size_of(box.item)));
    veil.low = face_planes(slot, box, -1);
    veil.high = face_planes(slot, box, 1);
    return veil;
}

// Whether a box that lies within `box_reach` of its centre is sure to be left out of this sample.
bool is_left_out(uint slot, float3 center, float3 box_reach) {
    if (!has(VEIL, TRANSLUCENT) || has(VEIL, PEELS)) {
        return false;
    }
    float diagonal = 2.01 * length(box_reach);
    Veil veil = veil_of(slot, has(VEIL, VARIED) ? item_of(slot) : 0, center, diagonal);
    return veil.is_speck && chance(veil.seed, 0) >= opacity_over(veil.strength, diagonal * page.longest_unit, veil.absorbs);
}

// The distance at which a pixel's ray leaves a box.
float exit_distance(Box box, uint2 pixel) {
    Ray ray = ray_in_box(box.axes, pixel);
    float3 ahead = (into_box(box, box.center) - ray.origin) * (step(0, ray.direction) * 2 - 1) + half_size_of(box.item);
    return -greatest(abs(ray.direction) > 1e-7 * length(ray.direction) ? -ahead * slopes_of(ray) : (float3)-1e37);
}

// Whether a pixel's ray only meets what a box was grown by. Boxes are grown so that no ray slips between them, but one
// that passes an edge would then count both boxes beside it. Neighbours share these planes, so just one passes this.
bool is_grazed(Veil veil, Box box, uint2 pixel) {
    Ray ray = ray_in_box(box.axes, pixel);
    bool3 rises = ray.direction >= 0;
    bool3 crosses = abs(ray.direction) > 1e-7 * length(ray.direction);
    float3 slopes = rises ? slopes_of(ray) : -slopes_of(ray);
    precise float3 enter = crosses ? ((rises ? veil.low : veil.high) - ray.origin) * slopes : (float3)-1e37;
    precise float3 leave = crosses ? ((rises ? veil.high : veil.low) - ray.origin) * slopes : (float3)1e37;
    // A ray that reaches two planes at once crosses that of the earlier axis first.
    return any(enter.xxy > leave.yzz) || any(enter.yzz >= leave.xxy);
}

// Whether a pixel of a box is on the wire of an edge that faces the eye, and on that of one at the back.
bool2 wires_at(Box box, uint2 pixel) {
    Ray ray = ray_in_box(box.axes, pixel);
    float3 start = ray.origin - into_box(box, box.center);
    float3 half_size = half_size_of(box.item);
    float3 across_x = into_box(box, page.view.across_x);
    float3 across_y = into_box(box, page.view.across_y);
    bool2 is_on = false;
    // The three edges of a round run along the three axes. Across each lie the next axis and the one after.
    [unroll] for (uint i = 0; i < 4; i++) {
        float2 side = float2(i & 1, i >> 1) * 2 - 1;
        float3 to_next = side.x * half_size.yzx - start.yzx;
        float3 to_after = side.y * half_size.zxy - start.zxy;
        bool3 sees_next = side.x * (ORTHOGRAPHIC ? ray.direction.yzx : to_next) < 0;
        bool3 sees_after = side.y * (ORTHOGRAPHIC ? ray.direction.zxy : to_after) < 0;

        // How far the ray misses the edge's line, and how that changes from pixel to pixel.
        float3 miss = ray.direction.yzx * to_after - ray.direction.zxy * to_next;
        float3 lever_next = ORTHOGRAPHIC ? ray.direction.yzx : to_next;
        float3 lever_after = ORTHOGRAPHIC ? ray.direction.zxy : to_after;
        float3 per_x = across_x.yzx * lever_after - across_x.zxy * lever_next;
        float3 per_y = across_y.yzx * lever_after - across_y.zxy * lever_next;
        // An edge of the outline has a face on one side only. The others share their width between two.
        float3 width = sees_next == sees_after ? (float3)(WIRE_PIXELS / 2) : (float3)WIRE_PIXELS;
        bool3 is_near = miss * miss < width * width * (per_x * per_x + per_y * per_y);

        float3 speed = ray.direction.yzx * ray.direction.yzx + ray.direction.zxy * ray.direction.zxy;
        float3 passing = (to_next * ray.direction.yzx + to_after * ray.direction.zxy) / max(speed, 1e-30);
        bool3 is_wire = is_near && abs(start + passing * ray.direction) <= half_size;
        is_on = is_on || bool2(any(is_wire && (sees_next || sees_after)), any(is_wire && !(sees_next || sees_after)));
    }
    return is_on;
}

// Whether this sample shows a box at a pixel whose ray enters it at `distance`. A wire at the back is further away.
bool shows_at(Veil veil, Box box, CutBox cut, uint2 pixel, inout float distance, uint face) {
    float crossed = has(VEIL, ABSORBS | WIREFRAME) ? max(exit_distance(box, pixel) - distance, 0) : 0;
    // Whether the ray enters and leaves by the box's own faces.
    bool2 is_whole = bool2(face != CUT_FACE, true);
    if (CUT && has(VEIL, ABSORBS | WIREFRAME) && cut.is_crossed) {
        is_whole.y = whole_stretch(cut, screen_of(pixel)).y <= kept_along(page.cuts, CUT_PLANES, screen_of(pixel)).leave;
        crossed = kept_length(cut, pixel);
    }
    bool shows = true;
    if (has(VEIL, WIREFRAME)) {
        bool2 wires = wires_at(box, pixel) && is_whole;
        distance += wires.x ? 0 : BACK_WIRES * crossed;
        shows = any(wires);
    }
    if (!has(VEIL, TRANSLUCENT)) {
        return shows;
    }
    float pace = length(view_ray(frame.world, screen_of(pixel), ORTHOGRAPHIC).direction);
    float opacity = shows ? opacity_over(veil.strength, crossed * pace, veil.absorbs) : 0;
    // Spans draw the views in which these planes are too coarse, and there the outlines tile.
    if (!BY_SPANS && opacity < 1 && is_grazed(veil, box, pixel)) {
        opacity = 0;
    }
    if (has(VEIL, PEELS)) {
        uint3 key = uint3(asuint(entry_depth(distance)), page.word, box.item << FACE_BITS | face);
        tell_opacity(pixel, key, opacity);
        return is_unpeeled(pixel, key, opacity);
    }
    return chance(veil.seed, veil.is_speck ? (uint2)0 : pixel) < opacity;
}

#endif
