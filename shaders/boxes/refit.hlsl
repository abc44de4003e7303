// Works out which boxes pass the clip box and the filters, and fits the hierarchy around those that do.
//
// It runs only when boxes or the look change. A frame then reads one bit a box, however many filters there are, and
// culls with bounds that are as tight as what is left.
#include "boxes/coarse.hlsli"
#include "common/clip.hlsli"
#include "common/dispatch.hlsli"
#include "common/look.hlsli"

// Each node gets MASK_WORDS threads, one for each word of a cluster's mask.
static const uint THREADS = 128;
// Boxes lie far apart if they span this share of their page.
static const float SCATTERED = 0.3;
// A residual is at most this share of its rounded coordinate.
static const float MOST_RESIDUAL = 6e-8;

[[vk::constant_id(6)]] const bool ALL_NODES = false;
// Whether a box counts as its sphere. That spares reading its rotation, where boxes are refitted in every frame.
[[vk::constant_id(7)]] const bool AS_SPHERES = false;
// Whether a cluster whose first boxes lie far apart gets the bounds of the page. Its own would cull no better, and finding
// them reads every box. All boxes must reach equally far.
[[vk::constant_id(12)]] const bool SKIPS_SCATTERED = false;

struct ClipConstants {
    ClipBox box;
};

[[vk::binding(0, 3)]] RWStructuredBuffer<Node> groups;
[[vk::binding(1, 3)]] RWStructuredBuffer<Node> clusters;
[[vk::binding(2, 3)]] RWStructuredBuffer<uint> passing;
// The nodes to refit, unless all are.
[[vk::binding(3, 3)]] StructuredBuffer<uint> touched;
[[vk::binding(4, 3)]] ConstantBuffer<ClipConstants> clip;
[[vk::binding(5, 3)]] RWStructuredBuffer<uint4> coarse;

struct RefitConstants {
    // The bounds of the page.
    float3 center;
    uint nodes;
    float3 half_size;
};
[[vk::push_constant]] ConstantBuffer<RefitConstants> refit;

static const uint NO_NODE = 0xffffffff;

uint node_of(uint3 group, uint lane) {
    uint index = (flat_group(group) * THREADS + lane) / MASK_WORDS;
    if (index >= refit.nodes) {
        return NO_NODE;
    }
    if (ALL_NODES) {
        return index;
    }
    return touched[index];
}

// The thread's first slot. Its others follow at steps of MASK_WORDS, up to `end_slot`.
uint first_slot(uint cluster, uint lane) {
    return cluster * CLUSTER_SIZE + lane % MASK_WORDS;
}

uint end_slot(uint cluster) {
    return cluster == NO_NODE ? 0 : min((cluster + 1) * CLUSTER_SIZE, page.count);
}

// glslang makes invalid SPIR-V of `abs` on a matrix.
float3x3 magnitudes(float3x3 m) {
    return float3x3(abs(m[0]), abs(m[1]), abs(m[2]));
}

[numthreads(THREADS, 1, 1)]
void cs_clip(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint cluster = node_of(group, lane);
    uint mask = 0;
    for (uint slot = first_slot(cluster, lane); slot < end_slot(cluster); slot += MASK_WORDS) {
        mask |= is_inside(clip.box, center_in(cluster, slot), residual_at(slot)) ? mask_bit(slot) : 0;
    }
    if (cluster != NO_NODE) {
        passing[mask_word(first_slot(cluster, lane))] = mask;
    }
}

[numthreads(THREADS, 1, 1)]
void cs_pass_all(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint cluster = node_of(group, lane);
    if (cluster != NO_NODE) {
        passing[mask_word(first_slot(cluster, lane))] = 0xffffffff;
    }
}

[numthreads(THREADS, 1, 1)]
void cs_filter(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint cluster = node_of(group, lane);
    uint mask = 0;
    for (uint slot = first_slot(cluster, lane); slot < end_slot(cluster); slot += MASK_WORDS) {
        mask |= look_up(value_of(item_of(slot))) != 0 ? mask_bit(slot) : 0;
    }
    if (cluster != NO_NODE) {
        passing[mask_word(first_slot(cluster, lane))] &= mask;
    }
}

struct Extent {
    float3 low;
    float3 high;
    float3 box_reach;
    uint count;
};

groupshared Extent extents[THREADS];

Extent extent_around(float3 center, float3 half_size, float3 box_reach, uint count) {
    Extent extent = {center - half_size, center + half_size, box_reach, count};
    return extent;
}

Extent no_extent() {
    return extent_around(0, -1e37, 0, 0);
}

Extent merge(Extent a, Extent b) {
    Extent both = {min(a.low, b.low), max(a.high, b.high), max(a.box_reach, b.box_reach), a.count + b.count};
    return both;
}

// The node around the extents of all of its threads.
Node gather(Extent extent, uint lane) {
    extents[lane] = extent;
    GroupMemoryBarrierWithGroupSync();
    for (uint other = 1; other < MASK_WORDS; other++) {
        extent = merge(extent, extents[lane ^ other]);
    }
    Node node = (Node)0;
    if (extent.count > 0) {
        node.center = 0.5 * (extent.low + extent.high);
        // The sums above were rounded, each by less than this.
        node.half_size = 0.5 * (extent.high - extent.low) + ROUNDING * max(abs(extent.low), abs(extent.high));
        node.box_reach = extent.box_reach;
        node.count = extent.count;
    }
    return node;
}

// How far a box reaches from its rounded centre.
float3 reach_of(uint item, float3 residual) {
    float3 reach = length(half_size_of(item));
    if (!AS_SPHERES) {
        reach = mul(half_size_of(item), magnitudes(axes_of(item)));
    }
    return (reach + abs(residual)) * (1 + 4 * ROUNDING);
}

Extent extent_of_box(uint cluster, uint slot) {
    float3 box_reach = reach_of(item_of(slot), residual_at(slot));
    return extent_around(center_in(cluster, slot), box_reach, box_reach, 1);
}

// The same for all boxes of a word, from `slot` on, if they have codes and reach equally far. Marks rise with their
// numbers, so only the lowest and the highest are looked up.
Extent extent_of_codes(uint cluster, uint slot, uint mask) {
    uint count = countbits(mask);
    uint3 low = 0xffffffff;
    uint3 high = 0;
    while (mask != 0) {
        [unroll] for (uint load = 0; load < 8; load++) {
            uint3 marks = marks_at(cluster, min(slot, page.count - 1));
            low = (mask & 1) != 0 ? min(low, marks) : low;
            high = (mask & 1) != 0 ? max(high, marks) : high;
            mask >>= 1;
            slot += MASK_WORDS;
        }
    }
    float3 least = center_of(low);
    float3 most = center_of(high);
    float3 box_reach = reach_of(0, RESIDUALS ? MOST_RESIDUAL * max(abs(least), abs(most)) : 0);
    Extent extent = {least - box_reach, most + box_reach, box_reach, count};
    return extent;
}

[numthreads(THREADS, 1, 1)]
void cs_clusters(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint cluster = node_of(group, lane);
    uint word = cluster * MASK_WORDS + lane % MASK_WORDS;
    uint mask = cluster == NO_NODE ? 0 : filled_bits(word);
    if (FILTERED && cluster != NO_NODE) {
        mask &= passing[word];
    }
    Extent extent = no_extent();
    if (SKIPS_SCATTERED) {
        uint slot = min(first_slot(cluster, lane), page.count - 1);
        Node first = gather(extent_of_box(slot / CLUSTER_SIZE, slot), lane);
        GroupMemoryBarrierWithGroupSync();
        if (length(first.half_size) > SCATTERED * length(refit.half_size)) {
            extent = extent_around(refit.center, refit.half_size, first.box_reach, countbits(mask));
            mask = 0;
        }
    }
    if (CENTER_UNITS > 0 && !OWN_SIZES && !CODED_SIZES && ROTATION != OWN_ROTATIONS) {
        if (mask != 0) {
            extent = extent_of_codes(cluster, first_slot(cluster, lane), mask);
        }
        mask = 0;
    }
    for (uint slot = first_slot(cluster, lane); mask != 0; mask >>= 1, slot += MASK_WORDS) {
        if ((mask & 1) != 0) {
            extent = merge(extent, extent_of_box(cluster, slot));
        }
    }
    Node node = gather(extent, lane);
    if (cluster != NO_NODE && lane % MASK_WORDS == 0) {
        clusters[cluster] = node;
    }
}

[numthreads(THREADS, 1, 1)]
void cs_coarse(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint cluster = node_of(group, lane);
    if (cluster == NO_NODE) {
        return;
    }
    Node node = clusters[cluster];
    uint slot = first_slot(cluster, lane);
    uint word = mask_word(slot);
    for (uint part = 0; part < 2; part++) {
        uint3 words[4];
        [unroll] for (uint i = 0; i < 4; i++) {
            words[i] = 0;
            for (uint shift = 0; shift < 32; shift += 8) {
                words[i] |= coarse_center(node, center_in(cluster, slot)) << shift;
                slot += MASK_WORDS;
            }
        }
        [unroll] for (uint axis = 0; axis < 3; axis++) {
            coarse[coarse_place(word, axis, part)] = uint4(words[0][axis], words[1][axis], words[2][axis], words[3][axis]);
        }
    }
}

[numthreads(THREADS, 1, 1)]
void cs_groups(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint parent = node_of(group, lane);
    uint end = parent == NO_NODE ? 0 : min((parent + 1) * GROUP_CLUSTERS, (page.count + CLUSTER_SIZE - 1) / CLUSTER_SIZE);
    Extent extent = no_extent();
    for (uint cluster = parent * GROUP_CLUSTERS + lane % MASK_WORDS; cluster < end; cluster += MASK_WORDS) {
        Node child = clusters[cluster];
        if (child.count > 0) {
            extent = merge(extent, extent_around(child.center, child.half_size, child.box_reach, child.count));
        }
    }
    Node node = gather(extent, lane);
    if (parent != NO_NODE && lane % MASK_WORDS == 0) {
        groups[parent] = node;
    }
}
