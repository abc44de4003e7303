//! A column in pieces, as several cores read it.

use super::{Column, Labels, Numbers};

/// The cells of a column of numbers that hold none.
#[derive(Clone, Debug, Default)]
pub(in crate::import) struct Gaps {
    /// The first, and its row.
    pub first: Option<(usize, String)>,
    /// The first that is not a usual way to write "no value".
    pub first_word: Option<(usize, String)>,
    /// How many are such words.
    pub words: u64,
    /// How many of those tell of a measurement beyond a limit, as `<0.01` does.
    pub limits: u64,
    /// The first that is one number with a decimal point and another with a decimal comma.
    pub first_doubtful: Option<(usize, String)>,
}

/// Some rows of one column.
#[derive(Clone, Debug)]
pub(in crate::import) enum Part {
    Numbers(Numbers, Gaps),
    Labels(Labels),
}

impl Part {
    /// Adds `more` after the `rows` that are there.
    pub fn append(&mut self, rows: usize, more: Self) {
        match (self, more) {
            (Self::Numbers(numbers, gaps), Self::Numbers(more, more_gaps)) => {
                let moved = |gap: Option<(usize, String)>| gap.map(|(row, text)| (rows + row, text));
                numbers.append(more);
                gaps.first = gaps.first.take().or(moved(more_gaps.first));
                gaps.first_word = gaps.first_word.take().or(moved(more_gaps.first_word));
                gaps.first_doubtful = gaps.first_doubtful.take().or(moved(more_gaps.first_doubtful));
                gaps.words += more_gaps.words;
                gaps.limits += more_gaps.limits;
            }
            (Self::Labels(labels), Self::Labels(more)) => labels.append(more),
            _ => unreachable!("a reader decides the kind of a column before it reads any part"),
        }
    }

    pub fn into_column(self, name: String) -> Column {
        match self {
            Self::Numbers(numbers, gaps) => Column { first_gap: gaps.first, ..Column::of_numbers(name, numbers) },
            Self::Labels(labels) => Column::new(name, labels.finish()),
        }
    }
}
