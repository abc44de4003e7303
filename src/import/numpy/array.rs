//! One array, wherever it is stored, on its way to a layer.

use std::io::Read;

use bytes::Bytes;
use glam::DAffine3;

use super::header::Header;
use super::shape::{Form, Grid};
use crate::import::columns::{Column, List, unnamed};
use crate::import::grid::{Dense, Description, GridLayout, Keep, Values};
use crate::import::records::{self, Field};
use crate::import::source::{Source, read_exactly};
use crate::import::{Fault, Imported, ReadOptions, Report};

/// Where an array's data is.
pub(super) enum Input<'a> {
    /// After its header.
    File(&'a Source),
    /// Next in an archive's member.
    Member(&'a mut dyn Read),
}

pub(super) fn into_layer(
    name: String,
    header: &Header,
    input: Input,
    options: &ReadOptions,
    mut report: Report,
) -> Result<Imported, Fault> {
    let form = Form::of(header, options).ok_or_else(|| {
        Fault::unsupported(format!("has the shape {}, which is no grid and no list", header.spelt_shape()))
            .help("save a grid (X × Y, X × Y × Z, or that with up to 4 channels last) or a list (N × 3, or wider)")
    })?;
    let data = match (input, form) {
        (Input::Member(reader), Form::Grid(grid)) => {
            let description = Description::new(Values::Any, DAffine3::IDENTITY);
            return read_grid(header, reader, grid, options)?.into_layer(name, &description, options, report);
        }
        (Input::File(source), Form::Grid(_)) => {
            let mut reader = source.open_at(header.length)?;
            return into_layer(name, header, Input::Member(&mut reader), options, report);
        }
        (Input::Member(reader), _) => read_exactly(reader, header.data_bytes())?,
        (Input::File(source), _) => source.bytes(header.length, header.data_bytes())?,
    };
    let list = if let Form::Points { count, width, is_transposed } = form {
        report.step(format!(
            "{} values{}",
            header.spelt_shape(),
            if is_transposed { ", a point in each column" } else { "" }
        ));
        let names = (0..width).map(unnamed).collect();
        let columns = plain_columns(header, &data, count, names, header.is_fortran == is_transposed)?;
        List { columns, rows: count, ..List::default() }
    } else {
        report.step(format!("{} records", header.spelt_shape()));
        let columns = records::columns(&header.fields, &data, header.item_bytes, header.items)?;
        List { columns, rows: header.items, has_names: true, ..List::default() }
    };
    list.into_layer(name, options, report)
}

pub(super) fn layout_of(header: &Header, Grid { sides, channels }: Grid) -> GridLayout {
    if header.is_fortran { GridLayout::fortran_order(sides, channels) } else { GridLayout::c_order(sides, channels) }
}

/// The filled cells of a `grid` whose data comes next in `reader`.
pub(super) fn read_grid(
    header: &Header,
    reader: &mut dyn Read,
    grid: Grid,
    options: &ReadOptions,
) -> Result<Dense, Fault> {
    if header.fields[0].scalar.is_text() {
        return Err(Fault::unsupported("is a grid of text").help("save a number for each cell"));
    }
    let keep = Keep { empty: options.empty_cell(), values: !header.is_bool || grid.channels > 1 };
    Dense::stream(reader, &header.fields[0], layout_of(header, grid), keep)
}

/// A column of `rows` values for each of `names`. They are `interleaved`, or else follow each other whole.
pub(super) fn plain_columns(
    header: &Header,
    data: &Bytes,
    rows: usize,
    names: Vec<String>,
    interleaved: bool,
) -> Result<Vec<Column>, Fault> {
    let stride = header.item_bytes * if interleaved { names.len() } else { 1 };
    let spacing = header.item_bytes * if interleaved { 1 } else { rows };
    let field = |(index, name): (usize, String)| Field { name, offset: index * spacing, ..header.fields[0].clone() };
    records::columns(&names.into_iter().enumerate().map(field).collect::<Vec<_>>(), data, stride, rows)
}
