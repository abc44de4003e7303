// What a point of a triangle gives its pixel, for the rasterizer and the splat alike.
#ifndef FRAGMENT_HLSLI
#define FRAGMENT_HLSLI

#include "meshes/mesh.hlsli"

// Interpolating corners that are all opaque may give a little less.
static const float NEARLY_OPAQUE = 0.9999;

struct Fragment {
    // Interpolated, with the pixel's centre and its depth for a position.
    Corner at;
    bool is_front;
    bool is_on_wire;
    // The linear colour of the mesh's texture.
    float4 texel;
    // How the depth changes from one pixel to the next, across and down.
    float2 depth_steps;
};

// `shares` are those of the three corners, each times anything that makes it even across the picture.
bool is_near_edge(float3 shares, float3 per_x, float3 per_y) {
    return any(abs(shares) <= WIRE_PIXELS * sqrt(per_x * per_x + per_y * per_y));
}

// Whether this sample shows a translucent triangle at its pixel.
bool shows(Fragment fragment, float opacity) {
    Corner at = fragment.at;
    uint2 pixel = uint2(at.position.xy);
    if (has(VEIL, PEELS)) {
        return is_unpeeled(pixel, uint3(asuint(max(at.position.z, 1e-37)), shape.word, at.item_color.x), opacity);
    }
    uint triangle_seed = scramble(2 * at.vertex_weight.x + uint(fragment.is_front) + GOLDEN_WORD);
    return chance(seed_of(shape.word, at.item_color.x) + triangle_seed, pixel) < opacity;
}

// The normal of the triangle's own plane, on the side of the eye.
float3 facet_normal(float4 position, float2 depth_steps) {
    bool orthographic = shape.view.orthographic != 0;
    Ray ray = view_ray(shape.view, position.xy - frame.half_size, orthographic);
    // Depth is even across the picture, and a pixel's step across is known, so only the step in depth is measured.
    float straightening = position.z >= 0.5 ? 1 : 0.25 / (position.z * position.z);
    float2 deeper = depth_steps * (orthographic ? straightening / shape.view.depth_slope : -1 / position.z);
    float3 normal = cross(normalize(shape.view.across_x + deeper.x * ray.direction), normalize(shape.view.across_y + deeper.y * ray.direction));
    normal = dot(normal, ray.direction) < 0 ? normal : -normal;
    return dot(normal, normal) > 1e-20 ? normal : -shape.view.forward;
}

// Whether any fragment can fail to be drawn.
bool has_holes() {
    return HIDES_FACES || CUT || VEIL != 0;
}

// Returns whether the fragment is drawn.
bool paint(Fragment fragment, out SurfaceOutput output) {
    Corner at = fragment.at;
    uint color = color_of(at, fragment.texel.rgb);
    float weight = asfloat(at.vertex_weight.y) * (PAINTED ? at.paint.a * fragment.texel.a : 1);
    if (COLORING == BY_VERTEX_RAMP && has(VEIL, TRANSLUCENT)) {
        weight = ramp_weight(at.uv.x, at.uv.y);
    }
    bool is_hidden = (HIDES_FACES || has(VEIL, VARIED)) && abs(at.paint.r) > 1e3;
    bool is_ghost = has(VEIL, VARIED) && is_hidden;
    color = is_ghost ? GHOST_COLOR : color;
    float opacity = is_ghost ? shape.ghost : shape.opacity * weight;
    opacity = !has(VEIL, TRANSLUCENT) || opacity > NEARLY_OPAQUE ? 1 : opacity;
    bool is_drawn = is_ghost || !is_hidden;
    if (CUT) {
        is_drawn = !is_cut_away(at.position, fragment.depth_steps) && is_drawn;
    }
    if (has(VEIL, WIREFRAME)) {
        is_drawn = fragment.is_on_wire && is_drawn;
    }
    if (has(VEIL, TRANSLUCENT)) {
        is_drawn = shows(fragment, is_drawn ? opacity : 0);
    }
    // A triangle is seen from both sides. Where it has no normal, it is flat.
    float3 normal = at.normal * (fragment.is_front ? shape.view.handedness : -shape.view.handedness);
    normal = dot(normal, normal) > 1e-12 ? normal : facet_normal(at.position, fragment.depth_steps);

    output.depth = asuint(max(at.position.z, 1e-37));
    output.page = shape.word;
    output.item = at.item_color.x;
    output.material = pack_material(world_normal(shape.view, normal), color, 0);
    output.material = opacity < 1 ? as_translucent(output.material) : output.material;
    if (has(VEIL, PEELS)) {
        output.material = opacity_as_material(opacity, shape.word);
    }
    return is_drawn;
}

#endif
