//! A glTF mesh's primitives, joined into one mesh.

use glam::{DVec2, DVec3, Vec3};
use gltf_json::mesh::{Mode, MorphTarget, Primitive, Semantic};
use gltf_json::{self as json, Accessor, Index, validation::Checked};

use super::document::Document;
use super::material::Materials;
use crate::import::error::Fault;
use crate::scene::{Influence, Mesh, Vertex};

/// A vertex and its joints, in the primitive and in a mesh that has room to grow.
const BYTES_PER_VERTEX: usize = 3 * (size_of::<Vertex>() + size_of::<Influence>());

/// Reads the triangles of `mesh` at these `morph_weights`, and its influences if it is `skinned`.
pub(super) fn read(
    document: &Document,
    materials: &mut Materials,
    mesh: &json::Mesh,
    morph_weights: &[f32],
    skinned: bool,
) -> Result<Mesh, Fault> {
    let mut joined = Mesh::default();
    for (number, primitive) in mesh.primitives.iter().enumerate().filter(|(_, primitive)| has_triangles(primitive)) {
        let reader = Reader { document, primitive, morph_weights };
        joined.append(reader.read(materials, skinned).map_err(|fault| fault.within("primitive", number))?);
    }
    Ok(joined)
}

/// Whether a primitive is a surface, and not points or lines.
pub(super) fn has_triangles(primitive: &Primitive) -> bool {
    matches!(primitive.mode, Checked::Valid(Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))
}

/// Some exporters give every primitive the vertices of the whole model, and tell them apart only by their indices.
fn without_unused_vertices(mesh: Mesh) -> Mesh {
    let mut numbers = vec![None; mesh.vertices.len()];
    let mut kept = Mesh { parts: mesh.parts, ..Mesh::default() };
    for index in mesh.indices.into_iter().map(|index| index as usize) {
        kept.indices.push(*numbers[index].get_or_insert_with(|| {
            kept.vertices.push(mesh.vertices[index]);
            kept.influences.extend(mesh.influences.get(index));
            kept.vertices.len() as u32 - 1
        }));
    }
    kept
}

struct Reader<'a> {
    document: &'a Document<'a>,
    primitive: &'a Primitive,
    morph_weights: &'a [f32],
}

impl Reader<'_> {
    fn read(&self, materials: &mut Materials, skinned: bool) -> Result<Mesh, Fault> {
        // The standard has a primitive with no positions skipped.
        let Some(positions) = self.attribute(Semantic::Positions) else { return Ok(Mesh::default()) };
        let positions = self.morphed(self.document.read(positions)?, |target| target.positions)?;
        let count = positions.len();
        let indices = self.indices(count)?;
        let paint = materials.paint(self.primitive.material)?;
        if indices.is_empty() || paint.is_invisible {
            return Ok(Mesh::default());
        }
        let mut normals = self.morphed(self.values(Semantic::Normals, count)?, |target| target.normals)?;
        // Exporters write NaN or zero where a triangle has no area, and some write nothing else.
        if normals.iter().all(|normal| normal.try_normalize().is_none()) {
            normals.clear();
        }
        let corners = if normals.is_empty() { indices.len() } else { 0 };
        self.document.reserve(count.max(corners) * BYTES_PER_VERTEX)?;
        let alpha = paint.alpha.unwrap_or(1.0);
        let vertex = |position| Vertex { color: paint.color, alpha, ..Vertex::new(position, Vec3::ZERO) };
        let mut mesh = Mesh::new(positions.into_iter().map(vertex).collect(), indices);
        for (vertex, normal) in mesh.vertices.iter_mut().zip(&normals) {
            vertex.normal = normal.normalize_or_zero();
        }
        for (vertex, color) in mesh.vertices.iter_mut().zip(self.values(Semantic::Colors(0), count)?) {
            vertex.color *= DVec3::from(color).as_vec3();
        }
        if paint.alpha.is_some() && self.colors_have_alpha()? {
            for (vertex, [.., alpha]) in mesh.vertices.iter_mut().zip(self.values::<4>(Semantic::Colors(0), count)?) {
                vertex.alpha *= alpha.clamp(0.0, 1.0) as f32;
            }
        }
        if let Some(texture) = paint.texture {
            for (vertex, uv) in mesh.vertices.iter_mut().zip(self.values(Semantic::TexCoords(paint.uv_set), count)?) {
                vertex.uv = paint.uv_transform.transform_point2(DVec2::from(uv).as_vec2());
            }
            mesh = mesh.textured(texture);
        }
        if skinned {
            mesh.influences = self.influences(count)?;
        }
        mesh.validate()?;
        Ok(if normals.is_empty() { mesh.flat_shaded() } else { without_unused_vertices(mesh) })
    }

    fn attribute(&self, semantic: Semantic) -> Option<Index<Accessor>> {
        self.primitive.attributes.get(&Checked::Valid(semantic)).copied()
    }

    fn colors_have_alpha(&self) -> Result<bool, Fault> {
        let Some(colors) = self.attribute(Semantic::Colors(0)) else { return Ok(false) };
        Ok(self.document.get("accessor", colors)?.type_ == Checked::Valid(json::accessor::Type::Vec4))
    }

    /// An attribute of `count` vertices, or nothing if they lack it. What is not finite is zero.
    fn values<const N: usize>(&self, semantic: Semantic, count: usize) -> Result<Vec<[f64; N]>, Fault> {
        let Some(accessor) = self.attribute(semantic) else { return Ok(Vec::new()) };
        let mut values = self.document.read_loosely(accessor, count)?;
        values.as_flattened_mut().iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
        Ok(values)
    }

    /// `values` with the morph targets added at their weights.
    fn morphed(
        &self,
        values: Vec<[f64; 3]>,
        of_target: fn(&MorphTarget) -> Option<Index<Accessor>>,
    ) -> Result<Vec<Vec3>, Fault> {
        let mut values: Vec<Vec3> = values.into_iter().map(|value| DVec3::from(value).as_vec3()).collect();
        for (target, &weight) in self.primitive.targets.iter().flatten().zip(self.morph_weights) {
            if let Some(accessor) = of_target(target).filter(|_| weight != 0.0) {
                for (value, change) in values.iter_mut().zip(self.document.read(accessor)?) {
                    *value += DVec3::from(change).as_vec3() * weight;
                }
            }
        }
        Ok(values)
    }

    /// Three indices for each triangle, whatever the primitive's mode.
    fn indices(&self, vertices: usize) -> Result<Vec<u32>, Fault> {
        let mut stored: Vec<u32> = match self.primitive.indices {
            Some(accessor) => self.document.read(accessor)?.into_iter().map(|[index]| index as u32).collect(),
            None => (0..vertices as u32).collect(),
        };
        let triangles = 0..stored.len().saturating_sub(2);
        Ok(match self.primitive.mode {
            Checked::Valid(Mode::TriangleStrip) => {
                triangles.flat_map(|at| [stored[at], stored[at + 1 + at % 2], stored[at + 2 - at % 2]]).collect()
            }
            Checked::Valid(Mode::TriangleFan) => {
                triangles.flat_map(|at| [stored[at + 1], stored[at + 2], stored[0]]).collect()
            }
            _ => {
                stored.truncate(stored.len() / 3 * 3);
                stored
            }
        })
    }

    /// Each vertex's four strongest joints, from all its sets.
    fn influences(&self, count: usize) -> Result<Vec<Influence>, Fault> {
        let mut sets = Vec::new();
        for set in (0..).take_while(|&set| self.attribute(Semantic::Joints(set)).is_some()) {
            sets.push((
                self.values::<4>(Semantic::Joints(set), count)?,
                self.values::<4>(Semantic::Weights(set), count)?,
            ));
        }
        let strongest = |vertex: usize| {
            let of_vertex = sets.iter().filter_map(|(joints, weights)| joints.get(vertex).zip(weights.get(vertex)));
            let mut shares: Vec<_> = of_vertex.flat_map(|(joints, weights)| joints.iter().zip(weights)).collect();
            shares.retain(|&(_, &weight)| weight > 0.0);
            shares.sort_by(|a, b| b.1.total_cmp(a.1));
            shares.truncate(4);
            let total: f64 = shares.iter().map(|share| share.1).sum();
            let mut influence = Influence::rigid(0);
            for (slot, (&joint, weight)) in shares.into_iter().enumerate() {
                influence.joints[slot] = joint as u16;
                influence.weights[slot] = (weight / total) as f32;
            }
            influence
        };
        Ok((0..count).map(strongest).collect())
    }
}
