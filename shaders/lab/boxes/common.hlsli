// What the comparison techniques for boxes share. They read the product's pages, cull nothing, and draw in order.
//
// A box has corners 0 to 7, whose bits choose the high side of X, Y and Z. Each face has one corner that starts both of
// its triangles and so gives them their flat values: 1, 2 and 4 for +X, +Y and +Z, and 6, 5 and 3 for -X, -Y and -Z.
#ifndef LAB_BOXES_COMMON_HLSLI
#define LAB_BOXES_COMMON_HLSLI

#include "boxes/page.hlsli"

[[vk::binding(0, 2)]] StructuredBuffer<uint> passing;

struct Corner {
    float4 position : SV_Position;
    nointerpolation uint item_word : ITEM;
};

// The surface less its material, which the product's resolve pass adds.
struct Fragment {
    uint depth : SV_Target0;
    uint page : SV_Target1;
    uint item : SV_Target2;
};

// From -1 to 1 on each axis.
float3 side_of(uint corner) {
    return float3(corner & 1, (corner >> 1) & 1, corner >> 2) * 2 - 1;
}

// The face that `corner` starts, as `axis << 1 | negative`. Corners 0 and 7 start none.
uint face_of(uint corner) {
    return (0x01345200 >> (4 * corner)) & 7;
}

// From the box's centre toward the eye, along the box's own axes.
float3 toward_eye(Box box) {
    return -into_box(box, ORTHOGRAPHIC ? page.view.forward : box.center);
}

// 1 for each axis on which the eye is between the two faces, and sees neither from outside.
float3 unseen_axes(Box box) {
    return step(abs(toward_eye(box)), ORTHOGRAPHIC ? (float3)0 : box.half_size);
}

bool is_filtered_out(uint slot) {
    if (FILTERED) {
        return (passing[mask_word(slot)] & mask_bit(slot)) == 0;
    }
    return false;
}

// A box that the look hides has all of its corners at one point outside the picture.
Corner corner_at(uint slot, Box box, float3 side, uint face) {
    float4 position = clip_of(project(page.view, box.center + out_of_box(box, side * box.half_size)));
    Corner output;
    output.position = is_filtered_out(slot) ? float4(2, 2, 0, 1) : position;
    output.item_word = box.item << FACE_BITS | face;
    return output;
}

// One of eight corners for six faces. Under a mirroring transform the box is turned inside out, to undo that.
Corner cube_corner(uint slot, uint corner) {
    corner ^= page.view.handedness < 0 ? 7 : 0;
    return corner_at(slot, load_box(slot), side_of(corner), face_of(corner));
}

Fragment fragment_of(Corner input, bool flips_normal) {
    Fragment output;
    output.depth = asuint(max(input.position.z, 1e-37));
    output.page = page.word;
    output.item = input.item_word ^ (flips_normal ? 1 : 0);
    return output;
}

#endif
