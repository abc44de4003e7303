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
// Whether threads skip the branches that they do not take. A CPU driver's do not.
[[vk::constant_id(14)]] const bool IN_STAGES = false;

// The paths are TINY, MIDDLING, LARGE and HUGE. A box that takes none either misses every pixel or is hidden.
static const uint PATHS = 4;
static const uint MISSES = 4;
static const uint HIDDEN = 5;

groupshared uint listed[PATHS];
groupshared uint large_so_far;
groupshared uint first_entry[PATHS];
groupshared uint hidden_boxes[CULL_THREADS];

bool is_listed(uint path) {
    return path != HUGE || LISTS_HUGE;
}

// While the render passes have room, the choice between the lists depends only on the box and the camera.
uint path_of(uint cluster, uint slot, float3 box_reach) {
    float3 center = from_eye(center_in(cluster, slot), 0);
    if (is_left_out(slot, center, box_reach)) {
        return MISSES;
    }
    Footprint footprint;
    if (ROTATION == UNROTATED && !OWN_SIZES && !RESIDUALS && !BY_SPANS) {
        footprint = aligned_footprint(page.view, center, page.half_size + ROUNDING * (abs(center) + page.half_size), ORTHOGRAPHIC);
    } else {
        footprint = aligned_footprint(page.view, center, grown(center, box_reach), ORTHOGRAPHIC);
        // Of a single pixel, the splat finds out sooner than a second look here would.
        if (!is_empty(footprint) && (!IN_STAGES || any(footprint.last > footprint.first))) {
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

// The last workgroup does this, which spares the frame a dispatch and a barrier. Only atomics see what the others counted.
void write_splat_dispatch() {
    DeviceMemoryBarrier();
    uint counts[PATHS];
    [unroll] for (uint path = 0; path < PATHS; path++) {
        InterlockedAdd(counters[work.counts + path], 0, counts[path]);
    }
    uint2 large = LISTS_HUGE ? uint2(counts[HUGE], counts[LARGE]) : (uint2)0;
    uint2 teams = large << teams_of(large, work.large_threads, work.least_large_shift);
    uint4 dispatch = dispatch_of(teams.x + teams.y + (counts[MIDDLING] << work.team_shift) + counts[TINY], SPLAT_THREADS);
    [unroll] for (uint axis = 0; axis < 3; axis++) {
        counters[work.counts + SPLAT_DISPATCH + axis] = dispatch[axis];
    }
}

[numthreads(CULL_THREADS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint cluster_count = counters[work.counts + CLUSTERS];
    uint shift = cull_shift_of(cluster_count, work.cull_threads);
    uint group_count = cull_groups_of(cluster_count, work.cull_threads);
    if (flat_group(group) >= group_count) {
        return;
    }
    hidden_boxes[lane] = 0;
    if (lane < PATHS) {
        listed[lane] = 0;
    }
    if (RATIONED && lane == 0) {
        InterlockedAdd(counters[work.counts + LARGE], 0, large_so_far);
    }
    uint entry_index = (flat_group(group) * CULL_THREADS + lane) >> shift;
    bool has_cluster = entry_index < cluster_count;
    uint entry = 0;
    if (has_cluster) {
        entry = cluster_list[entry_index];
    }
    uint cluster = entry >> ENTRY_BITS;
    uint seen = entry % SHELL_ONLY;
    float3 box_reach = clusters[cluster].box_reach;

    // A thread's boxes share one word of each mask. The threads of a word take its bits in turn.
    uint word = cluster * MASK_WORDS + lane % MASK_WORDS;
    uint word_threads = (1u << shift) / MASK_WORDS;
    uint turn = lane / MASK_WORDS & (word_threads - 1);
    uint considered = has_cluster ? filled_bits(word) & (0xffffffff / ((1u << word_threads) - 1) << turn) : 0;
    if (FILTERED) {
        considered &= passing[word];
    }
    if (HOLLOW && (entry & SHELL_ONLY) != 0) {
        considered &= shell[clusters[cluster].shell * MASK_WORDS + lane % MASK_WORDS];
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
    if (considered != 0) {
        // With the test at the top, lavapipe would run one round more.
        do {
            uint bit = considered & (0 - considered);
            uint path = path_of(cluster, first_slot_of(word) + firstbitlow(bit) * MASK_WORDS, box_reach);
            [branch] if (path != MISSES) {
                taken |= path == uint4(TINY, MIDDLING, LARGE, HUGE) ? (uint4)bit : (uint4)0;
                hidden |= path == HIDDEN ? bit : 0;
            }
            considered ^= bit;
        } while (considered != 0);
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
    uint shared_word = lane - turn * MASK_WORDS;
    if (LATE && hidden != 0) {
        InterlockedOr(hidden_boxes[shared_word], hidden);
    }
    GroupMemoryBarrierWithGroupSync();

    if (lane < PATHS && listed[lane % PATHS] > 0) {
        InterlockedAdd(counters[work.counts + lane], listed[lane], first_entry[lane]);
        DeviceMemoryBarrier();
    }
    if (LATE && has_cluster && turn == 0) {
        seen_boxes[word] = ~hidden_boxes[shared_word];
    }
    GroupMemoryBarrierWithGroupSync();

    [unroll] for (uint path = 0; path < PATHS; path++) {
        uint boxes = taken[path];
        if (!is_listed(path) || boxes == 0) {
            continue;
        }
        uint place = first_entry[path] + places[path];
        do {
            uint slot = first_slot_of(word) + firstbitlow(boxes) * MASK_WORDS;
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
    if (lane == 0) {
        uint earlier;
        InterlockedAdd(counters[work.counts + COUNTED_GROUPS], 1, earlier);
        if (earlier + 1 == group_count) {
            write_splat_dispatch();
        }
    }
}
