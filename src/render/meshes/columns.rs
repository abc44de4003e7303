//! A layer's attributes of instances, vertices and faces, and the mask of those that pass its filters.
//!
//! A triangle takes flat values from its first vertex. So where faces have attributes, each gets a copy of that vertex
//! to itself. A column of vertices then ends with the values of those copies, one for each face.

use crate::bindings::meshes::FilterBindings;
use crate::gpu::{Access, Buffer, Commands, Exceeded, Gpu, GpuError, Result, Uploads};
use crate::render::context::FrameContext;
use crate::render::look::{GpuLook, upload_values};
use crate::scene::{AttributeInfo, Column, Meshes, Per};
use crate::shaders::meshes::filter;
use crate::shaders::shader_struct;

const WORD_BITS: usize = u32::BITS as usize;

shader_struct! {
    struct MeshFilterConstants {
        first_word: u32,
        count: u32,
    }
}

/// One attribute on the GPU.
pub(super) struct Values {
    pub per: Per,
    count: usize,
    pub buffer: Buffer,
}

pub(super) struct Columns {
    pub values: Vec<Values>,
    /// Whether each face starts with a vertex of its own.
    pub has_face_vertices: bool,
    /// The bits of the mask at which the vertices and the faces start, and its length. Each starts a word.
    pub vertex_bits: usize,
    pub face_bits: usize,
    bits: usize,
    /// `meshes/shown.hlsli` describes it. There is none without a filter.
    pub shown: Option<Buffer>,
    is_filtered: bool,
}

impl Columns {
    /// `meshes` must be valid, and `infos` must describe its attributes.
    pub fn new(uploads: &mut Uploads, meshes: &Meshes, infos: &[AttributeInfo]) -> Result<Self> {
        let has_face_vertices = meshes.attributes.iter().any(|(per, _)| *per == Per::Face);
        let vertex_bits = meshes.len().next_multiple_of(WORD_BITS);
        let face_bits = vertex_bits + meshes.count(Per::Vertex).next_multiple_of(WORD_BITS);
        let bits = face_bits + if has_face_vertices { meshes.count(Per::Face) } else { 0 };
        let mut values = Vec::new();
        for ((per, attribute), info) in meshes.attributes.iter().zip(infos) {
            let column = match per {
                Per::Vertex if has_face_vertices => with_face_vertices(&attribute.values, meshes),
                _ => attribute.values.clone(),
            };
            let bytes = (column.len() * info.stored_bytes()) as u64;
            let limit = uploads.gpu().limits().max_storage_bytes.min(u32::MAX.into());
            if bytes > limit {
                return Err(GpuError::Limit(Exceeded::MeshAttribute { name: attribute.name.clone(), bytes, limit }));
            }
            let buffer = upload_values(uploads, &column, info, 0..column.len())?;
            values.push(Values { per: *per, count: column.len(), buffer });
        }
        Ok(Self { values, has_face_vertices, vertex_bits, face_bits, bits, shown: None, is_filtered: false })
    }

    /// Whether `look` filters by an attribute of the instances.
    pub fn filters_instances(&self, look: &GpuLook) -> bool {
        look.filters.iter().any(|filter| self.values[filter.attribute].per == Per::Instance)
    }

    /// Whether it filters by one of the vertices or the faces.
    pub fn filters_faces(&self, look: &GpuLook) -> bool {
        look.filters.iter().any(|filter| self.values[filter.attribute].per != Per::Instance)
    }

    /// Gets ready for new filters.
    pub fn refilter(&mut self, gpu: &Gpu, look: &GpuLook) -> Result<()> {
        self.shown = match &self.shown {
            _ if look.filters.is_empty() => None,
            Some(shown) => Some(shown.clone()),
            None => Some(Buffer::of::<u32>(gpu, "shown parts of meshes", self.bits.div_ceil(WORD_BITS))?),
        };
        self.is_filtered = false;
        Ok(())
    }

    /// Works the mask out, if the filters are new.
    pub fn bring_up_to_date(&mut self, cmd: &mut Commands, frame: &FrameContext, look: &GpuLook) -> Result<()> {
        let Some(shown) = self.shown.as_ref().filter(|_| !self.is_filtered) else { return Ok(()) };
        cmd.pass("filter meshes", |cmd| {
            cmd.fill(&shown.into(), u32::MAX);
            cmd.barrier(Access::TRANSFER, Access::COMPUTE | Access::VERTEX);
            let set = cmd.set(FilterBindings { shown })?;
            for filter in &look.filters {
                let Values { per, count, .. } = &self.values[filter.attribute];
                let first_bit = match per {
                    Per::Instance => 0,
                    Per::Vertex => self.vertex_bits,
                    Per::Face => self.face_bits,
                };
                let table = filter.bind(cmd, *count, |attribute| (&self.values[attribute].buffer).into())?;
                cmd.compute_with(&filter::CS_MAIN, table.variant, &[frame.set, set, table.set])?
                    .push(&MeshFilterConstants { first_word: (first_bit / WORD_BITS) as u32, count: *count as u32 })
                    .dispatch_flat(count.div_ceil(WORD_BITS * filter::THREADS as usize) as u32);
                cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::VERTEX);
            }
            Ok(())
        })?;
        self.is_filtered = true;
        Ok(())
    }
}

/// The values of the vertices, padded to a word of the mask, and then that of each face's first vertex.
fn with_face_vertices(values: &Column, meshes: &Meshes) -> Column {
    let padded = values.len().next_multiple_of(WORD_BITS);
    let mut firsts = Vec::with_capacity(meshes.count(Per::Face));
    let mut first_vertex = 0;
    for group in &meshes.groups {
        firsts.extend(group.mesh.indices.iter().step_by(3).map(|&index| first_vertex + index as usize));
        first_vertex += group.mesh.vertices.len();
    }
    let source = |row: usize| row.checked_sub(padded).map_or_else(|| row.min(values.len() - 1), |face| firsts[face]);
    values.gather(padded + firsts.len(), source)
}
