// Set 2 of culling and splatting: a page's hierarchy and history, and the work lists.
//
// Every list has room for its whole page, so none can overflow.
#ifndef WORK_HLSLI
#define WORK_HLSLI

#include "boxes/lists.hlsli"
#include "boxes/page.hlsli"
#include "common/dispatch.hlsli"
#include "common/footprint.hlsli"

// What is known of a cluster from the last frame, or from the early phase of this one.
static const uint UNSEEN = 0;
// The boxes that `seen_boxes` marks are drawn early.
static const uint SEEN_IN_PART = 1;
// All its boxes are drawn early, since they are too small to be worth testing one by one.
static const uint SEEN_WHOLE = 2;
// It is taken to be at the front, and is yet to be drawn.
static const uint GUESSED = 3;
// An entry of the cluster list is `cluster << ENTRY_BITS | what is known of it`, and this if only its shell can show.
static const uint SHELL_ONLY = 4;
static const uint ENTRY_BITS = 3;

// Whether the page's buried boxes are known, and are to be left out.
[[vk::constant_id(28)]] const bool HOLLOW = false;

[[vk::binding(0, 2)]] StructuredBuffer<Node> groups;
[[vk::binding(1, 2)]] StructuredBuffer<Node> clusters;
[[vk::binding(2, 2)]] StructuredBuffer<uint> passing;
[[vk::binding(3, 2)]] RWStructuredBuffer<uint> seen_clusters;
[[vk::binding(4, 2)]] RWStructuredBuffer<uint> seen_boxes;
[[vk::binding(5, 2)]] RWStructuredBuffer<uint> counters;
// Clusters for `cull_boxes` from the front, and for `sift` from the back.
[[vk::binding(6, 2)]] RWStructuredBuffer<uint> cluster_list;
// Slots: tiny boxes from the front, and middling ones from the back.
[[vk::binding(7, 2)]] RWStructuredBuffer<uint> splat_list;
// Slots: large boxes from the front, and huge ones from the back.
[[vk::binding(8, 2)]] RWStructuredBuffer<uint> visible_boxes;
[[vk::binding(9, 2)]] StructuredBuffer<uint> shell;

struct WorkConstants {
    // For each axis: a ray that moves less than this along it, for each unit of its length, can follow a crack in the grid.
    float3 crack_slopes;
    // Where this phase's counts start in `counters`.
    uint counts;
    // The most pixels in the footprint of a tiny box, and of a middling one.
    uint tiny_pixels;
    uint middling_pixels;
    // The threads that share a middling box are 2 to this power.
    uint team_shift;
    // Boxes whose diagonal is shorter than this many pixels are not tested one by one.
    float whole_below;
    // The same for those of a shell, which hide little of each other.
    float whole_shell_below;
    // Which of the splat's two passes this is.
    uint settles_ids;
    // Once this many large boxes are listed, the render passes are full. The splat then takes all that it can.
    uint large_room;
    // For `teams_of`.
    uint large_threads;
    uint least_large_shift;
    // A cluster is sifted if no box can lie further than this many pixels from its coarse centre.
    float sifted_below;
    // For `cull_shift_of`.
    uint cull_threads;
};
[[vk::push_constant]] ConstantBuffer<WorkConstants> work;

uint last_cluster() {
    return (page.count - 1) / CLUSTER_SIZE;
}

// Grown by more than rounding can move any box inside.
float3 grown(float3 center, float3 half_size) {
    return half_size + (BY_SPANS ? 8 : 2) * ROUNDING * dot(abs(center) + half_size, 1);
}

// Whether every ray to a buried box of a node enters one of that box's neighbours first. It need not if the near plane or a
// cut comes between them, or if it slips along a crack that rounding has left in the grid.
bool is_sealed(Node node) {
    float3 center = from_eye(node.center, 0);
    float3 around = grown(center, node.half_size + 4 * page.half_size);
    float4 middle = project(page.view, center);
    // Bounds that are turned inside out are removed by any plane that reaches them.
    bool is_open = removes_bounds(page.cuts, CUT_PLANES, from_pivot(page.cuts, node.center, 0), -around);
    if (ORTHOGRAPHIC) {
        // A ray right along a crack meets no box beside it, at any depth.
        float3 slopes = abs(normalize(page.view.forward));
        return !is_open && middle.z + dot(abs(page.view.to_z.xyz), around) < 1 && all(slopes >= work.crack_slopes || slopes < 1e-15);
    }
    float3 slopes = max(abs(center) - around, 0) / length(abs(center) + around);
    return !is_open && middle.w - dot(abs(page.view.to_w.xyz), around) > page.view.near && all(slopes >= work.crack_slopes);
}

Footprint node_footprint(Node node) {
    float3 center = from_eye(node.center, 0);
    Footprint footprint = aligned_footprint(page.view, center, grown(center, node.half_size), ORTHOGRAPHIC);
    if (node.count == 0 || removes_bounds(page.cuts, CUT_PLANES, from_pivot(page.cuts, node.center, 0), node.half_size)) {
        footprint.last = -1;
    }
    if (HOLLOW && node.shell == BURIED && is_sealed(node)) {
        footprint.last = -1;
    }
    return footprint;
}

Footprint box_footprint(Box box) {
    float3x3 edges = float3x3(box.axes[0] * box.half_size.x, box.axes[1] * box.half_size.y, box.axes[2] * box.half_size.z);
    return footprint_of(page.view, box.center, edges, ROTATION == UNROTATED, ORTHOGRAPHIC);
}

#endif
