//! A PLY file whose vertices are joined, by faces or by edges.

use glam::{DVec3, Vec3};

use super::body::Body;
use super::header::{Element, Header};
use crate::import::columns::{List, Names, Numbers};
use crate::import::shapes::{Lines, Paint, Polygons, Surface, vertex_number};
use crate::import::text::listed;
use crate::import::{Fault, Format, Imported, ReadOptions, Report, Source};
use crate::memory;
use crate::parallel;

/// The element that holds strips of triangles, in place of faces.
const STRIPS: &str = "tristrips";
/// What the two ends of an edge are called.
const ENDS: [&str; 2] = ["vertex1", "vertex2"];

/// The element that joins the vertices: the faces, or else the edges.
pub(super) fn find(header: &Header) -> Option<usize> {
    let filled = |name: &str| header.element(name).filter(|&number| header.elements[number].count > 0);
    let has_ends = |&edges: &usize| {
        ENDS.iter()
            .all(|end| header.elements[edges].properties.iter().any(|own| own.name == *end && own.length.is_none()))
    };
    filled("face")
        .or_else(|| filled(STRIPS))
        .filter(|&faces| corners_of(&header.elements[faces]).is_some())
        .or_else(|| filled("edge").filter(has_ends))
}

/// The property that lists a face's corners.
fn corners_of(faces: &Element) -> Option<usize> {
    let lists = || (0..faces.properties.len()).filter(|&number| faces.properties[number].length.is_some());
    lists().find(|&number| faces.properties[number].name.starts_with("vertex_ind")).or_else(|| lists().next())
}

/// Reads the elements with these numbers.
pub(super) fn read(
    source: &Source,
    header: &Header,
    [points, joins]: [usize; 2],
    options: &ReadOptions,
) -> Result<Imported, Fault> {
    let mut report = Report::new(Format::Ply);
    let mut body = Body::new(source, header)?;
    let mut vertices = List::default();
    let mut items = List::default();
    let mut polygons = Polygons::default();
    let corners = corners_of(&header.elements[joins]).filter(|_| header.elements[joins].name != "edge");
    for (number, element) in header.elements[..=points.max(joins)].iter().enumerate() {
        match corners {
            _ if number == points => vertices = body.read(element, false)?,
            Some(corners) if number == joins => (items, polygons) = body.read_faces(element, corners)?,
            None if number == joins => items = body.read(element, false)?,
            _ => body.skip(element)?,
        }
    }
    let lists = header.elements[joins]
        .properties
        .iter()
        .enumerate()
        .filter(|(own, list)| list.length.is_some() && Some(*own) != corners);
    let others =
        header.elements.iter().enumerate().filter(|(own, other)| ![points, joins].contains(own) && other.count > 0);
    let left_out: Vec<&String> =
        lists.map(|(_, list)| &list.name).chain(others.map(|(_, other)| &other.name)).collect();
    if !left_out.is_empty() {
        report.warn(format!("these lists are left out: {}", listed(left_out)));
    }

    let no_position = || Fault::malformed("has vertices that lack one of x, y and z");
    let axes = take(&mut vertices, ["x", "y", "z"]).ok_or_else(no_position)?;
    memory::check((vertices.rows * size_of::<DVec3>()) as u64)?;
    let vector = |axes: &[Numbers; 3], row: usize| DVec3::from(axes.each_ref().map(|axis| axis.get(row)));
    let positions: Vec<DVec3> = parallel::collect(vertices.rows, |row| vector(&axes, row));
    let of_vertices = vertices.take_colors(&mut report)?.map(Paint::Vertices).map(Paint::simplified);
    let of_items = items.take_colors(&mut Report::new(Format::Ply))?.map(Paint::Items).map(Paint::simplified);
    let mut paint = of_items.filter(|own| !own.is_plain() || of_vertices.is_none()).or(of_vertices).unwrap_or_default();

    if corners.is_none() {
        let ends = take(&mut items, ENDS).ok_or_else(|| Fault::malformed("has edges that lack an end"))?;
        let segments = (0..items.rows).map(|row| ends.each_ref().map(|end| vertex_number(end.get(row)))).collect();
        let lines =
            Lines { vertices: positions, segments, on_vertices: vertices.columns, on_segments: items.columns, paint };
        return lines.into_layer(source.name(), options, report);
    }
    polygons.are_strips = header.elements[joins].name == STRIPS;
    let (triangles, faces) = polygons.triangles(&positions)?;
    if let Paint::Items(colors) = &mut paint {
        *colors = faces.iter().map(|&face| colors[face as usize]).collect();
    }
    let normals = take(&mut vertices, ["nx", "ny", "nz"]);
    let normals: Vec<Vec3> =
        normals.iter().flat_map(|axes| (0..positions.len()).map(|row| vector(axes, row).as_vec3())).collect();
    let on_triangles = items.columns.iter().map(|own| own.gather(faces.len(), |row| faces[row] as usize)).collect();
    let surface = Surface {
        vertices: positions,
        triangles,
        normals,
        on_vertices: vertices.columns,
        on_triangles,
        paint,
        drape: None,
    };
    surface.into_layer(source.name(), options, report)
}

/// Takes the columns with these names out of `list`, if it has them all.
fn take<const N: usize>(list: &mut List, names: [&str; N]) -> Option<[Numbers; N]> {
    let columns = Names::new(list.columns.iter().map(|column| &column.name)).all_of(names)?;
    let numbers: Vec<Numbers> = columns.iter().filter_map(|&column| list.columns[column].numbers().cloned()).collect();
    list.remove(&columns);
    numbers.try_into().ok()
}
