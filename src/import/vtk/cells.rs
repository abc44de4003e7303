//! The cells of a rectilinear, structured or unstructured grid as boxes. A box's id is its cell's.

use glam::{DVec3, Quat, Vec3};
use rayon::prelude::*;

use super::dataset::{Arrays, Mesh, Numbers, lattice_corners};
use super::fit::Fitted;
use super::ghosts::{self, Ghosts};
use crate::import::columns::{Column, List, MAX_ROWS};
use crate::import::text::{counted, listed, widened};
use crate::import::{Fault, Imported, ReadOptions, Report};
use crate::memory;
use crate::parallel;
use crate::scene::{self, Boxes, PerBox};

/// The types of cell that may be boxes, and which of their points is at each corner.
const PIXEL: (usize, [usize; 8]) = (8, [0, 1, 2, 3, 0, 1, 2, 3]);
const QUAD: (usize, [usize; 8]) = (9, [0, 1, 3, 2, 0, 1, 3, 2]);
const VOXEL: (usize, [usize; 8]) = (11, [0, 1, 2, 3, 4, 5, 6, 7]);
const HEXAHEDRON: (usize, [usize; 8]) = (12, [0, 1, 3, 2, 4, 5, 7, 6]);

/// Turns that differ by less than this are one.
const SAME_TURN: f32 = 1e-6;

impl Mesh {
    /// The numbers of the points at a cell's corners, if it has a type that may be a box.
    fn corners(&self, cell: usize) -> Option<[usize; 8]> {
        if let Self::Unstructured { corners, spans, types, .. } = self {
            let kind = types.index(cell)?;
            let (_, order) = [VOXEL, HEXAHEDRON, PIXEL, QUAD].into_iter().find(|(own, _)| *own == kind)?;
            let point = |index: usize| spans[cell].clone().nth(index).and_then(|index| corners.index(index));
            return Some(order.map(|index| point(index).unwrap_or(usize::MAX)));
        }
        Some(lattice_corners(self.sides()?, cell))
    }

    /// The lowest and the highest corner are all that a rectilinear cell needs.
    fn fit(&self, corners: [usize; 8]) -> Option<Fitted> {
        match self {
            Self::Rectilinear(axes) => {
                let [columns, rows, _] = axes.each_ref().map(Numbers::len);
                let place = |point: usize| {
                    let at = [point % columns, point / columns % rows, point / columns / rows];
                    DVec3::from([0, 1, 2].map(|axis| axes[axis].get(at[axis]).unwrap_or(f64::NAN)))
                };
                let [low, high] = [corners[0], corners[7]].map(place);
                let size = (high - low).abs().as_vec3();
                size.is_finite().then_some(Fitted { center: low.midpoint(high), size, rotation: Quat::IDENTITY })
            }
            Self::Structured { points, .. } | Self::Unstructured { points, .. } => {
                Fitted::new(&corners.map(|point| points.point(point).unwrap_or(DVec3::NAN)), points.precision())
            }
        }
    }

    /// Checks that every cell's points exist.
    fn check(&self, [cells, points]: [usize; 2]) -> Result<(), Fault> {
        let lacks_points =
            |&cell: &usize| self.corners(cell).is_some_and(|all| all.iter().any(|&point| point >= points));
        match self {
            Self::Structured { points: own, .. } if own.len() / 3 != points => {
                Err(Fault::malformed(format!("has a lattice of {points} points, and places for {}", own.len() / 3)))
            }
            Self::Unstructured { types, .. } if types.len() != cells => {
                Err(Fault::malformed(format!("has {cells} cells, and types for {}", types.len())))
            }
            Self::Unstructured { .. } => match parallel::position(cells, |cell| lacks_points(&cell)) {
                Some(cell) => {
                    Err(Fault::damaged(format!("cell {cell} has corners that are not among its {points} points")))
                }
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }
}

/// `counts` are of the cells and of the points.
pub(super) fn into_layer(
    name: String,
    (mesh, counts): (Mesh, [usize; 2]),
    ([on_cells, on_points], ghosts): ([Arrays; 2], Ghosts),
    options: &ReadOptions,
    mut report: Report,
) -> Result<Imported, Fault> {
    let [rows, _] = counts;
    if rows > MAX_ROWS {
        return Err(Fault::too_large(format!("has {rows} cells, and the limit is {MAX_ROWS}")));
    }
    mesh.check(counts)?;
    let is_hidden = |cell: usize| ghosts.hide_cell(cell, || mesh.corners(cell));
    let averaged: usize = on_points.all.iter().map(|array| array.columns.len()).sum();
    memory::check((rows * (size_of::<Fitted>() + averaged * size_of::<f64>())) as u64)?;
    let fit = |cell: usize| {
        let fitted = mesh.corners(cell).filter(|_| !is_hidden(cell)).and_then(|corners| mesh.fit(corners));
        let Fitted { center, size, rotation } = fitted.unwrap_or(Fitted::GAP);
        (center, (size, rotation))
    };
    let (centers, (sizes, rotations)): (Vec<DVec3>, (Vec<Vec3>, Vec<Quat>)) =
        (0..rows).into_par_iter().map(fit).unzip();

    let gaps = || (0..rows).filter(|&cell| centers[cell].is_nan());
    let hidden = gaps().filter(|&cell| is_hidden(cell)).count();
    ghosts::tell(hidden, &mut report);
    let misshapen = gaps().count() - hidden;
    if rows > 0 && misshapen == rows {
        let fault = Fault::unsupported(format!("has no box among its {}", counted(rows as u64, "cell", "cells")));
        return Err(fault.help("resample it to an image, or save its surface as PLY, STL or OBJ"));
    }
    if let Some(first) = gaps().find(|&cell| !is_hidden(cell)) {
        let cells = counted(misshapen as u64, "cell that is no box is", "cells that are no boxes are");
        report.warn(format!("{cells} left out, the first of them cell {first}"));
    }

    let sizes = shared(sizes, &centers, |a, b| a == b);
    if let PerBox::Shared(size) = sizes {
        report.box_size = Some(size.to_array().map(widened));
    }
    let rotations = shared(rotations, &centers, |a, b| a.abs_diff_eq(b, SAME_TURN));
    let boxes = Boxes { sizes, rotations, ..Boxes::new(centers) }.with_gaps();
    let mut columns: Vec<Column> = on_cells.all.into_iter().flat_map(|array| array.columns).collect();
    columns.extend(average(&mesh, rows, &on_points, &mut report));
    List { columns, rows, has_names: true, ..List::default() }.into_layer_of(boxes, name, options, report)
}

/// One of `values`, if those of all cells that are no gaps are the same.
fn shared<T: Copy + Send + Sync>(values: Vec<T>, centers: &[DVec3], is_same: fn(T, T) -> bool) -> PerBox<T> {
    let drawn = || values.iter().zip(centers).filter(|(_, center)| !center.is_nan()).map(|(value, _)| *value);
    let first = drawn().next();
    match first {
        Some(first) if drawn().all(|value| is_same(first, value)) => PerBox::Shared(first),
        _ => PerBox::Each(values),
    }
}

/// For each number on the points, its mean over each cell's corners.
fn average(mesh: &Mesh, cells: usize, on_points: &Arrays, report: &mut Report) -> Vec<Column> {
    let (numbers, texts): (Vec<_>, Vec<_>) =
        on_points.all.iter().partition(|array| array.columns[0].numbers().is_some());
    for (arrays, fate) in [(&numbers, "are averaged over each cell's corners"), (&texts, "are left out")] {
        if !arrays.is_empty() {
            report.warn(format!("these values on points {fate}: {}", listed(arrays.iter().map(|array| &array.name))));
        }
    }
    let averaged = |column: &Column| {
        let values = column.numbers()?.values();
        let value = |point: usize| values.get(point).unwrap_or(f64::NAN);
        let mean =
            |cell: usize| mesh.corners(cell).map_or(f64::NAN, |corners| corners.map(value).iter().sum::<f64>() / 8.0);

        let means: scene::Column = match values.scalar() {
            scene::Scalar::F32 => parallel::collect(cells, |cell| mean(cell) as f32).into(),
            _ => parallel::collect(cells, mean).into(),
        };
        Some(Column { white: column.white, ..Column::of_numbers(&column.name, means) })
    };
    numbers.iter().flat_map(|array| &array.columns).filter_map(averaged).collect()
}
