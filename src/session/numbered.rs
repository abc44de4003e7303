//! The names of many outputs, such as `turn-%03d.png`.

use std::path::{Path, PathBuf};

/// The most digits that a number may be padded to.
const MAX_DIGITS: usize = 20;

/// Many pictures were given a name with no number in it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{count} pictures need a number in the name {path:?}\n  help: write {example:?}")]
pub struct UnnumberedError {
    count: usize,
    path: PathBuf,
    example: PathBuf,
}

/// The name of an output for each picture. `%d` stands for its number, and `%03d` pads that to three digits.
#[derive(Clone, Debug)]
pub struct Names(Pattern);

#[derive(Clone, Debug)]
enum Pattern {
    One(PathBuf),
    Numbered { before: String, digits: usize, after: String },
}

impl Names {
    /// The names for `count` numbered pictures, or for one that has no number.
    ///
    /// # Errors
    /// If there are several, and `path` has no place for their numbers.
    pub fn new(path: &Path, count: Option<usize>) -> Result<Self, UnnumberedError> {
        let numbered = |text: &str| {
            text.rmatch_indices('%').find_map(|(start, _)| {
                let (width, after) = text[start + 1..].split_once('d')?;
                let digits =
                    if width.is_empty() { 0 } else { width.parse().ok().filter(|&digits| digits <= MAX_DIGITS)? };
                Some(Pattern::Numbered { before: text[..start].into(), digits, after: after.into() })
            })
        };
        match (count, path.to_str().and_then(numbered)) {
            (None, _) | (Some(1), None) => Ok(Self(Pattern::One(path.into()))),
            (Some(_), Some(numbered)) => Ok(Self(numbered)),
            (Some(count), None) => {
                let stem = path.file_stem().unwrap_or_default().display();
                let example = path.with_file_name(format!("{stem}-%03d"));
                let example = example.with_added_extension(path.extension().unwrap_or_default());
                Err(UnnumberedError { count, path: path.into(), example })
            }
        }
    }

    /// That of the picture with this `number`, counted from zero.
    pub fn of(&self, number: usize) -> PathBuf {
        match &self.0 {
            Pattern::One(path) => path.clone(),
            Pattern::Numbered { before, digits, after } => format!("{before}{number:0digits$}{after}").into(),
        }
    }
}
