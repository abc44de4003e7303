//! The same voxels in a tree with 2×2×2 children a node, to test the claim that 4×4×4 is better.
//!
//! It is the tree that Aaltonen compares with: a node is a mask byte and a 32-bit link, and a leaf is a mask byte. It
//! is laid out depth first, as the product's is. It only finds the voxels, and colours still come from the 64-tree.

use std::sync::Arc;

use super::{LabError, LoadedScene};
use crate::bindings::lab::OctreeBindings;
use crate::gpu::{self, Buffer, Commands, Set};
use crate::parallel;
use crate::render::voxels::Tracer;
use crate::scene::voxels::cells::{child_rank, slots};
use crate::scene::voxels::tree::{Below, Subtree, Tree};
use crate::scene::{Content, Layer};
use crate::shaders::Shader;
use crate::shaders::lab::octree::{CS_MAIN, OCTREE_NODE_BYTES};

const NODE_BYTES: usize = OCTREE_NODE_BYTES as usize;

/// The octree of each page, with the root that it was made from. A page that is edited goes back to the 64-tree.
struct Octrees {
    pages: Vec<(Arc<Subtree>, Buffer)>,
}

impl Tracer for Octrees {
    fn for_page(&self, cmd: &mut Commands, tree: &Tree) -> gpu::Result<Option<(&'static Shader, Set)>> {
        let page = self.pages.iter().find(|page| Arc::ptr_eq(&page.0, &tree.root));
        page.map(|(_, octree)| Ok((&CS_MAIN, cmd.set(OctreeBindings { octree })?))).transpose()
    }

    fn tree_bytes(&self) -> u64 {
        self.pages.iter().map(|page| page.1.size()).sum()
    }
}

pub(super) fn select(loaded: &mut LoadedScene) -> Result<(), LabError> {
    let is_filtered = |layer: &Layer| matches!(layer.content, Content::Voxels(_)) && !layer.look.filters.is_empty();
    if loaded.scene.layers.iter().any(is_filtered) {
        return Err(LabError::Unsupported("it has no masks for filters".into()));
    }
    let renderer = loaded.renderer.store_mut();
    let mut pages = Vec::new();
    for tree in renderer.voxel_pages() {
        let bytes = encode(&tree.root);
        if bytes.len() as u64 > renderer.gpu().adapter().limits.max_storage_bytes.min(u32::MAX.into()) {
            return Err(LabError::Unsupported("the octree of one page is larger than a binding".into()));
        }
        let copy = |first: usize, piece: &mut [u8]| piece.copy_from_slice(&bytes[first..][..piece.len()]);
        let buffer = renderer.uploads.buffer_in_pieces("octree", bytes.len(), copy).map_err(crate::Error::from)?;
        pages.push((tree.root, buffer));
    }
    renderer.voxel_renderer.comparison = Some(Box::new(Octrees { pages }));
    Ok(())
}

/// The octree of `root`, which is at byte 0.
fn encode(root: &Subtree) -> Vec<u8> {
    let mut bytes = vec![0; NODE_BYTES];
    point_to_end(&mut bytes, 0, upper_mask(root.mask));
    bytes.append(&mut below(root));
    // The shader loads two words even for a leaf.
    bytes.extend([0; 8]);
    bytes
}

/// All that is below the octree's node for `subtree`. Links are distances, so the bytes may be put anywhere.
fn below(subtree: &Subtree) -> Vec<u8> {
    let mut bytes = Vec::new();
    match &subtree.below {
        Below::Subtrees(_) | Below::Scatter(_) => {
            let children = subtree.unpacked_children();
            let parts = parallel::each(children.iter(), |child| below(child));
            bytes.reserve(parts.iter().map(|part| part.len() + 2 * NODE_BYTES).sum());
            two_levels(
                &mut bytes,
                subtree.mask,
                |at| children[at].mask,
                |bytes, at| bytes.extend_from_slice(&parts[at]),
            );
        }
        Below::Chunk(chunk) => {
            let bricks = chunk.bricks();
            let leaves = chunk.leaves();
            let brick = |bytes: &mut Vec<u8>, at: usize| {
                let leaves = &leaves[bricks[at].first_leaf as usize..];
                let leaf = |bytes: &mut Vec<u8>, at: usize| {
                    bytes.extend((0..8).map(|octant| lower_mask(leaves[at], octant)).filter(|&mask| mask != 0));
                };
                two_levels(bytes, bricks[at].mask, |at| leaves[at], leaf);
            };
            two_levels(&mut bytes, subtree.mask, |at| bricks[at].mask, brick);
        }
    }
    bytes
}

/// Appends the octree's two levels below a node of the 64-tree, each child followed by what `append_child` has below it.
fn two_levels(
    bytes: &mut Vec<u8>,
    mask: u64,
    child_mask: impl Fn(usize) -> u64,
    append_child: impl Fn(&mut Vec<u8>, usize),
) {
    let reserve = |bytes: &mut Vec<u8>, mask: u8| {
        let first = bytes.len();
        bytes.resize(first + mask.count_ones() as usize * NODE_BYTES, 0);
        slots(mask.into()).zip((first..).step_by(NODE_BYTES))
    };
    for (octant, address) in reserve(bytes, upper_mask(mask)) {
        let lower = lower_mask(mask, octant);
        point_to_end(bytes, address, lower);
        for (within, address) in reserve(bytes, lower) {
            let child = child_rank(mask, 2 * spread(octant) + spread(within)).unwrap_or_default();
            point_to_end(bytes, address, upper_mask(child_mask(child)));
            append_child(bytes, child);
        }
    }
}

/// Writes the node at `address`, whose children are to be appended next.
fn point_to_end(bytes: &mut [u8], address: usize, mask: u8) {
    let link = (bytes.len() - address) as u32;
    bytes[address] = mask;
    bytes[address + 1..address + NODE_BYTES].copy_from_slice(&link.to_le_bytes());
}

/// The slot in a mask of 64 that has the same coordinates as `octant` has in a mask of 8.
fn spread(octant: u32) -> u32 {
    (octant & 1) | (octant & 2) << 1 | (octant & 4) << 2
}

/// Which of the eight children in one octant of `mask` there are.
fn lower_mask(mask: u64, octant: u32) -> u8 {
    let bits = mask >> (2 * spread(octant));
    (bits & 3 | bits >> 2 & 0xc | bits >> 12 & 0x30 | bits >> 14 & 0xc0) as u8
}

/// Which octants of `mask` hold anything.
fn upper_mask(mask: u64) -> u8 {
    (0..8).fold(0, |upper, octant| upper | u8::from(lower_mask(mask, octant) != 0) << octant)
}
