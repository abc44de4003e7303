// Draws small boxes with no triangles: each pixel of a box's footprint casts its ray at the box.
//
// A tiny box gets one thread. A middling one gets a team, so that no thread keeps its neighbours waiting.
#include "boxes/settle.hlsli"
#include "boxes/work.hlsli"

// One pipeline serves both passes, unless the driver runs both sides of every branch and so pays for both passes in
// each. Only CPU drivers do, and they never fuse arithmetic in one pipeline and not in another.
static const uint EITHER_PASS = 0;
static const uint DEPTH_PASS = 1;
static const uint ID_PASS = 2;
[[vk::constant_id(6)]] const uint PASS = 0;

// Marks a list entry whose box may still win a pixel. The id pass skips all others.
static const uint SURVIVOR = 0x80000000u;

struct Hit {
    bool found;
    float depth;
    uint face;
};

Hit intersect(Box box, float2 screen) {
    Ray ray = view_ray(page.view, screen, ORTHOGRAPHIC);
    float3 center = into_box(box, box.center - ray.origin);
    float3 direction = into_box(box, ray.direction);
    // A ray parallel to a slab leans by too little to matter, which keeps 0 * infinity out of what follows.
    float3 backward = step(direction, 0);
    float3 slope = 1 / max(abs(direction), 1e-18);
    center *= 1 - 2 * backward;
    float3 enter = (center - box.half_size) * slope;
    float3 leave = (center + box.half_size) * slope;
    float distance = max(enter.x, max(enter.y, enter.z));

    Hit hit;
    hit.found = distance <= min(leave.x, min(leave.y, leave.z)) && distance > page.view.near;
    // Depth 0 is the background's.
    hit.depth = max(depth_at(page.view, distance, ORTHOGRAPHIC), 1e-37);
    uint3 faces = uint3(1, 3, 5) - uint3(backward);
    hit.face = distance == enter.x ? faces.x : distance == enter.y ? faces.y : faces.z;
    return hit;
}

[numthreads(SPLAT_THREADS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    // Teams come first, since they take longest.
    uint thread = flat_group(group) * SPLAT_THREADS + lane;
    uint team_threads = counters[work.counts + MIDDLING] << work.team_shift;
    if (thread >= team_threads + counters[work.counts + TINY]) {
        return;
    }
    bool in_team = thread < team_threads;
    uint team_size = in_team ? 1u << work.team_shift : 1;
    uint place = in_team ? page.count - 1 - (thread >> work.team_shift) : thread - team_threads;
    uint entry = splat_list[place];
    bool ids = PASS == EITHER_PASS ? work.settles_ids != 0 : PASS == ID_PASS;
    if (ids && entry < SURVIVOR) {
        return;
    }

    Box box = load_box(entry & ~SURVIVOR);
    Footprint footprint = box_footprint(box);
    uint2 extent = extent_of(footprint);
    uint pixels = is_empty(footprint) ? 0 : extent.x * extent.y;
    float rows_per_pixel = 1.0 / extent.x;
    bool survives = false;
    for (uint i = thread & (team_size - 1); i < pixels; i += team_size) {
        uint row = uint((i + 0.5) * rows_per_pixel);
        uint2 pixel = uint2(footprint.first) + uint2(i - row * extent.x, row);
        Hit hit = intersect(box, screen_of(pixel));
        if (hit.found) {
            survives = settle(pixel, hit.depth, box.item << FACE_BITS | hit.face, ids) || survives;
        }
    }
    if (survives && !ids) {
        splat_list[place] = entry | SURVIVOR;
    }
}
