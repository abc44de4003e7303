//! Round numbers: 1, 2 or 5 times a power of ten.

/// Numbers with more digits than this get an exponent.
const MOST_DIGITS: i32 = 12;

/// A round length, and the power of ten of its one digit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub length: f64,
    power: i32,
}

impl Step {
    /// The shortest that is no less than `least`, which must be positive.
    pub fn at_least(least: f64) -> Option<Self> {
        Self::around(least).find(|step| step.length >= least)
    }

    /// The longest that is no more than `most`, which must be positive.
    pub fn at_most(most: f64) -> Option<Self> {
        Self::around(most).filter(|step| step.length <= most).last()
    }

    fn around(length: f64) -> impl Iterator<Item = Self> {
        let power = length.log10().floor().clamp(-300.0, 300.0) as i32;
        let steps = move |power| [1.0, 2.0, 5.0].map(|digit| Self { length: digit * 10_f64.powi(power), power });
        (power - 1..=power + 1).flat_map(steps).filter(move |_| length.is_normal() && length > 0.0)
    }

    /// Writes a multiple of the step, with as many decimals as the step has.
    pub fn write(self, value: f64) -> String {
        // Adding zero takes the sign off a negative one.
        let value = value + 0.0;
        let leading = value.abs().max(self.length).log10().floor() as i32;
        match leading >= MOST_DIGITS || self.power < -MOST_DIGITS {
            true => format!("{value:.*e}", (leading - self.power).clamp(0, 15) as usize),
            false => format!("{value:.*}", (-self.power).max(0) as usize),
        }
    }
}
