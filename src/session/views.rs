//! Views that a user has named, to come back to.

use super::error::SessionError;
use super::value::{NamedView, Session};

impl Session {
    /// Keeps the camera and the section under `name`, in place of any view that has it.
    pub fn keep_view(&mut self, name: &str) {
        let view = NamedView { name: name.into(), camera: self.camera, section: self.section() };
        match self.views.iter_mut().find(|old| old.name == name) {
            Some(old) => *old = view,
            None => self.views.push(view),
        }
    }

    /// Goes back to the view that was [kept](Self::keep_view) under `name`.
    ///
    /// # Errors
    /// If there is none.
    pub fn go_to_view(&mut self, name: &str) -> Result<(), SessionError> {
        let known = || self.views.iter().map(|view| view.name.clone()).collect();
        let view = self.views.iter().find(|view| view.name == name).cloned();
        let view = view.ok_or_else(|| SessionError::NoSuchView { name: name.into(), known: known() })?;
        self.camera = view.camera;
        self.set_section(view.section);
        Ok(())
    }
}
