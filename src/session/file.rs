//! The session file: a [`Session`] as JSON, with a format version and paths that survive a move.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::input::Source;
use super::value::Session;
use crate::draft;
use crate::import::Plain;

/// What the field `format` holds.
const FORMAT: &str = "gigacube session";
/// No session comes near this many bytes, so a larger file is something else.
const MAX_BYTES: u64 = 64 << 20;

/// Why a session file cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{} {fault}", Plain(&path.to_string_lossy()))]
pub struct SessionFileError {
    /// The session file.
    pub path: PathBuf,
    /// What is wrong.
    pub fault: SessionFileFault,
}

/// What is wrong with a session file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SessionFileFault {
    /// The system refuses to read it.
    #[error("cannot be read: {0}")]
    Read(io::Error),
    /// The system refuses to write it.
    #[error("cannot be written: {0}")]
    Write(io::Error),
    /// It is some other file.
    #[error("is not a gigacube session")]
    Foreign,
    /// A later gigacube wrote it.
    #[error(
        "is a session of format version {version}, and this gigacube reads up to version {}\n  help: open it with a \
         newer gigacube",
        Session::FORMAT_VERSION
    )]
    Newer {
        /// The file's format version.
        version: u64,
    },
    /// It was cut short, or edited into something that is no session. The text says what and where.
    #[error("is a damaged session: {}", Plain(.0))]
    Damaged(String),
    /// The session holds something that a file cannot. The text says what.
    #[error("cannot be written: {}", Plain(.0))]
    Unsavable(String),
}

/// What every version starts with.
#[derive(Deserialize, Serialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

#[derive(Serialize)]
struct Whole<'a> {
    #[serde(flatten)]
    header: Header,
    #[serde(flatten)]
    session: &'a Session,
}

impl Session {
    /// How the names of session files end.
    pub const EXTENSION: &str = "gigacube";
    /// The format version that is written. It and all before it are read.
    pub const FORMAT_VERSION: u64 = 1;

    /// Whether `path` is named as a session file is.
    pub fn is_file_name(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(Self::EXTENSION))
    }

    /// Reads a session file. An input whose file has gone is [marked](super::Input::is_missing), and keeps its settings.
    ///
    /// # Errors
    /// If it cannot be read, is no session, or has a newer format.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SessionFileError> {
        let path = path.as_ref();
        let mut session = read(path).map_err(|fault| SessionFileError { path: path.into(), fault })?;
        let folder = path.parent().unwrap_or(Path::new(""));
        for input in &mut session.inputs {
            input.source.paths_mut().iter_mut().for_each(|own| *own = reached(folder, own));
            input.look_for_files();
        }
        Ok(session)
    }

    /// Writes a session file, whole or not at all. It names each input by the way from its own folder.
    ///
    /// # Errors
    /// If it cannot be written, an input is a program's own layers, or the name has another
    /// [ending](Self::EXTENSION): such a file would not open as a session, and might take the place of data.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SessionFileError> {
        let path = path.as_ref();
        if !Self::is_file_name(path) {
            let fault = SessionFileFault::Unsavable(format!("a session's name must end in .{}", Self::EXTENSION));
            return Err(SessionFileError { path: path.into(), fault });
        }
        let write = |text: String| draft::write(path, |file| writeln!(file, "{text}")).map_err(SessionFileFault::Write);
        self.text_for(path).and_then(write).map_err(|fault| SessionFileError { path: path.into(), fault })
    }

    fn text_for(&self, path: &Path) -> Result<String, SessionFileFault> {
        let path = std::path::absolute(path).map_err(SessionFileFault::Write)?;
        let mut portable = self.clone();
        for input in &mut portable.inputs {
            if let Source::Memory(_) = input.source {
                let cause = format!("{} is in memory only: export it, and open that file", input.source);
                return Err(SessionFileFault::Unsavable(cause));
            }
            for own in input.source.paths_mut() {
                *own = way(path.parent().unwrap_or(&path), own).map_err(SessionFileFault::Write)?;
            }
        }
        let header = Header { format: Some(FORMAT.into()), version: Some(Self::FORMAT_VERSION) };
        let text = serde_json::to_string_pretty(&Whole { header, session: &portable });
        // JSON has no NaN. What would not open again must not replace a file that does.
        let checked = text.and_then(|text| serde_json::from_str::<Self>(&text).map(|_| text));
        checked.map_err(|error| SessionFileFault::Unsavable(error.to_string()))
    }
}

fn read(path: &Path) -> Result<Session, SessionFileFault> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes)).map_err(SessionFileFault::Read)?;
    // An editor on Windows may have put a byte order mark in front.
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if !text.contains(FORMAT) {
        return Err(SessionFileFault::Foreign);
    }
    let damaged = |error: serde_json::Error| SessionFileFault::Damaged(error.to_string());
    let Header { format, version } = serde_json::from_str(&text).map_err(damaged)?;
    match version {
        _ if format.as_deref() != Some(FORMAT) => Err(SessionFileFault::Foreign),
        Some(1..=Session::FORMAT_VERSION) => serde_json::from_str(&text).map_err(damaged),
        Some(version @ 1..) => Err(SessionFileFault::Newer { version }),
        _ => Err(SessionFileFault::Damaged("it has no format version".into())),
    }
}

/// Where `way` leads from `folder`. Steps upward are taken now, so that the path does not go on depending on that folder.
fn reached(folder: &Path, way: &Path) -> PathBuf {
    let upward = way.components().take_while(|step| *step == Component::ParentDir).count();
    // Windows steps up by the name, and other systems from where a link leads.
    let real = || if cfg!(windows) { std::path::absolute(folder.join(".")) } else { folder.join(".").canonicalize() };
    let from_above =
        |real: PathBuf| Some(real.ancestors().nth(upward)?.join(way.components().skip(upward).collect::<PathBuf>()));
    (upward > 0).then(real).and_then(Result::ok).and_then(from_above).unwrap_or_else(|| folder.join(way))
}

/// The path of `file` from the absolute `folder`, with the slashes that every system reads. There is none from one
/// drive to another, so that path stays absolute.
fn way(folder: &Path, file: &Path) -> io::Result<PathBuf> {
    let file = std::path::absolute(file)?;
    let way = match file.strip_prefix(folder) {
        // Links inside the folder move with it, so they are not followed.
        Ok(inside) if !inside.components().any(|step| step == Component::ParentDir) => inside.into(),
        // A step upward is from where the folder really is.
        _ => {
            let real = |parent: &Path| Some(parent.canonicalize().ok()?.join(file.strip_prefix(parent).ok()?));
            let folder = folder.canonicalize()?;
            let real = file.ancestors().skip(1).find_map(real);
            let on_same_drive = real.filter(|real| real.components().next() == folder.components().next());
            on_same_drive.and_then(|real| pathdiff::diff_paths(real, &folder)).unwrap_or_else(|| file.clone())
        }
    };
    Ok(match way.to_str() {
        Some("") => ".".into(),
        Some(text) if way.is_relative() => text.replace(std::path::MAIN_SEPARATOR, "/").into(),
        _ => way,
    })
}
