//! From the values of one attribute to colours.

use std::collections::HashMap;

use super::color::Color;
use super::colormap::Colormap;
use super::column::Number;
use super::error::SceneError;
use super::opacity::OpacityMap;
use super::summary::{AttributeInfo, AttributeKind};

/// Colours items by one of their attributes.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ColorBy {
    /// The attribute's name.
    pub attribute: String,
    /// By default viridis for numbers, and distinct colours for categories and [codes](AttributeInfo::codes).
    pub colormap: Option<Colormap>,
    /// The numbers at the two ends of the colour map. By default, the range without outliers. With one, codes too get
    /// a ramp.
    pub range: Option<[f64; 2]>,
    /// Categories, or codes as text, in the order in which they take colours, so that layers can share theirs. Those
    /// that are not listed follow in their own order.
    #[serde(default)]
    pub order: Vec<String>,
    /// Weights by the attribute's value, which multiply the look's opacity.
    #[serde(default)]
    pub opacity_map: OpacityMap,
}

impl ColorBy {
    /// The default colours of `attribute`.
    pub fn new(attribute: impl Into<String>) -> Self {
        Self {
            attribute: attribute.into(),
            colormap: None,
            range: None,
            order: Vec::new(),
            opacity_map: OpacityMap::default(),
        }
    }
}

/// A colour for each value of one attribute.
#[derive(Clone, Debug, PartialEq)]
pub struct ColorTable {
    /// The attribute's position among those of its layer.
    pub attribute: usize,
    /// The steps of a colour map from the start of its range, or the colour of each category or code. Never empty.
    pub colors: Vec<Color>,
    mapping: Mapping,
}

/// Which colour a value gets.
#[derive(Clone, Debug, PartialEq)]
enum Mapping {
    Ramp(Ramp),
    /// A value is the number of its colour.
    Categories,
    /// The value of each colour, rising.
    Codes(Vec<Number>),
}

/// Equal steps from one value to another, which may be lower.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Ramp {
    /// Values are measured from here, in this unit, so that timestamps and values near 1e-50 fit an `f32`.
    origin: f64,
    unit: f64,
    /// Where the first step starts, and the steps in each unit.
    start: f32,
    scale: f32,
}

impl Ramp {
    const STEPS: usize = 256;

    fn new(range: [f64; 2], typical: [f64; 2]) -> Self {
        let is_far = |[low, high]: [f64; 2], origin: f64, times: f64| (low - origin).abs() > times * (high - low).abs();
        let origin = if is_far(typical, 0.0, 64.0) { typical[0] } else { 0.0 };
        let origin = if is_far(range, origin, 4096.0) { range[0] } else { origin };
        // In halves, since the difference of two finite numbers need not be finite. A power of two rounds nothing.
        let half_width = (range[1] / 2.0 - range[0] / 2.0).abs();
        let unit = if half_width.is_normal() { half_width.log2().floor().exp2() } else { 1.0 };
        let ramp = Self { origin, unit, start: 0.0, scale: 0.0 };
        let [low, high] = range.map(|end| ramp.measure(end));
        // A range of one value is widened, so that the value gets the middle colour.
        let margin = if low == high { 0.5 } else { 0.0 };
        let width = f64::from(high) - f64::from(low) + 2.0 * f64::from(margin);
        Self { start: low - margin, scale: (Self::STEPS as f64 / width) as f32, ..ramp }
    }

    fn measure(&self, value: f64) -> f32 {
        (((value - self.origin) / self.unit) as f32).clamp(f32::MIN, f32::MAX)
    }

    fn step(&self, value: f64) -> usize {
        ((self.measure(value) - self.start) * self.scale) as usize
    }
}

impl ColorTable {
    /// The colours that `by` gives to `info`, the layer's attribute number `attribute`.
    pub(super) fn new(by: &ColorBy, attribute: usize, info: &AttributeInfo) -> Result<Self, SceneError> {
        let (colors, mapping) = match &info.kind {
            AttributeKind::Category { labels } => (distinct_colors(by, labels), Mapping::Categories),
            AttributeKind::Number { .. } if by.range.is_none() && !info.codes.is_empty() => {
                let labels: Vec<String> = info.codes.iter().map(Number::to_string).collect();
                (distinct_colors(by, &labels), Mapping::Codes(info.codes.clone()))
            }
            AttributeKind::Number { typical, .. } => {
                let range = by.range.unwrap_or(*typical);
                if !range.iter().all(|end| end.is_finite()) {
                    return Err(SceneError::BadLook("a colour range needs two finite ends".into()));
                }
                let color = |step| by.colormap.unwrap_or_default().sample(step as f64 / (Ramp::STEPS - 1) as f64);
                ((0..Ramp::STEPS).map(color).collect(), Mapping::Ramp(Ramp::new(range, *typical)))
            }
        };
        Ok(Self { attribute, colors, mapping })
    }

    /// The colour of a number or a category's code. Values beyond the range get the colour at its end.
    pub fn color(&self, value: Option<Number>) -> Color {
        value.map_or(Color::MISSING, |value| self.colors[self.index(value)])
    }

    /// The number that each of the colours stands for, if the attribute is shown as [codes](AttributeInfo::codes).
    pub fn codes(&self) -> Option<&[Number]> {
        if let Mapping::Codes(codes) = &self.mapping { Some(codes) } else { None }
    }

    /// Whether the colours are steps of a colour map, so that a value between two others has a colour between theirs.
    pub fn is_ramp(&self) -> bool {
        matches!(self.mapping, Mapping::Ramp(_))
    }

    /// The position of a value's colour. It only rises with the value, or only falls.
    pub(crate) fn index(&self, value: Number) -> usize {
        let index = match &self.mapping {
            Mapping::Ramp(ramp) => ramp.step(value.to_f64()),
            Mapping::Categories => value.to_f64() as usize,
            Mapping::Codes(codes) => codes.partition_point(|code| *code < value),
        };
        index.min(self.colors.len() - 1)
    }

    /// The values at which the first colour starts and the last ends, if all colours are equally wide.
    pub(crate) fn span(&self) -> Option<[f64; 2]> {
        match &self.mapping {
            Mapping::Ramp(Ramp { origin, unit, start, scale }) => {
                let at = |step: usize| origin + unit * (f64::from(*start) + step as f64 / f64::from(*scale));
                Some([at(0), at(Ramp::STEPS)])
            }
            Mapping::Categories => Some([-0.5, self.colors.len() as f64 - 0.5]),
            Mapping::Codes(_) => None,
        }
    }
}

/// Gives each label a step of the colour map, or by default a colour unlike its neighbours'.
fn distinct_colors(by: &ColorBy, labels: &[String]) -> Vec<Color> {
    let listed: HashMap<&str, usize> = by.order.iter().map(String::as_str).zip(0..).collect();
    let mut count = by.order.len();
    let mut place_of = |label: &String| {
        listed.get(label.as_str()).copied().unwrap_or_else(|| {
            count += 1;
            count - 1
        })
    };
    let mut places: Vec<usize> = labels.iter().map(&mut place_of).collect();
    places.resize(places.len().max(1), 0);

    // The last of Tableau's ten is a grey, which would pass for a missing value.
    let distinct = &colorous::TABLEAU10[..9];
    let color = |place: usize| match (by.colormap, distinct.get(place)) {
        (Some(map), _) => map.sample(place as f64 / (count.max(2) - 1) as f64),
        (None, Some(color)) => color.into_array().into(),
        (None, None) => {
            let golden_turn = (place as f64 * 0.618_033_988_75).fract();
            colorous::RAINBOW.eval_continuous(golden_turn).into_array().into()
        }
    };
    places.into_iter().map(color).collect()
}
