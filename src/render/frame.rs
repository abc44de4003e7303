//! One frame, from uploads to the picture.

use std::cell::Cell;

use glam::{DAffine3, UVec2, UVec4, Vec2};

use super::boxes::Phase;
use super::light::Sample;
use super::pyramid::Pyramid;
use super::read::{SurfaceRead, nothing_drawn};
use super::shade::Shade;
use super::surface::{PageTable, Surface};
use super::view::{LayerView, View};
use super::{CullMode, Error, Renderer, Settings, Target, compose, highlight};
use crate::gpu::{self, Access, Attachment, Attachments, Binding, Commands, Gpu, Set};
use crate::scene::{Bounds, Camera};
use crate::shaders::common::frame::MAX_PYRAMID_LEVELS;
use crate::shaders::shader_struct;

/// A turn of the camera by more than this many radians in one frame makes its history useless. So does a move that
/// turns the scene by as much.
const JUMP_ANGLE: f64 = 0.2;

shader_struct! {
    struct FrameConstants {
        world: LayerView,
        size: UVec2,
        half_size: Vec2,
        pyramid_levels: [UVec4; MAX_PYRAMID_LEVELS as usize],
        pixel_slack: f32,
        _padding: [u32; 3],
    }
}

/// What to draw one frame with.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The point of view.
    pub camera: Camera,
    /// The picture's width and height in pixels.
    pub size: [u32; 2],
    /// The moment, in seconds, of animations that play on the GPU.
    pub time: f64,
}

impl Frame {
    /// A frame at time zero.
    pub fn new(camera: Camera, size: [u32; 2]) -> Self {
        Self { camera, size, time: 0.0 }
    }

    /// The same frame at another moment.
    #[must_use]
    pub fn at(self, time: f64) -> Self {
        Self { time, ..self }
    }
}

/// All that has the picture's size.
pub(super) struct Targets {
    /// What is at the pixels' centres.
    pub surface: Surface,
    /// Where later samples are drawn, so that `surface` stays. Made when it is first needed.
    jittered: Option<Surface>,
    pub pyramid: Pyramid,
    pub shade: Shade,
}

impl Targets {
    fn new(gpu: &Gpu, size: [u32; 2]) -> gpu::Result<Self> {
        let (surface, pyramid) = (Surface::new(gpu, size)?, Pyramid::new(gpu, size)?);
        Ok(Self { surface, jittered: None, pyramid, shade: Shade::new(gpu, size)? })
    }

    /// What `sample` is drawn with.
    fn for_sample(&mut self, gpu: &Gpu, sample: Sample) -> gpu::Result<(&Surface, &Pyramid, &mut Shade)> {
        let surface = match &mut self.jittered {
            _ if sample.is_first() => &self.surface,
            Some(surface) => surface,
            none => none.insert(Surface::new(gpu, self.surface.size())?),
        };
        Ok((surface, &self.pyramid, &mut self.shade))
    }
}

/// What every pass of a frame may need.
pub(crate) struct FrameContext<'a> {
    pub view: View,
    pub time: f64,
    pub settings: &'a Settings,
    pub surface: &'a Surface,
    pub pyramid: &'a Pyramid,
    /// Set 0, as `common/frame.hlsli` declares it.
    pub set: Set,
    /// Whether what was visible in the last frame is a good guess at what is now.
    pub has_history: bool,
    raster_depth_cleared: Cell<bool>,
}

impl FrameContext<'_> {
    /// A render pass whose pixel shaders return `SurfaceOutput`, followed by a barrier.
    ///
    /// It tests only against other draws, so it must come before anything that settles the surface from compute.
    pub fn draw_in_order(
        &self,
        cmd: &mut Commands,
        record: impl FnOnce(&mut Commands) -> gpu::Result<()>,
    ) -> gpu::Result<()> {
        let Surface { depth, page, item, material, .. } = self.surface;
        self.draw_to(cmd, &[depth, page, item, material].map(Attachment::new), record)
    }

    /// A render pass over `colors` and the frame's depth attachment, followed by a barrier.
    pub fn draw_to(
        &self,
        cmd: &mut Commands,
        colors: &[Attachment],
        record: impl FnOnce(&mut Commands) -> gpu::Result<()>,
    ) -> gpu::Result<()> {
        // A frame that rasterizes nothing never pays for the clear.
        let depth = Attachment::new(&self.surface.raster_depth).cleared(!self.raster_depth_cleared.replace(true));
        cmd.render(&Attachments { colors, depth: Some(depth), size: self.surface.size() }, record)?;
        cmd.barrier(Access::DRAW, Access::DRAW | Access::COMPUTE);
        Ok(())
    }
}

impl Renderer {
    /// # Safety
    /// `target` must be as its fields describe, and live until the commands have run.
    pub(crate) unsafe fn record_frame(
        &mut self,
        cmd: &mut Commands,
        frame: &Frame,
        target: Option<&Target>,
    ) -> Result<(), Error> {
        if let Some(sample) = self.next_sample(frame, target.is_some_and(|target| target.keep_background)) {
            self.progress = None;
            self.draw_sample(cmd, frame, sample)?;
            self.note_sample(frame, sample);
        }
        let (targets, drawn) = self.targets.as_ref().zip(self.drawn.as_ref()).ok_or_else(nothing_drawn)?;
        let (surface, picture) = (&targets.surface, &targets.shade.picture);
        if let Some(target) = target {
            // SAFETY: the caller's promise.
            cmd.pass("compose", |cmd| unsafe { compose::draw(cmd, &drawn.0, surface, picture, target) })?;
        }
        for pixel in self.wanted_picks.drain(..) {
            let pixel = UVec2::from(pixel).min(UVec2::from(frame.size) - 1);
            self.picks.push_back(SurfaceRead::new(cmd, surface, drawn, [pixel.into(), [1; 2]])?);
        }
        Ok(())
    }

    fn draw_sample(&mut self, cmd: &mut Commands, frame: &Frame, sample: Sample) -> Result<(), Error> {
        let scene = self.bounds();
        let view = View::new(frame.camera.frustum(frame.size)?.jittered(sample.offset()), frame.camera.target, scene);
        let last_view = self.drawn.as_ref().map(|drawn| drawn.0);
        self.drawn.take_if(|_| sample.is_first());
        let has_history = !self.history_lost && last_view.is_some_and(|last| !is_jump(&last, &view, scene));
        self.history_lost = false;
        let targets = match self.targets.take().filter(|targets| targets.surface.size() == frame.size) {
            Some(targets) => self.targets.insert(targets),
            None => self.targets.insert(Targets::new(&self.gpu, frame.size)?),
        };
        let (surface, pyramid, shade) = targets.for_sample(&self.gpu, sample)?;
        let context = context(cmd, (surface, pyramid), &self.settings, view, frame.time, has_history)?;
        let mut pages = PageTable::default();

        cmd.pass("upload and clear", |cmd| {
            cmd.barrier(Access::ANY, Access::ANY);
            self.uploads.record(cmd);
            cmd.barrier(Access::TRANSFER, Access::ANY);
            surface.clear(cmd, context.set)
        })?;
        self.meshes.draw(cmd, &context, &mut self.layers, &mut pages)?;
        let mut voxels = self.voxel_renderer.begin(cmd, &context, &mut self.layers, &mut pages)?;
        let mut boxes = self.boxes.begin(cmd, &context, &mut self.layers, &mut pages)?;
        boxes.draw_comparison(cmd)?;
        voxels.trace(cmd)?;
        match self.settings.cull {
            _ if boxes.is_done() => {}
            CullMode::None => cmd.pass("all boxes", |cmd| boxes.draw(cmd, Phase::Everything))?,
            CullMode::Frustum => cmd.pass("boxes in view", |cmd| boxes.draw(cmd, Phase::Frustum))?,
            CullMode::Occlusion if self.settings.freeze_culling => {
                cmd.pass("frozen", |cmd| boxes.draw(cmd, Phase::Frozen))?
            }
            CullMode::Occlusion => {
                cmd.pass("visible last frame", |cmd| boxes.draw(cmd, Phase::Early))?;
                cmd.pass("depth pyramid", |cmd| pyramid.build(cmd, context.set))?;
                cmd.pass("newly visible", |cmd| boxes.draw(cmd, Phase::Late))?;
            }
        }
        boxes.resolve(cmd)?;
        voxels.resolve(cmd)?;
        cmd.pass("shade", |cmd| shade.run(cmd, &context, sample))?;

        let (_, pages) = self.drawn.get_or_insert((view, pages));
        if let Some(item) = self.settings.highlight.and_then(|id| pages.words(id)) {
            cmd.pass("highlight", |cmd| highlight::draw(cmd, &targets.shade.picture, &targets.surface, item))?;
        }
        Ok(())
    }
}

fn context<'a>(
    cmd: &mut Commands,
    (surface, pyramid): (&'a Surface, &'a Pyramid),
    settings: &'a Settings,
    view: View,
    time: f64,
    has_history: bool,
) -> gpu::Result<FrameContext<'a>> {
    let size = UVec2::from(surface.size());
    let snapping = 0.5_f32.powi(cmd.gpu().limits().subpixel_bits as i32);
    let constants = cmd.uniform(&FrameConstants {
        world: view.for_layer(&DAffine3::IDENTITY),
        size,
        half_size: size.as_vec2() / 2.0,
        pyramid_levels: pyramid.levels,
        pixel_slack: snapping + size.max_element() as f32 * 4.0 * f32::EPSILON,
        _padding: [0; 3],
    })?;
    let [depth, page, item, material] =
        [&surface.depth, &surface.page, &surface.item, &surface.material].map(Binding::StorageImage);
    let set = cmd.set(&[constants, depth, page, item, material, (&pyramid.buffer).into()])?;
    Ok(FrameContext {
        view,
        time,
        settings,
        surface,
        pyramid,
        set,
        has_history,
        raster_depth_cleared: Cell::new(false),
    })
}

fn is_jump(last: &View, now: &View, scene: Bounds) -> bool {
    let (last, now) = (last.frustum, now.frustum);
    let reach = now.eye.distance(scene.center()).max(scene.size().length() / 2.0);
    last.orthographic != now.orthographic
        || last.forward.distance(now.forward) > JUMP_ANGLE
        || last.eye.distance(now.eye) > JUMP_ANGLE * reach
}
