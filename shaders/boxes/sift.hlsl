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

static const uint MAX_CLUSTERS = MAX_SIFT_ROUNDS * SIFT_CLUSTERS;

// The workgroup's clusters. Working out the sieves of one takes as long as a thread's share of its boxes.
groupshared uint own_clusters[MAX_CLUSTERS];
groupshared FineSieve fine_sieves[MAX_CLUSTERS];
groupshared RoughSieve rough_sieves[MAX_CLUSTERS];
// For each word of their masks, the boxes that passed.
groupshared uint sifted[MAX_SIFT_ROUNDS * THREADS];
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

// The word that is `at` some place among those of the workgroup.
uint word_at(uint at) {
    return own_clusters[at / MASK_WORDS] * MASK_WORDS + at % MASK_WORDS;
}

// The boxes of that word that may cover a pixel centre.
uint sift(uint at) {
    uint word = word_at(at);
    uint3 quads[8];
    [unroll] for (uint part = 0; part < 2; part++) {
        uint4 x = coarse[coarse_place(word, 0, part)];
        uint4 y = coarse[coarse_place(word, 1, part)];
        uint4 z = coarse[coarse_place(word, 2, part)];
        [unroll] for (uint i = 0; i < 4; i++) {
            quads[4 * part + i] = uint3(x[i], y[i], z[i]);
        }
    }
    FineSieve fine = fine_sieves[at / MASK_WORDS];
    RoughSieve rough = rough_sieves[at / MASK_WORDS];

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
    uint share = sift_rounds_of(cluster_count, work.cull_threads) * SIFT_CLUSTERS;
    uint first = flat_group(group) * share;
    if (first >= cluster_count) {
        return;
    }
    uint words = min(share, cluster_count - first) * MASK_WORDS;
    if (lane * MASK_WORDS < words) {
        uint cluster = cluster_list[last_cluster() - first - lane];
        Grain grain = grain_of(clusters[cluster]);
        own_clusters[lane] = cluster;
        fine_sieves[lane] = fine_sieve(clusters[cluster], grain);
        rough_sieves[lane] = rough_sieve(clusters[cluster], grain);
        suspect_count = 0;
    }
    GroupMemoryBarrierWithGroupSync();

    uint count = 0;
    uint at = lane;
    if (at < words) {
        // With the test at the top, lavapipe would run one round more.
        do {
            uint found = filled_bits(word_at(at));
            if (FILTERED) {
                found &= passing[word_at(at)];
            }
            found &= sift(at);
            sifted[at] = found;
            count += countbits(found);
            at += THREADS;
        } while (at < words);
    }
    uint place = 0;
    if (count > 0) {
        InterlockedAdd(suspect_count, count, place);
    }
    GroupMemoryBarrierWithGroupSync();

    // Where many pass, all go to the splat.
    bool are_few = IN_STAGES && suspect_count <= share * MASK_WORDS;
    if (lane == 0 && !are_few) {
        InterlockedAdd(counters[work.counts + TINY], suspect_count, first_entry);
    }
    GroupMemoryBarrierWithGroupSync();
    for (at = lane; at < words; at += THREADS) {
        for (uint left = sifted[at]; left != 0; left &= left - 1) {
            uint slot = first_slot_of(word_at(at)) + firstbitlow(left) * MASK_WORDS;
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
