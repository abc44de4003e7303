// The phases of a frame, the lists that each fills, and how workgroups divide them.
#ifndef LISTS_HLSLI
#define LISTS_HLSLI

// Without occlusion culling there is one phase: everything, or all that is in the frustum.
static const uint PHASE_EVERYTHING = 0;
static const uint PHASE_FRUSTUM = 1;
// What was visible last frame, and then the rest, tested against the pyramid.
static const uint PHASE_EARLY = 2;
static const uint PHASE_LATE = 3;
// The early phase alone, leaving the history as it is.
static const uint PHASE_FROZEN = 4;
// With no history, the early phase draws what was guessed to be at the front.
static const uint PHASE_GUESSED = 5;

// A phase's counts.
static const uint TINY = 0;
static const uint MIDDLING = 1;
static const uint LARGE = 2;
static const uint HUGE = 3;
static const uint CLUSTERS = 4;
static const uint DISPUTED = 5;
static const uint SIFTED = 6;
// Clusters that the pyramid hides.
static const uint OCCLUDED = 7;
// The workgroups of `cull_boxes` that have counted their boxes. The last writes the three words of the splat's dispatch.
static const uint COUNTED_GROUPS = 8;
static const uint SPLAT_DISPATCH = 9;
// Buffers come in steps of four words.
static const uint COUNTS_PER_PHASE = 12;

static const uint CULL_THREADS = 128;
// A workgroup of `sift` takes so many clusters in each of its rounds.
static const uint SIFT_CLUSTERS = 16;
static const uint MAX_SIFT_ROUNDS = 3;
static const uint SPLAT_THREADS = 64;
// One team cannot be given more: a thread's loop must stay short, and lavapipe ends it at 65,535 rounds.
static const uint MAX_SPLAT_PIXELS = 131072;
// The boxes of the static index buffer: all that 16-bit indices reach.
static const uint BATCH_BOXES = 8192;
static const uint BOX_INDICES = 18;

// Where large boxes are drawn in compute, those with more pixels than this are listed apart. In teams of the same size as
// the rest, a few of them would keep the whole GPU waiting.
static const uint LARGE_PIXELS = 65536;
// The largest teams for a huge box and a large one, as powers of 2. More threads would spend their time in reading it.
static const uint MOST_HUGE_SHIFT = 14;
static const uint MOST_LARGE_SHIFT = 8;

// Boxes share about `threads` threads. Each gets 2 to the power that this gives.
uint team_shift_of(uint boxes, uint threads, uint least_shift, uint most_shift) {
    uint shift = clamp(firstbithigh(max(threads / max(boxes, 1), 1)), least_shift, max(least_shift, most_shift));
    // A dispatch must hold them all.
    return min(shift, firstbithigh((1u << 28) / max(boxes, 1)));
}

// Those powers for so many huge boxes and large ones.
uint2 teams_of(uint2 boxes, uint threads, uint least_shift) {
    return uint2(
        team_shift_of(boxes.x, threads, least_shift, MOST_HUGE_SHIFT),
        team_shift_of(boxes.y, threads, least_shift, MOST_LARGE_SHIFT));
}

// A workgroup waits for memory several times before it reaches a box, and again to list it. So once clusters are enough to
// keep about `threads` threads busy, each thread takes more boxes. In `cull_boxes`, a cluster gets 2 to this power of them.
uint cull_shift_of(uint clusters, uint threads) {
    return team_shift_of(clusters, threads, 3, 6);
}

// There is a workgroup even for no clusters, to write the splat's dispatch.
uint cull_groups_of(uint clusters, uint threads) {
    return max(((clusters << cull_shift_of(clusters, threads)) + CULL_THREADS - 1) / CULL_THREADS, 1);
}

uint sift_rounds_of(uint clusters, uint threads) {
    return clamp(clusters * 8 / threads, 1, MAX_SIFT_ROUNDS);
}

#endif
