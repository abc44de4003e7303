// Lists the instances that may be seen, in the order of their ids. The depth test then gives a tie to the lowest id,
// and every frame of a still camera is the same.
//
// A list filled through an atomic counter has no order, so this takes three steps: test each block of instances, add
// up the blocks' counts, and write each survivor at its own place.
#include "common/cuts.hlsli"
#include "common/dispatch.hlsli"
#include "common/draw_command.hlsli"
#include "common/footprint.hlsli"
#include "meshes/placement.hlsli"
#include "meshes/shown.hlsli"

static const uint BLOCK_SIZE = 128;

[[vk::constant_id(0)]] const bool ORTHOGRAPHIC = false;
[[vk::constant_id(1)]] const bool HAS_MOVES = false;
[[vk::constant_id(2)]] const bool CLIPS = false;
[[vk::constant_id(3)]] const bool CULLS = true;
// Whether the look filters by an attribute of the instances.
[[vk::constant_id(4)]] const bool FILTERED = false;
// Whether instances lie so far along the view that single precision cannot place them across it.
[[vk::constant_id(5)]] const bool LONG_LENS = false;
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
};

struct Block {
    // One bit for each instance that survived.
    uint4 survivors;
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

// Whether the instance's bounds cover the centre of any pixel.
bool may_be_seen(Placement placement, Run run) {
    Instance instance = instance_of(placement, 0, cull.view);
    float3x3 axes = float3x3(instance.x * run.half_size.x, instance.y * run.half_size.y, instance.z * run.half_size.z);
    if (LONG_LENS) {
        // The centre is rounded by more than the footprint allows for.
        float3 reach = abs(axes[0]) + abs(axes[1]) + abs(axes[2]) + 1e-6 * dot(abs(instance.center), 1);
        return !is_empty(aligned_footprint(cull.view, instance.center, reach, ORTHOGRAPHIC));
    }
    return !is_empty(footprint_of(cull.view, instance.center, axes, false, ORTHOGRAPHIC));
}

bool is_cut_away(Placement placement, Run run) {
    float3 reach = abs(placement.x) * run.half_size.x + abs(placement.y) * run.half_size.y + abs(placement.z) * run.half_size.z;
    return removes_bounds(cull.cuts, CUT_PLANES, from_pivot(cull.cuts, placement.translation, residual_of(placement)), reach);
}

uint count_of(uint4 bits) {
    uint4 counts = countbits(bits);
    return counts.x + counts.y + counts.z + counts.w;
}

// One workgroup for each block. It gathers the survivors in four words, and counts those that pass the look in a fifth.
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
                InterlockedAdd(partial[4], 1);
            }
            if ((!CULLS || may_be_seen(placement, run)) && !is_cut_away(placement, run)) {
                InterlockedOr(partial[lane / 32], 1u << (lane % 32));
            }
        }
    }
    GroupMemoryBarrierWithGroupSync();
    if (lane == 0) {
        blocks[block].survivors = uint4(partial[0], partial[1], partial[2], partial[3]);
        if (partial[4] > 0) {
            InterlockedAdd(passing_count[0], partial[4]);
        }
    }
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
        for (uint draw = 0; draw < run.draw_count; draw++) {
            draws[run.first_draw + draw].instance_count = offset;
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
