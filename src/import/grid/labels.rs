//! Label images: how to know one, and its numbers as categories.

use std::collections::BTreeMap;
use std::ops::Range;

use super::dense::{TASK_ROWS, map_keys, table_length};
use crate::import::Fault;
use crate::parallel;
use crate::scene::Column;
use crate::scene::voxels::packed::Packed;

/// The most labels that become categories. With more, they stay numbers.
const MAX_LABELS: usize = 1 << 20;
/// How many leaves tell whether an image holds labels.
const SAMPLED_LEAVES: usize = 512;
/// The least share of neighbouring cells that are equal. A ramp along one axis has two thirds.
const LEAST_EQUAL_SHARE: f64 = 0.7;
/// So few values are no ramp, even if each borders only on the next.
const FEW_LABELS: usize = 16;

/// Whether `values` are whole numbers that fill regions, and do not shade into each other as measurements do.
pub(super) fn are_labels(values: &Column, packed: &Packed) -> bool {
    let pairs = packed.sample_neighbors(SAMPLED_LEAVES).into_iter();
    let pairs: Vec<[u64; 2]> = pairs.map(|pair| pair.map(|entry| values.key(entry))).collect();
    let equal = pairs.iter().filter(|[a, b]| a == b).count();
    if pairs.is_empty() || (equal as f64) < LEAST_EQUAL_SHARE * pairs.len() as f64 {
        return false;
    }
    // For each value, how many more of its neighbours are like it than not.
    let mut likeness: BTreeMap<u64, i64> = BTreeMap::new();
    for pair in &pairs {
        pair.iter().for_each(|&key| *likeness.entry(key).or_default() += if pair[0] == pair[1] { 1 } else { -1 });
    }
    // A solid with a soft rim has one region, and many values that are scattered about it.
    let regions = likeness.values().filter(|&&likeness| likeness > 0).count();
    let is_step = |[a, b]: &&[u64; 2]| likeness.range(a.min(b)..a.max(b)).take(2).count() == 1;
    let is_ramp = likeness.len() > FEW_LABELS && 4 * pairs.iter().filter(is_step).count() > 3 * (pairs.len() - equal);
    2 * regions >= likeness.len() && !is_ramp && likeness.keys().all(|&key| is_whole(values, key))
}

fn is_whole(values: &Column, key: u64) -> bool {
    values.encoding().value(key).is_some_and(|number| number.to_f64().fract() == 0.0)
}

/// A category for each distinct value, labelled with its number. There are none if a value is not whole, or they are
/// too many.
pub(super) fn categories(values: &Column) -> Result<Option<Column>, Fault> {
    let Some(keys) = distinct_keys(values).filter(|keys| keys.iter().all(|&key| is_whole(values, key))) else {
        return Ok(None);
    };
    let code = |key: u64| keys.partition_point(|&own| own < key);
    let codes = match keys.len() {
        ..=0xff => map_keys(values, &|key| code(key) as u8)?,
        0x100..=0xffff => map_keys(values, &|key| code(key) as u16)?,
        _ => map_keys(values, &|key| code(key) as u32)?,
    };
    Ok(Some(Column::categories(codes, keys.iter().map(|&key| values.encoding().number(key).to_string()))))
}

/// The distinct keys, rising, unless there are too many.
fn distinct_keys(values: &Column) -> Option<Vec<u64>> {
    /// The most parts that the cores share.
    const PARTS: usize = 64;
    let in_part = |rows| match table_length(values) {
        Some(length) => Some(by_table(values, rows, length)),
        None => by_sorting(values, rows),
    };
    let parts = parallel::runs(values.len(), values.len().div_ceil(PARTS).max(8 * TASK_ROWS), in_part);
    parts.into_iter().try_fold(Vec::new(), |all, part| distinct([all, part?].concat()))
}

fn distinct(mut keys: Vec<u64>) -> Option<Vec<u64>> {
    keys.sort();
    keys.dedup();
    (keys.len() <= MAX_LABELS).then_some(keys)
}

/// The keys among some `rows` of a type with so many values.
fn by_table(values: &Column, rows: Range<usize>, length: usize) -> Vec<u64> {
    let scalar = values.scalar();
    let bytes = &values.memory().0[rows.start * scalar.bytes()..rows.end * scalar.bytes()];
    let mut seen = [false; 1 << 16];
    match scalar.bytes() {
        1 => bytes.iter().for_each(|&bits| seen[usize::from(bits)] = true),
        _ => bytes.as_chunks().0.iter().for_each(|&bits| seen[usize::from(u16::from_le_bytes(bits))] = true),
    }
    (0..length).filter(|&bits| seen[bits]).map(|bits| scalar.key(bits as u64)).collect()
}

fn by_sorting(values: &Column, rows: Range<usize>) -> Option<Vec<u64>> {
    let mut found = Vec::new();
    let mut room = vec![0; TASK_ROWS];
    // Few labels meet in one place, so a small table of recent ones catches nearly every repeat.
    let mut recent = [None; 64];
    for first in rows.clone().step_by(TASK_ROWS) {
        let keys = &mut room[..TASK_ROWS.min(rows.end - first)];
        values.read_keys(first, keys);
        let changes = keys.chunk_by(u64::eq).map(|run| run[0]);
        found.extend(changes.filter(|&key| recent[(key % 61) as usize].replace(key) != Some(key)));
        if found.len() > 2 * MAX_LABELS {
            found = distinct(found)?;
        }
    }
    distinct(found)
}
