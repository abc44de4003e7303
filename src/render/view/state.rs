//! What a view holds, and how far its picture has come.

use std::collections::VecDeque;
use std::fmt;

use super::peel::Picking;
use super::shadows::Shadows;
use crate::gpu::Readback;
use crate::render::boxes::{BoxCounts, BoxHistory};
use crate::render::frame::Frame;
use crate::render::id::StoreId;
use crate::render::readback::Drawn;
use crate::render::sample::Sample;
use crate::render::settings::{Settings, Shading};
use crate::render::store::Store;
use crate::render::targets::Targets;
use crate::render::voxels::VoxelCounts;

/// One picture of a [`Store`]: its settings, its images, its samples so far and what it last found visible.
///
/// Any number of views draw one store, with no copy of its layers.
///
/// ```
/// use gigacube::scene::{Lens, demo};
/// use gigacube::{Camera, Gpu, GpuOptions, Store, View};
///
/// let mut store = Store::new(&Gpu::new(&GpuOptions::default())?)?;
/// store.add_boxes(demo::blocks(1000))?;
/// let corner = Camera::framing(store.bounds());
/// let above = Camera::look_at([500.0, 500.0, 2000.0], [500.0; 3]).with_lens(Lens::Orthographic { height: 1100.0 });
/// let perspective = View::new(&store).render_image(&mut store, &corner, [160, 90])?;
/// let plan = View::new(&store).render_image(&mut store, &above, [90, 90])?;
/// # Ok::<(), gigacube::Error>(())
/// ```
pub struct View {
    /// How it draws. Changes show in the next frame.
    pub settings: Settings,
    pub(super) store: StoreId,
    pub(super) targets: Option<Targets>,
    /// What the surface holds.
    pub(super) drawn: Option<Drawn>,
    pub(super) boxes: BoxHistory,
    pub(super) shadows: Shadows,
    pub(super) voxel_counts: Option<Readback>,
    /// Whether what the last frame saw should not guide the next.
    pub(super) history_lost: bool,
    pub(super) progress: Option<Progress>,
    /// Whether a picture that is up to date is left as it is.
    holds_samples: bool,
    pub(super) samples_per_frame: u32,
    pub(super) wanted_picks: Vec<[u32; 2]>,
    pub(super) picks: VecDeque<Picking>,
}

/// All that the picture depends on, and the last sample that went into it.
pub(super) struct Progress {
    pub frame: Frame,
    pub settings: Settings,
    pub revision: u64,
    pub last: Sample,
}

impl View {
    /// A view of `store`, with the settings that suit its device. It takes no GPU memory until it draws.
    pub fn new(store: &Store) -> Self {
        Self {
            settings: Settings::new(store.gpu()),
            store: store.layers.store,
            targets: None,
            drawn: None,
            boxes: BoxHistory::default(),
            shadows: Shadows::default(),
            voxel_counts: None,
            history_lost: true,
            progress: None,
            holds_samples: false,
            samples_per_frame: 1,
            wanted_picks: Vec::new(),
            picks: VecDeque::new(),
        }
    }

    /// Draws the next frame as if it were the first. A jump of the camera is noticed without this.
    pub fn forget_history(&mut self) {
        self.history_lost = true;
    }

    /// Whether the last frame's picture is the finished one for `frame`, so that a viewer may stop drawing.
    ///
    /// With [`Shading::Full`] or a [noisy](Store::is_noisy) store, each frame adds a sample until there are
    /// [`Settings::samples`]. A change to the layers, the settings, the camera, the size or the time starts again from one.
    pub fn is_converged(&self, store: &Store, frame: &Frame) -> bool {
        self.samples_drawn(store, frame) >= self.sample_count(store).unwrap_or(1)
    }

    /// How many samples of `frame` the last frame's picture holds: 0 if it shows something else.
    pub fn samples_drawn(&self, store: &Store, frame: &Frame) -> u32 {
        self.last_sample_of(store, frame).map_or(0, |last| last.index + 1)
    }

    /// While held, a frame like the last only shows its picture again, so that a slow device can attend to a user.
    pub fn hold_samples(&mut self, is_held: bool) {
        self.holds_samples = is_held;
    }

    /// Lets each frame draw up to this many of the samples that its picture lacks, where it has the time. One by default.
    pub fn set_samples_per_frame(&mut self, samples: u32) {
        self.samples_per_frame = samples.max(1);
    }

    /// How many boxes took each path in a recent frame, if [`Settings::statistics`] is on.
    pub fn box_counts(&mut self) -> Option<BoxCounts> {
        self.boxes.counts()
    }

    /// What tracing the last frame took, once it has finished, if it had voxels and [`Settings::statistics`] was on.
    pub fn voxel_counts(&self) -> Option<VoxelCounts> {
        VoxelCounts::read(self.voxel_counts.as_ref()?)
    }

    /// The sample to draw, or `None` if the picture is finished. The plain shadings draw every frame afresh.
    pub(super) fn next_sample(&self, store: &Store, frame: &Frame, keeps_background: bool) -> Option<Sample> {
        let last = self.last_sample_of(store, frame).filter(|last| last.keeps_background == keeps_background);
        let count = self.sample_count(store);
        let index = count.and(last).map_or(0, |last| last.index + 1);
        let count = count.unwrap_or(1);
        let is_held = self.holds_samples && last.is_some();
        (index < count && !is_held).then_some(Sample { index, count, keeps_background })
    }

    /// How many samples make the finished picture, if they add up.
    fn sample_count(&self, store: &Store) -> Option<u32> {
        (self.settings.shading == Shading::Full || store.is_noisy()).then_some(self.settings.samples.max(1))
    }

    fn last_sample_of(&self, store: &Store, frame: &Frame) -> Option<Sample> {
        let made = self.progress.as_ref().filter(|_| !self.history_lost && self.store == store.layers.store)?;
        let is_same = made.frame == *frame && made.settings == self.settings && made.revision == store.revision();
        is_same.then_some(made.last)
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frame = self.progress.as_ref().map(|progress| progress.frame);
        f.debug_struct("View").field("settings", &self.settings).field("frame", &frame).finish_non_exhaustive()
    }
}
