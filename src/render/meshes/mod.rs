//! Layers of mesh instances: stored in pages, culled on the GPU, and rasterized or splatted.

mod columns;
mod cull;
mod draw;
mod frame;
mod layer;
mod placement;
mod raster;
mod refill;
mod shape;
mod slots;
mod splat;
mod trace;

pub(crate) use draw::{MeshDrawer, MeshRenderer};
pub(crate) use frame::{Draw, INSTANCE_STREAMS, MeshFrame, VERTEX_STREAM};
pub(crate) use layer::{MeshLayer, Storage};
pub(crate) use placement::Placement;
pub(crate) use refill::Refill;
