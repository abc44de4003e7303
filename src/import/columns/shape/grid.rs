//! Finds the regular grid that centres lie on, even where most of its cells are empty.

use glam::DVec3;

use super::points::{Points, SAMPLED_ROWS};
use super::ruler::{Noise, Ruler};
use super::spacing;

/// A regular grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grid {
    /// The distance between neighbouring centres along the grid's own axes.
    pub steps: DVec3,
    /// Its turn about Z.
    pub degrees: f64,
}

/// The steps of a grid with these rulers along X and Y. Where the heights are free, as a terrain's are, or there is
/// only one plane, the other axes lend their step.
pub(super) fn steps(points: &Points, [x, y]: [Ruler; 2], noise: Noise) -> Option<DVec3> {
    /// Layers this much thinner than the cells are wide may be the rounding of free heights.
    const FLATTEST: f64 = 10.0;
    let across = x.step.min(y.step);
    let is_rounding = |z: &Ruler| z.is_decimal_place() && z.step * FLATTEST < across && across.is_finite();
    let along_z = |noise| Ruler::along(points, 2, noise);
    let z = [Noise::least(points), noise]
        .into_iter()
        .filter_map(along_z)
        .find(|z| !is_rounding(z) || is_layered(points, DVec3::new(x.step, y.step, z.step)));
    let is_raster = x.marks > 2 && y.marks > 2 && x.marks * y.marks <= 4 * points.count();
    let steps = DVec3::new(x.step, y.step, z.map(|z| z.step).or(is_raster.then_some(across))?);
    let least = if steps.min_element().is_finite() { steps.min_element() } else { 1.0 };
    Some(steps.map(|step| if step.is_finite() { step } else { least }))
}

/// Whether some centre has another right above it, as in a block model and never in a terrain.
fn is_layered(points: &Points, steps: DVec3) -> bool {
    let cell = |(_, place): (usize, DVec3)| ((place - points.get(0)) / steps).round().as_i64vec3().to_array();
    let mut cells: Vec<[i64; 3]> = points.sample().map(cell).collect();
    cells.sort_unstable();
    cells.windows(2).any(|pair| pair[0][..2] == pair[1][..2] && pair[0][2].abs_diff(pair[1][2]) == 1)
}

/// The grid along the world's axes that all centres lie on.
pub(super) fn aligned(points: &Points) -> Option<Grid> {
    let roughly = || aligned_within(points, Noise::most(spacing::median_distance(points, DVec3::ONE, 1)));
    aligned_within(points, Noise::least(points)).or_else(roughly)
}

fn aligned_within(points: &Points, noise: Noise) -> Option<Grid> {
    // Confirming a grid reads every row for each axis, which is wasted on that of a scan's last decimal place.
    if points.rows() > 16 * SAMPLED_ROWS && !points.trusts_sample {
        aligned_within(&points.glanced(), noise)?;
    }
    let ruler = |axis: usize| Ruler::along(points, axis, noise);
    let rulers = [ruler(0)?, ruler(1)?];
    let steps = steps(points, rulers, noise)?;

    // Any rounded coordinates lie on the grid of their last decimal place. That is the model's own grid only if
    // neighbours are a few cells apart; whole numbers, which are often indices, get more benefit of the doubt.
    let last_place = rulers.into_iter().filter(Ruler::is_decimal_place).map(|ruler| ruler.step).reduce(f64::min);
    let most_cells_apart = match last_place {
        Some(..1.0) => 3.0,
        Some(_) => 8.0,
        None => 256.0,
    };
    let is_filled = (points.bounds().size() / steps + 1.0).element_product() <= 8.0 * points.count() as f64;
    let is_near = |unit: DVec3| spacing::median_distance(points, unit, 1) <= most_cells_apart;
    // Layers make close neighbours whatever X and Y are, so needles must also be close when seen from above.
    let is_needle = last_place.is_some_and(|place| steps.z > place);
    let is_own = is_filled || (is_near(steps) && (!is_needle || is_near(steps.with_z(f64::INFINITY))));
    is_own.then_some(Grid { steps, degrees: 0.0 })
}
