//! Warnings of rows that are drawn as the file has them, and are likely to be slips.

use rayon::prelude::*;

use super::list::List;
use super::numbers::View;
use super::shape::Points;
use crate::import::Report;
use crate::import::text::{counted, figure, listed};
use crate::memory;
use crate::parallel;
use crate::scene::{Boxes, Centers, bulk};

/// The rows that lie many times the model's width away from it, unless as many lead up to them, as a scan's fringe does.
fn far_rows(centers: &Centers) -> Vec<usize> {
    /// Where the fringe begins, in widths of the model.
    const FRINGE: f64 = 2.0;
    let inner = bulk::around(bulk::core(centers), FRINGE);
    if inner.union(centers.bounds()) == inner {
        return Vec::new();
    }
    let axes = centers.axes().each_ref().map(View::of);
    let is_outside = |row: usize| !inner.contains(axes.map(|axis| axis.get(row)).into()) && !centers.is_gap(row);
    let mut rows = parallel::filter(centers.len(), is_outside);
    if !rows.is_empty() {
        let reach = bulk::reach(centers);
        let fringe = rows.extract_if(.., |row| reach.contains(centers.get(*row))).count();
        rows.truncate(if fringe < rows.len() { rows.len() } else { 0 });
    }
    rows
}

/// Names the rows that lie far from all others.
pub(super) fn warn_of_far_rows(boxes: &Boxes, list: &List, report: &mut Report) {
    /// How many of them are named.
    const NAMED: usize = 3;
    let far = far_rows(&boxes.centers);
    if far.is_empty() {
        return;
    }
    let named =
        |&row: &usize| format!("{} ({})", list.place(row), listed(boxes.centers.get(row).to_array().map(figure)));
    let more = if far.len() > NAMED { " and others" } else { "" };
    let rows = counted(far.len() as u64, "row lies", "rows lie");
    report.warn(format!("{rows} far from the rest: {}{more}", listed(far.iter().take(NAMED).map(named))));
}

/// Counts the boxes that others of the same place and shape hide for good.
pub(super) fn warn_of_coincident(boxes: &Boxes, list: &List, report: &mut Report) {
    let shape = |row: usize| {
        let center = (boxes.centers.get(row) + 0.0).to_array().map(f64::to_bits);
        (
            center,
            boxes.sizes.get(row).to_array().map(f32::to_bits),
            boxes.rotations.get(row).to_array().map(f32::to_bits),
        )
    };
    // Each row that repeats an earlier one.
    let repeats = |mut rows: Vec<u32>| {
        rows.par_sort_unstable_by_key(|&row| (shape(row as usize), row));
        let pairs = rows.windows(2).map(|pair| [pair[0] as usize, pair[1] as usize]);
        pairs.filter(|&[a, b]| shape(a) == shape(b)).fold((0, [usize::MAX; 2]), |(count, first), pair| {
            (count + 1, if pair[1] < first[1] { pair } else { first })
        })
    };
    // Sorting all rows takes longer than reading them, so a sample must give cause first.
    let sample: Vec<u32> = Points::new(&boxes.centers).sample().map(|(row, _)| row as u32).collect();
    if repeats(sample).0 == 0 || memory::check((boxes.len() * size_of::<u32>()) as u64).is_err() {
        return;
    }
    let (count, [earlier, later]) =
        repeats((0..boxes.len() as u32).filter(|&row| !boxes.centers.is_gap(row as usize)).collect());
    report.warn(format!(
        "{} the position and size of another and cannot be seen, as {} has those of {}",
        counted(count, "box has", "boxes have"),
        list.place(later),
        list.place(earlier)
    ));
}
