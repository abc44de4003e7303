// How the threads of a dispatch share the listed boxes. A tiny box gets one thread. Larger ones get a team each, so that
// no thread keeps its neighbours waiting.
#ifndef JOBS_HLSLI
#define JOBS_HLSLI

#include "boxes/work.hlsli"

// One thread's share of one box.
struct Job {
    bool is_large;
    // In `visible_boxes` if the box is large, and otherwise in `splat_list`.
    uint place;
    // What the list holds there.
    uint entry;
    uint team_shift;
    uint member;
};

// The largest boxes come first, since they take longest and hide most: the huge and the large, if they are not the
// rasterizer's, then the middling, then the tiny.
bool find_job(uint thread, bool takes_large, out Job job) {
    uint2 large = takes_large ? uint2(counters[work.counts + HUGE], counters[work.counts + LARGE]) : (uint2)0;
    uint2 shifts = takes_large ? teams_of(large, work.large_threads, work.least_large_shift) : (uint2)0;
    uint huge_end = large.x << shifts.x;
    uint large_end = huge_end + (large.y << shifts.y);
    uint middling_end = large_end + (counters[work.counts + MIDDLING] << work.team_shift);
    bool has_job = thread < middling_end + counters[work.counts + TINY];
    bool is_huge = thread < huge_end;
    job.is_large = thread < large_end;
    bool is_middling = !job.is_large && thread < middling_end;
    job.team_shift = is_huge ? shifts.x : job.is_large ? shifts.y : is_middling ? work.team_shift : 0;
    uint index = thread - (is_huge ? 0 : job.is_large ? huge_end : is_middling ? large_end : middling_end);
    job.member = index & ((1u << job.team_shift) - 1);
    index >>= job.team_shift;
    job.place = is_huge || is_middling ? page.count - 1 - index : index;
    job.entry = 0;
    if (takes_large && job.is_large) {
        job.entry = visible_boxes[job.place];
    } else if (has_job) {
        job.entry = splat_list[job.place];
    }
    return has_job;
}

#endif
