//! Layers of mesh instances: stored in pages, culled on the GPU, and drawn indirectly in the order of their ids.

mod api;
mod cull;
mod draw;
mod layer;
mod placement;
mod refill;
mod shape;
mod slots;

pub(crate) use draw::{Draw, INSTANCE_STREAMS, MeshDrawer, MeshFrame, MeshRenderer, VERTEX_STREAM};
pub(crate) use layer::{MeshLayer, Storage};
pub(crate) use placement::Placement;
pub(crate) use refill::Refill;
pub(crate) use shape::Geometry;
