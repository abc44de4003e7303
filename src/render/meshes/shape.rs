//! What the instances of one group share on the GPU: vertices, indices, textures and the animation's poses.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use glam::{DAffine3, DVec3, UVec4, Vec4};

use crate::gpu::{Buffer, Exceeded, GpuError, Image, Result, Sampling, Uploads};
use crate::scene::{Animation, Bounds, Group, Mesh, Per, Texture, Wrap};
use crate::shaders::meshes::mesh::MATRICES_PER_ROW;

/// `meshes/mesh.hlsli` describes the fields.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct MeshVertex {
    position_u: Vec4,
    normal_v: Vec4,
    weights: Vec4,
    joints_color: UVec4,
}

/// A mesh, moved so that its bounds are about the origin. Far from it, `f32` vertices would jitter.
pub(crate) struct Geometry {
    pub vertices: Buffer,
    pub vertex_count: u32,
    /// Those of the mesh itself. Any others each start one face.
    pub(super) own_vertices: u32,
    /// Of 32 bits.
    pub indices: Buffer,
    pub(super) parts: Vec<Part>,
    pub(super) is_painted: bool,
    pub(super) has_alpha: bool,
    /// The length of the longest edge of any triangle, as the vertices are stored.
    longest_edge: f32,
    center: DVec3,
}

pub(super) struct Part {
    pub indices: Range<u32>,
    pub texture: Option<(Image, Sampling)>,
}

pub(super) struct Poses {
    pub texture: Image,
    pub animation: Arc<Animation>,
}

pub(super) struct Shape {
    pub geometry: Arc<Geometry>,
    pub poses: Option<Poses>,
    /// Holds every pose, in the mesh's own coordinates. Vertex shaders measure from its centre.
    pub bounds: Bounds,
    /// How many vertices and faces the earlier groups have.
    pub first_vertex: usize,
    pub first_face: usize,
}

impl Geometry {
    pub(super) fn triangles(&self) -> u32 {
        self.parts.last().map_or(0, |part| part.indices.end / 3)
    }
}

impl Shape {
    /// No triangle is longer, in any pose.
    pub fn triangle_size(&self) -> f32 {
        if self.poses.is_some() { self.bounds.size().length() as f32 } else { self.geometry.longest_edge }
    }
}

/// Uploads the shapes of one layer, and each mesh and texture among them once.
pub(super) struct Shapes<'a> {
    uploads: &'a mut Uploads,
    /// A longer part of a mesh with more vertices is split, so that each piece fits in a render pass.
    most_vertices: u32,
    /// Whether each face must start with a vertex of its own.
    has_face_vertices: bool,
    vertices: usize,
    faces: usize,
    geometries: HashMap<*const Mesh, Arc<Geometry>>,
    textures: HashMap<*const Texture, Image>,
}

impl<'a> Shapes<'a> {
    pub fn new(uploads: &'a mut Uploads, most_vertices: u32, has_face_vertices: bool) -> Self {
        Self {
            uploads,
            most_vertices,
            has_face_vertices,
            vertices: 0,
            faces: 0,
            geometries: HashMap::new(),
            textures: HashMap::new(),
        }
    }

    /// `group` must be valid, and the next of its layer.
    pub fn upload(&mut self, group: &Group) -> Result<Shape> {
        let geometry = match self.geometries.get(&Arc::as_ptr(&group.mesh)) {
            Some(geometry) => geometry.clone(),
            None => Arc::new(self.geometry(&group.mesh)?),
        };
        self.geometries.insert(Arc::as_ptr(&group.mesh), geometry.clone());
        let bounds = group.mesh_bounds();
        let poses = group.animation.as_ref().map(|animation| self.poses(animation, geometry.center, bounds.center()));
        let shape =
            Shape { geometry, poses: poses.transpose()?, bounds, first_vertex: self.vertices, first_face: self.faces };
        self.vertices += Per::Vertex.count_in(group);
        self.faces += Per::Face.count_in(group);
        Ok(shape)
    }

    fn geometry(&mut self, mesh: &Mesh) -> Result<Geometry> {
        let gpu = self.uploads.gpu();
        let own = mesh.vertices.len();
        let vertices = own + if self.has_face_vertices { mesh.indices.len() / 3 } else { 0 };
        if vertices - 1 > gpu.limits().max_index as usize {
            let limit = u64::from(gpu.limits().max_index) + 1;
            return Err(GpuError::Limit(Exceeded::MeshVertices { vertices, limit }));
        }
        let center = mesh.bounds().center();
        let index =
            |at: usize| if vertices > own && at.is_multiple_of(3) { (own + at / 3) as u32 } else { mesh.indices[at] };
        let vertex = |index: usize| {
            let index = index.checked_sub(own).map_or(index, |face| mesh.indices[3 * face] as usize);
            let vertex = mesh.vertices[index];
            let influence = mesh.influence(index);
            let color =
                vertex.color.extend(vertex.alpha).to_array().map(|share| (share * f32::from(u16::MAX)).round() as u16);
            MeshVertex {
                position_u: (vertex.position.as_dvec3() - center).as_vec3().extend(vertex.uv.x),
                normal_v: vertex.normal.normalize_or_zero().extend(vertex.uv.y),
                weights: influence.weights.into(),
                joints_color: bytemuck::cast([influence.joints, color]),
            }
        };
        let longest = if vertices > self.most_vertices as usize { self.most_vertices / 3 * 3 } else { u32::MAX };
        let mut parts = Vec::new();
        for part in &mesh.parts {
            let texture = part.texture.as_ref().map(|texture| self.texture(texture)).transpose()?;
            let piece = |start: u32| start..start.saturating_add(longest).min(part.indices.end);
            let pieces = part.indices.clone().step_by(longest as usize).map(piece);
            parts.extend(pieces.map(|indices| Part { indices, texture: texture.clone() }));
        }
        Ok(Geometry {
            vertices: self.uploads.buffer_with("mesh vertices", vertices, vertex)?,
            vertex_count: vertices as u32,
            own_vertices: own as u32,
            indices: self.uploads.buffer_with("mesh indices", mesh.indices.len(), index)?,
            parts,
            is_painted: mesh.is_painted(),
            has_alpha: mesh.has_alpha(),
            longest_edge: longest_edge(mesh),
            center,
        })
    }

    fn texture(&mut self, texture: &Arc<Texture>) -> Result<(Image, Sampling)> {
        let image = match self.textures.get(&Arc::as_ptr(texture)) {
            Some(image) => image.clone(),
            None => self.uploads.color_texture("base color", texture.size, &texture.texels)?,
        };
        self.textures.insert(Arc::as_ptr(texture), image.clone());
        let wrap = texture.wrap.map(|wrap| match wrap {
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        });
        Ok((image, Sampling { wrap, magnify: if texture.smooth { vk::Filter::LINEAR } else { vk::Filter::NEAREST } }))
    }

    /// The matrices take vertices measured from `stored_center` to positions measured from `posed_center`.
    fn poses(&mut self, animation: &Arc<Animation>, stored_center: DVec3, posed_center: DVec3) -> Result<Poses> {
        let [before, after] = [stored_center, -posed_center].map(DAffine3::from_translation);
        let rows = |matrix: &glam::Affine3| {
            let columns = glam::DMat4::from(after * matrix.as_daffine3() * before);
            [0, 1, 2].map(|row| columns.row(row).as_vec4())
        };
        let mut texels: Vec<Vec4> = animation.matrices.iter().flat_map(rows).collect();
        let width = texels.len().min(3 * MATRICES_PER_ROW as usize);
        texels.resize(texels.len().next_multiple_of(width), Vec4::ZERO);
        let size = [width, texels.len() / width].map(|side| side as u32);
        let texture = self.uploads.texture("poses", vk::Format::R32G32B32A32_SFLOAT, size, &texels)?;
        Ok(Poses { texture, animation: animation.clone() })
    }
}

fn longest_edge(mesh: &Mesh) -> f32 {
    let squared = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| mesh.vertices[index as usize].position);
        a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a))
    };
    mesh.indices.as_chunks().0.iter().map(squared).fold(0.0, f32::max).sqrt()
}
