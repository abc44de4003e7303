//! A look's colour table as shaders read it.

use crate::gpu::{Buffer, Result, Uploads};
use crate::scene::{Color, ColorTable};
use crate::shaders::shader_struct;

shader_struct! {
    /// The default stands for no table.
    #[derive(Default)]
    pub(crate) struct ColorScale {
        low: f32,
        scale: f32,
        count: u32,
        _padding: u32,
    }
}

/// What `common/color_table.hlsli` needs to colour by one attribute.
pub(crate) struct GpuColorTable {
    pub attribute: usize,
    pub scale: ColorScale,
    pub colors: Buffer,
}

impl GpuColorTable {
    pub fn new(uploads: &mut Uploads, table: &ColorTable) -> Result<Self> {
        let color = |index: usize| table.colors.get(index).copied().unwrap_or(Color::MISSING);
        Ok(Self {
            attribute: table.attribute,
            scale: ColorScale { low: table.low, scale: table.scale, count: table.colors.len() as u32, _padding: 0 },
            colors: uploads.buffer_with("color table", table.colors.len() + 1, color)?,
        })
    }
}
