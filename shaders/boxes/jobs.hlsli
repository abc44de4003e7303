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

// Large boxes come first, if they are not the rasterizer's, since they take longest. Then the middling, then the tiny.
bool find_job(uint thread, bool takes_large, out Job job) {
    uint large = takes_large ? counters[work.counts + LARGE] : 0;
    uint large_shift = takes_large ? large_team_shift(large, work.large_threads, work.least_large_shift) : 0;
    uint large_end = large << large_shift;
    uint middling_end = large_end + (counters[work.counts + MIDDLING] << work.team_shift);
    bool has_job = thread < middling_end + counters[work.counts + TINY];
    job.is_large = thread < large_end;
    job.team_shift = job.is_large ? large_shift : thread < middling_end ? work.team_shift : 0;
    uint index = thread - (job.is_large ? 0 : thread < middling_end ? large_end : middling_end);
    job.member = index & ((1u << job.team_shift) - 1);
    index >>= job.team_shift;
    job.place = !job.is_large && thread < middling_end ? page.count - 1 - index : index;
    job.entry = 0;
    if (takes_large && job.is_large) {
        job.entry = visible_boxes[job.place];
    } else if (has_job) {
        job.entry = splat_list[job.place];
    }
    return has_job;
}

#endif
