//! The integration tests: one module for each topic, in one program because linking is slow.
mod box_changes;
mod box_culling;
mod box_merging;
mod box_pictures;
mod box_shells;
mod box_storage;
#[cfg(feature = "lab")]
mod box_techniques;
#[cfg(feature = "cli")]
mod capture;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "import")]
mod colors;
mod columns;
mod cuts;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod drivers;
mod embedding;
#[cfg(feature = "cli")]
mod examples;
#[cfg(feature = "cli")]
mod export;
mod expressions;
mod extremes;
#[cfg(feature = "import")]
mod gltf;
#[cfg(feature = "import")]
mod import;
#[cfg(feature = "legend")]
mod legend;
mod lines;
mod look;
mod many_layers;
mod meshes;
mod opacity;
#[cfg(feature = "import")]
mod session;
mod shadows;
mod showcase;
#[cfg(feature = "cli")]
mod stats;
mod support;
mod views;
mod volumes;
mod voxel_pictures;
mod voxel_tree;
#[cfg(all(feature = "cli", feature = "viewer", target_os = "linux"))]
mod window;
