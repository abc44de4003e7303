//! Translucent scenes: their ids, and the mean of their samples against the exact blend.

use glam::{DAffine3, DVec3, Quat, Vec3};

use super::report::{Check, Status};
use crate::gpu::Gpu;
use crate::lab::{LabError, LoadedScene, Scene};
use crate::reference::Tolerance;
use crate::render::{Frame, Picture, Renderer, Settings, Shading};
use crate::scene::demo::{self, random};
use crate::scene::{Camera, Color, Content, Instance, ItemId, Layer, Lens, Look, Mesh, Meshes, OpacityMap, Plane};

const SIZE: [u32; 2] = [61, 43];
const SAMPLES: u32 = 64;
/// How far a byte of the picture may be off on average. It halves with four times the samples.
const MEAN_ERROR: f64 = 4.0;
/// How far the whole picture may be too light or too dark, in linear light. Noise cancels in this, and a fault does not.
const BIAS: f64 = 0.003;
const MIDDLE: DVec3 = DVec3::splat(500.0);

fn cases() -> Vec<(&'static str, Vec<Layer>, Camera)> {
    let boxes = |boxes, look| Layer { look, ..Layer::new("boxes", Content::Boxes(boxes)) };
    let vector = |index: u32, first: u32| Vec3::from_array([0, 1, 2].map(|axis| random(index, first + axis)));
    let turns = (0..40).map(|index| Quat::from_scaled_axis(vector(index, 4) * 3.0));
    let tumbled = demo::cloud(40).size([420.0, 260.0, 150.0]).rotations(turns.collect::<Vec<_>>());
    let cube = |index: u32| {
        let place = DAffine3::from_translation(vector(index, 20).as_dvec3() * 1000.0);
        let color = Color::from_linear(vector(index, 30).as_dvec3()).with_alpha(random(index, 40).into());
        Instance::new(place * DAffine3::from_scale(DVec3::splat(330.0)), color)
    };
    let cubes = Meshes::new(Mesh::bevelled_cube(0.2), (0..12).map(cube).collect());
    let cubes = Layer::new("meshes", Content::Meshes(cubes));
    let wires = Layer { look: Look::default().wireframe(), ..cubes.clone() };

    let curve = OpacityMap::curve([(1.0, 0.0), (3.5, 1.0)]);
    let ore = Look::color_by("grade").absorption(0.01).opacity_map(curve).filter("grade", 1.4..).ghost(0.04);
    let opened = ore.cut(Plane::from_angles(MIDDLE + 130.0, 70.0, 65.0));
    let far = Camera::look_at([1900.0, 2300.0, 1500.0], MIDDLE);
    let parallel = far.with_lens(Lens::Orthographic { height: 1500.0 });
    vec![
        ("boxes among meshes", vec![boxes(tumbled.clone(), Look::default().opacity(0.3)), cubes], far),
        ("absorbing ore in ghosts", vec![boxes(demo::blocks(4096), opened)], parallel),
        ("wires", vec![boxes(tumbled, Look::default().wireframe().opacity(0.7)), wires], far),
    ]
}

pub(super) fn check(gpu: &Gpu, compile_only: bool) -> Check {
    let mut check = Check::new("translucent layers", Status::Passed, "");
    let mut faults = Vec::new();
    let mut worst: f64 = 0.0;
    for (name, layers, camera) in cases() {
        match draw(gpu, layers, camera, compile_only) {
            Ok(_) if compile_only => {}
            Ok(Outcome { error, fault: None, .. }) => worst = worst.max(error),
            Ok(Outcome { fault: Some(fault), difference, .. }) => {
                faults.push(format!("{name}: {fault}"));
                check.differences.push((name.into(), difference));
            }
            Err(error) => faults.push(format!("{name}: {error}")),
        }
    }
    match faults.is_empty() {
        true if compile_only => Check { detail: "submitted, no pixel judged".into(), ..check },
        true => Check { detail: format!("{SAMPLES} samples are {worst:.1} of 255 from the exact blend"), ..check },
        false => Check { status: Status::Failed, detail: faults.join("\n"), ..check },
    }
}

struct Outcome {
    /// The mean difference of the picture's bytes from the exact ones.
    error: f64,
    fault: Option<String>,
    /// The exact picture above the one that was drawn.
    difference: Picture,
}

fn draw(gpu: &Gpu, layers: Vec<Layer>, camera: Camera, compile_only: bool) -> Result<Outcome, LabError> {
    let mut loaded = LoadedScene::new(Renderer::new(gpu)?, Scene::new(layers))?;
    let frame = Frame::new(camera, SIZE);
    // The lit picture has no reference, and is drawn only for the passes that smooth it and mark an item.
    let settings = loaded.renderer.settings_mut();
    settings.samples = 2;
    settings.highlight = Some(ItemId { layer: 0, item: 0 });
    loaded.renderer.render_converged(&frame)?;
    let settings = loaded.renderer.settings_mut();
    settings.highlight = None;
    settings.shading = Shading::Flat;
    settings.samples = if compile_only { 2 } else { SAMPLES };
    let drawn = loaded.renderer.render_converged(&frame)?.pixels;
    let ids = loaded.read_ids()?;

    let frustum = camera.frustum(SIZE)?;
    let reference = loaded.reference(frame.time)?;
    let tolerance = Tolerance::Rasterizer { subpixel_bits: gpu.adapter().limits.subpixel_bits };
    let verdict = reference.judge_picture(&frustum, &ids, tolerance);
    let exact = reference.colors(&frustum, Settings::BACKGROUND);
    let mean = |of: &dyn Fn(Color, Color) -> f64| {
        drawn.iter().zip(&exact).map(|(&drawn, &exact)| of(drawn, exact)).sum::<f64>() / (3 * exact.len()) as f64
    };
    let error = mean(&|a, b| (0..3).map(|channel| f64::from(a.0[channel].abs_diff(b.0[channel]))).sum());
    let bias = mean(&|a, b| (a.to_linear() - b.to_linear()).element_sum());
    let fault = match verdict.passed() {
        false => Some(verdict.to_string()),
        true if error > MEAN_ERROR => Some(format!("{SAMPLES} samples are {error:.1} of 255 from the exact blend")),
        true => (bias.abs() > BIAS).then(|| format!("the picture has {bias:+.3} more light than the exact blend")),
    };
    Ok(Outcome { error, fault, difference: Picture { size: [SIZE[0], 2 * SIZE[1]], pixels: [exact, drawn].concat() } })
}
