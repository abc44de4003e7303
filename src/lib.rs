//! Draws up to billions of boxes and voxels, exactly, on hand-written Vulkan.
//!
//! Describe what to draw with the types of [`scene`], give it to a [`Renderer`] on a [`Gpu`], and ask for a
//! [picture](Renderer::render_image), or have a frame [recorded](Renderer::record) into your own command buffer.

// Some of the renderer's and the scene's insides are there for `lab` and the readers. The full build finds dead code.
#![cfg_attr(not(all(feature = "import", feature = "lab")), allow(dead_code, unused_imports))]

mod bindings;
#[cfg(feature = "import")]
pub mod draft;
#[cfg(feature = "import")]
pub mod export;
pub mod gpu;
#[cfg(feature = "import")]
pub mod import;
#[cfg(feature = "lab")]
pub mod lab;
#[cfg(feature = "import")]
pub mod memory;
mod pages;
mod pairs;
mod parallel;
pub mod reference;
pub mod render;
pub mod scene;
pub mod session;
mod shaders;
#[cfg(feature = "viewer")]
pub mod viewer;

pub use gpu::{Gpu, GpuOptions};
pub use render::{Error, Frame, LayerId, Picture, Renderer, Store, View};
pub use scene::{Bounds, Boxes, Camera, Color, Column, Layer, Look, Mesh, Meshes, Voxels};
pub use {ash, bytes, glam};
