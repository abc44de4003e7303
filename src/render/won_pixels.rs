//! The pixels of a picture, listed by the page that has won each. `won_pixels.hlsl` is the other half.

use super::context::FrameContext;
use super::surface::page_number;
use crate::bindings::WonPixelsBindings;
use crate::gpu::{Access, Buffer, Commands, Result, Slice};
use crate::shaders::common::won_pixels::WON_HEAD_WORDS;
use crate::shaders::{shader_struct, won_pixels};

/// Listing costs about as much as looking at every pixel this many times.
const LISTING_COST: u64 = 4;

shader_struct! {
    struct WonConstants {
        heads: u32,
    }
}

pub(crate) struct WonPixels {
    pub lists: Buffer,
}

impl WonPixels {
    /// Lists the pixels, if that is quicker than for the frame's `pages` to look at so many `covered` ones in all.
    /// `room` keeps the buffer from frame to frame.
    pub fn list(
        cmd: &mut Commands,
        frame: &FrameContext,
        room: &mut Option<Buffer>,
        pages: u32,
        covered: u64,
    ) -> Result<Option<Self>> {
        let [width, height] = frame.surface.size();
        let pixels = u64::from(width) * u64::from(height);
        let heads = pages + 1;
        let words = pixels + u64::from(heads * WON_HEAD_WORDS);
        if covered <= LISTING_COST * pixels || 4 * words > cmd.gpu().limits().max_storage_bytes {
            return Ok(None);
        }
        let lists = &Buffer::at_least::<u32>(cmd.gpu(), "won pixels", words as usize, room)?;
        let sets = [frame.set, cmd.set(WonPixelsBindings { lists })?];
        let visit = |cmd: &mut Commands, writes: bool| -> Result<()> {
            cmd.compute_with(&won_pixels::CS_VISIT, won_pixels::Variant { writes }, &sets)?
                .dispatch_pixels([width.div_ceil(won_pixels::RUN_PIXELS), height]);
            cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::INDIRECT);
            Ok(())
        };
        cmd.barrier(Access::COMPUTE | Access::INDIRECT, Access::TRANSFER);
        cmd.fill(&Slice::from(lists).values::<u32>(0..heads * WON_HEAD_WORDS), 0);
        cmd.barrier(Access::TRANSFER, Access::COMPUTE);
        visit(cmd, false)?;
        cmd.compute(&won_pixels::CS_PLACE, &sets)?.push(&WonConstants { heads }).dispatch([1, 1]);
        cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        visit(cmd, true)?;
        Ok(Some(Self { lists: lists.clone() }))
    }

    /// A dispatch with a thread for each pixel of the page that has this word.
    pub fn dispatch(&self, page_word: u32) -> Slice {
        let head = page_number(page_word) * WON_HEAD_WORDS;
        Slice::from(&self.lists).values::<u32>(head..head + 4)
    }
}
