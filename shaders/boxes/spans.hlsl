// Draws boxes of every size row by row, from their outlines. It takes the place of the splat and the rasterizer in the
// views that need it: `boxes/outline.hlsli` says which. It also stands in for the rasterizer where a layer is cut
// or lets light through.
#include "boxes/cut.hlsli"
#include "boxes/jobs.hlsli"
#include "boxes/outline.hlsli"
#include "boxes/settle.hlsli"
#include "boxes/veil.hlsli"

// The threads of a team take rows in turn. If there are more threads than this, they share each row too.
static const uint TEAM_ROWS_SHIFT = 5;

[numthreads(SPLAT_THREADS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    Job job;
    if (!find_job(flat_group(group) * SPLAT_THREADS + lane, true, job)) {
        return;
    }
    Box box = load_box(job.entry);
    Footprint footprint = box_footprint(box);
    Outline outline = outline_of(job.entry, box, BY_SPANS && is_translucent(box.item));
    CutBox cut = cut_box(job.entry);
    Veil veil = veil_of_box(job.entry, box);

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
