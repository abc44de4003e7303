//! From vertices, and what joins them, to layers. Every reader of surfaces and lines comes this way.

mod lines;
mod paint;
mod points;
mod polygons;
mod surface;

pub(super) use lines::{Lines, segments};
pub(super) use paint::{Paint, show};
pub(super) use points::{markers, points, wants_points};
pub(super) use polygons::Polygons;
pub use surface::surface;
pub(super) use surface::{Drape, Surface};

use super::{Fault, Imported, Report};

/// The most layers that one file gives.
const MAX_LAYERS: usize = 4096;

pub(super) fn check_layers(count: usize) -> Result<(), Fault> {
    match count <= MAX_LAYERS {
        true => Ok(()),
        false => Err(Fault::too_large(format!("has more than {MAX_LAYERS} layers, which is the limit"))
            .help("export it in several parts")),
    }
}

/// A place in a list, from a file. One that is negative or not a number becomes one that no list has.
pub(super) fn vertex_number(value: f64) -> u32 {
    if value >= 0.0 { value as u32 } else { u32::MAX }
}

/// The layers of a file whose `report` tells what was left out of it.
pub(super) fn joined(report: Report, parts: Vec<Imported>) -> Result<Imported, Fault> {
    check_layers(parts.len())?;
    if parts.is_empty() {
        let fault = Fault::unsupported("holds nothing that can be drawn");
        return Err(report.warnings.into_iter().take(1).fold(fault, Fault::help));
    }
    Ok(Imported::joined(report, parts))
}
