//! How much of what lies behind an item shows through it.

use std::{fmt, str::FromStr};

use super::color::Color;
use super::column::Number;
use super::error::SceneError;
use super::summary::AttributeInfo;
use super::text::serde_as_text;
use super::value_test::find_category;

/// How much an item hides of what lies behind it, in linear light.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Opacity {
    /// Each item that a ray enters hides this share, from 0 to 1.
    Surface(f64),
    /// A box or a voxel that a ray crosses for a length L hides `1 - exp(-this * L)`, so a body looks the same however
    /// finely it is divided. Triangles and wires have no inside, and take it for [`OPAQUE`](Self::OPAQUE).
    Absorption(f64),
}

impl Default for Opacity {
    fn default() -> Self {
        Self::OPAQUE
    }
}

impl Opacity {
    /// Nothing shows through.
    pub const OPAQUE: Self = Self::Surface(1.0);

    /// The share that an item hides on a ray that crosses it for `length` in the world.
    pub fn over(self, length: f64) -> f64 {
        match self {
            Self::Surface(share) => share.min(1.0),
            Self::Absorption(density) => -(-density * length).exp_m1(),
        }
    }

    /// The number, whichever it is.
    pub fn strength(self) -> f64 {
        let (Self::Surface(strength) | Self::Absorption(strength)) = self;
        strength
    }

    /// Whether it depends on the length that a ray crosses.
    pub fn absorbs(self) -> bool {
        matches!(self, Self::Absorption(_))
    }

    /// The same kind, `weight` times as strong.
    #[must_use]
    pub fn times(self, weight: f64) -> Self {
        match self {
            Self::Surface(share) => Self::Surface(share * weight),
            Self::Absorption(density) => Self::Absorption(density * weight),
        }
    }

    /// What it means for things that have no inside.
    #[must_use]
    pub fn on_surfaces(self) -> Self {
        if self.absorbs() { Self::OPAQUE } else { self }
    }

    /// Itself, if its number is in range.
    pub(crate) fn checked(self) -> Result<Self, SceneError> {
        match self {
            Self::Surface(share) if !(0.0..=1.0).contains(&share) => {
                Err(SceneError::BadLook(format!("an opacity must be from 0 to 1, and {share} is not")))
            }
            Self::Absorption(density) if !(0.0..=f64::MAX).contains(&density) => {
                Err(SceneError::BadLook(format!("an absorption must be finite and not negative, and {density} is not")))
            }
            _ => Ok(self),
        }
    }
}

/// How one item is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Appearance {
    /// Its colour before lighting. The alpha is 255.
    pub color: Color,
    /// With its weight and its own alpha. It is never zero.
    pub opacity: Opacity,
}

/// Weights that multiply a layer's [`Opacity`], by the value of the attribute that colours it.
///
/// Between numbers the weight is interpolated, and beyond them it stays as it is at the ends. A number that is given
/// twice makes a jump. A missing number gets the least weight. Categories that are not named have a weight of 1.
///
/// ```
/// use gigacube::scene::OpacityMap;
///
/// assert_eq!("0.5:0,2:1".parse::<OpacityMap>()?, OpacityMap::curve([(0.5, 0.0), (2.0, 1.0)]));
/// assert_eq!("waste:0.1".parse::<OpacityMap>()?.points, [("waste".to_string(), 0.1)]);
/// # Ok::<(), gigacube::scene::SceneError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OpacityMap {
    /// Each number or category as text, with its weight. With none, every weight is 1.
    pub points: Vec<(String, f64)>,
}

impl OpacityMap {
    /// The line through these values and their weights.
    pub fn curve(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { points: points.into_iter().map(|(value, weight)| (value.to_string(), weight)).collect() }
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// Works it out for one attribute, unless it is empty.
    pub(crate) fn resolve(&self, info: &AttributeInfo) -> Result<Option<Weights>, SceneError> {
        if let Some((_, weight)) = self.points.iter().find(|point| !is_weight(point.1)) {
            return Err(SceneError::BadLook(format!("an opacity map's weights cannot be negative or {weight}")));
        }
        match info.labels() {
            _ if self.is_empty() => Ok(None),
            Some(labels) => self.of_categories(&info.name, labels).map(Some),
            None => self.of_numbers(info).map(Some),
        }
    }

    fn of_categories(&self, attribute: &str, labels: &[String]) -> Result<Weights, SceneError> {
        let mut points: Vec<_> = (0..labels.len()).map(|code| [code as f64, 1.0]).collect();
        for (label, weight) in &self.points {
            points[find_category(attribute, labels, label)?][1] = *weight;
        }
        Ok(Weights { points, missing: 1.0 })
    }

    fn of_numbers(&self, info: &AttributeInfo) -> Result<Weights, SceneError> {
        let point = |(text, weight): &(String, f64)| {
            let fault = || format!("attribute {:?} holds numbers, and {text:?} in its opacity map is none", info.name);
            let value = text.parse().ok().filter(|value: &f64| value.is_finite());
            let value = value.ok_or_else(|| SceneError::BadLook(fault()))?;
            let single = (value as f32).clamp(f32::MIN, f32::MAX);
            Ok([if info.is_single { single.into() } else { value }, *weight])
        };
        let mut points = self.points.iter().map(point).collect::<Result<Vec<_>, SceneError>>()?;
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let missing = points.iter().map(|point| point[1]).fold(f64::INFINITY, f64::min);
        Ok(Weights { points, missing })
    }
}

fn is_weight(weight: f64) -> bool {
    (0.0..=f64::MAX).contains(&weight)
}

serde_as_text!(OpacityMap);

/// Reads `V:W,V:W,...`. A comma ends a point only after a weight, so a category's name may hold commas and colons.
impl FromStr for OpacityMap {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        let point = |text: &str| {
            let (value, weight) = text.rsplit_once(':')?;
            Some((value.trim().to_string(), weight.trim().parse::<f64>().ok()?))
        };
        let mut points = Vec::new();
        let mut start = 0;
        for end in text.match_indices(',').map(|comma| comma.0).chain([text.len()]) {
            if let Some(point) = point(&text[start..end]) {
                points.push(point);
                start = end + 1;
            }
        }
        let is_whole = text.get(start..).is_none_or(|rest| rest.trim().is_empty());
        if !is_whole || !points.iter().all(|point| is_weight(point.1)) {
            let help = "give each value a weight that is not negative, as in 0.5:0,2:1 or waste:0.1";
            return Err(SceneError::bad_text(text, "an opacity map", help));
        }
        Ok(Self { points })
    }
}

impl fmt::Display for OpacityMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let points: Vec<_> = self.points.iter().map(|(value, weight)| format!("{value}:{weight}")).collect();
        f.write_str(&points.join(","))
    }
}

/// An [`OpacityMap`] worked out for one attribute.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    points: Vec<[f64; 2]>,
    missing: f64,
}

impl Weights {
    /// The numbers or category codes at which the line bends, rising, each with its weight. There is at least one.
    pub fn points(&self) -> &[[f64; 2]] {
        &self.points
    }

    /// The weight of a number or a category's code.
    pub fn weight(&self, value: Option<Number>) -> f64 {
        let Some(value) = value.map(Number::to_f64) else { return self.missing };
        let above = self.points.partition_point(|point| point[0] <= value);
        let [start, low] = self.points[above.saturating_sub(1)];
        let [end, high] = self.points[above.min(self.points.len() - 1)];
        // In halves, since the difference of two finite numbers need not be finite.
        if start < end { low + (high - low) * ((value / 2.0 - start / 2.0) / (end / 2.0 - start / 2.0)) } else { low }
    }
}
