//! Reading the last frame back: its picture, its ids and depths, or what is under one pixel.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::surface::{PageTable, Surface};
use super::view::View;
use super::{Error, Picture, Renderer};
use crate::gpu::{Commands, GpuError, Readback};
use crate::scene::{Color, ItemId};

/// What each pixel of a frame shows, top row first.
#[derive(Clone, Debug, PartialEq)]
pub struct SurfaceData {
    /// The width and height.
    pub size: [u32; 2],
    /// The item at each pixel's centre, or `None` for the background.
    pub ids: Vec<Option<ItemId>>,
    /// Its distance along the view axis, or infinity for the background.
    pub depths: Vec<f32>,
}

/// What was under a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    /// The pixel that was asked for.
    pub pixel: [u32; 2],
    /// The item, and the point of the world at which the pixel's ray meets it. `None` for the background.
    pub hit: Option<(ItemId, DVec3)>,
}

/// A rectangle of the surface on its way back, and what is needed to make sense of it.
pub(super) struct SurfaceRead {
    images: [Readback; 3],
    corner: [u32; 2],
    size: [u32; 2],
    view: View,
    pages: PageTable,
}

impl SurfaceRead {
    pub fn new(
        cmd: &mut Commands,
        surface: &Surface,
        drawn: &(View, PageTable),
        [corner, size]: [[u32; 2]; 2],
    ) -> Result<Self, GpuError> {
        let mut read = |image| cmd.read_image::<u32>(image, corner, size);
        let images = [read(&surface.depth)?, read(&surface.page)?, read(&surface.item)?];
        Ok(Self { images, corner, size, view: drawn.0, pages: drawn.1.clone() })
    }

    fn data(&self) -> Option<SurfaceData> {
        let (depths, pages, items) = (self.images[0].get::<f32>()?, self.images[1].get()?, self.images[2].get()?);
        let distance = |&depth: &f32| if depth == 0.0 { f32::INFINITY } else { self.view.distance(depth) as f32 };
        Some(SurfaceData {
            size: self.size,
            ids: pages.par_iter().zip(items).map(|(&page, &item)| self.pages.item(page, item)).collect(),
            depths: depths.par_iter().map(distance).collect(),
        })
    }

    fn pick(&self) -> Option<Pick> {
        let first = |image: usize| self.images[image].get::<u32>().map(|words| words[0]);
        let ray = self.view.frustum.ray(DVec2::from(self.corner.map(f64::from)) + 0.5);
        let point = ray.at(self.view.distance(f32::from_bits(first(0)?)));
        Some(Pick { pixel: self.corner, hit: self.pages.item(first(1)?, first(2)?).map(|id| (id, point)) })
    }
}

impl Renderer {
    /// The last frame's picture. This submits to the queue and waits for the GPU.
    ///
    /// # Errors
    /// If no frame was drawn, or the GPU fails.
    pub fn read_picture(&mut self) -> Result<Picture, Error> {
        let picture =
            self.targets.as_ref().filter(|_| self.drawn.is_some()).ok_or_else(nothing_drawn)?.shade.picture.clone();
        let size = picture.size();
        let read = self.run_and_wait(|_, cmd| Ok(cmd.read_image::<Color>(&picture, [0; 2], size)?))?;
        Ok(Picture { size, pixels: read.get().ok_or(GpuError::DeviceLost)?.into() })
    }

    /// The last frame's ids and depths. This submits to the queue and waits for the GPU.
    ///
    /// # Errors
    /// If no frame was drawn, or the GPU fails.
    pub fn read_surface(&mut self) -> Result<SurfaceData, Error> {
        let read = self.run_and_wait(|state, cmd| {
            let (targets, drawn) = state.targets.as_ref().zip(state.drawn.as_ref()).ok_or_else(nothing_drawn)?;
            Ok(SurfaceRead::new(cmd, &targets.surface, drawn, [[0; 2], targets.surface.size()])?)
        })?;
        Ok(read.data().ok_or(GpuError::DeviceLost)?)
    }

    /// Asks what the next frame shows at `pixel`, or at the nearest pixel that it has. Nothing waits.
    pub fn request_pick(&mut self, pixel: [u32; 2]) {
        self.wanted_picks.push(pixel);
    }

    /// The answer to the oldest [`request_pick`](Self::request_pick), once its frame has finished.
    pub fn take_pick(&mut self) -> Option<Pick> {
        let pick = self.picks.front()?.pick()?;
        self.picks.pop_front();
        Some(pick)
    }
}

pub(super) fn nothing_drawn() -> Error {
    Error::Misuse("there is nothing to read back before a frame is drawn".into())
}
