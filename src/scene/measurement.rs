//! The way from one point to another.

use std::{fmt, str::FromStr};

use glam::DVec3;

use super::cut::parse_vector;
use super::error::SceneError;
use super::round::{exponent, rounded};

/// The way from one point to another. As text it is `X,Y,Z:X,Y,Z`.
///
/// ```
/// let down = gigacube::scene::Measurement::new([0.0, 0.0, 12.0], [3.0, 4.0, 0.0]);
/// assert_eq!(down.label(), "13, azimuth 36.9°, dip -67.4°, height -12");
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    /// Where it starts.
    pub from: DVec3,
    /// Where it ends.
    pub to: DVec3,
}

impl Measurement {
    /// The way between two points.
    pub fn new(from: impl Into<DVec3>, to: impl Into<DVec3>) -> Self {
        Self { from: from.into(), to: to.into() }
    }

    /// The length of the straight line.
    pub fn distance(&self) -> f64 {
        self.from.distance(self.to)
    }

    /// Its length in plan.
    pub fn level_distance(&self) -> f64 {
        (self.to - self.from).truncate().length()
    }

    /// How much higher it ends than it starts.
    pub fn height(&self) -> f64 {
        self.to.z - self.from.z
    }

    /// Its direction in degrees clockwise from +Y, unless it is upright.
    pub fn azimuth(&self) -> Option<f64> {
        let way = self.to - self.from;
        (self.level_distance() > 0.0).then(|| way.x.atan2(way.y).to_degrees().rem_euclid(360.0))
    }

    /// Its slope in degrees, which is negative downward, as a drillhole's is.
    pub fn dip(&self) -> f64 {
        self.height().atan2(self.level_distance()).to_degrees()
    }

    /// The same with each coordinate multiplied by its axis's `factor`.
    #[must_use]
    pub fn scaled(self, factor: DVec3) -> Self {
        Self { from: self.from * factor, to: self.to * factor }
    }

    /// The distance, the azimuth, the dip and the height difference, on one line.
    pub fn label(&self) -> String {
        // All lengths get the decimals that give the distance four digits.
        let length = |value: f64| rounded(value, (exponent(self.distance()) - 3).min(0));
        let angle = |value: f64| rounded(value, -1);
        let azimuth = self.azimuth().map(|azimuth| format!(", azimuth {}°", angle(azimuth) % 360.0));
        let azimuth = azimuth.unwrap_or_default();
        format!("{}{azimuth}, dip {}°, height {}", length(self.distance()), angle(self.dip()), length(self.height()))
    }
}

impl FromStr for Measurement {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        let ends = text.split_once(':').and_then(|(from, to)| Some(Self::new(parse_vector(from)?, parse_vector(to)?)));
        ends.ok_or_else(|| SceneError::bad_text(text, "a measurement", "write two points, as in 0,0,10:30,40,0"))
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { from, to } = self;
        write!(f, "{},{},{}:{},{},{}", from.x, from.y, from.z, to.x, to.y, to.z)
    }
}
