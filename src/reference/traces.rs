//! The line in which a section meets a mesh: the pixels whose centres are within one pixel of it.

use glam::{DVec2, DVec3};

use super::cuts::height_of;
use super::rays::LayerRays;
use super::style::Style;
use crate::scene::{Bounds, Ray};

/// In pixels: half of the line's width, and how far its depth may follow the plane away from its middle.
const HALF_WIDTH: f64 = 1.0;
const DEPTH_REACH: f64 = 8.0;
/// The line is nearer than the cut faces that it lies on by this share of its depth.
const LIFT: f64 = 1e-9;

/// Where a ray passes a triangle's trace.
pub(super) struct Passing {
    pub depth: f64,
    pub normal: DVec3,
    /// Each corner's share of the nearest point of the trace.
    pub weights: DVec3,
}

/// Calls `visit` with the number of each ray that shows the trace of the triangle with these `corners`.
pub(super) fn trace(style: &Style, corners: [DVec3; 3], rays: &LayerRays, mut visit: impl FnMut(usize, Passing)) {
    let Some(section) = style.look.kept.section() else { return };
    let (frustum, to_view) = rays.view();
    let planes = style.cuts.planes();
    let plane = &planes[section.nearer_face(frustum)];
    let point_at = |weights: DVec3| (0..3).map(|corner| corners[corner] * weights[corner]).sum::<DVec3>();

    let heights = corners.map(|corner| height_of(plane, corner));
    let crossing = |[from, to]: [usize; 2]| {
        let share = heights[from] / (heights[from] - heights[to]);
        ((heights[from] > 0.0) != (heights[to] > 0.0)).then(|| DVec3::AXES[from].lerp(DVec3::AXES[to], share))
    };
    let mut crossings = [[0, 1], [1, 2], [2, 0]].into_iter().filter_map(crossing);
    let Some(mut ends) = crossings.next().zip(crossings.next()).map(<[DVec3; 2]>::from) else { return };
    let mut keep_below = |height: &dyn Fn(DVec3) -> f64| {
        let [start, end] = ends.map(|weights| height(point_at(weights)));
        if (start > 0.0) != (end > 0.0) {
            ends[usize::from(end > 0.0)] = ends[0].lerp(ends[1], start / (start - end));
        }
        start <= 0.0 || end <= 0.0
    };
    if !(planes[2..].iter().all(|cut| keep_below(&|point| height_of(cut, point)))
        && keep_below(&|point| frustum.near - to_view.transform_point3(point).z))
    {
        return;
    }

    let step = frustum.pixel_step().abs();
    let scale_at = |depth: f64| if frustum.orthographic { 1.0 } else { depth };
    let in_pixels = |seen: DVec3| seen.truncate() / scale_at(seen.z) / step;
    let seen = ends.map(|weights| to_view.transform_point3(point_at(weights)));
    let [start, end] = seen.map(in_pixels);
    let bounds: Bounds = ends.map(point_at).into_iter().collect();
    let margin = (step * 2.0 * HALF_WIDTH).extend(step.y * DEPTH_REACH) * scale_at(seen[0].z.max(seen[1].z));
    let half = bounds.size() / 2.0 + to_view.matrix3.inverse().abs() * margin;
    rays.through(bounds.center(), half, |number, ray: &Ray| {
        let pixel: DVec2 = in_pixels(to_view.transform_point3(ray.at(seen[0].z.max(seen[1].z))));
        let share = ((pixel - start).dot(end - start) / start.distance_squared(end).max(1e-24)).clamp(0.0, 1.0);
        if pixel.distance(start.lerp(end, share)) > HALF_WIDTH {
            return;
        }
        // Equal steps in the picture are unequal along the line.
        let [first, second] = [(1.0 - share) / scale_at(seen[0].z), share / scale_at(seen[1].z)];
        let along = second / (first + second);
        let on_line = seen[0].lerp(seen[1], along).z;
        let reach = DEPTH_REACH * step.y * scale_at(on_line);
        let speed = plane.normal.dot(ray.direction);
        let on_plane = if speed.abs() < 1e-12 { on_line } else { -height_of(plane, ray.origin) / speed };
        let depth = on_plane.max(on_line - reach).min(on_line + reach);
        let weights = ends[0].lerp(ends[1], along);
        visit(number, Passing { depth: depth - LIFT * depth.abs(), normal: plane.normal, weights });
    });
}
