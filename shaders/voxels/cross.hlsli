// Set 3 of a shader that takes a ray through every voxel of a page that may change its pixel, from front to back.
//
// Such a shader defines OUTPUT, the type of its image, and the functions that are only declared here. One that looks for
// the highest rank also defines RANKED.
#ifndef CROSS_HLSLI
#define CROSS_HLSLI

#include "voxels/descent.hlsli"
#include "voxels/fullness.hlsli"
#include "voxels/matter.hlsli"
#include "voxels/stretch.hlsli"
#include "voxels/sun_ray.hlsli"

// Whether runs larger than a leaf may have holes. A CPU driver pays for that in every step, so a solid page does without.
[[vk::constant_id(25)]] const bool PITTED = false;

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
    uint _padding;
    // The layer's cell that is highlighted, for the pass that marks it.
    int3 highlighted;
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
#ifdef RANKED
// Whether those whose rank has this high word at most can.
bool wants_rank(uint rank);

uint fullness_at(uint address) {
    return HAS_GAPS;
}
#else
bool wants_rank(uint rank) {
    return true;
}

uint fullness_at(uint address) {
    uint fullness = guide[address + 2];
    return PITTED || (fullness & HAS_HOLES) == 0 ? fullness : HAS_GAPS;
}
#endif

// Cells that a ray crosses in one loop: a leaf, or a brick or a chunk that has all its leaves. Those lie side by side.
struct Run {
    // It is 1 << shift cells wide.
    uint shift;
    uint first_leaf;
    // Without holes the records lie side by side too, and no mask is needed.
    bool has_holes;
};

// A cell's *place* in its chunk is the slots of its brick, its leaf and itself, six bits each. These hold its X.
static const uint PLACE_X_BITS = 0x30c3;

uint place_of(int3 cell) {
    return child_slot(cell, 0) | child_slot(cell, 2) << 6 | child_slot(cell, 4) << 12;
}

int3 cell_in_place(uint place) {
    return child_position(place & 63) | child_position((place >> 6) & 63) << 2 | child_position(place >> 12) << 4;
}

struct Leaf {
    uint2 filled;
    uint2 passing;
    uint first_value;
};

Leaf load_leaf(uint address) {
    Leaf leaf;
    leaf.filled = load_mask(address);
    leaf.passing = FILTERED ? uint2(shown[address], shown[address + 1]) : leaf.filled;
    leaf.first_value = guide[address] + medium.substance.value_offset;
    return leaf;
}

// Takes the ray through the run that it is in, and returns what `leave_box` does.
uint cross_run(inout Walk walk, Run run) {
    uint all_bits = (1u << 3 * run.shift) - 1;
    uint flip = place_of(walk.flip) & all_bits;
    uint mirrored = place_of(walk.cell) & all_bits;
    int3 corner = walk.cell >> run.shift << run.shift;
    // Whole numbers, so that stepping them gives the very times of `times_at`.
    float3 planes = float3(walk.cell + 1 - walk.base);
    uint held = run.has_holes ? (mirrored ^ flip) >> 6 : 0;
    Leaf leaf = load_leaf(run.first_leaf + held * LEAF_WORDS);
    bool goes_on;
    do {
        float3 exits = (planes - walk.origin) * walk.inverse;
        float exit = min(exits.x, min(exits.y, exits.z));
        Crossing crossing;
        // The mask changes nothing. It lets a compiler see that a leaf's places are small, where runs are only leaves.
        uint place = mirrored & all_bits;
        crossing.cell = (corner | cell_in_place(place)) ^ walk.flip;
        crossing.enter = walk.t;
        crossing.axis = walk.axis;
        crossing.leave = max(walk.t, exit);
        crossing.is_ghost = false;
        uint before = place ^ flip;
        bool is_drawn = true;
        if (run.has_holes) {
            if (PITTED && before >> 6 != held) {
                held = before >> 6;
                leaf = load_leaf(run.first_leaf + held * LEAF_WORDS);
            }
            uint slot = before & 63;
            is_drawn = has_child(GHOSTS ? leaf.filled : leaf.passing, slot);
            crossing.is_ghost = GHOSTS && !has_child(leaf.passing, slot);
            before = child_rank(leaf.filled, slot);
        }
        if (is_drawn && is_in_turned_clip(crossing.cell)) {
            crossing.bits = bits_at(leaf.first_value + before * medium.substance.record_bytes);
            take_voxel(crossing);
        }
        walk.t = crossing.leave;
        walk.axis = exit == exits.x ? 0 : exit == exits.y ? 1 : 2;
        planes += float3(walk.axis == uint3(0, 1, 2));
        // With the other bits set, a carry runs through those of the axis, and out of the word at the end of the run.
        uint axis_bits = (PLACE_X_BITS & all_bits) << 2 * walk.axis;
        uint sum = (mirrored | ~axis_bits) + 1;
        mirrored = (sum & axis_bits) | (mirrored & ~axis_bits);
        goes_on = sum != 0 && walk.t < walk.end && wants_more();
    } while (goes_on);
    walk.cell = (corner | cell_in_place(mirrored & all_bits)) + (int3(walk.axis == uint3(0, 1, 2)) << run.shift);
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

// The same descent as in `first.hlsli`, but it stops above a run.
void cross_page(Walk walk, uint lane) {
    uint flip = child_slot(walk.flip, 0);
    // The children of `node` are 1 << shift cells wide.
    uint shift = page.shift - 2;
    uint address = ROOT;
    for (;;) {
        Node node = load_node(address);
        uint2 mask = wanted_children(address);
        uint fullness = fullness_at(address);
        uint slot = child_slot(walk.cell, shift) ^ flip;
        while (shift > 2 && has_child(mask, slot) && !is_dense(fullness, shift)) {
            ancestors[ancestor_place(lane, shift)] = address;
            address = child_address(node, slot, shift);
            node = load_node(address);
            mask = wanted_children(address);
            fullness = fullness_at(address);
            shift -= 2;
            slot = child_slot(walk.cell, shift) ^ flip;
        }
        // Steps within a node have a loop of their own, since a CPU driver would pay for the descent in each.
        uint changed;
        do {
            Run run = {2, has_child(mask, slot) ? child_address(node, slot, 2) : ROOT, true};
            if (is_dense(fullness, shift)) {
                // A chunk's leaves follow its bricks and their offsets.
                run.first_leaf = node.link + (shift == 4 ? 64 * (NODE_WORDS + 1) : 0);
                run.shift = shift + 2;
                run.has_holes = (fullness & HAS_HOLES) != 0;
            }
            if (run.shift > 2 || (has_child(mask, slot) && wants_rank(guide[run.first_leaf + 1]))) {
                changed = cross_run(walk, run);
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
