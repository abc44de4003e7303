//! Light, edges, background and the moment of an animation.

use egui::{DragValue, Ui};
use gigacube::Color;
use gigacube::render::Settings;

use crate::viewer::state::Viewer;

pub fn show(ui: &mut Ui, viewer: &mut Viewer) {
    let picture = &mut viewer.options.picture;
    let unless = |ui: &mut Ui, is_off: &mut bool, name: &str, is_enabled: bool| {
        *is_off ^= ui.add_enabled(is_enabled, egui::Checkbox::new(&mut !*is_off, name)).changed();
    };
    ui.columns(2, |columns| {
        unless(&mut columns[0], &mut picture.flat, "Light", true);
        unless(&mut columns[1], &mut picture.no_ambient_occlusion, "Shade hollows", !picture.flat);
        unless(&mut columns[0], &mut picture.no_edges, "Edges", !picture.flat);
        unless(&mut columns[1], &mut picture.no_legend, "Legend", !picture.flat);
    });
    ui.horizontal(|ui| {
        ui.label("Background");
        for (name, color) in [("Dark", None), ("White", Some(Color::WHITE))] {
            ui.selectable_value(&mut picture.background, color, name);
        }
        let Color([red, green, blue, _]) = picture.background.unwrap_or(Settings::BACKGROUND);
        let mut chosen = [red, green, blue];
        if ui.color_edit_button_srgb(&mut chosen).changed() {
            picture.background = Some(chosen.into());
        }
    });
    ui.horizontal(|ui| {
        ui.label("Samples");
        let mut samples = viewer.document.loaded.renderer.settings().samples;
        if ui.add_enabled(!picture.flat, DragValue::new(&mut samples).range(1..=4096).speed(0.2)).changed() {
            picture.samples = Some(samples);
        }
    });
}

pub fn clock(ui: &mut Ui, viewer: &mut Viewer) {
    ui.horizontal(|ui| {
        viewer.is_playing ^= ui.button(if viewer.is_playing { "⏸" } else { "⏵" }).on_hover_text("Space").clicked();
        let time = DragValue::new(&mut viewer.time).speed(0.02).fixed_decimals(2).suffix(" s");
        let time = ui.add(time.range(-1e9..=1e9).clamp_existing_to_range(false));
        viewer.is_playing &= !(time.dragged() || time.has_focus());
    });
}
