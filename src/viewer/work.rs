//! Keeping a user's work: undo and redo, the session file, and the copy from which a closed window is restored.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::error::{Result, ViewerError};
use super::host::Event;
use super::loader::{self, Purpose};
use super::options::ViewerOptions;
use super::state::State;
use crate::scene::Lens;
use crate::session::{Framing, History, Input, Recent, Session, Source, Viewpoint};

/// How long after a change the session is written to disk.
const KEEPING_DELAY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Work {
    pub history: History,
    /// Where saving goes without asking.
    pub file: Option<PathBuf>,
    /// A session file that is kept up to date without being asked for.
    live_file: Option<PathBuf>,
    pub recent: Option<Recent>,
    /// An earlier window's session that the user may want back.
    pub offer: Option<Earlier>,
    /// This window's own among the recent sessions.
    copy: Option<PathBuf>,
    /// Whether that would say something which the others do not.
    is_worth_a_copy: bool,
    /// When changes that are not on disk are to be written.
    due: Option<Instant>,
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

    fn remember(&self, path: &Path) {
        // The list is a convenience, and not worth a message.
        let _ = self.recent.as_ref().map(|recent| recent.add_file(path));
    }

    /// How long until there is something to write.
    pub fn time_left(&self) -> Option<Duration> {
        self.due.map(|due| due.saturating_duration_since(Instant::now()))
    }

    fn touch(&mut self) {
        self.is_worth_a_copy = true;
        self.due.get_or_insert(Instant::now() + KEEPING_DELAY);
    }
}

impl State {
    /// Makes the session, as it was last shown, a step of the history.
    pub fn note_change(&mut self) {
        let is_settled = !self.loader.is_busy();
        let Some(shown) = self.shown.as_ref().filter(|_| is_settled) else { return };
        if self.work.history.record(shown) && self.work.history.can_undo() {
            self.work.touch();
        }
    }

    /// Undoes a step, or else redoes one.
    pub fn retrace(&mut self, is_backward: bool) {
        if self.loader.is_busy() {
            return self.notices.tell("Wait until the files are read");
        }
        self.note_change();
        let history = &mut self.work.history;
        let Some(session) = (if is_backward { history.undo(&self.session) } else { history.redo(&self.session) })
        else {
            return self.notices.tell(if is_backward { "Nothing to undo" } else { "Nothing to redo" });
        };
        self.work.touch();
        let is_held = |input: &Input| self.session.inputs.iter().any(|own| own.reads_as(input));
        if session.inputs.iter().all(is_held) {
            self.shown = Some(session.clone());
            self.session = session;
        } else {
            self.load(Purpose::Retrace, session);
        }
    }

    /// The camera in the files' coordinates, where it outlasts a change of exaggeration, if it can be put so.
    pub fn portable_camera(&self) -> Viewpoint {
        match self.session.camera {
            Viewpoint::Placed(camera)
                if camera.up == glam::DVec3::Z
                    && camera.near.is_none()
                    && !matches!(camera.lens, Lens::OffAxis { .. }) =>
            {
                Viewpoint::Framed(Framing::of(camera).scaled(self.stage.inputs().stretch().recip()))
            }
            other => other,
        }
    }

    pub fn keep_view(&mut self, name: &str) {
        let portable = self.portable_camera();
        let camera = std::mem::replace(&mut self.session.camera, portable);
        self.session.keep_view(name);
        self.session.camera = camera;
    }

    fn write_session(&self, path: &Path) -> Result<()> {
        Ok(Session { camera: self.portable_camera(), ..self.session.clone() }.save(path)?)
    }

    pub fn save_session(&mut self, path: PathBuf) -> Result<()> {
        self.write_session(&path)?;
        self.work.remember(&path);
        self.work.file = Some(path.clone());
        self.tell_of_saved(path);
        Ok(())
    }

    pub fn tell_of_saved(&mut self, path: PathBuf) {
        self.notices.tell(format!("Saved {}", path.display()));
        self.notices.events.push(Event::Saved(std::path::absolute(&path).unwrap_or(path)));
    }

    /// Writes the session wherever it is kept without being asked for. The copy comes first, since it can save the day.
    pub fn keep_work(&mut self) -> Result<()> {
        self.work.due = None;
        if !self.has_loaded {
            return Ok(());
        }
        if let Err(error) = self.keep_copy() {
            self.work.recent = None;
            self.notices.warn(format!("this window cannot be restored once it is closed: {error}"));
        }
        self.work.live_file.iter().try_for_each(|file| self.write_session(file))
    }

    fn keep_copy(&mut self) -> Result<()> {
        let inputs = &self.session.inputs;
        let is_savable = !inputs.is_empty() && !inputs.iter().any(|input| matches!(input.source, Source::Memory(_)));
        let Some(recent) = self.work.recent.as_ref().filter(|_| is_savable && self.work.is_worth_a_copy) else {
            return Ok(());
        };
        let unwritable = |cause| ViewerError::Write { path: "the folder of recent sessions".into(), cause };
        let path = self.work.copy.clone().map_or_else(|| recent.new_session(), Ok).map_err(unwritable)?;
        self.write_session(&path)?;
        self.work.copy = Some(path);
        Ok(())
    }
}
