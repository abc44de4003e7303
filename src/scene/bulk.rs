//! Where nearly all of some centres lie, so that a few far ones spoil neither a size nor a framing.

use glam::DVec3;

use super::{Bounds, Centers};

/// How many centres are looked at.
pub(crate) const SAMPLED: usize = 1 << 14;
/// Among fewer distinct places than this, none is far from the rest.
const FEWEST_PLACES: usize = 8;
/// One in so many places, at each end of each axis, may be far from the rest.
const FAR_SHARE: usize = 50;
/// A small model may have so many all the same.
const FEW_FAR: usize = 3;
/// A centre is far if it is so many times the core's width away from it.
const FAR_WIDTHS: f64 = 5.0;

/// `count` of so many `rows`, or all if they are no more. Steps of the golden ratio spread them evenly, in step with no
/// pattern such as the rows of a grid.
pub(crate) fn spread(rows: usize, count: usize) -> impl Iterator<Item = usize> {
    let row = move |index: usize| ((index as f64 * 0.618_033_988_749_895).fract() * rows as f64) as usize;
    (0..count.min(rows)).map(move |index| if count < rows { row(index) } else { index })
}

/// The extent of all distinct centres but the outermost few. There is none if they are too few to tell.
pub(crate) fn core(centers: &Centers) -> Option<Bounds> {
    let rows = (0..centers.len()).step_by((centers.len() / SAMPLED) | 1);
    let mut places: Vec<DVec3> = rows.map(|row| centers.get(row)).filter(|place| place.is_finite()).collect();
    // Rows that were never filled in may be many, but they are all in one place.
    places.sort_unstable_by_key(|place| place.to_array().map(f64::to_bits));
    places.dedup();
    if places.len() < FEWEST_PLACES {
        return None;
    }
    let cut = (places.len() / FAR_SHARE).max((places.len() / FEWEST_PLACES).min(FEW_FAR));
    let [min, max] = [cut, places.len() - 1 - cut].map(|rank| {
        [0, 1, 2].map(|axis| places.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis])
    });
    Some(Bounds::new(min, max)).filter(|core| core.size().max_element() > 0.0)
}

/// `core` with a margin of so many times its greatest width. With no core, that is all finite space.
pub(crate) fn around(core: Option<Bounds>, widths: f64) -> Bounds {
    core.map_or(Bounds::new(DVec3::MIN, DVec3::MAX), |core| {
        core.grown(DVec3::splat(widths * core.size().max_element()))
    })
}

/// The box beyond which a centre is far from the rest.
pub(crate) fn reach(centers: &Centers) -> Bounds {
    around(core(centers), FAR_WIDTHS)
}
