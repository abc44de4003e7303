//! What a store holds, and how its commands reach the GPU.

use std::collections::VecDeque;
use std::fmt;

use ash::vk;

use crate::gpu::{Access, Commands, FrameId, FrameTiming, Gpu, Submitter, Timeline, Uploads};
use crate::render::boxes::BoxRenderer;
use crate::render::context::Blanks;
use crate::render::error::{Error, Misuse};
use crate::render::layers::Layers;
use crate::render::meshes::MeshRenderer;
use crate::render::settings::Tuning;
use crate::render::voxels::{Haze, Maxima, VoxelRenderer};

/// The timings of older frames are dropped if nobody takes them.
const KEPT_TIMINGS: usize = 64;

/// Holds layers on the GPU, for any number of [`View`](crate::View)s to draw.
///
/// A change to a layer reaches the GPU with the next frame of any view, and does not wait for the frames before it.
pub struct Store {
    /// The sizes of the pages of layers that are added from now on. Drawing follows each view's own tuning.
    pub tuning: Tuning,
    pub(crate) layers: Layers,
    pub(crate) uploads: Uploads,
    pub(crate) blanks: Blanks,
    pub(crate) boxes: BoxRenderer,
    pub(crate) voxel_renderer: VoxelRenderer,
    pub(crate) haze: Haze,
    pub(crate) maxima: Maxima,
    pub(crate) meshes: MeshRenderer,
    /// Whether recorded uploads never ran, after a panic or a failed submission. Shaders would then follow garbage.
    lost_commands: bool,
    timeline: Timeline,
    timings: VecDeque<FrameTiming>,
    submitter: Submitter,
}

impl Store {
    /// A store with no layers.
    ///
    /// # Errors
    /// If the GPU fails.
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        let mut uploads = Uploads::new(gpu);
        Ok(Self {
            tuning: Tuning::for_device(gpu),
            layers: Layers::new(),
            blanks: Blanks::new(&mut uploads)?,
            boxes: BoxRenderer::new(&mut uploads)?,
            voxel_renderer: VoxelRenderer::new(gpu)?,
            haze: Haze::default(),
            maxima: Maxima::default(),
            meshes: MeshRenderer::new(&mut uploads)?,
            uploads,
            lost_commands: false,
            timeline: Timeline::new(gpu),
            timings: VecDeque::new(),
            submitter: Submitter::new(gpu)?,
        })
    }

    /// The device that holds it.
    pub fn gpu(&self) -> &Gpu {
        self.uploads.gpu()
    }

    /// Waits for the frames that [`View::render`](crate::View::render) submitted.
    ///
    /// # Errors
    /// If the device is lost.
    pub fn wait(&mut self) -> Result<(), Error> {
        let finished = self.submitter.wait()?;
        // SAFETY: its fence was signalled, which covers all that was submitted before it.
        finished.into_iter().for_each(|frame| unsafe { self.finished(frame) });
        Ok(())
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

    /// Records the uploads that wait, between barriers.
    pub(in crate::render) fn record_uploads(&mut self, cmd: &mut Commands) {
        cmd.barrier(Access::ANY, Access::ANY);
        self.uploads.record(cmd);
        cmd.barrier(Access::TRANSFER, Access::ANY);
    }

    pub(in crate::render) fn last_frame(&self) -> FrameId {
        self.timeline.last()
    }

    /// Submits what `record` records, and waits for it. It gets no timing, since it is no frame.
    pub(crate) fn run_and_wait<T>(
        &mut self,
        record: impl FnOnce(&mut Self, &mut Commands) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let result = self.run(false, record);
        self.wait()?;
        self.timings.pop_back_if(|timing| timing.frame == self.timeline.last());
        result
    }

    /// Submits what `record` records. With `statistics`, its vertex invocations are counted.
    pub(in crate::render) fn run<T>(
        &mut self,
        statistics: bool,
        record: impl FnOnce(&mut Self, &mut Commands) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (commands, finished) = self.submitter.begin()?;
        // SAFETY: the submitter has waited for `finished`. Its command buffer is recording, and is submitted once.
        unsafe {
            finished.into_iter().for_each(|frame| self.finished(frame));
            let result = self.record_with(commands, statistics, record);
            self.submitter.submit(self.timeline.last(), &[], &[]).inspect_err(|_| self.lost_commands = true)?;
            result
        }
    }

    /// # Safety
    /// As for [`View::record`](crate::View::record).
    pub(in crate::render) unsafe fn record_with<T>(
        &mut self,
        commands: vk::CommandBuffer,
        statistics: bool,
        record: impl FnOnce(&mut Self, &mut Commands) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.lost_commands {
            return Err(Misuse::LostCommands.into());
        }
        // SAFETY: the caller's promise.
        let mut cmd = unsafe { self.timeline.begin(commands, statistics) }?;
        self.lost_commands = true;
        let result = record(self, &mut cmd);
        self.lost_commands = false;
        self.timeline.end(cmd);
        result
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layers: Vec<_> = self.layers.iter().map(|(id, _)| id.index()).collect();
        f.debug_struct("Store")
            .field("device", &self.gpu().adapter().name)
            .field("layers", &layers)
            .finish_non_exhaustive()
    }
}
