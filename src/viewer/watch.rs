//! Noticing that files have changed on disk, and waiting until their writer has finished.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Result, Watcher};

/// How long a file must be left alone after its writer has closed or renamed it.
const QUIET_AFTER_CLOSE: Duration = Duration::from_millis(150);
/// How long otherwise: not every system reports a close, and not every writer closes.
const QUIET_AFTER_WRITE: Duration = Duration::from_secs(2);

/// Watches some files until it is dropped. It polls nothing.
pub struct Watch {
    _watcher: RecommendedWatcher,
}

impl Watch {
    /// Calls `changed`, from another thread, each time that any of `files` has been written and left alone.
    pub fn new<'a>(files: impl Iterator<Item = &'a Path>, changed: impl Fn() + Send + 'static) -> Result<Self> {
        let files: Vec<PathBuf> = files.flat_map(names_of).collect();
        let (sender, quiet_times) = mpsc::channel();
        let watched = files.clone();
        let mut watcher = notify::recommended_watcher(move |event: Result<Event>| {
            let event = event.ok().filter(|event| event.paths.iter().any(|path| watched.contains(path)));
            if let Some(quiet) = event.and_then(|event| quiet_after(event.kind)) {
                // The other end lives as long as this one.
                let _ = sender.send(quiet);
            }
        })?;
        // Many programs save by renaming a new file over the old one, which only the folder sees.
        for folder in files.iter().filter_map(|file| file.parent()) {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        std::thread::Builder::new().name("watch".into()).spawn(move || {
            while let Ok(mut quiet) = quiet_times.recv() {
                loop {
                    match quiet_times.recv_timeout(quiet) {
                        Ok(next) => quiet = next,
                        Err(RecvTimeoutError::Timeout) => break changed(),
                        Err(RecvTimeoutError::Disconnected) => return,
                    }
                }
            }
        })?;
        Ok(Self { _watcher: watcher })
    }
}

/// The paths under which a change to `file` is reported: its own, and what it links to. A pipe has none, and a
/// folder has those of its files.
fn names_of(file: &Path) -> Vec<PathBuf> {
    if let Ok(entries) = file.read_dir() {
        let files = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file());
        return files.flat_map(|path| names_of(&path)).collect();
    }
    let own = || Some(std::path::absolute(file).ok()?.parent()?.canonicalize().ok()?.join(file.file_name()?));
    if file.is_file() { own().into_iter().chain(file.canonicalize()).collect() } else { Vec::new() }
}

/// How long to wait for more after an event, unless it changes nothing, as our own reading does.
fn quiet_after(kind: EventKind) -> Option<Duration> {
    match kind {
        EventKind::Access(AccessKind::Close(AccessMode::Write)) | EventKind::Modify(ModifyKind::Name(_)) => {
            Some(QUIET_AFTER_CLOSE)
        }
        EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)) => None,
        _ => Some(QUIET_AFTER_WRITE),
    }
}
