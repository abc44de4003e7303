//! One named column of a list.

use std::collections::HashMap;

use rayon::prelude::*;

use super::numbers::Numbers;
use crate::import::text::{decode, figure};
use crate::parallel;
use crate::scene::{self, Attribute};

/// Categories as they are collected: a code for each row, and the bytes of each distinct label.
#[derive(Clone, Debug, Default)]
pub(in crate::import) struct Labels {
    pub codes: Vec<u32>,
    known: HashMap<Box<[u8]>, u32>,
    /// The last label and its code. Neighbouring rows mostly agree, which saves the hash.
    recent: (Vec<u8>, u32),
}

impl Labels {
    /// Adds a row. An empty label is a missing value.
    #[inline]
    pub fn push(&mut self, label: &[u8]) {
        if label.is_empty() {
            return self.codes.push(scene::Column::MISSING_CODE);
        }
        if self.recent.0 != label {
            self.recent.1 = self.code_of(label);
            label.clone_into(&mut self.recent.0);
        }
        self.codes.push(self.recent.1);
    }

    /// Forgets the rows from `rows` on.
    pub fn truncate(&mut self, rows: usize) {
        self.codes.truncate(rows);
    }

    /// The code of a label, which is new if the label is.
    pub fn code_of(&mut self, label: &[u8]) -> u32 {
        let next = self.known.len() as u32;
        self.known.get(label).copied().unwrap_or_else(|| *self.known.entry(label.into()).or_insert(next))
    }

    pub fn append(&mut self, more: Self) {
        let mut own_codes = vec![0; more.known.len()];
        more.known.iter().for_each(|(label, &code)| own_codes[code as usize] = self.code_of(label));
        self.codes.extend(more.codes.iter().map(|&code| own_codes.get(code as usize).copied().unwrap_or(code)));
    }

    /// Decodes the labels and sorts them, so that a category's colour does not depend on the order of the rows.
    pub fn finish(mut self) -> Data {
        let mut decoded = parallel::map(&Vec::from_iter(self.known), |(label, code)| (decode(label), *code));
        let number = |label: &str| label.parse::<u64>().unwrap_or(u64::MAX);
        decoded.par_sort_unstable_by(|(a, _), (b, _)| (number(a), a).cmp(&(number(b), b)));
        let mut labels = Vec::new();
        let mut new_codes = vec![0; decoded.len()];
        for (label, code) in decoded {
            if labels.last() != Some(&label) {
                labels.push(label);
            }
            new_codes[code as usize] = labels.len() as u32 - 1;
        }
        parallel::update(&mut self.codes, |_, code| *code = new_codes.get(*code as usize).copied().unwrap_or(*code));
        Data::Categories { codes: self.codes, labels }
    }
}

/// The content of a [`Column`].
#[derive(Clone, Debug)]
pub(in crate::import) enum Data {
    Numbers(Numbers),
    Categories { codes: Vec<u32>, labels: Vec<String> },
}

/// A named value for each row.
#[derive(Clone, Debug)]
pub(in crate::import) struct Column {
    pub name: String,
    pub data: Data,
    /// The first row of a column of numbers that holds neither a number nor NaN, and what it holds.
    pub first_gap: Option<(usize, String)>,
    /// The value of full brightness, if the column's type tells it.
    pub white: Option<f64>,
}

impl Column {
    pub fn new(name: impl Into<String>, data: Data) -> Self {
        Self { name: name.into(), data, first_gap: None, white: None }
    }

    pub fn of_numbers(name: impl Into<String>, numbers: impl Into<Numbers>) -> Self {
        Self::new(name, Data::Numbers(numbers.into()))
    }

    pub fn numbers(&self) -> Option<&Numbers> {
        if let Data::Numbers(numbers) = &self.data { Some(numbers) } else { None }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        match &self.data {
            Data::Numbers(numbers) => numbers.len(),
            Data::Categories { codes, .. } => codes.len(),
        }
    }

    /// A column of so many `rows`, each a copy of the one that `source` gives.
    pub fn gather(&self, rows: usize, source: impl Fn(usize) -> usize + Sync) -> Self {
        let data = match &self.data {
            Data::Numbers(numbers) => Data::Numbers(numbers.values().gather(rows, source).into()),
            Data::Categories { codes, labels } => {
                Data::Categories { codes: parallel::collect(rows, |row| codes[source(row)]), labels: labels.clone() }
            }
        };
        Self::new(&self.name, data)
    }

    /// The same for a list of `sources`, in which a row that it does not have gives a missing value.
    pub fn look_up(&self, sources: &[u32]) -> Self {
        let data = match &self.data {
            Data::Numbers(numbers) => Data::Numbers(Numbers::from_fn(sources.len(), |row| {
                numbers.values().get(sources[row] as usize).unwrap_or(f64::NAN)
            })),
            Data::Categories { codes, labels } => {
                let code = |&source: &u32| codes.get(source as usize).copied().unwrap_or(scene::Column::MISSING_CODE);
                Data::Categories { codes: parallel::map(sources, code), labels: labels.clone() }
            }
        };
        Self::new(&self.name, data)
    }

    /// Whether most rows hold a number. A slip in one row must not change what a column is taken for.
    pub fn is_mostly_numbers(&self) -> bool {
        let Data::Categories { codes, labels } = &self.data else { return true };
        2 * parallel::count(codes.len(), |row| is_number(labels.get(codes[row] as usize))) >= codes.len()
    }

    /// Whether it is a column of numbers that has none.
    pub fn is_blank(&self) -> bool {
        self.numbers().is_some_and(|numbers| numbers.all(|value| !value.is_finite()))
    }

    /// Whether the rows differ.
    pub fn varies(&self) -> bool {
        match &self.data {
            Data::Numbers(numbers) => numbers.constant().is_none(),
            Data::Categories { codes, .. } => codes.iter().any(|code| *code != codes[0]),
        }
    }

    /// The numbers if they all pass `test`, or else the first row that does not and what it holds.
    pub fn require(&self, test: impl Fn(usize, f64) -> bool + Sync) -> Result<&Numbers, (usize, String)> {
        match &self.data {
            Data::Numbers(numbers) => match (numbers.first_failing(test), &self.first_gap) {
                (None, _) => Ok(numbers),
                (Some(row), Some(gap)) if gap.0 == row => Err(gap.clone()),
                (Some(row), _) => Err((row, figure(numbers.get(row)))),
            },
            Data::Categories { codes, labels } => {
                let label = |row: usize| labels.get(*codes.get(row)? as usize);
                let row = (0..codes.len()).find(|&row| !is_number(label(row))).unwrap_or(0);
                Err((row, label(row).cloned().unwrap_or_default()))
            }
        }
    }

    /// Its values in the narrowest type that loses nothing.
    pub fn into_attribute(self) -> Attribute {
        let values = match self.data {
            Data::Numbers(numbers) => numbers.narrowed(),
            // The code of no category becomes the last of a narrower type, which has no label either.
            Data::Categories { codes, labels } if labels.len() <= u8::MAX.into() => {
                scene::Column::categories(parallel::map(&codes, |&code| code as u8), labels)
            }
            Data::Categories { codes, labels } if labels.len() <= u16::MAX.into() => {
                scene::Column::categories(parallel::map(&codes, |&code| code as u16), labels)
            }
            Data::Categories { codes, labels } => scene::Column::categories(codes, labels),
        };
        Attribute::new(self.name, values)
    }
}

fn is_number(label: Option<&String>) -> bool {
    label.is_some_and(|label| label.replacen(',', ".", 1).parse().is_ok_and(f64::is_finite))
}
