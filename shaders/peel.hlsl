// The passes around one round of depth peeling, in which the surface gets the next item of each pixel.
#include "common/dispatch.hlsli"
#include "common/tally.hlsli"

[[vk::constant_id(0)]] const bool IS_FIRST = false;

// Holds UNFINISHED if any pixel needs another round. A driver that runs nothing is unlikely to leave that there.
static const uint UNFINISHED = 0x600d1e57;
[[vk::binding(0, 1)]] RWStructuredBuffer<uint> unfinished;

// Follows clearing. A pixel that is done gets the nearest depth, so culling drops all that lies behind it.
[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_begin(uint3 thread : SV_DispatchThreadID) {
    if (any(thread.xy >= frame.size)) {
        return;
    }
    if (IS_FIRST) {
        Tally tally = (Tally)0;
        tally.last = uint3(BEFORE_ALL, 1u << ON_TOP_BIT, 0);
        tally.through = 1;
        tallies[tally_index(thread.xy)] = tally;
    } else if (is_done(tallies[tally_index(thread.xy)])) {
        surface_depth[thread.xy] = asuint(1.0);
    }
    if (all(thread.xy == 0)) {
        unfinished[0] = 0;
    }
}

// Counts the item that the last round found, now that this one has told its opacity.
[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_count(uint3 thread : SV_DispatchThreadID) {
    if (any(thread.xy >= frame.size)) {
        return;
    }
    Tally tally = tallies[tally_index(thread.xy)];
    if (!is_done(tally)) {
        meet(tally, tally.last_opacity, tally.last);
        tallies[tally_index(thread.xy)] = tally;
    }
}

// Takes the surface's item for the last one. A box counts as opaque unless the next round says otherwise.
[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_end(uint3 thread : SV_DispatchThreadID) {
    if (any(thread.xy >= frame.size)) {
        return;
    }
    Tally tally = tallies[tally_index(thread.xy)];
    tally.last = uint3(surface_depth[thread.xy], surface_page[thread.xy], surface_item[thread.xy]);
    tally.last_opacity = told_opacity(thread.xy);
    tally.through = tally.last.y == 0 ? 0 : tally.through;
    tallies[tally_index(thread.xy)] = tally;
    if (!is_done(tally)) {
        unfinished[0] = UNFINISHED;
    }
}

// Leaves the chosen items in the surface, to be read as a frame's are.
[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_show(uint3 thread : SV_DispatchThreadID) {
    if (all(thread.xy < frame.size)) {
        uint3 chosen = tallies[tally_index(thread.xy)].chosen;
        surface_depth[thread.xy] = chosen.x;
        surface_page[thread.xy] = chosen.y;
        surface_item[thread.xy] = chosen.z;
    }
}
