//! The list of layers, with how many items of each are shown.

use egui::{Button, Checkbox, RichText, Ui};

use super::theme;
use crate::viewer::keys::{Action, Errand};
use crate::viewer::loader;
use crate::viewer::state::State;

pub fn show(ui: &mut Ui, state: &mut State, actions: &mut Vec<Action>) {
    let counts: Vec<String> = (0..state.details.len()).map(|number| passing(state, number)).collect();
    let is_idle = !state.loader.is_busy();
    let mut layers = state.details.iter().zip(counts).enumerate();
    for (place, input) in state.session.inputs.iter_mut().enumerate() {
        let is_file = input.source.path().is_some();
        let mut choices = vec![("Find the file…", Action::Ask(Errand::Find(place))); is_file.into()];
        if input.is_missing {
            choices.push(("Remove", Action::Remove { input: place, layer: 0 }));
            let name = RichText::new(loader::title(std::slice::from_ref(input))).color(theme::warning());
            let buttons = |ui: &mut Ui| {
                let chosen = menu(ui, is_idle, &choices);
                chosen.or(ui.add_enabled(is_idle, Button::new("Find…")).clicked().then_some(choices[0].1))
            };
            actions.extend(theme::row(ui, |ui| ui.label(name).on_hover_text("This file has gone"), buttons).1);
        } else if is_file {
            choices.insert(0, ("How it is read…", Action::Reread(place)));
        }
        for ((own, settings), (number, (layer, count))) in input.layers.iter_mut().enumerate().zip(&mut layers) {
            if input.is_missing || input.removed.contains(&own) {
                continue;
            }
            let left = |ui: &mut Ui| {
                ui.add(Checkbox::without_text(&mut settings.visible)).on_hover_text("Show this layer");
                if state.details.len() > 1 {
                    ui.selectable_value(&mut state.current, number, &layer.name)
                        .on_hover_text("Colour and filter this layer");
                } else {
                    ui.label(&layer.name);
                }
            };
            let right = |ui: &mut Ui| {
                let removal = [("Remove", Action::Remove { input: place, layer: own })];
                let chosen = menu(ui, is_idle, &[&choices[..], &removal].concat());
                ui.weak(count);
                chosen
            };
            actions.extend(theme::row(ui, left, right).1);
        }
    }
    if state.stage.inputs().reports().next().is_some() {
        egui::CollapsingHeader::new(RichText::new("How it was read").small().weak()).show_unindented(ui, |ui| {
            for (_, report) in state.stage.inputs().reports() {
                ui.label(RichText::new(report.to_string().replace("; ", "\n")).small());
            }
        });
    }
}

fn menu(ui: &mut Ui, is_enabled: bool, choices: &[(&str, Action)]) -> Option<Action> {
    let button = ui.add_enabled(is_enabled, Button::new("☰").small().frame_when_inactive(false));
    let mut chosen = None;
    egui::Popup::menu(&button).show(|ui| {
        for &(name, action) in choices {
            chosen =
                chosen.or(ui.add(Button::new(name).wrap_mode(egui::TextWrapMode::Extend)).clicked().then_some(action));
        }
    });
    chosen
}

/// `1,200 of 8,000`, or only the total if nothing is filtered or clipped.
fn passing(state: &State, number: usize) -> String {
    let layer = &state.stage.loaded().scene.layers[number];
    let total = theme::count(state.details[number].count);
    match state.passing(number) {
        _ if !layer.visible || (layer.look.filters.is_empty() && layer.look.clip.is_none()) => total,
        Some(passing) => format!("{} of {total}", theme::count(passing)),
        None => format!("… of {total}"),
    }
}
