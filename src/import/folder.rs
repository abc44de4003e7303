//! The files of a folder or an archive that may be data, in the order in which people number them.

use std::path::{Path, PathBuf};

use super::archive::MAX_FILES;
use super::error::Fault;
use super::options::ReadOptions;
use super::source::{Source, name_of};

/// How deep the partitions of a table may lie.
const MAX_PARTITION_DEPTH: usize = 8;

/// The files in `folder`, and in those of its folders that are partitions, as `bench=120` is.
pub(super) fn files(folder: &Path, options: &ReadOptions) -> Result<Vec<Source>, Fault> {
    let mut files = Vec::new();
    let mut folders: Vec<(PathBuf, usize)> = vec![(folder.into(), 0)];
    while let Some((inner, depth)) = folders.pop() {
        for entry in inner.read_dir()? {
            let entry = entry?;
            let path = entry.path();
            if entry.file_type()?.is_dir() && name_of(&path).contains('=') && depth < MAX_PARTITION_DEPTH {
                folders.push((path, depth + 1));
            } else if path.is_file() {
                files.push(Source::file(&path, options).map_err(|fault| fault.of(&path))?);
            }
            if files.len() > MAX_FILES {
                return Err(Fault::too_large(format!("holds more than {MAX_FILES} files, which is the limit")));
            }
        }
    }
    Ok(in_order(folder, files))
}

/// `files` without those that systems and programs leave in `folder`, and with `part-2` before `part-10`.
pub(super) fn in_order(folder: &Path, mut files: Vec<Source>) -> Vec<Source> {
    files.retain(|file| !file.path.strip_prefix(folder).is_ok_and(is_litter));
    files.sort_by_cached_key(|file| natural_key(&file.path.to_string_lossy()));
    files
}

fn is_litter(path: &Path) -> bool {
    const NAMES: [&str; 6] = ["__MACOSX", "_SUCCESS", "_metadata", "_common_metadata", "Thumbs.db", "desktop.ini"];
    const STARTS: [&str; 4] = [".", "~$", "_started_", "_committed_"];
    let mut names = path.iter().map(|name| name.to_string_lossy());
    names.any(|name| NAMES.contains(&&*name) || STARTS.iter().any(|start| name.starts_with(start)))
}

/// `name` in pieces, of which those that are digits compare as numbers.
fn natural_key(name: &str) -> Vec<(Option<u128>, Vec<u8>)> {
    let pieces = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let number = |piece: &[u8]| str::from_utf8(piece).ok()?.parse().ok();
    pieces.map(|piece| (number(piece), piece.to_ascii_lowercase())).collect()
}
