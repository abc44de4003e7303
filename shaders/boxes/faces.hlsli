// The depth at which a ray enters a box, for the splat and the rasterizer alike.
//
// It is worked out from the planes of the faces, and from nothing else that is the box's own. So faces that lie in one
// plane get the very same depth, and the lowest id wins all of their overlap from every point of view.
#ifndef FACES_HLSLI
#define FACES_HLSLI

#include "boxes/page.hlsli"
#include "common/wide.hlsli"

// Where along each of a box's axes the plane of a face is, from the eye. `side` is 1 for the high face and -1 for the low.
float3 face_planes(uint slot, Box box, float3 side) {
    float3 to_face = side * half_size_of(box.item);

    // Where a box's axis is the page's, the face's place is summed without loss before the eye is
    // taken off. Rounding then depends only on that place, and not on how a centre and a size made it up.
    Wide face = exact_sum(center_at(slot), to_face);
    float3 exact = from_eye(face.high, face.low + residual_at(slot));
    float3 diagonal = float3(box.axes[0].x, box.axes[1].y, box.axes[2].z);
    float3 lengths = float3(dot(abs(box.axes[0]), 1), dot(abs(box.axes[1]), 1), dot(abs(box.axes[2]), 1));
    return diagonal == 1 && lengths == 1 ? exact : into_box(box, box.center) + to_face;
}

// Along each of a box's axes, how far from the eye the plane of its nearer face is. In perspective, 0 where the eye is
// between the two planes.
float3 front_planes(uint slot, Box box) {
    float3 away = step(0, into_box(box, ORTHOGRAPHIC ? page.view.forward : box.center)) * 2 - 1;
    float3 planes = away * face_planes(slot, box, -away);
    return ORTHOGRAPHIC ? planes : max(planes, 0);
}

// The ray of a pixel, in a box's space.
Ray ray_in_box(float3x3 axes, uint2 pixel) {
    // Two shaders must round these alike.
    float2 screen = screen_of(pixel);
    precise float3 across = page.view.across + screen.x * page.view.across_x + screen.y * page.view.across_y;
    precise float3 direction = ORTHOGRAPHIC ? page.view.forward : page.view.forward + across;
    float3 origin = ORTHOGRAPHIC ? across : (float3)0;
    Ray ray = {ROTATION == UNROTATED ? origin : mul(axes, origin), ROTATION == UNROTATED ? direction : mul(axes, direction)};
    return ray;
}

// The distance along a ray for each unit along each axis. A ray parallel to an axis's faces leans by too little to
// matter, which keeps 0 * infinity out of what follows.
float3 slopes_of(Ray ray) {
    return 1 / max(abs(ray.direction), 1e-18);
}

// The distance along a ray to each of the front planes. It enters the box at the greatest.
float3 plane_distances(float3 planes, Ray ray) {
    if (!ORTHOGRAPHIC) {
        return planes * slopes_of(ray);
    }
    float3 ahead = planes - (step(0, ray.direction) * 2 - 1) * ray.origin;
    return abs(ray.direction) > 1e-7 * length(ray.direction) ? ahead * slopes_of(ray) : (float3)-1e37;
}

float greatest(float3 v) {
    return max(v.x, max(v.y, v.z));
}

// The distances at which a ray enters and leaves a box that is not turned. It misses if the first is greater.
float2 stretch_in(float3 center, float3 half_size, Ray ray) {
    float3 ahead = (center - ray.origin) * (step(0, ray.direction) * 2 - 1);
    return float2(greatest((ahead - half_size) * slopes_of(ray)), -greatest(-(ahead + half_size) * slopes_of(ray)));
}

// Depth 0 is the background's, and no depth is beyond 1, at the near plane.
float entry_depth(float distance) {
    return clamp(depth_at(page.view, max(distance, page.view.near), ORTHOGRAPHIC), 1e-37, 1);
}

// The depth of a rasterized face, which is `axis << 1 | negative`. Snapping can stretch one a little past its edge.
// There it gives way to a neighbour's face at the same depth.
float face_depth(float3 planes, float3x3 axes, uint face, uint2 pixel) {
    float3 distances = plane_distances(planes, ray_in_box(axes, pixel));
    float depth = entry_depth(greatest(distances));
    return distances[face >> 1] == greatest(distances) ? depth : asfloat(asuint(depth) - 1);
}

#endif
