//! An amount of memory, as people type it.

/// Some text is no amount of memory.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not an amount of memory: write a number and its unit, as in 6GB or 200MB")]
pub struct BadBytes(String);

/// Reads `6GB`, `1.5 GiB`, `200m` or a plain number of bytes. A GB is 10⁹ bytes, and a GiB 2³⁰.
///
/// # Errors
/// If it is none of those, or less than a byte.
pub fn parse_bytes(text: &str) -> Result<u64, BadBytes> {
    let plain = text.trim().to_ascii_lowercase();
    let number = plain.trim_end_matches(char::is_alphabetic);
    let unit = &plain[number.len()..];
    let bytes_of = |(power, prefix): (i32, &str)| match unit.strip_prefix(prefix)? {
        "" | "b" => Some(1000_f64.powi(power)),
        "i" | "ib" if power > 0 => Some(1024_f64.powi(power)),
        _ => None,
    };
    let unit = (0..).zip(["", "k", "m", "g", "t"]).find_map(bytes_of);
    let bytes = number.trim().parse::<f64>().ok().zip(unit).map(|(number, unit)| (number * unit).round() as u64);
    bytes.filter(|&bytes| bytes > 0).ok_or_else(|| BadBytes(text.into()))
}
