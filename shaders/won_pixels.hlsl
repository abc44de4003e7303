// Lists the pixels that each page has won, by a counting sort. With many pages, resolving then visits each pixel once.
#include "common/dispatch.hlsli"
#include "common/frame.hlsli"
#include "common/won_pixels.hlsli"

// One thread takes so many pixels of a row, and counts those in a run with one atomic.
static const uint RUN_PIXELS = 16;

[[vk::constant_id(0)]] const bool WRITES = false;

[[vk::binding(0, 1)]] RWStructuredBuffer<uint> lists;

struct WonConstants {
    // One more than the last page's number.
    uint heads;
};
[[vk::push_constant]] ConstantBuffer<WonConstants> won;

// Counts the pixels of each page or, once they have their places, writes them.
[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_visit(uint3 thread : SV_DispatchThreadID) {
    uint first = thread.x * RUN_PIXELS;
    uint end = thread.y < frame.size.y ? min(first + RUN_PIXELS, frame.size.x) : 0;
    uint head = 0;
    for (uint x = first; x <= end; x++) {
        uint next = 0;
        if (x < end) {
            next = won_head(surface_page[uint2(x, thread.y)]);
        }
        if (next != head && head != 0) {
            uint place;
            InterlockedAdd(lists[head + (WRITES ? WON_END : WON_COUNT)], x - first, place);
            for (uint listed = first; WRITES && listed < x; listed++) {
                lists[place++] = thread.y * frame.size.x + listed;
            }
        }
        first = next != head ? x : first;
        head = next;
    }
}

[numthreads(1, 1, 1)]
void cs_place() {
    uint start = won.heads * WON_HEAD_WORDS;
    for (uint head = 0; head < won.heads * WON_HEAD_WORDS; head += WON_HEAD_WORDS) {
        uint count = lists[head + WON_COUNT];
        uint3 dispatch = dispatch_of(count, TILE_WIDTH * TILE_HEIGHT).xyz;
        lists[head] = dispatch.x;
        lists[head + 1] = dispatch.y;
        lists[head + 2] = dispatch.z;
        lists[head + WON_START] = start;
        lists[head + WON_END] = start;
        start += count;
    }
}
