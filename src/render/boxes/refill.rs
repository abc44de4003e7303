//! Replacing all of a layer's boxes in the buffers that it already has.

use bytemuck::cast_slice;
use glam::{DVec3, Quat, Vec3};

use super::changes::Edits;
use super::layer::{BoxLayer, BoxOrder, page_boxes};
use super::page::Page;
use super::veil::has_alpha;
use crate::gpu::{Buffer, Result, Uploads};
use crate::render::layers::{Change, Items};
use crate::render::look::GpuLook;
use crate::render::settings::Tuning;
use crate::scene::{Boxes, Color};
use crate::shaders::boxes::clusters::CLUSTER_SIZE;

/// Boxes with every stream of their own, as a batch gathers them. All must be valid.
#[derive(Clone)]
pub(crate) struct LooseBoxes {
    centers: Vec<Vec3>,
    sizes: Vec<Vec3>,
    rotations: Vec<Quat>,
    colors: Vec<Color>,
}

impl LooseBoxes {
    pub fn with_capacity(room: usize) -> Self {
        Self {
            centers: Vec::with_capacity(room),
            sizes: Vec::with_capacity(room),
            rotations: Vec::with_capacity(room),
            colors: Vec::with_capacity(room),
        }
    }

    #[inline]
    pub fn push(&mut self, center: Vec3, size: Vec3, rotation: Quat, color: Color) {
        self.centers.push(center);
        self.sizes.push(size);
        self.rotations.push(rotation);
        self.colors.push(color);
    }

    fn into_boxes(self) -> Boxes {
        Boxes::new(self.centers).sizes(self.sizes).rotations(self.rotations).colors(self.colors)
    }
}

impl BoxLayer {
    /// Replaces the boxes, under the same `look`. New buffers are made only when the number has doubled or quartered.
    pub fn refill(&mut self, uploads: &mut Uploads, tuning: &Tuning, look: &GpuLook, boxes: LooseBoxes) -> Result<()> {
        let count = boxes.centers.len();
        let most = page_boxes(uploads.gpu(), tuning);
        let fits = match &self.pages[..] {
            [page] if self.order == BoxOrder::Caller => page.own_streams().is_some_and(|[_, _, rotations, _]| {
                (count..=4 * count).contains(&(rotations.size() as usize / size_of::<Quat>()))
            }),
            _ => false,
        };
        if !fits {
            let mut padded = boxes.clone();
            for _ in count..count.next_power_of_two().min(most * usize::from(count > 0)) {
                padded.push(boxes.centers[0], Vec3::ZERO, Quat::IDENTITY, Color::DEFAULT);
            }
            let mut new = Self::new(uploads, tuning, &padded.into_boxes(), &[], BoxOrder::Caller)?;
            new.refilter(uploads.gpu(), look, Change::Filters)?;
            self.pages.iter().filter_map(Page::own_streams).flatten().for_each(|buffer| uploads.forget(buffer));
            *self = new;
        }
        if let [page] = &mut self.pages[..] {
            page.refill(uploads, boxes)?;
        }
        self.len = count;
        self.writer = None;
        self.gpu_written = false;
        Ok(())
    }
}

impl Page {
    /// The centres, sizes, rotations and colours, if each box has its own and the centres are exact as they are.
    fn own_streams(&self) -> Option<[&Buffer; 4]> {
        let streams = [&self.places.centers, self.sizes.buffer()?, self.rotations.buffer()?, self.colors.buffer()?];
        (self.origin == DVec3::ZERO && self.places.residuals.is_none()).then_some(streams)
    }

    fn refill(&mut self, uploads: &mut Uploads, boxes: LooseBoxes) -> Result<()> {
        let Some(buffers) = self.own_streams() else { return Ok(()) };
        let streams: [&[u8]; 4] = [
            cast_slice(&boxes.centers),
            cast_slice(&boxes.sizes),
            cast_slice(&boxes.rotations),
            cast_slice(&boxes.colors),
        ];
        // Everything that can fail comes before the first change.
        let stage = |values: &&[u8]| uploads.stage(values.len(), |staged| staged.copy_from_slice(values));
        let staged = streams.iter().map(stage).collect::<Result<Vec<_>>>()?;
        for (buffer, staged) in buffers.into_iter().zip(staged) {
            uploads.forget(buffer);
            uploads.write_staged(buffer, 0, staged);
        }
        self.veil.has_alpha = has_alpha(&boxes.colors);
        let boxes = boxes.into_boxes();
        self.epoch += u64::from(self.count as usize != boxes.len());
        self.count = boxes.len() as u32;
        self.item_count = self.count;
        self.edits = Edits::everything();
        self.center_bounds = boxes.centers.bounds();
        self.box_reach = boxes.reach_of(0..boxes.len());
        self.slenderness = boxes.slenderness_of(0..boxes.len());
        self.crowded.retain(|&cluster| cluster < self.count.div_ceil(CLUSTER_SIZE));
        Ok(())
    }
}
