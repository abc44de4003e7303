//! The side panel, and what is laid over the picture.

mod axes;
mod cards;
mod categories;
mod clip;
mod color;
mod curve;
mod derived;
mod entry;
mod figure;
mod files;
mod filters;
mod folder;
mod guides;
mod layers;
mod measure;
mod numbers;
mod opacity;
mod overlay;
mod performance;
mod picture;
mod range;
mod reading;
mod scale;
mod section;
mod series;
mod stretch;
mod sun;
mod tabs;
pub mod theme;
mod toolbar;
mod views;
mod volume;
mod weights;

use egui::{Align2, Frame, Panel, Rect, RichText, ScrollArea, Ui, vec2};

use self::cards::{MARGIN, float};
use self::files::FileCard;
use self::reading::{Answer, ReadingForm};
use self::tabs::Tab;
use super::keys::{Action, Errand};
use super::loader::Progress;
use super::state::State;
use super::tools::Tool;
use crate::scene::{Kind, Volume};

/// The side panel's width at first, in points.
pub const WIDTH: f32 = 300.0;
/// The panel gives way in a window that would have less room than this for the picture, in points.
const LEAST_PICTURE_WIDTH: f32 = 100.0;

/// What is open in the middle of the picture.
enum Dialog {
    Controls,
    File(Box<FileCard>),
}

/// What the panels keep for themselves.
#[derive(Default)]
pub struct Panels {
    is_hidden: bool,
    tab: Tab,
    dialog: Option<Dialog>,
    form: Option<ReadingForm>,
    view_name: String,
    filters: filters::FilterPanel,
    overlay: overlay::OverlayMesh,
    outline: guides::Outline,
}

impl Panels {
    /// Carries out an action that is about the panels, and says whether it was one.
    pub fn act(&mut self, action: Action, state: &State) -> bool {
        self.tab = Tab::of(action).unwrap_or(self.tab);
        match action {
            Action::Help if matches!(self.dialog, Some(Dialog::Controls)) => self.dialog = None,
            Action::Help => self.dialog = Some(Dialog::Controls),
            Action::Ask(errand) if !state.has_loaded && errand != Errand::Open => {}
            Action::Ask(errand) => {
                let is_open = matches!(&self.dialog, Some(Dialog::File(card)) if card.errand == errand);
                self.dialog = (!is_open).then(|| Dialog::File(FileCard::new(errand, state).into()));
            }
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
        numbers::poll(ui, state);
        let room = ui.available_width() - LEAST_PICTURE_WIDTH;
        if self.is_hidden || room < WIDTH {
            return;
        }
        let frame = Frame::new().fill(theme::panel());
        Panel::right("side").frame(frame).default_size(WIDTH).size_range(WIDTH..=room).show(ui, |ui| {
            let padding = Frame::new().inner_margin(vec2(12.0, 0.0));
            ui.add_space(10.0);
            padding.show(ui, |ui| toolbar::show(ui, state, actions));
            padding.show(ui, |ui| self.tab.choose(ui));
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
        if !state.has_loaded || state.session.inputs.is_empty() {
            return;
        }
        theme::section(ui, "Layers", Some(true), |ui| {
            layers::show(ui, state, actions);
            series::show(ui, state);
            if state.is_animated() {
                picture::clock(ui, state);
            }
        });
        match self.tab {
            _ if state.current >= state.details.len() => {}
            Tab::Look | Tab::Numbers if state.stage.inputs().is_missing(state.current) => {}
            Tab::Look => self.look(ui, state),
            Tab::Cut if state.clip.model.is_empty() => {}
            Tab::Cut => Self::cut(ui, state, actions),
            Tab::Numbers => numbers::section(ui, state, actions),
            Tab::Figure => self.figure(ui, state, actions),
        }
        ui.separator();
        ui.label(RichText::new("Drag to orbit, click to inspect, H for all controls").small().weak());
    }

    fn look(&mut self, ui: &mut Ui, state: &mut State) {
        let layer = &state.details[state.current];
        let shown = &state.stage.loaded().scene.layers[state.current].look;
        let colors_before = state.session.layers().nth(state.current).and_then(|settings| settings.look.color.clone());
        if let Some(settings) = state.session.layers_mut().nth(state.current) {
            theme::section(ui, "Colour", Some(true), |ui| color::show(ui, &mut settings.look, shown, layer));
            theme::section(ui, "Filters", (!self.filters.wants_focus).then_some(true), |ui| {
                self.filters.show(ui, &mut settings.look, layer, color::table(shown, layer).as_ref());
            });
        }
        if let Some(settings) = state.session.layers_mut().nth(state.current) {
            let is_used = opacity::is_used(&settings.look);
            let shown = &state.stage.loaded().scene.layers[state.current];
            theme::section(ui, "Opacity", Some(is_used), |ui| opacity::show(ui, &mut settings.look, shown, layer));
        }
        let shown = &state.stage.loaded().scene.layers[state.current];
        let holds_voxels = shown.content.kind() == Kind::Voxels;
        if let Some(settings) = state.session.layers_mut().nth(state.current).filter(|_| holds_voxels) {
            let is_open = settings.look.volume != Volume::default();
            theme::section(ui, "Volume", Some(is_open), |ui| {
                volume::show(ui, &mut settings.look, shown, &layer.attributes)
            });
        }
        color::keep_shared(&mut state.session, state.current, colors_before);
    }

    fn cut(ui: &mut Ui, state: &mut State, actions: &mut Vec<Action>) {
        theme::section(ui, "Section", Some(true), |ui| section::show(ui, state, actions));
        theme::section(ui, "Clip", Some(true), |ui| state.edit_clip(|clip| clip::show(ui, clip)));
        let is_measuring = matches!(state.tool, Tool::Measure { .. });
        theme::section(ui, "Measure", (!is_measuring).then_some(true), |ui| measure::show(ui, state, actions));
    }

    fn figure(&mut self, ui: &mut Ui, state: &mut State, actions: &mut Vec<Action>) {
        theme::section(ui, "Figure", Some(true), |ui| figure::show(ui, state, actions));
        theme::section(ui, "Views", Some(true), |ui| {
            views::show(ui, state, &mut self.view_name);
            views::cameras(ui, state, actions);
        });
        theme::section(ui, "Picture", Some(false), |ui| picture::show(ui, state));
        theme::section(ui, "Sun", Some(false), |ui| sun::show(ui, &mut state.session));
        state.wants_statistics = theme::section(ui, "Performance", Some(false), |ui| performance::show(ui, state));
    }

    /// What lies over the `picture`.
    pub fn overlays(&mut self, ui: &Ui, picture: Rect, state: &mut State, actions: &mut Vec<Action>) {
        let context = ui.ctx();
        if !self.is_hidden && state.has_loaded {
            self.outline.show(ui, &state.clip, state.stage.inputs().stretch(), &state.navigator);
            measure::section_outline(ui, picture, state);
        }
        if state.aside.is_none() {
            let annotations = state.stage.annotations(&state.session).seen_from(state.navigator.camera);
            self.overlay.show(ui, annotations, state.navigator.size);
        }
        measure::tool(ui, picture, state);
        if let Some(pivot) = state.pivot() {
            guides::pivot(ui, pivot, &state.navigator);
        }
        if let Some(item) = state.selection.as_ref().and_then(|item| item.bounds) {
            guides::ring(ui, item, state.sums.sought == state.session.picture.highlight, &state.navigator);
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
        let middle = Align2::CENTER_CENTER;
        self.dialog.take_if(|it| matches!(it, Dialog::File(card) if !state.has_loaded && card.errand != Errand::Open));
        let is_closed = match &mut self.dialog {
            Some(Dialog::Controls) => float(context, "controls", picture, middle, |ui| cards::controls(ui, height)),
            Some(Dialog::File(card)) => float(context, "file", picture, middle, |ui| card.show(ui, state, height)),
            None => false,
        };
        self.dialog.take_if(|_| is_closed);
        self.ask(ui, picture, state, height);
    }

    /// Puts the question of how a file is to be read, if there is one.
    fn ask(&mut self, ui: &Ui, picture: Rect, state: &mut State, height: f32) {
        let Some(question) = state.question.as_ref().filter(|question| !question.is_answered && self.dialog.is_none())
        else {
            self.form = None;
            return;
        };
        let form = self.form.get_or_insert_with(|| ReadingForm::new(question));
        match float(ui.ctx(), "reading", picture, Align2::CENTER_CENTER, |ui| form.show(ui, question, height)) {
            Some(Answer::Read(options)) => state.answer(*options),
            Some(Answer::Cancel) => state.decline(),
            None => return,
        }
        self.form = None;
        ui.ctx().request_repaint();
    }

    fn messages(&self, ui: &Ui, picture: Rect, state: &mut State) {
        let context = ui.ctx();
        if let Some(progress) = state.loader.progress() {
            let remark = state.aside.as_ref().map(|_| "Meanwhile, this is a coarse sample of it");
            let at = if state.has_loaded || remark.is_some() { Align2::CENTER_TOP } else { Align2::CENTER_CENTER };
            float(context, "progress", picture, at, |ui| cards::progress(ui, &progress, remark));
        }
        if let Some(filming) = &state.filming {
            let name = filming.order.path.file_name().unwrap_or_default().display();
            let progress = Progress { doing: format!("Writing {name}"), share: Some(filming.share()) };
            float(context, "filming", picture, Align2::CENTER_CENTER, |ui| {
                cards::progress(ui, &progress, Some("Esc stops"))
            });
        }
        if let Some(name) = state.sums.exporting().and_then(|path| path.file_name()) {
            let progress = Progress { doing: format!("Writing {}", name.display()), share: None };
            float(context, "export", picture, Align2::CENTER_TOP, |ui| cards::progress(ui, &progress, None));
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
