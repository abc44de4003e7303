//! What a window knows of its user's work: the history, the session file, and the copy that restores it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::loader;
use super::options::ViewerOptions;
use crate::session::{History, Input, Recent, Session, Source};

/// How long after a change the session is written to disk.
const KEEPING_DELAY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Work {
    pub history: History,
    /// Where saving goes without asking.
    pub file: Option<PathBuf>,
    /// A session file that is kept up to date without being asked for.
    pub live_file: Option<PathBuf>,
    pub recent: Option<Recent>,
    /// An earlier window's session that the user may want back.
    pub offer: Option<Earlier>,
    /// This window's own among the recent sessions.
    pub copy: Option<PathBuf>,
    /// Whether that would say something which the others do not.
    pub is_worth_a_copy: bool,
    /// When changes that are not on disk are to be written.
    pub due: Option<Instant>,
}

/// A session that a window was last in.
#[derive(Clone)]
pub struct Earlier {
    pub path: PathBuf,
    /// Its inputs' names.
    pub title: String,
    pub age: Duration,
    files: Vec<PathBuf>,
}

fn files_of(inputs: &[Input]) -> Vec<PathBuf> {
    inputs.iter().flat_map(|input| input.source.paths()).filter_map(|path| path.canonicalize().ok()).collect()
}

impl Work {
    pub fn new(options: &ViewerOptions) -> Self {
        Self {
            file: options.session_file.clone(),
            live_file: options.save_session.clone(),
            recent: options.recent.clone(),
            ..Self::default()
        }
    }

    /// The sessions of earlier windows, from the last.
    pub fn earlier(&self) -> Vec<Earlier> {
        let read = |(path, time): (PathBuf, SystemTime)| {
            let inputs = Session::load(&path).ok()?.inputs;
            let age = time.elapsed().unwrap_or_default();
            Some(Earlier { path, title: loader::title(&inputs), age, files: files_of(&inputs) })
        };
        let sessions = self.recent.iter().flat_map(Recent::sessions);
        sessions.filter(|session| Some(&session.0) != self.copy.as_ref()).filter_map(read).collect()
    }

    /// Starts afresh, on `inputs` that came from the session `file` or else by themselves.
    pub fn begin(&mut self, inputs: &[Input], file: Option<PathBuf>) {
        self.history = History::default();
        self.copy = None;
        let files = files_of(inputs);
        let related = self.earlier().into_iter().find(|earlier| files.is_empty() || earlier.files == files);
        // Merely looking at some files again must not hide the work that was done on them.
        self.is_worth_a_copy = !files.is_empty() && related.is_none();
        self.offer = related.filter(|_| file.is_none());
        self.due = Some(Instant::now());
        match &file {
            Some(file) => self.remember(file),
            None => inputs.iter().for_each(|input| self.remember_input(input)),
        }
        let own = file.filter(|file| !self.recent.as_ref().is_some_and(|recent| recent.holds(file)));
        self.file = self.live_file.clone().or(own);
    }

    /// Lets go of the session file, which belongs to what was open before.
    pub fn leave_file(&mut self) {
        self.live_file = None;
    }

    pub fn remember_input(&self, input: &Input) {
        if let Source::File(path) = &input.source {
            self.remember(path);
        }
    }

    pub fn remember(&self, path: &Path) {
        // The list is a convenience, and not worth a message.
        let _ = self.recent.as_ref().map(|recent| recent.add_file(path));
    }

    /// How long until there is something to write.
    pub fn time_left(&self) -> Option<Duration> {
        self.due.map(|due| due.saturating_duration_since(Instant::now()))
    }

    pub fn touch(&mut self) {
        self.is_worth_a_copy = true;
        self.due.get_or_insert(Instant::now() + KEEPING_DELAY);
    }
}
