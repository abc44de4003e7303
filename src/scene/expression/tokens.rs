//! The words and signs of an expression.

use std::ops::Range;

use crate::scene::column::Number;
use crate::scene::error::SceneError;

/// Each way to write a sign, and the sign that it is. One that starts with another comes before it.
const SIGNS: [(&str, &str); 27] = [
    ("==", "=="),
    ("!=", "!="),
    ("<>", "!="),
    ("<=", "<="),
    (">=", ">="),
    ("**", "^"),
    ("&&", "and"),
    ("||", "or"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("−", "-"),
    ("=", "=="),
    ("<", "<"),
    (">", ">"),
    ("+", "+"),
    ("-", "-"),
    ("*", "*"),
    ("/", "/"),
    ("%", "%"),
    ("^", "^"),
    ("!", "not"),
    ("(", "("),
    (")", ")"),
    ("[", "["),
    ("]", "]"),
    (",", ","),
];
pub(super) const KEYWORDS: [&str; 4] = ["and", "or", "not", "in"];
/// The opening and the closing quote of a name, and then of a text. Word processors make the curled ones.
const QUOTES: [[char; 2]; 5] = [['`', '`'], ['"', '"'], ['\'', '\''], ['“', '”'], ['‘', '’']];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Number(Number),
    Text(String),
    Name(String),
    /// An operator, a bracket or a keyword.
    Sign(&'static str),
    End,
}

/// An error that points at the bytes `place` of `text`.
pub(super) fn fault(text: &str, place: &Range<usize>, cause: impl Into<String>) -> SceneError {
    SceneError::BadLook(cause.into()).at(text, place)
}

/// Each token of `text` with its bytes. The last is [`Token::End`].
pub(super) fn tokens(text: &str) -> Result<Vec<(Token, Range<usize>)>, SceneError> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let (token, length) = first_token(rest).ok_or_else(|| {
            let cause = match first {
                _ if QUOTES.iter().any(|[opening, _]| *opening == first) => "this quote is never closed",
                '&' | '|' => "write `and` or `or` here",
                _ => "this has no meaning here; put a name that holds it between backticks",
            };
            fault(text, &(start..start + first.len_utf8()), cause)
        })?;
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, text.len()..text.len()));
    Ok(tokens)
}

/// The token that `text` starts with, and its length.
fn first_token(text: &str) -> Option<(Token, usize)> {
    if let Some((written, sign)) = SIGNS.iter().find(|(written, _)| text.starts_with(written)) {
        return Some((Token::Sign(sign), written.len()));
    }
    if let Some(&quotes) = QUOTES.iter().find(|[opening, _]| text.starts_with(*opening)) {
        let (inside, length) = quoted(text, quotes)?;
        return Some((if quotes == QUOTES[0] { Token::Name(inside) } else { Token::Text(inside) }, length));
    }
    let word_end = |from: usize| {
        let is_in_word = |character: char| character.is_alphanumeric() || matches!(character, '_' | '.');
        text.len() - text[from..].trim_start_matches(is_in_word).len()
    };
    let word = &text[..word_end(0)];
    if word.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        let has_signed_exponent = word.ends_with(['e', 'E']) && text[word.len()..].starts_with(['+', '-']);
        let digits = if has_signed_exponent { &text[..word_end(word.len() + 1)] } else { word };
        if let Ok(number) = digits.parse() {
            return Some((Token::Number(number), digits.len()));
        }
    }
    let keyword = KEYWORDS.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(word));
    (!word.is_empty()).then(|| (keyword.map_or_else(|| Token::Name(word.into()), Token::Sign), word.len()))
}

/// What stands between the quotes that `text` starts with, and their whole length. A backslash makes a quote plain.
fn quoted(text: &str, [_, closing]: [char; 2]) -> Option<(String, usize)> {
    let mut inside = String::new();
    let mut characters = text.char_indices().skip(1).peekable();
    loop {
        match characters.next()? {
            (at, character) if character == closing => return Some((inside, at + closing.len_utf8())),
            (_, '\\') => {
                inside.push(characters.next_if(|next| [closing, '\\'].contains(&next.1)).map_or('\\', |it| it.1))
            }
            (_, character) => inside.push(character),
        }
    }
}
