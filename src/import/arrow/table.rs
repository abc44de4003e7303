//! From the pieces of a table to its columns. Each column of each piece is a task of its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, SchemaRef};
use parking_lot::Mutex;

use super::fill::{LabelRows, NumberRows, Value};
use super::leaf::{self, Kind, Leaf, WIDEST_LIST};
use super::packed::{self, Packing};
use crate::import::columns::{Column, Labels, List, MAX_COLUMNS, MAX_ROWS, Numbers, unnamed};
use crate::import::error::guarded;
use crate::import::numpy::component_name;
use crate::import::text::{decode, listed, quoted};
use crate::import::{Fault, Progress, ProgressCallback, ReadOptions, Report};
use crate::memory;
use crate::parallel;
use crate::scene::{self, Scalar};

/// How many rows of a batch in memory are converted at a time, so that they stay in the cache.
const RUN_ROWS: usize = 1 << 14;

/// How the warning starts that names the columns of other types.
pub(super) const LEFT_OUT: &str = "these columns hold neither numbers nor text, and are left out";

/// Takes the next values of a field.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&ArrayRef) -> Result<(), Fault>;

/// Some rows of a table: a record batch, or a row group that is still to be decoded.
pub(super) trait Piece: Send + Sync {
    fn schema(&self) -> SchemaRef;

    fn rows(&self) -> usize;

    /// The file that it is in.
    fn file(&self) -> Option<&Path>;

    /// Gives `visit` the values of a field, in order.
    fn read(&self, field: usize, visit: Visit) -> Result<(), Fault>;

    /// All values of a field, if they are in memory.
    fn whole(&self, _field: usize) -> Option<&ArrayRef> {
        None
    }
}

/// A piece that is in memory.
pub(super) struct Batch {
    batch: RecordBatch,
    file: Option<PathBuf>,
}

impl Batch {
    pub fn boxed(batch: RecordBatch, file: Option<&Path>) -> Box<dyn Piece> {
        Box::new(Self { batch, file: file.map(Into::into) })
    }
}

impl Piece for Batch {
    fn schema(&self) -> SchemaRef {
        self.batch.schema()
    }

    fn rows(&self) -> usize {
        self.batch.num_rows()
    }

    fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    fn read(&self, field: usize, visit: Visit) -> Result<(), Fault> {
        let array = self.batch.column(field);
        (0..array.len()).step_by(RUN_ROWS).try_for_each(|at| visit(&array.slice(at, RUN_ROWS.min(array.len() - at))))
    }

    fn whole(&self, field: usize) -> Option<&ArrayRef> {
        Some(self.batch.column(field))
    }
}

pub(super) fn count_rows(pieces: &[Box<dyn Piece>]) -> usize {
    pieces.iter().map(|piece| piece.rows()).fold(0, usize::saturating_add)
}

/// One column, and where each piece has it.
struct Plan {
    kind: Option<Kind>,
    /// One for each piece.
    leaves: Vec<Leaf>,
}

impl Plan {
    /// A column for each of the numbers that its values hold, if they all hold the same few. Otherwise, itself.
    fn unpacked(self, pieces: &[&dyn Piece]) -> Vec<Self> {
        let Leaf { name, packing, .. } = &self.leaves[0];
        let packing = packing.filter(|own| self.leaves.iter().all(|leaf| leaf.packing == Some(*own)));
        let Some(width) = packing.and_then(|_| self.width(pieces)) else { return vec![self] };
        let names: Vec<String> = match packing {
            Some(Packing::Point) => packed::axis_names(name, &pieces[0].schema())[..width].into(),
            _ => (0..width).map(|step| component_name(name, step, width)).collect(),
        };
        let part = |(step, name): (usize, String)| {
            let leaves: Vec<Leaf> = self.leaves.iter().map(|leaf| leaf.part(step, name.clone())).collect();
            Self { kind: leaves[0].kind, leaves }
        };
        names.into_iter().enumerate().map(part).collect()
    }

    /// How many numbers each value holds. Reading stops at the first that differs.
    fn width(&self, pieces: &[&dyn Piece]) -> Option<usize> {
        let shared = OnceLock::new();
        let fits = |width: usize| (2..=WIDEST_LIST as usize).contains(&width) && *shared.get_or_init(|| width) == width;
        let check = |leaf: &Leaf, field: &ArrayRef| {
            let (array, nulls) = leaf.values(field);
            let mut rows = (0..array.len()).filter(|&row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)));
            rows.all(|row| fits(packed::width(&array, row))).then_some(()).ok_or_else(|| Fault::unsupported(LEFT_OUT))
        };
        let read =
            |(piece, leaf): (&&dyn Piece, &Leaf)| guarded(|| piece.read(leaf.field, &mut |field| check(leaf, field)));
        parallel::try_each(pieces.iter().zip(&self.leaves), read).ok()?;
        shared.into_inner()
    }
}

/// The columns of all `pieces`, one after another.
pub(super) fn read(pieces: &[Box<dyn Piece>], options: &ReadOptions, report: &mut Report) -> Result<List, Fault> {
    let rows = count_rows(pieces);
    if rows > MAX_ROWS {
        return Err(Fault::too_large(format!("has {rows} rows, and the limit is {MAX_ROWS}")));
    }
    let mut pieces: Vec<&dyn Piece> = pieces.iter().map(Box::as_ref).collect();
    pieces.retain(|piece| piece.rows() > 0 || rows == 0);
    let plans = plan(&pieces)?.into_iter().flat_map(|plan| plan.unpacked(&pieces));
    let (plans, others): (Vec<Plan>, Vec<Plan>) = plans.partition(|plan| plan.kind.is_some());
    check_columns(plans.len())?;
    if !others.is_empty() {
        let names = listed(others.iter().map(|plan| &plan.leaves[0].name));
        report.warn(format!("{LEFT_OUT}: {names}"));
    }
    let times: Vec<&String> =
        plans.iter().map(|plan| &plan.leaves[0]).filter(|own| own.is_time).map(|own| &own.name).collect();
    if !times.is_empty() {
        report.step(format!("{} in seconds since 1970", listed(times)));
    }
    let width = |plan: &Plan| match plan.kind {
        Some(Kind::Numbers(scalar)) => scalar.bytes(),
        _ => size_of::<u32>(),
    };
    memory::check(plans.iter().map(width).sum::<usize>() as u64 * rows as u64)?;
    let total = (plans.len() * rows) as u64;
    let table = Table { pieces, rows, done: AtomicU64::new(0), total, progress: options.progress.as_ref() };
    let columns = parallel::try_each(plans.iter().enumerate(), |(number, plan)| table.column(number, plan))?;
    Ok(List { has_names: !are_numbered(&columns), columns, rows, ..List::default() })
}

/// Whether the names are only those that pandas, Polars, DuckDB or Arrow give to columns that have none.
fn are_numbered(columns: &[Column]) -> bool {
    let names = || columns.iter().map(|column| &column.name).filter(|name| !name.starts_with("__index"));
    let count_from = |start: &str, first: usize| {
        names().zip(first..).all(|(name, number)| name.strip_prefix(start).is_some_and(|own| own.parse() == Ok(number)))
    };
    ["", "column_", "column", "f"].iter().any(|start| count_from(start, 0)) || count_from("column_", 1)
}

fn check_columns(count: usize) -> Result<(), Fault> {
    match count <= MAX_COLUMNS {
        true => Ok(()),
        false => Err(Fault::too_large(format!("has {count} columns, and the limit is {MAX_COLUMNS}"))),
    }
}

/// Matches the columns of all pieces by name.
fn plan(pieces: &[&dyn Piece]) -> Result<Vec<Plan>, Fault> {
    let leaves_of = |piece: &dyn Piece| -> Vec<Leaf> {
        piece.schema().fields().iter().enumerate().flat_map(|(number, field)| Leaf::all_of(number, field)).collect()
    };
    let Some((first, others)) = pieces.split_first() else { return Ok(Vec::new()) };
    let mut plans: Vec<Plan> =
        leaves_of(*first).into_iter().map(|leaf| Plan { kind: leaf.kind, leaves: vec![leaf] }).collect();
    check_columns(plans.len())?;
    for piece in others {
        let unlike = |cause: String| {
            let fault = Fault::ambiguous(cause).help("keep the parts of one table in a folder of their own");
            piece.file().into_iter().fold(fault, |fault, file| fault.of(&file))
        };
        let mut named: HashMap<String, Vec<Leaf>> = HashMap::new();
        leaves_of(*piece).into_iter().rev().for_each(|leaf| named.entry(leaf.name.clone()).or_default().push(leaf));
        for plan in &mut plans {
            let name = quoted(&plan.leaves[0].name);
            let leaf = named.get_mut(&plan.leaves[0].name).and_then(Vec::pop);
            let leaf = leaf.ok_or_else(|| unlike(format!("has no column {name}, which the first part has")))?;
            let mixed = || unlike(format!("has text in column {name} where another part has numbers, or the reverse"));
            plan.kind = plan.kind.zip(leaf.kind).map(|(kind, own)| kind.with(own).ok_or_else(mixed)).transpose()?;
            plan.leaves.push(leaf);
        }
        if let Some(leaf) = named.values().flatten().min_by_key(|leaf| leaf.field) {
            return Err(unlike(format!("has a column {}, which the first part lacks", quoted(&leaf.name))));
        }
    }
    Ok(plans)
}

struct Table<'a> {
    pieces: Vec<&'a dyn Piece>,
    rows: usize,
    /// How many cells are read, and how many there are.
    done: AtomicU64,
    total: u64,
    progress: Option<&'a ProgressCallback>,
}

impl Table<'_> {
    fn column(&self, number: usize, plan: &Plan) -> Result<Column, Fault> {
        let name = decode(plan.leaves[0].name.trim().as_bytes());
        let name = if name.is_empty() { unnamed(number) } else { name };
        let numbers = match plan.kind {
            Some(Kind::Labels) => return Ok(Column::new(name, self.labels(plan)?.finish())),
            Some(Kind::Numbers(Scalar::U8)) => self.numbers::<u8>(plan),
            Some(Kind::Numbers(Scalar::I8)) => self.numbers::<i8>(plan),
            Some(Kind::Numbers(Scalar::U16)) => self.numbers::<u16>(plan),
            Some(Kind::Numbers(Scalar::I16)) => self.numbers::<i16>(plan),
            Some(Kind::Numbers(Scalar::U32)) => self.numbers::<u32>(plan),
            Some(Kind::Numbers(Scalar::I32)) => self.numbers::<i32>(plan),
            Some(Kind::Numbers(Scalar::U64)) => self.numbers::<u64>(plan),
            Some(Kind::Numbers(Scalar::I64)) => self.numbers::<i64>(plan),
            Some(Kind::Numbers(Scalar::F32)) => self.numbers::<f32>(plan),
            _ => self.numbers::<f64>(plan),
        }?;
        let white = (plan.kind == Some(Kind::Numbers(Scalar::U8))).then_some(u8::MAX.into());
        Ok(Column { white, ..Column::of_numbers(name, numbers) })
    }

    fn numbers<T: Value>(&self, plan: &Plan) -> Result<Numbers, Fault> {
        let is_own = |array: &ArrayRef| match array.data_type() {
            DataType::Float64 => T::SCALAR == Scalar::F64,
            other => T::SCALAR != Scalar::F64 && other.is_numeric(),
        };
        if let ([piece], [leaf]) = (&self.pieces[..], &plan.leaves[..])
            && let Some((array, None)) = piece.whole(leaf.field).map(|whole| leaf.values(whole))
            && is_own(&array)
        {
            let data = array.to_data();
            let bytes = bytes::Bytes::from_owner(SharedBuffer(data.buffers()[0].clone()));
            let width = size_of::<T>();
            return Ok(scene::Column::strided(bytes, T::SCALAR, data.offset() * width, width, self.rows)?.into());
        }
        let mut values: Vec<T> = memory::zeroed(self.rows);
        let mut parts: Vec<NumberRows<T>> = self.split(&mut values).map(NumberRows::new).collect();
        self.read(plan, &mut parts, |part, array, nulls| match T::SCALAR {
            _ if is_own(array) => part.push(&array.to_data().buffer(0)[..array.len()], nulls),
            Scalar::F64 => part.push(bytemuck::cast_slice(&leaf::floats(array)), nulls),
            _ => part.push(&vec![T::MISSING; array.len()], nulls),
        })?;
        if let Some(value) = NumberRows::shared(&parts) {
            return Ok(Numbers::constant_of(scene::Column::repeated(value, self.rows)));
        }
        let needs_stand_in = !T::SCALAR.is_float() && parts.iter().any(|part| part.has_nulls);
        if needs_stand_in && parts.iter().any(|part| part.has_look_alike) {
            return self.numbers::<f64>(plan);
        }
        parallel::each(parts, |mut part| part.write_constant());
        let column = scene::Column::from(values);
        Ok(if needs_stand_in { column.with_missing(T::MISSING) } else { column }.into())
    }

    fn labels(&self, plan: &Plan) -> Result<Labels, Fault> {
        let labels = Mutex::new(Labels::default());
        let mut codes: Vec<u32> = memory::zeroed(self.rows);
        let mut parts: Vec<LabelRows> = self.split(&mut codes).map(|rows| LabelRows::new(rows, &labels)).collect();
        self.read(plan, &mut parts, |part, array, nulls| part.push(array, nulls))?;
        drop(parts);
        let mut labels = labels.into_inner();
        labels.codes = codes;
        Ok(labels)
    }

    /// Each piece's share of a column's `rows`.
    fn split<'a, T>(&self, mut rows: &'a mut [T]) -> impl Iterator<Item = &'a mut [T]> {
        self.pieces.iter().filter_map(move |piece| rows.split_off_mut(..piece.rows()))
    }

    /// Has `push` give each of `parts` the values of its piece, on all cores, and never more than the piece promised.
    fn read<P: Send>(
        &self,
        plan: &Plan,
        parts: &mut [P],
        push: impl Fn(&mut P, &ArrayRef, Option<&NullBuffer>) + Sync,
    ) -> Result<(), Fault> {
        let read_piece = |part: &mut P, piece: &dyn Piece, leaf: &Leaf| {
            let miscounted = || Fault::damaged(format!("column {} has too many or too few rows", quoted(&leaf.name)));
            let mut left = piece.rows();
            piece.read(leaf.field, &mut |field| {
                let (array, nulls) = leaf.values(field);
                left = left.checked_sub(array.len()).ok_or_else(miscounted)?;
                push(part, &array, nulls.as_ref());
                Ok(())
            })?;
            let done = self.done.fetch_add(piece.rows() as u64, Relaxed) + piece.rows() as u64;
            if let Some(ProgressCallback(callback)) = self.progress {
                callback(Progress { done: done.min(self.total), total: self.total });
            }
            if left == 0 { Ok(()) } else { Err(miscounted()) }
        };
        parallel::try_each(parts.iter_mut().zip(&self.pieces).zip(&plan.leaves), |((part, piece), leaf)| {
            let result = guarded(|| read_piece(part, *piece, leaf));
            result.map_err(|fault| piece.file().into_iter().fold(fault, |fault, file| fault.of(&file)))
        })
        .map(drop)
    }
}

/// Arrow's memory, for a column to share.
struct SharedBuffer(arrow_buffer::Buffer);

impl AsRef<[u8]> for SharedBuffer {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
