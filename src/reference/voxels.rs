//! Rays against voxels, each taken as the box of its cell.
//!
//! There is no stepping from cell to cell here. Space is halved until a cube is empty, missed or a single cell.

use glam::{DMat3, IVec3, UVec3};
use rayon::prelude::*;

use super::boxes;
use super::cuts::Span;
use super::hit::LocalHit;
use super::rays::{Caster, LayerRays};
use super::style::Style;
use crate::scene::voxels::tree::Tree;
use crate::scene::{Bounds, CellBox, Layer, Ray, SceneError, Voxels};

pub(super) struct VoxelCaster<'a> {
    voxels: &'a Voxels,
    style: Style,
}

impl<'a> VoxelCaster<'a> {
    pub fn new(voxels: &'a Voxels, layer: &Layer) -> Result<Self, SceneError> {
        Ok(Self { voxels, style: Style::new(layer)? })
    }

    fn hit(&self, cell: IVec3, ray: &Ray, near: f64) -> Option<LocalHit> {
        let voxel = self.voxels.get(cell)?;
        let item = self.voxels.id_of(cell)?;
        let (depth, normal) = boxes::entered(self.span(cell, ray), near)?;
        let value = |attribute| voxel.number(attribute);
        let shown = self.style.shows(self.voxels.center(cell), value);
        shown.then(|| LocalHit { item, depth, normal, color: self.style.color(voxel.color(), value), opacity: 1.0 })
    }

    /// The span of `ray` in what the cuts leave of a cell.
    fn span(&self, cell: IVec3, ray: &Ray) -> Option<Span> {
        let faces = self.faces(CellBox::cube(cell, 1));
        self.style.cuts.span(faces.center(), DMat3::from_diagonal(faces.size() / 2.0), boxes::span(&faces, ray), ray)
    }

    fn faces(&self, cells: CellBox) -> Bounds {
        Bounds::new(self.voxels.corner(cells.min), self.voxels.corner(cells.max))
    }

    /// Improves on `best` with the voxels of the cube at `corner` that is `1 << shift` cells wide.
    fn search(&self, tree: &Tree, (corner, shift): (IVec3, u32), ray: &Ray, near: f64, best: &mut Option<LocalHit>) {
        let is_promising = |(entry, exit, _)| exit > near && best.is_none_or(|best| entry <= best.depth);
        let faces = self.faces(CellBox::cube(corner, 1 << shift));
        // A cell that only touches a section may be shown, so the cuts are tried on a larger cube.
        let is_reached = |span| self.style.cuts.narrowed(span, ray).is_some();
        if !boxes::span(&faces, ray).is_some_and(is_promising)
            || !boxes::span(&faces.grown(self.voxels.cell_size() / 1024.0), ray).is_some_and(is_reached)
            || tree.find((corner - tree.corner).as_uvec3()).is_err_and(|empty| empty >= shift)
        {
            return;
        }
        if shift == 0 {
            let is_better = |hit: &LocalHit| best.is_none_or(|best| (hit.depth, hit.item) < (best.depth, best.item));
            *best = self.hit(corner, ray, near).filter(is_better).or(*best);
            return;
        }
        // Any order gives the same answer, and the nearest first gives it soonest.
        for octant in (0..8).map(|octant| octant ^ ray.direction.is_negative_bitmask()) {
            let offset = (UVec3::new(octant, octant >> 1, octant >> 2) & 1) << (shift - 1);
            self.search(tree, (corner + offset.as_ivec3(), shift - 1), ray, near, best);
        }
    }
}

impl Caster for VoxelCaster<'_> {
    fn cast(&self, rays: &LayerRays) {
        let Some(tree) = &self.voxels.tree else { return };
        rays.rays.par_iter().enumerate().for_each(|(number, ray)| {
            let mut best = None;
            self.search(tree, (tree.corner, tree.shift), ray, rays.near(), &mut best);
            if let Some(hit) = best {
                rays.offer(number, hit);
            }
        });
    }

    fn depth_of(&self, item: u64, ray: &Ray, near: f64) -> Option<f64> {
        self.hit(self.voxels.cell_of(item)?, ray, near).map(|hit| hit.depth)
    }
}
