//! The names and categories of an exported PLY file, which its comments hold.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use crate::import::columns::{Data, List};
use crate::scene;

/// The comment that says how names are written. Each `category PROPERTY CODE LABEL` after it names a code, from zero up.
pub(crate) const ENCODED_NAMES: &str = "gigacube: names are percent-encoded";

/// Gives the columns of `list` the names and the labels that they were exported with, if they were.
pub(super) fn restore(comments: &[Vec<String>], list: &mut List) {
    if !comments.iter().any(|words| words.join(" ") == ENCODED_NAMES) {
        return;
    }
    let decoded = |word: &str| percent_decode_str(word).decode_utf8_lossy().into_owned();
    let mut categories: HashMap<&String, Vec<String>> = HashMap::new();
    for words in comments.iter().filter(|words| words.len() >= 3 && words[0] == "category") {
        categories.entry(&words[1]).or_default().push(decoded(&words[3..].concat()));
    }
    for column in &mut list.columns {
        if let Some((labels, numbers)) = categories.remove(&column.name).zip(column.numbers()) {
            let code = |number: f64| (0.0..labels.len() as f64).contains(&number).then_some(number as u32);
            let codes = numbers.iter().map(|number| code(number).unwrap_or(scene::Column::MISSING_CODE)).collect();
            column.data = Data::Categories { codes, labels };
        }
        column.name = decoded(&column.name);
    }
}
