//! One page's tree and records in GPU memory.
//!
//! Subtrees never change, so each is uploaded once and known by its address. An edited tree is mostly subtrees that
//! are here already: only the others are written, and those that nothing points to any more give their room back.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::IVec3;
use range_alloc::RangeAllocator;

use crate::gpu::{Buffer, Result, Uploads};
use crate::parallel;
use crate::scene::voxels::chunk::{CHUNK_SHIFT, Chunk};
use crate::scene::voxels::scatter::Part;
use crate::scene::voxels::tree::{Below, Subtree};
use crate::shaders::voxels::tree::{LEAF_WORDS, NODE_WORDS, ROOT};

/// The root's place: a node, and a word that keeps all leaves on 8-byte boundaries.
const ROOT_WORDS: u32 = NODE_WORDS + 1;
/// A buffer is larger than what it holds by this share, within these many words, so that most edits fit.
const SPARE_SHARE: u32 = 32;
const SPARE_WORDS: [u32; 2] = [1 << 12, 1 << 18];
/// How many words one thread writes of a new buffer.
const WORDS_PER_TASK: usize = 1 << 16;

/// The children of one subtree, which lie together. Those of a chunk are its bricks, their offsets and its leaves.
/// A scatter has all that is below it in one block.
pub(super) struct Block {
    subtree: Arc<Subtree>,
    /// The subtree is `1 << shift` cells wide.
    shift: u32,
    /// In the tree's buffer. Its start is the subtree's link.
    words: Range<u32>,
    /// In the records' buffer, in words.
    records: Range<u32>,
    /// How many parents point here. Chunks filled by one edit are one subtree.
    parents: u32,
}

/// A node that is at least as wide as a chunk, and where its children are.
pub(super) struct Family {
    /// The node is `1 << shift` cells wide.
    pub shift: u32,
    pub mask: u64,
    pub link: u32,
    /// Its lowest cell, counted from that of its block.
    pub corner: IVec3,
}

impl Block {
    /// Visits the block's own node and, in a scatter, those below it.
    pub fn families(&self, visit: &mut dyn FnMut(Family)) {
        let link = self.words.start;
        let Below::Scatter(scatter) = &self.subtree.below else {
            return visit(Family { shift: self.shift, mask: self.subtree.mask, link, corner: IVec3::ZERO });
        };
        lay_out(scatter.whole(), None, link, &mut |part, _, link| {
            visit(Family { shift: part.shift, mask: part.mask(), link, corner: part.corner() });
        });
    }
}

/// Puts the children of `part` at `link` and all that is below them next, depth first, and returns where that ends.
/// Visits each part down to the chunks, with the address of its own node and its link.
fn lay_out(part: Part, address: Option<u32>, link: u32, visit: &mut dyn FnMut(Part, Option<u32>, u32)) -> u32 {
    visit(part, address, link);
    let count = part.mask().count_ones();
    if part.shift == CHUNK_SHIFT {
        return link + count * (NODE_WORDS + 1) + part.leaf_count() as u32 * LEAF_WORDS;
    }
    let children = part.children().zip((link..).step_by(NODE_WORDS as usize));
    children.fold(link + count * NODE_WORDS, |end, ((_, child), address)| lay_out(child, Some(address), end, visit))
}

/// Names a block for as long as it is there.
pub(super) type BlockKey = usize;

fn key_of(subtree: &Subtree) -> BlockKey {
    std::ptr::from_ref(subtree).addr()
}

/// Which words of a buffer are in use.
struct Room {
    free: RangeAllocator<u32>,
    /// The end of the last range ever given out.
    end: u32,
}

impl Room {
    fn new(limit: u32) -> Self {
        Self { free: RangeAllocator::new(0..limit), end: 0 }
    }

    fn take(&mut self, words: usize) -> Option<Range<u32>> {
        let range = if words == 0 { 0..0 } else { self.free.allocate_range(words.try_into().ok()?).ok()? };
        self.end = self.end.max(range.end);
        Some(range)
    }

    fn give_back(&mut self, range: Range<u32>) {
        if !range.is_empty() {
            self.free.free_range(range);
        }
    }

    /// The words of a buffer for all that was given out.
    fn capacity(&self) -> usize {
        let wanted = self.end.saturating_add((self.end / SPARE_SHARE + SPARE_WORDS[0]).min(SPARE_WORDS[1]));
        wanted.min(self.free.initial_range().end + 1) as usize
    }
}

/// Where every subtree of a page is.
pub(super) struct Layout {
    pub blocks: HashMap<BlockKey, Block>,
    tree: Room,
    records: Room,
    record_bytes: u32,
}

impl Layout {
    /// Nothing yet, in buffers of at most `limit` bytes.
    pub fn new(limit: u64, record_bytes: usize) -> Self {
        // Shaders count record bytes in 32 bits, and may load one word beyond the last that is in use.
        let words = (limit.min(u32::MAX.into()) / 16 * 4) as u32 - 1;
        let mut tree = Room::new(words);
        tree.take(ROOT_WORDS as usize);
        Self { blocks: HashMap::new(), tree, records: Room::new(words), record_bytes: record_bytes as u32 }
    }

    /// Finds room for all of `subtree` that has none yet, and lists that in `added`. A layout that fails is of no use.
    pub fn hold(&mut self, subtree: &Arc<Subtree>, shift: u32, added: &mut Vec<BlockKey>) -> Option<()> {
        let key = key_of(subtree);
        if let Some(block) = self.blocks.get_mut(&key) {
            block.parents += 1;
            return Some(());
        }
        let words = match &subtree.below {
            Below::Subtrees(children) => children.len() * NODE_WORDS as usize,
            Below::Chunk(_) | Below::Scatter(_) => subtree.tree_bytes as usize / 4,
        };
        let words = self.tree.take(words.next_multiple_of(2))?;
        // Every block then starts at a whole number of records, so a record's place gives it a number.
        let unit = self.record_bytes.max(1) as usize;
        let unit = unit << 2_u32.saturating_sub(unit.trailing_zeros());
        let records = self.records.take(subtree.records().len().next_multiple_of(unit) / 4)?;
        self.blocks.insert(key, Block { subtree: subtree.clone(), shift, words, records, parents: 1 });
        added.push(key);
        // Depth first, so that what is close in space is close in memory.
        subtree.children().iter().try_for_each(|child| self.hold(child, shift - 2, added))
    }

    /// Undoes one [`hold`](Self::hold).
    pub fn release(&mut self, subtree: &Arc<Subtree>) {
        let key = key_of(subtree);
        self.blocks.entry(key).and_modify(|block| block.parents -= 1);
        if let Some(block) = self.blocks.get(&key).filter(|block| block.parents == 0) {
            self.tree.give_back(block.words.clone());
            self.records.give_back(block.records.clone());
            self.blocks.remove(&key);
            subtree.children().iter().for_each(|child| self.release(child));
        }
    }

    /// That of a subtree that is here.
    pub fn block(&self, subtree: &Subtree) -> &Block {
        &self.blocks[&key_of(subtree)]
    }

    fn node(&self, subtree: &Subtree) -> [u32; 3] {
        node_words(subtree.mask, self.block(subtree).words.start)
    }

    /// What the tree's buffer holds for a block.
    fn tree_words(&self, block: &Block) -> Vec<u32> {
        let start = block.words.start;
        let first_record = block.records.start * 4;
        let mut words = Vec::with_capacity(block.words.len());
        match &block.subtree.below {
            Below::Subtrees(children) => words.extend(children.iter().flat_map(|child| self.node(child))),
            Below::Chunk(chunk) => self.append_chunk(chunk, start, first_record, &mut words),
            Below::Scatter(scatter) => {
                lay_out(scatter.whole(), None, start, &mut |part, address, link| {
                    words.resize((link - start) as usize, 0);
                    if let Some(address) = address {
                        let node = node_words(part.mask(), link);
                        words[(address - start) as usize..][..node.len()].copy_from_slice(&node);
                    }
                    if part.shift == CHUNK_SHIFT {
                        let first_record = first_record + part.first_voxel() as u32 * self.record_bytes;
                        self.append_chunk(&scatter.chunk(part), link, first_record, &mut words);
                    }
                });
            }
        }
        words
    }

    /// Appends the words of a chunk that has this `link`, and whose records start at the byte `first_record`.
    fn append_chunk(&self, chunk: &Chunk, link: u32, first_record: u32, words: &mut Vec<u32>) {
        let bricks = chunk.bricks();
        let leaves = link + bricks.len() as u32 * (NODE_WORDS + 1);
        words.extend(bricks.iter().flat_map(|brick| node_words(brick.mask, leaves + brick.first_leaf * LEAF_WORDS)));
        words.extend(bricks.iter().map(|brick| first_record + brick.first_voxel * self.record_bytes));
        words.extend_from_slice(bytemuck::cast_slice(chunk.leaves()));
    }
}

fn node_words(mask: u64, link: u32) -> [u32; 3] {
    [mask as u32, (mask >> 32) as u32, link]
}

/// The buffers that a [`Layout`] describes.
pub(super) struct Buffers {
    pub tree: Buffer,
    pub records: Buffer,
}

impl Buffers {
    /// Uploads all of `layout`, on all cores. `added` lists its blocks in the order that they were given room.
    pub fn new(layout: &Layout, root: &Arc<Subtree>, added: &[BlockKey], uploads: &mut Uploads) -> Result<Self> {
        let blocks: Vec<&Block> = parallel::map(added, |key| &layout.blocks[key]);
        let tree = uploads.buffer_in_pieces("voxel tree", layout.tree.capacity(), |first, words| {
            gather(
                &blocks,
                first,
                words,
                |block| &block.words,
                |block, copy| copy(bytemuck::cast_slice(&layout.tree_words(block))),
            );
        })?;
        let pieces: Vec<&Block> = blocks.into_iter().filter(|block| !block.records.is_empty()).collect();
        let records =
            uploads.leaving(0).buffer_in_pieces("voxel records", layout.records.capacity(), |first, words| {
                gather(&pieces, first, words, |block| &block.records, |block, copy| copy(block.subtree.records()));
            })?;
        uploads.write(&tree, ROOT as usize, &layout.node(root))?;
        Ok(Self { tree, records })
    }

    /// Writes the blocks that were `added`, and points the root at them.
    pub fn update(
        &mut self,
        layout: &Layout,
        root: &Arc<Subtree>,
        added: &[BlockKey],
        uploads: &mut Uploads,
    ) -> Result<()> {
        for (buffer, room, name) in
            [(&mut self.tree, &layout.tree, "voxel tree"), (&mut self.records, &layout.records, "voxel records")]
        {
            if u64::from(room.end) * 4 >= buffer.size() {
                // Growing by a quarter keeps the copies few. They run on the GPU, between two frames.
                let words = (room.capacity() * 5 / 4).min(room.free.initial_range().end as usize + 1);
                *buffer = uploads.grown(buffer, name, words as u64 * 4)?;
            }
        }
        for block in added.iter().map(|key| &layout.blocks[key]) {
            uploads.write(&self.tree, block.words.start as usize, &layout.tree_words(block))?;
            uploads.write(&self.records, block.records.start as usize * 4, block.subtree.records())?;
        }
        uploads.write(&self.tree, ROOT as usize, &layout.node(root))
    }
}

/// Fills `words`, which start at word `first` of a buffer, from `blocks`, whose places in that buffer rise.
fn gather(
    blocks: &[&Block],
    first: usize,
    words: &mut [u32],
    place: impl Fn(&Block) -> &Range<u32> + Sync,
    with_bytes: impl Fn(&Block, &mut dyn FnMut(&[u8])) + Sync,
) {
    parallel::for_each_chunk(words, WORDS_PER_TASK, |start, words| {
        let first = first + start;
        let before = blocks.partition_point(|block| place(block).end as usize <= first);
        let end = first + words.len();
        for block in blocks[before..].iter().take_while(|block| (place(block).start as usize) < end) {
            let start = place(block).start as usize;
            let to: &mut [u8] = bytemuck::cast_slice_mut(&mut words[start.saturating_sub(first)..]);
            with_bytes(block, &mut |bytes| {
                let from = bytes.get(first.saturating_sub(start) * 4..).unwrap_or_default();
                let count = from.len().min(to.len());
                to[..count].copy_from_slice(&from[..count]);
            });
        }
    });
}
