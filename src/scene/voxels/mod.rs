//! Voxels in a sparse tree with 4×4×4 children a node, as Sebastian Aaltonen describes it.

mod attributes;
#[cfg(feature = "import")]
pub(crate) mod block;
mod build;
mod cast;
pub(crate) mod cells;
pub(crate) mod chunk;
mod edit;
mod grid;
#[cfg(feature = "import")]
mod measure;
#[cfg(feature = "import")]
pub(crate) mod packed;
mod record;
pub(crate) mod scatter;
pub(crate) mod tree;

pub use build::RegionWriter;
pub use cast::VoxelHit;
pub use cells::{CellBox, Shape};
pub use grid::Voxels;
pub use record::{Material, Paint, Voxel, VoxelColors, VoxelData, VoxelRef};
