//! Layers of voxels, traced in compute. `docs/voxels.md` describes the tree and the walk through it.

mod clip;
mod cut;
mod filter;
mod layer;
mod masks;
mod memory;
mod page;
mod slab;
mod trace;

pub use trace::VoxelCounts;

pub(crate) use layer::VoxelLayer;
pub(crate) use trace::{Tracer, VoxelRenderer};
