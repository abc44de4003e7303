//! Centres as evidence: without the gaps, and without the few rows that lie far from the rest.

use std::sync::{Arc, OnceLock};

use glam::{DMat3, DVec3};

use super::turn::Turn;
use crate::import::columns::numbers::View;
use crate::scene::{Bounds, Centers, bulk};

/// How many rows propose what all rows must then confirm.
pub(super) const SAMPLED_ROWS: usize = 1 << 15;
/// On a regular surface the fourth neighbour is as near as the first, and on a random one it is about as far as
/// cubes must be wide to close the gaps.
pub(super) const COVERING_RANK: usize = 4;

/// Some rows from all over a list, and a run from its start, in which neighbours are likely.
pub(super) fn sample_rows(rows: usize) -> impl Iterator<Item = usize> {
    let run = rows.min(SAMPLED_ROWS / 2);
    (0..run).chain((run..rows).step_by((rows / (SAMPLED_ROWS / 2)) | 1))
}

/// Sorts `places`, and leaves one of each.
pub(super) fn dedup(places: &mut Vec<DVec3>) {
    places.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)).then(a.z.total_cmp(&b.z)));
    places.dedup();
}

/// The centres of a list, along the world's axes or a model's own.
#[derive(Clone)]
pub(in crate::import::columns) struct Points<'a> {
    axes: [View<'a>; 3],
    rows: usize,
    /// About how many rows are in the bulk.
    count: usize,
    /// Only what lies in it is evidence.
    bulk: Bounds,
    /// One centre of the bulk, which is the origin of a model's own axes.
    anchor: DVec3,
    to_own_axes: Option<DMat3>,
    /// Whether what the sample shows needs no confirming.
    pub(super) trusts_sample: bool,
    /// The median distances to the nearest few neighbours, once they have been asked for.
    pub(super) spacing: Arc<OnceLock<[f64; COVERING_RANK]>>,
}

impl<'a> Points<'a> {
    pub fn new(centers: &'a Centers) -> Self {
        let points = Self {
            axes: centers.axes().each_ref().map(View::of),
            rows: centers.len(),
            count: 0,
            bulk: bulk::around(bulk::core(centers), 1.0),
            anchor: DVec3::ZERO,
            to_own_axes: None,
            trusts_sample: false,
            spacing: Arc::default(),
        };
        let share = points.sample().count() as f64 / sample_rows(points.rows).count() as f64;
        let anchor = (0..points.rows).find_map(|row| points.in_bulk(row)).unwrap_or_default();
        Self { count: (share * points.rows as f64).round() as usize, anchor, ..points }
    }

    /// The same along the axes of a model with this `turn`.
    pub(super) fn turned(&self, turn: Turn) -> Self {
        Self { to_own_axes: (turn != Turn::NONE).then(|| DMat3::from_quat(turn.rotation().inverse())), ..self.clone() }
    }

    /// The same, to be judged by their sample alone.
    pub(super) fn glanced(&self) -> Self {
        Self { trusts_sample: true, ..self.clone() }
    }

    /// The number of rows, gaps and far ones included.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// About how many rows are evidence.
    pub(super) fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn in_world(&self, row: usize) -> DVec3 {
        DVec3::new(self.axes[0].get(row), self.axes[1].get(row), self.axes[2].get(row))
    }

    #[inline(always)]
    fn along_axes(&self, place: DVec3) -> DVec3 {
        self.to_own_axes.map_or(place, |turn| turn * (place - self.anchor))
    }

    /// A row's centre, however far it is. That of a gap is not finite.
    #[inline(always)]
    pub fn anywhere(&self, row: usize) -> DVec3 {
        self.along_axes(self.in_world(row))
    }

    #[inline(always)]
    pub(super) fn in_bulk(&self, row: usize) -> Option<DVec3> {
        Some(self.in_world(row)).filter(|&place| self.bulk.contains(place)).map(|place| self.along_axes(place))
    }

    /// A row's centre if it is in the bulk, or else another that is. A repeat changes no grid.
    #[inline(always)]
    pub(super) fn get(&self, row: usize) -> DVec3 {
        self.in_bulk(row).unwrap_or_else(|| self.along_axes(self.anchor))
    }

    /// One coordinate of a row, however far it is.
    #[inline(always)]
    pub(super) fn coordinate(&self, row: usize, axis: usize) -> f64 {
        if self.to_own_axes.is_none() { self.axes[axis].get(row) } else { self.anywhere(row)[axis] }
    }

    /// The [sampled rows](sample_rows) of the bulk, with their centres.
    pub fn sample(&self) -> impl Iterator<Item = (usize, DVec3)> {
        sample_rows(self.rows).filter_map(|row| Some((row, self.in_bulk(row)?)))
    }

    /// The extent of the sample.
    pub(super) fn bounds(&self) -> Bounds {
        self.sample().map(|(_, place)| place).collect()
    }
}
