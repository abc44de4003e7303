// Finds one cell in a page's tree, and the slope of the values around it.
#ifndef LOCATE_HLSLI
#define LOCATE_HLSLI

#include "voxels/page.hlsli"

// The nodes above a voxel. They mean nothing if the cell is empty.
struct Place {
    bool is_filled;
    bool has_brick;
    Node chunk;
    Node brick;
    uint leaf;
};

Place locate(uint3 cell) {
    Place place;
    place.chunk = load_node(ROOT);
    uint shift = page.shift - 2;
    for (; shift > 4 && has_child(place.chunk.mask, child_slot(cell, shift)); shift -= 2) {
        place.chunk = load_node(child_address(place.chunk, child_slot(cell, shift), shift));
    }
    place.has_brick = shift == 4 && has_child(place.chunk.mask, child_slot(cell, 4));
    place.brick = load_node(place.has_brick ? child_address(place.chunk, child_slot(cell, 4), 4) : ROOT);
    bool has_leaf = place.has_brick && has_child(place.brick.mask, child_slot(cell, 2));
    place.leaf = has_leaf ? child_address(place.brick, child_slot(cell, 2), 2) : ROOT;
    place.is_filled = has_leaf && has_child(load_mask(place.leaf), child_slot(cell, 0));
    return place;
}

// The value of a voxel, or 1 if the look shows none. A shader that uses `gradient_at` defines it.
float height_of(Place place, uint3 cell);

// How the values change from the cell before to the one after, on each axis. An empty cell counts as 0, and one that is
// beyond the page as the cell itself.
float3 gradient_at(int3 cell) {
    float3 gradient = 0;
    [loop] for (uint side = 0; side < 6; side++) {
        int3 step = int3(side / 2 == uint3(0, 1, 2)) * ((side & 1) != 0 ? 1 : -1);
        uint3 other = clamp(cell + step, 0, (1 << page.shift) - 1);
        Place place = locate(other);
        if (place.is_filled) {
            gradient += float3(step) * clamp(height_of(place, other), -1e18, 1e18);
        }
    }
    return gradient;
}

#endif
