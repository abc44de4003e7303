//! The ways to show voxels as a volume: as a maximum, in channels, lit by their gradient, or as a cloud.

use std::{fmt, str::FromStr};

use super::color::Color;
use super::color_table::ColorBy;
use super::error::SceneError;
use super::opacity::OpacityMap;
use super::summary::{AttributeInfo, AttributeKind};
use super::text::serde_as_text;

/// The colours that channels take in turn. The first two are told apart with any colour vision, and add up to white.
const CHANNEL_COLORS: [[u8; 3]; 6] =
    [[0, 255, 0], [255, 0, 255], [0, 160, 255], [255, 200, 0], [255, 40, 0], [255, 255, 255]];
/// How many straight pieces stand for the parabola of a cloud's weights.
const CLOUD_PIECES: u32 = 4;

/// How a layer of voxels shows what is inside it, beyond its [opacity](super::Opacity). Other layers ignore this.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Volume {
    /// What a pixel makes of the voxels on its ray.
    pub mode: VolumeMode,
    /// Whether voxels are lit by the slope of their values, and not by their faces.
    pub gradient: bool,
    /// Attributes that are shown together, in place of the look's colours. Their maxima add up, unless the look has an
    /// opacity or an absorption.
    pub channels: Vec<Channel>,
    /// What a reader suggests for a grid whose outside tells nothing. It holds only while the look has no
    /// opacity, filter, clip box or cut of its own.
    pub cloud: Option<Cloud>,
}

/// What a pixel makes of the voxels on its ray. As text it is `blend` or `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum VolumeMode {
    /// Blends them from front to back, by their opacity.
    #[default]
    Blend,
    /// Shows the one of the greatest value, opaque and unlit. Without a colour attribute, that is the brightest.
    Max,
}

impl FromStr for VolumeMode {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        match text.trim().to_lowercase().as_str() {
            "blend" => Ok(Self::Blend),
            "max" => Ok(Self::Max),
            _ => Err(SceneError::bad_text(text, "a way to show a volume", "choose blend or max")),
        }
    }
}

impl fmt::Display for VolumeMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Blend => "blend",
            Self::Max => "max",
        })
    }
}

/// One attribute in one colour. As text it is `NAME[:RRGGBB][:LO..HI]`.
///
/// ```
/// use gigacube::Color;
/// use gigacube::scene::Channel;
///
/// let channels = Channel::list("dapi:0000ff:100..900,gfp")?;
/// assert_eq!((channels[0].color, channels[0].range), (Color::rgb(0, 0, 255), Some([100.0, 900.0])));
/// assert_eq!(channels[1].attribute, "gfp");
/// # Ok::<(), gigacube::scene::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// The attribute's name.
    pub attribute: String,
    /// Its colour at full strength.
    pub color: Color,
    /// The values at which it is clear and at full strength. By default, the range without outliers.
    pub range: Option<[f64; 2]>,
}

impl Channel {
    /// `attribute` in the colour that the channel with this number has by default.
    pub fn new(attribute: impl Into<String>, number: usize) -> Self {
        Self { attribute: attribute.into(), color: CHANNEL_COLORS[number % CHANNEL_COLORS.len()].into(), range: None }
    }

    /// Reads channels with commas between them.
    ///
    /// # Errors
    /// If one has no name, or a range that is not finite.
    pub fn list(text: &str) -> Result<Vec<Self>, SceneError> {
        text.split(',').enumerate().map(|(number, text)| Self::parse(text, number)).collect()
    }

    fn parse(text: &str, number: usize) -> Result<Self, SceneError> {
        let invalid = || SceneError::bad_text(text, "a channel", "write one as gfp, gfp:00ff00 or gfp:00ff00:10..200");
        let end = |text: &str| text.trim().parse().ok().filter(|end: &f64| end.is_finite()).ok_or_else(invalid);
        let mut channel = Self::new("", number);
        let mut rest = text;
        if let Some((before, (low, high))) = rest.rsplit_once(':').and_then(|(a, b)| Some((a, b.split_once("..")?))) {
            channel.range = Some([end(low)?, end(high)?]);
            rest = before;
        }
        if let Some((before, Ok(color))) = rest.rsplit_once(':').map(|(before, last)| (before, last.trim().parse())) {
            channel.color = color;
            rest = before;
        }
        channel.attribute = rest.trim().into();
        if channel.attribute.is_empty() { Err(invalid()) } else { Ok(channel) }
    }

    /// Its colours over the attribute `info`. A maximum fades to black, and what is blended fades to nothing.
    pub(super) fn colors(&self, info: &AttributeInfo, is_max: bool) -> Result<ColorBy, SceneError> {
        let not_numbers =
            || SceneError::BadLook(format!("a channel needs numbers, and {:?} has categories", info.name));
        let [low, high] = self.range.or(typical(info)).filter(|_| info.labels().is_none()).ok_or_else(not_numbers)?;
        Ok(ColorBy {
            range: Some([low, high]),
            colors: vec![if is_max { Color::rgb(0, 0, 0) } else { self.color }, self.color],
            opacity_map: OpacityMap::curve([(low, 0.0), (high, 1.0)]),
            ..ColorBy::new(&info.name)
        })
    }
}

serde_as_text!(Channel);

impl FromStr for Channel {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        Self::parse(text, 0)
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.attribute, self.color)?;
        self.range.map_or(Ok(()), |[low, high]| write!(f, ":{low}..{high}"))
    }
}

/// An absorption that rises with the value, from nothing in the background.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Cloud {
    /// The attribute that must colour the layer.
    pub attribute: String,
    /// The absorption at the top of the colour range.
    pub absorption: f64,
    /// The values up to this one are clear, unless the look has a colour range, whose start then takes its place.
    pub background: f64,
}

impl Cloud {
    /// Its weights under the colours `by`, over their attribute `info`.
    pub(super) fn opacity_map(&self, by: &ColorBy, info: &AttributeInfo) -> Option<OpacityMap> {
        let [low, high] = by.range.or(typical(info).map(|[_, high]| [self.background, high]))?;
        let point = |piece: u32| {
            let share = f64::from(piece) / f64::from(CLOUD_PIECES);
            (low * (1.0 - share) + high * share, share * share)
        };
        (self.attribute == info.name).then(|| OpacityMap::curve((0..=CLOUD_PIECES).map(point)))
    }
}

fn typical(info: &AttributeInfo) -> Option<[f64; 2]> {
    match info.kind {
        AttributeKind::Number { typical, .. } => Some(typical),
        AttributeKind::Category { .. } => None,
    }
}
