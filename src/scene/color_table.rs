//! From the values of one attribute to colours.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::classes::Classes;
use super::color::Color;
use super::colormap::Colormap;
use super::column::Number;
use super::error::SceneError;
use super::names::{escape, find_name, split_unescaped, unescape};
use super::opacity::OpacityMap;
use super::palette::{between, distinct_colors};
use super::summary::{AttributeInfo, AttributeKind};
use super::value_test::find_category;

/// What a logarithmic scale spans where too few values are above zero to give it a low end.
const DEFAULT_RATIO: f64 = 1e3;

/// Colours items by one of their attributes.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ColorBy {
    /// The attribute's name.
    pub attribute: String,
    /// By default viridis for numbers, and distinct colours for categories and [codes](AttributeInfo::codes).
    pub colormap: Option<Colormap>,
    /// The numbers at the two ends of the colour map. By default, the range without outliers. With one, codes too get
    /// a ramp.
    pub range: Option<[f64; 2]>,
    /// The categories, or codes as text, of all layers that share these colours. They take the steps of a colour map in
    /// this order, and those that are not listed follow in their own.
    #[serde(default)]
    pub order: Vec<String>,
    /// Weights by the attribute's value, which multiply the look's opacity.
    #[serde(default)]
    pub opacity_map: OpacityMap,
    /// Intervals that each get one colour, in place of a ramp.
    #[serde(default)]
    pub classes: Option<Classes>,
    /// Whether equal ratios get equal steps of the ramp. Zero and less get the colour of its low end.
    #[serde(default)]
    pub log: bool,
    /// Whether the colour map runs the other way.
    #[serde(default)]
    pub reversed: bool,
    /// In place of the colour map: one for each class, or colours for a ramp to run through.
    #[serde(default)]
    pub colors: Vec<Color>,
    /// The colours of some categories or codes.
    #[serde(default)]
    pub named: BTreeMap<String, Color>,
    /// What the legend calls the attribute, if not by its name.
    #[serde(default)]
    pub title: String,
    /// Its unit, for the legend.
    #[serde(default)]
    pub unit: String,
}

impl ColorBy {
    /// The default colours of `attribute`.
    pub fn new(attribute: impl Into<String>) -> Self {
        Self { attribute: attribute.into(), ..Self::default() }
    }

    /// Sets [`colors`](Self::colors) from `RRGGBB,...`, and adds to [`named`](Self::named) from `ore:RRGGBB,...`.
    ///
    /// # Errors
    /// If a colour is none. Nothing changes then.
    pub fn set_colors(&mut self, text: &str) -> Result<(), SceneError> {
        let read = |entry: &str| {
            let (label, color) = entry.rsplit_once(':').map_or((None, entry), |(label, color)| (Some(label), color));
            Ok((label.map(unescape), color.trim().parse()?))
        };
        let entries: Vec<(Option<String>, Color)> = split_unescaped(text, ',').map(read).collect::<Result<_, _>>()?;
        if entries.iter().any(|(label, _)| label.is_none()) {
            self.colors.clear();
        }
        for (label, color) in entries {
            match label {
                Some(label) => drop(self.named.insert(label, color)),
                None => self.colors.push(color),
            }
        }
        Ok(())
    }

    /// The text that [`set_colors`](Self::set_colors) reads. It is empty if there are none.
    pub fn colors_text(&self) -> String {
        let named = self.named.iter().map(|(label, color)| format!("{}:{color}", escape(label)));
        self.colors.iter().map(Color::to_string).chain(named).collect::<Vec<_>>().join(",")
    }

    /// The numbers at the ends of the ramp for `info`, unless it holds categories.
    pub fn range_for(&self, info: &AttributeInfo) -> Option<[f64; 2]> {
        let AttributeKind::Number { typical, .. } = info.kind else { return None };
        let logarithmic = || match info.quantiles[info.quantiles.partition_point(|&value| value <= 0.0)..] {
            [low, .., high] => [low, high],
            [high] => [high / DEFAULT_RATIO, high],
            [] => [1.0 / DEFAULT_RATIO, 1.0],
        };
        Some(self.range.unwrap_or_else(|| if self.log { logarithmic() } else { typical }))
    }

    /// The categories of `info`, or its codes as text, if each of those gets a colour.
    pub(crate) fn labels_for(&self, info: &AttributeInfo) -> Option<Vec<String>> {
        let are_codes = self.range.is_none() && self.classes.is_none() && !self.log && !info.codes.is_empty();
        info.labels().map(Vec::from).or_else(|| are_codes.then(|| info.codes.iter().map(Number::to_string).collect()))
    }

    /// Drops the colours of categories that `info` lacks.
    pub(crate) fn forget_absent(&mut self, info: &AttributeInfo) {
        if !self.named.is_empty() && info.is_summary() {
            let labels = self.labels_for(info).unwrap_or_default();
            self.named.retain(|label, _| find_name(labels.iter(), label).is_some());
        }
    }

    /// The colour at `position`, from 0 to 1, of its own map or the chosen one.
    fn sample(&self, position: f64) -> Color {
        let position = if self.reversed { 1.0 - position } else { position };
        if self.colors.is_empty() {
            self.colormap.unwrap_or_default().sample(position)
        } else {
            between(&self.colors, position)
        }
    }

    /// So many equal steps of that map.
    fn steps(&self, count: usize) -> Vec<Color> {
        (0..count).map(|step| self.sample(step as f64 / (count.max(2) - 1) as f64)).collect()
    }

    /// Gives each label its own colour, a step of the map, or by default a colour unlike the others.
    fn label_colors(&self, info: &AttributeInfo, labels: &[String]) -> Result<Vec<Color>, SceneError> {
        let mut colors = distinct_colors(labels, &self.order, &self.named);
        colors.iter_mut().zip(info.colors.iter()).for_each(|(color, own)| *color = *own);
        if self.colormap.is_some() || !self.colors.is_empty() {
            let listed: HashMap<&String, usize> = self.order.iter().zip(0..).collect();
            let mut unlisted = self.order.len()..;
            let place_of = |label| listed.get(label).copied().or_else(|| unlisted.next());
            let places: Vec<usize> = labels.iter().filter_map(place_of).collect();
            let steps = self.steps(unlisted.start.max(self.colors.len()));
            // A step that a named category has kept goes to no other.
            let taken: HashSet<&Color> = self.named.values().collect();
            let pairs = colors.iter_mut().zip(places).filter(|(_, place)| !taken.contains(&steps[*place]));
            pairs.for_each(|(color, place)| *color = steps[place]);
        }
        for (label, color) in &self.named {
            colors[find_category(&info.name, labels, label)?] = *color;
        }
        colors.resize(colors.len().max(1), Color::MISSING);
        Ok(colors)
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
    /// The value at which each colour but the first starts, rising.
    Classes(Vec<Number>),
    /// Equal ratios between two positive values, the lower one first.
    Log([f64; 2]),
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
        let name = &info.name;
        let refuse = |fault: String| Err(SceneError::BadLook(fault));
        let (colors, mapping) = match (&info.kind, by.labels_for(info), &by.classes) {
            (AttributeKind::Category { .. }, ..) if by.log || by.classes.is_some() => {
                return refuse(format!("attribute {name:?} holds categories: classes and a log scale need numbers"));
            }
            (AttributeKind::Category { labels }, ..) => (by.label_colors(info, labels)?, Mapping::Categories),
            (_, Some(codes), _) => (by.label_colors(info, &codes)?, Mapping::Codes(info.codes.clone())),
            _ if !by.named.is_empty() && info.is_summary() => {
                return refuse(format!(
                    "attribute {name:?} is not shown as categories: give its colours without names"
                ));
            }
            (_, _, Some(classes)) => {
                let boundaries = classes.boundaries(info)?;
                (by.steps(boundaries.len() + 1), Mapping::Classes(boundaries))
            }
            (AttributeKind::Number { typical, .. }, ..) => {
                let [start, end] = by.range_for(info).unwrap_or(*typical);
                let mut colors = by.steps(Ramp::STEPS);
                let mapping = match by.log {
                    _ if !(start.is_finite() && end.is_finite()) => {
                        return refuse("a colour range needs two finite ends".into());
                    }
                    true if start.min(end) <= 0.0 => {
                        return refuse(format!("a log scale needs a range above zero, not {start}..{end}"));
                    }
                    true if end < start => {
                        colors.reverse();
                        Mapping::Log([end, start])
                    }
                    true => Mapping::Log([start, end]),
                    false => Mapping::Ramp(Ramp::new([start, end], *typical)),
                };
                (colors, mapping)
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

    /// The value at which each colour but the first starts, if they are those of classes.
    pub fn boundaries(&self) -> Option<&[Number]> {
        if let Mapping::Classes(boundaries) = &self.mapping { Some(boundaries) } else { None }
    }

    /// The lowest and the highest value of the scale, if it is logarithmic.
    pub fn log_range(&self) -> Option<[f64; 2]> {
        if let Mapping::Log(range) = self.mapping { Some(range) } else { None }
    }

    /// Whether the colours rise with the value, and do not each stand for a category or a code.
    pub fn is_of_amounts(&self) -> bool {
        !matches!(self.mapping, Mapping::Categories | Mapping::Codes(_))
    }

    /// Whether the colours are equal steps of a colour map, so that a value between two others has a colour between theirs.
    pub fn is_ramp(&self) -> bool {
        matches!(self.mapping, Mapping::Ramp(_))
    }

    /// The position of a value's colour. It only rises with the value, or only falls.
    pub(crate) fn index(&self, value: Number) -> usize {
        let index = match &self.mapping {
            Mapping::Ramp(ramp) => ramp.step(value.to_f64()),
            Mapping::Categories => value.to_f64() as usize,
            Mapping::Codes(codes) => codes.partition_point(|code| *code < value),
            Mapping::Classes(boundaries) => boundaries.partition_point(|boundary| *boundary <= value),
            Mapping::Log([low, high]) if low == high => Ramp::STEPS / 2,
            Mapping::Log([low, high]) => {
                ((value.to_f64().max(*low).ln() - low.ln()) / (high.ln() - low.ln()) * Ramp::STEPS as f64) as usize
            }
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
            Mapping::Codes(_) | Mapping::Classes(_) | Mapping::Log(_) => None,
        }
    }
}
