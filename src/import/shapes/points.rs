//! Vertices that nothing joins.

use glam::{DVec3, Vec3};

use super::paint::Paint;
use crate::import::columns::{Column, List};
use crate::import::text::{figure, rounded};
use crate::import::{Fault, Imported, ReadOptions, Report};
use crate::scene::{Centers, Content, PerBox};

/// Whether the options ask for a surface's vertices, or make sense only for those.
pub(in crate::import) fn wants_points(options: &ReadOptions) -> bool {
    options.kind.is_some() || options.voxel_size.is_some() || options.box_size.is_some() || options.position.is_some()
}

/// The same as [`points`], for those that mark places among other layers, which they must not hide.
pub(in crate::import) fn markers(
    name: String,
    vertices: Vec<DVec3>,
    columns: Vec<Column>,
    paint: Paint,
    options: &ReadOptions,
    report: Report,
) -> Result<Imported, Fault> {
    /// A marker is at least so many times narrower than all of them are.
    const SMALLNESS: f64 = 60.0;
    let mut imported = points(name, vertices, columns, paint, options, report)?;
    if let (Content::Boxes(boxes), Some([spacing, ..])) = (&mut imported.layers[0].content, imported.report.box_size) {
        let most = rounded(boxes.centers.bounds().size().length() / SMALLNESS, 2);
        if most > 0.0 && most < spacing {
            boxes.sizes = PerBox::Shared(Vec3::splat(most as f32));
            imported.report.box_size = Some([most; 3]);
            imported.report.step(format!("drawn at size {}", figure(most)));
        }
    }
    Ok(imported)
}

/// A cube for each of `vertices`, which have a value in each of `columns`.
pub(in crate::import) fn points(
    name: String,
    vertices: Vec<DVec3>,
    columns: Vec<Column>,
    paint: Paint,
    options: &ReadOptions,
    report: Report,
) -> Result<Imported, Fault> {
    let rows = vertices.len();
    let centers = Centers::from(vertices);
    let axes =
        ["x", "y", "z"].into_iter().zip(centers.axes()).map(|(name, axis)| Column::of_numbers(name, axis.clone()));
    let columns = axes.chain(columns).collect();
    let list = List { columns, rows, has_names: true, is_scan: true, position: Some([0, 1, 2]), ..List::default() };
    let mut imported = list.into_layer(name, options, report)?;
    let layer = &mut imported.layers[0];
    match (&mut layer.content, paint.simplified()) {
        (Content::Boxes(boxes), Paint::Vertices(colors) | Paint::Items(colors)) => {
            boxes.colors = PerBox::Each(colors);
            layer.look.color = None;
            imported.report.steps.retain(|step| !step.starts_with("coloured by"));
        }
        (Content::Boxes(boxes), Paint::Plain(color)) if matches!(boxes.colors, PerBox::Shared(_)) => {
            boxes.colors = PerBox::Shared(color);
        }
        _ => {}
    }
    Ok(imported)
}
