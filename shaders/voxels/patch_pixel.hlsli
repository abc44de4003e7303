// A patch is a small page's own picture of itself. `patch.hlsl` draws one, and `lay.hlsl` lays many on the surface.
#ifndef PATCH_PIXEL_HLSLI
#define PATCH_PIXEL_HLSLI

// What the surface would hold, row by row. Where the depth is 0, the rest means nothing.
struct PatchPixel {
    uint2 id;
    uint2 material;
    uint depth;
    uint _padding;
};

#endif
