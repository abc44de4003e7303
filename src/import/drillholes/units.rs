//! Feet and metres, where the names of columns state them.

use super::table::Table;
use crate::import::Report;
use crate::import::columns::{is_among, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Metres,
    Feet,
}

impl Unit {
    /// The one in a name such as `From_ft`, `Depth (m)` or `mRL`.
    pub fn of(name: &str) -> Option<Self> {
        let has = |unit: &str| name.split(['(', '[', ',']).flat_map(words).any(|word| is_among(&word, unit));
        let feet = has("ft usft feet foot fromft toft").then_some(Self::Feet);
        feet.or_else(|| has("m meter meters metre metres masl mrl mfrom mto").then_some(Self::Metres))
    }

    /// What turns a length in one unit into one in another. Nothing does unless both are known.
    pub fn factor(from: Option<Self>, to: Option<Self>) -> f64 {
        const METRES_PER_FOOT: f64 = 0.3048;
        match from.zip(to) {
            Some((Self::Feet, Self::Metres)) => METRES_PER_FOOT,
            Some((Self::Metres, Self::Feet)) => METRES_PER_FOOT.recip(),
            _ => 1.0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Units {
    /// That of the collars, and so of the layers.
    pub map: Option<Unit>,
    /// That of depths: the first that is stated.
    pub depth: Option<Unit>,
}

impl Units {
    pub fn find<'a>(collars: &'a Table, others: impl Iterator<Item = &'a Table>, report: &mut Report) -> Self {
        let stated = |table: &Table, columns: Vec<usize>| {
            columns.into_iter().find_map(|column| Unit::of(&table.list.columns[column].name))
        };
        let depth = others.chain([collars]).find_map(|table| stated(table, table.meanings.depths(table.role)));
        let map = if collars.is_in_degrees() {
            Some(Unit::Metres)
        } else {
            stated(collars, collars.grid().columns().collect())
        };
        match (depth, map) {
            (Some(Unit::Feet), Some(Unit::Metres)) => report.step("depths in feet, drawn in metres"),
            (Some(Unit::Metres), Some(Unit::Feet)) => report.step("depths in metres, drawn in feet"),
            (Some(Unit::Feet), None) => report.warn(
                "depths are in feet, and the collars are taken to be; if they are not, name their unit as in East_m",
            ),
            _ => {}
        }
        Self { map, depth }
    }
}
