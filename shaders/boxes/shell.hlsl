// Finds the *buried* boxes of a grid: those whose 26 neighbours are all there. The others are its *shell*.
//
// A ray enters a neighbour before a buried box, so culling can drop those with no test of depth. `is_sealed` in
// `boxes/work.hlsli` has the exceptions. A cluster gets MASK_WORDS threads, one for each word of its mask.
#include "boxes/page.hlsli"
#include "common/dispatch.hlsli"

static const uint THREADS = 64;
// The masks of the shell are numbered from this. The first word of all counts them.
static const uint FIRST_MASK = 2;
// A cluster that spans more rows of cells than this is looked at box by box.
static const uint MAX_ROWS = 1024;

[[vk::binding(0, 2)]] RWStructuredBuffer<Node> groups;
[[vk::binding(1, 2)]] RWStructuredBuffer<Node> clusters;
[[vk::binding(2, 2)]] StructuredBuffer<uint> passing;
// A bit for each cell, with X running fastest. The outermost cells are empty.
[[vk::binding(3, 2)]] RWStructuredBuffer<uint> cells;
// For each cluster that is buried in part, a mask of its other boxes.
[[vk::binding(4, 2)]] RWStructuredBuffer<uint> shell;

struct GridConstants {
    // The centre of the first cell that may hold a box.
    float3 start;
    // A cluster that finds no room for its mask counts as unburied.
    uint mask_room;
    uint3 size;
};
[[vk::push_constant]] ConstantBuffer<GridConstants> grid;

// What the threads of each cluster have found.
static const uint HAS_HOLE = 1;
static const uint HAS_SHELL = 2;
static const uint HAS_BURIED = 4;
groupshared uint findings[THREADS / MASK_WORDS];
groupshared uint masks[THREADS / MASK_WORDS];

// Far from the origin, rounding can grow a node's bounds beyond the grid.
uint3 cell_of(float3 center) {
    return uint3(clamp((center - grid.start) / (2 * page.half_size) + 1.5, 1, float3(grid.size - 2)));
}

uint bit_of(uint3 cell) {
    return (cell.z * grid.size.y + cell.y) * grid.size.x + cell.x;
}

// Whether there are boxes in all cells from `first` to `last`, and around them. It looks at every `step`-th row from `row`.
// With the cells at both ends, a row must fit a word.
bool is_enclosed(uint3 first, uint3 last, uint row, uint step) {
    uint3 size = last - first + 3;
    uint holes = 0;
    do {
        uint bit = bit_of(first - 1 + uint3(0, row % size.y, row / size.y));
        holes = ~(cells[bit / 32] >> (bit % 32) | cells[bit / 32 + 1] << 1 << (31 - bit % 32)) << (32 - size.x);
        row += step;
    } while (holes == 0 && row < size.y * size.z);
    return holes == 0;
}

// The boxes of a word that pass the look.
uint shown_bits(uint word) {
    if (first_slot_of(word) >= page.count) {
        return 0;
    }
    if (FILTERED) {
        return filled_bits(word) & passing[word];
    }
    return filled_bits(word);
}

[numthreads(THREADS, 1, 1)]
void cs_mark(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint word = flat_group(group) * THREADS + lane;
    uint cluster = word / MASK_WORDS;
    for (uint left = shown_bits(word); left != 0; left &= left - 1) {
        uint bit = bit_of(cell_of(center_in(cluster, first_slot_of(word) + firstbitlow(left) * MASK_WORDS)));
        InterlockedOr(cells[bit / 32], 1u << (bit % 32));
    }
    if (word % (GROUP_CLUSTERS * MASK_WORDS) == 0 && first_slot_of(word) < page.count) {
        groups[cluster / GROUP_CLUSTERS].shell = BURIED;
    }
}

[numthreads(THREADS, 1, 1)]
void cs_bury(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint word = flat_group(group) * THREADS + lane;
    uint cluster = word / MASK_WORDS;
    uint team = lane / MASK_WORDS;
    bool exists = cluster * CLUSTER_SIZE < page.count;
    bool leads = exists && lane % MASK_WORDS == 0;
    findings[team] = 0;
    GroupMemoryBarrierWithGroupSync();

    // Most clusters of a solid are buried as a whole.
    Node node = clusters[exists ? cluster : 0];
    uint3 first = cell_of(node.center - node.half_size + page.half_size);
    uint3 last = cell_of(node.center + node.half_size - page.half_size);
    uint3 size = last - first + 3;
    bool is_whole = node.count > 0 && size.x <= 32 && max(size.y, size.z) <= MAX_ROWS && size.y * size.z <= MAX_ROWS;
    if (is_whole) {
        is_whole = is_enclosed(first, last, lane % MASK_WORDS, MASK_WORDS);
    }
    InterlockedOr(findings[team], is_whole ? 0 : HAS_HOLE);
    GroupMemoryBarrierWithGroupSync();

    uint shown = (findings[team] & HAS_HOLE) != 0 ? shown_bits(word) : 0;
    uint outer = 0;
    for (uint left = shown; left != 0; left &= left - 1) {
        uint3 cell = cell_of(center_in(cluster, first_slot_of(word) + firstbitlow(left) * MASK_WORDS));
        outer |= is_enclosed(cell, cell, 0, 1) ? 0 : 1u << firstbitlow(left);
    }
    InterlockedOr(findings[team], (outer != 0 ? HAS_SHELL : 0) | (outer != shown ? HAS_BURIED : 0));
    GroupMemoryBarrierWithGroupSync();

    if (leads) {
        uint mask = (findings[team] & HAS_SHELL) != 0 ? UNBURIED : BURIED;
        if (mask == UNBURIED && (findings[team] & HAS_BURIED) != 0) {
            InterlockedAdd(shell[0], 1, mask);
            mask = FIRST_MASK + mask < grid.mask_room ? FIRST_MASK + mask : UNBURIED;
        }
        masks[team] = mask;
        clusters[cluster].shell = mask;
        if (mask != BURIED) {
            groups[cluster / GROUP_CLUSTERS].shell = UNBURIED;
        }
    }
    GroupMemoryBarrierWithGroupSync();
    if (exists && masks[team] >= FIRST_MASK) {
        shell[masks[team] * MASK_WORDS + lane % MASK_WORDS] = outer;
    }
}
