//! Tables that are known by the names in their header, and need have no positions.

use super::fields::Separator;
use super::layout::{Layout, SEPARATORS, description_rows};
use super::read::{read_head, read_list};
use super::sample::{Record, sample};
use crate::import::columns::List;
use crate::import::{Fault, ReadOptions, Report, Source, unpack};

/// How much text is searched for a header, before it is known to be there.
const GLANCE_BYTES: u64 = 1 << 14;
/// How many lines may stand above a header.
const MAX_TITLES: usize = 24;

/// The header's names, its separator, and the records from it on.
fn find<'a>(
    head: &'a [u8],
    is_header: impl Fn(&[String]) -> bool,
) -> Option<(Vec<String>, Separator, Vec<Record<'a>>)> {
    SEPARATORS.into_iter().find_map(|separator| {
        let mut records = sample(head, (0, 1), separator, 1);
        let place = records.iter().take(MAX_TITLES).position(|record| is_header(&record.names(separator)))?;
        Some((records[place].names(separator), separator, records.split_off(place)))
    })
}

/// The names of a table's columns, if a line near its start is a header that passes. It may be compressed.
pub(in crate::import) fn find_header(source: &Source, is_header: impl Fn(&[String]) -> bool) -> Option<Vec<String>> {
    let start = source.quiet().holding(unpack::head(&source.quiet(), GLANCE_BYTES).ok()?.into());
    Some(find(&read_head(&start).ok()?, is_header)?.0)
}

/// The rows under the header in which `key` finds a column. That column keeps its text exactly, and words in those
/// named in `numbers` are missing values. There may be no rows.
pub(in crate::import) fn read_headed(
    source: &Source,
    key: impl Fn(&[String]) -> Option<usize>,
    numbers: &[String],
    options: &ReadOptions,
    report: &mut Report,
) -> Result<List, Fault> {
    let head = read_head(source)?;
    let no_header = || Fault::malformed("has no header");
    let (names, separator, records) = find(&head, |names| key(names).is_some()).ok_or_else(no_header)?;
    let key = key(&names).ok_or_else(no_header)?;
    let below = &records[1..];
    // Rows of units have nothing that starts with a digit where the others have their first number.
    let first = (0..names.len()).find(|&column| column != key && below.iter().any(|row| row.is_number(column)));
    let rows = &below[first.map_or(0, |column| description_rows(below, [column; 3]))..];
    if rows.iter().all(|row| row.is_comment) {
        return Ok(List::default());
    }
    let mut layout = Layout::of_rows(&head, rows, names, separator, options)?;
    layout.is_category[key] = true;
    let mut own = Report::new(report.format);
    let list = read_list(source, &mut layout, Some(key), numbers, &mut own)?;
    report.warnings.append(&mut own.warnings);
    // The first step tells how the text is written.
    report.steps.extend(own.steps.into_iter().skip(1));
    Ok(list)
}
