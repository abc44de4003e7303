//! The three columns of the centres: checked, with Z upward, and with a gap for each row that has no place.

use super::degrees::metres_per_degree;
use super::list::List;
use super::numbers::{Numbers, range};
use super::roles::Roles;
use super::stand_in;
use crate::import::text::{counted, figure, widened};
use crate::import::{Fault, ReadOptions, Report};
use crate::parallel;

/// The largest coordinate or edge length that can be drawn.
pub(super) const MAX_MAGNITUDE: f64 = 1e18;
/// Heights that stand for "no value" mark the holes of a raster if at least one row in so many has them. Fewer are slips.
const HOLE_SHARE: usize = 20;
const FEWEST_HOLES: usize = 8;

/// X, Y and Z. A row that lacks any of them is a gap.
pub(super) fn read(
    list: &List,
    roles: &Roles,
    options: &ReadOptions,
    report: &mut Report,
) -> Result<[Numbers; 3], Fault> {
    let [.., z] = roles.position;
    let holes =
        list.columns[z].numbers().filter(|_| !options.keep_stand_ins && !list.is_scan).map_or(Vec::new(), holes);
    // NaN is what a sensor writes where it saw nothing, and R writes it as NA. Any other cell that is no number is damage.
    let lacks_all = |row: usize| {
        roles.position.iter().all(|&column| list.columns[column].numbers().is_some_and(|own| own.get(row).is_nan()))
    };
    let is_position = |column: usize, row: usize, value: f64| {
        let is_harmless = |(first, text): &(usize, String)| row < *first || (text == "NA" && lacks_all(row));
        let is_unseen = || value.is_nan() && list.columns[column].first_gap.as_ref().is_none_or(is_harmless);
        value.abs() <= MAX_MAGNITUDE
            || is_unseen()
            || (column == z && holes.iter().any(|hole| *hole as f32 == value as f32))
    };
    // In records the three lie side by side, so one pass takes a third of the time of three.
    let are_plain = |axes: [&Numbers; 3]| {
        let [x, y, z] = axes.map(Numbers::view);
        let is_plain = |value: f64| value.abs() <= MAX_MAGNITUDE;
        parallel::all(list.rows, |row| is_plain(x.get(row)) & is_plain(y.get(row)) & is_plain(z.get(row)))
    };
    let (axes, is_plain) = match roles.position.map(|column| list.columns[column].numbers()) {
        [Some(x), Some(y), Some(z)] if are_plain([x, y, z]) => ([x, y, z], true),
        _ => (list.require(roles.position, "a position", is_position)?, false),
    };
    let mut axes = axes.map(Numbers::clone);
    let nans = if is_plain { None } else { gaps(&axes) };
    if let Some((first, count)) = nans {
        if count == list.rows {
            return Err(
                Fault::malformed("has no position that is not NaN").help("export it again, with its coordinates")
            );
        }
        let points = counted(count as u64, "point with a NaN position is", "points with a NaN position are");
        report.warn(format!("{points} left out, the first at {}", list.place(first)));
    }
    if let Some(&hole) = holes.first() {
        axes[2] = holes.iter().fold(axes[2].values().clone(), |values, &hole| values.with_missing(hole)).into();
        let count = gaps(&axes).map_or(0, |(_, count)| count) - nans.map_or(0, |(_, count)| count);
        let points = counted(count as u64, "point", "points");
        report.step(format!("without {points} whose {} is {}", list.columns[z].name, figure(hole)));
    }
    // Some files count depth upward already, and so have none above zero.
    if roles.is_depth && !axes[2].all(|depth| depth <= 0.0 || depth.is_nan()) {
        let depths = axes[2].view();
        axes[2] = Numbers::from_fn(list.rows, |row| 0.0 - depths.get(row));
        report.step(format!("{} runs downward", list.columns[z].name));
    }
    // Sizes in columns are in the unit of the coordinates.
    if roles.is_in_degrees && roles.extent.is_none() {
        draw_in_metres(&mut axes, report);
    }
    if !list.left_out.is_empty() {
        let mut heights: Vec<f64> = axes[2].iter().collect();
        list.left_out.iter().for_each(|&row| heights[row] = f64::NAN);
        axes[2] = heights.into();
    }
    Ok(axes)
}

/// Stretches X and Y from degrees to the metres of their middle latitude, if they can be degrees.
pub(in crate::import) fn draw_in_metres(axes: &mut [Numbers; 3], report: &mut Report) {
    let [Some([west, east]), Some([south, north])] = [0, 1].map(|axis| range(axes[axis].values(), &[])) else { return };
    if west < -180.0 || east > 360.0 || south < -90.0 || north > 90.0 {
        return;
    }
    let stretch = metres_per_degree(south.midpoint(north));
    for axis in [0, 1] {
        let degrees = axes[axis].view();
        axes[axis] = Numbers::from_fn(axes[axis].len(), |row| degrees.get(row) * stretch[axis]);
    }
    report.step("X and Y in degrees, drawn in metres");
    report.stretch = Some(stretch.extend(1.0).into());
}

/// The first row that lacks a coordinate, and how many do.
fn gaps(axes: &[Numbers; 3]) -> Option<(usize, usize)> {
    let first = axes.iter().filter_map(|axis| axis.first_failing(|_, value| value.is_finite())).min()?;
    let views = axes.each_ref().map(Numbers::view);
    let is_gap = |row: usize| views.iter().any(|axis| !axis.get(row).is_finite());
    Some((first, parallel::count(axes[0].len(), is_gap)))
}

/// The stand-ins among `heights`, if many rows have them.
fn holes(heights: &Numbers) -> Vec<f64> {
    /// How many rows are looked at before all are.
    const GLANCE: usize = 256;
    let glanced = (0..heights.len()).step_by((heights.len() / GLANCE) | 1);
    if heights.constant().is_some()
        || !glanced
            .map(|row| heights.get(row))
            .flat_map(|height| [height, widened(height as f32)])
            .any(stand_in::is_usual)
    {
        return Vec::new();
    }
    let mut holes = stand_in::find(heights.values());
    // A bench may well lie at 999.
    holes.retain(|&hole| !(-999.0..9999.0).contains(&hole) || hole == -999.0);
    let is_hole = |height: &f64| holes.iter().any(|hole| *hole as f32 == *height as f32);
    let count = if holes.is_empty() { 0 } else { heights.iter().filter(is_hole).count() };
    if count >= FEWEST_HOLES.max(heights.len() / HOLE_SHARE) && count < heights.len() { holes } else { Vec::new() }
}
