//! What floats over the picture: the picked item, messages and the list of controls.

use egui::{Align2, Area, Context, Grid, Id, Label, ProgressBar, Rect, RichText, ScrollArea, Ui, vec2};

use super::theme;
use crate::viewer::inspect::Inspection;
use crate::viewer::keys::{CONTROLS, Control, as_labelled};
use crate::viewer::loader::Progress;
use crate::viewer::notices::Notices;

/// The gap between a card and the picture's edge, in points.
pub const MARGIN: f32 = 12.0;

/// Shows something at an edge, a corner or the middle of the picture.
pub fn float<T>(context: &Context, name: &str, picture: Rect, at: Align2, content: impl FnOnce(&mut Ui) -> T) -> T {
    let place = at.pos_in_rect(&picture.shrink(MARGIN));
    Area::new(Id::new(name)).pivot(at).fixed_pos(place).fade_in(false).show(context, content).inner
}

/// Says whether it was closed.
pub fn selection(ui: &mut Ui, item: &Inspection, height: f32) -> bool {
    let content = |ui: &mut Ui| {
        ui.set_width(236.0);
        let title = |ui: &mut Ui| {
            let number = RichText::new(format!("{} {}", item.noun, item.id.item)).strong().size(15.0);
            ui.label(number).on_hover_text("Counted from 0, as --ids does");
        };
        let buttons = |ui: &mut Ui| {
            let is_closed = theme::close_button(ui, "Deselect (Esc)");
            if ui.small_button("Copy").clicked() {
                ui.ctx().copy_text(item.to_string());
            }
            is_closed
        };
        let is_closed = theme::row(ui, title, buttons).1;
        ui.spacing_mut().interact_size.y = 16.0;
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.add(Label::new(RichText::new(&item.layer).small().weak()).truncate());
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            for fields in [&item.geometry, &item.attributes].into_iter().filter(|fields| !fields.is_empty()) {
                ui.separator();
                for (name, value) in fields {
                    let sides = egui::Sides::new().shrink_right().wrap();
                    sides.show(ui, |ui| ui.weak(name), |ui| ui.add(Label::new(value).selectable(true)));
                }
            }
        });
        is_closed
    };
    theme::card().show(ui, content).inner
}

pub fn progress(ui: &mut Ui, progress: &Progress, remark: Option<&str>) {
    theme::card().show(ui, |ui| {
        ui.set_width(280.0);
        ui.add(Label::new(&progress.doing).truncate());
        // Work of unknown length gets a bar that keeps filling.
        let share = progress.share.unwrap_or_else(|| (ui.input(|input| input.time) / 2.0).fract() as f32);
        let fill = if progress.share.is_some() { theme::accent() } else { theme::weak() };
        ui.add(ProgressBar::new(share).desired_height(4.0).fill(fill));
        remark.into_iter().for_each(|remark| drop(ui.label(RichText::new(remark).small().weak())));
    });
}

pub fn news(ui: &mut Ui, text: &str) {
    theme::card().inner_margin(vec2(14.0, 8.0)).show(ui, |ui| ui.add(Label::new(text).extend()));
}

pub fn problems(ui: &mut Ui, notices: &mut Notices, width: f32) {
    let (title, color) =
        if notices.error.is_some() { ("Error", theme::error()) } else { ("Worth checking", theme::warning()) };
    theme::card().stroke((1.0, color)).show(ui, |ui| {
        ui.set_width(width);
        let is_closed = theme::row(ui, |ui| ui.colored_label(color, title), |ui| theme::close_button(ui, "Esc")).1;
        for text in notices.error.iter().chain(&notices.warnings) {
            ui.add(Label::new(text).selectable(true));
        }
        if is_closed {
            notices.dismiss();
        }
    });
}

/// Says whether it was closed.
pub fn controls(ui: &mut Ui, height: f32) -> bool {
    let content = |ui: &mut Ui| {
        ui.set_width(420.0);
        let is_closed = theme::row(ui, |ui| ui.heading("Controls"), |ui| theme::close_button(ui, "Esc")).1;
        let grid = Grid::new("controls").min_row_height(16.0).spacing([24.0, 3.0]);
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]).show(
            ui,
            |ui| {
                grid.show(ui, |ui| {
                    for (group, controls) in CONTROLS {
                        ui.colored_label(theme::accent(), *group);
                        ui.end_row();
                        for Control(keys, effect, _) in *controls {
                            ui.strong(as_labelled(keys));
                            ui.weak(*effect);
                            ui.end_row();
                        }
                    }
                })
            },
        );
        is_closed
    };
    theme::card().show(ui, content).inner
}
