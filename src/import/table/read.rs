//! Reads a table's rows, again if they show that its start was misleading, and makes a layer of them.

use std::io::{self, Read};

use super::fields::{Separator, count_lines};
use super::layout::Layout;
use super::number::Notation;
use super::part::{Gaps, Part};
use super::stream::{MAX_LINE_BYTES, Rows, long_line, whole_lines};
use super::{cleanup, gslib, matrix, sample, titles, totals, words};
use crate::import::columns::{Column, List, Names, find_column, unnamed};
use crate::import::text::{counted, quoted};
use crate::import::{BoxSize, DecimalMark, Fault, Format, Imported, ReadOptions, Report, Source};

/// The titles, the header and the first rows must be within this much text.
const HEAD_BYTES: usize = 2 * MAX_LINE_BYTES;
/// It starts the colour codes that text copied from a terminal may hold.
const ESCAPE: u8 = 0x1b;

/// The rows of a table, and what each column's text held beside numbers.
#[derive(Default)]
struct Table {
    list: List,
    gaps: Vec<Gaps>,
    /// How many lines among the rows are no rows.
    skipped: u64,
}

pub(in crate::import) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let head = read_head(source)?;
    let mut layout = Layout::find(&head, options)?;
    let mut report = Report::new(Format::Table);
    let mut list = read_list(source, &mut layout, None, &[], &mut report)?;

    let cell_size = match gslib::Header::parse(&head) {
        _ if options.position.is_some() => None,
        Some(header) => header.place_rows(&mut list, &mut report)?,
        None => matrix::unfold(&mut list, &mut report)?.then_some([1.0; 3]),
    };
    cleanup::warn_of_numbered_header(&list, &mut report);
    list.turn = titles::turn(&head[..layout.start]);
    let box_size = cell_size.filter(|_| options.voxel_size.is_none()).map(BoxSize::Fixed);
    list.into_layer(
        source.name(),
        &ReadOptions { box_size: options.box_size.clone().or(box_size), ..options.clone() },
        report,
    )
}

/// The rows, with what typing left in their cells put right, but for the text of a `key` column. Words in the
/// columns named in `numbers` are missing values.
pub(super) fn read_list(
    source: &Source,
    layout: &mut Layout,
    key: Option<usize>,
    numbers: &[String],
    report: &mut Report,
) -> Result<List, Fault> {
    let Table { mut list, mut gaps, skipped } = read_settled(source, layout, report)?;
    describe(layout, skipped, report);
    list.columns.iter_mut().for_each(cleanup::fill_dittos);
    list.columns.iter_mut().for_each(cleanup::unguard_formulas);
    let exact = key.map(|key| (key, list.columns.remove(key), gaps.remove(key)));
    cleanup::strip_units(&mut list, layout.notation, report);
    for (column, gaps) in list.columns.iter_mut().zip(&mut gaps) {
        if let Some(recovered) = words::recover_numbers(column, layout.notation, numbers) {
            *gaps = recovered;
        }
    }
    words::warn(&list, &gaps, report);
    cleanup::settle_look_alikes(&mut list, report);
    exact.into_iter().for_each(|(key, column, _)| list.columns.insert(key, column));
    Ok(list)
}

/// Whether it is a table whose header names its positions.
pub(in crate::import) fn names_position(source: &Source, options: &ReadOptions) -> bool {
    let layout = read_head(source).and_then(|head| Layout::find(&head, options));
    layout.is_ok_and(|Layout { names, .. }| match &options.position {
        Some(wanted) => wanted.iter().all(|name| find_column(&names, name).is_some()),
        None => Names::new(&names).position().is_some() || Names::new(&names).plane().is_some(),
    })
}

/// Reads the rows until `layout` is right for them all, and leaves out those that sum up the others.
fn read_settled(source: &Source, layout: &mut Layout, report: &mut Report) -> Result<Table, Fault> {
    let mut table = Table::default();
    table.read(source, layout, usize::MAX)?;
    if table.list.rows == 0 {
        return Err(Fault::malformed("has a header but no rows").help("export the table again, with its rows"));
    }
    if let Some(notation) = table.late_notation(layout) {
        layout.notation = notation;
        table.read(source, layout, usize::MAX)?;
    }
    if let Some((row, cell)) = table.gaps.iter().filter_map(|gaps| gaps.first_doubtful.as_ref()).min() {
        return Err(sample::doubtful_mark(cell).at(table.list.place(*row)));
    }
    let totals = totals::count(&table.list)?;
    let rows = table.list.rows - totals;
    if totals > 0 {
        let totals = counted(totals as u64, "row that sums up the others is", "rows that sum up the others are");
        report.warn(format!("{totals} left out, from {}", table.list.place(rows)));
        table.read(source, layout, rows)?;
    }
    // A label keeps its own spelling, as in `007`, so a column that turns out to hold labels is read again.
    let is_late = |&column: &usize| words::may_hold_labels(&table.list.columns[column], &table.gaps[column]);
    let late: Vec<usize> = (0..table.list.columns.len()).filter(is_late).collect();
    if !late.is_empty() {
        late.iter().for_each(|&column| layout.is_category[column] = true);
        let gaps = std::mem::take(&mut table.gaps);
        table.read(source, layout, rows)?;
        table.gaps = gaps;
    }
    Ok(table)
}

impl Table {
    /// Replaces the rows with up to `max_rows` from `source`. The old ones go first, so that both are never in memory.
    fn read(&mut self, source: &Source, layout: &Layout, max_rows: usize) -> Result<(), Fault> {
        *self = Self::default();
        let mut text = source.open_text()?;
        io::copy(&mut text.by_ref().take(layout.start as u64), &mut io::sink())?;
        let is_utf16 = matches!(source.head(2)?[..], [0xff, 0xfe] | [0xfe, 0xff]);
        *self = Self::new(Rows::read(text, layout, max_rows, source.len >> u8::from(is_utf16))?, layout);
        Ok(())
    }

    fn new(rows: Rows, layout: &Layout) -> Self {
        let gaps = |part: &Part| match part {
            Part::Numbers(_, gaps) => gaps.notes(),
            Part::Labels(_) => Gaps::default(),
        };
        let gaps: Vec<Gaps> = rows.parts.iter().map(gaps).collect();
        let name = |index: usize| {
            Some(&layout.names[index]).filter(|name| !name.is_empty()).map_or_else(|| unnamed(index), String::clone)
        };
        let mut columns: Vec<Column> =
            rows.parts.into_iter().enumerate().map(|(index, part)| part.into_column(name(index))).collect();
        // A separator at the end of each line makes a column with no name and no values.
        while columns.len() > layout.required && columns.last().is_some_and(Column::is_blank) {
            columns.pop();
        }
        let list = List {
            columns,
            rows: rows.count,
            has_names: layout.names.iter().any(|name| !name.is_empty()),
            has_row_names: layout.has_row_names,
            lines: rows.row_lines,
            ..List::default()
        };
        Self { list, gaps, skipped: rows.skipped }
    }

    /// The notation that the later rows show, where the first had only whole numbers and so left it a guess.
    fn late_notation(&self, layout: &Layout) -> Option<Notation> {
        let is_doubtful = self.gaps.iter().any(|gaps| gaps.first_doubtful.is_some());
        let has_fractions = || self.list.columns.iter().filter_map(Column::numbers).any(|numbers| !numbers.is_whole());
        let commas = Notation { mark: DecimalMark::Comma, has_groups: false, is_certain: false };
        match () {
            () if !layout.is_mark_guessed => None,
            () if self.gaps.iter().any(|gaps| gaps.has_decimal_commas) => Some(commas),
            () if is_doubtful && has_fractions() => Some(Notation { has_groups: true, ..Notation::PLAIN }),
            () => (is_doubtful && layout.separator == Separator::Byte(b';')).then_some(commas),
        }
    }
}

/// Reads `count` rows of plain numbers between spaces, which start on `line`. There may be fewer.
pub(in crate::import) fn read_numbers(
    text: impl Read + Send,
    names: Vec<String>,
    count: usize,
    line: u64,
) -> Result<List, Fault> {
    let layout = Layout {
        separator: Separator::Blanks,
        notation: Notation { is_certain: false, ..Notation::PLAIN },
        is_mark_guessed: false,
        required: names.len(),
        is_category: vec![false; names.len()],
        names,
        has_row_names: false,
        has_counts: false,
        start: 0,
        line,
        skipped: 0,
    };
    let Table { list, gaps, .. } = Table::new(Rows::read(text, &layout, count, 0)?, &layout);
    if let Some((column, (row, word))) =
        list.columns.iter().zip(gaps).find_map(|(column, gaps)| Some((column, gaps.first_word?)))
    {
        let cause = format!("column {} holds {}, which is not a number", quoted(&column.name), quoted(&word));
        return Err(Fault::malformed(cause).at(list.place(row)).help("correct or remove the row"));
    }
    Ok(list)
}

/// Whole lines from the start.
pub(super) fn read_head(source: &Source) -> Result<Vec<u8>, Fault> {
    let mut head = Vec::new();
    let is_cut = source.open_text()?.take(HEAD_BYTES as u64).read_to_end(&mut head)? == HEAD_BYTES;
    let is_control = |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace() && **byte != ESCAPE;
    if head.iter().take(1024).filter(is_control).count() * 16 > head.len().min(1024) {
        return Err(Fault::unsupported(
            "is in no format that gigacube reads: it is not text, and has no known signature",
        )
        .help(format!("{}; text must be UTF-8, or UTF-16 with a byte-order mark", crate::import::foreign::ANY)));
    }
    if is_cut {
        head.truncate(whole_lines(&head));
    }
    if is_cut && head.len() < HEAD_BYTES - MAX_LINE_BYTES {
        return Err(long_line(count_lines(&head) + 1));
    }
    Ok(head)
}

fn describe(layout: &Layout, skipped_among_rows: u64, report: &mut Report) {
    let mut phrase = format!("{}-separated", layout.separator.name());
    if layout.notation.mark == DecimalMark::Comma {
        phrase += ", decimal commas";
    }
    if layout.names.iter().all(String::is_empty) {
        phrase += ", no header";
    }
    if let skipped @ 1.. = layout.skipped + skipped_among_rows {
        phrase += &format!(", {} of titles, descriptions or comments", counted(skipped, "line", "lines"));
    }
    report.step(phrase);
}
