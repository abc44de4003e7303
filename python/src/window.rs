//! The viewer, beside a program that goes on.

use std::sync::{Arc, OnceLock, mpsc};
use std::thread;

use gigacube::import::ReadOptions;
use gigacube::session::Session;
use gigacube::viewer::{Event, Host, Remote, Viewer, ViewerError};
use parking_lot::{Condvar, Mutex};

use crate::bind::Handle;
use crate::error::{Failure, Result};
use crate::jobs::{self, Interest, Running};
use crate::options::SPELLING;

/// What is yet to be raised as Python's warnings.
pub type Notes = Arc<Mutex<Vec<String>>>;

/// macOS lets only the main thread have a window, so there it opens when the caller waits for it.
const NEEDS_MAIN_THREAD: bool = cfg!(target_os = "macos");

pub struct Window {
    pub remote: Remote,
    viewer: Mutex<Option<Viewer>>,
    notes: Notes,
    end: Mutex<Option<End>>,
    has_ended: Condvar,
}

struct End {
    session: Option<Session>,
    /// Until it has been raised.
    error: Option<ViewerError>,
}

/// The last window to be opened. There is one at a time.
static LATEST: Mutex<Option<Remote>> = Mutex::new(None);

impl Window {
    /// Waits until it is known that there is a display.
    pub fn open(viewer: Viewer, notes: Notes) -> Result<Arc<Self>> {
        let mut latest = LATEST.lock();
        if latest.as_ref().is_some_and(|remote| !remote.is_closed()) {
            return Err(Failure::runtime("another scene's window is open, and there can be only one at a time"));
        }
        let remote = latest.insert(viewer.remote()).clone();
        let viewer = Mutex::new(Some(viewer));
        let window = Arc::new(Self { remote, viewer, notes, end: Mutex::new(None), has_ended: Condvar::new() });
        drop(latest);
        if !NEEDS_MAIN_THREAD {
            window.start()?;
            while !window.remote.is_open() && !window.ends_soon()? {}
        }
        Ok(window)
    }

    /// A process has one event loop, which stays with the thread that made it.
    fn start(self: &Arc<Self>) -> Result<()> {
        static QUEUE: OnceLock<mpsc::Sender<(Arc<Window>, Running)>> = OnceLock::new();
        let queue = QUEUE.get_or_init(|| {
            let (queue, windows) = mpsc::channel::<(Arc<Window>, Running)>();
            let serve = move || windows.into_iter().for_each(|(window, _running)| window.run());
            // If it cannot be started, sending fails.
            let _ = thread::Builder::new().name("viewer".into()).stack_size(jobs::STACK_BYTES).spawn(serve);
            queue
        });
        queue.send((self.clone(), Running::new())).map_err(|_| {
            self.remote.close();
            Failure::runtime("the viewer's thread is not running")
        })
    }

    fn run(&self) {
        let Some(viewer) = self.viewer.lock().take() else { return };
        let ran = thread::scope(|scope| {
            // The interpreter's exit closes it.
            scope.spawn(|| {
                while !self.remote.is_closed() && Interest::current().check().is_ok() {
                    thread::sleep(jobs::POLL);
                }
                self.remote.close();
            });
            let run = std::panic::AssertUnwindSafe(|| viewer.run_with(&mut Listener(&self.notes)));
            std::panic::catch_unwind(run).unwrap_or_else(|_| Err(ViewerError::Window("the viewer failed".into())))
        });
        // The layers that it holds must not outlive their scene.
        LATEST.lock().take_if(|remote| remote.is_closed());
        *self.end.lock() = Some(match ran {
            Ok(session) => End { session: Some(session), error: None },
            Err(error) => End { session: None, error: Some(error) },
        });
        self.has_ended.notify_all();
    }

    /// Waits a moment, and says whether it has ended. Fails once, if that was by an error.
    fn ends_soon(&self) -> Result<bool> {
        let mut end = self.end.lock();
        self.has_ended.wait_while_for(&mut end, |end| end.is_none(), jobs::POLL);
        match end.as_mut().and_then(|end| end.error.take()) {
            Some(error) => Err(error.into()),
            None => Ok(end.is_some()),
        }
    }

    /// The session as a window that is closing leaves it.
    pub fn last_session(&self) -> Option<Session> {
        let mut end = self.end.lock();
        if self.viewer.lock().is_none() {
            self.has_ended.wait_while(&mut end, |end| end.is_none());
        }
        let End { session, error } = end.as_mut()?;
        self.notes.lock().extend(error.as_ref().map(|error| format!("the window has closed: {error}")));
        session.take()
    }
}

struct Listener<'a>(&'a Notes);

impl Host for Listener<'_> {
    fn hear(&mut self, event: Event) {
        if let Event::Failed(error) = event {
            self.0.lock().push(format!("in the window: {error}"));
        }
    }

    fn reading(&self) -> ReadOptions {
        ReadOptions { spelling: SPELLING, ..ReadOptions::default() }
    }
}

pub fn is_open(viewer: Handle<Window>) -> Result<bool> {
    Ok(!jobs::is_forked() && !viewer.remote.is_closed())
}

pub fn close(viewer: Handle<Window>) -> Result<()> {
    jobs::refuse_if_forked().map(|()| viewer.remote.close())
}

pub fn run_on_this_thread(viewer: Handle<Window>) -> Result<()> {
    if NEEDS_MAIN_THREAD {
        viewer.run();
    }
    Ok(())
}

pub fn wait(viewer: Handle<Window>) -> Result<()> {
    while !viewer.ends_soon()? {
        Interest::current().check()?;
    }
    Ok(())
}
