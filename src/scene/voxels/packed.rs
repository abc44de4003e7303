//! The filled cells of an array, found a block at a time, so that memory follows the voxels and not the volume.
//!
//! Each filled cell has an *entry*: its row in the columns of their values. The entries of a brick follow each other in
//! the order of the tree, so a brick's records are one copy.

use std::ops::Range;

use glam::IVec3;
use rayon::prelude::*;

use super::block::Block;
use super::build::from_chunks;
use super::cells::{CellBox, child_corner, child_rank, child_slot, slots};
use super::chunk::{BRICK_SHIFT, CHUNK_SHIFT, ChunkBuilder, LEAF_SHIFT};
use super::grid::Voxels;
use super::record::{Material, VoxelColors, VoxelData};
use crate::scene::column::Encoding;
use crate::scene::{Column, SceneError};

/// The side of a brick. Blocks start at multiples of it.
pub(crate) const BRICK_SIDE: usize = 1 << BRICK_SHIFT;
/// How many bricks one task gathers.
const TASK_BRICKS: usize = 16;

struct Brick {
    corner: IVec3,
    /// Which leaves there are.
    mask: u64,
    first_leaf: usize,
    entries: Range<usize>,
}

impl Brick {
    fn chunk(&self) -> [i32; 3] {
        (self.corner >> CHUNK_SHIFT).to_array()
    }

    fn slot(&self) -> u32 {
        child_slot(self.corner.as_uvec3(), BRICK_SHIFT)
    }
}

/// Which cells of an array are filled. The array's lowest cell is zero.
#[derive(Default)]
pub(crate) struct Packed {
    bricks: Vec<Brick>,
    leaves: Vec<u64>,
}

impl Packed {
    /// The number of filled cells.
    pub fn count(&self) -> usize {
        self.bricks.last().map_or(0, |brick| brick.entries.end)
    }

    /// The numbers of all bricks.
    pub fn bricks(&self) -> Range<usize> {
        0..self.bricks.len()
    }

    /// The memory that it takes, and about what the tree's nodes will.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.bricks[..]) + size_of_val(&self.leaves[..])
    }

    /// Adds the cells in which any of `channels` holds something. They all cover the same cells, which are new. Gives
    /// the numbers of the new bricks.
    pub fn add(&mut self, channels: &[Block]) -> Range<usize> {
        let first = self.bricks.len();
        let Some(cells) = channels.first().map(Block::cells).filter(|cells| !cells.is_empty()) else {
            return first..first;
        };
        // A task is a row of bricks that runs the way that the bytes do.
        let axis = channels[0].fastest_axis();
        let mut reach = IVec3::splat(BRICK_SIDE as i32);
        reach[axis] = cells.size()[axis] as i32;
        let rows: Vec<IVec3> = CellBox::new(IVec3::ZERO, (cells.max - cells.min + reach - 1) / reach).cells().collect();
        let pack_row = |row: IVec3| {
            let mut corner = cells.min + row * reach;
            let row = CellBox::new(corner, corner + reach).intersection(cells);
            let channels: Vec<&Block> = channels.iter().filter(|channel| !channel.is_blank(row)).collect();
            let mut packed = Self::default();
            while corner[axis] < row.max[axis] && !channels.is_empty() {
                let mut leaves = [0; 64];
                channels.iter().for_each(|channel| channel.mark_filled(corner, &mut leaves));
                packed.push(corner, (0..).zip(leaves));
                corner[axis] += BRICK_SIDE as i32;
            }
            packed
        };
        rows.into_par_iter().map(pack_row).collect::<Vec<_>>().into_iter().for_each(|row| self.append(row));
        first..self.bricks.len()
    }

    /// Adds a brick, unless all of its `leaves` are empty. Each is a slot and a mask.
    fn push(&mut self, corner: IVec3, leaves: impl Iterator<Item = (u32, u64)>) {
        let mut brick = Brick { corner, mask: 0, first_leaf: self.leaves.len(), entries: self.count()..self.count() };
        for (slot, mask) in leaves.filter(|&(_, mask)| mask != 0) {
            brick.mask |= 1 << slot;
            brick.entries.end += mask.count_ones() as usize;
            self.leaves.push(mask);
        }
        self.bricks.extend((brick.mask != 0).then_some(brick));
    }

    fn append(&mut self, more: Self) {
        let count = self.count();
        self.bricks.extend(more.bricks.into_iter().map(|brick| Brick {
            first_leaf: self.leaves.len() + brick.first_leaf,
            entries: count + brick.entries.start..count + brick.entries.end,
            ..brick
        }));
        self.leaves.extend(more.leaves);
    }

    /// The slot and the mask of each leaf.
    fn leaves_of(&self, brick: &Brick) -> impl Iterator<Item = (u32, u64)> {
        slots(brick.mask).zip(self.leaves[brick.first_leaf..].iter().copied())
    }

    /// The lowest cell and the mask of each leaf.
    fn placed_leaves(&self, brick: &Brick) -> impl Iterator<Item = (IVec3, u64)> {
        self.leaves_of(brick).map(|(slot, mask)| (brick.corner + child_corner(slot, LEAF_SHIFT), mask))
    }

    /// Appends to `entries` the values that `block` has in some `bricks`, all of which it covers.
    pub fn gather(&self, bricks: Range<usize>, block: &Block, entries: &mut Vec<u8>) {
        let bytes = |bricks: &[Brick]| bricks.iter().map(|brick| brick.entries.len() * block.value_bytes()).sum();
        let bricks = &self.bricks[bricks];
        let start = entries.len();
        let added: usize = bytes(bricks);
        entries.reserve_exact(added);
        entries.resize(start + added, 0);
        let mut rest = &mut entries[start..];
        let with_room = |task| Some((task, rest.split_off_mut(..bytes(task))?));
        let tasks: Vec<(&[Brick], &mut [u8])> = bricks.chunks(TASK_BRICKS).filter_map(with_room).collect();
        tasks.into_par_iter().for_each(|(bricks, room)| {
            block.gather(bricks.iter().flat_map(|brick| self.placed_leaves(brick)), room);
        });
    }

    /// Each filled cell, in the order of the entries.
    pub fn cells(&self) -> impl Iterator<Item = IVec3> {
        let leaves = self.bricks.iter().flat_map(|brick| self.placed_leaves(brick));
        leaves.flat_map(|(corner, mask)| slots(mask).map(move |slot| corner + child_corner(slot, 0)))
    }

    /// The cells whose entries are to be kept, in the same order.
    pub fn filtered(&self, is_kept: impl Fn(usize) -> bool + Sync) -> Self {
        let filter = |bricks: &[Brick]| {
            let mut kept = Self::default();
            for brick in bricks {
                let mut entries = brick.entries.clone();
                let mut keep =
                    |mask| slots(mask).filter(|_| entries.next().is_some_and(&is_kept)).map(|slot| 1_u64 << slot).sum();
                kept.push(brick.corner, self.leaves_of(brick).map(|(slot, mask)| (slot, keep(mask))));
            }
            kept
        };
        let mut all = Self::default();
        self.bricks
            .par_chunks(TASK_BRICKS)
            .map(filter)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|part| all.append(part));
        all
    }

    /// The entries of pairs of cells that share a face, from about `leaves` leaves that are spread over the array.
    pub fn sample_neighbors(&self, leaves: usize) -> Vec<[usize; 2]> {
        /// For each axis, the slots that have a neighbour along it in their own leaf, and how many slots on that is.
        const AXES: [(u64, u32); 3] = [(0x7777_7777_7777_7777, 1), (0x0fff_0fff_0fff_0fff, 4), (u64::MAX >> 16, 16)];
        let mut pairs = Vec::new();
        for leaf in (0..self.leaves.len()).step_by((self.leaves.len() / leaves) | 1) {
            let brick = &self.bricks[self.bricks.partition_point(|brick| brick.first_leaf <= leaf) - 1];
            let before: u32 = self.leaves[brick.first_leaf..leaf].iter().map(|mask| mask.count_ones()).sum();
            let mask = self.leaves[leaf];
            let entry = |slot| brick.entries.start + before as usize + child_rank(mask, slot).unwrap_or(0);
            for (inner, step) in AXES {
                pairs.extend(slots(mask & inner & mask >> step).map(|slot| [entry(slot), entry(slot + step)]));
            }
        }
        pairs
    }

    /// The voxels of an `array`. `data` has an entry for each, and `material` describes it.
    pub fn to_voxels(&self, array: CellBox, data: &VoxelData, material: Material) -> Result<Voxels, SceneError> {
        let mut voxels = Voxels::new(material)?.with_array(array)?;
        let material = &voxels.material;
        let mut sorted: Vec<&Brick> = self.bricks.iter().collect();
        sorted.par_sort_unstable_by_key(|brick| (brick.chunk(), brick.slot()));
        let bricks_in = |cells: CellBox| {
            let chunk = (cells.min >> CHUNK_SHIFT).to_array();
            let rest = &sorted[sorted.partition_point(|brick| brick.chunk() < chunk)..];
            &rest[..rest.partition_point(|brick| brick.chunk() == chunk)]
        };
        // Only a chunk itself is looked up, since there are few larger cubes.
        let may_hold = |cells: CellBox| cells.size().max_element() > 1 << CHUNK_SHIFT || !bricks_in(cells).is_empty();
        let chunk_of = |cells| {
            let mut chunk = ChunkBuilder::default();
            let count: usize = bricks_in(cells).iter().map(|brick| brick.entries.len()).sum();
            chunk.records.reserve_exact(count * material.record_bytes());
            let mut keys = Vec::new();
            for brick in bricks_in(cells) {
                self.leaves_of(brick).for_each(|(slot, mask)| chunk.push_leaf(brick.slot() << 6 | slot, mask));
                append_records(data, material, brick.entries.clone(), &mut keys, &mut chunk.records);
            }
            Ok(chunk.finish())
        };
        voxels.tree = from_chunks(array, &may_hold, &chunk_of)?;
        Ok(voxels)
    }
}

/// Appends the records of some `entries`, a stream at a time.
fn append_records(
    data: &VoxelData,
    material: &Material,
    entries: Range<usize>,
    keys: &mut Vec<u64>,
    records: &mut Vec<u8>,
) {
    let size = material.record_bytes();
    if let ([only], [info]) = (&data.attributes[..], &material.attributes[..])
        && let (bytes, stride) = only.values.memory()
        && *only.values.encoding() == info.encoding
        && [stride, info.stored_bytes()] == [size; 2]
    {
        return records.extend_from_slice(&bytes[entries.start * size..entries.end * size]);
    }
    let start = records.len();
    records.resize(start + entries.len() * size, 0);
    let records = &mut records[start..];
    match &data.colors {
        VoxelColors::Shared(_) => {}
        VoxelColors::Palette { indices, .. } => {
            records
                .chunks_exact_mut(size)
                .zip(&indices[entries.clone()])
                .for_each(|(record, index)| record[0] = *index);
        }
        VoxelColors::Each(colors) => {
            for (record, color) in records.chunks_exact_mut(size).zip(&colors[entries.clone()]) {
                record[..3].copy_from_slice(&color.0[..3]);
            }
        }
    }
    keys.resize(entries.len(), 0);
    for (index, (attribute, info)) in data.attributes.iter().zip(&material.attributes).enumerate() {
        read_keys_as(&attribute.values, &info.encoding, entries.start, keys);
        let scalar = info.encoding.scalar;
        let fields = records[material.value_offset(index)..].chunks_mut(size);
        fields.zip(&*keys).for_each(|(field, &key)| scalar.write_key(key, field));
    }
}

/// Fills `keys` with those that the values from `first` on have in the encoding `to`, which holds them.
fn read_keys_as(values: &Column, to: &Encoding, first: usize, keys: &mut [u64]) {
    let from = values.encoding();
    values.read_keys(first, keys);
    if !from.scalar.is_float() && from.decimals == to.decimals && to.scalar.bytes() < from.scalar.bytes() {
        // An integer that fits a narrower type is its own low bits.
        let missing = to.missing_key().unwrap_or(0);
        let narrowed = |key: u64| to.scalar.key(from.scalar.bits(key) & to.scalar.last_key());
        keys.iter_mut().for_each(|key| *key = if from.is_present(*key) { narrowed(*key) } else { missing });
    } else if from != to {
        keys.iter_mut().for_each(|key| *key = to.key_from(from, *key));
    }
}
