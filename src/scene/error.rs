//! Why scene data cannot be drawn.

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
    /// The first box that cannot be drawn.
    #[error("box {index} has {fault}")]
    BadBox {
        /// The box's position in the caller's order.
        index: usize,
        /// What is wrong with it.
        fault: String,
    },
    /// A look names an attribute that the layer lacks.
    #[error("there is no attribute {name:?}; the attributes are {known:?}")]
    UnknownAttribute {
        /// The name asked for.
        name: String,
        /// The layer's attributes.
        known: Vec<String>,
    },
    /// A filter names a category that the attribute lacks.
    #[error("attribute {attribute:?} has no category {label:?}; its categories include {known:?}")]
    UnknownCategory {
        /// The attribute's name.
        attribute: String,
        /// The category asked for.
        label: String,
        /// The first of the attribute's categories.
        known: Vec<String>,
    },
    /// Any other value that makes no sense. The text names it and says what would.
    #[error("{0}")]
    Invalid(String),
}
