// How full a node of translucent voxels is, in one word of the guide.
#ifndef FULLNESS_HLSLI
#define FULLNESS_HLSLI

// Whether a cell below the node is empty or hidden by a filter, and whether a whole leaf is missing.
static const uint HAS_HOLES = 1;
static const uint HAS_GAPS = 2;
// The bits from this one on count the leaves that are not clear.
static const uint CROSSED_LEAF = 4;
// With so many in 64 of those, stepping through the rest costs less than skipping them.
static const uint DENSE_LEAVES = 40;

uint joined_fullness(uint one, uint other) {
    return ((one & ~(HAS_HOLES | HAS_GAPS)) + other) | (one & (HAS_HOLES | HAS_GAPS));
}

// Whether a node whose children are 1 << shift cells wide is a brick or a chunk to cross cell by cell.
bool is_dense(uint fullness, uint shift) {
    return shift <= 4 && (fullness & HAS_GAPS) == 0 && fullness >= DENSE_LEAVES * CROSSED_LEAF * (shift == 4 ? 64 : 1);
}

#endif
