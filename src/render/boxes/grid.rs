//! Telling whether a page's boxes are the cells of a grid.

use glam::{DVec3, Quat, UVec3, Vec3};

use super::codes::Marks;
use crate::scene::{Boxes, PerBox};

/// Shaders find a box's cell in single precision.
const MAX_SIDE: f64 = 65_536.0;
/// Among more cells than this for each box, few boxes are buried.
const CELLS_PER_BOX: u64 = 16;
/// How far a centre may be from its cell's, and how wide a crack between two boxes may be, in cells.
const DRIFT: f64 = 0.1;
const CRACK: f64 = 1e-3;
/// A ray that passes a box's 26 neighbours crosses the planes between them at most six times. So on some axis it takes a
/// sixth of a cell to cross a crack. This leaves room for rounding.
const CRACK_CROSSINGS: f64 = 16.0;

/// Cells of the size of a page's boxes, such that each box fills one.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    /// The lowest centre, from the page's origin.
    pub start: Vec3,
    /// The number of cells, with an empty one at each end.
    pub size: UVec3,
    /// `boxes/work.hlsli` describes these.
    pub crack_slopes: Vec3,
}

impl Grid {
    /// The size of `boxes`, if they are alike and the least `gaps` between their centres suggest that they touch.
    pub fn cell_of(boxes: &Boxes, gaps: DVec3) -> Option<DVec3> {
        let (PerBox::Shared(size), PerBox::Shared(rotation)) = (&boxes.sizes, &boxes.rotations) else { return None };
        let size = size.as_dvec3();
        (*rotation == Quat::IDENTITY && (gaps / size).abs_diff_eq(DVec3::ONE, DRIFT)).then_some(size)
    }

    /// The grid of `count` boxes that have these `marks`, and the size `cell`.
    pub fn new(marks: &Marks, cell: DVec3, count: usize) -> Option<Self> {
        let axes = [0, 1, 2].map(|axis| measure(&marks.along(axis), cell[axis]));
        let [x, y, z] = [axes[0]?, axes[1]?, axes[2]?];
        let [start, cells, cracks] = [0, 1, 2].map(|figure| DVec3::new(x[figure], y[figure], z[figure]));
        let size = cells.as_uvec3() + 2;
        let can_bury =
            cells.min_element() >= 3.0 && size.as_u64vec3().element_product() <= CELLS_PER_BOX * count as u64;
        let crack_slopes = (cracks * CRACK_CROSSINGS / cell.min_element()).as_vec3();
        can_bury.then_some(Self { start: start.as_vec3(), size, crack_slopes })
    }
}

/// The first of some rising coordinates, the cells of this `width` that they span, and the widest crack between two.
/// Each is a rounded part and the rest.
fn measure(coordinates: &[[f64; 2]], width: f64) -> Option<[f64; 3]> {
    let start = coordinates.first()?[0];
    let mut last = 0.0;
    let mut crack = 0.0_f64;
    for (&[high_before, low_before], &[high, low]) in coordinates.iter().zip(&coordinates[1..]) {
        let place = (high - start) / width;
        let cell = place.round();
        if (place - cell).abs() > DRIFT || cell <= last {
            return None;
        }
        if cell == last + 1.0 {
            crack = crack.max((high - high_before) + (low - low_before) - width);
        }
        last = cell;
    }
    (last < MAX_SIDE && crack <= CRACK * width).then_some([start, last + 1.0, crack])
}
