//! The legend that `render` draws, laid over the window's picture.

use egui::{Color32, ColorImage, Rect, TextureHandle, TextureOptions, Ui, pos2};
use gigacube::scene::Legend;
use gigacube::{Color, Picture};

#[derive(Default)]
pub struct LegendOverlay {
    made_for: Option<(Legend, [u32; 2], Color)>,
    /// The cards, and the pixels of the picture that they cover.
    cards: Option<(TextureHandle, Rect)>,
}

impl LegendOverlay {
    pub fn show(&mut self, ui: &Ui, legend: Legend, size: [u32; 2], background: Color) {
        let wanted = (legend, size, background);
        if self.made_for.as_ref() != Some(&wanted) {
            let upload = |(image, area)| (ui.ctx().load_texture("legend", image, TextureOptions::NEAREST), area);
            self.cards = cut_out(&wanted.0, size, background).map(upload);
            self.made_for = Some(wanted);
        }
        if let Some((texture, area)) = &self.cards {
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().image(texture.id(), *area / ui.pixels_per_point(), whole, Color32::WHITE);
        }
    }
}

/// Drawn on black, the legend gives its premultiplied colours. What more it gives on white is what shows through.
fn cut_out(legend: &Legend, size: [u32; 2], background: Color) -> Option<(ColorImage, Rect)> {
    legend.entries().first()?;
    let (width, height) = (size[0] as usize, size[1] as usize);
    let [on_black, on_white] = [Color::rgb(0, 0, 0), Color::WHITE].map(|color| {
        let mut picture = Picture { size, pixels: vec![color; width * height] };
        picture.draw_legend(legend, background);
        picture.pixels
    });
    let opacity = |index: usize| 255 - on_white[index].0[1].saturating_sub(on_black[index].0[1]);
    let mut area = Rect::NOTHING;
    for index in (0..width * height).filter(|&index| opacity(index) > 0) {
        area |= Rect::from_min_size(pos2((index % width) as f32, (index / width) as f32), egui::Vec2::splat(1.0));
    }
    let [columns, rows] = [0, 1].map(|axis| area.min[axis] as usize..area.max[axis] as usize);
    let texel = |index: usize| {
        let Color([red, green, blue, _]) = on_black[index];
        Color32::from_rgba_premultiplied(red, green, blue, opacity(index))
    };
    let texels = rows.clone().flat_map(|row| columns.clone().map(move |column| row * width + column)).map(texel);
    area.is_positive().then(|| (ColorImage::new([columns.len(), rows.len()], texels.collect()), area))
}
