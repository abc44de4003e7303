//! Writing the boxes or voxels that pass a layer's filters and clip box, with every attribute and every digit.
//!
//! ```
//! use gigacube::scene::Content;
//! use gigacube::{Boxes, Layer, Look, export};
//!
//! let blocks = Boxes::new(vec![[5.0; 3], [15.0; 3]]).size([10.0; 3]).attribute("au", vec![0.25, 3.0]);
//! let ore = Layer { look: Look::default().matching("au > 2")?, ..Layer::new("pit", Content::Boxes(blocks)) };
//! let mut text = Vec::new();
//! export::write_to(&ore, export::Format::Csv, &mut text)?;
//! assert_eq!(text, b"x,y,z,dx,dy,dz,row,au\n15,15,15,10,10,10,1,3\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod csv;
mod error;
mod field;
mod format;
mod glb;
mod npy;
mod outer;
mod parquet;
mod pieces;
mod ply;
mod records;
mod selection;
mod vtu;

pub use error::ExportError;
pub use format::{Format, write, write_to};
