//! Which way an array's axes run.

use std::{fmt, str::FromStr};

use glam::{DAffine3, DMat3, DVec3};

use super::option_error::ParseOptionError;

/// The world's axis for each of an array's, in order. As text, three letters: microscopes save `zyx`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AxisOrder([usize; 3]);

impl AxisOrder {
    /// Every order, starting with `xyz`.
    pub const ALL: [Self; 6] =
        [Self([0, 1, 2]), Self([0, 2, 1]), Self([1, 0, 2]), Self([1, 2, 0]), Self([2, 0, 1]), Self([2, 1, 0])];

    /// Takes coordinates along the array's axes to the world's. The cells stay as stored, and so keep their ids.
    pub fn transform(self) -> DAffine3 {
        let [first, second, third] = self.0.map(|axis| DVec3::AXES[axis]);
        DAffine3::from_mat3(DMat3::from_cols(first, second, third))
    }

    /// Lengths along X, Y and Z, put in the array's order.
    pub fn in_array(self, lengths: DVec3) -> DVec3 {
        self.0.map(|axis| lengths[axis]).into()
    }
}

impl Default for AxisOrder {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl fmt::Display for AxisOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|&axis| f.write_str(["x", "y", "z"][axis]))
    }
}

/// Two letters are enough, as for a picture's `yx`.
impl FromStr for AxisOrder {
    type Err = ParseOptionError;

    fn from_str(text: &str) -> Result<Self, ParseOptionError> {
        let letters = text.to_ascii_lowercase().replace([',', ' '], "");
        let found = Self::ALL.into_iter().find(|order| letters.len() >= 2 && order.to_string().starts_with(&letters));
        found.ok_or(ParseOptionError::AxisOrder)
    }
}

crate::scene::text::serde_as_text!(AxisOrder);
