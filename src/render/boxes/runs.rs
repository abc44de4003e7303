//! Which layers can be drawn as one.

use glam::{DAffine3, DVec3};

use super::layer::BoxLayer;
use super::page::Page;
use crate::render::look::GpuLook;
use crate::shaders::boxes::clusters::CLUSTER_SIZE;

/// A page may be this many times its boxes' reach from the origin of a merged one. Two floats then place them to 2⁻²⁸ of that.
const MAX_REACHES: f64 = 1_048_576.0;

/// A layer that is up to date.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub number: usize,
    pub boxes: &'a BoxLayer,
    pub transform: &'a DAffine3,
    pub look: &'a GpuLook,
}

impl<'a> Member<'a> {
    /// The only page of a layer that is in a run with others.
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

    fn is_small(&self, most_boxes: u32) -> bool {
        !self.boxes.gpu_written
            && matches!(&self.boxes.pages[..], [page] if page.items().end <= most_boxes as usize)
            && self.page().first == 0
    }

    /// Whether the two agree in all that a page's boxes must share.
    fn suits(&self, first: &Self) -> bool {
        self.transform.matrix3 == first.transform.matrix3
            && self.boxes.are_lines == first.boxes.are_lines
            && self.look.resolved.kept == first.look.resolved.kept
            && self.page().veil.is_like(&first.page().veil)
            && self.origin_from(first).length() <= MAX_REACHES * self.page().box_reach.max_element()
    }
}

/// Cuts `layers` into runs that can each be drawn as one, of layers of up to `most_boxes` that take `most_slots` in all.
///
/// Where depths tie the earlier layer wins, so a run never passes over another layer.
pub(super) fn runs<'a, 'b>(
    mut layers: &'b [Member<'a>],
    most_boxes: u32,
    most_slots: u32,
) -> impl Iterator<Item = &'b [Member<'a>]> {
    std::iter::from_fn(move || {
        let first = layers.first()?;
        let mut slots = 0;
        let joins = |layer: &&Member| {
            layer.is_small(most_boxes) && layer.suits(first) && {
                slots += layer.slots().max(layer.page().item_count);
                slots <= most_slots
            }
        };
        let length = layers.iter().take_while(joins).count().max(1);
        layers.split_off(..length)
    })
}
