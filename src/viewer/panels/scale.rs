//! How numbers become colours: a ramp, a log scale or classes; and what the legend calls them.

use egui::{DragValue, RichText, TextEdit, Ui};

use super::entry::{color_button, parsed_text};
use super::range::RangeSlider;
use super::theme;
use crate::scene::round::round_steps;
use crate::scene::{AttributeKind, Classes, ColorBy, ColorTable, Number};
use crate::viewer::tally::Tally;

/// About how many classes there are at first.
const FIRST_CLASSES: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Ramp,
    Log,
    Classes,
}

/// Edits the scale of an attribute of numbers, which now has this `table` over the range `shown`.
pub fn show(ui: &mut Ui, by: &mut ColorBy, table: &ColorTable, tally: &Tally, shown: Option<[f64; 2]>) {
    let AttributeKind::Number { typical, .. } = tally.info.kind else { return };
    let color = &|value: f64, _| theme::color(table.color(Some(value.into())));
    let slider = RangeSlider { span: typical, counts: &tally.histogram, color, unlimited: None };
    match table.boundaries() {
        _ if choose_kind(ui, by, tally, typical) => {}
        Some(boundaries) => classes(ui, by, table, boundaries),
        None => {
            let before = shown.unwrap_or(typical);
            let mut range = before;
            let mut is_reset = false;
            slider.track(ui, &mut range);
            slider.fields(ui, &mut range, |ui| is_reset = by.range.is_some() && ui.button("Reset").clicked());
            if is_reset || (range != before && (!by.log || range[0].min(range[1]) > 0.0)) {
                by.range = (!is_reset).then_some(range);
            }
        }
    }
}

/// Says whether the kind has changed.
fn choose_kind(ui: &mut Ui, by: &mut ColorBy, tally: &Tally, typical: [f64; 2]) -> bool {
    let before = match by.log {
        _ if by.classes.is_some() => Kind::Classes,
        true => Kind::Log,
        false => Kind::Ramp,
    };
    let mut kind = before;
    let kinds = |ui: &mut Ui| {
        for (it, name) in [(Kind::Ramp, "Ramp"), (Kind::Log, "Log"), (Kind::Classes, "Classes")] {
            ui.selectable_value(&mut kind, it, name);
        }
    };
    theme::row(ui, kinds, |ui| ui.toggle_value(&mut by.reversed, "Reverse"));
    if kind != before {
        let round: Vec<f64> = round_steps(typical, FIRST_CLASSES).into_iter().filter(|&it| it > typical[0]).collect();
        let classes = if round.is_empty() { Classes::Quantiles(2) } else { Classes::Boundaries(round) };
        by.classes = (kind == Kind::Classes).then_some(classes);
        by.log = kind == Kind::Log;
        by.range = (kind == Kind::Ramp && !tally.info.codes.is_empty()).then_some(typical);
        by.colors.clear();
    }
    kind != before
}

fn classes(ui: &mut Ui, by: &mut ColorBy, table: &ColorTable, boundaries: &[Number]) {
    let text = boundaries.iter().map(Number::to_string).collect::<Vec<_>>().join(", ");
    let typed = parsed_text(ui, "boundaries", &text, "Boundaries, as in 0.5, 1, 2", str::parse::<Classes>);
    by.classes = typed.or(by.classes.take());
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (class, &color) in table.colors.iter().enumerate() {
            if let Some(chosen) = color_button(ui, color) {
                by.colors.clone_from(&table.colors);
                by.colors[class] = chosen;
                by.reversed = false;
            }
        }
    });
    ui.horizontal(|ui| {
        let mut count =
            if let Some(Classes::Quantiles(count)) = by.classes { count } else { table.colors.len().max(2) };
        let is_on = matches!(by.classes, Some(Classes::Quantiles(_)));
        let button = ui.selectable_label(is_on, "Equal counts").on_hover_text("Put the boundaries at quantiles");
        let is_dragged = is_on && ui.add(DragValue::new(&mut count).range(2..=Classes::MAX).speed(0.05)).changed();
        if button.clicked() || is_dragged {
            by.classes = Some(Classes::Quantiles(count));
        }
    });
}

/// The legend's words, which few change.
pub fn legend(ui: &mut Ui, by: &mut ColorBy) {
    egui::CollapsingHeader::new(RichText::new("Legend title and unit").small().weak()).show_unindented(ui, |ui| {
        ui.horizontal(|ui| {
            let width = ui.available_width() - 80.0;
            ui.add(TextEdit::singleline(&mut by.title).hint_text(&by.attribute).margin(4.0).desired_width(width));
            ui.add(TextEdit::singleline(&mut by.unit).hint_text("unit").margin(4.0).desired_width(f32::INFINITY));
        });
    });
}
