// Set 1 of every draw of a mesh, and the way from a vertex and an instance to the surface.
#ifndef MESH_HLSLI
#define MESH_HLSLI

#include "common/cuts.hlsli"
#include "common/frame.hlsli"
#include "common/look.hlsli"
#include "common/material.hlsli"
#include "common/opacity.hlsli"
#include "meshes/placement.hlsli"
#include "meshes/shown.hlsli"

// A matrix is three texels of `poses`, one for each of its rows.
static const uint MATRICES_PER_ROW = 1024;

[[vk::constant_id(0)]] const bool SKINNED = false;
// Whether the mesh has colours of its own.
[[vk::constant_id(1)]] const bool PAINTED = false;

static const uint OWN_COLORS = 0;
static const uint BY_INSTANCE = 1;
static const uint BY_FACE = 2;
// The first vertex of a triangle colours all of it, or else the values of all three are interpolated.
static const uint BY_VERTEX = 3;
static const uint BY_VERTEX_RAMP = 4;
// The first word of `values` is the colour of all.
static const uint ONE_COLOR = 5;
[[vk::constant_id(2)]] const uint COLORING = 0;
// Whether the look hides any vertices or faces.
[[vk::constant_id(3)]] const bool HIDES_FACES = false;
// Whether it hides any instances. Only techniques that do not cull need to know.
[[vk::constant_id(4)]] const bool HIDES_INSTANCES = false;
// How many planes cut the layer.
[[vk::constant_id(11)]] const uint CUT_PLANES = 0;
// How the triangles let light through, as the bits in `common/opacity.hlsli`.
[[vk::constant_id(13)]] const uint VEIL = 0;

// In place of a hidden vertex's paint. It outweighs the other corners wherever it has a share.
static const float HIDDEN = -1e15;

struct MeshConstants {
    LayerView view;
    Cuts cuts;
    // Only for techniques that do not cull.
    ClipBox clip;
    // The layer's word in the surface.
    uint word;
    uint joints;
    uint last_frame;
    // How far the time is into the animation's loop, from 0 to 1.
    float cycle;
    // Where faces have attributes, each starts with a vertex of its own, and those follow the mesh's.
    uint own_vertices;
    // The places of the mesh's first vertex and first face in a column of vertices, and of that face in one of faces.
    uint first_vertex;
    uint first_face_vertex;
    uint first_face;
    // The bit of `shown` for the first entry of a column of vertices.
    uint vertex_bits;
    // 1 if the look filters by an attribute of the instances, and else 0.
    uint filters_instances;
    // The look's opacity, and that of what its filters hide.
    float opacity;
    float ghost;
};

[[vk::binding(0, 1)]] ConstantBuffer<MeshConstants> shape;
// Every joint of every frame, frame after frame.
[[vk::binding(1, 1)]] Texture2D<float4> poses;
[[vk::binding(2, 1)]] Texture2D<float4> base_color;
[[vk::binding(3, 1)]] SamplerState base_color_sampler;
[[vk::binding(4, 1)]] StructuredBuffer<uint> shown;

// It is read both from a buffer and as vertex attributes.
struct MeshVertex {
    float4 position_u : POSITION;
    float4 normal_v : NORMAL;
    float4 weights : WEIGHTS;
    // Four joints, then linear red, green, blue and alpha, in 16 bits each.
    uint4 joints_color : JOINTS;
};

struct Corner {
    float4 position : SV_Position;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD;
    float4 paint : PAINT;
    // The shares of the triangle's first two corners, in a wireframe.
    float2 shares : SHARES;
    nointerpolation uint2 item_color : ITEM;
    // What tells the triangle from others of its instance, and the bits of what multiplies its opacity.
    nointerpolation uint2 vertex_weight : VERTEX;
};

uint4 halves(uint2 words) {
    return uint4(words.x & 0xffff, words.x >> 16, words.y & 0xffff, words.y >> 16);
}

float3x4 joint_matrix(uint frame_number, uint joint) {
    uint index = frame_number * shape.joints + joint;
    int3 texel = int3(index % MATRICES_PER_ROW * 3, index / MATRICES_PER_ROW, 0);
    return float3x4(poses.Load(texel), poses.Load(texel + int3(1, 0, 0)), poses.Load(texel + int3(2, 0, 0)));
}

float3x4 skin_matrix(MeshVertex vertex, float phase) {
    float at = frac(shape.cycle + phase) * shape.last_frame;
    uint before = min(uint(at), shape.last_frame);
    uint after = min(before + 1, shape.last_frame);
    float share = at - before;
    uint4 joints = halves(vertex.joints_color.xy);
    // glslang can compile `(float3x4)0` to infinities.
    float4 zeros = 0;
    float3x4 skin = float3x4(zeros, zeros, zeros);
    [unroll] for (uint i = 0; i < 4; i++) {
        float weight = vertex.weights[i];
        [branch] if (weight > 0) {
            skin += joint_matrix(before, joints[i]) * (weight - weight * share);
            skin += joint_matrix(after, joints[i]) * (weight * share);
        }
    }
    return skin;
}

// Takes a normal through the matrix with these columns. The cofactors need no inverse, and they turn the normal around
// just when a mirror turns the winding around, so it stays on the counter-clockwise side.
float3 carry_normal(float3 normal, float3 x, float3 y, float3 z) {
    float3 carried = normal.x * cross(y, z) + normal.y * cross(z, x) + normal.z * cross(x, y);
    return carried / max(dot(abs(carried), 1), 1e-37);
}

// Gives a corner the colour that the look has for it, and marks it if the look hides it.
void apply_look(inout Corner corner, uint vertex_number) {
    bool starts_face = vertex_number >= shape.own_vertices;
    uint face = starts_face ? vertex_number - shape.own_vertices : 0;
    uint vertex = starts_face ? shape.first_face_vertex + face : shape.first_vertex + vertex_number;
    if (COLORING == ONE_COLOR) {
        corner.item_color.y = values[0];
        corner.vertex_weight.y = asuint(float(values[0] >> 24) / 255);
    } else if (COLORING == BY_VERTEX_RAMP) {
        corner.uv = float2(ramp_position(value_of(vertex)), rough_value(value_of(vertex)));
    } else if (COLORING != OWN_COLORS) {
        uint element = COLORING == BY_INSTANCE ? corner.item_color.x : COLORING == BY_FACE ? shape.first_face + face : vertex;
        corner.item_color.y = look_up(value_of(element));
        corner.vertex_weight.y = asuint(has(VEIL, TRANSLUCENT) ? weight_of(value_of(element)) : 1.0);
    }
    if (HIDES_FACES) {
        uint bit = shape.vertex_bits + vertex;
        corner.paint.r = has_bit(shown[bit / 32], bit) ? corner.paint.r : HIDDEN;
    }
    if (has(VEIL, VARIED)) {
        uint item = corner.item_color.x;
        corner.paint.r = has_bit(shown[item / 32], item) ? corner.paint.r : HIDDEN;
    }
}

// The colour of a point of a triangle, at which the mesh's texture has this linear colour.
uint color_of(Corner at, float3 texel) {
    if (COLORING == BY_VERTEX_RAMP) {
        return ramp_color(at.uv.x);
    }
    return PAINTED ? pack_color(linear_to_srgb(at.paint.rgb * texel)) : at.item_color.y;
}

// Whether the cuts remove a fragment. A triangle in a cut's own plane stays, whatever snapping has done to its depth.
bool is_cut_away(float4 position, float2 depth_steps) {
    float distance = distance_at(shape.view, position.z, shape.view.orthographic != 0);
    float rounding = shape.view.orthographic != 0 ? -0.5 / shape.view.depth_slope : distance;
    float per_depth = shape.view.orthographic != 0 ? -1 / shape.view.depth_slope : distance / position.z;
    float slack = 0.5 * frame.pixel_slack * dot(abs(depth_steps), per_depth) + CUT_ROUNDING * rounding;
    Kept kept = kept_along(shape.cuts, CUT_PLANES, position.xy - frame.half_size);
    return distance - shape.cuts.pivot < kept.enter - slack || distance - shape.cuts.pivot > kept.leave + slack;
}

Corner corner_of(MeshVertex vertex, uint vertex_number, Instance instance) {
    float3 position = vertex.position_u.xyz;
    float3 normal = vertex.normal_v.xyz;
    if (SKINNED) {
        float3x4 skin = skin_matrix(vertex, instance.phase);
        float4x3 columns = transpose(skin);
        position = mul(skin, float4(position, 1));
        normal = carry_normal(normal, columns[0], columns[1], columns[2]);
    }
    position = instance.center + (position.x * instance.x + position.y * instance.y + position.z * instance.z);

    Corner corner;
    corner.position = clip_of(project(shape.view, position));
    corner.position.zw += instance.along * float2(shape.view.depth_slope, 1 - float(shape.view.orthographic));
    corner.normal = carry_normal(normal, instance.x, instance.y, instance.z);
    corner.item_color = uint2(instance.item, instance.color);
    corner.vertex_weight = uint2(vertex_number, asuint(float(instance.color >> 24) / 255));
    corner.shares = 0;
    corner.uv = 0;
    corner.paint = 0;
    if (PAINTED) {
        corner.uv = float2(vertex.position_u.w, vertex.normal_v.w);
        corner.paint = halves(vertex.joints_color.zw) / 65535.0 * float4(srgb_to_linear(unpack_color(instance.color)), 1);
    }
    apply_look(corner, vertex_number);
    return corner;
}

#endif
