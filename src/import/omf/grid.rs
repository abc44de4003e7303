//! The grids of block models and of surfaces.

use glam::{DMat3, DVec3};

use crate::import::Fault;
use crate::import::columns::MAX_ROWS;
use crate::memory;
use crate::parallel;

/// The most cells along one axis.
const MAX_CELLS: u64 = 1 << 24;
/// How far axes may be from square, as a cosine. Programs write them with a few digits.
const SKEW: f64 = 1e-3;

/// The cells along one axis.
#[derive(Debug)]
pub(super) struct Axis {
    count: usize,
    /// Where each starts and its width. If all have one width, only the first is listed.
    cells: Vec<[f64; 2]>,
}

impl Axis {
    pub fn regular(width: f64, count: u64) -> Result<Self, Fault> {
        Self::of(&[width], count)
    }

    pub fn new(widths: &[f64]) -> Result<Self, Fault> {
        let is_regular = widths.iter().all(|width| *width == widths[0]);
        Self::of(if is_regular { &widths[..widths.len().min(1)] } else { widths }, widths.len() as u64)
    }

    fn of(widths: &[f64], count: u64) -> Result<Self, Fault> {
        if count > MAX_CELLS {
            return Err(Fault::too_large(format!("has {count} cells along one axis, and the limit is {MAX_CELLS}")));
        }
        if let Some(width) = widths.iter().find(|width| !(0.0..=f32::MAX.into()).contains(*width)) {
            return Err(Fault::malformed(format!("has cells whose width is {width}")));
        }
        let mut end = 0.0;
        let cell = |&width: &f64| {
            let start = end;
            end += width;
            [start, width]
        };
        Ok(Self { count: count as usize, cells: widths.iter().map(cell).collect() })
    }

    pub fn len(&self) -> usize {
        self.count
    }

    /// Where a cell starts, and its width.
    pub fn cell(&self, number: usize) -> [f64; 2] {
        self.shared_width().map_or_else(|| self.cells[number], |width| [number as f64 * width, width])
    }

    /// Where a cell starts, or where the last one ends.
    fn edge(&self, number: usize) -> f64 {
        number.checked_sub(1).map_or(0.0, |before| self.cell(before).iter().sum())
    }

    /// The width of every cell, if they have one.
    pub fn shared_width(&self) -> Option<f64> {
        if let [[_, width]] = self.cells[..] { Some(width) } else { None }
    }
}

/// The number of cells of a grid.
pub(super) fn count_cells(axes: &[Axis]) -> Result<usize, Fault> {
    let count = axes.iter().map(Axis::len).fold(1, usize::saturating_mul);
    match count <= MAX_ROWS {
        true => Ok(count),
        false => Err(Fault::too_large(format!("has more than {MAX_ROWS} cells, which is the limit"))),
    }
}

/// The directions of U, V and W, each of unit length.
pub(super) fn directions(axes: [DVec3; 3]) -> Result<DMat3, Fault> {
    let [u, v, w] = axes.map(DVec3::normalize_or_zero);
    match u.cross(v).dot(w).abs() > 0.5 && [u.dot(v), v.dot(w), w.dot(u)].iter().all(|cosine| cosine.abs() <= SKEW) {
        true => Ok(DMat3::from_cols(u, v, w)),
        false => Err(Fault::malformed("has axes that are not at right angles")),
    }
}

/// A height for each corner of a grid's cells. Corners and cells are counted along U first.
#[derive(Debug)]
pub(super) struct Sheet {
    pub origin: DVec3,
    pub directions: [DVec3; 2],
    pub axes: [Axis; 2],
    pub heights: Option<Vec<f64>>,
}

impl Sheet {
    /// The corners, and two triangles for each cell.
    pub fn triangles(&self) -> Result<(Vec<DVec3>, Vec<[u32; 3]>), Fault> {
        let [along, across] = &self.axes;
        let cells = count_cells(&self.axes)?;
        let row = along.len() + 1;
        let corners = row * (across.len() + 1);
        if let Some(heights) = self.heights.as_ref().filter(|heights| heights.len() != corners) {
            return Err(Fault::malformed(format!("has {} heights for {corners} corners", heights.len())));
        }
        memory::check((corners * size_of::<(DVec3, [[u32; 3]; 2])>()) as u64)?;
        let [u, v] = self.directions;
        let directions = directions([u, v, u.cross(v)])?;
        let corner = |number: usize| {
            let height = self.heights.as_ref().map_or(0.0, |heights| heights[number]);
            self.origin + directions * DVec3::new(along.edge(number % row), across.edge(number / row), height)
        };
        let cell = |number: usize| {
            let first = number / along.len() * row + number % along.len();
            [[first, first + 1, first + row + 1], [first, first + row + 1, first + row]]
                .map(|own| own.map(|at| at as u32))
        };
        let triangles: Vec<[[u32; 3]; 2]> = parallel::collect(cells, cell);
        Ok((parallel::collect(corners, corner), triangles.into_flattened()))
    }
}
