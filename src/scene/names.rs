//! Finding a name as people type it, and writing one so that it reads back.

/// A name is offered in place of one that is at least this much like it, from 0 to 1.
const LEAST_LIKENESS: f64 = 0.5;

/// The position of `wanted` among `names`: the exact match, or else the only one that differs in letter case.
pub(crate) fn find_name<'a>(names: impl Iterator<Item = &'a String> + Clone, wanted: &str) -> Option<usize> {
    names.clone().position(|name| name == wanted).or_else(|| {
        let mut alike = names.enumerate().filter(|(_, name)| name.eq_ignore_ascii_case(wanted));
        alike.next().filter(|_| alike.next().is_none()).map(|(index, _)| index)
    })
}

/// The part of a message that offers the nearest of `known` in place of `wanted`. It is empty if none is near.
pub(super) fn suggestion(wanted: &str, known: impl IntoIterator<Item: AsRef<str>>) -> String {
    let wanted = wanted.to_lowercase();
    let rated = |name: &str| {
        let lower = name.to_lowercase();
        // The first suits slips of the fingers, and the second names that were cut short.
        let likeness = strsim::normalized_damerau_levenshtein(&wanted, &lower);
        let starts_alike = lower.starts_with(&wanted) || (wanted.starts_with(&lower) && lower.len() > 1);
        (likeness + if starts_alike { LEAST_LIKENESS } else { 0.0 }, name.to_owned())
    };
    let nearest = known.into_iter().map(|name| rated(name.as_ref())).min_by(|a, b| b.0.total_cmp(&a.0));
    let near = nearest.filter(|(likeness, _)| *likeness >= LEAST_LIKENESS);
    near.map_or_else(String::new, |(_, name)| format!(" (did you mean {name:?}?)"))
}

/// Splits at each `separator` that no backslash precedes.
pub(super) fn split_unescaped(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut escaped = false;
    text.split(move |character| {
        let splits = !escaped && character == separator;
        escaped = !escaped && character == '\\';
        splits
    })
}

pub(super) fn unescape(text: &str) -> String {
    let mut characters = text.trim().chars();
    std::iter::from_fn(|| characters.next().map(|c| if c == '\\' { characters.next().unwrap_or(c) } else { c }))
        .collect()
}

pub(super) fn escape(text: &str) -> String {
    let special = ['\\', ',', '=', '!', '<', '>'];
    special.iter().fold(text.into(), |text: String, c| text.replace(*c, &format!("\\{c}"))).replace("..", ".\\.")
}
