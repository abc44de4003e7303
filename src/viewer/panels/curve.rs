//! The grade–tonnage curve: how much is left above each cut-off, and its mean grade.

use egui::{Align2, Color32, FontId, Pos2, Sense, Stroke, Ui, pos2, vec2};

use super::theme;
use crate::scene::Stats;
use crate::viewer::sums::{amount, short};

const HEIGHT: f32 = 130.0;
/// The room for a line of labels, above and below.
const LABEL_HEIGHT: f32 = 16.0;

/// Draws the rows of `curve`, whose cut-offs rise evenly. The figures are those under the pointer, or else the first.
pub fn show(ui: &mut Ui, curve: &Stats) {
    let [first, .., last] = &curve.rows[..] else { return };
    let Some(of) = &curve.of else { return };
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    let plot = area.shrink2(vec2(0.0, LABEL_HEIGHT));
    let painter = ui.painter_at(area);
    painter.rect_filled(plot, 4.0, theme::well());
    let plot = plot.shrink(6.0);
    let steps = (curve.rows.len() - 1) as f32;
    let x_of = |row: usize| plot.left() + plot.width() * row as f32 / steps;
    let hovered =
        response.hover_pos().map(|at| ((at.x - plot.left()) / plot.width() * steps).round().clamp(0.0, steps) as usize);
    let write = |at: Pos2, align, text: String, color| painter.text(at, align, text, FontId::proportional(11.5), color);

    let line = |values: Vec<Option<f64>>, color: Color32| {
        let low = values.iter().flatten().copied().fold(0.0, f64::min);
        let high = values.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
        let point = |row: usize| {
            Some(pos2(x_of(row), plot.bottom() - plot.height() * ((values[row]? - low) / (high - low)) as f32))
        };
        painter.line((0..values.len()).filter_map(point).collect(), Stroke::new(1.5, color));
        if let Some(at) = hovered.and_then(point) {
            painter.circle_filled(at, 3.0, color);
        }
        values[hovered.unwrap_or(0)].map_or_else(String::new, short)
    };
    let left = line(curve.rows.iter().map(|row| Some(amount(row))).collect(), theme::accent());
    let right = line(curve.rows.iter().map(|row| row.attribute(of)?.mean).collect(), theme::warning());
    let what = if first.mass.is_some() { "tonnes" } else { "volume" };
    write(area.left_top(), Align2::LEFT_TOP, format!("{what} {left}"), theme::accent());
    write(area.right_top(), Align2::RIGHT_TOP, format!("mean {right}"), theme::warning());
    let cutoff = |cutoff: Option<f64>| cutoff.map_or_else(String::new, short);
    write(area.left_bottom(), Align2::LEFT_BOTTOM, cutoff(first.cutoff), theme::weak());
    write(area.right_bottom(), Align2::RIGHT_BOTTOM, cutoff(last.cutoff), theme::weak());
    let at = cutoff(hovered.and_then(|row| curve.rows[row].cutoff));
    write(area.center_bottom(), Align2::CENTER_BOTTOM, format!("cut-off {at}"), theme::text());
}
