//! Counts, volumes, tonnes and grades of what passes a layer's filters.

mod query;
mod result;
mod sums;
mod survey;

pub use query::{Density, StatsQuery};
pub use result::{AttributeStats, Stats, StatsRow};
