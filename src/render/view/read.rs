//! Reading a view's last frame back: its picture, its ids and depths, or what is under one pixel.

use super::peel::peel_area;
use super::state::View;
use crate::gpu::{GpuError, ReadbackPool};
use crate::render::error::{Error, Misuse};
use crate::render::frame::Frame;
use crate::render::picture::Picture;
use crate::render::readback::{Channels, Drawn, Pick, SurfaceData, SurfacePart, SurfaceRead, TileRead};
use crate::render::store::Store;
use crate::render::targets::Targets;
use crate::scene::Color;

impl View {
    /// The last frame's picture. This submits to the queue and waits for the GPU.
    ///
    /// # Errors
    /// If no frame was drawn, or the GPU fails.
    pub fn read_picture(&self, store: &mut Store) -> Result<Picture, Error> {
        let picture = &self.last_frame(store)?.0.shade.picture;
        let size = picture.size();
        let read = store.run_and_wait(|_, cmd| Ok(cmd.read_image::<Color>(picture, [0; 2], size)?))?;
        Ok(Picture { size, pixels: read.get().ok_or(GpuError::DeviceLost)?.into() })
    }

    /// The last frame's ids and depths. This submits to the queue and waits for the GPU.
    ///
    /// A [translucent](Store::is_translucent) store is drawn again, once for each item in front of the answer.
    ///
    /// # Errors
    /// If no frame was drawn, or the GPU fails.
    pub fn read_surface(&self, store: &mut Store) -> Result<SurfaceData, Error> {
        let (Targets { surface, .. }, drawn) = self.last_frame(store)?;
        if store.is_translucent() {
            let parts = peel_area(store, drawn, &self.settings, [[0; 2], surface.size()])?;
            return Ok(SurfaceData::of_parts(surface.size(), &parts));
        }
        let read = store.run_and_wait(|_, cmd| Ok(SurfaceRead::new(cmd, surface, drawn, [[0; 2], surface.size()])?))?;
        Ok(read.data().ok_or(GpuError::DeviceLost)?)
    }

    /// Submits the samples that `channels` need of `frame`. The last one's commands also copy `area` back.
    ///
    /// The surface of a translucent store is peeled afterwards, which waits for the GPU.
    pub(in crate::render) fn expose(
        &mut self,
        store: &mut Store,
        frame: &Frame,
        area: [[u32; 2]; 2],
        channels: Channels,
        pool: &mut ReadbackPool,
    ) -> Result<TileRead, Error> {
        self.hold_samples(false);
        let peels = channels.surface && store.is_translucent();
        loop {
            let read = store.run(self.settings.statistics, |store, cmd| {
                // SAFETY: there is no target.
                unsafe { self.record_frame(store, cmd, frame, None) }?;
                if channels.color && !self.is_converged(store, frame) {
                    return Ok(None);
                }
                let (Targets { surface, shade, .. }, drawn) = self.last_frame(store)?;
                let colors = channels.color.then(|| cmd.read_image_in::<Color>(pool, &shade.picture, area));
                let surface =
                    (channels.surface && !peels).then(|| SurfaceRead::pooled(cmd, pool, surface, drawn, area));
                let surface = surface.transpose()?.map(|read| SurfacePart { corner: [0; 2], read });
                Ok(Some(TileRead { colors: colors.transpose()?, surface: surface.into_iter().collect() }))
            })?;
            if let Some(mut read) = read {
                if peels {
                    read.surface = peel_area(store, self.last_frame(store)?.1, &self.settings, area)?;
                }
                return Ok(read);
            }
        }
    }

    /// Whether it already has the images for a picture of `size`.
    pub(in crate::render) fn has_size(&self, size: [u32; 2]) -> bool {
        self.targets.as_ref().is_some_and(|targets| targets.surface.size() == size)
    }

    /// Asks what the next frame shows at `pixel`, or at the nearest pixel that it has. Nothing waits.
    pub fn request_pick(&mut self, pixel: [u32; 2]) {
        self.wanted_picks.push(pixel);
    }

    /// The answer to the oldest [`request_pick`](Self::request_pick), once its frame has finished.
    ///
    /// Under many faint items it takes further frames, so keep drawing until it comes.
    pub fn take_pick(&mut self) -> Option<Pick> {
        let pick = self.picks.front()?.answer()?;
        self.picks.pop_front();
        Some(pick)
    }

    fn last_frame(&self, store: &Store) -> Result<(&Targets, &Drawn), Misuse> {
        self.check_store(store)?;
        self.targets.as_ref().zip(self.drawn.as_ref()).ok_or(Misuse::NothingDrawn)
    }
}
