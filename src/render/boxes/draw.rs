//! The boxes of one frame: getting their pages ready, drawing each phase, and resolving the winners.

use glam::UVec2;

use super::colors::BoundColors;
use super::cull;
use super::history::BoxHistory;
use super::layer::BoxLayer;
use super::lists::Lists;
use super::merged::{Merger, Part};
use super::page::PageBinding;
use super::phase::Phase;
use super::refit::Refit;
use super::shown::{Cover, PageDraw, ShownLayer};
use super::stage::Stage;
use crate::bindings::boxes::ResolveBindings;
use crate::gpu::{Access, Buffer, Commands, Result, Uploads};
use crate::render::context::FrameContext;
use crate::render::layers::{Items, Layers, MANY_LAYERS, Open, Tier};
use crate::render::surface::{ItemCode, PageTable, page_number};
use crate::render::won_pixels::WonPixels;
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
    /// For the lower tier and the upper. Shared lists would be fitted to one and then the other in every frame.
    lists: [Lists; 2],
    merger: Merger,
    won_pixels: Option<Buffer>,
}

impl BoxRenderer {
    pub fn new(uploads: &mut Uploads) -> Result<Self> {
        let index = |at: usize| (at / THREE_FACES.len() * 8) as u16 + THREE_FACES[at % THREE_FACES.len()];
        let indices = uploads.buffer_with("static box indices", BATCH_BOXES as usize * THREE_FACES.len(), index)?;
        let lists = || Lists::new(uploads.gpu(), indices.clone());
        Ok(Self { drawer: None, lists: [lists()?, lists()?], merger: Merger::default(), won_pixels: None })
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
        let Self { drawer, lists, merger, won_pixels } = self;
        let lists = &mut lists[usize::from(layers.tier == Tier::Upper)];
        // The comparison techniques draw only whole, opaque boxes.
        let is_plain = |Open { items, look, .. }: Open<BoxLayer>| {
            look.resolved.kept.is_all() && !look.resolved.wireframe && !items.is_noisy(look)
        };
        let is_compared = drawer.is_some() && layers.visible().all(is_plain);
        let tier = layers.tier;
        let mut visible: Vec<_> = layers.visible::<BoxLayer>().collect();
        for Open { items, transform, look, .. } in &mut visible {
            items.bring_up_to_date(cmd, &Refit { frame, transform, look, gpu_written: items.gpu_written })?;
        }
        let merges = visible.len() >= MANY_LAYERS && !is_compared;
        let parts = merger.merge(cmd, frame, tier, visible, merges)?;
        let is_among_many = parts.len() >= MANY_LAYERS;
        let mut pages = Vec::new();
        let mut lines = Vec::new();
        for Part { owner, boxes, transform, look } in parts {
            let layer = ShownLayer { boxes, transform, look, is_among_many };
            for page in &boxes.pages {
                let word = table.add(owner.clone(), ItemCode::Boxes { first: page.first as u64 })?;
                let blank = &frame.blanks.buffer;
                let mut binding = page.bind(cmd, &frame.view, transform, &look.resolved.kept, word, blank)?;
                let cover = Cover::new(frame, &layer, page);
                binding.variant.by_spans = cover.by_spans && !is_compared;
                binding.variant.veil = page.veil.bits(frame.tallies.is_some());
                if boxes.are_lines {
                    lines.push(binding.clone());
                }
                pages.push(PageDraw { page, binding, history: history.take(cmd.gpu(), page)?, look, cover });
            }
        }
        let mut stages = Vec::new();
        if !is_compared {
            let turns = lists.for_pages(cmd.gpu(), &pages, &frame.settings.tuning)?.into_iter().cycle();
            let stage = |(page, lists)| Stage::new(cmd, frame, page, lists);
            stages = pages.iter().zip(turns).map(stage).collect::<Result<_>>()?;
        }
        // The layers on top and the rounds of a pick share the view's history. A solid always hides its far side.
        let may_rest = tier != Tier::Upper && frame.tallies.is_none() && !pages.iter().any(|draw| draw.cover.is_hollow);
        Ok(BoxFrame { may_rest, drawer, lists, won_pixels, frame, history, pages, stages, lines })
    }
}

/// The boxes of one frame.
pub(crate) struct BoxFrame<'a> {
    may_rest: bool,
    drawer: &'a mut Option<Box<dyn BoxDrawer>>,
    lists: &'a Lists,
    won_pixels: &'a mut Option<Buffer>,
    frame: &'a FrameContext<'a>,
    history: &'a mut BoxHistory,
    pages: Vec<PageDraw<'a>>,
    /// One for each page, unless a comparison technique draws them.
    stages: Vec<Stage>,
    /// The pages whose boxes are lines.
    lines: Vec<PageBinding>,
}

impl BoxFrame<'_> {
    /// Draws the boxes by the comparison technique, if one is chosen.
    pub fn draw_comparison(&mut self, cmd: &mut Commands) -> Result<()> {
        let is_undrawn = self.stages.len() < self.pages.len();
        let Some(drawer) = self.drawer.as_mut().filter(|_| is_undrawn) else { return Ok(()) };
        let pages: Vec<_> = self.pages.iter().map(|page| &page.binding).collect();
        cmd.pass("draw boxes", |cmd| drawer.draw(cmd, self.frame, &pages))
    }

    /// Whether there is nothing for [`draw`](Self::draw) to do.
    pub fn is_done(&self) -> bool {
        self.stages.is_empty()
    }

    /// Whether this frame goes without a test of occlusion, since that has lately hidden next to nothing.
    pub fn rests(&mut self) -> bool {
        let is_known = |draw: &PageDraw| draw.cover.is_small || draw.history.epoch == Some(draw.page.epoch);
        let follows = self.frame.has_history && self.pages.iter().all(is_known);
        self.may_rest && self.history.rest.takes(follows, self.pages.iter().map(|draw| draw.page))
    }

    /// Asks now and then how much both phases of a frame have hidden.
    pub fn review(&mut self, cmd: &mut Commands) -> Result<()> {
        if self.may_rest { self.history.rest.ask(cmd, self.pages.iter().map(|draw| draw.page)) } else { Ok(()) }
    }

    pub fn draw(&mut self, cmd: &mut Commands, phase: Phase) -> Result<()> {
        if phase != Phase::Late {
            self.pages.iter().for_each(|page| cmd.fill(&(&page.page.counters).into(), 0));
            cmd.barrier(Access::TRANSFER, Access::COMPUTE);
        }
        let trusts_history = self.frame.has_history || phase == Phase::Frozen;
        let phase_of = |draw: &PageDraw| match phase {
            Phase::Early | Phase::Frozen if draw.cover.is_small => Some(Phase::Frustum),
            Phase::Late if draw.cover.is_small => None,
            Phase::Early | Phase::Frozen if !trusts_history || draw.history.epoch != Some(draw.page.epoch) => {
                Some(Phase::Guessed)
            }
            _ => Some(phase),
        };
        let mut stages = Vec::new();
        let mut lost = Vec::new();
        for (draw, stage) in self.pages.iter_mut().zip(&self.stages) {
            let Some(phase) = phase_of(draw) else { continue };
            stages.push((stage, phase));
            if phase == Phase::Guessed {
                draw.history.restart(cmd, draw.page);
                lost.push(stage);
            }
        }
        if lost.is_empty() {
            return self.draw_stages(cmd, &stages);
        }

        cmd.pass("guess history", |cmd| cull::guess_front(cmd, self.frame, &lost, false))?;
        self.draw_stages(cmd, &stages)?;
        cmd.pass("guess again", |cmd| {
            self.frame.pyramid.build(cmd, self.frame.set)?;
            cull::guess_front(cmd, self.frame, &lost, true)
        })?;
        self.draw_stages(cmd, &lost.iter().map(|&stage| (stage, Phase::GuessedAgain)).collect::<Vec<_>>())
    }

    fn draw_stages(&self, cmd: &mut Commands, stages: &[(&Stage, Phase)]) -> Result<()> {
        let record = |cmd: &mut Commands| {
            cmd.pass("cull clusters", |cmd| cull::list_clusters(cmd, stages))?;
            let mut is_culled = false;
            for (number, &(stage, phase)) in stages.iter().enumerate() {
                if !is_culled {
                    cmd.pass("cull boxes", |cmd| stage.cull_boxes(cmd, phase))?;
                }
                let next = stages.get(number + 1).copied().filter(|(next, _)| !next.shares_lists_with(stage));
                stage.splat(cmd, phase, next)?;
                stage.rasterize(cmd, self.frame, self.lists, phase)?;
                is_culled = next.is_some();
            }
            Ok(())
        };
        if stages.len() < REPLAYED_PAGES || self.pages.iter().any(|page| page.cover.rasterizes()) {
            return record(cmd);
        }
        // The camera reaches these passes through constant buffers, so its moves leave their commands as they are.
        cmd.replay(stages.iter().flat_map(|&(stage, phase)| stage.key().chain([phase as u64])).collect(), record)
    }

    /// Draws the line along each box that has one.
    pub fn draw_lines(&self, cmd: &mut Commands) -> Result<()> {
        self.lines.iter().try_for_each(|page| cmd.pass("draw lines", |cmd| super::lines::draw(cmd, self.frame, page)))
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
        if let Some(last) = self.pages.last().filter(|_| self.frame.tallies.is_none() && !self.frame.is_the_suns) {
            let covered = self.pages.iter().map(|draw| draw.cover.pixels[1].as_u64vec2().element_product()).sum();
            let pages = page_number(last.binding.word);
            cmd.pass("resolve boxes", |cmd| {
                let won = WonPixels::list(cmd, self.frame, self.won_pixels, pages, covered)?;
                self.pages.iter().try_for_each(|draw| resolve_page(cmd, self.frame, draw, won.as_ref()))
            })?;
        }
        self.pages.into_iter().for_each(|draw| self.history.put_back(draw.history));
        Ok(())
    }
}

fn resolve_page(cmd: &mut Commands, frame: &FrameContext, draw: &PageDraw, won: Option<&WonPixels>) -> Result<()> {
    let PageDraw { page, binding, cover: Cover { pixels: [first_pixel, size], .. }, .. } = draw;
    let colors = BoundColors::new(cmd, frame.blanks, page, draw.look)?;
    let own = resolve::Variant { listed: won.is_some() };
    let variant = (page::Variant { by_spans: false, ..binding.variant }, own, colors.variant);
    let lists = cmd.set(ResolveBindings { won_pixels: won.map_or(&frame.blanks.buffer, |won| &won.lists) })?;
    cmd.compute_with(&resolve::CS_MAIN, variant, &[frame.set, binding.set, colors.set, lists])?
        .push(&ResolveConstants { first_pixel: *first_pixel, color: colors.shared });
    match won {
        Some(won) => cmd.dispatch_indirect(&won.dispatch(binding.word)),
        None => cmd.dispatch_pixels(size.to_array()),
    }
    cmd.barrier(Access::COMPUTE, Access::COMPUTE);
    Ok(())
}
