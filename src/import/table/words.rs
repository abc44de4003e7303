//! Columns that mix numbers with words: measurements with gaps, or codes that are categories.

use super::number::{Notation, is_beyond_limit, is_missing_number};
use super::part::Gaps;
use crate::import::Report;
use crate::import::columns::{Column, Data, List, Numbers};
use crate::import::text::{counted, quoted};

/// The most distinct words that a column of measurements has, such as `unestimated` and `NS`.
const MOST_WORDS: usize = 8;
/// Whole numbers are amounts and not codes if so many differ for each distinct word.
const AMOUNTS_PER_WORD: usize = 20;

/// Whether a column that began with numbers may be one of codes. Words among measurements, such as `<0.01`, are gaps.
pub(super) fn may_hold_labels(column: &Column, gaps: &Gaps) -> bool {
    let Some(numbers) = column.numbers() else { return false };
    let measured = || numbers.iter().filter(|value| value.is_finite()).count() as u64;
    match gaps.words - gaps.limits {
        0 => gaps.limits > 0 && measured() == 0,
        words => numbers.is_whole() || words > measured() + gaps.limits,
    }
}

fn is_word(label: &str, notation: Notation) -> bool {
    notation.parse(label.as_bytes()).is_none() && !is_missing_number(label.as_bytes())
}

fn values_of(labels: &[String], notation: Notation) -> Vec<f64> {
    labels.iter().map(|label| notation.parse(label.as_bytes()).unwrap_or(f64::NAN)).collect()
}

/// Whether some labels are measurements and a few words, however many rows have those words.
fn are_measurements(labels: &[String], notation: Notation) -> bool {
    let words = labels.iter().filter(|label| is_word(label, notation) && !is_beyond_limit(label.as_bytes()));
    let words: Vec<&String> = words.take(MOST_WORDS + 1).collect();
    if words.len() > MOST_WORDS {
        return false;
    }
    let values = values_of(labels, notation);
    let distinct = values.iter().filter(|value| value.is_finite()).count();
    let is_padded = |label: &String| matches!(label.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let are_measurements = match values.iter().any(|value| value.is_finite() && value.fract() != 0.0) {
        true => distinct > words.len(),
        false => {
            distinct >= AMOUNTS_PER_WORD * words.len().max(1)
                && !words.iter().any(|word| word.contains(char::is_numeric))
        }
    };
    are_measurements && !labels.iter().any(is_padded)
}

/// Makes numbers of a column of labels that are measurements, or that is among those known to hold `numbers`.
pub(super) fn recover_numbers(column: &mut Column, notation: Notation, numbers: &[String]) -> Option<Gaps> {
    let Data::Categories { codes, labels } = &column.data else { return None };
    if !numbers.contains(&column.name) && !are_measurements(labels, notation) {
        return None;
    }
    let values = values_of(labels, notation);
    let value = |row: usize| values.get(codes[row] as usize).copied().unwrap_or(f64::NAN);
    let cell = |row: usize| (row, labels.get(codes[row] as usize).cloned().unwrap_or_default());
    let are_words: Vec<bool> = labels.iter().map(|label| is_word(label, notation)).collect();
    let word_rows = || (0..codes.len()).filter(|&row| are_words.get(codes[row] as usize) == Some(&true));
    let gaps = Gaps { first_word: word_rows().next().map(cell), words: word_rows().count() as u64, ..Gaps::default() };
    column.first_gap = (0..codes.len()).find(|&row| value(row).is_nan()).map(cell);
    column.data = Data::Numbers(Numbers::from_fn(codes.len(), value));
    Some(gaps)
}

/// The same for a typed file's column of text, if some of it is numbers with fractions. Whole ones were saved as names.
pub(in crate::import) fn recover_measurements(list: &mut List, numbers: &[String], report: &mut Report) {
    let is_fraction = |label: &String| Notation::PLAIN.parse(label.as_bytes()).is_some() && label.contains('.');
    let recover = |column: &mut Column| match &column.data {
        Data::Categories { labels, .. } if numbers.contains(&column.name) || labels.iter().any(is_fraction) => {
            recover_numbers(column, Notation::PLAIN, numbers)
        }
        _ => None,
    };
    let gaps: Vec<Gaps> = list.columns.iter_mut().map(|column| recover(column).unwrap_or_default()).collect();
    warn(list, &gaps, report);
}

/// Warns of the words that each column had among its numbers, and says what became of them.
pub(super) fn warn(list: &List, gaps: &[Gaps], report: &mut Report) {
    for (column, Gaps { first_word, words, .. }) in list.columns.iter().zip(gaps) {
        let Some((row, word)) = first_word else { continue };
        report.warn(format!(
            "column {} has {} no number, such as {} on {}; {}",
            quoted(&column.name),
            counted(*words, "cell that is", "cells that are"),
            quoted(word),
            list.place(*row),
            if column.numbers().is_some() {
                "such cells are read as missing"
            } else {
                "the column is read as categories"
            }
        ));
    }
}
