//! Layers of boxes: stored in pages, culled by the cluster, and drawn by the splat or the rasterizer.

mod arrange;
mod attributes;
mod changes;
mod codes;
mod colors;
mod cull;
mod draw;
mod edit;
mod gpu_sort;
mod grid;
mod history;
mod layer;
mod lines;
mod lists;
mod merged;
mod offsets;
mod order;
mod page;
mod phase;
mod places;
mod raster;
mod read;
mod refill;
mod refit;
mod rest;
mod runs;
mod shell;
mod shown;
mod sort;
mod stage;
mod veil;

pub use edit::BoxPage;
pub use history::BoxCounts;
pub use layer::BoxOrder;

pub(crate) use draw::{BoxDrawer, BoxRenderer, THREE_FACES};
pub(crate) use history::BoxHistory;
pub(crate) use layer::BoxLayer;
pub(crate) use page::{Page, PageBinding};
pub(crate) use phase::Phase;
pub(crate) use refill::LooseBoxes;
