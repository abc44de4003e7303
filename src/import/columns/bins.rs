//! From a list to the cells of a grid.

use glam::{DVec3, IVec3, U16Vec3};
use rayon::prelude::*;

use super::geometry::spelt;
use super::list::List;
use super::names::Names;
use crate::import::cells::Cells;
use crate::import::text::{counted, figure};
use crate::import::{Fault, Message, ReadOption, Report, message};
use crate::memory;
use crate::parallel;
use crate::scene::{Attribute, Boxes, Centers, Color, Column, PerBox, Scalar, Voxels};

/// The most cells along an axis.
const MAX_SIDE: f64 = Voxels::MAX_SIDE as f64;
/// How far a centre may be from its cell's, in cells.
const TOLERANCE: f64 = 0.06;

/// A row in its cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    cell: [u16; 3],
    row: u32,
}

impl Entry {
    fn cell(self) -> IVec3 {
        U16Vec3::from(self.cell).as_ivec3()
    }
}

/// The rows that are no gaps, sorted by cell.
fn sorted_rows(centers: &Centers, cell_of: impl Fn(DVec3) -> DVec3 + Sync) -> Result<Vec<Entry>, Fault> {
    memory::check((centers.len() * size_of::<Entry>()) as u64)?;
    let entry = |row: usize| Entry { cell: cell_of(centers.get(row)).as_u16vec3().into(), row: row as u32 };
    let mut entries: Vec<Entry> = parallel::collect(centers.len(), entry);
    entries.retain(|entry| !centers.is_gap(entry.row as usize));
    entries.par_sort_unstable();
    Ok(entries)
}

fn check_side(last_cell: DVec3, help: Message) -> Result<(), Fault> {
    if last_cell.cmplt(DVec3::splat(MAX_SIDE)).all() {
        return Ok(());
    }
    let side = figure(last_cell.max_element() + 1.0);
    Err(Fault::too_large(format!("would be {side} voxels wide, and the limit is {MAX_SIDE}")).help(help))
}

/// One cell for each box, if the boxes are the cells of one grid along the axes.
pub(super) fn on_grid(boxes: Boxes, list: &List, report: &Report) -> Result<Cells, Fault> {
    let help =
        || message!["leave out ", ReadOption::Kind.to("voxels"), ", or bin the centres with ", ReadOption::VoxelSize];
    let refuse = |reason: &str| Fault::bad_option(format!("cannot become voxels: {reason}")).help(help());
    let size = report.box_size.map(DVec3::from).filter(|size| size.min_element() > 0.0);
    let size = size.ok_or_else(|| refuse("its boxes are flat or differ in size"))?;
    if boxes.is_rotated() {
        return Err(refuse("its boxes are turned"));
    }
    let Boxes { centers, mut colors, mut attributes, .. } = boxes;
    let bounds = centers.bounds();
    let low = if bounds.is_empty() { size / 2.0 } else { bounds.min };
    check_side((bounds.size() / size).round(), help())?;
    let steps = |center: DVec3| (center - low) / size;
    let is_off = |steps: DVec3| steps.is_finite() && !steps.abs_diff_eq(steps.round(), TOLERANCE);
    if let Some(row) = (0..centers.len()).into_par_iter().find_first(|&row| is_off(steps(centers.get(row)))) {
        let cause = format!("this centre is off the grid of size {}, so the boxes cannot be voxels", spelt(size));
        return Err(Fault::bad_option(cause).at(list.place(row)).help(help()));
    }
    let mut entries = sorted_rows(&centers, |center| steps(center).round())?;
    if let Some(pair) = entries.windows(2).find(|pair| pair[0].cell == pair[1].cell) {
        let cause = format!("this box is in the same voxel as that of {}", list.place(pair[0].row as usize));
        return Err(Fault::bad_option(cause).at(list.place(pair[1].row as usize)).help(help()));
    }
    entries.par_sort_unstable_by_key(|entry| entry.row);
    if centers.has_gaps() {
        let row = |index: usize| entries[index].row as usize;
        attributes.iter_mut().for_each(|attribute| attribute.values = attribute.values.gather(entries.len(), row));
        if let PerBox::Each(each) = &colors {
            colors = PerBox::Each((0..entries.len()).map(|index| each[row(index)]).collect());
        }
    }
    let cells = entries.into_iter().map(Entry::cell).collect();
    Ok(Cells { origin: low - size / 2.0, size, ..Cells::like_boxes(cells, colors, attributes) })
}

/// The cell of `size` that holds `value`. A value that was typed as a multiple of the size is in the cell that starts
/// there, although 0.3 / 0.1 is less than 3 in floats.
fn cell_of(value: f64, size: f64) -> f64 {
    let steps = value / size;
    let nearest = steps.round();
    let miss = (steps - nearest).abs();
    let is_single_of_edge = miss < 0.01 && f64::from((nearest * size) as f32) == value;
    if miss <= 1e-9 + 4.0 * f64::EPSILON * steps.abs() || is_single_of_edge { nearest } else { steps.floor() }
}

/// The cells that hold any centres, on the grid that has a corner at the world's origin. Each gets its points' mean
/// colour and measurements, their most common categories and codes, and their count.
pub(super) fn bin(points: Boxes, size: f64, report: &mut Report) -> Result<Cells, Fault> {
    let Boxes { centers, colors, attributes, .. } = points;
    let cell = |center: DVec3| center.map(|value| cell_of(value, size));
    let bounds = centers.bounds();
    let first = if bounds.is_empty() { DVec3::ZERO } else { cell(bounds.min) };
    check_side(cell(bounds.max) - first, message!["choose a larger ", ReadOption::VoxelSize])?;
    let entries = sorted_rows(&centers, |center| cell(center) - first)?;
    drop(centers);
    report.step(format!("{} in voxels of size {}", counted(entries.len() as u64, "point", "points"), figure(size)));
    report.box_size = Some([size; 3]);

    let bins = Bins::new(entries)?;
    let colors = match colors {
        PerBox::Each(colors) => PerBox::Each(bins.map(|rows| mean_color(rows, &colors))?),
        shared => shared,
    };
    let are_names = Names::new(attributes.iter().map(|attribute| &attribute.name)).of_codes();
    let merged =
        |(attribute, is_name): (Attribute, bool)| Ok(Attribute::new(&attribute.name, bins.merge(&attribute, is_name)?));
    let mut attributes: Vec<Attribute> =
        attributes.into_iter().zip(are_names).map(merged).collect::<Result<_, Fault>>()?;
    if attributes.iter().all(|attribute| attribute.name != "points") {
        attributes.push(Attribute::new("points", bins.map(|rows| rows.len() as u32)?));
    }
    Ok(Cells {
        origin: first * size,
        size: DVec3::splat(size),
        ..Cells::like_boxes(bins.into_cells(), colors, attributes)
    })
}

/// Rows, grouped by cell.
struct Bins {
    entries: Vec<Entry>,
    /// Where each bin starts among the entries, and where the last ends.
    starts: Vec<u32>,
}

impl Bins {
    fn new(entries: Vec<Entry>) -> Result<Self, Fault> {
        let is_start =
            |&index: &usize| index == 0 || entries.get(index).is_none_or(|entry| entry.cell != entries[index - 1].cell);
        let count = (0..=entries.len()).into_par_iter().filter(is_start).count();
        memory::check((count * size_of::<u32>()) as u64)?;
        let mut starts = Vec::with_capacity(count);
        starts.extend((0..=entries.len()).filter(is_start).map(|index| index as u32));
        Ok(Self { entries, starts })
    }

    fn map<T: Send>(&self, merge: impl Fn(&[Entry]) -> T + Sync) -> Result<Vec<T>, Fault> {
        memory::check((self.starts.len() * size_of::<T>()) as u64)?;
        Ok(self.starts.par_windows(2).map(|ends| merge(&self.entries[ends[0] as usize..ends[1] as usize])).collect())
    }

    /// One value for each bin. The mean of two codes or ids is no code, so of those it is the most common.
    fn merge(&self, attribute: &Attribute, is_named_for_codes: bool) -> Result<Column, Fault> {
        /// Whole numbers are codes if they are few, and each is in so many rows on average.
        const ROWS_PER_CODE: usize = 4;
        let values = &attribute.values;
        let are_few = || (1..=values.len() / ROWS_PER_CODE).contains(&attribute.info().codes.len());
        let are_whole = || parallel::all(values.len(), |row| values.get(row).is_none_or(|value| value.fract() == 0.0));
        if values.labels().is_some() || (is_named_for_codes && are_whole()) || are_few() {
            let rows = self.map(|rows| commonest(rows, values))?;
            return Ok(values.gather(rows.len(), |bin| rows[bin] as usize));
        }
        let mean_of = |rows: &[Entry]| mean(rows.iter().filter_map(|entry| values.get(entry.row as usize)));
        Ok(match values.scalar() {
            scalar if scalar == Scalar::F32 || scalar.bytes() < 4 => self.map(|rows| mean_of(rows) as f32)?.into(),
            _ => self.map(mean_of)?.into(),
        })
    }

    fn into_cells(self) -> Vec<IVec3> {
        let mut entries = self.entries;
        entries.dedup_by_key(|entry| entry.cell);
        // A cell is as large as an entry, so it takes its place.
        let mut cells: Vec<IVec3> = entries.into_iter().map(Entry::cell).collect();
        cells.shrink_to_fit();
        cells
    }
}

/// NaN, which is a missing value, if there are none.
fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

fn mean_color(rows: &[Entry], colors: &[Color]) -> Color {
    let mean_of = |channel: usize| mean(rows.iter().map(|entry| colors[entry.row as usize].0[channel].into()));
    [0, 1, 2].map(|channel| (mean_of(channel) + 0.5) as u8).into()
}

/// A row with the most common of the `values` in `rows`, or with none if they all have none.
fn commonest(rows: &[Entry], values: &Column) -> u32 {
    if let [only] = rows {
        return only.row;
    }
    let present = rows.iter().filter(|entry| values.value(entry.row as usize).is_some());
    let mut keyed: Vec<(u64, u32)> = present.map(|entry| (values.key(entry.row as usize), entry.row)).collect();
    keyed.sort_unstable();
    keyed.chunk_by(|a, b| a.0 == b.0).rev().max_by_key(|run| run.len()).map_or(rows[0].row, |run| run[0].1)
}
