//! Binary records of one length, as PLY, LAS and NumPy store their lists.

use bytes::Bytes;

use super::columns::{Column, Labels};
use super::error::Fault;
use crate::memory;
use crate::parallel;
use crate::scene::{self, Number};

/// How many bytes are read before all cores work on them.
pub(super) const BLOCK_BYTES: usize = 1 << 23;
/// How many records one task decodes.
const TASK_ROWS: usize = 1 << 13;

/// How the bytes of a [`Scalar`] are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Signed,
    Unsigned,
    /// IEEE 754, of 2, 4 or 8 bytes.
    Float,
    /// Text, padded with zeros.
    Bytes,
    /// Text at four bytes a character, padded with zeros.
    Utf32,
}

/// The type of one value. A number has 1, 2, 4 or 8 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Scalar {
    pub kind: Kind,
    pub bytes: usize,
    pub is_big_endian: bool,
}

impl Scalar {
    pub const fn little(kind: Kind, bytes: usize) -> Self {
        Self { kind, bytes, is_big_endian: false }
    }

    pub fn is_text(self) -> bool {
        matches!(self.kind, Kind::Bytes | Kind::Utf32)
    }

    /// The bits of the number at the start of `data`.
    #[inline]
    pub fn bits(self, data: &[u8]) -> u64 {
        let word = match self.bytes {
            1 => data[0].into(),
            2 => u16::from_le(bytemuck::pod_read_unaligned(&data[..2])).into(),
            4 => u32::from_le(bytemuck::pod_read_unaligned(&data[..4])).into(),
            _ => u64::from_le(bytemuck::pod_read_unaligned(&data[..8])),
        };
        if self.is_big_endian { word.swap_bytes() >> self.unused_bits() } else { word }
    }

    #[inline]
    fn unused_bits(self) -> u32 {
        64 - 8 * self.bytes as u32
    }

    #[inline]
    fn signed(self, word: u64) -> i64 {
        (word << self.unused_bits()) as i64 >> self.unused_bits()
    }

    /// The bits of a number that is given in the 64-bit type of its kind, if this type holds it.
    pub fn narrowed(self, wide: u64) -> Option<u64> {
        let low = wide & u64::MAX >> self.unused_bits();
        match (self.kind, self.bytes) {
            (Kind::Float, 4) => Some((f64::from_bits(wide) as f32).to_bits().into()),
            (Kind::Signed, _) => (self.signed(low) == wide as i64).then_some(low),
            _ => (low == wide).then_some(low),
        }
    }

    /// The number at the start of `data`.
    #[inline]
    pub fn number(self, data: &[u8]) -> f64 {
        let word = self.bits(data);
        match (self.kind, self.bytes) {
            (Kind::Signed, _) => self.signed(word) as f64,
            (Kind::Float, 2) => half::f16::from_bits(word as u16).into(),
            (Kind::Float, 4) => f32::from_bits(word as u32).into(),
            (Kind::Float, _) => f64::from_bits(word),
            _ => word as f64,
        }
    }

    /// The text at the start of `data`, as a label's bytes.
    fn label(self, data: &[u8]) -> Vec<u8> {
        let data = &data[..self.bytes];
        if self.kind == Kind::Bytes {
            return data.iter().copied().take_while(|&byte| byte != 0).collect();
        }
        let code = Self { kind: Kind::Unsigned, bytes: 4, ..self };
        let codes = data.chunks_exact(4).map(|character| code.number(character) as u32).take_while(|&code| code != 0);
        codes.map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)).collect::<String>().into()
    }

    /// The value of full brightness, where the type alone tells it.
    pub fn white(self) -> Option<f64> {
        (self.kind == Kind::Unsigned && self.bytes == 1).then_some(u8::MAX.into())
    }
}

/// What is done to a stored number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Itself,
    /// `count` bits of a byte, from bit `first` up.
    Bits {
        first: u8,
        count: u8,
    },
    /// The number times `scale`, plus `offset`.
    Scaled {
        scale: f64,
        offset: f64,
    },
}

/// One value of each record. It must lie within the record.
#[derive(Clone, Debug)]
pub(super) struct Field {
    pub name: String,
    pub offset: usize,
    pub scalar: Scalar,
    pub meaning: Meaning,
    /// The stored bits that stand for no value.
    pub no_data: Option<u64>,
}

impl Field {
    pub fn new(name: impl Into<String>, offset: usize, scalar: Scalar) -> Self {
        Self { name: name.into(), offset, scalar, meaning: Meaning::Itself, no_data: None }
    }

    /// The field's values in `rows` records, each `stride` bytes after the last. Where the stored bytes will do as they
    /// are, the column is a view of `records`.
    pub fn column(&self, records: &Bytes, stride: usize, rows: usize) -> Result<Column, Fault> {
        if self.scalar.is_text() {
            memory::check((rows * size_of::<u32>()) as u64)?;
            let mut labels = Labels::default();
            (0..rows).for_each(|row| labels.push(&self.scalar.label(&records[row * stride + self.offset..])));
            return Ok(Column::new(&self.name, labels.finish()));
        }
        Ok(self.named(self.numbers(records, stride, rows)?))
    }

    /// The same for a field that is not text, without its name.
    pub fn numbers(&self, records: &Bytes, stride: usize, rows: usize) -> Result<scene::Column, Fault> {
        let width = self.decoded_bytes();
        let is_swapped = self.scalar.is_big_endian && width > 1;
        if self.meaning == Meaning::Itself && width == self.scalar.bytes && !is_swapped {
            return self.view(records.clone(), self.offset, stride, rows);
        }
        memory::check((rows * width) as u64)?;
        let mut decoded = vec![0; rows * width];
        self.decode(records, stride, &mut decoded);
        self.view(decoded.into(), 0, width, rows)
    }

    /// The size of one of its values in a column.
    pub fn decoded_bytes(&self) -> usize {
        self.decoded_type().bytes()
    }

    /// The narrowest type that holds its values.
    fn decoded_type(&self) -> scene::Scalar {
        use scene::Scalar::{F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
        let size = self.scalar.bytes.ilog2().min(3) as usize;
        match (self.meaning, self.scalar.kind) {
            (Meaning::Scaled { .. }, _) => F64,
            (_, Kind::Float) => [F32, F32, F32, F64][size],
            (_, Kind::Signed) => [I8, I16, I32, I64][size],
            _ => [U8, U16, U32, U64][size],
        }
    }

    /// Fills `decoded` with the values of as many records, on all cores.
    fn decode(&self, records: &[u8], stride: usize, decoded: &mut [u8]) {
        fn fill<const N: usize>(field: &Field, records: &[u8], stride: usize, decoded: &mut [u8]) {
            for (row, entry) in decoded.as_chunks_mut::<N>().0.iter_mut().enumerate() {
                let bits = field.decoded_bits(&records[row * stride + field.offset..]);
                entry.copy_from_slice(&bits.to_le_bytes()[..N]);
            }
        }
        let width = self.decoded_bytes();
        let fill = [fill::<1>, fill::<2>, fill::<4>, fill::<8>][width.ilog2() as usize];
        parallel::for_each_chunk(decoded, TASK_ROWS * width, |first, decoded| {
            fill(self, &records[first / width * stride..], stride, decoded);
        });
    }

    #[inline]
    fn decoded_bits(&self, stored: &[u8]) -> u64 {
        let bits = self.scalar.bits(stored);
        match self.meaning {
            Meaning::Scaled { .. } if Some(bits) == self.no_data => f64::NAN.to_bits(),
            Meaning::Scaled { scale, offset } => (self.scalar.number(stored) * scale + offset).to_bits(),
            Meaning::Bits { first, count } => bits >> first & !(!0 << count),
            Meaning::Itself if (self.scalar.kind, self.scalar.bytes) == (Kind::Float, 2) => {
                half::f16::from_bits(bits as u16).to_f32().to_bits().into()
            }
            Meaning::Itself => bits,
        }
    }

    /// The column of values that are decoded, or need no decoding.
    fn view(&self, bytes: Bytes, offset: usize, stride: usize, rows: usize) -> Result<scene::Column, Fault> {
        let values = scene::Column::strided(bytes, self.decoded_type(), offset, stride, rows)?;
        let Some(bits) = self.no_data.filter(|_| self.meaning == Meaning::Itself) else { return Ok(values) };
        Ok(values.with_missing(match self.scalar.kind {
            Kind::Signed => Number::from(self.scalar.signed(bits)),
            Kind::Float => Scalar::little(Kind::Float, self.scalar.bytes).number(&bits.to_le_bytes()).into(),
            _ => bits.into(),
        }))
    }

    fn named(&self, values: scene::Column) -> Column {
        Column { white: self.scalar.white(), ..Column::of_numbers(&self.name, values) }
    }
}

/// The columns of `rows` records of `stride` bytes.
pub(super) fn columns(fields: &[Field], records: &Bytes, stride: usize, rows: usize) -> Result<Vec<Column>, Fault> {
    fields.iter().map(|field| field.column(records, stride, rows)).collect()
}

/// Turns records of numbers into columns a block at a time, so that the records need never all be in memory.
pub(super) struct Decoder {
    /// Each field with room for all its values.
    fields: Vec<(Field, Vec<u8>)>,
    stride: usize,
    rows: usize,
    done: usize,
}

impl Decoder {
    /// It takes [`Field::decoded_bytes`] for each field and row at once.
    pub fn new(fields: Vec<Field>, stride: usize, rows: usize) -> Self {
        let with_room = |field: Field| {
            let room = vec![0; rows * field.decoded_bytes()];
            (field, room)
        };
        Self { fields: fields.into_iter().map(with_room).collect(), stride, rows, done: 0 }
    }

    /// Adds whole records, which with the earlier ones are no more than were announced.
    pub fn push(&mut self, records: &[u8]) {
        let count = records.len() / self.stride;
        parallel::each(&mut self.fields, |(field, decoded)| {
            let width = field.decoded_bytes();
            field.decode(records, self.stride, &mut decoded[self.done * width..][..count * width]);
        });
        self.done += count;
    }

    /// The columns. One whose value never changes keeps it once.
    pub fn finish(self) -> Result<Vec<Column>, Fault> {
        let column = |(field, decoded): (Field, Vec<u8>)| {
            let width = field.decoded_bytes();
            let values = match decoded.split_at_checked(width) {
                Some((first, rest)) if decoded.starts_with(rest) => field.view(first.to_vec().into(), 0, 0, self.rows),
                _ => field.view(decoded.into(), 0, width, self.rows),
            };
            Ok(field.named(values?))
        };
        self.fields.into_iter().map(column).collect()
    }
}

/// Refuses a header that promises more `things` of `stride` bytes than the `available` bytes hold.
pub(super) fn check_promise(count: u64, things: &str, stride: usize, available: u64) -> Result<(), Fault> {
    match count.checked_mul(stride as u64) {
        Some(needed) if needed <= available => Ok(()),
        _ => Err(Fault::cut_short(format!(
            "its header promises {count} {things}, and it has room for {}",
            available / stride as u64
        ))),
    }
}
