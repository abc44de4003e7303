//! Colours as people write them.

use std::{fmt, str::FromStr};

use glam::DVec3;

use super::SceneError;

/// An sRGB colour as red, green, blue and alpha bytes. An item's own alpha multiplies its opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Color(pub [u8; 4]);

impl Color {
    /// The colour of an item that was given none.
    pub const DEFAULT: Self = Self::rgb(200, 204, 212);
    /// The colour of an item that lacks the attribute being shown.
    pub const MISSING: Self = Self::rgb(128, 128, 128);
    /// The colour of what the filters hide, where a look shows it as a [ghost](crate::Look::ghost).
    pub const GHOST: Self = Self::rgb(176, 176, 176);
    /// As a background, leaves a picture clear where nothing is drawn. A window shows the usual dark one.
    pub const TRANSPARENT: Self = Self([0x1b, 0x1e, 0x24, 0]);
    /// The colour of a mesh instance that shows its mesh's own colours.
    pub const WHITE: Self = Self::rgb(255, 255, 255);

    /// An opaque colour.
    pub const fn rgb(red: u8, green: u8, blue: u8) -> Self {
        Self([red, green, blue, 255])
    }

    /// The colour nearest to linear red, green and blue from 0 to 1.
    pub fn from_linear(linear: DVec3) -> Self {
        let encode =
            |value: f64| if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
        linear.to_array().map(|value| (encode(value) * 255.0).round() as u8).into()
    }

    /// Red, green and blue from 0 to 1, in proportion to light.
    pub fn to_linear(self) -> DVec3 {
        let decode = |value: f64| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
        DVec3::from_array([0, 1, 2].map(|channel| decode(f64::from(self.0[channel]) / 255.0)))
    }

    /// Whether dark text reads better on it than light text does.
    pub fn is_light(self) -> bool {
        self.to_linear().dot(DVec3::new(0.2126, 0.7152, 0.0722)) > 0.2
    }

    /// The alpha, from 0 to 1.
    pub fn alpha(self) -> f64 {
        f64::from(self.0[3]) / 255.0
    }

    /// The same colour with the nearest alpha to `alpha`, from 0 to 1.
    #[must_use]
    pub fn with_alpha(self, alpha: f64) -> Self {
        let [red, green, blue, _] = self.0;
        Self([red, green, blue, (alpha * 255.0).round() as u8])
    }

    /// Whether its alpha is 255.
    pub const fn is_opaque(self) -> bool {
        self.0[3] == u8::MAX
    }

    /// The word that shaders read, with red in the low byte.
    pub const fn to_bits(self) -> u32 {
        u32::from_le_bytes(self.0)
    }
}

impl From<[u8; 3]> for Color {
    fn from([red, green, blue]: [u8; 3]) -> Self {
        Self::rgb(red, green, blue)
    }
}

/// Reads `RRGGBB` or `RRGGBBAA`, with or without a leading `#`, or `transparent`.
impl FromStr for Color {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        if text.eq_ignore_ascii_case("transparent") {
            return Ok(Self::TRANSPARENT);
        }
        let digits = text.strip_prefix('#').unwrap_or(text);
        let is_hex = matches!(digits.len(), 6 | 8) && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let value = u32::from_str_radix(digits, 16).ok().filter(|_| is_hex);
        let invalid = || SceneError::bad_text(text, "a colour", "write six hex digits, as in 1a2b3c");
        let value = value.ok_or_else(invalid)?;
        Ok(Self(if digits.len() == 6 { value << 8 | 0xff } else { value }.to_be_bytes()))
    }
}

/// Writes `rrggbb`, `rrggbbaa` or `transparent`.
impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            _ if *self == Self::TRANSPARENT => f.write_str("transparent"),
            [red, green, blue, u8::MAX] => write!(f, "{red:02x}{green:02x}{blue:02x}"),
            bytes => write!(f, "{:08x}", u32::from_be_bytes(bytes)),
        }
    }
}
