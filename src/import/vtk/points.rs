//! An unstructured grid whose cells are only vertices, as a list of points. A point's id is its number.

use super::dataset::{Arrays, Mesh, Numbers};
use super::ghosts::{self, Ghosts};
use crate::import::columns::{self, Column, List};
use crate::import::text::listed;
use crate::import::{Fault, Imported, ReadOptions, Report};
use crate::memory;
use crate::parallel;

/// The types of cell that are one point and several.
const VERTICES: [Option<usize>; 2] = [Some(1), Some(2)];

pub(super) struct Points<'a> {
    places: &'a Numbers,
    /// Whether each is the cell of its own number.
    are_cells: bool,
}

impl<'a> Points<'a> {
    /// The points of a mesh in which nothing joins them.
    pub fn of(mesh: &'a Mesh) -> Option<Self> {
        let Mesh::Unstructured { points, corners, spans, types } = mesh else { return None };
        let is_own = |cell: usize| spans[cell].len() == 1 && corners.index(spans[cell].start) == Some(cell);
        (points.len() >= 3 && parallel::all(spans.len(), |cell| VERTICES.contains(&types.index(cell)))).then(|| Self {
            places: points,
            are_cells: spans.len() == points.len() / 3 && parallel::all(spans.len(), is_own),
        })
    }

    pub fn into_layer(
        self,
        name: String,
        ([mut on_cells, on_points], ghosts): ([Arrays; 2], Ghosts),
        options: &ReadOptions,
        mut report: Report,
    ) -> Result<Imported, Fault> {
        let rows = self.places.len() / 3;
        memory::check((rows * (3 * size_of::<f64>() + size_of::<usize>())) as u64)?;
        if !self.are_cells && !on_cells.all.is_empty() {
            let names = listed(on_cells.all.drain(..).map(|array| array.name));
            report.warn(format!("these values on cells are left out: {names}"));
        }
        let is_hidden = |row: usize| ghosts.hide_point(row) || (self.are_cells && ghosts.hide_cell(row, || None));
        let left_out = parallel::filter(rows, is_hidden);
        ghosts::tell(left_out.len(), &mut report);
        let axes = ["x", "y", "z"].into_iter().enumerate().map(|(axis, name)| {
            let place = |row: usize| self.places.get(3 * row + axis).unwrap_or(f64::NAN);
            Column::of_numbers(name, columns::Numbers::from_fn(rows, place))
        });
        let values = on_points.all.into_iter().chain(on_cells.all).flat_map(|array| array.columns);
        let columns = axes.chain(values).collect();
        let list = List { columns, rows, has_names: true, left_out, position: Some([0, 1, 2]), ..List::default() };
        list.into_layer(name, options, report)
    }
}
