// Lists the clusters whose boxes a phase must look at.
#include "boxes/grain.hlsli"

static const uint THREADS = 128;

[[vk::constant_id(6)]] const uint PHASE = 0;
// Whether the page has coarse centres.
[[vk::constant_id(7)]] const bool SIFTS = false;

// For `cull_boxes`, and for `sift`.
groupshared uint listed[2];
groupshared uint first_entry[2];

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

// Brings the cluster's history up to date. Returns whether to list it, and in `seen` what `cull_boxes` must know.
bool cull(uint cluster, out uint seen, out bool is_sifted, out bool is_shell) {
    bool is_early = PHASE == PHASE_EARLY || PHASE == PHASE_FROZEN;
    seen = SEEN_WHOLE;
    is_sifted = false;
    is_shell = false;
    if (PHASE >= PHASE_EARLY) {
        seen = seen_clusters[cluster];
    }
    if (PHASE == PHASE_GUESSED ? seen != GUESSED : is_early && seen == UNSEEN) {
        return false;
    }

    bool visible = false;
    bool whole = false;
    if (is_visible(node_footprint(groups[cluster / GROUP_CLUSTERS]))) {
        Node node = clusters[cluster];
        Footprint footprint = node_footprint(node);
        visible = is_visible(footprint);
        if (visible && (PHASE != PHASE_LATE || seen != SEEN_WHOLE)) {
            if (SIFTS) {
                is_sifted = all(grain_of(node).radius < work.sifted_below);
            }
            is_shell = HOLLOW && node.shell > BURIED && is_sealed(node);
            float diagonal = pixels_across(page.view, 2 * length(node.box_reach), footprint.depth);
            whole = is_sifted || diagonal < (is_shell ? work.whole_shell_below : work.whole_below);
        }
    }

    if (PHASE == PHASE_EARLY || PHASE == PHASE_GUESSED) {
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

[numthreads(THREADS, 1, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    if (lane < 2) {
        listed[lane] = 0;
    }
    GroupMemoryBarrierWithGroupSync();

    uint cluster = thread.x;
    uint seen = UNSEEN;
    uint entry = 0;
    bool wanted = false;
    bool is_sifted = false;
    bool is_shell = false;
    if (cluster * CLUSTER_SIZE < page.count) {
        wanted = cull(cluster, seen, is_sifted, is_shell);
    }
    if (wanted) {
        InterlockedAdd(listed[is_sifted ? 1 : 0], 1, entry);
    }
    GroupMemoryBarrierWithGroupSync();

    if (lane < 2 && listed[lane % 2] > 0) {
        InterlockedAdd(counters[work.counts + (lane == 0 ? CLUSTERS : SIFTED)], listed[lane], first_entry[lane]);
    }
    GroupMemoryBarrierWithGroupSync();
    if (wanted && is_sifted) {
        cluster_list[last_cluster() - first_entry[1] - entry] = cluster;
    } else if (wanted) {
        cluster_list[first_entry[0] + entry] = cluster << ENTRY_BITS | seen | (is_shell ? SHELL_ONLY : 0);
    }
}
