//! The built-in scenes by name, the comparison techniques, the benchmark and the self-check.

mod demos;
mod error;
mod scene;

pub use demos::{Demo, Footprint, parse_count};
pub use error::LabError;
pub use scene::Scene;
