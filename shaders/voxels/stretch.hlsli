// What one voxel does to a ray, and the lists of those by which layers that overlap are put in order.
#ifndef STRETCH_HLSLI
#define STRETCH_HLSLI

#include "common/opacity.hlsli"

// Light that gets through to less than this could not change a byte of the picture.
static const float FAINTEST = 1e-4;
static const float LOG2_E = 1.442695;

struct Stretch {
    float enter;
    float leave;
    // A density, for each unit of those two. Or else, negated, the opacity of a *sheet* where the ray enters.
    float strength;
    // Its colour as halves. While peeling, its id words, and `leave` is its depth.
    uint first_word;
    uint second_word;
};

// The share of light that gets through a density from one time to another.
float passing(float density, float enter, float leave) {
    return exp2(-LOG2_E * density * (leave - enter));
}

// `may_absorb` and `may_be_sheet` spare the work for what a pass knows that it cannot meet.
float passing_stretch(Stretch stretch, bool may_absorb, bool may_be_sheet) {
    bool is_sheet = !may_absorb || (may_be_sheet && stretch.strength < 0);
    return is_sheet ? 1 + stretch.strength : passing(stretch.strength, stretch.enter, stretch.leave);
}

// Each pixel of a square tile has `count` lists. Entry 0 of each is its head, with its length and how many are taken.
struct ListShape {
    uint side;
    uint count;
    uint capacity;
};

// Neighbouring pixels lie together, as their threads do.
uint entry_index(ListShape shape, uint2 in_tile, uint list, uint entry) {
    return ((entry * shape.count + list) * shape.side + in_tile.y) * shape.side + in_tile.x;
}

#endif
