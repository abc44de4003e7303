//! How a value is stored, and the key that orders it.
//!
//! A value's *key* is its bits, rearranged so that keys order as unsigned integers just as the values do. Everything
//! that compares values, on the CPU or the GPU, compares keys, and so is exact for every type.

use super::number::Number;

/// The most decimal places of a number that is stored as an integer.
pub(in crate::scene) const MAX_DECIMALS: u8 = 7;
const POWERS_OF_TEN: [f64; MAX_DECIMALS as usize + 1] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];

/// The type of a [`Column`](super::Column)'s entries, which are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is named after its Rust type")]
pub enum Scalar {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

impl Scalar {
    /// The size of one entry.
    #[inline]
    pub const fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// Whether it is `f32` or `f64`.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether it can be negative.
    #[inline]
    pub const fn is_signed(self) -> bool {
        !matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    /// The greatest key.
    #[inline]
    pub(crate) const fn last_key(self) -> u64 {
        u64::MAX >> (64 - 8 * self.bytes())
    }

    /// The sign's bit, if there is one. Of an integer, it is also the key of zero.
    #[inline]
    const fn sign(self) -> u64 {
        (self.is_signed() as u64) << (8 * self.bytes() - 1)
    }

    #[inline]
    pub(crate) const fn key(self, bits: u64) -> u64 {
        bits ^ if self.is_float() && bits & self.sign() != 0 { self.last_key() } else { self.sign() }
    }

    #[inline]
    pub(crate) const fn bits(self, key: u64) -> u64 {
        key ^ if self.is_float() && key & self.sign() == 0 { self.last_key() } else { self.sign() }
    }

    /// The key of the entry that `bytes` starts with.
    #[inline]
    pub(crate) fn read_key(self, bytes: &[u8]) -> u64 {
        self.key(match self.bytes() {
            1 => bytes[0].into(),
            2 => bytemuck::pod_read_unaligned::<u16>(&bytes[..2]).into(),
            4 => bytemuck::pod_read_unaligned::<u32>(&bytes[..4]).into(),
            _ => bytemuck::pod_read_unaligned(&bytes[..8]),
        })
    }

    /// Writes the entry that has this key at the start of `bytes`.
    #[inline]
    pub(crate) fn write_key(self, key: u64, bytes: &mut [u8]) {
        let bits = self.bits(key).to_le_bytes();
        // A copy of known length needs no call.
        match self.bytes() {
            1 => bytes[0] = bits[0],
            2 => bytes[..2].copy_from_slice(&bits[..2]),
            4 => bytes[..4].copy_from_slice(&bits[..4]),
            _ => bytes[..8].copy_from_slice(&bits),
        }
    }
}

/// A Rust type that a [`Column`](super::Column) can hold.
pub trait Element: bytemuck::Pod + Send + Sync {
    /// Its name at run time.
    const SCALAR: Scalar;
}

macro_rules! elements {
    ($($type:ty: $scalar:ident),*) => {
        $(impl Element for $type {
            const SCALAR: Scalar = Scalar::$scalar;
        })*
    };
}
elements!(u8: U8, i8: I8, u16: U16, i16: I16, u32: U32, i32: I32, u64: U64, i64: I64, f32: F32, f64: F64);

/// Calls a function that is generic over [`Element`] with the type that a [`Scalar`] names.
macro_rules! typed {
    ($scalar:expr, $function:ident($($argument:expr),*)) => {
        match $scalar {
            $crate::scene::Scalar::U8 => $function::<u8>($($argument),*),
            $crate::scene::Scalar::I8 => $function::<i8>($($argument),*),
            $crate::scene::Scalar::U16 => $function::<u16>($($argument),*),
            $crate::scene::Scalar::I16 => $function::<i16>($($argument),*),
            $crate::scene::Scalar::U32 => $function::<u32>($($argument),*),
            $crate::scene::Scalar::I32 => $function::<i32>($($argument),*),
            $crate::scene::Scalar::U64 => $function::<u64>($($argument),*),
            $crate::scene::Scalar::I64 => $function::<i64>($($argument),*),
            $crate::scene::Scalar::F32 => $function::<f32>($($argument),*),
            $crate::scene::Scalar::F64 => $function::<f64>($($argument),*),
        }
    };
}
pub(in crate::scene) use typed;

/// What the keys of one type stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Encoding {
    pub scalar: Scalar,
    /// An integer stands for itself over ten to this power.
    pub decimals: u8,
    /// The first and the last key that is a value. Those beyond are infinite, NaN or the codes of no category.
    pub present: [u64; 2],
    /// A key between them that stands for no value.
    pub stand_in: Option<u64>,
}

impl Encoding {
    /// Every finite number of the type stands for itself.
    pub fn plain(scalar: Scalar) -> Self {
        let present = match scalar {
            Scalar::F32 => [f32::MIN, f32::MAX].map(|value| scalar.key(value.to_bits().into())),
            Scalar::F64 => [f64::MIN, f64::MAX].map(|value| scalar.key(value.to_bits())),
            _ => [0, scalar.last_key()],
        };
        Self { scalar, decimals: 0, present, stand_in: None }
    }

    /// The integers from zero that number `count` categories.
    pub fn codes(scalar: Scalar, count: usize) -> Self {
        let present = match count.checked_sub(1) {
            Some(last) => [scalar.sign(), scalar.sign().saturating_add(last as u64).min(scalar.last_key())],
            None => [1, 0],
        };
        Self { present, ..Self::plain(scalar) }
    }

    /// The narrowest integers of up to 32 bits that hold `range` to so many `decimals`, and no value if that is wanted.
    pub fn narrowest(range: [f64; 2], decimals: u8, has_missing: bool) -> Option<Self> {
        [Scalar::U8, Scalar::I8, Scalar::U16, Scalar::I16, Scalar::U32, Scalar::I32].into_iter().find_map(|scalar| {
            let all = Self { decimals, ..Self::plain(scalar) };
            let [least, most] = [all.exact_key(range[0])?, all.exact_key(range[1])?];
            match has_missing {
                false => Some(all),
                true if most < scalar.last_key() => Some(Self { present: [0, scalar.last_key() - 1], ..all }),
                true => (least > 0).then_some(Self { present: [1, scalar.last_key()], ..all }),
            }
        })
    }

    /// How many of its integers make one unit of value.
    #[inline]
    pub fn divisor(&self) -> f64 {
        POWERS_OF_TEN[usize::from(self.decimals)]
    }

    #[inline]
    pub fn is_present(&self, key: u64) -> bool {
        (self.present[0]..=self.present[1]).contains(&key) && Some(key) != self.stand_in
    }

    /// A key that is no value, unless all are.
    #[inline]
    pub fn missing_key(&self) -> Option<u64> {
        [self.scalar.last_key(), 0].into_iter().chain(self.stand_in).find(|&key| !self.is_present(key))
    }

    /// What a key stands for, whether or not it [is present](Self::is_present).
    #[inline]
    pub fn number(&self, key: u64) -> Number {
        match self.scalar {
            Scalar::F32 => Number::Single(f32::from_bits(self.scalar.bits(key) as u32)),
            Scalar::F64 => Number::Double(f64::from_bits(self.scalar.bits(key))),
            _ if self.decimals == 0 => Number::Whole(i128::from(key) - i128::from(self.scalar.sign())),
            _ => Number::Double(key.wrapping_sub(self.scalar.sign()) as i64 as f64 / self.divisor()),
        }
    }

    /// What a key stands for, unless that is no value.
    #[inline]
    pub fn value(&self, key: u64) -> Option<Number> {
        self.is_present(key).then(|| self.number(key))
    }

    /// The key of `value`, or of the nearest that the type has.
    #[inline]
    pub fn nearest_key(&self, value: f64) -> u64 {
        match self.scalar {
            Scalar::F32 => self.scalar.key((value as f32).to_bits().into()),
            Scalar::F64 => self.scalar.key(value.to_bits()),
            Scalar::U64 => value as u64,
            _ => {
                let whole = (value * self.divisor() + 0.5_f64.copysign(value)) as i64;
                self.scalar.sign().saturating_add_signed(whole).min(self.scalar.last_key())
            }
        }
    }

    /// The key that stands for `value` and no other number, if there is one.
    #[inline]
    pub fn exact_key(&self, value: f64) -> Option<u64> {
        let key = self.nearest_key(value);
        self.value(key).is_some_and(|number| number.to_f64() == value).then_some(key)
    }

    /// The key in this encoding for a key of `other`, whose value this one must hold.
    #[inline]
    pub fn key_from(&self, other: &Self, key: u64) -> u64 {
        match other.value(key) {
            _ if self == other => key,
            Some(number) => self.nearest_key(number.to_f64()),
            None => self.missing_key().unwrap_or(0),
        }
    }

    /// The first key from `start` whose number passes `test`, as all later ones do. One past the last if none does.
    pub fn first_key_where(&self, start: u128, test: impl Fn(Number) -> bool) -> u128 {
        let end = u128::from(self.present[1]) + 1;
        let passes = |key: u128| key >= end || test(self.number(key as u64));
        // Doubling strides find a key that is close in a few steps, whatever the width of the type.
        let mut low = start.max(self.present[0].into());
        let mut stride = 1;
        while !passes(low + stride - 1) {
            low += stride;
            stride *= 2;
        }
        while stride > 1 {
            stride /= 2;
            if !passes(low + stride - 1) {
                low += stride;
            }
        }
        low
    }
}
