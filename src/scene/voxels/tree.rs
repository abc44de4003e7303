//! The levels above the chunks. Nodes never change, so an edited tree shares all that is untouched with the old one.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{IVec3, UVec3};

use super::cells::{CellBox, child_corner, child_rank, child_slot, slots};
use super::chunk::{CHUNK_SHIFT, Chunk, PlacedLeaf, leaf_corner};
use super::scatter::{self, Part, Scatter};
use crate::parallel;

/// The size of a node: a 64-bit mask and a 32-bit link.
pub(crate) const NODE_BYTES: u64 = 12;
/// The size of a leaf: a mask alone.
pub(crate) const LEAF_BYTES: u64 = 8;
/// The size of the offset by which a brick finds its records.
pub(crate) const OFFSET_BYTES: u64 = 4;

/// A node that has voxels, and all below it.
#[derive(Debug)]
pub(crate) struct Subtree {
    /// Which children there are.
    pub mask: u64,
    pub below: Below,
    /// The number of voxels.
    pub count: u64,
    /// The size of all nodes below this one.
    pub tree_bytes: u64,
    /// The smallest box that holds the voxels, counted from the node's lowest cell.
    pub bounds: CellBox,
}

/// The children of a [`Subtree`].
#[derive(Debug)]
pub(crate) enum Below {
    Subtrees(Box<[Arc<Subtree>]>),
    Chunk(Chunk),
    Scatter(Scatter),
}

impl Subtree {
    /// The node of `chunk`, unless it is empty.
    pub(super) fn of_chunk(chunk: Chunk) -> Option<Arc<Self>> {
        let tree_bytes =
            chunk.bricks().len() as u64 * (NODE_BYTES + OFFSET_BYTES) + chunk.leaves().len() as u64 * LEAF_BYTES;
        let mask = chunk.mask;
        let count = chunk.count().into();
        (count > 0)
            .then(|| Arc::new(Self { mask, count, tree_bytes, bounds: chunk.bounds(), below: Below::Chunk(chunk) }))
    }

    /// The node `1 << shift` cells wide above `children`, which come in the order of their slots, unless there are none.
    pub(super) fn above(children: impl IntoIterator<Item = (u32, Arc<Self>)>, shift: u32) -> Option<Arc<Self>> {
        let mut mask = 0;
        let mut count = 0;
        let mut tree_bytes = 0;
        let mut bounds = CellBox::EMPTY;
        let mut below = Vec::new();
        for (slot, child) in children {
            mask |= 1 << slot;
            count += child.count;
            tree_bytes += NODE_BYTES + child.tree_bytes;
            bounds = bounds.union(child.bounds.moved(child_corner(slot, shift - 2)));
            below.push(child);
        }
        (count > 0).then(|| Arc::new(Self { mask, count, tree_bytes, bounds, below: Below::Subtrees(below.into()) }))
    }

    /// As [`above`](Self::above), but a node that is small and nearly all tree becomes a scatter.
    pub(super) fn compact(children: impl IntoIterator<Item = (u32, Arc<Self>)>, shift: u32) -> Option<Arc<Self>> {
        let node = Self::above(children, shift)?;
        if node.count > node.tree_bytes || node.tree_bytes > scatter::MAX_VOXELS {
            return Some(node);
        }
        let mut leaves = Vec::new();
        let mut records = Vec::new();
        for (corner, piece) in node.pieces(IVec3::ZERO, shift) {
            leaves.extend(piece.leaves().map(|leaf| (corner + leaf.corner, leaf.mask)));
            records.extend_from_slice(piece.records());
        }
        Some(Arc::new(Self { below: Below::Scatter(Scatter::new(shift, &leaves, &records)), ..*node }))
    }

    fn of_part(scatter: &Scatter, part: Part) -> Option<Arc<Self>> {
        if part.shift == CHUNK_SHIFT {
            return Self::of_chunk(scatter.chunk(part));
        }
        let children = part.children().filter_map(|(slot, child)| Some((slot, Self::of_part(scatter, child)?)));
        Self::compact(children.collect::<Vec<_>>(), part.shift)
    }

    /// The children that are kept as subtrees. A chunk or a scatter has none.
    pub(crate) fn children(&self) -> &[Arc<Self>] {
        if let Below::Subtrees(children) = &self.below { children } else { &[] }
    }

    /// The same, with those of a scatter made anew.
    pub(crate) fn unpacked_children(&self) -> Cow<'_, [Arc<Self>]> {
        let Below::Scatter(scatter) = &self.below else { return self.children().into() };
        scatter.whole().children().filter_map(|(_, part)| Self::of_part(scatter, part)).collect()
    }

    /// The leaves of a chunk or a scatter, in order.
    pub(super) fn leaves(&self) -> impl Iterator<Item = PlacedLeaf> {
        let chunk = if let Below::Chunk(chunk) = &self.below { Some(chunk) } else { None };
        let scatter = if let Below::Scatter(scatter) = &self.below { Some(scatter) } else { None };
        let in_chunk = chunk.into_iter().flat_map(Chunk::iter).map(|leaf| PlacedLeaf {
            corner: leaf_corner(leaf.place),
            mask: leaf.mask,
            first_voxel: leaf.first_voxel,
        });
        in_chunk.chain(scatter.into_iter().flat_map(Scatter::leaves))
    }

    /// The records of a chunk or a scatter.
    #[inline]
    pub(crate) fn records(&self) -> &[u8] {
        match &self.below {
            Below::Subtrees(_) => &[],
            Below::Chunk(chunk) => chunk.all_records(),
            Below::Scatter(scatter) => &scatter.records,
        }
    }

    /// The same voxels, with the records that `records_of` gives for each chunk or scatter and its lowest cell.
    pub(super) fn with_records(&self, corner: IVec3, shift: u32, records_of: RecordsOf) -> Arc<Self> {
        let below = match &self.below {
            Below::Chunk(chunk) => Below::Chunk(chunk.with_records(&records_of(corner, self))),
            Below::Scatter(scatter) => Below::Scatter(scatter.with_records(&records_of(corner, self))),
            Below::Subtrees(children) => {
                let child = |(slot, child): (u32, &Arc<Self>)| {
                    child.with_records(corner + child_corner(slot, shift - 2), shift - 2, records_of)
                };
                Below::Subtrees(parallel::each(slots(self.mask).zip(children), child).into())
            }
        };
        Arc::new(Self { below, ..*self })
    }

    fn pieces(&self, corner: IVec3, shift: u32) -> impl Iterator<Item = (IVec3, &Self)> {
        let mut pending = vec![(self, corner, shift)];
        std::iter::from_fn(move || {
            loop {
                let (node, corner, shift) = pending.pop()?;
                let Below::Subtrees(children) = &node.below else { return Some((corner, node)) };
                let first = pending.len();
                let place = |slot| corner + child_corner(slot, shift - 2);
                pending.extend(slots(node.mask).zip(children).map(|(slot, child)| (&**child, place(slot), shift - 2)));
                pending[first..].reverse();
            }
        })
    }
}

pub(super) type RecordsOf<'a> = &'a (dyn Fn(IVec3, &Subtree) -> Vec<u8> + Sync);

/// A subtree in its place.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub root: Arc<Subtree>,
    /// The lowest cell of the root's cube.
    pub corner: IVec3,
    /// The cube is `1 << shift` cells wide.
    pub shift: u32,
}

impl Tree {
    /// The cells that the root has room for.
    pub(crate) fn cube(&self) -> CellBox {
        CellBox::cube(self.corner, 1 << self.shift)
    }

    /// The smallest box that holds the voxels.
    pub(crate) fn bounds(&self) -> CellBox {
        self.root.bounds.moved(self.corner)
    }

    /// The root's children in their places.
    pub(crate) fn children(&self) -> impl Iterator<Item = Self> {
        let shift = self.shift - 2;
        let children = self.root.unpacked_children();
        let place = move |(rank, slot): (usize, u32)| {
            Some(Self { root: children.get(rank)?.clone(), corner: self.corner + child_corner(slot, shift), shift })
        };
        slots(self.root.mask).enumerate().map_while(place)
    }

    /// Whether the bounds of any piece's voxels reach into `cells`.
    pub(crate) fn may_hold(&self, cells: CellBox) -> bool {
        !self.bounds().intersection(cells).is_empty()
            && (self.root.children().is_empty() || self.children().any(|child| child.may_hold(cells)))
    }

    /// Every *piece*, which is a chunk or a scatter, after its lowest cell. They come in the order of the tree.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = (IVec3, &Subtree)> {
        self.root.pieces(self.corner, self.shift)
    }

    /// The piece and position of the voxel in `cell`, which is counted from the corner and lies in the cube, or else
    /// the shift of the largest empty cube around it.
    pub(crate) fn find(&self, cell: UVec3) -> Result<(&Subtree, usize), u32> {
        let mut node = &*self.root;
        let mut shift = self.shift;
        loop {
            shift -= 2;
            match &node.below {
                Below::Chunk(chunk) => return Ok((node, chunk.find(cell)?)),
                Below::Scatter(scatter) => return Ok((node, scatter.find(cell)?)),
                Below::Subtrees(all) => node = &all[child_rank(node.mask, child_slot(cell, shift)).ok_or(shift)?],
            }
        }
    }
}
