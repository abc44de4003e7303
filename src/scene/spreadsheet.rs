//! Text that stays text in a spreadsheet's cell.

use std::borrow::Cow;

/// Whether a spreadsheet would run this, were it not for any apostrophes in front.
pub(crate) fn is_formula(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    let is_number = bare.parse::<f64>().is_ok_and(f64::is_finite);
    (bare.starts_with(['\t', '\r']) || bare.trim_start().starts_with(['=', '+', '-', '@'])) && !is_number
}

/// `text` as one cell between `separator`s. What would run as a formula gets an apostrophe in front.
pub(crate) fn cell(text: &str, separator: char) -> Cow<'_, str> {
    let text: Cow<str> = if is_formula(text) { format!("'{text}").into() } else { text.into() };
    // A spreadsheet may split at any of these, whatever the file's own separator is.
    let needs_quotes = text.contains([separator, ';', '\t', '"', '\n', '\r']) || text.trim() != text;
    if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")).into() } else { text }
}

/// Takes away the apostrophe that [`cell`] adds.
pub(crate) fn unguard(text: &mut String) {
    if text.starts_with('\'') && is_formula(text) {
        text.remove(0);
    }
}
