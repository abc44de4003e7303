// Blends the translucent voxels on each pixel's ray, exactly and from front to back, up to the surface.
#define OUTPUT float4

#include "light/daylight.hlsli"
#include "voxels/cross.hlsli"
#include "voxels/haze.hlsli"
#include "voxels/locate.hlsli"

static const uint UNLIT = 0;
// As boxes are lit. What absorbs has no faces, and glows in its own colour.
static const uint BY_FACES = 1;
static const uint BY_GRADIENT = 2;
[[vk::constant_id(19)]] const uint LIGHTING = 0;
// Whether voxels are only listed, for `merge.hlsl` to blend with those of other layers.
[[vk::constant_id(22)]] const bool LISTS = false;
// Whether the pass only gives the highlighted voxel its pixels of the surface.
[[vk::constant_id(24)]] const bool MARKS = false;

// What multiplies the light of a slope that is seen edge on, and of one that faces the eye. It stands in for ambient
// occlusion. A voxel that has no slope gets an even light.
static const float RIM_LIGHT = 0.3;
static const float FRONT_LIGHT = 1.3;
static const float EVEN_LIGHT = 0.7;
// A voxel with less of its pixel than this is not worth six more reads.
static const float FAINT_SHARE = 2e-4;

static uint2 pixel;
static float3 toward_eye;
static float world_length;
static float end;
static float3 face_lights[3];
static Haze haze;
static Tally tally;
static uint3 surface;
static uint listed;

float height_of(Place place, uint3 cell) {
    uint before = child_rank(load_mask(place.leaf), child_slot(cell, 0));
    uint2 bits = bits_at(guide[place.leaf] + before * medium.substance.record_bytes + medium.substance.value_offset);
    return !VALUED ? 1 : is_missing_key(key_of(bits)) ? 0 : rough_value(bits);
}

float3 slope_light(int3 cell) {
    float3 gradient = gradient_at(cell) / medium.steep;
    float3 normal = world_normal(page.view, (gradient + 1e-9) / medium.cell_size * medium.cell_size.x);
    float facing = dot(normal, toward_eye);
    float3 light = daylight(facing < 0 ? -normal : normal, medium.toward_sun) * lerp(RIM_LIGHT, FRONT_LIGHT, abs(facing));
    return lerp(EVEN_LIGHT, light, saturate(length(gradient)));
}

float3 light_on(Crossing crossing, Stretch stretch, float share) {
    float3 light = 1;
    if (LIGHTING == BY_GRADIENT) {
        light = EVEN_LIGHT;
        [loop] for (bool pending = share > FAINT_SHARE; pending; pending = false) {
            light = slope_light(crossing.cell);
        }
    } else if (LIGHTING == BY_FACES && (!DENSITIES || GHOSTS) && stretch.strength < 0) {
        light = crossing.axis == 0 ? face_lights[0] : crossing.axis == 1 ? face_lights[1] : face_lights[2];
    }
    return light;
}

void append(Stretch stretch, uint2 words) {
    if (listed < medium.shape.capacity) {
        listed++;
        stretch.first_word = words.x;
        stretch.second_word = words.y;
        lists[entry_index(medium.shape, pixel - slab.first_pixel, medium.list, listed)] = stretch;
    }
}

void take_for_tally(Crossing crossing, float opacity) {
    uint3 key = uint3(entry_depth(pixel, crossing.enter, crossing.axis), id_words(crossing.cell));
    if (opacity > 0 && crossing.axis != NO_AXIS) {
        // With lists, this tells only when the layer has done enough by itself.
        count_voxel(tally, surface, opacity, key);
        if (LISTS) {
            Stretch sheet = {crossing.enter * slab.unit, asfloat(key.x), -opacity, 0, 0};
            append(sheet, key.yz);
        }
    }
}

void take_voxel(Crossing crossing) {
    float3 color;
    Stretch stretch = stretch_of(crossing, end, world_length, color);
    float passing = passing_stretch(stretch, DENSITIES, GHOSTS);
    if (MARKS) {
        if (passing < 1 && all(crossing.cell + page.corner == medium.highlighted)) {
            write_cell(pixel, crossing.cell);
        }
        return;
    }
    if (PEELING) {
        take_for_tally(crossing, 1 - passing);
        return;
    }
    color *= light_on(crossing, stretch, haze.through * (1 - passing));
    if (LIGHTING == BY_GRADIENT) {
        // Clipping one channel would change the hue.
        color /= max(max(color.r, color.g), max(color.b, 1));
    }
    blend(haze, color, passing, stretch.enter);
    if (LISTS && stretch.strength != 0) {
        // Layers have their own units of time, and all share the distance from where the rays start.
        stretch.enter *= slab.unit;
        stretch.leave *= slab.unit;
        stretch.strength /= stretch.strength > 0 ? slab.unit : 1;
        append(stretch, uint2(f32tof16(color.r) | f32tof16(color.g) << 16, f32tof16(color.b)));
    }
}

bool wants_more() {
    return MARKS || (PEELING ? !is_done(tally) : haze.through >= FAINTEST);
}

void begin_ray(Walk walk) {
    float3 direction = view_ray(frame.world, screen_of(pixel), frame.world.orthographic != 0).direction;
    toward_eye = -normalize(direction);
    world_length = length(direction) * slab.unit;
    // A voxel is picked for all of its length, as a box is. Its light counts as far as the ray goes.
    end = !PEELING ? walk.end : CUT ? kept_times(pixel).y : 1e30;
    [unroll] for (uint axis = 0; axis < 3; axis++) {
        float3 normal = float3(axis == uint3(0, 1, 2)) * (walk.flip[axis] != 0 ? 1 : -1);
        face_lights[axis] = daylight(world_normal(page.view, normal), medium.toward_sun);
    }
    if (PEELING) {
        tally = tallies[tally_index(pixel)];
        surface = surface_key(pixel);
    } else {
        haze = resume_haze(output[pixel], pixel, scramble(asuint(slab.start) + page.word) ^ dot(slab.base, int3(1, 99, 9999)));
    }
}

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    medium = media[0];
    pixel = slab.first_pixel + thread.xy;
    Walk walk = aim_through(pixel);
    // What is on top hides all that is not, whichever is nearer.
    bool is_upper = page.word >> ON_TOP_BIT != 0;
    bool shows_upper = is_on_top(min(pixel, frame.size - 1));
    if (is_upper == shows_upper) {
        stop_at_surface(walk, pixel);
    }
    if (!enter_page(walk) || any(pixel >= frame.size) || (shows_upper && !is_upper)) {
        return;
    }
    begin_ray(walk);
    if (!wants_more()) {
        return;
    }
    uint head = entry_index(medium.shape, thread.xy, medium.list, 0);
    if (LISTS) {
        listed = lists[head].first_word;
    }
    cross_page(walk, lane);
    if (LISTS) {
        lists[head].first_word = listed;
    } else if (PEELING) {
        tallies[tally_index(pixel)] = tally;
    } else if (!MARKS) {
        output[pixel] = stored_haze(haze);
        if (RECEIVES && haze.receiver >= 0) {
            faces[pixel] = entry_depth(pixel, haze.receiver, NO_AXIS);
        }
    }
}
