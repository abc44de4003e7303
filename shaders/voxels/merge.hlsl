// Blends the voxels that `integrate.hlsl` has listed for several layers, in the order in which each ray meets them.
//
// Where layers that absorb overlap, their densities add up, and each gives light in proportion to its own.
#include "common/dispatch.hlsli"
#include "voxels/haze.hlsli"

static const uint MERGE_SIDE = 8;
static const float NEVER = 1e37;

[[vk::binding(0, 1)]] RWStructuredBuffer<Stretch> lists;
[[vk::binding(1, 1)]] RWTexture2D<float4> output;
// The depth of the point that receives the haze's shadow.
[[vk::binding(2, 1)]] RWTexture2D<uint> receivers;

struct MergeConstants {
    uint2 first_pixel;
    // The distance from the eye that the lists count from.
    float start;
    uint _padding;
    ListShape shape;
};
[[vk::push_constant]] ConstantBuffer<MergeConstants> merge;

// What the lists hold at one time.
struct Mixture {
    float density;
    float3 glow;
    // When that changes.
    float until;
    // The first list whose sheet is due, if any is.
    uint sheet;
};

uint head_of(uint2 in_tile, uint list) {
    return entry_index(merge.shape, in_tile, list, 0);
}

float3 color_of(Stretch stretch) {
    return f16tof32(uint3(stretch.first_word, stretch.first_word >> 16, stretch.second_word));
}

Stretch next_of(uint2 in_tile, uint list) {
    Stretch head = lists[head_of(in_tile, list)];
    Stretch next = lists[entry_index(merge.shape, in_tile, list, min(head.second_word + 1, head.first_word))];
    next.enter = head.second_word < head.first_word ? next.enter : NEVER;
    return next;
}

// This also drops the stretches that end at that time.
Mixture mixture_at(uint2 in_tile, float now) {
    Mixture mixture = {0, (float3)0, NEVER, merge.shape.count};
    for (uint list = 0; list < merge.shape.count; list++) {
        Stretch next = next_of(in_tile, list);
        [loop] while (next.enter <= now && next.strength > 0 && !(next.leave > now)) {
            lists[head_of(in_tile, list)].second_word++;
            next = next_of(in_tile, list);
        }
        if (next.enter > now) {
            mixture.until = min(mixture.until, next.enter);
        } else if (next.strength > 0) {
            mixture.density += next.strength;
            mixture.glow += next.strength * color_of(next);
            mixture.until = min(mixture.until, next.leave);
        } else {
            mixture.sheet = min(mixture.sheet, list);
        }
    }
    return mixture;
}

[numthreads(MERGE_SIDE, MERGE_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    uint2 pixel = merge.first_pixel + thread.xy;
    if (any(pixel >= frame.size)) {
        return;
    }
    Haze haze = (Haze)0;
    Tally tally = (Tally)0;
    if (PEELING) {
        tally = tallies[tally_index(pixel)];
    } else {
        haze = resume_haze(output[pixel], pixel, asuint(merge.start));
    }
    for (float now = 0; now < NEVER && (PEELING ? !is_done(tally) : haze.through >= FAINTEST);) {
        Mixture mixture = mixture_at(thread.xy, now);
        if (mixture.sheet < merge.shape.count) {
            Stretch sheet = next_of(thread.xy, mixture.sheet);
            lists[head_of(thread.xy, mixture.sheet)].second_word++;
            if (PEELING) {
                uint3 key = uint3(asuint(sheet.leave), sheet.first_word, sheet.second_word);
                count_voxel(tally, surface_key(pixel), -sheet.strength, key);
            } else {
                blend(haze, color_of(sheet), 1 + sheet.strength, now);
            }
        } else {
            if (mixture.density > 0) {
                blend(haze, mixture.glow / mixture.density, passing(mixture.density, now, mixture.until), now);
            }
            now = mixture.until;
        }
    }
    for (uint list = 0; list < merge.shape.count; list++) {
        lists[head_of(thread.xy, list)] = (Stretch)0;
    }
    if (PEELING) {
        tallies[tally_index(pixel)] = tally;
        return;
    }
    output[pixel] = stored_haze(haze);
    if (RECEIVES && haze.receiver >= 0) {
        receivers[pixel] = asuint(depth_at(frame.world, merge.start + haze.receiver, frame.world.orthographic != 0));
    }
}

// Precedes all blending.
[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_clear(uint3 thread : SV_DispatchThreadID) {
    if (all(thread.xy < frame.size)) {
        output[thread.xy] = 0;
        receivers[thread.xy] = 0;
    }
}
