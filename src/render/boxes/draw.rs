//! The boxes of one frame: getting their pages ready, drawing each phase, and resolving the winners.

use glam::UVec2;

use super::history::BoxHistory;
use super::layer::BoxLayer;
use super::page::{Page, PageBinding};
use super::refit::Refit;
use super::shown::{Cover, PageDraw};
use super::stage::{Lists, Phase, Stage};
use crate::gpu::{Access, Commands, Result, Uploads};
use crate::render::context::FrameContext;
use crate::render::layers::{Items, Layers, Open, Tier};
use crate::render::surface::{ItemCode, PageTable};
use crate::shaders::boxes::lists::{self, BATCH_BOXES};
use crate::shaders::boxes::{page, resolve};
use crate::shaders::shader_struct;

/// From this many pages on, recording their passes anew in every frame would be most of the CPU's work.
const REPLAYED_PAGES: usize = 3;

/// The faces +X, +Y and +Z of corners 0 to 7, counter-clockwise from outside. Each face's own corner comes first in
/// both of its triangles, which makes it the provoking vertex.
pub(crate) const THREE_FACES: [u16; lists::BOX_INDICES as usize] =
    [1, 3, 7, 1, 7, 5, 2, 6, 7, 2, 7, 3, 4, 5, 7, 4, 7, 6];

shader_struct! {
    struct ResolveConstants {
        first_pixel: UVec2,
        color: u32,
    }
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
    other_lists: Lists,
    has_upper_lists: bool,
}

impl BoxRenderer {
    pub fn new(uploads: &mut Uploads) -> Result<Self> {
        let index = |at: usize| (at / THREE_FACES.len() * 8) as u16 + THREE_FACES[at % THREE_FACES.len()];
        let indices = uploads.buffer_with("static box indices", BATCH_BOXES as usize * THREE_FACES.len(), index)?;
        let lists = || Lists::new(uploads.gpu(), indices.clone());
        Ok(Self { drawer: None, lists: lists()?, other_lists: lists()?, has_upper_lists: false })
    }

    /// Numbers and binds the pages of the visible layers, and brings them up to date.
    pub fn begin<'a>(
        &'a mut self,
        cmd: &mut Commands,
        frame: &'a FrameContext<'a>,
        layers: &'a mut Layers,
        history: &'a mut BoxHistory,
        table: &mut PageTable,
    ) -> Result<BoxFrame<'a>> {
        history.forget_removed_pages();
        // Each tier has lists of its own, which would else be fitted to one and then the other in every frame.
        if std::mem::replace(&mut self.has_upper_lists, layers.tier == Tier::Upper) != self.has_upper_lists {
            std::mem::swap(&mut self.lists, &mut self.other_lists);
        }
        // The comparison techniques draw only whole, opaque boxes.
        let is_plain = |Open { items, look, .. }: Open<BoxLayer>| {
            look.resolved.kept.is_all() && !look.resolved.wireframe && !items.is_noisy(look)
        };
        let is_compared = self.drawer.is_some() && layers.visible().all(is_plain);
        let mut pages = Vec::new();
        for Open { number, items: boxes, transform, look } in layers.visible::<BoxLayer>() {
            boxes.pages.iter_mut().try_for_each(|page| page.follow_look(cmd.gpu(), &look.resolved))?;
            let mut bind = |page: &Page| {
                let word = table.add(number, ItemCode::Boxes { first: page.first as u64 })?;
                page.bind(cmd, &frame.view, transform, &look.resolved.kept, word, &frame.blanks.buffer)
            };
            let bindings = boxes.pages.iter().map(&mut bind).collect::<Result<Vec<_>>>()?;
            boxes.bring_up_to_date(cmd, &Refit { frame, transform, look }, &bindings)?;
            for (page, mut binding) in boxes.pages.iter().zip(bindings) {
                let cover = Cover::new(frame, page, transform, boxes.gpu_written, !look.resolved.kept.is_all());
                binding.variant.by_spans = cover.by_spans && !is_compared;
                binding.variant.veil = page.veil.bits(frame.tallies.is_some());
                pages.push(PageDraw { page, binding, history: history.take(cmd.gpu(), page)?, look, cover });
            }
        }
        let mut stages = Vec::new();
        if !is_compared {
            self.lists.fit(cmd.gpu(), &pages, &frame.settings.tuning)?;
            stages = pages.iter().map(|page| Stage::new(cmd, frame, page, &self.lists)).collect::<Result<_>>()?;
        }
        Ok(BoxFrame { shared: self, frame, history, pages, stages })
    }
}

/// The boxes of one frame.
pub(crate) struct BoxFrame<'a> {
    shared: &'a mut BoxRenderer,
    frame: &'a FrameContext<'a>,
    history: &'a mut BoxHistory,
    pages: Vec<PageDraw<'a>>,
    /// One for each page, unless a comparison technique draws them.
    stages: Vec<Stage>,
}

impl BoxFrame<'_> {
    /// Draws the boxes by the comparison technique, if one is chosen.
    pub fn draw_comparison(&mut self, cmd: &mut Commands) -> Result<()> {
        let is_undrawn = self.stages.len() < self.pages.len();
        let Some(drawer) = self.shared.drawer.as_mut().filter(|_| is_undrawn) else { return Ok(()) };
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
            let is_known = |draw: &PageDraw| trusts_history && draw.history.epoch == Some(draw.page.epoch);
            let lost = self.pages.iter_mut().zip(&self.stages).filter(|(draw, _)| !is_known(draw));
            super::cull::guess_history(cmd, self.frame, lost.collect())?;
        }
        let record = |cmd: &mut Commands| {
            cmd.pass("cull clusters", |cmd| super::cull::list_clusters(cmd, &self.stages, phase))?;
            self.stages.iter().try_for_each(|stage| stage.draw(cmd, self.frame, &self.shared.lists, phase))
        };
        if self.stages.len() < REPLAYED_PAGES || self.pages.iter().any(|page| page.cover.rasterizes()) {
            return record(cmd);
        }
        // The camera reaches these passes through constant buffers, so its moves leave their commands as they are.
        cmd.replay(self.stages.iter().flat_map(Stage::key).chain([phase as u64]).collect(), record)
    }

    /// Gives the pixels that boxes have won their normal and colour, and the view its history back.
    pub fn resolve(mut self, cmd: &mut Commands) -> Result<()> {
        if self.frame.settings.statistics && !self.stages.is_empty() {
            let counters = self.pages.iter().map(|draw| cmd.read(&(&draw.page.counters).into()));
            self.history.add_counters(counters.collect::<Result<_>>()?);
        }
        for (draw, _) in self.pages.iter_mut().zip(&self.stages).filter(|(_, stage)| stage.counts_large_boxes) {
            draw.history.count_large_boxes(cmd, draw.page)?;
        }
        if !self.pages.is_empty() && self.frame.tallies.is_none() {
            cmd.pass("resolve boxes", |cmd| {
                self.pages.iter().try_for_each(|draw| resolve_page(cmd, self.frame, draw))
            })?;
        }
        self.pages.into_iter().for_each(|draw| self.history.put_back(draw.history));
        Ok(())
    }
}

fn resolve_page(cmd: &mut Commands, frame: &FrameContext, draw: &PageDraw) -> Result<()> {
    let PageDraw { page, binding, cover: Cover { pixels: [first_pixel, size], .. }, .. } = draw;
    let solid = draw.look.resolved.solid;
    let (coloring, table) = match (&draw.look.colors, page.colors.buffer().filter(|_| solid.is_none())) {
        (Some(table), _) => (resolve::COLOR_BY_ATTRIBUTE, table.bind(cmd, &page.attributes[table.attribute])?),
        (None, Some(colors)) => (resolve::OWN_COLORS, frame.blanks.table.bind(cmd, colors)?),
        (None, None) => (resolve::SHARED_COLOR, frame.blanks.no_look(cmd)?),
    };
    let variant = (page::Variant { by_spans: false, ..binding.variant }, resolve::Variant { coloring }, table.variant);
    cmd.compute_with(&resolve::CS_MAIN, variant, &[frame.set, binding.set, table.set])?
        .push(&ResolveConstants { first_pixel: *first_pixel, color: solid.unwrap_or(page.colors.shared()).to_bits() })
        .dispatch_pixels(size.to_array());
    cmd.barrier(Access::COMPUTE, Access::COMPUTE);
    Ok(())
}
