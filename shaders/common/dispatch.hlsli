// The shapes of dispatches, which `gpu::Commands` shares.
#ifndef DISPATCH_HLSLI
#define DISPATCH_HLSLI

// Workgroups are laid out in rows of this many. Those past the end of the work must return.
static const uint GROUPS_PER_ROW = 512;

uint flat_group(uint3 group_id) {
    return group_id.y * GROUPS_PER_ROW + group_id.x;
}

// The arguments of an indirect dispatch.
uint4 dispatch_of(uint items, uint per_group) {
    uint groups = (items + per_group - 1) / per_group;
    return uint4(min(groups, GROUPS_PER_ROW), (groups + GROUPS_PER_ROW - 1) / GROUPS_PER_ROW, 1, 0);
}

// The workgroup of a pass with a thread for each pixel. Short passes are bound by how fast workgroups start, so it is
// as large as every device allows.
static const uint TILE_WIDTH = 16;
static const uint TILE_HEIGHT = 8;

#endif
