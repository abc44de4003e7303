//! The start of a file, and the questions that tell its format.

use memchr::memmem;

use super::source::Source;

/// How much of a file tells its format.
pub(super) const START_BYTES: u64 = 1 << 14;

/// The start of a file.
pub(super) struct Start<'a> {
    /// The first bytes, after any UTF-8 byte-order mark.
    pub bytes: &'a [u8],
    /// In lower case.
    pub extension: String,
    /// The file's length in bytes.
    pub len: u64,
}

impl<'a> Start<'a> {
    /// `bytes` are the first of `source`, or of what it unpacks to.
    pub fn new(bytes: &'a [u8], source: &Source) -> Self {
        Self {
            bytes: bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes),
            extension: source.extension(),
            len: source.len,
        }
    }

    pub fn has_at(&self, offset: usize, signatures: &[&[u8]]) -> bool {
        self.bytes.get(offset..).is_some_and(|rest| signatures.iter().any(|signature| rest.starts_with(signature)))
    }

    pub fn starts(&self, signatures: &[&[u8]]) -> bool {
        self.has_at(0, signatures)
    }

    pub fn holds(&self, text: &str) -> bool {
        memmem::find(self.bytes, text.as_bytes()).is_some()
    }

    /// The lines that are text and neither blank nor comments, without space around them.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.bytes.split(|byte| b"\r\n".contains(byte)).filter_map(|line| str::from_utf8(line).ok());
        lines.map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
    }

    pub fn first_words(&self) -> impl Iterator<Item = &str> {
        self.lines().filter_map(|line| line.split_whitespace().next())
    }

    /// Whether each of `words` starts a line of the header, in this order and in any letter case.
    pub fn has_lines(&self, words: &[&str]) -> bool {
        /// Further down, a word is more likely a label in a table.
        const HEADER_LINES: usize = 24;
        let mut found = self.first_words().take(HEADER_LINES);
        words.iter().all(|word| found.any(|own| own.eq_ignore_ascii_case(word)))
    }

    pub fn is_zip(&self) -> bool {
        self.starts(&[b"PK\x03\x04", b"PK\x05\x06"])
    }

    pub fn is_markup(&self) -> bool {
        // Raw data may follow on the same line.
        let text = self.bytes.trim_ascii_start();
        let starts = |tag: &&str| text.get(..tag.len()).is_some_and(|own| own.eq_ignore_ascii_case(tag.as_bytes()));
        ["<?xml", "<!doctype", "<html", "<vtkfile", "<svg"].iter().any(starts)
    }

    pub fn is_json(&self) -> bool {
        let mut marks = self.bytes.iter().filter(|byte| !byte.is_ascii_whitespace());
        matches!([marks.next(), marks.next()], [Some(b'{'), Some(b'"')] | [Some(b'['), Some(b'{' | b'[')])
    }
}
