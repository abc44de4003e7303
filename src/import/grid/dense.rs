//! The filled cells of a grid and their values, gathered from one slab of planes while the next is read.

use std::io::{self, Read};
use std::ops::Range;

use glam::IVec3;

use super::layout::{GridLayout, cells_of};
use crate::import::Fault;
use crate::import::records::{Field, Kind, Scalar};
use crate::import::source::read_exactly;
use crate::memory::{self, Shortage};
use crate::parallel;
use crate::scene::voxels::block::Block;
use crate::scene::voxels::packed::{BRICK_SIDE, Packed};
use crate::scene::{Attribute, CellBox, Column, Element};

/// The least that a slab holds, unless the grid ends first.
const SLAB_BYTES: usize = 1 << 22;
/// The most values in a cell: the attributes that a layer of voxels can hold.
pub(in crate::import) const MAX_CHANNELS: usize = 255;
/// How many values one task converts.
pub(super) const TASK_ROWS: usize = 1 << 13;

/// Some planes of a grid.
pub(in crate::import) struct Slab {
    /// Each starts at the slab's lowest cell.
    pub channels: Vec<Column>,
    /// The entries from a cell to the next along each axis.
    pub strides: [usize; 3],
}

/// How a grid is cut into slabs.
#[derive(Clone, Copy)]
pub(in crate::import) struct Slabs {
    axis: usize,
    planes: usize,
    /// The memory that one takes, if it is read.
    bytes: usize,
}

impl Slabs {
    /// The grid is in memory already.
    const WHOLE: Self = Self { axis: 0, planes: usize::MAX, bytes: 0 };

    /// The planes across `axis` follow each other, and each takes so many bytes.
    pub fn across(shape: [usize; 3], axis: usize, plane_bytes: usize) -> Self {
        let planes = SLAB_BYTES.div_ceil(plane_bytes.max(1)).next_multiple_of(BRICK_SIDE);
        Self { axis, planes, bytes: planes.min(shape[axis]).saturating_mul(plane_bytes) }
    }
}

/// What is kept of a grid.
#[derive(Clone, Copy)]
pub(in crate::import) struct Keep {
    /// The value of the cells that are left out.
    pub empty: f64,
    /// Whether the values of the others are. Those of a mask tell only which cells are filled.
    pub values: bool,
}

impl Keep {
    /// All cells but those that are `empty`, with their values.
    pub fn all_but(empty: f64) -> Self {
        Self { empty, values: true }
    }
}

/// The cells of a grid in which any channel holds something.
pub(in crate::import) struct Dense {
    pub(super) cells: CellBox,
    pub(super) packed: Packed,
    /// Each has a value for every entry, and so does each of the `attributes`.
    pub(super) channels: Vec<Column>,
    pub(super) attributes: Vec<Attribute>,
}

impl Dense {
    /// Packs the slabs that `read` gives for each range of planes in turn.
    pub fn read(
        shape: [usize; 3],
        slabs: Slabs,
        keep: Keep,
        mut read: impl FnMut(Range<usize>) -> Result<Slab, Fault>,
    ) -> Result<Self, Fault> {
        let cells = cells_of(shape)?;
        let side = shape[slabs.axis];
        memory::check((slabs.bytes as u64).saturating_mul(if side > slabs.planes { 2 } else { 1 }))?;
        let planes_from = |first: usize| first..side.min(first.saturating_add(slabs.planes));
        let mut planes = planes_from(0);
        let mut slab = read(planes.clone())?;
        if slab.channels.len() > MAX_CHANNELS {
            let cause = format!("has {} values in each cell, and the limit is {MAX_CHANNELS}", slab.channels.len());
            return Err(Fault::too_large(cause));
        }
        let kept = slab.channels.iter().filter(|_| keep.values);
        let kinds: Vec<Column> = kept.map(|channel| channel.with_entries(Vec::new())).collect();
        let mut packer =
            Packer { packed: Packed::default(), entries: vec![Vec::new(); kinds.len()], empty: keep.empty };
        loop {
            let mut part = cells;
            part.min[slabs.axis] = planes.start as i32;
            part.max[slabs.axis] = planes.end as i32;
            let share = planes.end as f64 / side.max(1) as f64;
            planes = planes_from(planes.end);
            let mut packing = Ok(());
            let next = rayon::in_place_scope(|scope| {
                scope.spawn(|_| packing = packer.add(&slab, part, share));
                (!planes.is_empty()).then(|| read(planes.clone()))
            });
            packing?;
            let Some(next) = next else { break };
            slab = next?;
        }
        let channels = kinds.iter().zip(packer.entries).map(|(kind, entries)| kind.with_entries(entries)).collect();
        Ok(Self { cells, packed: packer.packed, channels, attributes: Vec::new() })
    }

    /// Packs a grid that is in memory. Each of `channels` must reach to the last cell.
    pub fn of(shape: [usize; 3], channels: &[Column], strides: [usize; 3], keep: Keep) -> Result<Self, Fault> {
        Self::read(shape, Slabs::WHOLE, keep, |_| Ok(Slab { channels: channels.into(), strides }))
    }

    /// Packs the numbers that come next in `reader`, and leaves it after the last that it needs.
    pub fn stream(reader: &mut dyn Read, field: &Field, layout: GridLayout, keep: Keep) -> Result<Self, Fault> {
        let width = field.scalar.bytes;
        let axis = (0..3).filter(|&axis| layout.shape[axis] > 1).max_by_key(|&axis| layout.strides[axis]).unwrap_or(0);
        let part = |planes: usize| {
            let mut part = layout;
            part.shape[axis] = planes;
            part
        };
        // Where each channel is a whole grid, no cell is complete until the last.
        let are_planes_apart = part(1).span() <= layout.strides[axis];
        let slabs = match are_planes_apart {
            true => Slabs::across(layout.shape, axis, layout.strides[axis].saturating_mul(width)),
            false => Slabs { axis, ..Slabs::WHOLE },
        };
        let mut position = 0;
        Self::read(layout.shape, slabs, Keep { empty: as_stored(keep.empty, field.scalar), ..keep }, |planes| {
            let start = planes.start * layout.strides[axis];
            let count = part(planes.len()).span();
            skip(reader, ((start - position) * width) as u64)?;
            position = start + count;
            let bytes = read_exactly(reader, count.saturating_mul(width) as u64)?;
            let channels = layout.channels_of(&field.numbers(&bytes, width, count)?);
            Ok(Slab { channels, strides: layout.cell_strides() })
        })
    }

    /// Takes the values that another array of the grid's shape has in the filled cells.
    pub fn attach(&mut self, name: impl Into<String>, values: &Column, strides: [usize; 3]) -> Result<(), Fault> {
        memory::check((self.packed.count() * values.scalar().bytes()) as u64)?;
        let mut entries = Vec::new();
        self.packed.gather(self.packed.bricks(), &Block::new(values, strides, self.cells, f64::NAN), &mut entries);
        self.attributes.push(Attribute::new(name, values.with_entries(entries)));
        Ok(())
    }

    /// Empties the cells that are hidden, and says how many of them were filled.
    pub fn blank(&mut self, is_hidden: impl Fn(IVec3) -> bool) -> Result<usize, Fault> {
        memory::check(self.packed.count() as u64)?;
        let hidden: Vec<bool> = self.packed.cells().map(is_hidden).collect();
        self.retain(|entry| !hidden[entry])?;
        Ok(hidden.len() - self.packed.count())
    }

    /// Empties the cells whose entries are not to be kept.
    pub(super) fn retain(&mut self, is_kept: impl Fn(usize) -> bool + Sync) -> Result<(), Fault> {
        let packed = self.packed.filtered(&is_kept);
        memory::check((packed.count() * (2 * size_of::<usize>())) as u64)?;
        let kept = parallel::filter(self.packed.count(), is_kept);
        for values in self.channels.iter_mut().chain(self.attributes.iter_mut().map(|attribute| &mut attribute.values))
        {
            *values = values.gather(kept.len(), |row| kept[row]);
        }
        self.packed = packed;
        Ok(())
    }
}

/// What has been gathered so far.
struct Packer {
    packed: Packed,
    /// For each channel whose values are kept.
    entries: Vec<Vec<u8>>,
    empty: f64,
}

impl Packer {
    /// Adds a slab that covers `cells`. With it, this `share` of the grid has been seen.
    fn add(&mut self, slab: &Slab, cells: CellBox, share: f64) -> Result<(), Fault> {
        // The code of a category is no number.
        let empty = |channel: &Column| if channel.labels().is_some() { f64::NAN } else { self.empty };
        let blocks: Vec<Block> =
            slab.channels.iter().map(|channel| Block::new(channel, slab.strides, cells, empty(channel))).collect();
        let bricks = self.packed.add(&blocks);

        // The values are held twice while the tree is built. If even those so far would not fit, nothing more is read.
        let cell_bytes: usize =
            slab.channels[..self.entries.len()].iter().map(|channel| channel.scalar().bytes()).sum();
        let held = self.entries.iter().map(Vec::len).sum::<usize>() + self.packed.bytes();
        let needed = 2 * (self.packed.count() * cell_bytes + self.packed.bytes());
        memory::check((needed - held) as u64).map_err(|shortage| {
            let fault =
                Fault::from(Shortage { needed: (needed as f64 / share) as u64, free: shortage.free + held as u64 });
            if share < 1.0 {
                fault.help("that is if the rest is as full as its start; crop it, or free some memory")
            } else {
                fault
            }
        })?;
        for (block, entries) in blocks.iter().zip(&mut self.entries) {
            self.packed.gather(bricks.clone(), block, entries);
        }
        Ok(())
    }
}

/// `value` as a type rounds it that is widened when it is read.
fn as_stored(value: f64, scalar: Scalar) -> f64 {
    if (scalar.kind, scalar.bytes) == (Kind::Float, 2) { half::f16::from_f64(value).into() } else { value }
}

/// Passes over the next `bytes` of `reader`.
pub(super) fn skip(reader: &mut dyn Read, bytes: u64) -> io::Result<()> {
    let skipped = io::copy(&mut reader.take(bytes), &mut io::sink())?;
    if skipped == bytes { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

/// A column of what `convert` makes of each key of a channel, whose entries lie side by side. It is asked once for each
/// value of a narrow type, or else once for each run of equal keys.
pub(super) fn map_keys<T: Element>(values: &Column, convert: &(dyn Fn(u64) -> T + Sync)) -> Result<Column, Fault> {
    memory::check((values.len() * size_of::<T>()) as u64)?;
    let mut converted: Vec<T> = memory::zeroed(values.len());
    let scalar = values.scalar();
    let table = Vec::from_iter((0..table_length(values).unwrap_or(0)).map(|bits| convert(scalar.key(bits as u64))));
    parallel::for_each_chunk(&mut converted, TASK_ROWS, |first, converted| {
        let bytes = &values.memory().0[first * scalar.bytes()..];
        if let Ok(table) = <&[T; 1 << 8]>::try_from(&table[..]) {
            converted.iter_mut().zip(bytes).for_each(|(entry, &bits)| *entry = table[usize::from(bits)]);
        } else if let Ok(table) = <&[T; 1 << 16]>::try_from(&table[..]) {
            let patterns = bytes.as_chunks().0.iter().map(|bits| u16::from_le_bytes(*bits));
            converted.iter_mut().zip(patterns).for_each(|(entry, bits)| *entry = table[usize::from(bits)]);
        } else {
            let keys = &mut [0; TASK_ROWS][..converted.len()];
            values.read_keys(first, keys);
            let mut last = (keys[0], convert(keys[0]));
            for (entry, &key) in converted.iter_mut().zip(&*keys) {
                if key != last.0 {
                    last = (key, convert(key));
                }
                *entry = last.1;
            }
        }
    });
    Ok(converted.into())
}

/// How many values the type of a channel has, if it has 8 or 16 bits and those are fewer than the channel's.
pub(super) fn table_length(values: &Column) -> Option<usize> {
    let bytes = values.scalar().bytes();
    (bytes <= 2).then(|| 1 << (8 * bytes)).filter(|&length| length < values.len())
}
