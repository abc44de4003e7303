//! A corner of a picture.

use std::{fmt, str::FromStr};

use super::SceneError;

/// A corner of a picture. As text, `top-right` and so on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Corner {
    /// `top-left`.
    TopLeft,
    /// `top-right`.
    #[default]
    TopRight,
    /// `bottom-left`.
    BottomLeft,
    /// `bottom-right`.
    BottomRight,
}

impl Corner {
    /// Every corner.
    pub const ALL: [Self; 4] = [Self::TopLeft, Self::TopRight, Self::BottomLeft, Self::BottomRight];

    /// Whether it is on the left.
    pub fn is_left(self) -> bool {
        matches!(self, Self::TopLeft | Self::BottomLeft)
    }

    /// Whether it is at the top.
    pub fn is_top(self) -> bool {
        matches!(self, Self::TopLeft | Self::TopRight)
    }
}

impl fmt::Display for Corner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = if self.is_top() { "top" } else { "bottom" };
        let side = if self.is_left() { "left" } else { "right" };
        write!(f, "{row}-{side}")
    }
}

impl FromStr for Corner {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        let name = text.trim().to_lowercase().replace([' ', '_'], "-");
        let unknown =
            || SceneError::bad_text(text, "a corner", "choose top-left, top-right, bottom-left or bottom-right");
        Self::ALL.into_iter().find(|corner| corner.to_string() == name).ok_or_else(unknown)
    }
}

super::text::serde_as_text!(Corner);
