//! A frame's ids and depths on their way back from the GPU.

use glam::{DVec2, DVec3};

use super::projection::Projection;
use super::surface::{PageTable, Surface};
use crate::gpu::{Commands, GpuError, Readback, ReadbackPool};
use crate::parallel;
use crate::scene::ItemId;

/// What each pixel of a frame shows, top row first.
///
/// Of several translucent items, it is the one at which their opacity adds up to a half, or else the one that adds most.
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

/// What to read back of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channels {
    /// The colours. Without them, only one sample is drawn.
    pub color: bool,
    /// The depths, ids and layers.
    pub surface: bool,
}

impl Channels {
    /// Colours alone.
    pub const COLOR: Self = Self { color: true, surface: false };
    /// Depths, ids and layers alone.
    pub const SURFACE: Self = Self { color: false, surface: true };
    /// Both.
    pub const ALL: Self = Self { color: true, surface: true };
}

/// A rectangle of one frame on its way back.
pub(super) struct TileRead {
    pub colors: Option<Readback>,
    pub surface: Vec<SurfacePart>,
}

/// A part of a rectangle of the surface, and where in that it starts.
pub(super) struct SurfacePart {
    pub corner: [u32; 2],
    pub read: SurfaceRead,
}

impl SurfacePart {
    /// Gives each of its pixels among the rectangle's `rows` the `value` of its item and its distance.
    pub fn fill<'a, T: 'a>(&self, rows: impl Iterator<Item = &'a mut [T]>, value: impl Fn(Option<ItemId>, f32) -> T) {
        let [left, top] = self.corner.map(|at| at as usize);
        let [width, height] = self.read.size.map(|side| side as usize);
        for (number, row) in rows.skip(top).take(height).enumerate() {
            self.read.fill_row(number, &mut row[left..][..width], &value);
        }
    }
}

impl SurfaceData {
    /// Joins parts that have arrived.
    pub(super) fn of_parts(size: [u32; 2], parts: &[SurfacePart]) -> Self {
        let [width, height] = size.map(|side| side as usize);
        let mut whole = Self { size, ids: vec![None; width * height], depths: vec![f32::INFINITY; width * height] };
        for part in parts {
            part.fill(whole.ids.chunks_mut(width), |id, _| id);
            part.fill(whole.depths.chunks_mut(width), |_, depth| depth);
        }
        whole
    }
}

/// What makes sense of the words in a surface.
#[derive(Clone)]
pub(super) struct Drawn {
    pub view: Projection,
    pub time: f64,
    pub pages: PageTable,
}

/// A rectangle of the surface on its way back, and what is needed to make sense of it.
pub(super) struct SurfaceRead {
    images: [Readback; 3],
    corner: [u32; 2],
    size: [u32; 2],
    drawn: Drawn,
}

impl SurfaceRead {
    pub fn new(cmd: &mut Commands, surface: &Surface, drawn: &Drawn, area: [[u32; 2]; 2]) -> Result<Self, GpuError> {
        Self::pooled(cmd, &mut ReadbackPool::default(), surface, drawn, area)
    }

    pub fn pooled(
        cmd: &mut Commands,
        pool: &mut ReadbackPool,
        surface: &Surface,
        drawn: &Drawn,
        [corner, size]: [[u32; 2]; 2],
    ) -> Result<Self, GpuError> {
        let mut read = |image| cmd.read_image_in::<u32>(pool, image, [corner, size]);
        let images = [read(&surface.depth)?, read(&surface.page)?, read(&surface.item)?];
        Ok(Self { images, corner, size, drawn: drawn.clone() })
    }

    pub fn data(&self) -> Option<SurfaceData> {
        let depths = self.images[0].get::<f32>()?;
        let pages = self.images[1].get()?;
        let items = self.images[2].get()?;
        Some(SurfaceData {
            size: self.size,
            ids: parallel::collect(pages.len(), |pixel| self.drawn.pages.item(pages[pixel], items[pixel])),
            depths: parallel::map(depths, |&depth| self.distance(depth)),
        })
    }

    pub fn has_arrived(&self) -> bool {
        self.images.iter().all(Readback::has_arrived)
    }

    /// Gives each pixel of the row with this `number` the `value` of its item and its distance.
    fn fill_row<T>(&self, number: usize, row: &mut [T], value: impl Fn(Option<ItemId>, f32) -> T) {
        let start = number * self.size[0] as usize;
        let [depths, pages, items] =
            self.images.each_ref().map(|image| image.get::<u32>().and_then(|all| all.get(start..)).unwrap_or_default());
        for (pixel, ((&depth, &page), &item)) in row.iter_mut().zip(depths.iter().zip(pages).zip(items)) {
            *pixel = value(self.drawn.pages.item(page, item), self.distance(f32::from_bits(depth)));
        }
    }

    #[inline]
    fn distance(&self, depth: f32) -> f32 {
        if depth == 0.0 { f32::INFINITY } else { self.drawn.view.distance(depth) as f32 }
    }

    pub fn pick(&self) -> Option<Pick> {
        let first = |image: usize| self.images[image].get::<u32>().map(|words| words[0]);
        let ray = self.drawn.view.frustum.ray(DVec2::from(self.corner.map(f64::from)) + 0.5);
        let point = ray.at(self.drawn.view.distance(f32::from_bits(first(0)?)));
        Some(Pick { pixel: self.corner, hit: self.drawn.pages.item(first(1)?, first(2)?).map(|id| (id, point)) })
    }
}
