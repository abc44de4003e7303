//! What a layer's cuts leave of an item, and of a ray.

use glam::{DAffine3, DMat3, DVec3};

use crate::scene::{Kept, Plane, Ray};

/// A box that reaches past a plane by less than this share of its half width only touches it.
const TOUCH: f64 = 5e-7;

/// The depths at which a ray enters and leaves something, and the normal where it enters.
pub(super) type Span = (f64, f64, DVec3);

/// The planes of a [`Kept`] space, in one layer's own coordinates.
pub(super) struct Cutter {
    /// Heights above them are still the world's, so their normals are of any length.
    planes: Vec<Plane>,
    is_flat: bool,
}

impl Cutter {
    pub fn new(kept: &Kept, transform: &DAffine3) -> Self {
        let from_world = transform.inverse();
        let in_layer = |plane: &Plane| {
            Plane::new(from_world.transform_point3(plane.point), transform.matrix3.transpose() * plane.normal)
        };
        Self { planes: kept.planes().iter().map(in_layer).collect(), is_flat: kept.is_flat() }
    }

    pub fn planes(&self) -> &[Plane] {
        &self.planes
    }

    /// What is left of `whole`, the span of `ray` in the box whose half edges are the columns of `half_edges`.
    ///
    /// A box that only touches a plane from its front is gone. So a section with no thickness shows the one at its back.
    pub fn span(&self, center: DVec3, half_edges: DMat3, whole: Option<Span>, ray: &Ray) -> Option<Span> {
        let mut span = whole?;
        for (number, plane) in self.planes.iter().enumerate() {
            let height = height_of(plane, center);
            let reach = (half_edges.transpose() * plane.normal).abs().element_sum();
            let slack = TOUCH * reach + 1e-15 * plane.normal.abs().dot(center.abs());
            let loses_part = height + reach > slack;
            if height - reach >= -slack && self.is_flat && number == 1 {
                // Only its face is on the section, which a ray meets as it enters or as it leaves.
                let (entry, exit, normal) = span;
                let face = if plane.normal.dot(ray.direction) > 0.0 { (entry, normal) } else { (exit, plane.normal) };
                let depth = -height_of(plane, ray.origin) / plane.normal.dot(ray.direction);
                let is_on_plane = ((face.0 - depth) * plane.normal.dot(ray.direction)).abs() <= 2.0 * slack;
                span = is_on_plane.then_some((depth, depth, face.1))?;
            } else if loses_part && height - reach >= -slack {
                return None;
            } else if loses_part {
                span = behind(plane, span, ray)?;
            }
        }
        Some(span)
    }

    /// Whether `point` is kept, or is on a plane as far as rounding can tell.
    pub fn keeps(&self, point: DVec3) -> bool {
        self.planes.iter().all(|plane| height_of(plane, point) <= 1e-14 * plane.normal.length() * point.length())
    }

    /// What is left of any `span` of `ray`, however little.
    pub fn narrowed(&self, span: Span, ray: &Ray) -> Option<Span> {
        self.planes.iter().try_fold(span, |span, plane| behind(plane, span, ray))
    }
}

pub(super) fn height_of(plane: &Plane, point: DVec3) -> f64 {
    plane.normal.dot(point - plane.point)
}

/// The part of `span` that is not in front of `plane`.
fn behind(plane: &Plane, (mut entry, mut exit, mut normal): Span, ray: &Ray) -> Option<Span> {
    let height = height_of(plane, ray.origin);
    let speed = plane.normal.dot(ray.direction);
    if speed == 0.0 {
        return (height < 0.0).then_some((entry, exit, normal));
    }
    let depth = -height / speed;
    if speed > 0.0 {
        exit = exit.min(depth);
    } else if depth > entry {
        entry = depth;
        normal = plane.normal;
    }
    (entry <= exit).then_some((entry, exit, normal))
}
