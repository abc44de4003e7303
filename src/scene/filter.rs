//! Conditions on an attribute that an item must meet to be drawn.

use std::{fmt, str::FromStr};

use super::{AttributeInfo, AttributeKind, SceneError};

/// How many categories an error lists.
const LISTED_CATEGORIES: usize = 20;

/// The values that a [`Filter`] matches.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// Numbers from the first to the second, both included. Either may be infinite.
    Range(f64, f64),
    /// Any of these categories, or of these numbers written as text.
    AnyOf(Vec<String>),
}

/// Keeps the items whose attribute matches a condition, or those whose attribute does not.
///
/// A missing value matches nothing. As text, a filter is `grade=2..5`, `grade=2..`, `grade>=2`, `rock=ore,waste` or
/// `rock!=air`. A backslash makes the next character plain, so `\,` is a comma within a category.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    /// The attribute's name.
    pub attribute: String,
    /// What to match.
    pub condition: Condition,
    /// Whether to keep what does not match.
    pub negate: bool,
}

impl Filter {
    /// Turns the condition into ranges of the keys of `info`, the layer's attribute number `attribute`.
    pub(super) fn resolve(&self, attribute: usize, info: &AttributeInfo) -> Result<ValueTest, SceneError> {
        let name = &info.name;
        let value_of = |text: &String| match &info.kind {
            AttributeKind::Number { .. } => number(text).ok_or_else(|| {
                SceneError::Invalid(format!("attribute {name:?} holds numbers, and {text:?} is no number or range"))
            }),
            AttributeKind::Category { labels } => {
                find_name(labels.iter(), text).map(|code| code as f64).ok_or_else(|| SceneError::UnknownCategory {
                    attribute: name.clone(),
                    label: text.clone(),
                    known: labels.iter().take(LISTED_CATEGORIES).cloned().collect(),
                })
            }
        };
        let ranges: Vec<[f64; 2]> = match (&self.condition, &info.kind) {
            (Condition::Range(..), AttributeKind::Category { .. }) => {
                return Err(SceneError::Invalid(format!(
                    "attribute {name:?} holds categories: name them, not a range"
                )));
            }
            (&Condition::Range(low, high), _) if low <= high => vec![[low, high]],
            (Condition::Range(low, high), _) => {
                return Err(SceneError::Invalid(format!(
                    "the range {low}..{high} of {name:?} must start at its low end"
                )));
            }
            (Condition::AnyOf(texts), _) => {
                texts.iter().map(|text| value_of(text).map(|value| [value; 2])).collect::<Result<_, _>>()?
            }
        };
        let mut ranges: Vec<[f32; 2]> = ranges.iter().map(|range| range.map(|end| info.key(Some(end)))).collect();
        ranges.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Ok(ValueTest { attribute, ranges, negate: self.negate })
    }
}

/// The position of `wanted` among `names`: the exact match, or else the only one that differs in letter case.
pub(super) fn find_name<'a>(names: impl Iterator<Item = &'a String> + Clone, wanted: &str) -> Option<usize> {
    names.clone().position(|name| name == wanted).or_else(|| {
        let mut alike = names.enumerate().filter(|(_, name)| name.eq_ignore_ascii_case(wanted));
        alike.next().filter(|_| alike.next().is_none()).map(|(index, _)| index)
    })
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| !value.is_nan())
}

/// Splits at each `separator` that no backslash precedes.
fn split_unescaped(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut escaped = false;
    text.split(move |character| {
        let splits = !escaped && character == separator;
        escaped = !escaped && character == '\\';
        splits
    })
}

fn unescape(text: &str) -> String {
    let mut characters = text.trim().chars();
    std::iter::from_fn(|| characters.next().map(|c| if c == '\\' { characters.next().unwrap_or(c) } else { c }))
        .collect()
}

fn escape(text: &str) -> String {
    let special = ['\\', ',', '=', '!', '<', '>'];
    special.iter().fold(text.into(), |text: String, c| text.replace(*c, &format!("\\{c}"))).replace("..", ".\\.")
}

impl FromStr for Filter {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        let invalid = || {
            SceneError::Invalid(format!(
                "{text:?} is not a filter: write grade=2..5, grade>=2, grade<=5, rock=ore,waste or rock!=air"
            ))
        };
        let name = split_unescaped(text, '=').next().unwrap_or_default();
        let values = text.get(name.len() + 1..).ok_or_else(invalid)?;
        // The sign before `=` is an operator, unless a backslash makes it part of the name.
        let operator = ['!', '<', '>'].into_iter().find(|&sign| split_unescaped(name, sign).last() == Some(""));
        let attribute = unescape(operator.and_then(|sign| name.strip_suffix(sign)).unwrap_or(name));
        if attribute.is_empty() {
            return Err(invalid());
        }
        let end = |text: &str, open: f64| if text.trim().is_empty() { Some(open) } else { number(text) };
        let range = match operator {
            Some('<') => Some((f64::NEG_INFINITY, number(values).ok_or_else(invalid)?)),
            Some('>') => Some((number(values).ok_or_else(invalid)?, f64::INFINITY)),
            _ => values.split_once("..").and_then(|(low, high)| end(low, -f64::INFINITY).zip(end(high, f64::INFINITY))),
        };
        let condition = match range {
            Some((low, high)) => Condition::Range(low, high),
            None if values.is_empty() => return Err(invalid()),
            None => Condition::AnyOf(split_unescaped(values, ',').map(unescape).collect()),
        };
        Ok(Self { attribute, condition, negate: operator == Some('!') })
    }
}

/// Writes the text that parses back to this filter.
impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = |value: f64| if value.is_finite() { value.to_string() } else { String::new() };
        let values = match &self.condition {
            Condition::Range(low, high) => format!("{}..{}", end(*low), end(*high)),
            Condition::AnyOf(texts) => texts.iter().map(|text| escape(text)).collect::<Vec<_>>().join(","),
        };
        write!(f, "{}{}={values}", escape(&self.attribute), if self.negate { "!" } else { "" })
    }
}

/// A [`Filter`] worked out for one layer.
#[derive(Clone, Debug, PartialEq)]
pub struct ValueTest {
    /// The attribute's position among those of its layer.
    pub attribute: usize,
    /// The [keys](AttributeInfo::key) that match, as rising ranges that include their ends.
    pub ranges: Vec<[f32; 2]>,
    /// Whether to keep what does not match.
    pub negate: bool,
}

impl ValueTest {
    /// Whether an item with this key is kept.
    #[inline]
    pub fn passes(&self, key: f32) -> bool {
        let next = self.ranges.partition_point(|range| range[1] < key);
        self.ranges.get(next).is_some_and(|range| range[0] <= key) != self.negate
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_are_read_as_people_type_them() {
        let read = |text: &str| text.parse::<Filter>().map(|filter| filter.to_string()).ok();
        for (typed, meant) in [
            ("grade=2..5", "grade=2..5"),
            ("grade = -1e3 .. ", "grade=-1000.."),
            ("grade >= 2.5", "grade=2.5.."),
            ("grade<=-5", "grade=..-5"),
            ("Hole ID != a, b c", "Hole ID!=a,b c"),
        ] {
            assert_eq!(read(typed).as_deref(), Some(meant));
        }
        for typed in ["", "grade", "=2", "!=2", "grade=", "grade>2", "grade>=ore"] {
            assert_eq!(read(typed), None, "{typed}");
        }
    }

    #[test]
    fn any_name_survives_being_written_as_a_filter() {
        for name in ["a=b", "wow!", "x>", "1..2", "...", "a,b", "c:\\", "größe"] {
            for negate in [false, true] {
                let filter =
                    Filter { attribute: name.into(), condition: Condition::AnyOf(vec![name.into(); 2]), negate };
                assert_eq!(filter.to_string().parse(), Ok(filter));
            }
        }
    }
}
