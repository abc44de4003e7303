//! Works out from the start of a table how it is written: its separator, its header and where its rows begin.

use super::fields::{Cell, Separator};
use super::gslib;
use super::number::{Notation, is_beyond_limit, is_ditto, is_missing_number};
use super::sample::{Record, SAMPLED_RECORDS, notation, sample, usual_width};
use crate::import::columns::{MAX_COLUMNS, Names, find_column};
use crate::import::{Fault, ReadOptions};

/// In order of preference.
pub(super) const SEPARATORS: [Separator; 5] =
    [Separator::Byte(b'\t'), Separator::Byte(b';'), Separator::Byte(b','), Separator::Byte(b'|'), Separator::Blanks];
/// The most rows above a header that hold both words and three numbers, as "origin, 0, 0, 0" does.
const MAX_NUMERIC_TITLES: usize = 24;
/// The most rows of units, descriptions, types and defaults under a header.
const MAX_DESCRIPTION_ROWS: usize = 8;
/// With fewer rows than this, a pattern that they all follow may be chance.
const FEW_ROWS: usize = 8;
/// What Vulcan writes in the row above its row of defaults.
const TYPE_NAMES: [&str; 9] = ["float", "double", "integer", "int", "short", "long", "byte", "name", "string"];

/// How a table is written.
#[derive(Clone, Debug)]
pub(in crate::import) struct Layout {
    pub separator: Separator,
    pub notation: Notation,
    /// Whether the first rows showed no decimal mark, so that later ones may.
    pub is_mark_guessed: bool,
    /// Each column's name, which is empty if the file gives none.
    pub names: Vec<String>,
    /// Whether the first column is pandas' index, under a header that only numbers the others.
    pub has_row_names: bool,
    /// Whether a line with one whole number counts the rows after it, as at the start of each scan of a PTS file.
    pub has_counts: bool,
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

/// The record that names position columns, and those columns. One that is not a comment is preferred.
fn named_header(records: &[Record], separator: Separator, options: &ReadOptions) -> Option<(usize, [usize; 3])> {
    let (width, _) = usual_width(records);
    let data = records.iter().enumerate().filter(|(_, record)| record.is_data());
    let surely_row = data.enumerate().find(|(above, (_, record))| !record.has_words() || *above == MAX_NUMERIC_TITLES);
    let last = surely_row.map_or(records.len(), |(_, (index, _))| index);
    let header = |index: usize| {
        let record = &records[index];
        if record.width() < 2 || record.cells.len() > MAX_COLUMNS || record.cells.len() - record.numbers() < 2 {
            return None;
        }
        let names = record.names(separator);
        let given = options.position.as_ref().filter(|wanted| wanted.iter().all(|name| name.parse::<usize>().is_err()));
        let given =
            given.and_then(|wanted| wanted.iter().map(|name| find_column(&names, name)).collect::<Option<Vec<_>>>());
        let keys = Names::new(&names);
        let in_space = given.and_then(|columns| columns.try_into().ok()).or_else(|| keys.position());
        let position = in_space.or_else(|| keys.plane().map(|[x, y]| [x, y, y]))?;
        // A sentence may mention x, y and z, so a header must also be as wide as the rows, unless nothing else is.
        let misfit = names.len().abs_diff(width).min(record.width().abs_diff(width));
        let rank = (
            misfit.min(2),
            in_space.is_none(),
            record.is_comment,
            if record.is_comment { usize::MAX - index } else { index },
        );
        (misfit == 0 || width == 0 || (!record.is_comment && (in_space.is_some() || misfit == 1)))
            .then_some((rank, index, position))
    };
    (last.saturating_sub(SAMPLED_RECORDS)..records.len().min(last + 1))
        .filter_map(header)
        .min()
        .map(|(_, index, position)| (index, position))
}

/// The separator that gives a header with position columns, or else the most rows of numbers.
fn choose_separator<'a>(head: &'a [u8], axes: usize, options: &ReadOptions) -> (Separator, Vec<Record<'a>>) {
    let mut best = ((false, false, 0), Separator::Blanks, Vec::new());
    for separator in SEPARATORS {
        if matches!(separator, Separator::Byte(byte) if !head.contains(&byte)) {
            continue;
        }
        let records = sample(head, (0, 1), separator, axes);
        let (_, rows) = usual_width(&records);
        let has_header =
            named_header(&records, separator, options).is_some_and(|(index, _)| !records[index].is_comment);
        // Labels hold spaces, and numbers between them, so spaces must do far better than another separator.
        let is_aligned_by_tabs = best.1 == Separator::Byte(b'\t');
        let weight = if separator == Separator::Blanks && !is_aligned_by_tabs { 1 } else { 2 };
        let score = (rows > 0, has_header, rows * weight);
        if score > best.0 || best.2.is_empty() {
            best = (score, separator, records);
        }
    }
    (best.1, best.2)
}

/// How many rows under the header describe the columns: they hold words or dashes, and no numbers but defaults.
pub(super) fn description_rows(rows: &[Record], position: [usize; 3]) -> usize {
    let positions =
        |row: &Record| position.map(|column| row.cells.get(column).map_or(Vec::new(), |cell| cell.text.to_vec()));
    // A row that has lost its position still has labels like those of the rows below.
    let is_damaged_row = |row: &Record| {
        let has_label = |row: &Record, column: usize| row.is_word(column) && !is_beyond_limit(&row.cells[column].text);
        let below = |column: usize| rows.iter().filter(move |other| has_label(other, column) && other.is_data());
        let words = || (0..row.cells.len()).filter(|&column| row.is_word(column));
        let recurs = |column: usize| below(column).any(|other| other.cells[column].text == row.cells[column].text);
        words().any(recurs) || (row.has_words() && words().all(|column| below(column).next().is_some()))
    };
    let is_description = |row: &&Record| {
        let first = row.cells[0].text.to_ascii_lowercase();
        let holds_defaults = first.ends_with(b":") || first.starts_with(b"default") || first.starts_with(b"variable");
        let starts_with_digit =
            |text: &Vec<u8>| text.iter().find(|&&byte| byte != b'-').is_some_and(u8::is_ascii_digit);
        !row.is_comment
            && (row.has_words() || row.cells.iter().any(|cell| *cell.text == *b"-"))
            && (holds_defaults || (row.numbers() == 0 && !is_damaged_row(row)))
            && !positions(row).iter().any(starts_with_digit)
    };
    let count = rows.iter().take(MAX_DESCRIPTION_ROWS).take_while(is_description).count();

    // After descriptions and types, Vulcan writes a row of defaults that may be all numbers. It is no place, though.
    let is_type = |cell: &&Cell| TYPE_NAMES.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(&cell.text));
    let has_defaults = match rows {
        [_, types, next, ..] if count == 2 => {
            let [x, y, z] = positions(next);
            2 * types.cells.iter().filter(is_type).count() > types.width()
                && (x == y || !next.is_number(position[0]))
                && y == z
        }
        _ => false,
    };
    count + usize::from(has_defaults)
}

/// Whether a record is one whole number, which counts the rows.
fn is_count(record: &Record) -> bool {
    record.cells.len() == 1 && record.leading_count().is_some() && !record.is_comment
}

/// Whether some cells are `0`, `1`, `2` and so on, as pandas names columns that have no names.
fn numbers_columns(cells: &[Cell]) -> bool {
    cells.iter().enumerate().all(|(number, cell)| *cell.text == *number.to_string().as_bytes())
}

/// Whether a record is such a header, with an empty cell over the index.
fn is_index_header(record: &Record) -> bool {
    record.width() > 3 && record.cells[0].text.is_empty() && numbers_columns(&record.cells[1..])
}

/// Whether the rows have one cell more than the header, because R and pandas may write no name over the row names.
fn has_unnamed_row_names(rows: &[Record], names: usize, separator: Separator) -> bool {
    let Some(first) = rows.first().filter(|row| row.width() == names + 1) else { return false };
    let starts_count = first.leading_count().is_some_and(|count| count <= 1);
    let rises = rows.iter().map(Record::leading_count).is_sorted_by(|a, b| a.is_some() && a < b);
    // Between commas, a decimal comma is the likelier cause of one more cell.
    let counts = match separator {
        Separator::Byte(b',') => false,
        Separator::Blanks if starts_count => true,
        _ => rises && (starts_count || rows.len() >= FEW_ROWS),
    };
    rows.iter().all(|row| row.cells.len() == first.cells.len()) && (first.cells[0].is_quoted || counts)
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
    // With no index, `0,1,2` could be a box, but not above a column whose every number has a fraction.
    let below = &records[first + 1..];
    let has_fractions = |column: usize| {
        let is_marked = |cell: &Cell| cell.text.iter().any(|byte| b".,".contains(byte));
        below.iter().all(|row| row.is_number(column) && is_marked(&row.cells[column]))
    };
    let is_numbered =
        numbers_columns(&records[first].cells) && below.len() >= FEW_ROWS && (0..width).any(has_fractions);
    if is_numbered || is_index_header(&records[first]) {
        return Some((None, first + 1));
    }
    let is_names = |record: &&Record| record.cells.len() == width && 2 * record.width() > width && record.has_words();
    let above = records[..first].iter().rev().take_while(|record| is_names(record) && !record.is_comment).count();
    Some(((above > 0).then(|| first - above), first))
}

impl Layout {
    /// Examines `head`, which is whole lines from the start of a table.
    pub(super) fn find(head: &[u8], options: &ReadOptions) -> Result<Self, Fault> {
        if let Some(header) = gslib::Header::parse(head) {
            let rows = |separator| sample(head, (header.start, header.line), separator, 1);
            let fits = |separator: &Separator| {
                header.names.len() > 1 && usual_width(&rows(*separator)).0 == header.names.len()
            };
            let separator = [Separator::Blanks].into_iter().chain(SEPARATORS).find(fits).unwrap_or(Separator::Blanks);
            return Self::of_rows(head, &rows(separator), header.names, separator, options);
        }
        let (mut separator, mut records) = choose_separator(head, 3, options);
        if !records.iter().any(Record::is_data) {
            let flat = choose_separator(head, 2, options);
            // Any text may have two numbers on some line.
            if 2 * usual_width(&flat.1).1 >= flat.1.len().max(3) {
                (separator, records) = flat;
            }
        }
        let (header, first) = match named_header(&records, separator, options) {
            Some((index, position)) => {
                // CloudCompare may write the number of points under its header, which is a comment.
                let has_count = records[index].is_comment && records.get(index + 1).is_some_and(is_count);
                let below = index + 1 + usize::from(has_count);
                (Some(index), below + description_rows(&records[below..], position))
            }
            None => unnamed_start(&records).ok_or_else(|| no_rows(&records))?,
        };
        let rows = &records[first..];
        let (width, _) = usual_width(rows);
        let mut names = header.map_or_else(|| vec![String::new(); width], |index| records[index].names(separator));
        if header.is_some() && has_unnamed_row_names(rows, names.len(), separator) {
            names.insert(0, String::new());
        }
        let layout = Self::of_rows(head, rows, names, separator, options)?;
        let has_row_names = header.is_none() && records[..first].last().is_some_and(is_index_header);
        let has_counts = records[..first].iter().rev().take(2).any(is_count);
        Ok(Self { has_row_names, has_counts, skipped: (first - usize::from(header.is_some())) as u64, ..layout })
    }

    pub(super) fn of_rows(
        head: &[u8],
        rows: &[Record],
        names: Vec<String>,
        separator: Separator,
        options: &ReadOptions,
    ) -> Result<Self, Fault> {
        if names.len() > MAX_COLUMNS {
            return Err(Fault::too_large(format!("has {} columns, and the limit is {MAX_COLUMNS}", names.len())));
        }
        let shown = notation(rows, separator, options)?;
        let notation = shown.unwrap_or(Notation { is_certain: false, ..Notation::PLAIN });
        let data = || rows.iter().filter(|row| !row.is_comment);
        // Rows that start with a label such as `#12` or `#ff8000` were sampled as comments.
        let may_start_with_label = Names::new(&names).position().is_some_and(|position| !position.contains(&0));
        let is_marked_row = |row: &&Record| row.is_comment && row.cells.len() == names.len() && row.numbers() >= 3;
        let marked_rows = rows.iter().filter(is_marked_row).count() as i64 * i64::from(may_start_with_label);
        let is_category = |column: usize| {
            let cells = data().filter_map(|row| row.cells.get(column)).filter(|cell| !is_missing_number(&cell.text));
            let cells = cells.filter(|cell| !is_beyond_limit(&cell.text) && !is_ditto(&cell.text));
            let words_less_numbers: i64 =
                cells.map(|cell| if notation.parse(&cell.text).is_some() { -1 } else { 1 }).sum();
            words_less_numbers + if column == 0 { marked_rows } else { 0 } > 0
        };
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let required = data().map(Record::width).filter(|&width| width <= names.len()).fold(named, usize::max);
        // A separator at the end of each line makes one more column, and more of them make no difference.
        let kept = names.len().min(required + 1);
        let (start, line) = rows.first().map_or((head.len(), 0), |row| (row.start, row.line));
        Ok(Self {
            separator,
            notation,
            is_mark_guessed: shown.is_none(),
            required,
            is_category: (0..kept).map(is_category).collect(),
            names: names[..kept].into(),
            has_row_names: false,
            has_counts: false,
            start,
            line,
            skipped: 0,
        })
    }
}

fn no_rows(records: &[Record]) -> Fault {
    let help = match records.iter().any(|record| record.numbers() > 0) {
        true => "a table needs columns for X, Y and Z, set apart by commas, semicolons, tabs or spaces",
        false => crate::import::foreign::ANY,
    };
    Fault::unsupported("is in no format that gigacube reads: as a table, it has no rows of coordinates").help(help)
}
