// Finds the first voxel on a ray. It reads nothing but masks and links.
#ifndef FIRST_HLSLI
#define FIRST_HLSLI

#include "voxels/descent.hlsli"

// The children of a node that hold a voxel which passes the filters. `search.hlsli` defines it.
uint2 shown_mask(Node node, uint address);

// Walks on to the first voxel that the ray enters, and returns whether there is one.
bool find_voxel(inout Walk walk, uint lane, inout Work work) {
    uint flip = child_slot(walk.flip, 0);
    // The children of `node` are 1 << shift cells wide.
    uint shift = page.shift - 2;
    uint address = ROOT;
    Node node = load_node(address);
    uint2 mask = shown_mask(node, address);
    work.loads++;
    bool hit = false;
    for (;;) {
        uint slot = child_slot(walk.cell, shift) ^ flip;
        while (shift > 0 && has_child(mask, slot)) {
            ancestors[ancestor_place(lane, shift)] = address;
            address = child_address(node, slot, shift);
            node = load_node(address);
            mask = shown_mask(node, address);
            shift -= 2;
            slot = child_slot(walk.cell, shift) ^ flip;
            work.loads++;
        }
        hit = has_child(mask, slot) && may_stop(walk);
        if (hit) {
            break;
        }
        uint changed = leave_box(walk, last_empty_cell(mask, slot, walk.cell, shift));
        work.steps++;
        if (walk.t > walk.end || changed >= page.shift) {
            break;
        }
        if (changed >= shift + 2) {
            shift = changed & ~1u;
            address = ancestors[ancestor_place(lane, shift)];
            node = load_node(address);
            mask = shown_mask(node, address);
            work.loads++;
        }
    }
    return hit;
}

#endif
