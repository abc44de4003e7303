//! How far apart scattered points are.

use std::ops::Range;

use glam::DVec3;

use super::points::Points;
use crate::parallel;
use crate::scene::Bounds;

/// How many points measure the distance to their neighbours.
const PROBES: usize = 201;
/// How many points give each probe a first bound on that distance.
const BOUNDING_POINTS: usize = 1 << 15;
/// On a regular surface the fourth neighbour is as near as the first, and on a random one it is about as far as
/// cubes must be wide to close the gaps.
const COVERING_RANK: usize = 4;
/// With fewer points than this, the fourth neighbour is on the other side of the scene.
const FEW_POINTS: usize = 32;
const SLICES: usize = 1 << 12;
const TASKS: usize = 64;

/// The edge of cubes that show these points as the surface, line or volume that they sample.
pub(in crate::import::columns) fn box_edge(points: &Points) -> f64 {
    let rank = if points.count() < FEW_POINTS { 1 } else { COVERING_RANK };
    Some(median_distance(points, DVec3::ONE, rank)).filter(|edge| edge.is_normal()).unwrap_or(1.0)
}

/// The least few distinct squared distances from one probe, rising.
#[derive(Clone, Copy)]
struct Nearest([f64; COVERING_RANK], [DVec3; COVERING_RANK]);

impl Nearest {
    const NONE: Self = Self([f64::INFINITY; COVERING_RANK], [DVec3::NAN; COVERING_RANK]);

    /// Takes in a neighbour at `offset`. Repeats of a point count once, and those of the probe not at all.
    #[inline(always)]
    fn add(&mut self, offset: DVec3) {
        let squared = offset.length_squared();
        if squared < self.0[COVERING_RANK - 1] {
            self.insert(offset, squared);
        }
    }

    #[cold]
    fn insert(&mut self, offset: DVec3, squared: f64) {
        if squared > 0.0 && !self.1.contains(&offset) {
            let place = self.0.partition_point(|&nearer| nearer <= squared);
            self.0[place..].rotate_right(1);
            self.1[place..].rotate_right(1);
            self.0[place] = squared;
            self.1[place] = offset;
        }
    }
}

/// The median distance from a point to its `rank`-th nearest neighbour, measured in `unit`s on each axis.
pub(super) fn median_distance(points: &Points, unit: DVec3, rank: usize) -> f64 {
    let point = |row: usize| Some(points.in_bulk(row)? / unit);
    // The golden ratio spreads the rows evenly, in step with no pattern of the file's.
    let spread = |count: usize| {
        let row = move |index: usize| ((index as f64 * 0.618_033_988_749_895).fract() * points.rows() as f64) as usize;
        (0..count.min(points.rows())).map(move |index| if count < points.rows() { row(index) } else { index })
    };
    let mut probes: Vec<DVec3> = spread(PROBES).filter_map(point).collect();
    let axis = probes.iter().copied().collect::<Bounds>().size().max_position();
    probes.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
    let median = |nearest: Vec<Nearest>| {
        let mut distances: Vec<f64> = nearest.iter().map(|nearest| nearest.0[rank - 1].sqrt()).collect();
        distances.sort_unstable_by(f64::total_cmp);
        distances.get(distances.len().saturating_sub(1) / 2).copied().unwrap_or(f64::INFINITY)
    };

    let some: Vec<DVec3> = spread(BOUNDING_POINTS).filter_map(point).collect();
    let among_some = |probe: &DVec3| {
        let mut nearest = Nearest::NONE;
        some.iter().for_each(|point| nearest.add(point - probe));
        nearest
    };
    let bound = median(parallel::each(&probes, among_some));
    if points.rows() <= BOUNDING_POINTS {
        return bound;
    }

    // The median among all points is no greater, so each point need only meet the probes within that bound.
    // A table of even slices along the axis says which those may be.
    let start = probes.first().map_or(0.0, |probe| probe[axis]);
    let scale = SLICES as f64 / probes.last().map_or(0.0, |probe| probe[axis] - start);
    let slice_of = |place: f64| (((place - start) * scale) as i32).clamp(0, SLICES as i32 - 1) as usize;
    let mut near = vec![[usize::MAX, 0]; SLICES];
    for (number, probe) in probes.iter().enumerate() {
        let slices = if bound.is_finite() {
            slice_of(probe[axis] - bound)..slice_of(probe[axis] + bound) + 1
        } else {
            0..SLICES
        };
        near[slices].iter_mut().for_each(|ends| *ends = [ends[0].min(number), number + 1]);
    }
    let meet = |rows: Range<usize>| {
        let mut nearest = vec![Nearest::NONE; probes.len()];
        for point in rows.filter_map(point) {
            let [first, end] = near[slice_of(point.to_array()[axis])];
            (first..end).for_each(|probe| nearest[probe].add(point - probes[probe]));
        }
        nearest
    };
    let merge = |mut all: Vec<Nearest>, more: Vec<Nearest>| {
        all.iter_mut().zip(more).for_each(|(all, more)| more.1.into_iter().for_each(|offset| all.add(offset)));
        all
    };
    let parts = parallel::runs(points.rows(), points.rows().div_ceil(TASKS), meet);
    median(parts.into_iter().reduce(merge).unwrap_or_default()).min(bound)
}
