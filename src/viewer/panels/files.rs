//! The card that asks for a file to open or to write: typed, from the recent ones, or from the system's own dialog.

use std::path::{Path, PathBuf, is_separator};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use egui::{Button, DragValue, Event, Key, RichText, ScrollArea, TextEdit, Ui};
use indicatif::HumanDuration;

use super::folder::Listing;
use super::theme;
use crate::export::Format;
use crate::session::{Demo, Movie, Recent, Session, Source};
use crate::viewer::film::{ARRAYS, Order};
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
const QUICKEST_USER: Duration = Duration::from_millis(700);
/// The widths in pixels that are offered at first.
const POSTER_WIDTH: u32 = 3840;
const MOVIE_WIDTH: u32 = 960;
/// Four seconds.
const MOVIE_PICTURES: u32 = 4 * Movie::DEFAULT_RATE;

pub struct FileCard {
    pub errand: Errand,
    typed: String,
    /// When that was last put there. The field is then a new one, with its cursor at the end.
    put_at: Instant,
    listing: Listing,
    browser: Option<Browser>,
    /// Whether the system turned out to have no dialog.
    lacks_browser: bool,
    /// Whether the files that are being chosen are to join those that are open.
    is_adding: bool,
    files: Vec<PathBuf>,
    earlier: Vec<Earlier>,
    width: u32,
    count: u32,
    has_picture: bool,
    arrays: [bool; 3],
}

/// The system's dialog, on a thread of its own so that the window goes on drawing.
struct Browser {
    thread: JoinHandle<Vec<PathBuf>>,
    since: Instant,
}

impl Errand {
    fn title(self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::Find(_) => "Find the file",
            Self::Cameras => "Open a list of cameras",
            Self::Session => "Save the session",
            Self::Export => "Export what passes",
            Self::Film(Footage::Picture) => "Save a picture",
            Self::Film(Footage::Turntable) => "Save a turntable",
            Self::Film(Footage::Sweep) => "Save a sweep of the section",
            Self::Film(Footage::Cameras) => "Save a picture for each camera",
        }
    }

    /// How the name of a file that is written may end.
    fn extensions(self) -> Vec<&'static str> {
        match self {
            Self::Open | Self::Find(_) | Self::Cameras => Vec::new(),
            Self::Session => vec![Session::EXTENSION],
            Self::Export => Format::ALL.map(Format::extension).into(),
            Self::Film(Footage::Picture) => vec!["png"],
            Self::Film(Footage::Cameras) => vec!["png", "gif", "mp4"],
            Self::Film(_) => vec!["gif", "mp4", "png"],
        }
    }

    /// `path`, with the usual ending if it has none that will do.
    fn named(self, path: PathBuf) -> PathBuf {
        let will_do = |extension: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
        match self.extensions()[..] {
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

fn is_input(file: &Path, state: &State) -> bool {
    let mut inputs = state.session.inputs.iter().flat_map(|input| input.source.paths());
    file.canonicalize().is_ok_and(|file| inputs.any(|input| input.canonicalize().is_ok_and(|input| input == file)))
}

impl FileCard {
    pub fn new(errand: Errand, state: &State) -> Self {
        let is_opening = errand == Errand::Open;
        let stem = saving::stem(&state.session.inputs) + if errand == Errand::Export { "-export" } else { "" };
        let suggested = || errand.named(home(state).join(stem)).display().to_string();
        Self {
            errand,
            typed: if errand.extensions().is_empty() { String::new() } else { suggested() },
            put_at: Instant::now(),
            listing: Listing::default(),
            browser: None,
            lacks_browser: false,
            is_adding: false,
            files: state.work.recent.iter().filter(|_| is_opening).flat_map(Recent::files).take(LISTED).collect(),
            earlier: if is_opening { state.work.earlier().into_iter().take(LISTED).collect() } else { Vec::new() },
            width: if errand == Errand::Film(Footage::Picture) { POSTER_WIDTH } else { MOVIE_WIDTH },
            count: MOVIE_PICTURES,
            has_picture: true,
            arrays: [false; 3],
        }
    }

    /// Says whether it is done with.
    pub fn show(&mut self, ui: &mut Ui, state: &mut State, height: f32) -> bool {
        let content = |ui: &mut Ui| {
            ui.set_width(WIDTH);
            let is_closed = theme::row(ui, |ui| ui.heading(self.errand.title()), |ui| theme::close_button(ui, "Esc")).1;
            let is_done = ui.add_enabled_ui(self.browser.is_none(), |ui| match self.errand {
                Errand::Open => self.opening(ui, state, height),
                Errand::Find(_) | Errand::Cameras => self.finding(ui, state),
                Errand::Session | Errand::Export | Errand::Film(_) => self.saving(ui, state),
            });
            if self.lacks_browser {
                ui.weak("This desktop has no file dialog. Installing zenity gives it one");
            }
            is_closed || is_done.inner
        };
        theme::card().show(ui, content).inner || self.hear_browser(ui, state)
    }

    /// Shows the field for a path. If Enter was pressed, says whether that was with Shift.
    fn field(&mut self, ui: &mut Ui, hint: &str) -> Option<bool> {
        let field = TextEdit::singleline(&mut self.typed).id_salt(self.put_at).hint_text(hint);
        let field = ui.add(field.margin(5.0).desired_width(f32::INFINITY));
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

    fn retype(&mut self, ui: &Ui, text: String) {
        self.typed = text;
        self.put_at = Instant::now();
        ui.ctx().request_repaint();
    }

    /// Lists what the typed path could go on to, and gives a file that was clicked.
    fn list(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let clicked = ui.scope(|ui| self.listing.show(ui, &self.typed)).inner?;
        self.retype(ui, clicked);
        (!self.typed.ends_with(is_separator)).then(|| typed_path(&self.typed))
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
        let chosen =
            if is_typed { self.list(ui).map(Source::File) } else { list.show(ui, |ui| self.choices(ui)).inner };
        let is_added = self.is_adding || ui.input(|input| input.modifiers.shift);
        chosen.map(|source| state.open(vec![source], is_added)).is_some()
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

    fn finding(&mut self, ui: &mut Ui, state: &mut State) -> bool {
        let mut hint = "A JSON file, as --cameras takes it";
        if let Errand::Find(input) = self.errand {
            let Some(source) = state.session.inputs.get(input).map(|input| &input.source) else { return true };
            ui.weak(format!("It was {source}"));
            hint = "Where it is now";
        }
        let is_entered = self.field(ui, hint).is_some();
        let is_typed = !self.typed.trim().is_empty();
        match ui.button(if is_typed { "Open" } else { "Choose the file…" }).clicked() || is_entered {
            true if is_typed => return self.finish(state, typed_path(&self.typed)),
            true => self.browse(state, false),
            false => {}
        }
        is_typed && self.list(ui).is_some_and(|path| self.finish(state, path))
    }

    fn saving(&mut self, ui: &mut Ui, state: &mut State) -> bool {
        let is_entered = self.field(ui, "A file's path").is_some();
        let path = self.errand.named(typed_path(&self.typed));
        if let extensions @ [_, _, ..] = &self.errand.extensions()[..] {
            let is_chosen = |ui: &mut Ui, extension: &str| {
                let is_own = path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
                ui.selectable_label(is_own, extension).clicked()
            };
            if let Some(chosen) = ui.horizontal(|ui| extensions.iter().filter(|it| is_chosen(ui, it)).last()).inner {
                self.retype(ui, path.with_extension(chosen).display().to_string());
            }
        }
        if let Errand::Film(footage) = self.errand {
            self.film_options(ui, state, footage);
        }
        let files = self.files_written(state, &path);
        let taken = files.iter().find(|file| file.exists());
        let is_input = files.iter().any(|file| is_input(file, state));
        let buttons = |ui: &mut Ui| {
            let save = Button::new(if taken.is_some() { "Replace" } else { "Save" });
            let is_saved = ui.add_enabled(!is_input && !files.is_empty(), save).clicked();
            let is_browsed = ui.button("Choose a place…").clicked();
            if let Some(name) = taken.and_then(|file| file.file_name()) {
                let text = format!("{} {}", name.display(), if is_input { "is open" } else { "exists" });
                ui.add(egui::Label::new(RichText::new(text).color(theme::warning())).truncate());
            }
            [is_saved, is_browsed]
        };
        let [is_saved, is_browsed] = ui.horizontal(buttons).inner;
        if is_browsed {
            self.browse(state, false);
        }
        // Only a click replaces a file.
        let is_new = taken.is_none() && !files.is_empty();
        (is_saved || (is_entered && is_new)) && !self.typed.trim().is_empty() && self.finish(state, path)
    }

    fn film_options(&mut self, ui: &mut Ui, state: &State, footage: Footage) {
        ui.horizontal(|ui| {
            ui.add(DragValue::new(&mut self.width).range(16..=65_535).speed(8));
            ui.label(format!("× {} pixels", self.size(state)[1]));
            match footage {
                Footage::Picture => {}
                Footage::Cameras => drop(ui.weak("where the list gives no size")),
                _ => drop(ui.add(DragValue::new(&mut self.count).range(2..=10_000).suffix(" pictures"))),
            }
        });
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.has_picture, "colours");
            for (is_wanted, (_, word)) in self.arrays.iter_mut().zip(ARRAYS) {
                ui.checkbox(is_wanted, word).on_hover_text("A NumPy array with a value for each pixel");
            }
        });
    }

    /// The size of what is filmed, which has the shape of the window's picture.
    fn size(&self, state: &State) -> [u32; 2] {
        let [width, height] = state.navigator.size.map(f64::from);
        [self.width, ((f64::from(self.width) * height / width).round() as u32).max(1)]
    }

    fn order(&self, state: &State, footage: Footage, path: PathBuf) -> Order {
        let Self { count, has_picture, arrays, .. } = *self;
        Order { footage, path, size: self.size(state), count, has_picture, arrays }
    }

    /// The files that saving to `path` writes. Of numbered ones, the first stands for all.
    fn files_written(&self, state: &State, path: &Path) -> Vec<PathBuf> {
        let Errand::Film(footage) = self.errand else { return vec![path.into()] };
        self.order(state, footage, path.into()).files(0).into_iter().map(|(file, _)| file).collect()
    }

    /// Does the errand with this file, and says whether that is done or under way.
    fn finish(&self, state: &mut State, path: PathBuf) -> bool {
        let mut outcome = Ok(());
        match self.errand {
            Errand::Open => state.open(vec![Source::File(path)], self.is_adding),
            Errand::Find(input) => state.relocate(input, &path),
            Errand::Cameras => outcome = state.open_cameras(&path),
            Errand::Session => outcome = state.save_session(path),
            Errand::Export => state.sums.export(&state.stage, state.current, path),
            Errand::Film(footage) => state.order = Some(self.order(state, footage, path)),
        }
        outcome.map_err(|error| state.notices.fail(error)).is_ok()
    }

    fn browse(&mut self, state: &mut State, is_added: bool) {
        let errand = self.errand;
        let folder = home(state);
        let name = typed_path(&self.typed).file_name().unwrap_or_default().display().to_string();
        let ask = move || {
            let dialog = rfd::FileDialog::new().set_title(errand.title()).set_directory(folder);
            match errand {
                Errand::Open => dialog.pick_files().unwrap_or_default(),
                Errand::Find(_) | Errand::Cameras => dialog.pick_file().into_iter().collect(),
                _ => {
                    let dialog = dialog.add_filter(errand.extensions().join(", "), &errand.extensions());
                    dialog.set_file_name(name).save_file().into_iter().collect()
                }
            }
        };
        let thread = thread::Builder::new().name("file dialog".into()).spawn(ask);
        self.browser = thread.ok().map(|thread| Browser { thread, since: Instant::now() });
        self.is_adding = is_added;
    }

    /// Acts on what the system's dialog gave, and says whether that is the end of the errand.
    fn hear_browser(&mut self, ui: &Ui, state: &mut State) -> bool {
        let Some(Browser { thread, since }) = self.browser.take_if(|browser| browser.thread.is_finished()) else {
            self.browser.iter().for_each(|_| ui.ctx().request_repaint_after(POLL));
            return false;
        };
        ui.ctx().request_repaint();
        let paths = thread.join().unwrap_or_default();
        let Some(first) = paths.first().cloned() else {
            self.lacks_browser = since.elapsed() < QUICKEST_USER;
            self.is_adding &= self.lacks_browser;
            if self.lacks_browser && self.typed.trim().is_empty() {
                self.retype(ui, home(state).join("").display().to_string());
            }
            return false;
        };
        if self.errand == Errand::Open {
            state.open(paths.into_iter().map(Source::File).collect(), self.is_adding);
            return true;
        }
        let path = self.errand.named(first.clone());
        self.retype(ui, path.display().to_string());
        // The dialog has asked about replacing only the very name that it gave.
        let is_agreed = |file: &PathBuf| !file.exists() || (*file == first && !is_input(file, state));
        let files = self.files_written(state, &path);
        let is_read = self.errand.extensions().is_empty();
        (is_read || (!files.is_empty() && files.iter().all(is_agreed))) && self.finish(state, path)
    }
}
