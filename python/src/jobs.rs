//! Running the library's work so that Python stays alive meanwhile, and so that a fork or an exit does no harm.
//!
//! Python handles signals only between its own instructions. So each long call gets a thread, while the caller waits
//! without the GIL and looks for Ctrl-C. That raises at once. The job gives up at its next check, and changes nothing.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{panic, process, thread};

use pyo3::prelude::*;

use crate::error::{Failure, Result};

/// How often one who waits looks for a reason to stop.
pub const POLL: Duration = Duration::from_millis(20);
/// How long an exit waits for jobs to give up.
const GRACE: Duration = Duration::from_secs(2);
/// As on a main thread, since some drivers compile shaders on the caller's stack.
pub const STACK_BYTES: usize = 8 << 20;

/// The process that ran the first job, or zero.
static HOME: AtomicU32 = AtomicU32::new(0);
static RUNNING: AtomicUsize = AtomicUsize::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

thread_local! {
    static CURRENT: RefCell<Interest> = RefCell::default();
}

/// Whether anybody still waits for a job.
#[derive(Clone, Default)]
pub struct Interest {
    is_lost: Arc<AtomicBool>,
}

impl Interest {
    /// That in the job of this thread.
    pub fn current() -> Self {
        CURRENT.with_borrow(Self::clone)
    }

    /// Fails if the job should give up.
    pub fn check(&self) -> Result<()> {
        match self.is_lost.load(Ordering::Relaxed) || IS_EXITING.load(Ordering::Relaxed) {
            true => Err(Failure::runtime("interrupted")),
            false => Ok(()),
        }
    }
}

/// Counts as a running job for as long as it lives.
pub struct Running(());

impl Running {
    pub fn new() -> Self {
        RUNNING.fetch_add(1, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, Ordering::SeqCst);
    }
}

/// Whether this is a copy of a process that had begun to work. It has none of the library's or the driver's threads.
pub fn is_forked() -> bool {
    ![0, process::id()].contains(&HOME.load(Ordering::Relaxed))
}

pub fn refuse_if_forked() -> Result<()> {
    const FORKED: &str = "gigacube cannot work in a process that was forked after it was used\n  \
        help: start workers with multiprocessing.get_context(\"spawn\"), or fork before the first Scene";
    if is_forked() { Err(Failure::runtime(FORKED)) } else { Ok(()) }
}

/// Runs something that is short, or that must have the caller's thread.
pub fn run_here<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    py.detach(work).map_err(|failure| failure.0)
}

/// Runs a job on a thread of its own, and waits for it or for Ctrl-C.
pub fn run<T: Send + 'static>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send + 'static) -> PyResult<T> {
    let (sender, mut receiver) = mpsc::sync_channel(1);
    let interest = Interest::default();
    let job = start(interest.clone(), Box::new(move || drop(sender.send(work()))))?;
    loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(POLL)) {
            Ok(result) => {
                // Once the thread has gone, an exit or a fork cannot catch it holding a lock.
                let _ = py.detach(|| job.join());
                return result.map_err(|failure| failure.0);
            }
            Err(RecvTimeoutError::Timeout) => {
                py.check_signals().inspect_err(|_| interest.is_lost.store(true, Ordering::Relaxed))?;
            }
            Err(RecvTimeoutError::Disconnected) => {
                panic::resume_unwind(py.detach(|| job.join()).err().unwrap_or_else(|| Box::new(())));
            }
        }
    }
}

fn start(interest: Interest, work: Box<dyn FnOnce() + Send>) -> PyResult<thread::JoinHandle<()>> {
    refuse_if_forked().map_err(|failure| failure.0)?;
    HOME.store(process::id(), Ordering::Relaxed);
    let running = Running::new();
    let job = move || {
        let _running = running;
        CURRENT.set(interest);
        work();
    };
    Ok(thread::Builder::new().name("gigacube".into()).stack_size(STACK_BYTES).spawn(job)?)
}

/// Has the interpreter's last act be to stop the jobs, since a driver that is unloaded under one crashes.
pub fn finish_at_exit() {
    extern "C" fn finish() {
        IS_EXITING.store(true, Ordering::Relaxed);
        let start = Instant::now();
        while !is_forked() && RUNNING.load(Ordering::SeqCst) > 0 {
            if start.elapsed() > GRACE && exit_without_unloading() {
                return;
            }
            thread::sleep(POLL);
        }
    }
    // SAFETY: `finish` calls nothing of Python's.
    unsafe { pyo3::ffi::Py_AtExit(Some(finish)) };
}

/// Has the coming exit keep its status and run no library's destructors. Says whether this system allows it.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn exit_without_unloading() -> bool {
    use std::ffi::{c_int, c_void};

    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
        safe fn _exit(status: c_int) -> !;
    }
    extern "C" fn leave(status: c_int, _: *mut c_void) {
        _exit(status);
    }
    // SAFETY: this is glibc's signature. The last handler to be registered is the first to run.
    unsafe { on_exit(leave, std::ptr::null_mut()) == 0 }
}

/// Windows ends all other threads before it unloads anything.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn exit_without_unloading() -> bool {
    cfg!(windows)
}
