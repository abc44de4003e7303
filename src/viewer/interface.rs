//! One round of the user interface: the keys, the side panel, the pointer, and then what lies over the picture.

use std::time::Duration;

use egui::{Event, LayerId, Popup, Pos2, Rect, Ui};
use glam::DVec3;

use super::backlog::Backlog;
use super::keys::{Action, Errand, Keyboard};
use super::panels::Panels;
use super::pointer::Surroundings;
use super::state::State;
use super::tools::Tool;

/// Distances to the target that a flight covers in a second, without and with Shift.
const FLIGHT_SPEEDS: [f64; 2] = [0.6, 2.4];
/// The longest that a frame counts for, in seconds, so that a hitch is no jump.
const LONGEST_FRAME: f64 = 0.5;
/// Typing, or turning the wheel, is one step of the history until it has paused this many seconds.
const PAUSE: f64 = 0.6;

#[derive(Default)]
pub struct Interface {
    panels: Panels,
    keyboard: Keyboard,
    /// The time of the last round, if anything has been moving since then.
    moving_since: Option<f64>,
    /// Whether a list was open after the last round, so that the next click only closes it.
    has_popup: bool,
    /// Whether a field had the keyboard after the last round.
    was_typing: bool,
    /// The time at which typing or the wheel will have paused.
    pause_at: f64,
    /// Whether no gesture is under way, so that the session is worth a step of the history.
    pub is_at_rest: bool,
    pub backlog: Backlog,
    /// The actions that are for the window to carry out.
    pub for_window: Vec<Action>,
}

impl Interface {
    pub fn run(&mut self, ui: &mut Ui, state: &mut State) {
        let events = ui.input(|input| input.raw.events.clone());
        let is_typing = self.was_typing;
        let keyed = events.iter().filter_map(|event| self.keyboard.read(event, is_typing));
        let keyed = keyed.filter(|&action| !(self.has_popup && action == Action::Dismiss)).collect();
        let ends_gesture = |event: &Event| match event {
            Event::PointerButton { pressed, .. } => *pressed,
            Event::Key { pressed, repeat, .. } => *pressed && !repeat && !is_typing,
            _ => false,
        };
        if self.pause_at > ui.input(|input| input.time) && events.iter().any(ends_gesture) {
            state.note_change();
        }
        let mut has_acted = self.act(state, keyed);
        let mut actions = Vec::new();
        self.panels.side(ui, state, &mut actions);
        let picture = ui.available_rect_before_wrap();
        let pixels = (picture.size() * ui.pixels_per_point()).round();
        state.navigator.size = [pixels.x, pixels.y].map(|side| (side as u32).max(1));

        self.read_pointer(ui, picture, &events, state);
        has_acted |= self.act(state, actions);
        let (now, is_fast) = ui.input(|input| (input.time, input.modifiers.shift));
        let flight = self.keyboard.flight() * FLIGHT_SPEEDS[usize::from(is_fast)];
        state.advance(self.moving_since.map_or(0.0, |since| (now - since).min(LONGEST_FRAME)), flight);
        self.moving_since = (flight != DVec3::ZERO || state.is_moving()).then_some(now);

        let mut actions = Vec::new();
        self.panels.overlays(ui, picture, state, &mut actions);
        has_acted |= self.act(state, actions);
        self.has_popup = Popup::is_any_open(ui.ctx());
        self.was_typing = ui.ctx().text_edit_focused();
        self.find_rest(ui, &events, state);
        if has_acted || self.moving_since.is_some() || self.backlog.is_busy() || state.steering.is_hovering() {
            ui.ctx().request_repaint();
        }
    }

    fn find_rest(&mut self, ui: &Ui, events: &[Event], state: &State) {
        let (now, is_pressed) = ui.input(|input| (input.time, input.pointer.any_down()));
        let trickles = |event: &Event| match event {
            Event::MouseWheel { .. } | Event::Zoom(_) => true,
            Event::Text(_) | Event::Key { .. } => self.was_typing,
            _ => false,
        };
        if events.iter().any(trickles) {
            self.pause_at = now + PAUSE;
        } else if events.iter().any(|event| matches!(event, Event::PointerButton { .. } | Event::Key { .. })) {
            self.pause_at = now;
        }
        if now < self.pause_at {
            ui.ctx().request_repaint_after(Duration::from_secs_f64(self.pause_at - now));
        }
        let is_moving = is_pressed || self.keyboard.flight() != DVec3::ZERO || !state.steering.steps.is_empty();
        self.is_at_rest = !is_moving && now >= self.pause_at;
    }

    fn read_pointer(&self, ui: &Ui, picture: Rect, events: &[Event], state: &mut State) {
        let mut free = picture;
        if free.max.x < ui.ctx().content_rect().max.x {
            free.max.x -= ui.style().interaction.resize_grab_radius_side;
        }
        let is_covered = |place| ui.ctx().layer_id_at(place).is_some_and(|layer| layer != LayerId::background());
        let is_free = &|place: Pos2| free.contains(place) && !self.has_popup && !is_covered(place);
        let seconds = ui.input(|input| input.time);
        let is_flying = self.keyboard.flight() != DVec3::ZERO;
        let around = Surroundings { is_free, pixels_per_point: ui.pixels_per_point(), seconds, is_flying };
        for event in events {
            if !state.draw_line(event, &around) {
                state.pointer.read(event, &around, &mut state.steering.steps);
            }
        }
        // While a drag moves the camera, the point under the cursor is of no interest and would cost a pick a frame.
        let (place, is_dragging) = ui.input(|input| (input.pointer.hover_pos(), input.pointer.is_decidedly_dragging()));
        let is_dragging = is_dragging && !matches!(state.tool, Tool::Line { .. });
        let pixel = |place: Pos2| [place.x, place.y].map(|at| (at * around.pixels_per_point) as u32);
        state.steering.hovers_at = place.filter(|&place| state.has_loaded && !is_dragging && is_free(place)).map(pixel);
    }

    fn act(&mut self, state: &mut State, actions: Vec<Action>) -> bool {
        for &action in &actions {
            let lacks_file = action == Action::Save && state.work.file.is_none();
            let action = if lacks_file { Action::Ask(Errand::Session) } else { action };
            match action {
                Action::Capture | Action::CopyCommand | Action::Fullscreen | Action::Quit => {
                    self.for_window.push(action)
                }
                _ if self.panels.act(action, state) => {}
                _ => state.act(action).unwrap_or_else(|error| state.notices.fail(error)),
            }
        }
        !actions.is_empty()
    }
}
