//! What a picture's colours mean.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::round::{exponent, round_steps, rounded};
use super::{AttributeInfo, AttributeKind, Color, Look, Number, SceneError};

/// The most categories that an entry lists.
const MAX_SWATCHES: usize = 24;
/// The most characters that are kept of a name.
const MAX_NAME_CHARS: usize = 80;
/// A bar's round ticks divide it into at most this many parts.
const MAX_PARTS: u32 = 7;
/// A round tick gives way to an end that is within this share of the bar.
const END_CLEARANCE: f64 = 0.09;
/// Labels longer than this get an exponent, if that makes them shorter.
const MAX_PLAIN_CHARS: usize = 8;

/// What a picture's colours mean: an entry for each attribute that colours a layer.
///
/// ```
/// use gigacube::Look;
/// use gigacube::scene::{Attribute, Legend, Scale};
///
/// let mut legend = Legend::default();
/// legend.add("pit", &Look::color_by("grade"), &[Attribute::new("grade", vec![0.25, 7.5]).info()])?;
/// let Scale::Bar { ticks, .. } = &legend.entries()[0].scale else { panic!("numbers get a bar") };
/// assert!(ticks.iter().map(|tick| &tick.label).eq(["0.25", "2", "4", "6", "7.5"]));
/// # Ok::<(), gigacube::scene::SceneError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Legend {
    entries: Vec<LegendEntry>,
}

/// The colours of one attribute. Its texts hold no control characters.
#[derive(Clone, Debug, PartialEq)]
pub struct LegendEntry {
    /// The attribute's title and unit, and the layer's name if another layer colours the same name differently.
    pub title: String,
    /// The colours and their values.
    pub scale: Scale,
    /// Whether items that lack a value may show, in [`Color::MISSING`].
    pub missing: bool,
    attribute: String,
    layer: String,
    key: Arc<Key>,
}

impl LegendEntry {
    /// Takes in an entry whose colours mean the same, if `other` is one.
    fn absorb(&mut self, other: &Self) -> bool {
        let Some(key) = self.key.joined(&other.key) else { return false };
        self.scale = key.scale();
        self.key = Arc::new(key);
        self.missing |= other.missing;
        true
    }
}

/// All that an entry's colours mean, of which its [`Scale`] is the part that is shown.
#[derive(Debug, PartialEq)]
enum Key {
    /// `ends` are the values at the bar's start and end, and `values` the lowest and highest that there are.
    Bar {
        colors: Vec<Color>,
        ends: [f64; 2],
        values: [f64; 2],
        is_log: bool,
    },
    Swatches(Vec<Swatch>),
}

// No end and no value is NaN. This lets equal pointers stand for equal keys.
impl Eq for Key {}

impl Key {
    fn scale(&self) -> Scale {
        match self {
            Self::Bar { colors, ends, values, is_log } => {
                let ticks = if *is_log { log_ticks_of(*ends, *values) } else { ticks_of(*ends, *values) };
                Scale::Bar { colors: colors.clone(), ticks }
            }
            Self::Swatches(all) => {
                let (first, rest) = all.split_at(all.len().min(MAX_SWATCHES));
                Scale::Swatches { swatches: first.into(), more: rest.len() }
            }
        }
    }

    /// One key for both, unless a value would then have two colours, or a colour two meanings.
    fn joined(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (
                Self::Bar { colors, ends, values, is_log },
                Self::Bar { colors: same, ends: same_ends, values: more, is_log: also },
            ) => {
                let values = [values[0].min(more[0]), values[1].max(more[1])];
                let is_same = colors == same && ends == same_ends && is_log == also;
                is_same.then(|| Self::Bar { colors: colors.clone(), ends: *ends, values, is_log: *is_log })
            }
            (Self::Swatches(own), Self::Swatches(others)) => {
                let colors: HashMap<&String, Color> = own.iter().map(|swatch| (&swatch.label, swatch.color)).collect();
                let used: HashSet<Color> = colors.values().copied().collect();
                let mut all = own.clone();
                for swatch in others {
                    match colors.get(&swatch.label) {
                        Some(&color) if color == swatch.color => {}
                        None if !used.contains(&swatch.color) => all.push(swatch.clone()),
                        _ => return None,
                    }
                }
                // Codes rise, whichever layer has them.
                if all.iter().all(|swatch| swatch.code().is_some()) {
                    all.sort_by_key(Swatch::code);
                }
                Some(Self::Swatches(all))
            }
            _ => None,
        }
    }
}

/// Colours and the values that they stand for.
#[derive(Clone, Debug, PartialEq)]
pub enum Scale {
    /// For numbers.
    Bar {
        /// Equal steps from the bar's start to its end.
        colors: Vec<Color>,
        /// In order: both ends, and round values between them.
        ticks: Vec<Tick>,
    },
    /// For classes, from the highest down; and for categories and a few whole numbers, less those that a filter hides.
    Swatches {
        /// The first categories.
        swatches: Vec<Swatch>,
        /// How many more there are.
        more: usize,
    },
}

/// A marked value on a bar.
#[derive(Clone, Debug, PartialEq)]
pub struct Tick {
    /// From 0 at the bar's start to 1 at its end.
    pub position: f64,
    /// The value. An end that also stands for values beyond it has `≤` or `≥` in front.
    pub label: String,
}

/// A category and its colour.
#[derive(Clone, Debug, PartialEq)]
pub struct Swatch {
    /// The category's name.
    pub label: String,
    /// Its colour.
    pub color: Color,
}

impl Swatch {
    /// The whole number that its label starts with, if any.
    fn code(&self) -> Option<i128> {
        self.label.split(' ').next()?.parse().ok()
    }
}

impl Legend {
    /// Adds the entry of the layer called `layer`, unless it shows its own colours or the same entry is there already.
    ///
    /// # Errors
    /// If the look does not suit the attributes.
    pub fn add(&mut self, layer: &str, look: &Look, attributes: &[AttributeInfo]) -> Result<(), SceneError> {
        self.add_with_meanings(layer, look, attributes, |_, _| None)
    }

    /// The same, where `meaning` may say what a category of an attribute stands for, as `ground` for a LAS class of `2`.
    ///
    /// # Errors
    /// If the look does not suit the attributes.
    pub fn add_with_meanings<'a>(
        &mut self,
        layer: &str,
        look: &Look,
        attributes: &[AttributeInfo],
        meaning: impl Fn(&str, &str) -> Option<&'a str>,
    ) -> Result<(), SceneError> {
        let resolved = look.resolve(attributes)?;
        let Some((by, table)) = look.color.as_ref().zip(resolved.colors) else { return Ok(()) };
        let info = &attributes[table.attribute];
        let shows = |value: Option<Number>| {
            let mut programs = resolved.programs.iter().filter(|program| program.attributes() == [table.attribute]);
            resolved.tests.iter().all(|test| test.attribute != table.attribute || test.passes(value))
                && programs.all(|program| program.passes(|_| value))
        };
        let swatch = |(value, &color): (Number, &Color)| {
            let label = shows(Some(value)).then(|| info.text(value))?;
            let caption = meaning(&info.name, &label).map(|meaning| format!("{label} {meaning}"));
            Some(Swatch { label: plain(&caption.unwrap_or(label)), color })
        };
        let key = match &info.kind {
            AttributeKind::Number { .. } if table.boundaries().is_some() => {
                Key::Swatches(class_swatches(table.boundaries().unwrap_or_default(), &table.colors))
            }
            AttributeKind::Number { range, typical } if table.codes().is_none() => {
                let ends = table.log_range().or(by.range).unwrap_or(*typical);
                Key::Bar { colors: table.colors, ends, values: *range, is_log: by.log }
            }
            AttributeKind::Number { .. } => {
                Key::Swatches(info.codes.iter().copied().zip(&table.colors).filter_map(swatch).collect())
            }
            AttributeKind::Category { labels } => Key::Swatches(
                (0..labels.len() as u64).map(Number::from).zip(&table.colors).filter_map(swatch).collect(),
            ),
        };
        let title = if by.title.is_empty() { &info.name } else { &by.title };
        let title = plain(&if by.unit.is_empty() { title.clone() } else { format!("{title} ({})", by.unit) });
        self.insert(LegendEntry {
            title: title.clone(),
            scale: key.scale(),
            missing: info.missing > 0 && shows(None),
            attribute: title,
            layer: plain(layer),
            key: Arc::new(key),
        });
        Ok(())
    }

    /// The entries, in the order of their layers.
    pub fn entries(&self) -> &[LegendEntry] {
        &self.entries
    }

    fn insert(&mut self, mut new: LegendEntry) {
        let mut namesakes: Vec<_> = self
            .entries
            .iter_mut()
            .filter(|entry| entry.attribute.to_lowercase() == new.attribute.to_lowercase())
            .collect();
        if namesakes.iter_mut().any(|entry| entry.absorb(&new)) {
            return;
        }
        if !namesakes.is_empty() {
            for entry in namesakes.into_iter().chain([&mut new]) {
                entry.title = format!("{} ({})", entry.attribute, entry.layer);
            }
        }
        self.entries.push(new);
    }
}

/// A name from a file, as one short line.
fn plain(name: &str) -> String {
    let kept = name.chars().take(MAX_NAME_CHARS).map(|c| if c.is_control() { ' ' } else { c });
    kept.chain(name.chars().nth(MAX_NAME_CHARS).map(|_| '…')).collect()
}

/// From the highest class down, as a bar runs.
fn class_swatches(boundaries: &[Number], colors: &[Color]) -> Vec<Swatch> {
    let swatch = |(class, &color): (usize, &Color)| {
        let label = match (class.checked_sub(1).map(|below| boundaries[below]), boundaries.get(class)) {
            (Some(low), Some(high)) => format!("{low} – {high}"),
            (Some(low), None) => format!("≥ {low}"),
            (None, Some(high)) => format!("< {high}"),
            (None, None) => "all".into(),
        };
        Swatch { label, color }
    };
    colors.iter().enumerate().rev().map(swatch).collect()
}

/// The ticks of a logarithmic bar from `low` to `high`, for values from `min` to `max`.
fn log_ticks_of([low, high]: [f64; 2], [min, max]: [f64; 2]) -> Vec<Tick> {
    let decades = high.log10() - low.log10();
    let position = |value: f64| (value.log10() - low.log10()) / decades;
    let round: Vec<f64> = match decades {
        0.0 => return ticks_of([low, high], [min, max]),
        ..1.0 => round_steps([low, high], MAX_PARTS),
        _ => {
            let digits: &[f64] = if decades <= 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
            let stride = (decades / f64::from(MAX_PARTS)).ceil() as i32;
            let powers = (exponent(low)..=exponent(high)).filter(|power| power % stride == 0);
            powers
                .flat_map(|power| digits.iter().map(move |digit| rounded(digit * 10_f64.powi(power), power)))
                .collect()
        }
    };
    let places = 2.max(1 - exponent(decades));
    let ends = [low, high].map(|value| rounded(value, exponent(value) - places));
    marked(round.into_iter().map(|value| (position(value), value)), ends, [min < low, max > high])
}

/// The ticks of a bar from `start` to `end`, which may fall, for values from `min` to `max`.
fn ticks_of([start, end]: [f64; 2], [min, max]: [f64; 2]) -> Vec<Tick> {
    let low = start.min(end);
    let high = start.max(end);
    // In halves, since the difference of two finite numbers need not be finite.
    let half_width = high / 2.0 - low / 2.0;
    if !half_width.is_normal() {
        let value = rounded(start, exponent(start) - 5);
        return vec![Tick { position: 0.5, label: labels(&[value]).concat() }];
    }
    let position = |value: f64| (value / 2.0 - low / 2.0) / half_width;
    let round = round_steps([low, high], MAX_PARTS).into_iter().map(|value| (position(value), value));
    let power = exponent(half_width / (f64::from(MAX_PARTS) / 2.0));
    let mut ticks = marked(round, [low, high].map(|value| rounded(value, power - 2)), [min < low, max > high]);
    if end < start {
        ticks.reverse();
        ticks.iter_mut().for_each(|tick| tick.position = 1.0 - tick.position);
    }
    ticks
}

/// Ticks for the two `ends`, which values may lie `beyond`, and for the `round` positions and values that are clear of them.
fn marked(round: impl Iterator<Item = (f64, f64)>, ends: [f64; 2], beyond: [bool; 2]) -> Vec<Tick> {
    let inner = round.filter(|tick| (tick.0 - 0.5).abs() < 0.5 - END_CLEARANCE);
    let (positions, values): (Vec<_>, Vec<_>) =
        [(0.0, ends[0])].into_iter().chain(inner).chain([(1.0, ends[1])]).unzip();
    let tick = |(position, label): (f64, String)| {
        let sign = match position {
            0.0 if beyond[0] => "≤ ",
            1.0 if beyond[1] => "≥ ",
            _ => "",
        };
        Tick { position, label: format!("{sign}{label}") }
    };
    positions.into_iter().zip(labels(&values)).map(tick).collect()
}

/// Writes all `values` in one notation.
fn labels(values: &[f64]) -> Vec<String> {
    let plain: Vec<_> = values.iter().map(f64::to_string).collect();
    let scientific: Vec<_> = values.iter().map(|&v| if v == 0.0 { "0".into() } else { format!("{v:e}") }).collect();
    let longest = |labels: &[String]| labels.iter().map(String::len).max().unwrap_or(0);
    if longest(&plain) > longest(&scientific).max(MAX_PLAIN_CHARS) { scientific } else { plain }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Attribute, Column};

    fn texts(ticks: Vec<Tick>) -> String {
        ticks.into_iter().map(|tick| tick.label).collect::<Vec<_>>().join("|")
    }

    fn rocks(count: u32) -> [AttributeInfo; 1] {
        let labels = (0..count).map(|code| format!("r{code}"));
        [Attribute::new("rock", Column::categories(vec![0, Column::MISSING_CODE], labels)).info()]
    }

    #[test]
    fn ticks_are_round_and_include_both_ends() {
        let cases: [([f64; 2], &str); 9] = [
            ([0.0, 1.0], "0|0.2|0.4|0.6|0.8|1"),
            ([0.1_f32.into(), 0.7_f32.into()], "0.1|0.2|0.3|0.4|0.5|0.6|0.7"),
            ([-3.217, 4.05], "-3.22|-2|0|2|4.05"),
            ([406.26, 520.51], "406.3|420|440|460|480|500|520.5"),
            ([10.0, 0.0], "10|8|6|4|2|0"),
            ([0.0, 3e-9], "0|5e-10|1e-9|1.5e-9|2e-9|2.5e-9|3e-9"),
            (
                [1_700_000_000.0, 1_700_000_003.0],
                "1700000000|1700000000.5|1700000001|1700000001.5|1700000002|1700000002.5|1700000003",
            ),
            ([-1e308, 1e308], "-1e308|-5e307|0|5e307|1e308"),
            ([0.3_f32.into(); 2], "0.3"),
        ];
        for (range, expected) in cases {
            let data = [range[0].min(range[1]), range[0].max(range[1])];
            assert_eq!(texts(ticks_of(range, data)), expected);
        }
    }

    #[test]
    fn end_says_when_values_lie_beyond_it() {
        assert_eq!(texts(ticks_of([0.0, 10.0], [0.0, 99.0])), "0|2|4|6|8|≥ 10");
        assert_eq!(texts(ticks_of([10.0, 0.0], [-1.0, 10.0])), "10|8|6|4|2|≤ 0");
    }

    #[test]
    fn bar_has_the_color_of_each_ticks_value() {
        let infos = [Attribute::new("grade", vec![-3.5, 40.0]).info()];
        for range in [None, Some([30.0, 7.0])] {
            let mut look = Look::color_by("grade");
            look.color.iter_mut().for_each(|by| by.range = range);
            let mut legend = Legend::default();
            let table = look.resolve(&infos).unwrap().colors.unwrap();
            legend.add("pit", &look, &infos).unwrap();
            let Scale::Bar { colors, ticks } = &legend.entries()[0].scale else { panic!("{legend:?}") };
            for tick in &ticks[1..ticks.len() - 1] {
                let shown = colors[(tick.position * colors.len() as f64) as usize];
                assert_eq!(shown, table.color(tick.label.parse().ok()), "{tick:?}");
            }
        }
    }

    #[test]
    fn swatches_follow_the_filter_and_count_the_rest() {
        let entry = |look: Look| {
            let mut legend = Legend::default();
            legend.add("pit", &look, &rocks(100)).unwrap();
            let Scale::Swatches { swatches, more } = legend.entries[0].scale.clone() else { panic!("{legend:?}") };
            (swatches, more, legend.entries[0].missing)
        };
        let (all, more, missing) = entry(Look::color_by("rock"));
        assert_eq!((all.len() + more, all.len(), missing), (100, MAX_SWATCHES, true));
        assert_eq!(entry(Look::color_by("rock").hide("rock", ["r0"])).0[0], all[1]);
        assert_eq!(entry(Look::color_by("rock").only("rock", ["r7"])), (vec![all[7].clone()], 0, false));
    }

    #[test]
    fn shared_bar_covers_the_values_of_all_its_layers() {
        let mut legend = Legend::default();
        let mut look = Look::color_by("grade");
        look.color.iter_mut().for_each(|by| by.range = Some([0.0, 10.0]));
        for values in [vec![-1.0, 5.0], vec![5.0, 11.0]] {
            legend.add("pit", &look, &[Attribute::new("grade", values).info()]).unwrap();
        }
        let [LegendEntry { scale: Scale::Bar { ticks, .. }, .. }] = legend.entries() else { panic!("{legend:?}") };
        assert_eq!(texts(ticks.clone()), "≤ 0|2|4|6|8|≥ 10");
    }

    #[test]
    fn layers_share_an_entry_only_if_their_colors_agree() {
        let mut legend = Legend::default();
        let titles = |legend: &Legend| legend.entries().iter().map(|entry| entry.title.clone()).collect::<Vec<_>>();
        legend.add("plain", &Look::default(), &rocks(3)).unwrap();
        legend.add("east", &Look::color_by("rock"), &rocks(3)).unwrap();
        legend.add("west", &Look::color_by("rock"), &rocks(4)).unwrap();
        assert_eq!(titles(&legend), ["rock"]);
        let mut other = Look::color_by("rock");
        other.color.iter_mut().for_each(|by| by.set_colors("r1:123456").unwrap());
        legend.add("deep\n\u{1b}[2J", &other, &rocks(3)).unwrap();
        assert_eq!(titles(&legend), ["rock (east)", "rock (deep  [2J)"]);
    }
}
