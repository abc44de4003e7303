// Follows the pass that draws large boxes once: turns its claims into items, and lists the boxes to be drawn again.
#include "boxes/claim.hlsli"
#include "boxes/work.hlsli"

// A box whose footprint has more tiles than this is drawn again without a look at them.
static const uint MAX_SEARCHED_TILES = 4096;

// A claim holds if its box is at the pixel's depth. Otherwise a further fragment wrote it after the nearest one did.
[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_check(uint3 thread : SV_DispatchThreadID) {
    uint2 pixel = thread.xy;
    if (any(pixel >= frame.size)) {
        return;
    }
    if (surface_page[pixel] != page.word) {
        return;
    }
    uint claim = surface_item[pixel];
    if (claim < CLAIMED) {
        return;
    }
    uint slot = min((claim - CLAIMED) >> FACE_BITS, page.count - 1);
    uint face = claim % (1u << FACE_BITS);
    Box box = load_box(slot);
    bool holds = asuint(face_depth(front_planes(slot, box), box.axes, face, pixel)) == surface_depth[pixel];
    surface_item[pixel] = holds ? box.item << FACE_BITS | face : 0xffffffff;
    if (!holds) {
        dispute(pixel);
    }
}

bool is_disputed(Footprint footprint) {
    uint2 first = uint2(footprint.first) / DISPUTED_SIDE;
    uint2 tiles = uint2(footprint.last) / DISPUTED_SIDE - first + 1;
    bool found = tiles.x * tiles.y > MAX_SEARCHED_TILES;
    for (uint y = 0; y < tiles.y && !found; y++) {
        for (uint x = 0; x < tiles.x; x++) {
            found = found || pyramid[tile_index((first + uint2(x, y)) * DISPUTED_SIDE)] != 0;
        }
    }
    return found;
}

// The splat is done with its list, which takes these.
[numthreads(SPLAT_THREADS, 1, 1)]
void cs_list(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint entry = flat_group(group) * SPLAT_THREADS + lane;
    if (entry >= counters[work.counts + LARGE]) {
        return;
    }
    uint slot = visible_boxes[entry];
    Footprint footprint = box_footprint(load_box(slot));
    if (is_empty(footprint)) {
        return;
    }
    if (is_disputed(footprint)) {
        uint place;
        InterlockedAdd(counters[work.counts + DISPUTED], 1, place);
        splat_list[place] = slot;
    }
}
