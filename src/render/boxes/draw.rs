//! The boxes of one frame: getting their pages ready, drawing each phase, and resolving the winners.

use std::collections::{BTreeMap, VecDeque};

use glam::{DAffine3, UVec2};

use super::layer::BoxLayer;
use super::page::{Page, PageBinding};
use super::refit::Refit;
use super::stage::{Lists, Phase, Stage};
use crate::gpu::{Access, Buffer, Commands, Readback, Result, Uploads};
use crate::render::color_table::{ColorScale, GpuColorTable};
use crate::render::layers::{Stored, StoredLayer};
use crate::render::surface::{ItemCode, PageTable};
use crate::render::{FrameContext, LayerId};
use crate::shaders::boxes::lists::{self, BATCH_BOXES};
use crate::shaders::boxes::resolve;
use crate::shaders::shader_struct;

/// From this many pages on, recording their passes anew in every frame would be most of the CPU's work.
const REPLAYED_PAGES: usize = 3;

/// The faces +X, +Y and +Z of corners 0 to 7, counter-clockwise from outside. Each face's own corner comes first in
/// both of its triangles, which makes it the provoking vertex.
pub(crate) const THREE_FACES: [u16; lists::BOX_INDICES as usize] =
    [1, 3, 7, 1, 7, 5, 2, 6, 7, 2, 7, 3, 4, 5, 7, 4, 7, 6];

shader_struct! {
    struct ResolveConstants {
        scale: ColorScale,
        first_pixel: UVec2,
        color: u32,
    }
}

/// How many boxes took each path in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BoxCounts {
    /// Clusters whose boxes were read. One that both phases read counts twice.
    pub clusters: u64,
    /// Boxes splatted by one thread each.
    pub tiny: u64,
    /// Boxes splatted by a team of threads.
    pub middling: u64,
    /// Boxes sent to the rasterizer.
    pub large: u64,
}

/// Another way to draw boxes, in place of the culling, the splat and the indirect draw.
pub(crate) trait BoxDrawer: Send {
    /// Settles the surface's depth, page and item, and ends with a barrier. The resolve pass adds the material.
    fn draw(&mut self, cmd: &mut Commands, frame: &FrameContext, pages: &[&PageBinding]) -> Result<()>;
}

/// What all layers of boxes share.
pub(crate) struct BoxRenderer {
    pub drawer: Option<Box<dyn BoxDrawer>>,
    lists: Lists,
    /// Fills the slots of streams that a page lacks. No shader touches it.
    blank: Buffer,
    /// For each recent frame, the counters of its pages.
    counters: VecDeque<Vec<Readback>>,
    counts: Option<BoxCounts>,
}

impl BoxRenderer {
    pub fn new(uploads: &mut Uploads) -> Result<Self> {
        let index = |at: usize| (at / THREE_FACES.len() * 8) as u16 + THREE_FACES[at % THREE_FACES.len()];
        let indices = uploads.buffer_with("static box indices", BATCH_BOXES as usize * THREE_FACES.len(), index)?;
        let (lists, blank) = (Lists::new(uploads.gpu(), indices)?, uploads.filled("blank", 4, 0)?);
        Ok(Self { drawer: None, lists, blank, counters: VecDeque::new(), counts: None })
    }

    /// Numbers and binds the pages of the visible layers, and brings them up to date.
    pub fn begin<'a>(
        &'a mut self,
        cmd: &mut Commands,
        frame: &'a FrameContext<'a>,
        layers: &'a mut BTreeMap<LayerId, StoredLayer>,
        table: &mut PageTable,
    ) -> Result<BoxFrame<'a>> {
        let mut pages = Vec::new();
        for (id, layer) in layers.iter_mut().filter(|(_, layer)| layer.visible) {
            let Stored::Boxes(boxes) = &mut layer.stored else { continue };
            let transform = &layer.transform;
            let mut bind = |page: &Page| {
                let word = table.add(id.index(), ItemCode::Boxes { first: page.first as u64 })?;
                page.bind(cmd, &frame.view, transform, word, &self.blank)
            };
            let bindings = boxes.pages.iter().map(&mut bind).collect::<Result<Vec<_>>>()?;
            boxes.bring_up_to_date(cmd, &Refit { frame_set: frame.set, transform, blank: &self.blank }, &bindings)?;
            let BoxLayer { pages: own, color_table, gpu_written, .. } = boxes;
            let drawn = own.iter_mut().zip(bindings);
            pages.extend(drawn.map(|(page, binding)| {
                PageDraw::new(frame, page, binding, color_table.as_ref(), transform, *gpu_written)
            }));
        }
        let mut stages = Vec::new();
        if self.drawer.is_none() {
            self.lists.fit(cmd.gpu(), &pages, &frame.settings.tuning)?;
            stages = pages.iter().map(|page| Stage::new(cmd, frame, page, &self.lists)).collect::<Result<_>>()?;
        }
        Ok(BoxFrame { shared: self, frame, pages, stages })
    }

    pub fn counts(&mut self) -> Option<BoxCounts> {
        while let Some(pages) = self.counters.pop_front_if(|pages| pages.iter().all(|page| page.get::<u32>().is_some()))
        {
            let phases = || pages.iter().filter_map(Readback::get::<[u32; lists::COUNTS_PER_PHASE as usize]>).flatten();
            let sum = |list: u32| phases().map(|counts| u64::from(counts[list as usize])).sum();
            let [clusters, tiny, middling, large] =
                [lists::CLUSTERS, lists::TINY, lists::MIDDLING, lists::LARGE].map(sum);
            self.counts = Some(BoxCounts { clusters, tiny, middling, large });
        }
        self.counts
    }
}

/// One page as a frame draws it.
pub(super) struct PageDraw<'a> {
    pub page: &'a mut Page,
    pub binding: PageBinding,
    /// Whether any box could be too large for the splat. If none can, no render pass is recorded.
    pub rasterizes: bool,
    color_table: Option<&'a GpuColorTable>,
    /// The corner and the size of the part of the picture that the page can cover.
    pixels: [UVec2; 2],
}

impl<'a> PageDraw<'a> {
    fn new(
        frame: &FrameContext,
        page: &'a mut Page,
        binding: PageBinding,
        color_table: Option<&'a GpuColorTable>,
        transform: &DAffine3,
        gpu_written: bool,
    ) -> Self {
        let bounds = page.bounds().transformed(transform);
        let radius = (transform.matrix3.abs() * page.box_reach).length();
        let side = frame.view.largest_pixels(radius, bounds) + 1.0;
        let sizes_are_known = !gpu_written || page.sizes.buffer().is_none();
        let fits_splat =
            sizes_are_known && side * side <= frame.settings.tuning.splat_pixels.min(Stage::MAX_SPLAT_PIXELS).into();
        let pixels =
            if gpu_written { [UVec2::ZERO, frame.surface.size().into()] } else { frame.view.pixels_of(bounds) };
        Self { page, binding, rasterizes: !fits_splat, color_table, pixels }
    }
}

/// The boxes of one frame.
pub(crate) struct BoxFrame<'a> {
    shared: &'a mut BoxRenderer,
    frame: &'a FrameContext<'a>,
    pages: Vec<PageDraw<'a>>,
    /// One for each page, unless a comparison technique draws them.
    stages: Vec<Stage>,
}

impl BoxFrame<'_> {
    /// Draws the boxes by the comparison technique, if one is chosen.
    pub fn draw_comparison(&mut self, cmd: &mut Commands) -> Result<()> {
        let Some(drawer) = self.shared.drawer.as_mut().filter(|_| !self.pages.is_empty()) else { return Ok(()) };
        let pages: Vec<_> = self.pages.iter().map(|page| &page.binding).collect();
        cmd.pass("draw boxes", |cmd| drawer.draw(cmd, self.frame, &pages))
    }

    /// Whether there is nothing for [`draw`](Self::draw) to do.
    pub fn is_done(&self) -> bool {
        self.stages.is_empty()
    }

    pub fn draw(&mut self, cmd: &mut Commands, phase: Phase) -> Result<()> {
        if phase != Phase::Late {
            self.pages.iter().for_each(|page| cmd.fill(&(&page.page.counters).into(), 0));
            cmd.barrier(Access::TRANSFER, Access::COMPUTE);
        }
        if matches!(phase, Phase::Early | Phase::Frozen) {
            let trusts_history = self.frame.has_history || phase == Phase::Frozen;
            let lost =
                self.pages.iter_mut().zip(&self.stages).filter(|(page, _)| !(page.page.has_history && trusts_history));
            super::cull::guess_history(cmd, self.frame, lost.collect())?;
        }
        let record = |cmd: &mut Commands| {
            cmd.pass("cull clusters", |cmd| super::cull::list_clusters(cmd, &self.stages, phase))?;
            self.stages.iter().try_for_each(|stage| stage.draw(cmd, self.frame, &self.shared.lists, phase))
        };
        if self.stages.len() < REPLAYED_PAGES || self.pages.iter().any(|page| page.rasterizes) {
            return record(cmd);
        }
        // The camera reaches these passes through constant buffers, so its moves leave their commands as they are.
        cmd.replay(self.stages.iter().flat_map(Stage::key).chain([phase as u64]).collect(), record)
    }

    /// Gives the pixels that boxes have won their normal and colour.
    pub fn resolve(self, cmd: &mut Commands) -> Result<()> {
        if self.frame.settings.statistics && !self.stages.is_empty() {
            let counters =
                self.pages.iter().map(|page| cmd.read(&(&page.page.counters).into())).collect::<Result<_>>()?;
            self.shared.counters.push_back(counters);
            self.shared.counts();
        }
        if self.pages.is_empty() {
            return Ok(());
        }
        cmd.pass("resolve boxes", |cmd| {
            for PageDraw { page, binding, color_table, pixels: [first_pixel, size], .. } in &self.pages {
                let blank = &self.shared.blank;
                let (coloring, values, table, scale) = match (color_table, page.colors.buffer()) {
                    (Some(it), _) => {
                        (resolve::COLOR_BY_ATTRIBUTE, &page.attributes[it.attribute], &it.colors, it.scale)
                    }
                    (None, Some(colors)) => (resolve::OWN_COLORS, colors, blank, ColorScale::default()),
                    (None, None) => (resolve::SHARED_COLOR, blank, blank, ColorScale::default()),
                };
                let set = cmd.set(&[values.into(), table.into()])?;
                cmd.compute_with(&resolve::CS_MAIN, &binding.constants(coloring), &[self.frame.set, binding.set, set])?
                    .push(&ResolveConstants { scale, first_pixel: *first_pixel, color: page.colors.shared().to_bits() })
                    .dispatch_pixels(size.to_array());
                cmd.barrier(Access::COMPUTE, Access::COMPUTE);
            }
            Ok(())
        })
    }
}
