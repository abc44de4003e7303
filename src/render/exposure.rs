//! Whole pictures on their way back from the GPU, while it draws the next.

use glam::{DVec2, UVec2};

use super::error::Error;
use super::frame::Frame;
use super::readback::{Channels, TileRead};
use super::settings::{Settings, Shading};
use super::store::Store;
use super::view::View;
use crate::gpu::{Gpu, Readback, ReadbackPool};
use crate::scene::{Camera, Color, Frustum, ItemId, Lens, SceneError};

/// The longest side of a picture, in pixels.
const MAX_SIDE: u32 = 65_535;
/// The sides of a tile, in pixels: what every device can draw, and the least that is tried when memory is short.
const TILE_SIDES: [u32; 2] = [4096, 512];
/// What a view's images take for each pixel, and some to spare.
const PIXEL_BYTES: u64 = 96;
/// How far ambient occlusion looks, as a share of a tile's height. `light/horizons.hlsl` has the same.
const OCCLUSION_REACH: f64 = 0.3;
/// Tiles start at multiples of this many pixels, so that their sampling patterns line up.
const PATTERN_PIXELS: u32 = 8;

struct Tile {
    /// Its place in the picture.
    corner: UVec2,
    size: UVec2,
    read: TileRead,
}

/// A picture that has been submitted. One that is too large for the device is drawn in tiles.
pub(crate) struct Exposure {
    size: UVec2,
    tiles: Vec<Tile>,
}

impl Exposure {
    /// Submits all samples of `frame`, and the copies of its `channels`. This waits only for frames before the last two.
    pub fn new(
        view: &mut View,
        store: &mut Store,
        frame: &Frame,
        channels: Channels,
        pool: &mut ReadbackPool,
    ) -> Result<Self, Error> {
        let frustum = frame.frustum()?;
        let size = UVec2::from(frame.size);
        if size.max_element() > MAX_SIDE {
            return Err(SceneError::BadCamera(format!("the limit for a picture is {MAX_SIDE} pixels a side")).into());
        }
        if view.has_size(frame.size) || fits(store.gpu(), size) {
            let read = view.expose(store, frame, [[0; 2], frame.size], channels, pool)?;
            return Ok(Self { size, tiles: vec![Tile { corner: UVec2::ZERO, size, read }] });
        }
        let Tiling { drawn, margin, step } = Tiling::new(store.gpu(), size, &view.settings);
        let mut tiles = Vec::new();
        for y in (0..size.y).step_by(step.y as usize) {
            for x in (0..size.x).step_by(step.x as usize) {
                let corner = UVec2::new(x, y);
                let kept = step.min(size - corner);
                let camera = cropped(frame.camera, &frustum, corner.as_dvec2() - margin.as_dvec2(), drawn);
                let part = Frame { camera, size: drawn.into(), ..*frame };
                view.forget_history();
                let read = view.expose(store, &part, [margin.into(), kept.into()], channels, pool)?;
                tiles.push(Tile { corner, size: kept, read });
            }
        }
        Ok(Self { size, tiles })
    }

    /// Whether the store has seen the GPU finish it.
    pub fn has_arrived(&self) -> bool {
        self.tiles.iter().all(|Tile { read, .. }| {
            read.colors.iter().all(Readback::has_arrived) && read.surface.iter().all(|part| part.read.has_arrived())
        })
    }

    /// Copies the colours, if they were read.
    pub fn fill_colors(&self, pixels: &mut [Color]) {
        for tile in &self.tiles {
            let colors = tile.read.colors.as_ref().and_then(Readback::get::<Color>).unwrap_or_default();
            for (row, colors) in self.rows_of(tile, pixels).zip(colors.chunks(tile.size.x as usize)) {
                row.copy_from_slice(colors);
            }
        }
    }

    /// Gives each pixel the `value` of its item and depth, if those were read.
    pub fn fill<T>(&self, pixels: &mut [T], value: impl Fn(Option<ItemId>, f32) -> T) {
        for tile in &self.tiles {
            for part in &tile.read.surface {
                part.fill(self.rows_of(tile, pixels), &value);
            }
        }
    }

    fn rows_of<'a, T>(&self, tile: &Tile, pixels: &'a mut [T]) -> impl Iterator<Item = &'a mut [T]> + use<'a, T> {
        let columns = tile.corner.x as usize..(tile.corner.x + tile.size.x) as usize;
        let rows = pixels.chunks_exact_mut(self.size.x as usize).skip(tile.corner.y as usize);
        rows.take(tile.size.y as usize).map(move |row| &mut row[columns.clone()])
    }
}

fn fits(gpu: &Gpu, size: UVec2) -> bool {
    size.max_element() <= gpu.limits().max_image_side
        && size.as_u64vec2().element_product() * PIXEL_BYTES <= gpu.memory_free()
}

/// How a picture is cut up, in pixels. A tile is drawn with a margin around it, so that its shade leaves no seam.
struct Tiling {
    drawn: UVec2,
    margin: UVec2,
    step: UVec2,
}

impl Tiling {
    fn new(gpu: &Gpu, size: UVec2, settings: &Settings) -> Self {
        let [mut side, least] = TILE_SIDES;
        while side > least && !fits(gpu, size.min(UVec2::splat(side))) {
            side /= 2;
        }
        let drawn = size.min(UVec2::splat(side));
        let is_shaded = settings.shading == Shading::Full && settings.ambient_occlusion;
        let reach = if is_shaded { (OCCLUSION_REACH * f64::from(drawn.y)) as u32 } else { 0 };
        let margin = (reach + 2 * PATTERN_PIXELS).next_multiple_of(PATTERN_PIXELS);
        let margin = UVec2::select(size.cmpgt(drawn), UVec2::splat(margin), UVec2::ZERO);
        Self { drawn, margin, step: drawn - 2 * margin }
    }
}

/// The camera that sees `size` pixels of `whole`, from `corner` on.
fn cropped(camera: Camera, whole: &Frustum, corner: DVec2, size: UVec2) -> Camera {
    let at = |pixel: DVec2| DVec2::new(whole.min.x, whole.max.y) + pixel * whole.pixel_step();
    let top_left = at(corner);
    let bottom_right = at(corner + size.as_dvec2());
    camera.with_lens(Lens::OffAxis {
        min: DVec2::new(top_left.x, bottom_right.y),
        max: DVec2::new(bottom_right.x, top_left.y),
        orthographic: whole.orthographic,
    })
}
