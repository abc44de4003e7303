//! Light, edges, background and the moment of an animation.

use egui::{Checkbox, DragValue, Ui};

use crate::render::Settings;
use crate::scene::Color;
use crate::session::PictureSettings;
use crate::viewer::state::State;

pub fn show(ui: &mut Ui, state: &mut State) {
    let picture = &mut state.session.picture;
    let mut is_lit = !picture.flat;
    ui.columns(2, |columns| {
        columns[0].checkbox(&mut is_lit, "Light");
        columns[1].add_enabled(is_lit, Checkbox::new(&mut picture.ambient_occlusion, "Shade hollows"));
        columns[0].add_enabled(is_lit, Checkbox::new(&mut picture.edges, "Edges"));
    });
    picture.flat = !is_lit;
    ui.horizontal(|ui| {
        ui.label("Samples");
        let adds_samples = is_lit || state.stage.loaded().renderer.is_noisy();
        let mut samples = state.stage.loaded().renderer.settings().samples;
        if ui.add_enabled(adds_samples, DragValue::new(&mut samples).range(1..=4096).speed(0.2)).changed() {
            picture.samples = Some(samples);
        }
    });
}

/// The background, which the overlay and the panels follow.
pub fn theme(ui: &mut Ui, picture: &mut PictureSettings) {
    ui.horizontal(|ui| {
        ui.label("Background");
        for (name, color) in [("Dark", Settings::BACKGROUND), ("Light", Color::WHITE)] {
            ui.selectable_value(&mut picture.background, color, name);
        }
        let Color([red, green, blue, _]) = picture.background;
        let mut chosen = [red, green, blue];
        if ui.color_edit_button_srgb(&mut chosen).changed() {
            picture.background = chosen.into();
        }
    });
    let mut is_clear = !picture.background.is_opaque();
    if ui.checkbox(&mut is_clear, "Transparent in saved pictures").changed() {
        picture.background = picture.background.with_alpha(if is_clear { 0.0 } else { 1.0 });
    }
}

pub fn clock(ui: &mut Ui, state: &mut State) {
    ui.horizontal(|ui| {
        state.is_playing ^= ui.button(if state.is_playing { "⏸" } else { "⏵" }).on_hover_text("Space").clicked();
        let time = DragValue::new(&mut state.session.time).speed(0.02).fixed_decimals(2).suffix(" s");
        let time = ui.add(time.range(-1e9..=1e9).clamp_existing_to_range(false));
        state.is_playing &= !(time.dragged() || time.has_focus());
    });
}
