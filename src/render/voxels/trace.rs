//! The voxels' part of a frame: find each pixel's voxel, and later its colour.

use super::clip::{CellClip, world_from_cells};
use super::cut::CellCuts;
use super::filter::Filtering;
use super::in_view::{PageInView, pages_in_view};
use super::layer::VoxelLayer;
use super::page::{LayerBinding, Page};
use super::patches::{Patch, Patches};
use super::resolve::{Painting, Resolve};
use super::scout::{self, Scout, Starts};
use super::shown::ShownLayer;
use super::slab::{CellRays, Slab};
use crate::bindings::voxels::TracerBindings;
use crate::gpu::{Access, Buffer, Commands, DeviceClass, Gpu, Readback, Result, Set, Slice};
use crate::render::context::FrameContext;
use crate::render::layers::{Layers, MANY_LAYERS, Open};
use crate::render::surface::{ItemCode, Owner, PageTable};
use crate::scene::Kept;
use crate::scene::voxels::tree::Tree;
use crate::shaders::voxels::page::GROUP_SIDE;
use crate::shaders::voxels::{search, trace, tracer};
use crate::shaders::{Shader, Specialization};

/// What tracing one frame took, summed over its rays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VoxelCounts {
    /// The nodes and leaves that were loaded, on the way down the tree or back up.
    pub node_loads: u64,
    /// The empty boxes that were crossed.
    pub steps: u64,
}

impl VoxelCounts {
    /// Sums the counters of a frame, once it has finished.
    pub(crate) fn read(counters: &Readback) -> Option<Self> {
        let threads = counters.get::<[u32; 2]>()?;
        let [node_loads, steps] = [0, 1].map(|at| threads.iter().map(|counts| u64::from(counts[at])).sum());
        Some(Self { node_loads, steps })
    }
}

/// Another way to find the voxels, to compare with the tree's own. It is not used for a layer that has filters.
pub(crate) trait Tracer: Send {
    /// A shader in place of `trace.hlsl` for the page that holds `tree`, and its own set, if it has that page.
    fn for_page(&self, cmd: &mut Commands, tree: &Tree) -> Result<Option<(&'static Shader, Set)>>;

    /// The size of all its trees.
    fn tree_bytes(&self) -> u64;
}

/// What all layers of voxels share.
pub(crate) struct VoxelRenderer {
    pub comparison: Option<Box<dyn Tracer>>,
    /// Node loads and steps, for each thread of a workgroup.
    counters: Buffer,
    starts: Starts,
    patch_pixels: Option<Buffer>,
}

/// The dispatches of one frame.
pub(crate) struct VoxelFrame {
    /// Where to count the work, if that is wanted.
    counters: Option<Buffer>,
    traces: Vec<Trace>,
    resolves: Vec<Resolve>,
    patches: Option<Patches>,
    /// The layers that rays pass through or that cast shadows.
    pub shown: Vec<ShownLayer>,
}

/// One slab of one page.
struct Trace {
    shader: &'static Shader,
    variant: Specialization,
    sets: Vec<Set>,
    slab: Slab,
    groups: [u32; 2],
    /// What comes first, if anything, and where it writes.
    scout: Option<(Scout, Buffer)>,
}

impl VoxelRenderer {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let counters = Buffer::of::<[u32; 2]>(gpu, "voxel counters", (GROUP_SIDE * GROUP_SIDE) as usize)?;
        Ok(Self { comparison: None, counters, starts: Starts::default(), patch_pixels: None })
    }

    /// Frees the patches' buffer, unless `layers` has enough of voxels to need it.
    pub fn keep_for(&mut self, layers: &mut Layers) {
        if layers.visible::<VoxelLayer>().count() < MANY_LAYERS {
            self.patch_pixels = None;
        }
    }

    /// Brings every visible layer's filters up to date, and plans its dispatches.
    pub fn begin(
        &mut self,
        cmd: &mut Commands,
        context: &FrameContext,
        layers: &mut Layers,
        pages: &mut PageTable,
    ) -> Result<VoxelFrame> {
        let mut traces = Vec::new();
        let mut resolves = Vec::new();
        let mut patches = Vec::new();
        let mut shown = Vec::new();
        let may_patch = self.comparison.is_none() && layers.visible::<VoxelLayer>().count() >= MANY_LAYERS;
        // Voxels trace their shadows.
        let mut drawn = layers.visible::<VoxelLayer>().filter(|_| !context.is_the_suns).peekable();
        if drawn.peek().is_some() {
            cmd.discard(&[context.scratch]);
        }
        for Open { number, items: layer, transform, look } in drawn {
            let word = pages.add(Owner::Layer(number), ItemCode::Voxels { space: layer.voxels.id_space() })?;
            let clip = CellClip::new(&layer.voxels, transform, look.clip());
            let shared = LayerBinding {
                voxels: &layer.voxels,
                view: context.view.for_layer(transform),
                clip: &clip,
                word,
                attribute: look.colors.as_ref().map(|table| table.attribute),
                faces: context.scratch,
            };
            let to_world = world_from_cells(&layer.voxels, transform);
            let bind = |cmd: &mut Commands, pages: &[Page], kept: &Kept| {
                let cuts = CellCuts::new(kept, &context.view, transform, &to_world, clip.cells);
                let bindings = pages.iter().map(|page| page.bind(cmd, &shared, &cuts));
                bindings.collect::<Result<Vec<_>>>().map(|bindings| (bindings, cuts))
            };
            // Filters and their counts take no notice of cuts.
            let whole = bind(cmd, &layer.pages, &Kept::default())?;
            let kept = &look.resolved.kept;
            let cut = (!kept.is_all()).then(|| bind(cmd, &layer.pages, kept)).transpose()?;
            for (page, binding) in layer.pages.iter_mut().zip(&whole.0).filter(|_| look.resolved.hides_any()) {
                let records = &page.buffers.records.clone();
                Filtering { frame: context, binding, material: layer.voxels.material(), tests: &look.filters, records }
                    .bring_up_to_date(cmd, page)?;
            }
            layer.guide(cmd, context, look, &whole.0)?;

            let (bindings, cuts) = cut.unwrap_or(whole);
            let rays = CellRays::new(&context.view, &to_world);
            if !layer.matters.all.is_empty() || context.settings.casts_shadows() {
                let highlight = context.settings.highlight.filter(|id| id.layer == number);
                shown.push(ShownLayer {
                    highlighted: highlight.and_then(|id| layer.voxels.cell_of(id.item)),
                    ..ShownLayer::new(layer, &look.resolved, &bindings, (rays, to_world), cuts.cuts.pivot, word)
                });
            }
            let in_view = pages_in_view(&rays, layer, &bindings);
            if in_view.is_empty() || !layer.matters.has_solids() {
                continue;
            }
            if let [page] = &in_view[..]
                && may_patch
                && Patch::suits(page, context.settings.tuning.patch_pixels)
                && let [depths] = rays.slab_depths(cuts.cells, is_on_cpu(cmd), &[])[..]
            {
                let painting = Painting::new(cmd, context, layer, look, page)?;
                patches.push(Patch::new(painting, page, rays.slab(depths, cuts.cuts.pivot)));
                continue;
            }
            traces.extend(self.plan_traces(cmd, context, &rays, &cuts, &in_view)?);
            for page in &in_view {
                resolves.push(Resolve::new(Painting::new(cmd, context, layer, look, page)?, page));
            }
        }
        let patches = Patches::new(cmd.gpu(), patches, &mut self.patch_pixels)?;
        let counters = context.settings.statistics.then(|| self.counters.clone());
        Ok(VoxelFrame { counters, traces, resolves, patches, shown })
    }

    /// From front to back, so that a pixel which has its voxel costs later dispatches next to nothing.
    fn plan_traces(
        &mut self,
        cmd: &mut Commands,
        context: &FrameContext,
        rays: &CellRays,
        cuts: &CellCuts,
        in_view: &[PageInView],
    ) -> Result<Vec<Trace>> {
        let size = context.surface.size();
        let on_cpu = is_on_cpu(cmd);
        let mut slabs = rays.slab_depths(cuts.cells, on_cpu, &[]);
        let slab_count = slabs.len();
        let scout_of =
            |it: &PageInView, stride| Scout::new(it.page, it.binding, it.pixels, size[0], slab_count, stride);
        let strides = scout::strides(rays);
        let mut starts = None;
        if self.comparison.is_none() && in_view.iter().any(|page| scout_of(page, 1).is_some()) {
            starts = self.starts.take(cmd.gpu(), size)?;
            slabs = rays.slab_depths(cuts.cells, on_cpu, &strides.map(|(_, depth)| depth));
        }
        let mut traces = Vec::new();
        for depths in slabs {
            let slab = rays.slab(depths, cuts.cuts.pivot);
            let reached = rays.cells_between(depths);
            let stride = strides.iter().find(|&&(_, depth)| depths[0] >= depth);
            for page in in_view.iter().filter(|it| it.page.tree.may_hold(reached.intersection(it.binding.cells))) {
                let scout = stride.and_then(|&(stride, _)| scout_of(page, stride)).zip(starts.clone());
                traces.push(self.plan_trace(cmd, context, slab, page, scout)?);
            }
        }
        Ok(traces)
    }

    fn plan_trace(
        &self,
        cmd: &mut Commands,
        context: &FrameContext,
        slab: Slab,
        in_view: &PageInView,
        scout: Option<(Scout, Buffer)>,
    ) -> Result<Trace> {
        let PageInView { page, binding, pixels, .. } = in_view;
        let masks = page.filter.solid_masks();
        let own = cmd.set(TracerBindings {
            shown: masks.unwrap_or(&context.blanks.buffer),
            counts: &self.counters,
            starts: scout.as_ref().map_or(&context.blanks.unused, |(_, starts)| starts),
        })?;
        let mut shader = &trace::CS_MAIN;
        let mut sets = vec![context.set, binding.set, own];
        if let Some(comparison) = self.comparison.as_ref().filter(|_| masks.is_none())
            && let Some((other, set)) = comparison.for_page(cmd, &page.tree)?
        {
            sets.push(set);
            shader = other;
        }
        let variant = Specialization::from((
            binding.variant,
            search::Variant { filtered: masks.is_some(), counted: context.settings.statistics },
            tracer::Variant { scouted: scout.is_some() },
        ));
        Ok(Trace {
            shader,
            variant,
            sets,
            slab: slab.for_page(page.tree.corner, pixels[0]),
            groups: in_view.groups(),
            scout,
        })
    }
}

fn is_on_cpu(cmd: &Commands) -> bool {
    cmd.gpu().adapter().class == DeviceClass::Cpu
}

impl Trace {
    fn run(&self, cmd: &mut Commands) -> Result<()> {
        let Self { shader, variant, sets, slab, groups, scout } = self;
        if let Some((scout, starts)) = scout {
            scout.run(cmd, starts, *variant, sets, slab)?;
        }
        cmd.compute_with(shader, *variant, sets)?.push(slab).dispatch(*groups);
        cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::DRAW);
        Ok(())
    }
}

impl VoxelFrame {
    /// Settles the depth and id of each pixel that shows a voxel. Gives the counts of its work, if they are wanted.
    pub fn trace(&self, cmd: &mut Commands, context: &FrameContext) -> Result<Option<Readback>> {
        if self.traces.is_empty() && self.patches.is_none() {
            return Ok(None);
        }
        let counters = self.counters.as_ref().map(Slice::from);
        if let Some(counters) = &counters {
            cmd.fill(counters, 0);
            cmd.barrier(Access::TRANSFER, Access::COMPUTE);
        }
        if !self.traces.is_empty() {
            cmd.pass("trace voxels", |cmd| self.traces.iter().try_for_each(|trace| trace.run(cmd)))?;
        }
        if let Some(patches) = &self.patches {
            cmd.pass("patch voxels", |cmd| patches.draw(cmd, context, self.counters.as_ref()))?;
        }
        counters.map(|counters| cmd.read(&counters)).transpose()
    }

    /// Gives the voxels that nothing has hidden their normals and colours.
    pub fn resolve(&self, cmd: &mut Commands) -> Result<()> {
        if self.resolves.is_empty() {
            return Ok(());
        }
        cmd.pass("color voxels", |cmd| self.resolves.iter().try_for_each(|resolve| resolve.run(cmd)))
    }
}
