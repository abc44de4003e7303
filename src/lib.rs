//! Draws up to billions of boxes and voxels, exactly, on hand-written Vulkan.

pub mod reference;
pub mod scene;

pub use glam;
pub use scene::{Bounds, Boxes, Camera, Color, Layer, Look, Mesh, Meshes, Voxels};
