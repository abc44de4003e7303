//! The chain of pages in a TIFF file. With it, any page can be decoded by itself, and so all cores can share them.

use std::collections::HashSet;
use std::io::{self, BufReader, Read};

use crate::import::records::{Kind, Scalar};
use crate::import::source::Stream;
use crate::import::text::decode;
use crate::import::{Fault, Source};

/// The most pages in a file.
const MAX_PAGES: usize = 1 << 22;
/// The most tags of a page.
const MAX_TAGS: u64 = 4096;
/// The longest description.
const MAX_DESCRIPTION_BYTES: u64 = 1 << 27;

const NEW_SUBFILE_TYPE: u64 = 254;
const IMAGE_WIDTH: u64 = 256;
const IMAGE_LENGTH: u64 = 257;
const PHOTOMETRIC_INTERPRETATION: u64 = 262;
const IMAGE_DESCRIPTION: u64 = 270;
const TILE_WIDTH: u64 = 322;
const IMAGE_DEPTH: u64 = 32_997;
/// The bits of a subfile's type that make it a preview or a mask of another page.
const PREVIEW_OR_MASK: u64 = 0b101;
const WHITE_IS_ZERO: u64 = 0;
const BLACK_IS_ZERO: u64 = 1;
const RGB: u64 = 2;
const PALETTE: u64 = 3;
/// The type of a tag of 32 bits.
const LONG: u64 = 4;

/// Bytes that a decoder is to find at some offset, in place of the file's.
pub(super) type Patch = (u64, Vec<u8>);

#[derive(Clone, Copy, Default)]
pub(super) struct Page {
    offset: u64,
    pub size: [u64; 2],
    /// Where the entry of its width starts.
    width_entry: u64,
    /// Zero if it has strips.
    tile_width: u64,
    pub is_preview: bool,
    pub is_rgb: bool,
    /// The plane that is taken for the whole page, if its samples are slices.
    pub only_sample: Option<u16>,
    /// If its values are shown as anything but grey, where that is stated and in how many bytes.
    shown_as: Option<(u64, usize)>,
}

impl Page {
    /// Each of its first planes as a page.
    pub fn planes(self, samples: usize) -> impl Iterator<Item = Self> {
        (0..samples as u16).map(move |sample| Self { only_sample: Some(sample), ..self })
    }
}

pub(super) struct File {
    pub source: Source,
    pub pages: Vec<Page>,
    /// That of the first page.
    pub description: String,
    pub is_big_endian: bool,
    /// The size of an offset: 4, or 8 in BigTIFF.
    word: usize,
}

impl File {
    pub fn new(source: &Source) -> Result<Self, Fault> {
        let source = source.quiet();
        let start = source.head(4)?;
        let (is_big_endian, word) = match &start[..] {
            b"II*\0" => (false, 4),
            b"MM\0*" => (true, 4),
            b"II+\0" => (false, 8),
            b"MM\0+" => (true, 8),
            _ => return Err(Fault::malformed("is not a TIFF file: it does not start like one")),
        };
        let mut reader = Patched::new(&source, Vec::new())?;
        let mut file = Self { source, pages: Vec::new(), description: String::new(), is_big_endian, word };
        let mut seen = HashSet::new();
        let mut next = file.read_number(&mut reader, word as u64, word)?;
        while next != 0 {
            if !seen.insert(next) {
                return Err(Fault::damaged("its pages lead back to each other"));
            }
            if seen.len() > MAX_PAGES {
                return Err(Fault::too_large(format!("has more than {MAX_PAGES} pages, which is the limit")));
            }
            next = file.add_page(&mut reader, next)?;
        }
        if file.pages.is_empty() { Err(Fault::cut_short("it has no page")) } else { Ok(file) }
    }

    fn number(&self, bytes: &[u8]) -> u64 {
        Scalar { kind: Kind::Unsigned, bytes: bytes.len(), is_big_endian: self.is_big_endian }.bits(bytes)
    }

    fn read_bytes(&self, reader: &mut Patched, offset: u64, length: u64) -> Result<Vec<u8>, Fault> {
        if offset.saturating_add(length) > self.source.len {
            return Err(Fault::cut_short(format!("it ends before the tags of page {}", self.pages.len())));
        }
        let mut bytes = vec![0; length as usize];
        io::Seek::seek(reader, io::SeekFrom::Start(offset))?;
        reader.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn read_number(&self, reader: &mut Patched, offset: u64, bytes: usize) -> Result<u64, Fault> {
        Ok(self.number(&self.read_bytes(reader, offset, bytes as u64)?))
    }

    /// Adds the page whose tags are at `offset`, and gives the offset of the next.
    fn add_page(&mut self, reader: &mut Patched, offset: u64) -> Result<u64, Fault> {
        let count_bytes = if self.word == 4 { 2 } else { 8 };
        let count = self.read_number(reader, offset, count_bytes)?;
        if count > MAX_TAGS {
            return Err(Fault::damaged(format!("page {} has {count} tags", self.pages.len())));
        }
        // An entry is a tag, a type, a count, and the value or else its offset.
        let entry_bytes = 4 + 2 * self.word;
        let first = offset + count_bytes as u64;
        let entries = self.read_bytes(reader, first, count * entry_bytes as u64)?;
        let mut page = Page { offset, ..Page::default() };
        for (index, entry) in entries.chunks_exact(entry_bytes).enumerate() {
            let (count, field) = entry[4..].split_at(self.word);
            // The decoder makes room for a tag's values before it reads any.
            if self.number(count) > self.source.len {
                return Err(Fault::cut_short(format!(
                    "it ends before the values of a tag of page {}",
                    self.pages.len()
                )));
            }
            let width = match self.number(&entry[2..4]) {
                3 => 2,
                LONG => 4,
                _ => self.word,
            };
            let value = self.number(&field[..width]);
            let start = first + (index * entry_bytes) as u64;
            match self.number(&entry[..2]) {
                NEW_SUBFILE_TYPE => page.is_preview = value & PREVIEW_OR_MASK != 0,
                IMAGE_WIDTH => (page.size[0], page.width_entry) = (value, start),
                TILE_WIDTH => page.tile_width = value,
                IMAGE_LENGTH => page.size[1] = value,
                IMAGE_DEPTH if value > 1 => {
                    return Err(Fault::unsupported("has several slices in one page").help("save a page for each slice"));
                }
                PHOTOMETRIC_INTERPRETATION if [WHITE_IS_ZERO, RGB, PALETTE].contains(&value) => {
                    page.is_rgb = value == RGB;
                    page.shown_as = Some((start + 4 + self.word as u64, width));
                }
                IMAGE_DESCRIPTION if self.pages.is_empty() && self.description.is_empty() => {
                    let length = self.number(count).min(MAX_DESCRIPTION_BYTES);
                    let text =
                        if length > self.word as u64 { self.read_bytes(reader, value, length)? } else { Vec::new() };
                    let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
                    self.description = str::from_utf8(text).map_or_else(|_| decode(text), String::from);
                }
                _ => {}
            }
        }
        let next = self.read_number(reader, first + entries.len() as u64, self.word);
        self.pages.push(page);
        next
    }

    /// The file as if it began with `page`, and as if that were plain grey: a palette's indices are the labels, an
    /// inverted scale changes no measurement, and the decoder garbles a colour that has further samples.
    ///
    /// It is also as wide as its tiles: the decoder reads a cropped tile row by row, and its LZW then ends early.
    pub fn open(&self, page: &Page) -> io::Result<Patched> {
        let bytes = |number: u64, length: usize| match self.is_big_endian {
            true => number.to_be_bytes()[8 - length..].to_vec(),
            false => number.to_le_bytes()[..length].to_vec(),
        };
        let grey = page.shown_as.map(|(offset, length)| (offset, bytes(BLACK_IS_ZERO, length)));
        let wide = page.size[0]
            .checked_next_multiple_of(page.tile_width)
            .map(|width| (page.width_entry + 2, [bytes(LONG, 2), bytes(1, self.word), bytes(width, 4)].concat()));
        let first = (self.word as u64, bytes(page.offset, self.word));
        Patched::new(&self.source, grey.into_iter().chain(wide).chain([first]).collect())
    }
}

/// A file with a few bytes replaced.
pub(super) struct Patched {
    inner: BufReader<Stream>,
    position: u64,
    patches: Vec<Patch>,
}

impl Patched {
    fn new(source: &Source, patches: Vec<Patch>) -> io::Result<Self> {
        Ok(Self { inner: source.open()?, position: 0, patches })
    }
}

impl Read for Patched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let read = self.position..self.position + count as u64;
        for (start, bytes) in &self.patches {
            for (offset, &byte) in (*start..).zip(bytes).filter(|(offset, _)| read.contains(offset)) {
                buffer[(offset - read.start) as usize] = byte;
            }
        }
        self.position = read.end;
        Ok(count)
    }
}

impl io::Seek for Patched {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.position = match to {
            // This keeps what is buffered, which is most often what is wanted.
            io::SeekFrom::Start(offset) if i64::try_from(offset).is_ok() => {
                self.inner.seek_relative(offset as i64 - self.position as i64).map(|()| offset)?
            }
            io::SeekFrom::Start(_) => return Err(io::ErrorKind::UnexpectedEof.into()),
            _ => self.inner.seek(to)?,
        };
        Ok(self.position)
    }
}
