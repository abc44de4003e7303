//! Evenly spaced values along one axis.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::points::{Points, SAMPLED_ROWS, sample_rows};
use crate::import::text::roundest;
use crate::parallel;
use crate::scene::round::nearest_integer;

/// How far a centre may be from its grid line, in steps. Files round their coordinates.
const TOLERANCE: f64 = 0.03;
/// The step may be this fraction of the smallest gap, where no two occupied planes are neighbours.
const FINEST_DIVISION: u32 = 4;
/// How often centres that miss the proposed grid may join the sample.
const ATTEMPTS: usize = 4;
/// So many rows may be slips of the hand, which must not make all other boxes smaller.
pub(super) const MOST_STRAYS: usize = 3;

/// How many rows one task reads.
const RUN: usize = 1 << 12;

/// How exact some coordinates are.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise {
    /// Values that differ by no more than this are one value.
    pub same: f64,
    /// Values may be this far from the truth, even if they fit a ruler perfectly.
    pub rounding: f64,
}

impl Noise {
    /// That of arithmetic alone.
    pub fn least(points: &Points) -> Self {
        let sample = points.bounds();
        let same = 2e-7 * sample.size().max_element() + 1e-13 * sample.center().abs().max_element();
        Self { same: same.max(0.0), rounding: 0.0 }
    }

    /// The most that a grid can have whose nearest neighbours are `spacing` apart.
    pub fn most(spacing: f64) -> Self {
        Self { same: spacing * 0.02, rounding: 0.0 }
    }
}

/// Evenly spaced values.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ruler {
    first: f64,
    /// Infinite if there is only one value.
    pub step: f64,
    /// How many distinct values are on it.
    pub marks: usize,
}

impl Ruler {
    /// One that starts at zero.
    pub fn new(step: f64, marks: usize) -> Self {
        Self { first: 0.0, step, marks }
    }

    /// The coarsest ruler that holds all of `sorted`.
    fn through(sorted: &[f64], noise: Noise) -> Option<Self> {
        let mut marks = sorted.to_vec();
        marks.dedup_by(|value, kept| *value - *kept <= noise.same);
        let first = *marks.first()?;
        let Some(closest) = marks.windows(2).min_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0]))) else {
            return Some(Self { first, step: f64::INFINITY, marks: 1 });
        };
        // Each mark further from the closest pair measures the step better than the last did.
        let anchor = closest[0];
        let gap = closest[1] - anchor;
        let mut offsets: Vec<f64> = marks.iter().map(|mark| mark - anchor).filter(|&offset| offset != 0.0).collect();
        offsets.sort_unstable_by(|a, b| a.abs().total_cmp(&b.abs()));
        let refine = |step: f64, offset: &f64| {
            let count = (offset / step).round();
            ((offset / step - count).abs() <= TOLERANCE).then(|| offset / count)
        };
        let step = (1..=FINEST_DIVISION).find_map(|parts| offsets.iter().try_fold(gap / f64::from(parts), refine))?;

        // The step that the file's author chose is the roundest one that fits as well as the measured one.
        let miss = |value: &f64| (value - anchor - ((value - anchor) / step).round() * step).abs();
        let reach = offsets.last()?.abs();
        let scatter =
            sorted.iter().map(miss).fold(noise.rounding, f64::max) + 4.0 * f64::EPSILON * (anchor.abs() + reach);
        let ruler = Self { first: anchor, step: roundest(step, 2.0 * scatter * step / reach), marks: marks.len() };
        sorted.iter().all(|&value| ruler.holds(value, noise)).then_some(ruler)
    }

    /// The ruler that holds the `value` of every row, but for a few strays.
    pub fn fit(rows: usize, noise: Noise, value: impl Fn(usize) -> f64 + Sync) -> Option<Self> {
        Self::fit_quickly(rows, false, noise, &value, &value)
    }

    /// The same for one coordinate of `points`.
    pub fn along(points: &Points, axis: usize, noise: Noise) -> Option<Self> {
        Self::fit_quickly(
            points.rows(),
            points.trusts_sample,
            noise,
            |row| points.get(row)[axis],
            |row| points.coordinate(row, axis),
        )
    }

    /// A row whose `quick` value is on the ruler needs no other look.
    fn fit_quickly(
        rows: usize,
        trusts_sample: bool,
        noise: Noise,
        value: impl Fn(usize) -> f64 + Sync,
        quick: impl Fn(usize) -> f64 + Sync,
    ) -> Option<Self> {
        let mut sample: Vec<f64> = sample_rows(rows).map(&value).collect();
        for _ in 0..ATTEMPTS {
            sample.sort_unstable_by(f64::total_cmp);
            let crowded = without_strays(&sample, noise.same);
            let ruler = Self::through(&crowded, noise)?;
            if trusts_sample {
                return Some(ruler);
            }
            let found = AtomicUsize::new(0);
            let in_run = |run: Range<usize>| {
                if found.load(Relaxed) >= SAMPLED_ROWS || run.clone().all(|row| ruler.holds(quick(row), noise)) {
                    return Vec::new();
                }
                let doubted = run.filter(|&row| !ruler.holds(quick(row), noise)).map(&value);
                let strays: Vec<f64> = doubted.filter(|&value| !ruler.holds(value, noise)).collect();
                found.fetch_add(strays.len(), Relaxed);
                strays
            };
            let strays = parallel::runs(rows, RUN, in_run).concat();
            let has_crowds = crowded.len() < sample.len() || (rows > sample.len() && ruler.marks > 2);
            if strays.len() <= if has_crowds { MOST_STRAYS } else { 0 } {
                return Some(ruler);
            }
            sample.extend(strays);
        }
        None
    }

    #[inline]
    fn holds(&self, value: f64, noise: Noise) -> bool {
        if self.step.is_infinite() {
            return (value - self.first).abs() <= noise.same;
        }

        let steps = ((value - self.first) * self.step.recip()).abs();
        steps < 1e15 && (steps - nearest_integer(steps) as i64 as f64).abs() <= 2.0 * TOLERANCE
    }

    /// Whether the step may be no more than the last decimal place of rounded coordinates.
    pub fn is_decimal_place(&self) -> bool {
        let is_whole = |value: f64| (value - value.round()).abs() < 1e-3;
        self.step <= 1.0 && is_whole(self.step.log10()) && is_whole(self.first / self.step)
    }
}

/// `sorted` without the very few values that stand alone, where all others lie in crowded planes.
pub(super) fn without_strays(sorted: &[f64], same: f64) -> Vec<f64> {
    /// How many values a crowded plane has, on average.
    const CROWD: usize = 6;
    /// Two planes fit any ruler.
    const FEWEST_PLANES: usize = 3;
    let planes = || sorted.chunk_by(|a, b| b - a <= same);
    let lone = planes().filter(|plane| plane.len() == 1).count();
    let others = planes().count() - lone;
    let has_strays = lone <= MOST_STRAYS && others >= FEWEST_PLANES && sorted.len() >= CROWD * (others + lone);
    planes().filter(|plane| plane.len() > 1 || !has_strays).flatten().copied().collect()
}
