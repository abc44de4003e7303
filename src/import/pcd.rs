//! PCD, the format of the Point Cloud Library: as text, as records, or compressed field by field.
//!
//! The crate `pcd-rs` allocates a vector for each field of each point, where here a column is a view of the records.

use std::collections::HashMap;

use bytes::Bytes;

use super::columns::{Column, List, MAX_COLUMNS};
use super::records::{self, Field, Kind, Scalar, check_promise};
use super::spelt::{all_numbers, check_line_ends};
use super::start::Start;
use super::text::{decode, quoted};
use super::{Fault, Format, Imported, Place, ReadOptions, Report, Source, table};
use crate::memory;

/// The longest header.
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// The name of the fields that only align the others.
const PADDING: &str = "_";
/// The most that LZF makes of one byte.
const LZF_RATIO: u64 = 88;

pub(super) fn is_own(file: &Start) -> bool {
    file.has_lines(&["FIELDS", "SIZE"])
}

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let header = Header::parse(&source.head(MAX_HEADER_BYTES)?)?;
    let members = header.members()?;
    let rows = header.points()?;
    let mut list = match header.entries["DATA"].1.to_lowercase().as_str() {
        "ascii" => read_text(source, &header, &members, rows)?,
        "binary" => List { columns: read_records(source, header.bytes, &members, rows)?, ..List::default() },
        "binary_compressed" | "binaryscompressed" => {
            List { columns: read_packed(source, header.bytes, &members, rows)?, ..List::default() }
        }
        _ => return Err(header.wrong("DATA")),
    };
    list.columns.retain(|column| column.name != PADDING);
    let mut report = Report::new(Format::Pcd);
    let viewpoint = header.entries.get("VIEWPOINT").and_then(|(_, text)| all_numbers::<f64>(text));
    if viewpoint.is_some_and(|pose| pose != [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]) {
        report.step("points as stored, without its VIEWPOINT");
    }
    List { rows, has_names: true, is_scan: true, ..list }.into_layer(source.name(), options, report)
}

/// A field of each point, which may hold several numbers.
struct Member {
    name: String,
    scalar: Scalar,
    count: usize,
}

impl Member {
    fn bytes(&self) -> usize {
        self.count * self.scalar.bytes
    }

    fn names(&self) -> impl Iterator<Item = String> {
        let is_plain = self.count == 1 || self.name == PADDING;
        (0..self.count).map(move |index| if is_plain { self.name.clone() } else { format!("{}_{index}", self.name) })
    }

    /// Its numbers, in records in which it starts at `offset`.
    fn fields(&self, offset: usize) -> Vec<Field> {
        // A colour is the bits of a float, and one with an alpha of 255 is often those of NaN.
        let is_color = ["rgb", "rgba"].contains(&self.name.as_str()) && self.scalar.bytes == 4;
        let scalar = if is_color { Scalar::little(Kind::Unsigned, 4) } else { self.scalar };
        let field = |(index, name): (usize, String)| Field::new(name, offset + index * scalar.bytes, scalar);
        self.names().enumerate().map(field).collect()
    }
}

struct Header {
    /// By keyword in upper case: the line and the rest of it.
    entries: HashMap<String, (u64, String)>,
    bytes: u64,
}

impl Header {
    /// It has a `DATA` line, which is its last.
    fn parse(start: &[u8]) -> Result<Self, Fault> {
        check_line_ends(start)?;
        let mut header = Self { entries: HashMap::new(), bytes: 0 };
        for (number, line) in (1..).zip(start.split_inclusive(|&byte| byte == b'\n')) {
            header.bytes += line.len() as u64;
            let line = decode(line);
            let (keyword, rest) = line.trim().split_once(char::is_whitespace).unwrap_or_default();
            header.entries.insert(keyword.trim_start_matches('\u{feff}').to_uppercase(), (number, rest.trim().into()));
            if header.entries.contains_key("DATA") {
                return Ok(header);
            }
        }
        Err(Fault::cut_short("its header has no DATA line"))
    }

    fn wrong(&self, keyword: &str) -> Fault {
        match self.entries.get(keyword) {
            Some((line, text)) => {
                Fault::malformed(format!("{keyword} cannot be {}", quoted(text))).at(Place::Line(*line))
            }
            None => Fault::malformed(format!("lacks the line {keyword} in its header")),
        }
    }

    /// The values of a line, which must be `count`.
    fn get<T: std::str::FromStr>(&self, keyword: &str, count: usize) -> Result<Vec<T>, Fault> {
        let values = self.entries.get(keyword).and_then(|(_, text)| all_numbers(text));
        values.filter(|values| values.len() == count).ok_or_else(|| self.wrong(keyword))
    }

    fn points(&self) -> Result<usize, Fault> {
        let get = |keyword| Ok::<_, Fault>(self.get::<usize>(keyword, 1)?[0]);
        match (self.entries.contains_key("POINTS"), self.entries.contains_key("HEIGHT")) {
            (true, _) => get("POINTS"),
            (false, true) => Ok(get("WIDTH")?.saturating_mul(get("HEIGHT")?)),
            (false, false) => get("WIDTH"),
        }
    }

    fn members(&self) -> Result<Vec<Member>, Fault> {
        let (_, names) =
            self.entries.get("FIELDS").filter(|(_, names)| !names.is_empty()).ok_or_else(|| self.wrong("FIELDS"))?;
        let names: Vec<&str> = names.split_whitespace().collect();
        let sizes: Vec<usize> = self.get("SIZE", names.len())?;
        let kinds: Vec<char> = self.get("TYPE", names.len())?;
        let counts =
            if self.entries.contains_key("COUNT") { self.get("COUNT", names.len())? } else { vec![1; names.len()] };
        if !(1..=MAX_COLUMNS).contains(&counts.iter().copied().fold(0, usize::saturating_add)) {
            return Err(self.wrong("COUNT").help(format!("a point may have 1 to {MAX_COLUMNS} values")));
        }
        let member = |(index, name): (usize, &str)| {
            let kind = match (kinds[index].to_ascii_uppercase(), sizes[index]) {
                ('I', 1 | 2 | 4 | 8) => Kind::Signed,
                ('U', 1 | 2 | 4 | 8) => Kind::Unsigned,
                ('F', 2 | 4 | 8) => Kind::Float,
                ('I' | 'U' | 'F', _) => return Err(self.wrong("SIZE")),
                _ => return Err(self.wrong("TYPE")),
            };
            Ok(Member { name: name.into(), scalar: Scalar::little(kind, sizes[index]), count: counts[index] })
        };
        names.into_iter().enumerate().map(member).collect()
    }
}

fn read_text(source: &Source, header: &Header, members: &[Member], rows: usize) -> Result<List, Fault> {
    let names = members.iter().flat_map(Member::names).collect();
    let list = table::read_numbers(source.open_at(header.bytes)?, names, rows, header.entries["DATA"].0 + 1)?;
    if list.rows < rows {
        return Err(Fault::cut_short(format!("its header promises {rows} points, and it has {}", list.rows)));
    }
    Ok(list)
}

fn read_records(source: &Source, start: u64, members: &[Member], rows: usize) -> Result<Vec<Column>, Fault> {
    let mut fields = Vec::new();
    let mut stride = 0;
    for member in members {
        fields.extend(member.fields(stride));
        stride += member.bytes();
    }
    check_promise(rows as u64, "points", stride, source.len - start)?;
    records::columns(&fields, &source.bytes(start, (rows * stride) as u64)?, stride, rows)
}

/// Reads two lengths and then LZF, in which all values of one field precede those of the next.
fn read_packed(source: &Source, start: u64, members: &[Member], rows: usize) -> Result<Vec<Column>, Fault> {
    let lengths = source.bytes(start, 8)?;
    let [packed, length] = [0, 4].map(|offset| Scalar::little(Kind::Unsigned, 4).bits(&lengths[offset..]));
    check_promise(packed, "bytes", 1, source.len - start - 8)?;
    // Writers differ on whether padding is stored.
    let total = |members: &[&Member]| members.iter().map(|member| member.bytes()).sum::<usize>().saturating_mul(rows);
    let all: Vec<&Member> = members.iter().collect();
    let unpadded = members.iter().filter(|member| member.name != PADDING).collect();
    let members = [all, unpadded].into_iter().find(|members| total(members) as u64 == length);
    let Some(members) = members.filter(|_| length <= packed * LZF_RATIO) else {
        return Err(Fault::damaged(format!("its data unpacks to {length} bytes, which are not its {rows} points")));
    };
    memory::check(packed + length)?;
    let mut data = Bytes::new();
    if length > 0 {
        let unpacked = lzf::decompress(&source.bytes(start + 8, packed)?, length as usize).ok();
        let unpacked = unpacked.filter(|data| data.len() as u64 == length);
        data = unpacked.ok_or_else(|| Fault::damaged("its data does not unpack"))?.into();
    }
    let mut columns = Vec::new();
    for member in members {
        columns.extend(records::columns(
            &member.fields(0),
            &data.split_to(rows * member.bytes()),
            member.bytes(),
            rows,
        )?);
    }
    Ok(columns)
}
