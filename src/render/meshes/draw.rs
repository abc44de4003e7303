//! Drawing the visible layers of meshes, by the product's way or by a comparison technique.

use super::cull::Culling;
use super::frame::{MeshFrame, Target};
use super::layer::{MeshLayer, Storage};
use super::{raster, splat};
use crate::gpu::{Commands, GpuError, Image, Result, Uploads};
use crate::render::context::FrameContext;
use crate::render::layers::Layers;
use crate::render::settings::CullMode;
use crate::render::surface::{ItemCode, Owner, PageTable};
use crate::scene::Color;
use crate::shaders::meshes::cull::{LARGE, SMALL, SMALL_EARLY, SMALL_LATE};

/// Another way to draw meshes, in place of the culling and the indirect draws.
pub(crate) trait MeshDrawer: Send {
    /// Where layers that are added from now on must keep their instances.
    fn storage(&self) -> Storage;

    /// Settles the surface, through [`MeshFrame::render`].
    fn draw(&mut self, cmd: &mut Commands, frame: &MeshFrame) -> Result<()>;
}

/// What all layers of meshes share.
pub(crate) struct MeshRenderer {
    pub drawer: Option<Box<dyn MeshDrawer>>,
    /// Stands in for a texture that a mesh lacks.
    white: Image,
}

impl MeshRenderer {
    pub fn new(uploads: &mut Uploads) -> Result<Self> {
        Ok(Self { drawer: None, white: uploads.color_texture("white", [1, 1], &[Color::WHITE])? })
    }

    pub fn storage(&self) -> Storage {
        self.drawer.as_ref().map_or(Storage::Slots, |drawer| drawer.storage())
    }

    /// Draws the visible layers of meshes.
    pub fn draw(
        &mut self,
        cmd: &mut Commands,
        context: &FrameContext,
        layers: &mut Layers,
        table: &mut PageTable,
    ) -> Result<()> {
        let mut frame = MeshFrame::new(context, &self.white);
        let mut targets = Vec::new();
        for layer in layers.visible::<MeshLayer>() {
            if layer.items.storage != self.storage() {
                return Err(GpuError::StoredForOtherTechnique);
            }
            let word = table.add(Owner::Layer(layer.number), ItemCode::Meshes)?;
            targets.push(frame.add(cmd, layer, word)?);
        }
        match &mut self.drawer {
            _ if frame.pages.is_empty() => Ok(()),
            Some(drawer) => cmd.pass("meshes", |cmd| drawer.draw(cmd, &frame)),
            None => cull_and_draw(cmd, &frame, targets),
        }
    }
}

/// The product's way: list what may be seen, in order, and draw the lists indirectly.
fn cull_and_draw(cmd: &mut Commands, frame: &MeshFrame, mut targets: Vec<Target>) -> Result<()> {
    let context = frame.context;
    let draws = frame.draws(!frame.pages.iter().any(|page| page.layer.is_wireframe()));
    let culling = Culling::new(cmd, frame, &draws, &mut targets)?;
    let splat_list = |cmd: &mut Commands, listed| {
        cmd.pass("cull meshes", |cmd| culling.list(cmd, listed))?;
        splat::draw(cmd, frame, &draws, &culling)
    };
    // The history is the layer's own, so the views that only serve a picture leave it alone.
    let is_in_two_phases =
        context.settings.cull == CullMode::Occlusion && !context.is_the_suns && context.tallies.is_none();

    if culling.pages.iter().any(Option::is_some) {
        cmd.pass("cull meshes", |cmd| culling.list(cmd, LARGE))?;
    }
    cmd.pass("draw meshes", |cmd| raster::draw(cmd, frame, &draws, &culling))?;
    if culling.splats() && is_in_two_phases {
        cmd.pass("small meshes visible last frame", |cmd| splat_list(cmd, SMALL_EARLY))?;
        cmd.pass("depth pyramid", |cmd| context.pyramid.build(cmd, context.set))?;
        cmd.pass("small meshes newly visible", |cmd| splat_list(cmd, SMALL_LATE))?;
    } else if culling.splats() {
        cmd.pass("small meshes", |cmd| splat_list(cmd, SMALL))?;
    }
    culling.count_passing(cmd, targets)
}
