//! From a dense grid of values to a layer. Arrays, scans and images all come this way.

mod cloud;
mod dense;
mod labels;
mod layer;
mod layout;
mod placement;
mod scaling;
mod stored;

use glam::DAffine3;

pub use layout::GridLayout;

pub(super) use dense::{Dense, Keep, MAX_CHANNELS, Slab, Slabs};
pub(super) use layer::{Description, Values};
pub(super) use layout::cells_of;
pub(super) use placement::centered;
pub(super) use scaling::Scaling;
pub(super) use stored::{Stored, count_of};

use super::{Fault, Format, Imported, ReadOptions, Report};
use crate::memory;
use crate::scene::{Attribute, Column};

/// A dense array in memory, for [`read_grid`](super::read_grid).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Grid {
    /// The values of all cells and channels.
    pub values: Column,
    /// Where each lies among them.
    pub layout: GridLayout,
    /// Whether the values tell only which cells are filled, and so are no attribute.
    pub is_mask: bool,
    /// Further arrays of the same shape. The first channel of each is an attribute of the filled cells.
    pub attributes: Vec<(Attribute, GridLayout)>,
    /// Cell `(i, j, k)` fills what this makes of `[i, i+1) × [j, j+1) × [k, k+1)`. It may mirror, turn and shear.
    pub affine: DAffine3,
}

impl Grid {
    /// Unit cells from the origin.
    pub fn new(values: impl Into<Column>, layout: GridLayout) -> Self {
        Self { values: values.into(), layout, is_mask: false, attributes: Vec::new(), affine: DAffine3::IDENTITY }
    }

    pub(super) fn read(&self, name: String, options: &ReadOptions) -> Result<Imported, Fault> {
        let GridLayout { shape, channels, .. } = self.layout;
        if !(1..=MAX_CHANNELS).contains(&channels) {
            return Err(Fault::unsupported(format!(
                "has {channels} values in each cell, and may have 1 to {MAX_CHANNELS}"
            )));
        }
        let check = |values: &Column, layout: &GridLayout| match layout.span() {
            _ if layout.shape != shape || layout.channels == 0 => {
                Err(Fault::malformed("has arrays of different shapes"))
            }
            span if span > values.len() => {
                Err(Fault::malformed(format!("has {} values, and its layout needs {span}", values.len())))
            }
            _ => Ok(()),
        };
        check(&self.values, &self.layout)?;
        // A stride of zero makes any number of cells of one value, and each takes memory.
        let count = count_of(shape)?;
        if self.layout.span() < count {
            memory::check(count as u64)?;
        }
        let keep = Keep { empty: options.empty_cell(), values: !self.is_mask || channels > 1 };
        let mut dense = Dense::of(shape, &self.layout.channels_of(&self.values), self.layout.cell_strides(), keep)?;
        for (attribute, layout) in &self.attributes {
            check(&attribute.values, layout)?;
            dense.attach(&attribute.name, &attribute.values, layout.cell_strides())?;
        }
        dense.into_layer(name, &Description::new(Values::Any, self.affine), options, Report::new(Format::Npy))
    }
}
