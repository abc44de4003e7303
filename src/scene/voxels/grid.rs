//! A layer's voxels, and where their grid lies.

use glam::{DVec3, IVec3};
use rayon::prelude::*;

use super::cells::{CellBox, child_corner, slots};
use super::record::{Material, Paint, VoxelRef};
use super::tree::{NODE_BYTES, RecordsOf, Subtree, Tree};
use crate::parallel;
use crate::scene::{Attribute, AttributeInfo, Bounds, Boxes, Column, SceneError};

/// The shift of the largest root: one level more than the longest side needs, so that a layer can grow any way.
pub(crate) const MAX_SHIFT: u32 = 18;
/// The furthest cell from zero, which keeps all sums of coordinates within an `i32`.
const MAX_COORDINATE: i32 = 1_000_000_000;
/// The largest and the inverse of the smallest cell size, which keep rays within the range of an `f32`.
const MAX_CELL_SIZE: f64 = 1e12;

/// Cells of a grid that are filled, each with a colour and values.
///
/// Cell `(i, j, k)` fills `[i, i+1) × [j, j+1) × [k, k+1)` unless it is given [a grid](Self::with_grid). A clone shares
/// its memory with the original, and an edit of either copies only what it touches.
///
/// ```
/// use gigacube::glam::dvec3;
/// use gigacube::scene::{CellBox, Paint, Shape, Voxel, Voxels};
/// use gigacube::Color;
///
/// let mut cheese = Voxels::new(Paint::Rgb)?;
/// cheese.set(CellBox::new([-8; 3], [8; 3]), Voxel::Color(Color::rgb(250, 200, 60)))?;
/// cheese.clear(Shape::Sphere { center: dvec3(8.0, 8.0, 8.0), radius: 5.0 });
/// assert!(cheese.get([0, 0, 0]).is_some() && cheese.get([7, 7, 7]).is_none());
/// # Ok::<(), gigacube::scene::SceneError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Voxels {
    pub(crate) tree: Option<Tree>,
    pub(super) material: Material,
    origin: DVec3,
    cell_size: DVec3,
    /// The cells of the array that the voxels came from, or none.
    array: CellBox,
}

impl Voxels {
    /// The most cells that a layer spans along an axis.
    pub const MAX_SIDE: u32 = 1 << 16;

    /// No voxels yet.
    ///
    /// # Errors
    /// If a palette is empty or has more than 256 colours.
    pub fn new(material: impl Into<Material>) -> Result<Self, SceneError> {
        let material = material.into();
        material.validate()?;
        Ok(Self { tree: None, material, origin: DVec3::ZERO, cell_size: DVec3::ONE, array: CellBox::EMPTY })
    }

    /// Puts the lowest corner of cell `(0, 0, 0)` at `origin`, and gives cells the edge lengths `cell_size`.
    ///
    /// # Errors
    /// If the origin is not finite or a length is not positive.
    pub fn with_grid(self, origin: impl Into<DVec3>, cell_size: impl Into<DVec3>) -> Result<Self, SceneError> {
        let origin = origin.into();
        let cell_size = cell_size.into();
        let is_length = |length: &f64| (1.0 / MAX_CELL_SIZE..=MAX_CELL_SIZE).contains(length);
        if !origin.is_finite() || !cell_size.to_array().iter().all(is_length) {
            return Err(SceneError::BadVoxels(format!(
                "voxels need a finite origin and a cell size from {:e} to {MAX_CELL_SIZE:e}, not {origin} and {cell_size}",
                1.0 / MAX_CELL_SIZE
            )));
        }
        Ok(Self { origin, cell_size, ..self })
    }

    /// Numbers the voxels by their C-order index in `array`, whose outer cells may be empty.
    ///
    /// # Errors
    /// If the array and the voxels together span more than [`MAX_SIDE`](Self::MAX_SIDE).
    pub fn with_array(self, array: CellBox) -> Result<Self, SceneError> {
        let array = if array.is_empty() { CellBox::EMPTY } else { array };
        check_extent(array.union(self.cell_bounds()))?;
        Ok(Self { array, ..self })
    }

    /// The lowest corner of cell `(0, 0, 0)`.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// The edge lengths of a cell.
    pub fn cell_size(&self) -> DVec3 {
        self.cell_size
    }

    /// What each voxel holds.
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// The number of voxels.
    pub fn len(&self) -> u64 {
        self.tree.as_ref().map_or(0, |tree| tree.root.count)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.tree.is_none()
    }

    /// The smallest box of cells that holds the voxels.
    pub fn cell_bounds(&self) -> CellBox {
        self.tree.as_ref().map_or(CellBox::EMPTY, Tree::bounds)
    }

    /// The bounds of the outer faces.
    pub fn bounds(&self) -> Bounds {
        let CellBox { min, max } = self.cell_bounds();
        if self.is_empty() { Bounds::EMPTY } else { Bounds::new(self.corner(min), self.corner(max)) }
    }

    /// The extent of the centres.
    pub fn center_bounds(&self) -> Bounds {
        let CellBox { min, max } = self.cell_bounds();
        if self.is_empty() { Bounds::EMPTY } else { Bounds::new(self.center(min), self.center(max - 1)) }
    }

    /// The lowest corner of a cell.
    pub fn corner(&self, cell: IVec3) -> DVec3 {
        self.origin + cell.as_dvec3() * self.cell_size
    }

    /// The centre of a cell.
    pub fn center(&self, cell: IVec3) -> DVec3 {
        self.origin + (cell.as_dvec3() + 0.5) * self.cell_size
    }

    /// The size of the nodes, the leaves, and the offsets that lead to colours and values.
    pub fn tree_bytes(&self) -> u64 {
        self.tree.as_ref().map_or(0, |tree| NODE_BYTES + tree.root.tree_bytes)
    }

    /// The size of the colours and values.
    pub fn material_bytes(&self) -> u64 {
        self.len() * self.material.record_bytes() as u64
    }

    /// The voxel in `cell`, if there is one.
    pub fn get(&self, cell: impl Into<IVec3>) -> Option<VoxelRef<'_>> {
        let cell = cell.into();
        let tree = self.tree.as_ref().filter(|tree| tree.cube().contains(cell))?;
        let (piece, voxel) = tree.find((cell - tree.corner).as_uvec3()).ok()?;
        let size = self.material.record_bytes();
        Some(VoxelRef { material: &self.material, record: &piece.records()[voxel * size..][..size] })
    }

    /// Every voxel with its cell, in an order that keeps neighbours together.
    pub fn iter(&self) -> impl Iterator<Item = (IVec3, VoxelRef<'_>)> {
        self.tree.iter().flat_map(Tree::pieces).flat_map(|(corner, piece)| self.in_piece(corner, piece))
    }

    /// The same on all cores.
    pub fn par_iter(&self) -> impl ParallelIterator<Item = (IVec3, VoxelRef<'_>)> {
        let pieces: Vec<_> = self.tree.iter().flat_map(Tree::pieces).collect();
        pieces.into_par_iter().flat_map_iter(|(corner, piece)| self.in_piece(corner, piece))
    }

    pub(super) fn in_piece<'a>(
        &'a self,
        corner: IVec3,
        piece: &'a Subtree,
    ) -> impl Iterator<Item = (IVec3, VoxelRef<'a>)> {
        let material = &self.material;
        let size = material.record_bytes();
        let records = piece.records();
        piece.leaves().flat_map(move |leaf| {
            slots(leaf.mask).zip(leaf.first_voxel..).map(move |(slot, voxel)| {
                let record = &records[voxel * size..][..size];
                (corner + leaf.corner + child_corner(slot, 0), VoxelRef { material, record })
            })
        })
    }

    /// The same cells, with records of another `material`.
    pub(super) fn with_records(&self, material: Material, records_of: RecordsOf) -> Self {
        let rewritten =
            |tree: &Tree| Tree { root: tree.root.with_records(tree.corner, tree.shift, records_of), ..*tree };
        Self { tree: self.tree.as_ref().map(rewritten), material, ..*self }
    }

    /// The cells that ids count: those of the voxels' array if they have one, and else their bounds.
    ///
    /// An edit that changes this box changes the ids.
    pub fn id_space(&self) -> CellBox {
        self.array.union(self.cell_bounds())
    }

    /// The id of `cell`: its C-order index in the [id space](Self::id_space), if it lies there.
    pub fn id_of(&self, cell: IVec3) -> Option<u64> {
        Some(self.id_space()).filter(|space| space.contains(cell)).map(|space| space.index_of(cell))
    }

    /// The cell that has this [id](Self::id_of).
    pub fn cell_of(&self, id: u64) -> Option<IVec3> {
        self.id_space().cell_at(id)
    }

    /// A box for each voxel, in the order of their ids.
    pub fn to_boxes(&self) -> Boxes {
        self.boxes_of(&mut self.iter().collect::<Vec<_>>())
    }

    /// The same for some of its `voxels`, which are left in that order.
    pub(crate) fn boxes_of(&self, voxels: &mut [(IVec3, VoxelRef)]) -> Boxes {
        voxels.par_sort_unstable_by_key(|(cell, _)| cell.to_array());
        let records: Vec<u8> = voxels.iter().flat_map(|(_, voxel)| voxel.record).copied().collect();
        let records = bytes::Bytes::from(records);
        let attribute = |(index, info): (usize, &AttributeInfo)| {
            let bytes = records.slice(self.material.value_offset(index).min(records.len())..);
            let values = Column::of_bytes(bytes, info.encoding, self.material.record_bytes(), voxels.len());
            match info.labels() {
                Some(labels) => Attribute::new(&info.name, Column::categories(values, labels)),
                None => Attribute::new(&info.name, values),
            }
        };
        let centers: Vec<DVec3> = parallel::map(voxels, |&(cell, _)| self.center(cell));
        let boxes = Boxes::new(centers).size(self.cell_size.as_vec3());
        let boxes = match self.material.paint {
            Paint::Shared(color) => boxes.color(color),
            _ => boxes.colors(parallel::map(voxels, |(_, voxel)| voxel.color())),
        };
        Boxes { attributes: self.material.attributes.iter().enumerate().map(attribute).collect(), ..boxes }
    }
}

/// Checks that one layer can hold all of `cells`.
pub(super) fn check_extent(cells: CellBox) -> Result<(), SceneError> {
    let size = cells.size();
    let most = Voxels::MAX_SIDE;
    if size.max_element() > most {
        let [x, y, z] = size.to_array();
        return Err(SceneError::BadVoxels(format!(
            "the voxels span {x}×{y}×{z} cells, and a side may have at most {most}: use larger cells or several layers"
        )));
    }
    if cells != CellBox::EMPTY
        && (cells.min.min_element() < -MAX_COORDINATE || cells.max.max_element() > MAX_COORDINATE)
    {
        return Err(SceneError::BadVoxels(format!(
            "the cell {} is more than {MAX_COORDINATE} from zero: move the grid's origin instead",
            cells.min
        )));
    }
    Ok(())
}
