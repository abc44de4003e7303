//! Layers of voxels, traced in compute. `docs/voxels.md` describes the tree and the walk through it.

mod clip;
mod cut;
mod filter;
mod guide;
mod haze;
mod in_view;
mod layer;
mod masks;
mod matter;
mod maximum;
mod memory;
mod page;
mod patches;
mod resolve;
mod scout;
mod shadow;
mod shown;
mod slab;
mod trace;
mod windows;

pub use trace::VoxelCounts;

pub(crate) use haze::{Haze, mark_highlighted};
pub(crate) use layer::VoxelLayer;
pub(crate) use maximum::Maxima;
pub(crate) use shown::ShownLayer;
pub(crate) use trace::{Tracer, VoxelRenderer};
