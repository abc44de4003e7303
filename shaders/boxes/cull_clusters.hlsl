// Lists the clusters whose boxes a phase must look at.
#include "boxes/grain.hlsli"

static const uint THREADS = 128;

[[vk::constant_id(6)]] const uint PHASE = 0;
// Whether the page has coarse centres.
[[vk::constant_id(7)]] const bool SIFTS = false;

// A cluster's fate is the name of the count that it adds to: CLUSTERS for `cull_boxes`, SIFTED for `sift`, or OCCLUDED.
static const uint UNCOUNTED = 0;
groupshared uint counts[OCCLUDED + 1];
groupshared uint first_entry[OCCLUDED + 1];

uint fate_of(Footprint footprint) {
    if (PHASE != PHASE_EVERYTHING && is_empty(footprint)) {
        return UNCOUNTED;
    }
    if (PHASE == PHASE_LATE) {
        return is_occluded(footprint) ? OCCLUDED : CLUSTERS;
    }
    return CLUSTERS;
}

// Brings the cluster's history up to date, and gives its fate. `notes` are what `cull_boxes` must know.
uint cull(uint cluster, out uint notes) {
    bool is_early = PHASE == PHASE_EARLY || PHASE == PHASE_FROZEN;
    uint seen = SEEN_WHOLE;
    notes = 0;
    if (PHASE >= PHASE_EARLY) {
        seen = seen_clusters[cluster];
    }
    if (PHASE == PHASE_GUESSED ? seen != GUESSED : is_early && seen == UNSEEN) {
        return UNCOUNTED;
    }

    bool is_drawn = PHASE == PHASE_LATE && seen == SEEN_WHOLE;
    bool is_sifted = false;
    bool whole = false;
    uint fate = fate_of(node_footprint(groups[cluster / GROUP_CLUSTERS]));
    if (fate == CLUSTERS) {
        Node node = clusters[cluster];
        Footprint footprint = node_footprint(node);
        fate = fate_of(footprint);
        if (fate == CLUSTERS && !is_drawn) {
            if (SIFTS) {
                is_sifted = all(grain_of(node).radius < work.sifted_below);
            }
            notes = HOLLOW && node.shell > BURIED && is_sealed(node) ? SHELL_ONLY : 0;
            float diagonal = pixels_across(page.view, 2 * length(node.box_reach), footprint.depth);
            whole = is_sifted || diagonal < (notes == SHELL_ONLY ? work.whole_shell_below : work.whole_below);
        }
    }

    if (PHASE == PHASE_LATE) {
        uint now = fate == CLUSTERS ? max(seen, SEEN_IN_PART) : UNSEEN;
        if (now != seen) {
            seen_clusters[cluster] = now;
        }
    } else if (PHASE != PHASE_EVERYTHING && PHASE != PHASE_FROZEN) {
        seen = fate != CLUSTERS ? UNSEEN : whole || PHASE == PHASE_FRUSTUM ? SEEN_WHOLE : SEEN_IN_PART;
        seen_clusters[cluster] = seen;
    }
    notes |= seen;
    return fate != CLUSTERS ? fate : is_drawn ? UNCOUNTED : is_sifted ? SIFTED : CLUSTERS;
}

[numthreads(THREADS, 1, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    if (lane <= OCCLUDED) {
        counts[lane] = 0;
    }
    GroupMemoryBarrierWithGroupSync();

    uint cluster = thread.x;
    uint fate = UNCOUNTED;
    uint notes = 0;
    uint entry = 0;
    if (cluster * CLUSTER_SIZE < page.count) {
        fate = cull(cluster, notes);
    }
    if (fate != UNCOUNTED) {
        InterlockedAdd(counts[fate], 1, entry);
    }
    GroupMemoryBarrierWithGroupSync();

    if (lane <= OCCLUDED && counts[min(lane, OCCLUDED)] > 0) {
        InterlockedAdd(counters[work.counts + lane], counts[lane], first_entry[lane]);
    }
    GroupMemoryBarrierWithGroupSync();
    if (fate == SIFTED) {
        cluster_list[last_cluster() - first_entry[SIFTED] - entry] = cluster;
    } else if (fate == CLUSTERS) {
        cluster_list[first_entry[CLUSTERS] + entry] = cluster << ENTRY_BITS | notes;
    }
}
