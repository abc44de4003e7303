//! Finding the item that stands for each pixel of a translucent scene, by peeling items off it from front to back.
//!
//! `common/tally.hlsli` has the rule. A round costs about as much as a sample, and finds one more item for every pixel.

use glam::{UVec2, UVec3};

use super::on_top::settle_in_tiers;
use crate::bindings::PeelBindings;
use crate::gpu::{Access, Buffer, Commands, Gpu, GpuError, Readback};
use crate::render::boxes::BoxHistory;
use crate::render::context::{FrameContext, Scenery};
use crate::render::error::Error;
use crate::render::projection::Projection;
use crate::render::readback::{Drawn, Pick, SurfacePart, SurfaceRead};
use crate::render::sample::Sample;
use crate::render::settings::{CullMode, Settings};
use crate::render::store::Store;
use crate::render::surface::PageTable;
use crate::render::targets::Targets;
use crate::shaders::{peel, shader_struct};

/// A picture is peeled in tiles of at most this many pixels a side, which bounds the memory of their tallies.
const TILE_SIDE: u32 = 1024;
/// The rounds of a tile between two looks at whether it is done.
const TILE_ROUNDS: u32 = 2;
/// The rounds that one frame gives to a pick. They are enough for an opacity of 0.05.
const PICK_ROUNDS: u32 = 16;

shader_struct! {
    struct Tally {
        last: UVec3,
        last_opacity: f32,
        chosen: UVec3,
        share: f32,
        through: f32,
        _padding: [u32; 3],
    }
}

/// One rectangle of a picture, as far as it has been peeled.
struct Peeling {
    view: Projection,
    time: f64,
    settings: Settings,
    targets: Targets,
    tallies: Buffer,
    unfinished: Buffer,
    rounds: u32,
}

/// The state of a peeling after some rounds, on its way back.
struct Outcome {
    unfinished: Readback,
    surface: SurfaceRead,
}

impl Outcome {
    /// `None` until the rounds have run.
    fn is_final(&self) -> Option<bool> {
        self.unfinished.get::<u32>().map(|words| words[0] != peel::UNFINISHED)
    }
}

impl Peeling {
    fn new(gpu: &Gpu, view: Projection, time: f64, settings: &Settings, cull: CullMode) -> Result<Self, GpuError> {
        let size = view.frustum.size;
        Ok(Self {
            view,
            time,
            settings: Settings { cull, freeze_culling: false, statistics: false, ..settings.clone() },
            targets: Targets::new(gpu, size)?,
            tallies: Buffer::of::<Tally>(gpu, "tallies", size[0] as usize * size[1] as usize)?,
            unfinished: Buffer::of::<u32>(gpu, "unfinished", 1)?,
            rounds: 0,
        })
    }

    /// Records so many more rounds.
    fn advance(
        &mut self,
        store: &mut Store,
        cmd: &mut Commands,
        history: &mut BoxHistory,
        rounds: u32,
    ) -> Result<Outcome, GpuError> {
        store.record_uploads(cmd);
        let Targets { surface, upper, pyramid, shade, .. } = &mut self.targets;
        let set = cmd.set(PeelBindings { unfinished: &self.unfinished })?;
        let blanks = store.blanks.clone();
        let mut pages = PageTable::default();
        for left in (0..rounds).rev() {
            let is_first = self.rounds == 0;
            let scenery = Scenery {
                view: self.view,
                time: self.time,
                settings: &self.settings,
                sample: Sample::ONLY,
                surface,
                pyramid,
                scratch: &shade.picture,
                blanks: &blanks,
                has_history: !is_first,
                tallies: Some(&self.tallies),
                is_the_suns: false,
            };
            let context = FrameContext::new(cmd, scenery)?;
            let run = |cmd: &mut Commands, shader| -> Result<(), GpuError> {
                cmd.barrier(Access::ANY, Access::COMPUTE);
                cmd.compute_with(shader, peel::Variant { is_first }, &[context.set, set])?
                    .dispatch_pixels(surface.size());
                cmd.barrier(Access::COMPUTE, Access::ANY);
                Ok(())
            };
            surface.clear(cmd, context.set)?;
            run(cmd, &peel::CS_BEGIN)?;
            let settled = settle_in_tiers(store, cmd, &context, history, upper)?;
            pages = settled.pages;
            if !is_first {
                run(cmd, &peel::CS_COUNT)?;
            }
            store.haze.run(cmd, &context, &settled.voxels)?;
            run(cmd, &peel::CS_END)?;
            if left == 0 {
                run(cmd, &peel::CS_SHOW)?;
            }
            self.rounds += 1;
        }
        let drawn = Drawn { view: self.view, time: self.time, pages };
        Ok(Outcome {
            unfinished: cmd.read(&(&self.unfinished).into())?,
            surface: SurfaceRead::new(cmd, surface, &drawn, [[0; 2], surface.size()])?,
        })
    }
}

/// What stands for each pixel in a rectangle of the picture that was `drawn`. This submits to the queue and waits.
pub(super) fn peel_area(
    store: &mut Store,
    drawn: &Drawn,
    settings: &Settings,
    area: [[u32; 2]; 2],
) -> Result<Vec<SurfacePart>, Error> {
    let [start, size] = area.map(UVec2::from);
    let starts = |side: u32| (0..side).step_by(TILE_SIDE as usize);
    let mut history = BoxHistory::default();
    let peel = |corner: UVec2| {
        let view = drawn.view.cropped(start + corner, (size - corner).min(UVec2::splat(TILE_SIDE)));
        let mut peeling = Peeling::new(store.gpu(), view, drawn.time, settings, settings.cull)?;
        loop {
            let outcome =
                store.run_and_wait(|store, cmd| Ok(peeling.advance(store, cmd, &mut history, TILE_ROUNDS)?))?;
            if outcome.is_final().ok_or(GpuError::DeviceLost)? {
                return Ok(SurfacePart { corner: corner.into(), read: outcome.surface });
            }
        }
    };
    starts(size.y).flat_map(|y| starts(size.x).map(move |x| UVec2::new(x, y))).map(peel).collect()
}

/// The search for what is under one pixel.
pub(super) struct Picking {
    pixel: [u32; 2],
    search: Search,
}

enum Search {
    /// In an opaque scene, the surface has the answer.
    Read(Box<SurfaceRead>),
    /// A translucent one takes as many frames as its rounds need.
    Peel(Box<(Peeling, Outcome)>),
}

impl Picking {
    pub fn read(pixel: [u32; 2], read: SurfaceRead) -> Self {
        Self { pixel, search: Search::Read(Box::new(read)) }
    }

    /// Starts to peel one pixel of the picture that was `drawn`. `history` is left as it is.
    pub fn peel(
        store: &mut Store,
        cmd: &mut Commands,
        history: &mut BoxHistory,
        (drawn, settings): (&Drawn, &Settings),
        pixel: [u32; 2],
    ) -> Result<Self, GpuError> {
        let view = drawn.view.cropped(pixel.into(), UVec2::ONE);
        let mut peeling = Peeling::new(store.gpu(), view, drawn.time, settings, CullMode::Frustum)?;
        let outcome = peeling.advance(store, cmd, history, PICK_ROUNDS)?;
        Ok(Self { pixel, search: Search::Peel(Box::new((peeling, outcome))) })
    }

    /// Records more rounds, if those so far have run and were too few.
    pub fn go_on(&mut self, store: &mut Store, cmd: &mut Commands, history: &mut BoxHistory) -> Result<(), GpuError> {
        if let Search::Peel(search) = &mut self.search
            && search.1.is_final() == Some(false)
        {
            search.1 = search.0.advance(store, cmd, history, PICK_ROUNDS)?;
        }
        Ok(())
    }

    pub fn answer(&self) -> Option<Pick> {
        let read = match &self.search {
            Search::Read(read) => &**read,
            Search::Peel(search) => search.1.is_final()?.then_some(&search.1.surface)?,
        };
        read.pick().map(|pick| Pick { pixel: self.pixel, ..pick })
    }
}
