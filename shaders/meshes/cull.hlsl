// Lists the instances that may be seen, in the order of their ids. The depth test then gives a tie to the lowest id,
// and every frame of a still camera is the same.
//
// A list filled through an atomic counter has no order, so this takes three steps: test each block of instances, add
// up the blocks' counts, and write each survivor at its own place.
//
// The first list is the rasterizer's. Instances whose triangles look small are set aside, and listed after it has drawn.
#include "common/cuts.hlsli"
#include "common/dispatch.hlsli"
#include "common/draw_command.hlsli"
#include "common/footprint.hlsli"
#include "meshes/placement.hlsli"
#include "meshes/shown.hlsli"
#include "meshes/splats.hlsli"

static const uint BLOCK_SIZE = 128;

// What is listed: the large instances, all small ones, or those in two phases, as for boxes.
static const uint LARGE = 0;
static const uint SMALL = 1;
static const uint SMALL_EARLY = 2;
static const uint SMALL_LATE = 3;

[[vk::constant_id(0)]] const bool ORTHOGRAPHIC = false;
[[vk::constant_id(1)]] const bool HAS_MOVES = false;
[[vk::constant_id(2)]] const bool CLIPS = false;
[[vk::constant_id(3)]] const bool CULLS = true;
// Whether the look filters by an attribute of the instances.
[[vk::constant_id(4)]] const bool FILTERED = false;
// Whether instances lie so far along the view that single precision cannot place them across it.
[[vk::constant_id(5)]] const bool LONG_LENS = false;
// Whether any run may have small instances.
[[vk::constant_id(6)]] const bool SPLATS = false;
[[vk::constant_id(7)]] const uint LISTED = 0;
[[vk::constant_id(11)]] const uint CUT_PLANES = 0;
// Whether the instances that fail the filters are drawn all the same.
[[vk::constant_id(13)]] const bool GHOSTS = false;

// Instances of one mesh that follow each other in a page. Each has whole blocks, and a stretch of the list, to itself.
struct Run {
    // Half the size of the mesh's bounds.
    float3 half_size;
    uint first;
    uint count;
    uint first_block;
    uint first_draw;
    uint draw_count;
    // An instance is small if a unit of its mesh covers fewer pixels than this.
    float small_below;
    uint _padding[3];
};

struct Block {
    // One bit for each instance that survived.
    uint4 survivors;
    // The same for those that are small, and for those of them that last passed the occlusion test. That only orders
    // the work, so any bits will do, and all views share them.
    uint4 small;
    uint4 seen;
    // How many survived in the run's earlier blocks.
    uint offset;
    uint _padding[3];
};

struct MeshCullConstants {
    LayerView view;
    Cuts cuts;
    ClipBox clip;
    uint run_count;
    uint block_count;
    uint first_item;
};

[[vk::binding(0, 1)]] ConstantBuffer<MeshCullConstants> cull;
[[vk::binding(1, 1)]] StructuredBuffer<Run> runs;
[[vk::binding(2, 1)]] StructuredBuffer<Placement> placements;
// For each instance, UNMOVED or its slot in `moved`.
[[vk::binding(3, 1)]] StructuredBuffer<uint> slots;
[[vk::binding(4, 1)]] StructuredBuffer<Placement> moved;
[[vk::binding(5, 1)]] RWStructuredBuffer<Block> blocks;
[[vk::binding(6, 1)]] RWStructuredBuffer<Instance> list;
[[vk::binding(7, 1)]] RWStructuredBuffer<DrawCommand> draws;
[[vk::binding(8, 1)]] RWStructuredBuffer<uint> passing_count;
[[vk::binding(9, 1)]] StructuredBuffer<uint> shown;
[[vk::binding(10, 1)]] RWStructuredBuffer<Splat> splats;

groupshared uint partial[BLOCK_SIZE];

Run run_of(uint block) {
    uint low = 0;
    for (uint high = cull.run_count; high - low > 1;) {
        uint middle = (low + high) / 2;
        if (runs[middle].first_block <= block) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return runs[low];
}

Placement load_placement(uint index) {
    Placement placement = placements[index];
    if (HAS_MOVES) {
        uint slot = slots[index];
        if (slot != UNMOVED) {
            placement = moved[slot];
        }
    }
    return placement;
}

bool passes_filters(uint item) {
    if (FILTERED) {
        return has_bit(shown[item / 32], item);
    }
    return true;
}

Footprint instance_footprint(Placement placement, Run run) {
    Instance instance = instance_of(placement, 0, cull.view);
    float3x3 axes = float3x3(instance.x * run.half_size.x, instance.y * run.half_size.y, instance.z * run.half_size.z);
    if (LONG_LENS) {
        // The centre is rounded by more than the footprint allows for.
        float3 reach = abs(axes[0]) + abs(axes[1]) + abs(axes[2]) + 1e-6 * dot(abs(instance.center), 1);
        return aligned_footprint(cull.view, instance.center, reach, ORTHOGRAPHIC);
    }
    return footprint_of(cull.view, instance.center, axes, false, ORTHOGRAPHIC);
}

// The splat does not clip triangles, so in perspective all of a small instance is beyond the near plane.
bool is_small(Placement placement, Run run, Footprint footprint) {
    float3x3 axes = float3x3(placement.x, placement.y, placement.z);
    float2 pixels = float2(length(mul(axes, cull.view.to_x.xyz)), length(mul(axes, cull.view.to_y.xyz)));
    if (!ORTHOGRAPHIC) {
        // Perspective stretches what is near the edge of the picture.
        pixels = (pixels + frame.half_size * length(mul(axes, cull.view.to_w.xyz))) * footprint.depth / cull.view.near;
    }
    return all(pixels < run.small_below) && (ORTHOGRAPHIC || footprint.depth <= 1);
}

bool is_cut_away(Placement placement, Run run) {
    float3 reach = abs(placement.x) * run.half_size.x + abs(placement.y) * run.half_size.y + abs(placement.z) * run.half_size.z;
    return removes_bounds(cull.cuts, CUT_PLANES, from_pivot(cull.cuts, placement.translation, residual_of(placement)), reach);
}

uint count_of(uint4 bits) {
    uint4 counts = countbits(bits);
    return counts.x + counts.y + counts.z + counts.w;
}

// Where a workgroup gathers two masks of four words, and a count, in `partial`.
static const uint FIRST_MASK = 0;
static const uint SECOND_MASK = 4;
static const uint PASSING = 8;

void mark(uint mask, uint lane) {
    InterlockedOr(partial[mask + lane / 32], 1u << (lane % 32));
}

uint4 marked(uint mask) {
    return uint4(partial[mask], partial[mask + 1], partial[mask + 2], partial[mask + 3]);
}

// One workgroup for each block. The large instances survive.
[numthreads(BLOCK_SIZE, 1, 1)]
void cs_test(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint block = flat_group(group);
    if (block >= cull.block_count) {
        return;
    }
    Run run = run_of(block);
    uint index = (block - run.first_block) * BLOCK_SIZE + lane;
    partial[lane] = 0;
    GroupMemoryBarrierWithGroupSync();
    if (index < run.count) {
        Placement placement = load_placement(run.first + index);
        bool passes = passes_filters(cull.first_item + run.first + index);
        if ((passes || GHOSTS) && (!CLIPS || is_inside(cull.clip, placement.translation, residual_of(placement)))) {
            if ((CLIPS || FILTERED) && passes) {
                InterlockedAdd(partial[PASSING], 1);
            }
            Footprint footprint = instance_footprint(placement, run);
            if ((!CULLS || !is_empty(footprint)) && !is_cut_away(placement, run)) {
                mark(SPLATS && is_small(placement, run, footprint) ? SECOND_MASK : FIRST_MASK, lane);
            }
        }
    }
    GroupMemoryBarrierWithGroupSync();
    if (lane == 0) {
        blocks[block].survivors = marked(FIRST_MASK);
        if (SPLATS) {
            blocks[block].small = marked(SECOND_MASK);
        }
        if (partial[PASSING] > 0) {
            InterlockedAdd(passing_count[0], partial[PASSING]);
        }
    }
}

// Takes the place of `cs_test` for the lists of small instances.
[numthreads(BLOCK_SIZE, 1, 1)]
void cs_test_small(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint block = flat_group(group);
    if (block >= cull.block_count) {
        return;
    }
    uint4 small = blocks[block].small;
    if (LISTED != SMALL_LATE) {
        if (lane == 0) {
            blocks[block].survivors = LISTED == SMALL ? small : small & blocks[block].seen;
        }
        return;
    }
    partial[lane] = 0;
    GroupMemoryBarrierWithGroupSync();
    if (has_bit(small[lane / 32], lane)) {
        Run run = run_of(block);
        Footprint footprint = instance_footprint(load_placement(run.first + (block - run.first_block) * BLOCK_SIZE + lane), run);
        if (!is_empty(footprint)) {
            if (!is_occluded(footprint)) {
                mark(FIRST_MASK, lane);
            }
        }
    }
    GroupMemoryBarrierWithGroupSync();
    if (lane == 0) {
        blocks[block].survivors = marked(FIRST_MASK) & ~blocks[block].seen;
        blocks[block].seen = marked(FIRST_MASK) | (blocks[block].seen & ~small);
    }
}

Splat splat_of(uint triangles) {
    uint2 tiles = (frame.size + uint2(TILE_WIDTH, TILE_HEIGHT) - 1) / uint2(TILE_WIDTH, TILE_HEIGHT);
    Splat splat = {dispatch_of(triangles, TRIANGLE_THREADS).xyz, triangles, uint3(tiles, min(triangles, 1)), 0};
    return splat;
}

// One workgroup for each run, and one thread for each stretch of its blocks.
[numthreads(BLOCK_SIZE, 1, 1)]
void cs_add_up(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    if (flat_group(group) >= cull.run_count) {
        return;
    }
    Run run = runs[flat_group(group)];
    uint block_count = (run.count + BLOCK_SIZE - 1) / BLOCK_SIZE;
    uint stretch = (block_count + BLOCK_SIZE - 1) / BLOCK_SIZE;
    uint first = run.first_block + lane * stretch;
    uint end = min(first + stretch, run.first_block + block_count);
    uint total = 0;
    for (uint counted = first; counted < end; counted++) {
        total += count_of(blocks[counted].survivors);
    }
    partial[lane] = total;
    GroupMemoryBarrierWithGroupSync();

    uint offset = 0;
    for (uint earlier = 0; earlier < lane; earlier++) {
        offset += partial[earlier];
    }
    for (uint block = first; block < end; block++) {
        blocks[block].offset = offset;
        offset += count_of(blocks[block].survivors);
    }
    if (lane == BLOCK_SIZE - 1) {
        for (uint draw = run.first_draw; draw < run.first_draw + run.draw_count; draw++) {
            if (LISTED == LARGE) {
                draws[draw].instance_count = offset;
            } else {
                splats[draw] = splat_of(offset * (draws[draw].index_count / 3));
            }
        }
    }
}

// One workgroup for each block.
[numthreads(BLOCK_SIZE, 1, 1)]
void cs_list(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint block = flat_group(group);
    if (block >= cull.block_count) {
        return;
    }
    uint4 survivors = blocks[block].survivors;
    uint word = lane / 32;
    uint bit = 1u << (lane % 32);
    if ((survivors[word] & bit) != 0) {
        uint4 earlier_words = uint4(uint4(0, 1, 2, 3) < word) * survivors;
        uint place = blocks[block].offset + count_of(earlier_words) + countbits(survivors[word] & (bit - 1));
        Run run = run_of(block);
        uint index = run.first + (block - run.first_block) * BLOCK_SIZE + lane;
        Placement placement = load_placement(index);
        Instance instance = instance_of(placement, cull.first_item + index, cull.view);
        if (LONG_LENS) {
            instance = beside_middle_ray(instance, placement, cull.view);
        }
        list[run.first + place] = instance;
    }
}
