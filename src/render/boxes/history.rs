//! What one view remembers of the boxes that it drew.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Weak};

use super::page::Page;
use super::phase::PhaseCounts;
use super::rest::Rest;
use crate::gpu::{Buffer, Commands, Gpu, Readback, Result};
use crate::shaders::boxes::page::MASK_WORDS;
use crate::shaders::boxes::{lists, work};

/// How many boxes took each path in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BoxCounts {
    /// Clusters whose boxes were read. One that both phases read counts twice.
    pub clusters: u64,
    /// Boxes splatted by one thread each.
    pub tiny: u64,
    /// Boxes splatted by a team of threads.
    pub middling: u64,
    /// Boxes sent to the rasterizer, or to the larger teams that stand in for it.
    pub large: u64,
}

#[derive(Default)]
pub(crate) struct BoxHistory {
    /// By the address of the page's identity, which no other page can have while the history refers to it.
    pages: HashMap<usize, PageHistory>,
    /// For each recent frame, the counters of its pages.
    counters: VecDeque<Vec<Readback>>,
    counts: Option<BoxCounts>,
    pub(super) rest: Rest,
}

pub(super) struct PageHistory {
    page: Weak<()>,
    pub seen_clusters: Buffer,
    pub seen_boxes: Buffer,
    /// The page's epoch when those were last filled.
    pub epoch: Option<u64>,
    /// The most large boxes that one phase of a recent frame had, where that decides the number of render passes.
    pub large: u32,
    counters: Option<Readback>,
}

impl BoxHistory {
    /// Takes out the history of `page`, which may be empty.
    pub(super) fn take(&mut self, gpu: &Gpu, page: &Page) -> Result<PageHistory> {
        let Some(mut history) = self.pages.remove(&Arc::as_ptr(&page.identity).addr()) else {
            return Ok(PageHistory {
                page: Arc::downgrade(&page.identity),
                seen_clusters: page.words_by_cluster(gpu, "seen clusters", 1)?,
                seen_boxes: page.words_by_cluster(gpu, "seen boxes", MASK_WORDS)?,
                epoch: None,
                large: 0,
                counters: None,
            });
        };
        if let Some(phases) = history.counters.as_ref().and_then(Readback::get::<PhaseCounts>) {
            history.large = phases.iter().map(|counts| counts[lists::LARGE as usize]).max().unwrap_or(0);
            history.counters = None;
        }
        Ok(history)
    }

    pub(super) fn put_back(&mut self, history: PageHistory) {
        self.pages.insert(history.page.as_ptr().addr(), history);
    }

    pub(super) fn forget_removed_pages(&mut self) {
        self.pages.retain(|_, history| history.page.strong_count() > 0);
    }

    /// Notes the counters of each page of a frame.
    pub(super) fn add_counters(&mut self, counters: Vec<Readback>) {
        self.counters.push_back(counters);
        self.counts();
    }

    pub fn counts(&mut self) -> Option<BoxCounts> {
        while let Some(pages) = self.counters.pop_front_if(|pages| pages.iter().all(|page| page.get::<u32>().is_some()))
        {
            let phases = || pages.iter().filter_map(Readback::get::<PhaseCounts>).flatten();
            let sum = |list: u32| phases().map(|counts| u64::from(counts[list as usize])).sum();
            self.counts = Some(BoxCounts {
                clusters: sum(lists::CLUSTERS) + sum(lists::SIFTED),
                tiny: sum(lists::TINY),
                middling: sum(lists::MIDDLING),
                large: sum(lists::LARGE) + sum(lists::HUGE),
            });
        }
        self.counts
    }
}

impl PageHistory {
    /// Forgets what is known of the clusters of `page`, so that it can be guessed.
    pub fn restart(&mut self, cmd: &mut Commands, page: &Page) {
        cmd.fill(&(&self.seen_clusters).into(), work::UNSEEN);
        cmd.fill(&(&self.seen_boxes).into(), u32::MAX);
        self.epoch = Some(page.epoch);
    }

    /// Asks how many large boxes `page` had in this frame, unless an earlier frame has yet to answer.
    pub fn count_large_boxes(&mut self, cmd: &mut Commands, page: &Page) -> Result<()> {
        if self.counters.is_none() {
            self.counters = Some(cmd.read(&(&page.counters).into())?);
        }
        Ok(())
    }
}
