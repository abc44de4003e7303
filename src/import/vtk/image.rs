//! Image data, which is a volume like any other.

use glam::{DAffine3, DVec3, IVec3};

use super::dataset::{Array, Arrays, cell_sides, lattice_corners};
use super::ghosts::{self, Ghosts};
use crate::import::columns::{Column, List};
use crate::import::grid::{Dense, Description, GridLayout, Keep, MAX_CHANNELS, Values, centered};
use crate::import::text::listed;
use crate::import::{Fault, Imported, ReadOptions, Report, Series};

/// The chosen arrays say which cells are filled, and those beside them are attributes. A point is a cell's centre.
pub(super) fn into_layer(
    name: String,
    (sides, affine): ([usize; 3], DAffine3),
    (groups, ghosts): ([Arrays; 2], Ghosts),
    options: &ReadOptions,
    mut report: Report,
) -> Result<Imported, Fault> {
    let mut arrays: Vec<(Array, bool)> = Vec::new();
    for (Arrays { mut all, scalars }, is_on_cells) in groups.into_iter().zip([true, false]) {
        all.sort_by_key(|array| scalars.as_ref() != Some(&array.name));
        arrays.extend(all.into_iter().map(|array| (array, is_on_cells)));
    }
    if arrays.is_empty() {
        return Err(
            Fault::unsupported("is an image with no values").help("save it with an array on its cells or its points")
        );
    }
    let mut series = Series::choose(arrays.len(), 1, |index| Some(arrays[index].0.name.clone()), options)?;
    // In a block model, a zero in one array leaves the block its other values.
    if options.array.is_none() && matches!(&arrays[..], [(first, true), (_, true), ..] if !first.is_color) {
        series.channel = None;
    }
    let (first, is_on_cells) = &arrays[series.chosen().start];
    let is_on_cells = *is_on_cells;
    let mut main = Vec::new();
    let mut others = Vec::new();
    let mut left_out = Vec::new();
    let mut room = MAX_CHANNELS - first.columns.len();
    for (index, (array, own)) in arrays.into_iter().enumerate() {
        if index == series.chosen().start {
            main.push(array);
        } else if own == is_on_cells && array.columns.len() <= room {
            room -= array.columns.len();
            if series.chosen().contains(&index) { &mut main } else { &mut others }.push(array);
        } else {
            left_out.push(array.name);
        }
    }

    // A lone array's stand-ins are found as those of any grid are.
    let is_scan = !is_on_cells && matches!(&main[..], [only] if only.columns.len() == 1);
    if main.iter().chain(&others).map(|array| array.columns.len()).sum::<usize>() > 1 {
        let measured = main.iter_mut().filter(|_| !is_scan).chain(&mut others).filter(|array| !array.is_color);
        mark_stand_ins(measured.flat_map(|array| &mut array.columns).collect(), options, &mut report);
    }

    let shape = if is_on_cells { cell_sides(sides) } else { sides };
    let strides = GridLayout::fortran_order(shape, 1).cell_strides();
    let channels: Vec<_> = main.iter().flat_map(Array::components).collect();
    let mut dense = Dense::of(shape, &channels, strides, Keep::all_but(options.empty_cell()))?;
    for array in others {
        for (column, values) in array.columns.iter().zip(array.components()) {
            dense.attach(&column.name, &values, strides)?;
        }
    }

    if ghosts.are_present() {
        let is_hidden = |cell: IVec3| match cell.as_usizevec3().dot(strides.into()) {
            cell if is_on_cells => ghosts.hide_cell(cell, || Some(lattice_corners(sides, cell))),
            point => ghosts.hide_point(point),
        };
        ghosts::tell(dense.blank(is_hidden)?, &mut report);
    }
    if !left_out.is_empty() {
        report.warn(format!("these arrays are not shown: {}", listed(left_out)));
    }
    report.step(if is_on_cells { "values on cells" } else { "values on points, each taken for a cell's centre" });
    let values = match &main[..] {
        [only] if only.is_color => Values::Colors,
        _ if is_scan => Values::Scan,
        _ => Values::Numbers,
    };
    let center = DVec3::from(sides.map(|side| if is_on_cells && side > 1 { 0.5 } else { 0.0 }));
    let affine = centered([0, 1, 2].map(|axis| affine.matrix3.col(axis)), affine.transform_point3(center));
    let names = main.iter().flat_map(|array| &array.columns).map(|column| column.name.clone()).collect();
    report.choose(series);
    dense.into_layer(name, &Description { names, ..Description::new(values, affine) }, options, report)
}

/// Makes the stand-ins of each of `columns` missing, as in a table.
fn mark_stand_ins(columns: Vec<&mut Column>, options: &ReadOptions, report: &mut Report) {
    let mut list = List { columns: columns.iter().map(|column| Column::clone(column)).collect(), ..List::default() };
    list.mark_missing(|_| true, |_| true, &ReadOptions { empty: None, ..options.clone() }, report);
    columns.into_iter().zip(list.columns).for_each(|(column, marked)| *column = marked);
}
