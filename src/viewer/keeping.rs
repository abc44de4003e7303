//! Keeping a user's work: undo and redo, saving, and writing the copy from which a closed window is restored.

use std::path::{Path, PathBuf};

use super::error::{Result, ViewerError};
use super::host::Event;
use super::loader::Purpose;
use super::state::State;
use crate::scene::Lens;
use crate::session::{Framing, Input, Session, Source, Viewpoint};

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
