//! An array's shape and type, and the columns that they make.

use std::io::Read;

use serde_json::Value;

use super::literal;
use crate::import::columns::MAX_COLUMNS;
use crate::import::error::Fault;
use crate::import::records::{Field, Kind, Scalar, check_promise};
use crate::import::text::{decode, quoted};

/// The longest header. NumPy itself refuses more than 10,000 bytes unless told otherwise.
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// The longest record of a structured array.
const MAX_RECORD_BYTES: usize = 1 << 20;
/// The bits of "not a time".
const NOT_A_TIME: u64 = i64::MIN as u64;

/// What precedes an array's data.
#[derive(Clone, Debug)]
pub(super) struct Header {
    pub shape: Vec<usize>,
    pub is_fortran: bool,
    pub is_structured: bool,
    pub is_bool: bool,
    /// The values of an item. Unless the array is structured, there is one, which has no name.
    pub fields: Vec<Field>,
    /// The number of items, and the length of one.
    pub items: usize,
    pub item_bytes: usize,
    /// The header's own length.
    pub length: u64,
}

impl Header {
    /// Reads the header of an array that is `length` bytes long in all, and leaves `reader` at the data.
    pub fn read(reader: &mut impl Read, length: u64) -> Result<Self, Fault> {
        let mut start = vec![0; 10];
        reader.read_exact(&mut start)?;
        if start[6] > 1 {
            start.resize(12, 0);
            reader.read_exact(&mut start[10..])?;
        }
        let text_bytes = Scalar::little(Kind::Unsigned, start.len() - 8).bits(&start[8..]);
        check_promise(text_bytes, "bytes of itself", 1, length.saturating_sub(start.len() as u64))?;
        if text_bytes > MAX_HEADER_BYTES {
            let cause = format!("has a header of {text_bytes} bytes, and the limit is {MAX_HEADER_BYTES}");
            return Err(Fault::too_large(cause));
        }
        let mut text = vec![0; text_bytes as usize];
        reader.read_exact(&mut text)?;
        let header = Self::parse(&decode(&text), start.len() as u64 + text_bytes)?;
        check_promise(header.items as u64, "values", header.item_bytes, length - header.length)?;
        Ok(header)
    }

    fn parse(text: &str, length: u64) -> Result<Self, Fault> {
        let damaged = || Fault::malformed(format!("has a damaged header: {}", quoted(text.trim())));
        let literal = literal::parse(text).ok_or_else(damaged)?;
        let shape = sides(&literal["shape"]).ok_or_else(damaged)?;
        let is_fortran = literal["fortran_order"].as_bool().ok_or_else(damaged)?;
        let items =
            product(&shape).ok_or_else(|| Fault::cut_short("its header promises more values than any file holds"))?;
        let description = &literal["descr"];
        let mut record = Record::default();
        record.add("", description)?;
        if record.fields.is_empty() {
            return Err(unsupported_type(description));
        }
        Ok(Self {
            shape,
            is_fortran,
            is_structured: description.is_array(),
            is_bool: description.as_str().is_some_and(|name| name.ends_with("b1")),
            fields: record.fields,
            items,
            item_bytes: record.bytes,
            length,
        })
    }

    /// The length of the data.
    pub fn data_bytes(&self) -> u64 {
        self.items as u64 * self.item_bytes as u64
    }

    /// The shape as people write it.
    pub fn spelt_shape(&self) -> String {
        match self.shape.iter().map(usize::to_string).collect::<Vec<_>>().join(" × ") {
            shape if shape.is_empty() => "()".into(),
            shape => shape,
        }
    }
}

fn sides(shape: &Value) -> Option<Vec<usize>> {
    shape.as_array()?.iter().map(|side| usize::try_from(side.as_u64()?).ok()).collect()
}

/// The number of items, unless even the sides that are not zero overflow.
fn product(sides: &[usize]) -> Option<usize> {
    let nonzero = sides.iter().try_fold(1_usize, |product, &side| product.checked_mul(side.max(1)))?;
    Some(if sides.contains(&0) { 0 } else { nonzero })
}

fn unsupported_type(description: &Value) -> Fault {
    let name = description.as_str().map_or_else(|| description.to_string(), String::from);
    Fault::unsupported(format!("holds values of type {}, which are not plain real numbers", quoted(&name)))
        .help("convert them, for example with abs(array).astype(float)")
}

/// The fields of an item, as far as they are known.
#[derive(Default)]
struct Record {
    fields: Vec<Field>,
    bytes: usize,
}

impl Record {
    /// Adds the values of a type: a code such as `<f4`, or a list of members, each a name, a type and perhaps a shape.
    fn add(&mut self, name: &str, description: &Value) -> Result<(), Fault> {
        let Value::Array(members) = description else { return self.add_plain(name, description) };
        for member in members {
            // A member that has a title gives it before its name.
            let own_name = member[0].as_str().or(member[0][1].as_str()).ok_or_else(|| unsupported_type(member))?;
            let name = if name.is_empty() { own_name.into() } else { format!("{name}_{own_name}") };
            let count = sides(&member[2]).map_or(Some(1), |sides| product(&sides)).unwrap_or(usize::MAX);
            for index in 0..count {
                let before = self.bytes;
                self.add(&component_name(&name, index, count), &member[1])?;
                if self.bytes == before {
                    break;
                }
            }
        }
        Ok(())
    }

    fn add_plain(&mut self, name: &str, description: &Value) -> Result<(), Fault> {
        let code = description.as_str().unwrap_or_default();
        let mut characters = code.trim_start_matches(['<', '>', '|', '=']).chars();
        let letter = characters.next();
        // The size of a time is followed by its unit in brackets.
        let size = characters.as_str().split('[').next().and_then(|size| size.parse::<u32>().ok());
        let (kind, bytes) = match (letter, size.map(|size| size as usize)) {
            (Some('O'), _) => {
                let fault =
                    Fault::unsupported("holds pickled Python objects, which could run any code and are never read");
                return Err(fault.help("save it as plain numbers, for example with array.astype(float)"));
            }
            (Some('b' | 'u'), Some(bytes @ (1 | 2 | 4 | 8))) => (Kind::Unsigned, bytes),
            (Some('i' | 'M' | 'm'), Some(bytes @ (1 | 2 | 4 | 8))) => (Kind::Signed, bytes),
            (Some('f'), Some(bytes @ (2 | 4 | 8))) => (Kind::Float, bytes),
            (Some('S' | 'a' | 'V'), Some(bytes)) => (Kind::Bytes, bytes),
            (Some('U'), Some(characters)) => (Kind::Utf32, 4 * characters),
            _ => return Err(unsupported_type(description)),
        };
        // Aligned records are padded with values of type V.
        if bytes > 0 && letter != Some('V') {
            let scalar = Scalar { kind, bytes, is_big_endian: code.starts_with('>') };
            let no_data = matches!(letter, Some('M' | 'm')).then_some(NOT_A_TIME);
            self.fields.push(Field { no_data, ..Field::new(name, self.bytes, scalar) });
        }
        self.bytes += bytes;
        if self.bytes > MAX_RECORD_BYTES || self.fields.len() > MAX_COLUMNS {
            let limit = format!("{} MiB or {MAX_COLUMNS} columns", MAX_RECORD_BYTES >> 20);
            return Err(Fault::too_large(format!("has items of more than {limit}, which is the limit")));
        }
        Ok(())
    }
}

/// The name of one of `count` values that share a `name`, such that `centers` or `rgb` is known for what it is.
pub(in crate::import) fn component_name(name: &str, index: usize, count: usize) -> String {
    let lower = name.to_lowercase();
    match (lower.strip_suffix('s').unwrap_or(&lower), count) {
        (_, 1) => name.into(),
        ("rgb" | "rgba" | "color" | "colour", 3 | 4) => ["red", "green", "blue", "alpha"][index].into(),
        ("xyz" | "po" | "vertice" | "vertex", 3) => ["x", "y", "z"][index].into(),
        (singular @ ("point" | "position" | "center" | "centre" | "centroid" | "size" | "extent" | "dim"), 3) => {
            format!("{singular}_{}", ["x", "y", "z"][index])
        }
        (_, 3) => format!("{name}_{}", ["x", "y", "z"][index]),
        _ => format!("{name}_{index}"),
    }
}
