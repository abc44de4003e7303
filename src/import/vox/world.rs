//! From instances to the cells of the world. Where instances overlap, the later shows.

use glam::IVec3;
use rayon::prelude::*;

use super::model::{Entry, Instance, Model, bounds_of, cell_of};
use crate::import::cells::{Cells, REGION_SIDE, tree_bytes};
use crate::import::error::Fault;
use crate::memory;
use crate::parallel;
use crate::scene::{CellBox, Color, Paint, RegionWriter, Voxel, VoxelColors, Voxels};

/// Models are cut into cubes of this side, so that a region need not look at all of a large one.
const PIECE_SIDE: i32 = 32;
/// The most pieces of one instance that reach into one region.
const PIECES_IN_REGION: u64 = 27;

/// Some neighbouring voxels of a model, and their bounds.
type Piece<'a> = (&'a [Entry], CellBox);

/// A piece of an instance that reaches into a region. They sort by region, and then in the order of drawing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Visit {
    region: u32,
    instance: u32,
    piece: u32,
}

pub(super) struct World<'a> {
    models: &'a [Model<'a>],
    instances: &'a [Instance],
    /// The smallest box that holds all voxels.
    pub bounds: CellBox,
}

impl<'a> World<'a> {
    /// No instance's model may be empty.
    pub fn new(models: &'a [Model<'a>], instances: &'a [Instance]) -> Self {
        let bounds = instances.iter().map(|instance| instance.cells(models[instance.model].bounds));
        Self { models, instances, bounds: bounds.fold(CellBox::EMPTY, CellBox::union) }
    }

    /// Builds the tree region by region, with no list of all cells. The world must be no wider than a layer.
    pub fn voxels(&self, palette: &[Color]) -> Result<Voxels, Fault> {
        memory::check(self.bytes_to_build())?;
        let voxels = self.voxels_of_models();
        let pieces: Vec<Vec<Piece>> = parallel::each(voxels.iter(), |voxels| pieces(voxels));
        let mut visits = Vec::new();
        for (number, instance) in (0..).zip(self.instances) {
            for (piece, (_, bounds)) in (0..).zip(&pieces[instance.model]) {
                let regions = self.regions(instance.cells(*bounds)).cells();
                visits.extend(regions.map(|region| Visit { region: morton(region), instance: number, piece }));
            }
        }
        visits.par_sort_unstable();
        // The tree asks about cubes whose side is a power of two, and the regions of each follow each other.
        let visits_in = |cells: CellBox| {
            let regions = self.regions(cells);
            let [first, last] = [regions.min, regions.max - 1].map(morton);
            let later = &visits[visits.partition_point(|visit| visit.region < first)..];
            &later[..later.partition_point(|visit| visit.region <= last)]
        };
        let fill = |region: &mut RegionWriter| {
            for visit in visits_in(region.cells()) {
                let instance = &self.instances[visit.instance as usize];
                for &voxel in pieces[instance.model][visit.piece as usize].0 {
                    region.set(instance.cell(cell_of(voxel)), Voxel::Index(voxel[3]));
                }
            }
        };
        Ok(Voxels::from_regions(
            self.bounds,
            Paint::Palette(palette.into()),
            |cells| !visits_in(cells).is_empty(),
            fill,
        )?)
    }

    /// Lists the cells in C order, however far apart they are.
    pub fn cells(&self, palette: &[Color]) -> Result<Cells, Fault> {
        /// A placed voxel and as much again to sort it, and later its cell, centre and colour.
        const BYTES_PER_VOXEL: u64 = 48;
        let count = self.placed_count();
        memory::check(count * BYTES_PER_VOXEL)?;
        let voxels = self.voxels_of_models();
        let mut placed = Vec::with_capacity(count as usize);
        for instance in self.instances.iter().rev() {
            placed.extend(voxels[instance.model].iter().rev().map(|&voxel| (instance.cell(cell_of(voxel)), voxel[3])));
        }
        // The sort is stable, so the voxel that stays in a cell is the latest.
        placed.par_sort_by_key(|(cell, _)| cell.to_array());
        placed.dedup_by_key(|(cell, _)| *cell);
        let (cells, indices) = placed.into_iter().unzip();
        Ok(Cells::new(cells, VoxelColors::Palette { indices, palette: palette.into() }.into()))
    }

    fn placed_count(&self) -> u64 {
        self.instances.iter().map(|instance| self.models[instance.model].count).sum()
    }

    /// The models, or `None` for those that no instance shows.
    fn shown_models(&self) -> Vec<Option<&Model<'a>>> {
        let mut shown = vec![None; self.models.len()];
        self.instances.iter().for_each(|instance| shown[instance.model] = Some(&self.models[instance.model]));
        shown
    }

    /// Each model's voxels, piece by piece. Of two in one cell the file's first shows, so it comes later.
    fn voxels_of_models(&self) -> Vec<Vec<Entry>> {
        let in_order = |model: Option<&Model>| {
            let mut voxels = model.map(Model::voxels).unwrap_or_default();
            voxels.reverse();
            voxels.sort_by_key(piece_of);
            voxels
        };
        parallel::each(self.shown_models(), in_order)
    }

    /// The regions that some cells reach into.
    fn regions(&self, cells: CellBox) -> CellBox {
        CellBox::new((cells.min - self.bounds.min) / REGION_SIDE, (cells.max - 1 - self.bounds.min) / REGION_SIDE + 1)
    }

    /// Scattered voxels cost far more than their number says, since each region that holds any has its own nodes.
    fn bytes_to_build(&self) -> u64 {
        if self.instances.is_empty() {
            return 0;
        }
        let region_count = |cells: CellBox| self.regions(cells).size().as_u64vec3().element_product();
        let mut regions = 0;
        let mut visits = 0;
        for instance in self.instances {
            let model = &self.models[instance.model];
            let reached = region_count(instance.cells(model.bounds));
            regions += model.count.min(reached);
            visits += model.count.min(reached * PIECES_IN_REGION);
        }
        let own_voxels: u64 = self.shown_models().into_iter().flatten().map(|model| model.count).sum();
        let tree = tree_bytes(self.placed_count(), regions.min(region_count(self.bounds)), 1);
        // Sorting and growing take as much again.
        tree + 2 * (own_voxels * size_of::<Entry>() as u64 + visits * size_of::<Visit>() as u64)
    }
}

fn piece_of(voxel: &Entry) -> [i32; 3] {
    (cell_of(*voxel) / PIECE_SIDE).to_array()
}

fn pieces(voxels: &[Entry]) -> Vec<Piece<'_>> {
    voxels.chunk_by(|a, b| piece_of(a) == piece_of(b)).map(|piece| (piece, bounds_of(piece))).collect()
}

/// Interleaves the ten bits that each coordinate of a region has.
fn morton(region: IVec3) -> u32 {
    let bits = |level: u32| ((region.as_uvec3() >> level) & 1_u32).dot([1, 2, 4].into()) << (3 * level);
    (0..10).map(bits).sum()
}
