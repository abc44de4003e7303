//! Round numbers.

/// The power of ten of a number's first digit.
pub(crate) fn exponent(value: f64) -> i32 {
    if value == 0.0 { 0 } else { value.abs().log10().floor() as i32 }
}

/// The nearest multiple of ten to the `power`. Going through text gives the number that prints without a tail.
pub(crate) fn rounded(value: f64, power: i32) -> f64 {
    let multiple = (value / 10_f64.powi(power)).round() + 0.0;
    format!("{multiple}e{power}").parse().ok().filter(|rounded: &f64| rounded.is_finite()).unwrap_or(value)
}

/// The multiples from `low` to `high` of the least step of 1, 2 or 5 that makes at most so many `parts` of that span.
pub(crate) fn round_steps([low, high]: [f64; 2], parts: u32) -> Vec<f64> {
    // In halves, since the difference of two finite numbers need not be finite.
    let least_step = (high / 2.0 - low / 2.0) / (f64::from(parts) / 2.0);
    if !(least_step.is_normal() && least_step > 0.0) {
        return vec![low];
    }
    let power = exponent(least_step);
    let unit = 10_f64.powi(power);
    let step = [1.0, 2.0, 5.0].map(|times| times * unit).into_iter().find(|&step| step >= least_step);
    let step = step.unwrap_or(10.0 * unit);
    let multiples = (0..=parts).map(|count| rounded(((low / step).ceil() + f64::from(count)) * step, power));
    multiples.filter(|&value| value <= high).collect()
}

/// The number of fewest digits that is a positive `value` in single precision: the 0.1 that was typed, and not 0.100000001.
#[inline]
pub(crate) fn as_typed(value: f32) -> f64 {
    const SCALES: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    /// Any number of so many digits survives single precision.
    const SAFE_DIGITS: f64 = 1e6;
    let exact = f64::from(value);
    let digits = |scale: f64| (exact * scale + 0.5) as i64 as f64;
    match SCALES.into_iter().find(|&scale| (digits(scale) / scale) as f32 == value) {
        // A long number with few binary places, as halving gives, is no accident.
        Some(scale) if digits(scale) < SAFE_DIGITS || value.to_bits().trailing_zeros() < 10 => digits(scale) / scale,
        _ => exact,
    }
}

/// The nearest integer to a `value` from zero to 2⁵². From there on a float has no fraction, so adding that rounds with no
/// conversion, and leaves the integer in the low bits.
#[inline(always)]
pub(crate) fn nearest_integer(value: f64) -> u64 {
    const WHOLE: f64 = (1_u64 << 52) as f64;
    (value + WHOLE).to_bits().wrapping_sub(WHOLE.to_bits())
}
