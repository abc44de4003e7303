//! Voxels that rays pass through, whose one sample must be the exact picture, and the shadows of every kind of layer.

use glam::{DAffine3, DQuat, DVec3, IVec3, Vec3Swizzles, dvec3};

use super::report::{Check, Status};
use crate::gpu::Gpu;
use crate::lab::{LabError, LoadedScene, Scene};
use crate::reference::{Tolerance, all_pixels};
use crate::render::{Frame, Picture, Renderer, Settings, Shading};
use crate::scene::{
    Attribute, Boxes, Camera, CellBox, Channel, Color, Content, Instance, Layer, Look, Mesh, Meshes, OpacityMap, Plane,
    SceneError, Sun, VoxelData, Voxels,
};

const SIZE: [u32; 2] = [61, 43];
/// A ray along an edge may meet other voxels than the reference's, so this many pixels may be more than 1 of 255 off.
const GRAZING_PIXELS: usize = 3;
/// The share of pixels whose light may differ from the reference's by more than `SHADOW_ERROR`. They lie on the edges of
/// shadows.
const SHADOW_EDGES: f64 = 0.03;
const SHADOW_ERROR: f64 = 0.05;

/// What is wrong with a picture, and the exact one above the one that was drawn.
type Fault = Option<(String, Picture)>;

pub(super) fn check(gpu: &Gpu, compile_only: bool) -> Check {
    let mut check = Check::new("volumes and shadows", Status::Passed, "");
    let mut faults = Vec::new();
    let blends = cases().unwrap_or_else(|error| {
        faults.push(error.to_string());
        Vec::new()
    });
    let outcomes = blends.into_iter().map(|(name, layers)| (name, check_blend(gpu, layers)));
    for (name, outcome) in outcomes.chain([("shadows", check_shadows(gpu))]) {
        match outcome {
            Ok(Some((fault, difference))) if !compile_only => {
                faults.push(format!("{name}: {fault}"));
                check.differences.push((name.into(), difference));
            }
            Ok(_) => {}
            Err(error) => faults.push(format!("{name}: {error}")),
        }
    }
    match faults.is_empty() {
        true if compile_only => Check { detail: "submitted, no pixel judged".into(), ..check },
        true => Check { detail: "one sample is within 1 of 255 of the exact picture".into(), ..check },
        false => Check { status: Status::Failed, detail: faults.join("\n"), ..check },
    }
}

/// A block of 20×18×12 cells, with a byte and a float in each.
fn stack(look: Look) -> Result<Layer, SceneError> {
    let shape = [20, 18, 12];
    let cells = || CellBox::new(IVec3::ZERO, shape).cells().map(|cell| cell.as_dvec3());
    let wave = |at: DVec3| (at.x / 3.0).sin() + (at.y / 2.0).cos() + at.z / 7.0;
    let attributes = vec![
        Attribute::new("byte", cells().map(|at| (wave(at.zxy()) * 40.0 + 80.0) as u8).collect::<Vec<_>>()),
        Attribute::new("float", cells().map(|at| wave(at) as f32).collect::<Vec<_>>()),
    ];
    let data = VoxelData { attributes, ..VoxelData::default() };
    let voxels = Voxels::from_array(shape.map(|side| side as usize), &data, |index| index % 7 != 0)?;
    Ok(Layer { look, ..Layer::new("stack", Content::Voxels(voxels)) })
}

fn cases() -> Result<Vec<(&'static str, Vec<Layer>)>, SceneError> {
    let curve = OpacityMap::curve([(0.0, 0.0), (3.0, 1.0)]);
    let fog = Look::color_by("float").absorption(0.3).opacity_map(curve);
    let ore = Look::color_by("byte").filter("byte", 160..).ghost(0.04).cut(Plane::from_angles([12.0; 3], 70.0, 35.0));
    let transform = DAffine3::from_rotation_translation(DQuat::from_rotation_z(0.4), dvec3(6.3, -3.1, 2.2));
    let channels = Look::default().channels([Channel::new("byte", 0), Channel::new("float", 1)]);
    Ok(vec![
        ("ghosts in a fog", vec![stack(fog)?, Layer { transform, ..stack(ore)? }]),
        ("maxima of two channels", vec![stack(channels)?]),
    ])
}

fn frame() -> Frame {
    Frame::new(Camera::look_at([31.0, -17.3, 26.1], [11.23, 10.17, 4.31]), SIZE)
}

fn beside(exact: Vec<Color>, drawn: Vec<Color>) -> Picture {
    Picture { size: [SIZE[0], 2 * SIZE[1]], pixels: [exact, drawn].concat() }
}

fn check_blend(gpu: &Gpu, layers: Vec<Layer>) -> Result<Fault, LabError> {
    let mut loaded = LoadedScene::new(Renderer::new(gpu)?, Scene::new(layers))?;
    loaded.renderer.settings_mut().shading = Shading::Flat;
    let drawn = loaded.renderer.render_converged(&frame())?.pixels;
    let ids = loaded.read_ids()?;

    let frustum = frame().camera.frustum(SIZE)?;
    let reference = loaded.reference(0.0)?;
    let verdict = reference.judge_picture(&frustum, &ids, Tolerance::Rays);
    let exact = reference.colors(&frustum, Settings::BACKGROUND);
    let is_off = |(a, b): &(&Color, &Color)| (0..3).any(|channel| a.0[channel].abs_diff(b.0[channel]) > 1);
    let off = exact.iter().zip(&drawn).filter(is_off).count();
    let fault = match verdict.passed() {
        true => (off > GRAZING_PIXELS).then(|| format!("{off} pixels are more than 1 of 255 from the exact blend")),
        false => Some(verdict.to_string()),
    };
    Ok(fault.map(|fault| (fault, beside(exact, drawn))))
}

/// A box, a mesh, solid voxels and a fog over a floor, whose brightness is a measure of the sun that reaches it.
fn check_shadows(gpu: &Gpu) -> Result<Fault, LabError> {
    let floor = Boxes::new(vec![[11.0, 10.0, -0.5]]).size([60.0, 60.0, 1.0]).color(Color::rgb(180, 180, 180));
    let cube = Instance::new(
        DAffine3::from_translation(dvec3(4.0, 2.0, 5.0)) * DAffine3::from_scale(DVec3::splat(4.0)),
        Color::WHITE,
    );
    let hovering = |x: f64, look| {
        let transform = DAffine3::from_translation(dvec3(x, 10.0, 3.0)) * DAffine3::from_scale(DVec3::splat(0.3));
        stack(look).map(|layer| Layer { transform, ..layer })
    };
    let layers = vec![
        Layer::new("floor", Content::Boxes(floor)),
        Layer::new("box", Content::Boxes(Boxes::new(vec![[16.0, 1.0, 4.0]]).size([4.0; 3]))),
        Layer::new("mesh", Content::Meshes(Meshes::new(Mesh::bevelled_cube(0.2), vec![cube]))),
        hovering(2.0, Look::default())?,
        hovering(14.0, Look::default().absorption(0.2))?,
    ];
    let sun = Sun::new(250.0, 50.0)?;
    let mut loaded = LoadedScene::new(Renderer::new(gpu)?, Scene::new(layers))?;
    let settings = loaded.renderer.settings_mut();
    settings.samples = 1;
    settings.ambient_occlusion = false;
    settings.edges = false;
    settings.shadows = true;
    settings.sun = Some(sun);
    let drawn = loaded.renderer.render_converged(&frame())?.pixels;

    let frustum = frame().camera.frustum(SIZE)?;
    let pixels = all_pixels(SIZE);
    let reference = loaded.reference(0.0)?;
    let exact = reference.sunlight(&frustum, &pixels, sun);
    let is_bare_floor = reference.trace(&frustum, &pixels).into_iter().zip(reference.blend(&frustum, &pixels));
    let is_bare_floor = is_bare_floor.map(|(hit, blend)| {
        hit.is_some_and(|hit| hit.id.layer == 0 && hit.normal.z > 0.5 && hit.color.to_linear() == blend.truncate())
    });
    let on_floor = exact.iter().zip(&drawn).zip(is_bare_floor).filter(|pixel| pixel.1);
    let floor: Vec<(f64, f64)> =
        on_floor.filter_map(|((exact, drawn), _)| Some(((*exact)?, drawn.to_linear().x))).collect();
    let shade = floor.iter().map(|pixel| pixel.1).fold(f64::MAX, f64::min);
    let light = floor.iter().map(|pixel| pixel.1).fold(shade + 1e-9, f64::max);
    let off =
        floor.iter().filter(|(exact, drawn)| ((drawn - shade) / (light - shade) - exact).abs() > SHADOW_ERROR).count();
    let grey =
        |share: &Option<f64>| share.map_or(Settings::BACKGROUND, |share| Color::from_linear(DVec3::splat(share)));
    let fault = format!("{off} of {} pixels of a floor get other sunlight than the reference's", floor.len());
    Ok((off as f64 > SHADOW_EDGES * floor.len() as f64)
        .then(|| (fault, beside(exact.iter().map(grey).collect(), drawn))))
}
