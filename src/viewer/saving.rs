//! Saving pictures under names that are free.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::error::{Result, ViewerError};
use crate::session::{Input, Source};

/// What the names of files that are written start with, after the first input.
pub fn stem(inputs: &[Input]) -> String {
    let stem = match inputs.first().map(|input| &input.source) {
        Some(Source::Demo(demo)) => demo.to_string(),
        source => {
            source.and_then(Source::path).and_then(Path::file_stem).unwrap_or("gigacube".as_ref()).display().to_string()
        }
    };
    stem.replace(|character: char| !character.is_alphanumeric(), "_")
}

/// `pit-001.png`, `pit-002.png` and so on.
fn names(inputs: &[Input]) -> impl Iterator<Item = PathBuf> {
    let stem = stem(inputs);
    (1..u32::MAX).map(move |number| format!("{stem}-{number:03}.png").into())
}

/// The first name that nothing in the working folder has.
pub fn free_name(inputs: &[Input]) -> PathBuf {
    names(inputs).find(|name| !name.exists()).unwrap_or_default()
}

/// Has `write` fill a file in `folder` that did not exist, and says which.
pub fn save_new(
    folder: &Path,
    inputs: &[Input],
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<PathBuf> {
    let create = |name| match File::create_new(folder.join(&name)) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => None,
        created => Some((folder.join(name), created)),
    };
    // Encoding comes first, so that the file is unfinished for as short a time as can be.
    let mut bytes = Vec::new();
    write(&mut bytes).map_err(|cause| ViewerError::Write { path: folder.into(), cause })?;
    let all_taken = || (folder.into(), Err(io::ErrorKind::AlreadyExists.into()));
    let (path, file) = names(inputs).find_map(create).unwrap_or_else(all_taken);
    let fill = |mut file: File| file.write_all(&bytes).or_else(|error| std::fs::remove_file(&path).and(Err(error)));
    match file.and_then(fill) {
        Ok(()) => Ok(path),
        Err(cause) => Err(ViewerError::Write { path, cause }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saving_never_overwrites() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("my_pit-001.png"), "mine").unwrap();
        let inputs = [Input::new(Source::File("data/my pit.csv".into()))];
        for bytes in [b"2nd", b"3rd"] {
            save_new(folder.path(), &inputs, |file| file.write_all(bytes)).unwrap();
        }
        let read = |number| std::fs::read_to_string(folder.path().join(format!("my_pit-00{number}.png"))).unwrap();
        assert_eq!([1, 2, 3].map(read), ["mine", "2nd", "3rd"]);
    }
}
