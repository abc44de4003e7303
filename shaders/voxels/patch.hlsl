// Traces and colours a page that looks small. It only reads the surface, so no such dispatch waits for another.
#include "voxels/first.hlsli"
#include "voxels/paint.hlsli"
#include "voxels/patch_pixel.hlsli"

[[vk::binding(0, 3)]] StructuredBuffer<uint> colors;
[[vk::binding(1, 3)]] StructuredBuffer<uint> shown;
[[vk::binding(2, 3)]] RWStructuredBuffer<uint> counts;
[[vk::binding(3, 3)]] RWStructuredBuffer<PatchPixel> pixels;

#include "voxels/search.hlsli"

uint own_color(uint index) {
    return colors[index];
}

// A patch has a pixel for every thread.
[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    uint2 pixel = slab.first_pixel + thread.xy;
    uint place = thread.y * slab.row_pixels + thread.x;
    pixels[place].depth = 0;
    Walk walk;
    if (!begin_walk(pixel, 0, walk)) {
        return;
    }
    Work work = {0, 0};
    bool is_found = find_voxel(walk, lane, work);
    count_work(lane, work);
    int3 cell = walk.cell ^ walk.flip;
    if (is_found && is_in_range(cell)) {
        uint depth = entry_depth(pixel, walk.t, walk.axis);
        PatchPixel hit = {id_words(cell), material_of(pixel, cell, entry_face(walk), depth), depth, 0};
        pixels[place] = hit;
    }
}
