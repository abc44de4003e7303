// Sorts a page's boxes into clusters as `render/boxes/sort.rs` does, by cutting parts into slabs of equal count.
//
// One round cuts every part at once, with one counting sort of the whole page. Each part has the bins of its own
// clusters, so its boxes stay among themselves. The bins are so thin that a cut needs no selection within one.
#include "boxes/clusters.hlsli"
#include "common/dispatch.hlsli"

static const uint THREADS = 128;
static const uint MAX_SLABS = 16;
static const uint SAMPLES = 64;
static const uint CLUSTER_BINS = 32;
// The bins of one part. More would fall out of the cache.
static const uint MAX_BINS = 262144;
// One workgroup adds up a block of so many counts. The totals of a whole page's blocks fit one more.
static const uint BLOCK_COUNTS = 4096;
// So many boxes of a cluster are looked at to tell whether it is crowded.
static const uint PROBES = 8;

// The words of `report`: whether another round is needed, the widest cluster on each axis, and a flag for each cluster.
static const uint UNFINISHED = 0;
static const uint SPANS = 1;
static const uint CROWDED = 4;

// Whether the numbers of marks stand for the coordinates.
[[vk::constant_id(1)]] const bool IS_MARKED = false;

struct Entry {
    float3 center;
    uint item;
};

// How the part that a cluster is in gets cut. A box's bin is its distance from `low` along `slope`.
struct Cutting {
    float3 low;
    uint first_bin;
    float3 slope;
    uint bins;
    // The first cluster and the end of the slab that this one will be in.
    uint2 slab;
    uint2 _padding;
};

[[vk::binding(0, 0)]] StructuredBuffer<Entry> entries;
// The entries again in a round, and at the end one of the page's streams.
[[vk::binding(1, 0)]] RWStructuredBuffer<uint4> moved;
[[vk::binding(2, 0)]] RWStructuredBuffer<Cutting> cuttings;
// Blocks of bins, and then the block of their totals.
[[vk::binding(3, 0)]] RWStructuredBuffer<uint> counts;
[[vk::binding(4, 0)]] RWStructuredBuffer<uint> report;

struct SortConstants {
    // The length of one unit of each coordinate.
    float3 units;
    uint count;
    // On a grid, the distance between sheets of equal coordinates.
    float3 gaps;
    uint blocks;
    // How many bits a code has for each axis, and how many units of 16 in all.
    uint4 code_bits;
    // The first block to add up, and the length of the stream to store.
    uint first_block;
    uint vectors;
    // How many marks each axis has.
    uint marks;
};
[[vk::push_constant]] ConstantBuffer<SortConstants> sort;

uint thread_of(uint3 group, uint lane) {
    return flat_group(group) * THREADS + lane;
}

uint cluster_count() {
    return (sort.count + CLUSTER_SIZE - 1) / CLUSTER_SIZE;
}

// The first slot and the number of boxes of some clusters.
uint2 slots_of(uint first, uint end) {
    return uint2(first * CLUSTER_SIZE, min(end * CLUSTER_SIZE, sort.count) - first * CLUSTER_SIZE);
}

// The first mark that is not below a coordinate. `counts` holds the marks, three to a step.
uint mark_of(float coordinate, uint axis) {
    uint low = 0;
    for (uint high = sort.marks - 1; low < high;) {
        uint middle = (low + high) / 2;
        bool is_below = asfloat(counts[3 * middle + axis]) < coordinate;
        low = is_below ? middle + 1 : low;
        high = is_below ? high : middle;
    }
    return low;
}

// Makes the first entries. `entries` holds the centres as the host sent them, three floats each.
[numthreads(THREADS, 1, 1)]
void cs_begin(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint item = thread_of(group, lane);
    if (item >= sort.count) {
        return;
    }
    uint3 center;
    [unroll] for (uint axis = 0; axis < 3; axis++) {
        Entry four = entries[(3 * item + axis) / 4];
        center[axis] = uint4(asuint(four.center), four.item)[(3 * item + axis) % 4];
        if (IS_MARKED) {
            center[axis] = asuint(float(mark_of(asfloat(center[axis]), axis)));
        }
    }
    moved[item] = uint4(center, item);
}

// So many slabs across the longest side that `parts` equal parts of a box can be about cubes. `others` are its other sides,
// as shares of that one.
uint slabs_for(float2 others, uint parts) {
    float share = 1.0 / parts;
    float edge = max(share, max(sqrt(share * others.x), pow(share * others.x * others.y, 1.0 / 3)));
    return min(clamp(uint(round(1 / edge)), 2, MAX_SLABS), parts);
}

// Every cluster of a part looks at the same boxes, so all come to the same cutting.
[numthreads(THREADS, 1, 1)]
void cs_plan(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint cluster = thread_of(group, lane);
    if (cluster >= cluster_count()) {
        return;
    }
    uint2 part = cuttings[cluster].slab;
    part.y = part.y == 0 ? cluster_count() : part.y;
    uint2 slots = slots_of(part.x, part.y);
    float3 low = entries[slots.x].center;
    float3 high = low;
    for (uint index = 1; index < SAMPLES; index++) {
        // Steps of the golden ratio do not fall into step with the rows of a grid.
        float3 center = entries[slots.x + min(uint(frac(index * 0.618034) * slots.y), slots.y - 1)].center;
        low = min(low, center);
        high = max(high, center);
    }
    float3 sides = (high - low) * sort.units;
    uint axis = sides.x >= max(sides.y, sides.z) ? 0 : sides.y >= sides.z ? 1 : 2;
    uint next = sides[(axis + 1) % 3] >= sides[(axis + 2) % 3] ? (axis + 1) % 3 : (axis + 2) % 3;

    // The bins reach beyond the sample, which misses the ends.
    float3 margin = 0.25 * (high - low) + 0.5 * sort.gaps + 1e-12;
    float3 size = high - low + 2 * margin;
    Cutting cutting;
    cutting.low = low - margin;
    cutting.first_bin = part.x * CLUSTER_BINS;
    cutting.bins = min((part.y - part.x) * CLUSTER_BINS, MAX_BINS);
    // The bins lean by one gap. So a cut within a sheet of a grid goes cleanly across it, and not by chance.
    float steepness = cutting.bins / size[axis];
    float lean = steepness * sort.gaps[axis] / size[next];
    uint3 axes = uint3(0, 1, 2);
    cutting.slope = steepness * float3(axes == axis) + lean * float3(axes == next);

    uint unit = part.y - part.x > GROUP_CLUSTERS ? GROUP_CLUSTERS : 1;
    uint parts = (part.y - part.x + unit - 1) / unit;
    uint slabs = slabs_for(float2(sides[next], sides[3 - axis - next]) / max(sides[axis], 1e-30), parts);
    uint slab = (((cluster - part.x) / unit + 1) * slabs - 1) / parts;
    cutting.slab = min(part.x + parts * uint2(slab, slab + 1) / slabs * unit, part.y);
    cutting._padding = 0;
    cuttings[cluster] = cutting;
    if (cutting.slab.y - cutting.slab.x > 1) {
        report[UNFINISHED] = 1;
    }
}

uint bin_of(uint slot) {
    Cutting cutting = cuttings[slot / CLUSTER_SIZE];
    // Counting and moving must agree to the bit.
    precise float3 terms = (entries[slot].center - cutting.low) * cutting.slope;
    precise float bin = terms.x + terms.y + terms.z;
    return cutting.first_bin + uint(clamp(bin, 0, cutting.bins - 1));
}

[numthreads(THREADS, 1, 1)]
void cs_count(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint slot = thread_of(group, lane);
    if (slot < sort.count) {
        InterlockedAdd(counts[bin_of(slot)], 1);
    }
}

groupshared uint sums[THREADS];

// Turns each count of a block into the sum of those before it. One workgroup for each block.
[numthreads(THREADS, 1, 1)]
void cs_add_up(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint block = sort.first_block + group.x;
    uint first = block * BLOCK_COUNTS + lane * (BLOCK_COUNTS / THREADS);
    uint sum = 0;
    for (uint i = 0; i < BLOCK_COUNTS / THREADS; i++) {
        sum += counts[first + i];
    }
    sums[lane] = sum;
    GroupMemoryBarrierWithGroupSync();
    sum = 0;
    for (uint other = 0; other < lane; other++) {
        sum += sums[other];
    }
    for (uint j = 0; j < BLOCK_COUNTS / THREADS; j++) {
        uint count = counts[first + j];
        counts[first + j] = sum;
        sum += count;
    }
    if (lane == THREADS - 1 && block < sort.blocks) {
        counts[sort.blocks * BLOCK_COUNTS + block] = sum;
    }
}

[numthreads(THREADS, 1, 1)]
void cs_move(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint slot = thread_of(group, lane);
    if (slot < sort.count) {
        uint bin = bin_of(slot);
        uint place;
        InterlockedAdd(counts[bin], 1, place);
        place += counts[sort.blocks * BLOCK_COUNTS + bin / BLOCK_COUNTS];
        moved[place] = uint4(asuint(entries[slot].center), entries[slot].item);
    }
}

// Finds each sorted cluster's lowest corner and its size, and whether many of its boxes have one centre.
[numthreads(THREADS, 1, 1)]
void cs_survey(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint cluster = thread_of(group, lane);
    if (cluster >= cluster_count()) {
        return;
    }
    uint2 slots = slots_of(cluster, cluster + 1);
    float3 low = entries[slots.x].center;
    float3 high = low;
    for (uint slot = slots.x + 1; slot < slots.x + slots.y; slot++) {
        low = min(low, entries[slot].center);
        high = max(high, entries[slot].center);
    }
    cuttings[cluster].low = low;
    [unroll] for (uint axis = 0; axis < 3; axis++) {
        InterlockedMax(report[SPANS + axis], uint(min(high[axis] - low[axis], 1e9)));
    }
    uint repeats = 0;
    for (uint probe = 1; probe < PROBES; probe++) {
        float3 center = entries[slots.x + probe * slots.y / PROBES].center;
        bool is_repeat = false;
        for (uint earlier = 0; earlier < probe; earlier++) {
            is_repeat = is_repeat || all(center == entries[slots.x + earlier * slots.y / PROBES].center);
        }
        repeats += is_repeat ? 1 : 0;
    }
    report[CROWDED + cluster] = slots.y >= PROBES && repeats >= PROBES / 4 ? 1 : 0;
}

// The last cluster is filled up with copies of the last box.
Entry entry_at(uint slot) {
    return entries[min(slot, sort.count - 1)];
}

// Unit number `part` of a code, as `render/boxes/codes.rs` lays it out. The coordinates are the numbers of marks.
uint code_unit(uint slot, uint part) {
    uint3 steps = uint3(entry_at(slot).center - cuttings[slot / CLUSTER_SIZE].low);
    int3 shifts = int3(0, sort.code_bits.x, sort.code_bits.x + sort.code_bits.y) - int(16 * part);
    uint3 bits = steps << uint3(clamp(shifts, 0, 16)) >> uint3(clamp(-shifts, 0, 31));
    return (bits.x | bits.y | bits.z) & 0xffff;
}

static const uint ITEMS = 0;
static const uint CENTERS = 1;
static const uint CODES = 2;
[[vk::constant_id(0)]] const uint STREAM = 0;

uint word_of_stream(uint word) {
    if (STREAM == ITEMS) {
        return entry_at(word).item;
    }
    if (STREAM == CENTERS) {
        return asuint(entry_at(word / 3).center[word % 3]);
    }
    uint bases = (3 * cluster_count() + 3) / 4 * 4;
    if (word < bases) {
        return uint(cuttings[min(word / 3, cluster_count() - 1)].low[word % 3]);
    }
    uint2 units = 2 * (word - bases) + uint2(0, 1);
    uint width = sort.code_bits.w;
    return code_unit(units.x / width, units.x % width) | code_unit(units.y / width, units.y % width) << 16;
}

// Writes one of the page's streams.
[numthreads(THREADS, 1, 1)]
void cs_store(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint place = thread_of(group, lane);
    if (place < sort.vectors) {
        uint4 words;
        [unroll] for (uint i = 0; i < 4; i++) {
            words[i] = word_of_stream(4 * place + i);
        }
        moved[place] = words;
    }
}
