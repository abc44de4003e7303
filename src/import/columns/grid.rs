//! Finds the regular grid that centres lie on, even where most of its cells are empty.

use glam::DVec3;
use rayon::prelude::*;

use super::spacing;
use crate::import::text::roundest;
use crate::scene::{Bounds, Centers};

/// How far a centre may be from its grid line, in steps. Files round their coordinates.
const TOLERANCE: f64 = 0.03;
/// How many rows propose the steps, which all rows must then confirm.
const SAMPLED_ROWS: usize = 1 << 15;
/// The step may be this fraction of the smallest gap, where no two occupied planes are neighbours.
const FINEST_DIVISION: u32 = 4;
/// How often centres that miss the proposed grid may join the sample.
const ATTEMPTS: usize = 4;

/// A regular grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grid {
    /// The distance between neighbouring centres along the grid's own axes.
    pub steps: DVec3,
    /// Its turn about Z.
    pub degrees: f64,
}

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
    pub fn least(centers: &Centers) -> Self {
        let sample: Bounds = sample_rows(centers.len()).map(|row| centers.get(row)).collect();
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
        let (anchor, gap) = (closest[0], closest[1] - closest[0]);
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

    /// The ruler that holds the `value` of every row.
    pub fn fit(rows: usize, noise: Noise, value: impl Fn(usize) -> f64 + Sync) -> Option<Self> {
        let mut sample: Vec<f64> = sample_rows(rows).map(&value).collect();
        for _ in 0..ATTEMPTS {
            sample.sort_unstable_by(f64::total_cmp);
            let ruler = Self::through(&sample, noise)?;
            let strays = (0..rows).into_par_iter().map(&value).filter(|&value| !ruler.holds(value, noise));
            let strays: Vec<f64> = strays.take_any(SAMPLED_ROWS).collect();
            if strays.is_empty() {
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
        let steps = ((value - self.first) / self.step).abs() + 0.5;
        (steps - (steps as u64) as f64 - 0.5).abs() <= 2.0 * TOLERANCE
    }

    /// Whether the step may be no more than the last decimal place of rounded coordinates.
    fn is_decimal_place(&self) -> bool {
        let is_whole = |value: f64| (value - value.round()).abs() < 1e-3;
        self.step <= 1.0 && is_whole(self.step.log10()) && is_whole(self.first / self.step)
    }
}

/// Some rows from all over a list, and a run from its start, in which neighbours are likely.
pub(super) fn sample_rows(rows: usize) -> impl Iterator<Item = usize> {
    let run = rows.min(SAMPLED_ROWS / 2);
    (0..run).chain((run..rows).step_by((rows / (SAMPLED_ROWS / 2)) | 1))
}

/// The steps of a grid with these rulers along X and Y. Where the heights are free, as a terrain's are, or there is
/// only one plane, the other axes lend their step.
pub(super) fn steps(centers: &Centers, [x, y]: [Ruler; 2], noise: Noise) -> Option<DVec3> {
    /// Layers this much thinner than the cells are wide may be the rounding of free heights.
    const FLATTEST: f64 = 10.0;
    let across = x.step.min(y.step);
    let is_rounding = |z: &Ruler| z.is_decimal_place() && z.step * FLATTEST < across && across.is_finite();
    let along_z = |noise| Ruler::fit(centers.len(), noise, |row| centers.get(row).z);
    let z = [Noise::least(centers), noise]
        .into_iter()
        .filter_map(along_z)
        .find(|z| !is_rounding(z) || is_layered(z, centers));
    let is_raster = x.marks > 2 && y.marks > 2 && x.marks * y.marks <= 4 * centers.len();
    let steps = DVec3::new(x.step, y.step, z.map(|z| z.step).or(is_raster.then_some(across))?);
    let least = if steps.min_element().is_finite() { steps.min_element() } else { 1.0 };
    Some(steps.map(|step| if step.is_finite() { step } else { least }))
}

/// Whether some centre has another right above it, as in a block model and never in a terrain.
fn is_layered(z: &Ruler, centers: &Centers) -> bool {
    let mut sample: Vec<[f64; 3]> = sample_rows(centers.len()).map(|row| centers.get(row).into()).collect();
    sample.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    sample.windows(2).any(|pair| pair[0][..2] == pair[1][..2] && ((pair[1][2] - pair[0][2]) / z.step).round() == 1.0)
}

/// The grid along the world's axes that all centres lie on.
pub(super) fn aligned(centers: &Centers) -> Option<Grid> {
    let roughly = || aligned_within(centers, Noise::most(spacing::median_distance(centers, DVec3::ONE, 1)));
    aligned_within(centers, Noise::least(centers)).or_else(roughly)
}

fn aligned_within(centers: &Centers, noise: Noise) -> Option<Grid> {
    let ruler = |axis: usize| Ruler::fit(centers.len(), noise, |row| centers.get(row)[axis]);
    let rulers = [ruler(0)?, ruler(1)?];
    let steps = steps(centers, rulers, noise)?;

    // Any rounded coordinates lie on the grid of their last decimal place. That is the model's own grid only if
    // neighbours are a few cells apart; whole numbers, which are often indices, get more benefit of the doubt.
    let last_place = rulers.into_iter().filter(Ruler::is_decimal_place).map(|ruler| ruler.step).reduce(f64::min);
    let most_cells_apart = match last_place {
        Some(..1.0) => 3.0,
        Some(_) => 8.0,
        None => 256.0,
    };
    let is_filled = (centers.bounds().size() / steps + 1.0).element_product() <= 8.0 * centers.len() as f64;
    let is_near = |unit: DVec3| spacing::median_distance(centers, unit, 1) <= most_cells_apart;
    // Layers make close neighbours whatever X and Y are, so needles must also be close when seen from above.
    let is_needle = last_place.is_some_and(|place| steps.z > place);
    let is_own = is_filled || (is_near(steps) && (!is_needle || is_near(steps.with_z(f64::INFINITY))));
    is_own.then_some(Grid { steps, degrees: 0.0 })
}
