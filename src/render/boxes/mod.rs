//! Layers of boxes: stored in pages, culled by the cluster, and drawn by the splat or the rasterizer.

mod api;
mod cluster;
mod cull;
mod draw;
mod edit;
mod layer;
mod page;
mod refill;
mod refit;
mod stage;

pub use api::BoxOrder;
pub use draw::BoxCounts;
pub use edit::BoxPage;

pub(crate) use draw::{BoxDrawer, BoxRenderer, THREE_FACES};
pub(crate) use layer::BoxLayer;
pub(crate) use page::PageBinding;
pub(crate) use refill::LooseBoxes;
pub(crate) use stage::Phase;
