//! Builds a tree on all cores, from a list of cells, an array or a function.

use std::sync::Arc;

use glam::{IVec3, UVec3};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::cells::{CellBox, child_corner, child_slot, slots};
use super::chunk::{CHUNK_SHIFT, Chunk, ChunkBuilder, LEAF_PLACES, leaf_corner, leaf_place};
use super::grid::{Voxels, check_extent};
use super::record::{Material, Voxel, VoxelData};
use super::tree::{Subtree, Tree};
use crate::scene::SceneError;

/// Takes the voxels of one region from the function given to [`Voxels::from_regions`].
pub struct RegionWriter<'a> {
    material: &'a Material,
    cells: CellBox,
    /// A mask and room for 64 records at each leaf's place. The masks are zero between regions.
    masks: Vec<u64>,
    records: Vec<u8>,
    fault: Option<SceneError>,
}

impl std::fmt::Debug for RegionWriter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RegionWriter").finish_non_exhaustive()
    }
}

impl RegionWriter<'_> {
    /// The cells to fill: at most 64 along each axis.
    pub fn cells(&self) -> CellBox {
        self.cells
    }

    /// Puts `voxel` in `cell`. A cell outside the region is ignored.
    #[inline]
    pub fn set(&mut self, cell: IVec3, voxel: Voxel) {
        let material = self.material;
        if let Some(Err(fault)) = self.fill(cell).map(|record| material.encode(voxel, record)) {
            self.fault = Some(fault);
        }
    }

    /// Marks `cell` as filled and gives its record, if it is in the region.
    #[inline]
    fn fill(&mut self, cell: IVec3) -> Option<&mut [u8]> {
        let cell = self.cells.contains(cell).then(|| (cell - self.cells.min).as_uvec3())?;
        let place = leaf_place(cell) as usize;
        let slot = child_slot(cell, 0);
        let size = self.material.record_bytes();
        self.masks[place] |= 1 << slot;
        Some(&mut self.records[(place * 64 + slot as usize) * size..][..size])
    }

    fn take_chunk(&mut self) -> Result<Chunk, SceneError> {
        let mut chunk = ChunkBuilder::default();
        let size = self.material.record_bytes();
        for (place, mask) in self.masks.iter_mut().map(std::mem::take).enumerate().filter(|&(_, mask)| mask != 0) {
            chunk.push_leaf(place as u32, mask);
            let record = |slot: u32| &self.records[(place * 64 + slot as usize) * size..][..size];
            match size {
                0 => {}
                // A copy of known length needs no call.
                1 => chunk.records.extend(slots(mask).map(|slot| record(slot)[0])),
                _ => slots(mask).for_each(|slot| chunk.records.extend_from_slice(record(slot))),
            }
        }
        self.fault.take().map_or_else(|| Ok(chunk.finish()), Err)
    }
}

impl Voxels {
    /// A voxel in each of `cells`, holding the matching entry of `data`. Of a repeated cell, the last counts.
    ///
    /// # Errors
    /// If `data` has another length, or the cells span more than [`MAX_SIDE`](Self::MAX_SIDE).
    pub fn from_cells(cells: &[IVec3], data: &VoxelData) -> Result<Self, SceneError> {
        data.validate(cells.len())?;
        let bounds = cells.par_iter().map(|&cell| CellBox::cube(cell, 1)).reduce(|| CellBox::EMPTY, CellBox::union);
        check_extent(bounds)?;
        let shift = root_shift(bounds);
        // The slots from the root down, as one number, sort the cells into the order of the tree.
        let path =
            |cell: UVec3| (0..shift / 2).fold(0, |path, at| path | u64::from(child_slot(cell, 2 * at)) << (6 * at));
        let mut entries: Vec<(u64, usize)> =
            cells.par_iter().enumerate().map(|(entry, &cell)| (path((cell - bounds.min).as_uvec3()), entry)).collect();
        entries.par_sort_unstable_by_key(|&(path, entry)| (path, !entry));
        entries.dedup_by_key(|entry| entry.0);

        let mut kept = vec![false; cells.len()];
        entries.iter().for_each(|&(_, entry)| kept[entry] = true);
        let mut voxels = Self::new(data.material(|entry| kept[entry]))?;
        let root = from_sorted(&entries, shift, &|entry, records| data.append(entry, &voxels.material, records));
        voxels.tree = root.map(|root| Tree { root, corner: bounds.min, shift });
        Ok(voxels)
    }

    /// A voxel for each entry of an array that `is_filled`, given its index.
    ///
    /// `data` has an entry for every cell, in C order: Z runs fastest. A voxel's id is its index.
    ///
    /// # Errors
    /// If `data` has another length, or a side is longer than [`MAX_SIDE`](Self::MAX_SIDE).
    pub fn from_array(
        shape: [usize; 3],
        data: &VoxelData,
        is_filled: impl Fn(usize) -> bool + Sync,
    ) -> Result<Self, SceneError> {
        let array = CellBox::new(IVec3::ZERO, shape.map(|side| i32::try_from(side).unwrap_or(i32::MAX)));
        check_extent(array)?;
        data.validate(array.size().as_usizevec3().element_product())?;
        let mut voxels = Self::new(data.material(&is_filled))?;
        let chunk_of = |cells: CellBox| {
            let mut chunk = ChunkBuilder::default();
            for place in 0..LEAF_PLACES as u32 {
                let corner = cells.min + leaf_corner(place);
                let mut mask = 0;
                for slot in (0..64).take_while(|_| cells.contains(corner)) {
                    let cell = corner + child_corner(slot, 0);
                    let entry = array.index_of(cell) as usize;
                    if cells.contains(cell) && is_filled(entry) {
                        mask |= 1 << slot;
                        data.append(entry, &voxels.material, &mut chunk.records);
                    }
                }
                chunk.push_leaf(place, mask);
            }
            Ok(chunk.finish())
        };
        voxels.tree = from_chunks(array, &|_| true, &chunk_of)?;
        voxels.with_array(array)
    }

    /// The voxels that `fill` writes, one small region of `bounds` at a time.
    ///
    /// `may_hold` is asked about ever smaller regions, and those that it denies are never looked at again. So the work
    /// follows the voxels and not the volume.
    ///
    /// ```
    /// use gigacube::scene::{CellBox, Material, Voxel, Voxels};
    ///
    /// let floor = Voxels::from_regions(
    ///     CellBox::new([-500; 3], [500; 3]),
    ///     Material::default(),
    ///     |region| (region.min.z..region.max.z).contains(&0),
    ///     |region| {
    ///         let cells = region.cells();
    ///         let layer = CellBox::new(cells.min.with_z(0), cells.max.with_z(1));
    ///         layer.cells().for_each(|cell| region.set(cell, Voxel::Plain));
    ///     },
    /// )?;
    /// assert_eq!(floor.len(), 1_000_000);
    /// # Ok::<(), gigacube::scene::SceneError>(())
    /// ```
    ///
    /// # Errors
    /// If a voxel does not suit `material`, or `bounds` span more than [`MAX_SIDE`](Self::MAX_SIDE).
    pub fn from_regions(
        bounds: CellBox,
        material: impl Into<Material>,
        may_hold: impl Fn(CellBox) -> bool + Sync,
        fill: impl Fn(&mut RegionWriter) + Sync,
    ) -> Result<Self, SceneError> {
        check_extent(bounds)?;
        let mut voxels = Self::new(material)?;
        let material = &voxels.material;
        let idle = Mutex::new(Vec::new());
        let chunk_of = |cells| {
            let reused = idle.lock().pop();
            let mut writer = reused.unwrap_or_else(|| {
                let records = vec![0; LEAF_PLACES * 64 * material.record_bytes()];
                RegionWriter { material, cells, masks: vec![0; LEAF_PLACES], records, fault: None }
            });
            writer.cells = cells;
            fill(&mut writer);
            let chunk = writer.take_chunk();
            idle.lock().push(writer);
            chunk
        };
        voxels.tree = from_chunks(bounds, &may_hold, &chunk_of)?;
        Ok(voxels)
    }
}

/// The shift of the smallest root that has room for `bounds`.
pub(super) fn root_shift(bounds: CellBox) -> u32 {
    bounds.size().max_element().next_power_of_two().ilog2().next_multiple_of(2).max(CHUNK_SHIFT)
}

/// The subtree of `entries`, which are sorted by path and agree in all slots above `shift`.
fn from_sorted(
    entries: &[(u64, usize)],
    shift: u32,
    append: &(impl Fn(usize, &mut Vec<u8>) + Sync),
) -> Option<Arc<Subtree>> {
    if shift == CHUNK_SHIFT {
        let mut chunk = ChunkBuilder::default();
        for leaf in entries.chunk_by(|a, b| a.0 >> 6 == b.0 >> 6) {
            let mask = leaf.iter().fold(0, |mask, (path, _)| mask | 1 << (path & 63));
            chunk.push_leaf((leaf[0].0 >> 6) as u32 % LEAF_PLACES as u32, mask);
            leaf.iter().for_each(|&(_, entry)| append(entry, &mut chunk.records));
        }
        return Subtree::of_chunk(chunk.finish());
    }
    let slot_of = |entry: &(u64, usize)| (entry.0 >> (3 * (shift - 2)) & 63) as u32;
    let groups: Vec<_> = entries.chunk_by(|a, b| slot_of(a) == slot_of(b)).collect();
    let child = |group: &[_]| Some((slot_of(&group[0]), from_sorted(group, shift - 2, append)?));
    Subtree::compact(groups.into_par_iter().filter_map(child).collect::<Vec<_>>(), shift)
}

type MayHold<'a> = &'a (dyn Fn(CellBox) -> bool + Sync);
type ChunkOf<'a> = &'a (dyn Fn(CellBox) -> Result<Chunk, SceneError> + Sync);

/// The tree of the chunks within `bounds` that may hold voxels.
pub(super) fn from_chunks(bounds: CellBox, may_hold: MayHold, chunk_of: ChunkOf) -> Result<Option<Tree>, SceneError> {
    fn subtree(
        cells: CellBox,
        shift: u32,
        may_hold: MayHold,
        chunk_of: ChunkOf,
    ) -> Result<Option<Arc<Subtree>>, SceneError> {
        if cells.is_empty() || !may_hold(cells) {
            return Ok(None);
        }
        if shift == CHUNK_SHIFT {
            return chunk_of(cells).map(Subtree::of_chunk);
        }
        let child = |slot: u32| {
            let cube = CellBox::cube(cells.min + child_corner(slot, shift - 2), 1 << (shift - 2));
            Ok(subtree(cube.intersection(cells), shift - 2, may_hold, chunk_of)?.map(|child| (slot, child)))
        };
        let children: Result<Vec<_>, SceneError> = (0..64).into_par_iter().map(child).collect();
        Ok(Subtree::compact(children?.into_iter().flatten(), shift))
    }
    let shift = root_shift(bounds);
    Ok(subtree(bounds, shift, may_hold, chunk_of)?.map(|root| Tree { root, corner: bounds.min, shift }))
}
