//! Draws up to billions of boxes and voxels, exactly, on hand-written Vulkan.

#[cfg(feature = "import")]
pub mod import;
pub mod lab;
pub mod reference;
pub mod scene;

pub use glam;
pub use scene::{Bounds, Boxes, Camera, Color, Layer, Look, Mesh, Meshes, Voxels};
