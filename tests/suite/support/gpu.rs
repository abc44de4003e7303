//! A renderer under validation, and the reference to hold it to.

use std::ops::{Deref, DerefMut};

use gigacube::gpu::ValidationLog;
use gigacube::reference::{Reference, Tolerance};
use gigacube::render::{Shading, SurfaceData};
use gigacube::{Camera, Frame, Gpu, GpuOptions, Layer, LayerId, Renderer};

/// A renderer on a device of its own. Any validation message, up to the device's destruction, fails the test.
///
/// It starts with [`Shading::Faces`], under which a repeated frame is drawn again, not refined.
pub struct Checked {
    renderer: Renderer,
    // Dropped after the renderer, which holds the last handle to the device.
    _log: Silent,
}

struct Silent(ValidationLog);

impl Drop for Silent {
    fn drop(&mut self) {
        let messages = self.0.take();
        if !std::thread::panicking() {
            assert!(messages.is_empty(), "{} validation messages, first:\n{}", messages.len(), messages[0]);
        }
    }
}

impl Checked {
    pub fn new() -> Self {
        Self::on_device(false)
    }

    /// With `minimal`, the device offers only what every device does.
    pub fn on_device(minimal: bool) -> Self {
        let gpu = Gpu::new(&GpuOptions { validation: true, minimal, ..GpuOptions::default() });
        let gpu = gpu.unwrap_or_else(|error| panic!("{error}"));
        let mut renderer = Renderer::new(&gpu).unwrap();
        renderer.settings_mut().shading = Shading::Faces;
        Self { renderer, _log: Silent(gpu.validation_log()) }
    }

    /// Replaces all layers.
    pub fn show(&mut self, layers: &[Layer]) -> Vec<LayerId> {
        for layer in self.layers().collect::<Vec<_>>() {
            self.remove(layer).unwrap();
        }
        layers.iter().map(|layer| self.add_layer(layer).unwrap()).collect()
    }

    /// Draws a frame. In its ids, a layer's number is its position among the layers that there are now.
    pub fn surface(&mut self, camera: &Camera, size: [u32; 2]) -> SurfaceData {
        self.render(&Frame::new(*camera, size)).unwrap();
        let mut surface = self.read_surface().unwrap();
        let numbers: Vec<_> = self.layers().map(LayerId::index).collect();
        surface.ids.iter_mut().flatten().for_each(|id| id.layer = numbers.binary_search(&id.layer).unwrap());
        surface
    }

    /// Draws a frame, and asserts that it shows what the reference sees of `layers`.
    #[track_caller]
    pub fn assert_draws(&mut self, layers: &[Layer], camera: &Camera, size: [u32; 2]) -> SurfaceData {
        let surface = self.surface(camera, size);
        let tolerance = Tolerance::Rasterizer { subpixel_bits: self.gpu().adapter().limits.subpixel_bits };
        assert_right(layers, camera, &surface, tolerance);
        surface
    }
}

#[track_caller]
pub fn assert_right(layers: &[Layer], camera: &Camera, surface: &SurfaceData, tolerance: Tolerance) {
    let frustum = camera.frustum(surface.size).unwrap();
    let verdict = Reference::new(layers).unwrap().judge_picture(&frustum, &surface.ids, tolerance);
    assert!(verdict.passed(), "{verdict}\n{camera:?}");
}

/// The number of pixels that show something.
pub fn covered(surface: &SurfaceData) -> usize {
    surface.ids.iter().flatten().count()
}

impl Deref for Checked {
    type Target = Renderer;

    fn deref(&self) -> &Renderer {
        &self.renderer
    }
}

impl DerefMut for Checked {
    fn deref_mut(&mut self) -> &mut Renderer {
        &mut self.renderer
    }
}
