//! What is drawn and from where: plain data and maths, with no Vulkan.
//!
//! The world is right-handed with Z up, and positions in it are `f64`.

mod attribute;
mod bounds;
mod boxes;
pub(crate) mod bulk;
mod camera;
mod centers;
mod classes;
mod color;
mod color_table;
mod colormap;
pub(crate) mod column;
mod corner;
pub(crate) mod cut;
pub mod demo;
pub(crate) mod derive;
mod error;
pub(crate) mod expression;
mod filter;
mod fit;
mod formula;
mod interval;
mod items;
mod layer;
mod legend;
mod like;
mod look;
mod measurement;
mod meshes;
mod names;
mod opacity;
mod palette;
pub(crate) mod passing;
mod per;
pub(crate) mod random;
pub(crate) mod round;
pub(crate) mod spreadsheet;
mod stats;
mod summary;
mod sun;
pub(crate) mod text;
mod value_test;
mod volume;
pub(crate) mod voxels;

pub use attribute::Attribute;
pub use bounds::Bounds;
pub use boxes::{Boxes, PerBox};
pub use camera::{Camera, Frustum, Lens, Ray, StandardView};
pub use centers::{Centers, Point};
pub use classes::Classes;
pub use color::Color;
pub use color_table::{ColorBy, ColorTable};
pub use colormap::Colormap;
pub use column::{Column, Element, Number, Scalar};
pub use corner::Corner;
pub use cut::{Kept, Plane, Section};
pub use error::SceneError;
pub use expression::{Expression, Program};
pub use filter::{Condition, Filter};
pub use fit::Fit;
pub use formula::Formula;
pub use interval::Interval;
pub(crate) use items::Items;
pub use items::Kind;
pub use layer::{Content, ItemId, Layer};
pub use legend::{Legend, LegendEntry, Scale, Swatch, Tick};
pub use like::Like;
pub use look::{Look, ResolvedLook, ResolvedVolume};
pub use measurement::Measurement;
pub use meshes::{Animation, Group, Influence, Instance, Mesh, Meshes, Part, Pose, Texture, Vertex, Wrap};
#[cfg(feature = "import")]
pub(crate) use names::find_name;
pub use opacity::{Appearance, Opacity, OpacityMap, Weights};
pub use per::Per;
pub use stats::{AttributeStats, Density, Stats, StatsQuery, StatsRow};
pub use summary::{AttributeInfo, AttributeKind};
pub use sun::Sun;
pub use value_test::ValueTest;
pub(crate) use value_test::value_of;
pub use volume::{Channel, Cloud, Volume, VolumeMode};
pub use voxels::{
    CellBox, Material, Paint, RegionWriter, Shape, Voxel, VoxelColors, VoxelData, VoxelHit, VoxelRef, Voxels,
};
