//! Where each cell of a grid lies among its values.

use glam::IVec3;

use crate::import::Fault;
use crate::scene::{CellBox, Column, Voxels};

/// The shape of a grid, and where each cell lies among its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridLayout {
    /// The cells along X, Y and Z.
    pub shape: [usize; 3],
    /// The values in each cell.
    pub channels: usize,
    /// The entries from a cell to the next along X, Y and Z, and from a channel to the next.
    pub strides: [usize; 4],
}

impl GridLayout {
    /// The channels run fastest, then Z, Y and X, as in a NumPy array indexed `[x, y, z, channel]`.
    pub fn c_order(shape: [usize; 3], channels: usize) -> Self {
        let row = shape[2].saturating_mul(channels);
        Self { shape, channels, strides: [shape[1].saturating_mul(row), row, channels, 1] }
    }

    /// X runs fastest, then Y, Z and the channels.
    pub fn fortran_order(shape: [usize; 3], channels: usize) -> Self {
        let plane = shape[0].saturating_mul(shape[1]);
        Self { shape, channels, strides: [1, shape[0], plane, plane.saturating_mul(shape[2])] }
    }

    /// The same values, with these of its axes for X, Y and Z.
    ///
    /// # Panics
    /// If an axis is not 0, 1 or 2.
    #[must_use]
    pub fn with_axes(self, axes: [usize; 3]) -> Self {
        let [x, y, z] = axes.map(|axis| self.strides[axis]);
        Self { shape: axes.map(|axis| self.shape[axis]), strides: [x, y, z, self.strides[3]], ..self }
    }

    /// The entries from the first to just past the last.
    pub(in crate::import) fn span(&self) -> usize {
        let [x, y, z] = self.shape;
        let reach = |(side, stride): (usize, usize)| Some(side.checked_sub(1)?.saturating_mul(stride));
        let mut reaches = [x, y, z, self.channels].into_iter().zip(self.strides).map(reach);
        reaches.try_fold(1_usize, |span, reach| Some(span.saturating_add(reach?))).unwrap_or(0)
    }

    /// The strides of X, Y and Z.
    pub(in crate::import) fn cell_strides(&self) -> [usize; 3] {
        [0, 1, 2].map(|axis| self.strides[axis])
    }

    /// A view of each channel, from its first entry on.
    pub(in crate::import) fn channels_of(&self, values: &Column) -> Vec<Column> {
        (0..self.channels).map(|channel| values.starting_at(channel.saturating_mul(self.strides[3]))).collect()
    }
}

/// The cells of a grid, if a layer can hold them.
pub(in crate::import) fn cells_of(shape: [usize; 3]) -> Result<CellBox, Fault> {
    if shape.iter().any(|&side| side > Voxels::MAX_SIDE as usize) {
        return Err(Fault::too_large(format!(
            "is {} cells, and the limit is {} a side",
            spelt(shape),
            Voxels::MAX_SIDE
        )));
    }
    Ok(CellBox::new(IVec3::ZERO, shape.map(|side| side as i32)))
}

/// A shape as people write it.
pub(super) fn spelt(shape: [usize; 3]) -> String {
    shape.map(|side| side.to_string()).join(" × ")
}
