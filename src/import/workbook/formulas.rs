//! What a sheet's formulas tell: which rows are totals, and whether anything ever computed them.

use calamine::{Data, XlsxFormulaMetadata};

use super::cells::{Cell, Cells};

/// The most rows of totals, as in a sum, a mean, a least and a greatest.
const MOST_TOTALS: usize = 4;

/// How a cell came by its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Words,
    Number,
    /// A formula that sums up other cells.
    Sum,
    Formula,
}

impl Origin {
    pub fn of(value: &Data, formula: Option<&XlsxFormulaMetadata>) -> Self {
        let is_sum = |text: &str| ["SUM(", "SUBTOTAL(", "AVERAGE("].iter().any(|start| text.starts_with(start));
        match formula {
            Some(XlsxFormulaMetadata::Normal { formula } | XlsxFormulaMetadata::Shared { formula, .. })
                if is_sum(formula) =>
            {
                Self::Sum
            }
            Some(_) => Self::Formula,
            None if matches!(value, Data::Float(_) | Data::Int(_)) => Self::Number,
            None => Self::Words,
        }
    }

    pub fn is_formula(self) -> bool {
        matches!(self, Self::Sum | Self::Formula)
    }
}

fn is_total(row: &[Cell]) -> bool {
    row.iter().all(|cell| cell.origin != Origin::Number) && row.iter().any(|cell| cell.origin == Origin::Sum)
}

impl Cells {
    /// Takes out the rows of totals at the foot, and gives the number of the first.
    pub fn take_totals(&mut self) -> Option<u32> {
        let totals: Vec<&[Cell]> = self.rows().rev().take_while(|row| is_total(row)).take(MOST_TOTALS + 1).collect();
        let first = totals.last()?[0].row;
        // Where the table is all formulas, each row may have a sum of its own cells.
        let has_rows = self.cells.iter().any(|cell| cell.row < first && cell.origin != Origin::Words);
        if totals.len() > MOST_TOTALS || !has_rows {
            return None;
        }
        self.cells.retain(|cell| cell.row < first);
        Some(first + 1)
    }

    /// The columns with formulas, if those were never computed. Programs that only write them store nothing or 0.
    pub fn uncomputed(&self) -> Vec<String> {
        if self.cells.iter().any(|cell| cell.origin.is_formula() && !["", "0"].contains(&self.text_of(cell))) {
            return Vec::new();
        }
        // Each column's first formula, and the last words above it.
        let mut columns: Vec<[Option<&Cell>; 2]> = vec![[None; 2]; self.width()];
        for cell in self.rows().filter(|row| !is_total(row)).flatten() {
            match &mut columns[cell.column as usize] {
                [formula @ None, _] if cell.origin.is_formula() => *formula = Some(cell),
                [None, words] if cell.origin == Origin::Words => *words = Some(cell),
                _ => {}
            }
        }
        let name = |[formula, words]: [Option<&Cell>; 2]| {
            let address = formula?.address();
            Some(words.map_or_else(|| address.clone(), |words| format!("{} ({address})", self.text_of(words))))
        };
        columns.into_iter().filter_map(name).collect()
    }
}
