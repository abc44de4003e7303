//! Text on its way from a file to a person.

use std::fmt::{self, Write};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use unicode_normalization::UnicodeNormalization;

/// How many names a message lists.
const LISTED_NAMES: usize = 24;
/// How many characters of a cell a message shows.
const QUOTED_CHARACTERS: usize = 60;

/// Displays text with its control characters escaped, so that it cannot steer a terminal.
#[derive(Clone, Copy, Debug)]
pub struct Plain<'a>(pub &'a str);

impl fmt::Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| {
            let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if character.is_control() || reorders {
                write!(f, "{}", character.escape_default())
            } else {
                f.write_char(character)
            }
        })
    }
}

/// Decodes a name or a label, with its accents and spaces as a keyboard types them.
pub(super) fn decode(bytes: &[u8]) -> String {
    if bytes.is_ascii() {
        return String::from_utf8_lossy(bytes).into();
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // A western domain makes the detector prefer Windows-1252 for what is not UTF-8.
    detector
        .guess(Some(b"uk"), Utf8Detection::Allow)
        .decode_without_bom_handling(bytes)
        .0
        .replace('\u{a0}', " ")
        .trim()
        .nfc()
        .collect()
}

/// The start of `text`, in quotes.
pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARACTERS) {
        Some((end, _)) => format!("\"{}...\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

/// The first few of `names`, with commas between.
pub(super) fn listed(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let first: Vec<String> = names.by_ref().take(LISTED_NAMES).map(|name| name.as_ref().into()).collect();
    match names.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// `count` with its thousands set apart, and the noun that fits it.
pub(super) fn counted(count: u64, one: &str, many: &str) -> String {
    let mut digits = count.to_string();
    for position in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(position, ',');
    }
    format!("{digits} {}", if count == 1 { one } else { many })
}

/// `value` rounded to some significant `digits`.
pub(super) fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// The number with the fewest digits that is within `tolerance` of `value`.
pub(super) fn roundest(value: f64, tolerance: f64) -> f64 {
    (1..16).map(|digits| rounded(value, digits)).find(|near| (near - value).abs() <= tolerance).unwrap_or(value)
}

/// The decimal number that an `f32` stands for: 0.1, not 0.10000000149.
pub(super) fn widened(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

/// A number as people write it, with an exponent only if it is very large or small.
pub(super) fn figure(value: f64) -> String {
    if value == 0.0 || (1e-5..1e15).contains(&value.abs()) { format!("{}", value + 0.0) } else { format!("{value:e}") }
}
