//! Finding how much of the sun reaches each pixel. Boxes and meshes are drawn as the sun sees them, and voxels are traced.

use ash::vk;
use bytemuck::Zeroable;
use glam::{DAffine3, Vec2, Vec3};

use super::geometry::settle_surface;
use crate::bindings::light::{ShadeHazeBindings, SunlightBindings};
use crate::gpu::{Access, Commands, Image, Result};
use crate::render::boxes::{BoxHistory, BoxLayer};
use crate::render::context::{FrameContext, Scenery};
use crate::render::light::{Cascade, Receivers, cascades, map_side, toward_disc};
use crate::render::meshes::MeshLayer;
use crate::render::projection::{LayerView, Projection};
use crate::render::pyramid::Pyramid;
use crate::render::settings::Settings;
use crate::render::spare::Spare;
use crate::render::store::Store;
use crate::render::surface::{PageTable, Surface};
use crate::render::voxels::ShownLayer;
use crate::shaders::light::{shade_haze, sunlight};
use crate::shaders::{Shader, shader_struct};

/// What was visible in a view from the sun is no guide once the sun has turned by this many radians, or once the view has
/// moved or grown by this share of its width.
const JUMP: f64 = 0.2;

shader_struct! {
    /// `light/sunlight.hlsl` describes the fields.
    struct SunView {
        view: LayerView,
        to_eye: Vec3,
        texel: f32,
        distances: Vec2,
        side: u32,
        has_normals: u32,
    }
}

/// What one view needs for its shadows. It takes no memory until there are some.
#[derive(Default)]
pub(super) struct Shadows {
    /// What the sun sees, for one cascade after another.
    map: Option<(Surface, Pyramid)>,
    /// For each cascade, its last view and what was visible in that.
    histories: Vec<(Option<Projection>, BoxHistory)>,
    /// The sunlight on the surface, and in the haze.
    sunlight: [Spare; 2],
}

impl Shadows {
    /// If there are shadows, gives the share of the sun that reaches each pixel of the frame's surface, and darkens the
    /// `haze` where it is shaded.
    pub fn run(
        &mut self,
        store: &mut Store,
        cmd: &mut Commands,
        frame: &FrameContext,
        voxels: &[ShownLayer],
        haze: Option<&Image>,
    ) -> Result<Option<Image>> {
        if !frame.settings.casts_shadows() {
            *self = Self::default();
            return Ok(None);
        }
        let mut sunlight = None;
        cmd.pass("shadows", |cmd| self.cast(store, cmd, frame, voxels, haze).map(|image| sunlight = Some(image)))?;
        Ok(sunlight)
    }

    fn cast(
        &mut self,
        store: &mut Store,
        cmd: &mut Commands,
        frame: &FrameContext,
        voxels: &[ShownLayer],
        haze: Option<&Image>,
    ) -> Result<Image> {
        let size = frame.surface.size();
        let mut sets = vec![frame.set];
        if haze.is_some() {
            let surface = &Surface { depth: frame.scratch.clone(), ..frame.surface.clone() };
            sets.push(FrameContext::new(cmd, Scenery { surface, ..**frame })?.set);
        }
        let toward_sun = toward_disc(frame);
        let mut all = Vec::new();
        for (set, spare) in sets.into_iter().zip(&mut self.sunlight) {
            let sunlight = spare.take(cmd, "sunlight", vk::Format::R32_SFLOAT, size)?;
            all.push(Receivers { set, has_normals: all.is_empty(), sunlight });
        }
        let view = LayerView { forward: -toward_sun.as_vec3(), ..LayerView::zeroed() };
        ask(cmd, &sunlight::CS_BEGIN, (&all, size), SunView { view, ..SunView::zeroed() }, &frame.surface.item)?;

        let casters = store.layers.bounds_of::<BoxLayer>().union(store.layers.bounds_of::<MeshLayer>());
        let cascades = if casters.is_empty() { Vec::new() } else { cascades(frame, store.bounds(), casters) };
        self.histories.resize_with(cascades.len(), Default::default);
        for (number, cascade) in cascades.iter().enumerate() {
            let Some(cascade) = cascade else { continue };
            let depth = self.draw(store, cmd, frame, number, cascade.view)?;
            ask(cmd, &sunlight::CS_COMPARE, (&all, size), sun_view(frame, cascade), &depth)?;
        }
        for receivers in &all {
            voxels.iter().try_for_each(|layer| layer.cast_shadow(cmd, frame, receivers, toward_sun))?;
        }
        if let Some((haze, receivers)) = haze.zip(all.get(1)) {
            let set = cmd.set(ShadeHazeBindings { sunlight: &receivers.sunlight, haze })?;
            cmd.compute(&shade_haze::CS_MAIN, &[frame.set, set])?.dispatch_pixels(size);
            cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        }
        Ok(all.swap_remove(0).sunlight)
    }

    /// Draws the boxes and meshes of one cascade, and gives their depths.
    fn draw(
        &mut self,
        store: &mut Store,
        cmd: &mut Commands,
        frame: &FrameContext,
        cascade: usize,
        view: Projection,
    ) -> Result<Image> {
        let size = [map_side(frame.surface.size()); 2];
        let (surface, pyramid) = &*match self.map.take().filter(|map| map.0.size() == size) {
            Some(map) => self.map.insert(map),
            None => self.map.insert((Surface::new(cmd.gpu(), size)?, Pyramid::new(cmd.gpu(), size)?)),
        };
        let (last, history) = &mut self.histories[cascade];
        let has_history = last.replace(view).is_some_and(|last| !is_jump(&last, &view));
        let settings = &Settings { freeze_culling: false, statistics: false, ..frame.settings.clone() };
        let scenery = Scenery { view, settings, surface, pyramid, has_history, is_the_suns: true, ..**frame };
        let context = FrameContext::new(cmd, scenery)?;
        cmd.pass("sun's view", |cmd| {
            cmd.barrier(Access::ANY, Access::ANY);
            surface.clear(cmd, context.set)?;
            settle_surface(store, cmd, &context, history, PageTable::default())?;
            cmd.barrier(Access::ANY, Access::COMPUTE);
            Ok(())
        })?;
        Ok(surface.depth.clone())
    }
}

fn sun_view(frame: &FrameContext, Cascade { view, distances }: &Cascade) -> SunView {
    SunView {
        view: view.for_layer(&DAffine3::IDENTITY),
        to_eye: (frame.view.middle_ray().origin - view.middle_ray().origin).as_vec3(),
        texel: view.frustum.pixel_step().x as f32,
        distances: distances.map(|distance| (distance - frame.view.shift) as f32).into(),
        side: view.frustum.size[0],
        has_normals: 0,
    }
}

/// Runs an entry point of `light/sunlight.hlsl` for each kind of receiver, in a picture of a size.
fn ask(
    cmd: &mut Commands,
    shader: &'static Shader,
    (all, size): (&[Receivers], [u32; 2]),
    sun: SunView,
    sun_depth: &Image,
) -> Result<()> {
    for Receivers { set: frame, has_normals, sunlight } in all {
        let sun = cmd.uniform(&SunView { has_normals: (*has_normals).into(), ..sun })?;
        let set = cmd.set(SunlightBindings { sun: &sun, sun_depth, sunlight })?;
        cmd.compute(shader, &[*frame, set])?.dispatch_pixels(size);
    }
    cmd.barrier(Access::COMPUTE, Access::COMPUTE);
    Ok(())
}

fn is_jump(last: &Projection, now: &Projection) -> bool {
    let [last, now] = [last.frustum, now.frustum];
    let moved = (now.eye - last.eye).reject_from_normalized(now.forward).length() + now.max.distance(last.max);
    last.forward.distance(now.forward) > JUMP || moved > JUMP * 2.0 * now.max.x
}
