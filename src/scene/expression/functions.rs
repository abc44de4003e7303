//! The functions of numbers, made of a program's few operations.
//!
//! No two maths libraries round alike, and a GPU may have none for doubles. These give the same bits everywhere. The
//! logarithms and powers carry a few bits more than a double has, so that `log10(1000)` is 3 and `9 ^ 1.5` is 27.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E, LOG10_E, PI, SQRT_2};
use std::ops::RangeInclusive;

use super::graph::{Beside, Term};
use super::program::Operation;

// What each constant lost in being rounded to a double.
const LN_2_REST: f64 = 2.319_046_813_846_299_6e-17;
const LOG2_E_REST: f64 = 2.035_527_374_093_103_3e-17;
const LOG10_E_REST: f64 = 1.098_319_650_216_765e-17;
const FRAC_PI_2_REST: f64 = 6.123_233_995_736_766e-17;

/// A name, how many numbers it takes, and what it makes of them.
pub(super) type Function = (&'static str, RangeInclusive<usize>, for<'g> fn(&[Term<'g>]) -> Term<'g>);

pub(super) static FUNCTIONS: &[Function] = &[
    ("abs", 1..=1, |it| abs(it[0])),
    ("sign", 1..=1, |it| (it[0].is_above(0.0) - it[0].is_below(0.0)).needing(it[0])),
    ("min", 2..=usize::MAX, |it| it[1..].iter().fold(it[0], |a, &b| a.is_below(b).choose(a, b).needing(a))),
    ("max", 2..=usize::MAX, |it| it[1..].iter().fold(it[0], |a, &b| a.is_above(b).choose(a, b).needing(a))),
    ("clamp", 3..=3, |it| clamp(it[0], it[1], it[2]).needing(it[1]).needing(it[2])),
    ("floor", 1..=1, |it| floor(it[0])),
    ("ceil", 1..=1, |it| -floor(-it[0])),
    ("round", 1..=2, |it| it.get(1).map_or_else(|| round(it[0]), |&places| round_to(it[0], places))),
    ("sqrt", 1..=1, |it| sqrt(it[0])),
    ("hypot", 2..=3, |it| sqrt(it[1..].iter().fold(it[0] * it[0], |sum, &side| sum + side * side))),
    ("pow", 2..=2, |it| power(it[0], it[1])),
    ("exp", 1..=1, |it| exp(Pair::of(it[0]))),
    ("ln", 1..=1, |it| ln(it[0]).high),
    ("log", 1..=1, |it| ln(it[0]).high),
    ("log2", 1..=1, |it| ln(it[0]).times(LOG2_E, LOG2_E_REST).high),
    ("log10", 1..=1, |it| ln(it[0]).times(LOG10_E, LOG10_E_REST).high),
    ("sin", 1..=1, |it| sine(it[0], 0.0)),
    ("cos", 1..=1, |it| sine(it[0], 1.0)),
    ("tan", 1..=1, |it| sine(it[0], 0.0) / sine(it[0], 1.0)),
    ("asin", 1..=1, |it| angle(it[0], other_side(it[0]))),
    ("acos", 1..=1, |it| angle(other_side(it[0]), it[0])),
    ("atan", 1..=1, |it| angle(it[0], it[0].constant(1.0))),
    ("atan2", 2..=2, |it| angle(it[0], it[1])),
    ("radians", 1..=1, |it| it[0] * (PI / 180.0)),
    ("degrees", 1..=1, |it| it[0] * (180.0 / PI)),
];

fn abs(x: Term<'_>) -> Term<'_> {
    x.is_below(0.0).choose(-x, x)
}

fn floor(x: Term<'_>) -> Term<'_> {
    x.map(Operation::Floor)
}

fn sqrt(x: Term<'_>) -> Term<'_> {
    x.map(Operation::SquareRoot)
}

fn clamp<'g>(x: Term<'g>, low: Term<'g>, high: Term<'g>) -> Term<'g> {
    x.is_below(low).choose(low, x.is_above(high).choose(high, x))
}

/// Halves go away from zero, as in a spreadsheet.
fn round(x: Term<'_>) -> Term<'_> {
    let whole = floor(abs(x));
    let size = whole + !(abs(x) - whole).is_below(0.5);
    x.is_below(0.0).choose(-size, size)
}

fn round_to<'g>(x: Term<'g>, places: Term<'g>) -> Term<'g> {
    // A tenth is not exact, so the scale is never less than one.
    let scale = power(x.constant(10.0), abs(places));
    places.is_below(0.0).choose(round(x / scale) * scale, round(x * scale) / scale)
}

/// What is left of `a` after whole steps of `b`. It has the sign of `b`.
pub(super) fn remainder<'g>(a: Term<'g>, b: Term<'g>) -> Term<'g> {
    let taken = Pair::product(floor(a / b), b);
    let left = (a - taken.high) - taken.low;
    // The quotient may have been rounded up to a whole number.
    (left / b).is_below(0.0).choose(left + b, left)
}

pub(super) fn power<'g>(base: Term<'g>, exponent: Term<'g>) -> Term<'g> {
    match exponent.as_constant() {
        Some(2.0) => return base * base,
        Some(0.5) => return sqrt(base),
        _ => {}
    }
    let size = exp(ln(abs(base)).times(exponent, 0.0));
    let parity = exponent - floor(exponent * 0.5) * 2.0;
    let of_negative = parity.equals(0.0).choose(size, parity.equals(1.0).choose(-size, f64::NAN));
    let of_zero = exponent.is_above(0.0).choose(0.0, exponent.equals(0.0).choose(1.0, f64::NAN));
    base.equals(0.0).choose(of_zero, base.is_below(0.0).choose(of_negative, size))
}

/// A number held as the nearest double and the rest.
#[derive(Clone, Copy)]
struct Pair<'g> {
    high: Term<'g>,
    low: Term<'g>,
}

impl<'g> Pair<'g> {
    fn of(high: Term<'g>) -> Self {
        Self { high, low: high.constant(0.0) }
    }

    /// With no loss (Knuth's two-sum).
    fn sum(a: Term<'g>, b: impl Beside<'g>) -> Self {
        let b = b.beside(a);
        let high = a + b;
        let taken = high - a;
        Self { high, low: (a - (high - taken)) + (b - taken) }
    }

    /// With no loss, from halves of 26 bits (Dekker).
    fn product(a: Term<'g>, b: impl Beside<'g>) -> Self {
        let b = b.beside(a);
        let halves = |whole: Term<'g>| {
            let spread = whole * f64::from((1 << 27) + 1);
            let top = spread - (spread - whole);
            [top, whole - top]
        };
        let [a_top, a_rest] = halves(a);
        let [b_top, b_rest] = halves(b);
        let high = a * b;
        Self { high, low: a_top * b_top - high + a_top * b_rest + a_rest * b_top + a_rest * b_rest }
    }

    /// Times the sum of `high` and `low`.
    fn times(self, high: impl Beside<'g>, low: f64) -> Self {
        let high = high.beside(self.high);
        let product = Self::product(self.high, high);
        Self::sum(product.high, product.low + (self.high * low + self.low * high))
    }
}

/// The first so many `terms` of a power series in `x`.
fn series(x: Term<'_>, terms: u32, coefficient: impl Fn(u32) -> f64) -> Term<'_> {
    (0..terms - 1).rev().fold(x.constant(coefficient(terms - 1)), |sum, power| sum * x + coefficient(power))
}

fn factorial(count: u32) -> f64 {
    (1..=count).map(f64::from).product()
}

/// x = 2^e · m with m near 1, and ln m = 2 (s + s³/3 + s⁵/5 + …) for s = (m − 1) / (m + 1), which is at most 0.172.
fn ln(x: Term<'_>) -> Pair<'_> {
    let twos = (x * (SQRT_2 / 2.0)).map(Operation::Exponent) + 1.0;
    let near_one = x / twos.map(Operation::PowerOfTwo);
    let divisor = Pair::sum(near_one, 1.0);
    let s = (near_one - 1.0) / divisor.high;
    let back = Pair::product(s, divisor.high);
    let s_rest = (near_one - 1.0 - back.high - back.low - s * divisor.low) / divisor.high;
    let tail = s * (s * s) * series(s * s, 12, |power| 1.0 / f64::from(2 * power + 3));
    let of_twos = Pair::product(twos, LN_2);
    let sum = Pair::sum(of_twos.high, s * 2.0);
    Pair::sum(sum.high, sum.low + (of_twos.low + twos * LN_2_REST) + (s_rest + tail) * 2.0)
}

/// e^x = 2^k · e^r, where r is at most 0.347 from zero.
fn exp(x: Pair<'_>) -> Term<'_> {
    /// The result is zero well above this.
    const LEAST: f64 = -800.0;
    let twos = floor(x.high * LOG2_E + 0.5);
    let taken = Pair::product(twos, LN_2);
    let r = Pair::sum(x.high - taken.high, x.low - taken.low - twos * LN_2_REST);
    let tail = r.high * r.high * series(r.high, 13, |power| 1.0 / factorial(power + 2));
    let start = Pair::sum(r.high, 1.0);
    let near_one = start.high + (start.low + r.low * start.high + tail);
    x.high.is_below(LEAST).choose(0.0, near_one * twos.map(Operation::PowerOfTwo))
}

/// The sine of `x` plus so many quarter turns.
fn sine(x: Term<'_>, quarters: f64) -> Term<'_> {
    let turns = floor(x * FRAC_2_PI + 0.5);
    let taken = Pair::product(turns, FRAC_PI_2);
    let r = x - taken.high - (taken.low + turns * FRAC_PI_2_REST);
    let falling_square = -(r * r);
    let sin = r + r * falling_square * series(falling_square, 8, |power| 1.0 / factorial(2 * power + 3));
    let cos = falling_square * series(falling_square, 9, |power| 1.0 / factorial(2 * power + 2)) + 1.0;
    let quarter = turns + quarters - floor((turns + quarters) * 0.25) * 4.0;
    let size = (quarter.equals(0.0) | quarter.equals(2.0)).choose(sin, cos);
    quarter.is_below(2.0).choose(size, -size)
}

/// The other short side of a right triangle whose long side is one.
fn other_side(side: Term<'_>) -> Term<'_> {
    sqrt((side + 1.0) * (-side + 1.0))
}

/// The angle from +X to a point, between −π and π.
fn angle<'g>(y: Term<'g>, x: Term<'g>) -> Term<'g> {
    let is_steep = abs(y).is_above(abs(x));
    let longer = is_steep.choose(abs(y), abs(x));
    let slope = is_steep.choose(abs(x), abs(y)) / (longer | 1.0);
    // The series converges fast for the slope from the nearer of the axis and the diagonal.
    let is_near_diagonal = slope.is_above(SQRT_2 - 1.0);
    let t = is_near_diagonal.choose((slope - 1.0) / (slope + 1.0), slope);
    let tail = t * (t * t) * series(-(t * t), 20, |power| 1.0 / f64::from(2 * power + 3));
    let from_axis = t - tail + is_near_diagonal * (PI / 4.0);
    let in_quadrant = is_steep.choose(-from_axis + FRAC_PI_2, from_axis);
    let size = x.is_below(0.0).choose(-in_quadrant + PI, in_quadrant);
    y.is_below(0.0).choose(-size, size)
}
