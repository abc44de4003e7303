//! Finds the axes of a grid that is turned any way, as those of dipping and plunging models are.
//!
//! The shortest way between neighbours is one axis, and the shortest at right angles to it is another. A [`Lattice`]
//! that grows from there measures them over the whole model.

use glam::{DMat3, DQuat, DVec3, Vec3};

use super::lattice::Lattice;
use super::points::{Points, SAMPLED_ROWS, dedup};
use super::turn::Turn;
use crate::import::text::roundest;
use crate::parallel;
use crate::scene::{Bounds, PerBox};

/// With fewer distinct places than this, some turned grid fits by chance.
const FEWEST_PLACES: usize = 8;
/// With fewer than this, so may one that they miss by more than the share [`CLOSE`] of a step.
const FEW_PLACES: usize = 24;
const CLOSE: f64 = 0.01;
/// How many places around one show the ways between neighbours.
const PATCH: usize = 1000;
/// How many of those measure the way to all the others.
const PROBES: usize = 40;
/// Ways that differ by less than this share of the shortest are the same way.
const SAME_WAY: f64 = 0.3;
/// Sub-blocks lie between the cells of their parents, so only one place in so many need be on the lattice.
const LEAST_SHARE: usize = 4;
/// How far a step may be from a whole number of box sizes, in sizes.
const TOLERANCE: f64 = 0.05;

/// The axes of a model.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub turn: Turn,
    /// The steps along them, if all places are the cells of one grid.
    pub steps: Option<DVec3>,
}

/// The size among the sample that tells the axes apart best: of the common ones, that with the most unequal edges.
fn telling_size(points: &Points, sizes: &PerBox<Vec3>) -> Option<Vec3> {
    /// A size is common if so many boxes have it, and one in so many.
    const COMMON: usize = 12;
    let mut all: Vec<[u32; 3]> = points.sample().map(|(row, _)| sizes.get(row).to_array().map(f32::to_bits)).collect();
    all.sort_unstable();
    let rank = |run: &&[[u32; 3]]| {
        let [x, y, z] = run[0];
        let is_common = run.len() >= COMMON.max(all.len() / (4 * COMMON));
        (is_common.then(|| u8::from(x != y) + u8::from(y != z) + u8::from(x != z)), run.len())
    };
    Some(all.chunk_by(PartialEq::eq).max_by_key(rank)?[0].map(f32::from_bits).into())
}

/// Whether the boxes of a common size are several cells of one grid along the axes of `points`.
pub(super) fn fills_grid(points: &Points, sizes: &PerBox<Vec3>) -> bool {
    let Some(size) = telling_size(points, sizes) else { return false };
    let cells = points.sample().filter(|(row, _)| sizes.get(*row) == size).map(|(_, place)| place / size.as_dvec3());
    let cells: Vec<DVec3> = cells.collect();
    cells.len() > 1 && cells.iter().map(|cell| cell - cells[0]).all(|way| way.abs_diff_eq(way.round(), TOLERANCE))
}

/// The turned frame in which the centres lie on a grid, and that boxes of these `sizes` fill.
pub(super) fn find(points: &Points, sizes: Option<&PerBox<Vec3>>) -> Option<Frame> {
    let size = sizes.and_then(|sizes| telling_size(points, sizes));
    let place = |row: usize| points.in_bulk(row).filter(|_| sizes.map(|sizes| sizes.get(row)) == size);
    let mut places: Vec<DVec3> =
        (0..points.rows()).step_by((points.rows() / SAMPLED_ROWS) | 1).filter_map(place).collect();
    let patch = patch(&places, points, place)?;
    let first = first_lattice(&patch)?;
    places.extend(patch);
    dedup(&mut places);
    let lattice = first.grown_over(&places);
    let held: Vec<DVec3> = places.iter().copied().filter(|&place| lattice.holds(place)).collect();
    if held.len() < FEWEST_PLACES.max(places.len() / LEAST_SHARE) || !lattice.is_square() {
        return None;
    }
    let frame = measure(&lattice.polished(&held), &held, size.map(Vec3::as_dvec3))?;
    let is_regular = held.len() == places.len();
    (frame.turn != Turn::NONE).then_some(Frame { steps: frame.steps.filter(|_| is_regular), ..frame })
}

/// The places nearest to one of `some`, which are from all over the `points`.
fn patch(some: &[DVec3], points: &Points, place: impl Fn(usize) -> Option<DVec3> + Sync + Send) -> Option<Vec<DVec3>> {
    let rows = points.rows();
    let middle = *some.get(some.len() / 2)?;
    let mut distances: Vec<f64> = some.iter().map(|place| place.distance_squared(middle)).collect();
    let rank = (PATCH / ((rows / SAMPLED_ROWS) | 1)).max(2).min(some.len() - 1);
    let reach = *distances.select_nth_unstable_by(rank, f64::total_cmp).1;
    // One coordinate rules out nearly every row.
    let axis = some.iter().copied().collect::<Bounds>().size().max_position();
    let level = parallel::filter(rows, |row| (points.coordinate(row, axis) - middle[axis]).powi(2) <= reach);
    let is_near = |place: &DVec3| place.distance_squared(middle) <= reach;
    let mut patch = parallel::flat_map(level.len(), |at| place(level[at]).filter(is_near));
    dedup(&mut patch);
    patch.sort_by(|a, b| a.distance_squared(middle).total_cmp(&b.distance_squared(middle)));
    patch.truncate(PATCH);
    (patch.len() >= FEWEST_PLACES).then_some(patch)
}

fn shortest(ways: impl Iterator<Item = DVec3>) -> Option<DVec3> {
    ways.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
}

/// A rough lattice from the ways between neighbours, unless those run along the world's axes.
fn first_lattice(patch: &[DVec3]) -> Option<Lattice> {
    let ways_from = |from: DVec3| patch.iter().map(move |&place| place - from).filter(|way| *way != DVec3::ZERO);
    let probes = || patch.iter().copied().step_by(patch.len().div_ceil(PROBES));
    let mut links: Vec<(DVec3, DVec3)> = probes().filter_map(|from| Some((from, shortest(ways_from(from))?))).collect();
    links.sort_by(|a, b| a.1.length().total_cmp(&b.1.length()));
    // The very shortest link is the one that rounding has changed the most.
    let &(origin, way) = links.get(links.len() / 8)?;
    let ways: Vec<DVec3> = probes().flat_map(ways_from).collect();
    let slack = SAME_WAY * way.length();
    let mean_near = |rough: DVec3| {
        let near: Vec<DVec3> = ways.iter().copied().filter(|way| way.distance_squared(rough) < slack * slack).collect();
        (!near.is_empty()).then(|| near.iter().sum::<DVec3>() / near.len() as f64)
    };
    let across = |axes: &[DVec3]| {
        let directions: Vec<DVec3> = axes.iter().map(|axis| axis.normalize()).collect();
        let is_across =
            |way: &DVec3| way.length() > 2.0 * slack && directions.iter().all(|axis| axis.dot(*way).abs() < slack);
        mean_near(mean_near(shortest(ways.iter().copied().filter(is_across))?)?)
    };
    let first = mean_near(mean_near(way)?)?;
    let second = across(&[first])?;
    if [first, second].iter().all(|axis| axis.normalize().abs().max_element() > 1.0 - 1e-12) {
        return None;
    }
    // A model of one layer has no third way.
    let third = across(&[first, second]).unwrap_or_else(|| first.cross(second).normalize() * first.length());
    Some(Lattice::new(origin, DMat3::from_cols(first, second, third)))
}

/// The frame of `lattice` that is nearest to upright, among those in which boxes of `size` fill it.
fn measure(lattice: &Lattice, places: &[DVec3], size: Option<DVec3>) -> Option<Frame> {
    let (span, scatter) = lattice.span_and_scatter(places)?;
    let lengths = DVec3::from([0, 1, 2].map(|axis| lattice.axes.col(axis).length()));
    if places.len() < FEW_PLACES && scatter > CLOSE * lengths.min_element() {
        return None;
    }
    let step = |axis: usize| roundest(lengths[axis], scatter / span[axis] + 1e-9 * lengths[axis]);
    let least = (0..3).filter(|&axis| span[axis] > 0.0).map(step).reduce(f64::min)?;
    let steps = [0, 1, 2].map(|axis| if span[axis] > 0.0 { step(axis) } else { least });

    // The longer a side, the better it tells its direction.
    let sides = lengths * span;
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| sides[b].total_cmp(&sides[a]));
    let mut directions = [DVec3::ZERO; 3];
    directions[order[0]] = lattice.axes.col(order[0]).normalize();
    directions[order[1]] = lattice.axes.col(order[1]).reject_from(directions[order[0]]).try_normalize()?;
    directions[order[2]] = directions[order[0]].cross(directions[order[1]]);
    let doubt = (scatter / sides[order[1]]).max(1e-8);

    // How many boxes a cell has room for, if it is a whole number along each axis.
    let room = |axes: [usize; 3]| {
        let Some(size) = size else { return Some(1) };
        let boxes =
            DVec3::from([0, 1, 2].map(|own| if span[axes[own]] > 0.0 { steps[axes[own]] / size[own] } else { 1.0 }));
        let fits = boxes.round().min_element() >= 1.0 && boxes.abs_diff_eq(boxes.round(), TOLERANCE);
        fits.then(|| boxes.round().element_product() as u64)
    };
    let basis = |[x, _, z]: [usize; 3]| {
        let x = directions[x] * directions[x].x.signum();
        let z = directions[z] * directions[z].z.signum();
        DMat3::from_cols(x, z.cross(x), z)
    };
    let uprightness = |axes: [usize; 3]| basis(axes).z_axis.z * 4.0 + basis(axes).x_axis.x;
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let fitting = orders.into_iter().filter_map(|axes| Some((room(axes)?, axes)));
    let (_, axes) = fitting.min_by(|a, b| a.0.cmp(&b.0).then(uprightness(b.1).total_cmp(&uprightness(a.1))))?;
    let basis = basis(axes);
    let about_z = basis.x_axis.truncate().to_angle();
    let turn = match basis.z_axis.truncate().length() {
        dip if dip > 2.0 * doubt => Turn::Free(DQuat::from_mat3(&basis).normalize()),
        _ if about_z.abs() <= 2.0 * doubt => Turn::NONE,
        _ => Turn::AboutZ(roundest(about_z.to_degrees(), 0.5 * doubt.to_degrees())),
    };
    Some(Frame { turn, steps: Some(axes.map(|axis| steps[axis]).into()) })
}
