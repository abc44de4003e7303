// A ray's walk from one empty box of cells to the next. It knows nothing of the tree that says which boxes are empty.
//
// The walk is in whole cells and only ever goes forward, across one face at a time. So rounding can bend it by a hair,
// but cannot make it skip a cell, slip between two or stand still. There is no epsilon and no limit on the steps.
#ifndef WALK_HLSLI
#define WALK_HLSLI

#include "voxels/page.hlsli"

// The rays from one depth to another. `render/voxels/slab.rs` says why they start close to what they may meet.
struct Slab {
    // The middle ray starts at base + origin.
    int3 base;
    // The distance from the eye at which the rays start.
    float start;
    float3 origin;
    // The distance for each unit of t.
    float unit;
    float3 direction;
    // The t at which the rays end.
    float length;
    // The sideways change for each pixel. `spread` of it is added to the origin, and `fan` of it to the direction.
    float3 across_x;
    float spread;
    float3 across_y;
    float fan;
    uint2 first_pixel;
    // The distance from where the rays start to the pivot of the cuts.
    float to_pivot;
    // The width of the patch, if the rays draw one.
    uint row_pixels;
};
[[vk::push_constant]] ConstantBuffer<Slab> slab;

// The cell that the ray starts in was not entered through any face, and so is not drawn.
static const uint NO_AXIS = 3;

// All of it is mirrored, so that the ray rises on every axis.
struct Walk {
    // Measured from the corner of cell `base`, which keeps the floats small.
    float3 origin;
    float3 direction;
    float3 inverse;
    int3 base;
    // All bits of the root's width on a mirrored axis: an exclusive or with this undoes the mirror.
    int3 flip;
    int3 cell;
    // When, and across which axis, the ray entered the cell.
    float t;
    uint axis;
    float end;
};

// What a walk has taken, for the statistics.
struct Work {
    uint loads;
    uint steps;
};

// When the ray meets the low faces of `cell`.
float3 times_at(Walk walk, int3 cell) {
    return (float3(cell - walk.base) - walk.origin) * walk.inverse;
}

int3 cell_at(Walk walk, float t) {
    return int3(floor(walk.origin + walk.direction * t)) + walk.base;
}

// The corners of the cells that may be shown.
int3 lowest_cell(Walk walk) {
    return min(page.low ^ walk.flip, page.high ^ walk.flip);
}

int3 highest_cell(Walk walk) {
    return max(page.low ^ walk.flip, page.high ^ walk.flip);
}

// Keeps a divisor from zero, of either sign. A ray this slow never reaches the next cell.
float3 nonzero_size(float3 value) {
    return max(abs(value), 1e-20);
}

// When the ray is within a cell of the turned clip box. It can enter no shown voxel at any other time.
float2 times_near_clip(float3 origin, float3 direction) {
    float3 speed = clip_distances(float4(direction, 0));
    float3 middle = -clip_distances(float4(origin, 1)) * (step(0, speed) * 2 - 1);
    float3 first = (middle - page.clip_reach.xyz - 1) / nonzero_size(speed);
    float3 last = (middle + page.clip_reach.xyz + 1) / nonzero_size(speed);
    return float2(max(first.x, max(first.y, first.z)), min(last.x, min(last.y, last.z)));
}

// Whether a voxel in the walk's cell is one to draw.
bool may_stop(Walk walk) {
    return walk.axis != NO_AXIS && is_in_turned_clip(walk.cell ^ walk.flip);
}

// The part of a ray that is in the page, from `origin` until the time `length`. It has no cell yet.
Walk aim(int3 base, float3 origin, float3 direction, float length) {
    Walk walk;
    int3 falls = -int3(direction < 0);
    walk.flip = falls & ((1 << page.shift) - 1);
    walk.origin = origin * float3(falls | 1);
    walk.base = base * (falls | 1) + (falls & (1 << page.shift));
    walk.direction = abs(direction);
    walk.inverse = 1 / nonzero_size(direction);
    walk.cell = 0;

    // A section may lie on a face of its one layer of cells. Rounding must not put it outside.
    int3 margin = CUT ? int3((page.flat_axis >> uint3(0, 1, 2)) & 1) : (int3)0;
    float3 entries = times_at(walk, lowest_cell(walk) - margin);
    float3 exits = times_at(walk, highest_cell(walk) + 1 + margin);
    float entry = max(entries.x, max(entries.y, entries.z));
    walk.t = max(entry, 0);
    walk.end = min(length, min(exits.x, min(exits.y, exits.z)));
    if (TURNED_CLIP) {
        float2 times = times_near_clip(float3(base) + origin, direction);
        walk.t = max(walk.t, times.x);
        walk.end = min(walk.end, times.y);
    }
    walk.axis = entry <= 0 || entry < walk.t ? NO_AXIS : entry == entries.x ? 0 : entry == entries.y ? 1 : 2;
    return walk;
}

// Keeps only what lies between the times at which the ray passes through cuts.
void cut_short(inout Walk walk, float2 times) {
    walk.axis = times.x > walk.t ? CUT_AXIS : walk.axis;
    walk.t = max(walk.t, times.x);
    walk.end = min(walk.end, times.y);
}

// When a pixel's ray enters and leaves what the cuts keep.
float2 kept_times(uint2 pixel) {
    Kept kept = kept_along(page.cuts, CUT_PLANES, screen_of(pixel));
    precise float2 times = (clamp(float2(kept.enter, kept.leave), -1e24, 1e24) + slab.to_pivot) / slab.unit;
    return float2(times.x, kept.enter <= kept.leave ? times.y : -1);
}

// A pixel's ray in the slab.
Walk aim_through(uint2 pixel) {
    float2 screen = screen_of(pixel);
    float3 across = screen.x * slab.across_x + screen.y * slab.across_y;
    Walk walk = aim(slab.base, slab.origin + slab.spread * across, slab.direction + slab.fan * across, slab.length);
    if (CUT) {
        cut_short(walk, kept_times(pixel));
    }
    return walk;
}

// Puts the ray in its first cell. Returns false if it has none.
bool enter_page(inout Walk walk) {
    walk.cell = cell_at(walk, min(walk.t, walk.end));
    // Exactly through an edge, a ray crosses the lower axis first, as it does on its way out of the page before.
    walk.cell -= int3(uint3(0, 1, 2) > walk.axis) & int3(times_at(walk, walk.cell) >= walk.t);
    walk.cell = clamp(walk.cell, lowest_cell(walk), highest_cell(walk));
    return walk.t <= walk.end;
}

// Ends a pixel's ray at what the pixel shows.
void stop_at_surface(inout Walk walk, uint2 pixel) {
    float nearest = asfloat(surface_depth[min(pixel, frame.size - 1)]);
    if (nearest > 0) {
        // A little beyond it, so that a tie is settled by the depths that are written.
        float distance = distance_at(page.view, nearest * (1 - 1e-6), page.view.orthographic != 0);
        walk.end = min(walk.end, (distance + 1e-6 * abs(distance) - slab.start) / slab.unit);
    }
}

// Puts a pixel's ray in its first cell of the page. Returns false if it has none in front of what the pixel shows.
// Up to the time `start`, it must meet no voxel.
bool begin_walk(uint2 pixel, float start, out Walk walk) {
    walk = aim_through(pixel);
    walk.axis = start > walk.t ? NO_AXIS : walk.axis;
    walk.t = max(walk.t, start);
    stop_at_surface(walk, pixel);
    return enter_page(walk) && all(pixel < frame.size);
}

// Moves to the cell where the ray leaves an empty box that reaches from its cell to `last`.
//
// Returns the highest bit that changed in a coordinate, which says how far up the tree the two cells have a parent.
uint leave_box(inout Walk walk, int3 last) {
    float3 exits = times_at(walk, last + 1);
    float exit = min(exits.x, min(exits.y, exits.z));
    walk.t = max(walk.t, exit);
    walk.axis = exit == exits.x ? 0 : exit == exits.y ? 1 : 2;

    int3 cell = clamp(cell_at(walk, walk.t), walk.cell, last);
    cell.x = walk.axis == 0 ? last.x + 1 : cell.x;
    cell.y = walk.axis == 1 ? last.y + 1 : cell.y;
    cell.z = walk.axis == 2 ? last.z + 1 : cell.z;
    int3 changed = cell ^ walk.cell;
    walk.cell = cell;
    return firstbithigh(uint(changed.x | changed.y | changed.z));
}

// The bits of the depth at which a pixel's ray enters a cell, at a time and across an axis.
uint entry_depth(uint2 pixel, float t, uint axis) {
    float distance = slab.start + t * slab.unit;
    if (CUT && axis == CUT_AXIS) {
        // As the other layers have it, so that their cut faces tie.
        distance = page.cuts.pivot + kept_along(page.cuts, CUT_PLANES, screen_of(pixel)).enter;
    }
    return asuint(depth_at(page.view, distance, page.view.orthographic != 0));
}

// The face through which the ray entered its cell, as `faces` holds it.
uint entry_face(Walk walk) {
    int flip = walk.axis == 0 ? walk.flip.x : walk.axis == 1 ? walk.flip.y : walk.flip.z;
    return walk.axis << 1 | (flip & 1);
}

// Gives the pixel to the voxel in the walk's cell, if it is the nearest so far.
void write_hit(uint2 pixel, Walk walk) {
    int3 cell = walk.cell ^ walk.flip;
    uint depth = entry_depth(pixel, walk.t, walk.axis);
    bool wins = is_in_front(pixel, depth, page.word);
    // Rounding can carry a ray past the last shown cell a moment before its end.
    if (wins && is_in_range(cell)) {
        surface_depth[pixel] = depth;
        write_cell(pixel, cell);
        faces[pixel] = entry_face(walk);
    }
}

#endif
