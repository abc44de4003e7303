//! PLY: point clouds, surfaces, lines, and the voxel grids of Open3D.

mod body;
mod faces;
mod header;
pub(crate) mod names;
mod splats;

use super::columns::{Column, List};
use super::text::{counted, listed};
use super::{BoxSize, Fault, Format, Imported, LayerKind, ReadOptions, Report, Source, shapes};
use body::Body;
use header::{Header, MAX_HEADER_BYTES};

/// What the specification calls the element of points, and what some writers do.
const POINT_ELEMENTS: [&str; 4] = ["vertex", "vertices", "point", "points"];

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let header = Header::parse(&source.head(MAX_HEADER_BYTES)?)?;
    let Some(points) = POINT_ELEMENTS.into_iter().find_map(|name| header.element(name)) else {
        let names = listed(header.elements.iter().map(|element| &element.name));
        return Err(Fault::unsupported(format!("has no vertex element among: {names}")));
    };
    if let Some(joins) = faces::find(&header).filter(|_| !shapes::wants_points(options)) {
        return faces::read(source, &header, [points, joins], options);
    }
    let grid = header.element("origin").zip(header.element("voxel_size"));
    let wanted = grid.map_or(vec![points], |(origin, size)| vec![points, origin, size]);
    let [mut vertices, origin, size] = read_elements(source, &header, &wanted)?;

    names::restore(&header.comments, &mut vertices);

    let mut report = Report::new(Format::Ply);
    if let Some(faces @ 1..) = header.element("face").map(|faces| header.elements[faces].count) {
        report.step(format!("its vertices, without its {}", counted(faces as u64, "face", "faces")));
    }
    splats::add_colors(&mut vertices, &mut report);
    let mut options = options.clone();
    if grid.is_some() {
        let size = place_cells(&mut vertices, &origin, &size)?;
        report.step("an Open3D voxel grid");
        if options.voxel_size.is_none() && options.box_size.is_none() {
            options.box_size = Some(BoxSize::Fixed([size; 3]));
            options.kind = options.kind.or(options.rotate_z.is_none().then_some(LayerKind::Voxels));
        }
    }
    List { keeps_channels: grid.is_none(), ..vertices }.into_layer(source.name(), &options, report)
}

/// The records of up to three elements, in the order in which they are `wanted`.
fn read_elements(source: &Source, header: &Header, wanted: &[usize]) -> Result<[List; 3], Fault> {
    let mut body = Body::new(source, header)?;
    let mut lists: [List; 3] = Default::default();
    let last = wanted.iter().copied().fold(0, usize::max);
    for (index, element) in header.elements[..=last].iter().enumerate() {
        match wanted.iter().position(|&wanted| wanted == index) {
            Some(place) => lists[place] = body.read(element, index == last)?,
            None => body.skip(element)?,
        }
    }
    Ok(lists)
}

/// Turns the cell indices of an Open3D grid into centres, and returns the cells' size.
fn place_cells(cells: &mut List, origin: &List, size: &List) -> Result<f64, Fault> {
    let only_value = |list: &List, column: usize| {
        let value = list.columns.get(column).and_then(Column::numbers).filter(|_| list.rows == 1).map(|v| v.get(0));
        value.ok_or_else(|| Fault::malformed("is an Open3D voxel grid without one origin and one voxel size"))
    };
    let size = only_value(size, 0)?;
    if !(size.is_normal() && size > 0.0) {
        return Err(Fault::malformed(format!("is an Open3D voxel grid whose voxel size is {size}")));
    }
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let origin = only_value(origin, axis)?;
        for column in cells.columns.iter_mut().filter(|column| column.name == name) {
            let centers = column.numbers().into_iter().flat_map(|indices| indices.iter());
            *column = Column::of_numbers(name, centers.map(|index| origin + (index + 0.5) * size).collect::<Vec<_>>());
        }
    }
    Ok(size)
}
