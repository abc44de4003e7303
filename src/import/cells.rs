//! The occupied cells of a grid, on their way to a layer of either kind.

use glam::{DVec3, IVec3};

use super::error::Fault;
use super::message::{ReadOption, message};
use super::options::{LayerKind, ReadOptions};
use crate::memory;
use crate::parallel;
use crate::scene::{Attribute, Boxes, CellBox, Color, Content, PerBox, VoxelColors, VoxelData, Voxels};

/// The side of the regions in which a tree of voxels is built.
pub(super) const REGION_SIDE: i32 = 64;

/// The most main memory that a tree takes, if its voxels lie in so many `regions` and each has a record of so many bytes.
pub(super) fn tree_bytes(voxels: u64, regions: u64, record_bytes: u64) -> u64 {
    /// A region's node and its lists, with its share of the nodes above.
    const REGION_BYTES: u64 = 256;
    /// Regions of few voxels share a node, so those come to no more than this for each voxel.
    const VOXEL_BYTES: u64 = 20;
    // A region has room for 4³ bricks, 16³ leaves and 64³ records.
    let levels = [(1 << 6, 16), (1 << 12, 8), (1 << 18, record_bytes)];
    let nodes = (regions * REGION_BYTES).min(voxels * VOXEL_BYTES);
    nodes + levels.map(|(room, bytes)| voxels.min(regions * room) * bytes).iter().sum::<u64>()
}

/// Refuses cells that no layer of voxels can span.
pub(super) fn check_sides(cells: CellBox) -> Result<(), Fault> {
    let side = cells.size().max_element();
    if side <= Voxels::MAX_SIDE {
        return Ok(());
    }
    let cause = format!("is {side} cells wide, and the limit for voxels is {}", Voxels::MAX_SIDE);
    Err(Fault::too_large(cause).help(message![ReadOption::Kind.to("boxes"), " has no such limit"]))
}

/// Distinct cells. Cell `(i, j, k)` reaches from `origin + (i, j, k) * size` to the next.
pub(super) struct Cells {
    pub cells: Vec<IVec3>,
    pub data: VoxelData,
    pub origin: DVec3,
    pub size: DVec3,
}

impl Cells {
    /// Unit cells.
    pub fn new(cells: Vec<IVec3>, data: VoxelData) -> Self {
        Self { cells, data, origin: DVec3::ZERO, size: DVec3::ONE }
    }

    /// Unit cells that hold what some boxes held.
    pub fn like_boxes(cells: Vec<IVec3>, colors: PerBox<Color>, attributes: Vec<Attribute>) -> Self {
        let colors = match colors {
            PerBox::Shared(color) => VoxelColors::Shared(color),
            PerBox::Each(colors) => VoxelColors::Each(colors),
        };
        Self::new(cells, VoxelData { colors, attributes })
    }

    /// Voxels, unless the options ask for boxes.
    pub fn into_content(self, options: &ReadOptions) -> Result<Content, Fault> {
        match options.kind {
            Some(LayerKind::Boxes) => self.into_boxes().map(Content::Boxes),
            _ => self.into_voxels().map(Content::Voxels),
        }
    }

    fn into_voxels(self) -> Result<Voxels, Fault> {
        /// What sorting a cell into the tree's order takes.
        const SORTING_BYTES: u64 = 17;
        let bounds = parallel::reduce(
            self.cells.len(),
            CellBox::EMPTY,
            |cell| CellBox::cube(self.cells[cell], 1),
            CellBox::union,
        );
        check_sides(bounds)?;
        let count = self.cells.len() as u64;
        let record_bytes = 3 + self.data.attributes.iter().map(|it| it.values.scalar().bytes() as u64).sum::<u64>();
        let check = |regions| memory::check(count * SORTING_BYTES + tree_bytes(count, regions, record_bytes));
        check(count).or_else(|_| check(self.count_regions(bounds)))?;
        Ok(Voxels::from_cells(&self.cells, &self.data)?.with_grid(self.origin, self.size)?)
    }

    /// How many regions hold any cell, or somewhat more.
    fn count_regions(&self, bounds: CellBox) -> u64 {
        /// A region counts again if another has taken its place among so many recent ones.
        const RECENT: u32 = 1_048_573;
        let mut recent = vec![u32::MAX; RECENT as usize];
        let regions =
            self.cells.iter().map(|cell| ((cell - bounds.min) / REGION_SIDE).dot([1 << 20, 1 << 10, 1].into()) as u32);
        regions.filter(|&region| std::mem::replace(&mut recent[(region % RECENT) as usize], region) != region).count()
            as u64
    }

    /// A box for each cell, in their order.
    pub fn into_boxes(self) -> Result<Boxes, Fault> {
        memory::check((self.cells.len() * (size_of::<DVec3>() + size_of::<Color>())) as u64)?;
        let center = |cell: &IVec3| self.origin + (cell.as_dvec3() + 0.5) * self.size;
        let boxes = Boxes::new(parallel::map(&self.cells, center)).size(self.size.as_vec3());
        let colors = match self.data.colors {
            VoxelColors::Shared(color) => PerBox::Shared(color),
            VoxelColors::Each(colors) => PerBox::Each(colors),
            VoxelColors::Palette { indices, palette } => {
                PerBox::Each(parallel::map(&indices, |&index| palette[usize::from(index)]))
            }
        };
        let boxes = Boxes { colors, attributes: self.data.attributes, ..boxes };
        boxes.validate()?;
        Ok(boxes)
    }
}
