//! Fits a turned grid to places that are rounded too coarsely to follow a row by, such as 10 m blocks in whole metres.
//!
//! The mean way between neighbours gives a first grid. It then grows outward from one place: each further place takes
//! the nearest cell, and least squares over all so far predict the next.

use glam::{DMat2, DMat3, DVec2, DVec3, Vec2Swizzles, Vec3Swizzles};

use crate::import::text::roundest;

/// How far a place may be from the centre of its cell, in steps.
const TOLERANCE: f64 = 0.2;
/// With fewer places than this, so loose a fit may be chance.
const FEWEST_PLACES: usize = 24;
/// How many places measure the way to their neighbours.
const PROBES: usize = 64;
/// Ways between neighbours that differ by less than this share of the shortest are the same way.
const SAME_WAY: f64 = 0.4;

/// A grid seen from above.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice {
    origin: DVec2,
    /// The way to the next cell along each of its axes.
    axes: DMat2,
}

impl Lattice {
    /// The lattice that holds all `places`, among which `from` has its nearest neighbour about `way` off.
    pub fn fit(places: &[DVec2], from: DVec2, way: DVec2) -> Option<Self> {
        if places.len() < FEWEST_PLACES {
            return None;
        }
        let probes = || places.iter().step_by(places.len().div_ceil(PROBES));
        let ways = || probes().flat_map(|&probe| places.iter().map(move |&place| place - probe));
        let reach = SAME_WAY * way.length();
        let mean_near = |rough: DVec2| {
            let near = ways().filter(|way| way.distance_squared(rough) < reach * reach);
            let sum: DVec3 = near.map(|way| way.extend(1.0)).sum();
            (sum.z > 0.0).then(|| sum.xy() / sum.z)
        };
        let first = mean_near(mean_near(way)?)?;
        let along = first.normalize();
        let is_across = |way: &DVec2| along.dot(*way).abs() < reach && along.perp_dot(*way) > reach;
        let shortest_across = ways().filter(is_across).map(|way| along.perp_dot(way)).reduce(f64::min)?;
        let second = mean_near(mean_near(along.perp() * shortest_across)?)?;
        Self { origin: from, axes: DMat2::from_cols(first, second) }.grown_over(places)
    }

    fn grown_over(mut self, places: &[DVec2]) -> Option<Self> {
        /// The first axes are means of many ways, so they count for more than one place.
        const HEAD_START: f64 = 16.0;
        let from = self.origin;
        let mut outward = places.to_vec();
        outward.sort_unstable_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)));
        // The normal equations of `place - from = axes · cell + shift`, for X and for Y.
        let mut products = DMat3::from_diagonal(DVec3::new(HEAD_START, HEAD_START, 0.0));
        let mut sums = [0, 1].map(|axis| self.axes.row(axis).extend(0.0) * HEAD_START);
        for place in outward {
            let cell = self.cell_of(place).round().extend(1.0);
            products += DMat3::from_cols(cell * cell.x, cell * cell.y, cell);
            sums = [0, 1].map(|axis| sums[axis] + cell * (place - from)[axis]);
            let inverse = products.inverse();
            let [x, y] = sums.map(|sum| inverse * sum);
            self = Self { origin: from + DVec2::new(x.z, y.z), axes: DMat2::from_cols(x.xy(), y.xy()).transpose() };
        }
        let is_square = self.axes.x_axis.normalize().dot(self.axes.y_axis.normalize()).abs() < 0.03;
        (is_square && places.iter().all(|&place| self.holds(place))).then_some(self)
    }

    fn cell_of(&self, place: DVec2) -> DVec2 {
        self.axes.inverse() * (place - self.origin)
    }

    /// Whether `place` is the centre of a cell.
    pub fn holds(&self, place: DVec2) -> bool {
        let cell = self.cell_of(place);
        cell.abs_diff_eq(cell.round(), TOLERANCE)
    }

    /// The roundest steps and turn that `places` allow, and how many cells they span. The turn is from -45° to 45°,
    /// and there is none if the rounding could explain it.
    pub fn measure(&self, places: &[DVec2]) -> Option<(DVec2, f64, DVec2)> {
        let cells = || places.iter().map(|&place| self.cell_of(place));
        let span = (cells().reduce(DVec2::max)? - cells().reduce(DVec2::min)?).round();
        let scatter = cells().map(|cell| (self.axes * (cell - cell.round())).length()).fold(0.0, f64::max);
        let steps = DVec2::new(self.axes.x_axis.length(), self.axes.y_axis.length());
        let lengths = steps * span;
        // The longer side tells the direction better.
        let along =
            self.axes.x_axis / steps.x * lengths.x.powi(2) - self.axes.y_axis.perp() / steps.y * lengths.y.powi(2);
        let (degrees, doubt) =
            (along.to_angle().to_degrees(), (scatter / lengths.max_element()).to_degrees().max(1e-6));
        let quarters = ((degrees - 45.0 - doubt) / 90.0).ceil();
        let degrees = degrees - 90.0 * quarters;
        let step = |axis: usize| roundest(steps[axis], scatter / span[axis] + 1e-9 * steps[axis]);
        let in_order = |pair: DVec2| if quarters % 2.0 == 0.0 { pair } else { pair.yx() };
        (degrees.abs() > 2.0 * doubt && span.min_element() > 0.0)
            .then(|| (in_order(DVec2::new(step(0), step(1))), roundest(degrees, 0.5 * doubt), in_order(span + 1.0)))
    }
}
