//! Intervals of numbers that each get one colour.

use std::{fmt, str::FromStr};

use super::column::Number;
use super::error::SceneError;
use super::round::{exponent, rounded};
use super::summary::AttributeInfo;

/// What text for [`Classes::Quantiles`] starts with.
const QUANTILES: &str = "quantiles:";

/// Intervals of numbers that each get one colour. A value on a boundary belongs to the upper one.
///
/// As text they are `0.5,1,2` or `quantiles:5`.
#[derive(Clone, Debug, PartialEq)]
pub enum Classes {
    /// One more class than there are boundaries, which must rise.
    Boundaries(Vec<f64>),
    /// So many classes with about as many items in each, whatever the filters. Repeated values may leave fewer.
    Quantiles(usize),
}

impl Classes {
    /// The most classes: as many as a legend lists.
    pub const MAX: usize = 24;

    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        let count = match self {
            Self::Boundaries(all) if !(all.iter().all(|it| it.is_finite()) && all.is_sorted_by(|a, b| a < b)) => {
                return Err(SceneError::BadLook(format!("the boundaries of classes must be finite and rise: {self}")));
            }
            Self::Boundaries(all) => all.len() + 1,
            Self::Quantiles(count) => *count,
        };
        let refusal = || SceneError::BadLook(format!("there may be from 2 to {} classes, not {count}", Self::MAX));
        (2..=Self::MAX).contains(&count).then_some(()).ok_or_else(refusal)
    }

    /// The boundaries for an attribute, rising.
    pub(super) fn boundaries(&self, info: &AttributeInfo) -> Result<Vec<Number>, SceneError> {
        self.validate()?;
        let all = match self {
            Self::Boundaries(all) => all.clone(),
            Self::Quantiles(count) => quantiles(&info.quantiles, *count),
        };
        // As in a filter, a typed 0.1 means the nearest number that the attribute can hold.
        Ok(all.into_iter().map(|at| if info.is_single { Number::Single(at as f32) } else { at.into() }).collect())
    }
}

/// What divides `sorted` into `count` equal shares. Each is rounded by under 1% of a class, to read well in a legend.
fn quantiles(sorted: &[f64], count: usize) -> Vec<f64> {
    let Some(last) = sorted.len().checked_sub(1) else { return Vec::new() };
    let mut ends: Vec<f64> = (0..count).map(|share| sorted[(share * last + count / 2) / count]).collect();
    ends.dedup();
    ends.push(sorted[last]);
    let round = |around: &[f64]| {
        let gaps = [around[1] - around[0], around[2] - around[1]];
        let gap = if gaps[1] > 0.0 { gaps[0].min(gaps[1]) } else { gaps[0] };
        let power = exponent(gap) - 2;
        // Never upward, which would move the very value that starts the class out of it.
        let nearest = rounded(around[1], power);
        if nearest as f32 <= around[1] as f32 { nearest } else { rounded(nearest - 10_f64.powi(power), power) }
    };
    ends.windows(3).map(round).collect()
}

impl FromStr for Classes {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        let boundaries = || text.split(',').map(|it| it.trim().parse().ok()).collect::<Option<_>>();
        let classes = match text.trim().strip_prefix(QUANTILES) {
            Some(count) => count.trim().parse().ok().map(Self::Quantiles),
            None => boundaries().map(Self::Boundaries),
        };
        let help = "write their boundaries, as in 0.5,1,2, or their number, as in quantiles:5";
        let classes = classes.ok_or_else(|| SceneError::bad_text(text, "a list of classes", help))?;
        classes.validate().map(|()| classes)
    }
}

impl fmt::Display for Classes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boundaries(all) => {
                f.write_str(&all.iter().map(|&it| Number::from(it).to_string()).collect::<Vec<_>>().join(","))
            }
            Self::Quantiles(count) => write!(f, "{QUANTILES}{count}"),
        }
    }
}
