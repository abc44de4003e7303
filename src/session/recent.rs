//! The files that a user opened lately, and the sessions that their windows were last in.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use etcetera::BaseStrategy;

use super::value::Session;
use crate::draft;

/// Names the folder to use in place of the user's own. If it is empty, nothing is kept.
const FOLDER_VARIABLE: &str = "GIGACUBE_STATE_DIR";
const LIST: &str = "recent.json";
const MOST_FILES: usize = 10;
const MOST_SESSIONS: usize = 20;

/// A folder that lists the files which were opened lately, and holds a session file for each of the last windows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recent {
    folder: PathBuf,
}

impl Recent {
    /// What is kept in `folder`, which is made when it is first needed.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The user's own, or the one that `GIGACUBE_STATE_DIR` names. There is none if that is set to nothing.
    pub fn of_user() -> Option<Self> {
        let folder = match std::env::var_os(FOLDER_VARIABLE) {
            Some(folder) => folder.into(),
            None => {
                let home = etcetera::base_strategy::choose_native_strategy().ok()?;
                home.state_dir().unwrap_or_else(|| home.data_dir()).join("gigacube")
            }
        };
        std::path::absolute(folder).ok().map(Self::new)
    }

    /// The files that were opened lately, from the last. Some may have gone.
    pub fn files(&self) -> Vec<PathBuf> {
        let listed = fs::read(self.folder.join(LIST)).ok();
        listed.and_then(|listed| serde_json::from_slice(&listed).ok()).unwrap_or_default()
    }

    /// Puts `path` first among the [files](Self::files), unless it is one of the kept [sessions](Self::sessions).
    ///
    /// # Errors
    /// If the list cannot be written.
    pub fn add_file(&self, path: &Path) -> io::Result<()> {
        let path = std::path::absolute(path)?;
        if self.holds(&path) {
            return Ok(());
        }
        let mut files = self.files();
        files.retain(|file| *file != path);
        files.insert(0, path);
        files.truncate(MOST_FILES);
        fs::create_dir_all(&self.folder)?;
        draft::write(&self.folder.join(LIST), |list| Ok(serde_json::to_writer_pretty(list, &files)?))
    }

    /// Whether `path` is one of its own files.
    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.folder)
    }

    /// The session files that windows have kept, from the last, each with when it was written.
    pub fn sessions(&self) -> Vec<(PathBuf, SystemTime)> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let dated = entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?.modified().ok()?)));
        let is_own = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"window-"));
        let mut sessions: Vec<_> = dated.filter(|(path, _)| is_own(path) && Session::is_file_name(path)).collect();
        sessions.sort_by_key(|session| Reverse(session.1));
        sessions
    }

    /// A name for one more session file. The oldest make way for it.
    ///
    /// # Errors
    /// If the folder cannot be made.
    pub fn new_session(&self) -> io::Result<PathBuf> {
        fs::create_dir_all(&self.folder)?;
        for (old, _) in self.sessions().into_iter().skip(MOST_SESSIONS - 1) {
            // Another window may have removed it meanwhile.
            let _ = fs::remove_file(old);
        }
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        Ok(self.folder.join(format!("window-{now}-{}.{}", std::process::id(), Session::EXTENSION)))
    }
}
