//! Excel and OpenDocument workbooks. A sheet becomes text, and so is read exactly as if it had been saved as a table.

use std::fmt::Write;
use std::io::Cursor;

use bytes::Bytes;
use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};

use super::columns::{MAX_COLUMNS, find_column};
use super::error::guarded;
use super::text::{listed, quoted};
use super::{
    DecimalMark, Fault, Format, Imported, ReadOption, ReadOptions, Report, Source, archive, drillholes, message, table,
};
use crate::memory::Tally;

/// How the files of Office before 2007 start, and later ones that have a password.
pub(super) const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
/// The most text that the sheets may come to. Cells may share one long string, and lie far apart.
const MAX_TEXT_BYTES: usize = 1 << 30;
/// A sheet ends after this many rows.
const MAX_ROWS: u32 = 1 << 20;
/// The widest of so many first rows gives the table's width.
const HEAD_ROWS: usize = 64;

type Workbook = Sheets<Cursor<Bytes>>;

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let sheets = guarded(|| sheets(source, options))?;
    let texts: Vec<Source> = sheets.iter().map(|sheet| sheet.text.clone()).collect();
    if let tables @ [_, ..] = &drillholes::pick(&texts)[..] {
        let decimal = sheets.iter().find_map(|sheet| sheet.options.decimal);
        let mut imported = drillholes::read(&source.name(), tables, &ReadOptions { decimal, ..options.clone() })?;
        warn_of_others(&sheets, &tables.iter().collect::<Vec<_>>(), &mut imported.report);
        return Ok(imported);
    }
    let names_position = |sheet: &&Sheet| table::names_position(&sheet.text, &sheet.options);
    let mut chosen: Vec<&Sheet> = sheets.iter().filter(names_position).collect();
    if chosen.is_empty() {
        chosen.extend(sheets.iter().max_by_key(|sheet| sheet.text.len));
    }
    let read_sheet = |sheet: &&Sheet| {
        let mut imported = table::read(&sheet.text, &sheet.options).map_err(|fault| match sheets.len() {
            1 => fault,
            _ => fault.of(&sheet.text),
        })?;
        imported.report.format = Format::Workbook;
        // The first step tells how the text is written.
        imported.report.steps[0] = format!("sheet {}", quoted(&sheet.name)).into();
        imported.layers[0].name = if chosen.len() == 1 { source.name() } else { sheet.name.clone() };
        Ok(imported)
    };
    let mut imported =
        match <[Imported; 1]>::try_from(chosen.iter().map(read_sheet).collect::<Result<Vec<_>, Fault>>()?) {
            Ok([only]) => only,
            Err(none) if none.is_empty() => return Err(Fault::malformed("has no cells that hold anything")),
            Err(several) => Imported::joined(Report::new(Format::Workbook), several),
        };
    warn_of_others(&sheets, &chosen.iter().map(|sheet| &sheet.text).collect::<Vec<_>>(), &mut imported.report);
    Ok(imported)
}

/// Names the `sheets` whose text was not `read`.
fn warn_of_others(sheets: &[Sheet], read: &[&Source], report: &mut Report) {
    let others = sheets.iter().filter(|sheet| read.iter().all(|own| own.path != sheet.text.path));
    if let names @ [_, ..] = &others.map(|sheet| &sheet.name).collect::<Vec<_>>()[..] {
        report.warn(message![
            format!("these sheets are left out: {}; choose one with ", listed(names)),
            ReadOption::Array
        ]);
    }
}

/// One sheet that holds something.
struct Sheet {
    name: String,
    /// A line for each row, with tabs between the cells.
    text: Source,
    /// The options that read that text.
    options: ReadOptions,
}

/// The sheet that the options name, or else all that are not hidden.
fn sheets(source: &Source, options: &ReadOptions) -> Result<Vec<Sheet>, Fault> {
    let mut workbook = open(source)?;
    let all = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut names: Vec<String> = all
        .filter(|sheet| options.array.is_some() || sheet.visible == SheetVisible::Visible)
        .map(|sheet| sheet.name.clone())
        .collect();
    if let Some(wanted) = &options.array {
        let missing = || Fault::bad_option(format!("has no sheet {} among: {}", quoted(wanted), listed(&names)));
        names = vec![names[find_column(&names, wanted).ok_or_else(missing)?].clone()];
    }
    let mut sheets = Vec::new();
    let mut room = MAX_TEXT_BYTES;
    for name in names {
        let mut rows = Rows { room, ..Rows::default() };
        rows.read(&mut workbook, &name)?;
        let decimal = options.decimal.or(rows.has_fractions.then_some(DecimalMark::Point));
        let text = rows.text()?;
        room = rows.room;
        if !text.is_empty() {
            let text = Source::memory(&source.path.join(name.replace(['/', '\\'], " ")), text, options);
            sheets.push(Sheet { name, text, options: ReadOptions { decimal, ..options.clone() } });
        }
    }
    Ok(sheets)
}

fn open(source: &Source) -> Result<Workbook, Fault> {
    let bytes = source.bytes(0, source.len)?;
    if bytes.starts_with(COMPOUND_FILE) {
        return calamine::Xls::new(Cursor::new(bytes)).map(Sheets::Xls).map_err(|error| {
            Fault::unsupported(format!("is an Office document that cannot be read as a workbook: {error}"))
                .help("save it as .xlsx, with no password")
        });
    }
    archive::check(source)?;
    calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| Fault::damaged("its sheets cannot be listed"))
}

/// The cells of one row, from the first that holds something to the last.
struct Row {
    number: u32,
    columns: [u32; 2],
    text: String,
}

/// The rows of a sheet that hold something.
#[derive(Default)]
struct Rows {
    rows: Vec<Row>,
    has_fractions: bool,
    /// How many more bytes of text are allowed.
    room: usize,
    memory: Tally,
}

impl Rows {
    /// Reads cell by cell where the format allows it, since one far cell makes a dense range huge.
    fn read(&mut self, workbook: &mut Workbook, name: &str) -> Result<(), Fault> {
        match workbook {
            Sheets::Xlsx(workbook) => {
                let mut cells = workbook.worksheet_cells_reader(name).map_err(Fault::damaged)?;
                while let Some(cell) = cells.next_cell().map_err(Fault::damaged)? {
                    self.push(cell.get_position(), &cell.get_value().clone().into())?;
                }
            }
            Sheets::Xlsb(workbook) => {
                let mut cells = workbook.worksheet_cells_reader(name).map_err(Fault::damaged)?;
                while let Some(cell) = cells.next_cell().map_err(Fault::damaged)? {
                    self.push(cell.get_position(), &cell.get_value().clone().into())?;
                }
            }
            Sheets::Xls(_) | Sheets::Ods(_) => {
                let range = workbook.worksheet_range(name).map_err(Fault::damaged)?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, value) in range.used_cells() {
                    self.push((top + row as u32, left + column as u32), value)?;
                }
            }
        }
        Ok(())
    }

    fn push(&mut self, (number, column): (u32, u32), value: &Data) -> Result<(), Fault> {
        if matches!(value, Data::Empty) || matches!(value, Data::String(text) if text.trim().is_empty()) {
            return Ok(());
        }
        let is_in_order = self.rows.last().is_none_or(|last| (last.number, last.columns[1]) < (number, column));
        if !is_in_order || number >= MAX_ROWS || column as usize >= MAX_COLUMNS {
            return Err(Fault::damaged("its cells are out of order, or beyond the end of a sheet"));
        }
        let mut row = self.rows.pop_if(|last| last.number == number).unwrap_or_else(|| Row {
            number,
            columns: [column; 2],
            text: String::new(),
        });
        let before = row.text.len();
        row.text.extend((row.columns[1]..column).map(|_| '\t'));
        row.columns[1] = column;
        write_cell(&mut row.text, value).expect("a string takes any text");
        self.has_fractions |= matches!(value, Data::Float(number) if number.fract() != 0.0);
        self.take(row.text.len() - before)?;
        self.rows.push(row);
        Ok(())
    }

    fn take(&mut self, bytes: usize) -> Result<(), Fault> {
        self.room = self.room.checked_sub(bytes).ok_or_else(|| {
            Fault::too_large(format!("holds more than {} GiB of text, the limit for a workbook", MAX_TEXT_BYTES >> 30))
                .help("save the sheet as CSV")
        })?;
        // Once in the rows, and once in the text.
        Ok(self.memory.take(2 * bytes as u64)?)
    }

    /// The sheet as text whose lines are numbered as its rows are, without the empty columns on its left.
    fn text(&mut self) -> Result<Vec<u8>, Fault> {
        let left = self.rows.iter().map(|row| row.columns[0]).min().unwrap_or(0);
        let right = self.rows.iter().take(HEAD_ROWS).map(|row| row.columns[1]).max().unwrap_or(0);
        let margins =
            |row: &Row| [row.columns[0] - left, right.saturating_sub(row.columns[1])].map(|tabs| tabs as usize);
        self.take(self.rows.iter().flat_map(margins).sum())?;
        let mut text = Vec::new();
        let mut line = 0;
        for row in &self.rows {
            let [before, after] = margins(row);
            text.extend((line..row.number).map(|_| b'\n'));
            text.resize(text.len() + before, b'\t');
            text.extend(row.text.bytes());
            text.resize(text.len() + after, b'\t');
            line = row.number;
        }
        Ok(text)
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
