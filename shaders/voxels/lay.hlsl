// Gives each pixel what the nearest patch has there, if that is in front of what it shows.
#include "common/dispatch.hlsli"
#include "common/frame.hlsli"
#include "voxels/patch_pixel.hlsli"

// Each thread of a tile looks at one.
static const uint MAX_PATCHES = 128;

struct PatchPlace {
    uint2 first_pixel;
    uint2 size;
    // Where it starts in `pixels`.
    uint start;
    uint _padding;
};

struct LayConstants {
    uint2 first_pixel;
    uint patch_count;
};

[[vk::binding(0, 1)]] StructuredBuffer<PatchPlace> places;
[[vk::binding(1, 1)]] StructuredBuffer<PatchPixel> pixels;
[[vk::push_constant]] ConstantBuffer<LayConstants> lay;

// The patches that reach the tile, in any order.
groupshared uint reaching[MAX_PATCHES];
groupshared uint reaching_count;

[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID, uint3 in_tile : SV_GroupThreadID, uint lane : SV_GroupIndex) {
    uint2 pixel = lay.first_pixel + thread.xy;
    if (lane == 0) {
        reaching_count = 0;
    }
    GroupMemoryBarrierWithGroupSync();
    uint2 tile = pixel - in_tile.xy;
    PatchPlace own = places[min(lane, lay.patch_count - 1)];
    bool reaches = all(own.first_pixel < tile + uint2(TILE_WIDTH, TILE_HEIGHT)) && all(tile < own.first_pixel + own.size);
    if (reaches && lane < lay.patch_count) {
        uint slot;
        InterlockedAdd(reaching_count, 1, slot);
        reaching[slot] = lane;
    }
    GroupMemoryBarrierWithGroupSync();

    for (uint index = 0; index < reaching_count; index++) {
        PatchPlace place = places[reaching[index]];
        // Before the patch, this wraps around to beyond it.
        uint2 at = pixel - place.first_pixel;
        if (all(at < place.size) && all(pixel < frame.size)) {
            PatchPixel hit = pixels[place.start + at.y * place.size.x + at.x];
            bool wins = is_in_front(pixel, hit.depth, hit.id.x);
            if (wins && hit.depth != 0) {
                surface_depth[pixel] = hit.depth;
                surface_page[pixel] = hit.id.x;
                surface_item[pixel] = hit.id.y;
                surface_material[pixel] = hit.material;
            }
        }
    }
}
