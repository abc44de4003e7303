//! VTK's grids, legacy and XML. An image becomes voxels, and the cells of any other grid boxes.
//!
//! The crate `vtkio` holds an origin in single precision, too coarse for map coordinates, and ignores `Direction`.

mod blocks;
mod cells;
mod dataset;
mod fit;
mod ghosts;
mod image;
mod legacy;
mod points;
mod xml;

use super::start::Start;
use super::text::listed;
use super::{Fault, Format, Imported, ReadOptions, Report, Source};
use dataset::{Dataset, Geometry};
use ghosts::Ghosts;
use points::Points;

pub(super) fn is_xml(file: &Start) -> bool {
    file.is_markup() && file.holds("<VTKFile")
}

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let bytes = source.bytes(0, source.len)?;
    let is_legacy = bytes.iter().find(|byte| b"#<".contains(byte)) == Some(&b'#');
    let Dataset { geometry, on_cells, on_points, mut left_out } =
        if is_legacy { legacy::read(&bytes)? } else { xml::read(&bytes)? };
    drop(bytes);
    let counts = geometry.counts()?;
    on_cells.check(counts[0], "cells")?;
    on_points.check(counts[1], "points")?;
    let mut report = Report::new(Format::Vtk);
    // PyVista keeps notes for itself in arrays.
    left_out.retain(|name| !name.starts_with("_PYVISTA"));
    if !left_out.is_empty() {
        report.warn(format!("these arrays can be no attributes: {}", listed(left_out)));
    }
    let mut arrays = [on_cells, on_points];
    let ghosts = Ghosts::take(&mut arrays);
    let values = (arrays, ghosts);
    match geometry {
        Geometry::Image { sides, affine } => image::into_layer(source.name(), (sides, affine), values, options, report),
        Geometry::Mesh(mesh) => match Points::of(&mesh) {
            Some(points) => points.into_layer(source.name(), values, options, report),
            None => cells::into_layer(source.name(), (mesh, counts), values, options, report),
        },
    }
}
