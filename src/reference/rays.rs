//! The rays of one query, and the hits of each so far.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::{DAffine3, DMat3, DVec2, DVec3};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::fog::Fog;
use super::hit::{Hit, LocalHit};
use super::stack::Stack;
use crate::scene::{Frustum, ItemId, Ray};

/// Added to screen bounds, in pixels. It is far above `f64` rounding, and too small to bring in needless rays.
const PIXEL_SLACK: f64 = 1e-3;
/// Added to extents, as a share of their distance from the eye.
const DISTANCE_SLACK: f64 = 1e-9;

/// `ray` under an affine map, which keeps the meaning of its parameter.
pub(super) fn transformed(ray: &Ray, map: &DAffine3) -> Ray {
    Ray { origin: map.transform_point3(ray.origin), direction: map.transform_vector3(ray.direction) }
}

/// A bundle of rays around each of some pixels, found by position so that items can be streamed past them.
pub(super) struct Rays<'a> {
    frustum: &'a Frustum,
    rays: Vec<Ray>,
    nearest: Vec<Nearest>,
    rays_per_pixel: usize,
    /// How far from its pixel's centre a ray may pass, in pixels.
    reach: f64,
    /// For each row, its pixels' columns in rising order, each with its position in the query.
    rows: Vec<Vec<(u32, usize)>>,
}

struct Nearest {
    stack: Mutex<Stack>,
    /// The bits of the nearest opaque hit's depth, which can be read without the lock.
    depth: AtomicU64,
}

impl<'a> Rays<'a> {
    pub fn new(frustum: &'a Frustum, pixels: &[[u32; 2]], offsets: &[DVec2]) -> Self {
        let mut rows = vec![Vec::new(); frustum.size[1] as usize];
        for (position, &[x, y]) in pixels.iter().enumerate() {
            if let Some(row) = rows.get_mut(y as usize) {
                row.push((x, position));
            }
        }
        rows.iter_mut().for_each(|row| row.sort_unstable());
        let bundle = |&pixel| offsets.iter().map(move |&offset| frustum.ray(center_of(pixel) + offset));
        let rays: Vec<Ray> = pixels.iter().flat_map(bundle).collect();
        let nothing = |_| Nearest { stack: Mutex::default(), depth: f64::INFINITY.to_bits().into() };
        let nearest = rays.iter().map(nothing).collect();
        let reach = offsets.iter().map(|offset| offset.abs().max_element()).fold(0.0, f64::max) + PIXEL_SLACK;
        Self { frustum, rays, nearest, rays_per_pixel: offsets.len(), reach, rows }
    }

    /// The rays as layer number `layer` sees them.
    pub fn in_layer(&self, layer: usize, transform: &DAffine3) -> LayerRays<'_> {
        let Frustum { eye, right, up, forward, .. } = *self.frustum;
        let view_axes = DMat3::from_cols(right, up, forward).transpose();
        let from_world = transform.inverse();
        LayerRays {
            all: self,
            layer,
            rays: self.rays.iter().map(|ray| transformed(ray, &from_world)).collect(),
            to_view: DAffine3::from_mat3_translation(
                view_axes * transform.matrix3,
                view_axes * (transform.translation - eye),
            ),
            normals_to_world: from_world.matrix3.transpose(),
            pixels_per_unit: self.frustum.pixel_step().recip(),
        }
    }

    /// What `finish` makes of each ray's hits.
    pub fn finish<T: Send>(self, finish: fn(Stack) -> T) -> Vec<T> {
        self.nearest.into_par_iter().map(|nearest| finish(nearest.stack.into_inner())).collect()
    }
}

/// The centre of a pixel, in pixels from the picture's corner.
pub(super) fn center_of([x, y]: [u32; 2]) -> DVec2 {
    DVec2::new(x.into(), y.into()) + 0.5
}

/// The rays of a query in one layer's own coordinates. Any thread may offer them hits.
pub(super) struct LayerRays<'a> {
    all: &'a Rays<'a>,
    layer: usize,
    /// Every ray. Its position here is what [`offer`](Self::offer) takes.
    pub rays: Vec<Ray>,
    /// To distances from the eye along the camera's right, up and forward axes.
    to_view: DAffine3,
    normals_to_world: DMat3,
    pixels_per_unit: DVec2,
}

impl LayerRays<'_> {
    /// The camera, and the map to distances from its eye along its right, up and forward axes.
    pub fn view(&self) -> (&Frustum, &DAffine3) {
        (self.all.frustum, &self.to_view)
    }

    /// The depth that a hit must exceed.
    pub fn near(&self) -> f64 {
        self.all.frustum.near
    }

    /// Calls `visit` with each ray for which something within `half` of `center` on each axis could show.
    #[inline]
    pub fn through(&self, center: DVec3, half: DVec3, mut visit: impl FnMut(usize, &Ray)) {
        let Rays { frustum, reach, rows, rays_per_pixel, nearest, .. } = self.all;
        let center = self.to_view.transform_point3(center);
        let half = self.to_view.matrix3.abs() * half + DISTANCE_SLACK * center.abs().element_sum();
        let low = center - half;
        let high = center + half;
        if high.z < frustum.near {
            return;
        }
        let mut min = low.truncate();
        let mut max = high.truncate();
        if !frustum.orthographic {
            let largest = low.z.max(frustum.near).recip();
            let smallest = high.z.recip();
            min = (min * largest).min(min * smallest);
            max = (max * largest).max(max * smallest);
        }
        let to_pixels = |point: DVec2| (point - DVec2::new(frustum.min.x, frustum.max.y)) * self.pixels_per_unit;
        let a = to_pixels(min);
        let b = to_pixels(max);
        // A pixel's centre is at a half, and the casts round down and stop at zero.
        let first = (a.min(b) + (0.5 - reach)).as_uvec2();
        let end = (a.max(b) + (0.5 + reach)).as_uvec2().min(frustum.size.into());
        if first.x >= end.x || first.y >= end.y {
            return;
        }
        for row in &rows[first.y as usize..end.y as usize] {
            let start = row.partition_point(|&(x, _)| x < first.x);
            for &(_, pixel) in row[start..].iter().take_while(|&&(x, _)| x < end.x) {
                let bundle = pixel * rays_per_pixel..(pixel + 1) * rays_per_pixel;
                bundle
                    .filter(|&ray| low.z <= f64::from_bits(nearest[ray].depth.load(Relaxed)))
                    .for_each(|ray| visit(ray, &self.rays[ray]));
            }
        }
    }

    /// The length in the world of the stretch of `ray` between two depths.
    pub fn length(&self, ray: &Ray, [entry, exit]: [f64; 2]) -> f64 {
        self.to_view.transform_vector3(ray.direction).length() * (exit - entry)
    }

    /// Whether the eye of `ray` sees the side of a face that `outward` points to. `point` is on the face.
    pub fn faces_eye(&self, ray: &Ray, point: DVec3, outward: DVec3) -> bool {
        outward.dot(if self.all.frustum.orthographic { ray.direction } else { point - ray.origin }) < 0.0
    }

    /// How many pixels `ray` passes beside a line between two points. It is infinite beyond the line's ends.
    pub fn pixels_beside(&self, ray: &Ray, ends: [DVec3; 2]) -> f64 {
        let Frustum { orthographic, near, .. } = *self.all.frustum;
        let [a, b] = ends.map(|end| self.to_view.transform_point3(end));
        let ahead = |end: DVec3, other: DVec3| match orthographic || end.z >= near {
            true => end,
            false => end.lerp(other, ((near - end.z) / (other.z - end.z)).clamp(0.0, 1.0)),
        };
        let in_picture =
            |point: DVec3| point.truncate() / if orthographic { 1.0 } else { point.z } * self.pixels_per_unit;
        let start = in_picture(ahead(a, b));
        let line = in_picture(ahead(b, a)) - start;
        let offset = in_picture(self.to_view.transform_point3(ray.at(1.0))) - start;
        let is_beside = (0.0..=1.0).contains(&(offset.dot(line) / line.length_squared()));
        if is_beside { offset.perp_dot(line).abs() / line.length() } else { f64::INFINITY }
    }

    /// Adds `hit` to those of ray number `ray`.
    pub fn offer(&self, ray: usize, hit: LocalHit) {
        let nearest = &self.all.nearest[ray];
        let mut stack = nearest.stack.lock();
        let limit = stack.add(self.in_world(hit));
        nearest.depth.store(limit.to_bits(), Relaxed);
    }

    /// Adds a stretch in a voxel that absorbs, and the `hit` on it unless the ray starts inside.
    pub fn offer_fog(&self, ray: usize, fog: Fog, hit: Option<LocalHit>) {
        self.all.nearest[ray].stack.lock().add_fog(fog, hit.map(|hit| self.in_world(hit)));
    }

    /// Adds the greatest voxel of one layer or channel.
    pub fn offer_peak(&self, ray: usize, hit: LocalHit) {
        self.all.nearest[ray].stack.lock().add_peak(self.in_world(hit));
    }

    fn in_world(&self, LocalHit { item, depth, normal, color, opacity }: LocalHit) -> Hit {
        let normal = (self.normals_to_world * normal).normalize();
        Hit { id: ItemId { layer: self.layer, item }, depth, normal, color, opacity }
    }
}

/// Casts rays at one kind of content, in the content's own coordinates. An affine map leaves depths as they are.
pub(super) trait Caster: Sync {
    /// Offers `rays` every hit on a shown item that no opaque one hides.
    fn cast(&self, rays: &LayerRays);

    /// The depth at which `ray` meets `item` beyond `near`, if there is such an item and it is shown.
    fn depth_of(&self, item: u64, ray: &Ray, near: f64) -> Option<f64>;

    /// The same for a ray of the world and the line along an item, which has its width in the picture.
    fn line_depth_of(&self, _item: u64, _frustum: &Frustum, _ray: &Ray) -> Option<f64> {
        None
    }
}
