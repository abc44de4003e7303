// Traces and colours a page that looks small. It only reads the surface, so no such dispatch waits for another.
#include "voxels/first.hlsli"
#include "voxels/paint.hlsli"
#include "voxels/patch_pixel.hlsli"

[[vk::constant_id(2)]] const bool FILTERED = false;

[[vk::binding(0, 3)]] StructuredBuffer<uint> colors;
// As in `tracer.hlsli`.
[[vk::binding(1, 3)]] StructuredBuffer<uint> shown;
[[vk::binding(2, 3)]] RWStructuredBuffer<PatchPixel> pixels;

uint own_color(uint index) {
    return colors[index];
}

uint2 shown_mask(Node node, uint address) {
    if (FILTERED) {
        return uint2(shown[address], shown[address + 1]);
    }
    return node.mask;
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
    if (!find_voxel(walk, lane, work)) {
        return;
    }
    int3 cell = walk.cell ^ walk.flip;
    if (is_in_range(cell)) {
        uint depth = entry_depth(pixel, walk.t, walk.axis);
        PatchPixel hit = {id_words(cell), material_of(pixel, cell, entry_face(walk), depth), depth, 0};
        pixels[place] = hit;
    }
}
