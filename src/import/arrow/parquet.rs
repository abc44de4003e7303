//! Parquet. Only its footer is read at once: each column of each row group is then fetched and decoded by itself.

use std::io::Cursor;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Schema, SchemaRef};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use super::table::{Piece, Visit};
use crate::import::{Fault, Source, unpack};

/// How a file starts and ends.
pub(super) const SIGNATURE: &[u8] = b"PAR1";
/// The footer's length and the signature.
const TRAILER_BYTES: u64 = 8;
/// How many rows are decoded at a time, so that they stay in the cache until they are copied.
const BATCH_ROWS: usize = 1 << 13;

struct File {
    source: Source,
    metadata: ArrowReaderMetadata,
    /// For each field, the columns that it is stored in.
    columns: Vec<Vec<usize>>,
}

struct RowGroup {
    file: Arc<File>,
    number: usize,
}

/// The row groups of a file.
pub(super) fn pieces(source: &Source) -> Result<Vec<Box<dyn Piece>>, Fault> {
    let source = source.quiet();
    let trailer = Window::new(&source, source.len.saturating_sub(TRAILER_BYTES)..source.len)?.bytes;
    let Some((length, SIGNATURE)) = trailer.split_first_chunk() else {
        return Err(Fault::cut_short("it does not end as a Parquet file does"));
    };
    let footer = source.len.saturating_sub(TRAILER_BYTES + u64::from(u32::from_le_bytes(*length)))..source.len;
    let metadata = ArrowReaderMetadata::load(&Window::new(&source, footer)?, ArrowReaderOptions::new());
    let metadata = with_dictionaries(metadata.map_err(Fault::damaged)?);

    for chunk in metadata.metadata().row_groups().iter().flat_map(|group| group.columns()) {
        if chunk.compression() == Compression::LZO {
            return Err(Fault::unsupported("is compressed with LZO, which gigacube does not unpack")
                .help("save it with Snappy, Zstandard, gzip or LZ4"));
        }
        let first = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
        let end = first.saturating_add(chunk.compressed_size());
        if first < 0 || end < first || end as u64 > source.len {
            return Err(Fault::damaged("a column lies outside the file"));
        }
        unpack::check_limit(chunk.uncompressed_size() as u64, source.len)?;
    }
    let mut columns = vec![Vec::new(); metadata.schema().fields().len()];
    let schema = metadata.parquet_schema();
    (0..schema.num_columns()).for_each(|column| columns[schema.get_column_root_idx(column)].push(column));
    let groups = metadata.metadata().num_row_groups();
    let file = Arc::new(File { source, metadata, columns });
    Ok((0..groups).map(|number| Box::new(RowGroup { file: file.clone(), number }) as Box<dyn Piece>).collect())
}

/// Has text decoded as the dictionary that it is stored as, so that no row's label is copied or hashed.
fn with_dictionaries(metadata: ArrowReaderMetadata) -> ArrowReaderMetadata {
    let is_text = |own: &DataType| matches!(own, DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View);
    let coded = |field: &FieldRef| {
        let values = if let DataType::Dictionary(_, values) = field.data_type() { values } else { field.data_type() };
        let dictionary = DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into());
        if is_text(values) { Arc::new(field.as_ref().clone().with_data_type(dictionary)) } else { field.clone() }
    };
    let fields: Vec<FieldRef> = metadata.schema().fields().iter().map(coded).collect();
    let schema = Schema::new_with_metadata(fields, metadata.schema().metadata().clone());
    let options = ArrowReaderOptions::new().with_schema(schema.into());
    ArrowReaderMetadata::try_new(metadata.metadata().clone(), options).unwrap_or(metadata)
}

impl Piece for RowGroup {
    fn schema(&self) -> SchemaRef {
        self.file.metadata.schema().clone()
    }

    fn rows(&self) -> usize {
        self.file.metadata.metadata().row_group(self.number).num_rows() as usize
    }

    fn file(&self) -> Option<&Path> {
        Some(&self.file.source.path)
    }

    fn read(&self, field: usize, visit: Visit) -> Result<(), Fault> {
        let File { source, metadata, columns } = &*self.file;
        let group = metadata.metadata().row_group(self.number);
        let stored = |&column: &usize| {
            let (start, length) = group.column(column).byte_range();
            start..start + length
        };
        let range = columns[field].iter().map(stored).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let window = Window::new(source, range.unwrap_or_default())?;
        let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(window, metadata.clone())
            .with_row_groups(vec![self.number])
            .with_projection(ProjectionMask::roots(metadata.parquet_schema(), [field]))
            .with_batch_size(BATCH_ROWS)
            .build();
        batches.map_err(Fault::damaged)?.try_for_each(|batch| visit(batch.map_err(Fault::damaged)?.column(0)))
    }
}

/// One stretch of a file, which stands in for all of it.
struct Window {
    start: u64,
    bytes: Bytes,
}

impl Window {
    fn new(source: &Source, range: Range<u64>) -> Result<Self, Fault> {
        Ok(Self { start: range.start, bytes: source.bytes(range.start, range.end - range.start)? })
    }

    fn offset(&self, start: u64) -> Result<u64, ParquetError> {
        start.checked_sub(self.start).ok_or_else(|| ParquetError::General("a page lies outside its column".into()))
    }
}

impl Length for Window {
    fn len(&self) -> u64 {
        self.start + Bytes::len(&self.bytes) as u64
    }
}

impl ChunkReader for Window {
    type T = Cursor<Bytes>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        let mut reader = Cursor::new(self.bytes.clone());
        reader.set_position(self.offset(start)?);
        Ok(reader)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        self.bytes.get_bytes(self.offset(start)?, length)
    }
}
