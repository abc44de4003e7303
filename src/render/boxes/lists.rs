//! The lists of boxes that culling fills, and the draws that read them.

use super::shown::PageDraw;
use crate::gpu::{Buffer, DrawCommand, Gpu, Result};
use crate::render::settings::Tuning;
use crate::shaders::boxes::lists::BATCH_BOXES;

const DRAW_BYTES: u64 = size_of::<DrawCommand>() as u64;

/// The work lists. A stage is done with them when it ends, so all pages share one of each, or two.
pub(super) struct Lists {
    pub splat: Buffer,
    pub visible: Buffer,
    pub draws: Buffer,
    pub draw_counts: Buffer,
    pub indices: Buffer,
    /// A second set, for every other page.
    spare: Option<Box<Self>>,
}

impl Lists {
    pub fn new(gpu: &Gpu, indices: Buffer) -> Result<Self> {
        let empty = |name| Buffer::of::<u32>(gpu, name, 0);
        Ok(Self {
            splat: empty(Self::SPLAT)?,
            visible: empty(Self::VISIBLE)?,
            draws: empty(Self::DRAWS)?,
            draw_counts: empty(Self::DRAW_COUNTS)?,
            indices,
            spare: None,
        })
    }

    const SPLAT: &str = "splat list";
    const VISIBLE: &str = "visible boxes";
    const DRAWS: &str = "indirect draws";
    const DRAW_COUNTS: &str = "draw counts";

    /// Gets ready for `pages`, and gives the lists that they take in turn.
    ///
    /// Sifting is bound by the speed of memory, and the splat of what it leaves by waiting for memory. So where all pages
    /// are sifted and there is room, each is culled into other lists while the last is still being splatted.
    pub fn for_pages(&mut self, gpu: &Gpu, pages: &[PageDraw], tuning: &Tuning) -> Result<[&Self; 2]> {
        self.fit(gpu, pages, tuning)?;
        if pages.len() < 2 || pages.iter().any(|draw| draw.page.coarse.is_none()) {
            self.spare = None;
        } else if self.spare.is_none() && gpu.has_room_for(self.splat.size()) {
            self.spare = Some(Self::new(gpu, self.indices.clone())?.into());
        }
        let takes_turns = !pages.iter().any(|draw| draw.cover.has_large);
        self.spare.iter_mut().filter(|_| takes_turns).try_for_each(|spare| spare.fit(gpu, pages, tuning))?;
        Ok([self, self.spare.as_deref().filter(|_| takes_turns).unwrap_or(self)])
    }

    /// Makes every list long enough for any of `pages`, and gives back the room that none could use.
    fn fit(&mut self, gpu: &Gpu, pages: &[PageDraw], tuning: &Tuning) -> Result<()> {
        let largest = pages.iter().map(|draw| draw.page.count).max().unwrap_or(0);
        let large = pages.iter().filter(|draw| draw.cover.has_large).map(|draw| draw.page.count).max().unwrap_or(0);
        let splatted =
            if pages.iter().any(|draw| draw.cover.is_drawn_once) || tuning.splat_pixels > 0 { largest } else { 0 };
        let draws = |boxes: u32| boxes.div_ceil(BATCH_BOXES) * (DRAW_BYTES / 4) as u32;
        let counts = |boxes: u32| 2 * boxes.div_ceil(BATCH_BOXES);
        for (list, name, needed, most) in [
            (&mut self.splat, Self::SPLAT, splatted, largest),
            (&mut self.visible, Self::VISIBLE, large, largest),
            (&mut self.draws, Self::DRAWS, draws(large), draws(largest)),
            (&mut self.draw_counts, Self::DRAW_COUNTS, counts(large), counts(largest)),
        ] {
            if !(u64::from(needed)..=2 * u64::from(most) + 4).contains(&(list.size() / 4)) {
                *list = Buffer::of::<u32>(gpu, name, needed as usize)?;
            }
        }
        Ok(())
    }
}
