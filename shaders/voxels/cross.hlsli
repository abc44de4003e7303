// Set 3 of a shader that takes a ray through every voxel of a page that may change its pixel, from front to back.
//
// Such a shader defines OUTPUT, the type of its image, and the three functions that are only declared here.
#ifndef CROSS_HLSLI
#define CROSS_HLSLI

#include "voxels/descent.hlsli"
#include "voxels/matter.hlsli"
#include "voxels/stretch.hlsli"
#include "voxels/sun_ray.hlsli"

// A layer that rays pass through, or one channel of it.
struct Medium {
    Substance substance;
    // For shadows.
    SunRays sun;
    float3 toward_sun;
    // The step in value from one cell to the next at which gradient lighting is in full effect.
    float steep;
    // From a cell's edges to the layer's own units.
    float3 cell_size;
    // Which of `lists` is the medium's own.
    uint list;
    ListShape shape;
};

// Just one. As a fourth constant buffer it would crash lavapipe 22.
[[vk::binding(0, 3)]] StructuredBuffer<Medium> media;
[[vk::binding(1, 3)]] Texture2D<float4> table;
// At the address of each leaf, the mask of its voxels that pass the filters.
[[vk::binding(2, 3)]] StructuredBuffer<uint> shown;
// See guide.hlsl.
[[vk::binding(3, 3)]] StructuredBuffer<uint> guide;
[[vk::binding(4, 3)]] RWStructuredBuffer<Stretch> lists;
[[vk::binding(5, 3)]] RWTexture2D<OUTPUT> output;

// A shader starts by copying it here.
static Medium medium;

// A ray's way through one voxel.
struct Crossing {
    int3 cell;
    // When, and across which axis, it enters. It may end before it leaves.
    float enter;
    uint axis;
    float leave;
    uint2 bits;
    bool is_ghost;
};

void take_voxel(Crossing crossing);
// Whether voxels further on can still count.
bool wants_more();
// Whether those whose rank has this high word at most can.
bool wants_rank(uint rank);

// Takes the ray through the leaf that it is in, and returns what `leave_box` does.
uint cross_leaf(inout Walk walk, uint leaf) {
    uint2 filled = load_mask(leaf);
    uint2 passing = FILTERED ? uint2(shown[leaf], shown[leaf + 1]) : filled;
    uint2 drawn = GHOSTS ? filled : passing;
    uint first_value = guide[leaf] + medium.substance.value_offset;
    uint flip = child_slot(walk.flip, 0);
    int3 corner = walk.cell & ~3;
    uint mirrored = child_slot(walk.cell, 0);
    // Whole numbers, so that stepping them gives the very times of `times_at`.
    float3 planes = float3(walk.cell + 1 - walk.base);
    uint stride;
    for (;;) {
        float3 exits = (planes - walk.origin) * walk.inverse;
        float exit = min(exits.x, min(exits.y, exits.z));
        uint slot = mirrored ^ flip;
        Crossing crossing;
        crossing.cell = (corner | child_position(mirrored)) ^ walk.flip;
        crossing.enter = walk.t;
        crossing.axis = walk.axis;
        crossing.leave = max(walk.t, exit);
        if (has_child(drawn, slot) && is_in_turned_clip(crossing.cell)) {
            crossing.bits = bits_at(first_value + child_rank(filled, slot) * medium.substance.record_bytes);
            crossing.is_ghost = GHOSTS && !has_child(passing, slot);
            take_voxel(crossing);
        }
        walk.t = crossing.leave;
        walk.axis = exit == exits.x ? 0 : exit == exits.y ? 1 : 2;
        stride = 1u << 2 * walk.axis;
        if ((~mirrored & 3 * stride) == 0 || walk.t >= walk.end) {
            break;
        }
        planes += float3(walk.axis == uint3(0, 1, 2));
        mirrored += stride;
    }
    walk.cell = (corner | child_position(mirrored)) + child_position(stride);
    int3 changed = walk.cell ^ corner;
    return firstbithigh(uint(changed.x | changed.y | changed.z));
}

uint2 wanted_children(uint address) {
    return wants_rank(guide[address + 2]) ? uint2(guide[address], guide[address + 1]) : (uint2)0;
}

// Whether a ray goes on in the node whose children are 1 << shift cells wide, after a step that `changed` its cell.
//
// A voxel that is entered just as the ray ends belongs to the next page or slab.
bool stays_in(Walk walk, uint changed, uint shift) {
    return walk.t < walk.end && changed < shift + 2 && wants_more();
}

// The same descent as in `first.hlsli`, but it stops at the bricks: a leaf is crossed in one go.
void cross_page(Walk walk, uint lane) {
    uint flip = child_slot(walk.flip, 0);
    // The children of `node` are 1 << shift cells wide.
    uint shift = page.shift - 2;
    uint address = ROOT;
    for (;;) {
        Node node = load_node(address);
        uint2 mask = wanted_children(address);
        uint slot = child_slot(walk.cell, shift) ^ flip;
        while (shift > 2 && has_child(mask, slot)) {
            ancestors[ancestor_place(lane, shift)] = address;
            address = child_address(node, slot, shift);
            node = load_node(address);
            mask = wanted_children(address);
            shift -= 2;
            slot = child_slot(walk.cell, shift) ^ flip;
        }
        // Steps within a node have a loop of their own, since a CPU driver would pay for the descent in each.
        uint changed;
        do {
            uint leaf = has_child(mask, slot) ? child_address(node, slot, 2) : ROOT;
            if (has_child(mask, slot) && wants_rank(guide[leaf + 1])) {
                changed = cross_leaf(walk, leaf);
            } else {
                changed = leave_box(walk, last_empty_cell(mask, slot, walk.cell, shift));
            }
            slot = child_slot(walk.cell, shift) ^ flip;
        } while (stays_in(walk, changed, shift) && (shift == 2 || !has_child(mask, slot)));
        if (!stays_in(walk, changed, page.shift - 2)) {
            break;
        }
        if (changed >= shift + 2) {
            shift = changed & ~1u;
            address = ancestors[ancestor_place(lane, shift)];
        }
    }
}

// What a voxel does to the light on a ray that ends at the time `end`. `length` is that in the world of a unit of t.
Stretch stretch_of(Crossing crossing, float end, float length, out float3 color) {
    Matter matter = matter_of(medium.substance.strength, table, crossing.bits);
    color = crossing.is_ghost ? srgb_to_linear(unpack_color(GHOST_COLOR)) : matter.color;
    float opacity = crossing.is_ghost ? medium.substance.ghost : is_solid(matter) ? 0 : matter.strength;
    Stretch stretch = (Stretch)0;
    stretch.enter = crossing.enter;
    stretch.leave = min(crossing.leave, end);
    stretch.strength = DENSITIES && !crossing.is_ghost ? matter.strength * length : crossing.axis == NO_AXIS ? 0 : -opacity;
    return stretch;
}

#endif
