//! What has been drawn so far, by layer and in the world's coordinates.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::{DAffine3, DVec3};

use super::drawing::{Drawing, LayerStyle, name_of};
use crate::import::Fault;
use crate::import::shapes::{Polygons, check_layers};
use crate::memory::Tally;
use crate::scene::Color;

/// Blocks and curves may unfold into this many values and vertices, and into one more for each byte of the file.
const FREE_STEPS: u64 = 1 << 24;
/// What a vertex takes here, and as part of a layer.
const VERTEX_BYTES: u64 = 96;

#[derive(Default)]
pub(super) struct Faces {
    pub vertices: Vec<DVec3>,
    pub polygons: Polygons,
    pub colors: Vec<Color>,
}

#[derive(Default)]
pub(super) struct Strokes {
    pub vertices: Vec<DVec3>,
    pub segments: Vec<[u32; 2]>,
    pub colors: Vec<Color>,
}

/// What one layer of the drawing holds.
pub(super) struct Sketch {
    pub name: String,
    pub color: Color,
    pub is_off: bool,
    pub faces: Faces,
    pub lines: Strokes,
    pub points: Vec<(DVec3, Color)>,
}

impl Sketch {
    /// How many of faces, lines and points it has.
    pub fn kinds(&self) -> usize {
        [self.faces.polygons.len(), self.lines.segments.len(), self.points.len()]
            .iter()
            .filter(|&&count| count > 0)
            .count()
    }
}

/// How an entity is drawn.
#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub sketch: usize,
    pub color: Color,
    pub to_world: DAffine3,
}

pub(super) struct Canvas {
    pub sketches: Vec<Sketch>,
    /// How many entities of each kind were not drawn.
    pub left_out: BTreeMap<String, u64>,
    /// What is not drawn of the others.
    pub simplified: BTreeSet<&'static str>,
    /// The sketch of each layer, by its name in upper case.
    numbers: HashMap<Vec<u8>, usize>,
    steps_left: u64,
    memory: Tally,
}

impl Canvas {
    pub fn new(file_bytes: u64) -> Self {
        Self {
            sketches: Vec::new(),
            left_out: BTreeMap::new(),
            simplified: BTreeSet::new(),
            numbers: HashMap::new(),
            steps_left: (FREE_STEPS + file_bytes).min(u32::MAX.into()),
            memory: Tally::default(),
        }
    }

    /// The number of a layer's sketch.
    pub fn sketch(&mut self, layer: &[u8], drawing: &Drawing) -> Result<usize, Fault> {
        let key = layer.to_ascii_uppercase();
        if let Some(&number) = self.numbers.get(&key) {
            return Ok(number);
        }
        check_layers(self.sketches.len() + 1)?;
        let LayerStyle { color, is_off } =
            drawing.layers.get(&key).copied().unwrap_or(LayerStyle { color: Color::DEFAULT, is_off: false });
        let name = name_of(layer);
        self.numbers.insert(key, self.sketches.len());
        self.sketches.push(Sketch {
            name,
            color,
            is_off,
            faces: Faces::default(),
            lines: Strokes::default(),
            points: Vec::new(),
        });
        Ok(self.sketches.len() - 1)
    }

    /// Books some work, so that a small file cannot take all memory or time.
    pub fn spend(&mut self, steps: usize) -> Result<(), Fault> {
        self.steps_left = self.steps_left.checked_sub(steps as u64).ok_or_else(|| {
            Fault::too_large("describes far more shapes than it holds").help("export it with its blocks exploded")
        })?;
        Ok(())
    }

    fn book(&mut self, vertices: usize) -> Result<(), Fault> {
        self.spend(vertices)?;
        Ok(self.memory.take(vertices as u64 * VERTEX_BYTES)?)
    }

    pub fn point(&mut self, pen: &Pen, point: DVec3) -> Result<(), Fault> {
        self.book(1)?;
        self.sketches[pen.sketch].points.push((pen.to_world.transform_point3(point), pen.color));
        Ok(())
    }

    /// Joins each of `points` to the next.
    pub fn path(&mut self, pen: &Pen, points: &[DVec3]) -> Result<(), Fault> {
        if let [only] = points {
            return self.point(pen, *only);
        }
        self.book(points.len())?;
        let Strokes { vertices, segments, colors } = &mut self.sketches[pen.sketch].lines;
        let first = vertices.len() as u32;
        vertices.extend(points.iter().map(|&point| pen.to_world.transform_point3(point)));
        segments.extend((first + 1..vertices.len() as u32).map(|end| [end - 1, end]));
        colors.resize(segments.len(), pen.color);
        Ok(())
    }

    /// Draws `faces`, each with its colour, whose corners are numbers among `points`. A fourth corner that repeats
    /// another is dropped, which is how a triangle is written where four corners are expected.
    pub fn mesh(
        &mut self,
        pen: &Pen,
        points: &[DVec3],
        faces: impl IntoIterator<Item = (impl AsRef<[u32]>, Color)>,
    ) -> Result<(), Fault> {
        self.book(points.len())?;
        let Faces { vertices, polygons, colors } = &mut self.sketches[pen.sketch].faces;
        let first = vertices.len() as u32;
        vertices.extend(points.iter().map(|&point| pen.to_world.transform_point3(point)));
        for (corners, color) in faces {
            let corners = corners.as_ref();
            if corners.iter().any(|&corner| corner as usize >= points.len()) {
                return Err(Fault::damaged("a face of a mesh has a corner that is none of its vertices"));
            }
            let corners = match corners {
                [triangle @ .., last]
                    if triangle.len() == 3
                        && triangle.iter().any(|&own| points[own as usize] == points[*last as usize]) =>
                {
                    triangle
                }
                _ => corners,
            };
            if corners.len() >= 3 {
                polygons.corners.extend(corners.iter().map(|corner| first + corner));
                polygons.close();
                colors.push(color);
            }
        }
        Ok(())
    }
}
