// What the cuts leave of one box. A cut is one more plane in the ray's slab test, and where the ray enters the box
// through it, that is the box's cut face.
#ifndef BOX_CUT_HLSLI
#define BOX_CUT_HLSLI

#include "boxes/page.hlsli"

struct CutBox {
    // From the pivot, in the box's own space.
    float3 center;
    float3 half_size;
    float3x3 axes;
    // Whether a plane removes all of it, and whether any removes a part.
    bool is_gone;
    bool is_crossed;
};

// Planes are often put on the faces between blocks. So rounding must not decide those: a box that only touches a plane
// from the removed side is gone, and a section with no thickness shows the box at its back.
CutBox cut_box(uint slot) {
    uint item = item_of(slot);
    float3 center = from_pivot(page.cuts, center_at(slot), residual_at(slot));
    CutBox box;
    box.axes = axes_of(item);
    box.center = ROTATION == UNROTATED ? center : mul(box.axes, center);
    box.half_size = half_size_of(item);
    box.is_gone = false;
    box.is_crossed = page.cuts.is_flat != 0;
    float3 growth = ROUNDING * ((ROTATION == UNROTATED ? abs(center) : (float3)length(center)) + box.half_size);
    [unroll] for (uint i = 0; i < MAX_CUT_PLANES; i++) {
        if (i < CUT_PLANES) {
            float3 gradient = page.cuts.gradients[i].xyz;
            float3 own_gradient = ROTATION == UNROTATED ? gradient : mul(box.axes, gradient);
            float height = page.cuts.rows[i].z + dot(gradient, center);
            float reach = dot(abs(own_gradient), box.half_size);
            float slack = CUT_ROUNDING * (dot(abs(gradient), abs(center)) + reach);
            bool loses_part = height + reach > slack;
            bool at_most_touches = height - reach >= -slack;
            bool is_flat_back = i == 1 && page.cuts.is_flat != 0;
            box.is_gone = box.is_gone || (is_flat_back ? height - reach > slack : loses_part && at_most_touches);
            box.is_crossed = box.is_crossed || loses_part;
            growth += at_most_touches ? 2 * slack * abs(own_gradient) / dot(gradient, gradient) : (float3)0;
        }
    }
    box.half_size += growth;
    return box;
}

bool is_cut_away(uint slot) {
    return cut_box(slot).is_gone;
}

// The distances from the pivot at which a pixel's ray enters and leaves the whole box.
float2 whole_stretch(CutBox box, float2 screen) {
    float3 across = screen.x * page.view.across_x + screen.y * page.view.across_y;
    float3 origin = page.cuts.spread * across;
    float3 direction = page.view.middle_high.xyz + page.cuts.fan * across;
    if (ROTATION != UNROTATED) {
        origin = mul(box.axes, origin);
        direction = mul(box.axes, direction);
    }
    float3 center = (box.center - origin) * (step(0, direction) * 2 - 1);
    float3 slopes = 1 / max(abs(direction), 1e-18);
    float3 entries = (center - box.half_size) * slopes;
    float3 exits = (center + box.half_size) * slopes;
    return float2(max(entries.x, max(entries.y, entries.z)), min(exits.x, min(exits.y, exits.z)));
}

// Whether the ray of a pixel that the whole box covers enters what is left of it, beyond the near plane. `distance` and
// `face` come as the whole box's, and become the cut face's where the ray enters by that.
bool enters_cut_box(CutBox box, uint2 pixel, inout float distance, inout uint face) {
    bool meets = !box.is_gone;
    if (box.is_crossed) {
        Kept kept = kept_along(page.cuts, CUT_PLANES, screen_of(pixel));
        float2 whole = whole_stretch(box, screen_of(pixel));
        meets = meets && kept.enter <= min(whole.y, kept.leave) && whole.x <= kept.leave;
        if (kept.enter > whole.x) {
            distance = page.cuts.pivot + kept.enter;
            face = CUT_FACE;
        }
    }
    return meets && distance > page.view.near;
}

// How far a pixel's ray runs in what is left of the box, as a distance along the view axis.
float kept_length(CutBox box, uint2 pixel) {
    Kept kept = kept_along(page.cuts, CUT_PLANES, screen_of(pixel));
    float2 whole = whole_stretch(box, screen_of(pixel));
    return max(min(whole.y, kept.leave) - max(whole.x, kept.enter), 0);
}

#endif
