//! A page's centres, measured from its origin.

use std::ops::Range;

use glam::{DVec3, Vec3};

use super::sort::Entry;
use crate::parallel;
use crate::render::projection::split;
use crate::scene::bulk::spread;
use crate::scene::{Bounds, Centers};

pub(super) struct Offsets<'a> {
    pub centers: &'a Centers,
    pub rows: Range<usize>,
    pub origin: DVec3,
    /// Holds all that are no gaps, in the layer's space.
    pub center_bounds: Bounds,
}

impl<'a> Offsets<'a> {
    pub fn new(centers: &'a Centers, rows: Range<usize>) -> Self {
        let center_bounds = centers.bounds_of(rows.clone());
        // Single-precision centres are exact as they are. So are a grid's, measured from a round number.
        let origin =
            if centers.is_single() { DVec3::ZERO } else { middle_of(centers, rows.clone(), center_bounds).round() };
        Self { centers, rows, origin, center_bounds }
    }

    #[inline]
    fn get(&self, item: usize) -> DVec3 {
        self.centers.get(self.rows.start + item) - self.origin
    }

    /// An item's offset, as a rounded part and the rest.
    #[inline]
    pub fn parts(&self, item: usize) -> [Vec3; 2] {
        split(self.get(item))
    }

    /// Calls `visit` with the entries of some items, a run at a time.
    pub fn entries(&self, items: Range<usize>, visit: &mut dyn FnMut(&[Entry])) {
        let start = self.rows.start;
        let mut entries = Vec::new();
        self.centers.visit(start + items.start..start + items.end, &mut |first, run| {
            let entry = |(item, &center): (u32, &DVec3)| Entry { center: (center - self.origin).as_vec3(), item };
            let first = (first - start) as u32;
            entries.clear();
            entries.extend((first..first + run.len() as u32).zip(run).map(entry));
            visit(&entries);
        });
    }

    /// Fills `rounded` with the offsets of the items from `first` on. It reads none of them.
    pub fn write_rounded(&self, first: usize, rounded: &mut [Vec3]) {
        let rows = self.rows.start + first..self.rows.start + first + rounded.len();
        if let Some(bytes) = self.centers.singles(rows.clone()).filter(|_| self.origin == DVec3::ZERO) {
            return bytemuck::cast_slice_mut(rounded).copy_from_slice(bytes);
        }
        self.centers.visit(rows.clone(), &mut |row, run| {
            let places = rounded[row - rows.start..].iter_mut();
            places.zip(run).for_each(|(place, center)| *place = (center - self.origin).as_vec3());
        });
    }

    /// Whether any loses something in rounding.
    pub fn is_inexact(&self) -> bool {
        let has_residual = |item: usize| self.parts(item)[1].abs().cmpgt(Vec3::ZERO).any();
        !self.centers.is_single() && parallel::any(self.rows.len(), has_residual)
    }

    /// On each axis, the least distance between two coordinates of a sample. It is zero if they are all one.
    pub fn least_gaps(&self) -> DVec3 {
        const SAMPLES: usize = 1 << 14;
        let sample = spread(self.rows.len(), SAMPLES).map(|item| self.get(item));
        let sample: Vec<DVec3> = sample.filter(|center| center.is_finite()).collect();
        DVec3::from_array([0, 1, 2].map(|axis| {
            let values = sorted_along(&sample, axis);
            values.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0).reduce(f64::min).unwrap_or(0.0)
        }))
    }
}

fn sorted_along(points: &[DVec3], axis: usize) -> Vec<f64> {
    let mut values: Vec<f64> = points.iter().map(|point| point[axis]).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The middle of some centres, which lie in `bounds`. A few strays, such as one at zero among map coordinates, do not
/// count: measured from halfway to them, all others would lose their last bits.
fn middle_of(centers: &Centers, range: Range<usize>, bounds: Bounds) -> DVec3 {
    const SAMPLES: usize = 255;
    let sample = range.clone().step_by((range.len() / SAMPLES) | 1).map(|item| centers.get(item));
    let sample: Vec<DVec3> = sample.filter(|center| center.is_finite()).collect();
    let quartiles = |axis: usize| {
        let values = sorted_along(&sample, axis);
        [1, 2, 3].map(|quarter| values.get(values.len() * quarter / 4).copied().unwrap_or(bounds.center()[axis]))
    };
    let by_axis = [0, 1, 2].map(quartiles);
    let [low, median, high] = [0, 1, 2].map(|quarter| DVec3::from_array(by_axis.map(|axis| axis[quarter])));
    if median.distance(bounds.center()) > 16.0 * low.distance(high) { median } else { bounds.center() }
}
