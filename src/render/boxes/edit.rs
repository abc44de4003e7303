//! Changes to a page's boxes, by the CPU or by the caller's shaders.

use std::ops::Range;

use ash::vk;
use glam::{DVec3, Vec3};

use super::changes::CenterEdit;
use super::page::{Page, Stream};
use super::veil::has_alpha;
use crate::bindings::boxes::ScatterBindings;
use crate::gpu::{Access, Buffer, Commands, Result, Uploads};
use crate::render::projection::split;
use crate::scene::{Bounds, Centers, Color};
use crate::shaders::boxes::clusters::CLUSTER_SIZE;
use crate::shaders::boxes::scatter;
use crate::shaders::shader_struct;

shader_struct! {
    struct ScatterConstants {
        count: u32,
    }
}

pub(crate) type BoxWriter = Box<dyn FnMut(&mut Commands, &BoxPage) -> Result<()> + Send>;

/// One page of a layer, as the caller's shaders write it. Each buffer is a storage buffer with a value for each box.
///
/// The buffers are valid in the frame that gives them out, and keep their values from frame to frame.
pub struct BoxPage<'a>(pub(super) &'a Page);

impl std::fmt::Debug for BoxPage<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("BoxPage").field("items", &self.0.items()).finish_non_exhaustive()
    }
}

impl BoxPage<'_> {
    /// The number, within the layer, of the page's first box.
    pub fn first(&self) -> usize {
        self.0.first
    }

    /// The number of boxes.
    pub fn count(&self) -> u32 {
        self.0.count
    }

    /// What the centres are measured from. Zero if the layer's centres were given as `f32`.
    pub fn origin(&self) -> DVec3 {
        self.0.origin
    }

    /// Three floats for each box, with no padding.
    pub fn centers(&self) -> vk::Buffer {
        self.0.places.centers.raw()
    }

    /// Three floats for each box, with no padding, unless the boxes share a size.
    pub fn sizes(&self) -> Option<vk::Buffer> {
        self.0.sizes.buffer().map(Buffer::raw)
    }

    /// A quaternion x, y, z, w for each box, unless the boxes share a rotation.
    pub fn rotations(&self) -> Option<vk::Buffer> {
        self.0.rotations.buffer().map(Buffer::raw)
    }

    /// sRGB bytes for each box, red first, unless the boxes share a colour.
    pub fn colors(&self) -> Option<vk::Buffer> {
        self.0.colors.buffer().map(Buffer::raw)
    }

    /// The centres and the rotations, for this crate's own shaders.
    pub(crate) fn motion_buffers(&self) -> Option<[&Buffer; 2]> {
        Some([&self.0.places.centers, self.0.rotations.buffer()?])
    }
}

impl Page {
    /// Gives the boxes from `item` on the centres in `range` of `centers`.
    pub fn move_boxes(
        &mut self,
        uploads: &mut Uploads,
        item: usize,
        centers: &Centers,
        range: Range<usize>,
    ) -> Result<()> {
        self.shell = None;
        let slots = self.order.as_ref().map(|order| order.slots(uploads)).transpose()?;
        slots.map_or(Ok(()), |slots| self.places.decode(uploads, slots))?;
        let (high, low): (Vec<_>, Vec<_>) =
            range.clone().map(|index| split(centers.get(index) - self.origin).into()).unzip();
        if self.places.residuals.is_none() && low.iter().any(|&residual| residual != Vec3::ZERO) {
            self.places.residuals = Some(uploads.filled("box residuals", 3 * self.item_count as usize, 0)?);
        }
        if let Some(residuals) = &self.places.residuals {
            uploads.write(residuals, item, &low)?;
        }
        if let Some(slots) = slots {
            let slots = &slots[item..item + high.len()];
            self.edits.moves.extend(high.iter().zip(slots).map(|(&center, &slot)| CenterEdit { center, slot }));
            self.edits.clusters.extend(slots.iter().map(|slot| slot / CLUSTER_SIZE));
        } else {
            uploads.write(&self.places.centers, item, &high)?;
            self.edits.clusters.extend(item as u32 / CLUSTER_SIZE..((item + high.len()) as u32).div_ceil(CLUSTER_SIZE));
        }
        // A hidden layer's edits wait for it to be shown, and must not pile up.
        if self.edits.clusters.len() > 2 * self.count as usize {
            self.edits.compact();
        }
        self.center_bounds = self.center_bounds.union(centers.bounds_of(range));
        Ok(())
    }

    /// Gives the boxes from `item` on these colours.
    pub fn recolor(&mut self, uploads: &mut Uploads, item: usize, colors: &[Color]) -> Result<()> {
        let buffer = match &self.colors {
            Stream::Shared(color) => uploads.filled("box colors", self.item_count as usize, color.to_bits())?,
            Stream::Each(buffer) => buffer.clone(),
        };
        uploads.write(&buffer, item, colors)?;
        self.veil.has_alpha |= has_alpha(colors) || self.shared_color().is_some_and(|color| !color.is_opaque());
        self.colors = Stream::Each(buffer);
        self.revision += 1;
        if self.veil.has_alpha {
            self.edits.touch_all();
        }
        Ok(())
    }

    /// Prepares for shaders to write boxes that lie in `bounds`, and rotations of any kind.
    pub fn hand_to_gpu(&mut self, bounds: Bounds) {
        self.center_bounds = bounds;
        self.places.residuals = None;
        if let (Stream::Shared(size), Stream::Each(_)) = (&self.sizes, &self.rotations) {
            self.box_reach = DVec3::splat(size.as_dvec3().length() / 2.0);
        }
        self.edits.touch_all();
    }

    /// Records the moves of a sorted page, after [`Edits::compact`].
    pub fn scatter(&self, cmd: &mut Commands) -> Result<()> {
        if self.edits.moves.is_empty() {
            return Ok(());
        }
        let count = self.edits.moves.len() as u32;
        let edits = cmd.transient(&self.edits.moves)?;
        let set = cmd.set(ScatterBindings { edits: &edits, centers: &self.places.centers })?;
        cmd.compute(&scatter::CS_MAIN, &[set])?
            .push(&ScatterConstants { count })
            .dispatch_flat(count.div_ceil(scatter::THREADS));
        cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::VERTEX);
        Ok(())
    }
}
