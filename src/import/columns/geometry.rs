//! The boxes' centres, sizes and turn: from the columns where they say, and else from the centres themselves.

use glam::{DVec3, Vec3};

use super::list::{List, from_columns};
use super::numbers::{Numbers, is_single};
use super::positions::{self, MAX_MAGNITUDE};
use super::roles::{Extent, Roles};
use super::shape::{self, Points, Sizes, Tiling, Turn};
use crate::import::text::{figure, quoted, rounded, widened};
use crate::import::{BoxSize, Fault, ReadOption, ReadOptions, Report, message};
use crate::memory;
use crate::parallel;
use crate::scene::{Boxes, Centers, Column, PerBox};

fn centers_of(axes: [Numbers; 3]) -> Centers {
    Centers::from_axes(axes.map(|axis| axis.values().clone())).with_gaps()
}

/// The centres, and the sizes if columns give them.
pub(super) fn read(list: &List, roles: &Roles, options: &ReadOptions, report: &mut Report) -> Result<Boxes, Fault> {
    let is_centered = matches!(roles.extent, None | Some(Extent::Sizes(_)));
    let names = list.names_of(roles.position);
    report.step(from_columns(if is_centered { "centres" } else { "low corners" }, &names));
    report.position_columns = Some(names);
    let mut boxes = Boxes::new(centers_of(positions::read(list, roles, options, report)?));
    if let Some(extent) = roles.extent {
        read_extent(&mut boxes, list, roles, extent, report)?;
    }
    if let Some(frame) = &roles.frame {
        boxes.centers = frame.place(boxes.centers, report);
    }
    Ok(boxes)
}

/// Gives the boxes their sizes, and their centres if they are still at their low corners.
fn read_extent(
    boxes: &mut Boxes,
    list: &List,
    roles: &Roles,
    extent: Extent,
    report: &mut Report,
) -> Result<(), Fault> {
    let centers = boxes.centers.clone();
    let is_corner = matches!(extent, Extent::HighCorner(_));
    let is_edge = |edge: f64| (0.0..=MAX_MAGNITUDE).contains(&edge);
    let plain = |column: usize| list.columns[column].numbers().filter(|edges| edges.all(is_edge));
    let columns = if is_corner {
        list.require(extent.columns(), "a position", |_, row, value| {
            value.abs() <= MAX_MAGNITUDE || centers.is_gap(row)
        })?
    } else if let [Some(x), Some(y), Some(z)] = extent.columns().map(plain) {
        [x, y, z]
    } else {
        list.require(extent.columns(), "a size", |_, row, edge| is_edge(edge) || centers.is_gap(row))
            .map_err(|fault| fault.help(message!["correct the row, or give other sizes with ", ReadOption::BoxSize]))?
    };
    let views = columns.map(Numbers::view);
    let size = |row: usize| {
        let given = DVec3::new(views[0].get(row), views[1].get(row), views[2].get(row));
        if is_corner { given - centers.get(row) } else { given }
    };

    let names = list.names_of(extent.columns());
    if is_corner
        && let Some(row) = parallel::position(list.rows, |row| size(row).min_element() < 0.0 && !centers.is_gap(row))
    {
        let axis = size(row).min_position();
        let [high, low] = [&names[axis], &list.columns[roles.position[axis]].name].map(|name| quoted(name));
        let fault = Fault::malformed(format!("column {high} is less than column {low}"));
        return Err(fault.at(list.place(row)).help("correct or remove the row"));
    }
    report.step(from_columns(if is_corner { "high corners" } else { "sizes" }, &names));
    report.size_columns = Some(names);
    if !matches!(extent, Extent::Sizes(_)) {
        memory::check((list.rows * size_of::<DVec3>()) as u64)?;
        let axis = |axis: usize| Numbers::from_fn(list.rows, |row| centers.get(row)[axis] + 0.5 * size(row)[axis]);
        boxes.centers = centers_of([0, 1, 2].map(axis));
    }

    let is_constant = !is_corner && columns.iter().all(|column| column.constant().is_some());
    match (0..list.rows).find(|&row| !centers.is_gap(row)).map(size) {
        Some(first)
            if is_constant
                || parallel::all(list.rows, |row| size(row).as_vec3() == first.as_vec3() || centers.is_gap(row)) =>
        {
            let is_f32 = |edge: f64| is_corner || f64::from(edge as f32) == edge;
            set_size(boxes, first.map(|edge| if is_f32(edge) { widened(edge as f32) } else { edge }), report);
        }
        _ => {
            set_sizes(boxes, |row| size(row).as_vec3(), report)?;
            let edges = |axis: usize| match is_corner {
                true => Numbers::from_fn(list.rows, |row| size(row)[axis]).values().clone(),
                false => columns[axis].values().clone(),
            };
            boxes.precise_sizes = Some([0, 1, 2].map(edges)).filter(|edges| !edges.iter().all(is_single));
        }
    }
    Ok(())
}

/// Settles the size and the turn. The options come first, then the columns, then the centres' own pattern.
pub(super) fn fit(
    boxes: &mut Boxes,
    list: &List,
    roles: &Roles,
    options: &ReadOptions,
    report: &mut Report,
) -> Result<(), Fault> {
    let mut has_sizes = roles.extent.is_some();
    if let Some(BoxSize::Fixed(size)) = options.box_size {
        set_size(boxes, size.into(), report);
        report.step(format!("size {}", spelt(size.into())));
        has_sizes = true;
    }
    let centers = boxes.centers.clone();
    let points = Points::new(&centers);
    let framed = roles.frame.map(|frame| frame.turn);
    let given = options.rotate_z.map(Turn::AboutZ).or(framed);
    let pose = roles.pose.as_ref().filter(|_| options.rotate_z.is_none());
    let found = if !has_sizes {
        let tiling = match options.rotate_z {
            _ if list.is_scan => None,
            Some(degrees) => Tiling::at(&points, degrees),
            None => Tiling::find(&points, framed.or(list.turn)),
        };
        let turn = tiling.as_ref().map(|tiling| tiling.turn);
        size_by_centers(boxes, &points, tiling, report);
        size_by_some_columns(boxes, list, roles.some_sizes, report)?;
        turn
    } else if list.is_scan || given.is_some() || pose.is_some() {
        None
    } else {
        Some(shape::turn_of_sized(&points, &boxes.sizes, list.turn))
    };

    if let Some(pose) = pose {
        memory::check((list.rows * size_of::<glam::Quat>()) as u64)?;
        boxes.rotations = PerBox::Each(pose.read(list, &centers, report)?);
        return Ok(());
    }
    let turn = found.or(given).unwrap_or(Turn::NONE);
    if turn != Turn::NONE {
        boxes.rotations = PerBox::Shared(turn.rotation().as_quat());
        report.step(format!("turned {turn}{}", if given == Some(turn) { "" } else { " like the grid" }));
    }
    if let Turn::AboutZ(degrees) = turn {
        report.rotation_z = Some(degrees + 0.0);
    }
    Ok(())
}

fn size_by_centers(boxes: &mut Boxes, points: &Points, tiling: Option<Tiling>, report: &mut Report) {
    match tiling.map(|tiling| tiling.sizes) {
        None => {
            let edge = rounded(shape::box_edge(points), 3);
            set_size(boxes, DVec3::splat(edge), report);
            report.step(format!("size {} from the spacing", figure(edge)));
            report.are_points = true;
        }
        Some(Sizes::Grid(steps)) => {
            set_size(boxes, steps, report);
            report.step(format!("size {} from the grid", spelt(steps)));
        }
        Some(Sizes::Subblocks(parent, sizes)) => {
            boxes.sizes = PerBox::Each(sizes);
            report.step(format!("sub-blocks in parents of size {} from the grid", spelt(parent)));
        }
        Some(Sizes::Benches(sizes)) => {
            let [least, most] = [Vec3::min, Vec3::max].map(|end| sizes.iter().copied().reduce(end).unwrap_or_default());
            let [least, most] = [least, most].map(|size| spelt(size.to_array().map(widened).into()));
            boxes.sizes = PerBox::Each(sizes);
            report.step(format!("sizes from {least} to {most} from the unequal steps of the grid"));
        }
    }
}

/// Takes the edges along those axes that have a column, where others have none.
fn size_by_some_columns(
    boxes: &mut Boxes,
    list: &List,
    columns: [Option<usize>; 3],
    report: &mut Report,
) -> Result<(), Fault> {
    let names: Vec<String> = columns.iter().flatten().map(|&column| list.columns[column].name.clone()).collect();
    if names.is_empty() {
        return Ok(());
    }
    report.step(from_columns("but sizes", &names));
    report.are_points = false;
    let edges = columns.map(|column| list.columns[column?].numbers());
    let found = boxes.sizes.clone();
    let size = |row: usize| {
        DVec3::from([0, 1, 2].map(|axis| edges[axis].map_or(found.get(row)[axis].into(), |edges| edges.get(row))))
    };
    match report.box_size {
        Some(shared) if edges.iter().flatten().all(|edges| edges.constant().is_some()) => {
            set_size(
                boxes,
                [0, 1, 2].map(|axis| edges[axis].map_or(shared[axis], |edges| edges.get(0))).into(),
                report,
            );
            Ok(())
        }
        _ => set_sizes(boxes, |row| size(row).as_vec3(), report),
    }
}

fn set_size(boxes: &mut Boxes, size: DVec3, report: &mut Report) {
    boxes.sizes = PerBox::Shared(size.as_vec3());
    boxes.precise_sizes = None;
    if boxes.precise_size(0) != size {
        boxes.precise_sizes = Some(size.to_array().map(|edge| Column::repeated(edge, boxes.len())));
    }
    report.box_size = Some(size.into());
}

fn set_sizes(boxes: &mut Boxes, size: impl Fn(usize) -> Vec3 + Send + Sync, report: &mut Report) -> Result<(), Fault> {
    memory::check((boxes.len() * size_of::<Vec3>()) as u64)?;
    boxes.sizes = PerBox::Each(parallel::collect(boxes.len(), size));
    report.box_size = None;
    Ok(())
}

/// A size as people write it.
pub(super) fn spelt(size: DVec3) -> String {
    if size == DVec3::splat(size.x) { figure(size.x) } else { size.to_array().map(figure).join(" × ") }
}
