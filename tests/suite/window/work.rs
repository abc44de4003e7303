//! Undo, saved and restored sessions, and the questions that opening asks.

use std::fs;

use super::desktop::{COLORS, Desktop, SIZE};
use super::{FLAT, PIT, open};
use crate::support::program::Folder;

/// The colour of the text that says what is wrong or has gone.
const WARNING: [u8; 3] = [0xf2, 0xc1, 0x66];

impl Desktop {
    /// Quits, and starts the viewer again in the same folder, once `meanwhile` has had its way with that.
    fn again(mut self, meanwhile: impl FnOnce(&Folder), arguments: &str) -> Self {
        self.act("key ctrl+q");
        self.viewer.ends_with(0);
        meanwhile(&self.folder);
        Self::start(self.folder, arguments, 1)
    }
}

#[test]
fn changes_are_undone_redone_saved_and_restored() {
    let mut desktop = open(FLAT);
    desktop.shows(COLORS, [true; 3]);
    desktop.act("type --args 1 /grade=1.. key Return");
    let places = desktop.shows(COLORS, [false, true, true]);
    desktop.act("key x");
    desktop.shows(COLORS, [false, true, false]);
    desktop.act("key ctrl+z key ctrl+z");
    desktop.shows(COLORS, [true; 3]);
    desktop.act("key ctrl+y");
    desktop.shows(COLORS, [false, true, true]);
    assert!(desktop.answer_to("key ctrl+s key Return").ends_with("pit.gigacube"));
    desktop.folder.run("render pit.gigacube -o saved.png");
    let (size, pixels) = desktop.folder.picture("saved.png");
    assert_eq!(COLORS.map(|color| super::Shot { size, pixels: pixels.clone() }.find(color)), places);

    // What is done after saving is not in that file, and is not lost.
    desktop.act("key x");
    desktop.shows(COLORS, [false, true, false]);
    let saved = fs::read(desktop.folder.path("pit.gigacube")).unwrap();
    let mut desktop = desktop.again(|_| {}, "--restore").showing("pit.csv");
    assert_eq!(desktop.shows(COLORS, [false, true, false])[1], places[1]);
    assert!(fs::read(desktop.folder.path("pit.gigacube")).unwrap() == saved);

    let rename = |folder: &Folder| fs::rename(folder.path("pit.csv"), folder.path("moved.csv")).unwrap();
    let mut desktop = desktop.again(rename, "pit.gigacube").showing("pit.csv");
    desktop.until("the warning", |screen| screen.shot([0, 0], SIZE).find(WARNING));
    fs::rename(desktop.folder.path("moved.csv"), desktop.folder.path("pit.csv")).unwrap();
    desktop.act("key F5");
    assert_eq!(desktop.shows(COLORS, [false, true, true]), places);
    desktop.quit();
}

#[test]
fn ambiguous_columns_are_asked_about() {
    let folder = Folder::new().with("pit.csv", PIT.replacen("x,y,z", "first,second,third", 1));
    let mut desktop = Desktop::start(folder, "pit.csv --size 640x400 --flat --view front --ortho 100", 1);
    desktop.window = desktop.until("the window", |screen| screen.window_called("gigacube"));
    desktop.until("the question", |screen| screen.shot([0, 0], SIZE).find(WARNING));
    desktop.act("windowfocus --sync WINDOW key Return");
    desktop.shows(COLORS, [true; 3]);
    assert!(desktop.answer_to("key c").contains("first,second,third"));
    desktop.quit();
}
