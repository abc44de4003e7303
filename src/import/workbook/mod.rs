//! Excel and OpenDocument workbooks. A sheet becomes text, and so is read exactly as if it had been saved as a table.

mod cells;
mod formulas;
mod merged;

use std::cell::LazyCell;
use std::io::Cursor;

use calamine::{Ods, OdsError, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsb, Xlsx};

use super::columns::find_column;
use super::error::guarded;
use super::text::{listed, quoted};
use super::{
    DecimalMark, Fault, Format, Imported, ReadOption, ReadOptions, Report, Source, archive, drillholes, message, table,
};
use cells::{Cells, MAX_TEXT_BYTES, Workbook};

/// How the files of Office before 2007 start, and later ones that have a password.
pub(super) const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
pub(super) const EXTENSIONS: &[&str] = &["xlsx", "xlsm", "xlsb", "xls", "ods"];
/// So many first rows hold a table's header.
const HEAD_ROWS: u32 = 64;

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let sheets = guarded(|| sheets(source, u32::MAX, options))?;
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
        drillholes::refuse(&texts)?;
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
    if chosen.is_empty() {
        return Err(Fault::malformed("has no cells that hold anything"));
    }
    let mut imported =
        Imported::gathered(Format::Workbook, chosen.iter().map(read_sheet).collect::<Result<_, Fault>>()?);
    warn_of_others(&sheets, &chosen.iter().map(|sheet| &sheet.text).collect::<Vec<_>>(), &mut imported.report);
    Ok(imported)
}

/// The text of the first `rows` of a workbook that has one sheet. Any other file stays as it is.
pub(super) fn as_table(file: &Source, rows: u32, report: &mut Report) -> Result<Source, Fault> {
    if EXTENSIONS.contains(&&*file.extension())
        && let sheets @ [only] = &guarded(|| sheets(file, rows, &ReadOptions::default()))?[..]
    {
        warn_of_others(sheets, &[&only.text], report);
        return Ok(file.holding(only.text.bytes(0, only.text.len)?));
    }
    Ok(file.clone())
}

/// Enough of each of `files` to find its header in, if they are several and so may be the tables of one set.
pub(super) fn heads(files: &[Source]) -> Vec<Source> {
    let head = |file: &Source| as_table(file, HEAD_ROWS, &mut Report::new(Format::Workbook)).ok();
    if files.len() < 2 {
        files.into()
    } else {
        files.iter().map(|file| head(file).unwrap_or_else(|| file.clone())).collect()
    }
}

/// Names the `sheets` whose text was not `read`, and gives the warnings of those whose text was.
fn warn_of_others(sheets: &[Sheet], read: &[&Source], report: &mut Report) {
    let mut others = Vec::new();
    for Sheet { name, text, warnings, .. } in sheets {
        if read.iter().all(|own| own.path != text.path) {
            others.push(name);
        } else {
            warnings.iter().for_each(|own| report.warn(own.clone()));
        }
    }
    if !others.is_empty() {
        let names = listed(others);
        report.warn(message![format!("these sheets are left out: {names}; choose one with "), ReadOption::Array]);
    }
}

/// One sheet that holds something.
struct Sheet {
    name: String,
    /// A line for each row, with tabs between the cells.
    text: Source,
    /// The options that read that text.
    options: ReadOptions,
    /// What to tell if it is read.
    warnings: Vec<String>,
}

/// The first `rows` of the sheet that the options name, or else of all that are not hidden.
fn sheets(source: &Source, rows: u32, options: &ReadOptions) -> Result<Vec<Sheet>, Fault> {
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
    let has_merged = LazyCell::new(|| merged::has_any(source).unwrap_or(true));
    for name in names {
        let mut cells = Cells::read(&mut workbook, &name, rows, room)?;
        let decimal = options.decimal.or(cells.has_fractions.then_some(DecimalMark::Point));
        let uncomputed = cells.uncomputed();
        cells.drop_blanks();
        // A header is found without them, and they are listed after all rows.
        if rows > HEAD_ROWS && cells.has_gaps() {
            cells.fill_down(&merged::regions(&mut workbook, &name, || *has_merged)?)?;
        }
        let warnings = tidy(&mut cells, &quoted(&name), &uncomputed);
        let text = cells.table()?;
        room = cells.room;
        if !text.is_empty() {
            let text = Source::memory(&source.path.join(name.replace(['/', '\\'], " ")), text, options);
            sheets.push(Sheet { name, text, options: ReadOptions { decimal, ..options.clone() }, warnings });
        }
    }
    Ok(sheets)
}

/// Takes out of a sheet what is no part of its table, and tells of that and of the columns that are `uncomputed`.
fn tidy(cells: &mut Cells, sheet: &str, uncomputed: &[String]) -> Vec<String> {
    let mut warnings = Vec::new();
    if !uncomputed.is_empty() {
        warnings.push(format!(
            "the formulas in {sheet} seem never to have been computed, so these columns read as missing or 0: {}; \
             recalculate and save it in a spreadsheet program",
            listed(uncomputed)
        ));
    }
    let notes = cells.take_notes();
    warnings.extend(cells.take_totals().map(|row| format!("the totals in {sheet} are left out, from line {row}")));
    if !notes.is_empty() {
        warnings.push(format!("these cells lie apart from the table in {sheet}, and are left out: {}", listed(notes)));
    }
    warnings
}

fn open(source: &Source) -> Result<Workbook, Fault> {
    let bytes = source.bytes(0, source.len)?;
    if bytes.starts_with(COMPOUND_FILE) {
        return Xls::new(Cursor::new(bytes)).map(Sheets::Xls).map_err(|error| {
            Fault::unsupported(format!("is an Office document that cannot be read as a workbook: {error}"))
                .help("save it as .xlsx, with no password")
        });
    }
    archive::check(source)?;
    let file = || Cursor::new(bytes.clone());
    let excel = Xlsx::new(file()).map(Sheets::Xlsx).or_else(|_| Xlsb::new(file()).map(Sheets::Xlsb));
    excel.or_else(|_| Ods::new(file()).map(Sheets::Ods)).map_err(|error| match error {
        OdsError::CellLimitExceeded { max, .. } => {
            Fault::too_large(format!("has a sheet that spans more than {max} cells, the limit"))
                .help("save it as .xlsx")
        }
        _ => Fault::damaged("its sheets cannot be listed"),
    })
}
