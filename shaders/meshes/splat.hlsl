// Draws the listed instances of one part of a mesh with no rasterizer: a thread takes one triangle of one instance.
//
// As in `boxes/settle.hlsli`, the list is drawn twice: for the depth, and then for the first triangle at that depth. The
// list is in the order of the ids, so the lowest wins. Only then is each pixel that was won painted, once.
#include "common/dispatch.hlsli"
#include "meshes/fragment.hlsli"
#include "meshes/splats.hlsli"

// The page word of a pixel that is won and not yet painted. Its item word is then the number of the thread that won it.
static const uint UNPAINTED = 0xffffffff;

struct MeshSplatConstants {
    // Where the draw's instances start in the list, and its triangles among the indices.
    uint first;
    uint first_index;
    uint triangles;
    // The draw's place in `splats`.
    uint draw;
    // One pipeline serves both passes, so that they get the very same depths.
    uint settles_ids;
};

[[vk::binding(0, 3)]] StructuredBuffer<MeshVertex> vertices;
[[vk::binding(1, 3)]] StructuredBuffer<uint> indices;
[[vk::binding(2, 3)]] StructuredBuffer<Columns> list;
[[vk::binding(3, 3)]] StructuredBuffer<Splat> splats;
[[vk::push_constant]] ConstantBuffer<MeshSplatConstants> part;

struct Triangle {
    Corner a;
    Corner b;
    Corner c;
    // The corners in the picture, where pixel centres are whole numbers.
    float3 x;
    float3 y;
    float3 depths;
    // 1 / w of each corner.
    float3 closeness;
};

Corner corner_at(uint place, Instance instance) {
    uint vertex = indices[place];
    return corner_of(vertices[vertex], vertex, instance);
}

Triangle triangle_of(uint thread) {
    uint entry = thread / part.triangles;
    uint place = part.first_index + 3 * (thread - entry * part.triangles);
    Instance instance = instance_in(list[part.first + entry]);
    Triangle t;
    t.a = corner_at(place, instance);
    t.b = corner_at(place + 1, instance);
    t.c = corner_at(place + 2, instance);
    t.closeness = 1 / float3(t.a.position.w, t.b.position.w, t.c.position.w);
    t.x = float3(t.a.position.x, t.b.position.x, t.c.position.x) * t.closeness * frame.half_size.x + (frame.half_size.x - 0.5);
    t.y = float3(t.a.position.y, t.b.position.y, t.c.position.y) * t.closeness * frame.half_size.y + (frame.half_size.y - 0.5);
    t.depths = float3(t.a.position.z, t.b.position.z, t.c.position.z) * t.closeness;
    return t;
}

// Twice the area between a pixel's centre and the edge opposite each corner, with a sign for its side of that edge.
float3 areas_at(float3 x, float3 y, float2 pixel) {
    // Unfused, two triangles get exactly opposite numbers for the edge that they share, so no centre slips between them.
    precise float3 across = x - pixel.x;
    precise float3 down = y - pixel.y;
    precise float3 areas = across.yzx * down.zxy - down.yzx * across.zxy;
    return areas;
}

// How those areas change from one pixel to the next.
float3 steps_across(Triangle t) {
    return t.y.yzx - t.y.zxy;
}

float3 steps_down(Triangle t) {
    return t.x.zxy - t.x.yzx;
}

// A centre that is on an edge belongs to the triangle to its right, or else to the one below, as in a rasterizer.
bool covers(Triangle t, float3 areas) {
    float side = dot(areas, 1) < 0 ? -1 : 1;
    float3 leaning = steps_across(t) != 0 ? steps_across(t) : steps_down(t);
    return all(side * (areas != 0 ? areas : leaning) > 0);
}

// A triangle that faces the eye keeps its one depth exactly, and so ties with others in its plane.
float depth_in(Triangle t, float3 areas) {
    return t.depths.x + dot(areas.yz, t.depths.yz - t.depths.x) / dot(areas, 1);
}

float3 weights_in_space(Triangle t, float3 areas) {
    return areas * t.closeness / dot(areas, t.closeness);
}

float2 uv_in(Triangle t, float3 areas) {
    return mul(weights_in_space(t, areas), float3x2(t.a.uv, t.b.uv, t.c.uv));
}

// What the rasterizer would hand to the pixel shader.
Fragment fragment_of(Triangle t, uint2 pixel, float3 areas, float depth) {
    float3 weights = weights_in_space(t, areas);
    float2 uv = uv_in(t, areas);
    float2 rise = t.depths.yz - t.depths.x;
    Fragment fragment;
    fragment.at = t.a;
    fragment.at.position = float4(float2(pixel) + 0.5, depth, 1);
    fragment.at.normal = mul(weights, float3x3(t.a.normal, t.b.normal, t.c.normal));
    fragment.at.uv = uv;
    fragment.at.paint = mul(weights, float3x4(t.a.paint, t.b.paint, t.c.paint));
    fragment.is_front = dot(areas, 1) < 0;
    fragment.is_on_wire = is_near_edge(areas, steps_across(t), steps_down(t));
    fragment.texel = base_color.SampleGrad(
        base_color_sampler, uv, uv_in(t, areas + steps_across(t)) - uv, uv_in(t, areas + steps_down(t)) - uv);
    fragment.depth_steps = float2(dot(steps_across(t).yz, rise), dot(steps_down(t).yz, rise)) / dot(areas, 1);
    return fragment;
}

// Whether an instance wins a tie with what an earlier draw left at a pixel.
bool wins_tie(uint2 pixel, uint item) {
    uint page = surface_page[pixel];
    return page != UNPAINTED && (shape.word < page || (shape.word == page && item < surface_item[pixel]));
}

void settle(Triangle t, uint thread, uint2 pixel, float3 areas) {
    float depth = depth_in(t, areas);
    // This read may be stale, but only within the first pass. That is harmless: whoever beat it did what we would.
    uint nearest = surface_depth[pixel];
    // Only orthographic instances can reach past the near plane.
    if (!(depth > 0 && depth <= 1) || asuint(depth) < nearest) {
        return;
    }
    if (has_holes()) {
        SurfaceOutput unused;
        if (!paint(fragment_of(t, pixel, areas, depth), unused)) {
            return;
        }
    }
    if (part.settles_ids != 0) {
        if (surface_page[pixel] == UNPAINTED) {
            InterlockedMin(surface_item[pixel], thread);
        }
        return;
    }
    bool wins = asuint(depth) > nearest;
    if (!wins) {
        wins = wins_tie(pixel, t.a.item_color.x);
    }
    if (wins) {
        InterlockedMax(surface_depth[pixel], asuint(depth));
        surface_page[pixel] = UNPAINTED;
        surface_item[pixel] = 0xffffffff;
    }
}

[numthreads(TRIANGLE_THREADS, 1, 1)]
void cs_settle(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint thread = flat_group(group) * TRIANGLE_THREADS + lane;
    if (thread >= splats[part.draw].threads) {
        return;
    }
    Triangle t = triangle_of(thread);
    float2 low = float2(min(t.x.x, min(t.x.y, t.x.z)), min(t.y.x, min(t.y.y, t.y.z)));
    float2 high = float2(max(t.x.x, max(t.x.y, t.x.z)), max(t.y.x, max(t.y.y, t.y.z)));
    float2 first = ceil(max(low, 0));
    float2 last = floor(min(high, 2 * frame.half_size - 1));
    if (!all(first <= last)) {
        return;
    }
    for (float2 pixel = first; pixel.y <= last.y; pixel = pixel.x < last.x ? pixel + float2(1, 0) : float2(first.x, pixel.y + 1)) {
        float3 areas = areas_at(t.x, t.y, pixel);
        if (covers(t, areas)) {
            settle(t, thread, uint2(pixel), areas);
        }
    }
}

[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_paint(uint3 thread : SV_DispatchThreadID) {
    uint2 pixel = thread.xy;
    if (any(pixel >= frame.size)) {
        return;
    }
    if (surface_page[pixel] != UNPAINTED) {
        return;
    }
    Triangle t = triangle_of(surface_item[pixel]);
    // Another pipeline may round the corners otherwise, which must not take a sliver's colour from far outside it.
    float3 areas = areas_at(t.x, t.y, float2(pixel));
    areas = (dot(areas, 1) < 0 ? -1 : 1) * max(abs(areas), 1e-20);
    SurfaceOutput output;
    paint(fragment_of(t, pixel, areas, asfloat(surface_depth[pixel])), output);
    surface_page[pixel] = output.page;
    surface_item[pixel] = output.item;
    surface_material[pixel] = output.material;
}
