//! Giving the panels the system's fonts for whatever they come to show.

use egui::epaint::ClippedShape;
use egui::{Context, FontDefinitions, Shape};

use crate::render::fonts;

pub struct Lettering {
    /// How many fonts the panels have.
    fonts: usize,
}

impl Default for Lettering {
    fn default() -> Self {
        Self { fonts: FontDefinitions::builtin_font_names().len() }
    }
}

impl Lettering {
    /// Has the panels laid out again if some of the text in `shapes` needs another font.
    pub fn follow(&mut self, context: &Context, shapes: &[ClippedShape]) {
        for clipped in shapes {
            let Shape::Text(text) = &clipped.shape else { continue };
            let text = Some(text.galley.text()).filter(|text| !text.is_ascii());
            if let Some(all) = text.and_then(|text| fonts::more_for(text, self.fonts)) {
                self.fonts = all.font_data.len();
                context.set_fonts(all);
                context.request_repaint();
            }
        }
    }
}
