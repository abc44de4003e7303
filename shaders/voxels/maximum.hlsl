// Shows the voxel of the greatest value on each pixel's ray: the nearest, if several have it.
//
// `output` holds the best so far: its bits, its depth, which is 0 if there is none, and its item word. `faces` has its
// page word.
#define OUTPUT uint4
#define RANKED

#include "common/dispatch.hlsli"
#include "voxels/cross.hlsli"

static bool is_found;
static bool is_new;
static uint2 best_rank;
static Crossing best;

void take_voxel(Crossing crossing) {
    uint2 rank = rank_of(table, crossing.bits);
    if (crossing.axis != NO_AXIS && (!is_found || outranks(rank, best_rank))) {
        is_found = true;
        is_new = true;
        best_rank = rank;
        best = crossing;
    }
}

bool wants_more() {
    return true;
}

bool wants_rank(uint rank) {
    return !is_found || rank > best_rank.y || (VALUED && VALUE_BYTES == 8 && rank == best_rank.y);
}

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    medium = media[0];
    uint2 pixel = slab.first_pixel + thread.xy;
    Walk walk = aim_through(pixel);
    if (!enter_page(walk) || any(pixel >= frame.size)) {
        return;
    }
    uint4 peak = output[pixel];
    is_found = peak.z != 0;
    is_new = false;
    best_rank = rank_of(table, peak.xy);
    best = (Crossing)0;
    cross_page(walk, lane);
    if (is_new) {
        uint2 words = id_words(best.cell);
        output[pixel] = uint4(best.bits, entry_depth(pixel, best.enter, best.axis), words.y);
        faces[pixel] = words.x;
    }
}
