//! Undo, saved and restored sessions, exports, lists of cameras, and what opening shows and asks.

use std::fs;
use std::process::Command;

use super::desktop::{COLORS, Desktop, SIZE};
use super::{FLAT, PIT, open};
use crate::support::program::Folder;

/// The colour of the text that says what is wrong or has gone.
const WARNING: [u8; 3] = [0xf2, 0xc1, 0x66];
const CARD: [u8; 3] = [0x25, 0x29, 0x31];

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

#[test]
fn large_table_shows_before_it_is_read_and_ends_as_it_is_rendered() {
    let padding = "_".repeat(1100);
    let row = |n: usize| {
        let [red, green, blue] = COLORS[n / 1600 * 3 / 40];
        format!("{},{},{},{red},{green},{blue},{padding}\n", n / 1600, n / 40 % 40, n % 40)
    };
    let table = "x,y,z,r,g,b,note\n".to_owned() + &(0..64_000).map(row).collect::<String>();
    let beside = "x,y,z,dx,dy,dz\n50,0,0,9,9,9\n";
    let folder = Folder::new().with("large.csv", table).with("beside.csv", beside);
    // Nothing after the pipe can be read until it is written to.
    assert!(Command::new("mkfifo").arg(folder.path("pipe.csv")).status().unwrap().success());
    let options = "large.csv --size 480x400 --flat --view front --own-colors";
    let mut desktop = Desktop::start(folder, &format!("pipe.csv {options}"), 1);
    let [_, Some(green), _] = desktop.shows(COLORS, [true; 3]) else { unreachable!() };
    desktop.click(green);

    fs::write(desktop.folder.path("pipe.csv"), beside).unwrap();
    let mut desktop = desktop.showing("pipe.csv, large.csv");
    desktop.folder.run(&format!("render beside.csv {options} -o whole.png"));
    let (size, pixels) = desktop.folder.picture("whole.png");
    let whole = super::Shot { size, pixels };
    let above_the_marker = [SIZE[0], 300];
    desktop.until("the whole", |screen| {
        whole.pixels.starts_with(&screen.shot([0, 0], above_the_marker).pixels).then_some(())
    });
    assert!(desktop.viewer.lines().is_empty(), "a sample's item was picked");
    desktop.quit();
}

#[test]
fn list_of_cameras_is_looked_through_and_filmed_and_what_passes_is_exported() {
    let cameras = r#"{"size": [40, 30], "ortho": 4, "cameras": [
        {"eye": [512025, 6999000, 5], "target": [512025, 7000005, 5]},
        {"eye": [512005, 6999000, 5], "target": [512005, 7000005, 5]}]}"#;
    let folder = Folder::new().with("pit.csv", PIT).with("poses.json", cameras);
    let mut desktop =
        Desktop::start(folder, "pit.csv --size 640x600 --flat --filter grade!=2.25", 1).showing("pit.csv");
    assert!(desktop.answer_to("key ctrl+e key Return").ends_with("pit-export.csv"));
    let exported = fs::read_to_string(desktop.folder.path("pit-export.csv")).unwrap();
    assert_eq!(exported.lines().map(|line| &line[..6]).collect::<Vec<_>>(), ["x,y,z,", "512005", "512025"]);

    desktop.drop_file("poses.json");
    desktop.shows(COLORS, [false, false, true]);
    let [figure, next, film] = [[891, 85], [700, 532], [865, 504]];
    desktop.click(figure);
    desktop.click(next);
    desktop.shows(COLORS, [true, false, false]);
    desktop.click(film);
    desktop.until("the card", |screen| screen.shot([0, 0], SIZE).find(CARD));
    assert!(desktop.answer_to("key Return").ends_with("pit-001.png"));
    for (name, color) in [("pit-000.png", COLORS[2]), ("pit-001.png", COLORS[0])] {
        assert_eq!(desktop.folder.picture(name), ([40, 30], vec![color; 1200]));
    }
    desktop.quit();
}

#[test]
fn sums_follow_a_file_that_changes() {
    let mut desktop = open("pit.csv --size 640x700 --flat");
    let [numbers, go_to_greatest] = [[822, 85], [855, 604]];
    desktop.click(numbers);
    for (table, greatest) in [(PIT.to_owned(), "2"), (PIT.replace(",0.5,", ",9.5,"), "0")] {
        fs::write(desktop.folder.path("pit.csv"), table).unwrap();
        // The button waits for the sums.
        let commands = std::iter::repeat_with(|| {
            desktop.click(go_to_greatest);
            desktop.answer_to("key c")
        });
        let is_found = |command: String| {
            let highlight = command.split(' ').skip_while(|word| *word != "--highlight").nth(1);
            highlight.is_some_and(|item| item.trim_end_matches('\'').ends_with(greatest))
        };
        assert!(commands.take(100).any(is_found), "the greatest never was row {greatest}");
    }
    desktop.quit();
}
