//! Stretches of holes, each a box from where it starts to where it ends.

use glam::DVec3;

use super::collars::far_from;
use super::holes::{Holes, warn_of};
use super::table::Table;
use crate::import::columns::{Column, List};
use crate::import::shapes::{segments, show};
use crate::import::text::{figure, rounded};
use crate::import::{BoxSize, Fault, Format, Imported, ReadOptions, Report};
use crate::scene::{Bounds, Content};

/// A hole is drawn so many times thinner than all of them are wide.
const SLENDERNESS: f64 = 400.0;
/// Intervals that overlap by less than this share of their depth only meet, with their ends rounded.
const ROUNDING: f64 = 1e-6;

#[derive(Clone, Copy)]
struct Interval {
    hole: usize,
    from: f64,
    to: f64,
}

/// A box for each row of `table`. A row that cannot be placed is a gap, so that ids stay the numbers of the rows.
pub(super) fn of_table(
    name: String,
    mut table: Table,
    holes: &Holes,
    options: &ReadOptions,
) -> Result<Imported, Fault> {
    let mut report = std::mem::replace(&mut table.report, Report::new(Format::Drillholes));
    let columns = table.meanings.interval().ok_or_else(|| Fault::unsupported("has no columns of depths"))?;
    let tops = table.lengths(columns[0], holes.units.depth)?;
    let ends = table.lengths(columns[1], holes.units.depth)?;
    report.step(format!("intervals from {}", table.name));
    let mut wrong = Vec::new();
    let interval = |(row, hole): (usize, Option<usize>)| {
        let from = tops.get(row);
        let to = ends.get(row) + if table.meanings.has_lengths { from } else { 0.0 };
        let interval = Interval { hole: hole?, from, to };
        let is_right = (0.0..f64::INFINITY).contains(&(interval.to - interval.from));
        wrong.extend((!is_right).then(|| table.describe(row)));
        is_right.then_some(interval)
    };
    let intervals: Vec<Option<Interval>> =
        holes.of_rows(&table, &mut report).into_iter().enumerate().map(interval).collect();
    let phrases = [
        "interval lacks an end or runs backward, and is left out",
        "intervals lack an end or run backward, and are left out",
    ];
    warn_of(wrong, phrases, &mut report);
    warn_of_overlaps(&intervals, &table, &mut report);

    let mut is_used = vec![false; holes.holes.len()];
    intervals.iter().flatten().for_each(|interval| is_used[interval.hole] = true);
    let unused = holes.holes.iter().zip(is_used).filter(|(_, is_used)| !is_used).map(|(hole, _)| holes.name(hole.row));
    warn_of(
        unused.collect(),
        ["hole has no interval, and is not drawn", "holes have no interval, and are not drawn"],
        &mut report,
    );
    let dull = [table.meanings.hole, columns[0], columns[1]]
        .into_iter()
        .chain(table.meanings.grids.iter().flat_map(|grid| grid.columns()));
    into_layer(name, &intervals, table.list.columns, &dull.collect::<Vec<usize>>(), holes, options, report)
}

/// With no table of intervals, a box from each survey to the next, and on to the end of the hole.
pub(super) fn of_traces(name: String, holes: &Holes, options: &ReadOptions) -> Result<Imported, Fault> {
    let collars = &holes.collars;
    let lengths = collars.meanings.length.map(|column| collars.lengths(column, holes.units.depth)).transpose()?;
    let mut intervals = Vec::new();
    for (number, hole) in holes.holes.iter().enumerate() {
        let length = lengths.as_ref().map(|lengths| lengths.get(hole.row)).filter(|length| length.is_finite());
        let depths: Vec<f64> =
            hole.trace.depths().filter(|depth| length.is_none_or(|end| *depth < end)).chain(length).collect();
        let stretches = depths.windows(2).filter(|pair| pair[0] < pair[1]);
        intervals.extend(stretches.map(|pair| Interval { hole: number, from: pair[0], to: pair[1] }));
    }
    let columns = vec![
        collars.list.columns[collars.meanings.hole].gather(intervals.len(), |row| holes.holes[intervals[row].hole].row),
        Column::of_numbers("from", intervals.iter().map(|interval| interval.from).collect::<Vec<f64>>()),
        Column::of_numbers("to", intervals.iter().map(|interval| interval.to).collect::<Vec<f64>>()),
    ];
    let intervals: Vec<Option<Interval>> = intervals.into_iter().map(Some).collect();
    into_layer(name, &intervals, columns, &[0, 1, 2], holes, options, Report::new(Format::Drillholes))
}

/// Names the first overlap of each hole that has one.
fn warn_of_overlaps(intervals: &[Option<Interval>], table: &Table, report: &mut Report) {
    let mut sorted: Vec<(usize, Interval)> =
        intervals.iter().enumerate().filter_map(|(row, own)| Some((row, (*own)?))).collect();
    sorted.retain(|(_, interval)| interval.from < interval.to);
    sorted.sort_by(|(_, a), (_, b)| a.hole.cmp(&b.hole).then(a.from.total_cmp(&b.from)));
    let first_overlap = |hole: &[(usize, Interval)]| {
        let pair = hole.windows(2).find(|pair| pair[0].1.to - pair[1].1.from > ROUNDING * pair[0].1.to.abs())?;
        Some(format!("{} at {}", table.describe(pair[1].0), figure(pair[1].1.from)))
    };
    let holes = sorted.chunk_by(|(_, a), (_, b)| a.hole == b.hole).filter_map(first_overlap);
    warn_of(holes.collect(), ["hole has intervals that overlap", "holes have intervals that overlap"], report);
}

/// The `dull` ones of the `columns` tell which interval a row is. Those of the collars are added.
fn into_layer(
    name: String,
    intervals: &[Option<Interval>],
    mut columns: Vec<Column>,
    dull: &[usize],
    holes: &Holes,
    options: &ReadOptions,
    mut report: Report,
) -> Result<Imported, Fault> {
    let ends = |row: usize| {
        intervals[row]
            .map_or([DVec3::NAN; 2], |Interval { hole, from, to }| [from, to].map(|depth| holes.at(hole, depth)))
    };
    let long = intervals.iter().flatten().map(|interval| interval.to).fold(0.0, f64::max);
    let is_far = far_from(holes.holes.iter().map(|hole| hole.collar).collect(), long);
    let far: Vec<bool> = holes.holes.iter().map(|hole| is_far(hole.collar)).collect();
    let reach_of = |is_far: bool| {
        let is_own = |row: usize| intervals[row].is_some_and(|own| far[own.hole] == is_far);
        Bounds::union_of(0..intervals.len(), |row| {
            ends(row).into_iter().filter(|end| end.is_finite() && is_own(row)).collect()
        })
    };
    let reach = Some(reach_of(false)).filter(|bulk| !bulk.is_empty()).unwrap_or_else(|| reach_of(true));
    if reach.is_empty() {
        let fault = Fault::malformed("has no interval that can be placed");
        return Err(report
            .warnings
            .into_iter()
            .find(|own| own.contains("left out"))
            .into_iter()
            .fold(fault, Fault::help));
    }
    let named = holes.holes.iter().filter(|hole| is_far(hole.collar)).map(|hole| holes.collars.describe(hole.row));
    warn_of(named.collect(), ["collar lies far from the rest", "collars lie far from the rest"], &mut report);
    report.stretch = holes.stretch;
    let width = match options.box_size {
        Some(BoxSize::Fixed([width, ..])) => width,
        _ => rounded(reach.size().length() / SLENDERNESS, 1),
    };
    report.step(format!("{} wide", figure(width)));
    let mut boxes = segments(intervals.len(), width, ends)?;

    let own = columns.len();
    let collars = &holes.collars;
    let rows: Vec<u32> =
        intervals.iter().map(|own| own.map_or(u32::MAX, |own| holes.holes[own.hole].row as u32)).collect();
    let is_spent = |column: usize| column == collars.meanings.hole || collars.grid().columns().any(|own| own == column);
    let of_collars = collars.list.columns.iter().enumerate().filter(|(column, _)| !is_spent(*column));
    columns.extend(of_collars.map(|(_, column)| column.look_up(&rows)));
    let is_dull = |column: usize, name: &str| {
        column >= own
            || dull.contains(&column)
            || ["samp", "length"].iter().any(|start| name.to_lowercase().starts_with(start))
    };
    let (attributes, shown) = List { columns, ..List::default() }.into_attributes(is_dull, options, &mut report);
    let shown = shown.map(|number| attributes[number].clone());
    boxes.attributes = attributes;
    boxes.validate()?;
    Ok(Imported::single(show(name, Content::Boxes(boxes), shown, &mut report), report))
}
