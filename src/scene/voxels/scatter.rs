//! A few voxels that lie far apart, as one list of leaves. A node for each would be many times larger than they are.

use glam::{IVec3, U16Vec3, UVec3};

use super::cells::{child_rank, child_slot};
use super::chunk::{Chunk, ChunkBuilder, LEAF_SHIFT, PlacedLeaf, leaf_place};

/// The most voxels of one scatter. An edit unpacks all of them.
pub(super) const MAX_VOXELS: u64 = 1 << 15;

/// A [`PlacedLeaf`] in 16 bytes.
#[derive(Clone, Copy, Debug)]
struct Spot {
    mask: u64,
    /// In leaves.
    corner: U16Vec3,
    first_voxel: u16,
}

impl Spot {
    fn corner(&self) -> UVec3 {
        self.corner.as_uvec3() << LEAF_SHIFT
    }

    fn end_voxel(&self) -> usize {
        usize::from(self.first_voxel) + self.mask.count_ones() as usize
    }
}

/// All that is below a node wider than a chunk, in the order of the tree. It is never empty.
#[derive(Clone, Debug)]
pub(crate) struct Scatter {
    /// The node is `1 << shift` cells wide.
    shift: u32,
    spots: Box<[Spot]>,
    pub records: Box<[u8]>,
}

/// One of the nodes that a [`Scatter`] stands for.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    spots: &'a [Spot],
    /// It is `1 << shift` cells wide.
    pub shift: u32,
}

impl Scatter {
    /// `leaves` are corners and masks, with at most [`MAX_VOXELS`] in all.
    pub(super) fn new(shift: u32, leaves: &[(IVec3, u64)], records: &[u8]) -> Self {
        let mut count = 0;
        let spot = |&(corner, mask): &(IVec3, u64)| {
            let first_voxel = count;
            count += mask.count_ones() as u16;
            Spot { mask, corner: (corner >> LEAF_SHIFT).as_u16vec3(), first_voxel }
        };
        Self { shift, spots: leaves.iter().map(spot).collect(), records: records.into() }
    }

    /// The same voxels, with other records.
    pub(super) fn with_records(&self, records: &[u8]) -> Self {
        Self { shift: self.shift, spots: self.spots.clone(), records: records.into() }
    }

    pub(crate) fn whole(&self) -> Part<'_> {
        Part { spots: &self.spots, shift: self.shift }
    }

    pub(super) fn leaves(&self) -> impl Iterator<Item = PlacedLeaf> {
        self.spots.iter().map(|spot| PlacedLeaf {
            corner: spot.corner().as_ivec3(),
            mask: spot.mask,
            first_voxel: spot.first_voxel.into(),
        })
    }

    /// The position of the voxel in `cell`, or else the shift of the largest empty cube around it.
    pub(super) fn find(&self, cell: UVec3) -> Result<usize, u32> {
        let mut spots = &self.spots[..];
        for level in (1..self.shift / 2).rev() {
            let shift = 2 * level;
            let slot = child_slot(cell, shift);
            spots = &spots[spots.partition_point(|spot| child_slot(spot.corner(), shift) < slot)..];
            spots = &spots[..spots.partition_point(|spot| child_slot(spot.corner(), shift) == slot)];
            if spots.is_empty() {
                return Err(shift);
            }
        }
        Ok(usize::from(spots[0].first_voxel) + child_rank(spots[0].mask, child_slot(cell, 0)).ok_or(0_u32)?)
    }

    /// One of its parts that is as wide as a chunk.
    pub(crate) fn chunk(&self, part: Part) -> Chunk {
        let mut chunk = ChunkBuilder::default();
        part.spots.iter().for_each(|spot| chunk.push_leaf(leaf_place(spot.corner()), spot.mask));
        let record_bytes = self.records.len() / self.whole().end_voxel();
        chunk.records.extend(&self.records[part.first_voxel() * record_bytes..part.end_voxel() * record_bytes]);
        chunk.finish()
    }
}

impl Part<'_> {
    /// The children with their slots.
    pub(crate) fn children(self) -> impl Iterator<Item = (u32, Self)> {
        let shift = self.shift - 2;
        let slot_of = move |spot: &Spot| child_slot(spot.corner(), shift);
        let groups = self.spots.chunk_by(move |a, b| slot_of(a) == slot_of(b));
        groups.map(move |spots| (slot_of(&spots[0]), Self { spots, shift }))
    }

    /// Which children there are.
    pub(crate) fn mask(self) -> u64 {
        self.children().fold(0, |mask, (slot, _)| mask | 1 << slot)
    }

    /// Its lowest cell, counted from that of the scatter.
    pub(crate) fn corner(self) -> IVec3 {
        (self.spots[0].corner() >> self.shift << self.shift).as_ivec3()
    }

    pub(crate) fn leaf_count(self) -> usize {
        self.spots.len()
    }

    /// The position of its first voxel among the scatter's.
    pub(crate) fn first_voxel(self) -> usize {
        self.spots[0].first_voxel.into()
    }

    fn end_voxel(self) -> usize {
        self.spots.last().map_or(0, Spot::end_voxel)
    }
}
