//! The real window, on a display server of each test's own, under the validation layer.

mod desktop;
mod library;
mod process;
mod work;

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use gigacube::glam::DVec3;
use gigacube::scene::{Measurement, Section};

pub use self::desktop::start_x_server;
use self::desktop::{COLORS, Desktop, SIZE, Shot};
use self::process::Process;
use crate::support::program::{Folder, assert_fails};

const PANEL_WIDTH: u32 = 300;
/// Three blocks in a row along X, in `COLORS`, at map coordinates.
const PIT: &str = "x,y,z,dx,dy,dz,r,g,b,grade,rock\n\
    512005.125,7000005.001,5,10,10,10,250,10,10,0.5,it's air\n\
    512015.125,7000005.001,5,10,10,10,10,250,10,2.25,ore\n\
    512025.125,7000005.001,5,10,10,10,10,10,250,7,$(waste)\n";
const FLAT: &str = "pit.csv --size 480x400 --flat --view front --ortho 50";

fn open(arguments: &str) -> Desktop {
    Desktop::start(Folder::new().with("pit.csv", PIT), arguments, 1).showing("pit.csv")
}

impl Desktop {
    /// Has a shell run a copied command, and gives the picture that it writes and the file's name.
    fn rendered_by(&self, command: &str) -> (Shot, String) {
        let line = command.replacen("gigacube", "\"$0\"", 1);
        let mut shell = Command::new("sh");
        shell.args(["-c", &line, env!("CARGO_BIN_EXE_gigacube")]).current_dir(self.folder.path(""));
        Process::start(&mut shell, &self.folder, "shell").ends_with(0);
        let name = command.rsplit(' ').next().unwrap();
        let (size, pixels) = self.folder.picture(name);
        (Shot { size, pixels }, name.into())
    }

    /// Waits until the window shows `picture`. Its legend is blended by other arithmetic, which may round otherwise.
    #[track_caller]
    fn comes_to(&mut self, picture: &Shot) {
        self.until("the rendered picture", |screen| {
            let shown = screen.shot([0, 0], picture.size).pixels.into_flattened();
            shown.iter().zip(picture.pixels.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 3).then_some(())
        });
    }
}

#[test]
fn filter_and_slab_hide_blocks_and_a_click_gives_the_row() {
    let mut desktop = open(FLAT);
    let [_, _, Some([x, y])] = desktop.shows(COLORS, [true; 3]) else { unreachable!() };
    let answer = desktop.answer_to(&format!("mousemove {x} {y} click 1"));
    let expected = "row 2; x = 512025.125; y = 7000005.001; z = 5; size = 10 × 10 × 10; colour = #0a0afa; grade = 7; rock = $(waste)";
    assert!(answer.ends_with(expected), "{answer}");
    desktop.act("key Escape");

    // Typed without a pause, though its letters are also shortcuts.
    desktop.act("type --delay 0 --args 1 /grade=1.. key Return");
    desktop.shows(COLORS, [false, true, true]);
    desktop.act("key x");
    desktop.shows(COLORS, [false, true, false]);
    desktop.act("key Page_Up");
    desktop.shows(COLORS, [false, false, true]);
    desktop.quit();
}

#[test]
fn drawn_line_gives_a_section_that_steps_and_is_measured() {
    let mut desktop = open("pit.csv --size 480x400 --flat --view top");
    let [_, Some([x, y]), _] = desktop.shows(COLORS, [true; 3]) else { unreachable!() };
    desktop.act(&format!("key l mousemove {x} {} mousedown 1 mousemove {x} {} mouseup 1", y + 90, y - 90));
    desktop.shows(COLORS, [false, true, false]);
    desktop.act("key Page_Up");
    desktop.shows(COLORS, [false, false, true]);

    desktop.act("key m mousemove 240 100 click 1 mousemove 240 300 click 1");
    // A click takes effect some frames later, when its pick has come back.
    let command =
        std::iter::repeat_with(|| desktop.answer_to("key c")).take(50).find(|line| line.contains("--measure"));
    let words = shlex::split(&command.unwrap()).unwrap();
    let value = |flag: &str| words.iter().skip_while(|word| *word != flag).nth(1).unwrap();
    let section: Section = value("--section").parse().unwrap();
    assert!((section.plane.point.x - 512_025.125).abs() < 0.2 && section.plane.normal == DVec3::X, "{section}");
    // The block is 10 high, and fills 92% of 400 pixels.
    let measured: Measurement = value("--measure").parse().unwrap();
    assert!((measured.height() + 200.0 / 36.8).abs() < 0.05 && measured.level_distance() < 0.05, "{measured}");
    assert!((measured.from.x - section.plane.point.x).abs() < 0.02, "{measured}");
    desktop.quit();
}

#[test]
fn tick_box_hides_a_category_and_a_slider_moves_a_face_of_the_clip_box() {
    const CATEGORIES: [[u8; 3]; 3] = [[0x7b, 0x4f, 0xd9], [0xd6, 0x33, 0x9f], [0x9c, 0x75, 0x5f]];
    const X_TRACK: [u8; 3] = [0xf2, 0x6d, 0x6d];
    let table = PIT.replace("it's air", "air").replace("$(waste)", "waste");
    let arguments =
        "pit.csv --size 480x900 --flat --view front --ortho 110 --color-by rock --target 512015,7000005,-25";
    let mut desktop = Desktop::start(Folder::new().with("pit.csv", table), arguments, 1).showing("pit.csv");
    desktop.shows(CATEGORIES, [true; 3]);
    let in_panel = |desktop: &mut Desktop, color| {
        let [x, y] = desktop.until("a widget", |screen| screen.shot([SIZE[0], 0], [PANEL_WIDTH, 900]).find(color));
        [SIZE[0] + x, y]
    };
    // Measuring brings the page that has the clip box, and typing a filter the one that has the categories.
    desktop.act("key m key Escape");
    let [_, y] = in_panel(&mut desktop, X_TRACK);
    let right_end = SIZE[0] + PANEL_WIDTH - 20;
    let two_thirds = SIZE[0] + PANEL_WIDTH * 2 / 3;
    desktop.act(&format!("mousemove {right_end} {y} mousedown 1 mousemove {two_thirds} {y}"));
    desktop.shows(CATEGORIES, [true, true, false]);
    desktop.act("mouseup 1 key slash key Escape");

    let [swatch, y] = in_panel(&mut desktop, CATEGORIES[0]);
    desktop.click([swatch + 22, y]);
    desktop.shows(CATEGORIES, [false, true, false]);
    desktop.quit();
}

#[test]
fn copied_command_and_screenshot_give_the_windows_picture_after_dragging_and_resizing() {
    let filters = r#"--filter "rock!=it's air" --layer '0:filter=rock=ore,$(waste)'"#;
    let mut desktop = open(&format!("view pit.csv --size 480x400 --samples 3 --color-by grade {filters}"));
    let (before, first_name) = {
        let command = desktop.answer_to("key c");
        desktop.rendered_by(&command)
    };
    assert_eq!(before.size, SIZE);
    let first_file = fs::read(desktop.folder.path(&first_name)).unwrap();

    // Only once the click that ends them is answered have the drags been carried out.
    desktop.act("key n windowsize --sync WINDOW 517 333");
    desktop.until("the panel gone", |screen| screen.shot([500, 300], [17, 33]).find(before.pixels[0]));
    desktop.act(
        "mousemove 258 166 click 4 mousedown 1 mousemove 300 190 mouseup 1 mousedown 3 mousemove 290 170 mouseup 3",
    );
    desktop.answer_to("mousemove 260 160 click 1");
    let command = desktop.answer_to("key Escape key c");
    desktop.clipboard_gets(&command);
    let (after, _) = desktop.rendered_by(&command);
    assert_eq!(after.size, [517, 333]);
    desktop.comes_to(&after);
    let eye = |command: &str| command.split(' ').skip_while(|word| *word != "--eye").nth(1).unwrap().to_owned();
    assert_ne!(eye(&command), eye(&desktop.viewer.lines()[0]));

    let saved = desktop.answer_to("key p");
    assert!(saved.ends_with("pit-003.png"), "{saved}");
    assert!(desktop.folder.picture("pit-003.png").1 == after.pixels);
    assert!(fs::read(desktop.folder.path(&first_name)).unwrap() == first_file);
    desktop.quit();
}

#[test]
fn rewritten_file_reloads_in_place_and_a_broken_one_leaves_the_scene() {
    let mut desktop = open("pit.csv --size 480x400 --flat --view front --filter grade=1..");
    let places = desktop.shows(COLORS, [false, true, true]);
    // A block far off would move the others if the camera framed the scene again.
    let repainted = [COLORS[0], [200, 200, 10], COLORS[2]];
    let changed = PIT.replace("10,250,10", "200,200,10") + "513005.125,7000005.001,5,10,10,10,9,9,9,3,ore\n";
    fs::write(desktop.folder.path("pit.csv"), &changed).unwrap();
    assert_eq!(desktop.shows(repainted, [false, true, true]), places);

    fs::write(desktop.folder.path("pit.csv"), &PIT[..PIT.len() - 45]).unwrap();
    desktop.viewer.wait_for("the error", |viewer| viewer.errors().contains("error: pit.csv, line 4").then_some(()));
    const ERROR_RED: [u8; 3] = [0xff, 0x84, 0x7c];
    desktop.until("the error's card", |screen| screen.shot([0, 0], SIZE).find(ERROR_RED));
    desktop.shows(repainted, [false, true, true]);

    fs::write(desktop.folder.path("saved.tmp"), PIT).unwrap();
    fs::rename(desktop.folder.path("saved.tmp"), desktop.folder.path("pit.csv")).unwrap();
    desktop.until("the first file again, and no error", |screen| {
        let shot = screen.shot([0, 0], SIZE);
        (COLORS.map(|color| shot.find(color)) == places && shot.find(ERROR_RED).is_none()).then_some(())
    });
    desktop.quit();
}

#[test]
fn dropped_or_typed_file_opens() {
    let mut desktop = open(FLAT);
    let green_alone: Vec<&str> = PIT.lines().step_by(2).collect();
    fs::write(desktop.folder.path("one block.csv"), green_alone.join("\n")).unwrap();
    desktop.drop_file("one block.csv");
    desktop = desktop.showing("one block.csv");
    desktop.shows(COLORS, [false, true, false]);
    desktop.act("key ctrl+o type --args 1 pit.csv key Return");
    desktop = desktop.showing("pit.csv");
    desktop.shows(COLORS, [true; 3]);
    desktop.quit();
}

#[test]
fn added_file_keeps_its_own_reading_in_the_window_and_in_the_copied_command() {
    let folder = Folder::new().with("pit.csv", PIT).with("samples.csv", "x,y,z\n512015,7000005,40\n");
    let arguments = "samples.csv --box-size 12 --size 480x400 --flat --ortho 100 --eye 512015,6999000,20 --target 512015,7000005,20";
    let mut desktop = Desktop::start(folder, arguments, 1).showing("samples.csv");
    desktop.act("key ctrl+o type --args 1 pit.csv key shift+Return");
    desktop = desktop.showing("samples.csv, pit.csv");
    let [_, _, Some([x, y])] = desktop.shows(COLORS, [true; 3]) else { unreachable!() };
    // The sample comes first, since the card of a picked item covers it.
    assert!(desktop.answer_to("mousemove 240 120 click 1").contains("size = 12 × 12 × 12"));
    assert!(desktop.answer_to(&format!("mousemove {x} {y} click 1")).contains("size = 10 × 10 × 10"));
    let command = desktop.answer_to("key Escape key n key c");
    let (picture, _) = desktop.rendered_by(&command);
    desktop.comes_to(&picture);
    desktop.quit();
}

#[test]
fn category_filter_outlasts_a_half_written_file_and_its_name_survives_the_copied_command() {
    let whole = PIT.replace("rock", "\"rock\ntype\"");
    let arguments = format!("{FLAT} --filter 'rock\ntype!=$(waste)'");
    let mut desktop = Desktop::start(Folder::new().with("pit.csv", &whole), &arguments, 1).showing("pit.csv");
    desktop.shows(COLORS, [true, true, false]);
    fs::write(desktop.folder.path("pit.csv"), &whole[..whole.find("512015").unwrap()]).unwrap();
    desktop.shows(COLORS, [true, false, false]);
    fs::write(desktop.folder.path("pit.csv"), &whole).unwrap();
    desktop.shows(COLORS, [true, true, false]);
    let command = desktop.answer_to("key n key c");
    let (picture, _) = desktop.rendered_by(&command);
    desktop.comes_to(&picture);
    desktop.quit();
}

#[test]
fn window_survives_a_hundred_resizes_and_being_hidden_and_then_sleeps() {
    let mut desktop = open("pit.csv --size 480x400 --samples 2 --background 102030");
    desktop.act("key n");
    let mut random = fastrand::Rng::with_seed(7);
    for round in 1..=100 {
        // Half of the sizes are gone again before they can be drawn, which leaves the swapchain out of date.
        let [width, height] = [100 + 3 * round, random.u32(100..200)];
        let passing = if round % 2 == 0 { "windowsize WINDOW 1 1" } else { "" };
        desktop.act(&format!("{passing} windowsize WINDOW {width} {height}"));
        let corner = |screen: &desktop::Screen| screen.shot([width - 1, height - 1], [1, 1]).pixels[0];
        desktop.until("the new corner drawn", |screen| (corner(screen) == [0x10, 0x20, 0x30]).then_some(()));
    }
    desktop
        .act("windowunmap --sync WINDOW windowsize WINDOW 321 234 windowmap --sync WINDOW windowfocus --sync WINDOW");
    desktop.until("the last size", |screen| screen.shot([311, 224], [10, 10]).find([0x10, 0x20, 0x30]));
    let command = desktop.answer_to("key c");
    let (picture, _) = desktop.rendered_by(&command);
    assert_eq!(picture.size, [321, 234]);
    desktop.comes_to(&picture);

    // Every thread's count of the times that it has run stands still.
    let threads = format!("/proc/{}/task", desktop.viewer.id());
    let switches = || -> Vec<String> {
        let read = |thread: fs::DirEntry| fs::read_to_string(thread.path().join("status")).unwrap_or_default();
        let status: String = fs::read_dir(&threads).unwrap().flatten().map(read).collect();
        status
            .lines()
            .filter(|line| line.contains("ctxt_switches") || line.starts_with("State"))
            .map(Into::into)
            .collect()
    };
    let mut last = (switches(), Instant::now());
    desktop.viewer.wait_for("a second of sleep", |_| {
        let now = switches();
        if now != last.0 || now.iter().any(|line| line.contains("running")) {
            last = (now, Instant::now());
        }
        (last.1.elapsed() > Duration::from_secs(1)).then_some(())
    });
    desktop.quit();
}

#[test]
fn click_finds_its_block_on_a_high_dpi_screen() {
    let mut desktop = Desktop::start(Folder::new().with("pit.csv", PIT), FLAT, 2).showing("pit.csv");
    let [_, Some([x, y]), _] = desktop.shows(COLORS, [true; 3]) else { unreachable!() };
    assert!(x.abs_diff(SIZE[0] / 2) <= 1 && y.abs_diff(SIZE[1] / 2) <= 1, "{x}, {y}");
    assert!(desktop.answer_to(&format!("mousemove {} {y} click 1", x + 80)).contains("row 2;"));
    desktop.quit();
}

#[test]
fn window_follows_a_change_of_the_screens_scale() {
    let mut desktop = open("pit.csv --size 340x400 --flat --view front --ortho 50");
    let middle_at = |place: [u32; 2]| {
        move |screen: &desktop::Screen| {
            let found = screen.shot([0, 0], place.map(|half| 2 * half)).find(COLORS[1])?;
            (found[0].abs_diff(place[0]) <= 1 && found[1].abs_diff(place[1]) <= 1).then_some(())
        }
    };
    desktop.until("the middle block", middle_at([170, 200]));
    desktop.screen.set_scale(2, Some(desktop.window));
    desktop.screen.confirm_place(desktop.window, [640, 400]);
    desktop.until("the picture at twice the size", middle_at([340, 400]));
    assert!(desktop.answer_to("mousemove 500 400 click 1").contains("row 2;"));
    assert!(desktop.answer_to("key c").contains("--size 680x800"));
    desktop.quit();
}

#[test]
fn viewer_draws_under_wayland() {
    let folder = Folder::new().with("pit.csv", PIT);
    let mut weston = Command::new("weston");
    // Weston 10's pixman renderer can crash when a client grows its pool of buffers, as a title bar does.
    weston.args("--no-config --backend=headless-backend.so --use-gl --idle-time=0 --debug".split(' '));
    weston.args(["--socket=display", "--width=900", "--height=600"]).env("XDG_RUNTIME_DIR", folder.path(""));
    let mut weston = Process::start(&mut weston, &folder, "weston");
    weston.wait_for("its socket", |_| std::os::unix::net::UnixStream::connect(folder.path("display")).ok());
    let client = |mut command: Command, name| {
        command.env("WAYLAND_DISPLAY", folder.path("display")).env("XDG_RUNTIME_DIR", folder.path(""));
        Process::start(command.env_remove("DISPLAY").current_dir(folder.path("")), &folder, name)
    };
    client(folder.command(&format!("{FLAT} --frames 3 --validation")), "counted").ends_with(0);

    client(folder.command(&format!("{FLAT} --validation")), "viewer").wait_for("the blocks on the screen", |_| {
        client(Command::new("weston-screenshooter"), "screenshooter").ends_with(0);
        let name = folder.names().into_iter().find(|name| name.ends_with(".png")).unwrap();
        let (size, pixels) = folder.picture(&name);
        fs::remove_file(folder.path(&name)).unwrap();
        let shot = Shot { size, pixels };
        COLORS.iter().all(|&color| shot.find(color).is_some()).then_some(())
    });
}

#[test]
fn capture_holds_a_frame_of_the_scene_and_its_way_to_the_window() {
    let mut desktop =
        Desktop::start(Folder::new().with("pit.csv", PIT), &format!("{FLAT} --frames 1 --capture a.rdc"), 1);
    desktop.viewer.ends_with(0);
    let events = crate::capture::replay(&desktop.folder, "a.rdc")["events"].to_string();
    assert!(events.contains("cull boxes") && events.contains("compose"), "{events}");
}

#[test]
fn bad_input_or_no_display_ends_in_one_error() {
    let mut desktop = Desktop::start(Folder::new().with("cut.vox", b"VOX \x96\0\0\0MAIN\0\0"), "cut.vox", 1);
    desktop.viewer.ends_with(1);
    let errors = desktop.viewer.errors();
    assert!(errors.starts_with("error: cut.vox") && errors.matches("error:").count() == 1, "{errors}");

    let mut command = desktop.folder.command("demo:cloud:10");
    assert_fails(command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"), 1, "gigacube render");
}
