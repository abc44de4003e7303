//! Triangle meshes, each drawn many times.

mod animation;
mod group;
mod influence;
mod limits;
mod mesh;
mod set;
mod texture;

pub use animation::{Animation, Pose};
pub use group::{Group, Instance};
pub use influence::Influence;
pub use mesh::{Mesh, Part, Vertex};
pub use set::Meshes;
pub use texture::{Texture, Wrap};
