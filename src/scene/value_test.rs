//! A test of one attribute's values against numbers or categories that were typed. It is exact for every type.

use super::column::Number;
use super::error::SceneError;
use super::interval::{Interval, number};
use super::names::find_name;
use super::summary::AttributeInfo;

/// How many categories an error lists.
const LISTED_CATEGORIES: usize = 20;

/// A [`Filter`](super::Filter) on one attribute, worked out for one layer.
#[derive(Clone, Debug, PartialEq)]
pub struct ValueTest {
    /// The attribute's position among those of its layer.
    pub attribute: usize,
    /// The numbers or category codes that match. They rise, and do not overlap.
    pub intervals: Vec<Interval>,
    /// Whether to keep what does not match.
    pub negate: bool,
}

impl ValueTest {
    /// Keeps the numbers in `range` of `info`, the layer's attribute number `attribute`.
    pub(super) fn of_range(attribute: usize, info: &AttributeInfo, range: Interval) -> Result<Self, SceneError> {
        let name = &info.name;
        if !range.is_in_order() {
            return Err(SceneError::BadLook(format!("the range {range} of {name:?} must start at its low end")));
        }
        if info.labels().is_none() {
            return Ok(Self::new(attribute, info, vec![range]));
        }
        let refusal = || SceneError::BadLook(format!("attribute {name:?} holds categories: name them, not a range"));
        let inside: Vec<bool> =
            numbers_of(info).ok_or_else(refusal)?.into_iter().map(|it| range.contains(it)).collect();
        let mut intervals = Vec::new();
        let mut first = 0;
        for run in inside.chunk_by(|a, b| a == b) {
            intervals.extend(run[0].then(|| Interval::from(first..first + run.len() as u64)));
            first += run.len() as u64;
        }
        Ok(Self::new(attribute, info, intervals))
    }

    /// Keeps these numbers or category codes.
    pub(super) fn of_values(attribute: usize, info: &AttributeInfo, mut values: Vec<Number>) -> Self {
        values.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        Self::new(attribute, info, values.into_iter().map(|value| Interval::from(value..=value)).collect())
    }

    fn new(attribute: usize, info: &AttributeInfo, mut intervals: Vec<Interval>) -> Self {
        if info.is_single {
            intervals = intervals.into_iter().map(Interval::rounded_to_single).collect();
        }
        intervals.dedup();
        Self { attribute, intervals, negate: false }
    }

    /// Whether an item with this value, or with none, is kept.
    #[inline]
    pub fn passes(&self, value: Option<Number>) -> bool {
        let matches = |value| {
            let next = self.intervals.partition_point(|interval| interval.is_below(value));
            self.intervals.get(next).is_some_and(|interval| interval.contains(value))
        };
        value.is_some_and(matches) != self.negate
    }
}

/// The number that each category is called by, if all are, as the labels of a segmentation are.
pub(super) fn numbers_of(info: &AttributeInfo) -> Option<Vec<Number>> {
    info.labels()?.iter().map(|label| number_or_truth(label)).collect()
}

/// A boolean is 1 or 0 in some inputs and a category in others, so both spellings suit both.
pub(super) fn truth(text: &str) -> Option<Number> {
    ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word)).map(|truth| Number::from(truth as u64))
}

fn number_or_truth(text: &str) -> Option<Number> {
    number(text).or_else(|| truth(text))
}

/// The position of the attribute that is called `name`.
pub(crate) fn find_attribute(attributes: &[AttributeInfo], name: &str) -> Result<usize, SceneError> {
    let names = attributes.iter().map(|info| &info.name);
    let unknown = || SceneError::UnknownAttribute { name: name.into(), known: names.clone().cloned().collect() };
    find_name(names.clone(), name).ok_or_else(unknown)
}

/// The position of the category that is called `label`.
pub(super) fn find_category(attribute: &str, labels: &[String], label: &str) -> Result<usize, SceneError> {
    find_name(labels.iter(), label).ok_or_else(|| SceneError::UnknownCategory {
        attribute: attribute.into(),
        label: label.into(),
        known: labels.iter().take(LISTED_CATEGORIES).cloned().collect(),
    })
}

/// The number, or the code of the category, that `text` names.
pub(crate) fn value_of(text: &str, info: &AttributeInfo) -> Result<Number, SceneError> {
    let name = &info.name;
    let Some(labels) = info.labels() else {
        let fault = || format!("attribute {name:?} holds numbers, and {text:?} is no number or range");
        return number_or_truth(text).ok_or_else(|| SceneError::BadLook(fault()));
    };
    let by_number = || number_or_truth(text).and_then(|wanted| numbers_of(info)?.iter().position(|own| *own == wanted));
    let code = find_category(name, labels, text).or_else(|unknown| by_number().ok_or(unknown))?;
    Ok(Number::from(code as u64))
}
