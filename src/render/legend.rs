//! Drawing a legend into a picture on the CPU.

use std::sync::Arc;

use epaint::text::{FontDefinitions, Fonts, LayoutJob, TextOptions, TextWrapping};
use epaint::{Color32, FontId, Galley, Pos2, Rect, Vec2, pos2, vec2};

use super::Picture;
use crate::scene::{Color, Legend, LegendEntry, Scale, Swatch, Tick};

/// The text's size as a share of the picture's height, and the least and greatest size in pixels.
const TEXT_SHARE: f32 = 1.0 / 58.0;
const TEXT_PIXELS: [f32; 2] = [11.0, 96.0];
/// The legend takes at most this share of the picture's width.
const WIDTH_SHARE: f32 = 0.45;
/// How much a card hides of what is behind it.
const CARD_OPACITY: f32 = 0.86;

// Lengths, as multiples of the text's size.
const MARGIN: f32 = 1.0;
const PADDING: f32 = 0.75;
const ROW: f32 = 1.35;
const LABEL_INDENT: f32 = 1.65;
const BAR_HEIGHT: f32 = 14.0;
const LEAST_BAR_HEIGHT: f32 = 3.0;
const TEXT_WIDTH: f32 = 14.0;

impl Picture {
    /// Draws a card for each of the legend's entries, down from the top right corner, in colours that suit `background`.
    ///
    /// The text grows with the picture. A card that a small picture has no room for is left out.
    pub fn draw_legend(&mut self, legend: &Legend, background: Color) {
        if legend.entries().is_empty() {
            return;
        }
        let size = vec2(self.size[0] as f32, self.size[1] as f32);
        let em = (size.y * TEXT_SHARE).clamp(TEXT_PIXELS[0], TEXT_PIXELS[1]).round();
        let margin = (MARGIN * em).round();
        let room = vec2(size.x * WIDTH_SHARE - margin, size.y - 2.0 * margin);
        let is_light = background.to_linear().dot([0.2126, 0.7152, 0.0722].into()) > 0.2;
        let ink = if is_light { Color::rgb(16, 18, 22) } else { Color::rgb(236, 239, 244) };

        let (mut corner, mut column_width) = (pos2(size.x - margin, margin), 0.0_f32);
        for entry in legend.entries() {
            let card = Card::new(entry, em, room, ink);
            if corner.y + card.size.y > size.y - margin {
                (corner, column_width) = (pos2(corner.x - column_width, margin), 0.0);
            }
            let place = Rect::from_min_size(corner - vec2(card.size.x, 0.0), card.size);
            if place.min.x >= size.x * (1.0 - WIDTH_SHARE) && card.size.y <= room.y {
                card.draw(self, place, background);
                let gap = (margin / 2.0).round();
                (corner.y, column_width) = (place.max.y + gap, column_width.max(card.size.x + gap));
            }
        }
    }

    /// Mixes `color` into the pixels of `rect`, each by the share that `coverage` gives for its centre.
    fn paint(&mut self, rect: Rect, color: Color, coverage: impl Fn(Pos2) -> f32) {
        let [columns, rows] = [0, 1].map(|axis| {
            rect.min[axis].round() as usize..(rect.max[axis].round() as usize).min(self.size[axis] as usize)
        });
        for (y, row) in self.pixels.chunks_mut(self.size[0] as usize).enumerate().take(rows.end).skip(rows.start) {
            for (x, Color(pixel)) in row.iter_mut().enumerate().take(columns.end).skip(columns.start) {
                let share = coverage(pos2(x as f32 + 0.5, y as f32 + 0.5));
                for (old, new) in pixel.iter_mut().zip(color.0).take(3) {
                    *old = epaint::emath::lerp(f32::from(*old)..=f32::from(new), share).round() as u8;
                }
            }
        }
    }

    fn paint_rounded(&mut self, rect: Rect, radius: f32, color: Color, opacity: f32) {
        self.paint(rect, color, |at| {
            opacity * (radius + 0.5 - rect.shrink(radius).distance_to_pos(at)).clamp(0.0, 1.0)
        });
    }
}

/// One entry, laid out from (0, 0) downward.
struct Card {
    fonts: Fonts,
    /// The text's size in pixels.
    em: f32,
    /// The most room for what is inside the padding.
    room: Vec2,
    ink: Color,
    fills: Vec<(Rect, Color)>,
    texts: Vec<(Pos2, Arc<Galley>)>,
    size: Vec2,
}

impl Card {
    fn new(entry: &LegendEntry, em: f32, room: Vec2, ink: Color) -> Self {
        let fonts =
            Fonts::new(TextOptions { max_texture_side: 4096, ..Default::default() }, FontDefinitions::default());
        let padding = Vec2::splat(2.0 * (PADDING * em).round());
        let mut card = Self { fonts, em, room: room - padding, ink, fills: vec![], texts: vec![], size: Vec2::ZERO };
        card.add_text(&entry.title, 0.0, em / 2.0, 1.1);
        card.size.y = (1.7 * em).round();
        let missing = entry.missing.then(|| Swatch { label: "no value".into(), color: Color::MISSING });
        let rows_left = (card.room.y - card.size.y) / card.row_height() - f32::from(entry.missing);
        match &entry.scale {
            Scale::Bar { colors, ticks } => card.add_bar(colors, ticks, (rows_left - 1.0) * card.row_height()),
            Scale::Swatches { swatches, more } => card.add_swatches(swatches, *more, rows_left as usize),
        }
        missing.iter().for_each(|swatch| card.add_swatch(swatch));
        card.size = (card.size + padding).ceil();
        card
    }

    fn row_height(&self) -> f32 {
        (ROW * self.em).round()
    }

    /// A line that starts at `left` and has its middle at `middle`. One that is too long ends in an ellipsis.
    fn add_text(&mut self, text: &str, left: f32, middle: f32, scale: f32) {
        let mut job = LayoutJob::simple_singleline(text.into(), FontId::proportional(self.em * scale), Color32::WHITE);
        job.wrap =
            TextWrapping::truncate_at_width((self.room.x - left - 1.0).clamp(3.0 * self.em, TEXT_WIDTH * self.em));
        let galley = self.fonts.with_pixels_per_point(1.0).layout_job(job);
        self.size.x = self.size.x.max(left + galley.size().x);
        self.texts.push((pos2(left, middle - galley.size().y / 2.0).round(), galley));
    }

    fn add_bar(&mut self, colors: &[Color], ticks: &[Tick], room: f32) {
        let (em, top) = (self.em, self.size.y + (self.em / 2.0).round());
        let height = room.clamp(LEAST_BAR_HEIGHT * em, BAR_HEIGHT * em).floor();
        self.fills.extend((0..height as usize).map(|row| {
            let color = colors[((1.0 - (row as f32 + 0.5) / height) * colors.len() as f32) as usize];
            (Rect::from_min_size(pos2(0.0, top + row as f32), vec2(em, 1.0)), color)
        }));
        // On a short bar, a label gives way to the ends and to the one below it.
        let (mut last_y, line) = (f32::INFINITY, (em / 16.0).round().max(1.0));
        for tick in ticks {
            let y = top + ((1.0 - tick.position as f32) * (height - line)).round();
            if tick.position == 1.0 || (last_y - y).min(y - top) >= em {
                self.fills.push((Rect::from_min_size(pos2(em, y), vec2(0.3 * em, line)), self.ink));
                self.add_text(&tick.label, LABEL_INDENT * em, y + line / 2.0, 1.0);
                last_y = y;
            }
        }
        self.size.y = top + height + (em * 0.6).round();
    }

    fn add_swatches(&mut self, swatches: &[Swatch], more: usize, rows: usize) {
        let shown =
            if more == 0 && swatches.len() <= rows { swatches.len() } else { swatches.len().min(rows.max(2) - 1) };
        swatches[..shown].iter().for_each(|swatch| self.add_swatch(swatch));
        let more = more + swatches.len() - shown;
        if more > 0 {
            self.add_row(&format!("and {more} more"));
        }
    }

    fn add_swatch(&mut self, swatch: &Swatch) {
        let top = self.size.y + ((self.row_height() - self.em) / 2.0).round();
        self.fills.push((Rect::from_min_size(pos2(0.0, top), Vec2::splat(self.em)), swatch.color));
        self.add_row(&swatch.label);
    }

    fn add_row(&mut self, label: &str) {
        self.add_text(label, LABEL_INDENT * self.em, self.size.y + self.row_height() / 2.0, 1.0);
        self.size.y += self.row_height();
    }

    fn draw(&self, picture: &mut Picture, place: Rect, background: Color) {
        picture.paint_rounded(place, self.em / 2.0, background, CARD_OPACITY);
        picture.paint_rounded(place, self.em / 2.0, self.ink, 0.05);
        let origin = place.min.to_vec2() + Vec2::splat((PADDING * self.em).round());
        for &(rect, color) in &self.fills {
            picture.paint(rect.translate(origin), color, |_| 1.0);
        }
        let atlas = self.fonts.texture_atlas().image();
        for (start, row) in
            self.texts.iter().flat_map(|(start, galley)| galley.rows.iter().map(move |row| (start, row)))
        {
            for glyph in &row.glyphs {
                let source = glyph.uv_rect;
                let corner = (*start + origin + row.pos.to_vec2() + glyph.pos.to_vec2() + source.offset).round();
                let size = Vec2::from([0, 1].map(|axis| f32::from(source.max[axis] - source.min[axis])));
                picture.paint(Rect::from_min_size(corner, size), self.ink, |at| {
                    let texel = [0, 1].map(|axis| usize::from(source.min[axis]) + (at - corner)[axis] as usize);
                    f32::from(atlas[texel.into()].a()) / 255.0
                });
            }
        }
    }
}
