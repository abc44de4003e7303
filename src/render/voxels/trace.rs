//! The voxels' part of a frame: find each pixel's voxel, and later its colour.

use std::collections::BTreeMap;

use glam::{UVec2, Vec3, Vec3Swizzles};

use super::VoxelLayer;
use super::clip::{CellClip, world_from_cells};
use super::filter::Filtering;
use super::page::{Page, PageBinding};
use super::slab::{CellRays, Slab};
use crate::gpu::{Access, Buffer, Commands, DeviceClass, Gpu, Readback, Result, Set, Shader, Slice};
use crate::render::color_table::ColorScale;
use crate::render::layers::{Stored, StoredLayer};
use crate::render::surface::{ItemCode, PageTable};
use crate::render::{FrameContext, LayerId};
use crate::scene::Paint;
use crate::scene::voxels::tree::Tree;
use crate::shaders::shader_struct;
use crate::shaders::voxels::page::GROUP_SIDE;
use crate::shaders::voxels::{resolve, trace};

shader_struct! {
    struct VoxelResolveConstants {
        scale: ColorScale,
        face_sizes: Vec3,
        record_bytes: u32,
        first_pixel: UVec2,
        key_offset: u32,
    }
}

/// What tracing one frame took, summed over its rays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VoxelCounts {
    /// The nodes and leaves that were loaded, on the way down the tree or back up.
    pub node_loads: u64,
    /// The empty boxes that were crossed.
    pub steps: u64,
}

/// Another way to find the voxels, to compare with the tree's own. It is not used for a layer that has filters.
pub(crate) trait Tracer: Send {
    /// A shader in place of `trace.hlsl` for the page that holds `tree`, and the buffer that is its set 3.
    fn for_page(&self, tree: &Tree) -> Option<(&'static Shader, &Buffer)>;

    /// The size of all those buffers.
    fn tree_bytes(&self) -> u64;
}

/// What all layers of voxels share.
pub(crate) struct VoxelRenderer {
    pub comparison: Option<Box<dyn Tracer>>,
    /// Fills the slots that a variant of a shader never touches.
    blank: Buffer,
    /// Node loads and steps, for each thread of a workgroup.
    counters: Buffer,
    counted: Option<Readback>,
}

/// The dispatches of one frame.
pub(crate) struct VoxelFrame<'a> {
    renderer: &'a mut VoxelRenderer,
    is_counted: bool,
    traces: Vec<Trace>,
    resolves: Vec<Resolve>,
}

/// One slab of one page.
struct Trace {
    shader: &'static Shader,
    variant: [u32; 3],
    sets: Vec<Set>,
    slab: Slab,
    groups: [u32; 2],
}

/// The colours of one page.
struct Resolve {
    sets: [Set; 3],
    coloring: u32,
    constants: VoxelResolveConstants,
    groups: [u32; 2],
}

/// A page that may show in the picture.
struct PageInView<'a> {
    page: &'a Page,
    binding: &'a PageBinding,
    /// The first pixel, and one past the last.
    pixels: [UVec2; 2],
    nearest: f64,
}

impl PageInView<'_> {
    fn groups(&self) -> [u32; 2] {
        (self.pixels[1] - self.pixels[0]).to_array().map(|pixels| pixels.div_ceil(GROUP_SIDE))
    }
}

impl VoxelRenderer {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let counters = Buffer::of::<[u32; 2]>(gpu, "voxel counters", (GROUP_SIDE * GROUP_SIDE) as usize)?;
        Ok(Self { comparison: None, blank: Buffer::of::<u32>(gpu, "no voxel masks", 1)?, counters, counted: None })
    }

    pub fn counts(&self) -> Option<VoxelCounts> {
        let threads = self.counted.as_ref()?.get::<[u32; 2]>()?;
        let [node_loads, steps] = [0, 1].map(|at| threads.iter().map(|counts| u64::from(counts[at])).sum());
        Some(VoxelCounts { node_loads, steps })
    }

    /// Brings every visible layer's filters up to date, and plans its dispatches.
    pub fn begin(
        &mut self,
        cmd: &mut Commands,
        context: &FrameContext,
        layers: &mut BTreeMap<LayerId, StoredLayer>,
        pages: &mut PageTable,
    ) -> Result<VoxelFrame<'_>> {
        let (mut traces, mut resolves) = (Vec::new(), Vec::new());
        for (id, StoredLayer { stored, transform, visible, .. }) in layers {
            let (Stored::Voxels(layer), true) = (stored, *visible) else { continue };
            let word = pages.add(id.index(), ItemCode::Voxels { space: layer.voxels.id_space() })?;
            let clip = CellClip::new(&layer.voxels, transform, layer.look.clip);
            let view = context.view.for_layer(transform);
            let bindings =
                layer.pages.iter().map(|page| page.bind(cmd, view, &clip, word)).collect::<Result<Vec<_>>>()?;
            if std::mem::replace(&mut layer.counted_under, *transform) != *transform && layer.look.clip.is_some() {
                layer.pages.iter_mut().for_each(|page| page.filter.forget_count());
            }
            self.filter(cmd, context.set, layer, &bindings)?;

            let rays = CellRays::new(&context.view, &world_from_cells(&layer.voxels, transform));
            let in_view = pages_in_view(&rays, layer, &bindings);
            if in_view.is_empty() {
                continue;
            }
            // From front to back, so that a pixel which has its voxel costs later dispatches next to nothing.
            let slabs = rays.slab_depths(clip.cells, cmd.gpu().adapter().class == DeviceClass::Cpu);
            for &depths in &slabs {
                let (slab, reached) = (rays.slab(depths), rays.cells_between(depths));
                let is_reached = |it: &&PageInView| it.page.tree.may_hold(reached.intersection(it.binding.cells));
                for page in in_view.iter().filter(is_reached) {
                    traces.push(self.plan_trace(cmd, context, slab, page)?);
                }
            }
            for page in &in_view {
                resolves.push(Resolve::new(cmd, context.set, layer, page)?);
            }
        }
        self.counted = None;
        Ok(VoxelFrame { renderer: self, is_counted: context.settings.statistics, traces, resolves })
    }

    fn filter(
        &self,
        cmd: &mut Commands,
        frame_set: Set,
        layer: &mut VoxelLayer,
        bindings: &[PageBinding],
    ) -> Result<()> {
        let (material, tests, hides_any) = (layer.voxels.material(), &layer.look.tests, layer.hides_any());
        layer.pages.iter_mut().zip(bindings).filter(|_| hides_any).try_for_each(|(page, binding)| {
            Filtering { frame_set, binding, material, tests, blank: &self.blank }.bring_up_to_date(cmd, page)
        })
    }

    fn plan_trace(
        &self,
        cmd: &mut Commands,
        context: &FrameContext,
        slab: Slab,
        in_view: &PageInView,
    ) -> Result<Trace> {
        let PageInView { page, binding, pixels, .. } = in_view;
        let masks = page.filter.masks.as_ref();
        let own = cmd.set(&[masks.unwrap_or(&self.blank).into(), (&self.counters).into()])?;
        let (mut shader, mut sets) = (&trace::CS_MAIN, vec![context.set, binding.set, own]);
        let comparison = self.comparison.as_ref().filter(|_| masks.is_none());
        if let Some((other, buffer)) = comparison.and_then(|tracer| tracer.for_page(&page.tree)) {
            sets.push(cmd.set(&[buffer.into()])?);
            shader = other;
        }
        let variant = [binding.turned_clip, masks.is_some(), context.settings.statistics].map(u32::from);

        Ok(Trace { shader, variant, sets, slab: slab.for_page(page.tree.corner, pixels[0]), groups: in_view.groups() })
    }
}

/// Nearest first.
fn pages_in_view<'a>(rays: &CellRays, layer: &'a VoxelLayer, bindings: &'a [PageBinding]) -> Vec<PageInView<'a>> {
    let in_view = |(page, binding): (&'a Page, &'a PageBinding)| {
        let cells = Some(binding.cells).filter(|cells| !cells.is_empty())?;
        Some(PageInView { page, binding, pixels: rays.pixels(cells)?, nearest: rays.depths(cells)[0] })
    };
    let mut pages: Vec<_> = layer.pages.iter().zip(bindings).filter_map(in_view).collect();
    pages.sort_by(|a, b| {
        a.nearest.total_cmp(&b.nearest).then(a.page.tree.corner.to_array().cmp(&b.page.tree.corner.to_array()))
    });
    pages
}

impl Resolve {
    fn new(cmd: &mut Commands, frame_set: Set, layer: &VoxelLayer, page: &PageInView) -> Result<Self> {
        let (material, table, size) = (layer.voxels.material(), layer.color_table.as_ref(), layer.voxels.cell_size());
        let colors = cmd.set(&[table.map_or(&layer.own_colors, |table| &table.colors).into()])?;
        let coloring = match (table, &material.paint) {
            (Some(_), _) => resolve::COLOR_BY_ATTRIBUTE,
            (None, Paint::Shared(_)) => resolve::SHARED_COLOR,
            (None, Paint::Palette(_)) => resolve::PALETTE,
            (None, Paint::Rgb) => resolve::OWN_COLORS,
        };
        let constants = VoxelResolveConstants {
            scale: table.map(|table| table.scale).unwrap_or_default(),
            face_sizes: size.yzx().min(size.zxy()).as_vec3(),
            record_bytes: material.record_bytes() as u32,
            first_pixel: page.pixels[0],
            key_offset: table.map_or(0, |table| material.key_offset(table.attribute) as u32),
        };
        Ok(Self { sets: [frame_set, page.binding.set, colors], coloring, constants, groups: page.groups() })
    }
}

impl VoxelFrame<'_> {
    /// Settles the depth and id of each pixel that shows a voxel.
    pub fn trace(&mut self, cmd: &mut Commands) -> Result<()> {
        if self.traces.is_empty() {
            return Ok(());
        }
        let counters = self.is_counted.then(|| Slice::from(&self.renderer.counters));
        if let Some(counters) = &counters {
            cmd.fill(counters, 0);
            cmd.barrier(Access::TRANSFER, Access::COMPUTE);
        }
        cmd.pass("trace voxels", |cmd| {
            for Trace { shader, variant, sets, slab, groups } in &self.traces {
                cmd.compute_with(shader, variant, sets)?.push(slab).dispatch(*groups);
                cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::DRAW);
            }
            Ok(())
        })?;
        self.renderer.counted = counters.map(|counters| cmd.read(&counters)).transpose()?;
        Ok(())
    }

    /// Gives the voxels that nothing has hidden their normals and colours.
    pub fn resolve(self, cmd: &mut Commands) -> Result<()> {
        if self.resolves.is_empty() {
            return Ok(());
        }
        cmd.pass("color voxels", |cmd| {
            for Resolve { sets, coloring, constants, groups } in &self.resolves {
                cmd.compute_with(&resolve::CS_MAIN, &[0, *coloring], sets)?.push(constants).dispatch(*groups);
                cmd.barrier(Access::COMPUTE, Access::COMPUTE);
            }
            Ok(())
        })
    }
}
