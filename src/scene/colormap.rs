//! From values to colours.

use std::{fmt, str::FromStr};

use super::{Color, SceneError};

/// A perceptual scale of colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colormap {
    /// Purple through green to yellow.
    #[default]
    Viridis,
    /// Blue through red to yellow.
    Plasma,
    /// Black through red to yellow.
    Inferno,
    /// Black through magenta to cream.
    Magma,
    /// Blue to yellow, the same with most colour blindness.
    Cividis,
    /// A smooth rainbow.
    Turbo,
    /// Blue through white to red, for values on both sides of a middle.
    CoolWarm,
    /// Black to white.
    Gray,
}

impl Colormap {
    /// Every colour map.
    pub const ALL: [Self; 8] = [
        Self::Viridis,
        Self::Plasma,
        Self::Inferno,
        Self::Magma,
        Self::Cividis,
        Self::Turbo,
        Self::CoolWarm,
        Self::Gray,
    ];

    /// The colour at `position`, from 0 to 1.
    pub fn sample(self, position: f64) -> Color {
        let (gradient, position) = match self {
            Self::Viridis => (colorous::VIRIDIS, position),
            Self::Plasma => (colorous::PLASMA, position),
            Self::Inferno => (colorous::INFERNO, position),
            Self::Magma => (colorous::MAGMA, position),
            Self::Cividis => (colorous::CIVIDIS, position),
            Self::Turbo => (colorous::TURBO, position),
            Self::CoolWarm => (colorous::RED_BLUE, 1.0 - position),
            Self::Gray => (colorous::GREYS, 1.0 - position),
        };
        gradient.eval_continuous(position).into_array().into()
    }
}

/// Writes the lower-case name.
impl fmt::Display for Colormap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Colormap {
    type Err = SceneError;

    fn from_str(name: &str) -> Result<Self, SceneError> {
        Self::ALL.into_iter().find(|map| map.to_string().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known = Self::ALL.map(|map| map.to_string()).join(", ");
            SceneError::Invalid(format!("there is no colour map {name:?}; choose from {known}"))
        })
    }
}

/// A colour for each [key](super::AttributeInfo::key) of one attribute.
#[derive(Clone, Debug, PartialEq)]
pub struct ColorTable {
    /// The attribute's position among those of its layer.
    pub attribute: usize,
    /// The key at which the first colour starts.
    pub low: f32,
    /// Colours for each unit of key.
    pub scale: f32,
    /// The steps of a colour map, or the colour of each category. Never empty.
    pub colors: Vec<Color>,
}

impl ColorTable {
    const STEPS: usize = 256;

    /// Spreads `colormap` from one key to another.
    pub(super) fn continuous(attribute: usize, colormap: Colormap, [low, high]: [f32; 2]) -> Self {
        let colors = (0..Self::STEPS).map(|step| colormap.sample(step as f64 / (Self::STEPS - 1) as f64)).collect();
        // A range of one value is widened, so that the value gets the middle colour.
        let margin = if low == high { low.abs().max(1.0) / 2.0 } else { 0.0 };
        let width = f64::from(high) - f64::from(low) + 2.0 * f64::from(margin);
        Self { attribute, low: low - margin, scale: (Self::STEPS as f64 / width) as f32, colors }
    }

    /// Gives each of `count` categories a step of `colormap`, or by default a colour unlike its neighbours'.
    pub(super) fn categorical(attribute: usize, colormap: Option<Colormap>, count: usize) -> Self {
        // The last of Tableau's ten is a grey, which would pass for a missing value.
        let distinct = &colorous::TABLEAU10[..9];
        let color = |code: usize| match (colormap, distinct.get(code)) {
            (Some(map), _) => map.sample(code as f64 / (count.max(2) - 1) as f64),
            (None, Some(color)) => color.into_array().into(),
            (None, None) => {
                let golden_turn = (code as f64 * 0.618_033_988_75).fract();
                colorous::RAINBOW.eval_continuous(golden_turn).into_array().into()
            }
        };
        Self { attribute, low: -0.5, scale: 1.0, colors: (0..count.max(1)).map(color).collect() }
    }

    /// The colour of a key. Keys beyond the range get the colour at its end.
    pub fn color(&self, key: f32) -> Color {
        if key.is_nan() {
            return Color::MISSING;
        }
        self.colors[(((key - self.low) * self.scale) as usize).min(self.colors.len() - 1)]
    }
}
