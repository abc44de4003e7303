//! The renderer, and the ways to have it draw a frame.

use std::collections::{BTreeMap, VecDeque};

use ash::vk;

use super::boxes::BoxRenderer;
use super::frame::Targets;
use super::layers::StoredLayer;
use super::light::Progress;
use super::meshes::MeshRenderer;
use super::read::SurfaceRead;
use super::surface::PageTable;
use super::view::View;
use super::voxels::VoxelRenderer;
use super::{Error, Frame, LayerId, Picture, Settings, Target};
use crate::gpu::{Commands, FrameId, FrameTiming, Gpu, Submitter, Timeline, Uploads};
use crate::scene::Camera;

/// The timings of older frames are dropped if nobody takes them.
const KEPT_TIMINGS: usize = 64;

/// Holds layers on the GPU and draws them.
///
/// Changes to layers never wait for the GPU: the next frame carries them.
///
/// ```
/// use gigacube::{Boxes, Camera, Gpu, GpuOptions, Look, Renderer};
///
/// let gpu = Gpu::new(&GpuOptions::default())?;
/// let mut renderer = Renderer::new(&gpu)?;
/// let centers = vec![[5.0, 5.0, 2.5], [15.0, 5.0, 2.5]];
/// let blocks = renderer.add_boxes(Boxes::new(centers).size([10.0, 10.0, 5.0]).attribute("grade", vec![0.4, 2.1]))?;
/// renderer.set_look(blocks, Look::color_by("grade").filter("grade", 0.5..))?;
/// let picture = renderer.render_image(&Camera::framing(renderer.bounds()), [640, 360])?;
/// assert_eq!(picture.pixels.len(), 640 * 360);
/// # Ok::<(), gigacube::Error>(())
/// ```
pub struct Renderer {
    pub(super) gpu: Gpu,
    pub(super) settings: Settings,
    pub(super) layers: BTreeMap<LayerId, StoredLayer>,
    pub(super) layers_added: usize,
    /// Grows with every change to the layers.
    pub(super) revision: u64,
    pub(crate) uploads: Uploads,
    pub(crate) boxes: BoxRenderer,
    pub(crate) voxel_renderer: VoxelRenderer,
    pub(crate) meshes: MeshRenderer,
    pub(super) targets: Option<Targets>,
    /// The view and the pages of the frame that the surface holds.
    pub(super) drawn: Option<(View, PageTable)>,
    /// Whether what the last frame saw should not guide the next.
    pub(super) history_lost: bool,
    /// What the picture shows, and how many samples it has.
    pub(super) progress: Option<Progress>,
    /// Whether a picture that is up to date is left as it is.
    pub(super) holds_samples: bool,
    pub(super) wanted_picks: Vec<[u32; 2]>,
    pub(super) picks: VecDeque<SurfaceRead>,
    /// Whether recorded uploads never ran, after a panic or a failed submission. Shaders would then follow garbage.
    lost_commands: bool,
    timeline: Timeline,
    timings: VecDeque<FrameTiming>,
    submitter: Submitter,
}

impl Renderer {
    /// A renderer with no layers.
    ///
    /// # Errors
    /// If the GPU fails.
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        let mut uploads = Uploads::new(gpu);
        Ok(Self {
            gpu: gpu.clone(),
            settings: Settings::new(gpu),
            layers: BTreeMap::new(),
            layers_added: 0,
            revision: 0,
            boxes: BoxRenderer::new(&mut uploads)?,
            voxel_renderer: VoxelRenderer::new(gpu)?,
            meshes: MeshRenderer::new(&mut uploads)?,
            uploads,
            targets: None,
            drawn: None,
            history_lost: true,
            progress: None,
            holds_samples: false,
            wanted_picks: Vec::new(),
            picks: VecDeque::new(),
            lost_commands: false,
            timeline: Timeline::new(gpu),
            timings: VecDeque::new(),
            submitter: Submitter::new(gpu)?,
        })
    }

    /// The device that it draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// How it draws.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// How it draws, to be changed.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    /// A number that grows with every change to the layers, for telling whether a new frame is needed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Draws the next frame as if it were the first. A jump of the camera is noticed without this.
    pub fn forget_history(&mut self) {
        self.history_lost = true;
    }

    /// Draws a picture with all its samples, and reads it back. This submits to the queue and waits for the GPU.
    ///
    /// # Errors
    /// If the camera or the size makes no sense, or the GPU fails.
    pub fn render_image(&mut self, camera: &Camera, size: [u32; 2]) -> Result<Picture, Error> {
        self.render_converged(&Frame::new(*camera, size))
    }

    /// Draws `frame` until it [has converged](Self::is_converged), and reads its picture back. This waits for the GPU.
    ///
    /// # Errors
    /// If the camera or the size makes no sense, or the GPU fails.
    pub fn render_converged(&mut self, frame: &Frame) -> Result<Picture, Error> {
        self.hold_samples(false);
        self.render(frame)?;
        while !self.is_converged(frame) {
            self.render(frame)?;
        }
        self.read_picture()
    }

    /// Submits a frame to the queue. This waits only if two frames are still in flight.
    ///
    /// A frame like the last adds a sample to its picture, and costs nothing once that [has converged](Self::is_converged).
    ///
    /// # Errors
    /// If the camera or the size makes no sense, or the GPU fails.
    pub fn render(&mut self, frame: &Frame) -> Result<FrameId, Error> {
        // SAFETY: there is no target.
        self.run(|renderer, cmd| unsafe { renderer.record_frame(cmd, frame, None) })?;
        Ok(self.timeline.last())
    }

    /// Waits for the frames that [`render`](Self::render) submitted.
    ///
    /// # Errors
    /// If the device is lost.
    pub fn wait(&mut self) -> Result<(), Error> {
        let finished = self.submitter.wait()?;
        // SAFETY: its fence was signalled, which covers all that was submitted before it.
        finished.into_iter().for_each(|frame| unsafe { self.finished(frame) });
        Ok(())
    }

    /// Records a frame, with all waiting uploads, into an application's command buffer. Nothing is submitted.
    ///
    /// This changes the bound pipelines, descriptor sets, index and vertex buffers, push constants, viewport and
    /// scissor. Call [`finished`](Self::finished) once the GPU has run the frame.
    ///
    /// # Errors
    /// If the camera or the size makes no sense, or the GPU fails. What was recorded must still be submitted.
    ///
    /// # Safety
    /// - `commands` must be a primary command buffer for the device's queue, recording, outside a render pass and with
    ///   no query active.
    /// - It must be submitted once, before any later frame or read-back of this renderer. Or else the renderer must be
    ///   dropped with no further use, and the command buffer never submitted.
    /// - `target` must be as its fields describe, and live until the frame has run.
    pub unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        frame: &Frame,
        target: Option<&Target>,
    ) -> Result<FrameId, Error> {
        // SAFETY: the caller's promises.
        unsafe { self.record_with(commands, |renderer, cmd| renderer.record_frame(cmd, frame, target)) }?;
        Ok(self.timeline.last())
    }

    /// Says that the GPU has run `frame` and all before it, so that what they used can be freed or used again.
    ///
    /// # Safety
    /// It must be so: a fence or a semaphore signalled after that frame must have been waited for on the CPU.
    pub unsafe fn finished(&mut self, frame: FrameId) {
        // SAFETY: the caller's promise.
        self.timings.extend(unsafe { self.timeline.finish(frame) });
        self.timings.drain(..self.timings.len().saturating_sub(KEPT_TIMINGS));
    }

    /// What the frames that have finished since the last call cost, oldest first.
    pub fn take_timings(&mut self) -> Vec<FrameTiming> {
        self.timings.drain(..).collect()
    }

    /// Submits what `record` records, and waits for it. It gets no timing, since it is no frame.
    pub(crate) fn run_and_wait<T>(
        &mut self,
        record: impl FnOnce(&mut Self, &mut Commands) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let result = self.run(record);
        self.wait()?;
        self.timings.pop_back_if(|timing| timing.frame == self.timeline.last());
        result
    }

    fn run<T>(&mut self, record: impl FnOnce(&mut Self, &mut Commands) -> Result<T, Error>) -> Result<T, Error> {
        let (commands, finished) = self.submitter.begin()?;
        // SAFETY: the submitter has waited for `finished`. Its command buffer is recording, and is submitted once.
        unsafe {
            finished.into_iter().for_each(|frame| self.finished(frame));
            let result = self.record_with(commands, record);
            self.submitter.submit(self.timeline.last(), &[], &[]).inspect_err(|_| self.lost_commands = true)?;
            result
        }
    }

    /// # Safety
    /// As for [`record`](Self::record).
    unsafe fn record_with<T>(
        &mut self,
        commands: vk::CommandBuffer,
        record: impl FnOnce(&mut Self, &mut Commands) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.lost_commands {
            return Err(Error::Misuse(
                "an earlier frame was recorded and never ran\n  help: make a new renderer".into(),
            ));
        }
        // SAFETY: the caller's promise.
        let mut cmd = unsafe { self.timeline.begin(commands, self.settings.statistics) }?;
        self.lost_commands = true;
        let result = record(self, &mut cmd);
        self.lost_commands = false;
        self.timeline.end(cmd);
        result
    }
}
