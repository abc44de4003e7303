// The cheapest light there is.
#ifndef LIGHT_FACES_HLSLI
#define LIGHT_FACES_HLSLI

// Each of a box's six faces gets a brightness of its own, so any three that meet read as a corner.
float face_light(float3 normal) {
    float3 toward = float3(0.78, 0.52, 1.0);
    float3 away = float3(0.66, 0.60, 0.42);
    return dot(normal * normal, lerp(away, toward, step(0, normal)));
}

#endif
