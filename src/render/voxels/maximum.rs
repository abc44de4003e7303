//! Settles the surface with the layers that show the greatest value on each ray.

use ash::vk;

use super::shown::{Outputs, ShownLayer};
use super::windows::{most_cells, windows};
use crate::bindings::voxels::PeaksBindings;
use crate::gpu::{Access, Commands, Result};
use crate::render::context::FrameContext;
use crate::render::spare::Spare;
use crate::shaders::Specialization;
use crate::shaders::voxels::{maximum, peaks};

/// The images that maxima are found in. `voxels/peaks.hlsl` describes them.
#[derive(Default)]
pub(crate) struct Maxima {
    peaks: Spare,
    glow: Spare,
}

impl Maxima {
    /// Frees the images, unless one of a frame's `layers` shows its maximum.
    pub fn keep_for(&mut self, layers: &[ShownLayer]) {
        if !layers.iter().any(|layer| layer.is_max) {
            *self = Self::default();
        }
    }

    /// This uses the frame's scratch image, so it comes before other voxels are traced.
    pub fn run(&mut self, cmd: &mut Commands, frame: &FrameContext, layers: &[ShownLayer]) -> Result<()> {
        if !layers.iter().any(|layer| layer.is_max) {
            return Ok(());
        }
        let size = frame.surface.size();
        let peaks = self.peaks.take(cmd, "voxel peaks", vk::Format::R32G32B32A32_UINT, size)?;
        let glow = self.glow.take(cmd, "voxel glow", vk::Format::R32_UINT, size)?;
        let in_view = layers.iter().filter(|layer| layer.is_max && layer.is_in_view());
        let parts = in_view.flat_map(|layer| layer.matters.iter().enumerate().map(move |matter| (layer, matter)));
        cmd.pass("find maxima", |cmd| {
            for (place, (layer, (number, matter))) in parts.enumerate() {
                let page = &layer.pages[0];
                let look = matter.colors.as_ref().unwrap_or(&frame.blanks.table).bind(cmd, &page.records)?;
                let own = cmd.set(PeaksBindings { table: &matter.table, peaks: &peaks, glow: &glow })?;
                let for_all_pixels = |cmd: &mut Commands, shader| -> Result<()> {
                    cmd.compute_with(shader, (matter.variant, look.variant), &[frame.set, page.set, look.set, own])?
                        .dispatch_pixels(size);
                    cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::DRAW);
                    Ok(())
                };
                if place == 0 {
                    for_all_pixels(cmd, &peaks::CS_CLEAR)?;
                }
                let outputs = Outputs { image: &peaks, lists: None };
                let crossings = layer.crossings(cmd, frame, (number, layer.medium(number)), outputs)?;
                for depths in windows(&[layer], most_cells(cmd.gpu(), layer)) {
                    let (slab, pages) = layer.between(depths, &crossings);
                    for (crossing, pixels) in pages {
                        crossing.run(cmd, frame.set, (&maximum::CS_MAIN, Specialization::NONE), slab, pixels)?;
                    }
                }
                for_all_pixels(cmd, &peaks::CS_ADD)?;
            }
            Ok(())
        })
    }
}
