//! The buttons at the top of the side panel, and the offer to go on with earlier work.

use egui::{Button, Label, RichText, TextStyle, Ui};
use indicatif::HumanDuration;

use super::theme;
use crate::scene::StandardView;
use crate::session::Source;
use crate::viewer::keys::{self, Action, Errand};
use crate::viewer::state::State;

const FILES: [(&str, &str, Action); 7] = [
    ("Open", "A file, a session or a built-in scene (Ctrl O)", Action::Ask(Errand::Open)),
    ("Save", "Save the session (Ctrl S; with Shift, under another name)", Action::Save),
    ("Undo", "Ctrl Z", Action::Undo),
    ("Redo", "Ctrl Y", Action::Redo),
    ("PNG", "Save the picture under a new name (P)", Action::Screenshot),
    ("Command", "Copy the gigacube render line for this view (C)", Action::CopyCommand),
    ("?", "List the controls (H)", Action::Help),
];

const VIEWS: [(&str, &str, Action); 6] = [
    ("Fit", "Frame all (F)", Action::FrameAll),
    ("Top", "Look down (1)", Action::View(StandardView::Top)),
    ("Front", "Look along Y (2)", Action::View(StandardView::Front)),
    ("Side", "Look against X (3)", Action::View(StandardView::Side)),
    ("Iso", "Look from a corner (4)", Action::View(StandardView::Iso)),
    ("Ortho", "Project in parallel (O)", Action::Orthographic),
];

pub fn show(ui: &mut Ui, state: &mut State, actions: &mut Vec<Action>) {
    let files: Vec<_> = FILES.into_iter().filter(|file| state.has_commands || file.2 != Action::CopyCommand).collect();
    for buttons in [&files[..], &VIEWS] {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            ui.spacing_mut().button_padding.x = 1.0;
            // What the names leave of the row is shared equally.
            let font = TextStyle::Button.resolve(ui.style());
            let width =
                |ui: &Ui, name: &str| ui.painter().layout_no_wrap(name.into(), font.clone(), theme::text()).size().x;
            let taken: f32 = buttons.iter().map(|button| width(ui, button.0) + 4.0).sum();
            let spare = (ui.available_width() + 4.0 - taken) / buttons.len() as f32;
            for &(name, hint, action) in buttons {
                let is_idle = match action {
                    Action::Undo => !state.work.history.can_undo(),
                    Action::Redo => !state.work.history.can_redo(),
                    _ => false,
                };
                let is_on = action == Action::Orthographic && state.navigator.is_orthographic();
                let text = if is_idle { RichText::new(name).weak() } else { name.into() };
                let size = [width(ui, name) + spare, 24.0];
                let button =
                    ui.add_sized(size, Button::new(text).selected(is_on).wrap_mode(egui::TextWrapMode::Extend));
                actions.extend(button.on_hover_text(keys::as_labelled(hint)).clicked().then_some(action));
            }
        });
    }
    offer(ui, state);
}

fn offer(ui: &mut Ui, state: &mut State) {
    let Some(earlier) = state.work.offer.clone() else { return };
    let frame = egui::Frame::new().fill(theme::well()).corner_radius(6).inner_margin(8);
    frame.show(ui, |ui| {
        let text = format!("You left {} {} ago", earlier.title, HumanDuration(earlier.age));
        ui.add(Label::new(text).wrap());
        let resume = |ui: &mut Ui| ui.add(Button::new("Continue from there").selected(true)).clicked();
        let (is_taken, is_declined) = theme::row(ui, resume, |ui| theme::close_button(ui, "It stays under Open"));
        if is_taken {
            state.open(vec![Source::File(earlier.path)], false);
        }
        state.work.offer.take_if(|_| is_taken || is_declined);
    });
}
