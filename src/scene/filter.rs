//! Conditions that an item must meet to be drawn.

use std::{fmt, ops::Bound, str::FromStr};

use super::error::SceneError;
use super::expression::{Expression, Program, Work};
use super::interval::{Interval, number};
use super::names::{escape, split_unescaped, unescape};
use super::summary::AttributeInfo;
use super::value_test::{ValueTest, find_attribute, value_of};

/// The items that a [`Filter`] matches.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// Those with a number in an interval.
    Range(Interval),
    /// Those with any of these categories, or of these numbers written as text.
    AnyOf(Vec<String>),
    /// Those for which this holds. It names its own attributes, and the filter's other fields are unused.
    Expression(Expression),
}

/// Keeps the items that match a condition, or those that do not.
///
/// As text, a filter on one attribute is `grade=2..5`, `grade=2..`, `grade>2`, `grade<=5`, `rock=ore,waste` or
/// `rock!=air`. A missing value matches nothing. A backslash makes the next character plain, so `\,` is a comma within a
/// category. Any other text is an [`Expression`].
///
/// Text that could be either, as `cu-eq>2` could, is the first kind on a layer that has such an attribute.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    /// The attribute's name.
    pub attribute: String,
    /// What to match.
    pub condition: Condition,
    /// Whether to keep what does not match.
    pub negate: bool,
}

impl From<Expression> for Filter {
    fn from(expression: Expression) -> Self {
        Self { attribute: String::new(), condition: Condition::Expression(expression), negate: false }
    }
}

impl Filter {
    /// Makes it the kind of filter that its text means on a layer with these attributes.
    pub(crate) fn settle(&mut self, attributes: &[AttributeInfo]) {
        let is_attribute = |name: &str| find_attribute(attributes, name).is_ok();
        let resolves = |filter: &Self| filter.resolve_as_it_is(attributes).is_ok();
        match &self.condition {
            Condition::Expression(expression) => {
                let Some(simple) = Self::on_one_attribute(&expression.to_string()) else { return };
                let Ok(attribute) = find_attribute(attributes, &simple.attribute) else { return };
                // Where neither reading works, the likelier one should say what is wrong.
                let may_be_list = attributes[attribute].labels().is_some() || expression.check().is_err();
                if resolves(&simple) || (may_be_list && !expression.is_unmistakable() && !resolves(self)) {
                    *self = simple;
                }
            }
            Condition::AnyOf(words) if words.len() == 1 && is_attribute(&words[0]) && !resolves(self) => {
                let comparison = Self::from(Expression::new(&self.to_string()));
                if resolves(&comparison) {
                    *self = comparison;
                }
            }
            Condition::AnyOf(_) | Condition::Range(_) => {}
        }
    }

    /// Works it out for a layer with these attributes. An item must pass all of the tests and the programs.
    pub(super) fn resolve(&self, attributes: &[AttributeInfo]) -> Result<(Vec<ValueTest>, Vec<Program>), SceneError> {
        let mut settled = self.clone();
        settled.settle(attributes);
        settled.resolve_as_it_is(attributes)
    }

    fn resolve_as_it_is(&self, attributes: &[AttributeInfo]) -> Result<(Vec<ValueTest>, Vec<Program>), SceneError> {
        let attribute = || find_attribute(attributes, &self.attribute).map(|index| (index, &attributes[index]));
        let test = match &self.condition {
            Condition::Expression(expression) => {
                let mut programs = expression.conditions(attributes)?;
                // What is only a test needs no program.
                let mut tests = Vec::new();
                programs.retain(|program| {
                    let [(Work::Test(test), _)] = &program.steps[..] else { return true };
                    tests.push(test.clone());
                    false
                });
                return Ok((tests, programs));
            }
            Condition::Range(range) => {
                let (attribute, info) = attribute()?;
                ValueTest::of_range(attribute, info, *range)?
            }
            Condition::AnyOf(texts) => {
                let (attribute, info) = attribute()?;
                let values = texts.iter().map(|text| value_of(text, info)).collect::<Result<_, _>>()?;
                ValueTest::of_values(attribute, info, values)
            }
        };
        Ok((vec![ValueTest { negate: self.negate, ..test }], Vec::new()))
    }

    fn on_one_attribute(text: &str) -> Option<Self> {
        let (name, operator, values) = parts_of(text)?;
        let between = |low, high| Condition::Range(Interval::new(low, high));
        let condition = match operator {
            "<" => between(Bound::Unbounded, Bound::Excluded(number(values)?)),
            "<=" => between(Bound::Unbounded, Bound::Included(number(values)?)),
            ">" => between(Bound::Excluded(number(values)?), Bound::Unbounded),
            ">=" => between(Bound::Included(number(values)?), Bound::Unbounded),
            _ if values.is_empty() => return None,
            _ => Interval::parse(values).map_or_else(
                || Condition::AnyOf(split_unescaped(values, ',').map(unescape).collect()),
                Condition::Range,
            ),
        };
        let attribute = Some(unescape(name)).filter(|name| !name.is_empty())?;
        Some(Self { attribute, condition, negate: operator == "!=" })
    }
}

/// The name, the operator and the values of a filter.
fn parts_of(text: &str) -> Option<(&str, &str, &str)> {
    // A name may hold `<` or `>`, so they count alone only where there is no `=`.
    let position = |sign| split_unescaped(text, sign).next().map(str::len).filter(|&at| at < text.len());
    let Some(equals) = position('=') else {
        let at = position('<').into_iter().chain(position('>')).min()?;
        return Some((&text[..at], &text[at..=at], &text[at + 1..]));
    };
    let has_sign = ['!', '<', '>']
        .into_iter()
        .any(|sign| text[..equals].ends_with(sign) && split_unescaped(&text[..equals], sign).last() == Some(""));
    let start = equals - usize::from(has_sign);
    Some((&text[..start], &text[start..=equals], &text[equals + 1..]))
}

impl FromStr for Filter {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        let expression = Expression::new(text);
        let has_arithmetic = text.contains(['(', ')', '*', '+', '/', '^']);
        let may_be_meant = expression.is_unmistakable() || has_arithmetic;
        match (Self::on_one_attribute(text), expression.check_condition()) {
            (Some(simple), _) if text.contains("..") && !expression.is_unmistakable() => Ok(simple),
            (Some(simple), Ok(())) if expression.only_compares(&simple.attribute) => Ok(simple),
            (Some(simple), Err(_)) if !may_be_meant => Ok(simple),
            (Some(_), _) | (None, Ok(())) => Ok(expression.into()),
            (None, Err(error)) if may_be_meant || matches!(error, SceneError::TooMany { .. }) => Err(error),
            (None, Err(_)) => {
                let help = "write grade=2..5, grade>2, rock=ore,waste, rock!=air, or an expression as in au>2 or cu>1";
                Err(SceneError::bad_text(text, "a filter", help))
            }
        }
    }
}

/// Writes the text that parses back to this filter.
impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = escape(&self.attribute);
        let values = match &self.condition {
            Condition::Expression(expression) => return expression.fmt(f),
            Condition::Range(range) => range.to_string(),
            Condition::AnyOf(texts) => texts.iter().map(|text| escape(text)).collect::<Vec<_>>().join(","),
        };
        match (values.strip_suffix("<.."), values.strip_prefix("..<")) {
            _ if self.negate => write!(f, "{name}!={values}"),
            (Some(low), _) => write!(f, "{name}>{low}"),
            (_, Some(high)) => write!(f, "{name}<{high}"),
            (None, None) => write!(f, "{name}={values}"),
        }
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
            ("cu > 0.5", "cu>0.5"),
            ("cu<1e-50", "cu<1e-50"),
            ("cu=2<..<5", "cu=2<..<5"),
            ("cu!=..<5", "cu!=..<5"),
            ("size<2mm=1..", "size\\<2mm=1.."),
            ("id>=18446744073709551615", "id=18446744073709551615.."),
            ("Hole ID != a, b c", "Hole ID!=a,b c"),
        ] {
            assert_eq!(read(typed).as_deref(), Some(meant));
        }
        for typed in ["", "grade", "=2", "!=2", "grade=", "grade>", "<2", "grade>=(1"] {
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
