// What culling tells the splat of meshes.
#ifndef SPLATS_HLSLI
#define SPLATS_HLSLI

static const uint TRIANGLE_THREADS = 128;

// The two indirect dispatches of one draw.
struct Splat {
    uint3 triangle_groups;
    // One for each triangle of each listed instance.
    uint threads;
    uint3 pixel_groups;
    uint _padding;
};

#endif
