//! How far apart scattered points are.

use std::ops::Range;

use glam::DVec3;

use super::points::{COVERING_RANK, Points};
use crate::parallel;
use crate::scene::round::nearest_integer;
use crate::scene::{Bounds, bulk};

/// How many points measure the distance to their neighbours.
const PROBES: usize = 201;
/// How many points give each probe a first bound on that distance.
const BOUNDING_POINTS: usize = 1 << 15;
/// With fewer points than this, the fourth neighbour is on the other side of the scene.
const FEW_POINTS: usize = 32;
const SLICES: usize = 1 << 8;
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
    // Turning the points, or scaling all axes alike, needs no new search.
    if unit == DVec3::splat(unit.x) {
        return points.spacing.get_or_init(|| median_distances(points, DVec3::ONE))[rank - 1] / unit.x;
    }
    median_distances(points, unit.recip())[rank - 1]
}

/// The same for every rank, with each axis multiplied by its `scale`.
fn median_distances(points: &Points, scale: DVec3) -> [f64; COVERING_RANK] {
    let point = |row: usize| Some(points.in_bulk(row)? * scale);
    let some = |count: usize| Vec::from_iter(bulk::spread(points.rows(), count).filter_map(point));
    let probes = some(PROBES);
    let medians = |nearest: &[Nearest]| -> [f64; COVERING_RANK] {
        std::array::from_fn(|rank| {
            let mut distances: Vec<f64> = nearest.iter().map(|nearest| nearest.0[rank].sqrt()).collect();
            distances.sort_unstable_by(f64::total_cmp);
            distances.get(distances.len().saturating_sub(1) / 2).copied().unwrap_or(f64::INFINITY)
        })
    };

    let some = some(BOUNDING_POINTS);
    let among_some = |probe: &DVec3| {
        let mut nearest = Nearest::NONE;
        some.iter().for_each(|point| nearest.add(point - probe));
        nearest
    };
    let mut nearest = parallel::each(&probes, among_some);
    if points.rows() <= BOUNDING_POINTS {
        return medians(&nearest);
    }

    // The median among all points is no greater, so each point need only meet the probes within that bound.
    let near = NearProbes::new(&probes, medians(&nearest)[COVERING_RANK - 1]);
    let meet = |rows: Range<usize>| {
        let mut nearest = nearest.clone();
        for row in rows {
            if near.may_meet(|axis| points.coordinate(row, axis) * scale.as_ref()[axis])
                && let Some(point) = point(row)
            {
                near.visit(point, |probe| nearest[probe].add(point - probes[probe]));
            }
        }
        nearest
    };
    for part in parallel::runs(points.rows(), points.rows().div_ceil(TASKS), meet) {
        nearest.iter_mut().zip(part).for_each(|(all, more)| more.1.into_iter().for_each(|offset| all.add(offset)));
    }
    medians(&nearest)
}

/// For even slices along each axis, a bit for each probe that is within some distance of the slice.
struct NearProbes {
    start: DVec3,
    scale: DVec3,
    masks: Vec<[[u64; PROBES.div_ceil(64)]; 3]>,
    /// The two axes along which the probes spread most, and for each pair of their slices whether any probe is near.
    widest: [usize; 2],
    is_near: Vec<[bool; SLICES]>,
}

impl NearProbes {
    fn new(probes: &[DVec3], distance: f64) -> Self {
        let bounds: Bounds = probes.iter().copied().collect();
        let scale = (SLICES as f64 / bounds.size()).min(DVec3::MAX);
        let [across, along] = [1, 2].map(|step| (bounds.size().min_position() + step) % 3);
        let mut near = Self {
            start: bounds.min,
            scale,
            masks: vec![Default::default(); SLICES],
            widest: [across, along],
            is_near: vec![[false; SLICES]; SLICES],
        };
        for (number, probe) in probes.iter().enumerate() {
            let [first, last] = [probe - distance, probe + distance].map(|place| near.slices_of(place));
            for axis in 0..3 {
                let masks = &mut near.masks[first[axis]..=last[axis]];
                masks.iter_mut().for_each(|masks| masks[axis][number / 64] |= 1 << (number % 64));
            }
            for row in &mut near.is_near[first[across]..=last[across]] {
                row[first[along]..=last[along]].fill(true);
            }
        }
        near
    }

    #[inline(always)]
    fn slice_of(&self, coordinate: f64, axis: usize) -> usize {
        const LAST: f64 = (SLICES - 1) as f64;
        let slice = (coordinate - self.start.as_ref()[axis]) * self.scale.as_ref()[axis];
        let slice = if slice > 0.0 { slice } else { 0.0 };
        nearest_integer(if slice < LAST { slice } else { LAST }) as usize % SLICES
    }

    fn slices_of(&self, place: DVec3) -> [usize; 3] {
        [0, 1, 2].map(|axis| self.slice_of(place[axis], axis))
    }

    /// Whether the point with this `coordinate` on each axis may be near any probe. Few are.
    #[inline(always)]
    fn may_meet(&self, coordinate: impl Fn(usize) -> f64) -> bool {
        let [across, along] = self.widest;
        self.is_near[self.slice_of(coordinate(across), across)][self.slice_of(coordinate(along), along)]
    }

    /// Calls `meet` with each probe that `point` may be near.
    #[inline(always)]
    fn visit(&self, point: DVec3, mut meet: impl FnMut(usize)) {
        let [x, y, z] = self.slices_of(point);
        for word in 0..PROBES.div_ceil(64) {
            let mut mask = self.masks[x][0][word] & self.masks[y][1][word] & self.masks[z][2][word];
            while mask != 0 {
                meet(64 * word + mask.trailing_zeros() as usize);
                mask &= mask - 1;
            }
        }
    }
}
