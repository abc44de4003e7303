//! The built-in scenes by name, the comparison techniques, the benchmark and the self-check.

mod bench;
mod boxes;
mod crater;
mod demos;
mod error;
mod meshes;
mod octree;
mod scene;
mod showcase;
mod swarm;
mod technique;
pub mod validate;

pub use bench::{Bench, Candidate, Measurement, Outcome};
pub use demos::{Demo, Footprint, parse_count};
pub use error::LabError;
pub use scene::{LoadedScene, Motion, Scene};
pub use technique::{Kind, Technique};
