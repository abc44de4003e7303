//! Output files, which appear whole or not at all.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use gigacube::draft::Draft;

use crate::failure::WrongCall;
use crate::interrupt;
use crate::text::quoted;

/// Checks, before any long work, that each of `outputs` can be written and would replace no input or other output.
pub fn check<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let inputs = inputs.into_iter().filter_map(|input| input.canonicalize().ok());
    let mut taken: HashSet<OsString> = inputs.map(|input| identity(&input)).collect();
    for path in outputs {
        let draft = draft(path).with_context(|| cannot_write(path))?;
        if draft.replaces().is_some_and(|target| !taken.insert(identity(target))) {
            bail!(WrongCall(format!("{} is also an input or another output: choose another name", quoted(path))));
        }
    }
    Ok(())
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", quoted(path))
}

/// What is equal for two canonical paths that name one file, which may not exist yet. Windows and macOS ignore case.
fn identity(path: &Path) -> OsString {
    if cfg!(any(windows, target_os = "macos")) { path.as_os_str().to_ascii_lowercase() } else { path.into() }
}

/// A draft that a signal removes.
fn draft(path: &Path) -> io::Result<Draft> {
    let mut unfinished = interrupt::unfinished();
    let draft = Draft::of(path)?;
    unfinished.extend(draft.replaces().map(|_| draft.path().to_owned()));
    Ok(draft)
}

/// The files of one run. None replaces what was there until all are written and [`commit`](Self::commit) is called.
#[derive(Default)]
pub struct Outputs {
    /// Each with its target as the user named it.
    drafts: Vec<(Draft, PathBuf)>,
}

impl Outputs {
    pub fn add(&mut self, path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let write_draft = || {
            let draft = draft(path)?;
            let mut writer = BufWriter::new(draft.file()?);
            write(&mut writer)?;
            writer.flush()?;
            anyhow::Ok(draft)
        };
        self.drafts.push((write_draft().with_context(|| cannot_write(path))?, path.into()));
        Ok(())
    }

    /// Adds a copy of the file `original`.
    pub fn add_copy(&mut self, path: &Path, original: &Path) -> Result<()> {
        self.add(path, |file| Ok(io::copy(&mut fs::File::open(original)?, file).map(drop)?))
    }

    pub fn append(&mut self, mut more: Self) {
        self.drafts.append(&mut more.drafts);
    }

    pub fn commit(self) -> Result<()> {
        // A signal waits, so that it leaves all the old files or all the new.
        let _unfinished = interrupt::unfinished();
        for (draft, path) in self.drafts {
            draft.commit().with_context(|| cannot_write(&path))?;
        }
        Ok(())
    }
}
