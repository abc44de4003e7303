//! Which box of a sorted page is in which slot.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::UVec4;

use super::arrange::{Arranged, Slots};
use crate::gpu::{Buffer, Result, Uploads};
use crate::parallel;
use crate::shaders::boxes::sort::ITEMS;

/// The slot of an item that is a gap.
const NO_SLOT: u32 = u32::MAX;

pub(super) struct Order {
    /// The item in each slot.
    pub buffer: Buffer,
    /// The same, unless the GPU sorted them.
    items: Option<Vec<u32>>,
    item_count: usize,
    /// Turning the items around takes a tenth of a load, and only an edit needs it.
    slots: OnceLock<Vec<u32>>,
}

impl Order {
    /// There is none for boxes that stay as they were given.
    pub fn new(uploads: &mut Uploads, arranged: &mut Arranged) -> Result<Option<Self>> {
        let item_count = arranged.offsets.rows.len();
        let (buffer, items) = match &mut arranged.slots {
            Slots::AsGiven => return Ok(None),
            Slots::OnHost(entries) => {
                let items: Vec<u32> = parallel::map(entries, |entry| entry.item);
                (uploads.buffer("box items", &items)?, Some(items))
            }
            Slots::OnGpu(sorted) => {
                let buffer = uploads.unfilled::<u32>("box items", item_count)?;
                sorted.store(ITEMS, UVec4::ZERO, &buffer, buffer.size())?;
                (buffer, None)
            }
        };
        Ok(Some(Self { buffer, items, item_count, slots: OnceLock::new() }))
    }

    /// The order that the GPU writes to `buffer`.
    pub fn in_buffer(buffer: Buffer, item_count: usize) -> Self {
        Self { buffer, items: None, item_count, slots: OnceLock::new() }
    }

    pub fn is_gap(&self, item: usize) -> bool {
        self.items.as_ref().is_some_and(|items| self.turned_around(items)[item] == NO_SLOT)
    }

    /// The slot of each item. The first call waits for the GPU if that sorted them.
    pub fn slots(&self, uploads: &mut Uploads) -> Result<&[u32]> {
        Ok(match (self.slots.get(), &self.items) {
            (Some(slots), _) => slots,
            (None, Some(items)) => self.turned_around(items),
            (None, None) => self.turned_around(&uploads.read(&self.buffer, self.item_count)?),
        })
    }

    fn turned_around(&self, items: &[u32]) -> &[u32] {
        self.slots.get_or_init(|| {
            let slots = parallel::collect(self.item_count, |_| AtomicU32::new(NO_SLOT));
            parallel::for_each(items.len(), &|slot| {
                if let Some(place) = slots.get(items[slot] as usize) {
                    place.store(slot as u32, Relaxed);
                }
            });
            slots.into_iter().map(AtomicU32::into_inner).collect()
        })
    }
}
