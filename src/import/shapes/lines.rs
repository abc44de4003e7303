//! Straight segments, each a box that lies along its own X axis.

use glam::{DQuat, DVec3, EulerRot, Quat, Vec3};
use rayon::prelude::*;

use super::paint::{Paint, show};
use crate::import::columns::{Column, List, MAX_ROWS, Numbers};
use crate::import::report::VertexFigures;
use crate::import::text::counted;
use crate::import::{Fault, Imported, ReadOptions, Report};
use crate::memory;
use crate::parallel;
use crate::scene::{AttributeKind, Boxes, Content, PerBox};

/// A segment that leans less than this, in radians, is upright, and its heading is only rounding.
const UPRIGHT: f64 = 1e-8;

/// Boxes of one `width` between the `ends` of so many segments. One with an end that is not finite is a gap.
pub(in crate::import) fn segments(
    count: usize,
    width: f64,
    ends: impl Fn(usize) -> [DVec3; 2] + Sync,
) -> Result<Boxes, Fault> {
    if count > MAX_ROWS {
        return Err(Fault::too_large(format!("has {count} segments, and the limit is {MAX_ROWS}")));
    }
    memory::check((count * size_of::<(DVec3, Vec3, Quat)>()) as u64)?;
    let segment = |index: usize| {
        let [from, to] = ends(index);
        let way = to - from;
        if !way.is_finite() {
            return (DVec3::NAN, (Vec3::ZERO, Quat::IDENTITY));
        }
        // With one pair of sides upright, the boxes of a curve do not twist about it.
        let level = way.truncate().length();
        let heading = if level > UPRIGHT * way.z.abs() { way.y.atan2(way.x) } else { 0.0 };
        let rotation = DQuat::from_euler(EulerRot::ZYX, heading, -way.z.atan2(level), 0.0);
        (from.midpoint(to), (DVec3::new(way.length(), width, width).as_vec3(), rotation.as_quat()))
    };
    let (centers, (sizes, rotations)): (Vec<DVec3>, (Vec<Vec3>, Vec<Quat>)) =
        (0..count).into_par_iter().map(segment).unzip();
    Ok(Boxes {
        sizes: PerBox::Each(sizes),
        rotations: PerBox::Each(rotations),
        ..Boxes::new(centers).lines().with_gaps()
    })
}

/// Lines as a reader found them. Each list has an entry for each vertex, or for each segment.
#[derive(Debug, Default)]
pub(in crate::import) struct Lines {
    pub vertices: Vec<DVec3>,
    pub segments: Vec<[u32; 2]>,
    pub on_vertices: Vec<Column>,
    pub on_segments: Vec<Column>,
    pub paint: Paint,
}

impl Lines {
    pub fn into_layer(self, name: String, options: &ReadOptions, mut report: Report) -> Result<Imported, Fault> {
        let Self { vertices, segments: pairs, on_vertices, on_segments, paint } = self;
        let count = vertices.len();
        if let Some(bad) = parallel::position(pairs.len(), |own| pairs[own].iter().any(|&at| at as usize >= count)) {
            return Err(Fault::damaged(format!("segment {bad} has an end that is none of its {count} vertices")));
        }
        let ends = |segment: usize| pairs[segment].map(|end| end as usize);
        let mut boxes = segments(pairs.len(), 0.0, |segment| ends(segment).map(|end| vertices[end]))?;
        if let lost @ 1.. = boxes.len() - boxes.count() {
            let lost = counted(
                lost as u64,
                "segment with an end that is not a number is",
                "segments with an end that is not a number are",
            );
            report.warn(format!("{lost} left out"));
        }
        let paint = paint.simplified();
        let is_plain = paint.is_plain();
        boxes.colors = match paint {
            Paint::Plain(color) => PerBox::Shared(color),
            Paint::Vertices(colors) => PerBox::Each(pairs.iter().map(|&[first, _]| colors[first as usize]).collect()),
            Paint::Items(colors) => PerBox::Each(colors),
        };

        let of_vertices = on_vertices.len();
        let list = List { columns: on_vertices.into_iter().chain(on_segments).collect(), ..List::default() };
        let (mut attributes, shown) = list.into_attributes(|_, _| false, options, &mut report);
        let mut figures = VertexFigures::of(&vertices);
        // A segment has the mean of its ends' numbers, and the category of its first.
        for attribute in &mut attributes[..of_vertices] {
            let info = attribute.info();
            let values = &attribute.values;
            attribute.values = match info.kind {
                AttributeKind::Category { .. } => values.gather(pairs.len(), |segment| ends(segment)[0]),
                AttributeKind::Number { .. } => {
                    let mean =
                        |[from, to]: [Option<f64>; 2]| from.zip(to).map_or(f64::NAN, |(from, to)| from.midpoint(to));
                    Numbers::from_fn(pairs.len(), |segment| mean(ends(segment).map(|end| values.get(end)))).narrowed()
                }
            };
            figures.attributes.push(info);
        }
        report.vertices = Some(figures.into());
        let shown = shown.filter(|_| is_plain).map(|number| attributes[number].clone());
        boxes.attributes = attributes;
        boxes.validate()?;
        Ok(Imported::single(show(name, Content::Boxes(boxes), shown, &mut report), report))
    }
}
