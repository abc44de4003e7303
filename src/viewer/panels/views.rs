//! Views that have names, to come back to.

use egui::{Button, Key, TextEdit, Ui};

use super::theme;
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
