// The colours of the light, which is linear. The best lit face shows about its own colour, so that a legend can be
// read against it.
#ifndef DAYLIGHT_HLSLI
#define DAYLIGHT_HLSLI

static const float3 SUN = float3(0.72, 0.67, 0.58);
static const float3 SKY = float3(0.52, 0.56, 0.63);
static const float3 GROUND = float3(0.30, 0.28, 0.27);
// The share of the sky's light that is left where the sun casts shadows, and so much more of the sun's, so that they show.
static const float SKY_WITH_SHADOWS = 0.68;
static const float SUN_WITH_SHADOWS = 1.35;

float3 sky_light(float3 normal) {
    return lerp(GROUND, SKY, normal.z * 0.5 + 0.5);
}

float3 sun_light(float3 normal, float3 toward_sun) {
    return SUN * saturate(dot(normal, toward_sun));
}

// All the light on a face that nothing is near.
float3 daylight(float3 normal, float3 toward_sun) {
    return min(sky_light(normal) + sun_light(normal, toward_sun), 1);
}

#endif
