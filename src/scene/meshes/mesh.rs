//! The shape that instances share.

use std::{ops::Range, sync::Arc};

use glam::{Vec2, Vec3};

use super::influence::Influence;
use super::limits::{MAX_MAGNITUDE, is_in_range, require};
use super::texture::Texture;
use crate::scene::{Bounds, SceneError};

/// A corner of some triangles.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// Where it is.
    pub position: Vec3,
    /// Points to the side from which the triangles are counter-clockwise. With zero, they are lit as flat faces.
    pub normal: Vec3,
    /// Where it is in its part's texture: (0, 0) is the top left corner and (1, 1) the bottom right.
    pub uv: Vec2,
    /// Linear red, green and blue from 0 to 1, which multiply the texture and the instance's colour.
    pub color: Vec3,
    /// From 0 to 1. It multiplies the alphas of the texture and of the instance's colour, and so the opacity.
    pub alpha: f32,
}

impl Vertex {
    /// An opaque white vertex.
    pub fn new(position: Vec3, normal: Vec3) -> Self {
        Self { position, normal, uv: Vec2::ZERO, color: Vec3::ONE, alpha: 1.0 }
    }
}

/// Triangles of a mesh that share a texture.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Which of the mesh's indices.
    pub indices: Range<u32>,
    /// The base colours, if not white.
    pub texture: Option<Arc<Texture>>,
}

/// Triangles, which are seen from both sides.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The corners.
    pub vertices: Vec<Vertex>,
    /// Three vertex numbers for each triangle.
    pub indices: Vec<u32>,
    /// Runs of triangles that follow each other and cover them all.
    pub parts: Vec<Part>,
    /// For each vertex, the joints that move it. Empty if the mesh is rigid.
    pub influences: Vec<Influence>,
}

impl Mesh {
    /// A rigid mesh with no texture.
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>) -> Self {
        let parts = vec![Part { indices: 0..indices.len() as u32, texture: None }];
        Self { vertices, indices, parts, influences: Vec::new() }
    }

    /// A cube of edge 1 about the origin, with `bevel` cut from each edge: 24 vertices and 44 triangles.
    ///
    /// A vertex has its face's normal, so that the bevels are lit as if round.
    pub fn bevelled_cube(bevel: f32) -> Self {
        let sign = |corner: u32, axis: u32| if corner >> axis & 1 == 0 { -1.0 } else { 1.0 };
        // Each corner of the cube is cut into three vertices, one on each of its faces.
        let number = |corner: u32, axis: u32| corner * 3 + axis;
        let vertex = |index: u32| {
            let signs = Vec3::from_array([0, 1, 2].map(|axis| sign(index / 3, axis)));
            let axis = index as usize % 3;
            let normal = Vec3::AXES[axis] * signs;
            Vertex::new(signs * (0.5 - bevel) + normal * bevel, normal)
        };
        let vertices: Vec<Vertex> = (0..24).map(vertex).collect();
        let mut triangles: Vec<[u32; 3]> = (0..8).map(|corner| [0, 1, 2].map(|axis| number(corner, axis))).collect();
        for axis in 0..3 {
            let u = (axis + 1) % 3;
            let v = (axis + 2) % 3;
            let ring = [0, 1 << u, 1 << u | 1 << v, 1 << v];
            let faces = [0, 1 << axis].map(|side| ring.map(|corner| number(corner | side, axis)));
            let edges = ring
                .map(|low| [number(low, u), number(low, v), number(low | 1 << axis, v), number(low | 1 << axis, u)]);
            triangles.extend(faces.into_iter().chain(edges).flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]));
        }
        for triangle in &mut triangles {
            let [a, b, c] = triangle.map(|index| vertices[index as usize].position);
            if (b - a).cross(c - a).dot(a) < 0.0 {
                triangle.swap(1, 2);
            }
        }
        // A GPU shades a vertex again unless it has only just done so. In one sweep, neighbours follow each other.
        let height = |triangle: &[u32; 3]| -> f32 {
            triangle.iter().map(|&index| vertices[index as usize].position.dot(Vec3::new(1.0, 2.0, 4.0))).sum()
        };
        triangles.sort_by(|a, b| height(a).total_cmp(&height(b)));
        Self::new(vertices, triangles.into_flattened())
    }

    /// Gives all triangles one texture.
    #[must_use]
    pub fn textured(self, texture: impl Into<Arc<Texture>>) -> Self {
        Self { parts: vec![Part { indices: 0..self.indices.len() as u32, texture: Some(texture.into()) }], ..self }
    }

    /// Gives each triangle its own vertices, with the triangle's normal. A mesh with a bad index stays as it is.
    #[must_use]
    pub fn flat_shaded(self) -> Self {
        let corners = self.indices.iter().map(|&index| self.vertices.get(index as usize).copied());
        let Some(mut vertices) = corners.collect::<Option<Vec<Vertex>>>() else { return self };
        for triangle in vertices.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|vertex| vertex.position.as_dvec3());
            let normal = (b - a).cross(c - a).normalize_or_zero().as_vec3();
            triangle.iter_mut().for_each(|vertex| vertex.normal = normal);
        }
        let influences = self.indices.iter().filter_map(|&index| self.influences.get(index as usize).copied());
        Self { indices: (0..vertices.len() as u32).collect(), influences: influences.collect(), vertices, ..self }
    }

    /// Adds the triangles of `other`. Neighbouring parts with the same texture become one, and so one draw.
    pub fn append(&mut self, other: Self) {
        let first_vertex = self.vertices.len() as u32;
        let first_index = self.indices.len() as u32;
        if !self.influences.is_empty() || !other.influences.is_empty() {
            self.influences.resize(self.vertices.len(), Influence::rigid(0));
            self.influences.extend((0..other.vertices.len()).map(|vertex| other.influence(vertex)));
        }
        self.vertices.extend(other.vertices);
        self.indices.extend(other.indices.iter().map(|index| index.saturating_add(first_vertex)));
        for Part { indices, texture } in other.parts {
            let indices = first_index.saturating_add(indices.start)..first_index.saturating_add(indices.end);
            match self.parts.last_mut() {
                Some(last) if last.texture.as_ref().map(Arc::as_ptr) == texture.as_ref().map(Arc::as_ptr) => {
                    last.indices.end = indices.end;
                }
                _ => self.parts.push(Part { indices, texture }),
            }
        }
    }

    /// The joints that move a vertex.
    pub fn influence(&self, vertex: usize) -> Influence {
        self.influences.get(vertex).copied().unwrap_or(Influence::rigid(0))
    }

    /// Whether it has colours of its own, so that an instance is not all of one colour.
    pub fn is_painted(&self) -> bool {
        self.parts.iter().any(|part| part.texture.is_some())
            || self.vertices.iter().any(|vertex| vertex.color != Vec3::ONE || vertex.alpha < 1.0)
    }

    /// Whether its own colours are translucent anywhere.
    pub fn has_alpha(&self) -> bool {
        let mut textures = self.parts.iter().filter_map(|part| part.texture.as_deref());
        self.vertices.iter().any(|vertex| vertex.alpha < 1.0)
            || textures.any(|texture| texture.texels.iter().any(|texel| !texel.is_opaque()))
    }

    /// The bounds of the vertices, as they are stored.
    pub fn bounds(&self) -> Bounds {
        self.vertices.iter().map(|vertex| vertex.position.as_dvec3()).collect()
    }

    /// Checks that the mesh can be drawn.
    ///
    /// # Errors
    /// Names the first vertex, index, part or texture that is wrong.
    pub fn validate(&self) -> Result<(), SceneError> {
        let vertices = self.vertices.len();
        let indices = self.indices.len();
        require(indices > 0 && indices.is_multiple_of(3), || {
            format!("{indices} indices do not make one or more triangles")
        })?;
        if let Some(index) = self.indices.iter().find(|&&index| index as usize >= vertices) {
            return Err(SceneError::BadMesh(format!("an index is {index}, but there are only {vertices} vertices")));
        }
        let is_good = |vertex: &Vertex| {
            [vertex.position, vertex.normal, vertex.uv.extend(vertex.alpha), vertex.color].into_iter().all(is_in_range)
        };
        if let Some(vertex) = self.vertices.iter().position(|vertex| !is_good(vertex)) {
            let fault = format!("vertex {vertex} holds a value that is not finite or is beyond {MAX_MAGNITUDE:e}");
            return Err(SceneError::BadMesh(fault));
        }
        let end = self.parts.iter().try_fold(0, |next, Part { indices, .. }| {
            (indices.start == next && indices.end > next && indices.end % 3 == 0).then_some(indices.end)
        });
        require(end.is_some_and(|end| end as usize == indices), || {
            "the parts must be runs of whole triangles that follow each other and cover them all".into()
        })?;
        if !self.influences.is_empty() && self.influences.len() != vertices {
            return Err(SceneError::Length {
                what: "influences".into(),
                expected: vertices,
                found: self.influences.len(),
            });
        }
        if let Some(vertex) = self.influences.iter().position(|influence| !influence.is_normalized()) {
            return Err(SceneError::BadMesh(format!("the weights of vertex {vertex} are negative or do not sum to 1")));
        }
        self.parts.iter().filter_map(|part| part.texture.as_deref()).try_for_each(Texture::validate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bevelled_cube_is_closed_and_wound_outward() {
        let cube = Mesh::bevelled_cube(0.1);
        assert_eq!((cube.vertices.len(), cube.indices.len(), cube.validate()), (24, 44 * 3, Ok(())));
        let edges: Vec<_> = cube.indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert!(edges.iter().all(|&(a, b)| edges.iter().filter(|&&edge| edge == (b, a)).count() == 1));
        assert!(cube.flat_shaded().vertices.iter().all(|vertex| vertex.normal.dot(vertex.position) > 0.4));
    }

    #[test]
    fn appending_joins_parts_that_share_a_texture() {
        let mut mesh = Mesh::bevelled_cube(0.1);
        mesh.append(Mesh::bevelled_cube(0.2));
        mesh.append(Mesh::bevelled_cube(0.3).textured(Texture::new([1, 1], vec![[1, 2, 3].into()])));
        assert_eq!(mesh.parts.iter().map(|part| part.indices.clone()).collect::<Vec<_>>(), [0..264, 264..396]);
        assert_eq!((mesh.indices.iter().max(), mesh.validate()), (Some(&71), Ok(())));
    }

    #[test]
    fn faults_are_named() {
        let fault = |change: fn(&mut Mesh)| {
            let mut mesh = Mesh::bevelled_cube(0.1);
            change(&mut mesh);
            mesh.validate().unwrap_err().to_string()
        };
        assert!(fault(|mesh| mesh.indices[5] = 24).contains("an index is 24"));
        assert!(fault(|mesh| mesh.indices.truncate(4)).contains("4 indices"));
        assert!(fault(|mesh| mesh.vertices[7].position.y = f32::NAN).contains("vertex 7"));
        assert!(fault(|mesh| mesh.parts[0].indices.end = 300).contains("parts"));
        assert!(fault(|mesh| mesh.influences.push(Influence::rigid(0))).contains("influences"));
    }
}
