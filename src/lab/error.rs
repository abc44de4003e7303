//! Why a scene, a technique or a measurement cannot be had.

use crate::scene::SceneError;

/// Why a scene, a technique or a measurement cannot be had.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LabError {
    /// A name that is not in its list.
    #[error("there is no {what} {name:?}; choose from {}", known.join(", "))]
    Unknown {
        /// What was asked for, such as a technique.
        what: &'static str,
        /// The name given.
        name: String,
        /// The names that exist.
        known: Vec<&'static str>,
    },
    /// Text that should be a count.
    #[error("{0:?} is not a count: write a whole number up to 4.29b, as in 2500, 100k, 1.5m or 1b")]
    BadCount(String),
    /// The scene cannot be drawn.
    #[error(transparent)]
    Scene(#[from] SceneError),
}
