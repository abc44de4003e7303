//! A finished picture, still in the memory that the GPU copied it to.

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;
#[cfg(feature = "legend")]
use std::sync::OnceLock;

use glam::{DVec2, DVec3};

use crate::parallel;
use crate::render::{self, Exposure, Frame, Picture, SurfaceData};
#[cfg(feature = "legend")]
use crate::render::{Annotations, Overlay};
use crate::scene::{Color, ItemId, Layer};

/// What the renderer's ids mean, by the renderer's number for each layer.
#[derive(Default)]
pub(super) struct Cast {
    /// The layer's number in the session.
    pub numbers: Vec<usize>,
    /// The layer, if its boxes stand for points.
    pub points: Vec<Option<Layer>>,
}

/// An overlay that the first picture to need it lays out, for all that share it.
#[cfg(feature = "legend")]
pub(super) struct SharedOverlay {
    pub annotations: Annotations,
    pub size: [u32; 2],
    pub laid_out: OnceLock<Overlay>,
}

/// What a picture tells of each pixel, beside its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelArray {
    /// As [`Shot::fill_depths`] gives it.
    Depth,
    /// As [`Shot::fill_ids`] gives it.
    Ids,
    /// As [`Shot::fill_layers`] gives it.
    Layers,
}

/// A finished picture with the [`Channels`](render::Channels) that were asked for. Each call converts one of them.
///
/// Those that fill a slice want a value for each pixel, top row first. They leave it alone if their channel was not
/// read. Keep a shot no longer than it takes to use it: the next pictures want its memory.
pub struct Shot {
    pub(super) frame: Frame,
    pub(super) exposure: Exposure,
    pub(super) cast: Arc<Cast>,
    /// The session's own stretch.
    pub(super) exaggeration: DVec3,
    #[cfg(feature = "legend")]
    pub(super) overlay: Arc<SharedOverlay>,
}

impl Shot {
    /// What it was drawn with.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// The width and height.
    pub fn size(&self) -> [u32; 2] {
        self.frame.size
    }

    /// The number of pixels.
    pub fn pixel_count(&self) -> usize {
        self.frame.size[0] as usize * self.frame.size[1] as usize
    }

    /// The colours, with the overlay.
    pub fn picture(&self) -> Picture {
        let mut pixels = bytemuck::zeroed_vec(self.pixel_count());
        self.fill_colors(&mut pixels);
        Picture { size: self.size(), pixels }
    }

    /// The items and the depths.
    pub fn surface(&self) -> SurfaceData {
        let mut ids = vec![None; self.pixel_count()];
        self.exposure.fill(&mut ids, |id, _| id.and_then(|id| Some(ItemId { layer: self.number_of(id)?, ..id })));
        let mut depths = vec![f32::INFINITY; self.pixel_count()];
        self.fill_depths(&mut depths);
        SurfaceData { size: self.size(), ids, depths }
    }

    /// The colours, with the overlay.
    pub fn fill_colors(&self, pixels: &mut [Color]) {
        self.exposure.fill_colors(pixels);
        #[cfg(feature = "legend")]
        {
            let SharedOverlay { annotations, size, laid_out } = &*self.overlay;
            laid_out.get_or_init(|| Overlay::new(annotations, *size)).blend_into(pixels, size[0]);
        }
    }

    /// The distance along the view axis, in the files' space whatever the stretch, or infinity for the background.
    ///
    /// Where a reader chose the size of a point cloud's cubes, it is that of the point itself.
    pub fn fill_depths(&self, depths: &mut [f32]) {
        self.fill_stretched_depths(depths);
        let stretch = self.exaggeration;
        let frustum = self.frame.camera.frustum(self.frame.size).ok().filter(|_| stretch != DVec3::ONE);
        let Some(frustum) = frustum else { return };
        let forward = (frustum.forward / stretch).normalize();
        parallel::each(depths.chunks_mut(self.frame.size[0] as usize).enumerate(), |(y, row)| {
            for (x, depth) in row.iter_mut().enumerate().filter(|(_, depth)| depth.is_finite()) {
                let point = frustum.ray(DVec2::new(x as f64, y as f64) + 0.5).at(f64::from(*depth));
                *depth = ((point - frustum.eye) / stretch).dot(forward) as f32;
            }
        });
    }

    fn fill_stretched_depths(&self, depths: &mut [f32]) {
        let points = &self.cast.points;
        if points.iter().all(Option::is_none) {
            return self.exposure.fill(depths, |_, depth| depth);
        }
        let camera = &self.frame.camera;
        let [_, _, forward] = camera.axes();
        let of_point = |id: ItemId| render::point_depth(points.get(id.layer)?.as_ref()?, id.item, camera.eye, forward);
        self.exposure.fill(depths, |id, depth| id.and_then(of_point).unwrap_or(depth));
    }

    /// Each item's zero-based position in its layer, or −1 for the background.
    pub fn fill_ids(&self, ids: &mut [i64]) {
        self.exposure.fill(ids, |id, _| id.map_or(-1, |id| id.item as i64));
    }

    /// The number that each item's layer has in the session, or −1 for the background.
    pub fn fill_layers(&self, layers: &mut [i32]) {
        self.exposure.fill(layers, |id, _| id.and_then(|id| self.number_of(id)).map_or(-1, |number| number as i32));
    }

    /// Writes one of its arrays as a NumPy file of H×W values.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_npy(&self, array: PixelArray, out: &mut dyn Write) -> io::Result<()> {
        match array {
            PixelArray::Depth => self.write_filled("<f4", Self::fill_depths, out),
            PixelArray::Ids => self.write_filled("<i8", Self::fill_ids, out),
            PixelArray::Layers => self.write_filled("<i4", Self::fill_layers, out),
        }
    }

    fn write_filled<T: bytemuck::Pod>(
        &self,
        type_name: &str,
        fill: fn(&Self, &mut [T]),
        out: &mut dyn Write,
    ) -> io::Result<()> {
        /// The magic string, version 1.0, and the header's length, which starts the data at byte 128.
        const START: &[u8] = b"\x93NUMPY\x01\x00\x76\x00";
        let [width, height] = self.size();
        let header = format!("{{'descr': '{type_name}', 'fortran_order': False, 'shape': ({height}, {width}), }}");
        let mut values = bytemuck::zeroed_vec(self.pixel_count());
        fill(self, &mut values);
        out.write_all(START)?;
        writeln!(out, "{header:117}")?;
        out.write_all(bytemuck::cast_slice(&values))
    }

    #[inline]
    fn number_of(&self, id: ItemId) -> Option<usize> {
        self.cast.numbers.get(id.layer).copied()
    }
}

impl fmt::Debug for Shot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shot").field("frame", &self.frame).finish_non_exhaustive()
    }
}
