//! Giving occlusion culling a rest in a view where it hides next to nothing, as of a thin cloud.

use std::sync::Arc;

use super::page::Page;
use super::phase::{Phase, PhaseCounts};
use crate::gpu::{Commands, Readback, Result};
use crate::shaders::boxes::lists::{CLUSTERS, OCCLUDED, SIFTED};

/// One frame in so many is tested in any case, and says whether the next need be.
const PERIOD: u32 = 8;
/// The test is of no use if it hides, or looks into, fewer than one in so many clusters.
const FEW: u64 = 32;

#[derive(Default)]
pub(super) struct Rest {
    /// The frame's place in its period, from 1. It is 0 for a frame with no history.
    turn: u32,
    /// The sum of the addresses of the pages' identities, which changes when one is shown or hidden.
    pages: usize,
    is_useless: bool,
    /// The counters of each page of a tested frame, on their way back.
    counters: Vec<Readback>,
}

impl Rest {
    /// Whether the next frame goes without the test. It `follows` the last if all of its `pages` have a history.
    pub fn takes<'a>(&mut self, follows: bool, pages: impl Iterator<Item = &'a Page>) -> bool {
        let pages = pages.map(|page| Arc::as_ptr(&page.identity).addr()).fold(0, usize::wrapping_add);
        if !follows || pages != self.pages {
            *self = Self { pages, ..Self::default() };
            return false;
        }
        if !self.counters.is_empty() && self.counters.iter().all(Readback::has_arrived) {
            let sum = |phase: Phase, counts: &[u32]| -> u64 {
                let pages = self.counters.iter().filter_map(Readback::get::<PhaseCounts>);
                pages
                    .flat_map(|page| counts.iter().map(move |&count| page[phase.place()][count as usize]))
                    .map(u64::from)
                    .sum()
            };
            self.is_useless =
                FEW * sum(Phase::Late, &[CLUSTERS, SIFTED, OCCLUDED]) < sum(Phase::Early, &[CLUSTERS, SIFTED]);
            self.counters.clear();
        }
        self.turn = self.turn % PERIOD + 1;
        self.is_useless && self.turn != 1
    }

    /// Asks what the test did for the `pages` of this frame, if it is time to.
    pub fn ask<'a>(&mut self, cmd: &mut Commands, pages: impl Iterator<Item = &'a Page>) -> Result<()> {
        if self.turn == 1 && self.counters.is_empty() {
            self.counters = pages.map(|page| cmd.read(&(&page.counters).into())).collect::<Result<_>>()?;
        }
        Ok(())
    }
}
