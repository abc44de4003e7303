//! The ways to measure a dip.

use std::str::FromStr;

use super::option_error::ParseOptionError;

/// How the dips of drillholes are measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DipSign {
    /// From the horizontal, and 90 is straight down.
    PositiveDown,
    /// From the horizontal, and −90 is straight down.
    NegativeDown,
    /// From straight down, as the inclination of a well is.
    FromVertical,
}

impl DipSign {
    const ALL: [Self; 3] = [Self::PositiveDown, Self::NegativeDown, Self::FromVertical];

    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::PositiveDown => "positive-down",
            Self::NegativeDown => "negative-down",
            Self::FromVertical => "from-vertical",
        }
    }
}

impl FromStr for DipSign {
    type Err = ParseOptionError;

    fn from_str(text: &str) -> Result<Self, ParseOptionError> {
        Self::ALL.into_iter().find(|sign| sign.name().eq_ignore_ascii_case(text)).ok_or(ParseOptionError::DipSign)
    }
}
