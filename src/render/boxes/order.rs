//! Which box of a sorted page is in which slot.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::sort::Entry;
use crate::gpu::{Buffer, Result, Uploads};

/// The slot of an item that is a gap.
pub(super) const NO_SLOT: u32 = u32::MAX;

pub(super) struct Order {
    /// The item in each slot, on the GPU.
    pub buffer: Buffer,
    items: Vec<u32>,
    item_count: usize,
    /// Turning `items` around takes a tenth of a load, and only an edit needs it.
    slots: OnceLock<Vec<u32>>,
}

impl Order {
    pub fn new(uploads: &mut Uploads, entries: &[Entry], item_count: usize) -> Result<Self> {
        let items: Vec<u32> = entries.par_iter().with_min_len(1 << 14).map(|entry| entry.item).collect();
        Ok(Self { buffer: uploads.buffer("box items", &items)?, items, item_count, slots: OnceLock::new() })
    }

    /// The slot of each item.
    pub fn slots(&self) -> &[u32] {
        self.slots.get_or_init(|| {
            let slots: Vec<_> = (0..self.item_count).map(|_| AtomicU32::new(NO_SLOT)).collect();
            self.items
                .par_iter()
                .enumerate()
                .for_each(|(slot, &item)| slots[item as usize].store(slot as u32, Relaxed));
            slots.into_iter().map(AtomicU32::into_inner).collect()
        })
    }
}
