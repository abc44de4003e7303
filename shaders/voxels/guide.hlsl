// Works out a page's *guide*, by which rays skip all that cannot change their pixel. It has the tree's layout:
//
//   at a node's address   the mask of its children that hold anything to cross, and their highest rank or fullness
//   at a leaf's address   where its records start, and their highest rank
//
// It runs only when the look or the voxels change, from the bricks up.
#include "common/dispatch.hlsli"
#include "voxels/family.hlsli"
#include "voxels/fullness.hlsli"
#include "voxels/matter.hlsli"

// Whether rays look for the highest rank, to which every voxel counts.
[[vk::constant_id(20)]] const bool RANKS = false;
// Whether some voxels may be opaque.
[[vk::constant_id(21)]] const bool HAS_SOLIDS = false;

[[vk::binding(0, 3)]] StructuredBuffer<Siblings> families;
[[vk::binding(1, 3)]] Texture2D<float4> table;
[[vk::binding(2, 3)]] StructuredBuffer<uint> shown;
[[vk::binding(3, 3)]] RWStructuredBuffer<uint> guide;
// Masks like `shown`, of the opaque voxels.
[[vk::binding(4, 3)]] RWStructuredBuffer<uint> solids;

struct GuideConstants {
    Substance substance;
    uint family_count;
};
[[vk::push_constant]] ConstantBuffer<GuideConstants> job;

// What is below a node or in a leaf.
struct Contents {
    uint2 crossed;
    uint2 solid;
    // With RANKS the highest rank, and otherwise the fullness.
    uint summary;
};

void add_child(inout Contents contents, uint2 bit, bool is_crossed, bool is_solid, uint summary) {
    contents.crossed |= is_crossed ? bit : (uint2)0;
    contents.solid |= is_solid ? bit : (uint2)0;
    contents.summary = RANKS ? max(contents.summary, summary) : joined_fullness(contents.summary, summary);
}

void store_solid(uint address, uint2 mask) {
    if (HAS_SOLIDS) {
        solids[address] = mask.x;
        solids[address + 1] = mask.y;
    }
}

void store_node(uint address, Node node, Contents contents) {
    guide[address] = contents.crossed.x;
    guide[address + 1] = contents.crossed.y;
    guide[address + 2] = contents.summary | (RANKS || all(node.mask == ~0u) ? 0 : HAS_GAPS);
    store_solid(address, contents.solid);
}

Contents contents_of_leaf(uint leaf, uint at) {
    uint2 passing = FILTERED ? uint2(shown[leaf], shown[leaf + 1]) : ~(uint2)0;
    Contents contents = (Contents)0;
    bool is_known = false;
    for (uint2 voxels = load_mask(leaf); any(voxels != 0) && !is_known; voxels ^= lowest_bit(voxels)) {
        bool passes = any((passing & lowest_bit(voxels)) != 0);
        uint2 bits = bits_at(at);
        if (RANKS) {
            add_child(contents, lowest_bit(voxels), passes, false, passes ? rank_of(table, bits).y : 0);
        } else {
            Matter matter = matter_of(job.substance.strength, table, bits);
            bool is_crossed = passes ? matter.strength > 0 && !is_solid(matter) : GHOSTS;
            add_child(contents, lowest_bit(voxels), is_crossed, passes && is_solid(matter), 0);
            is_known = is_crossed && !HAS_SOLIDS;
        }
        at += job.substance.record_bytes;
    }
    if (!RANKS) {
        bool is_full = all((load_mask(leaf) & passing) == ~0u);
        contents.summary = (is_full ? 0 : HAS_HOLES) | (any(contents.crossed != 0) ? CROSSED_LEAF : 0);
    }
    return contents;
}

[numthreads(64, 1, 1)]
void cs_bricks(uint3 group : SV_GroupID, uint slot : SV_GroupIndex) {
    Siblings family = families[min(flat_group(group), job.family_count - 1)];
    if (flat_group(group) >= job.family_count || !has_child(family.mask, slot)) {
        return;
    }
    Node brick = load_node(sibling_address(family, slot));
    uint at = tree[offset_address(family.mask, family.link, slot)];
    uint leaf = brick.link;
    Contents contents = (Contents)0;
    for (uint2 leaves = brick.mask; any(leaves != 0); leaves ^= lowest_bit(leaves), leaf += LEAF_WORDS) {
        Contents own = contents_of_leaf(leaf, at + job.substance.value_offset);
        guide[leaf] = at;
        guide[leaf + 1] = own.summary;
        store_solid(leaf, own.solid);
        add_child(contents, lowest_bit(leaves), any(own.crossed != 0), any(own.solid != 0), own.summary);
        at += child_count(load_mask(leaf)) * job.substance.record_bytes;
    }
    store_node(sibling_address(family, slot), brick, contents);
}

[numthreads(64, 1, 1)]
void cs_nodes(uint3 group : SV_GroupID, uint slot : SV_GroupIndex) {
    Siblings family = families[min(flat_group(group), job.family_count - 1)];
    if (flat_group(group) >= job.family_count || !has_child(family.mask, slot)) {
        return;
    }
    Node node = load_node(sibling_address(family, slot));
    uint child = node.link;
    Contents contents = (Contents)0;
    for (uint2 children = node.mask; any(children != 0); children ^= lowest_bit(children), child += NODE_WORDS) {
        bool is_solid = false;
        if (HAS_SOLIDS) {
            is_solid = (solids[child] | solids[child + 1]) != 0;
        }
        add_child(contents, lowest_bit(children), (guide[child] | guide[child + 1]) != 0, is_solid, guide[child + 2]);
    }
    store_node(sibling_address(family, slot), node, contents);
}
