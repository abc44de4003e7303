//! Values that each hold a few numbers: lists, and the points of GeoParquet, which are well-known binary.

use std::ops::Range;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_schema::{DataType, Schema};

use super::leaf::floats;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Packing {
    List,
    Point,
}

impl Packing {
    /// How values of this type may hold numbers. Only the values tell whether they do, and how many.
    pub fn of(data_type: &DataType) -> Option<Self> {
        match data_type {
            DataType::List(entry) | DataType::LargeList(entry) if entry.data_type().is_numeric() => Some(Self::List),
            DataType::Binary | DataType::LargeBinary | DataType::BinaryView => Some(Self::Point),
            _ => None,
        }
    }
}

/// How many numbers a row holds.
pub(super) fn width(array: &dyn Array, row: usize) -> usize {
    match entries(array, row) {
        Some((_, own)) => own.len(),
        None => point(array, row).map_or(0, |(_, axes)| axes),
    }
}

/// One of the numbers of each row, or NaN where it has none.
pub(super) fn part(array: &dyn Array, step: usize) -> Vec<f64> {
    let rows = 0..array.len();
    let (Some((all, first)), Some((_, last))) = (entries(array, 0), entries(array, rows.end.saturating_sub(1))) else {
        return rows.map(|row| point(array, row).map_or(f64::NAN, |(point, _)| point[step])).collect();
    };
    // A slice of lists still has the entries of all.
    let own = all.slice(first.start, last.end - first.start);
    let values = floats(&own);
    let entry = |row: usize| Some(entries(array, row)?.1.nth(step)? - first.start).filter(|&at| own.is_valid(at));
    rows.map(|row| entry(row).map_or(f64::NAN, |at| values[at])).collect()
}

/// The entries of all rows, and which are this one's, if the values are lists.
fn entries(array: &dyn Array, row: usize) -> Option<(&dyn Array, Range<usize>)> {
    match array.data_type() {
        _ if row >= array.len() => None,
        DataType::List(_) => {
            let lists = array.as_list::<i32>();
            Some((lists.values(), lists.offsets()[row] as usize..lists.offsets()[row + 1] as usize))
        }
        DataType::LargeList(_) => {
            let lists = array.as_list::<i64>();
            Some((lists.values(), lists.offsets()[row] as usize..lists.offsets()[row + 1] as usize))
        }
        DataType::FixedSizeList(_, width) => {
            Some((array.as_fixed_size_list().values(), row * *width as usize..(row + 1) * *width as usize))
        }
        _ => None,
    }
}

/// A row's point, and how many axes it has. A measure along a route is none.
fn point(array: &dyn Array, row: usize) -> Option<([f64; 3], usize)> {
    /// The flags that PostGIS sets in the type, where ISO adds thousands to it.
    const HAS_Z: u32 = 1 << 31;
    const HAS_MEASURE: u32 = 1 << 30;
    const HAS_SYSTEM: u32 = 1 << 29;
    let bytes = match array.data_type() {
        DataType::Binary => array.as_binary::<i32>().value(row),
        DataType::LargeBinary => array.as_binary::<i64>().value(row),
        DataType::BinaryView => array.as_binary_view().value(row),
        _ => return None,
    };
    let (&[order @ (0 | 1), code @ ..], rest) = bytes.split_first_chunk::<5>()? else { return None };
    let code = if order == 0 { u32::from_be_bytes(code) } else { u32::from_le_bytes(code) };
    let axes = match code & !(HAS_Z | HAS_MEASURE | HAS_SYSTEM) {
        1 | 2001 => 2 + usize::from(code & HAS_Z != 0),
        1001 | 3001 => 3,
        _ => return None,
    };
    let (numbers, []) = rest.get(if code & HAS_SYSTEM == 0 { 0 } else { 4 }..)?.as_chunks() else { return None };
    let number = if order == 0 { f64::from_be_bytes } else { f64::from_le_bytes };
    let numbers = numbers.get(..axes)?;
    Some(([0, 1, 2].map(|axis| numbers.get(axis).map_or(f64::NAN, |own| number(*own))), axes))
}

/// What the axes of a column of points are called. GeoParquet has them in degrees unless it names another system.
pub(super) fn axis_names(column: &str, schema: &Schema) -> [String; 3] {
    let geo = schema.metadata().get("geo").and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok());
    let stated = geo.as_ref().and_then(|geo| geo["columns"].get(column));
    let is_geographic = |system: &serde_json::Value| {
        [system, &system["components"][0]].iter().any(|own| own["type"] == "GeographicCRS")
    };
    let [x, y, z] = ["x", "y", "z"].map(|axis| format!("{column}_{axis}"));
    if stated.is_some_and(|own| own.get("crs").is_none_or(is_geographic)) {
        ["longitude".into(), "latitude".into(), z]
    } else {
        [x, y, z]
    }
}
