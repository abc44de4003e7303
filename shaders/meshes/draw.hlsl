// Draws the instances that culling listed. The list is a second vertex stream, which steps once an instance.
// Every draw of a mesh uses this pixel shader.
#include "meshes/mesh.hlsli"

Corner vs_main(MeshVertex vertex, Columns instance, uint number : SV_VertexID) {
    return corner_of(vertex, number, instance_in(instance));
}

// Interpolating corners that are all opaque may give a little less.
static const float NEARLY_OPAQUE = 0.9999;

bool is_on_wire(Corner input) {
    // A corner's share is even across the picture once it is divided by the distance, as depth is.
    float3 shares = float3(input.shares, 1 - input.shares.x - input.shares.y);
    shares *= shape.view.orthographic != 0 ? 1 : input.position.z * 1024;
    float3 per_x = ddx(shares);
    float3 per_y = ddy(shares);
    return any(abs(shares) <= WIRE_PIXELS * sqrt(per_x * per_x + per_y * per_y));
}

// Whether this sample shows a translucent triangle at its pixel.
bool shows(Corner input, bool is_front, float opacity) {
    uint2 pixel = uint2(input.position.xy);
    if (has(VEIL, PEELS)) {
        return is_unpeeled(pixel, uint3(asuint(max(input.position.z, 1e-37)), shape.word, input.item_color.x), opacity);
    }
    uint triangle_seed = scramble(2 * input.vertex_weight.x + uint(is_front) + GOLDEN_WORD);
    return chance(seed_of(shape.word, input.item_color.x) + triangle_seed, pixel) < opacity;
}

// The normal of the triangle's own plane, on the side of the eye.
float3 facet_normal(float4 position) {
    bool orthographic = shape.view.orthographic != 0;
    Ray ray = view_ray(shape.view, position.xy - frame.half_size, orthographic);
    // Depth is even across the picture, and a pixel's step across is known, so only the step in depth is measured.
    float2 deeper = float2(ddx(position.z), ddy(position.z));
    float straightening = position.z >= 0.5 ? 1 : 0.25 / (position.z * position.z);
    deeper *= orthographic ? straightening / shape.view.depth_slope : -1 / position.z;
    float3 normal = cross(normalize(shape.view.across_x + deeper.x * ray.direction), normalize(shape.view.across_y + deeper.y * ray.direction));
    normal = dot(normal, ray.direction) < 0 ? normal : -normal;
    return dot(normal, normal) > 1e-20 ? normal : -shape.view.forward;
}

SurfaceOutput ps_main(Corner input, bool is_front : SV_IsFrontFace) {
    float3 facet = facet_normal(input.position);
    float4 texel = base_color.Sample(base_color_sampler, input.uv);
    uint color = color_of(input, texel.rgb);
    float weight = asfloat(input.vertex_weight.y) * (PAINTED ? input.paint.a * texel.a : 1);
    if (COLORING == BY_VERTEX_RAMP && has(VEIL, TRANSLUCENT)) {
        weight = ramp_weight(input.uv.x, input.uv.y);
    }
    bool is_hidden = (HIDES_FACES || has(VEIL, VARIED)) && abs(input.paint.r) > 1e3;
    bool is_ghost = has(VEIL, VARIED) && is_hidden;
    color = is_ghost ? GHOST_COLOR : color;
    float opacity = is_ghost ? shape.ghost : shape.opacity * weight;
    opacity = !has(VEIL, TRANSLUCENT) || opacity > NEARLY_OPAQUE ? 1 : opacity;
    bool is_drawn = is_ghost || !is_hidden;
    if (CUT) {
        is_drawn = !is_cut_away(input.position) && is_drawn;
    }
    if (has(VEIL, WIREFRAME)) {
        is_drawn = is_on_wire(input) && is_drawn;
    }
    if (has(VEIL, TRANSLUCENT)) {
        is_drawn = shows(input, is_front, is_drawn ? opacity : 0);
    }
    if ((HIDES_FACES || CUT || VEIL != 0) && !is_drawn) {
        discard;
    }
    // A triangle is seen from both sides. Where it has no normal, it is flat.
    float3 normal = input.normal * (is_front ? shape.view.handedness : -shape.view.handedness);
    normal = dot(normal, normal) > 1e-12 ? normal : facet;

    SurfaceOutput output;
    output.depth = asuint(max(input.position.z, 1e-37));
    output.page = shape.word;
    output.item = input.item_color.x;
    output.material = pack_material(world_normal(shape.view, normal), color, 0);
    output.material = opacity < 1 ? as_translucent(output.material) : output.material;
    if (has(VEIL, PEELS)) {
        output.material = opacity_as_material(opacity, shape.word);
    }
    return output;
}
