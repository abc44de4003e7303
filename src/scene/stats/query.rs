//! What to sum, and how to divide it.

use std::{fmt, str::FromStr};

use crate::scene::error::SceneError;
use crate::scene::text::serde_as_text;

/// What [`Stats`](super::Stats) to work out. The default gives one row for all that passes.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct StatsQuery {
    /// The grade that cut-offs apply to. By default, the attribute that colours the layer.
    pub of: Option<String>,
    /// Each gives a row for the items whose grade is at least that.
    pub cutoffs: Vec<f64>,
    /// An attribute, each of whose categories or numbers gets rows of its own.
    pub by: Option<String>,
    /// What gives masses. Means are then weighted by mass, and otherwise by volume.
    pub density: Option<Density>,
}

/// The mass of a unit of volume. As text it is a number or a name.
#[derive(Clone, Debug, PartialEq)]
pub enum Density {
    /// Each item's value of this attribute.
    Attribute(String),
    /// The same for all items. It must be positive.
    Constant(f64),
}

serde_as_text!(Density);

impl FromStr for Density {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        match text.trim().parse::<f64>() {
            Ok(value) if value.is_finite() && value > 0.0 => Ok(Self::Constant(value)),
            Ok(_) => Err(SceneError::bad_text(text, "a density", "write a number above zero, or an attribute's name")),
            Err(_) => Ok(Self::Attribute(text.into())),
        }
    }
}

impl fmt::Display for Density {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Attribute(name) => name.fmt(f),
            Self::Constant(value) => value.fmt(f),
        }
    }
}
