//! One frame's draws of meshes, and the render passes that hold them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, Format};
use glam::{DAffine3, Vec4};

use super::placement::shortened;
use super::shape::{MeshVertex, Shape};
use super::{Geometry, MeshLayer, Placement, Storage, cull};
use crate::gpu::{
    Binding, Buffer, Commands, GpuError, Image, Raster, Result, Sampling, Set, Shader, Uploads, VertexStream,
};
use crate::render::clip::ClipBox;
use crate::render::layers::{Stored, StoredLayer};
use crate::render::surface::{ItemCode, PageTable};
use crate::render::view::LayerView;
use crate::render::{FrameContext, LayerId};
use crate::scene::Color;
use crate::shaders::meshes::draw;
use crate::shaders::shader_struct;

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
        clip: ClipBox,
        word: u32,
        joints: u32,
        last_frame: u32,
        cycle: f32,
    }
}

/// Another way to draw meshes, in place of the culling and the indirect draws.
pub(crate) trait MeshDrawer: Send {
    /// Where layers that are added from now on must keep their instances.
    fn storage(&self) -> Storage;

    /// Settles the surface, through [`MeshFrame::render`].
    fn draw(&mut self, cmd: &mut Commands, frame: &MeshFrame) -> Result<()>;
}

/// What all layers of meshes share.
pub(crate) struct MeshRenderer {
    pub drawer: Option<Box<dyn MeshDrawer>>,
    /// Stands in for a texture that a mesh lacks.
    white: Image,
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
    /// Whether the layer has a clip box.
    pub is_clipped: bool,
    pub(super) view: LayerView,
    pub(super) clip: ClipBox,
    word: u32,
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

/// The pages of the visible layers, during one frame.
pub(crate) struct MeshFrame<'a> {
    pub context: &'a FrameContext<'a>,
    pub pages: Vec<PageDraw<'a>>,
    white: &'a Image,
}

impl MeshRenderer {
    pub fn new(uploads: &mut Uploads) -> Result<Self> {
        Ok(Self { drawer: None, white: uploads.color_texture("white", [1, 1], &[Color::WHITE])? })
    }

    pub(super) fn storage(&self) -> Storage {
        self.drawer.as_ref().map_or(Storage::Slots, |drawer| drawer.storage())
    }

    /// Draws the visible layers of meshes.
    pub fn draw(
        &mut self,
        cmd: &mut Commands,
        context: &FrameContext,
        layers: &mut BTreeMap<LayerId, StoredLayer>,
        table: &mut PageTable,
    ) -> Result<()> {
        let mut frame = MeshFrame { context, pages: Vec::new(), white: &self.white };
        let mut targets = Vec::new();
        for (id, layer) in layers.iter_mut().filter(|(_, layer)| layer.visible) {
            let Stored::Meshes(meshes) = &mut layer.stored else { continue };
            if meshes.storage != self.storage() {
                return Err(GpuError::Limit("a mesh technique must be chosen before its layers are added".into()));
            }
            let word = table.add(id.index(), ItemCode::Meshes)?;
            targets.push(frame.add(cmd, meshes, &layer.transform, word)?);
        }
        match &mut self.drawer {
            _ if frame.pages.is_empty() => Ok(()),
            Some(drawer) => cmd.pass("meshes", |cmd| drawer.draw(cmd, &frame)),
            None => cull::cull_and_draw(cmd, &frame, targets),
        }
    }
}

impl<'a> MeshFrame<'a> {
    /// Adds a layer's pages, and gives what culling may change of it.
    fn add(
        &mut self,
        cmd: &mut Commands,
        layer: &'a mut MeshLayer,
        transform: &DAffine3,
        word: u32,
    ) -> Result<cull::Target<'a>> {
        let count = layer.count();
        let MeshLayer { groups, origin, bounds, page_size, pages, host, clip, counted, .. } = layer;
        let to_world = *transform * DAffine3::from_translation(*origin);
        let (view, is_clipped) = (self.context.view.for_layer(&to_world), clip.is_some());
        let mut clip = ClipBox::new(*clip, bounds.transformed(transform), &to_world);
        // A centre that is on a face must lose the same bits as the face.
        [clip.min_low, clip.max_low] =
            [clip.min_low, clip.max_low].map(|low: Vec4| shortened(low.truncate()).extend(0.0));
        let (groups, host) = (&*groups, &*host);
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
                is_clipped,
                view,
                clip,
                word,
                groups: groups.iter().filter_map(in_page).collect(),
            });
        }
        let is_counted = counted.as_ref().is_some_and(|counted| counted.0 == *transform);
        Ok(cull::Target { pages, count: (is_clipped && !is_counted).then_some((*transform, counted)) })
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
            let length = (self.vertex_budget() / most).clamp(1, instances.len() as u64) as u32;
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
    /// `own` is that shader's set 2, if it has one.
    pub fn bind(
        &self,
        cmd: &mut Commands,
        draw: &Draw,
        vertex: &'static Shader,
        streams: &'static [VertexStream],
        own: Option<Set>,
    ) -> Result<()> {
        let (PageDraw { view, clip, word, is_clipped, .. }, poses) =
            (&self.pages[draw.page], draw.shape.poses.as_ref());
        let (joints, frames, cycle) = poses.map_or((0, 1, 0.0), |poses| {
            (
                poses.animation.joints as u32,
                poses.animation.frames() as u32,
                poses.animation.cycle(self.context.time) as f32,
            )
        });
        let constants = cmd.uniform(&MeshConstants {
            view: *view,
            clip: *clip,
            word: *word,
            joints,
            last_frame: frames - 1,
            cycle,
        })?;
        let (texture, sampling) =
            draw.geometry.parts[draw.part].texture.as_ref().map_or((self.white, Sampling::SMOOTH), |it| (&it.0, it.1));
        let [pose_texture, texture] = [poses.map_or(self.white, |poses| &poses.texture), texture].map(Binding::Texture);
        let set = cmd.set(&[constants, pose_texture, texture, Binding::Sampler(sampling)])?;

        let mut raster = Raster { streams, ..Raster::new(vertex, &draw::PS_MAIN) };
        let variant = [poses.is_some(), draw.geometry.is_painted, *is_clipped].map(u32::from);
        raster.constants[..variant.len()].copy_from_slice(&variant);
        let sets: Vec<Set> = [self.context.set, set].into_iter().chain(own).collect();
        cmd.raster(&raster, &sets)?.indices(&(&draw.geometry.indices).into(), vk::IndexType::UINT32);
        if !streams.is_empty() {
            cmd.vertices(0, &(&draw.geometry.vertices).into());
        }
        Ok(())
    }

    fn vertex_budget(&self) -> u64 {
        match self.context.settings.tuning.mesh_vertices_per_render_pass {
            u32::MAX => u64::MAX,
            vertices => vertices.into(),
        }
    }
}
