//! One frame's draws of meshes, and the render passes that hold them.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use ash::vk::{self, Format};
use glam::{DAffine3, DVec3, Vec4};

use super::columns::Columns;
use super::layer::{MeshLayer, Page};
use super::placement::{Placement, shortened};
use super::shape::{Geometry, MeshVertex, Shape};
use crate::bindings::meshes::MeshBindings;
use crate::gpu::{Buffer, Commands, Gpu, Image, Raster, Readback, Result, Sampling, Set, VertexStream};
use crate::render::clip::ClipBox;
use crate::render::context::FrameContext;
use crate::render::cuts::{Cuts, plane_count};
use crate::render::layers::{Items, Open};
use crate::render::look::BoundTable;
use crate::render::projection::LayerView;
use crate::scene::{ColorTable, Per};
use crate::shaders::common::opacity::{PEELS, TRANSLUCENT, VARIED, WIREFRAME};
use crate::shaders::meshes::{draw, mesh};
use crate::shaders::{Shader, Specialization, shader_struct};

/// The splat has a thread for each triangle of a draw, and numbers them in one word.
const MAX_DRAW_TRIANGLES: u64 = 1 << 30;
/// One thread takes all pixels of a splatted triangle, and lavapipe ends its loops after 65,535 rounds.
const MAX_SPLAT_WIDTH: u32 = 128;

const FLOAT4: Format = Format::R32G32B32A32_SFLOAT;
const UINT4: Format = Format::R32G32B32A32_UINT;

/// A mesh's vertices.
pub(crate) const VERTEX_STREAM: VertexStream = VertexStream {
    stride: size_of::<MeshVertex>() as u32,
    rate: vk::VertexInputRate::VERTEX,
    attributes: &[(FLOAT4, 0), (FLOAT4, 16), (FLOAT4, 32), (UINT4, 48)],
};

/// A mesh's vertices, and a second stream of `Placement`s or `Instance`s, which are laid out alike.
pub(crate) const INSTANCE_STREAMS: &[VertexStream] = &[
    VERTEX_STREAM,
    VertexStream {
        stride: size_of::<Placement>() as u32,
        rate: vk::VertexInputRate::INSTANCE,
        attributes: &[(UINT4, 0), (UINT4, 16), (UINT4, 32), (UINT4, 48)],
    },
];

shader_struct! {
    struct MeshConstants {
        view: LayerView,
        cuts: Cuts,
        clip: ClipBox,
        word: u32,
        joints: u32,
        last_frame: u32,
        cycle: f32,
        own_vertices: u32,
        first_vertex: u32,
        first_face_vertex: u32,
        first_face: u32,
        vertex_bits: u32,
        filters_instances: u32,
        opacity: f32,
        ghost: f32,
    }
}

/// What the pages of one layer share, during one frame.
pub(super) struct LayerDraw<'a> {
    pub view: LayerView,
    pub cuts: Cuts,
    pub cut_planes: u32,
    /// Whether it has a section, on which its meshes leave a trace.
    pub is_traced: bool,
    pub clip: ClipBox,
    /// Whether the look has a clip box, and whether it filters by an attribute of the instances.
    pub clips: bool,
    pub filters_instances: bool,
    /// Whether single precision is too little to place the instances.
    pub long_lens: bool,
    /// Whether none of it is in the picture.
    pub is_out_of_view: bool,
    /// The mask of what passes the filters. It means something only if there are any.
    pub shown: Buffer,
    /// The shaders' `VEIL`.
    pub veil: u32,
    opacity: f32,
    ghost: f32,
    word: u32,
    columns: &'a Columns,
    coloring: u32,
    hides_faces: bool,
    table: BoundTable,
}

impl LayerDraw<'_> {
    pub fn is_wireframe(&self) -> bool {
        self.veil & WIREFRAME != 0
    }
}

/// What culling may change of one layer.
pub(super) struct Target<'a> {
    pub pages: &'a mut [Page],
    /// Where to put how many instances pass the look, if that is not yet known.
    pub count: Option<&'a mut Option<Vec<Readback>>>,
}

/// One page of a layer, during one frame.
pub(crate) struct PageDraw<'a> {
    /// The id of its first instance.
    pub first_item: u32,
    pub count: u32,
    /// Its placements, if the layer is in [`Storage::Host`].
    pub host: &'a [Placement],
    /// Its placements otherwise.
    pub placements: Buffer,
    /// The slot index and the slots, if any instance has moved to one.
    pub slots: Option<[Buffer; 2]>,
    /// Whether `placements` differs from the last frame's.
    pub is_changed: bool,
    pub(super) layer: Rc<LayerDraw<'a>>,
    /// Each shape, with the page's instances of it.
    pub(super) groups: Vec<(&'a Shape, Range<u32>)>,
}

/// One part of one mesh, for some instances that follow each other in a page.
pub(crate) struct Draw<'a> {
    /// The page's number in the frame.
    pub page: usize,
    /// Counted from the page's first.
    pub instances: Range<u32>,
    pub geometry: &'a Arc<Geometry>,
    pub indices: Range<u32>,
    /// The most vertices that it shades.
    vertices: u64,
    pub(super) shape: &'a Shape,
    part: usize,
}

impl Draw<'_> {
    /// Whether its vertices fit a storage binding.
    pub(super) fn can_fetch(&self, gpu: &Gpu) -> bool {
        self.geometry.vertices.size() <= gpu.limits().max_storage_bytes
    }
}

/// The pages of the visible layers, during one frame.
pub(crate) struct MeshFrame<'a> {
    pub context: &'a FrameContext<'a>,
    pub pages: Vec<PageDraw<'a>>,
    white: &'a Image,
    /// For the meshes that have so many triangles: how many instances there are, and in how many parts of groups.
    alike: HashMap<u32, [u64; 2]>,
}

impl<'a> MeshFrame<'a> {
    pub(super) fn new(context: &'a FrameContext<'a>, white: &'a Image) -> Self {
        Self { context, pages: Vec::new(), white, alike: HashMap::new() }
    }

    /// Adds a layer's pages, and gives what culling may change of it.
    pub(super) fn add(&mut self, cmd: &mut Commands, layer: Open<'a, MeshLayer>, word: u32) -> Result<Target<'a>> {
        let Open { items, transform, look, .. } = layer;
        let count = items.count();
        let is_translucent = items.is_noisy(look);
        let veil = [
            (TRANSLUCENT, is_translucent),
            (VARIED, look.resolved.ghost > 0.0),
            (WIREFRAME, look.resolved.wireframe),
            (PEELS, is_translucent && self.context.tallies.is_some()),
        ];
        let MeshLayer { groups, origin, bounds, page_size, pages, host, columns, counted, .. } = items;
        columns.bring_up_to_date(cmd, self.context, look)?;
        let to_world = *transform * DAffine3::from_translation(*origin);
        let mut clip = ClipBox::new(look.clip(), bounds.transformed(transform), &to_world);
        // A centre that is on a face must lose the same bits as the face.
        [clip.min_low, clip.max_low] =
            [clip.min_low, clip.max_low].map(|low: Vec4| shortened(low.truncate()).extend(0.0));
        let coloring = match look.colors.as_ref().map(|table| columns.values[table.attribute].per) {
            None if look.solid.is_some() => mesh::ONE_COLOR,
            None => mesh::OWN_COLORS,
            Some(Per::Instance) => mesh::BY_INSTANCE,
            Some(Per::Face) => mesh::BY_FACE,
            Some(Per::Vertex) if look.resolved.colors.as_ref().is_some_and(ColorTable::is_ramp) => mesh::BY_VERTEX_RAMP,
            Some(Per::Vertex) => mesh::BY_VERTEX,
        };
        let table = match &look.colors {
            Some(table) => table.bind(cmd, &columns.values[table.attribute].buffer)?,
            None => self.context.blanks.table.bind(cmd, look.solid.as_ref().unwrap_or(&self.context.blanks.buffer))?,
        };
        // The bounds of a batch are worked out in single precision, and skinning rounds too.
        let slack = DVec3::splat(1e-3 * bounds.size().length() + 1e-6 * bounds.center().length());
        let layer = Rc::new(LayerDraw {
            view: self.context.view.for_layer(&to_world),
            cuts: Cuts::new(&look.resolved.kept, &self.context.view, &to_world),
            cut_planes: plane_count(&look.resolved.kept),
            is_traced: look.resolved.kept.section().is_some(),
            clip,
            clips: look.clip().is_some(),
            long_lens: !self.context.view.suits_single_precision(*bounds, transform, false),
            is_out_of_view: !self.context.view.may_show(bounds.grown(slack).transformed(transform)),
            filters_instances: columns.filters_instances(look),
            shown: columns.shown.as_ref().unwrap_or(&self.context.blanks.buffer).clone(),
            veil: veil.into_iter().filter(|bit| bit.1).map(|bit| bit.0).sum(),
            opacity: look.resolved.opacity.on_surfaces().strength() as f32,
            ghost: look.resolved.ghost as f32,
            word,
            coloring,
            hides_faces: columns.filters_faces(look),
            columns,
            table,
        });
        let groups: &'a [_] = groups;
        let host: &'a [_] = host;
        for (Shape { geometry, .. }, ids) in groups {
            let [instances, parts] = self.alike.entry(geometry.triangles()).or_default();
            *instances += ids.len() as u64;
            *parts += geometry.parts.len() as u64;
        }
        for (page, first) in pages.iter_mut().zip((0..count).step_by(*page_size)) {
            let end = count.min(first + *page_size);
            let in_page = |(shape, ids): &'a (Shape, Range<usize>)| {
                let [start, end] = [ids.start, ids.end].map(|id| (id.clamp(first, end) - first) as u32);
                (start < end).then_some((shape, start..end))
            };
            self.pages.push(PageDraw {
                first_item: first as u32,
                count: (end - first) as u32,
                host: host.get(first..end).unwrap_or_default(),
                placements: page.placements.clone(),
                slots: page.slots.as_mut().map(|slots| slots.bind(cmd)).transpose()?,
                is_changed: std::mem::take(&mut page.is_changed),
                layer: layer.clone(),
                groups: groups.iter().filter_map(in_page).collect(),
            });
        }
        let needs_count = (layer.clips || layer.filters_instances) && counted.is_none();
        Ok(Target { pages, count: needs_count.then_some(counted) })
    }

    /// Every draw, in the order of the ids, each small enough for one render pass.
    ///
    /// With no `indexed` draws, every index is a vertex to shade.
    pub fn draws(&self, indexed: bool) -> Vec<Draw<'a>> {
        let mut draws = Vec::new();
        for (page, (shape, instances)) in
            (0..).zip(&self.pages).flat_map(|(number, page)| page.groups.iter().map(move |it| (number, it)))
        {
            let geometry = &shape.geometry;
            let shaded = |indices: &Range<u32>| {
                (indices.len() as u64).min(if indexed { geometry.vertex_count.into() } else { u64::MAX })
            };
            let most = geometry.parts.iter().map(|part| shaded(&part.indices)).max().unwrap_or(1);
            let room = (self.vertex_budget() / most).min(MAX_DRAW_TRIANGLES / u64::from(geometry.triangles()));
            let length = room.clamp(1, instances.len() as u64) as u32;
            for first in instances.clone().step_by(length as usize) {
                let instances = first..instances.end.min(first + length);
                draws.extend(geometry.parts.iter().enumerate().map(|(number, part)| Draw {
                    page,
                    instances: instances.clone(),
                    geometry,
                    indices: part.indices.clone(),
                    vertices: shaded(&part.indices) * instances.len() as u64,
                    shape,
                    part: number,
                }));
            }
        }
        draws
    }

    /// Whether the vertex shader of `draw` reads buffers, and gets no attributes.
    pub(super) fn fetches(&self, gpu: &Gpu, draw: &Draw) -> bool {
        self.context.settings.tuning.mesh_fetches != 0 && draw.can_fetch(gpu)
    }

    /// The splat takes an instance of `draw` if a unit of its mesh covers fewer pixels than this. With 0 it takes none.
    ///
    /// The two paths round depths differently. So that copies of a mesh tie exactly, all that may be copies choose alike.
    pub(super) fn small_below(&self, gpu: &Gpu, draw: &Draw) -> f32 {
        let tuning = &self.context.settings.tuning;
        let layer = &self.pages[draw.page].layer;
        let Geometry { vertices, indices, .. } = &**draw.geometry;
        let triangles = draw.geometry.triangles();
        let [instances, parts] = self.alike[&triangles];
        let is_worth_passes = instances * u64::from(triangles) / parts >= tuning.splatted_triangles.into();
        let fits = vertices.size().max(indices.size()) <= gpu.limits().max_storage_bytes;
        // Traces are drawn from the rasterizer's list.
        if !is_worth_passes || !fits || layer.is_traced || layer.long_lens {
            return 0.0;
        }
        tuning.triangle_pixels.min(MAX_SPLAT_WIDTH) as f32 / draw.shape.triangle_size().max(f32::MIN_POSITIVE)
    }

    /// Calls `record` with each of `draws` and its position, inside as few render passes as a tile-based GPU allows.
    pub fn render(
        &self,
        cmd: &mut Commands,
        draws: &[Draw],
        mut record: impl FnMut(&mut Commands, usize, &Draw) -> Result<()>,
    ) -> Result<()> {
        let mut waiting = draws.iter().enumerate().peekable();
        while waiting.peek().is_some() {
            self.context.draw_in_order(cmd, |cmd| {
                let mut used = 0;
                while let Some((position, draw)) =
                    waiting.next_if(|(_, draw)| used == 0 || used + draw.vertices <= self.vertex_budget())
                {
                    used += draw.vertices;
                    record(cmd, position, draw)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Binds a pipeline for `draw` whose vertex shader includes `meshes/mesh.hlsli`, and the mesh's own buffers.
    ///
    /// `own` is that shader's set 3, if it has one.
    pub fn bind(
        &self,
        cmd: &mut Commands,
        draw: &Draw,
        vertex: &'static Shader,
        streams: &'static [VertexStream],
        own: Option<Set>,
    ) -> Result<()> {
        self.bind_raster(cmd, draw, &Raster { streams, ..Raster::new(vertex, &draw::PS_MAIN) }, own)
    }

    /// The same with any pixel shader.
    pub(super) fn bind_raster(&self, cmd: &mut Commands, draw: &Draw, raster: &Raster, own: Option<Set>) -> Result<()> {
        let (variant, sets) = self.mesh_sets(cmd, draw)?;
        let sets: Vec<Set> = sets.into_iter().chain(own).collect();
        cmd.raster(&raster.with_variant((raster.constants, variant)), &sets)?
            .indices(&(&draw.geometry.indices).into(), vk::IndexType::UINT32);
        if !raster.streams.is_empty() {
            cmd.vertices(0, &(&draw.geometry.vertices).into());
        }
        Ok(())
    }

    /// The constants and the first three sets of a shader that includes `meshes/mesh.hlsli`.
    pub(super) fn mesh_sets(&self, cmd: &mut Commands, draw: &Draw) -> Result<(Specialization, [Set; 3])> {
        let layer = &self.pages[draw.page].layer;
        let poses = draw.shape.poses.as_ref();
        let animation = poses.map(|poses| &poses.animation);
        let Columns { vertex_bits, face_bits, .. } = *layer.columns;
        let constants = cmd.uniform(&MeshConstants {
            view: layer.view,
            cuts: layer.cuts,
            clip: layer.clip,
            word: layer.word,
            joints: animation.map_or(0, |animation| animation.joints as u32),
            last_frame: animation.map_or(0, |animation| animation.frames() as u32 - 1),
            cycle: animation.map_or(0.0, |animation| animation.cycle(self.context.time) as f32),
            own_vertices: draw.geometry.own_vertices,
            first_vertex: draw.shape.first_vertex as u32,
            first_face_vertex: (face_bits - vertex_bits + draw.shape.first_face) as u32,
            first_face: draw.shape.first_face as u32,
            vertex_bits: vertex_bits as u32,
            filters_instances: layer.filters_instances.into(),
            opacity: layer.opacity,
            ghost: layer.ghost,
        })?;
        let texture = draw.geometry.parts[draw.part].texture.as_ref();
        let set = cmd.set(MeshBindings {
            shape: &constants,
            poses: poses.map_or(self.white, |poses| &poses.texture),
            base_color: texture.map_or(self.white, |(image, _)| image),
            base_color_sampler: texture.map_or(Sampling::SMOOTH, |&(_, sampling)| sampling),
            shown: &layer.shown,
        })?;
        let variant = mesh::Variant {
            skinned: poses.is_some(),
            painted: draw.geometry.is_painted && layer.coloring == mesh::OWN_COLORS,
            coloring: layer.coloring,
            hides_faces: layer.hides_faces,
            hides_instances: layer.clips || layer.filters_instances,
            cut_planes: layer.cut_planes,
            veil: layer.veil,
        };
        Ok(((variant, layer.table.variant).into(), [self.context.set, set, layer.table.set]))
    }

    fn vertex_budget(&self) -> u64 {
        match self.context.settings.tuning.mesh_vertices_per_render_pass {
            u32::MAX => u64::MAX,
            vertices => vertices.into(),
        }
    }
}
