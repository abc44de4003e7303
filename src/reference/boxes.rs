//! Rays against boxes.

use glam::{DAffine3, DMat3, DVec3};

use super::cuts::{Cutter, Span};
use super::hit::LocalHit;
use super::rays::{Caster, LayerRays, transformed};
use super::style::Style;
use super::{lines, wires};
use crate::parallel;
use crate::scene::{Appearance, Bounds, Boxes, Frustum, Layer, Ray, SceneError};

/// The depth at which a ray enters an item and the normal of that face, if it does so beyond `near`.
pub(super) fn entered(span: Option<Span>, near: f64) -> Option<(f64, DVec3)> {
    span.and_then(|(entry, _, normal)| (near < entry).then_some((entry, normal)))
}

/// The depths at which the line of `ray` enters and leaves `bounds`, and the normal where it enters. Faces belong to it.
pub(super) fn span(bounds: &Bounds, ray: &Ray) -> Option<Span> {
    let mut entry = f64::NEG_INFINITY;
    let mut exit = f64::INFINITY;
    let mut normal = DVec3::ZERO;
    for axis in 0..3 {
        let low = bounds.min[axis] - ray.origin[axis];
        let high = bounds.max[axis] - ray.origin[axis];
        let speed = ray.direction[axis];
        if speed == 0.0 {
            if low > 0.0 || high < 0.0 {
                return None;
            }
            continue;
        }
        let (first, last) = if speed > 0.0 { (low / speed, high / speed) } else { (high / speed, low / speed) };
        if first > entry {
            entry = first;
            normal = DVec3::AXES[axis] * -speed.signum();
        }
        exit = exit.min(last);
    }
    (entry <= exit).then_some((entry, exit, normal))
}

pub(super) struct BoxCaster<'a> {
    boxes: &'a Boxes,
    style: Style,
    transform: DAffine3,
}

/// One box, with its rotation as a matrix.
struct Solid {
    center: DVec3,
    half: DVec3,
    axes: DMat3,
}

impl Solid {
    fn whole_span(&self, ray: &Ray) -> Option<Span> {
        let to_box = self.axes.transpose();
        let own = Ray { origin: to_box * (ray.origin - self.center), direction: to_box * ray.direction };
        let (entry, exit, normal) = span(&Bounds::around(DVec3::ZERO, self.half), &own)?;
        Some((entry, exit, self.axes * normal))
    }

    /// From its centre to its faces.
    fn half_edges(&self) -> DMat3 {
        self.axes * DMat3::from_diagonal(self.half)
    }

    /// The span of `ray` in what `cuts` leave of it.
    fn span(&self, ray: &Ray, cuts: &Cutter) -> Option<Span> {
        cuts.span(self.center, self.half_edges(), Some(self.whole_span(ray)?), ray)
    }
}

impl<'a> BoxCaster<'a> {
    pub fn new(boxes: &'a Boxes, layer: &Layer) -> Result<Self, SceneError> {
        boxes.validate()?;
        let style = Style::new(layer)?;
        Ok(Self {
            boxes,
            transform: layer.transform,
            style: if layer.look.wireframe { style.on_surfaces() } else { style },
        })
    }

    #[inline]
    fn solid(&self, index: usize) -> Solid {
        let boxes = self.boxes;
        Solid {
            center: boxes.centers.get(index),
            half: boxes.sizes.get(index).as_dvec3() * 0.5,
            axes: if boxes.is_rotated() { DMat3::from_quat(boxes.unit_rotation(index)) } else { DMat3::IDENTITY },
        }
    }

    fn appearance(&self, index: usize, solid: &Solid) -> Option<Appearance> {
        let value = |attribute: usize| self.boxes.attributes[attribute].values.value(index);
        self.style.appearance(solid.center, self.boxes.colors.get(index), value)
    }

    /// Where a ray of the world meets the line along a box.
    fn line_hit(&self, index: usize, frustum: &Frustum, ray: &Ray) -> Option<LocalHit> {
        let solid = self.solid(index);
        let ends =
            lines::uncut([-1.0, 1.0].map(|side| solid.center + side * solid.half_edges().x_axis), &self.style.cuts)?;
        let depth = lines::meet(frustum, ends.map(|end| self.transform.transform_point3(end)), ray)?;
        let Appearance { color, opacity } = self.appearance(index, &solid)?;
        let normal = self.transform.matrix3.transpose() * -frustum.forward;
        Some(LocalHit { item: index as u64, depth, normal, color, opacity: opacity.on_surfaces().over(0.0) })
    }

    fn cast_line(&self, index: usize, solid: &Solid, rays: &LayerRays) {
        let (frustum, to_view) = rays.view();
        let reach = solid.half_edges().x_axis;
        let furthest = to_view.transform_point3(solid.center).z + to_view.transform_vector3(reach).z.abs();
        let pixel = frustum.pixel_step().abs().max_element() * if frustum.orthographic { 1.0 } else { furthest.abs() };
        let margin = to_view.matrix3.inverse().abs() * DVec3::splat((lines::RADIUS + lines::LIFT) * pixel);
        rays.through(solid.center, reach.abs() + margin, |number, ray| {
            if let Some(hit) = self.line_hit(index, frustum, &transformed(ray, &self.transform)) {
                rays.offer(number, hit);
            }
        });
    }

    fn hit(&self, index: usize, solid: &Solid, rays: &LayerRays, ray: &Ray) -> Option<LocalHit> {
        let (entry, exit, normal) = solid.span(ray, &self.style.cuts).filter(|span| span.0 > rays.near())?;
        let Appearance { color, opacity } = self.appearance(index, solid)?;
        let mut depth = entry;
        if self.style.look.wireframe {
            let (whole_entry, whole_exit, _) = solid.whole_span(ray)?;
            let [front, back] = wires::on_box(rays, ray, solid.center, solid.half_edges());
            if !(front && entry <= whole_entry) {
                depth = (back && exit >= whole_exit).then_some(entry + wires::BACK_WIRES * (exit - entry))?;
            }
        }
        Some(LocalHit {
            item: index as u64,
            depth,
            normal,
            color,
            opacity: opacity.over(rays.length(ray, [entry, exit])),
        })
    }
}

impl Caster for BoxCaster<'_> {
    fn cast(&self, rays: &LayerRays) {
        parallel::for_each(self.boxes.len(), &|index| {
            if self.boxes.centers.is_gap(index) {
                return;
            }
            let solid = self.solid(index);
            rays.through(solid.center, solid.axes.abs() * solid.half, |number, ray| {
                if let Some(hit) = self.hit(index, &solid, rays, ray) {
                    rays.offer(number, hit);
                }
            });
            if self.boxes.are_lines {
                self.cast_line(index, &solid, rays);
            }
        });
    }

    fn line_depth_of(&self, item: u64, frustum: &Frustum, ray: &Ray) -> Option<f64> {
        let index = usize::try_from(item).ok().filter(|&index| self.boxes.centers.get(index).is_finite())?;
        self.boxes.are_lines.then(|| self.line_hit(index, frustum, ray))?.map(|hit| hit.depth)
    }

    fn depth_of(&self, item: u64, ray: &Ray, near: f64) -> Option<f64> {
        let index = usize::try_from(item).ok().filter(|&index| self.boxes.centers.get(index).is_finite())?;
        let solid = self.solid(index);
        self.appearance(index, &solid).and(entered(solid.span(ray, &self.style.cuts), near)).map(|(depth, _)| depth)
    }
}
