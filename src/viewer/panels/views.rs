//! Views that have names, to come back to, and a list of cameras to step through.

use egui::{Button, Key, Slider, TextEdit, Ui};

use super::theme;
use crate::viewer::keys::{Action, Errand, Footage};
use crate::viewer::state::State;

/// `typed` is the name of the next one.
pub fn show(ui: &mut Ui, state: &mut State, typed: &mut String) {
    let names: Vec<String> = state.session.views.iter().map(|view| view.name.clone()).collect();
    for name in &names {
        let go = |ui: &mut Ui| ui.add(Button::new(name).frame_when_inactive(false)).on_hover_text("Go there").clicked();
        let (is_chosen, is_removed) = theme::row(ui, go, |ui| theme::close_button(ui, "Forget this view"));
        if is_chosen {
            state.session.go_to_view(name).unwrap_or_else(|error| state.notices.fail(error));
        }
        state.session.views.retain(|view| !(is_removed && view.name == *name));
    }
    let free = (1..).map(|number| format!("View {number}")).find(|name| !names.contains(name)).unwrap_or_default();
    let field = |ui: &mut Ui| {
        let field = ui.add(TextEdit::singleline(typed).hint_text(&free).desired_width(f32::INFINITY));
        field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    };
    let button =
        |ui: &mut Ui| ui.button("Keep").on_hover_text("Keep the camera and the section under this name").clicked();
    let (is_entered, is_clicked) = theme::row(ui, field, button);
    if is_entered || is_clicked {
        let name = std::mem::take(typed);
        state.keep_view(Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or(&free));
    }
}

pub fn cameras(ui: &mut Ui, state: &mut State, actions: &mut Vec<Action>) {
    let Some(cameras) = &state.cameras else {
        let button = ui.button("List of cameras…").on_hover_text("Read eyes and targets, or poses, from a JSON file");
        return actions.extend(button.clicked().then_some(Action::Ask(Errand::Cameras)));
    };
    let buttons = |ui: &mut Ui| {
        let is_closed = theme::close_button(ui, "Forget this list");
        let film = ui.button("Film…").on_hover_text("Save a picture, or arrays, for each camera");
        actions.extend(film.clicked().then_some(Action::Ask(Errand::Film(Footage::Cameras))));
        is_closed
    };
    let is_closed = theme::row(ui, |ui| ui.label(&cameras.name), buttons).1;
    let last = cameras.list.count() - 1;
    let mut number = cameras.current;
    let step = |ui: &mut Ui| {
        let is_back = ui.button("⏴").on_hover_text("The camera before").clicked();
        let is_on = ui.button("⏵").on_hover_text("The next camera").clicked();
        number = (number + usize::from(is_on)).saturating_sub(is_back.into()).min(last);
        ui.add(Slider::new(&mut number, 0..=last)).changed() || is_back || is_on
    };
    if ui.horizontal(step).inner {
        state.look_through(number).unwrap_or_else(|error| state.notices.fail(error));
        ui.ctx().request_repaint();
    }
    state.cameras.take_if(|_| is_closed);
}
