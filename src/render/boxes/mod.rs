//! Layers of boxes: stored in pages, culled by the cluster, and drawn by the splat or the rasterizer.

mod attributes;
mod changes;
mod cluster;
mod cull;
mod draw;
mod edit;
mod history;
mod layer;
mod page;
mod read;
mod refill;
mod refit;
mod shown;
mod stage;
mod veil;

pub use edit::BoxPage;
pub use history::BoxCounts;
pub use layer::BoxOrder;

pub(crate) use draw::{BoxDrawer, BoxRenderer, THREE_FACES};
pub(crate) use history::BoxHistory;
pub(crate) use layer::BoxLayer;
pub(crate) use page::{Page, PageBinding};
pub(crate) use refill::LooseBoxes;
pub(crate) use stage::Phase;
