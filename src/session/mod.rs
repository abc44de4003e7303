//! What a user has open, as data, and the code that makes a renderer show it.
//!
//! A [`Session`] is one plain value: the inputs with their reading options, each layer's look, the camera and the
//! picture's settings. The command line parses into it, and the viewer's panels edit it. [`Stage::show`] brings a
//! renderer in line with it, and does only what has changed.
//!
//! ```
//! # #[cfg(feature = "import")] {
//! use gigacube::session::{Change, Session, Source, Stage};
//! use gigacube::{Gpu, GpuOptions, Renderer};
//!
//! let mut session = Session::of([Source::parse("demo:blocks:1k")?]);
//! session.changes.push(Change::new(None, "filter", Some("grade>=1"))?);
//! session.size = Some([320, 200]);
//!
//! let mut stage = Stage::new(Renderer::new(&Gpu::new(&GpuOptions::default())?)?);
//! stage.show(&mut session)?;
//! let frame = stage.frame(&session)?;
//! assert_eq!(stage.picture(&session, &frame)?.size, [320, 200]);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(all(feature = "import", feature = "legend"))]
mod annotations;
#[cfg(feature = "import")]
mod cameras;
#[cfg(feature = "import")]
mod change;
#[cfg(feature = "import")]
mod contents;
pub(crate) mod demos;
#[cfg(feature = "import")]
mod error;
#[cfg(feature = "import")]
mod extent;
#[cfg(feature = "import")]
mod file;
#[cfg(feature = "import")]
mod film;
#[cfg(feature = "import")]
mod framing;
#[cfg(feature = "import")]
mod held;
#[cfg(feature = "import")]
mod history;
#[cfg(feature = "import")]
mod input;
mod loaded;
#[cfg(feature = "import")]
mod looks;
#[cfg(feature = "import")]
mod movie;
#[cfg(feature = "import")]
mod numbered;
#[cfg(feature = "import")]
mod options;
#[cfg(feature = "import")]
mod recent;
mod scene;
#[cfg(feature = "import")]
mod shot;
#[cfg(feature = "import")]
mod stage;
#[cfg(feature = "import")]
mod steady;
#[cfg(feature = "import")]
mod sweep;
#[cfg(feature = "import")]
mod unset;
#[cfg(feature = "import")]
mod unstaged;
#[cfg(feature = "import")]
mod value;
#[cfg(feature = "import")]
mod viewpoint;
#[cfg(feature = "import")]
mod views;

pub use demos::{Demo, DemoError, Footprint, parse_count};
pub use loaded::LoadedScene;
pub use scene::{Motion, Scene};

pub use crate::scene::Kind;
#[cfg(feature = "import")]
pub use {
    cameras::{CameraList, CameraListError},
    change::Change,
    contents::Contents,
    error::SessionError,
    file::{SessionFileError, SessionFileFault},
    film::Cue,
    held::HeldInputs,
    history::History,
    input::{Data, Input, LayerSettings, Source},
    movie::{Movie, MovieError},
    numbered::{Names, UnnumberedError},
    options::{LookOption, Scope},
    recent::Recent,
    shot::{PixelArray, Shot},
    stage::{Stage, Techniques},
    unstaged::{caveats_of_sums, choose_layers},
    value::{Drawing, NamedView, PictureSettings, Session},
    viewpoint::{Framing, Viewpoint},
};
#[cfg(feature = "viewer")]
pub(crate) use {framing::bulk_bounds, looks::keeping_none};
