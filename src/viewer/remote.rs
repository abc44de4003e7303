//! Changing an open window's session from any thread.

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use winit::event_loop::EventLoopProxy;

use super::error::{Result, ViewerError};
use crate::session::{Input, Session, Source};

/// The one session of a window. The window holds the lock while its panels run, so neither side loses an edit.
pub(super) struct Shared {
    pub session: Mutex<Session>,
    pub window: Mutex<Window>,
}

pub(super) enum Window {
    NotYetOpen,
    Open(EventLoopProxy<()>),
    Closed,
}

/// Changes the session of a [`Viewer`](super::Viewer) from any thread, before its window opens or while it is open.
///
/// Changes are not queued: each frame shows the session as it then is, so a fast producer piles nothing up. A change
/// that cannot be shown is undone, and is an [`Event::Failed`](super::Event::Failed).
#[derive(Clone)]
pub struct Remote(pub(super) Arc<Shared>);

impl Remote {
    pub(super) fn new(session: Session) -> Self {
        Self(Arc::new(Shared { session: Mutex::new(session), window: Mutex::new(Window::NotYetOpen) }))
    }

    /// Reads or changes the session. The window waits meanwhile, so `edit` should be quick, and must use no remote.
    ///
    /// # Errors
    /// [`ViewerError::Closed`] once the window has closed.
    pub fn edit<T>(&self, edit: impl FnOnce(&mut Session) -> T) -> Result<T> {
        if self.is_closed() {
            return Err(ViewerError::Closed);
        }
        let answer = edit(&mut self.0.session.lock());
        self.wake();
        Ok(answer)
    }

    /// Gives the input numbered `input` other items, or adds an input if there is no such one. Its look stays.
    ///
    /// # Errors
    /// [`ViewerError::Closed`] once the window has closed.
    pub fn replace(&self, input: usize, source: impl Into<Source>) -> Result<()> {
        let source = source.into();
        self.edit(|session| match session.inputs.get_mut(input) {
            Some(input) => input.source = source,
            None => session.inputs.push(Input::new(source)),
        })
    }

    /// Closes the window.
    pub fn close(&self) {
        if let Window::Open(events) = std::mem::replace(&mut *self.0.window.lock(), Window::Closed) {
            // Sending fails only once the loop has ended.
            let _ = events.send_event(());
        }
    }

    /// Whether the display has been reached, and the window has not closed since.
    pub fn is_open(&self) -> bool {
        matches!(*self.0.window.lock(), Window::Open(_))
    }

    /// Whether the window has closed.
    pub fn is_closed(&self) -> bool {
        matches!(*self.0.window.lock(), Window::Closed)
    }

    /// Asks for a frame.
    pub(super) fn wake(&self) {
        if let Window::Open(events) = &*self.0.window.lock() {
            let _ = events.send_event(());
        }
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Remote").field("is_closed", &self.is_closed()).finish_non_exhaustive()
    }
}
