//! Works out from the start of a table how it is written: its separator, its header and where its rows begin.

use std::collections::HashMap;

use super::fields::{Cell, Separator, comment_text, line_end, next_line, split};
use super::gslib;
use super::number::{Notation, Readings, is_missing_number};
use crate::import::columns::{MAX_COLUMNS, Names, find_column};
use crate::import::text::{decode, quoted};
use crate::import::{DecimalMark, Fault, Place, ReadOptions};

/// In order of preference.
const SEPARATORS: [Separator; 5] =
    [Separator::Byte(b'\t'), Separator::Byte(b';'), Separator::Byte(b','), Separator::Byte(b'|'), Separator::Blanks];
/// How many records that are not comments are examined.
const SAMPLED_RECORDS: usize = 400;
/// The most rows of units, descriptions, types and defaults under a header.
const MAX_DESCRIPTION_ROWS: usize = 8;
/// What Vulcan writes in the row above its row of defaults.
const TYPE_NAMES: [&str; 9] = ["float", "double", "integer", "int", "short", "long", "byte", "name", "string"];

/// How a table is written.
#[derive(Clone, Debug)]
pub(in crate::import) struct Layout {
    pub separator: Separator,
    pub notation: Notation,
    /// Each column's name, which is empty if the file gives none.
    pub names: Vec<String>,
    /// How many cells a row must have. Any after those have no name and may be left out.
    pub required: usize,
    /// For each column, whether it holds categories.
    pub is_category: Vec<bool>,
    /// The offset of the first row in the decoded text.
    pub start: usize,
    /// The line of the first row.
    pub line: u64,
    /// How many lines above the rows are neither blank nor the header.
    pub skipped: u64,
}

/// One record of the sample.
pub(super) struct Record<'a> {
    start: usize,
    line: u64,
    /// For a comment, those after its mark.
    cells: Vec<Cell<'a>>,
    readings: Vec<Readings>,
    is_comment: bool,
}

impl Record<'_> {
    fn numbers(&self) -> usize {
        self.readings.iter().filter(|readings| readings.any().is_some()).count()
    }

    fn is_number(&self, column: usize) -> bool {
        self.readings.get(column).is_some_and(|readings| readings.any().is_some())
    }

    /// Whether it has enough numbers for a position.
    fn is_data(&self) -> bool {
        !self.is_comment && self.numbers() >= 3
    }

    /// The cells up to the last that is not empty.
    fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1)
    }

    fn has_words(&self) -> bool {
        (0..self.cells.len()).any(|column| !self.is_number(column) && !is_missing_number(&self.cells[column].text))
    }

    /// The cells as column names. Between spaces, a unit in brackets belongs to the name before it.
    fn names(&self, separator: Separator) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for name in self.cells.iter().map(|cell| decode(&cell.text)) {
            match names.last_mut() {
                Some(last) if separator == Separator::Blanks && name.starts_with(['(', '[']) => {
                    *last += &format!(" {name}")
                }
                _ => names.push(name.trim().into()),
            }
        }
        names
    }
}

/// The records of `head` from `start` on, without the blank ones.
fn sample(head: &[u8], (mut start, mut line): (usize, u64), separator: Separator) -> Vec<Record<'_>> {
    let (mut records, mut uncommented) = (Vec::new(), 0);
    while start < head.len() && uncommented < SAMPLED_RECORDS {
        let end = line_end(head, start);
        let (mut cells, mut next, mut lines) = (Vec::new(), next_line(head, end), 1);
        let comment = comment_text(&head[start..end]).filter(|text| !is_hex_color(text));
        match comment {
            Some(text) => split(text, 0, separator, &mut cells).map_or((), drop),
            None => split(head, start, separator, &mut cells).map_or((), |end| (next, lines) = (end.next, end.lines)),
        }
        let readings = cells.iter().take(MAX_COLUMNS).map(|cell| Readings::of(&cell.text)).collect();
        let record = Record { start, line, cells, readings, is_comment: comment.is_some() };
        if record.width() > 0 {
            uncommented += usize::from(!record.is_comment);
            records.push(record);
        }
        (start, line) = (next, line + lines);
    }
    records
}

/// Whether the text after a `#` starts with the digits of a colour, and so is no comment.
fn is_hex_color(text: &[u8]) -> bool {
    let digits = text.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
    digits == 6 && text.get(6).is_some_and(|byte| b",;\t|".contains(byte)) && !text[..6].iter().all(u8::is_ascii_digit)
}

/// The most common number of cells among the rows of data, and how many have it.
fn usual_width(records: &[Record]) -> (usize, usize) {
    let mut counts = HashMap::new();
    for (index, record) in records.iter().filter(|record| record.is_data()).enumerate() {
        counts.entry(record.cells.len()).or_insert((0, std::cmp::Reverse(index))).0 += 1;
    }
    counts.into_iter().max_by_key(|&(_, rank)| rank).map_or((0, 0), |(width, (count, _))| (width, count))
}

/// The record that names position columns, and those columns. One that is not a comment is preferred.
fn named_header(records: &[Record], separator: Separator, options: &ReadOptions) -> Option<(usize, [usize; 3])> {
    let (width, _) = usual_width(records);
    let first_row = records.iter().position(|record| record.is_data() && !record.has_words()).unwrap_or(records.len());
    let header = |index: usize| {
        let record = &records[index];
        if record.width() < 3 || record.cells.len() > MAX_COLUMNS || record.cells.len() - record.numbers() < 3 {
            return None;
        }
        let names = record.names(separator);
        let given = options.position.as_ref().filter(|wanted| wanted.iter().all(|name| name.parse::<usize>().is_err()));
        let given =
            given.and_then(|wanted| wanted.iter().map(|name| find_column(&names, name)).collect::<Option<Vec<_>>>());
        let position = given.and_then(|columns| columns.try_into().ok()).or_else(|| Names::new(&names).position())?;
        // A sentence may mention x, y and z, so a header must also be as wide as the rows, unless nothing else is.
        let misfit = names.len().abs_diff(width).min(record.width().abs_diff(width));
        let rank = (misfit.min(2), record.is_comment, if record.is_comment { usize::MAX - index } else { index });
        (!record.is_comment || misfit == 0 || width == 0).then_some((rank, index, position))
    };
    let above_rows = first_row.saturating_sub(SAMPLED_RECORDS)..first_row;
    above_rows.filter_map(header).min().map(|(_, index, position)| (index, position))
}

/// The separator that gives a header with position columns, or else the most rows of numbers.
fn choose_separator<'a>(head: &'a [u8], options: &ReadOptions) -> (Separator, Vec<Record<'a>>) {
    let mut best = ((false, false, 0), Separator::Blanks, Vec::new());
    for separator in SEPARATORS {
        if matches!(separator, Separator::Byte(byte) if !head.contains(&byte)) {
            continue;
        }
        let records = sample(head, (0, 1), separator);
        let (_, rows) = usual_width(&records);
        let has_header =
            named_header(&records, separator, options).is_some_and(|(index, _)| !records[index].is_comment);
        // Labels hold spaces, and numbers between them, so spaces must do far better than another separator.
        let is_aligned_by_tabs = best.1 == Separator::Byte(b'\t');
        let weight = if separator == Separator::Blanks && !is_aligned_by_tabs { 1 } else { 2 };
        let score = (has_header && rows > 0, has_header, rows * weight);
        let score =
            if rows > 8 * best.0.2.max(1) { (score.0 || best.0.0, score.1 || best.0.1, score.2) } else { score };
        if score > best.0 || best.2.is_empty() {
            best = (score, separator, records);
        }
    }
    (best.1, best.2)
}

/// How many rows under the header describe the columns: they hold words, and no position.
fn description_rows(rows: &[Record], position: [usize; 3], names: &[String]) -> usize {
    let is_description = |row: &&Record| row.has_words() && !position.iter().any(|&column| row.is_number(column));
    let count = rows.iter().take(MAX_DESCRIPTION_ROWS).take_while(|row| row.is_comment || is_description(row)).count();
    let names_types = |row: &Record| {
        let is_type = |cell: &Cell| TYPE_NAMES.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(&cell.text));
        2 * row.cells.iter().filter(|cell| is_type(cell)).count() > row.width()
    };
    // Vulcan's third row holds defaults, which may all be numbers.
    let is_vulcan = names[position[0]].eq_ignore_ascii_case("centroid_x") && count == 2 && names_types(&rows[1]);
    rows.len().min(count + usize::from(is_vulcan))
}

/// The header, if there is one, and the first row of a table whose header names no position columns.
fn unnamed_start(records: &[Record]) -> Option<(Option<usize>, usize)> {
    let (width, _) = usual_width(records);
    let mut first = records.iter().position(|record| record.is_data() && record.cells.len() == width)?;
    // A damaged first row must be reported as one, and not pass for a title.
    let is_row = |record: &Record| {
        let share =
            if record.cells.len() == width { 2 * record.numbers() >= record.width() } else { !record.has_words() };
        !record.is_comment && record.numbers() >= 2 && share
    };
    first = records[..first].iter().position(is_row).unwrap_or(first);
    let is_pandas_default = |record: &Record| {
        let counts = |(number, cell): (usize, &Cell)| *cell.text == *number.to_string().as_bytes();
        record.cells[0].text.is_empty() && record.cells[1..].iter().enumerate().all(counts)
    };
    if is_pandas_default(&records[first]) {
        return Some((None, first + 1));
    }
    let is_names = |record: &&Record| record.cells.len() == width && 2 * record.width() > width && record.has_words();
    let above = records[..first].iter().rev().take_while(|record| is_names(record) && !record.is_comment).count();
    Some(((above > 0).then(|| first - above), first))
}

/// The decimal mark that the cells show.
fn notation(rows: &[Record], separator: Separator, options: &ReadOptions) -> Result<Notation, Fault> {
    let (mut points, mut commas, mut doubtful) = (0, 0, [None, None]);
    let mut grouped = [false; 2];
    for row in rows.iter().filter(|row| !row.is_comment) {
        for (cell, readings) in row.cells.iter().zip(&row.readings) {
            let has = [b'.', b','].map(|mark| cell.text.contains(&mark));
            match (readings.point, readings.comma) {
                (Some(_), None) => (points, grouped[0]) = (points + 1, grouped[0] || has[1]),
                (None, Some(_)) => (commas, grouped[1]) = (commas + 1, grouped[1] || has[0]),
                (Some(_), Some(_)) if has != [false; 2] => {
                    _ = doubtful[usize::from(has[1])].get_or_insert((row.line, cell))
                }
                _ => {}
            }
        }
    }
    let ambiguous = |(line, cell): (u64, &Cell)| {
        let cause = format!("{} may have a decimal mark or a thousands separator", quoted(&decode(&cell.text)));
        Err(Fault::ambiguous(cause).at(Place::Line(line)).help("say which, with --decimal point or --decimal comma"))
    };
    let of = |mark, has_groups, is_certain| Ok(Notation { mark, has_groups, is_certain });
    let has_semicolons = separator == Separator::Byte(b';');
    match (options.decimal, doubtful) {
        (Some(mark), _) => of(mark, true, true),
        (None, [Some(doubtful), _]) if commas > points && !grouped[1] => ambiguous(doubtful),
        _ if commas > points => of(DecimalMark::Comma, grouped[1], points == 0),
        (None, [_, Some(doubtful)]) if commas > 0 && !grouped[0] => ambiguous(doubtful),
        _ if points > 0 => of(DecimalMark::Point, commas == 0, commas == 0),
        (None, [None, Some(_)]) if has_semicolons => of(DecimalMark::Comma, false, false),
        (None, [_, Some(doubtful)]) => ambiguous(doubtful),
        _ => of(DecimalMark::Point, false, false),
    }
}

impl Layout {
    /// Examines `head`, which is whole lines from the start of a table.
    pub(super) fn find(head: &[u8], options: &ReadOptions) -> Result<Self, Fault> {
        if let Some(header) = gslib::Header::parse(head) {
            let rows = sample(head, (header.start, header.line), Separator::Blanks);
            return Self::of_rows(head, &rows, header.names, Separator::Blanks, options);
        }
        let (separator, records) = choose_separator(head, options);
        let (header, first) = match named_header(&records, separator, options) {
            Some((index, position)) => {
                let described = description_rows(&records[index + 1..], position, &records[index].names(separator));
                (Some(index), index + 1 + described)
            }
            None => unnamed_start(&records).ok_or_else(|| no_rows(&records))?,
        };
        let rows = &records[first..];
        let (width, _) = usual_width(rows);
        let mut names = header.map_or_else(|| vec![String::new(); width], |index| records[index].names(separator));
        // R writes no name for its column of row names.
        let has_row_name = |row: &Record| row.width() == names.len() + 1 && row.cells[0].is_quoted;
        if header.is_some()
            && !rows.is_empty()
            && rows.iter().all(|row| row.cells.len() == width)
            && has_row_name(&rows[0])
        {
            names.insert(0, String::new());
        }
        let layout = Self::of_rows(head, rows, names, separator, options)?;
        Ok(Self { skipped: (first - usize::from(header.is_some())) as u64, ..layout })
    }

    fn of_rows(
        head: &[u8],
        rows: &[Record],
        names: Vec<String>,
        separator: Separator,
        options: &ReadOptions,
    ) -> Result<Self, Fault> {
        if names.len() > MAX_COLUMNS {
            return Err(Fault::too_large(format!("has {} columns, and the limit is {MAX_COLUMNS}", names.len())));
        }
        let notation = notation(rows, separator, options)?;
        let data = || rows.iter().filter(|row| !row.is_comment);
        let is_category = |column: usize| {
            let cells = data().filter_map(|row| row.cells.get(column)).filter(|cell| !is_missing_number(&cell.text));
            cells.map(|cell| if notation.parse(&cell.text).is_some() { -1 } else { 1 }).sum::<i64>() > 0
        };
        let named = names.iter().rposition(|name| !name.is_empty()).map(|last| last + 1);
        let filled = || data().map(Record::width).filter(|&width| width <= names.len()).max().unwrap_or(names.len());
        let (start, line) = rows.first().map_or((head.len(), 0), |row| (row.start, row.line));
        Ok(Self {
            separator,
            notation,
            required: named.unwrap_or_else(filled),
            is_category: (0..names.len()).map(is_category).collect(),
            names,
            start,
            line,
            skipped: 0,
        })
    }
}

fn no_rows(records: &[Record]) -> Fault {
    let fault = Fault::unsupported("is in no format that gigacube reads: as a table, it has no row with three numbers");
    match records.iter().find(|record| !record.is_comment) {
        Some(record) if record.numbers() > 0 || records.iter().any(|record| record.numbers() > 0) => {
            fault.help("a table needs columns for X, Y and Z, set apart by commas, semicolons, tabs or spaces")
        }
        _ => fault.help("give a table, a NumPy array, or a PLY, LAS, LAZ, MagicaVoxel or glTF file"),
    }
}
