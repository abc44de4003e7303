// Turns the counts of a phase's lists into indirect dispatches and draws.
#include "boxes/lists.hlsli"
#include "common/dispatch.hlsli"
#include "common/draw_command.hlsli"

static const uint THREADS = 64;
// Places in `dispatches`.
static const uint CULL_DISPATCH = 0;
static const uint SIFT_DISPATCH = 1;
static const uint CHECK_DISPATCH = 2;
static const uint LIST_DISPATCH = 3;
static const uint DISPATCHES = 4;

[[vk::constant_id(0)]] const bool DRAW_COUNT = false;

[[vk::binding(0, 0)]] StructuredBuffer<uint> counters;
[[vk::binding(1, 0)]] RWStructuredBuffer<uint4> dispatches;
[[vk::binding(2, 0)]] RWStructuredBuffer<DrawCommand> draws;
// For each render pass: its number of draws or, with no draw count, the boxes of one instance and the last box.
[[vk::binding(3, 0)]] RWStructuredBuffer<uint> draw_counts;

struct CommandConstants {
    uint counts;
    // The large boxes are drawn in this many render passes, each of this many batches. The last takes all that remain.
    uint passes;
    uint pass_batches;
    uint page_batches;
    // The list that the draws are for: LARGE or DISPUTED.
    uint drawn;
    // For `cull_shift_of`.
    uint cull_threads;
    uint2 picture_size;
};
[[vk::push_constant]] ConstantBuffer<CommandConstants> phase;

DrawCommand draw_of(uint first_batch, uint boxes, uint instances) {
    DrawCommand draw = {boxes * BOX_INDICES, instances, 0, first_batch * BATCH_BOXES * 8, 0};
    return draw;
}

[numthreads(1, 1, 1)]
void cs_after_clusters() {
    uint culled = counters[phase.counts + CLUSTERS];
    uint sifted = counters[phase.counts + SIFTED];
    dispatches[CULL_DISPATCH] = dispatch_of(cull_groups_of(culled, phase.cull_threads), 1);
    dispatches[SIFT_DISPATCH] = dispatch_of(sifted, SIFT_CLUSTERS * sift_rounds_of(sifted, phase.cull_threads));
}

// One thread for each batch that the page could fill.
[numthreads(THREADS, 1, 1)]
void cs_after_boxes(uint3 thread : SV_DispatchThreadID) {
    uint batch = thread.x;
    uint large = counters[phase.counts + phase.drawn];
    if (batch == 0) {
        uint2 tiles = (phase.picture_size + uint2(TILE_WIDTH, TILE_HEIGHT) - 1) / uint2(TILE_WIDTH, TILE_HEIGHT);
        dispatches[CHECK_DISPATCH] = uint4(tiles, min(large, 1), 0);
        dispatches[LIST_DISPATCH] = dispatch_of(large, SPLAT_THREADS);
    }
    if (batch >= phase.page_batches) {
        return;
    }
    uint render_pass = min(batch / phase.pass_batches, phase.passes - 1);
    uint boxes_left = large - min(large, batch * BATCH_BOXES);
    if (DRAW_COUNT && boxes_left > 0) {
        draws[batch] = draw_of(batch, min(boxes_left, BATCH_BOXES), 1);
    }
    if (batch == render_pass * phase.pass_batches) {
        uint boxes = render_pass + 1 == phase.passes ? boxes_left : min(boxes_left, phase.pass_batches * BATCH_BOXES);
        if (DRAW_COUNT) {
            draw_counts[render_pass] = (boxes + BATCH_BOXES - 1) / BATCH_BOXES;
        } else {
            // One draw stands in for any number: its instances share the boxes equally.
            uint instances = (boxes + BATCH_BOXES - 1) / BATCH_BOXES;
            uint share = instances > 0 ? (boxes + instances - 1) / instances : 0;
            draws[render_pass] = draw_of(batch, share, instances);
            draw_counts[2 * render_pass] = share;
            draw_counts[2 * render_pass + 1] = batch * BATCH_BOXES + boxes - 1;
        }
    }
}
