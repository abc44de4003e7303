//! The legacy format: sections that start with a keyword, and numbers as text or big-endian.

use std::ops::Range;

use bytes::Bytes;
use glam::{DAffine3, DMat3, DVec3};
use percent_encoding::percent_decode;

use super::dataset::{Array, Arrays, BYTE, Content, DOUBLE, Dataset, Geometry, Mesh, Numbers, unsupported};
use crate::import::columns::{Labels, MAX_COLUMNS};
use crate::import::grid::count_of;
use crate::import::records::{Kind, Scalar, check_promise};
use crate::import::spelt::{check_line_ends, take_numbers, take_word};
use crate::import::text::{decode, quoted};
use crate::import::{Fault, Place};

const KINDS: [&str; 4] = ["STRUCTURED_POINTS", "RECTILINEAR_GRID", "STRUCTURED_GRID", "UNSTRUCTURED_GRID"];

pub(super) fn read(bytes: &Bytes) -> Result<Dataset, Fault> {
    check_line_ends(bytes)?;
    let mut text = Text { bytes, rest: bytes, is_binary: false };
    // The version, and a title that may be blank.
    text.line();
    text.line();
    let mut sections = Sections::default();
    while let Some(keyword) = text.keyword() {
        let start = text.offset();
        sections.read(&keyword, &mut text).map_err(|fault| {
            let line = || Place::Line(1 + memchr::memchr_iter(b'\n', &bytes[..start]).count() as u64);
            let place = if text.is_binary { Place::Byte(start as u64) } else { line() };
            fault.reworded(|cause| format!("at {}, the file {cause}", quoted(&keyword)).into()).at(place)
        })?;
        if sections.kind.as_ref().is_some_and(|kind| !KINDS.contains(&kind.as_str())) {
            return Err(unsupported(&sections.kind.unwrap_or_default()));
        }
    }
    sections.finish()
}

/// What has been read so far.
#[derive(Default)]
struct Sections {
    kind: Option<String>,
    sides: Option<[usize; 3]>,
    /// The indices of the first point.
    first: DVec3,
    origin: DVec3,
    spacing: Option<DVec3>,
    axes: [Option<Numbers>; 3],
    points: Option<Numbers>,
    cells: Option<(Numbers, Vec<Range<usize>>)>,
    types: Option<Numbers>,
    /// Those on the cells, then those on the points.
    arrays: [Arrays; 2],
    /// Which of them the next array joins, and how many tuples it has.
    target: Option<(usize, usize)>,
    left_out: Vec<String>,
}

impl Sections {
    fn read(&mut self, keyword: &str, text: &mut Text) -> Result<(), Fault> {
        match keyword {
            "ASCII" | "BINARY" => text.is_binary = keyword == "BINARY",
            "DATASET" => self.kind = text.keyword(),
            "DIMENSIONS" => self.sides = Some([text.count()?, text.count()?, text.count()?]),
            "EXTENT" => {
                let [x0, x1, y0, y1, z0, z1] = text.numbers()?;
                self.first = DVec3::new(x0, y0, z0);
                self.sides = Some([x1 - x0, y1 - y0, z1 - z0].map(|steps| (steps + 1.0) as usize));
            }
            "ORIGIN" => self.origin = text.numbers()?.into(),
            "SPACING" | "ASPECT_RATIO" => self.spacing = Some(text.numbers()?.into()),
            "X_COORDINATES" => self.axes[0] = Some(text.coordinates(1)?),
            "Y_COORDINATES" => self.axes[1] = Some(text.coordinates(1)?),
            "Z_COORDINATES" => self.axes[2] = Some(text.coordinates(1)?),
            "POINTS" => self.points = Some(text.coordinates(3)?),
            "CELLS" => self.cells = Some(text.cells()?),
            "CELL_TYPES" => self.types = Some(text.count().and_then(|count| text.values(count, scalar_of("int")?))?),
            "CELL_DATA" => self.target = Some((0, text.count()?)),
            "POINT_DATA" => self.target = Some((1, text.count()?)),
            "FIELD" => self.read_field(text)?,
            "LOOKUP_TABLE" => {
                text.name();
                text.count().and_then(|colors| text.color_bytes(count_of([colors, 4])?))?;
            }
            _ => self.read_attribute(keyword, text)?,
        }
        Ok(())
    }

    fn read_attribute(&mut self, keyword: &str, text: &mut Text) -> Result<(), Fault> {
        let width = match keyword {
            "SCALARS" | "COLOR_SCALARS" | "TEXTURE_COORDINATES" => None,
            "GLOBAL_IDS" | "PEDIGREE_IDS" | "EDGE_FLAGS" => Some(1),
            "VECTORS" | "NORMALS" => Some(3),
            "TENSORS6" => Some(6),
            "TENSORS" => Some(9),
            _ => {
                return Err(Fault::malformed("has a word that starts no section")
                    .help("check that the section before it has as many values as it says"));
            }
        };
        let (_, tuples) = self.target.ok_or_else(|| Fault::malformed("has values before CELL_DATA or POINT_DATA"))?;
        let name = text.name();
        let (content, width) = if keyword == "COLOR_SCALARS" {
            let width = text.count()?;
            (Content::Numbers(text.color_bytes(count_of([tuples, width])?)?), width)
        } else if keyword == "SCALARS" {
            let kind = text.name();
            let width = text.optional_count().unwrap_or(1);
            if text.takes("LOOKUP_TABLE") {
                text.name();
            }
            (text.content(tuples, width, &kind)?, width)
        } else {
            let width = width.map_or_else(|| text.count(), Ok)?;
            let kind = text.name();
            (text.content(tuples, width, &kind)?, width)
        };
        self.add(name, content, width, keyword.ends_with("SCALARS"))
    }

    fn read_field(&mut self, text: &mut Text) -> Result<(), Fault> {
        text.name();
        for _ in 0..text.count()? {
            let name = text.name();
            if name != "NULL_ARRAY" {
                let width = text.count()?;
                let tuples = text.count()?;
                let kind = text.name();
                self.add(name, text.content(tuples, width, &kind)?, width, false)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, name: String, content: Content, width: usize, is_scalars: bool) -> Result<(), Fault> {
        let target = self.target.filter(|_| Array::can_have(width, &content));
        let Some(arrays) = target.map(|(which, _)| &mut self.arrays[which]).filter(|it| it.all.len() < MAX_COLUMNS)
        else {
            self.left_out.push(name);
            return Ok(());
        };
        if is_scalars {
            arrays.scalars.get_or_insert_with(|| name.clone());
        }
        arrays.all.push(Array::new(name, content, width, is_scalars)?);
        Ok(())
    }

    fn finish(self) -> Result<Dataset, Fault> {
        fn need<T>(section: Option<T>, keyword: &str) -> Result<T, Fault> {
            section.ok_or_else(|| Fault::cut_short(format!("it has no {keyword}")))
        }
        let geometry = match need(self.kind, "DATASET")?.as_str() {
            "STRUCTURED_POINTS" => {
                let matrix = DMat3::from_diagonal(self.spacing.unwrap_or(DVec3::ONE));
                let affine = DAffine3::from_mat3_translation(matrix, self.origin + matrix * self.first);
                Geometry::Image { sides: need(self.sides, "DIMENSIONS")?, affine }
            }
            "RECTILINEAR_GRID" => {
                let [x, y, z] = self.axes;
                let axes = [need(x, "X_COORDINATES")?, need(y, "Y_COORDINATES")?, need(z, "Z_COORDINATES")?];
                Geometry::Mesh(Mesh::Rectilinear(axes))
            }
            "STRUCTURED_GRID" => Geometry::Mesh(Mesh::Structured {
                sides: need(self.sides, "DIMENSIONS")?,
                points: need(self.points, "POINTS")?,
            }),
            _ => {
                let points = need(self.points, "POINTS")?;
                let (corners, spans) = need(self.cells, "CELLS")?;
                Geometry::Mesh(Mesh::Unstructured { points, corners, spans, types: need(self.types, "CELL_TYPES")? })
            }
        };
        let [on_cells, on_points] = self.arrays;
        Ok(Dataset { geometry, on_cells, on_points, left_out: self.left_out })
    }
}

/// What is left of a file.
struct Text<'a> {
    bytes: &'a Bytes,
    rest: &'a [u8],
    is_binary: bool,
}

impl<'a> Text<'a> {
    fn offset(&self) -> usize {
        self.bytes.len() - self.rest.len()
    }

    /// The rest of the line.
    fn line(&mut self) -> &'a [u8] {
        let length = memchr::memchr(b'\n', self.rest).map_or(self.rest.len(), |end| end + 1);
        self.rest.split_off(..length).unwrap_or_default().trim_ascii()
    }

    /// The next word in upper case, unless the file has ended. A comment is no part of the format, but people write them.
    fn keyword(&mut self) -> Option<String> {
        /// No keyword is longer.
        const LONGEST: usize = 32;
        while self.rest.trim_ascii_start().starts_with(b"#") {
            self.rest = self.rest.trim_ascii_start();
            self.line();
        }
        let word = take_word(&mut self.rest);
        (!word.is_empty()).then(|| String::from_utf8_lossy(&word[..word.len().min(LONGEST)]).to_uppercase())
    }

    /// Takes the next word if it is this `keyword`.
    fn takes(&mut self, keyword: &str) -> bool {
        let mut rest = self.rest;
        let is_next = take_word(&mut rest).eq_ignore_ascii_case(keyword.as_bytes());
        self.rest = if is_next { rest } else { self.rest };
        is_next
    }

    fn name(&mut self) -> String {
        decode(&percent_decode(take_word(&mut self.rest)).collect::<Vec<u8>>())
    }

    fn parse<T: std::str::FromStr>(&mut self, what: &str) -> Result<T, Fault> {
        match self.name() {
            word if word.is_empty() => Err(Fault::cut_short(format!("{what} should follow"))),
            word => word.parse().map_err(|_| Fault::malformed(format!("has {} in place of {what}", quoted(&word)))),
        }
    }

    fn count(&mut self) -> Result<usize, Fault> {
        self.parse("a count")
    }

    /// A count, if the line has one more word.
    fn optional_count(&mut self) -> Option<usize> {
        let is_on_line = self.rest.iter().find(|byte| !b" \t".contains(byte)).is_some_and(u8::is_ascii_digit);
        is_on_line.then(|| self.count().ok())?
    }

    /// Numbers that are text in either kind of file.
    fn numbers<const N: usize>(&mut self) -> Result<[f64; N], Fault> {
        let mut numbers = [0.0; N];
        numbers.iter_mut().try_for_each(|number| self.parse("a number").map(|parsed| *number = parsed))?;
        Ok(numbers)
    }

    fn take_bytes(&mut self, count: usize, width: usize) -> Result<Bytes, Fault> {
        check_promise(count as u64, "values", width, self.rest.len() as u64)?;
        Ok(self.bytes.slice_ref(self.rest.split_off(..count * width).unwrap_or_default()))
    }

    /// Numbers that are binary in a binary file, where they start on the next line.
    fn values(&mut self, count: usize, scalar: Scalar) -> Result<Numbers, Fault> {
        if !self.is_binary {
            return Ok(Numbers { bytes: take_numbers(&mut self.rest, count, scalar)?, scalar });
        }
        self.line();
        Ok(Numbers { bytes: self.take_bytes(count, scalar.bytes)?, scalar: Scalar { is_big_endian: true, ..scalar } })
    }

    /// A count, a type, and so many tuples of this `width`.
    fn coordinates(&mut self, width: usize) -> Result<Numbers, Fault> {
        let count = count_of([self.count()?, width])?;
        let scalar = scalar_of(&self.name())?;
        let numbers = self.values(count, if self.is_binary { scalar } else { DOUBLE })?;
        self.skip_metadata(width);
        Ok(numbers)
    }

    /// Bytes, which as text are written as numbers from 0 to 1.
    fn color_bytes(&mut self, count: usize) -> Result<Numbers, Fault> {
        if self.is_binary {
            return self.values(count, BYTE);
        }
        let shares = self.values(count, DOUBLE)?;
        let bytes = (0..count).filter_map(|index| shares.get(index)).map(|share| (255.0 * share).round() as u8);
        Ok(Numbers { bytes: bytes.collect::<Vec<u8>>().into(), scalar: BYTE })
    }

    /// The points of all cells, and the span of each cell among them.
    fn cells(&mut self) -> Result<(Numbers, Vec<Range<usize>>), Fault> {
        let count = self.count()?;
        let length = self.count()?;
        let mut named = |keyword: &str, count: usize| {
            let numbers =
                self.takes(keyword).then(|| scalar_of(&self.name()).and_then(|scalar| self.values(count, scalar)));
            self.skip_metadata(1);
            numbers.transpose()
        };
        let damaged = || Fault::malformed("has cells that do not add up to its counts");
        // Since version 5, the offsets are a list of their own.
        if let Some(offsets) = named("OFFSETS", count)? {
            let corners = named("CONNECTIVITY", length)?.ok_or_else(damaged)?;
            let spans = (1..count).map(|cell| Some(offsets.index(cell - 1)?..offsets.index(cell)?));
            return Ok((corners, spans.collect::<Option<_>>().ok_or_else(damaged)?));
        }
        let corners = self.values(length, scalar_of("int")?)?;
        let mut next = 0_usize;
        let span = |_| {
            let span = next + 1..(next + 1).checked_add(corners.index(next)?).filter(|&end| end <= length)?;
            next = span.end;
            Some(span)
        };
        let spans = (0..count).map(span).collect::<Option<_>>().ok_or_else(damaged)?;
        Ok((corners, spans))
    }

    /// The values of an array whose type is called `kind`.
    fn content(&mut self, tuples: usize, width: usize, kind: &str) -> Result<Content, Fault> {
        let count = count_of([tuples, width])?;
        let content = match kind.to_lowercase().as_str() {
            "string" | "utf8_string" => Content::Texts(self.texts(count)?),
            "bit" if self.is_binary => {
                Content::Numbers(Numbers::of_bits(&self.values(count.div_ceil(8), BYTE)?.bytes, count))
            }
            kind => Content::Numbers(self.values(count, scalar_of(kind)?)?),
        };
        self.skip_metadata(width);
        Ok(content)
    }

    /// A line for each, or in a binary file a length and then the bytes.
    fn texts(&mut self, count: usize) -> Result<Labels, Fault> {
        self.line();
        let mut labels = Labels::default();
        for found in 0..count {
            let promise = || Fault::cut_short(format!("its header promises {count} values, and it has {found}"));
            let first = *self.rest.first().ok_or_else(promise)?;
            if self.is_binary {
                // The top two bits of a length say how long it is itself.
                let bytes = 8 >> (first >> 6);
                let length =
                    Scalar { kind: Kind::Unsigned, bytes, is_big_endian: true }.bits(&self.take_bytes(1, bytes)?);
                labels.push(&self.take_bytes((length & u64::MAX >> (66 - 8 * bytes)) as usize, 1)?);
            } else {
                labels.push(&percent_decode(self.line()).collect::<Vec<u8>>());
            }
        }
        Ok(labels)
    }

    /// Passes over the notes that may follow an array of this `width`, up to the blank line that ends them.
    fn skip_metadata(&mut self, width: usize) {
        if !self.takes("METADATA") {
            return;
        }
        self.line();
        while let line @ [_, ..] = self.line() {
            // A component with no name is a blank line too.
            let names = if line.eq_ignore_ascii_case(b"COMPONENT_NAMES") { width.min(self.rest.len()) } else { 0 };
            for _ in 0..names {
                self.line();
            }
        }
    }
}

fn scalar_of(name: &str) -> Result<Scalar, Fault> {
    let (kind, bytes) = match name.to_lowercase().as_str() {
        "bit" | "unsigned_char" | "vtktypeuint8" => (Kind::Unsigned, 1),
        "char" | "signed_char" | "vtktypeint8" => (Kind::Signed, 1),
        "unsigned_short" | "vtktypeuint16" => (Kind::Unsigned, 2),
        "short" | "vtktypeint16" => (Kind::Signed, 2),
        "unsigned_int" | "vtktypeuint32" => (Kind::Unsigned, 4),
        "int" | "vtkidtype" | "vtktypeint32" => (Kind::Signed, 4),
        "unsigned_long" | "vtktypeuint64" => (Kind::Unsigned, 8),
        "long" | "vtktypeint64" => (Kind::Signed, 8),
        "float" | "vtktypefloat32" => (Kind::Float, 4),
        "double" | "vtktypefloat64" => (Kind::Float, 8),
        "" => return Err(Fault::cut_short("a type should follow")),
        _ => return Err(Fault::unsupported(format!("has values of the type {}", quoted(name)))),
    };
    Ok(Scalar::little(kind, bytes))
}
