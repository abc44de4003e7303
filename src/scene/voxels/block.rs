//! Part of a dense array, read a leaf of 4×4×4 cells at a time in the array's own type.

use bytemuck::{cast_slice, pod_read_unaligned};
use glam::IVec3;

use super::cells::{CellBox, child_corner, slots};
use super::chunk::LEAF_SHIFT;
use crate::scene::column::{Encoding, typed};
use crate::scene::{Column, Element};

/// A value for each cell of a box.
pub(crate) struct Block<'a> {
    bytes: &'a [u8],
    encoding: Encoding,
    /// The bytes from a cell to the next along each axis.
    steps: [usize; 3],
    cells: CellBox,
    /// The keys, within the encoding's range, that stand for an empty cell.
    empty: [Option<u64>; 2],
}

impl<'a> Block<'a> {
    /// The lowest of `cells` has the first of `values`, and the others lie `strides` entries apart within them. A cell
    /// is empty if it has no value, or the value `empty`.
    pub fn new(values: &'a Column, strides: [usize; 3], cells: CellBox, empty: f64) -> Self {
        let (bytes, stride) = values.memory();
        let encoding = *values.encoding();
        let empty =
            if encoding.scalar.is_float() { Some(encoding.nearest_key(empty)) } else { encoding.exact_key(empty) };
        // The stride along a side of one cell may be anything.
        let steps = [0, 1, 2].map(|axis| if cells.size()[axis] > 1 { strides[axis] * stride } else { 0 });
        Self { bytes, encoding, steps, cells, empty: [empty, encoding.stand_in] }
    }

    pub(super) fn cells(&self) -> CellBox {
        self.cells
    }

    pub(super) fn value_bytes(&self) -> usize {
        self.encoding.scalar.bytes()
    }

    /// The axis along which cells lie closest together in memory.
    pub(super) fn fastest_axis(&self) -> usize {
        (0..3).filter(|&axis| self.cells.size()[axis] > 1).min_by_key(|&axis| self.steps[axis]).unwrap_or(0)
    }

    #[inline]
    fn offset(&self, cell: IVec3) -> usize {
        (cell - self.cells.min).as_usizevec3().dot(self.steps.into())
    }

    /// Whether a glance at their bytes shows all of `cells` to be empty, as most of a mask is.
    pub(super) fn is_blank(&self, cells: CellBox) -> bool {
        static ZEROS: [u8; 4096] = [0; 4096];
        /// Further apart, most of the bytes between two values would be read for nothing.
        const LONGEST_STEP: usize = 32;
        let axis = self.fastest_axis();
        if self.steps[axis] > LONGEST_STEP || !self.empty.contains(&Some(self.encoding.scalar.key(0))) {
            return false;
        }
        let row_bytes = (cells.size()[axis] as usize - 1) * self.steps[axis] + self.value_bytes();
        let mut starts = cells;
        starts.max[axis] = cells.min[axis] + 1;
        let mut rows = starts.cells().map(|start| &self.bytes[self.offset(start)..][..row_bytes]);
        rows.all(|row| row.chunks(ZEROS.len()).all(|part| *part == ZEROS[..part.len()]))
    }

    /// Sets the bit of each filled cell in the `leaves` of the brick at `corner`.
    pub(super) fn mark_filled(&self, corner: IVec3, leaves: &mut [u64; 64]) {
        typed!(self.encoding.scalar, mark_filled(self, corner, leaves));
    }

    /// Fills `entries` with the values of the cells in `leaves`, each of which is a corner and a mask.
    pub(super) fn gather(&self, leaves: impl Iterator<Item = (IVec3, u64)>, entries: &mut [u8]) {
        match self.value_bytes() {
            1 => gather::<u8>(self, leaves, entries),
            2 => gather::<u16>(self, leaves, entries),
            4 => gather::<u32>(self, leaves, entries),
            _ => gather::<u64>(self, leaves, entries),
        }
    }

    /// The slots of the leaf at `corner` that lie within the block.
    #[inline]
    fn inside(&self, corner: IVec3) -> u64 {
        let size = (self.cells.max - corner).clamp(IVec3::ZERO, IVec3::splat(4));
        let columns = ((1 << size.x) - 1) * 0x1111_1111_1111_1111_u64;
        let rows = ((1 << (4 * size.y)) - 1) * 0x0001_0001_0001_0001_u64;
        columns & rows & u64::MAX.unbounded_shr(64 - 16 * size.z as u32)
    }

    /// The values of the leaf at `corner`, by slot. Those that are not `inside` are zero.
    #[inline]
    fn load<T: Element>(&self, corner: IVec3, inside: u64) -> [T; 64] {
        let bytes = &self.bytes[self.offset(corner)..];
        let run = |start: usize| pod_read_unaligned::<[T; 4]>(&bytes[start..start + size_of::<[T; 4]>()]);
        let [x, y, z] = self.steps;
        let mut leaf = [T::zeroed(); 64];
        if inside == u64::MAX && x == size_of::<T>() {
            for (row, values) in leaf.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                *values = run(row % 4 * y + row / 4 * z);
            }
        } else if inside == u64::MAX && z == size_of::<T>() {
            for slot in 0..16 {
                [leaf[slot], leaf[slot + 16], leaf[slot + 32], leaf[slot + 48]] = run(slot % 4 * x + slot / 4 * y);
            }
        } else {
            for slot in slots(inside).map(|slot| slot as usize) {
                let start = slot % 4 * x + slot / 4 % 4 * y + slot / 16 * z;
                leaf[slot] = pod_read_unaligned(&bytes[start..start + size_of::<T>()]);
            }
        }
        leaf
    }
}

fn mark_filled<T: Element + PartialOrd>(block: &Block, brick: IVec3, leaves: &mut [u64; 64]) {
    let value = |key: u64| pod_read_unaligned::<T>(&T::SCALAR.bits(key).to_le_bytes()[..size_of::<T>()]);
    // Infinity fills a cell, and NaN fails both comparisons.
    let margin = u64::from(T::SCALAR.is_float());
    let least = value(block.encoding.present[0] - margin);
    let most = value(block.encoding.present[1] + margin);
    let [has_first, has_second] = block.empty.map(|key| key.is_some());
    let [first, second] = block.empty.map(|key| value(key.unwrap_or(0)));
    for (slot, mask) in (0..).zip(leaves) {
        let corner = brick + child_corner(slot, LEAF_SHIFT);
        let inside = block.inside(corner);
        if inside == 0 {
            continue;
        }
        // With no branch, the 64 tests become a few vector instructions.
        let mut flags = [0; 64];
        for (flag, value) in flags.iter_mut().zip(&block.load::<T>(corner, inside)) {
            let is_empty = (has_first & (*value == first)) | (has_second & (*value == second));
            *flag = u8::from((*value >= least) & (*value <= most) & !is_empty);
        }
        *mask |= inside & bits_of(&flags);
    }
}

/// A bit for each of `flags`, which are 0 or 1.
#[inline]
fn bits_of(flags: &[u8; 64]) -> u64 {
    /// Multiplying by this moves the low bit of each byte into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let bytes = flags.as_chunks::<8>().0.iter().map(|eight| u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56);
    bytes.rfold(0, |bits, byte| bits << 8 | byte)
}

fn gather<T: Element>(block: &Block, leaves: impl Iterator<Item = (IVec3, u64)>, entries: &mut [u8]) {
    let mut done = 0;
    for (corner, mask) in leaves {
        let mut leaf = block.load::<T>(corner, block.inside(corner));
        if mask != u64::MAX {
            slots(mask).enumerate().for_each(|(rank, slot)| leaf[rank] = leaf[slot as usize]);
        }
        let filled: &[u8] = cast_slice(&leaf[..mask.count_ones() as usize]);
        entries[done..done + filled.len()].copy_from_slice(filled);
        done += filled.len();
    }
}
