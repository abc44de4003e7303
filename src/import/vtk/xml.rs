//! The XML formats: `.vti`, `.vtr`, `.vts` and `.vtu`.

use std::cell::Cell;

use bytes::Bytes;
use glam::{DAffine3, DMat3, DVec3};
use memchr::memmem;

use super::blocks::{self, Compressor};
use super::dataset::{Array, Arrays, BYTE, Content, DOUBLE, Dataset, Geometry, Mesh, Numbers, unsupported};
use crate::import::columns::{Labels, MAX_COLUMNS};
use crate::import::records::{Kind, Scalar};
use crate::import::spelt::{all_numbers, take_numbers};
use crate::import::text::quoted;
use crate::import::xml::Element;
use crate::import::{Fault, unpack};
use crate::memory::Tally;

const KINDS: [&str; 4] = ["ImageData", "RectilinearGrid", "StructuredGrid", "UnstructuredGrid"];

pub(super) fn read(bytes: &Bytes) -> Result<Dataset, Fault> {
    // Appended data starts after an underscore, and need not be text.
    let tag = memmem::find(bytes, b"<AppendedData");
    let mark = tag.and_then(|tag| Some(tag + memchr::memchr(b'_', &bytes[tag..])?));
    let markup = &bytes[..mark.unwrap_or(bytes.len())];
    let text = str::from_utf8(markup).map_or_else(|_| encoding_rs::mem::decode_latin1(markup), Into::into);
    let root = Element::parse(&text, if mark.is_some() { 2 } else { 0 })?;

    let kind = root.get("type").unwrap_or_default();
    let grid = root.child(kind).filter(|_| KINDS.contains(&kind)).ok_or_else(|| unsupported(kind))?;
    let piece = match grid.all("Piece").collect::<Vec<_>>()[..] {
        [piece] => piece,
        ref pieces => {
            return Err(Fault::unsupported(format!("has {} pieces", pieces.len())).help("save it in one piece"));
        }
    };
    let reader = Reader::new(&root, piece, mark.map_or_else(Bytes::new, |mark| bytes.slice(mark + 1..)), bytes.len())?;
    let geometry = reader.geometry(grid, piece)?;
    let loose = grid.all("FieldData").flat_map(|data| &data.children);
    let mut left_out: Vec<String> = loose.filter_map(|array| Some(array.get("Name")?.into())).collect();
    let [cells, points] = geometry.counts()?;
    let on_cells = reader.arrays(piece.child("CellData"), cells, &mut left_out)?;
    let on_points = reader.arrays(piece.child("PointData"), points, &mut left_out)?;
    Ok(Dataset { geometry, on_cells, on_points, left_out })
}

/// How a file stores its arrays.
struct Reader {
    is_big_endian: bool,
    /// The type of the numbers in an array's header.
    word: Scalar,
    compressor: Option<Compressor>,
    appended: Bytes,
    is_appended_raw: bool,
    /// Where each array starts in the appended data, rising.
    offsets: Vec<usize>,
    file_bytes: u64,
    /// The size of the arrays so far.
    unpacked: Cell<u64>,
    memory: Tally,
}

impl Reader {
    fn new(root: &Element, piece: &Element, appended: Bytes, file_bytes: usize) -> Result<Self, Fault> {
        let is_big_endian = root.get("byte_order") == Some("BigEndian");
        let word_bytes = if root.get("header_type") == Some("UInt64") { 8 } else { 4 };
        let grids = root.children.iter().flat_map(|grid| grid.all("FieldData"));
        let arrays = piece.children.iter().chain(grids).flat_map(|group| &group.children);
        let mut offsets: Vec<usize> = arrays.filter_map(|array| array.get("offset")?.parse().ok()).collect();
        offsets.sort_unstable();
        Ok(Self {
            is_big_endian,
            word: Scalar { kind: Kind::Unsigned, bytes: word_bytes, is_big_endian },
            compressor: Compressor::named(root.get("compressor").unwrap_or_default())?,
            appended,
            is_appended_raw: root.child("AppendedData").is_some_and(|data| data.get("encoding") == Some("raw")),
            offsets,
            file_bytes: file_bytes as u64,
            unpacked: Cell::new(0),
            memory: Tally::default(),
        })
    }

    fn geometry(&self, grid: &Element, piece: &Element) -> Result<Geometry, Fault> {
        let list = |group: &str, index: usize| {
            let array = piece.child(group).and_then(|group| group.children.get(index));
            self.numbers(array.ok_or_else(|| Fault::malformed(format!("lacks its {group}")))?, true)
        };
        let extent = || {
            let [x0, x1, y0, y1, z0, z1] =
                vector(piece, "Extent")?.or(vector(grid, "WholeExtent")?).unwrap_or_default();
            Ok::<_, Fault>((DVec3::new(x0, y0, z0), [x1 - x0, y1 - y0, z1 - z0].map(|steps| (steps + 1.0) as usize)))
        };
        Ok(Geometry::Mesh(match grid.name.as_str() {
            "ImageData" => {
                let (first, sides) = extent()?;
                let direction = vector(grid, "Direction")?
                    .map_or(DMat3::IDENTITY, |rows| DMat3::from_cols_array(&rows).transpose());
                let matrix = direction * DMat3::from_diagonal(vector(grid, "Spacing")?.unwrap_or([1.0; 3]).into());
                let origin = DVec3::from(vector(grid, "Origin")?.unwrap_or_default());
                return Ok(Geometry::Image {
                    sides,
                    affine: DAffine3::from_mat3_translation(matrix, origin + matrix * first),
                });
            }
            "RectilinearGrid" => {
                Mesh::Rectilinear([list("Coordinates", 0)?, list("Coordinates", 1)?, list("Coordinates", 2)?])
            }
            "StructuredGrid" => Mesh::Structured { sides: extent()?.1, points: list("Points", 0)? },
            _ => {
                let named = |name: &str| {
                    let array =
                        piece.all("Cells").flat_map(|cells| &cells.children).find(|it| it.get("Name") == Some(name));
                    self.numbers(
                        array.ok_or_else(|| Fault::malformed(format!("lacks the {name} of its cells")))?,
                        false,
                    )
                };
                let ends = named("offsets")?;
                self.memory.take(16 * ends.len() as u64)?;
                let end = |cell: usize| ends.index(cell).unwrap_or(0);
                let spans = (0..ends.len()).map(|cell| cell.checked_sub(1).map_or(0, end)..end(cell)).collect();
                Mesh::Unstructured {
                    points: list("Points", 0)?,
                    corners: named("connectivity")?,
                    spans,
                    types: named("types")?,
                }
            }
        }))
    }

    /// The arrays of a `group` of so many cells or points.
    fn arrays(&self, group: Option<&Element>, count: usize, left_out: &mut Vec<String>) -> Result<Arrays, Fault> {
        let scalars = group.and_then(|group| group.get("Scalars")).map(String::from);
        let mut all = Vec::new();
        for (number, array) in group.iter().flat_map(|group| &group.children).enumerate() {
            let name = array
                .get("Name")
                .filter(|name| !name.is_empty())
                .map_or_else(|| format!("array{number}"), String::from);
            let width: usize = array.get("NumberOfComponents").and_then(|width| width.parse().ok()).unwrap_or(1);
            let content = match array.get("type") {
                Some("String") => Content::Texts(texts(&self.bytes(array, BYTE)?)),
                Some("Bit") if !is_text(array) => {
                    Content::Numbers(Numbers::of_bits(&self.bytes(array, BYTE)?, count.saturating_mul(width)))
                }
                _ => Content::Numbers(self.numbers(array, false)?),
            };
            if Array::can_have(width, &content) && all.len() < MAX_COLUMNS {
                let is_scalars = scalars.as_ref() == Some(&name);
                all.push(Array::new(name, content, width, is_scalars)?);
            } else {
                left_out.push(name);
            }
        }
        Ok(Arrays { all, scalars })
    }

    fn numbers(&self, array: &Element, are_coordinates: bool) -> Result<Numbers, Fault> {
        let name = array.get("type").unwrap_or_default();
        let (kind, bits) = name.split_at(name.find(|letter: char| letter.is_ascii_digit()).unwrap_or(name.len()));
        let scalar = match (kind, bits.parse::<usize>()) {
            _ if are_coordinates && is_text(array) => DOUBLE,
            ("Bit", _) => BYTE,
            ("Int", Ok(bits @ (8 | 16 | 32 | 64))) => Scalar::little(Kind::Signed, bits / 8),
            ("UInt", Ok(bits @ (8 | 16 | 32 | 64))) => Scalar::little(Kind::Unsigned, bits / 8),
            ("Float", Ok(bits @ (32 | 64))) => Scalar::little(Kind::Float, bits / 8),
            _ => return Err(Fault::unsupported(format!("has values of the type {}", quoted(name)))),
        };
        let is_big_endian = self.is_big_endian && !is_text(array);
        Ok(Numbers { bytes: self.bytes(array, scalar)?, scalar: Scalar { is_big_endian, ..scalar } })
    }

    /// The bytes of an array whose numbers, if they are text, have the type `scalar`.
    fn bytes(&self, array: &Element, scalar: Scalar) -> Result<Bytes, Fault> {
        let framed = |data: Bytes| blocks::content(&data, self.word, self.compressor);
        let bytes = match array.get("format") {
            _ if is_text(array) => {
                // The bytes of a string may be written with a sign.
                let is_string = array.get("type") == Some("String");
                let count = array.text.split_ascii_whitespace().count();
                let numbers = take_numbers(
                    &mut array.text.as_bytes(),
                    count,
                    if is_string { Scalar::little(Kind::Signed, 2) } else { scalar },
                );
                numbers.map(|bytes| if is_string { bytes.iter().copied().step_by(2).collect() } else { bytes })
            }
            Some("appended") => self.appended(array).and_then(framed),
            _ => blocks::from_base64(array.text.as_bytes()).and_then(framed),
        };
        let name = quoted(array.get("Name").unwrap_or_default());
        let bytes = bytes.map_err(|fault| fault.reworded(|cause| format!("{cause}, in the array {name}").into()))?;
        self.unpacked.set(self.unpacked.get() + bytes.len() as u64);
        unpack::check_limit(self.unpacked.get(), self.file_bytes)?;
        self.memory.take(bytes.len() as u64)?;
        Ok(bytes)
    }

    /// An array's header and data, and perhaps more.
    fn appended(&self, array: &Element) -> Result<Bytes, Fault> {
        let start =
            array.get("offset").and_then(|offset| offset.parse().ok()).filter(|&start| start <= self.appended.len());
        let start = start.ok_or_else(|| Fault::cut_short("it ends before some of its data"))?;
        if self.is_appended_raw {
            return Ok(self.appended.slice(start..));
        }
        let next = self.offsets.get(self.offsets.partition_point(|&offset| offset <= start));
        let text = &self.appended[start..next.map_or(usize::MAX, |&next| next).min(self.appended.len())];
        blocks::from_base64(&text[..memchr::memchr(b'<', text).unwrap_or(text.len())])
    }
}

fn is_text(array: &Element) -> bool {
    array.get("format").is_none_or(|format| format.eq_ignore_ascii_case("ascii"))
}

/// An attribute of `N` numbers, if it is there.
fn vector<const N: usize>(element: &Element, name: &str) -> Result<Option<[f64; N]>, Fault> {
    let Some(text) = element.get(name) else { return Ok(None) };
    let numbers = all_numbers(text).and_then(|numbers| numbers.try_into().ok());
    numbers
        .map(Some)
        .ok_or_else(|| Fault::malformed(format!("has the {name} {}, which is not {N} numbers", quoted(text))))
}

/// Strings that each end in a zero.
fn texts(bytes: &[u8]) -> Labels {
    let mut labels = Labels::default();
    bytes.split_inclusive(|&byte| byte == 0).for_each(|text| labels.push(text.strip_suffix(&[0]).unwrap_or(text)));
    labels
}
