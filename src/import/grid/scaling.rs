//! Values that are stored as others, most often as small integers.

use super::dense::{Dense, map_keys};
use crate::import::Fault;
use crate::import::records::Kind;
use crate::parallel;
use crate::scene::Column;

/// A value is `slope` times what is stored, plus `intercept`.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::import) struct Scaling {
    pub slope: f64,
    pub intercept: f64,
}

impl Scaling {
    pub const NONE: Self = Self { slope: 1.0, intercept: 0.0 };

    /// What a writer stores for `value`, in numbers of this `kind`.
    pub fn stored(self, value: f64, kind: Kind) -> f64 {
        let exact = (value - self.intercept) / self.slope;
        if kind == Kind::Float || self.is_whole() { exact } else { exact.round_ties_even() }
    }

    /// Whether it takes integers to integers, and so was not chosen to round anything.
    fn is_whole(self) -> bool {
        self.slope.fract() == 0.0 && self.intercept.fract() == 0.0
    }

    fn apply(self, stored: &Column) -> Result<Column, Fault> {
        /// Such a slope and intercept keep 16 bits within 32.
        const SMALL: f64 = 16_384.0;
        /// With a greater slope, too many values lie near a whole number by chance.
        const FINE: f64 = 0.25;
        /// How many slopes storing moves a value by: a half, and a little since the slope is rounded too.
        const ERROR: f64 = 0.55;
        let encoding = *stored.encoding();
        let scaled = |key: u64| encoding.number(key).to_f64() * self.slope + self.intercept;
        let was_whole = |row: usize| {
            let value = scaled(stored.key(row));
            (value - f64::from(value.round() as i32)).abs() <= ERROR * self.slope.abs()
        };
        let is_small = self.slope.abs().max(self.intercept.abs()) <= SMALL && stored.scalar().bytes() <= 2;
        // nibabel spreads even a few labels over the whole range of the type.
        let is_spread = self.slope.abs() <= FINE && !stored.scalar().is_float();
        if self.is_whole() && is_small {
            map_keys(stored, &|key| scaled(key) as i32)
        } else if is_spread && parallel::all(stored.len(), was_whole) {
            map_keys(stored, &|key| scaled(key).round() as i32)
        } else {
            map_keys(stored, &scaled)
        }
    }
}

impl Dense {
    /// Scales each channel as `scaling` says of its number, and says whether that has changed any.
    pub fn scale(&mut self, scaling: impl Fn(usize) -> Scaling) -> Result<bool, Fault> {
        let mut is_scaled = false;
        for (number, channel) in self.channels.iter_mut().enumerate() {
            if scaling(number) != Scaling::NONE {
                *channel = scaling(number).apply(channel)?;
                is_scaled = true;
            }
        }
        Ok(is_scaled)
    }
}
