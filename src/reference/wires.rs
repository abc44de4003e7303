//! The edges of a wireframe, as lines in the picture.

use glam::{DMat3, DVec3};

use super::rays::LayerRays;
use crate::scene::Ray;

/// How far a wire reaches into its face, in pixels. Between two faces of a box, each has half.
const WIRE_PIXELS: f64 = 1.0;
/// How far through a box the wires at its back lie.
pub(super) const BACK_WIRES: f64 = 0.99;

/// Whether a ray that crosses a triangle is on one of its wires.
pub(super) fn on_triangle(rays: &LayerRays, ray: &Ray, [a, b, c]: [DVec3; 3]) -> bool {
    [[a, b], [b, c], [c, a]].into_iter().any(|edge| rays.pixels_beside(ray, edge) < WIRE_PIXELS)
}

/// Whether a ray that crosses a box is on the wire of an edge that faces the eye, and on that of one at the back. The
/// columns of `half_edges` lead from the box's centre to its faces.
pub(super) fn on_box(rays: &LayerRays, ray: &Ray, center: DVec3, half_edges: DMat3) -> [bool; 2] {
    let mut is_on = [false; 2];
    for (axis, corner) in (0..3).flat_map(|axis| (0..4).map(move |corner| (axis, corner))) {
        let along = half_edges.col(axis);
        let faces = [1, 2].map(|step| half_edges.col((axis + step) % 3) * if corner & step == 0 { 1.0 } else { -1.0 });
        let middle = center + faces[0] + faces[1];
        let seen = faces.into_iter().filter(|&outward| rays.faces_eye(ray, center + outward, outward)).count();
        let width = if seen == 1 { WIRE_PIXELS } else { WIRE_PIXELS / 2.0 };
        is_on[usize::from(seen == 0)] |= rays.pixels_beside(ray, [middle - along, middle + along]) < width;
    }
    is_on
}
