//! The [`Store`] of layers, the [`View`]s that draw it, and one folder for each kind of layer.
//!
//! All geometry settles one surface of depth, id, normal and colour. Shading and picking read only that.

pub(crate) mod boxes;
mod clip;
mod compose;
mod context;
mod cuts;
mod error;
mod exposure;
mod expression;
mod frame;
mod highlight;
mod id;
mod knots;
mod layers;
mod light;
mod look;
pub(crate) mod meshes;
#[cfg(feature = "legend")]
mod overlay;
mod picture;
mod points;
pub(crate) mod projection;
mod pyramid;
mod readback;
mod renderer;
mod sample;
mod settings;
mod shade;
mod spare;
mod store;
pub(crate) mod surface;
mod targets;
mod view;
pub(crate) mod voxels;
mod won_pixels;

pub use boxes::{BoxCounts, BoxOrder, BoxPage};
pub use compose::{DepthTarget, Target};
pub use error::{Error, Misuse};
pub use frame::Frame;
pub use id::LayerId;
#[cfg(feature = "legend")]
pub use overlay::{Annotations, Mark, Overlay, Patch};
pub use picture::Picture;
pub use readback::{Channels, Pick, SurfaceData};
pub use renderer::Renderer;
pub use settings::{CullMode, Settings, Shading, Tuning};
pub use store::{Batch, Store};
pub use view::View;
pub use voxels::VoxelCounts;

pub(crate) use context::FrameContext;
pub(crate) use exposure::Exposure;
#[cfg(feature = "viewer")]
pub(crate) use overlay::fonts;
pub(crate) use points::point_depth;
