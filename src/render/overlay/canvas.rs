//! Turning shapes and text into rectangles of whole pixels.

use epaint::text::{LayoutJob, TextWrapping};
use epaint::{Color32, FontId, Pos2, Rect, Vec2, pos2, vec2};

use super::fonts;
use crate::scene::Color;

/// The text's size as a share of the picture's height, unless that would be more than the second share of its width.
const TEXT_SHARES: [f32; 2] = [1.0 / 58.0, 1.0 / 48.0];
/// The least and greatest size of text, in pixels.
const TEXT_PIXELS: [f32; 2] = [11.0, 400.0];
/// The most characters of one line that are laid out. No picture has room for more.
const LINE_CHARS: usize = 400;
/// How much the plate behind a label hides of the scene.
const PLATE_OPACITY: f32 = 0.8;

/// Pixels that are all blended alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    /// The first column and row.
    pub min: [u32; 2],
    /// The column and row after the last.
    pub max: [u32; 2],
    /// What is blended in.
    pub color: Color,
    /// Its share, from 0 to 1, of each sRGB byte.
    pub opacity: f32,
}

/// A line of text, ready to be [written](Canvas::write) anywhere.
pub(super) struct Text {
    size: Vec2,
    /// Each glyph's place from the line's top left corner, and its coverage row by row.
    glyphs: Vec<(Rect, Vec<u8>)>,
}

impl Text {
    pub fn size(&self) -> Vec2 {
        self.size
    }
}

/// What the elements of an overlay paint on. Lengths are in pixels, from the top left corner.
pub(super) struct Canvas {
    pub size: Vec2,
    /// The size of usual text, which all other lengths are multiples of.
    pub em: f32,
    pub background: Color,
    /// The colour of text and lines.
    pub ink: Color,
    /// What no element has claimed.
    pub free: Rect,
    pub patches: Vec<Patch>,
}

impl Canvas {
    pub fn new([width, height]: [u32; 2], background: Color) -> Self {
        let size = vec2(width as f32, height as f32);
        Self {
            size,
            em: (size.y * TEXT_SHARES[0]).min(size.x * TEXT_SHARES[1]).clamp(TEXT_PIXELS[0], TEXT_PIXELS[1]).round(),
            background,
            ink: if background.is_light() { Color::rgb(16, 18, 22) } else { Color::rgb(236, 239, 244) },
            free: Rect::from_min_size(Pos2::ZERO, size),
            patches: Vec::new(),
        }
    }

    pub fn fill(&mut self, rect: Rect, color: Color) {
        paint(&mut self.patches, rect, color, |_| 1.0);
    }

    pub fn fill_rounded(&mut self, rect: Rect, radius: f32, color: Color, opacity: f32) {
        let inner = rect.shrink(radius);
        paint(&mut self.patches, rect, color, |at| {
            opacity * (radius + 0.5 - inner.distance_to_pos(at)).clamp(0.0, 1.0)
        });
    }

    /// The width of a usual line.
    pub fn hairline(&self) -> f32 {
        (self.em / 14.0).round().max(1.0)
    }

    /// A straight line. One that runs along a row or a column covers whole pixels.
    pub fn line(&mut self, [from, to]: [Pos2; 2], width: f32, color: Color) {
        let along = to - from;
        if along.abs().min_elem() < 0.01 {
            return self.fill(Rect::from_two_pos(from, to).expand(width / 2.0).translate(Vec2::splat(0.01)), color);
        }
        let reach = width / 2.0 + 1.0;
        let coverage = |at: Pos2| {
            let nearest = from + along * ((at - from).dot(along) / along.length_sq()).clamp(0.0, 1.0);
            (width / 2.0 + 0.5 - nearest.distance(at)).clamp(0.0, 1.0)
        };
        let x_at = |y: f32| from.x + along.x * ((y - from.y) / along.y).clamp(0.0, 1.0);
        for row in (from.y.min(to.y) - reach) as u32..=(from.y.max(to.y) + reach) as u32 {
            let y = row as f32;
            let span = Rect::from_two_pos(pos2(x_at(y - reach), y), pos2(x_at(y + 1.0 + reach), y + 1.0));
            paint(&mut self.patches, span.expand2(vec2(reach, 0.0)), color, coverage);
        }
    }

    pub fn triangle(&mut self, corners: [Pos2; 3], color: Color, opacity: f32) {
        let side = (corners[1] - corners[0]).rot90().dot(corners[2] - corners[0]).signum();
        let inward = [0, 1, 2].map(|edge| (corners[(edge + 1) % 3] - corners[edge]).normalized().rot90() * side);
        paint(&mut self.patches, Rect::from_points(&corners).expand(1.0), color, |at| {
            let inside = (0..3).map(|edge| inward[edge].dot(at - corners[edge])).fold(f32::MAX, f32::min);
            opacity * (inside + 0.5).clamp(0.0, 1.0)
        });
    }

    /// Hides the scene behind `rect` and a little around it, so that what is written there can be read.
    pub fn plate(&mut self, rect: Rect) {
        self.fill_rounded(rect.expand2(vec2(0.25, 0.05) * self.em), self.em / 4.0, self.background, PLATE_OPACITY);
    }

    /// One line of text, `scale` times the usual size. If it is wider than `width`, it ends in an ellipsis.
    pub fn line_of_text(&self, text: &str, scale: f32, width: f32) -> Text {
        let text: String = text.chars().take(LINE_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect();
        let mut job = LayoutJob::simple_singleline(text, FontId::proportional(self.em * scale), Color32::WHITE);
        job.wrap = TextWrapping::truncate_at_width(width);
        fonts::lay_out(job, |galley, atlas| {
            let placed = galley.rows.iter().flat_map(|row| row.glyphs.iter().map(move |glyph| (row.pos, glyph)));
            let glyphs = placed.map(|(row, glyph)| {
                let source = glyph.uv_rect;
                let [columns, rows] = [0, 1].map(|axis| usize::from(source.min[axis])..usize::from(source.max[axis]));
                let corner = (row + glyph.pos.to_vec2() + source.offset).round();
                let place = Rect::from_min_size(corner, vec2(columns.len() as f32, rows.len() as f32));
                (place, rows.flat_map(|y| columns.clone().map(move |x| atlas[(x, y)].a())).collect())
            });
            Text { size: galley.size(), glyphs: glyphs.collect() }
        })
    }

    /// Paints `text` with its top left corner at `start`.
    pub fn write(&mut self, start: Pos2, text: &Text) {
        for (place, coverage) in &text.glyphs {
            let place = place.translate(start.round().to_vec2());
            paint(&mut self.patches, place, self.ink, |at| {
                let texel = at - place.min;
                f32::from(coverage[texel.y as usize * place.width() as usize + texel.x as usize]) / 255.0
            });
        }
    }

    /// Paints `text` on a [plate](Self::plate), with its middle at `middle`.
    pub fn label(&mut self, middle: Pos2, text: &Text) {
        let place = Rect::from_center_size(middle, text.size);
        self.plate(place);
        self.write(place.min, text);
    }
}

/// Gives each pixel of `rect` the share of `color` that `coverage` has at its centre. Like neighbours share a patch.
fn paint(patches: &mut Vec<Patch>, rect: Rect, color: Color, coverage: impl Fn(Pos2) -> f32) {
    let [columns, rows] = [0, 1].map(|axis| rect.min[axis].round() as u32..rect.max[axis].round() as u32);
    let mut last_row = patches.len();
    for y in rows {
        let mut row: Vec<Patch> = Vec::new();
        for x in columns.clone() {
            let opacity = coverage(pos2(x as f32 + 0.5, y as f32 + 0.5));
            match row.last_mut() {
                Some(last) if last.max[0] == x && last.opacity == opacity => last.max[0] += 1,
                _ if opacity > 0.0 => row.push(Patch { min: [x, y], max: [x + 1, y + 1], color, opacity }),
                _ => {}
            }
        }
        let across = |patch: &Patch| (patch.min[0], patch.max[0], patch.opacity);
        if patches[last_row..].iter().map(across).eq(row.iter().map(across)) {
            patches[last_row..].iter_mut().for_each(|patch| patch.max[1] += 1);
        } else {
            last_row = patches.len();
            patches.append(&mut row);
        }
    }
}
