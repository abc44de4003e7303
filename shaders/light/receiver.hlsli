// The point at which a pixel asks whether the sun reaches it.
#ifndef RECEIVER_HLSLI
#define RECEIVER_HLSLI

#include "common/frame.hlsli"
#include "common/material.hlsli"

// How far a point is lifted off its face, so that rounding cannot leave it inside: so many pixels, and these shares of
// its distance and of the range of orthographic depths.
static const float LIFT_PIXELS = 0.02;
static const float LIFT_SHARE = 2e-6;
static const float LIFT_DEPTH = 5e-7;

float distance_of(uint2 pixel) {
    return distance_at(frame.world, asfloat(surface_depth[pixel]), frame.world.orthographic != 0);
}

// In the world, measured from the eye. It is `margin` further off its face than rounding needs.
float3 receiver_at(uint2 pixel, bool has_normal, float margin) {
    bool orthographic = frame.world.orthographic != 0;
    Ray ray = view_ray(frame.world, screen_of(pixel), orthographic);
    float distance = distance_of(pixel);
    float3 position = ray.origin + ray.direction * distance;
    float pixel_width = length(frame.world.across_y) * (orthographic ? 1 : distance);
    float lift = LIFT_PIXELS * pixel_width + LIFT_SHARE * length(position);
    lift += orthographic ? LIFT_DEPTH / -frame.world.depth_slope : 0;
    float3 normal = has_normal ? unpack_material(surface_material[pixel]).normal : (float3)0;
    // The way back to the eye is known to be clear, so it also leads out of a corner.
    return position + normal * (lift + margin) - normalize(ray.direction) * lift;
}

#endif
