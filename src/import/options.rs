//! What the caller may say about a file.

use std::{fmt, str::FromStr, sync::Arc};

use glam::DVec3;

use super::option_error::ParseOptionError;
use super::{AxisOrder, DipSign, Fault, Message, ReadOption, Spelling, message};

/// How to read a file. The default lets the file speak for itself.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    /// The columns of the centres, each by name or by zero-based number.
    pub position: Option<[String; 3]>,
    /// The full edge lengths of the boxes, or of the cells of an array or a `.vox` file.
    pub box_size: Option<BoxSize>,
    /// Which way the axes of a grid run, if not X, Y, Z. `box_size` is along X, Y and Z all the same.
    pub axis_order: Option<AxisOrder>,
    /// Turns each box about its centre, in degrees counter-clockwise seen from above.
    pub rotate_z: Option<f64>,
    /// The kind of layer to make. By default grids of cells give voxels, and lists give boxes.
    pub kind: Option<LayerKind>,
    /// Bins points into voxels with this edge length.
    pub voxel_size: Option<f64>,
    /// The value that means "nothing here": an array's empty cell, or a list's missing value.
    pub empty: Option<f64>,
    /// Keeps values such as −99 and 9999 as numbers. By default one that stands clearly apart from the rest is missing.
    pub keep_stand_ins: bool,
    /// Makes a crowd of a mesh.
    pub copies: Option<u32>,
    /// A table's decimal mark, for when its numbers all look like `1,234`.
    pub decimal: Option<DecimalMark>,
    /// The array to read from a file that holds several: its name in an `.npz` file, or one of a [`Series`](super::Series).
    pub array: Option<String>,
    /// How the dips of drillholes are measured. By default, in the way by which most holes go down.
    pub dip: Option<DipSign>,
    /// Told how far reading has got.
    #[serde(skip)]
    pub progress: Option<ProgressCallback>,
    /// How errors and warnings write the name of one of these options.
    #[serde(skip)]
    pub spelling: Spelling,
}

impl ReadOptions {
    pub(super) fn validate(&self) -> Result<(), Fault> {
        let wrong = |cause: Message| Err(Fault::bad_option(message!["cannot be read with ", cause]));
        if self.voxel_size.is_some_and(|size| !(size.is_normal() && size > 0.0)) {
            return wrong(message!["a ", ReadOption::VoxelSize, " that is not a positive number"]);
        }
        if self.rotate_z.is_some_and(|angle| !angle.is_finite()) {
            return wrong(message!["a ", ReadOption::RotateZ, " that is not a number of degrees"]);
        }
        if self.voxel_size.is_some() && self.box_size.is_some() {
            return wrong(message![
                "both ",
                ReadOption::VoxelSize,
                " and ",
                ReadOption::BoxSize,
                ", since each gives the size"
            ]);
        }
        Ok(())
    }

    /// The edge lengths of a grid's cells, where the file does not give them.
    pub(super) fn cell_size(&self) -> DVec3 {
        if let Some(BoxSize::Fixed(size)) = self.box_size { size.into() } else { DVec3::ONE }
    }

    /// The value of a grid's empty cells.
    pub(super) fn empty_cell(&self) -> f64 {
        self.empty.unwrap_or(0.0)
    }

    /// The options that are set.
    pub(super) fn given(&self) -> impl Iterator<Item = ReadOption> {
        let options = [
            (ReadOption::Position, self.position.is_some()),
            (ReadOption::BoxSize, self.box_size.is_some()),
            (ReadOption::AxisOrder, self.axis_order.is_some()),
            (ReadOption::RotateZ, self.rotate_z.is_some()),
            (ReadOption::Kind, self.kind.is_some()),
            (ReadOption::VoxelSize, self.voxel_size.is_some()),
            (ReadOption::Empty, self.empty.is_some()),
            (ReadOption::KeepStandIns, self.keep_stand_ins),
            (ReadOption::Copies, self.copies.is_some()),
            (ReadOption::Dip, self.dip.is_some()),
            (ReadOption::Decimal, self.decimal.is_some()),
            (ReadOption::Array, self.array.is_some()),
        ];
        options.into_iter().filter_map(|(option, is_given)| is_given.then_some(option))
    }
}

/// Full edge lengths. As text, `S`, `A,B,C` in numbers, or the names of one or three columns.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BoxSize {
    /// One size for all boxes.
    Fixed([f64; 3]),
    /// The column for each axis, by name or by zero-based number.
    Columns([String; 3]),
}

impl FromStr for BoxSize {
    type Err = ParseOptionError;

    fn from_str(text: &str) -> Result<Self, ParseOptionError> {
        let parts = match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
            [edge] => [edge; 3],
            [x, y, z] => [x, y, z],
            _ => return Err(ParseOptionError::SizeCount),
        };
        match parts.map(|part| part.parse::<f64>().ok()) {
            [Some(x), Some(y), Some(z)] if [x, y, z].iter().all(|edge| edge.is_finite() && *edge >= 0.0) => {
                Ok(Self::Fixed([x, y, z]))
            }
            [None, None, None] if !parts.contains(&"") => Ok(Self::Columns(parts.map(String::from))),
            _ => Err(ParseOptionError::Size),
        }
    }
}

impl fmt::Display for BoxSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed([x, y, z]) => write!(f, "{x},{y},{z}"),
            Self::Columns(names) => f.write_str(&names.join(",")),
        }
    }
}

/// The kinds of layer that a file of boxes or cells can become.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LayerKind {
    /// A box for each item.
    Boxes,
    /// A tree of cells on one grid.
    Voxels,
}

impl FromStr for LayerKind {
    type Err = ParseOptionError;

    fn from_str(text: &str) -> Result<Self, ParseOptionError> {
        match text.to_ascii_lowercase().as_str() {
            "boxes" => Ok(Self::Boxes),
            "voxels" => Ok(Self::Voxels),
            _ => Err(ParseOptionError::LayerKind),
        }
    }
}

/// What comes before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    /// As in `1,234.5`.
    Point,
    /// As in `1.234,5`.
    Comma,
}

impl FromStr for DecimalMark {
    type Err = ParseOptionError;

    fn from_str(text: &str) -> Result<Self, ParseOptionError> {
        match text.to_ascii_lowercase().as_str() {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err(ParseOptionError::DecimalMark),
        }
    }
}

/// How far reading has got. It starts again from zero if the file needs a second pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The bytes read.
    pub done: u64,
    /// The file's length in bytes.
    pub total: u64,
}

/// A function that is told the [`Progress`] often, from any thread.
#[derive(Clone)]
pub struct ProgressCallback(pub(super) Arc<dyn Fn(Progress) + Send + Sync>);

impl ProgressCallback {
    /// Wraps `callback`, which should return quickly.
    pub fn new(callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self(Arc::new(callback))
    }
}

impl PartialEq for ProgressCallback {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for ProgressCallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ProgressCallback")
    }
}
