//! PLY, read for its vertices: point clouds, and the voxel grids of Open3D.

use std::io::{self, BufRead, Read};

use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{DefaultElement, ElementDef, Encoding, Header, PropertyType, ScalarType};

use super::columns::{Column, List, MAX_COLUMNS};
use super::records::{Decoder, Field, Kind, Scalar, check_promise};
use super::text::{counted, decode, listed, quoted};
use super::{BoxSize, Fault, Format, Imported, LayerKind, ReadOptions, Report, Source, table};

/// The longest header.
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// The elements that make a file an Open3D voxel grid.
const GRID_ELEMENTS: [&str; 2] = ["origin", "voxel_size"];

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let line_end = if matches!(source.head(5)?[..], [.., b'\r', last] if last != b'\n') { b'\r' } else { b'\n' };
    let mut body = Body { reader: source.open()?, left: source.len, line: 1, line_end, encoding: Encoding::Ascii };
    let header = body.header()?;
    if !header.elements.contains_key("vertex") {
        return Err(Fault::unsupported(format!("has no vertex element among: {}", listed(header.elements.keys()))));
    }
    let is_grid = GRID_ELEMENTS.iter().all(|name| header.elements.contains_key(*name));
    let is_wanted = |name: &str| name == "vertex" || (is_grid && GRID_ELEMENTS.contains(&name));
    let last_wanted = header.elements.keys().rposition(|name| is_wanted(name)).unwrap_or(0);
    let (mut vertices, mut origin, mut size) = (List::default(), List::default(), List::default());
    for (index, element) in header.elements.values().enumerate().take(last_wanted + 1) {
        match element.name.as_str() {
            name if !is_wanted(name) => body.skip(element)?,
            "vertex" => vertices = body.read(element, index == last_wanted)?,
            "origin" => origin = body.read(element, false)?,
            _ => size = body.read(element, false)?,
        }
    }

    let mut report = Report::new(Format::Ply);
    if let Some(faces) = header.elements.get("face").filter(|faces| faces.count > 0) {
        report.step(format!("its vertices, without its {}", counted(faces.count as u64, "face", "faces")));
    }
    let mut options = options.clone();
    if is_grid {
        let size = place_cells(&mut vertices, &origin, &size)?;
        report.step("an Open3D voxel grid");
        if options.voxel_size.is_none() && options.box_size.is_none() {
            options.box_size = Some(BoxSize::Fixed([size; 3]));
            options.kind = options.kind.or(options.rotate_z.is_none().then_some(LayerKind::Voxels));
        }
    }
    List { keeps_channels: !is_grid, ..vertices }.into_layer(source.name(), &options, report)
}

/// Turns the cell indices of an Open3D grid into centres, and returns the cells' size.
fn place_cells(cells: &mut List, origin: &List, size: &List) -> Result<f64, Fault> {
    let only_value = |list: &List, column: usize| {
        let value = list.columns.get(column).and_then(Column::numbers).filter(|_| list.rows == 1).map(|v| v.get(0));
        value.ok_or_else(|| Fault::malformed("is an Open3D voxel grid without one origin and one voxel size"))
    };
    let size = only_value(size, 0)?;
    if !(size.is_normal() && size > 0.0) {
        return Err(Fault::malformed(format!("is an Open3D voxel grid whose voxel size is {size}")));
    }
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let origin = only_value(origin, axis)?;
        for column in cells.columns.iter_mut().filter(|column| column.name == name) {
            let centers = column.numbers().into_iter().flat_map(|indices| indices.iter());
            *column = Column::of_numbers(name, centers.map(|index| origin + (index + 0.5) * size).collect::<Vec<_>>());
        }
    }
    Ok(size)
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

/// What is left of a file.
struct Body<R> {
    reader: R,
    /// In bytes.
    left: u64,
    /// The line that comes next, in a file of text.
    line: u64,
    line_end: u8,
    encoding: Encoding,
}

impl<R: BufRead + Send> Body<R> {
    /// Appends the next line to `text`, and says whether there was one.
    fn next_line(&mut self, text: &mut Vec<u8>) -> io::Result<bool> {
        let length = self.reader.by_ref().take(MAX_HEADER_BYTES).read_until(self.line_end, text)?;
        (self.left, self.line) = (self.left.saturating_sub(length as u64), self.line + 1);
        Ok(length > 0)
    }

    fn header(&mut self) -> Result<Header, Fault> {
        let (mut text, mut line, length) = (String::new(), Vec::new(), self.left);
        while !text.ends_with("\nend_header\n") {
            line.clear();
            if !self.next_line(&mut line)? {
                return Err(Fault::cut_short("its header has no line \"end_header\""));
            }
            if length - self.left > MAX_HEADER_BYTES {
                return Err(Fault::too_large(format!(
                    "has a header longer than {} MiB, which is the limit",
                    MAX_HEADER_BYTES >> 20
                )));
            }
            // The parser takes no blank line, indent or byte-order mark, and a comment keeps its line numbers right.
            let line = decode(&line);
            let line = line.trim_start_matches('\u{feff}').trim();
            text.extend([if line.is_empty() || line.starts_with("comment") { "comment" } else { line }, "\n"]);
        }
        let header = Parser::<DefaultElement>::new().read_ply_header(&mut text.as_bytes()).map_err(|error| {
            let bad_line = error.line().and_then(|line| Some((line, text.lines().nth(line.checked_sub(1)?)?)));
            match bad_line {
                Some((line, text)) => {
                    Fault::malformed(format!("{} does not belong here in a PLY header", quoted(text)))
                        .at(super::Place::Line(line as u64))
                }
                None => Fault::malformed(format!("has a damaged header: {error}")),
            }
        })?;
        // The parser keeps the last of two properties or elements of one name, which would shift all that follows.
        let declared = text.lines().filter(|line| line.starts_with("property") || line.starts_with("element")).count();
        if declared != header.elements.values().map(|element| 1 + element.properties.len()).sum::<usize>() {
            return Err(Fault::malformed("has a header that declares a name twice").help("rename one of the two"));
        }
        self.encoding = header.encoding;
        Ok(header)
    }

    fn scalar(&self, scalar: &ScalarType) -> Scalar {
        let (kind, bytes) = match scalar {
            ScalarType::Char => (Kind::Signed, 1),
            ScalarType::UChar => (Kind::Unsigned, 1),
            ScalarType::Short => (Kind::Signed, 2),
            ScalarType::UShort => (Kind::Unsigned, 2),
            ScalarType::Int => (Kind::Signed, 4),
            ScalarType::UInt => (Kind::Unsigned, 4),
            ScalarType::Float => (Kind::Float, 4),
            ScalarType::Double => (Kind::Float, 8),
        };
        Scalar { kind, bytes, is_big_endian: self.encoding == Encoding::BinaryBigEndian }
    }

    /// The lines of `count` records of text, with any blank lines among them.
    fn lines(&mut self, count: usize, mut each: impl FnMut(&[u8])) -> Result<(), Fault> {
        let (mut line, mut found) = (Vec::new(), 0);
        while found < count {
            line.clear();
            if !self.next_line(&mut line)? {
                return Err(Fault::cut_short(format!("its header promises {count} rows, and it ends after {found}")));
            }
            found += usize::from(!line.trim_ascii().is_empty());
            each(&line);
        }
        Ok(())
    }

    /// The records of an element. Unless it `is_last`, the reader is left right after them.
    fn read(&mut self, element: &ElementDef, is_last: bool) -> Result<List, Fault> {
        let (mut fields, mut stride) = (Vec::new(), 0);
        for property in element.properties.values() {
            let PropertyType::Scalar(scalar) = &property.data_type else {
                let cause = format!(
                    "has a list, {}, among the properties of {}",
                    quoted(&property.name),
                    quoted(&element.name)
                );
                return Err(Fault::unsupported(cause).help("export it without that property"));
            };
            fields.push(Field::new(&property.name, stride, self.scalar(scalar)));
            stride += self.scalar(scalar).bytes;
        }
        if !(1..=MAX_COLUMNS).contains(&fields.len()) {
            let cause =
                format!("has {} properties in {}; it may have 1 to {MAX_COLUMNS}", fields.len(), quoted(&element.name));
            return Err(Fault::unsupported(cause));
        }
        let rows = element.count;
        if self.encoding != Encoding::Ascii {
            check_promise(rows as u64, "points", stride, self.left)?;
            self.left -= (rows * stride) as u64;
            let fields = fields.into_iter().flat_map(unpack_color).collect();
            let columns = Decoder::new(fields, stride).read(&mut self.reader, rows)?;
            return Ok(List { columns, rows, has_names: true, ..List::default() });
        }
        let (names, line) = (fields.iter().map(|field| field.name.clone()).collect(), self.line);
        let mut list = if is_last {
            table::read_numbers(&mut self.reader, names, rows, line)?
        } else {
            let mut text = Vec::new();
            self.lines(rows, |line| text.extend(line))?;
            table::read_numbers(&text[..], names, rows, line)?
        };
        if list.rows < rows {
            return Err(Fault::cut_short(format!("its header promises {rows} points, and it has {}", list.rows)));
        }
        list.columns.iter_mut().zip(fields).for_each(|(column, field)| column.white = field.scalar.white());
        Ok(list)
    }

    fn skip(&mut self, element: &ElementDef) -> Result<(), Fault> {
        if element.properties.is_empty() {
            return Ok(());
        }
        if self.encoding == Encoding::Ascii {
            return self.lines(element.count, |_| {});
        }
        for property in (0..element.count).flat_map(|_| element.properties.values()) {
            let (count, item) = match &property.data_type {
                PropertyType::Scalar(scalar) => (1, self.scalar(scalar)),
                PropertyType::List(length, item) => {
                    let (length, mut word) = (self.scalar(length), [0; 8]);
                    self.reader.read_exact(&mut word[..length.bytes])?;
                    self.left = self.left.saturating_sub(length.bytes as u64);
                    (length.number(&word) as u64, self.scalar(item))
                }
            };
            check_promise(count, "more values", item.bytes, self.left)?;
            self.left -= io::copy(&mut self.reader.by_ref().take(count * item.bytes as u64), &mut io::sink())?;
        }
        Ok(())
    }
}
