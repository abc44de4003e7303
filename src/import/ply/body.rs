//! The records of a PLY file, one element after another.

use std::io::{self, BufRead, BufReader, Read};

use super::header::{Element, Encoding, Header, MAX_HEADER_BYTES};
use crate::import::columns::{Column, List, MAX_COLUMNS};
use crate::import::error::{Fault, Place};
use crate::import::records::{self, Field, Kind, Scalar, check_promise};
use crate::import::shapes::{Polygons, vertex_number};
use crate::import::source::{Source, Stream};
use crate::import::text::quoted;
use crate::import::{table, words};
use crate::memory;

/// What is left of a file.
pub(super) struct Body<'a> {
    source: &'a Source,
    header: &'a Header,
    reader: BufReader<Stream>,
    /// In bytes.
    left: u64,
    /// The line that comes next, in a file of text.
    line: u64,
}

impl<'a> Body<'a> {
    /// All that follows the `header`.
    pub fn new(source: &'a Source, header: &'a Header) -> io::Result<Self> {
        let reader = source.open_at(header.bytes)?;
        Ok(Self { source, header, reader, left: source.len.saturating_sub(header.bytes), line: header.lines + 1 })
    }

    /// The records of an element, without their lists. Unless it `is_last`, the reader is left right after them.
    pub fn read(&mut self, element: &Element, is_last: bool) -> Result<List, Fault> {
        let mut fields = Vec::new();
        let mut stride = 0;
        for property in element.properties.iter().filter(|property| property.length.is_none()) {
            fields.push(Field::new(&property.name, stride, property.scalar));
            stride += property.scalar.bytes;
        }
        if !(1..=MAX_COLUMNS).contains(&fields.len()) {
            let name = quoted(&element.name);
            let cause = format!("has {} properties in {name}; it may have 1 to {MAX_COLUMNS}", fields.len());
            return Err(Fault::unsupported(cause));
        }
        let has_lists = fields.len() < element.properties.len();
        if self.header.encoding == Encoding::Text {
            return self.read_text(element, fields, is_last && !has_lists);
        }
        let rows = element.count;
        check_promise(rows as u64, "points", stride, self.left)?;
        let length = (rows * stride) as u64;
        let records = if has_lists {
            memory::check(length)?;
            let mut records = Vec::with_capacity(rows * stride);
            self.walk(element, |value| records.extend_from_slice(value))?;
            records.into()
        } else {
            let start = self.source.len - self.left;
            self.left -= length;
            self.reader.seek_relative(length as i64)?;
            self.source.bytes(start, length)?
        };
        let fields: Vec<Field> = fields.into_iter().flat_map(unpack_color).collect();
        let columns = records::columns(&fields, &records, stride, rows)?;
        Ok(List { columns, rows, has_names: true, ..List::default() })
    }

    /// The faces of an element whose property with this number lists their `corners`, and their values beside lists.
    pub fn read_faces(&mut self, element: &Element, corners: usize) -> Result<(List, Polygons), Fault> {
        check_promise(element.count as u64, "faces", element.properties.len(), self.left)?;
        memory::check(element.count as u64 * (16 + 8 * element.properties.len() as u64))?;
        let mut polygons = Polygons::default();
        let mut values = vec![Vec::new(); element.properties.len()];
        let mut add_face = |next: &mut dyn FnMut(Scalar) -> Option<f64>| {
            for (number, property) in element.properties.iter().enumerate() {
                let Some(length) = property.length else {
                    values[number].push(next(property.scalar)?);
                    continue;
                };
                for _ in 0..next(length)? as u64 {
                    let entry = next(property.scalar)?;
                    polygons.corners.extend((number == corners).then(|| vertex_number(entry)));
                }
            }
            polygons.close();
            Some(())
        };
        if self.header.encoding == Encoding::Text {
            self.lines(element.count, |line| {
                let mut words = words::split(line);
                if line.trim_ascii().is_empty() {
                    Some(())
                } else {
                    add_face(&mut |_| words::number(words.next()?).ok())
                }
            })?;
        } else {
            let mut next = |scalar: Scalar| {
                let word = &mut [0; 8][..scalar.bytes];
                self.reader.read_exact(word).ok()?;
                self.left = self.left.saturating_sub(word.len() as u64);
                Some(scalar.number(word))
            };
            let read = (0..element.count).try_for_each(|_| add_face(&mut next));
            read.ok_or_else(|| Fault::cut_short("it ends among its faces"))?;
        }
        let scalars = element.properties.iter().zip(values).filter(|(property, _)| property.length.is_none());
        let columns =
            scalars.map(|(own, values)| Column { white: own.scalar.white(), ..Column::of_numbers(&own.name, values) });
        Ok((List { columns: columns.collect(), rows: element.count, has_names: true, ..List::default() }, polygons))
    }

    pub fn skip(&mut self, element: &Element) -> Result<(), Fault> {
        match self.header.encoding {
            _ if element.properties.is_empty() => Ok(()),
            Encoding::Text => self.lines(element.count, |_| Some(())),
            _ => self.walk(element, |_| {}),
        }
    }

    /// If the text `is_plain_to_the_end`, the reader of tables takes it straight from the file.
    fn read_text(&mut self, element: &Element, fields: Vec<Field>, is_plain_to_the_end: bool) -> Result<List, Fault> {
        let names = fields.iter().map(|field| field.name.clone()).collect();
        let rows = element.count;
        let first_line = self.line;
        let mut list = if is_plain_to_the_end {
            table::read_numbers(&mut self.reader, names, rows, first_line)?
        } else {
            memory::check(self.left)?;
            let mut text = Vec::with_capacity(self.left as usize + 1);
            self.lines(rows, |line| copy_without_lists(element, line, &mut text))?;
            table::read_numbers(&text[..], names, rows, first_line)?
        };
        if list.rows < rows {
            return Err(Fault::cut_short(format!("its header promises {rows} points, and it has {}", list.rows)));
        }
        list.columns.iter_mut().zip(fields).for_each(|(column, field)| column.white = field.scalar.white());
        Ok(list)
    }

    /// Gives `take` the lines of `count` records of text, and any blank lines among them. It refuses one with `None`.
    fn lines(&mut self, count: usize, mut take: impl FnMut(&[u8]) -> Option<()>) -> Result<(), Fault> {
        let mut line = Vec::new();
        let mut found = 0;
        while found < count {
            line.clear();
            if self.reader.by_ref().take(MAX_HEADER_BYTES).read_until(self.header.line_end, &mut line)? == 0 {
                return Err(Fault::cut_short(format!("its header promises {count} rows, and it ends after {found}")));
            }
            take(&line).ok_or_else(|| {
                let fault = Fault::malformed("the row does not hold the values that the header declares");
                fault.at(Place::Line(self.line)).help("correct the row")
            })?;
            self.left = self.left.saturating_sub(line.len() as u64);
            self.line += 1;
            found += usize::from(!line.trim_ascii().is_empty());
        }
        Ok(())
    }

    /// Goes through binary records, and gives `take` each value that is not in a list.
    fn walk(&mut self, element: &Element, mut take: impl FnMut(&[u8])) -> Result<(), Fault> {
        for property in (0..element.count).flat_map(|_| &element.properties) {
            let mut word = [0; 8];
            let word = &mut word[..property.length.unwrap_or(property.scalar).bytes];
            self.reader.read_exact(word)?;
            self.left = self.left.saturating_sub(word.len() as u64);
            let Some(length) = property.length else {
                take(word);
                continue;
            };
            let count = length.number(word) as u64;
            check_promise(count, "more values", property.scalar.bytes, self.left)?;
            let mut list = self.reader.by_ref().take(count * property.scalar.bytes as u64);
            self.left -= io::copy(&mut list, &mut io::sink())?;
        }
        Ok(())
    }
}

/// Appends a line to `text` with only those of its values that are not in lists, if it has all that it should.
fn copy_without_lists(element: &Element, line: &[u8], text: &mut Vec<u8>) -> Option<()> {
    let mut words = words::split(line);
    for property in element.properties.iter().filter(|_| !line.trim_ascii().is_empty()) {
        let word = words.next()?;
        if property.length.is_some() {
            let count: usize = str::from_utf8(word).ok()?.parse().ok()?;
            (words.by_ref().take(count).count() == count).then_some(())?;
        } else {
            text.extend(word);
            text.push(b' ');
        }
    }
    text.pop_if(|last| *last == b' ');
    text.push(b'\n');
    words.next().is_none().then_some(())
}

/// The channels of a colour that PCL has packed into one word as `0xAARRGGBB`, or else the field itself.
fn unpack_color(field: Field) -> Vec<Field> {
    if !["rgb", "rgba"].contains(&field.name.as_str()) || field.scalar.bytes != 4 {
        return vec![field];
    }
    let bytes = if field.scalar.is_big_endian { [1, 2, 3] } else { [2, 1, 0] };
    let channel =
        |(name, byte): (&str, usize)| Field::new(name, field.offset + byte, Scalar::little(Kind::Unsigned, 1));
    ["red", "green", "blue"].into_iter().zip(bytes).map(channel).collect()
}
