// Reads the boxes of the listed clusters, drops those that cover no pixel centre or are hidden, and sorts the rest by
// their size on screen into the lists of the splat and of the hardware draw.
//
// This pass can touch every box, so it reads only the centre until a box may matter.
#include "boxes/cut.hlsli"
#include "boxes/veil.hlsli"
#include "boxes/work.hlsli"

[[vk::constant_id(6)]] const bool LATE = false;
// Whether the render passes have room for fewer boxes than the page has.
[[vk::constant_id(7)]] const bool RATIONED = false;
// Whether large boxes are drawn in compute, where the huge ones are listed apart.
[[vk::constant_id(12)]] const bool LISTS_HUGE = false;

static const uint CLUSTER_THREADS = 64;
static const uint THREAD_BOXES = CLUSTER_SIZE / CLUSTER_THREADS;
// The paths are TINY, MIDDLING, LARGE and HUGE. A box that takes none either misses every pixel or is hidden.
static const uint PATHS = 4;
static const uint MISSES = 4;
static const uint HIDDEN = 5;

groupshared uint listed[PATHS];
groupshared uint large_so_far;
groupshared uint first_entry[PATHS];
groupshared uint hidden_boxes[CULL_CLUSTERS * MASK_WORDS];

bool is_listed(uint path) {
    return path != HUGE || LISTS_HUGE;
}

// While the render passes have room, the choice between the lists depends only on the box and the camera.
uint path_of(uint slot, float3 stored_center, float3 box_reach) {
    float3 center = from_eye(stored_center, 0);
    if (is_left_out(slot, center, box_reach)) {
        return MISSES;
    }
    Footprint footprint;
    if (ROTATION == UNROTATED && !OWN_SIZES && !RESIDUALS && !BY_SPANS) {
        footprint = aligned_footprint(page.view, center, page.half_size + ROUNDING * (abs(center) + page.half_size), ORTHOGRAPHIC);
    } else {
        footprint = aligned_footprint(page.view, center, grown(center, box_reach), ORTHOGRAPHIC);
        // Of a single pixel, the splat finds out sooner than a second look here would.
        if (!is_empty(footprint) && any(footprint.last > footprint.first)) {
            footprint = box_footprint(load_box(slot));
        }
    }
    if (is_empty(footprint)) {
        return MISSES;
    }
    if (LATE) {
        if (is_occluded(footprint)) {
            return HIDDEN;
        }
    }
    if (CUT) {
        if (is_cut_away(slot)) {
            return MISSES;
        }
    }
    uint2 extent = extent_of(footprint);
    uint pixels = extent.x * extent.y;
    uint middling_pixels = work.middling_pixels;
    if (RATIONED) {
        middling_pixels = large_so_far < work.large_room ? middling_pixels : MAX_SPLAT_PIXELS;
    }
    uint large = LISTS_HUGE && pixels > LARGE_PIXELS ? HUGE : LARGE;
    return pixels > middling_pixels ? large : pixels > work.tiny_pixels ? MIDDLING : TINY;
}

[numthreads(CLUSTER_THREADS * CULL_CLUSTERS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint cluster_count = counters[work.counts + CLUSTERS];
    if (flat_group(group) * CULL_CLUSTERS >= cluster_count) {
        return;
    }
    if (lane < CULL_CLUSTERS * MASK_WORDS) {
        listed[lane % PATHS] = 0;
        hidden_boxes[lane] = 0;
    }
    if (RATIONED && lane == 0) {
        InterlockedAdd(counters[work.counts + LARGE], 0, large_so_far);
    }
    uint entry_index = flat_group(group) * CULL_CLUSTERS + lane / CLUSTER_THREADS;
    bool has_cluster = entry_index < cluster_count;
    uint entry = cluster_list[min(entry_index, cluster_count - 1)];
    uint seen = entry & ((1u << SEEN_BITS) - 1);
    uint first_slot = (entry >> SEEN_BITS) * CLUSTER_SIZE + lane % CLUSTER_THREADS;

    // All loads go out before any is needed. The stream is padded to whole clusters.
    float3 stored[THREAD_BOXES];
    [unroll] for (uint i = 0; i < THREAD_BOXES; i++) {
        stored[i] = center_in(entry >> SEEN_BITS, first_slot + i * CLUSTER_THREADS);
    }
    float3 box_reach = clusters[entry >> SEEN_BITS].box_reach;

    // A thread's boxes share one word of each mask.
    uint word = mask_word(first_slot);
    uint considered = has_cluster ? 0xffffffff : 0;
    if (FILTERED) {
        considered &= passing[word];
    }
    uint drawn_early = seen == SEEN_WHOLE ? 0xffffffff : 0;
    if (seen == SEEN_IN_PART) {
        drawn_early = seen_boxes[word];
    }
    if (!LATE) {
        considered &= drawn_early;
    }
    GroupMemoryBarrierWithGroupSync();

    // The thread's boxes that take each path, as bits of its word.
    uint4 taken = 0;
    uint hidden = 0;
    [unroll] for (uint j = 0; j < THREAD_BOXES; j++) {
        uint slot = first_slot + j * CLUSTER_THREADS;
        uint path = MISSES;
        if ((considered & mask_bit(slot)) != 0 && slot < page.count) {
            path = path_of(slot, stored[j], box_reach);
        }
        taken |= path == uint4(TINY, MIDDLING, LARGE, HUGE) ? (uint4)mask_bit(slot) : (uint4)0;
        hidden |= path == HIDDEN ? mask_bit(slot) : 0;
    }
    if (LATE) {
        taken &= ~drawn_early;
    }

    uint places[PATHS];
    [unroll] for (uint counted = 0; counted < PATHS; counted++) {
        places[counted] = 0;
        if (is_listed(counted) && taken[counted] != 0) {
            InterlockedAdd(listed[counted], countbits(taken[counted]), places[counted]);
        }
    }
    uint shared_word = lane / CLUSTER_THREADS * MASK_WORDS + lane % MASK_WORDS;
    if (LATE && hidden != 0) {
        InterlockedOr(hidden_boxes[shared_word], hidden);
    }
    GroupMemoryBarrierWithGroupSync();

    if (lane < PATHS) {
        uint count = listed[lane];
        if (count > 0) {
            InterlockedAdd(counters[work.counts + lane], count, first_entry[lane]);
        }
    }
    if (LATE && has_cluster && lane % CLUSTER_THREADS < MASK_WORDS) {
        seen_boxes[word] = ~hidden_boxes[shared_word];
    }
    GroupMemoryBarrierWithGroupSync();

    [unroll] for (uint path = 0; path < PATHS; path++) {
        uint boxes = taken[path];
        if (!is_listed(path) || boxes == 0) {
            continue;
        }
        uint place = first_entry[path] + places[path];
        // With the test at the top, lavapipe would run one round more.
        do {
            uint slot = (entry >> SEEN_BITS) * CLUSTER_SIZE + lane % MASK_WORDS + firstbitlow(boxes) * MASK_WORDS;
            uint at = path == TINY || path == LARGE ? place : page.count - 1 - place;
            if (path >= LARGE) {
                visible_boxes[at] = slot;
            } else {
                splat_list[at] = slot;
            }
            place++;
            boxes &= boxes - 1;
        } while (boxes != 0);
    }
}
