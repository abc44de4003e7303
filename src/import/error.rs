//! Why a file cannot be read: the place, the cause and the cure.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fmt, io};

use zip::result::ZipError;

use super::recipe::Recipe;
use super::{Message, Plain, ReadOption, Spelling};
use crate::memory::Shortage;
use crate::scene::SceneError;

/// What sort of trouble a [`Fault`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// The system could not open or read the file.
    Io(io::ErrorKind),
    /// The file breaks the rules of its format, or is cut short.
    Malformed,
    /// The file may be sound, but holds nothing that gigacube draws.
    Unsupported,
    /// The file could mean two things, and an option must say which.
    Ambiguous,
    /// The file is beyond a stated limit.
    TooLarge,
    /// An option makes no sense, or does not fit the file.
    BadOption,
}

/// Where in a file a [`Fault`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A line of text, counted from one.
    Line(u64),
    /// A record of a binary list, counted from zero as ids are.
    Row(u64),
    /// An offset from the start.
    Byte(u64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
            Self::Byte(offset) => write!(f, "byte {offset}"),
        }
    }
}

/// The start of a table as it was understood, for a person who is to say what its columns are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FirstRows {
    /// The columns' names.
    pub names: Vec<String>,
    /// A few rows, each with a cell for each column.
    pub rows: Vec<Vec<String>>,
}

/// What is wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What sort of trouble it is.
    pub kind: FaultKind,
    /// Where it is, unless it is the file as a whole.
    pub place: Option<Place>,
    /// The cause, worded to follow the place, or else the file's name.
    pub cause: Message,
    /// What to do about it.
    pub help: Option<Message>,
    /// Boxed, since every reader's result is as large as a fault.
    particulars: Box<Particulars>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Particulars {
    /// The file that is at fault, where the input is a folder or an archive of several.
    file: Option<PathBuf>,
    first_rows: Option<FirstRows>,
    /// The Python that follows the help.
    recipe: Option<Recipe>,
}

impl Fault {
    /// The option that is at fault, or that would settle the matter.
    pub fn option(&self) -> Option<ReadOption> {
        self.cause.options().chain(self.help.iter().flat_map(Message::options)).next().map(|(option, _)| option)
    }

    /// The start of the table, if the trouble is what its columns mean.
    pub fn first_rows(&self) -> Option<&FirstRows> {
        self.particulars.first_rows.as_ref()
    }

    pub(super) fn new(kind: FaultKind, cause: impl Into<Message>) -> Self {
        Self { kind, place: None, cause: cause.into(), help: None, particulars: Box::default() }
    }

    pub(super) fn malformed(cause: impl Into<Message>) -> Self {
        Self::new(FaultKind::Malformed, cause)
    }

    pub(super) fn unsupported(cause: impl Into<Message>) -> Self {
        Self::new(FaultKind::Unsupported, cause)
    }

    pub(super) fn ambiguous(cause: impl Into<Message>) -> Self {
        Self::new(FaultKind::Ambiguous, cause)
    }

    pub(super) fn too_large(cause: impl Into<Message>) -> Self {
        Self::new(FaultKind::TooLarge, cause)
    }

    pub(super) fn bad_option(cause: impl Into<Message>) -> Self {
        Self::new(FaultKind::BadOption, cause)
    }

    pub(super) fn cut_short(detail: impl fmt::Display) -> Self {
        Self::malformed(format!("is cut short: {detail}")).help("copy or export the file again")
    }

    pub(super) fn damaged(detail: impl fmt::Display) -> Self {
        Self::malformed(format!("is damaged: {detail}")).help("copy or export the file again")
    }

    /// Refuses a format that Python opens.
    pub(super) fn for_python(recipe: Recipe) -> Self {
        let mut fault = Self::unsupported(format!("is {}, which gigacube does not read", recipe.what()));
        fault.particulars.recipe = Some(recipe);
        fault.help("open it from Python, with your own names for those in capitals:")
    }

    pub(super) fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    pub(super) fn help(self, help: impl Into<Message>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Lays it on one `file` of the input, unless it is known to be in one inside that.
    pub(super) fn of(mut self, file: &impl AsRef<Path>) -> Self {
        self.particulars.file.get_or_insert_with(|| file.as_ref().into());
        self
    }

    pub(super) fn showing(mut self, rows: FirstRows) -> Self {
        self.particulars.first_rows = Some(rows);
        self
    }

    /// Rewords the cause.
    pub(super) fn reworded(self, reword: impl FnOnce(Message) -> Message) -> Self {
        Self { cause: reword(self.cause), ..self }
    }

    pub(super) fn in_file(mut self, path: &Path, spelling: Spelling) -> ImportError {
        self.cause.respell(spelling);
        self.help.iter_mut().for_each(|help| help.respell(spelling));
        ImportError { path: self.particulars.file.take().unwrap_or_else(|| path.into()), fault: self }
    }
}

/// Runs another crate's decoder, which may take a damaged file for a broken promise and panic.
pub(super) fn guarded<T>(decode: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    static HOOK: Once = Once::new();
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    // The hook prints a panic before it is caught. A decoder may hand its work to the pool, whose panics come back here.
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let may_be_helping = rayon::current_thread_index().is_some() && RUNNING.load(Ordering::Relaxed) > 0;
            if !IS_GUARDED.get() && !may_be_helping {
                earlier(info);
            }
        }));
    });
    let was_guarded = IS_GUARDED.replace(true);
    RUNNING.fetch_add(1, Ordering::Relaxed);
    let result = panic::catch_unwind(AssertUnwindSafe(decode));
    RUNNING.fetch_sub(1, Ordering::Relaxed);
    IS_GUARDED.set(was_guarded);
    result.unwrap_or_else(|_| Err(Fault::damaged("its parts do not fit together")))
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::cut_short("it ends in the middle of its data"),
            io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput => Self::malformed(format!("is damaged: {error}")),
            kind => Self::new(FaultKind::Io(kind), format!("cannot be read: {error}")),
        }
    }
}

impl From<ZipError> for Fault {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(error) => error.into(),
            ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
                Self::unsupported(format!("cannot be unpacked: {error}")).help("unpack it first")
            }
            error => Self::malformed(format!("is a damaged or incomplete archive: {error}")),
        }
    }
}

impl From<Shortage> for Fault {
    fn from(shortage: Shortage) -> Self {
        Self::too_large(shortage.to_string())
    }
}

impl From<SceneError> for Fault {
    fn from(error: SceneError) -> Self {
        Self::malformed(format!("cannot be drawn: {error}"))
    }
}

/// A file that cannot be read. Text from the file is printed escaped, so it stays text in a terminal.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ImportError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: Fault,
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Fault { place, cause, help, .. } = &self.fault;
        write!(f, "{}", Plain(&self.path.to_string_lossy()))?;
        if let Some(place) = place {
            write!(f, ", {place}:")?;
        }
        write!(f, " {}", Plain(cause))?;
        help.iter().try_for_each(|help| write!(f, "\n  help: {}", Plain(help)))?;
        self.fault.particulars.recipe.into_iter().flat_map(Recipe::lines).try_for_each(|line| write!(f, "\n    {line}"))
    }
}
