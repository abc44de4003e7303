//! Keeping events in their order of effect when frames are slow.
//!
//! egui takes a frame's events as one moment. A click would land where the pointer went next, and what is typed after
//! a key that opens a field would be taken for shortcuts.

use egui::{Event, Key};

#[derive(Default)]
pub struct Backlog {
    waiting: Vec<Event>,
    /// Whether the next round is left to the keyboard's focus, which a new field takes a round to get.
    is_focus_moving: bool,
}

impl Backlog {
    pub fn is_busy(&self) -> bool {
        self.is_focus_moving || !self.waiting.is_empty()
    }

    /// Replaces the new `events` with those that can be taken as one moment, and keeps the rest for later rounds.
    pub fn pace(&mut self, events: &mut Vec<Event>) {
        self.waiting.append(events);
        if std::mem::take(&mut self.is_focus_moving) {
            return;
        }
        let mut has_button = false;
        let ends_moment = |event: &Event| {
            let ends = match event {
                // A key's text comes right after it, and is not for the field that the key opens.
                Event::Text(_) => false,
                Event::PointerMoved(_) | Event::Key { pressed: true, .. } if has_button => true,
                _ => self.is_focus_moving,
            };
            has_button |= matches!(event, Event::PointerButton { .. });
            self.is_focus_moving |= !ends && moves_focus(event);
            ends
        };
        let end = self.waiting.iter().position(ends_moment).unwrap_or(self.waiting.len());
        events.extend(self.waiting.drain(..end));
    }
}

fn moves_focus(event: &Event) -> bool {
    match event {
        Event::Key { key: Key::O | Key::S | Key::E | Key::P | Key::Z | Key::Y, pressed: true, modifiers, .. } => {
            modifiers.command
        }
        Event::Key { key, pressed: true, .. } => [Key::Slash, Key::Enter, Key::Escape].contains(key),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use egui::{Modifiers, PointerButton, Pos2};

    use super::*;

    #[test]
    fn click_and_new_field_each_get_a_round_before_what_follows() {
        let modifiers = Modifiers::NONE;
        let moved = || Event::PointerMoved(Pos2::ZERO);
        let button =
            |pressed| Event::PointerButton { pos: Pos2::ZERO, button: PointerButton::Primary, pressed, modifiers };
        let key = |key| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
        let text = |text: &str| Event::Text(text.into());
        let rounds = [
            vec![moved(), button(true), button(false)],
            vec![moved(), moved(), key(Key::Slash), text("/")],
            vec![],
            vec![key(Key::X), text("x")],
        ];
        let mut backlog = Backlog::default();
        let mut events = rounds.concat();
        for round in rounds {
            backlog.pace(&mut events);
            assert_eq!(std::mem::take(&mut events), round);
        }
        assert!(!backlog.is_busy());
    }
}
