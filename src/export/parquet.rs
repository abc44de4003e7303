//! Apache Parquet. Numbers keep their types, categories are dictionaries, and a missing value is a null.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use arrow_array::types::{self, ArrowPrimitiveType};
use arrow_array::{ArrayRef, DictionaryArray, PrimitiveArray, RecordBatch, StringArray};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::compute_leaves;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use super::field::Field;
use crate::parallel;
use crate::scene::Scalar;

/// The rows of one row group.
const GROUP_ROWS: usize = 1 << 20;
/// So many are handed to the writer at a time. They stay in the cache.
const BATCH_ROWS: usize = 1 << 14;

pub(super) fn write(fields: &[Field], out: &mut dyn Write) -> io::Result<()> {
    encode(fields, out).map_err(io::Error::from)
}

fn encode(fields: &[Field], out: &mut dyn Write) -> Result<(), ParquetError> {
    let labels_of = |field: &Field| Some(Arc::new(StringArray::from_iter_values(field.values.labels()?)) as ArrayRef);
    let labels: Vec<_> = fields.iter().map(labels_of).collect();
    let empty = fields.iter().zip(&labels).map(|(field, labels)| (&field.name, array(field, 0..0, labels), true));
    let schema = RecordBatch::try_from_iter_with_nullable(empty)?.schema();
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    // The writer wants to be sent between threads, and `out` need not be. So each row group passes through memory.
    let (mut file, groups) =
        ArrowWriter::try_new(Vec::new(), schema.clone(), Some(properties))?.into_serialized_writer()?;
    let rows = fields[0].values.len();
    let starts: Vec<_> = (0..rows).step_by(GROUP_ROWS).enumerate().collect();
    // A task is one column of one group, and so many groups at a time give each core two.
    for starts in starts.chunks((2 * rayon::current_num_threads()).div_ceil(fields.len())) {
        let mut tasks = Vec::new();
        for &(number, first) in starts {
            tasks.extend(groups.create_column_writers(number)?.into_iter().enumerate().map(|column| (first, column)));
        }
        let chunks = parallel::try_each(tasks, |(first, (column, mut writer))| {
            let end = rows.min(first + GROUP_ROWS);
            for first in (first..end).step_by(BATCH_ROWS) {
                let values = array(&fields[column], first..end.min(first + BATCH_ROWS), &labels[column]);
                compute_leaves(schema.field(column), &values)?.iter().try_for_each(|leaf| writer.write(leaf))?;
            }
            writer.close()
        });
        let mut chunks = chunks?.into_iter();
        for _ in starts {
            let mut group = file.next_row_group()?;
            chunks.by_ref().take(fields.len()).try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
            group.close()?;
            out.write_all(&std::mem::take(file.inner_mut()))?;
        }
    }
    Ok(out.write_all(&file.into_inner()?)?)
}

fn array(field: &Field, rows: Range<usize>, labels: &Option<ArrayRef>) -> ArrayRef {
    fn numbers<T: ArrowPrimitiveType>(bits: Vec<u64>, nulls: Option<NullBuffer>) -> PrimitiveArray<T>
    where
        T::Native: bytemuck::Pod,
    {
        let number = |bits: &u64| bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T::Native>()]);
        PrimitiveArray::new(bits.iter().map(number).collect::<Vec<T::Native>>().into(), nulls)
    }
    let keys = field.keys(rows.clone());
    let are_present = BooleanBuffer::collect_bool(keys.len(), |row| field.values.encoding().is_present(keys[row]));
    let nulls = Some(NullBuffer::new(are_present)).filter(|nulls| nulls.null_count() > 0);
    if let Some(labels) = labels {
        let codes = numbers::<types::Int32Type>(field.bits(rows, Scalar::I32), nulls);
        return Arc::new(DictionaryArray::new(codes, labels.clone()));
    }
    let bits = field.bits(rows, field.own_scalar());
    match field.own_scalar() {
        Scalar::U8 => Arc::new(numbers::<types::UInt8Type>(bits, nulls)),
        Scalar::I8 => Arc::new(numbers::<types::Int8Type>(bits, nulls)),
        Scalar::U16 => Arc::new(numbers::<types::UInt16Type>(bits, nulls)),
        Scalar::I16 => Arc::new(numbers::<types::Int16Type>(bits, nulls)),
        Scalar::U32 => Arc::new(numbers::<types::UInt32Type>(bits, nulls)),
        Scalar::I32 => Arc::new(numbers::<types::Int32Type>(bits, nulls)),
        Scalar::U64 => Arc::new(numbers::<types::UInt64Type>(bits, nulls)),
        Scalar::I64 => Arc::new(numbers::<types::Int64Type>(bits, nulls)),
        Scalar::F32 => Arc::new(numbers::<types::Float32Type>(bits, nulls)),
        Scalar::F64 => Arc::new(numbers::<types::Float64Type>(bits, nulls)),
    }
}
