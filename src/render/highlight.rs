//! Marking one item in the finished picture.

use glam::UVec2;

use super::context::FrameContext;
use super::surface::{ItemWords, Surface};
use crate::bindings::{GatherBindings, HighlightBindings};
use crate::gpu::{Access, Commands, Image, Result};
use crate::shaders::{gather, highlight, shader_struct};

shader_struct! {
    struct HighlightConstants {
        words: UVec2,
        mask: UVec2,
        size: UVec2,
    }
}

shader_struct! {
    struct GatherConstants {
        words: UVec2,
        mask: UVec2,
    }
}

/// Adds the item's pixels in the frame's own surface to those in `first`, the surface of the first sample.
pub(super) fn gather(cmd: &mut Commands, frame: &FrameContext, first: &Surface, item: ItemWords) -> Result<()> {
    let set = cmd.set(GatherBindings { first_page: &first.page, first_item: &first.item })?;
    cmd.compute(&gather::CS_MAIN, &[frame.set, set])?
        .push(&GatherConstants { words: item.words.into(), mask: item.mask.into() })
        .dispatch_pixels(first.size());
    Ok(())
}

/// A `noisy` surface may show translucent items.
pub(super) fn draw(cmd: &mut Commands, picture: &Image, surface: &Surface, item: ItemWords, noisy: bool) -> Result<()> {
    let set = cmd.set(HighlightBindings { picture, surface_page: &surface.page, surface_item: &surface.item })?;
    cmd.barrier(Access::COMPUTE, Access::COMPUTE);
    cmd.compute_with(&highlight::CS_MAIN, highlight::Variant { noisy }, &[set])?
        .push(&HighlightConstants { words: item.words.into(), mask: item.mask.into(), size: picture.size().into() })
        .dispatch_pixels(picture.size());
    Ok(())
}
