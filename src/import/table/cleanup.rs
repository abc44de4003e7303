//! What spreadsheets and typing leave among a table's labels: units, ditto marks, and one name spelt two ways.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::number::{Notation, is_ditto, narrow};
use crate::import::Report;
use crate::import::columns::{Column, Data, List};
use crate::import::text::{listed, quoted};
use crate::scene;
use crate::scene::spreadsheet::{is_formula, unguard};

/// Units that a spreadsheet writes with no space between them and the number.
const SYMBOLS: [char; 5] = ['%', '°', '$', '€', '£'];
/// With more labels than this, a column holds names and not categories, and nobody minds their spelling.
const MAX_COMPARED_LABELS: usize = 4096;

/// Gives each row whose label is a ditto mark the label of the row above.
pub(super) fn fill_dittos(column: &mut Column) {
    let Data::Categories { codes, labels } = &mut column.data else { return };
    while let Some(ditto) = labels.iter().position(|label| is_ditto(label.as_bytes())) {
        labels.remove(ditto);
        let mut above = scene::Column::MISSING_CODE;
        for code in codes.iter_mut() {
            if *code as usize != ditto {
                above = *code - u32::from((ditto..=labels.len()).contains(&(*code as usize)));
            }
            *code = above;
        }
    }
}

/// Takes away the apostrophe that keeps a spreadsheet from running a name or a label, as in `'=A1`.
pub(super) fn unguard_formulas(column: &mut Column) {
    unguard(&mut column.name);
    // Where a formula lacks it, the apostrophes are part of the others, and two labels could become one.
    if let Data::Categories { labels, .. } = &mut column.data
        && !labels.iter().any(|label| !label.starts_with('\'') && is_formula(label))
    {
        labels.iter_mut().for_each(unguard);
    }
}

/// Warns of a first row of `0,1,2`, which is the header that pandas gives columns with no names, or else a box.
pub(super) fn warn_of_numbered_header(list: &List, report: &mut Report) {
    let numbers = || list.columns.iter().filter_map(Column::numbers);
    let is_numbered = (0..list.columns.len()).map(|number| number as f64).eq(numbers().map(|numbers| numbers.get(0)));
    if !list.has_names && is_numbered && list.rows > 1 {
        report.warn(format!("{} is read as a box; remove it if it only numbers the columns", list.place(0)));
    }
}

/// A label as a number and its unit, as in `0.8%`, `$12` or `2.5 g/t`.
fn with_unit(label: &str, notation: Notation) -> Option<(f64, &str)> {
    let (number, unit) = match (label.strip_prefix(SYMBOLS), label.strip_suffix(SYMBOLS)) {
        (Some(number), _) => (number, &label[..label.len() - number.len()]),
        (_, Some(number)) => (number, &label[number.len()..]),
        _ => label.rsplit_once(' ').filter(|(_, unit)| unit.starts_with(char::is_alphabetic))?,
    };
    Some((notation.parse(number.trim().as_bytes())?, unit))
}

/// Makes numbers of each column whose labels are all numbers with one unit.
pub(super) fn strip_units(list: &mut List, notation: Notation, report: &mut Report) {
    for column in &mut list.columns {
        let Data::Categories { codes, labels } = &column.data else { continue };
        let Some((_, unit)) = labels.first().and_then(|label| with_unit(label, notation)) else { continue };
        let number =
            |label: &String| with_unit(label, notation).filter(|(_, own)| *own == unit).map(|(number, _)| number);
        if let Some(numbers) = labels.iter().map(number).collect::<Option<Vec<f64>>>() {
            report.step(format!("{} in {unit}", column.name));
            let values: Vec<f64> =
                codes.iter().map(|&code| numbers.get(code as usize).copied().unwrap_or(f64::NAN)).collect();
            column.data = Data::Numbers(values.into());
        }
    }
}

/// Settles categories that differ only in letter case, width or a final full stop. A rare spelling of a common word is a
/// slip, and joins it. Others may be meant, as `Co` and `CO` are, so they stay apart with a warning.
pub(super) fn settle_look_alikes(list: &mut List, report: &mut Report) {
    /// A slip is at most one in so many of the rows that have the usual spelling.
    const SLIP_SHARE: usize = 4;
    /// Shorter labels are symbols, whose case tells them apart.
    const SHORTEST_WORD: usize = 3;
    let key =
        |label: &str| label.trim_end_matches('.').chars().map(narrow).flat_map(char::to_lowercase).collect::<String>();
    for Column { name, data, .. } in &mut list.columns {
        let Data::Categories { codes, labels } = data else { continue };
        let mut alike: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for code in (0..labels.len()).filter(|_| labels.len() <= MAX_COMPARED_LABELS) {
            alike.entry(key(&labels[code])).or_default().push(code);
        }
        alike.retain(|_, spellings| spellings.len() > 1);
        if alike.is_empty() {
            continue;
        }
        let mut counts = vec![0; labels.len()];
        codes.iter().filter(|&&code| (code as usize) < labels.len()).for_each(|&code| counts[code as usize] += 1);
        let mut meant: Vec<usize> = (0..labels.len()).collect();
        let mut slips = Vec::new();
        let mut doubt = None;
        for (key, mut spellings) in alike {
            spellings.sort_by_key(|&code| Reverse(counts[code]));
            for &other in &spellings[1..] {
                let [usual_label, other_label] = [spellings[0], other].map(|code| quoted(&labels[code]));
                if key.chars().count() >= SHORTEST_WORD && counts[other] * SLIP_SHARE <= counts[spellings[0]] {
                    meant[other] = spellings[0];
                    slips.push(format!("{other_label} as {usual_label}"));
                } else {
                    doubt.get_or_insert(format!("{usual_label} and {other_label}"));
                }
            }
        }
        if let Some(both) = doubt {
            report.warn(format!("column {} has both {both}, which are two categories", quoted(name)));
        }
        if !slips.is_empty() {
            report.step(format!("{name} with {}", listed(slips)));
            let kept: Vec<usize> = (0..labels.len()).filter(|&code| meant[code] == code).collect();
            let new_codes: Vec<u32> =
                meant.iter().map(|&code| kept.partition_point(|&own| own < code) as u32).collect();
            codes.iter_mut().for_each(|code| *code = new_codes.get(*code as usize).copied().unwrap_or(*code));
            *labels = kept.into_iter().map(|code| labels[code].clone()).collect();
        }
    }
}
