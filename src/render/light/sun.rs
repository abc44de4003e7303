//! The way to the sun, and the views from it in which boxes and meshes cast their shadows.

use std::f64::consts::TAU;

use glam::{DMat3, DVec2, DVec3};

use crate::gpu::{Image, Set};
use crate::render::context::FrameContext;
use crate::render::projection::Projection;
use crate::scene::{Bounds, Camera, Frustum, Sun};

/// Where a sun that casts no shadows stands, along the camera's right, up and forward axes: over the left shoulder, and
/// so far to the side that two walls which meet at a right angle are never lit alike.
const OVER_THE_SHOULDER: DVec3 = DVec3::new(-0.56, 0.6, -0.57);
/// The radius of the sun's disc, in radians. It is four times the real one's, so that a shadow tells how far its caster is.
const SUN_RADIUS: f64 = 0.02;
/// The least and the greatest side of a view from the sun. Between them it has as many texels as the picture has pixels.
const MAP_SIDES: [u32; 2] = [512, 4096];
/// The texels along a side that are left for snapping and filtering.
const MAP_MARGIN: u32 = 8;
/// A texel's width goes in so many steps to a doubling, so that a moving camera seldom changes it.
const STEPS_PER_DOUBLING: f64 = 4.0;
/// In perspective, the sharpest view serves no point nearer than this share of the way to what is looked at.
const NEAREST_SHARE: f64 = 0.35;
/// The next view reaches this many times as far behind what is looked at as the sharpest does.
const NEXT_REACH: f64 = 5.0;
/// A view is stretched by up to this share to spare another.
const STRETCH: f64 = 0.4;

/// The pixels of a picture, as points that ask whether the sun reaches them.
pub(crate) struct Receivers {
    /// Set 0, with the points' depths as its surface's.
    pub set: Set,
    /// Whether that surface has their normals too.
    pub has_normals: bool,
    /// The share of the sun that reaches each, as a float.
    pub sunlight: Image,
}

/// A view from the sun, for the pixels between two distances from the camera.
pub(crate) struct Cascade {
    pub view: Projection,
    pub distances: [f64; 2],
}

/// The unit vector toward the middle of the sun. One that casts shadows stands still as the camera moves.
pub(crate) fn toward_sun(frame: &FrameContext) -> DVec3 {
    let Frustum { right, up, forward, .. } = frame.view.frustum;
    match frame.settings.sun.or(frame.settings.shadows.then(Sun::default)) {
        Some(sun) => sun.direction(),
        None => DMat3::from_cols(right, up, forward) * OVER_THE_SHOULDER,
    }
}

/// The same toward the point of its disc that lights this sample.
pub(crate) fn toward_disc(frame: &FrameContext) -> DVec3 {
    let middle = toward_sun(frame);
    let (across, along) = middle.any_orthonormal_pair();
    let shift = frame.sample.pattern_shift().as_dvec2();
    let offset = DVec2::from_angle(TAU * shift.x) * shift.y.sqrt() * SUN_RADIUS;
    (middle + across * offset.x + along * offset.y).normalize()
}

/// The side, in texels, of the sun's views for a picture of this size.
pub(crate) fn map_side([width, height]: [u32; 2]) -> u32 {
    ((u64::from(width) * u64::from(height)).isqrt() as u32).clamp(MAP_SIDES[0], MAP_SIDES[1])
}

/// The views of `casters` that a frame of `scene` needs, nearest first. Most pictures need one.
///
/// A view that would show nothing is `None`, so that the others keep their places from frame to frame.
pub(crate) fn cascades(frame: &FrameContext, scene: Bounds, casters: Bounds) -> Vec<Option<Cascade>> {
    let splits = splits(&frame.view, scene);
    let cascade = |(number, ends): (usize, &[f64])| {
        let view = sun_view(frame, [ends[0], ends[1]], scene, casters)?;
        let first = if number == 0 { f64::NEG_INFINITY } else { ends[0] };
        let last = if number + 2 == splits.len() { f64::INFINITY } else { ends[1] };
        Some(Cascade { view, distances: [first, last] })
    };
    splits.windows(2).enumerate().map(cascade).collect()
}

/// The distances from the camera at which one view gives way to the next, with both ends of the scene.
fn splits(view: &Projection, scene: Bounds) -> Vec<f64> {
    let frustum = &view.frustum;
    let [nearest, furthest] = view.depths_of(scene);
    if nearest > furthest {
        return Vec::new();
    }
    let focus = view.focus_distance.clamp(nearest, furthest);
    let reach = (frustum.max - frustum.min).length() / 2.0 * if frustum.orthographic { 1.0 } else { focus };
    let front = if frustum.orthographic { focus - reach } else { (focus - reach).max(focus * NEAREST_SHARE) };
    let mut splits = vec![nearest];
    splits.extend((focus - nearest > (focus - front) * (1.0 + STRETCH)).then_some(front));
    let behind = [reach, reach * NEXT_REACH].into_iter().filter(|reach| furthest - focus > reach * (1.0 + STRETCH));
    splits.extend(behind.map(|reach| focus + reach).chain([furthest]));
    splits
}

/// The view of all `casters` that can shade what the camera sees of `scene` between two distances.
fn sun_view(frame: &FrameContext, distances: [f64; 2], scene: Bounds, casters: Bounds) -> Option<Projection> {
    let camera = &frame.view.frustum;
    let [right, up, forward] = Camera::look_at(toward_disc(frame), DVec3::ZERO).axes();
    let to_sun = DMat3::from_cols(right, up, forward).transpose();
    let as_seen = |corners: [DVec3; 8]| corners.into_iter().map(|corner| to_sun * corner).collect::<Bounds>();

    let picture = DVec2::from(camera.size.map(f64::from));
    let slice = Bounds::new(DVec2::ZERO.extend(distances[0]), picture.extend(distances[1]));
    let slice = slice.corners().map(|corner| camera.ray(corner.truncate()).at(corner.z));
    let in_scene = slice.into_iter().collect::<Bounds>().intersection(scene);
    let all = as_seen(casters.corners());
    let shaded = as_seen(slice).intersection(as_seen(in_scene.corners()));
    let [low, high] = [shaded.min.max(all.min), shaded.max.min(all.max)].map(DVec3::truncate);
    let side = map_side(camera.size);
    let least_texel = (high - low).max_element() / f64::from(side - MAP_MARGIN);
    let texel = ((least_texel.log2() * STEPS_PER_DOUBLING).ceil() / STEPS_PER_DOUBLING).exp2();
    if in_scene.is_empty() || !low.cmple(high).all() || !texel.is_normal() {
        return None;
    }

    // On a grid that is fixed in the world, the first sample's texels stay where they are while the camera moves.
    let middle = ((low.midpoint(high) / texel).round() + frame.sample.offset()) * texel;
    let half = DVec2::splat(f64::from(side) * texel / 2.0);
    let eye = to_sun.transpose() * middle.extend(all.min.z - half.x);
    let size = [side; 2];
    let frustum = Frustum { eye, right, up, forward, min: -half, max: half, orthographic: true, near: 0.0, size };
    Some(Projection::new(frustum, to_sun.transpose() * middle.extend(shaded.center().z), casters, casters))
}
