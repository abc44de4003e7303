// Draws the X axis of each box as a line of a fixed width on screen, so that no distance makes it vanish.
//
// A pixel is on a line if its centre is near enough to the line's picture. It has the depth of the nearest point of that.
#include "boxes/settle.hlsli"
#include "boxes/veil.hlsli"
#include "common/dispatch.hlsli"

static const uint LINE_THREADS = 64;
// Half the width, in pixels.
static const float LINE_RADIUS = 1;
// A line is drawn so many pixels nearer than it is, so that one which lies in a surface shows on it.
static const uint LINE_LIFT = 2;

[[vk::binding(0, 2)]] StructuredBuffer<uint> passing;

struct LineConstants {
    // The threads that share a line are 2 to this power. They take its rows or columns in turn.
    uint team_shift;
    uint settles_ids;
};
[[vk::push_constant]] ConstantBuffer<LineConstants> drawing;

// Narrows a stretch of a line, which runs from -1 to 1, to where a height that is `middle + t * rise` is not above 0.
float2 below(float2 stretch, float middle, float rise) {
    if (rise == 0) {
        return middle <= 0 ? stretch : float2(1, -1);
    }
    float crossing = -middle / rise;
    return rise > 0 ? float2(stretch.x, min(stretch.y, crossing)) : float2(max(stretch.x, crossing), stretch.y);
}

// The stretch that the cuts leave. A line in a plane stays, and one through a section with no thickness leaves a dot.
float2 uncut_stretch(uint slot) {
    CutBox box = cut_box(slot);
    float reach = half_size_of(item_of(slot)).x;
    float2 stretch = float2(-1, 1);
    [unroll] for (uint i = 0; i < MAX_CUT_PLANES; i++) {
        if (i < CUT_PLANES) {
            float3 gradient = mul(box.axes, page.cuts.gradients[i].xyz);
            float slack = 4 * CUT_ROUNDING * length(gradient) * (length(box.center) + reach);
            stretch = below(stretch, page.cuts.rows[i].z + dot(gradient, box.center) - slack, gradient.x * reach);
        }
    }
    return stretch;
}

// The homogeneous screen position of a point (w = 1) or a step (w = 0), and its distance along the view axis.
float4 seen(float4 position) {
    float w = dot(page.view.to_w, position);
    float even = dot(page.view.to_z, position) - position.w * page.view.depth_offset;
    return float4(dot(page.view.to_x, position), dot(page.view.to_y, position), ORTHOGRAPHIC ? even / page.view.depth_slope : w, w);
}

// Whether this sample shows a translucent line at a pixel. A line has no inside, so it absorbs as a surface does.
bool line_shows(uint slot, uint item, uint2 pixel, float depth) {
    float strength = strength_of(item);
    float opacity = has(VEIL, ABSORBS) && strength > 0 ? 1 : abs(strength);
    if (has(VEIL, PEELS)) {
        uint3 key = uint3(asuint(depth), page.word, item << FACE_BITS | LINE_FACE);
        tell_opacity(pixel, key, opacity);
        return is_unpeeled(pixel, key, opacity);
    }
    return chance(scramble(seed_of(page.word, slot)), pixel) < opacity;
}

[numthreads(LINE_THREADS, 1, 1)]
void cs_main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint thread = flat_group(group) * LINE_THREADS + lane;
    uint slot = thread >> drawing.team_shift;
    if (slot >= page.count) {
        return;
    }
    if (FILTERED) {
        if ((passing[mask_word(slot)] & mask_bit(slot)) == 0) {
            return;
        }
    }
    Box box = load_box(slot);
    float4 middle = seen(float4(box.center, 1));
    float4 reach = seen(float4(box.axes[0] * half_size_of(box.item).x, 0));

    // Cutting it just outside the picture keeps its ends small enough to place pixels by.
    float2 stretch = below(CUT ? uncut_stretch(slot) : float2(-1, 1), page.view.near - middle.z, -reach.z);
    float2 limit = frame.half_size + 2 * LINE_RADIUS;
    [unroll] for (uint axis = 0; axis < 2; axis++) {
        stretch = below(stretch, middle[axis] - limit[axis] * middle.w, reach[axis] - limit[axis] * reach.w);
        stretch = below(stretch, -middle[axis] - limit[axis] * middle.w, -reach[axis] - limit[axis] * reach.w);
    }
    if (!(stretch.x <= stretch.y)) {
        return;
    }
    float4 first = middle + stretch.x * reach;
    float4 last = middle + stretch.y * reach;
    float2 distances = max(float2(first.z, last.z), page.view.near);
    float2 start = first.xy / (ORTHOGRAPHIC ? 1 : distances.x) + frame.half_size - 0.5;
    float2 way = last.xy / (ORTHOGRAPHIC ? 1 : distances.y) + frame.half_size - 0.5 - start;

    // From here on X is the axis along which it runs further.
    bool is_steep = abs(way.y) > abs(way.x);
    start = is_steep ? start.yx : start;
    way = is_steep ? way.yx : way;
    float2 size = is_steep ? float2(frame.size.yx) : float2(frame.size);
    float2 ends = float2(min(start.x, start.x + way.x), max(start.x, start.x + way.x));
    float slope = way.x != 0 ? way.y / way.x : 0;
    float spread = LINE_RADIUS * sqrt(1 + slope * slope);
    int team = 1 << drawing.team_shift;
    int last_x = int(clamp(floor(ends.y + LINE_RADIUS), -1, size.x - 1));
    for (int x = int(clamp(ceil(ends.x - LINE_RADIUS), 0, size.x)) + int(thread & (team - 1)); x <= last_x; x += team) {
        float across = start.y + slope * (clamp(x, ends.x, ends.y) - start.x);
        int last_y = int(clamp(floor(across + spread), -1, size.y - 1));
        for (int y = int(clamp(ceil(across - spread), 0, size.y)); y <= last_y; y++) {
            float2 offset = float2(x, y) - start;
            // A line that is seen end on shows its nearer end.
            float share = dot(way, way) > 1e-6 ? saturate(dot(offset, way) / dot(way, way)) : float(distances.y < distances.x);
            if (length(offset - share * way) <= LINE_RADIUS) {
                float distance = ORTHOGRAPHIC ? lerp(distances.x, distances.y, share) : 1 / lerp(1 / distances.x, 1 / distances.y, share);
                float depth = entry_depth(distance - LINE_LIFT * (ORTHOGRAPHIC ? 1 : distance) / frame.world.pixel_scale);
                uint2 pixel = is_steep ? uint2(y, x) : uint2(x, y);
                bool shows = true;
                if (has(VEIL, TRANSLUCENT)) {
                    shows = line_shows(slot, box.item, pixel, depth);
                }
                if (shows) {
                    settle(pixel, depth, box.item << FACE_BITS | LINE_FACE, drawing.settles_ids != 0);
                }
            }
        }
    }
}
