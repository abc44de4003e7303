//! The section and the cuts, and how the current layer takes them.

use egui::{Button, Checkbox, Grid, Label, Slider, Ui};

use super::{range, theme};
use crate::scene::cut::without_noise;
use crate::scene::{Plane, Section, StandardView};
use crate::viewer::keys::Action;
use crate::viewer::slicing::{self, Slice};
use crate::viewer::state::State;
use crate::viewer::tools::Tool;

pub fn show(ui: &mut Ui, state: &mut State, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        let is_drawing = matches!(state.tool, Tool::Line { .. });
        for (name, hint, action) in [
            ("Draw a line", "Drag a section's line on the plan (L)", Action::DrawSection),
            ("W–E", "A section along X", Action::SectionAcross(1)),
            ("S–N", "A section along Y", Action::SectionAcross(0)),
            ("Plan", "A level section", Action::SectionAcross(2)),
        ] {
            let button = Button::new(name).selected(is_drawing && action == Action::DrawSection);
            actions.extend(ui.add(button).on_hover_text(hint).clicked().then_some(action));
        }
    });
    if let Some(slice) = Slice::of(&state.session) {
        let mut edited = Some(slice);
        place(ui, state, &mut edited, actions);
        state.edit_slice(|slice| *slice = edited);
    }
    other_cuts(ui, state);
    if state.details.len() > 1 {
        current_layer(ui, state);
    }
}

fn place(ui: &mut Ui, state: &mut State, edited: &mut Option<Slice>, actions: &mut Vec<Action>) {
    let Some(slice) = edited else { return };
    let model = state.clip.model;
    let extent = model.size().length();
    let is_removed = ui.horizontal(|ui| {
        ui.selectable_value(&mut slice.is_cut, false, "Slice").on_hover_text("Keep the plane, or a slab around it");
        ui.selectable_value(&mut slice.is_cut, true, "Cut").on_hover_text("Keep all that is behind the plane");
        if ui.button("Flip").on_hover_text("Exchange its front and back").clicked() {
            slice.section.plane = slice.section.plane.flipped();
        }
        let face = ui.add(Button::new("Face").selected(state.is_square())).on_hover_text("Look squarely at it (5)");
        actions.extend(face.clicked().then_some(Action::View(StandardView::Section)));
        let right = egui::Layout::right_to_left(egui::Align::Center);
        ui.with_layout(right, |ui| theme::close_button(ui, "Remove it")).inner
    });

    let step = state.slice_step().unwrap_or_default();
    ui.horizontal(|ui| {
        actions.extend(ui.button("⏴").on_hover_text("Page Down").clicked().then_some(Action::StepSlab(-1)));
        actions.extend(ui.button("⏵").on_hover_text("Page Up").clicked().then_some(Action::StepSlab(1)));
        // The slider counts steps from where the slice is, toward greater coordinates as the keys do.
        let normal = slice.section.plane.normal;
        let step = step * normal[normal.abs().max_position()].signum();
        let [back, front] = slicing::reach(&slice.section.plane, model).map(|height| (height / step) as i64);
        let mut steps = 0;
        ui.spacing_mut().slider_width = ui.available_width();
        let slider = Slider::new(&mut steps, back.min(front)..=back.max(front)).clamping(egui::SliderClamping::Edits);
        ui.add(slider.show_value(false).smart_aim(false).trailing_fill(false));
        if steps != 0 {
            *slice = slice.stepped(step, steps, model);
        }
    });

    let Section { plane, thickness } = &mut slice.section;
    Grid::new("section").min_col_width(56.0).show(ui, |ui| {
        let [mut azimuth, mut dip] = plane.angles().map(without_noise);
        ui.label("Azimuth").on_hover_text("Of its line in plan, in degrees clockwise from +Y");
        let mut is_turned = range::number(ui, &mut azimuth, 100.0);
        ui.label("Dip").on_hover_text("In degrees from level, falling to the right of the azimuth");
        is_turned |= range::number(ui, &mut dip, 100.0);
        if is_turned {
            *plane = Plane::from_angles(plane.point, azimuth, dip.clamp(0.0, 180.0));
        }
        ui.end_row();
        ui.label("Thickness");
        ui.add_enabled_ui(!slice.is_cut, |ui| range::number(ui, thickness, extent / 10.0));
        *thickness = thickness.max(0.0);
        ui.label("Step");
        let mut own_step = step;
        if range::number(ui, &mut own_step, extent / 10.0) {
            state.own_step = Some(own_step).filter(|&step| step > 0.0);
        }
        ui.end_row();
    });
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 4.0;
        for (axis, (name, tint)) in theme::axes().into_iter().enumerate() {
            ui.colored_label(tint, name).on_hover_text("A point that it goes through");
            range::number(ui, &mut plane.point[axis], model.size()[axis]);
        }
    });
    edited.take_if(|_| is_removed.inner);
}

/// The cuts that stay as they are while the slice is edited.
fn other_cuts(ui: &mut Ui, state: &mut State) {
    let mut cuts = state.session.cuts().to_vec();
    let others = cuts.len().saturating_sub(usize::from(state.session.section().is_none()));
    let is_removed = |&number: &usize| {
        let name = |ui: &mut Ui| ui.add(Label::new(cuts[number].caption()).truncate());
        theme::row(ui, name, |ui| theme::close_button(ui, "Remove this cut")).1
    };
    if let Some(removed) = (0..others).filter(is_removed).last() {
        cuts.remove(removed);
        state.session.set_cuts(&cuts);
    }
}

fn current_layer(ui: &mut Ui, state: &mut State) {
    let section = state.session.section();
    let is_sliced = Slice::of(&state.session).is_some();
    let extent = state.clip.model.size().length();
    let Some(settings) = state.session.layers_mut().nth(state.current) else { return };
    let look = &mut settings.look;
    ui.add(Label::new(egui::RichText::new(&state.details[state.current].name).small().weak()).truncate());
    ui.horizontal(|ui| {
        ui.checkbox(&mut look.on_top, "On top").on_hover_text("No other layer hides this one");
        ui.add_enabled(is_sliced, Checkbox::new(&mut look.uncut, "Uncut")).on_hover_text("This layer stays whole");
    });
    let Some(section) = section.filter(|_| !look.uncut) else { return };
    ui.horizontal(|ui| {
        let mut has_own = look.thickness.is_some();
        ui.checkbox(&mut has_own, "Own thickness").on_hover_text("50 shows what is within 25 of the plane");
        let first = slicing::rounded(extent / 20.0, extent / 20.0).max(section.thickness);
        look.thickness = has_own.then(|| {
            let mut thickness = look.thickness.unwrap_or(first);
            range::number(ui, &mut thickness, extent / 10.0);
            thickness.max(0.0)
        });
    });
}
