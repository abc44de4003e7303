//! Why a session cannot be shown.

use glam::DVec3;

use crate::gpu::GpuError;
use crate::import::{ImportError, Plain};
use crate::memory::Shortage;
use crate::render;
use crate::scene::SceneError;

/// Why a session cannot be shown.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SessionError {
    /// A file cannot be read.
    #[error(transparent)]
    Import(#[from] ImportError),
    /// A layer, a look or the camera makes no sense, or the GPU failed.
    #[error(transparent)]
    Render(#[from] render::Error),
    /// An input does not fit in main memory.
    #[error("{} {shortage}", Plain(input))]
    OutOfMemory {
        /// The input's name.
        input: String,
        /// The bytes needed and free.
        shortage: Shortage,
    },
    /// A layer's number is beyond the last.
    #[error("there is no layer {number}; choose from {}", numbered(names))]
    NoSuchLayer {
        /// The number asked for.
        number: usize,
        /// The names of the layers, in order.
        names: Vec<String>,
    },
    /// Text is neither the name nor the number of a layer.
    #[error("there is no layer {name:?}; choose from {}", numbered(names))]
    NoLayerCalled {
        /// The text given.
        name: String,
        /// The names of the layers, in order.
        names: Vec<String>,
    },
    /// No layer has anything to sum or export.
    #[error("there is no visible layer of boxes or voxels among: {}", numbered(names))]
    NoSolidLayer {
        /// The names of the layers, in order.
        names: Vec<String>,
    },
    /// A name that none of the session's views has.
    #[error("there is no view {name:?}; the session has {known:?}")]
    NoSuchView {
        /// The name given.
        name: String,
        /// The names that exist.
        known: Vec<String>,
    },
    /// A look names what its layer lacks, where it must have its full effect.
    #[error("{}: {lapse}", Plain(layer))]
    Lapsed {
        /// The layer's name.
        layer: String,
        /// What has no effect, and why.
        lapse: String,
    },
    /// A name that no [`LookOption`](super::LookOption) has.
    #[error("there is no look option {name:?}; choose from {}", known.join(", "))]
    UnknownOption {
        /// The name given.
        name: String,
        /// The names that exist.
        known: Vec<&'static str>,
    },
    /// A look option lacks its value, or has one and takes none.
    #[error("{option} takes {}", value_name.map_or("no value".into(), |name| format!("a value: {option}={name}")))]
    WrongValue {
        /// The option's name.
        option: &'static str,
        /// What its value is called, if it takes one.
        value_name: Option<&'static str>,
    },
    /// Text that should be a [`Change`](super::Change) to one layer does not start with that layer's number.
    #[error("write a layer's number and an option, as in 1:hide or 0:color-by=grade")]
    NoLayerNumber,
    /// An option of the colours was set on a layer that shows its own.
    #[error("a colour map, its range and its classes need an attribute to colour by")]
    NeedsColor {
        /// The layer, unless the option was for all.
        layer: Option<usize>,
    },
    /// The camera has no direction.
    #[error("the eye and the target are both at {},{},{}", .0.x, .0.y, .0.z)]
    EyeAtTarget(DVec3),
    /// The camera is to look at a section, and there is none.
    #[error("there is no section or cut to look at")]
    NoSection,
    /// The stretch would flatten or mirror the world.
    #[error("each factor of a stretch must be from 0.000001 to 1000000, and these are {},{},{}", .0.x, .0.y, .0.z)]
    BadStretch(DVec3),
    /// A technique is unknown, has nothing to draw, or cannot run on the device.
    #[error("cannot draw with the technique {}: {reason}", Plain(name))]
    Technique {
        /// The technique's name.
        name: String,
        /// Why not.
        reason: String,
    },
}

fn numbered(names: &[String]) -> String {
    let names: Vec<_> = names.iter().enumerate().map(|(number, name)| format!("{number} ({})", Plain(name))).collect();
    names.join(", ")
}

impl From<SceneError> for SessionError {
    fn from(error: SceneError) -> Self {
        Self::Render(error.into())
    }
}

impl From<GpuError> for SessionError {
    fn from(error: GpuError) -> Self {
        Self::Render(error.into())
    }
}
