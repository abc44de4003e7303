//! Where the sun stands.

use std::{fmt, str::FromStr};

use glam::DVec3;

use super::error::SceneError;

/// Where the sun stands. As text it is `AZIMUTH,ELEVATION`.
///
/// ```
/// use gigacube::glam::DVec3;
/// use gigacube::scene::Sun;
///
/// let rising: Sun = "90,0".parse()?;
/// assert!(rising.direction().abs_diff_eq(DVec3::X, 1e-12));
/// # Ok::<(), gigacube::scene::SceneError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "[f64; 2]", into = "[f64; 2]")]
pub struct Sun {
    azimuth: f64,
    elevation: f64,
}

impl Sun {
    /// A sun `azimuth` degrees clockwise from +Y, and `elevation` degrees above the horizon.
    ///
    /// # Errors
    /// If the azimuth is not finite, or the elevation is not from −90 to 90.
    pub fn new(azimuth: f64, elevation: f64) -> Result<Self, SceneError> {
        if azimuth.is_finite() && elevation.abs() <= 90.0 {
            return Ok(Self { azimuth, elevation });
        }
        Err(not_a_sun(&format!("{azimuth},{elevation}")))
    }

    /// Degrees clockwise from +Y, as seen from above.
    pub fn azimuth(self) -> f64 {
        self.azimuth
    }

    /// Degrees above the horizon.
    pub fn elevation(self) -> f64 {
        self.elevation
    }

    /// The unit vector toward it.
    pub fn direction(self) -> DVec3 {
        let (east, north) = self.azimuth.to_radians().sin_cos();
        let (up, level) = self.elevation.to_radians().sin_cos();
        DVec3::new(east * level, north * level, up)
    }
}

/// To the left of a camera that looks from [the usual corner](super::StandardView::Iso), so that shadows lie in view.
impl Default for Sun {
    fn default() -> Self {
        Self { azimuth: 215.0, elevation: 42.0 }
    }
}

fn not_a_sun(text: &str) -> SceneError {
    SceneError::bad_text(text, "a place for the sun", "write an azimuth and an elevation from -90 to 90, as in 215,40")
}

impl TryFrom<[f64; 2]> for Sun {
    type Error = SceneError;

    fn try_from([azimuth, elevation]: [f64; 2]) -> Result<Self, SceneError> {
        Self::new(azimuth, elevation)
    }
}

impl From<Sun> for [f64; 2] {
    fn from(sun: Sun) -> Self {
        [sun.azimuth, sun.elevation]
    }
}

impl FromStr for Sun {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        let degrees = |text: &str| text.trim().parse().ok();
        let angles = text.split_once(',').and_then(|(azimuth, elevation)| degrees(azimuth).zip(degrees(elevation)));
        let (azimuth, elevation) = angles.ok_or_else(|| not_a_sun(text))?;
        Self::new(azimuth, elevation)
    }
}

impl fmt::Display for Sun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.azimuth, self.elevation)
    }
}
