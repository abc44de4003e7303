//! An array's shape and type, and the columns that they make.

use std::io::Read;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};

use crate::import::Fault;
use crate::import::columns::MAX_COLUMNS;
use crate::import::records::{Field, Kind, Scalar, check_promise};
use crate::import::text::decode;

/// The longest header. NumPy itself refuses more than 10,000 bytes unless told otherwise.
const MAX_HEADER_BYTES: u64 = 1 << 16;
/// The deepest brackets in a header. The parser's time doubles with each level.
const MAX_NESTING: usize = 8;
/// The longest record of a structured array.
const MAX_RECORD_BYTES: usize = 1 << 20;

/// What precedes an array's data.
#[derive(Clone, Debug)]
pub(super) struct Header {
    pub shape: Vec<usize>,
    pub is_fortran: bool,
    pub dtype: DType,
    /// The number of items, and the length of one.
    pub items: usize,
    pub item_bytes: usize,
}

impl Header {
    /// Reads the header of an array that is `length` bytes long in all, and leaves `reader` at the data.
    pub fn read(reader: &mut impl Read, length: u64) -> Result<Self, Fault> {
        let mut bytes = vec![0; 10];
        reader.read_exact(&mut bytes)?;
        if bytes[6] > 1 {
            bytes.resize(12, 0);
            reader.read_exact(&mut bytes[10..])?;
        }
        let (start, text_bytes) =
            (bytes.len(), Scalar::little(Kind::Unsigned, bytes.len() - 8).number(&bytes[8..]) as u64);
        check_promise(text_bytes, "bytes of itself", 1, length.saturating_sub(start as u64))?;
        if text_bytes > MAX_HEADER_BYTES {
            return Err(Fault::too_large(format!(
                "has a header of {text_bytes} bytes, and the limit is {MAX_HEADER_BYTES}"
            )));
        }
        reader.take(text_bytes).read_to_end(&mut bytes)?;
        let text = decode(&bytes[start..]);
        check_text(&text)?;
        // Versions 1 and 2 spell field names in Latin-1 and the parser takes only UTF-8, as version 3 has it.
        let as_version_3 = [&bytes[..6], &[3, 0], &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
        let header = NpyHeader::from_reader(&as_version_3[..]).map_err(|error| {
            let first_line = error.to_string().lines().next().unwrap_or_default().to_owned();
            Fault::malformed(format!("has a damaged header: {first_line}"))
        })?;
        if header.uses_pickled_array() {
            return Err(Fault::unsupported(
                "holds pickled Python objects, which could run any code and are never read",
            )
            .help("save it as plain numbers, for example with array.astype(float)"));
        }
        let item_bytes = header.dtype().num_bytes().filter(|bytes| (1..=MAX_RECORD_BYTES).contains(bytes));
        let item_bytes =
            item_bytes.ok_or_else(|| Fault::unsupported("has items of no length, or of more than 1 MiB"))?;
        check_promise(header.len(), "values", item_bytes, length.saturating_sub(bytes.len() as u64))?;
        Ok(Self {
            shape: header.shape().iter().map(|&side| side as usize).collect(),
            is_fortran: header.order() == Order::Fortran,
            dtype: header.dtype(),
            items: header.len() as usize,
            item_bytes,
        })
    }

    pub fn is_structured(&self) -> bool {
        matches!(self.dtype, DType::Record(_))
    }

    /// The type of an array of numbers or of text.
    pub fn scalar(&self) -> Result<Scalar, Fault> {
        match &self.dtype {
            DType::Plain(plain) => scalar_of(plain),
            _ => Err(unsupported_type(self.dtype.descr())),
        }
    }

    pub fn is_bool(&self) -> bool {
        matches!(&self.dtype, DType::Plain(plain) if plain.type_char() == TypeChar::Bool)
    }

    /// The shape as people write it.
    pub fn spelt_shape(&self) -> String {
        match self.shape.iter().map(usize::to_string).collect::<Vec<_>>().join(" × ") {
            shape if shape.is_empty() => "()".into(),
            shape => shape,
        }
    }

    /// The fields of a structured array.
    pub fn fields(&self) -> Result<Vec<Field>, Fault> {
        let mut fields = Vec::new();
        add_fields("", &self.dtype, 0, &mut fields)?;
        Ok(fields)
    }
}

/// Refuses what would make the parser take for ever, or overflow as it multiplies the shape.
fn check_text(text: &str) -> Result<(), Fault> {
    let mut depths = text.chars().scan(0usize, |depth, character| {
        *depth = depth
            .saturating_add_signed(isize::from("([{".contains(character)) - isize::from(")]}".contains(character)));
        Some(*depth)
    });
    if depths.any(|depth| depth > MAX_NESTING) {
        return Err(Fault::too_large(format!(
            "has a type nested deeper than {MAX_NESTING} brackets, which is the limit"
        )));
    }
    let shape = text.rsplit_once("shape").map_or("", |(_, rest)| rest.split(')').next().unwrap_or(rest));
    let sides = shape.split(|character: char| !character.is_ascii_digit()).filter_map(|side| side.parse::<f64>().ok());
    if sides.map(|side| side.max(1.0)).product::<f64>() >= i64::MAX as f64 {
        return Err(Fault::cut_short("its header promises more values than any file holds"));
    }
    Ok(())
}

fn unsupported_type(name: impl std::fmt::Display) -> Fault {
    Fault::unsupported(format!("holds values of type {name}, which are not plain real numbers"))
        .help("convert them, for example with abs(array).astype(float)")
}

fn scalar_of(plain: &TypeStr) -> Result<Scalar, Fault> {
    let bytes = plain.num_bytes().unwrap_or(0);
    let kind = match (plain.type_char(), bytes) {
        (TypeChar::Bool | TypeChar::Uint, 1 | 2 | 4 | 8) => Kind::Unsigned,
        (TypeChar::Int | TypeChar::DateTime | TypeChar::TimeDelta, 1 | 2 | 4 | 8) => Kind::Signed,
        (TypeChar::Float, 2 | 4 | 8) => Kind::Float,
        (TypeChar::ByteStr, _) => Kind::Bytes,
        (TypeChar::UnicodeStr, _) => Kind::Utf32,
        _ => return Err(unsupported_type(plain)),
    };
    Ok(Scalar { kind, bytes, is_big_endian: plain.endianness() == Endianness::Big })
}

fn add_fields(name: &str, dtype: &DType, mut offset: usize, fields: &mut Vec<Field>) -> Result<(), Fault> {
    let too_many = || Err(Fault::too_large(format!("has more than {MAX_COLUMNS} columns, which is the limit")));
    match dtype {
        _ if dtype.num_bytes() == Some(0) => {}
        // Aligned records are padded with these.
        DType::Plain(plain) if plain.type_char() == TypeChar::RawData => {}
        DType::Plain(_) if fields.len() == MAX_COLUMNS => return too_many(),
        DType::Plain(plain) => fields.push(Field::new(name, offset, scalar_of(plain)?)),
        DType::Array(count, item) => {
            for index in 0..*count as usize {
                add_fields(&component_name(name, index, *count as usize), item, offset, fields)?;
                offset += item.num_bytes().unwrap_or(0);
            }
        }
        DType::Record(members) => {
            for member in members {
                let name = if name.is_empty() { member.name.clone() } else { format!("{name}_{}", member.name) };
                add_fields(&name, &member.dtype, offset, fields)?;
                offset += member.dtype.num_bytes().unwrap_or(0);
            }
        }
    }
    Ok(())
}

/// The name of one of `count` values that share a `name`, such that `centers` or `rgb` is known for what it is.
pub(super) fn component_name(name: &str, index: usize, count: usize) -> String {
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
