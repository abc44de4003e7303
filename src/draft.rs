//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A file's new content, which replaces the old only when it is [committed](Self::commit). Dropping it undoes it.
#[derive(Debug)]
pub struct Draft {
    /// A file in the target's folder, which a rename puts in its place. A pipe or a device, which a rename would
    /// destroy, has none and is written to directly.
    temporary: Option<TempPath>,
    target: PathBuf,
}

impl Draft {
    /// An empty draft of the file at `path`.
    ///
    /// # Errors
    /// If that file or its folder cannot be written.
    pub fn of(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        match &existing {
            Some(existing) if existing.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Some(existing) if !existing.is_file() => return Ok(Self { temporary: None, target: path.into() }),
            // A rename would replace even a file that is protected from writing.
            Some(_) => drop(File::options().write(true).open(path).map_err(explained)?),
            None => {}
        }
        // A link keeps pointing at the file.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
        let folder = folder.canonicalize()?;
        // Created like any file, since a temporary one would be readable by its owner alone.
        let file = tempfile::Builder::new().prefix(".gigacube-").make_in(&folder, |path| File::create_new(path))?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        Ok(Self { temporary: Some(file.into_temp_path()), target: folder.join(name) })
    }

    /// Where the content is to be written.
    pub fn path(&self) -> &Path {
        self.temporary.as_deref().unwrap_or(&self.target)
    }

    /// The canonical path of the file that it replaces. There is none for a pipe or a device.
    pub fn replaces(&self) -> Option<&Path> {
        self.temporary.as_ref().map(|_| &*self.target)
    }

    /// Opens it for writing, from its start.
    ///
    /// # Errors
    /// If it cannot be opened.
    pub fn file(&self) -> io::Result<File> {
        File::create(self.path())
    }

    /// Puts it in the file's place.
    ///
    /// # Errors
    /// If the file cannot be replaced. It is then as it was.
    pub fn commit(self) -> io::Result<()> {
        self.temporary.map_or(Ok(()), |draft| draft.persist(&self.target).map_err(|failure| explained(failure.error)))
    }
}

/// Has `fill` write the file at `path`. The old content stays until the new has reached the disk.
///
/// # Errors
/// Those of `fill`, or if the file cannot be written.
pub fn write<E: From<io::Error>>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<(), E>) -> Result<(), E> {
    let draft = Draft::of(path)?;
    let mut writer = BufWriter::new(draft.file()?);
    fill(&mut writer)?;
    let file = writer.into_inner().map_err(io::IntoInnerError::into_error)?;
    if draft.replaces().is_some() {
        file.sync_all()?;
    }
    // Windows renames a file only once it is closed.
    drop(file);
    Ok(draft.commit()?)
}

/// Windows lets no file be replaced while another program, such as a picture viewer, holds it open.
fn explained(error: io::Error) -> io::Error {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    match error.raw_os_error() {
        Some(ACCESS_DENIED | SHARING_VIOLATION) if cfg!(windows) => {
            io::Error::new(error.kind(), format!("{error}\n  help: close it in any program that has it open"))
        }
        _ => error,
    }
}
