// Draws the line in which a section meets a mesh, which the mesh's own triangles show edge on or not at all.
//
// Each triangle that crosses the plane gives one stroke. Its three vertices make a sliver around the stroke, and the
// pixel shader keeps the pixels that are near enough.
#include "meshes/mesh.hlsli"

// In pixels: half of a stroke's width, and how far its depth may follow the plane away from its middle line.
static const float HALF_WIDTH = 1;
static const float DEPTH_REACH = 8;
// A stroke is this many steps of depth before the cut faces that it lies on.
static const uint LIFT = 16;

struct TraceConstants {
    // Where the draw's instances start in the list.
    uint first;
};

[[vk::binding(0, 3)]] StructuredBuffer<MeshVertex> vertices;
[[vk::binding(1, 3)]] StructuredBuffer<uint> indices;
[[vk::binding(2, 3)]] StructuredBuffer<Columns> list;
[[vk::push_constant]] ConstantBuffer<TraceConstants> listed;

struct Stroke {
    float4 position : SV_Position;
    // The screen positions of its two ends, and their distances.
    nointerpolation float4 ends : ENDS;
    nointerpolation float2 distances : DISTANCES;
    nointerpolation uint2 item_color : ITEM;
};

// A point as homogeneous screen coordinates, with its distance in place of its depth. Heights are linear in these.
float4 place_of(Corner corner) {
    float4 clip = corner.position;
    float distance = shape.view.orthographic != 0 ? (clip.z - shape.view.depth_offset) / shape.view.depth_slope : clip.w;
    return float4(clip.xy * frame.half_size, distance, clip.w);
}

// Triangles that share a vertex must round this alike, or the line would have gaps.
float height_of(float4 row, float4 place) {
    precise float height = row.z + (row.x * place.x + row.y * place.y) + row.w * (place.z - shape.cuts.pivot);
    return height;
}

// Narrows `part`, a stretch of the stroke from 0 to 1, to where a linear function with these end values is not positive.
float2 below(float2 part, float start, float end) {
    float crossing = start / (start - end);
    if (start > 0 && end > 0) {
        return float2(1, 0);
    }
    return float2(start > 0 ? max(part.x, crossing) : part.x, end > 0 ? min(part.y, crossing) : part.y);
}

// The part of a stroke that the cuts and the near plane leave, and that is in or close to the picture.
float2 shown_part(float4 start, float4 end) {
    float2 part = below(float2(0, 1), shape.view.near - start.z, shape.view.near - end.z);
    [unroll] for (uint i = 2; i < MAX_CUT_PLANES; i++) {
        if (i < CUT_PLANES) {
            part = below(part, height_of(shape.cuts.rows[i], start), height_of(shape.cuts.rows[i], end));
        }
    }
    float2 edge = frame.half_size + 4 * HALF_WIDTH;
    float4 start_beyond = float4(start.xy, -start.xy) - edge.xyxy * start.w;
    float4 end_beyond = float4(end.xy, -end.xy) - edge.xyxy * end.w;
    [unroll] for (uint side = 0; side < 4; side++) {
        part = below(part, start_beyond[side], end_beyond[side]);
    }
    return part;
}

Corner corner_at(uint index, Instance instance) {
    return corner_of(vertices[indices[index]], indices[index], instance);
}

// The draw has no index buffer, so SV_VertexID is a place among the mesh's indices.
Stroke vs_main(uint vertex : SV_VertexID, uint number : SV_InstanceID) {
    Instance instance = instance_in(list[listed.first + number]);
    uint own = vertex % 3;
    Corner a = corner_at(vertex - own, instance);
    Corner b = corner_at(vertex - own + 1, instance);
    Corner c = corner_at(vertex - own + 2, instance);
    float4 row = shape.cuts.rows[shape.cuts.traced];
    float3 heights = float3(height_of(row, place_of(a)), height_of(row, place_of(b)), height_of(row, place_of(c)));

    // One edge rises through the plane and one falls through it. Each end is found as the shares of the three corners.
    float3 above = float3(heights > 0);
    float3 rises = (1 - above) * above.yzx;
    float3 falls = above * (1 - above.yzx);
    float3 along = (rises + falls) * abs(heights) / max(abs(heights - heights.yzx), 1e-30);
    float3 start_shares = rises * (1 - along) + (rises * along).zxy;
    float3 end_shares = falls * (1 - along) + (falls * along).zxy;
    float4 from = start_shares.x * place_of(a) + start_shares.y * place_of(b) + start_shares.z * place_of(c);
    float4 to = end_shares.x * place_of(a) + end_shares.y * place_of(b) + end_shares.z * place_of(c);
    float2 part = shown_part(from, to);
    float4 start = lerp(from, to, part.x);
    float4 end = lerp(from, to, part.y);

    float3 middle = lerp(start_shares, end_shares, 0.5 * (part.x + part.y));
    a.uv = middle.x * a.uv + middle.y * b.uv + middle.z * c.uv;
    bool is_hidden = (HIDES_FACES || has(VEIL, VARIED)) && min(a.paint.r, min(b.paint.r, c.paint.r)) < 0;
    a.paint = middle.x * a.paint + middle.y * b.paint + middle.z * c.paint;

    Stroke stroke;
    stroke.ends = float4(start.xy / start.w, end.xy / end.w);
    stroke.distances = float2(start.z, end.z);
    stroke.item_color = uint2(a.item_color.x, color_of(a, base_color.SampleLevel(base_color_sampler, a.uv, 0).rgb));

    // The sliver's base is behind the start, and it narrows to half by the end.
    float2 step_across = stroke.ends.zw - stroke.ends.xy;
    float size = length(step_across);
    float2 forward = size > 1e-3 ? step_across / size : float2(1, 0);
    float margin = HALF_WIDTH + 0.25;
    float2 offset = own == 0 ? float2(2 * size + 3 * margin, 0) : float2(-margin, own == 1 ? 2 * margin : -2 * margin);
    float2 screen = stroke.ends.xy + offset.x * forward + offset.y * float2(-forward.y, forward.x);
    bool is_drawn = any(rises != 0) && part.x <= part.y && !is_hidden;
    stroke.position = is_drawn ? clip_of(float4(screen, 0.5, 1)) : float4(2, 2, 0, 1);
    return stroke;
}

SurfaceOutput ps_main(Stroke input, out float depth : SV_Depth) {
    bool orthographic = shape.view.orthographic != 0;
    float2 screen = screen_of(uint2(input.position.xy));
    float2 step_across = input.ends.zw - input.ends.xy;
    float share = saturate(dot(screen - input.ends.xy, step_across) / max(dot(step_across, step_across), 1e-12));
    if (length(screen - input.ends.xy - share * step_across) > HALF_WIDTH) {
        discard;
    }

    // The plane's own distance keeps the stroke before the cut faces. Seen edge on it is useless, and is held in.
    float2 ends = input.distances;
    float on_line = orthographic ? lerp(ends.x, ends.y, share) : 1 / lerp(1 / ends.x, 1 / ends.y, share);
    float reach = DEPTH_REACH * shape.cuts.pixel_size * (orthographic ? 1 : on_line);
    float2 ray = height_and_speed(shape.cuts, shape.cuts.rows[shape.cuts.traced], screen);
    float on_plane = abs(ray.y) < 1e-12 ? on_line : shape.cuts.pivot - ray.x / ray.y;
    float distance = max(clamp(on_plane, on_line - reach, on_line + reach), shape.view.near);
    depth = min(asfloat(asuint(max(depth_at(shape.view, distance, orthographic), 1e-37)) + LIFT), 1);

    SurfaceOutput output;
    output.depth = asuint(depth);
    output.page = shape.word;
    output.item = input.item_color.x;
    float3 normal = world_normal(shape.view, shape.cuts.gradients[shape.cuts.traced].xyz);
    output.material = pack_material(normal, input.item_color.y, 0);
    return output;
}
