//! Cuts a picture's rays into slabs of depth, each traced by its own dispatch. Most pictures need one.
//!
//! An `f32` ray is off by about a ten-millionth of the way that it has come. That is far less than a pixel, unless the
//! lens is very long or orthographic. So rays start just before the layer, at points worked out in `f64`, and start
//! afresh before they have come far enough to miss.

use glam::{DAffine3, DMat3, DVec2, DVec3, IVec3, UVec2, Vec3};

use crate::render::projection::Projection;
use crate::scene::{Bounds, CellBox, Frustum};
use crate::shaders::shader_struct;

/// A ray stays well within a thousandth of a pixel for this many times the pixel's width.
const EXACT_PIXELS: f64 = 4096.0;
/// Over this many cells, a ray is off by so little of a cell that hardly any pixel can change.
const EXACT_CELLS: f64 = 1024.0;
/// The most cells that a ray crosses in one dispatch on a CPU driver. Mesa's ends all loops after 65,535 rounds.
const CPU_DRIVER_CELLS: f64 = 12_288.0;
/// A lens of almost 180 degrees would otherwise ask for any number.
const MAX_SLABS: f64 = 512.0;
/// No whole number of cells, so that slabs of whole cells which start this far before a grid never end on its faces.
const ODD_CELLS: f64 = 1.382;
/// Beyond every cell, and still so near that its difference from any fits an `i32`.
const MAX_BASE: f64 = 1.1e9;

shader_struct! {
    /// `voxels/walk.hlsli` describes the fields.
    pub(super) struct Slab {
        base: IVec3,
        pub start: f32,
        origin: Vec3,
        unit: f32,
        direction: Vec3,
        length: f32,
        across_x: Vec3,
        spread: f32,
        across_y: Vec3,
        fan: f32,
        first_pixel: UVec2,
        to_pivot: f32,
        pub row_pixels: u32,
    }
}

impl Slab {
    /// The same rays, for a page whose root has this `corner` and which can show no pixel before `first_pixel`.
    pub fn for_page(self, corner: IVec3, first_pixel: UVec2) -> Self {
        Self { base: self.base.wrapping_sub(corner), first_pixel, ..self }
    }
}

/// A picture's rays, in the cells of one layer. Depths are the world's.
#[derive(Clone, Copy)]
pub(super) struct CellRays {
    frustum: Frustum,
    /// The depth from which shaders measure distances.
    shift: f64,
    /// From cells to distances from the eye along the camera's right, up and forward axes.
    to_view: DAffine3,
    /// The ray through the middle of the picture.
    origin: DVec3,
    direction: DVec3,
    /// The sideways change of a ray for a pixel rightward and a pixel downward.
    across: [DVec3; 2],
}

impl CellRays {
    pub fn new(view: &Projection, world_from_cells: &DAffine3) -> Self {
        let frustum = &view.frustum;
        let axes = DMat3::from_cols(frustum.right, frustum.up, frustum.forward).transpose();
        let to_view = DAffine3::from_mat3_translation(
            axes * world_from_cells.matrix3,
            axes * (world_from_cells.translation - frustum.eye),
        );
        let to_cells = to_view.inverse();
        let middle = (frustum.min + frustum.max) / 2.0;
        let step = frustum.pixel_step();
        let (offset, slope) = if frustum.orthographic { (middle, DVec2::ZERO) } else { (DVec2::ZERO, middle) };
        Self {
            frustum: *frustum,
            shift: view.shift,
            to_view,
            origin: to_cells.transform_point3(offset.extend(0.0)),
            direction: to_cells.transform_vector3(slope.extend(1.0)),
            across: [to_cells.matrix3.x_axis * step.x, to_cells.matrix3.y_axis * step.y],
        }
    }

    fn corners(&self, cells: CellBox) -> [DVec3; 8] {
        Bounds::new(cells.min, cells.max).corners().map(|corner| self.to_view.transform_point3(corner))
    }

    /// The least and the greatest depth of `cells`.
    pub fn depths(&self, cells: CellBox) -> [f64; 2] {
        let in_view: Bounds = self.corners(cells).into_iter().collect();
        [in_view.min.z, in_view.max.z]
    }

    /// The first pixel that can show any of `cells`, and one past the last, unless none can.
    pub fn pixels(&self, cells: CellBox) -> Option<[UVec2; 2]> {
        let Frustum { min, max, near, orthographic, size, .. } = self.frustum;
        let corners = self.corners(cells);
        // The box less what is before the near plane: its corners beyond that, and where its edges cross it.
        let edges = (0..8).flat_map(|from| [1, 2, 4].map(|axis| (corners[from], corners[from ^ axis])));
        let crossing = edges.filter(|(from, to)| from.z >= near && to.z < near);
        let points = crossing.map(|(from, to)| from.lerp(to, (from.z - near) / (from.z - to.z)).with_z(near));
        let step = self.frustum.pixel_step();
        let to_pixel = |point: DVec3| {
            let across = if orthographic { point.truncate() } else { point.truncate() / point.z };
            ((across - DVec2::new(min.x, max.y)) / step).extend(0.0)
        };
        let in_front = corners.into_iter().filter(|corner| corner.z >= near);
        let covered: Bounds = points.chain(in_front).map(to_pixel).collect();
        let [first, end] = [covered.min, covered.max + 1.0].map(|at| at.truncate().as_uvec2().min(size.into()));
        first.cmplt(end).all().then_some([first, end])
    }

    /// How much of the sideways change is in a ray's position at `depth`.
    fn spread(&self, depth: f64) -> f64 {
        if self.frustum.orthographic { 1.0 } else { depth }
    }

    /// How far the rays at the picture's edges are from the middle one, on each axis, for a spread of one.
    fn half_width(&self) -> DVec3 {
        let [width, height] = self.frustum.size.map(f64::from);
        (self.across[0].abs() * width + self.across[1].abs() * height) / 2.0
    }

    /// A box that holds every cell that a ray meets between two depths.
    pub fn cells_between(&self, depths: [f64; 2]) -> CellBox {
        let section =
            |depth| Bounds::around(self.origin + self.direction * depth, self.half_width() * self.spread(depth));
        let Bounds { min, max } = section(depths[0]).union(section(depths[1]));
        CellBox::new((min - 2.0).as_ivec3(), (max + 2.0).as_ivec3())
    }

    /// How deep a slab that starts at a depth may be, if its rays are to be exact and cross at most `most` of `cells`.
    pub fn reach(&self, start: f64, cells: CellBox, most: f64) -> f64 {
        let speed = self.direction.length();
        let pixel = self.across[0].length().min(self.across[1].length());
        let fan = if self.frustum.orthographic { DVec3::ZERO } else { self.half_width() };
        let is_wide_lens = !self.frustum.orthographic && EXACT_PIXELS * pixel >= speed;
        let exact =
            if is_wide_lens { f64::MAX } else { EXACT_CELLS.max(EXACT_PIXELS * pixel * self.spread(start)) / speed };
        let is_long_walk = f64::from(cells.size().element_sum()) > most;
        if is_long_walk { exact.min(most / (self.direction.abs() + fan).element_sum()) } else { exact }
    }

    /// The depth from which no cell looks wider than so many pixels, anywhere in the picture.
    pub fn depth_of_width(&self, pixels: f64) -> f64 {
        let Frustum { min, max, orthographic, .. } = self.frustum;
        let extent = self.to_view.matrix3.abs() * DVec3::ONE;
        let slant = if orthographic { DVec2::ZERO } else { min.abs().max(max.abs()) * extent.z };
        let width = ((extent.truncate() + slant) / self.frustum.pixel_step().abs()).max_element();
        match orthographic {
            true if width <= pixels => f64::NEG_INFINITY,
            true => f64::INFINITY,
            false => width / pixels,
        }
    }

    /// The depths of the slabs that cover `cells`, nearest first. They overlap, so that no face falls between two.
    /// A slab starts just beyond each of the `borders` that is among those depths.
    pub fn slab_depths(&self, cells: CellBox, on_cpu: bool, borders: &[f64]) -> Vec<[f64; 2]> {
        let [nearest, furthest] = self.depths(cells);
        let overlap = self.direction.length_recip() + 1e-5 * (furthest - nearest);
        let most = if on_cpu { CPU_DRIVER_CELLS } else { f64::INFINITY };
        let mut slabs = Vec::new();
        let mut start = nearest.max(self.frustum.near);
        while start <= furthest {
            let end = start + self.reach(start, cells, most).max((furthest - nearest) / MAX_SLABS);
            let ahead = borders.iter().filter(|&&border| start - overlap < border);
            let end = ahead.fold(end, |end, border| end.min(border + 2.0 * overlap));
            slabs.push([(start - overlap).max(self.frustum.near), end.min(furthest + overlap)]);
            // Seen from far enough, even an `f64` cannot tell the two ends apart.
            start = end.max(start.next_up());
        }
        slabs
    }

    /// Depths a little before and behind `cells`, as far as those are beyond the near plane.
    pub fn depths_around(&self, cells: CellBox) -> [f64; 2] {
        let [nearest, furthest] = self.depths(cells);
        let margin = ODD_CELLS / self.direction.length() + 1e-5 * (furthest - nearest);
        [nearest - margin, furthest + margin].map(|depth| depth.max(self.frustum.near))
    }

    /// Where the rays come from, which is infinitely far if they are parallel.
    pub fn eye(&self) -> DVec3 {
        if self.frustum.orthographic { -self.direction.signum() * f64::INFINITY } else { self.origin }
    }

    /// The rays between two depths. All pages of a layer share them to the bit, so none slips between two pages.
    ///
    /// `pivot` is that of the layer's cuts.
    pub fn slab(&self, [start, end]: [f64; 2], pivot: f32) -> Slab {
        let origin = self.origin + self.direction * start;
        let speed = self.direction.length();
        // Rounding to the nearest keeps the sign of a tiny offset from a face.
        let base = origin.round().clamp(DVec3::splat(-MAX_BASE), DVec3::splat(MAX_BASE));
        let [across_x, across_y] = self.across.map(|across| (across / speed).as_vec3());
        Slab {
            base: base.as_ivec3(),
            start: (start - self.shift) as f32,
            origin: (origin - base).as_vec3(),
            unit: speed.recip() as f32,
            direction: (self.direction / speed).as_vec3(),
            length: ((end - start) * speed) as f32,
            across_x,
            spread: (self.spread(start) * speed) as f32,
            across_y,
            fan: if self.frustum.orthographic { 0.0 } else { 1.0 },
            first_pixel: UVec2::ZERO,
            to_pivot: (f64::from(pivot) + self.shift - start) as f32,
            row_pixels: 0,
        }
    }
}
