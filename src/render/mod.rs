//! The frame, and one folder for each kind of layer.
//!
//! All geometry settles one surface of depth, id, normal and colour. Shading and picking read only that.

mod batch;
pub(crate) mod boxes;
mod clip;
mod color_table;
mod compose;
mod error;
mod frame;
mod highlight;
mod layers;
#[cfg(feature = "legend")]
mod legend;
mod light;
pub(crate) mod meshes;
mod picture;
mod pyramid;
mod read;
mod renderer;
mod settings;
mod shade;
pub(crate) mod surface;
pub(crate) mod view;
pub(crate) mod voxels;

pub use batch::Batch;
pub use boxes::{BoxCounts, BoxOrder, BoxPage};
pub use compose::{DepthTarget, Target};
pub use error::Error;
pub use frame::Frame;
pub use layers::LayerId;
pub use picture::Picture;
pub use read::{Pick, SurfaceData};
pub use renderer::Renderer;
pub use settings::{CullMode, Settings, Shading, Tuning};
pub use voxels::VoxelCounts;

pub(crate) use frame::FrameContext;
