//! The lowest three levels of the tree: 64×64×64 cells, which are built, edited and uploaded as one.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use glam::{IVec3, UVec3};

use super::cells::{CellBox, child_corner, child_rank, child_slot, slots};

/// A leaf is `1 << LEAF_SHIFT` cells wide.
pub(crate) const LEAF_SHIFT: u32 = 2;
/// A brick, the parent of leaves, is `1 << BRICK_SHIFT` cells wide.
pub(crate) const BRICK_SHIFT: u32 = 4;
/// A chunk, the parent of bricks, is `1 << CHUNK_SHIFT` cells wide.
pub(crate) const CHUNK_SHIFT: u32 = 6;
/// The number of leaves that a chunk has room for.
pub(super) const LEAF_PLACES: usize = 64 * 64;

/// A parent of leaves.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Brick {
    /// Which leaves there are.
    pub mask: u64,
    /// The position of the first among the chunk's.
    pub first_leaf: u32,
    /// The position of its first voxel among the chunk's.
    pub first_voxel: u32,
}

/// The bricks, leaves and records of one chunk, each in the order of the bits that stand for them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Chunk {
    /// Which bricks there are.
    pub mask: u64,
    leaf_count: u32,
    record_bytes: u32,
    /// The three lists, one after another.
    words: Box<[u64]>,
}

/// A chunk that is still growing.
#[derive(Default)]
pub(super) struct ChunkBuilder {
    mask: u64,
    bricks: Vec<Brick>,
    leaves: Vec<u64>,
    pub records: Vec<u8>,
    voxels: u32,
}

/// A leaf of a chunk.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    /// Its brick's slot times 64, plus its own.
    pub place: u32,
    /// Which voxels there are.
    pub mask: u64,
    /// The position of the first among the chunk's.
    pub first_voxel: usize,
}

/// A leaf of any node that holds leaves itself.
#[derive(Clone, Copy)]
pub(super) struct PlacedLeaf {
    /// Its lowest cell, counted from that of the node.
    pub corner: IVec3,
    /// Which voxels there are.
    pub mask: u64,
    /// The position of the first among the node's.
    pub first_voxel: usize,
}

/// The place of the leaf that holds `cell`.
#[inline]
pub(super) fn leaf_place(cell: UVec3) -> u32 {
    child_slot(cell, BRICK_SHIFT) << 6 | child_slot(cell, LEAF_SHIFT)
}

/// The lowest cell of the leaf at `place`, counted from that of its chunk.
#[inline]
pub(crate) fn leaf_corner(place: u32) -> IVec3 {
    child_corner(place >> 6, BRICK_SHIFT) + child_corner(place & 63, LEAF_SHIFT)
}

impl ChunkBuilder {
    /// Adds a leaf beyond all others, unless it is empty. The caller appends its records.
    #[inline]
    pub fn push_leaf(&mut self, place: u32, mask: u64) {
        if mask == 0 {
            return;
        }
        let brick_bit = 1 << (place >> 6);
        let leaf_bit = 1 << (place & 63);
        match self.bricks.last_mut() {
            Some(brick) if self.mask & brick_bit != 0 => brick.mask |= leaf_bit,
            _ => self.bricks.push(Brick {
                mask: leaf_bit,
                first_leaf: self.leaves.len() as u32,
                first_voxel: self.voxels,
            }),
        }
        self.mask |= brick_bit;
        self.leaves.push(mask);
        self.voxels += mask.count_ones();
    }

    pub fn finish(self) -> Chunk {
        Chunk::new(self.mask, &self.bricks, &self.leaves, &self.records)
    }
}

impl Chunk {
    fn new(mask: u64, bricks: &[Brick], leaves: &[u64], records: &[u8]) -> Self {
        let lists: [&[u8]; 3] = [cast_slice(bricks), cast_slice(leaves), records];
        let mut words = vec![0; lists.iter().map(|list| list.len().div_ceil(8)).sum()].into_boxed_slice();
        let mut start = 0;
        for list in lists {
            cast_slice_mut::<u64, u8>(&mut words)[start..][..list.len()].copy_from_slice(list);
            start += list.len();
        }
        let record_bytes = records.len().try_into().expect("a record is smaller than 16 KiB");
        Self { mask, leaf_count: leaves.len() as u32, record_bytes, words }
    }

    /// The same voxels, with other records.
    pub(super) fn with_records(&self, records: &[u8]) -> Self {
        Self::new(self.mask, self.bricks(), self.leaves(), records)
    }

    #[inline]
    fn bytes(&self) -> &[u8] {
        cast_slice(&self.words)
    }

    #[inline]
    pub(crate) fn bricks(&self) -> &[Brick] {
        cast_slice(&self.bytes()[..self.mask.count_ones() as usize * size_of::<Brick>()])
    }

    #[inline]
    pub(crate) fn leaves(&self) -> &[u64] {
        cast_slice(&self.bytes()[size_of_val(self.bricks())..][..self.leaf_count as usize * size_of::<u64>()])
    }

    #[inline]
    pub(crate) fn all_records(&self) -> &[u8] {
        let start = size_of_val(self.bricks()) + size_of_val(self.leaves());
        &self.bytes()[start..][..self.record_bytes as usize]
    }

    /// The number of voxels.
    pub(super) fn count(&self) -> u32 {
        self.bricks().last().map_or(0, |brick| {
            let leaves = &self.leaves()[brick.first_leaf as usize..];
            brick.first_voxel + leaves.iter().map(|mask| mask.count_ones()).sum::<u32>()
        })
    }

    /// The leaves in order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Leaf> {
        let places = slots(self.mask).zip(self.bricks());
        let places = places.flat_map(|(high, brick)| slots(brick.mask).map(move |low| high << 6 | low));
        places.zip(self.leaves()).scan(0, |count, (place, &mask)| {
            let first_voxel = std::mem::replace(count, *count + mask.count_ones() as usize);
            Some(Leaf { place, mask, first_voxel })
        })
    }

    /// The position among the chunk's of the voxel in `cell`, or else the shift of the largest empty cube around it.
    pub(super) fn find(&self, cell: UVec3) -> Result<usize, u32> {
        let brick = self.bricks()[child_rank(self.mask, child_slot(cell, BRICK_SHIFT)).ok_or(BRICK_SHIFT)?];
        let leaves = &self.leaves()[brick.first_leaf as usize..];
        let leaf = child_rank(brick.mask, child_slot(cell, LEAF_SHIFT)).ok_or(LEAF_SHIFT)?;
        let voxel = child_rank(leaves[leaf], child_slot(cell, 0)).ok_or(0_u32)?;
        let before: u32 = leaves[..leaf].iter().map(|mask| mask.count_ones()).sum();
        Ok((brick.first_voxel + before) as usize + voxel)
    }

    /// The records of `count` voxels from `first` on.
    #[inline]
    pub(super) fn records(&self, first: usize, count: usize, record_bytes: usize) -> &[u8] {
        &self.all_records()[first * record_bytes..][..count * record_bytes]
    }

    /// The smallest box that holds the voxels.
    pub(super) fn bounds(&self) -> CellBox {
        /// The bits of a leaf's lowest layer across each axis, and how far apart the layers are.
        const LAYERS: [(u64, u32); 3] = [(0x1111_1111_1111_1111, 1), (0x000f_000f_000f_000f, 4), (0xffff, 16)];
        // Leaves in one slab across an axis are merged, so that only 16 masks an axis need a closer look.
        let mut slabs = [[0; 16]; 3];
        for leaf in self.iter() {
            let at = (leaf_corner(leaf.place) >> LEAF_SHIFT).to_array();
            (0..3).for_each(|axis| slabs[axis][at[axis] as usize] |= leaf.mask);
        }
        let used = [0, 1, 2].map(|axis| {
            let (layer, step) = LAYERS[axis];
            let is_used = |&at: &u32| slabs[axis][at as usize / 4] & layer << (at % 4 * step) != 0;
            (0..64).filter(is_used).fold(0_u64, |used, at| used | 1 << at)
        });
        CellBox::new(used.map(|used| used.trailing_zeros() as i32), used.map(|used| 64 - used.leading_zeros() as i32))
    }
}
