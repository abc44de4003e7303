//! Finds the regular grid that centres lie on, even where most of its cells are empty.

use glam::DVec3;
use rayon::prelude::*;

use super::spacing;
use crate::import::text::roundest;
use crate::scene::Centers;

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
    /// The coarsest ruler that holds all of `sorted`, in which values within `noise` of each other count as one.
    fn through(sorted: &[f64], noise: f64) -> Option<Self> {
        let mut marks = sorted.to_vec();
        marks.dedup_by(|value, kept| *value - *kept <= noise);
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
        let scatter = sorted.iter().map(miss).fold(0.0, f64::max) + 4.0 * f64::EPSILON * (anchor.abs() + reach);
        Some(Self { first: anchor, step: roundest(step, 2.0 * scatter * step / reach), marks: marks.len() })
    }

    /// The ruler that holds the `value` of every row.
    pub fn fit(rows: usize, noise: f64, value: impl Fn(usize) -> f64 + Sync) -> Option<Self> {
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
    fn holds(&self, value: f64, noise: f64) -> bool {
        if self.step.is_infinite() {
            return (value - self.first).abs() <= noise;
        }
        let steps = ((value - self.first) / self.step).abs() + 0.5;
        (steps - (steps as u64) as f64 - 0.5).abs() <= 2.0 * TOLERANCE
    }

    /// Whether the step may be no more than the last decimal place of rounded coordinates.
    fn is_decimal_place(&self) -> bool {
        self.step <= 1.0 && (self.step.log10() - self.step.log10().round()).abs() < 1e-6
    }
}

/// Some rows from all over a list, and a run from its start, in which neighbours are likely.
pub(super) fn sample_rows(rows: usize) -> impl Iterator<Item = usize> {
    let run = rows.min(SAMPLED_ROWS / 2);
    (0..run).chain((run..rows).step_by((rows / (SAMPLED_ROWS / 2)) | 1))
}

/// The difference below which two coordinates are one, written twice with different rounding.
pub(super) fn noise_of(centers: &Centers) -> f64 {
    let sample: crate::scene::Bounds = sample_rows(centers.len()).map(|row| centers.get(row)).collect();
    2e-7 * sample.size().max_element().max(0.0) + 1e-13 * sample.center().abs().max_element()
}

/// The steps of a grid with these rulers along X and Y. Where the heights are free, as a terrain's are, or there is
/// only one plane, the other axes lend their step.
pub(super) fn steps(centers: &Centers, [x, y]: [Ruler; 2]) -> Option<DVec3> {
    /// Layers this much thinner than the cells are wide are the rounding of free heights.
    const FLATTEST: f64 = 10.0;
    let across = x.step.min(y.step);
    let z = Ruler::fit(centers.len(), noise_of(centers), |row| centers.get(row).z).filter(|z| {
        !(z.is_decimal_place() && z.step * FLATTEST < across && across.is_finite()) || is_layered(z, centers)
    });
    let is_raster = x.marks > 2 && y.marks > 2 && x.marks * y.marks <= 4 * centers.len();
    let steps = DVec3::new(x.step, y.step, z.map(|z| z.step).or(is_raster.then_some(across))?);
    let least = if steps.min_element().is_finite() { steps.min_element() } else { 1.0 };
    Some(steps.map(|step| if step.is_finite() { step } else { least }))
}

/// Whether some centre has another right above it, as in a block model and never in a terrain.
fn is_layered(z: &Ruler, centers: &Centers) -> bool {
    let mut sample: Vec<[f64; 3]> = sample_rows(centers.len()).map(|row| centers.get(row).into()).collect();
    sample.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    sample.windows(2).any(|pair| pair[0][..2] == pair[1][..2] && pair[1][2] - pair[0][2] > z.step / 2.0)
}

/// The grid along the world's axes that all centres lie on.
pub(super) fn aligned(centers: &Centers) -> Option<Grid> {
    let noise = noise_of(centers);
    let ruler = |axis: usize| Ruler::fit(centers.len(), noise, |row| centers.get(row)[axis]);
    let rulers = [ruler(0)?, ruler(1)?];
    let steps = steps(centers, rulers)?;

    // Any rounded coordinates lie on the grid of their last decimal place. That is the model's own grid only if
    // neighbours are a few cells apart; whole numbers, which are often indices, get more benefit of the doubt.
    let is_suspect = rulers.iter().all(|ruler| ruler.is_decimal_place() || ruler.step.is_infinite());
    let cells = (centers.bounds().size() / steps + 1.0).element_product();
    let furthest = match is_suspect {
        true if steps.x < 1.0 => 3.0,
        true => 8.0,
        false => 256.0,
    };
    let is_filled = cells <= 8.0 * centers.len() as f64;
    (is_filled || spacing::median_distance(centers, steps, 1) <= furthest).then_some(Grid { steps, degrees: 0.0 })
}
