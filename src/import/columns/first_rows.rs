//! The start of a list as text, for a person who is to say what its columns are.

use super::column::{Column, Data};
use super::list::List;
use crate::import::FirstRows;
use crate::import::text::figure;

const ROWS: usize = 6;

impl List {
    pub(super) fn first_rows(&self) -> FirstRows {
        let cell = |column: &Column, row: usize| match &column.data {
            Data::Numbers(numbers) => Some(numbers.get(row)).filter(|value| !value.is_nan()).map(figure),
            Data::Categories { codes, labels } => labels.get(*codes.get(row)? as usize).cloned(),
        };
        let cells = |row| self.columns.iter().map(|column| cell(column, row).unwrap_or_default()).collect();
        FirstRows {
            names: self.columns.iter().map(|column| column.name.clone()).collect(),
            rows: (0..self.rows.min(ROWS)).map(cells).collect(),
        }
    }
}
