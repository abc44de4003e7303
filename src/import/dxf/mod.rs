//! DXF drawings, as text or binary. Each layer of a drawing gives one of faces, one of lines and one of points.
//!
//! The crate `dxf` lacks `MESH`, holds every entity of a drawing at once, and is slow to build.

mod canvas;
mod colors;
mod curves;
mod drawing;
mod entities;
mod pairs;

use super::shapes::{self, Lines, Paint, Surface};
use super::start::Start;
use super::text::listed;
use super::{Fault, Format, Imported, ReadOptions, Report, Source, words};
use canvas::{Canvas, Sketch};
use drawing::Drawing;
use pairs::{BINARY_SIGNATURE, Pairs};

/// Text is pairs of lines, a code and a value. Code 999 is a comment, and code 0 starts a section.
pub(super) fn is_dxf(start: &Start) -> bool {
    let lines: Vec<&str> = start.lines().take(64).collect();
    let has_section = lines.windows(2).any(|pair| pair == ["0", "SECTION"]);
    start.starts(&[BINARY_SIGNATURE]) || (has_section && ["0", "999"].contains(&lines[0]))
}

pub(super) fn read(source: &Source, _: &ReadOptions) -> Result<Imported, Fault> {
    let is_binary = source.head(BINARY_SIGNATURE.len() as u64)? == BINARY_SIGNATURE;
    let bytes = if is_binary { source.head(u64::MAX)? } else { words::read_text(source)? };
    let drawing = Drawing::read(Pairs::new(&bytes))?;
    let mut canvas = Canvas::new(source.len);
    entities::draw(&drawing, &mut canvas)?;

    let mut report = Report::new(Format::Dxf);
    if !canvas.left_out.is_empty() {
        let each = canvas.left_out.iter().map(|(kind, count)| format!("{count} {kind}"));
        report.warn(format!("these entities are left out: {}", listed(each)));
    }
    if !canvas.simplified.is_empty() {
        report.warn(format!("some entities are drawn without {}", Vec::from_iter(canvas.simplified).join(" or ")));
    }
    let mut sketches = canvas.sketches;
    sketches.retain(|sketch| sketch.kinds() > 0);
    sketches.sort_by_cached_key(|sketch| sketch.name.to_lowercase());
    let hidden: Vec<&String> = sketches.iter().filter(|sketch| sketch.is_off).map(|sketch| &sketch.name).collect();
    let hides_some = (1..sketches.len()).contains(&hidden.len());
    if hides_some {
        report.step(format!("hidden as in the drawing: {}", listed(hidden)));
    }
    let mut parts = Vec::new();
    for sketch in sketches {
        let visible = !(hides_some && sketch.is_off);
        for mut part in layers_of(sketch)? {
            part.layers[0].visible = visible;
            parts.push(part);
        }
    }
    shapes::joined(report, parts)
}

fn layers_of(sketch: Sketch) -> Result<Vec<Imported>, Fault> {
    let options = &ReadOptions::default();
    let report = || Report::new(Format::Dxf);
    let Sketch { name, faces, lines, points, .. } = sketch;
    let mut parts = Vec::new();
    // The first of a layer's kinds takes its name as it is.
    let name_of =
        |parts: &[Imported], kind: &str| if parts.is_empty() { name.clone() } else { format!("{name} {kind}") };
    if faces.polygons.len() > 0 {
        let (triangles, numbers) = faces.polygons.triangles(&faces.vertices)?;
        let paint = Paint::Items(numbers.iter().map(|&face| faces.colors[face as usize]).collect());
        let surface = Surface { vertices: faces.vertices, triangles, paint, ..Surface::default() };
        parts.push(surface.into_layer(name.clone(), options, report())?);
    }
    if !lines.segments.is_empty() {
        let paint = Paint::Items(lines.colors);
        let lines = Lines { vertices: lines.vertices, segments: lines.segments, paint, ..Lines::default() };
        parts.push(lines.into_layer(name_of(&parts, "lines"), options, report())?);
    }
    if !points.is_empty() {
        let (vertices, colors) = points.into_iter().unzip();
        parts.push(shapes::markers(
            name_of(&parts, "points"),
            vertices,
            Vec::new(),
            Paint::Items(colors),
            options,
            report(),
        )?);
    }
    Ok(parts)
}
