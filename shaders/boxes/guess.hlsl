// Makes up a history when there is none, by taking every cluster for solid and keeping those at the front.
//
// What that draws has holes, as along silhouettes. So a second round does the same with the clusters that still show.
// The guess only orders the work. The late phase still tests all the rest, so a bad guess costs time and never a pixel.
#include "boxes/work.hlsli"

[[vk::constant_id(6)]] const bool SECOND_ROUND = false;

static const uint FLATTEN_SIDE = 8;

bool shows(Footprint footprint) {
    if (is_empty(footprint)) {
        return false;
    }
    if (SECOND_ROUND) {
        return !is_occluded(footprint);
    }
    return true;
}

// Whether a cluster is yet to be drawn, and may show.
bool is_candidate(uint cluster, out Node node, out Footprint footprint) {
    node = (Node)0;
    footprint = (Footprint)0;
    if (cluster * CLUSTER_SIZE >= page.count) {
        return false;
    }
    if (!shows(node_footprint(groups[cluster / GROUP_CLUSTERS]))) {
        return false;
    }
    if (seen_clusters[cluster] != UNSEEN) {
        return false;
    }
    node = clusters[cluster];
    footprint = node_footprint(node);
    return shows(footprint);
}

// Fills each cluster's footprint at the depth of its far side, on a spare level where that is a few texels across.
[numthreads(GROUP_CLUSTERS, 1, 1)]
void cs_draw(uint3 thread : SV_DispatchThreadID) {
    Node node;
    Footprint footprint;
    if (!is_candidate(thread.x, node, footprint)) {
        return;
    }
    // Beside the eye, a footprint says nothing of what is covered.
    if (footprint.depth > 1) {
        return;
    }
    float4 middle = project(page.view, from_eye(node.center, 0));
    float2 deepest = middle.zw + float2(-dot(abs(page.view.to_z.xyz), node.half_size), dot(abs(page.view.to_w.xyz), node.half_size));
    uint furthest = asuint(max(ORTHOGRAPHIC ? bend_depth(deepest.x) : deepest.x / deepest.y, 0));

    uint2 extent = extent_of(footprint);
    uint level = max(firstbithigh(max(extent.x, extent.y)), FINEST_SPARE_LEVEL + 3) - 3;
    uint side = 2u << level;
    // The texels whose middles are covered.
    uint2 first = (uint2(footprint.first) + side / 2) / side * side;
    for (uint y = first.y; y + side / 2 <= uint(footprint.last.y); y += side) {
        for (uint x = first.x; x + side / 2 <= uint(footprint.last.x); x += side) {
            uint index = spare_texel(level, uint2(x, y));
            if (pyramid[index] < furthest) {
                InterlockedMax(pyramid[index], furthest);
            }
        }
    }
}

// Brings what the coarser levels hold down to the finest.
[numthreads(FLATTEN_SIDE, FLATTEN_SIDE, 1)]
void cs_flatten(uint3 thread : SV_DispatchThreadID) {
    uint2 pixel = thread.xy << (FINEST_SPARE_LEVEL + 1);
    if (any(pixel >= frame.size)) {
        return;
    }
    uint nearest = 0;
    for (uint level = FINEST_SPARE_LEVEL; level < MAX_PYRAMID_LEVELS; level++) {
        nearest = max(nearest, pyramid[spare_texel(level, pixel)]);
    }
    pyramid[spare_texel(FINEST_SPARE_LEVEL, pixel)] = nearest;
}

// Keeps each cluster that, at one of some places where it may show, is not wholly behind another.
[numthreads(GROUP_CLUSTERS, 1, 1)]
void cs_keep(uint3 thread : SV_DispatchThreadID) {
    Node node;
    Footprint footprint;
    if (!is_candidate(thread.x, node, footprint)) {
        return;
    }
    uint nearest = asuint(max(footprint.depth, 0));
    for (uint i = 0; i < 16; i++) {
        uint2 pixel = uint2(footprint.first) + extent_of(footprint) * (2 * uint2(i % 4, i / 4) + 1) / 8;
        if (pyramid[spare_texel(FINEST_SPARE_LEVEL, pixel)] <= nearest) {
            seen_clusters[thread.x] = GUESSED;
            return;
        }
    }
}
