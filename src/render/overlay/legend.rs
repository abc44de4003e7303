//! The legend: a card for each entry, in columns from one corner.

use epaint::{Pos2, Rect, Vec2, pos2, vec2};

use super::canvas::{Canvas, Text};
use crate::scene::{Color, Corner, Legend, LegendEntry, Scale, Swatch, Tick};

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

pub(super) fn paint(canvas: &mut Canvas, legend: &Legend, corner: Corner) {
    let margin = (MARGIN * canvas.em).round();
    let gap = (margin / 2.0).round();
    let area = canvas.free.shrink(margin);
    let room = vec2(canvas.size.x * WIDTH_SHARE - margin, area.height());
    // How far the next card is from the corner.
    let mut offset = Vec2::ZERO;
    let mut column_width = 0.0_f32;
    for entry in legend.entries() {
        let card = Card::new(canvas, entry, room);
        if offset.y + card.size.y > room.y {
            offset = vec2(offset.x + column_width, 0.0);
            column_width = 0.0;
        }
        let end = offset + card.size;
        if end.x > room.x || end.y > room.y {
            continue;
        }
        let left = if corner.is_left() { area.min.x + offset.x } else { area.max.x - end.x };
        let top = if corner.is_top() { area.min.y + offset.y } else { area.max.y - end.y };
        let place = Rect::from_min_size(pos2(left, top), card.size);
        card.paint(place);
        offset.y = end.y + gap;
        column_width = column_width.max(place.width() + gap);
        if corner.is_left() {
            canvas.free.min.x = canvas.free.min.x.max(place.max.x);
        } else {
            canvas.free.max.x = canvas.free.max.x.min(place.min.x);
        }
    }
}

/// One entry, laid out from (0, 0) downward.
struct Card<'a> {
    canvas: &'a mut Canvas,
    /// The text's size in pixels.
    em: f32,
    /// The most room for what is inside the padding.
    room: Vec2,
    fills: Vec<(Rect, Color)>,
    texts: Vec<(Pos2, Text)>,
    size: Vec2,
}

impl<'a> Card<'a> {
    fn new(canvas: &'a mut Canvas, entry: &LegendEntry, room: Vec2) -> Self {
        let em = canvas.em;
        let padding = Vec2::splat(2.0 * (PADDING * em).round());
        let mut card = Self { canvas, em, room: room - padding, fills: vec![], texts: vec![], size: Vec2::ZERO };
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
        let width = (self.room.x - left - 1.0).clamp(3.0 * self.em, TEXT_WIDTH * self.em);
        let galley = self.canvas.line_of_text(text, scale, width);
        self.size.x = self.size.x.max(left + galley.size().x);
        self.texts.push((pos2(left, middle - galley.size().y / 2.0).round(), galley));
    }

    fn add_bar(&mut self, colors: &[Color], ticks: &[Tick], room: f32) {
        let em = self.em;
        let top = self.size.y + (em / 2.0).round();
        let height = room.clamp(LEAST_BAR_HEIGHT * em, BAR_HEIGHT * em).floor();
        self.fills.extend((0..height as usize).map(|row| {
            let color = colors[((1.0 - (row as f32 + 0.5) / height) * colors.len() as f32) as usize];
            (Rect::from_min_size(pos2(0.0, top + row as f32), vec2(em, 1.0)), color)
        }));
        // On a short bar, a label gives way to the ends and to the one below it.
        let mut last_y = f32::INFINITY;
        let line = (em / 16.0).round().max(1.0);
        for tick in ticks {
            let y = top + ((1.0 - tick.position as f32) * (height - line)).round();
            if tick.position == 1.0 || (last_y - y).min(y - top) >= em {
                self.fills.push((Rect::from_min_size(pos2(em, y), vec2(0.3 * em, line)), self.canvas.ink));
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

    fn paint(self, place: Rect) {
        let canvas = self.canvas;
        canvas.fill_rounded(place, self.em / 2.0, canvas.background, CARD_OPACITY);
        canvas.fill_rounded(place, self.em / 2.0, canvas.ink, 0.05);
        let origin = place.min.to_vec2() + Vec2::splat((PADDING * self.em).round());
        self.fills.iter().for_each(|&(rect, color)| canvas.fill(rect.translate(origin), color));
        self.texts.iter().for_each(|(start, text)| canvas.write(*start + origin, text));
    }
}
