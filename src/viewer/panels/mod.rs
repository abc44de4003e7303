//! The side panel, and what is laid over the picture.

mod axes;
mod cards;
mod categories;
mod clip;
mod color;
mod curve;
mod derived;
mod entry;
mod filters;
mod guides;
mod layers;
mod measure;
mod numbers;
mod overlay;
mod performance;
mod picture;
mod range;
mod scale;
mod section;
mod series;
mod stretch;
pub mod theme;

use crate::scene::StandardView;
use egui::{Align2, Button, Frame, Panel, Rect, RichText, ScrollArea, Ui, vec2};

use self::cards::{MARGIN, Opening, float};
use super::keys::{self, Action};
use super::state::State;
use super::tools::Tool;

/// The side panel's width at first, in points.
pub const WIDTH: f32 = 300.0;
/// The panel gives way in a window that would have less room than this for the picture, in points.
const LEAST_PICTURE_WIDTH: f32 = 100.0;

/// What is open in the middle of the picture.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialog {
    Controls,
    Open,
}

/// What the panels keep for themselves.
#[derive(Default)]
pub struct Panels {
    is_hidden: bool,
    dialog: Option<Dialog>,
    path: String,
    filters: filters::FilterPanel,
    overlay: overlay::OverlayMesh,
    outline: guides::Outline,
}

impl Panels {
    /// Carries out an action that is about the panels, and says whether it was one.
    pub fn act(&mut self, action: Action) -> bool {
        let mut toggle = |dialog| self.dialog = Some(dialog).filter(|&dialog| self.dialog != Some(dialog));
        match action {
            Action::Help => toggle(Dialog::Controls),
            Action::Open => toggle(Dialog::Open),
            Action::Panel => self.is_hidden ^= true,
            Action::TypeFilter => (self.is_hidden, self.filters.wants_focus) = (false, true),
            Action::Dismiss => return self.dialog.take().is_some(),
            _ => return false,
        }
        true
    }

    /// The side panel. It is on the right, so that the picture starts at the window's corner.
    pub fn side(&mut self, ui: &mut Ui, state: &mut State, actions: &mut Vec<Action>) {
        state.wants_statistics = false;
        let room = ui.available_width() - LEAST_PICTURE_WIDTH;
        if self.is_hidden || room < WIDTH {
            return;
        }
        let frame = Frame::new().fill(theme::PANEL);
        Panel::right("side").frame(frame).default_size(WIDTH).size_range(WIDTH..=room).show(ui, |ui| {
            let padding = Frame::new().inner_margin(vec2(12.0, 0.0));
            ui.add_space(10.0);
            padding.show(ui, |ui| toolbar(ui, state, actions));
            Panel::bottom("cursor")
                .frame(padding.inner_margin(vec2(12.0, 3.0)))
                .show(ui, |ui| measure::cursor(ui, state));
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                padding.show(ui, |ui| self.sections(ui, state, actions));
                ui.add_space(10.0);
            });
        });
    }

    fn sections(&mut self, ui: &mut Ui, state: &mut State, actions: &mut Vec<Action>) {
        if state.details.is_empty() {
            return;
        }
        theme::section(ui, "Layers", Some(true), |ui| {
            layers::show(ui, state);
            series::show(ui, state);
            if state.is_animated() {
                picture::clock(ui, state);
            }
        });
        let layer = &state.details[state.current];
        let shown = &state.stage.loaded().scene.layers[state.current].look;
        let colors_before = state.session.layers().nth(state.current).and_then(|settings| settings.look.color.clone());
        if let Some(settings) = state.session.layers_mut().nth(state.current) {
            theme::section(ui, "Colour", Some(true), |ui| color::show(ui, &mut settings.look, shown, layer));
            theme::section(ui, "Filters", (!self.filters.wants_focus).then_some(true), |ui| {
                self.filters.show(ui, &mut settings.look, layer, color::table(shown, layer).as_ref());
            });
        }
        color::keep_shared(&mut state.session, state.current, colors_before);
        if !state.clip.model.is_empty() {
            theme::section(ui, "Section", Some(true), |ui| section::show(ui, state, actions));
            theme::section(ui, "Clip", Some(true), |ui| state.edit_clip(|clip| clip::show(ui, clip)));
            let is_measuring = matches!(state.tool, Tool::Measure { .. });
            theme::section(ui, "Measure", (!is_measuring).then_some(false), |ui| measure::show(ui, state, actions));
        }
        numbers::section(ui, state);
        theme::section(ui, "Picture", Some(false), |ui| picture::show(ui, state));
        state.wants_statistics = theme::section(ui, "Performance", Some(false), |ui| performance::show(ui, state));
        ui.separator();
        ui.label(RichText::new("Drag to orbit, click to inspect, H for all controls").small().weak());
    }

    /// What lies over the `picture`.
    pub fn overlays(&mut self, ui: &Ui, picture: Rect, state: &mut State, actions: &mut Vec<Action>) {
        let context = ui.ctx();
        if !self.is_hidden {
            self.outline.show(ui, &state.clip, state.stage.inputs().stretch(), &state.navigator);
            measure::section_outline(ui, picture, state);
        }
        let annotations = state.stage.annotations(&state.session).seen_from(state.navigator.camera);
        self.overlay.show(ui, annotations, state.navigator.size);
        measure::tool(ui, picture, state);
        if let Some(pivot) = state.pivot() {
            guides::pivot(ui, pivot, &state.navigator);
        }
        if let Some(item) = state.selection.as_ref().and_then(|item| item.bounds) {
            guides::ring(ui, item, &state.navigator);
        }
        if !self.is_hidden && picture.size().min_elem() > 2.0 * axes::SIDE {
            let marker = |ui: &mut Ui| axes::show(ui, &state.navigator.camera);
            actions.extend(float(context, "axes", picture, Align2::LEFT_BOTTOM, marker).map(Action::ViewFrom));
        }
        let height = (picture.height() - 2.0 * MARGIN - 70.0).max(40.0);
        let is_deselected = state.selection.as_ref().is_some_and(|item| {
            let height = (height - axes::SIDE).max(40.0);
            float(context, "selection", picture, Align2::LEFT_TOP, |ui| cards::selection(ui, item, height))
        });
        state.session.picture.highlight.take_if(|_| is_deselected);
        self.messages(ui, picture, state);
        let is_closed = match self.dialog {
            Some(Dialog::Controls) => {
                float(context, "controls", picture, Align2::CENTER_CENTER, |ui| cards::controls(ui, height))
            }
            Some(Dialog::Open) => {
                let choice =
                    float(context, "open", picture, Align2::CENTER_CENTER, |ui| cards::open(ui, &mut self.path));
                match &choice {
                    Some(Opening::Replace(text)) => state.open_typed(text, false),
                    Some(Opening::Add(text)) => state.open_typed(text, true),
                    Some(Opening::Cancel) | None => {}
                }
                choice.is_some()
            }
            None => false,
        };
        self.dialog.take_if(|_| is_closed);
    }

    fn messages(&self, ui: &Ui, picture: Rect, state: &mut State) {
        let context = ui.ctx();
        if let Some(progress) = state.loader.progress() {
            let at = if !state.has_loaded { Align2::CENTER_CENTER } else { Align2::CENTER_TOP };
            float(context, "progress", picture, at, |ui| cards::progress(ui, &progress));
        }
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            float(context, "drop", picture, Align2::CENTER_CENTER, |ui| cards::news(ui, "Drop to open"));
        } else if state.shows_nothing() && self.dialog.is_none() {
            let text = "The filters and the clip box leave nothing to show";
            float(context, "nothing", picture, Align2::CENTER_CENTER, |ui| cards::news(ui, text));
        }
        if let Some((text, time_left)) = state.notices.news() {
            float(context, "news", picture, Align2::CENTER_TOP, |ui| cards::news(ui, text));
            context.request_repaint_after(time_left);
        }
        if state.notices.error.is_some() || !state.notices.warnings.is_empty() {
            let width = (picture.width() - 2.0 * (axes::SIDE + 3.0 * MARGIN)).clamp(160.0, 560.0);
            float(context, "problems", picture, Align2::CENTER_BOTTOM, |ui| {
                cards::problems(ui, &mut state.notices, width)
            });
        }
    }
}

fn toolbar(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let views = [
        ("Fit", "Frame all (F)", Action::FrameAll),
        ("Top", "Look down (1)", Action::View(StandardView::Top)),
        ("Front", "Look along Y (2)", Action::View(StandardView::Front)),
        ("Side", "Look against X (3)", Action::View(StandardView::Side)),
        ("Iso", "Look from a corner (4)", Action::View(StandardView::Iso)),
        ("Ortho", "Project in parallel (O)", Action::Orthographic),
    ];
    let files = [
        ("Open", "A file or a built-in scene (Ctrl O)", Action::Open),
        ("Save PNG", "Save the picture under a new name (P)", Action::Screenshot),
        ("Copy command", "The gigacube render line for this view (C)", Action::CopyCommand),
        ("?", "List the controls (H)", Action::Help),
    ];
    let files: Vec<_> = files.into_iter().filter(|file| state.has_commands || file.2 != Action::CopyCommand).collect();
    for buttons in [&files[..], &views] {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            ui.spacing_mut().button_padding.x = 2.0;
            // Each button gets a share of the row that goes with its text.
            let weight = |name: &str| name.len() as f32 + 3.0;
            let room = ui.available_width() - 4.0 * (buttons.len() - 1) as f32;
            let unit = room / buttons.iter().map(|button| weight(button.0)).sum::<f32>();
            for &(name, hint, action) in buttons {
                let is_on = action == Action::Orthographic && state.navigator.is_orthographic();
                let button =
                    ui.add_sized([(unit * weight(name)).floor(), 24.0], Button::new(name).selected(is_on).truncate());
                actions.extend(button.on_hover_text(keys::as_labelled(hint)).clicked().then_some(action));
            }
        });
    }
}
