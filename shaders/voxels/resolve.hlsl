// Gives each pixel that a page has won its normal and colour. So only the records of voxels that show are read.
#include "voxels/paint.hlsli"

[[vk::binding(0, 3)]] StructuredBuffer<uint> colors;

struct VoxelResolveConstants {
    uint2 first_pixel;
};
[[vk::push_constant]] ConstantBuffer<VoxelResolveConstants> resolve;

uint own_color(uint index) {
    return colors[index];
}

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    uint2 pixel = resolve.first_pixel + thread.xy;
    if (any(pixel >= frame.size)) {
        return;
    }
    uint3 cell;
    if (!read_cell(pixel, cell)) {
        return;
    }
    surface_material[pixel] = material_of(pixel, cell, faces[pixel], surface_depth[pixel]);
}
