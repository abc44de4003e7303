// Lists for the splat those boxes that may cover a pixel centre, of clusters whose boxes are far smaller than a pixel.
//
// Nearly all cover none, and three bytes a box prove it. Only the rest have their exact centres read, so those can lie in
// main memory.
#include "boxes/faces.hlsli"
#include "boxes/sieves.hlsli"

// Whether the rough sieve comes before the fine one, and the exact centre after it. That pays only where threads skip
// the branches that they do not take.
[[vk::constant_id(6)]] const bool IN_STAGES = false;

[[vk::binding(0, 3)]] StructuredBuffer<uint4> coarse;

static const uint THREADS = SIFT_CLUSTERS * MASK_WORDS;

// For each thread and round: a word of a mask, and its boxes that passed the sieves.
groupshared uint2 sifted[MAX_SIFT_ROUNDS * THREADS];
// Those boxes again, as slots, if they are few enough.
groupshared uint suspect_count;
groupshared uint suspects[MAX_SIFT_ROUNDS * THREADS];
groupshared uint first_entry;

// A *quad* is the four boxes whose bytes share a word. A thread has eight.
uint3 load_quad(uint word, uint quad) {
    uint3 words;
    [unroll] for (uint axis = 0; axis < 3; axis++) {
        words[axis] = coarse[coarse_place(word, axis, quad / 4)][quad % 4];
    }
    return words;
}

// The boxes of one word of a cluster's mask that may cover a pixel centre.
uint sift(uint word) {
    uint3 quads[8];
    [unroll] for (uint part = 0; part < 2; part++) {
        uint4 x = coarse[coarse_place(word, 0, part)];
        uint4 y = coarse[coarse_place(word, 1, part)];
        uint4 z = coarse[coarse_place(word, 2, part)];
        [unroll] for (uint i = 0; i < 4; i++) {
            quads[4 * part + i] = uint3(x[i], y[i], z[i]);
        }
    }
    Node cluster = clusters[word / MASK_WORDS];
    Grain grain = grain_of(cluster);
    FineSieve fine = fine_sieve(cluster, grain);
    RoughSieve rough = rough_sieve(cluster, grain);

    uint found = 0;
    if (IN_STAGES && rough.is_of_use) {
        uint pairs = 0;
        [unroll] for (uint pair = 0; pair < 16; pair++) {
            pairs = (pairs >> 1) + passing_rough(rough, quads[pair / 2], pair % 2);
        }
        for (; pairs != 0; pairs &= pairs - 1) {
            uint bit = firstbitlow(pairs);
            uint quad = bit % 16 / 2;
            uint place = bit % 2 + bit / 16 * 2;
            found |= passes_fine(fine, load_quad(word, quad), place) ? 1u << (4 * quad + place) : 0;
        }
    } else {
        [unroll] for (uint box = 0; box < 32; box++) {
            found |= passes_fine(fine, quads[box / 4], box % 4) ? 1u << box : 0;
        }
    }
    return found;
}

// The same question of a box's exact centre.
bool may_be_hit(uint slot) {
    float3 center = from_eye(center_at(slot), 0);
    // Once for what the splat grows a box by, and once for the rounding of both tests.
    float3 half_size = grown(center, grown(center, clusters[slot / CLUSTER_SIZE].box_reach));
    Footprint footprint = aligned_footprint(page.view, center, half_size, ORTHOGRAPHIC);
    float2 stretch = stretch_in(center, half_size, view_ray(page.view, screen_of(uint2(footprint.first)), ORTHOGRAPHIC));
    return !is_empty(footprint) && (stretch.x <= stretch.y || any(footprint.last > footprint.first));
}

[numthreads(THREADS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint cluster_count = counters[work.counts + SIFTED];
    // One for each thread and round.
    uint words = sift_rounds_of(cluster_count, work.cull_threads) * THREADS;
    if (flat_group(group) * words / MASK_WORDS >= cluster_count) {
        return;
    }
    if (lane == 0) {
        suspect_count = 0;
    }
    GroupMemoryBarrierWithGroupSync();

    uint count = 0;
    uint at = lane;
    // With the test at the top, lavapipe would run one round more.
    do {
        uint entry = (flat_group(group) * words + at) / MASK_WORDS;
        uint word = cluster_list[last_cluster() - min(entry, cluster_count - 1)] * MASK_WORDS + lane % MASK_WORDS;
        uint found = entry < cluster_count ? filled_bits(word) : 0;
        if (FILTERED) {
            found &= passing[word];
        }
        found &= sift(word);
        sifted[at] = uint2(word, found);
        count += countbits(found);
        at += THREADS;
    } while (at < words);
    uint place = 0;
    if (count > 0) {
        InterlockedAdd(suspect_count, count, place);
    }
    GroupMemoryBarrierWithGroupSync();

    // Where many pass, all go to the splat.
    bool are_few = IN_STAGES && suspect_count <= words;
    if (lane == 0 && !are_few) {
        InterlockedAdd(counters[work.counts + TINY], suspect_count, first_entry);
    }
    GroupMemoryBarrierWithGroupSync();
    for (at = lane; at < words; at += THREADS) {
        for (uint2 left = sifted[at]; left.y != 0; left.y &= left.y - 1) {
            uint slot = first_slot_of(left.x) + firstbitlow(left.y) * MASK_WORDS;
            if (are_few) {
                suspects[place++] = slot;
            } else {
                splat_list[first_entry + place++] = slot;
            }
        }
    }
    GroupMemoryBarrierWithGroupSync();
    for (at = lane; are_few && at < suspect_count; at += THREADS) {
        if (may_be_hit(suspects[at])) {
            InterlockedAdd(counters[work.counts + TINY], 1, place);
            splat_list[place] = suspects[at];
        }
    }
}
