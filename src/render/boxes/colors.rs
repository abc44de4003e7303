//! The colours that a look gives a page's boxes. `boxes/colors.hlsli` is the other half.

use super::page::Page;
use crate::gpu::{Commands, Result, Set};
use crate::render::context::Blanks;
use crate::render::look::GpuLook;
use crate::shaders::Specialization;
use crate::shaders::boxes::colors::{self, COLOR_BY_ATTRIBUTE, OWN_COLORS, SHARED_COLOR};

/// What a shader that includes `boxes/colors.hlsli` needs, during one frame.
pub(super) struct BoundColors {
    pub set: Set,
    pub variant: Specialization,
    /// The bits of the colour of all boxes, if they have only one.
    pub shared: u32,
}

impl BoundColors {
    pub fn new(cmd: &mut Commands, blanks: &Blanks, page: &Page, look: &GpuLook) -> Result<Self> {
        let solid = look.resolved.solid;
        let (coloring, table) = match (&look.colors, page.colors.buffer().filter(|_| solid.is_none())) {
            (Some(table), _) => (COLOR_BY_ATTRIBUTE, table.bind(cmd, &page.attributes[table.attribute])?),
            (None, Some(colors)) => (OWN_COLORS, blanks.table.bind(cmd, colors)?),
            (None, None) => (SHARED_COLOR, blanks.no_look(cmd)?),
        };
        Ok(Self {
            set: table.set,
            variant: (colors::Variant { coloring }, table.variant).into(),
            shared: solid.unwrap_or(page.colors.shared()).to_bits(),
        })
    }
}
