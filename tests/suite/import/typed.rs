//! Parquet, Arrow IPC and record batches.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::types::{Float32Type, Int8Type};
use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, Date32Array, Decimal128Array, DictionaryArray, FixedSizeListArray,
    Float32Array, Float64Array, Int64Array, ListArray, NullArray, RecordBatch, StringArray, StringViewArray,
    StructArray, TimestampMillisecondArray, UInt8Array,
};
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use gigacube::glam::dvec3;
use gigacube::import::FaultKind::{Ambiguous, Malformed};
use gigacube::import::{self, ReadOptions, arrow_column, read_batches};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::{Read, assert_refused, read};

pub fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable(columns.map(|(name, values)| (name, values, true))).unwrap()
}

pub fn floats(values: impl IntoIterator<Item = f64>) -> ArrayRef {
    Arc::new(Float64Array::from_iter_values(values))
}

/// A file with row groups of two rows.
pub fn parquet(batch: &RecordBatch, compression: Compression) -> Vec<u8> {
    let properties = WriterProperties::builder().set_compression(compression).set_max_row_group_row_count(Some(2));
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

/// An IPC file and a stream, each of two batches.
pub fn ipc(batch: &RecordBatch, compression: Option<CompressionType>) -> [Vec<u8>; 2] {
    let options = IpcWriteOptions::default().try_with_compression(compression).unwrap();
    let mut file = FileWriter::try_new_with_options(Vec::new(), &batch.schema(), options.clone()).unwrap();
    let mut stream = StreamWriter::try_new_with_options(Vec::new(), &batch.schema(), options).unwrap();
    for part in [batch.slice(0, 1), batch.slice(1, batch.num_rows() - 1)] {
        file.write(&part).unwrap();
        stream.write(&part).unwrap();
    }
    [file.into_inner().unwrap(), stream.into_inner().unwrap()]
}

const LONG: i64 = (1 << 60) + 1;

pub fn every_type() -> RecordBatch {
    let decimals = Decimal128Array::from(vec![Some(125), None, Some(-5), Some(0), Some(1)]);
    batch([
        ("x", floats([5.0, 15.0, 25.0, 35.0, 45.0].map(|x| x + 7e6))),
        ("y", Arc::new(Float32Array::from(vec![2.0; 5]))),
        ("z", Arc::new(Int64Array::from(vec![3, 3, 3, 3, 13]))),
        ("au", Arc::new(Float32Array::from(vec![Some(0.5), Some(0.5), None, Some(2.0), Some(0.5)]))),
        ("key", Arc::new(Int64Array::from(vec![Some(LONG), None, Some(1), Some(1), Some(2)]))),
        ("full", Arc::new(UInt8Array::from(vec![Some(255), None, Some(200), Some(0), Some(1)]))),
        ("rock", Arc::new(StringArray::from(vec![Some("ore"), Some("air"), None, Some(""), Some("ore")]))),
        ("zone", Arc::new(DictionaryArray::<Int8Type>::from_iter([Some("b"), None, Some("a"), Some("b"), Some("a")]))),
        ("pit", Arc::new(StringViewArray::from(vec!["1", "1", "007", "1", "1"]))),
        ("mined", Arc::new(BooleanArray::from(vec![Some(true), Some(false), None, Some(true), Some(true)]))),
        ("cost", Arc::new(decimals.with_precision_and_scale(9, 2).unwrap())),
        ("day", Arc::new(Date32Array::from(vec![0, 0, 365, 0, 0]))),
        ("when", Arc::new(TimestampMillisecondArray::from(vec![1500, 0, 0, 0, 0]))),
        ("nothing", Arc::new(NullArray::new(5))),
        ("shape", Arc::new(BinaryArray::from(vec![&b"\x01"[..]; 5]))),
    ])
}

fn read_in_memory(batches: &[RecordBatch]) -> Read {
    Read(read_batches("frame", batches, &ReadOptions::default()).unwrap())
}

#[test]
fn every_type_keeps_its_values_however_the_table_is_stored() {
    let table = every_type();
    let codecs = [
        Compression::SNAPPY,
        Compression::ZSTD(Default::default()),
        Compression::LZ4_RAW,
        Compression::BROTLI(Default::default()),
    ];
    let files = codecs.map(|codec| parquet(&table, codec)).into_iter();
    let codecs = [None, Some(CompressionType::LZ4_FRAME), Some(CompressionType::ZSTD)];
    let files = files.chain(codecs.into_iter().flat_map(|codec| ipc(&table, codec)));
    let frames = [vec![table.clone()], vec![table.slice(0, 3), table.slice(3, 0), table.slice(3, 2)]];
    for read in files.map(read).chain(frames.map(|batches| read_in_memory(&batches))) {
        assert_eq!(read.centers()[3..], [dvec3(7_000_035.0, 2.0, 3.0), dvec3(7_000_045.0, 2.0, 13.0)]);
        assert_eq!(read.numbers("au"), [Some(0.5), Some(0.5), None, Some(2.0), Some(0.5)]);
        assert_eq!([0, 1].map(|row| read.values("key").value(row)), [Some(LONG.into()), None]);
        assert_eq!(read.numbers("full")[..3], [Some(255.0), None, Some(200.0)]);
        assert_eq!(read.labels("rock"), [Some("ore"), Some("air"), None, None, Some("ore")]);
        assert_eq!(read.labels("zone"), [Some("b"), None, Some("a"), Some("b"), Some("a")]);
        assert_eq!(read.labels("pit")[1..3], [Some("1"), Some("007")]);
        assert_eq!(read.labels("mined")[..3], [Some("true"), Some("false"), None]);
        assert_eq!(read.numbers("cost")[..3], [Some(1.25), None, Some(-0.05)]);
        assert_eq!(read.labels("day")[1..3], [Some("1970-01-01"), Some("1971-01-01")]);
        assert_eq!(read.numbers("when")[0], Some(1.5));
        assert_eq!(read.numbers("nothing"), [None; 5]);
        assert!(read.0.report.warnings.concat().ends_with("left out: shape"), "{}", read.0.report);
        assert_eq!(read.json()["attributes"][3]["categories"], serde_json::json!({"air": 1, "ore": 2}));
    }
}

#[test]
fn structs_and_short_lists_give_a_column_for_each_part() {
    let lists = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]].map(|point| Some(point.map(Some)));
    let assay = StructArray::from(batch([("au", floats([0.5, 1.5, 2.5]))]));
    let table = batch([
        ("position", Arc::new(FixedSizeListArray::from_iter_primitive::<Float32Type, _, _>(lists, 3))),
        ("assay", Arc::new(assay)),
    ]);
    for read in [read(parquet(&table.slice(1, 2), Compression::SNAPPY)), read_in_memory(&[table.slice(1, 2)])] {
        assert_eq!(read.centers(), [dvec3(4.0, 5.0, 6.0), dvec3(7.0, 8.0, 9.0)]);
        assert_eq!(read.numbers("assay_au"), [Some(1.5), Some(2.5)]);
    }
}

#[test]
fn one_chunk_is_shared_and_not_copied() {
    let grades = Float64Array::from(vec![0.5, 1.5, 2.5]);
    let column = arrow_column(&[Arc::new(grades.slice(1, 2))]).unwrap();
    assert!(std::ptr::eq(column.as_slice::<f64>().unwrap(), &grades.values()[1..]));
}

#[test]
fn a_folder_of_parts_is_one_table() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, table: RecordBatch| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, parquet(&table, Compression::SNAPPY)).unwrap();
    };
    let whole: ArrayRef = Arc::new(Int64Array::from(vec![1, 2]));
    write("rock=ore/z=5/part-10.parquet", batch([("y", floats([7.0])), ("x", floats([3.5]))]));
    write("rock=ore/z=5/part-2.parquet", batch([("x", whole), ("y", floats([0.0, 0.0]))]));
    write("rock=waste%20rock/z=-5/part-0.parquet", batch([("x", floats([4.0])), ("y", floats([0.0]))]));
    std::fs::write(folder.path().join("_SUCCESS"), "").unwrap();
    let read = Read(import::read(folder.path(), &ReadOptions::default()).unwrap());
    let centers = [dvec3(1.0, 0.0, 5.0), dvec3(2.0, 0.0, 5.0), dvec3(3.5, 7.0, 5.0), dvec3(4.0, 0.0, -5.0)];
    assert_eq!(read.centers(), centers);
    assert_eq!(read.labels("rock")[2..], [Some("ore"), Some("waste rock")]);
    assert_eq!(read.0.report.warnings, [""; 0]);
    let only_part = Read(import::read(folder.path().join("rock=waste%20rock"), &ReadOptions::default()).unwrap());
    assert_eq!(only_part.centers(), centers[3..]);

    write("rock=ore/z=5/part-3.parquet", batch([("x", floats([0.0]))]));
    let error = import::read(folder.path(), &ReadOptions::default()).unwrap_err().to_string();
    assert!(error.contains("part-3.parquet has no column \"y\""), "{error}");
}

#[test]
fn a_cut_file_or_an_empty_table_is_refused() {
    let [file, stream] = ipc(&every_type(), None);
    for whole in [parquet(&every_type(), Compression::SNAPPY), file, stream] {
        assert_refused(&whole[..whole.len() - 20], Malformed, &["cut short"]);
    }
    assert_refused(parquet(&every_type().slice(0, 0), Compression::SNAPPY), Malformed, &["no rows"]);
}

#[test]
fn lists_of_one_short_length_are_as_fixed_ones() {
    let table = |last: &[f32]| {
        let rows = [&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0], last].map(|row| Some(row.iter().copied().map(Some)));
        batch([("position", Arc::new(ListArray::from_iter_primitive::<Float32Type, _, _>(rows)))])
    };
    let even = table(&[7.0, 8.0, 9.0]).slice(1, 2);
    for read in [read(parquet(&even, Compression::SNAPPY)), read_in_memory(&[even])] {
        assert_eq!(read.centers(), [dvec3(4.0, 5.0, 6.0), dvec3(7.0, 8.0, 9.0)]);
    }
    assert_refused(
        parquet(&table(&[7.0, 8.0]), Compression::SNAPPY),
        Ambiguous,
        &["no position", "left out: position"],
    );
}

#[test]
fn points_in_well_known_binary_are_positions() {
    let iso = [&[1][..], &1001_u32.to_le_bytes(), &[1.0, 0.0, 3.0].map(f64::to_le_bytes).concat()].concat();
    let postgis = [&[0, 0xa0, 0, 0, 1, 0, 0, 0, 7][..], &[4.0, 0.0, 6.0].map(f64::to_be_bytes).concat()].concat();
    let table = batch([("geometry", Arc::new(BinaryArray::from(vec![&iso[..], &postgis])))]);
    assert_eq!(read(parquet(&table, Compression::SNAPPY)).centers(), [dvec3(1.0, 0.0, 3.0), dvec3(4.0, 0.0, 6.0)]);
    for (system, is_in_degrees) in [("", true), (r#""crs": {"type": "ProjectedCRS"}"#, false)] {
        let geo = format!(r#"{{"columns": {{"geometry": {{{system}}}}}}}"#);
        let schema = table.schema().as_ref().clone().with_metadata(HashMap::from([("geo".to_string(), geo)]));
        let file = parquet(&table.clone().with_schema(schema.into()).unwrap(), Compression::SNAPPY);
        assert_eq!(read(file).0.report.stretch.is_some(), is_in_degrees);
    }
}

#[test]
fn coordinates_may_be_text_and_columns_may_be_only_numbered() {
    let text = |values: [&str; 2]| Arc::new(StringArray::from(values.to_vec())) as ArrayRef;
    for [x, y, z] in [["x", "y", "z"], ["0", "1", "2"], ["column_0", "column_1", "column_2"]] {
        let table = batch([(x, text(["500005.0", "500015.0"])), (y, text(["7", "7"])), (z, floats([2.5, 2.5]))]);
        assert_eq!(read(parquet(&table, Compression::SNAPPY)).centers()[1], dvec3(500_015.0, 7.0, 2.5));
    }
}
