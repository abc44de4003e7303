//! Triangles at map coordinates.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::paint::{Paint, show};
use crate::import::columns::{Column, List};
use crate::import::report::VertexFigures;
use crate::import::text::counted;
use crate::import::{Fault, Imported, ReadOptions, Report};
use crate::memory;
use crate::parallel;
use crate::scene::{Color, Content, Instance, Mesh, Meshes, Per, SceneError, Texture, Vertex};

/// How many vertices choose the origin.
const SAMPLED_VERTICES: usize = 1 << 10;
/// What files call the place of a vertex in a texture, and other values that make a dull colouring.
const DULL_NAMES: [&str; 11] =
    ["s", "t", "u", "v", "texture_u", "texture_v", "flags", "texnumber", "object", "group", "material"];

/// Triangles at coordinates of any size, each lit as the flat face that it is.
///
/// The vertices are stored from a point in their midst, so that they lose no more to single precision at a northing of
/// seven million than they would at zero.
///
/// # Errors
/// If there is no triangle, one names no vertex, or a vertex is not finite.
pub fn surface(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Result<Meshes, SceneError> {
    let (mesh, transform) = mesh_of(vertices, triangles.to_vec());
    let meshes = Meshes::new(mesh, vec![Instance::new(transform, Color::DEFAULT)]);
    meshes.validate().map(|()| meshes)
}

/// The origin is a median, so that a stray vertex does not draw it away from the rest.
fn mesh_of(vertices: &[DVec3], triangles: Vec<[u32; 3]>) -> (Mesh, DAffine3) {
    let sample = || vertices.iter().step_by((vertices.len() / SAMPLED_VERTICES) | 1).filter(|own| own.is_finite());
    let median = |axis: usize| {
        let mut values: Vec<f64> = sample().map(|vertex| vertex[axis]).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(0.0)
    };
    let origin = DVec3::from([0, 1, 2].map(median));
    let vertices = parallel::map(vertices, |&vertex| Vertex::new((vertex - origin).as_vec3(), Vec3::ZERO));
    (Mesh::new(vertices, triangles.into_flattened()), DAffine3::from_translation(origin))
}

/// A picture that lies on a surface.
#[derive(Debug)]
pub(in crate::import) struct Drape {
    pub texture: Arc<Texture>,
    /// Where each vertex is in it, from the top left corner.
    pub places: Vec<Vec2>,
}

/// A surface as a reader found it. Each list that is not empty has an entry for each vertex, or for each triangle.
#[derive(Debug, Default)]
pub(in crate::import) struct Surface {
    pub vertices: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// With none, each triangle is flat.
    pub normals: Vec<Vec3>,
    pub on_vertices: Vec<Column>,
    pub on_triangles: Vec<Column>,
    pub paint: Paint,
    pub drape: Option<Drape>,
}

impl Surface {
    pub fn into_layer(mut self, name: String, options: &ReadOptions, mut report: Report) -> Result<Imported, Fault> {
        let count = self.vertices.len();
        if let Some(bad) =
            parallel::position(self.triangles.len(), |own| self.triangles[own].iter().any(|&at| at as usize >= count))
        {
            return Err(Fault::damaged(format!("triangle {bad} has a corner that is none of its {count} vertices")));
        }
        if count.max(3 * self.triangles.len()) > u32::MAX as usize {
            return Err(Fault::too_large(format!("has a surface of more than {} triangles, the limit", u32::MAX / 3)));
        }
        report.vertices = Some(VertexFigures::of(&self.vertices).into());
        self.drop_unplaced(&mut report)?;
        self.paint = std::mem::take(&mut self.paint).simplified();
        self.paint_vertices()?;

        memory::check((self.vertices.len() * size_of::<Vertex>()) as u64)?;
        let (mut mesh, transform) = mesh_of(&self.vertices, self.triangles);
        parallel::update(&mut mesh.vertices, |index, vertex| {
            let normal = self.normals.get(index).filter(|normal| normal.is_finite());
            vertex.normal = normal.map_or(vertex.normal, |normal| normal.normalize_or_zero());
        });
        let is_plain = self.paint.is_plain() && self.drape.is_none();
        let mut color = Color::WHITE;
        match (self.drape, self.paint) {
            (Some(Drape { texture, places }), _) => {
                let places = mesh.vertices.iter_mut().zip(places).filter(|(_, place)| place.is_finite());
                places.for_each(|(vertex, place)| vertex.uv = place);
                mesh = mesh.textured(texture);
            }
            (None, Paint::Plain(own)) => color = own,
            (None, Paint::Vertices(colors) | Paint::Items(colors)) => {
                parallel::update(&mut mesh.vertices, |index, vertex| {
                    vertex.color = colors.get(index).map_or(vertex.color, |own| own.to_linear().as_vec3());
                });
            }
        }

        let on_vertices = self.on_vertices.len();
        let columns = self.on_vertices.into_iter().chain(self.on_triangles).collect();
        let list = List { columns, ..List::default() };
        let (attributes, shown) = list.into_attributes(|_, name| DULL_NAMES.contains(&name), options, &mut report);
        let shown = shown.filter(|_| is_plain).map(|number| attributes[number].clone());
        let per = |number: usize| if number < on_vertices { Per::Vertex } else { Per::Face };
        let attributes = (0..).map(per).zip(attributes).collect();
        let meshes = Meshes { attributes, ..Meshes::new(mesh, vec![Instance::new(transform, color)]) };
        meshes.validate()?;
        Ok(Imported::single(show(name, Content::Meshes(meshes), shown, &mut report), report))
    }

    /// Leaves out the triangles with a corner that has no place, which is how a grid of heights marks its holes.
    fn drop_unplaced(&mut self, report: &mut Report) -> Result<(), Fault> {
        if parallel::all(self.vertices.len(), |vertex| self.vertices[vertex].is_finite()) {
            return Ok(());
        }
        let is_placed = |&own: &usize| self.triangles[own].iter().all(|&at| self.vertices[at as usize].is_finite());
        let kept: Vec<usize> = (0..self.triangles.len()).filter(is_placed).collect();
        let &first = kept.first().ok_or_else(|| Fault::malformed("has no triangle whose corners are all numbers"))?;
        if let lost @ 1.. = self.triangles.len() - kept.len() {
            let lost = counted(
                lost as u64,
                "triangle with a corner that is not a number is",
                "triangles with a corner that is not a number are",
            );
            report.warn(format!("{lost} left out"));
        }
        let anywhere = self.vertices[self.triangles[first][0] as usize];
        self.vertices.iter_mut().filter(|vertex| !vertex.is_finite()).for_each(|vertex| *vertex = anywhere);
        self.triangles = kept.iter().map(|&own| self.triangles[own]).collect();
        self.on_triangles.iter_mut().for_each(|column| *column = column.gather(kept.len(), |row| kept[row]));
        if let Paint::Items(colors) = &mut self.paint {
            *colors = kept.iter().map(|&own| colors[own]).collect();
        }
        Ok(())
    }

    /// Gives triangles that have colours their own vertices, since only those carry one.
    fn paint_vertices(&mut self) -> Result<(), Fault> {
        let Paint::Items(colors) = &self.paint else { return Ok(()) };
        let corners = self.triangles.as_flattened();
        memory::check((corners.len() * size_of::<Vertex>()) as u64)?;
        fn each<T: Copy + Send + Sync>(values: &mut Vec<T>, corners: &[u32]) {
            if !values.is_empty() {
                *values = parallel::map(corners, |&corner| values[corner as usize]);
            }
        }
        each(&mut self.vertices, corners);
        each(&mut self.normals, corners);
        self.drape.iter_mut().for_each(|drape| each(&mut drape.places, corners));
        self.on_vertices
            .iter_mut()
            .for_each(|column| *column = column.gather(corners.len(), |row| corners[row] as usize));
        self.paint = Paint::Vertices(colors.iter().flat_map(|&color| [color; 3]).collect());
        self.triangles = (0..self.triangles.len() as u32).map(|own| [0, 1, 2].map(|corner| 3 * own + corner)).collect();
        Ok(())
    }
}
