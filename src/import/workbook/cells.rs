//! The cells of one sheet, and the text that they make.

use std::fmt::Write;
use std::io::Cursor;
use std::ops::Range;

use bytes::Bytes;
use calamine::{Data, Reader, Sheets, XlsxFormulaMetadata};

use super::formulas::Origin;
use crate::import::Fault;
use crate::import::columns::MAX_COLUMNS;
use crate::memory::Tally;

/// The most text that the sheets may come to. Cells may share one long string.
pub(super) const MAX_TEXT_BYTES: usize = 1 << 30;
/// A sheet ends after this many rows.
const MAX_ROWS: u32 = 1 << 20;

pub(super) type Workbook = Sheets<Cursor<Bytes>>;

/// A cell that holds something, or has a formula.
#[derive(Clone)]
pub(super) struct Cell {
    pub row: u32,
    pub column: u32,
    /// Where it is in the text of all.
    pub text: Range<u32>,
    pub origin: Origin,
}

impl Cell {
    /// What a spreadsheet calls it, such as `AB12`.
    pub fn address(&self) -> String {
        let places = std::iter::successors(Some(self.column), |place| (place / 26).checked_sub(1));
        places
            .fold((self.row + 1).to_string(), |rest, place| format!("{}{rest}", char::from(b'A' + (place % 26) as u8)))
    }
}

#[derive(Default)]
pub(super) struct Cells {
    /// Row by row.
    pub cells: Vec<Cell>,
    text: String,
    pub has_fractions: bool,
    /// How many more bytes of text are allowed.
    pub room: usize,
    memory: Tally,
}

impl Cells {
    /// Reads the first `rows` of a sheet: cell by cell where the format allows it, since one far cell makes a range huge.
    pub fn read(workbook: &mut Workbook, name: &str, rows: u32, room: usize) -> Result<Self, Fault> {
        let mut all = Self { room, ..Self::default() };
        match workbook {
            Sheets::Xlsx(workbook) => {
                let mut cells = workbook.worksheet_cells_reader(name).map_err(Fault::damaged)?;
                while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(Fault::damaged)?
                    && cell.pos.0 < rows
                {
                    all.push(cell.pos, &cell.value.into(), cell.formula.as_ref())?;
                }
            }
            Sheets::Xlsb(workbook) => {
                let mut cells = workbook.worksheet_cells_reader(name).map_err(Fault::damaged)?;
                while let Some(cell) = cells.next_cell().map_err(Fault::damaged)?
                    && cell.get_position().0 < rows
                {
                    all.push(cell.get_position(), &cell.get_value().clone().into(), None)?;
                }
            }
            Sheets::Xls(_) | Sheets::Ods(_) => {
                let range = workbook.worksheet_range(name).map_err(Fault::damaged)?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, value) in range.used_cells() {
                    all.push((top + row as u32, left + column as u32), value, None)?;
                }
            }
        }
        Ok(all)
    }

    fn push(
        &mut self,
        (row, column): (u32, u32),
        value: &Data,
        formula: Option<&XlsxFormulaMetadata>,
    ) -> Result<(), Fault> {
        let is_blank = matches!(value, Data::Empty) || matches!(value, Data::String(text) if text.trim().is_empty());
        if is_blank && formula.is_none() {
            return Ok(());
        }
        let is_in_order = self.cells.last().is_none_or(|last| (last.row, last.column) < (row, column));
        if !is_in_order || row >= MAX_ROWS || column as usize >= MAX_COLUMNS {
            return Err(Fault::damaged("its cells are out of order, or beyond the end of a sheet"));
        }
        let start = self.text.len();
        if !is_blank {
            write_cell(&mut self.text, value).expect("a string takes any text");
        }
        self.has_fractions |= matches!(value, Data::Float(number) if number.fract() != 0.0);
        self.take(self.text.len() - start)?;
        self.memory.take(size_of::<Cell>() as u64)?;
        self.cells.push(Cell {
            row,
            column,
            text: start as u32..self.text.len() as u32,
            origin: Origin::of(value, formula),
        });
        Ok(())
    }

    pub fn take(&mut self, bytes: usize) -> Result<(), Fault> {
        self.room = self.room.checked_sub(bytes).ok_or_else(|| {
            Fault::too_large(format!("holds more than {} GiB of text, the limit for a workbook", MAX_TEXT_BYTES >> 30))
                .help("save the sheet as CSV")
        })?;
        // Once in the cells, and once in the table.
        Ok(self.memory.take(2 * bytes as u64)?)
    }

    pub fn text_of(&self, cell: &Cell) -> &str {
        &self.text[cell.text.start as usize..cell.text.end as usize]
    }

    pub fn width(&self) -> usize {
        self.cells.iter().map(|cell| cell.column as usize + 1).max().unwrap_or(0)
    }

    /// Forgets the formulas that give nothing, but for sums, which may mark a row of totals.
    pub fn drop_blanks(&mut self) {
        self.cells.retain(|cell| !cell.text.is_empty() || cell.origin == Origin::Sum);
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[Cell]> {
        self.cells.chunk_by(|a, b| a.row == b.row)
    }

    /// How many cells each column has.
    fn counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.width()];
        self.cells.iter().for_each(|cell| counts[cell.column as usize] += 1);
        counts
    }

    /// Takes out the notes around a table, and gives their addresses. They lie beyond an empty row, in rows with
    /// at most one number, or beyond an empty column, alone in theirs.
    pub fn take_notes(&mut self) -> Vec<String> {
        // Numbers may be stored as text, in any notation.
        let is_figure = |cell: &&Cell| self.text_of(cell).trim_start_matches(['-', ' ']).starts_with(char::is_numeric);
        let last = self.rows().rfind(|row| row.iter().filter(is_figure).count() > 1);
        let last = last.or_else(|| self.rows().rfind(|row| row.len() > 1)).map_or(MAX_ROWS, |row| row[0].row);
        let below = self.rows().map(|row| row[0].row).filter(|&row| row > last);
        let height = last + 1 + below.zip(last + 1..).take_while(|(own, row)| own == row).count() as u32;
        let below: Vec<Cell> = self.cells.extract_if(.., |cell| cell.row >= height).collect();

        let counts = self.counts();
        let last = counts.iter().rposition(|&count| count > 1).unwrap_or(counts.len());
        let width = last + counts[last..].iter().take_while(|&&count| count > 0).count();
        let beside = self.cells.extract_if(.., |cell| cell.column as usize >= width);
        beside.chain(below).map(|cell| cell.address()).collect()
    }

    /// The sheet as lines that are numbered as its rows are, with tabs between the columns that hold anything.
    pub fn table(&mut self) -> Result<Vec<u8>, Fault> {
        let counts = self.counts();
        let columns: Vec<u32> = (0..).zip(counts).filter(|(_, count)| *count > 0).map(|(column, _)| column).collect();
        self.take(self.rows().count() * columns.len())?;
        let mut table = Vec::new();
        let mut line = 0;
        for row in self.rows() {
            table.extend((line..row[0].row).map(|_| b'\n'));
            line = row[0].row;
            let mut cells = row.iter().peekable();
            for &column in &columns {
                if let Some(cell) = cells.next_if(|cell| cell.column == column) {
                    table.extend_from_slice(self.text_of(cell).as_bytes());
                }
                table.push(b'\t');
            }
            table.pop();
        }
        Ok(table)
    }
}

fn write_cell(text: &mut String, value: &Data) -> std::fmt::Result {
    match value {
        Data::DateTime(moment) if moment.is_datetime() && (1.0..3e6).contains(&moment.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            write!(text, "{year:04}-{month:02}-{day:02}")?;
            if [hour, minute, second] == [0; 3] { Ok(()) } else { write!(text, "T{hour:02}:{minute:02}:{second:02}") }
        }
        Data::String(words) if words.contains(['\t', '\r', '\n', '"']) => {
            write!(text, "\"{}\"", words.replace(['\t', '\r', '\n'], " ").replace('"', "\"\""))
        }
        _ => write!(text, "{value}"),
    }
}
