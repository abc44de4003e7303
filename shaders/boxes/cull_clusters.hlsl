// Lists the clusters whose boxes a phase must look at. A workgroup takes one group of the hierarchy.
#include "boxes/work.hlsli"

[[vk::constant_id(6)]] const uint PHASE = 0;

groupshared uint listed;
groupshared uint first_entry;

bool is_visible(Footprint footprint) {
    if (PHASE == PHASE_EVERYTHING) {
        return true;
    }
    if (is_empty(footprint)) {
        return false;
    }
    if (PHASE == PHASE_LATE) {
        return !is_occluded(footprint);
    }
    return true;
}

bool has_tiny_boxes(Node node, Footprint footprint) {
    float3 size = 2 * node.box_reach;
    return pixels_across(page.view, max(size.x, max(size.y, size.z)), footprint.depth) < work.whole_below;
}

// Brings the cluster's history up to date. Returns whether to list it, and in `seen` what `cull_boxes` must know.
bool cull(uint cluster, out uint seen) {
    bool is_early = PHASE == PHASE_EARLY || PHASE == PHASE_FROZEN;
    seen = SEEN_WHOLE;
    if (PHASE >= PHASE_EARLY) {
        seen = seen_clusters[cluster];
    }
    if (is_early && seen == UNSEEN) {
        return false;
    }

    bool visible = false;
    bool whole = false;
    if (is_visible(node_footprint(groups[cluster / GROUP_CLUSTERS]))) {
        Node node = clusters[cluster];
        Footprint footprint = node_footprint(node);
        visible = is_visible(footprint);
        whole = has_tiny_boxes(node, footprint);
    }

    if (PHASE == PHASE_EARLY) {
        seen = !visible ? UNSEEN : whole ? SEEN_WHOLE : SEEN_IN_PART;
        seen_clusters[cluster] = seen;
    } else if (PHASE == PHASE_LATE) {
        uint now = visible ? max(seen, SEEN_IN_PART) : UNSEEN;
        if (now != seen) {
            seen_clusters[cluster] = now;
        }
        return visible && seen != SEEN_WHOLE;
    }
    return visible;
}

[numthreads(GROUP_CLUSTERS, 1, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    if (lane == 0) {
        listed = 0;
    }
    GroupMemoryBarrierWithGroupSync();

    uint cluster = thread.x;
    uint seen = UNSEEN;
    uint entry = 0;
    bool wanted = false;
    if (cluster * CLUSTER_SIZE < page.count) {
        wanted = cull(cluster, seen);
    }
    if (wanted) {
        InterlockedAdd(listed, 1, entry);
    }
    GroupMemoryBarrierWithGroupSync();

    if (lane == 0 && listed > 0) {
        InterlockedAdd(counters[work.counts + CLUSTERS], listed, first_entry);
    }
    GroupMemoryBarrierWithGroupSync();
    if (wanted) {
        cluster_list[first_entry + entry] = cluster << SEEN_BITS | seen;
    }
}
