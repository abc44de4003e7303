//! Which layers can be drawn as one.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use glam::{DAffine3, DVec3};

use super::layer::BoxLayer;
use super::page::Page;
use crate::render::look::GpuLook;
use crate::shaders::boxes::clusters::CLUSTER_SIZE;

/// A page may be this many times its boxes' reach from the origin of a merged one. Two floats then place them to 2⁻²⁸ of that.
const MAX_REACHES: f64 = 1_048_576.0;
/// The largest boxes of a page choose how all are drawn, so those of a run differ from its first's by at most this factor.
const MAX_REACH_RATIO: f64 = 100.0;
/// A layer that gets other boxes stays by itself while boxes are drawn so many times. It may well do so in
/// every frame, and its whole run would be copied each time.
const CALM_TURNS: u64 = 64;

/// A layer that is up to date, and has boxes.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub number: usize,
    pub boxes: &'a BoxLayer,
    pub transform: &'a DAffine3,
    pub look: &'a GpuLook,
}

impl<'a> Member<'a> {
    /// Its first page. In a run with others it has no more.
    pub fn page(&self) -> &'a Page {
        &self.boxes.pages[0]
    }

    /// The slots that it takes in a merged page.
    pub fn slots(&self) -> u32 {
        self.page().cluster_count() * CLUSTER_SIZE
    }

    /// The origin of its page, measured from that of `first`'s.
    pub fn origin_from(&self, first: &Self) -> DVec3 {
        let moved = first.transform.matrix3.inverse() * (self.transform.translation - first.transform.translation);
        self.page().origin - first.page().origin + moved
    }

    /// A merged page has no shell, which saves more than merging does.
    fn is_small(&self, most_boxes: u32) -> bool {
        let page = self.page();
        let is_whole = self.boxes.pages.len() == 1 && page.first == 0;
        is_whole && page.item_count <= most_boxes && page.shell.is_none() && !self.boxes.gpu_written
    }

    /// Whether the two agree in all that a page's boxes must share.
    fn suits(&self, first: &Self) -> bool {
        let [reach, first_reach] = [self, first].map(|member| member.page().box_reach.max_element());
        self.transform.matrix3 == first.transform.matrix3
            && self.boxes.are_lines == first.boxes.are_lines
            && self.look.resolved.kept == first.look.resolved.kept
            && self.page().veil.is_like(&first.page().veil)
            && self.page().has_needles() == first.page().has_needles()
            && reach.max(first_reach) <= MAX_REACH_RATIO * reach.min(first_reach)
            && self.origin_from(first).length() <= MAX_REACHES * reach
    }
}

/// Cuts the layers of each frame into runs.
#[derive(Default)]
pub(super) struct Runs {
    turn: u64,
    /// By the layer's number.
    sightings: HashMap<usize, Sighting>,
}

/// A layer's page when it was last drawn.
struct Sighting {
    page: Weak<()>,
    count: u32,
    turn: u64,
    /// The turn from which it may join a run.
    calm_from: u64,
}

impl Runs {
    /// Runs that can each be drawn as one, of `layers` of up to `most_boxes` that take `most_slots` in all.
    ///
    /// Where depths tie the earlier layer wins, so a run never passes over another layer.
    pub fn of<'a, 'b>(
        &mut self,
        mut layers: &'b [Member<'a>],
        most_boxes: u32,
        most_slots: u32,
    ) -> Vec<&'b [Member<'a>]> {
        self.watch(layers);
        let mut runs = Vec::new();
        while let Some(first) = layers.first() {
            let mut slots = 0;
            let joins = |layer: &&Member| {
                slots += layer.slots().max(layer.page().item_count);
                let is_calm = self.sightings[&layer.number].calm_from <= self.turn;
                slots <= most_slots && is_calm && layer.is_small(most_boxes) && layer.suits(first)
            };
            let length = layers.iter().take_while(joins).count().max(1);
            runs.extend(layers.split_off(..length));
        }
        runs
    }

    fn watch(&mut self, layers: &[Member]) {
        self.turn += 1;
        let turn = self.turn;
        self.sightings.retain(|_, last| turn - last.turn < CALM_TURNS);
        for layer in layers {
            let Page { identity, count, .. } = layer.page();
            let calm_from = match self.sightings.get(&layer.number) {
                Some(last) if last.page.as_ptr() != Arc::as_ptr(identity) || last.count != *count => turn + CALM_TURNS,
                last => last.map_or(0, |last| last.calm_from),
            };
            self.sightings
                .insert(layer.number, Sighting { page: Arc::downgrade(identity), count: *count, turn, calm_from });
        }
    }
}
