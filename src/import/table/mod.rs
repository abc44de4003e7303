//! Tables of text: block models, box lists and XYZ points, in whatever dialect they were saved.

mod chunk;
mod cleanup;
mod fields;
mod gslib;
mod headed;
mod layout;
mod matrix;
mod number;
mod part;
mod read;
mod sample;
mod stream;
mod titles;
mod totals;
mod words;

pub(super) use headed::{find_header, read_headed};
pub(super) use read::{names_position, read, read_numbers};
pub(super) use words::recover_measurements;

/// What tables are usually called. A `.txt` is as often a note.
pub(super) const EXTENSIONS: &[&str] = &["csv", "tsv", "xyz", "pts", "gslib", "blocks"];
