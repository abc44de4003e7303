//! A window that shows a [`Session`](crate::session::Session), with panels that edit it.
//!
//! ```no_run
//! use gigacube::Boxes;
//!
//! let blocks = Boxes::new(vec![[5.0, 5.0, 2.5], [15.0, 5.0, 2.5]]).size([10.0, 10.0, 5.0]);
//! gigacube::viewer::show(blocks.attribute("grade", vec![0.4, 2.1]))?;
//! # Ok::<(), gigacube::viewer::ViewerError>(())
//! ```
//!
//! A [`Viewer`] takes a whole session, and gives a [`Remote`] by which other threads change it while the window is open.

// `launch` opens the window and `app` runs its event loop. `screen` turns each round of events into a frame. In a
// round the `interface` lays out the `panels` and reads the `keys` and the `pointer`, which edit the session that the
// `state` holds. The state then has its stage show that session.

mod actions;
mod app;
mod aside;
mod backlog;
mod clip;
mod details;
mod error;
mod film;
mod filming;
mod filtering;
mod host;
mod inspect;
mod interface;
mod keeping;
mod keys;
mod launch;
mod lettering;
mod loader;
mod measuring;
mod navigate;
mod notices;
mod opening;
mod options;
mod pace;
mod painter;
mod panels;
mod pointer;
mod previewing;
mod question;
mod remote;
mod sample;
mod saving;
mod screen;
mod sectioning;
mod slicing;
mod state;
mod steering;
mod sums;
mod tally;
mod tools;
mod watch;
mod work;

pub use error::ViewerError;
pub use host::{Event, Host};
pub use inspect::Inspection;
pub use launch::{Viewer, show};
pub use navigate::Navigator;
pub use options::ViewerOptions;
pub use remote::Remote;
