//! Sizes the blocks of a model whose benches, rows or columns differ in thickness.
//!
//! Two neighbours touch if their thicknesses add up to twice the distance between their centres. That leaves one
//! thickness free along each axis, which a run of equal benches settles.

use glam::Vec3;

use super::points::Points;
use super::ruler::{MOST_STRAYS, without_strays};
use crate::import::text::roundest;
use crate::parallel;

/// Values that differ by less than this share of the widest gap are in one plane.
const SAME_PLANE: f64 = 0.004;
/// Lengths that differ by less than this share of the narrowest gap are equal.
const TOLERANCE: f64 = 0.03;
/// With fewer rows to a plane than this, the planes may be chance.
const FEWEST_ROWS: usize = 4;
/// The rows fill at least one in so many of the cells that the planes make.
const SPARSEST: f64 = 64.0;
/// Outside runs of equal ones, a bench is at most so many times as thick as its neighbour.
const STEEPEST: f64 = 3.1;
/// The most planes along an axis.
const MOST_PLANES: usize = 4096;

/// The planes of centres across one axis.
struct Planes {
    places: Vec<f64>,
    /// The widest that the centres of one plane are spread.
    scatter: f64,
}

/// The size of each row's block, if some axis has planes of unequal thickness.
pub(super) fn find(points: &Points) -> Option<Vec<Vec3>> {
    let sorted = [0, 1, 2].map(|axis| {
        let mut values: Vec<f64> = points.sample().map(|(_, place)| place[axis]).collect();
        values.sort_unstable_by(f64::total_cmp);
        values
    });
    let widest = sorted.iter().flat_map(|values| values.windows(2)).map(|pair| pair[1] - pair[0]).reduce(f64::max)?;
    let same = SAME_PLANE * widest;
    let planes = [Planes::of(&sorted[0], same)?, Planes::of(&sorted[1], same)?, Planes::of(&sorted[2], same)?];
    if planes.iter().map(|planes| planes.places.len() as f64).product::<f64>() > SPARSEST * points.count() as f64 {
        return None;
    }
    let uneven = [0, 1, 2].map(|axis| planes[axis].uneven_thicknesses().filter(|_| is_stacked(points, &planes, axis)));
    if uneven.iter().all(Option::is_none) {
        return None;
    }
    let least = planes.iter().filter_map(Planes::narrowest_gap).reduce(f64::min)?;
    let thicknesses = |axis: usize| {
        let even = || {
            planes[axis]
                .is_even()
                .then(|| vec![planes[axis].narrowest_gap().unwrap_or(least); planes[axis].places.len()])
        };
        let exact = |thickness: f64| roundest(thickness, 2.0 * planes[axis].scatter + 1e-7 * thickness) as f32;
        Some(uneven[axis].clone().or_else(even)?.into_iter().map(exact).collect::<Vec<f32>>())
    };
    let thicknesses = [thicknesses(0)?, thicknesses(1)?, thicknesses(2)?];

    let is_between = |row: usize| {
        let place = points.get(row);
        (0..3).any(|axis| (planes[axis].places[planes[axis].nearest(place[axis])] - place[axis]).abs() > 2.0 * same)
    };
    let size = |row: usize| {
        let place = points.anywhere(row);
        Vec3::from([0, 1, 2].map(|axis| thicknesses[axis][planes[axis].nearest(place[axis])]))
    };
    (parallel::count(points.rows(), is_between) <= MOST_STRAYS).then(|| parallel::collect(points.rows(), size))
}

/// Whether blocks lie behind each other along `axis`, as in a block model and never in a terraced terrain.
fn is_stacked(points: &Points, planes: &[Planes; 3], axis: usize) -> bool {
    let axes = [(axis + 1) % 3, (axis + 2) % 3, axis];
    let mut cells: Vec<[usize; 3]> =
        points.sample().map(|(_, place)| axes.map(|axis| planes[axis].nearest(place[axis]))).collect();
    cells.sort_unstable();
    cells.dedup();
    let stacked = cells.windows(2).filter(|pair| pair[0][..2] == pair[1][..2]).count();
    stacked >= planes[axis].places.len() && points.count() >= FEWEST_ROWS * planes[axis].places.len()
}

impl Planes {
    fn of(sorted: &[f64], same: f64) -> Option<Self> {
        let sorted = without_strays(sorted, same);
        let planes = || sorted.chunk_by(|a, b| b - a <= same);
        let places: Vec<f64> = planes().map(|plane| plane[plane.len() / 2]).collect();
        let own = Self { places, scatter: planes().map(|plane| plane[plane.len() - 1] - plane[0]).reduce(f64::max)? };
        (own.places.len() <= MOST_PLANES
            && own.scatter <= same.min(TOLERANCE * own.narrowest_gap().unwrap_or(f64::INFINITY)))
        .then_some(own)
    }

    fn nearest(&self, value: f64) -> usize {
        let above = self.places.partition_point(|&place| place < value).min(self.places.len() - 1);
        let below = above.saturating_sub(1);
        if value - self.places[below] < self.places[above] - value { below } else { above }
    }

    fn gaps(&self) -> impl Iterator<Item = f64> {
        self.places.windows(2).map(|pair| pair[1] - pair[0])
    }

    fn narrowest_gap(&self) -> Option<f64> {
        self.gaps().reduce(f64::min)
    }

    /// Whether these could be equal planes, of which some are empty.
    fn is_even(&self) -> bool {
        let narrowest = self.narrowest_gap().unwrap_or(1.0);
        self.gaps().map(|gap| gap / narrowest).all(|steps| (steps - steps.round()).abs() <= TOLERANCE * steps.min(3.0))
    }

    /// The thicknesses with which all planes touch, if there are any and they differ.
    fn uneven_thicknesses(&self) -> Option<Vec<f64>> {
        let narrowest = self.narrowest_gap()?;
        let slack = (TOLERANCE * narrowest).min(4.0 * self.scatter + 2e-3 * narrowest);
        if self.gaps().all(|gap| gap - narrowest <= TOLERANCE * narrowest) {
            return None;
        }
        let from_first = |first: f64| {
            let next = |thickness: &mut f64, gap: f64| {
                *thickness = 2.0 * gap - *thickness;
                Some(*thickness)
            };
            [first].into_iter().chain(self.gaps().scan(first, next)).collect::<Vec<f64>>()
        };
        // For each two neighbours, the first thickness that makes them equal.
        let signs = [1.0, -1.0].into_iter().cycle();
        let firsts: Vec<f64> =
            self.gaps().zip(from_first(0.0)).zip(signs).map(|((gap, own), sign)| (gap - own) * sign).collect();
        let agreeing = |first: f64| firsts.iter().filter(|other| (*other - first).abs() <= slack).count();
        let is_possible = |first: &f64| from_first(*first).iter().all(|&thickness| thickness > slack);
        let commonest = firsts
            .iter()
            .map(|&first| (agreeing(first), first))
            .filter(|(count, first)| *count > 1 && is_possible(first));
        let smoothest = Some(firsts.iter().sum::<f64>() / firsts.len() as f64).filter(is_possible);
        let thicknesses = from_first(commonest.max_by_key(|(count, _)| *count).map(|(_, first)| first).or(smoothest)?);
        // Where empty planes could explain the gaps as well, only runs of equal benches tell that they do not.
        let has_runs = thicknesses.chunk_by(|a, b| (a - b).abs() <= 2.0 * slack).all(|run| run.len() > 1);
        let is_gradual = thicknesses.windows(2).all(|pair| pair[0].max(pair[1]) <= STEEPEST * pair[0].min(pair[1]));
        (has_runs || (is_gradual && !self.is_even())).then_some(thicknesses)
    }
}
