// Works out a second set of masks, which lack all that the filters hide, and counts what is left.
//
// It runs only when the look or the voxels change. The tracer then skips what is hidden as it skips what is empty.
// A workgroup takes the children of one node, and a thread one of them.
#include "common/dispatch.hlsli"
#include "common/look.hlsli"
#include "voxels/family.hlsli"

[[vk::binding(0, 3)]] StructuredBuffer<Siblings> families;
// At the address of each node and leaf, the mask of its children that hold a voxel which passes.
[[vk::binding(1, 3)]] RWStructuredBuffer<uint> shown;
// One sum for each FAMILIES_PER_COUNT chunks, which cannot overflow.
[[vk::binding(2, 3)]] RWStructuredBuffer<uint> counts;

// Whether `shown` holds the work of an earlier filter.
[[vk::constant_id(1)]] const bool FILTERED = false;

static const uint FAMILIES_PER_COUNT = 8192;

struct FilterConstants {
    uint family_count;
    uint record_bytes;
    // Where the first voxel's value is, and how far apart values are. They need not lie in the records.
    uint value_offset;
    uint value_stride;
};
[[vk::push_constant]] ConstantBuffer<FilterConstants> job;

// Finds the thread's node, if it has one.
bool find_sibling(uint3 group, uint slot, out Siblings family, out uint address) {
    family = families[min(flat_group(group), job.family_count - 1)];
    address = sibling_address(family, slot);
    return flat_group(group) < job.family_count && has_child(family.mask, slot);
}

uint2 shown_so_far(uint address) {
    if (FILTERED) {
        return uint2(shown[address], shown[address + 1]);
    }
    return load_mask(address);
}

void store_shown(uint address, uint2 mask) {
    shown[address] = mask.x;
    shown[address + 1] = mask.y;
}

// Applies one filter to a brick and its leaves.
[numthreads(64, 1, 1)]
void cs_bricks(uint3 group : SV_GroupID, uint slot : SV_GroupIndex) {
    Siblings family;
    uint address;
    if (!find_sibling(group, slot, family, address)) {
        return;
    }
    Node brick = load_node(address);
    uint at = tree[offset_address(family.mask, family.link, slot)] / job.record_bytes * job.value_stride + job.value_offset;
    uint leaf = brick.link;
    uint2 shown_leaves = 0;
    for (uint2 leaves = brick.mask; any(leaves != 0); leaves ^= lowest_bit(leaves), leaf += LEAF_WORDS) {
        uint2 passing = 0;
        for (uint2 voxels = load_mask(leaf); any(voxels != 0); voxels ^= lowest_bit(voxels), at += job.value_stride) {
            passing |= look_up(value_at(at)) != 0 ? lowest_bit(voxels) : (uint2)0;
        }
        passing &= shown_so_far(leaf);
        store_shown(leaf, passing);
        shown_leaves |= any(passing != 0) ? lowest_bit(leaves) : (uint2)0;
    }
    store_shown(address, shown_leaves);
}

// Hides the children of a node that have nothing left to show.
[numthreads(64, 1, 1)]
void cs_nodes(uint3 group : SV_GroupID, uint slot : SV_GroupIndex) {
    Siblings family;
    uint address;
    if (!find_sibling(group, slot, family, address)) {
        return;
    }
    Node node = load_node(address);
    uint2 shown_children = 0;
    for (uint2 children = node.mask; any(children != 0); children ^= lowest_bit(children), node.link += NODE_WORDS) {
        shown_children |= (shown[node.link] | shown[node.link + 1]) != 0 ? lowest_bit(children) : (uint2)0;
    }
    store_shown(address, shown_children);
}

// Counts the voxels of a brick that pass the filters and the clip box.
[numthreads(64, 1, 1)]
void cs_count(uint3 group : SV_GroupID, uint slot : SV_GroupIndex) {
    Siblings family;
    uint address;
    if (!find_sibling(group, slot, family, address)) {
        return;
    }
    Node brick = load_node(address);
    uint count = 0;
    for (uint2 leaves = brick.mask; any(leaves != 0); leaves ^= lowest_bit(leaves), brick.link += LEAF_WORDS) {
        int3 corner = family.corner + 16 * child_position(slot) + 4 * lowest_child(leaves);
        uint2 voxels = shown_so_far(brick.link);
        if (!TURNED_CLIP && is_in_range(corner) && is_in_range(corner + 3)) {
            count += child_count(voxels);
            continue;
        }
        for (; any(voxels != 0); voxels ^= lowest_bit(voxels)) {
            int3 cell = corner + lowest_child(voxels);
            count += is_in_range(cell) && is_in_turned_clip(cell) ? 1 : 0;
        }
    }
    InterlockedAdd(counts[flat_group(group) / FAMILIES_PER_COUNT], count);
}
