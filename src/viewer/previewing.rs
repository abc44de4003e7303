//! Showing a sample of what is loading.
//!
//! Meanwhile the window counts as having loaded nothing, so no sum, pick or saved file can come from a sample. Only the
//! camera moves.

use super::aside::Aside;
use super::loader::{Preview, Purpose};
use super::navigate::Navigator;
use super::state::State;
use super::steering::Steering;
use crate::Camera;
use crate::session::Viewpoint;

impl State {
    /// Shows `preview`, unless the stage is at other work. No frame may be in flight.
    pub fn begin_preview(&mut self, Preview { purpose, mut session, mut stage }: Preview) {
        if self.order.is_some() || self.filming.is_some() {
            return;
        }
        let steered = self.end_preview();
        if matches!(purpose, Purpose::Open | Purpose::Add(_)) {
            session.picture.background = self.session.picture.background;
        }
        if matches!(purpose, Purpose::Add(_)) {
            session.picture.stretch = self.session.picture.stretch;
            session.camera = self.session.camera;
        }
        session.camera = steered.map_or(session.camera, Viewpoint::Placed);
        session.size = Some(self.navigator.size);
        let Ok(frame) = stage.show(&mut session).and_then(|()| stage.frame(&session)) else { return };

        self.put_down_tool();
        self.keep_work().unwrap_or_else(|error| self.notices.fail(error));
        let navigator = Navigator::new(frame.camera, frame.size, stage.loaded().renderer.bounds());
        self.aside = Some(Aside {
            stage: std::mem::replace(&mut self.stage, stage),
            details: std::mem::take(&mut self.details),
            navigator: std::mem::replace(&mut self.navigator, navigator),
            has_loaded: std::mem::take(&mut self.has_loaded),
            first_camera: steered.is_none().then_some(frame.camera),
        });
        self.selection = None;
        self.steering = Steering::default();
    }

    /// Goes back to what was there before any preview, and gives its camera if the user has moved that. No frame may
    /// be in flight.
    pub fn end_preview(&mut self) -> Option<Camera> {
        let Aside { stage, details, navigator, has_loaded, first_camera } = self.aside.take()?;
        let camera = self.navigator.camera;
        self.stage = stage;
        self.details = details;
        self.navigator = Navigator::new(navigator.camera, self.navigator.size, navigator.scene);
        self.has_loaded = has_loaded;
        self.steering = Steering::default();
        (first_camera != Some(camera)).then_some(camera)
    }
}
