//! Rays against voxels, each taken as the box of its cell.
//!
//! There is no stepping from cell to cell here. Space is halved until a cube is empty, missed or a single cell.

use glam::{DMat3, DVec3, IVec3, UVec3};

use super::boxes;
use super::cuts::Span;
use super::fog::Fog;
use super::hit::LocalHit;
use super::rays::{Caster, LayerRays};
use super::style::Style;
use crate::parallel;
use crate::scene::{
    Appearance, Bounds, CellBox, Color, Layer, Number, Ray, ResolvedLook, SceneError, VoxelRef, Voxels,
};

pub(super) struct VoxelCaster<'a> {
    voxels: &'a Voxels,
    style: Style,
}

/// One voxel on one ray.
struct Met<'a> {
    voxel: VoxelRef<'a>,
    item: u64,
    /// The depths at which the ray's line enters and leaves it.
    entry: f64,
    exit: f64,
    normal: DVec3,
    /// Whether it passes the layer's filters.
    passes: bool,
}

impl Met<'_> {
    fn appearance(&self, look: &ResolvedLook) -> Option<Appearance> {
        let value = |attribute| self.voxel.number(attribute);
        if self.passes { look.kept_appearance(self.voxel.color(), value) } else { look.ghost_appearance() }
    }

    fn hit(&self, color: Color, opacity: f64) -> LocalHit {
        LocalHit { item: self.item, depth: self.entry, normal: self.normal, color, opacity }
    }
}

impl<'a> VoxelCaster<'a> {
    pub fn new(voxels: &'a Voxels, layer: &Layer) -> Result<Self, SceneError> {
        Ok(Self { voxels, style: Style::new(layer)? })
    }

    /// The looks that colour the layer: its own, or one for each channel.
    fn looks(&self) -> &[ResolvedLook] {
        let own = &self.style.look;
        if own.volume.channels.is_empty() { std::slice::from_ref(own) } else { &own.volume.channels }
    }

    /// The voxel in `cell` as `ray` meets it beyond `near`, unless the clip box or a cut removes it.
    fn meet(&self, cell: IVec3, ray: &Ray, near: f64) -> Option<Met<'a>> {
        let voxel = self.voxels.get(cell).filter(|_| self.style.is_inside(self.voxels.center(cell)))?;
        let (entry, exit, normal) = self.span(cell, ray).filter(|span| span.1 > near)?;
        let passes = self.style.look.keeps(|attribute| voxel.number(attribute));
        Some(Met { voxel, item: self.voxels.id_of(cell)?, entry, exit, normal, passes })
    }

    /// Offers ray number `number` all that it meets, up to the first opaque voxel.
    fn blend(&self, rays: &LayerRays, number: usize, ray: &Ray) {
        let near = rays.near();
        self.search(ray, near, &mut |met| {
            let mut limit = f64::INFINITY;
            for Appearance { color, opacity } in self.looks().iter().filter_map(|look| met.appearance(look)) {
                let ends = [met.entry.max(near), met.exit];
                let hit = (met.entry > near).then(|| met.hit(color, opacity.over(rays.length(ray, ends))));
                if opacity.absorbs() {
                    let density = opacity.strength() * rays.length(ray, [0.0, 1.0]);
                    let hit = hit.filter(|hit| hit.opacity > 0.0);
                    rays.offer_fog(number, Fog { ends, density, color: color.to_linear() }, hit);
                } else if let Some(hit) = hit {
                    limit = if hit.opacity < 1.0 { limit } else { hit.depth };
                    rays.offer(number, hit);
                }
            }
            limit
        });
    }

    /// The nearest of the voxels on `ray` that have the greatest value under `look`, or else are the brightest.
    fn peak(&self, look: &ResolvedLook, ray: &Ray, near: f64) -> Option<LocalHit> {
        let mut best: Option<(Option<Number>, LocalHit)> = None;
        self.search(ray, near, &mut |met| {
            let color = look.color(met.voxel.color(), |attribute| met.voxel.number(attribute)).with_alpha(1.0);
            let rank = match &look.colors {
                Some(table) => met.voxel.number(table.attribute),
                None => Some(color.to_linear().element_sum().into()),
            };
            let is_better = |(most, hit): (_, LocalHit)| rank > most || (rank == most && met.entry < hit.depth);
            if met.passes && met.entry > near && best.is_none_or(is_better) {
                best = Some((rank, met.hit(color, 1.0)));
            }
            f64::INFINITY
        });
        best.map(|best| best.1)
    }

    /// The span of `ray` in what the cuts leave of a cell.
    fn span(&self, cell: IVec3, ray: &Ray) -> Option<Span> {
        let faces = self.faces(CellBox::cube(cell, 1));
        self.style.cuts.span(faces.center(), DMat3::from_diagonal(faces.size() / 2.0), boxes::span(&faces, ray), ray)
    }

    fn faces(&self, cells: CellBox) -> Bounds {
        Bounds::new(self.voxels.corner(cells.min), self.voxels.corner(cells.max))
    }

    /// Calls `visit` with each voxel on `ray`. It answers with a depth beyond which none can count.
    fn search(&self, ray: &Ray, near: f64, visit: &mut dyn FnMut(Met) -> f64) {
        let Some(tree) = &self.voxels.tree else { return };
        let mut limit = f64::INFINITY;
        let mut cubes = vec![(tree.corner, tree.shift)];
        while let Some((corner, shift)) = cubes.pop() {
            let faces = self.faces(CellBox::cube(corner, 1 << shift));
            // A cell that only touches a section may be shown, so the cuts are tried on a larger cube.
            let is_reached = |span| self.style.cuts.narrowed(span, ray).is_some();
            if !boxes::span(&faces, ray).is_some_and(|(entry, exit, _)| exit > near && entry <= limit)
                || !boxes::span(&faces.grown(self.voxels.cell_size() / 1024.0), ray).is_some_and(is_reached)
                || tree.find((corner - tree.corner).as_uvec3()).is_err_and(|empty| empty >= shift)
            {
                continue;
            }
            if shift == 0 {
                limit = self.meet(corner, ray, near).map_or(limit, |met| limit.min(visit(met)));
                continue;
            }
            // Any order gives the same answer, and the nearest first gives it soonest.
            for octant in (0..8).rev().map(|octant| octant ^ ray.direction.is_negative_bitmask()) {
                let offset = (UVec3::new(octant, octant >> 1, octant >> 2) & 1) << (shift - 1);
                cubes.push((corner + offset.as_ivec3(), shift - 1));
            }
        }
    }
}

impl Caster for VoxelCaster<'_> {
    fn cast(&self, rays: &LayerRays) {
        parallel::for_each(rays.rays.len(), &|number| {
            let ray = &rays.rays[number];
            if self.style.look.volume.is_max {
                let peaks = self.looks().iter().filter_map(|look| self.peak(look, ray, rays.near()));
                peaks.for_each(|hit| rays.offer_peak(number, hit));
            } else {
                self.blend(rays, number, ray);
            }
        });
    }

    fn depth_of(&self, item: u64, ray: &Ray, near: f64) -> Option<f64> {
        let met = self.meet(self.voxels.cell_of(item)?, ray, near).filter(|met| met.entry > near)?;
        let is_shown = match self.style.look.volume.is_max {
            true => met.passes,
            false => self.looks().iter().any(|look| met.appearance(look).is_some()),
        };
        is_shown.then_some(met.entry)
    }
}
