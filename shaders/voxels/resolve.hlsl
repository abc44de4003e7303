// Gives each pixel that a page has won its normal and colour. This is the only read of a voxel's record in a frame.
#include "common/look.hlsli"
#include "common/material.hlsli"
#include "voxels/page.hlsli"

static const uint SHARED_COLOR = 0;
static const uint PALETTE = 1;
static const uint OWN_COLORS = 2;
static const uint COLOR_BY_ATTRIBUTE = 3;
[[vk::constant_id(1)]] const uint COLORING = 0;

// The shared colour or the palette. `values` holds each voxel's record: its colour and values, with no padding.
[[vk::binding(0, 3)]] StructuredBuffer<uint> colors;

struct VoxelResolveConstants {
    // The narrow side of a face across each axis.
    float3 face_sizes;
    uint record_bytes;
    uint2 first_pixel;
    // Where in a record the value that is shown starts.
    uint value_offset;
};
[[vk::push_constant]] ConstantBuffer<VoxelResolveConstants> resolve;

// The first byte of the record of the voxel in `cell`.
uint record_of(uint3 cell) {
    Node chunk = load_node(ROOT);
    // No mask is empty. Lavapipe compiles a shader anew at each dispatch if only uniforms decide a loop.
    for (uint shift = page.shift - 2; shift > 4 && any(chunk.mask != 0); shift -= 2) {
        chunk = load_node(child_address(chunk, child_slot(cell, shift), shift));
    }
    Node brick = load_node(child_address(chunk, child_slot(cell, 4), 4));
    uint leaf = child_address(brick, child_slot(cell, 2), 2);
    // A leaf has no link, so the voxels before this one are counted from the start of the brick.
    uint before = child_rank(load_mask(leaf), child_slot(cell, 0));
    for (uint address = brick.link; address < leaf; address += LEAF_WORDS) {
        before += child_count(load_mask(address));
    }
    return tree[offset_address(chunk.mask, chunk.link, child_slot(cell, 4))] + before * resolve.record_bytes;
}

uint color_of(uint3 cell) {
    if (COLORING == SHARED_COLOR) {
        return colors[0];
    }
    uint record = record_of(cell);
    if (COLORING == PALETTE) {
        return colors[load_bytes(record, 1) & 255];
    }
    if (COLORING == OWN_COLORS) {
        return load_bytes(record, 3);
    }
    return look_up(value_at(record + resolve.value_offset));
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
    uint face = faces[pixel];
    float3 across = float3((face >> 1) == uint3(0, 1, 2));
    float3 normal = world_normal(page.view, (face & 1) != 0 ? across : -across);
    float narrow_side = dot(across, resolve.face_sizes);
    if (CUT && face >> 1 == CUT_AXIS) {
        normal = world_normal(page.view, page.cuts.gradients[kept_along(page.cuts, CUT_PLANES, screen_of(pixel)).plane].xyz);
        narrow_side = min(resolve.face_sizes.x, resolve.face_sizes.y);
    }
    float pixels = pixels_across(page.view, narrow_side, asfloat(surface_depth[pixel]));
    surface_material[pixel] = pack_material(normal, color_of(cell), pixels);
}
