//! A store and one view of it: the simple way in.

use std::borrow::Borrow;
use std::sync::Arc;

use ash::vk;
use glam::DAffine3;

use super::boxes::{BoxCounts, BoxOrder, BoxPage};
use super::compose::Target;
use super::error::Error;
use super::frame::Frame;
use super::id::LayerId;
use super::picture::Picture;
use super::readback::{Pick, SurfaceData};
use super::settings::Settings;
use super::store::{Batch, Store};
use super::view::View;
use super::voxels::VoxelCounts;
use crate::gpu::{Commands, FrameId, FrameTiming, Gpu, GpuError};
use crate::scene::{
    AttributeInfo, Bounds, Boxes, Camera, Centers, Color, Instance, Layer, Like, Look, Mesh, Meshes, SceneError, Voxels,
};

/// Holds layers on the GPU and draws them. It is a [`Store`] and one [`View`] of it, and has the calls of both.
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
#[derive(Debug)]
pub struct Renderer {
    store: Store,
    view: View,
}

impl Renderer {
    /// A renderer with no layers.
    ///
    /// # Errors
    /// If the GPU fails.
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        let store = Store::new(gpu)?;
        Ok(Self { view: View::new(&store), store })
    }

    /// How it draws.
    pub fn settings(&self) -> &Settings {
        &self.view.settings
    }

    /// How it draws, to be changed.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.view.settings
    }

    /// Its layers, to make another [`View`] of them.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Its layers, for another [`View`] to draw. Those that are added follow the tuning in its settings.
    pub fn store_mut(&mut self) -> &mut Store {
        self.store.tuning = self.view.settings.tuning;
        &mut self.store
    }

    /// Its view and its layers, for this crate's own checks.
    pub(crate) fn parts(&mut self) -> (&mut View, &mut Store) {
        (&mut self.view, &mut self.store)
    }

    /// See [`Store::edit_voxels`].
    pub fn edit_voxels<T>(
        &mut self,
        layer: LayerId,
        edit: impl FnOnce(&mut Voxels) -> Result<T, SceneError>,
    ) -> Result<T, Error> {
        self.store_mut().edit_voxels(layer, edit)
    }

    /// See [`View::record`].
    ///
    /// # Safety
    /// As for [`View::record`].
    pub unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        frame: &Frame,
        target: Option<&Target>,
    ) -> Result<FrameId, Error> {
        // SAFETY: the caller's promises.
        unsafe { self.view.record(&mut self.store, commands, frame, target) }
    }

    /// See [`Store::finished`].
    ///
    /// # Safety
    /// As for [`Store::finished`].
    pub unsafe fn finished(&mut self, frame: FrameId) {
        // SAFETY: the caller's promise.
        unsafe { self.store.finished(frame) }
    }
}

/// Gives the renderer calls of its store or its view, under the same names. `Deref` would not let an argument borrow
/// the renderer, as in `renderer.set_look(id, look.clip(renderer.bounds()))`.
macro_rules! forward {
    ($owner:ident, |$this:ident: $receiver:ty| $parts:tt; $(fn $name:ident $arguments:tt $(-> $output:ty)?;)*) => {
        impl Renderer {
            $(forward!(@one $owner, $this, $receiver, $parts, $name $arguments $(-> $output)?);)*
        }
    };
    (
        @one $owner:ident, $this:ident, $receiver:ty, ($($part:expr),*),
        $name:ident($($argument:ident: $type:ty),*) $(-> $output:ty)?
    ) => {
        #[doc = concat!("See [`", stringify!($owner), "::", stringify!($name), "`].")]
        pub fn $name(self: $receiver, $($argument: $type),*) $(-> $output)? {
            let $this = self;
            $owner::$name($($part,)* $($argument),*)
        }
    };
}

forward! {
    Store, |this: &Self| (&this.store);
    fn gpu() -> &Gpu;
    fn layers() -> impl Iterator<Item = LayerId>;
    fn bounds() -> Bounds;
    fn revision() -> u64;
    fn is_animated() -> bool;
    fn is_translucent() -> bool;
    fn is_noisy() -> bool;
    fn attributes(layer: LayerId) -> Result<&[AttributeInfo], Error>;
    fn is_visible(layer: LayerId) -> Result<bool, Error>;
    fn look(layer: LayerId) -> Result<&Look, Error>;
    fn passing_count(layer: LayerId) -> Result<Option<u64>, Error>;
    fn bytes_for_boxes(like: &Boxes, count: u64) -> u64;
    fn voxels(layer: LayerId) -> Result<&Voxels, Error>;
}

forward! {
    Store, |this: &mut Self| (this.store_mut());
    fn add_layer(layer: &Layer) -> Result<LayerId, Error>;
    fn remove(layer: LayerId) -> Result<(), Error>;
    fn set_visible(layer: LayerId, visible: bool) -> Result<(), Error>;
    fn set_transform(layer: LayerId, transform: DAffine3) -> Result<(), Error>;
    fn set_look(layer: LayerId, look: Look) -> Result<(), Error>;
    fn begin(layer: LayerId) -> Batch<'_>;

    fn add_boxes(boxes: impl Borrow<Boxes>) -> Result<LayerId, Error>;
    fn add_boxes_in(boxes: impl Borrow<Boxes>, order: BoxOrder) -> Result<LayerId, Error>;
    fn replace_boxes(layer: LayerId, boxes: impl Borrow<Boxes>) -> Result<(), Error>;
    fn update_centers(layer: LayerId, first: usize, centers: impl Into<Centers>) -> Result<(), Error>;
    fn update_colors(layer: LayerId, first: usize, colors: impl IntoIterator<Item: Like<Color>>) -> Result<(), Error>;
    fn write_boxes(
        layer: LayerId,
        bounds: Bounds,
        write: impl FnMut(&mut Commands, &BoxPage) -> Result<(), GpuError> + Send + 'static
    ) -> Result<(), Error>;
    fn read_boxes(layer: LayerId) -> Result<Boxes, Error>;

    fn add_voxels(voxels: impl Borrow<Voxels>) -> Result<LayerId, Error>;
    fn replace_voxels(layer: LayerId, voxels: impl Borrow<Voxels>) -> Result<(), Error>;

    fn add_meshes(meshes: impl Borrow<Meshes>) -> Result<LayerId, Error>;
    fn add_mesh(mesh: impl Into<Arc<Mesh>>) -> Result<LayerId, Error>;
    fn replace_meshes(layer: LayerId, meshes: impl Borrow<Meshes>) -> Result<(), Error>;
    fn update_instance(layer: LayerId, id: usize, instance: Instance) -> Result<(), Error>;

    fn wait() -> Result<(), Error>;
    fn take_timings() -> Vec<FrameTiming>;
}

forward! {
    View, |this: &mut Self| (&mut this.view, &mut this.store);
    fn render(frame: &Frame) -> Result<FrameId, Error>;
    fn render_converged(frame: &Frame) -> Result<Picture, Error>;
    fn render_image(camera: &Camera, size: [u32; 2]) -> Result<Picture, Error>;
}

forward! {
    View, |this: &mut Self| (&this.view, &mut this.store);
    fn read_picture() -> Result<Picture, Error>;
    fn read_surface() -> Result<SurfaceData, Error>;
}

forward! {
    View, |this: &Self| (&this.view, &this.store);
    fn is_converged(frame: &Frame) -> bool;
    fn samples_drawn(frame: &Frame) -> u32;
}

forward! {
    View, |this: &mut Self| (&mut this.view);
    fn forget_history();
    fn hold_samples(is_held: bool);
    fn set_samples_per_frame(samples: u32);
    fn request_pick(pixel: [u32; 2]);
    fn take_pick() -> Option<Pick>;
    fn box_counts() -> Option<BoxCounts>;
}

forward! {
    View, |this: &Self| (&this.view);
    fn voxel_counts() -> Option<VoxelCounts>;
}
