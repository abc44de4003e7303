// Finds, for each pixel, a time before which its ray meets no voxel. `trace.hlsl` starts from there.
//
// Through thin dust a ray takes a hundred steps, while a voxel covers a pixel or two. So here each voxel goes to its
// pixels. It is a little larger than it should be, and the walk that follows has the last word.
//
// A workgroup takes the place of one chunk, and a thread that of one brick.
#include "common/dispatch.hlsli"
#include "voxels/family.hlsli"
#include "voxels/locate.hlsli"
#include "voxels/tracer.hlsli"

// Where voxels look large, STRIDE by STRIDE workgroups share a chunk. Each takes every STRIDE-th row and column.
[[vk::constant_id(4)]] const uint STRIDE = 1;

// A brick with more voxels than this stands for them, as one box.
static const uint MOST_VOXELS = 128;
// What a box is grown by: so many cells, and this share of its distance. It outweighs the walk's rounding.
static const float GROWTH = 1e-4;
static const float GROWTH_SHARE = 5e-7;
static const float PIXEL_SLACK = 1.0 / 32;

// A point that the ray at the screen position s passes at the time t is at `to_screen` = s * (1 + widening * t), and
// `to_time` = t.
static float2x3 to_screen;
static float3 to_time;
static float widening;
// The first pixel that is this thread's.
static int2 phase;

void invert_rays() {
    float3 right = slab.spread * slab.across_x;
    float3 down = slab.spread * slab.across_y;
    float volume = dot(cross(right, down), slab.direction);
    to_screen = float2x3(cross(down, slab.direction) / volume, cross(slab.direction, right) / volume);
    to_time = cross(right, down) / volume;
    widening = slab.fan / slab.spread;
}

struct Cube {
    // Measured from the slab's origin.
    float3 middle;
    float reach;
};

Cube grown_cube(int3 corner, float side) {
    Cube cube;
    cube.middle = float3(corner - slab.base) + side / 2 - slab.origin;
    cube.reach = side / 2 + GROWTH + GROWTH_SHARE * dot(abs(cube.middle), 1);
    return cube;
}

// The first and the last pixel that may show a cube.
int4 pixels_of(Cube cube) {
    float time = dot(to_time, cube.middle);
    float2 times = time + float2(-cube.reach, cube.reach) * dot(abs(to_time), 1);
    float2 scales = 1 / (1 + widening * max(times, 0));
    // Measured from the ray of a guess, the cube's extent is linear, and so is easy to bound.
    float2 guess = clamp(mul(to_screen, cube.middle) * scales.y, -frame.half_size, frame.half_size);
    float2 miss = mul(to_screen, cube.middle) - guess * (1 + widening * time);
    float3 per_x = to_screen[0] - guess.x * widening * to_time;
    float3 per_y = to_screen[1] - guess.y * widening * to_time;
    float2 extent = cube.reach * float2(dot(abs(per_x), 1), dot(abs(per_y), 1));
    float2 low = guess + min((miss - extent) * scales.x, (miss - extent) * scales.y) - PIXEL_SLACK;
    float2 high = guess + max((miss + extent) * scales.x, (miss + extent) * scales.y) + PIXEL_SLACK;
    int2 first = int2(clamp(ceil(low + frame.half_size - 0.5), 0, float2(frame.size)));
    int2 last = int2(clamp(floor(high + frame.half_size - 0.5), -1, float2(frame.size) - 1));
    return times.y >= 0 && times.x <= slab.length ? int4(first, last) : int4(0, 0, -1, -1);
}

void announce(Cube cube) {
    int4 pixels = pixels_of(cube);
    pixels.xy += (phase - pixels.xy) & (STRIDE - 1);
    int2 pixel = pixels.xy;
    [loop] while (all(pixel <= pixels.zw)) {
        float2 screen = screen_of(pixel);
        float3 across = screen.x * slab.across_x + screen.y * slab.across_y;
        float3 direction = slab.direction + slab.fan * across;
        float3 ahead = (cube.middle - slab.spread * across) * (step(0, direction) * 2 - 1);
        float3 entries = (ahead - cube.reach) / nonzero_size(direction);
        float3 exits = (ahead + cube.reach) / nonzero_size(direction);
        float entry = max(max(entries.x, entries.y), max(entries.z, 0));
        if (entry <= min(exits.x, min(exits.y, exits.z))) {
            // The bits of floats that have no sign order as they do.
            InterlockedMin(starts[pixel_index(pixel)], asuint(entry) & 0x7fffffff);
        }
        pixel = pixel.x + int(STRIDE) <= pixels.z ? pixel + int2(STRIDE, 0) : int2(pixels.x, pixel.y + STRIDE);
    }
}

[numthreads(64, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint slot : SV_GroupIndex) {
    uint3 chunks = (page.high >> 6) - (page.low >> 6) + 1;
    uint number = flat_group(group) / (STRIDE * STRIDE);
    phase = uint2(flat_group(group), flat_group(group) / STRIDE) % STRIDE;
    uint3 chunk = uint3(number % chunks.x, number / chunks.x % chunks.y, number / chunks.x / chunks.y);
    int3 corner = (page.low & ~63) + 64 * int3(min(chunk, chunks - 1)) + 16 * child_position(slot);
    invert_rays();
    int4 pixels = pixels_of(grown_cube(corner, 16));
    if (chunk.z >= chunks.z || any(pixels.xy > pixels.zw)) {
        return;
    }
    Place place = locate(corner);
    uint2 leaves = place.has_brick ? place.brick.mask : (uint2)0;
    uint count = 0;
    for (uint rank = 0; rank < child_count(leaves); rank++) {
        count += child_count(shown_voxels(place.brick.link + rank * LEAF_WORDS));
    }

    bool is_crowded = count > MOST_VOXELS;
    uint leaf = place.brick.link;
    int3 leaf_corner = 0;
    uint2 voxels = 0;
    for (uint left = is_crowded ? 1 : count; left > 0; left--) {
        [loop] while (all(voxels == 0)) {
            leaf_corner = corner + 4 * lowest_child(leaves);
            leaves ^= lowest_bit(leaves);
            voxels = shown_voxels(leaf);
            leaf += LEAF_WORDS;
        }
        int3 cell = leaf_corner + lowest_child(voxels);
        voxels ^= lowest_bit(voxels);
        if (is_crowded || (is_in_range(cell) && is_in_turned_clip(cell))) {
            announce(grown_cube(is_crowded ? corner : cell, is_crowded ? 16 : 1));
        }
    }
}
