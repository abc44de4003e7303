//! Small layers, copied into one page so that they share its dispatches. `boxes/merge.hlsl` is the other half.

use std::ops::Range;
use std::sync::{Arc, Weak};

use glam::{DAffine3, DVec3, Quat, Vec3};

use super::arrange::shadow;
use super::changes::Edits;
use super::colors::BoundColors;
use super::layer::{BoxLayer, page_boxes};
use super::order::Order;
use super::page::{Page, Stream};
use super::places::Places;
use super::refit::Refit;
use super::runs::{Member, Runs};
use crate::bindings::boxes::MergeBindings;
use crate::gpu::{Access, Buffer, Commands, Gpu, Result};
use crate::render::context::FrameContext;
use crate::render::layers::{Open, Tier};
use crate::render::look::GpuLook;
use crate::render::projection::split;
use crate::render::surface::Owner;
use crate::scene::{Bounds, Color, ColorTable};
use crate::shaders::boxes::clusters::CLUSTER_SIZE;
use crate::shaders::boxes::merge;
use crate::shaders::boxes::page::MASK_WORDS;
use crate::shaders::shader_struct;

/// Showing or hiding a layer copies its whole run again.
const MAX_SLOTS: usize = 1 << 24;
/// With every stream and both work lists.
const MOST_SLOT_BYTES: u64 = 72;
/// A copy takes at most one part in so many of the free memory, which later layers may need.
const FREE_PARTS: u64 = 4;
/// The pages of a tier are dropped once other tiers have been drawn this many times, and it has not.
const IDLE_TURNS: u32 = 64;

shader_struct! {
    struct MergeLayerConstants {
        origin_high: Vec3,
        first_slot: u32,
        origin_low: Vec3,
        first_item: u32,
        color: u32,
    }
}

/// What a frame draws as one layer.
pub(super) struct Part<'a> {
    pub owner: Owner,
    pub boxes: &'a BoxLayer,
    pub transform: &'a DAffine3,
    pub look: &'a GpuLook,
}

/// Keeps merged pages from frame to frame.
#[derive(Default)]
pub(super) struct Merger {
    runs: Runs,
    pages: Vec<Merged>,
}

impl Merger {
    /// The `visible` layers of a tier, in order. If it `merges`, runs of small ones become one where there is room.
    pub fn merge<'a>(
        &'a mut self,
        cmd: &mut Commands,
        frame: &FrameContext,
        tier: Tier,
        visible: Vec<Open<'a, BoxLayer>>,
        merges: bool,
    ) -> Result<Vec<Part<'a>>> {
        let member =
            |Open { number, items, transform, look }: Open<'a, _>| Member { number, boxes: items, transform, look };
        let members: Vec<_> = visible.into_iter().map(member).filter(|it| !it.boxes.pages.is_empty()).collect();
        let tuning = &frame.settings.tuning;
        let most_boxes = if merges { tuning.merged_layer_boxes } else { 0 };
        let runs = self.runs.of(&members, most_boxes, page_boxes(cmd.gpu(), tuning).min(MAX_SLOTS) as u32);

        self.pages.iter_mut().for_each(|merged| merged.idle_turns += 1);
        self.pages.retain(|merged| match merged.tier == tier {
            true => runs.iter().any(|run| merged.holds(run)),
            false => merged.idle_turns < IDLE_TURNS,
        });
        let mut places = Vec::new();
        for run in &runs {
            let mut place = self.pages.iter().position(|merged| merged.holds(run));
            if place.is_none() && run.len() > 1 {
                let merged = Merged::new(cmd.gpu(), run, tier)?;
                place = merged.is_some().then_some(self.pages.len());
                self.pages.extend(merged);
            }
            place.map_or(Ok(()), |place| self.pages[place].follow(cmd, frame, run))?;
            places.push(place);
        }

        let mut parts = Vec::new();
        for (run, place) in runs.into_iter().zip(places) {
            match place.map(|place| &self.pages[place]) {
                Some(Merged { owner, boxes, look, .. }) => {
                    parts.push(Part { owner: owner.clone(), boxes, transform: run[0].transform, look });
                }
                None => parts.extend(run.iter().map(|&Member { number, boxes, transform, look }| Part {
                    owner: Owner::Layer(number),
                    boxes,
                    transform,
                    look,
                })),
            }
        }
        Ok(parts)
    }
}

/// A run of layers as one, in the space of the first.
struct Merged {
    tier: Tier,
    idle_turns: u32,
    owner: Owner,
    /// One page, whose colours and mask are what the layers' looks make of their boxes.
    boxes: BoxLayer,
    /// It only cuts.
    look: GpuLook,
    streams: Streams,
    stretches: Vec<Stretch>,
}

/// One layer's place in a merged page.
struct Stretch {
    page: Weak<()>,
    slots: Range<u32>,
    items: Range<u32>,
    /// What it was last copied from.
    source: Option<Source>,
}

struct Source {
    revision: u64,
    origin: DVec3,
    colors: Option<ColorTable>,
    solid: Option<Color>,
}

/// What the boxes of a run need to themselves, and what they share.
#[derive(Clone, Copy, PartialEq)]
struct Streams {
    residuals: bool,
    strengths: bool,
    size: Option<Vec3>,
    rotation: Option<Quat>,
}

impl Streams {
    fn of(run: &[Member]) -> Self {
        fn shared<T: bytemuck::Pod + PartialEq + Send + Sync>(
            run: &[Member],
            of: fn(&Page) -> &Stream<T>,
        ) -> Option<T> {
            let first = of(run[0].page()).shared();
            run.iter().all(|it| matches!(of(it.page()), Stream::Shared(own) if *own == first)).then_some(first)
        }
        Self {
            residuals: run
                .iter()
                .any(|it| it.page().places.residuals.is_some() || it.origin_from(&run[0]) != DVec3::ZERO),
            strengths: run[0].page().veil.strengths.is_some(),
            size: shared(run, |page| &page.sizes),
            rotation: shared(run, |page| &page.rotations),
        }
    }
}

impl Merged {
    /// There is none if the GPU's own memory has no room for it.
    fn new(gpu: &Gpu, run: &[Member], tier: Tier) -> Result<Option<Self>> {
        let [mut slots, mut items] = [0; 2];
        let stretch = |member: &Member| {
            let [first_slot, first_item] = [slots, items];
            slots += member.slots();
            items += member.page().item_count;
            let page = Arc::downgrade(&member.page().identity);
            Stretch { page, slots: first_slot..slots, items: first_item..items, source: None }
        };
        let stretches: Vec<_> = run.iter().map(stretch).collect();
        if !gpu.has_room_for(u64::from(slots.max(items)) * MOST_SLOT_BYTES * FREE_PARTS) {
            return Ok(None);
        }
        let streams = Streams::of(run);
        let by_item = |name, bytes: usize| Buffer::of::<u8>(gpu, name, items as usize * bytes);
        let centers = Buffer::of::<Vec3>(gpu, "merged centers", slots as usize)?;
        let residuals = streams.residuals.then(|| by_item("merged residuals", size_of::<Vec3>())).transpose()?;
        let mut page =
            Page::bare(gpu, slots, Places { centers, residuals, codes: None, size_codes_at: None, coded: None })?;
        page.item_count = items;
        page.order = Some(Order::in_buffer(Buffer::of::<u32>(gpu, "merged items", slots as usize)?, items as usize));
        page.passing = Some(page.words_by_cluster(gpu, "merged mask", MASK_WORDS)?);
        page.colors = Stream::Each(by_item("merged colors", size_of::<Color>())?);
        page.sizes = Stream::shared_or(streams.size, || by_item("merged sizes", size_of::<Vec3>()))?;
        page.rotations = Stream::shared_or(streams.rotation, || by_item("merged rotations", size_of::<Quat>()))?;
        page.veil.strengths = streams.strengths.then(|| by_item("merged strengths", size_of::<f32>())).transpose()?;
        let owned = |(member, it): (&Member, &Stretch)| (member.number, it.items.start.into()..it.items.end.into());
        let owner = Owner::Merged(run.iter().zip(&stretches).map(owned).collect());
        let boxes = BoxLayer::of_page(page);
        Ok(Some(Self { tier, idle_turns: 0, owner, boxes, look: GpuLook::default(), streams, stretches }))
    }

    fn holds(&self, run: &[Member]) -> bool {
        let is_held = |(member, stretch): (&Member, &Stretch)| {
            stretch.page.as_ptr() == Arc::as_ptr(&member.page().identity)
                && stretch.slots.len() == member.slots() as usize
                && stretch.items.len() == member.page().item_count as usize
        };
        run.len() == self.stretches.len()
            && run.iter().zip(&self.stretches).all(is_held)
            && Streams::of(run) == self.streams
    }

    /// Catches up with the layers of the `run` that it holds.
    fn follow(&mut self, cmd: &mut Commands, frame: &FrameContext, run: &[Member]) -> Result<()> {
        self.idle_turns = 0;
        self.boxes.are_lines = run[0].boxes.are_lines;
        self.look.resolved.kept.clone_from(&run[0].look.resolved.kept);
        let page = &mut self.boxes.pages[0];
        sum_up(page, run);
        let refit = Refit { frame, transform: run[0].transform, look: &self.look, gpu_written: false };
        for (member, stretch) in run.iter().zip(&mut self.stretches) {
            let origin = member.origin_from(&run[0]);
            let revision = member.page().revision;
            let look = &member.look.resolved;
            let is_current = |old: &Source| {
                old.revision == revision && old.origin == origin && old.solid == look.solid && old.colors == look.colors
            };
            if !stretch.source.as_ref().is_some_and(is_current) {
                cmd.pass("merge layers", |cmd| copy(cmd, &refit, member, origin, (page, stretch)))?;
                stretch.source = Some(Source { revision, origin, colors: look.colors.clone(), solid: look.solid });
                page.edits.clusters.extend(stretch.slots.start / CLUSTER_SIZE..stretch.slots.end / CLUSTER_SIZE);
            }
        }
        if page.edits != Edits::default() {
            page.edits.compact();
            let binding = refit.bind(cmd, page)?;
            cmd.pass("refit", |cmd| refit.fit(cmd, page, &binding))?;
            page.edits = Edits::default();
        }
        Ok(())
    }
}

/// Gives `merged` all that the CPU knows of the pages of `run`.
fn sum_up(merged: &mut Page, run: &[Member]) {
    let first = run[0].page();
    let pages = || run.iter().map(Member::page);
    let centers = |member: &Member| {
        let Page { center_bounds: Bounds { min, max }, origin, .. } = member.page();
        let shift = first.origin + member.origin_from(&run[0]) - origin;
        Bounds::new(min + shift, max + shift)
    };
    merged.origin = first.origin;
    merged.center_bounds = run.iter().map(centers).fold(Bounds::EMPTY, Bounds::union);
    merged.box_reach = pages().map(|page| page.box_reach).fold(DVec3::ZERO, DVec3::max);
    merged.slenderness = pages().map(|page| page.slenderness).fold(1.0, f32::max);
    let shadows: f64 = pages().map(|page| f64::from(page.overlap) * shadow(page.bounds().size())).sum();
    merged.overlap = (shadows / shadow(merged.bounds().size())) as f32;
    merged.epoch = pages().map(|page| page.epoch).sum();
    merged.veil.imitate(&first.veil);
}

/// Copies a layer, whose page has this `origin` in the merged one, to its stretch there.
fn copy(cmd: &mut Commands, refit: &Refit, member: &Member, origin: DVec3, to: (&Page, &Stretch)) -> Result<()> {
    let (merged, stretch) = to;
    let frame = refit.frame;
    let binding = refit.bind(cmd, member.page())?;
    let colors = BoundColors::new(cmd, frame.blanks, member.page(), member.look)?;
    let unused = &frame.blanks.unused;
    let set = cmd.set(MergeBindings {
        passing: &binding.passing,
        new_passing: merged.passing.as_ref().unwrap_or(unused),
        new_centers: &merged.places.centers,
        new_items: merged.order.as_ref().map_or(unused, |order| &order.buffer),
        new_colors: merged.colors.buffer().unwrap_or(unused),
        new_residuals: merged.places.residuals.as_ref().unwrap_or(unused),
        new_sizes: merged.sizes.buffer().unwrap_or(unused),
        new_rotations: merged.rotations.buffer().unwrap_or(unused),
        new_strengths: merged.veil.strengths.as_ref().unwrap_or(unused),
    })?;
    let own = merge::Variant {
        to_residuals: merged.places.residuals.is_some(),
        to_sizes: merged.sizes.buffer().is_some(),
        to_rotations: merged.rotations.buffer().is_some(),
        to_strengths: merged.veil.strengths.is_some(),
    };
    let [origin_high, origin_low] = split(origin);
    let [first_slot, first_item] = [stretch.slots.start, stretch.items.start];
    cmd.compute_with(
        &merge::CS_MAIN,
        (binding.unseen(), own, colors.variant),
        &[frame.set, binding.set, colors.set, set],
    )?
    .push(&MergeLayerConstants { origin_high, first_slot, origin_low, first_item, color: colors.shared })
    .dispatch_flat(member.slots() / merge::THREADS);
    cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::VERTEX | Access::PIXEL);
    Ok(())
}
