//! Why scene data cannot be drawn.

use std::ops::Range;

use super::names::suggestion;

/// How many characters of an expression are shown on each side of a mistake's start.
const CONTEXT_CHARS: usize = 60;

/// Scene data, a look or a camera that cannot be drawn.
///
/// Names that came from the user are printed quoted and escaped, so they stay text in a terminal.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// An array that needs one entry for each item has another length.
    #[error("there are {expected} items but {found} values of {what:?}")]
    Length {
        /// The array's name.
        what: String,
        /// The number of items.
        expected: usize,
        /// The array's length.
        found: usize,
    },
    /// A column's entries reach past the end of its memory.
    #[error("a column needs {needed} bytes, and was given {found}")]
    ShortBuffer {
        /// Where its last entry ends.
        needed: usize,
        /// The size of the memory.
        found: usize,
    },
    /// There are more of something than a layer can hold.
    #[error("there are {found} {what}, and the limit is {limit}")]
    TooMany {
        /// What was counted.
        what: String,
        /// How many there are.
        found: u64,
        /// How many there may be.
        limit: u64,
    },
    /// The first box that cannot be drawn.
    #[error("box {index} has {fault}")]
    BadBox {
        /// The box's position in the caller's order.
        index: usize,
        /// What is wrong with it.
        fault: String,
    },
    /// A mesh, a texture, an animation or an instance cannot be drawn. The text says which, and why.
    #[error("{0}")]
    BadMesh(String),
    /// A grid, a palette or an edit does not suit a layer of voxels. The text says why.
    #[error("{0}")]
    BadVoxels(String),
    /// A camera or a picture's size gives no rays. The text says why.
    #[error("{0}")]
    BadCamera(String),
    /// A layer's transform cannot be undone.
    #[error("a layer's transform must be finite, and must not flatten it")]
    BadTransform,
    /// A frame's time is not finite.
    #[error("the time must be a finite number of seconds, not {0}")]
    BadTime(f64),
    /// A filter, a colour range or a clip box makes no sense for its attribute or its layer. The text says why.
    #[error("{0}")]
    BadLook(String),
    /// Text does not spell what it should.
    #[error("{text:?} is not {wanted}: {help}")]
    BadText {
        /// The text.
        text: String,
        /// What it should be, such as "a colour".
        wanted: &'static str,
        /// How to write one.
        help: String,
    },
    /// A look names an attribute that the layer lacks.
    #[error("there is no attribute {name:?}{}; the attributes are {known:?}", suggestion(name, known))]
    UnknownAttribute {
        /// The name asked for.
        name: String,
        /// The layer's attributes.
        known: Vec<String>,
    },
    /// A filter names a category that the attribute lacks.
    #[error(
        "attribute {attribute:?} has no category {label:?}{}; its categories include {known:?}",
        suggestion(label, known)
    )]
    UnknownCategory {
        /// The attribute's name.
        attribute: String,
        /// The category asked for.
        label: String,
        /// The first of the attribute's categories.
        known: Vec<String>,
    },
    /// Meshes were to be summed or exported.
    #[error("layer {layer:?} holds meshes, and only boxes and voxels can be summed or exported")]
    NotSolid {
        /// The layer's name.
        layer: String,
    },
    /// There are cut-offs, but no attribute is named for them and none colours the layer.
    #[error("cut-offs need an attribute to apply to")]
    NeedsGrade,
    /// A mistake at one place in an expression. It displays as three lines, the last of which points at the place.
    #[error("{cause}\n{}", pointer(text, place))]
    InExpression {
        /// The expression.
        text: String,
        /// The bytes of it that are wrong.
        place: Range<usize>,
        /// What is wrong with them.
        cause: Box<Self>,
    },
    /// A built-in scene was asked for at a size that it does not have.
    #[error("{what} is from {} to {}, not {found}", allowed[0], allowed[1])]
    OutOfRange {
        /// The measure, such as a terrain's side.
        what: &'static str,
        /// What was asked for.
        found: u32,
        /// The least and the most that it may be.
        allowed: [u32; 2],
    },
}

impl SceneError {
    pub(crate) fn bad_text(text: &str, wanted: &'static str, help: impl Into<String>) -> Self {
        Self::BadText { text: text.into(), wanted, help: help.into() }
    }

    /// The same mistake, at the bytes `place` of the expression `text`.
    pub(super) fn at(self, text: &str, place: &Range<usize>) -> Self {
        Self::InExpression { text: text.into(), place: place.clone(), cause: self.into() }
    }

    /// What is wrong, without the place in an expression.
    pub fn cause(&self) -> &Self {
        if let Self::InExpression { cause, .. } = self { cause } else { self }
    }
}

/// A line of `text`, and one of carets under `place`.
fn pointer(text: &str, place: &Range<usize>) -> String {
    let chars_before = |byte: usize| text.char_indices().take_while(|(at, _)| *at < byte).count();
    let start = chars_before(place.start);
    let skipped = start.saturating_sub(CONTEXT_CHARS);
    let shown = text.chars().skip(skipped).take(start - skipped + CONTEXT_CHARS);
    let line: String = shown.map(|character| if character.is_control() { ' ' } else { character }).collect();
    let carets = "^".repeat(chars_before(place.end).saturating_sub(start).clamp(1, CONTEXT_CHARS));
    format!("  {line}\n  {}{carets}", " ".repeat(start - skipped))
}
