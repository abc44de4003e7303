//! Tables with typed columns: Parquet, Arrow IPC, and record batches in memory.

mod fill;
mod ipc;
mod leaf;
mod packed;
mod parquet;
mod partitions;
mod table;

use arrow_array::{ArrayRef, RecordBatch};

pub(super) use ipc::is_stream;

use super::columns::{List, Names, find_column};
use super::error::guarded;
use super::text::counted;
use super::{Fault, Format, Imported, ReadOption, ReadOptions, Report, Source, message};
use crate::parallel;
use crate::scene::Column;
use table::{Batch, Piece};

pub(super) const PARQUET_EXTENSIONS: &[&str] = &["parquet", "parq", "pq"];
pub(super) const IPC_EXTENSIONS: &[&str] = &["arrow", "arrows", "feather", "ipc"];

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    read_parts(&source.name(), std::slice::from_ref(source), options)
}

/// The files that are parts of one table.
pub(super) fn pick_parts(files: &[Source]) -> Vec<Source> {
    let is_part = |file: &&Source| match &*file.extension() {
        // Hive and Athena give their parts no extension.
        "" => file.quiet().head(4).is_ok_and(|start| start == parquet::SIGNATURE),
        extension => PARQUET_EXTENSIONS.contains(&extension) || IPC_EXTENSIONS.contains(&extension),
    };
    files.iter().filter(is_part).cloned().collect()
}

pub(super) fn read_parts(name: &str, files: &[Source], options: &ReadOptions) -> Result<Imported, Fault> {
    let (mut list, report, rows) = list(files, options)?;
    partitions::add_columns(&mut list, files, &rows)?;
    into_layer(name, list, options, report)
}

pub(super) fn read_batches(name: &str, batches: &[RecordBatch], options: &ReadOptions) -> Result<Imported, Fault> {
    let pieces: Vec<Box<dyn Piece>> = batches.iter().map(|batch| Batch::boxed(batch.clone(), None)).collect();
    let mut report = Report::new(Format::Arrow);
    let list = table::read(&pieces, options, &mut report)?;
    into_layer(name, list, options, report)
}

/// One Arrow column, given in `chunks`, as a file's would be read: nulls are missing, and text and booleans are
/// categories. It is `None` for a type that gives no column, or several.
pub fn arrow_column(chunks: &[ArrayRef]) -> Option<Column> {
    let piece =
        |chunk: &ArrayRef| Some(Batch::boxed(RecordBatch::try_from_iter([("values", chunk.clone())]).ok()?, None));
    let pieces: Vec<Box<dyn Piece>> = chunks.iter().map(piece).collect::<Option<_>>()?;
    let list = table::read(&pieces, &ReadOptions::default(), &mut Report::new(Format::Arrow)).ok()?;
    let [column] = <[_; 1]>::try_from(list.columns).ok()?;
    Some(column.into_attribute().values)
}

/// The names of a file's columns, if it is a Parquet or an Arrow file.
pub(super) fn names(file: &Source) -> Option<Vec<String>> {
    let open = || match &file.quiet().head(ipc::SIGNATURE.len() as u64)?[..] {
        start if start.starts_with(parquet::SIGNATURE) => {
            Ok(parquet::pieces(file)?.first().map(|piece| piece.schema()))
        }
        ipc::SIGNATURE => ipc::schema(file).map(Some),
        _ => Ok(None),
    };
    Some(guarded(open).ok()??.fields().iter().map(|field| field.name().clone()).collect())
}

/// The rows of all `files`, which are the parts of one table, and how many each has.
pub(super) fn list(files: &[Source], options: &ReadOptions) -> Result<(List, Report, Vec<usize>), Fault> {
    let open = |file: &Source| match file.quiet().head(4)? == parquet::SIGNATURE {
        true => Ok((Format::Parquet, parquet::pieces(file)?)),
        false => Ok((Format::Arrow, ipc::pieces(file)?)),
    };
    let parts = parallel::try_each(files, |file| guarded(|| open(file)).map_err(|fault| fault.of(file)))?;
    let mut report = Report::new(parts.first().map_or(Format::Parquet, |(format, _)| *format));
    if parts.len() > 1 {
        report.step(counted(parts.len() as u64, "part", "parts"));
    }
    let rows: Vec<usize> = parts.iter().map(|(_, pieces)| table::count_rows(pieces)).collect();
    let pieces: Vec<Box<dyn Piece>> = parts.into_iter().flat_map(|(_, pieces)| pieces).collect();
    Ok((table::read(&pieces, options, &mut report)?, report, rows))
}

fn into_layer(name: &str, mut list: List, options: &ReadOptions, mut report: Report) -> Result<Imported, Fault> {
    if list.rows == 0 {
        return Err(Fault::malformed("has no rows").help("export the table again, with its rows"));
    }
    let numbers = geometry(&list, options);
    super::table::recover_measurements(&mut list, &numbers, &mut report);
    // The positions may be in one of those.
    let left_out = report.warnings.iter().find(|own| own.starts_with(table::LEFT_OUT)).cloned();
    list.into_layer(name.into(), options, report).map_err(|fault| match left_out {
        Some(left_out) if fault.option() == Some(ReadOption::Position) => {
            fault.reworded(|cause| message![cause, "; ", left_out])
        }
        _ => fault,
    })
}

/// The columns that place and size the boxes, and so are numbers even if they were saved as text.
fn geometry(list: &List, options: &ReadOptions) -> Vec<String> {
    let spelt: Vec<&String> = list.columns.iter().map(|column| &column.name).collect();
    let names = Names::new(&spelt);
    let given = options.position.iter().flatten().filter_map(|name| find_column(&spelt, name));
    let unnamed = (0..spelt.len()).filter(|_| !list.has_names);
    let all = names.geometry().into_iter().chain(names.plane().into_iter().flatten()).chain(given).chain(unnamed);
    all.filter(|&own| list.columns[own].is_mostly_numbers()).map(|own| spelt[own].clone()).collect()
}
