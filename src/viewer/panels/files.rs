//! The card that asks for a file to open or to write: typed, from the recent ones, or from the system's own dialog.

use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use egui::{Button, DragValue, Event, Key, RichText, ScrollArea, TextEdit, Ui};
use indicatif::HumanDuration;

use super::theme;
use crate::session::{Demo, Movie, Recent, Session, Source};
use crate::viewer::film::Order;
use crate::viewer::keys::{Errand, Footage};
use crate::viewer::opening::typed_path;
use crate::viewer::saving;
use crate::viewer::state::State;
use crate::viewer::work::Earlier;

const WIDTH: f32 = 440.0;
/// How many recent files, and how many earlier sessions, are listed.
const LISTED: usize = 5;
/// How often the system's dialog is asked whether it has closed.
const POLL: Duration = Duration::from_millis(100);
/// A dialog that gives nothing sooner than this was never shown.
const QUICKEST_USER: Duration = Duration::from_millis(400);
/// The widths in pixels that are offered at first.
const POSTER_WIDTH: u32 = 3840;
const MOVIE_WIDTH: u32 = 960;
/// Four seconds.
const MOVIE_PICTURES: u32 = 4 * Movie::DEFAULT_RATE;

pub struct FileCard {
    pub errand: Errand,
    typed: String,
    browser: Option<Browser>,
    files: Vec<PathBuf>,
    earlier: Vec<Earlier>,
    width: u32,
    count: u32,
}

/// The system's dialog, on a thread of its own so that the window goes on drawing.
struct Browser {
    thread: JoinHandle<Vec<PathBuf>>,
    since: Instant,
    is_added: bool,
}

impl Errand {
    fn title(self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::Find(_) => "Find the file",
            Self::Session => "Save the session",
            Self::Film(Footage::Picture) => "Save a picture",
            Self::Film(Footage::Turntable) => "Save a turntable",
            Self::Film(Footage::Sweep) => "Save a sweep of the section",
        }
    }

    /// How the name of a file that is written may end.
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Open | Self::Find(_) => &[],
            Self::Session => &[Session::EXTENSION],
            Self::Film(Footage::Picture) => &["png"],
            Self::Film(_) => &["gif", "mp4"],
        }
    }

    /// `path`, with the usual ending if it has none that will do.
    fn named(self, path: PathBuf) -> PathBuf {
        let will_do = |extension: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
        match self.extensions() {
            [usual, ..] if !self.extensions().iter().any(will_do) => path.with_added_extension(usual),
            _ => path,
        }
    }
}

/// The folder of the first file that is open, or else the working folder.
fn home(state: &State) -> PathBuf {
    let mut files = state.work.file.iter().chain(state.session.inputs.iter().flat_map(|input| input.source.paths()));
    let folder = |file: &PathBuf| std::path::absolute(file).ok()?.parent()?.canonicalize().ok();
    let folder = files.find_map(folder).or_else(|| std::env::current_dir().ok()).unwrap_or_default();
    // Windows' canonical form is not one to show.
    folder
        .to_str()
        .and_then(|text| text.strip_prefix(r"\\?\"))
        .filter(|text| text.contains(':'))
        .map_or(folder.clone(), Into::into)
}

impl FileCard {
    pub fn new(errand: Errand, state: &State) -> Self {
        let is_opening = errand == Errand::Open;
        let suggested = || errand.named(home(state).join(saving::stem(&state.session.inputs))).display().to_string();
        Self {
            errand,
            typed: if errand.extensions().is_empty() { String::new() } else { suggested() },
            browser: None,
            files: state.work.recent.iter().filter(|_| is_opening).flat_map(Recent::files).take(LISTED).collect(),
            earlier: if is_opening { state.work.earlier().into_iter().take(LISTED).collect() } else { Vec::new() },
            width: if errand == Errand::Film(Footage::Picture) { POSTER_WIDTH } else { MOVIE_WIDTH },
            count: MOVIE_PICTURES,
        }
    }

    /// Says whether it is done with.
    pub fn show(&mut self, ui: &mut Ui, state: &mut State, height: f32) -> bool {
        let content = |ui: &mut Ui| {
            ui.set_width(WIDTH);
            let is_closed = theme::row(ui, |ui| ui.heading(self.errand.title()), |ui| theme::close_button(ui, "Esc")).1;
            let is_done = ui.add_enabled_ui(self.browser.is_none(), |ui| match self.errand {
                Errand::Open => self.opening(ui, state, height),
                Errand::Find(input) => self.finding(ui, state, input),
                Errand::Session | Errand::Film(_) => self.saving(ui, state),
            });
            is_closed || is_done.inner
        };
        theme::card().show(ui, content).inner || self.hear_browser(ui, state)
    }

    /// Shows the field for a path. If Enter was pressed, says whether that was with Shift.
    fn field(&mut self, ui: &mut Ui, hint: &str) -> Option<bool> {
        let field =
            ui.add(TextEdit::singleline(&mut self.typed).hint_text(hint).margin(5.0).desired_width(f32::INFINITY));
        let is_ours = field.has_focus() || field.lost_focus();
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        let with_shift = |event: &Event| match event {
            Event::Key { key: Key::Enter, pressed: true, modifiers, .. } => Some(modifiers.shift),
            _ => None,
        };
        ui.input(|input| input.events.iter().find_map(with_shift)).filter(|_| is_ours && ui.is_enabled())
    }

    fn opening(&mut self, ui: &mut Ui, state: &mut State, height: f32) -> bool {
        let entered = self.field(ui, "Type a path, choose a file below, or drop files on the window");
        let is_typed = !self.typed.trim().is_empty();
        let names =
            if is_typed { ["Open", "Add to the scene"] } else { ["Choose files…", "Add files to the scene…"] };
        let buttons = |ui: &mut Ui| {
            let is_opened = ui.button(names[0]).on_hover_text("Enter").clicked();
            let is_added = ui.button(names[1]).on_hover_text("Shift Enter").clicked();
            (is_opened || is_added).then_some(is_added)
        };
        match ui.horizontal(buttons).inner.or(entered) {
            Some(is_added) if is_typed => {
                state.open_typed(&self.typed, is_added);
                return true;
            }
            Some(is_added) => self.browse(state, is_added),
            None => {}
        }
        let list = ScrollArea::vertical().max_height(height - 100.0).min_scrolled_height(height - 100.0);
        let chosen = list.show(ui, |ui| self.choices(ui)).inner;
        chosen.map(|source| state.open(vec![source], ui.input(|input| input.modifiers.shift))).is_some()
    }

    fn choices(&self, ui: &mut Ui) -> Option<Source> {
        let mut chosen = None;
        let mut list = |ui: &mut Ui, title: &str, entries: Vec<(String, String, &Path)>| {
            if !entries.is_empty() {
                ui.separator();
                ui.weak(title);
            }
            for (name, remark, path) in entries {
                let remark = RichText::new(remark).small().weak();
                let entry = Button::new(name).right_text(remark).frame_when_inactive(false).truncate();
                if ui.add(entry.min_size([WIDTH - 10.0, 20.0].into())).on_hover_text("With Shift, add it").clicked() {
                    chosen = Some(Source::File(path.into()));
                }
            }
        };
        let name = |path: Option<&Path>| path.and_then(Path::file_name).unwrap_or_default().display().to_string();
        let files = self.files.iter().map(|path| (name(Some(path)), name(path.parent()), path.as_path()));
        list(ui, "Recent files", files.collect());
        let ago = |earlier: &Earlier| format!("{} ago", HumanDuration(earlier.age));
        let sessions = self.earlier.iter().map(|earlier| (earlier.title.clone(), ago(earlier), earlier.path.as_path()));
        list(ui, "Continue where a window was closed", sessions.collect());
        ui.separator();
        ui.weak("Built-in scenes");
        ui.horizontal_wrapped(|ui| {
            for name in Demo::names() {
                if ui.button(name).clicked() {
                    chosen = Source::parse(format!("demo:{name}")).ok();
                }
            }
        });
        chosen
    }

    fn finding(&mut self, ui: &mut Ui, state: &mut State, input: usize) -> bool {
        let Some(source) = state.session.inputs.get(input).map(|input| &input.source) else { return true };
        ui.weak(format!("It was {source}"));
        let is_entered = self.field(ui, "Where it is now").is_some();
        let is_typed = !self.typed.trim().is_empty();
        match ui.button(if is_typed { "Open" } else { "Choose the file…" }).clicked() || is_entered {
            true if is_typed => {
                state.relocate(input, &typed_path(&self.typed));
                return true;
            }
            true => self.browse(state, false),
            false => {}
        }
        false
    }

    fn saving(&mut self, ui: &mut Ui, state: &mut State) -> bool {
        let is_entered = self.field(ui, "A file's path").is_some();
        if let Errand::Film(footage) = self.errand {
            ui.horizontal(|ui| {
                ui.add(DragValue::new(&mut self.width).range(16..=65_535).speed(8));
                ui.label(format!("× {} pixels", self.size(state)[1]));
                if footage != Footage::Picture {
                    ui.add(DragValue::new(&mut self.count).range(2..=10_000).suffix(" pictures"));
                    ui.weak("as .gif or .mp4");
                }
            });
        }
        let path = self.errand.named(typed_path(&self.typed));
        let is_taken = path.exists();
        let buttons = |ui: &mut Ui| {
            let is_saved = ui.button(if is_taken { "Replace" } else { "Save" }).clicked();
            let is_browsed = ui.button("Choose a place…").clicked();
            if is_taken {
                ui.colored_label(theme::warning(), "That file exists");
            }
            [is_saved, is_browsed]
        };
        let [is_saved, is_browsed] = ui.horizontal(buttons).inner;
        if is_browsed {
            self.browse(state, false);
        }
        // Only a click replaces a file.
        (is_saved || (is_entered && !is_taken)) && !self.typed.trim().is_empty() && self.save(state, path)
    }

    /// The size of what is filmed, which has the shape of the window's picture.
    fn size(&self, state: &State) -> [u32; 2] {
        let [width, height] = state.navigator.size.map(f64::from);
        [self.width, ((f64::from(self.width) * height / width).round() as u32).max(1)]
    }

    /// Says whether that is done, or under way.
    fn save(&self, state: &mut State, path: PathBuf) -> bool {
        if let Errand::Film(footage) = self.errand {
            state.order = Some(Order { footage, path, size: self.size(state), count: self.count });
            return true;
        }
        state.save_session(path).map_err(|error| state.notices.fail(error)).is_ok()
    }

    fn browse(&mut self, state: &mut State, is_added: bool) {
        let errand = self.errand;
        let folder = home(state);
        let name = typed_path(&self.typed).file_name().unwrap_or_default().display().to_string();
        let ask = move || {
            let dialog = rfd::FileDialog::new().set_title(errand.title()).set_directory(folder);
            match errand {
                Errand::Open => dialog.pick_files().unwrap_or_default(),
                Errand::Find(_) => dialog.pick_file().into_iter().collect(),
                _ => {
                    let dialog = dialog.add_filter(errand.extensions().join(", "), errand.extensions());
                    dialog.set_file_name(name).save_file().into_iter().collect()
                }
            }
        };
        let thread = thread::Builder::new().name("file dialog".into()).spawn(ask);
        self.browser = thread.ok().map(|thread| Browser { thread, since: Instant::now(), is_added });
    }

    /// Acts on what the system's dialog gave, and says whether that is the end of the errand.
    fn hear_browser(&mut self, ui: &Ui, state: &mut State) -> bool {
        let Some(Browser { thread, since, is_added }) = self.browser.take_if(|browser| browser.thread.is_finished())
        else {
            self.browser.iter().for_each(|_| ui.ctx().request_repaint_after(POLL));
            return false;
        };
        ui.ctx().request_repaint();
        let paths = thread.join().unwrap_or_default();
        let Some(first) = paths.first().cloned() else {
            if since.elapsed() < QUICKEST_USER {
                state.notices.tell("This desktop has no file dialog. Type the path, or install zenity");
            }
            return false;
        };
        match self.errand {
            Errand::Open => state.open(paths.into_iter().map(Source::File).collect(), is_added),
            Errand::Find(input) => state.relocate(input, &first),
            Errand::Session | Errand::Film(_) => {
                let path = self.errand.named(first.clone());
                self.typed = path.display().to_string();
                // The dialog has asked about replacing only the very name that it gave.
                return (path == first || !path.exists()) && self.save(state, path);
            }
        }
        true
    }
}
