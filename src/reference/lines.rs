//! Rays against the line along a box, which has a width on screen and none in the world.

use glam::{DVec2, DVec3};

use super::cuts::{Cutter, height_of};
use crate::scene::{Frustum, Ray};

/// Half the width, in pixels.
pub(super) const RADIUS: f64 = 1.0;
/// A line is so many pixels nearer than its ends say.
pub(super) const LIFT: f64 = 2.0;
/// A line that looks shorter than this many pixels is seen end on.
const END_ON: f64 = 1e-3;

/// What `cuts` leave of the line between two `ends`. One that lies in a plane stays.
pub(super) fn uncut(ends: [DVec3; 2], cuts: &Cutter) -> Option<[DVec3; 2]> {
    let length = ends[0].distance(ends[1]);
    cuts.planes().iter().try_fold(ends, |ends, plane| {
        let slack = plane.normal.length() * (1e-6 * length + 1e-14 * plane.point.length());
        below(ends, ends.map(|end| height_of(plane, end) - slack))
    })
}

/// The part of a line where a height, which its ends have these of, is not above zero.
fn below([from, to]: [DVec3; 2], [first, last]: [f64; 2]) -> Option<[DVec3; 2]> {
    let crossing = from.lerp(to, first / (first - last));
    (first <= 0.0 || last <= 0.0)
        .then_some([if first > 0.0 { crossing } else { from }, if last > 0.0 { crossing } else { to }])
}

/// The depth at which `ray` meets the line between two `ends`. All are in the world.
pub(super) fn meet(frustum: &Frustum, ends: [DVec3; 2], ray: &Ray) -> Option<f64> {
    let depth_of = |point: DVec3| frustum.forward.dot(point - frustum.eye);
    let pixel = frustum.pixel_step().abs();
    let in_picture = |point: DVec3| {
        let across = DVec2::new(frustum.right.dot(point - frustum.eye), frustum.up.dot(point - frustum.eye));
        across / pixel / if frustum.orthographic { 1.0 } else { depth_of(point) }
    };
    let ends = below(ends, ends.map(|end| frustum.near - depth_of(end)))?;
    let [first, last] = ends.map(depth_of);
    let way = in_picture(ends[1]) - in_picture(ends[0]);
    let offset = in_picture(ray.at(first.max(last))) - in_picture(ends[0]);
    let share = match way.length() > END_ON {
        true => (offset.dot(way) / way.length_squared()).clamp(0.0, 1.0),
        false => f64::from(last < first),
    };
    let depth = match frustum.orthographic {
        true => first + share * (last - first) - LIFT * pixel.y,
        false => (1.0 - LIFT * pixel.y) / ((1.0 - share) / first + share / last),
    };
    (offset.distance(share * way) <= RADIUS).then_some(depth.max(frustum.near))
}
