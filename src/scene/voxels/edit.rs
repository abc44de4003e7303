//! Sets and clears cells, making new nodes only on the way to those that change.

use std::sync::{Arc, OnceLock};

use glam::IVec3;

use super::build::root_shift;
use super::cells::{CellBox, Coverage, Shape, child_corner, child_rank, slots};
use super::chunk::{BRICK_SHIFT, CHUNK_SHIFT, Chunk, ChunkBuilder, LEAF_SHIFT, Leaf, leaf_corner};
use super::grid::{MAX_SHIFT, Voxels, check_extent};
use super::record::{Material, Voxel};
use super::tree::{Below, Subtree, Tree};
use crate::scene::SceneError;

/// The most cells in the box around one fill. Only a mistake asks for more, and it would exhaust the memory.
const MAX_FILL: u64 = 1 << 36;

impl Voxels {
    /// Puts `voxel` in every cell of `shape`: a cell, a [`CellBox`] or a [`Shape::Sphere`].
    ///
    /// Values are stored as narrow as they came. The first that does not fit, such as 300 among bytes, widens them all.
    ///
    /// # Errors
    /// If the voxel does not suit the layer's material, or the layer would span more than
    /// [`MAX_SIDE`](Self::MAX_SIDE). Nothing changes then.
    pub fn set(&mut self, shape: impl Into<Shape>, voxel: Voxel) -> Result<(), SceneError> {
        let shape = shape.into();
        if let Some(material) = self.material.widened_for(voxel) {
            let mut widened = self.with_material(material);
            widened.set(shape, voxel)?;
            *self = widened;
            return Ok(());
        }
        let mut record = vec![0; self.material.record_bytes()];
        self.material.encode(voxel, &mut record)?;
        let bounds = shape.bounds();
        check_extent(bounds)?;
        if bounds.is_empty() {
            return Ok(());
        }
        check_extent(bounds.union(self.id_space()))?;
        if bounds.size().as_u64vec3().element_product() > MAX_FILL {
            return Err(SceneError::BadVoxels(format!("a fill of {} cells is too large to hold", bounds.size())));
        }
        let edit = Edit { shape, record: Some(&record), record_bytes: record.len(), solid: OnceLock::new() };
        self.tree = match &self.tree {
            Some(tree) => edit.tree(&grown(tree.clone(), bounds)?),
            None => {
                let corner = bounds.min;
                let shift = root_shift(bounds);
                edit.subtree(None, corner, shift).map(|root| Tree { root, corner, shift })
            }
        };
        Ok(())
    }

    /// Empties every cell of `shape`: a cell, a [`CellBox`] or a [`Shape::Sphere`].
    pub fn clear(&mut self, shape: impl Into<Shape>) {
        let record_bytes = self.material.record_bytes();
        let edit = Edit { shape: shape.into(), record: None, record_bytes, solid: OnceLock::new() };
        self.tree = self.tree.as_ref().and_then(|tree| edit.tree(tree));
    }

    /// The same voxels in the records of `material`, which must hold their values.
    fn with_material(&self, material: Material) -> Self {
        self.with_records(material.clone(), &|_, piece| material.convert(&self.material, piece.records()))
    }
}

/// The same voxels under a root that has room for `cells`.
fn grown(mut tree: Tree, cells: CellBox) -> Result<Tree, SceneError> {
    while !tree.cube().holds(cells) {
        if tree.shift == MAX_SHIFT {
            return Err(SceneError::BadVoxels(format!(
                "cell {} is too far from where this layer began: put it in a new layer",
                cells.min
            )));
        }
        // One of the eight middle slots leaves room on every side.
        let at = IVec3::select(cells.min.cmplt(tree.corner), IVec3::splat(2), IVec3::ONE);
        let slot = at.dot(IVec3::new(1, 4, 16)) as u32;
        let shift = tree.shift + 2;
        let root = Subtree::above([(slot, tree.root.clone())], shift).unwrap_or(tree.root);
        tree = Tree { root, corner: tree.corner - child_corner(slot, tree.shift), shift };
    }
    Ok(tree)
}

struct Edit<'a> {
    shape: Shape,
    /// What to put in the cells, or nothing to empty them.
    record: Option<&'a [u8]>,
    record_bytes: usize,
    /// A chunk full of the record, which all that lie within the shape share.
    solid: OnceLock<Option<Arc<Subtree>>>,
}

impl Edit<'_> {
    fn tree(&self, old: &Tree) -> Option<Tree> {
        self.subtree(Some(&old.root), old.corner, old.shift).map(|root| Tree { root, ..*old })
    }

    /// The node after the edit. It is `old` itself if nothing below it changes, which spares its upload.
    fn subtree(&self, old: Option<&Arc<Subtree>>, corner: IVec3, shift: u32) -> Option<Arc<Subtree>> {
        let empty = Chunk::default();
        match (self.shape.coverage(CellBox::cube(corner, 1 << shift)), self.record) {
            (Coverage::None, _) => old.cloned(),
            (Coverage::All, None) => None,
            (_, None) if !old.is_some_and(|old| self.may_reach(old, corner)) => old.cloned(),
            (Coverage::All, _) if shift == CHUNK_SHIFT => {
                self.solid.get_or_init(|| Subtree::of_chunk(self.chunk(&empty, corner))).clone()
            }
            _ if shift == CHUNK_SHIFT => {
                let before = if let Some(Below::Chunk(chunk)) = old.map(|old| &old.below) { chunk } else { &empty };
                let after = self.chunk(before, corner);
                if after == *before { old.cloned() } else { Subtree::of_chunk(after) }
            }
            _ => {
                let old_children = old.map(|old| old.unpacked_children()).unwrap_or_default();
                let old_child = |slot| old_children.get(child_rank(old?.mask, slot)?);
                let new_child = |slot| self.subtree(old_child(slot), corner + child_corner(slot, shift - 2), shift - 2);
                let children: Vec<_> = (0..64).map(new_child).collect();
                let is_same =
                    |(slot, new): (u32, &Option<_>)| new.as_ref().map(Arc::as_ptr) == old_child(slot).map(Arc::as_ptr);
                if (0..).zip(&children).all(is_same) {
                    return old.cloned();
                }
                Subtree::above((0..).zip(children).filter_map(|(slot, child)| Some((slot, child?))), shift)
            }
        }
    }

    /// Whether the shape may reach a voxel of `old`. Asking a scatter costs far less than unpacking it.
    fn may_reach(&self, old: &Subtree, corner: IVec3) -> bool {
        let is_reached = |at: IVec3| self.shape.coverage(CellBox::cube(at, 1 << LEAF_SHIFT)) != Coverage::None;
        !matches!(old.below, Below::Scatter(_)) || old.leaves().any(|leaf| is_reached(corner + leaf.corner))
    }

    /// Merges the leaves of `old` with those that the shape reaches.
    fn chunk(&self, old: &Chunk, corner: IVec3) -> Chunk {
        let mut new = ChunkBuilder::default();
        new.records.reserve(old.all_records().len());
        let mut leaves = old.iter().peekable();
        for brick in slots(self.reached(corner, BRICK_SHIFT)) {
            let reached = self.reached(corner + child_corner(brick, BRICK_SHIFT), LEAF_SHIFT);
            for place in slots(reached).map(|slot| brick << 6 | slot) {
                while let Some(leaf) = leaves.next_if(|leaf| leaf.place < place) {
                    self.merge(old, leaf, 0, &mut new);
                }
                let leaf = leaves.next_if(|leaf| leaf.place == place);
                if leaf.is_some() || self.record.is_some() {
                    let leaf = leaf.unwrap_or(Leaf { place, mask: 0, first_voxel: 0 });
                    self.merge(old, leaf, self.reached(corner + leaf_corner(place), 0), &mut new);
                }
            }
        }
        leaves.for_each(|leaf| self.merge(old, leaf, 0, &mut new));
        new.finish()
    }

    /// The mask of the children, `1 << shift` cells wide, that the shape reaches in the node at `corner`.
    fn reached(&self, corner: IVec3, shift: u32) -> u64 {
        let child = |slot| CellBox::cube(corner + child_corner(slot, shift), 1 << shift);
        match self.shape.coverage(CellBox::cube(corner, 4 << shift)) {
            Coverage::All => u64::MAX,
            _ => (0..64).fold(0, |mask, at| mask | u64::from(self.shape.coverage(child(at)) != Coverage::None) << at),
        }
    }

    /// Appends `leaf` of `old` to `new`, with the edit made in the cells that are `reached`.
    fn merge(&self, old: &Chunk, leaf: Leaf, reached: u64, new: &mut ChunkBuilder) {
        let mask = if self.record.is_some() { leaf.mask | reached } else { leaf.mask & !reached };
        new.push_leaf(leaf.place, mask);
        let records = old.records(leaf.first_voxel, leaf.mask.count_ones() as usize, self.record_bytes);
        if reached == 0 {
            return new.records.extend_from_slice(records);
        }
        for slot in slots(mask) {
            let rank = (leaf.mask & !(u64::MAX << slot)).count_ones() as usize;
            new.records.extend_from_slice(match self.record {
                Some(record) if reached >> slot & 1 != 0 => record,
                _ => &records[rank * self.record_bytes..][..self.record_bytes],
            });
        }
    }
}
