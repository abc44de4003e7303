// A voxel's normal and colour. `values` holds each voxel's record: its colour and values, with no padding.
#ifndef PAINT_HLSLI
#define PAINT_HLSLI

#include "common/look.hlsli"
#include "common/material.hlsli"
#include "voxels/locate.hlsli"

static const uint SHARED_COLOR = 0;
static const uint PALETTE = 1;
static const uint OWN_COLORS = 2;
static const uint COLOR_BY_ATTRIBUTE = 3;
[[vk::constant_id(1)]] const uint COLORING = 0;
// Whether normals follow the values, and not the faces. A face keeps this much of a say, for where values are even.
[[vk::constant_id(19)]] const bool GRADIENT = false;
static const float FACE_SHARE = 0.05;

// The shared colour, or an entry of the palette. A shader that uses `material_of` defines it.
uint own_color(uint index);

// The first byte of the record of the voxel in `cell`.
uint record_of(Place place, uint3 cell) {
    // A leaf has no link, so the voxels before this one are counted from the start of the brick.
    uint before = child_rank(load_mask(place.leaf), child_slot(cell, 0));
    for (uint address = place.brick.link; address < place.leaf; address += LEAF_WORDS) {
        before += child_count(load_mask(address));
    }
    return tree[offset_address(place.chunk.mask, place.chunk.link, child_slot(cell, 4))] + before * page.record_bytes;
}

float height_of(Place place, uint3 cell) {
    if (COLORING != COLOR_BY_ATTRIBUTE) {
        return 1;
    }
    uint2 bits = value_at(record_of(place, cell) + page.value_offset);
    return is_missing_key(key_of(bits)) ? 0 : rough_value(bits);
}

// The normal of the surface on which the values are those of `cell`, on the side of its face `outward`.
float3 smooth_normal(int3 cell, float3 outward) {
    float3 gradient = gradient_at(cell) / page.cell_size;
    float3 slope = gradient / max(max(abs(gradient.x), abs(gradient.y)), max(abs(gradient.z), 1e-30));
    return (dot(slope, outward) > 0 ? slope : -slope) + FACE_SHARE * outward;
}

uint color_of(uint3 cell) {
    if (COLORING == SHARED_COLOR) {
        return own_color(0);
    }
    uint record = record_of(locate(cell), cell);
    if (COLORING == PALETTE) {
        return own_color(load_bytes(record, 1) & 255);
    }
    if (COLORING == OWN_COLORS) {
        return load_bytes(record, 3);
    }
    return look_up(value_at(record + page.value_offset));
}

// The material of a pixel whose ray enters `cell` through `face`, at a depth with these bits.
uint2 material_of(uint2 pixel, uint3 cell, uint face, uint depth) {
    float3 across = float3((face >> 1) == uint3(0, 1, 2));
    float3 outward = (face & 1) != 0 ? across : -across;
    float3 normal = world_normal(page.view, outward);
    float3 face_sizes = min(page.cell_size.yzx, page.cell_size.zxy);
    float narrow_side = dot(across, face_sizes);
    // Where the grid or the clip box ends, the face is all the shape that there is.
    if (GRADIENT && any(across != 0) && is_in_range(int3(cell) + int3(outward))) {
        normal = world_normal(page.view, smooth_normal(cell, outward));
        narrow_side = 0;
    }
    if (CUT && face >> 1 == CUT_AXIS) {
        normal = world_normal(page.view, page.cuts.gradients[kept_along(page.cuts, CUT_PLANES, screen_of(pixel)).plane].xyz);
        narrow_side = min(face_sizes.x, face_sizes.y);
    }
    float pixels = pixels_across(page.view, narrow_side, asfloat(depth));
    return pack_material(normal, color_of(cell), pixels);
}

#endif
