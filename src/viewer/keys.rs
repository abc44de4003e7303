//! The keys: one table, from which both their effects and the list of controls come.

use std::collections::HashSet;

use egui::{Event, Key};
use glam::DVec3;

use crate::scene::StandardView;

/// What a key or a button asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    FrameAll,
    View(StandardView),
    /// Look from this direction.
    ViewFrom(DVec3),
    Orthographic,
    /// Turn the slab across this axis on or off.
    Slab(usize),
    /// Step the slab or, with none, the section.
    StepSlab(i32),
    DrawSection,
    /// Put a section across this axis.
    SectionAcross(usize),
    Measure,
    TypeFilter,
    Dismiss,
    Pause,
    /// Ask for a file.
    Ask(Errand),
    /// Ask how this input is to be read.
    Reread(usize),
    /// Take away a layer, which is counted within its input.
    Remove {
        input: usize,
        layer: usize,
    },
    Save,
    Undo,
    Redo,
    Reload,
    Screenshot,
    CopyCommand,
    Capture,
    Panel,
    Fullscreen,
    Help,
    Quit,
}

/// What a file is asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Errand {
    Open,
    /// To stand for the file of this input.
    Find(usize),
    /// To read a list of cameras from.
    Cameras,
    /// To save the session in.
    Session,
    /// To write what passes of the current layer to.
    Export,
    Film(Footage),
}

/// What is written by filming.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Footage {
    Picture,
    Turntable,
    Sweep,
    /// A picture for each camera of the list.
    Cameras,
}

/// A line of the list of controls: what to press, what it does, and the keys that it stands for.
pub struct Control(pub &'static str, pub &'static str, pub &'static [(Key, Action)]);

pub const CONTROLS: &[(&str, &[Control])] = &[
    (
        "Move",
        &[
            Control("Drag", "Orbit about the point under the cursor", &[]),
            Control("Right or Shift drag", "Pan", &[]),
            Control("Wheel", "Zoom toward the cursor", &[]),
            Control("Double click", "Centre on a point", &[]),
            Control("W A S D, Q E", "Fly, down and up. Shift is faster", &[]),
            Control("Ctrl drag", "Look around", &[]),
            Control("F", "Frame all", &[(Key::F, Action::FrameAll), (Key::Home, Action::FrameAll)]),
            Control(
                "1 2 3 4",
                "Top, front, side, corner",
                &[
                    (Key::Num1, Action::View(StandardView::Top)),
                    (Key::Num2, Action::View(StandardView::Front)),
                    (Key::Num3, Action::View(StandardView::Side)),
                    (Key::Num4, Action::View(StandardView::Iso)),
                ],
            ),
            Control("O", "Orthographic", &[(Key::O, Action::Orthographic)]),
        ],
    ),
    (
        "Explore",
        &[
            Control("Click", "Show an item's values", &[]),
            Control("/", "Type a filter", &[(Key::Slash, Action::TypeFilter)]),
            Control(
                "X Y Z",
                "Slab across an axis",
                &[(Key::X, Action::Slab(0)), (Key::Y, Action::Slab(1)), (Key::Z, Action::Slab(2))],
            ),
            Control("L", "Draw a section's line on the plan", &[(Key::L, Action::DrawSection)]),
            Control("5", "Look squarely at the section", &[(Key::Num5, Action::View(StandardView::Section))]),
            Control(
                "Page Up, Page Down",
                "Step the slab or section; also . and ,",
                &[
                    (Key::PageUp, Action::StepSlab(1)),
                    (Key::PageDown, Action::StepSlab(-1)),
                    (Key::Period, Action::StepSlab(1)),
                    (Key::Comma, Action::StepSlab(-1)),
                ],
            ),
            Control("M", "Measure between two points", &[(Key::M, Action::Measure)]),
            Control("Space", "Pause an animation", &[(Key::Space, Action::Pause)]),
            Control("Esc", "Close, or deselect", &[(Key::Escape, Action::Dismiss)]),
        ],
    ),
    (
        "Files and window",
        &[
            Control("Ctrl O", "Open; or drop files on the window", &[]),
            Control("Ctrl S", "Save the session; with Shift, as another file", &[]),
            Control("Ctrl E", "Export what passes the filters", &[]),
            Control("Ctrl Z, Ctrl Y", "Undo, redo", &[]),
            Control("F5", "Read the files again", &[(Key::F5, Action::Reload)]),
            Control("P", "Save a picture; with Ctrl, of any size", &[(Key::P, Action::Screenshot)]),
            Control("C", "Copy as command", &[(Key::C, Action::CopyCommand)]),
            Control("F9", "Capture a frame for RenderDoc", &[(Key::F9, Action::Capture)]),
            Control("N", "Hide the panel", &[(Key::N, Action::Panel)]),
            Control("F11", "Full screen", &[(Key::F11, Action::Fullscreen)]),
            Control(
                "H",
                "This list",
                &[(Key::H, Action::Help), (Key::F1, Action::Help), (Key::Questionmark, Action::Help)],
            ),
            Control("Ctrl Q", "Quit", &[]),
        ],
    ),
];

/// `text` with the keys that it names as this system's keyboards label them. egui takes Cmd for Ctrl on a Mac.
pub fn as_labelled(text: &str) -> String {
    if cfg!(target_os = "macos") { text.replace("Ctrl", "Cmd") } else { text.into() }
}

/// Each key's action with Ctrl, and with Shift as well.
const WITH_CONTROL: [(Key, [Action; 2]); 7] = [
    (Key::O, [Action::Ask(Errand::Open); 2]),
    (Key::S, [Action::Save, Action::Ask(Errand::Session)]),
    (Key::E, [Action::Ask(Errand::Export); 2]),
    (Key::P, [Action::Ask(Errand::Film(Footage::Picture)); 2]),
    (Key::Z, [Action::Undo, Action::Redo]),
    (Key::Y, [Action::Redo; 2]),
    (Key::Q, [Action::Quit; 2]),
];

/// Right, up and forward for each key, by its place on the keyboard whatever the layout.
const FLIGHT: [(Key, DVec3); 6] = [
    (Key::D, DVec3::X),
    (Key::A, DVec3::NEG_X),
    (Key::E, DVec3::Y),
    (Key::Q, DVec3::NEG_Y),
    (Key::W, DVec3::Z),
    (Key::S, DVec3::NEG_Z),
];

#[derive(Default)]
pub struct Keyboard {
    held: HashSet<Key>,
}

impl Keyboard {
    /// The action of `event`, if any. While a text field `is_typing`, keys are its own.
    pub fn read(&mut self, event: &Event, is_typing: bool) -> Option<Action> {
        let find = |keys: &[(Key, Action)], key| keys.iter().find(|bound| bound.0 == key).map(|bound| bound.1);
        match *event {
            Event::WindowFocused(false) => self.held.clear(),
            Event::Key { physical_key: Some(place), pressed: false, .. } => drop(self.held.remove(&place)),
            Event::Key { key, pressed: true, modifiers, .. } if modifiers.command => {
                // A Mac reports no release of a key while Cmd is down.
                self.held.clear();
                let action = WITH_CONTROL.iter().find(|bound| bound.0 == key)?.1[usize::from(modifiers.shift)];
                // A field undoes its own typing.
                return Some(action).filter(|action| !(is_typing && matches!(action, Action::Undo | Action::Redo)));
            }
            _ if is_typing && !matches!(event, Event::Key { key: Key::Escape, .. }) => {}
            Event::Key { physical_key: Some(place), .. } if FLIGHT.iter().any(|way| way.0 == place) => {
                self.held.insert(place);
            }
            Event::Key { key, pressed: true, repeat, modifiers, .. } if !modifiers.alt => {
                let action = CONTROLS.iter().flat_map(|group| group.1).find_map(|control| find(control.2, key));
                return action.filter(|action| !repeat || matches!(action, Action::StepSlab(_)));
            }
            _ => {}
        }
        None
    }

    /// Where the held keys fly: right, up and forward.
    pub fn flight(&self) -> DVec3 {
        FLIGHT.iter().filter(|way| self.held.contains(&way.0)).map(|way| way.1).sum::<DVec3>().normalize_or_zero()
    }
}

#[cfg(test)]
mod tests {
    use egui::Modifiers;

    use super::*;

    fn key(key: Key, place: Key, pressed: bool) -> Event {
        Event::Key { key, physical_key: Some(place), pressed, repeat: false, modifiers: Modifiers::NONE }
    }

    #[test]
    fn keys_act_unless_a_field_is_being_typed_in() {
        let mut keyboard = Keyboard::default();
        assert_eq!(keyboard.read(&key(Key::X, Key::X, true), false), Some(Action::Slab(0)));
        assert_eq!(keyboard.read(&key(Key::X, Key::X, true), true), None);
        keyboard.read(&key(Key::W, Key::W, true), true);
        assert_eq!(keyboard.flight(), DVec3::ZERO);
    }

    #[test]
    fn flight_goes_by_a_keys_place_and_stops_with_the_focus() {
        let mut keyboard = Keyboard::default();
        assert_eq!(keyboard.read(&key(Key::Z, Key::W, true), false), None);
        assert_eq!(keyboard.flight(), DVec3::Z);
        keyboard.read(&Event::WindowFocused(false), false);
        assert_eq!(keyboard.flight(), DVec3::ZERO);
    }
}
