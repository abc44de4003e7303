//! A renderer under validation, and the reference to hold it to.

use std::ops::{Deref, DerefMut};

use gigacube::gpu::ValidationLog;
use gigacube::reference::{Reference, Tolerance};
use gigacube::render::{Shading, SurfaceData};
use gigacube::scene::Content;
use gigacube::{Camera, Frame, Gpu, GpuOptions, Layer, LayerId, Renderer};
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

/// A renderer on a device of its own. Any validation message, up to the device's destruction, fails the test.
///
/// It starts with [`Shading::Faces`], under which a repeated frame is drawn again, not refined.
pub struct Checked {
    renderer: Renderer,
    // Dropped after the renderer, which holds the last handle to the device.
    _log: Silent,
    _turn: ReentrantMutexGuard<'static, ()>,
}

/// The validation layer can crash in one thread while another opens or closes a device
/// (KhronosGroup/Vulkan-ValidationLayers#4391), so the tests take turns with it.
static LAYER: ReentrantMutex<()> = ReentrantMutex::new(());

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
        let turn = LAYER.lock();
        let gpu = Gpu::new(&GpuOptions { validation: true, minimal, ..GpuOptions::default() });
        let gpu = gpu.unwrap_or_else(|error| panic!("{error}"));
        let mut renderer = Renderer::new(&gpu).unwrap();
        renderer.settings_mut().shading = Shading::Faces;
        // As on a desktop card. The tests of the program and of Python keep the device's own way.
        renderer.settings_mut().tuning.mesh_fetches = 1;
        Self { renderer, _log: Silent(gpu.validation_log()), _turn: turn }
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
    ///
    /// Only a frame that did shade vertices gets the rasterizer's tolerance.
    #[track_caller]
    pub fn assert_draws(&mut self, layers: &[Layer], camera: &Camera, size: [u32; 2]) -> SurfaceData {
        let surface = self.surface(camera, size);
        let verdict = Reference::new(layers).unwrap().judge_picture(
            &camera.frustum(size).unwrap(),
            &surface.ids,
            Tolerance::Rays,
        );
        if !verdict.passed() {
            assert!(self.rasterizes(camera, size), "{verdict}, and nothing was rasterized\n{camera:?}");
            let subpixel_bits = self.gpu().adapter().limits.subpixel_bits;
            assert_right(layers, camera, &surface, Tolerance::Rasterizer { subpixel_bits });
        }
        surface
    }

    /// Whether the last frame that has finished had a pass of this name.
    pub fn had_pass(&mut self, name: &str) -> bool {
        self.take_timings().pop().unwrap().passes.iter().any(|pass| pass.name == name)
    }

    /// Draws the frame again, and says whether it shades any vertex.
    fn rasterizes(&mut self, camera: &Camera, size: [u32; 2]) -> bool {
        let counted = std::mem::replace(&mut self.settings_mut().statistics, true);
        self.render(&Frame::new(*camera, size)).unwrap();
        self.wait().unwrap();
        self.settings_mut().statistics = counted;
        let timing = self.take_timings().pop().unwrap();
        timing.vertex_invocations.unwrap_or(timing.draw_calls) > 0
    }

    /// The same in flat colours, each of which must be the reference's wherever the ids agree, to within `slack` of 255.
    #[track_caller]
    pub fn assert_colors(&mut self, layers: &[Layer], camera: &Camera, size: [u32; 2], slack: u8) -> SurfaceData {
        self.settings_mut().shading = Shading::Flat;
        let surface = self.assert_draws(layers, camera, size);
        let pixels = self.read_picture().unwrap().pixels;
        let hits = Reference::new(layers).unwrap().picture(&camera.frustum(size).unwrap());
        let agreed = hits
            .iter()
            .zip(&surface.ids)
            .zip(pixels)
            .filter_map(|((hit, id), color)| hit.filter(|hit| Some(hit.id) == *id).map(|hit| (hit, color)));
        let wrong: Vec<_> = agreed
            .filter(|(hit, color)| (0..3).any(|channel| hit.color.0[channel].abs_diff(color.0[channel]) > slack))
            .collect();
        // Where two triangles of one instance meet, the ids agree and the faces need not.
        let allowed = if layers.iter().any(|layer| matches!(layer.content, Content::Meshes(_))) { 4 } else { 0 };
        assert!(wrong.len() <= allowed, "{} wrong colours, first {:?}", wrong.len(), wrong[0]);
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
