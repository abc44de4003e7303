// Draws boxes of every size row by row, from their outlines. It takes the place of the splat and the rasterizer in the
// views that need it: `boxes/outline.hlsli` says which. It also stands in for the rasterizer where a layer is cut
// or lets light through.
#include "boxes/cut.hlsli"
#include "boxes/outline.hlsli"
#include "boxes/settle.hlsli"
#include "boxes/veil.hlsli"
#include "boxes/work.hlsli"

// The threads of a team take rows in turn. If there are more threads than this, they share each row too.
static const uint TEAM_ROWS_SHIFT = 5;

// One thread's share of one box.
struct Job {
    uint slot;
    uint team_shift;
    uint member;
};

// Large boxes come first, since they take longest. Then the middling ones, and then the tiny.
bool find_job(uint thread, out Job job) {
    uint large_shift = large_team_shift(counters[work.counts + LARGE], work.large_threads, work.least_large_shift);
    uint large_end = counters[work.counts + LARGE] << large_shift;
    uint middling_end = large_end + (counters[work.counts + MIDDLING] << work.team_shift);
    bool has_job = thread < middling_end + counters[work.counts + TINY];
    job.team_shift = thread < large_end ? large_shift : thread < middling_end ? work.team_shift : 0;
    uint place = thread - (thread < large_end ? 0 : thread < middling_end ? large_end : middling_end);
    job.member = place & ((1u << job.team_shift) - 1);
    place >>= job.team_shift;
    job.slot = 0;
    if (thread < large_end) {
        job.slot = visible_boxes[place];
    } else if (has_job) {
        job.slot = splat_list[thread < middling_end ? page.count - 1 - place : place];
    }
    return has_job;
}

[numthreads(SPLAT_THREADS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    Job job;
    if (!find_job(flat_group(group) * SPLAT_THREADS + lane, job)) {
        return;
    }
    Box box = load_box(job.slot);
    Footprint footprint = box_footprint(box);
    Outline outline = outline_of(job.slot, box);
    CutBox cut = cut_box(job.slot);
    Veil veil = veil_of_box(job.slot, box);

    uint column_shift = job.team_shift - min(job.team_shift, TEAM_ROWS_SHIFT);
    int column = job.member & ((1u << column_shift) - 1);
    int rows = 1 << (job.team_shift - column_shift);
    for (int y = footprint.first.y + (job.member >> column_shift); y <= footprint.last.y; y += rows) {
        int2 span = covered_pixels(outline, y);
        for (int x = max(span.x, footprint.first.x) + column; x <= min(span.y, footprint.last.x); x += 1 << column_shift) {
            float3 distances = entry_distances(outline, uint2(x, y));
            float distance = greatest(distances);
            uint face = distance == distances.z ? outline.faces.z : distance == distances.y ? outline.faces.y : outline.faces.x;
            bool enters = distance > page.view.near;
            if (CUT) {
                enters = enters_cut_box(cut, uint2(x, y), distance, face);
            }
            if (VEIL != 0 && enters) {
                enters = shows_at(veil, box, cut, uint2(x, y), distance, face);
            }
            if (enters) {
                settle(uint2(x, y), entry_depth(distance), box.item << FACE_BITS | face, work.settles_ids != 0);
            }
        }
    }
}
