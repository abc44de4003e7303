// The ray from what a pixel shows to the sun, in the cells of a layer.
#ifndef SUN_RAY_HLSLI
#define SUN_RAY_HLSLI

#include "light/receiver.hlsli"
#include "voxels/walk.hlsli"

struct SunRays {
    // Rows that take (a point of the world, measured from the eye, 1) to cells from `base`.
    float4 to_cells[3];
    // Each cut, as a row that takes (such cells, 1) to a height on its removed side.
    float4 planes[MAX_CUT_PLANES];
    // A cell of the layer near what the camera looks at.
    int3 base;
    // The length in the world for each unit of t.
    float unit;
    float3 direction;
    // 0 where pixels show a point inside a volume, which has no normal.
    uint has_normals;
};

// Puts the ray of a pixel that the sun still reaches in its first cell of the page. Returns false if it has none.
bool begin_sun_walk(SunRays rays, uint2 pixel, out Walk walk) {
    float4 start = float4(receiver_at(pixel, rays.has_normals != 0, 0), 1);
    float3 origin = float3(dot(rays.to_cells[0], start), dot(rays.to_cells[1], start), dot(rays.to_cells[2], start));
    walk = aim(rays.base - page.corner, origin, rays.direction, 1e30);
    [unroll] for (uint i = 0; i < MAX_CUT_PLANES; i++) {
        if (i < CUT_PLANES) {
            float speed = dot(rays.planes[i].xyz, rays.direction);
            float time = dot(rays.planes[i], float4(origin, 1)) / max(abs(speed), 1e-20);
            cut_short(walk, speed < 0 ? float2(time, 1e30) : float2(-1, -time));
        }
    }
    return enter_page(walk);
}

#endif
