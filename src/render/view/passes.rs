//! One frame, from uploads to the picture.

use glam::{DVec2, UVec2};

use super::geometry::Settled;
use super::on_top::settle_in_tiers;
use super::peel::Picking;
use super::state::{Progress, View};
use crate::gpu::Commands;
use crate::render::compose::{self, Source, Target};
use crate::render::context::{FrameContext, Scenery};
use crate::render::error::{Error, Misuse};
use crate::render::frame::Frame;
use crate::render::highlight;
use crate::render::light::Blend;
use crate::render::meshes::MeshLayer;
use crate::render::projection::Projection;
use crate::render::readback::{Drawn, SurfaceRead};
use crate::render::sample::Sample;
use crate::render::settings::Shading;
use crate::render::store::Store;
use crate::render::surface::Surface;
use crate::render::targets::Targets;
use crate::render::voxels::mark_highlighted;
use crate::scene::Bounds;

/// A turn of the camera by more than this many radians in one frame makes its history useless. So does a move that
/// turns the scene by as much.
const JUMP_ANGLE: f64 = 0.2;

impl View {
    /// # Safety
    /// `target` must be as its fields describe, and live until the commands have run.
    pub(crate) unsafe fn record_frame(
        &mut self,
        store: &mut Store,
        cmd: &mut Commands,
        frame: &Frame,
        target: Option<&Target>,
    ) -> Result<(), Error> {
        self.check_store(store)?;
        for left in (0..self.samples_per_frame).rev() {
            let keeps_background = target.is_some_and(|target| target.keep_background);
            let Some(sample) = self.next_sample(store, frame, keeps_background) else { break };
            self.progress = None;
            self.draw_sample(store, cmd, frame, sample, sample.is_last() || (left == 0 && target.is_some()))?;
            let settings = self.settings.clone();
            self.progress = Some(Progress { frame: *frame, settings, revision: store.revision(), last: sample });
            if sample.is_last() {
                break;
            }
        }
        let (targets, drawn) = self.targets.as_ref().zip(self.drawn.as_ref()).ok_or(Misuse::NothingDrawn)?;
        let Targets { surface, shade, .. } = targets;
        let is_translucent = store.is_translucent();
        if let Some(target) = target {
            let source = Source { picture: &shade.picture, background: self.settings.background, is_translucent };
            // SAFETY: the caller's promise.
            cmd.pass("compose", |cmd| unsafe { compose::draw(cmd, &drawn.view, surface, source, target) })?;
        }
        self.picks.iter_mut().try_for_each(|picking| picking.go_on(store, cmd, &mut self.boxes))?;
        for pixel in self.wanted_picks.drain(..) {
            let pixel = UVec2::from(pixel).min(UVec2::from(frame.size) - 1).into();
            self.picks.push_back(match is_translucent {
                true => Picking::peel(store, cmd, &mut self.boxes, (drawn, &self.settings), pixel)?,
                false => Picking::read(pixel, SurfaceRead::new(cmd, surface, drawn, [pixel, [1; 2]])?),
            });
        }
        Ok(())
    }

    pub(super) fn check_store(&self, store: &Store) -> Result<(), Misuse> {
        if self.store == store.layers.store { Ok(()) } else { Err(Misuse::ForeignView) }
    }

    fn draw_sample(
        &mut self,
        store: &mut Store,
        cmd: &mut Commands,
        frame: &Frame,
        sample: Sample,
        is_shown: bool,
    ) -> Result<(), Error> {
        let scene = store.bounds();
        let rasterizes_boxes = store.boxes.drawer.is_some() || self.settings.tuning.splat_pixels == 0;
        let rasterized = if rasterizes_boxes { scene } else { store.layers.bounds_of::<MeshLayer>() };
        let offset = if self.settings.shading == Shading::Full { sample.offset() } else { DVec2::ZERO };
        let view = Projection::new(frame.frustum()?.jittered(offset), frame.camera.target, scene, rasterized);
        let is_steady = self.drawn.as_ref().is_some_and(|last| !is_jump(&last.view, &view, scene));
        let has_history = !std::mem::take(&mut self.history_lost) && is_steady;
        self.drawn.take_if(|_| sample.is_first());
        let targets = match self.targets.take().filter(|targets| targets.surface.size() == frame.size) {
            Some(targets) => self.targets.insert(targets),
            None => self.targets.insert(Targets::new(store.gpu(), frame.size)?),
        };
        let Targets { surface: centers, jittered, upper, pyramid, shade } = targets;
        let surface = match jittered {
            _ if sample.is_first() => &*centers,
            Some(surface) => surface,
            none => none.insert(Surface::new(store.gpu(), frame.size)?),
        };
        cmd.pass("upload", |cmd| {
            store.record_uploads(cmd);
            Ok(())
        })?;
        let scenery = Scenery {
            view,
            time: frame.time,
            settings: &self.settings,
            sample,
            surface,
            pyramid,
            scratch: &shade.picture.clone(),
            blanks: &store.blanks.clone(),
            has_history,
            tallies: None,
            is_the_suns: false,
        };
        let context = FrameContext::new(cmd, scenery)?;

        cmd.pass("clear", |cmd| surface.clear(cmd, context.set))?;
        let Settled { pages, voxel_counts, voxels } = settle_in_tiers(store, cmd, &context, &mut self.boxes, upper)?;
        store.maxima.keep_for(&voxels);
        store.voxel_renderer.keep_for(&mut store.layers);
        self.voxel_counts = voxel_counts;
        let haze = store.haze.run(cmd, &context, &voxels)?;
        let sunlight = self.shadows.run(store, cmd, &context, &voxels, haze.as_ref())?;
        let blend = Blend { is_noisy: store.is_noisy(), haze: haze.as_ref(), sunlight: sunlight.as_ref(), is_shown };
        cmd.pass("shade", |cmd| shade.run(cmd, &context, blend))?;

        let drawn = self.drawn.get_or_insert(Drawn { view, time: frame.time, pages });
        if let Some(item) = self.settings.highlight.and_then(|id| drawn.pages.words(id)) {
            cmd.pass("highlight", |cmd| {
                if let Some(haze) = blend.haze.filter(|_| blend.is_noisy || sample.is_first()) {
                    mark_highlighted(cmd, &context, &voxels, haze)?;
                }
                if blend.is_noisy && !sample.is_first() {
                    highlight::gather(cmd, &context, centers, item)?;
                }
                highlight::draw(cmd, &shade.picture, centers, item, blend.is_noisy)
            })?;
        }
        Ok(())
    }
}

fn is_jump(last: &Projection, now: &Projection, scene: Bounds) -> bool {
    let [last, now] = [last.frustum, now.frustum];
    let reach = now.eye.distance(scene.center()).max(scene.size().length() / 2.0);
    last.orthographic != now.orthographic
        || last.forward.distance(now.forward) > JUMP_ANGLE
        || last.eye.distance(now.eye) > JUMP_ANGLE * reach
}
