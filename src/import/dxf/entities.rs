//! The shape of each kind of entity.

use std::f64::consts::TAU;

use glam::{DAffine3, DMat3, DVec3};

use super::canvas::{Canvas, Pen};
use super::drawing::{Drawing, name_of};
use super::pairs::{Pairs, Record};
use super::{colors, curves};
use crate::import::Fault;
use crate::scene::Color;

/// How deep blocks may lie inside blocks.
const MAX_DEPTH: usize = 16;

// The flags of a polyline.
const CLOSED: i32 = 1;
const IN_SPACE: i32 = 8;
const GRID_MESH: i32 = 16;
const CLOSED_ACROSS: i32 = 32;
const FACE_MESH: i32 = 64;
// The flags of a vertex.
const CONTROL_POINT: i32 = 16;
const MESH_POINT: i32 = 64;
const OF_FACE_MESH: i32 = 128;

pub(super) fn draw(drawing: &Drawing, canvas: &mut Canvas) -> Result<(), Fault> {
    let mut painter = Painter { drawing, canvas };
    drawing.sections.iter().try_for_each(|section| painter.draw_all(section.clone(), None, 0))
}

struct Painter<'a> {
    drawing: &'a Drawing<'a>,
    canvas: &'a mut Canvas,
}

impl<'a> Painter<'a> {
    /// Draws up to the end of a section, or of a block that was placed with the pen `outer`.
    fn draw_all(&mut self, mut pairs: Pairs<'a>, outer: Option<&Pen>, depth: usize) -> Result<(), Fault> {
        let mut entity = Record::default();
        while self.read(&mut pairs, &mut entity)? && !matches!(entity.kind, b"ENDSEC" | b"ENDBLK" | b"EOF") {
            if entity.integer(60)? == 1 || matches!(entity.kind, b"VERTEX" | b"SEQEND" | b"VIEWPORT") {
                continue;
            }
            if entity.integer(67)? == 1 {
                *self.canvas.left_out.entry("in paper space".into()).or_default() += 1;
                continue;
            }
            let pen = self.pen(&entity, outer)?;
            match entity.kind {
                b"INSERT" => self.insert(&entity, &pen, depth)?,
                b"POLYLINE" => self.polyline(&entity, &mut pairs, &pen)?,
                _ => self.shape(&entity, &pen)?,
            }
        }
        Ok(())
    }

    fn read(&mut self, pairs: &mut Pairs<'a>, record: &mut Record<'a>) -> Result<bool, Fault> {
        // Comments and blank lines take time too, each time that their block is placed.
        const VALUE_BYTES: usize = 16;
        let before = pairs.bytes_left();
        let has_one = pairs.read(record)?;
        self.canvas.spend(1 + record.pairs.len().max((before - pairs.bytes_left()) / VALUE_BYTES))?;
        self.note_sizes(record);
        Ok(has_one)
    }

    /// Notes a width or a thickness, neither of which is drawn.
    fn note_sizes(&mut self, entity: &Record) {
        let is_path = matches!(entity.kind, b"POLYLINE" | b"VERTEX" | b"LWPOLYLINE");
        for pair in &entity.pairs {
            let what = match pair.code {
                39 => "their thickness",
                40 | 41 | 43 if is_path => "their width",
                _ => continue,
            };
            self.canvas.simplified.extend(pair.number().is_ok_and(|size| size != 0.0).then_some(what));
        }
    }

    /// What a block has on layer 0 goes to the layer that it is placed on.
    fn pen(&mut self, entity: &Record, outer: Option<&Pen>) -> Result<Pen, Fault> {
        let sketch = match (entity.text(8), outer) {
            (b"" | b"0", Some(outer)) => outer.sketch,
            (b"", None) => self.canvas.sketch(b"0", self.drawing)?,
            (layer, _) => self.canvas.sketch(layer, self.drawing)?,
        };
        let color =
            colors::of(entity, self.canvas.sketches[sketch].color, outer.map_or(Color::DEFAULT, |pen| pen.color))?;
        Ok(Pen { sketch, color, to_world: outer.map_or(DAffine3::IDENTITY, |pen| pen.to_world) })
    }

    fn leave_out(&mut self, entity: &Record) -> Result<(), Fault> {
        *self.canvas.left_out.entry(name_of(entity.kind)).or_default() += 1;
        Ok(())
    }

    fn shape(&mut self, entity: &Record, pen: &Pen) -> Result<(), Fault> {
        let corners = || -> Result<[DVec3; 4], Fault> {
            let last = if entity.find(13).is_some() { 13 } else { 12 };
            Ok([entity.point(10)?, entity.point(11)?, entity.point(12)?, entity.point(last)?])
        };
        match entity.kind {
            b"POINT" => self.canvas.point(pen, entity.point(10)?),
            b"LINE" | b"3DLINE" => self.canvas.path(pen, &[entity.point(10)?, entity.point(11)?]),
            b"3DFACE" => self.canvas.mesh(pen, &corners()?, [([0, 1, 2, 3], pen.color)]),
            b"SOLID" | b"TRACE" => {
                // Its corners go in a zigzag.
                let [a, b, c, d] = corners()?;
                self.canvas.mesh(&flat(entity, pen)?, &[a, b, d, c], [([0, 1, 2, 3], pen.color)])
            }
            b"LWPOLYLINE" => {
                let height = entity.number(38)?;
                let corner = |own: Record| Ok((own.point(10)?.with_z(height), own.number(42)?));
                let corners: Vec<(DVec3, f64)> = entity.each_point(10).map(corner).collect::<Result<_, Fault>>()?;
                self.canvas.path(&flat(entity, pen)?, &curves::bulging(&corners, entity.integer(70)? & CLOSED != 0))
            }
            b"CIRCLE" | b"ARC" => {
                let radius = entity.number(40)?;
                let start = entity.number(50)?.to_radians();
                let sweep = curves::sweep(start, entity.number(51)?.to_radians());
                let path: Vec<DVec3> =
                    curves::arc(entity.point(10)?, [DVec3::X * radius, DVec3::Y * radius], start, sweep).collect();
                self.canvas.path(&flat(entity, pen)?, &path)
            }
            b"ELLIPSE" => {
                let major = entity.point(11)?;
                let minor = normal(entity)?.cross(major) * entity.number(40)?;
                let start = entity.number(41)?;
                let sweep = curves::sweep(start, entity.number_or(42, TAU)?);
                self.canvas.path(pen, &curves::arc(entity.point(10)?, [major, minor], start, sweep).collect::<Vec<_>>())
            }
            b"SPLINE" => {
                let controls = points(entity, 10)?;
                let curve = curves::spline(
                    entity.integer(71)? as usize,
                    &entity.numbers(40..=40)?,
                    &controls,
                    &entity.numbers(41..=41)?,
                );
                // One with no control points has the points that it passes through.
                match (curve, points(entity, 11)?) {
                    (Some(path), _) if !path.is_empty() => self.canvas.path(pen, &path),
                    (_, path) if path.is_empty() => self.leave_out(entity),
                    (_, path) => {
                        self.canvas.simplified.insert("the bends between a spline's fit points");
                        self.canvas.path(pen, &path)
                    }
                }
            }
            b"MESH" => {
                // After code 93, each face is the number of its corners and then those.
                let listed =
                    entity.pairs.iter().skip_while(|pair| pair.code != 93).skip(1).take_while(|pair| pair.code == 90);
                let listed = listed.take(entity.integer(93)? as usize).map(|pair| Ok(pair.number()? as i64 as u32));
                let listed: Vec<u32> = listed.collect::<Result<_, Fault>>()?;
                let mut rest = &listed[..];
                let faces = std::iter::from_fn(|| {
                    let count = *rest.split_off_first()?;
                    Some((rest.split_off(..count as usize)?, pen.color))
                });
                self.canvas.mesh(pen, &points(entity, 10)?, faces)
            }
            _ => self.leave_out(entity),
        }
    }

    /// A polyline is followed by its vertices, and may be a mesh.
    fn polyline(&mut self, entity: &Record, pairs: &mut Pairs<'a>, pen: &Pen) -> Result<(), Fault> {
        let flags = entity.integer(70)?;
        let mut corners: Vec<(DVec3, f64)> = Vec::new();
        let mut faces: Vec<(Vec<u32>, Color)> = Vec::new();
        let mut vertex = Record::default();
        let mut ahead = pairs.clone();
        while self.read(&mut ahead, &mut vertex)? && vertex.kind == b"VERTEX" {
            *pairs = ahead.clone();
            let own = vertex.integer(70)?;
            if flags & FACE_MESH != 0 && own & (OF_FACE_MESH | MESH_POINT) == OF_FACE_MESH {
                // Corners count from one. A negative one starts an edge that is not drawn.
                let numbers =
                    vertex.numbers(71..=74)?.into_iter().filter_map(|number| (number.abs() as u32).checked_sub(1));
                faces.push((numbers.collect(), colors::of(&vertex, pen.color, pen.color)?));
            } else if own & CONTROL_POINT == 0 {
                corners.push((vertex.point(10)?, vertex.number(42)?));
            }
        }
        let points = || corners.iter().map(|(point, _)| *point).collect::<Vec<DVec3>>();
        if flags & FACE_MESH != 0 {
            self.canvas.mesh(pen, &points(), faces)
        } else if flags & GRID_MESH != 0 {
            // A smoothed mesh has its size in other codes.
            let sizes = [[entity.integer(71)?, entity.integer(72)?], [entity.integer(73)?, entity.integer(74)?]];
            let fits =
                |&[rows, columns]: &[i32; 2]| rows > 0 && i64::from(rows) * i64::from(columns) == corners.len() as i64;
            let Some([rows, columns]) = sizes.into_iter().find(fits).map(|size| size.map(|count| count as u32)) else {
                return self.leave_out(entity);
            };
            let at = |row: u32, column: u32| row % rows * columns + column % columns;
            let cell = |row: u32, column: u32| {
                [at(row, column), at(row + 1, column), at(row + 1, column + 1), at(row, column + 1)]
            };
            let across = columns.saturating_sub(u32::from(flags & CLOSED_ACROSS == 0));
            let cells =
                (0..rows - u32::from(flags & CLOSED == 0)).flat_map(|row| (0..across).map(move |column| (row, column)));
            self.canvas.mesh(pen, &points(), cells.map(|(row, column)| (cell(row, column), pen.color)))
        } else if flags & IN_SPACE != 0 {
            corners.iter_mut().for_each(|(_, bulge)| *bulge = 0.0);
            self.canvas.path(pen, &curves::bulging(&corners, flags & CLOSED != 0))
        } else {
            // Its height is the polyline's. Mining programs often leave that at zero, and give the vertices theirs.
            let height = entity.number(30)? + entity.number(38)?;
            corners.iter_mut().filter(|_| height != 0.0).for_each(|(point, _)| point.z = height);
            self.canvas.path(&flat(entity, pen)?, &curves::bulging(&corners, flags & CLOSED != 0))
        }
    }

    /// Places a block, or rows and columns of it.
    fn insert(&mut self, entity: &Record, pen: &Pen, depth: usize) -> Result<(), Fault> {
        let Some(block) = self.drawing.blocks.get(&entity.text(2).to_ascii_uppercase()) else {
            return self.leave_out(entity);
        };
        if depth == MAX_DEPTH {
            return Err(Fault::too_large(format!(
                "has blocks inside each other more than {MAX_DEPTH} deep, the limit"
            )));
        }
        let turn = DMat3::from_rotation_z(entity.number(50)?.to_radians());
        let placed = flat(entity, pen)?.to_world * DAffine3::from_mat3_translation(turn, entity.point(10)?);
        let scale = DVec3::new(entity.number_or(41, 1.0)?, entity.number_or(42, 1.0)?, entity.number_or(43, 1.0)?);
        let shaped = DAffine3::from_scale(scale) * DAffine3::from_translation(-block.base);
        let [columns, rows] = [entity.integer(70)?, entity.integer(71)?].map(|count| count.max(1) as usize);
        let spacing = DVec3::new(entity.number(44)?, entity.number(45)?, 0.0);
        self.canvas.spend(columns * rows)?;
        (0..columns * rows).try_for_each(|copy| {
            let offset = spacing * DVec3::new((copy % columns) as f64, (copy / columns) as f64, 0.0);
            let to_world = placed * DAffine3::from_translation(offset) * shaped;
            self.draw_all(block.entities.clone(), Some(&Pen { to_world, ..*pen }), depth + 1)
        })
    }
}

fn points(entity: &Record, code: u16) -> Result<Vec<DVec3>, Fault> {
    entity.each_point(code).map(|own| own.point(code)).collect()
}

fn normal(entity: &Record) -> Result<DVec3, Fault> {
    Ok(entity.point(210)?.try_normalize().unwrap_or(DVec3::Z))
}

/// The pen for an entity that lies in a plane, whose axes follow from its normal by the "arbitrary axis algorithm".
fn flat(entity: &Record, pen: &Pen) -> Result<Pen, Fault> {
    const NEAR_UPRIGHT: f64 = 1.0 / 64.0;
    let z = normal(entity)?;
    let x = if z.x.abs().max(z.y.abs()) < NEAR_UPRIGHT { DVec3::Y } else { DVec3::Z }.cross(z).normalize();
    Ok(Pen { to_world: pen.to_world * DAffine3::from_mat3(DMat3::from_cols(x, z.cross(x), z)), ..*pen })
}
