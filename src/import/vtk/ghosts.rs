//! The flags with which VTK blanks cells and points.

use super::dataset::Arrays;
use crate::import::Report;
use crate::import::text::counted;
use crate::scene::Column;

const NAME: &str = "vtkGhostType";
/// The flags of a cell that is a copy of another or is hidden, and that of a hidden point.
const GHOST_CELL: u8 = 1 | 32;
const GHOST_POINT: u8 = 2;

pub(super) struct Ghosts {
    on_cells: Option<Column>,
    on_points: Option<Column>,
}

impl Ghosts {
    /// Takes them from among the arrays on the cells and those on the points.
    pub fn take(arrays: &mut [Arrays; 2]) -> Self {
        let [on_cells, on_points] =
            arrays.each_mut().map(|all| all.take(NAME).map(|flags| flags.components().remove(0)));
        Self { on_cells, on_points }
    }

    pub fn are_present(&self) -> bool {
        self.on_cells.is_some() || self.on_points.is_some()
    }

    pub fn hide_point(&self, point: usize) -> bool {
        has(self.on_points.as_ref(), point, GHOST_POINT)
    }

    /// A cell is hidden with any of its `corners`.
    pub fn hide_cell(&self, cell: usize, corners: impl Fn() -> Option<[usize; 8]>) -> bool {
        has(self.on_cells.as_ref(), cell, GHOST_CELL)
            || (self.on_points.is_some() && corners().into_iter().flatten().any(|point| self.hide_point(point)))
    }
}

fn has(flags: Option<&Column>, index: usize, bits: u8) -> bool {
    flags.and_then(|flags| flags.get(index)).is_some_and(|flags| flags as u8 & bits != 0)
}

/// Says how many cells were `hidden`, if any were.
pub(super) fn tell(hidden: usize, report: &mut Report) {
    if hidden > 0 {
        report.step(format!("without {}", counted(hidden as u64, "blanked cell", "blanked cells")));
    }
}
