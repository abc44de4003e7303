// Set 1 of every box pass: one page of boxes.
//
// A box has two numbers within its page. Its *item* is its place in the caller's order, and its *slot* is its place
// after sorting into clusters. Only what culling reads for every box is stored by slot.
#ifndef PAGE_HLSLI
#define PAGE_HLSLI

#include "boxes/clusters.hlsli"
#include "common/cuts.hlsli"
#include "common/frame.hlsli"

// A mask has one bit for each slot.
static const uint MASK_WORDS = 8;
// The item word of the surface is `item << FACE_BITS | face`, and a face is `axis << 1 | negative`.
static const uint FACE_BITS = 3;
// Where a cut opens the box.
static const uint CUT_FACE = 6;
// The face of the line along a box.
static const uint LINE_FACE = 7;

static const uint UNROTATED = 0;
static const uint SHARED_ROTATION = 1;
static const uint OWN_ROTATIONS = 2;

// What the page holds, fixed when a pipeline is built so that no thread pays for a stream that is not there.
[[vk::constant_id(0)]] const bool ORTHOGRAPHIC = false;
[[vk::constant_id(1)]] const uint ROTATION = 0;
[[vk::constant_id(2)]] const bool OWN_SIZES = false;
[[vk::constant_id(3)]] const bool RESIDUALS = false;
[[vk::constant_id(4)]] const bool SORTED = false;
// Whether the look hides any boxes, so that the page has a mask of those that pass.
[[vk::constant_id(5)]] const bool FILTERED = false;
// Whether `boxes/spans.hlsl` draws the page. A `Box` then only bounds what is drawn, and is grown further.
[[vk::constant_id(10)]] const bool BY_SPANS = false;
// How many planes cut the layer.
[[vk::constant_id(11)]] const uint CUT_PLANES = 0;
// How the boxes let light through, as the bits in `common/opacity.hlsli`.
[[vk::constant_id(13)]] const uint VEIL = 0;
// The 16-bit units of a box's coded centre, or 0 if centres are floats. `render/boxes/codes.rs` describes the codes.
[[vk::constant_id(26)]] const uint CENTER_UNITS = 0;
[[vk::constant_id(27)]] const bool CODED_SIZES = false;

// `StructuredBuffer<float3>` has a stride of 16.
struct Packed3 {
    float x;
    float y;
    float z;
};

struct PageConstants {
    LayerView view;
    Cuts cuts;
    float4 rotation;
    float3 half_size;
    // The number of slots.
    uint count;
    // The page's word in the surface.
    uint word;
    // The number of items. A gap is an item with no slot.
    uint item_count;
    // The look's opacity or absorption, and the most that a length of 1 in the page can be in the world.
    float strength;
    float longest_unit;
    // Where the coded centres and sizes start in `codes`.
    uint center_codes;
    uint size_codes;
    // The bits that a coded centre has for each axis.
    uint4 code_bits;
};

[[vk::binding(0, 1)]] ConstantBuffer<PageConstants> page;
// By slot.
[[vk::binding(1, 1)]] StructuredBuffer<Packed3> centers;
[[vk::binding(2, 1)]] StructuredBuffer<uint> items;
// By item. A residual is what a double-precision centre lost in being rounded.
[[vk::binding(3, 1)]] StructuredBuffer<Packed3> residuals;
[[vk::binding(4, 1)]] StructuredBuffer<Packed3> sizes;
[[vk::binding(5, 1)]] StructuredBuffer<float4> rotations;
[[vk::binding(6, 1)]] StructuredBuffer<float> strengths;
// Each cluster's lowest marks, the centres' codes by slot, and the sizes' by item. Where there are codes, `centers` and
// `residuals` hold only the marks of each axis, and `sizes` only the distinct sizes.
[[vk::binding(7, 1)]] StructuredBuffer<uint> codes;

// The bounds of the boxes that pass the filters, in one cluster or in one group of clusters.
struct Node {
    float3 center;
    uint count;
    float3 half_size;
    // UNBURIED, BURIED, or the number of the cluster's mask in the page's shell. See `boxes/shell.hlsl`.
    uint shell;
    // Each box lies within this of its stored centre.
    float3 box_reach;
    uint _padding;
};

static const uint UNBURIED = 0;
static const uint BURIED = 1;

struct Box {
    // From the eye.
    float3 center;
    float3 half_size;
    // Its rows are the box's axes, so `mul(axes, v)` takes v into the box's space.
    float3x3 axes;
    uint item;
};

float3 unpack(Packed3 v) {
    return float3(v.x, v.y, v.z);
}

// The bits of one word are 8 slots apart, so that neighbouring threads, each with a word, read neighbouring boxes.
uint mask_word(uint slot) {
    return slot / CLUSTER_SIZE * MASK_WORDS + slot % MASK_WORDS;
}

uint mask_bit(uint slot) {
    return 1u << (slot % CLUSTER_SIZE / MASK_WORDS);
}

// The first slot of a word. Its others follow at steps of MASK_WORDS.
uint first_slot_of(uint word) {
    return word / MASK_WORDS * CLUSTER_SIZE + word % MASK_WORDS;
}

// The bits of a word that stand for a box. The last cluster may not be full.
uint filled_bits(uint word) {
    uint boxes = (page.count + MASK_WORDS - 1 - first_slot_of(word)) / MASK_WORDS;
    return boxes >= 32 ? 0xffffffff : (1u << boxes) - 1;
}

uint item_of(uint slot) {
    if (SORTED) {
        return items[slot];
    }
    return slot;
}

float3 half_size_of(uint item) {
    if (CODED_SIZES) {
        return 0.5 * unpack(sizes[(codes[page.size_codes + item / 2] >> (item % 2 * 16)) & 0xffff]);
    }
    if (OWN_SIZES) {
        return 0.5 * unpack(sizes[item]);
    }
    return page.half_size;
}

// The bits of a code from `first` on.
uint code_from(uint2 code, uint first) {
    if (CENTER_UNITS <= 2) {
        return code.x >> min(first, 31);
    }
    return first < 32 ? code.x >> first | code.y << 1 << (31 - first) : code.y >> (first - 32);
}

// The numbers of a coded centre's three marks.
uint3 marks_at(uint cluster, uint slot) {
    uint unit = slot * CENTER_UNITS;
    uint2 code = uint2(codes[page.center_codes + unit / 2], 0);
    if (CENTER_UNITS > 2) {
        code.y = codes[page.center_codes + unit / 2 + 1];
    }
    if (CENTER_UNITS % 2 == 1) {
        code = uint2(code_from(code, unit % 2 * 16), code.y >> (unit % 2 * 16));
    }
    uint3 bits = page.code_bits.xyz;
    uint3 offsets = uint3(code.x, code_from(code, bits.x), code_from(code, bits.x + bits.y)) & ((1u << bits) - 1);
    return uint3(codes[3 * cluster], codes[3 * cluster + 1], codes[3 * cluster + 2]) + offsets;
}

float3 center_of(uint3 marks) {
    return float3(centers[marks.x].x, centers[marks.y].y, centers[marks.z].z);
}

// A box's rounded centre. Given the `cluster`, a thread with several of its boxes reads what they share only once.
float3 center_in(uint cluster, uint slot) {
    if (CENTER_UNITS > 0) {
        return center_of(marks_at(cluster, slot));
    }
    return unpack(centers[slot]);
}

float3 center_at(uint slot) {
    return center_in(slot / CLUSTER_SIZE, slot);
}

float3 residual_at(uint slot) {
    if (!RESIDUALS) {
        return 0;
    }
    if (CENTER_UNITS > 0) {
        uint3 marks = marks_at(slot / CLUSTER_SIZE, slot);
        return float3(residuals[marks.x].x, residuals[marks.y].y, residuals[marks.z].z);
    }
    return unpack(residuals[item_of(slot)]);
}

float4 rotation_of(uint item) {
    if (ROTATION == OWN_ROTATIONS) {
        return rotations[item];
    }
    return page.rotation;
}

float3x3 axes_of(uint item) {
    if (ROTATION == UNROTATED) {
        return float3x3(1, 0, 0, 0, 1, 0, 0, 0, 1);
    }
    float4 q = rotation_of(item);
    // Dividing by the squared length makes this a rotation even if the quaternion is not of unit length.
    float3 d = q.xyz * (2 / dot(q, q));
    return float3x3(
        1 - q.y * d.y - q.z * d.z, q.x * d.y + q.w * d.z, q.x * d.z - q.w * d.y,
        q.x * d.y - q.w * d.z, 1 - q.x * d.x - q.z * d.z, q.y * d.z + q.w * d.x,
        q.x * d.z + q.w * d.y, q.y * d.z - q.w * d.x, 1 - q.x * d.x - q.y * d.y);
}

float3 into_box(Box box, float3 v) {
    return ROTATION == UNROTATED ? v : mul(box.axes, v);
}

float3 out_of_box(Box box, float3 v) {
    return ROTATION == UNROTATED ? v : mul(v, box.axes);
}

float3 from_eye(float3 position, float3 residual) {
    // A compiler that reordered these would round away what the low parts are for.
    precise float3 offset = (position - page.view.eye_high) + (residual - page.view.eye_low);
    return offset;
}

// How far rounding can misplace a face, for each unit of its distance from the eye.
static const float ROUNDING = 2.5e-7;

Box load_box(uint slot) {
    Box box;
    box.item = item_of(slot);
    box.center = from_eye(center_at(slot), residual_at(slot));
    box.axes = axes_of(box.item);
    box.half_size = half_size_of(box.item);
    // Growing by the rounding error makes boxes that touch overlap, so that no ray slips between them.
    float3 distance = ROTATION == UNROTATED ? abs(box.center) : (float3)length(box.center);
    if (BY_SPANS) {
        distance = 4 * dot(distance + box.half_size, 1);
    }
    box.half_size += ROUNDING * (distance + box.half_size);
    return box;
}

#endif
