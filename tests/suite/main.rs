//! The integration tests: one module for each topic, in one program because linking is slow.
mod voxel_tree;
