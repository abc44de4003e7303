//! A value for each item, as the library's column or as Arrow's.

use std::sync::Arc;

use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::types::{
    Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{
    ArrayReader, ArrayRef, ArrowPrimitiveType, DictionaryArray, PrimitiveArray, RecordBatch, StringArray,
};
use arrow_buffer::{Buffer, NullBuffer};
use gigacube::Column;
use gigacube::scene::Scalar;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::array::Array;
use crate::bind::Handle;
use crate::error::{Failure, Result};

/// A stream of Arrow's C interface, taken out of its capsule.
pub struct Stream(FFI_ArrowArrayStream);

impl FromPyObject<'_, '_> for Stream {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let place = object.cast::<PyCapsule>()?.pointer_checked(Some(c"arrow_array_stream"))?;
        // SAFETY: a capsule of that name holds a stream, which its consumer may move out.
        Ok(Self(unsafe { FFI_ArrowArrayStream::from_raw(place.cast().as_ptr()) }))
    }
}

impl Stream {
    pub fn batches(self) -> Result<Vec<RecordBatch>> {
        Ok(RecordBatchStreamReader::try_new(self.0)?.collect::<std::result::Result<_, _>>()?)
    }

    /// There is at least one.
    fn chunks(self) -> Result<Vec<ArrayRef>> {
        let reader = ArrayStreamReader::try_new(self.0)?;
        let none = arrow_array::new_empty_array(reader.field().data_type());
        let chunks: Vec<ArrayRef> = reader.collect::<std::result::Result<_, _>>()?;
        Ok(if chunks.is_empty() { vec![none] } else { chunks })
    }
}

/// A column as the package hands it over.
pub enum Given {
    Stream(Stream),
    /// With labels, the values are `i32` positions among them.
    Numbers {
        values: Array,
        missing: Option<Array>,
        labels: Option<Vec<String>>,
    },
}

impl FromPyObject<'_, '_> for Given {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyCapsule>() {
            return object.extract().map(Self::Stream);
        }
        let (values, missing, labels) = object.extract()?;
        Ok(Self::Numbers { values, missing, labels })
    }
}

impl Given {
    /// Nulls, text and dictionaries go through the reader of Arrow's files, so they mean what they do there.
    pub fn into_column(self, name: &str) -> Result<Column> {
        let chunks = match self {
            Self::Numbers { values, missing: None, labels: None } => return values.into_columns().map(|[alone]| alone),
            other => other.into_chunks()?,
        };
        gigacube::import::arrow_column(&chunks).ok_or_else(|| {
            let held = chunks[0].data_type();
            Failure::wrong_type(format!("{name:?} holds {held}, which is not one number or category for each item"))
        })
    }

    pub fn into_arrow(self) -> Result<ArrayRef> {
        let chunks = self.into_chunks()?;
        Ok(arrow_select::concat::concat(&chunks.iter().map(|chunk| &**chunk).collect::<Vec<_>>())?)
    }

    fn into_chunks(self) -> Result<Vec<ArrayRef>> {
        let (values, missing, labels) = match self {
            Self::Stream(stream) => return stream.chunks(),
            Self::Numbers { values, missing, labels } => (values, missing, labels),
        };
        let nulls = missing.map(|missing| missing.as_slice().map(nulls_of)).transpose()?;
        if let Some(labels) = labels {
            let codes = primitive::<Int32Type>(values, nulls)?;
            return Ok(vec![Arc::new(DictionaryArray::try_new(codes, Arc::new(StringArray::from(labels)))?)]);
        }
        let numbers: ArrayRef = match values.scalar {
            Scalar::U8 => Arc::new(primitive::<UInt8Type>(values, nulls)?),
            Scalar::I8 => Arc::new(primitive::<Int8Type>(values, nulls)?),
            Scalar::U16 => Arc::new(primitive::<UInt16Type>(values, nulls)?),
            Scalar::I16 => Arc::new(primitive::<Int16Type>(values, nulls)?),
            Scalar::U32 => Arc::new(primitive::<UInt32Type>(values, nulls)?),
            Scalar::I32 => Arc::new(primitive::<Int32Type>(values, nulls)?),
            Scalar::U64 => Arc::new(primitive::<UInt64Type>(values, nulls)?),
            Scalar::I64 => Arc::new(primitive::<Int64Type>(values, nulls)?),
            Scalar::F32 => Arc::new(primitive::<Float32Type>(values, nulls)?),
            Scalar::F64 => Arc::new(primitive::<Float64Type>(values, nulls)?),
        };
        Ok(vec![numbers])
    }
}

fn nulls_of(missing: &[u8]) -> NullBuffer {
    arrow_buffer::BooleanBuffer::collect_bool(missing.len(), |row| missing[row] == 0).into()
}

/// It shares the memory of a packed list. Arrow has no strides.
fn primitive<T: ArrowPrimitiveType<Native: bytemuck::Pod>>(
    values: Array,
    nulls: Option<NullBuffer>,
) -> Result<PrimitiveArray<T>> {
    let (&[rows], &[stride]) = (&values.shape[..], &values.strides[..]) else {
        return Err(Failure::value("a column must be a list"));
    };
    let is_shared = values.is_packed() && rows > 0;
    let bytes = values.into_bytes();
    let entry = |row: usize| bytemuck::pod_read_unaligned(&bytes[row * stride..][..size_of::<T::Native>()]);
    let entries = if is_shared { Buffer::from(bytes.clone()).into() } else { (0..rows).map(entry).collect() };
    Ok(PrimitiveArray::try_new(entries, nulls)?)
}

/// A stream can be read only once, so a layer that is rebuilt from its parts keeps this in its place.
pub fn kept_column(name: String, column: Given) -> Result<Handle<Column>> {
    column.into_column(&name).map(Handle::new)
}
