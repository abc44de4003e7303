//! Rows of values, as a reader found them.

use super::column::Column;
use super::numbers::Numbers;
use super::shape::Turn;
use crate::import::text::{listed, quoted};
use crate::import::{Fault, Place};

/// The most columns. Block models with a thousand exist; spreadsheets end at this many.
pub(in crate::import) const MAX_COLUMNS: usize = 1 << 14;
/// The most rows, since items are numbered in 32 bits.
pub(in crate::import) const MAX_ROWS: usize = u32::MAX as usize;

/// Rows of values, as a reader found them.
#[derive(Debug, Default)]
pub(in crate::import) struct List {
    pub columns: Vec<Column>,
    pub rows: usize,
    /// Whether the file names its columns.
    pub has_names: bool,
    /// Whether the first column is known to hold row names, though no column has a name.
    pub has_row_names: bool,
    /// Whether the rows are measured points, which lie on no grid however their coordinates are rounded.
    pub is_scan: bool,
    /// Whether the colour channels are attributes as well, as they are in the formats of point clouds.
    pub keeps_channels: bool,
    /// For a text file, each row that is not on the line after the row before it, and its line.
    pub lines: Vec<(usize, u64)>,
    /// The rows that the file marks as deleted. They are never drawn, and the others keep their ids.
    pub left_out: Vec<usize>,
    /// The columns of the centres, if the reader made them.
    pub position: Option<[usize; 3]>,
    /// The turn that the file states outside its rows.
    pub turn: Option<Turn>,
}

/// The name of a column that has none.
pub(in crate::import) fn unnamed(column: usize) -> String {
    format!("col{column}")
}

/// The phrase that says which columns gave `what`.
pub(super) fn from_columns(what: &str, names: &[String]) -> String {
    format!("{what} from {}", listed(names))
}

impl List {
    pub(super) fn names(&self) -> Vec<&str> {
        self.columns.iter().map(|column| column.name.as_str()).collect()
    }

    pub(super) fn names_of<const N: usize>(&self, columns: [usize; N]) -> [String; N] {
        columns.map(|column| self.columns[column].name.clone())
    }

    /// The numbers of `N` neighbouring columns, if they all hold numbers.
    pub(super) fn numbers_from<const N: usize>(&self, first: usize) -> Option<[&Numbers; N]> {
        let numbers = self.columns.get(first..first + N)?.iter().map(Column::numbers);
        numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    /// Where a row is in the file.
    pub fn place(&self, row: usize) -> Place {
        match self.lines[..self.lines.partition_point(|&(first, _)| first <= row)].last() {
            Some(&(first, line)) => Place::Line(line + (row - first) as u64),
            None => Place::Row(row as u64),
        }
    }

    /// Gives the rows the centres of a grid's cells. `cell` is a row's place along an axis, counted in cells.
    pub fn place_on_grid(&mut self, first: [f64; 3], size: [f64; 3], cell: impl Fn(usize, usize) -> usize + Sync) {
        self.position = Some([0, 1, 2].map(|axis| self.columns.len() + axis));
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let centers = Numbers::from_fn(self.rows, |row| first[axis] + cell(row, axis) as f64 * size[axis]);
            self.columns.push(Column::of_numbers(name, centers));
        }
    }

    /// Some columns whose every value passes `test`, and so is `what`. The test is given the column, the row and the value.
    pub fn require<const N: usize>(
        &self,
        columns: [usize; N],
        what: &str,
        test: impl Fn(usize, usize, f64) -> bool + Sync,
    ) -> Result<[&Numbers; N], Fault> {
        let results = columns.map(|column| self.columns[column].require(|row, value| test(column, row, value)));
        let bad = results.iter().zip(columns).filter_map(|(result, column)| Some((result.as_ref().err()?, column)));
        if let Some(((row, text), column)) = bad.min_by_key(|((row, _), _)| *row) {
            let holds = if text.is_empty() { "nothing".into() } else { quoted(text) };
            let cause = format!("column {} holds {holds}, which is not {what}", quoted(&self.columns[column].name));
            return Err(Fault::malformed(cause).at(self.place(*row)).help("correct or remove the row"));
        }
        Ok(results.map(|result| result.expect("the first that failed was returned above")))
    }
}
