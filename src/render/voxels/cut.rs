//! A layer's cuts, as its cells see them.

use glam::{DAffine3, DVec3};

use crate::render::cuts::{Cuts, plane_count};
use crate::render::projection::Projection;
use crate::scene::{CellBox, Kept};

/// A plane this near a face of the cells, as a share of one, is on it.
const ON_FACE: f64 = 2.5e-7;

/// What tracing needs to know of the cuts.
pub(super) struct CellCuts {
    pub cuts: Cuts,
    pub planes: u32,
    /// The cells that the planes along the grid leave. Whole numbers so decide the side of a plane that is on a face.
    pub cells: CellBox,
    /// The bit of the axis across which a section with no thickness lies, if it is along the grid.
    pub flat_axis: u32,
}

impl CellCuts {
    /// `cells` holds all that might be shown without the cuts. `transform` is the layer's.
    pub fn new(kept: &Kept, view: &Projection, transform: &DAffine3, to_world: &DAffine3, mut cells: CellBox) -> Self {
        let mut flat_axis = 0;
        for (number, plane) in kept.planes().iter().enumerate() {
            let gradient = to_world.matrix3.transpose() * plane.normal;
            let axis = gradient.abs().max_position();
            if gradient.abs().cmpgt(DVec3::splat(1e-12 * gradient[axis].abs())).bitmask() != 1 << axis {
                continue;
            }
            let at = plane.normal.dot(plane.point - to_world.translation) / gradient[axis];
            let is_flat_back = kept.is_flat() && number == 1;
            let reach = if is_flat_back { ON_FACE } else { -ON_FACE };
            if gradient[axis] > 0.0 {
                cells.max[axis] = cells.max[axis].min((at + reach).ceil() as i32).max(cells.min[axis]);
            } else {
                cells.min[axis] = cells.min[axis].max((at - reach).floor() as i32).min(cells.max[axis]);
            }
            flat_axis |= u32::from(is_flat_back) << axis;
        }
        Self { cuts: Cuts::new(kept, view, transform), planes: plane_count(kept), cells, flat_axis }
    }
}
