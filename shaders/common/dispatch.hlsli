// Dispatches of more workgroups than one axis holds.
#ifndef DISPATCH_HLSLI
#define DISPATCH_HLSLI

// Workgroups are laid out in rows of this many. Those past the end of the work must return.
static const uint GROUPS_PER_ROW = 512;

uint flat_group(uint3 group_id) {
    return group_id.y * GROUPS_PER_ROW + group_id.x;
}

#endif
