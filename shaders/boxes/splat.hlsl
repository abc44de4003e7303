// Draws small boxes with no triangles: each pixel of a box's footprint casts its ray at the box.
#include "boxes/cut.hlsli"
#include "boxes/faces.hlsli"
#include "boxes/jobs.hlsli"
#include "boxes/settle.hlsli"
#include "boxes/veil.hlsli"

// One pipeline serves both passes, unless the driver runs both sides of every branch and so pays for both passes in
// each. Only CPU drivers do, and they never fuse arithmetic in one pipeline and not in another.
static const uint EITHER_PASS = 0;
static const uint DEPTH_PASS = 1;
static const uint ID_PASS = 2;
[[vk::constant_id(6)]] const uint PASS = 0;
// Whether the large boxes are splatted too.
[[vk::constant_id(7)]] const bool TAKES_LARGE = false;

// Marks a list entry whose box may still win a pixel. The id pass skips all others.
static const uint SURVIVOR = 0x80000000u;

// Whether the ray enters the box beyond the near plane. A cut face may be beyond it though the box's own is not.
bool hits(Box box, Ray ray) {
    float2 stretch = stretch_in(into_box(box, box.center), box.half_size, ray);
    return stretch.x <= stretch.y && (CUT || stretch.x > page.view.near);
}

[numthreads(SPLAT_THREADS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    Job job;
    if (!find_job(flat_group(group) * SPLAT_THREADS + lane, TAKES_LARGE, job)) {
        return;
    }
    uint entry = job.entry;
    bool ids = PASS == EITHER_PASS ? work.settles_ids != 0 : PASS == ID_PASS;
    if (ids && entry < SURVIVOR) {
        return;
    }

    Box box = load_box(entry & ~SURVIVOR);
    Footprint footprint = box_footprint(box);
    uint2 extent = extent_of(footprint);
    uint pixels = extent.x * extent.y;
    if (is_empty(footprint) || job.member >= pixels) {
        return;
    }
    float3 planes = front_planes(entry & ~SURVIVOR, box);
    CutBox cut = cut_box(entry & ~SURVIVOR);
    Veil veil = veil_of_box(entry & ~SURVIVOR, box);
    // Reading it misses every cache, and the depth pass has no use for it.
    uint item = 0;
    if (ids) {
        item = item_of(entry & ~SURVIVOR);
    }
    float rows_per_pixel = 1.0 / extent.x;
    bool survives = false;
    for (uint i = job.member; i < pixels; i += 1u << job.team_shift) {
        uint row = uint((i + 0.5) * rows_per_pixel);
        if (TAKES_LARGE) {
            // Among millions of pixels, that can be one off.
            row += int(i - row * extent.x) < 0 ? -1 : i - row * extent.x >= extent.x ? 1 : 0;
        }
        uint2 pixel = uint2(footprint.first) + uint2(i - row * extent.x, row);
        // Most pixels of a team are hidden, which only a driver that skips branches gains from knowing.
        if (PASS == EITHER_PASS && job.team_shift > 0) {
            if (surface_depth[pixel] > asuint(footprint.depth)) {
                continue;
            }
        }
        Ray ray = ray_in_box(box.axes, pixel);
        if (hits(box, ray)) {
            float3 distances = plane_distances(planes, ray);
            float distance = greatest(distances);
            uint3 faces = uint3(0, 2, 4) + uint3(step(0, ray.direction));
            uint face = distance == distances.z ? faces.z : distance == distances.y ? faces.y : faces.x;
            if (CUT) {
                if (!enters_cut_box(cut, pixel, distance, face)) {
                    continue;
                }
            }
            if (VEIL != 0) {
                if (!shows_at(veil, box, cut, pixel, distance, face)) {
                    continue;
                }
            }
            survives = settle(pixel, entry_depth(distance), item << FACE_BITS | face, ids) || survives;
        }
    }
    if (TAKES_LARGE && survives && !ids && job.is_large) {
        visible_boxes[job.place] = entry | SURVIVOR;
    } else if (survives && !ids) {
        splat_list[job.place] = entry | SURVIVOR;
    }
}
