//! A slider with two handles, over a histogram or a plain track, and a field for each end.

use egui::emath::{format_with_decimals_in_range, smart_aim};
use egui::{Color32, CursorIcon, DragValue, Rect, Sense, Stroke, Ui, pos2, vec2};

use super::theme;

const HISTOGRAM_HEIGHT: f32 = 44.0;
const TRACK_HEIGHT: f32 = 14.0;
const HANDLE_RADIUS: f32 = 6.0;

pub struct RangeSlider<'a> {
    /// The values at the ends of the track.
    pub span: [f64; 2],
    /// The heights of equal steps of the span, if there is a histogram.
    pub counts: &'a [u64],
    /// The colour of a value on the track and in the histogram, given whether it is between the handles.
    pub color: &'a dyn Fn(f64, bool) -> Color32,
    /// If a handle at the end of the track means no limit: what its field then shows.
    pub unlimited: Option<[f64; 2]>,
}

impl RangeSlider<'_> {
    /// The handles. `range` stays in order.
    pub fn track(&self, ui: &mut Ui, range: &mut [f64; 2]) {
        let height = TRACK_HEIGHT + if self.counts.is_empty() { 0.0 } else { HISTOGRAM_HEIGHT };
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::drag());
        let across = area.x_range().shrink(HANDLE_RADIUS + 1.0);
        let [low, high] = self.span;
        let value_at = |x: f32| low + f64::from((x - across.min) / across.span()) * (high - low);
        let x_of = |value: f64| match (value - low) / (high - low) {
            share if share.is_nan() => across.center(),
            share => across.min + share.clamp(0.0, 1.0) as f32 * across.span(),
        };

        let response = response.on_hover_cursor(CursorIcon::ResizeHorizontal);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| low < high) {
            let origin = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
            let nearer = usize::from(origin.x > (x_of(range[0]) + x_of(range[1])) / 2.0);
            let end = ui.data_mut(|data| *data.get_temp_mut_or(response.id, nearer));
            let is_out = [pointer.x <= across.min, pointer.x >= across.max][end];
            let value = match self.unlimited {
                Some(_) if is_out => [f64::NEG_INFINITY, f64::INFINITY][end],
                _ => {
                    smart_aim::best_in_range_f64(value_at(pointer.x - 1.0), value_at(pointer.x + 1.0)).clamp(low, high)
                }
            };
            range[end] = if end == 0 { value.min(range[1]) } else { value.max(range[0]) };
        }
        if !response.is_pointer_button_down_on() {
            ui.data_mut(|data| data.remove::<usize>(response.id));
        }

        let painter = ui.painter();
        let line = area.bottom() - TRACK_HEIGHT / 2.0;
        let color_at = |x: f32| (self.color)(value_at(x), (x_of(range[0])..=x_of(range[1])).contains(&x));
        let mut mesh = egui::Mesh::default();
        let most = self.counts.iter().max().map_or(1.0, |&most| most as f32);
        let floor = line - 4.0;
        for (bin, &count) in self.counts.iter().enumerate().filter(|bin| *bin.1 > 0) {
            let [left, right] =
                [bin, bin + 1].map(|edge| across.min + across.span() * edge as f32 / self.counts.len() as f32);
            // The root keeps the thin tail in sight, which in a grade is the part that matters.
            let top = floor - ((count as f32 / most).sqrt() * (floor - area.top())).max(1.0);
            mesh.add_colored_rect(
                Rect::from_x_y_ranges(left..=right - 1.0, top..=floor),
                color_at((left + right) / 2.0),
            );
        }
        for x in (0..across.span() as u32).map(|step| across.min + step as f32) {
            mesh.add_colored_rect(Rect::from_x_y_ranges(x..=x + 1.0, line - 2.5..=line + 2.5), color_at(x + 0.5));
        }
        painter.add(mesh);
        let fill = if response.hovered() { Color32::WHITE } else { theme::text() };
        for value in *range {
            painter.circle(pos2(x_of(value), line), HANDLE_RADIUS, fill, Stroke::new(1.5, theme::panel()));
        }
    }

    /// The two fields, with something else `between` them. An end that is typed past the other pushes it along.
    pub fn fields(&self, ui: &mut Ui, range: &mut [f64; 2], between: impl FnOnce(&mut Ui)) {
        ui.columns(3, |columns| {
            for (end, align) in [(0, egui::Align::Min), (1, egui::Align::Max)] {
                let mut value =
                    self.unlimited.filter(|_| range[end].is_infinite()).map_or(range[end], |ends| ends[end]);
                let edit = |ui: &mut Ui| number(ui, &mut value, self.span[1] - self.span[0]);
                if columns[2 * end].with_layout(egui::Layout::top_down(align), edit).inner {
                    range[1 - end] = if end == 0 { range[1].max(value) } else { range[0].min(value) };
                    range[end] = value;
                }
            }
            columns[1].vertical_centered(between);
        });
    }
}

/// A field for a finite number, whose digits and dragging speed suit a `span`. Says whether it changed.
pub fn number(ui: &mut Ui, value: &mut f64, span: f64) -> bool {
    let decimals = (3.0 - span.abs().log10().floor()).clamp(0.0, 15.0) as usize;
    let text = |value: f64| match value.abs() {
        size if size >= 1e12 || (size > 0.0 && span.abs() < 1e-5 && size < 1e-4) => format!("{value:.3e}"),
        _ => Some(value.to_string())
            .filter(|exact| exact.len() <= 7)
            .unwrap_or_else(|| format_with_decimals_in_range(value, 0..=decimals)),
    };
    let before = *value;
    let shown = text(*value);
    // Leaving a field as it was must not round its value to the digits that it shows.
    let parse = |typed: &str| typed.trim().parse().ok().filter(|number: &f64| number.is_finite() && typed != shown);
    let field = DragValue::new(value).speed(span.abs() / 300.0).max_decimals(15).update_while_editing(false);
    ui.add(field.custom_formatter(|value, _| text(value)).custom_parser(parse));
    *value != before
}
