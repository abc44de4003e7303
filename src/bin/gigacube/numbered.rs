//! The names of many outputs, such as `turn-%03d.png`.

use std::path::{Path, PathBuf};

use crate::failure::WrongCall;
use crate::text::quoted;

/// The most digits that a number may be padded to.
const MAX_DIGITS: usize = 20;

/// The name of an output for each picture.
#[derive(Debug)]
pub enum Names {
    One(PathBuf),
    Numbered { before: String, digits: usize, after: String },
}

impl Names {
    /// The names for `count` numbered pictures, or for one that has no number.
    pub fn new(path: &Path, count: Option<usize>) -> Result<Self, WrongCall> {
        let numbered = |text: &str| {
            text.rmatch_indices('%').find_map(|(start, _)| {
                let (width, after) = text[start + 1..].split_once('d')?;
                let digits =
                    if width.is_empty() { 0 } else { width.parse().ok().filter(|&digits| digits <= MAX_DIGITS)? };
                Some(Self::Numbered { before: text[..start].into(), digits, after: after.into() })
            })
        };
        match (count, path.to_str().and_then(numbered)) {
            (None, _) | (Some(1), None) => Ok(Self::One(path.into())),
            (Some(_), Some(numbered)) => Ok(numbered),
            (Some(count), None) => {
                let stem = path.file_stem().unwrap_or_default().display();
                let example = path.with_file_name(format!("{stem}-%03d"));
                let example = example.with_added_extension(path.extension().unwrap_or_default());
                let cause = format!("{count} pictures need a number in the name {}", quoted(path));
                Err(WrongCall(format!("{cause}\n  help: write {}", quoted(&example))))
            }
        }
    }

    pub fn of(&self, number: usize) -> PathBuf {
        match self {
            Self::One(path) => path.clone(),
            Self::Numbered { before, digits, after } => format!("{before}{number:0digits$}{after}").into(),
        }
    }
}
