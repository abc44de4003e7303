//! STL, as text or binary. Text is read in double precision, since mine plans write map coordinates in it.
//!
//! The crate `stl_io` reads it in single precision, which moves a northing by up to a quarter of a metre.

use glam::{DVec3, Vec3};

use super::columns::{Column, Labels};
use super::records::check_promise;
use super::shapes::{self, Paint, Surface};
use super::start::{START_BYTES, Start};
use super::text::{decode, quoted};
use super::words::{self, Lines};
use super::{Fault, Format, Imported, Place, ReadOptions, Report, Source};
use crate::{memory, parallel};

/// Eighty free bytes, and the number of triangles.
const HEADER_BYTES: usize = 84;
/// A normal, three corners and two free bytes.
const TRIANGLE_BYTES: usize = 50;

pub(super) fn is_stl(start: &Start) -> bool {
    has_binary_length(start) || start.has_lines(&["solid", "facet"])
}

/// A binary file has no signature, and may well start with `solid`.
fn has_binary_length(start: &Start) -> bool {
    promised(start.bytes).is_some_and(|count| HEADER_BYTES as u64 + TRIANGLE_BYTES as u64 * count == start.len)
        && start.bytes.contains(&0)
}

fn promised(bytes: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*bytes.get(..HEADER_BYTES)?.last_chunk()?).into())
}

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let head = source.head(START_BYTES)?;
    let is_utf16 = matches!(head[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let mut report = Report::new(Format::Stl);
    let (vertices, solids) = match head.contains(&0) && !is_utf16 {
        true => (read_binary(source, &mut report)?, None),
        false => read_text(&words::read_text(source)?)?,
    };
    if vertices.is_empty() {
        return Err(Fault::malformed("has no triangles").help("export it again"));
    }
    if shapes::wants_points(options) {
        return shapes::points(source.name(), vertices, Vec::new(), Paint::default(), options, report);
    }
    let triangles = (0..(vertices.len() / 3) as u32)
        .map(|own| [0, 1, 2].map(|corner| own.wrapping_mul(3).wrapping_add(corner)))
        .collect();
    let surface = Surface { vertices, triangles, on_triangles: solids.into_iter().collect(), ..Surface::default() };
    surface.into_layer(source.name(), options, report)
}

fn read_binary(source: &Source, report: &mut Report) -> Result<Vec<DVec3>, Fault> {
    let bytes = source.bytes(0, source.len)?;
    let count = promised(&bytes).ok_or_else(|| Fault::cut_short("it ends within its header"))?;
    let records = &bytes[HEADER_BYTES..];
    // A writer that cannot go back leaves the count at zero.
    let is_uncounted = count == 0 && records.len().is_multiple_of(TRIANGLE_BYTES);
    let count = if is_uncounted { (records.len() / TRIANGLE_BYTES) as u64 } else { count };
    check_promise(count, "triangles", TRIANGLE_BYTES, records.len() as u64)?;
    memory::check(count * size_of::<[DVec3; 3]>() as u64)?;
    let triangles = &records.as_chunks::<TRIANGLE_BYTES>().0[..count as usize];
    // Writers that have no use for the free bytes leave zeros or spaces there.
    if triangles.iter().any(|record| !record.ends_with(&[0; 2]) && !record.ends_with(b"  ")) {
        report.warn("the colours of its triangles are left out, since programs write them in different ways");
    }
    let corners = |record: &[u8; TRIANGLE_BYTES]| {
        let [_normal, corners @ ..] = bytemuck::pod_read_unaligned::<[Vec3; 4]>(&record[..size_of::<[Vec3; 4]>()]);
        corners.map(|corner| corner.as_dvec3())
    };
    Ok(parallel::map(triangles, corners).into_flattened())
}

/// The corners of all triangles, and the solid of each triangle if there are several.
fn read_text(text: &[u8]) -> Result<(Vec<DVec3>, Option<Column>), Fault> {
    let mut vertices = Vec::new();
    let mut solids = Labels::default();
    let mut count = 0;
    // The name of the solid that has begun and not ended.
    let mut open: Option<Vec<u8>> = None;
    let mut lines = Lines::new(text);
    while let Some(line) = lines.next() {
        let here = |fault: Fault| fault.at(Place::Line(lines.number));
        let mut words = words::split(line);
        let Some(word) = words.next() else { continue };
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        if is("vertex") {
            vertices.push(words::point(&mut words).map_err(here)?);
        } else if is("endloop") {
            solids.push(open.as_deref().unwrap_or_default());
            if vertices.len() != 3 * solids.codes.len() {
                return Err(here(Fault::malformed("the facet does not have three vertices")));
            }
        } else if is("solid") {
            count += 1;
            let name = line[word.len()..].trim_ascii();
            open = Some(if name.is_empty() { count.to_string().into() } else { name.into() });
        } else if is("endsolid") || (is("end") && words.next().is_some_and(|next| next.eq_ignore_ascii_case(b"solid")))
        {
            open = None;
        } else if !["facet", "outer", "endfacet", "color"].into_iter().any(is) && (open.is_some() || count == 0) {
            return Err(here(Fault::malformed(format!("{} is no word of an STL file", quoted(&decode(word))))));
        }
    }
    if open.is_some() || vertices.len() != 3 * solids.codes.len() {
        return Err(Fault::cut_short("its last solid has no line \"endsolid\""));
    }
    Ok((vertices, (count > 1).then(|| Column::new("solid", solids.finish()))))
}
