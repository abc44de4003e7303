//! An exact ray caster on the CPU, which says what every picture must show. It shares no maths with the shaders.
//!
//! A pixel shows the nearest box or voxel that the ray through its centre *enters* beyond the near plane, or the
//! nearest triangle, from either side. So a box that contains the eye is not drawn. Ties go to the lowest id.
//! Where a layer is cut, an item is what the cuts leave of it, and a section also shows a mesh's trace.
//!
//! Translucent items [blend](Reference::blend) from front to back. The one that stands for their pixel is that at which
//! the opacity adds up to a half, or else the one that adds most.
//!
//! ```
//! use gigacube::reference::Reference;
//! use gigacube::scene::{Boxes, Camera, Content, Layer};
//!
//! let layers = [Layer::new("cube", Content::Boxes(Boxes::new(vec![[0.0; 3]])))];
//! let frustum = Camera::look_at([0.0, -3.0, 0.0], [0.0; 3]).frustum([9, 9])?;
//! let hits = Reference::new(&layers)?.trace(&frustum, &[[4, 4], [0, 0]]);
//! assert_eq!(hits[0].map(|hit| hit.depth), Some(2.5));
//! assert_eq!(hits[1], None);
//! # Ok::<(), gigacube::scene::SceneError>(())
//! ```

mod boxes;
mod cuts;
mod fog;
mod hit;
mod judge;
mod layers;
mod lines;
mod meshes;
mod pixels;
mod rays;
mod shadows;
mod stack;
mod style;
#[cfg(test)]
mod tests;
mod traces;
mod voxels;
mod wires;

pub use hit::Hit;
pub use judge::{Tolerance, Verdict, WrongPixel};
pub use layers::Reference;
pub use pixels::{all_pixels, spread_pixels};
