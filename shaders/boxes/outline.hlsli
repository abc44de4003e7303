// A box's outline on screen, for the views that single precision cannot draw: long lenses, deep parallel views, needles.
//
// There, what decides a pixel is a small difference of large numbers. Those are taken once for each box, in two floats.
// They leave six lines in the picture, and a pixel is covered if its centre is on the inner side of all.
#ifndef OUTLINE_HLSLI
#define OUTLINE_HLSLI

#include "boxes/faces.hlsli"
#include "common/wide.hlsli"

// How far rounding can move a line, for each pixel of the picture's half width.
static const float LINE_ROUNDING = 3e-7;
// A box that looks narrower than this many pixels in two directions and not in the third is a needle.
static const float NEEDLE_PIXELS = 1.0 / 32;

// Three lines. The inner side of each is where `at_middle + per_x * x + per_y * y` is not negative.
struct Lines {
    float3 at_middle;
    float3 per_x;
    float3 per_y;
};

// All of it is in the box's own space, mirrored so that the rays which enter the box rise on every axis.
struct Outline {
    // For each axis: a ray must enter that slab before it leaves the next axis's, and the one's after that.
    Lines next;
    Lines previous;
    // The planes of the nearer faces, from the eye.
    float3 near_planes;
    // The ray through the middle of the picture, and its sideways change for each pixel.
    Wide middle;
    float3 across_x;
    float3 across_y;
    // The face of each near plane, as in the surface's item word.
    uint3 faces;
};

// Takes `v` into the space of a box with the rotation `q`, which need not be of unit length.
Wide turned_back(Wide v, float4 q) {
    q *= asfloat(0x7f000000 - (asuint(max(max(abs(q.x), abs(q.y)), max(abs(q.z), abs(q.w)))) & 0x7f800000));
    Wide axis = wide(q.xyz, 0);
    Wide w = wide(q.www, 0);
    Wide squares = times(axis, axis);
    Wide length_squared = plus(plus(squares, next_axes(squares)), plus(next_axes(next_axes(squares)), times(w, w)));
    // One step of Newton's method doubles the digits of a reciprocal.
    float3 rough = 1 / length_squared.high;
    Wide reciprocal = wide(rough, rough * minus(wide(1, 0), times(length_squared, wide(rough, 0))).high);
    Wide across = wide_cross(axis, v);
    return plus(v, times(scaled(reciprocal, 2), minus(wide_cross(axis, across), times(w, across))));
}

// The lines on which a ray meets the plane `entry` of one axis and the plane `exit` of another at once. `other` has, for
// each axis, the ray along that other axis.
Lines lines_between(Outline own, Outline other, Wide entry, Wide exit, bool3 is_needed, float widening) {
    Lines lines;
    lines.at_middle = minus(times(exit, own.middle), times(entry, other.middle)).high;
    // The sideways change is one of direction in perspective, and otherwise one of origin.
    float3 own_weight = ORTHOGRAPHIC ? other.middle.high : exit.high;
    float3 other_weight = ORTHOGRAPHIC ? own.middle.high : entry.high;
    // Two boxes that share an edge have these products the other way round, and must get just the opposite line.
    precise float3 per_x = own_weight * own.across_x - other_weight * other.across_x;
    precise float3 per_y = own_weight * own.across_y - other_weight * other.across_y;
    lines.per_x = is_needed ? per_x : (float3)0;
    lines.per_y = is_needed ? per_y : (float3)0;
    lines.at_middle = is_needed ? lines.at_middle + widening * (abs(lines.per_x) + abs(lines.per_y)) : (float3)0;
    return lines;
}

Outline with_next_axes(Outline outline) {
    outline.middle = next_axes(outline.middle);
    outline.across_x = outline.across_x.yzx;
    outline.across_y = outline.across_y.yzx;
    return outline;
}

// Lines move outward by their rounding error, so that no ray slips between two boxes that touch. A needle's move
// inward, since it would else cover many times the pixels that it does. Those of a box that `tiles` stay, so that a ray
// counts only one of two translucent neighbours.
float widening_of(float3 half_size, float3 near_planes, bool tiles) {
    float distance = ORTHOGRAPHIC ? 1 : length(max(near_planes, 0));
    float3 is_thin = step(2 * half_size * page.view.pixel_scale, NEEDLE_PIXELS * distance);
    float3 is_long = step(distance, 2 * half_size * page.view.pixel_scale);
    bool is_needle = dot(is_thin, 1) == 2 && dot(is_long, 1) == 1;
    return (is_needle ? -LINE_ROUNDING : tiles ? 0 : LINE_ROUNDING) * max(frame.half_size.x, frame.half_size.y);
}

Outline outline_of(uint slot, Box box, bool tiles) {
    Wide center = minus(wide(center_at(slot), residual_at(slot)), wide(page.view.eye_high, page.view.eye_low));
    Wide middle = wide(page.view.middle_high.xyz, page.view.middle_low.xyz);
    if (ROTATION != UNROTATED) {
        center = turned_back(center, rotation_of(box.item));
        middle = turned_back(middle, rotation_of(box.item));
    }
    float3 mirror = step(0, ORTHOGRAPHIC ? middle.high : center.high) * 2 - 1;
    float3 half_size = half_size_of(box.item);
    Wide near_planes = plus(scaled(center, mirror), wide(-half_size, 0));
    Wide far_planes = plus(scaled(center, mirror), wide(half_size, 0));

    Outline outline = (Outline)0;
    outline.near_planes = near_planes.high;
    outline.middle = scaled(middle, mirror);
    outline.across_x = mirror * into_box(box, page.view.across_x);
    outline.across_y = mirror * into_box(box, page.view.across_y);
    outline.faces = uint3(0, 2, 4) + uint3(mirror > 0);

    // An eye between the planes of an axis is in that slab from the start. Its ray may leave it through either plane.
    bool3 is_outside = ORTHOGRAPHIC ? (bool3)true : near_planes.high > 0;
    float widening = widening_of(half_size, near_planes.high, tiles);
    Outline next = with_next_axes(outline);
    Wide exits = either(is_outside, next_axes(far_planes), next_axes(near_planes));
    outline.next = lines_between(outline, next, near_planes, exits, is_outside || is_outside.yzx, widening);
    exits = either(is_outside, next_axes(next_axes(far_planes)), next_axes(next_axes(near_planes)));
    outline.previous = lines_between(outline, with_next_axes(next), near_planes, exits, is_outside || is_outside.zxy, widening);
    return outline;
}

// Narrows the stretch `span` of the row at `y` to the inner side of three lines.
float2 inside(float2 span, Lines lines, float y) {
    precise float3 at_row = lines.at_middle + lines.per_y * y;
    // A level line keeps all of a row or none of it.
    bool3 is_outside = at_row < 0 || (at_row == 0 && lines.per_y < 0);
    float3 crossing = lines.per_x == 0 ? (is_outside ? (float3)1e9 : (float3)-1e9) : -at_row / lines.per_x;
    float3 starts = lines.per_x >= 0 ? crossing : (float3)-1e9;
    float3 ends = lines.per_x < 0 ? crossing : (float3)1e9;
    return float2(max(span.x, greatest(starts)), min(span.y, -greatest(-ends)));
}

// The first and last pixel that the box covers in one row. There is none if the last is before the first.
// As in a rasterizer, a centre that is on a line belongs to the box on its right, or below a level one.
int2 covered_pixels(Outline outline, uint row) {
    float y = screen_of(uint2(0, row)).y;
    float2 span = inside(inside(float2(-1e9, 1e9), outline.next, y), outline.previous, y);
    // The whole pixels are added last, so that they cost the fraction no bits.
    float whole = floor(frame.half_size.x - 0.5);
    span += frame.half_size.x - 0.5 - whole;
    float width = 2 * frame.half_size.x;
    return int2(clamp(ceil(span.x) + whole, 0, width), clamp(ceil(span.y) - 1 + whole, -1, width - 1));
}

// The distance along a pixel's ray to each near plane that it crosses. It enters the box at the greatest.
float3 entry_distances(Outline outline, uint2 pixel) {
    float2 screen = screen_of(pixel);
    precise float3 across = screen.x * outline.across_x + screen.y * outline.across_y;
    precise float3 speed = ORTHOGRAPHIC ? outline.middle.high : outline.middle.high + (outline.middle.low + across);
    float3 ahead = ORTHOGRAPHIC ? outline.near_planes - across : outline.near_planes;
    bool3 crosses = ORTHOGRAPHIC ? speed > 1e-7 * length(speed) : ahead > 0;
    return crosses ? ahead / max(speed, 1e-18) : (float3)-1e37;
}

#endif
