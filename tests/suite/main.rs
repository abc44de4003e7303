//! The integration tests: one module for each topic, in one program because linking is slow.
#[cfg(feature = "import")]
mod gltf;
mod voxel_tree;
