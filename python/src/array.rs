//! NumPy's arrays, read and written where they lie.

use std::slice;

use bytemuck::Pod;
use gigacube::Column;
use gigacube::bytes::Bytes;
use gigacube::scene::Scalar;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::error::{Failure, Result};

/// An array of plain numbers whose strides are not negative.
pub struct Array {
    memory: Memory,
    is_writable: bool,
    pub scalar: Scalar,
    pub shape: Vec<usize>,
    /// In bytes.
    pub strides: Vec<usize>,
}

/// From an array's first entry to the end of its last. The address has its provenance exposed.
struct Memory {
    address: usize,
    len: usize,
    /// NumPy neither frees nor moves the memory of an array that somebody holds.
    _array: Py<PyAny>,
}

impl AsRef<[u8]> for Memory {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: the array's interface gave this span. The package hands over only arrays that nothing writes to
        // while they are read: its own copies, frozen ones, and those that the caller vouches for.
        if self.len == 0 { &[] } else { unsafe { slice::from_raw_parts(self.address as *const u8, self.len) } }
    }
}

impl FromPyObject<'_, '_> for Array {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let interface = object.getattr("__array_interface__")?;
        let (address, is_read_only): (usize, bool) = interface.get_item("data")?.extract()?;
        let name: String = interface.get_item("typestr")?.extract()?;
        let scalar = scalar_of(&name).ok_or_else(|| PyTypeError::new_err(format!("an array has the type {name}")))?;
        let shape: Vec<usize> = object.getattr("shape")?.extract()?;
        let strides: Vec<usize> = object.getattr("strides")?.extract()?;
        let reach = |(side, stride): (&usize, &usize)| Some(side.checked_sub(1)? * stride);
        let last: Option<usize> = shape.iter().zip(&strides).map(reach).sum();
        let len = last.map_or(0, |last| last + scalar.bytes());
        let memory = Memory { address, len, _array: object.to_owned().unbind() };
        Ok(Self { memory, is_writable: !is_read_only, scalar, shape, strides })
    }
}

fn scalar_of(name: &str) -> Option<Scalar> {
    Some(match name.strip_prefix(['<', '|'])? {
        "u1" => Scalar::U8,
        "i1" => Scalar::I8,
        "u2" => Scalar::U16,
        "i2" => Scalar::I16,
        "u4" => Scalar::U32,
        "i4" => Scalar::I32,
        "u8" => Scalar::U64,
        "i8" => Scalar::I64,
        "f4" => Scalar::F32,
        "f8" => Scalar::F64,
        _ => return None,
    })
}

impl Array {
    /// Whether the entries follow each other in C order, and are aligned.
    pub fn is_packed(&self) -> bool {
        let mut step = self.scalar.bytes();
        let follows = |(&side, &stride): (&usize, &usize)| {
            let next = step * side;
            std::mem::replace(&mut step, next) == stride || side == 1
        };
        let is_in_order = self.shape.iter().zip(&self.strides).rev().all(follows);
        self.memory.len == 0 || (is_in_order && self.memory.address.is_multiple_of(self.scalar.bytes()))
    }

    /// The memory of a packed array, as `T`s.
    pub fn as_slice<T: Pod>(&self) -> Result<&[T]> {
        match self.memory.as_ref() {
            [] => Ok(&[]),
            bytes => bytemuck::try_cast_slice(bytes).ok().filter(|_| self.is_packed()).ok_or_else(not_packed),
        }
    }

    /// The same, to be filled.
    pub fn as_mut_slice<T: Pod>(&mut self) -> Result<&mut [T]> {
        let len = self.as_slice::<T>()?.len();
        match self.is_writable {
            _ if len == 0 => Ok(&mut []),
            // SAFETY: `as_slice` has checked the span. The package hands over only a new array, which nobody else has.
            true => Ok(unsafe { slice::from_raw_parts_mut(self.memory.address as *mut T, len) }),
            false => Err(not_packed()),
        }
    }

    /// The memory, which keeps the array alive.
    pub fn into_bytes(self) -> Bytes {
        Bytes::from_owner(self.memory)
    }

    /// The `N` columns of a matrix, or a list as one. They share its memory.
    pub fn into_columns<const N: usize>(self) -> Result<[Column; N]> {
        let (rows, stride, step) = match (&self.shape[..], &self.strides[..]) {
            (&[rows], &[stride]) if N == 1 => (rows, stride, 0),
            (&[rows, width], &[stride, step]) if width == N => (rows, stride, step),
            (shape, _) => return Err(Failure::value(format!("an array of the shape {shape:?} has not {N} columns"))),
        };
        let scalar = self.scalar;
        let bytes = self.into_bytes();
        let columns = (0..N).map(|column| Column::strided(bytes.clone(), scalar, column * step, stride, rows));
        let columns: Vec<Column> = columns.collect::<std::result::Result<_, _>>()?;
        Ok(std::array::from_fn(|column| columns[column].clone()))
    }
}

fn not_packed() -> Failure {
    Failure::value("an array has the wrong type or layout")
}
