// What the passes over one page of voxels know about it. Cells are counted from the corner of the page's root.
#ifndef VOXEL_PAGE_HLSLI
#define VOXEL_PAGE_HLSLI

#include "common/cuts.hlsli"
#include "common/frame.hlsli"
#include "voxels/tree.hlsli"

static const uint GROUP_SIDE = 8;
static const uint GROUP_SIZE = GROUP_SIDE * GROUP_SIDE;

[[vk::constant_id(0)]] const bool TURNED_CLIP = false;
// How many planes cut the layer.
[[vk::constant_id(11)]] const uint CUT_PLANES = 0;
// In place of the axis of a face, where a ray enters a cell through a cut.
static const uint CUT_AXIS = 4;

struct VoxelPage {
    LayerView view;
    Cuts cuts;
    // The lowest and the highest cell that may be shown.
    int3 low;
    // The root is 1 << shift cells wide.
    uint shift;
    int3 high;
    // The layer's number, in the high half.
    uint word;
    // The layer's cell at the root's corner.
    int3 corner;
    // The bit of the axis on which a section with no thickness leaves one layer of cells.
    uint flat_axis;
    // A clip box that is turned against the grid: for each of its axes, a row that takes (position, 1) to its distance
    // in cells from the box's middle, and the greatest such distance inside.
    float4 clip_rows[3];
    float4 clip_reach;
    float3 cell_size;
    uint record_bytes;
    // Where in a record the value that is shown starts.
    uint value_offset;
};

[[vk::binding(0, 1)]] StructuredBuffer<uint> tree;
[[vk::binding(1, 1)]] ConstantBuffer<VoxelPage> page;
// The face that each pixel's ray entered, as `axis << 1 | is the high side`, from tracing until resolving. The material
// cannot hold it: Metal does not let one shader both read and write an image of two channels.
[[vk::binding(2, 1)]] RWTexture2D<uint> faces;

uint2 load_mask(uint address) {
    return uint2(tree[address], tree[address + 1]);
}

// A leaf has no link. Loading the word after it all the same costs less than a branch, and something always follows.
Node load_node(uint address) {
    Node node;
    node.mask = load_mask(address);
    node.link = tree[address + 2];
    return node;
}

bool is_in_range(int3 cell) {
    return all(cell >= page.low) && all(cell <= page.high);
}

float3 clip_distances(float4 position) {
    return float3(dot(page.clip_rows[0], position), dot(page.clip_rows[1], position), dot(page.clip_rows[2], position));
}

bool is_in_turned_clip(int3 cell) {
    return !TURNED_CLIP || all(abs(clip_distances(float4(float3(cell) + 0.5, 1))) <= page.clip_reach.xyz);
}

// An id holds the low 16 bits of each coordinate. No layer is wider, so they name one cell, and edits never change them.
uint2 id_words(int3 cell) {
    uint3 bits = uint3(cell + page.corner) & 0xffff;
    return uint2(page.word | bits.z, bits.x | bits.y << 16);
}

void write_cell(uint2 pixel, int3 cell) {
    surface_page[pixel] = id_words(cell).x;
    surface_item[pixel] = id_words(cell).y;
}

// Whether the pixel shows a voxel of this page, and if so which.
bool read_cell(uint2 pixel, out uint3 cell) {
    uint word = surface_page[pixel];
    cell = 0;
    if ((word & 0xffff0000u) != page.word) {
        return false;
    }
    uint item = surface_item[pixel];
    cell = ((uint3(item, item >> 16, word) - uint3(page.corner + page.low)) & 0xffff) + uint3(page.low);
    return all(cell <= uint3(page.high));
}

#endif
