//! Apache Parquet. Numbers keep their types, categories are dictionaries, and a missing value is a null.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use arrow_array::types::{self, ArrowPrimitiveType};
use arrow_array::{ArrayRef, DictionaryArray, PrimitiveArray, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::compute_leaves;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use super::field::Field;
use crate::parallel;
use crate::scene::{Number, Scalar};

/// The rows of one row group.
const GROUP_ROWS: usize = 1 << 20;

pub(super) fn write(fields: &[Field], out: &mut dyn Write) -> io::Result<()> {
    encode(fields, out).map_err(io::Error::from)
}

fn encode(fields: &[Field], out: &mut dyn Write) -> Result<(), ParquetError> {
    let empty = fields.iter().map(|field| (&field.name, array(field, 0..0), true));
    let schema = RecordBatch::try_from_iter_with_nullable(empty)?.schema();
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    // The writer wants to be sent between threads, and `out` need not be. So each row group passes through memory.
    let (mut file, groups) =
        ArrowWriter::try_new(Vec::new(), schema.clone(), Some(properties))?.into_serialized_writer()?;
    let rows = fields[0].values.len();
    for (number, first) in (0..rows).step_by(GROUP_ROWS).enumerate() {
        let chunks = parallel::try_each(
            groups.create_column_writers(number)?.into_iter().enumerate(),
            |(column, mut writer)| {
                let values = array(&fields[column], first..rows.min(first + GROUP_ROWS));
                compute_leaves(schema.field(column), &values)?.iter().try_for_each(|leaf| writer.write(leaf))?;
                writer.close()
            },
        );
        let mut group = file.next_row_group()?;
        for chunk in chunks? {
            chunk.append_to_row_group(&mut group)?;
        }
        group.close()?;
        out.write_all(&std::mem::take(file.inner_mut()))?;
    }
    Ok(out.write_all(&file.into_inner()?)?)
}

fn array(field: &Field, rows: Range<usize>) -> ArrayRef {
    fn numbers<T: ArrowPrimitiveType>(
        field: &Field,
        rows: Range<usize>,
        cast: fn(Number) -> T::Native,
    ) -> PrimitiveArray<T> {
        rows.map(|row| field.values.value(row).map(cast)).collect()
    }
    fn whole(number: Number) -> i128 {
        if let Number::Whole(whole) = number { whole } else { 0 }
    }
    if let Some(labels) = field.values.labels() {
        let codes = numbers::<types::Int32Type>(field, rows, |code| whole(code) as i32);
        return Arc::new(DictionaryArray::new(codes, Arc::new(StringArray::from_iter_values(labels))));
    }
    match field.own_scalar() {
        Scalar::U8 => Arc::new(numbers::<types::UInt8Type>(field, rows, |it| whole(it) as u8)),
        Scalar::I8 => Arc::new(numbers::<types::Int8Type>(field, rows, |it| whole(it) as i8)),
        Scalar::U16 => Arc::new(numbers::<types::UInt16Type>(field, rows, |it| whole(it) as u16)),
        Scalar::I16 => Arc::new(numbers::<types::Int16Type>(field, rows, |it| whole(it) as i16)),
        Scalar::U32 => Arc::new(numbers::<types::UInt32Type>(field, rows, |it| whole(it) as u32)),
        Scalar::I32 => Arc::new(numbers::<types::Int32Type>(field, rows, |it| whole(it) as i32)),
        Scalar::U64 => Arc::new(numbers::<types::UInt64Type>(field, rows, |it| whole(it) as u64)),
        Scalar::I64 => Arc::new(numbers::<types::Int64Type>(field, rows, |it| whole(it) as i64)),
        Scalar::F32 => Arc::new(numbers::<types::Float32Type>(field, rows, |it| it.to_f64() as f32)),
        Scalar::F64 => Arc::new(numbers::<types::Float64Type>(field, rows, Number::to_f64)),
    }
}
