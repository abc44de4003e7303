//! The self-check: small hard scenes, drawn with every technique and every fallback and compared with the reference.

mod blends;
mod boxes;
mod case;
mod compare;
mod cuts;
mod finish;
mod meshes;
mod report;
mod volumes;
mod voxels;

use std::collections::HashSet;

use super::{Kind, LabError, LoadedScene, Technique};
use crate::gpu::{Gpu, GpuOptions};
use crate::render::{CullMode, Picture, Renderer, Settings};
use crate::shaders;
use case::Case;
use compare::{Drawn, Expected};
pub use report::{Check, Report, Status};

fn cases(subpixel_bits: u32) -> Result<Vec<Case>, LabError> {
    Ok(boxes::cases(subpixel_bits)
        .into_iter()
        .chain(voxels::cases()?)
        .chain(meshes::cases())
        .chain(cuts::cases()?)
        .collect())
}

/// A technique, or the product's path pushed into one of its fallbacks.
struct Way {
    name: String,
    technique: Technique,
    /// The kind of layer that it changes the drawing of, or `None` for all.
    kind: Option<Kind>,
    /// Whether it runs on the device reduced to what every supported device has.
    minimal: bool,
    set_up: fn(&mut Settings),
    /// Whether its ids must be those of `auto` at every pixel.
    matches_auto: bool,
}

/// `auto` comes first, since the others' lighting is compared with its.
fn ways() -> Vec<Way> {
    let plain = |technique: Technique| Way {
        name: technique.name().into(),
        technique,
        kind: technique.kind(),
        minimal: false,
        set_up: |_| {},
        matches_auto: false,
    };
    let auto = |name: &str, set_up| Way { name: format!("auto, {name}"), set_up, ..plain(Technique::default()) };
    let for_boxes = |way: Way| Way { kind: Some(Kind::Boxes), ..way };
    let in_pieces = |settings: &mut Settings| {
        settings.tuning.page_boxes = 20_000;
        settings.tuning.boxes_per_render_pass = 1;
        settings.tuning.splat_pixels = 0;
    };
    let as_if_huge = |settings: &mut Settings| {
        settings.tuning.plain_page_boxes = 0;
        settings.tuning.uncoded_layer_boxes = 0;
        settings.tuning.gpu_sorted_boxes = 1000;
        settings.tuning.coarse_ratio = 200;
        settings.tuning.sifts_in_stages = 1;
        settings.tuning.cull_threads = 64;
        settings.tuning.rasterizes_large = 0;
    };
    let fallbacks = [
        Way { matches_auto: true, ..auto("no culling", |settings| settings.cull = CullMode::None) },
        Way { matches_auto: true, ..auto("frustum culling", |settings| settings.cull = CullMode::Frustum) },
        for_boxes(auto("splat only", |settings| settings.tuning.splat_pixels = u32::MAX)),
        for_boxes(auto("splat and draw mixed", |settings| settings.tuning.splat_pixels = 24)),
        for_boxes(auto("small pages and passes", in_pieces)),
        for_boxes(auto("sorted and coded on the GPU, with large splats", as_if_huge)),
        Way { kind: Some(Kind::Voxels), ..auto("small voxel pages", |settings| settings.tuning.voxel_page_bytes = 1) },
        Way { kind: Some(Kind::Voxels), ..auto("voxel patches", |settings| settings.tuning.patch_pixels = u32::MAX) },
        Way {
            kind: Some(Kind::Meshes),
            matches_auto: true,
            ..auto("small pages and passes of meshes", |settings| {
                settings.tuning.page_instances = 300;
                settings.tuning.mesh_vertices_per_render_pass = 5000;
            })
        },
        Way {
            kind: Some(Kind::Meshes),
            ..auto("splatted meshes", |settings| {
                settings.tuning.triangle_pixels = 40;
                settings.tuning.splatted_triangles = 0;
            })
        },
        Way {
            kind: Some(Kind::Meshes),
            ..auto("meshes' vertices read the other way", |settings| settings.tuning.mesh_fetches ^= 1)
        },
        Way { minimal: true, ..auto("minimal device", |_| {}) },
        Way {
            minimal: true,
            ..for_boxes(auto("minimal device, draw only", |settings| settings.tuning.splat_pixels = 0))
        },
    ];
    Technique::all().map(plain).chain(fallbacks).collect()
}

/// A self-check of one device.
#[derive(Clone, Debug, Default)]
pub struct Validation {
    /// The device, and whether to run under the validation layer.
    pub gpu: GpuOptions,
    /// Builds, records and submits everything, and judges no pixel. For drivers that execute nothing.
    pub compile_only: bool,
}

impl Validation {
    /// Runs every check. `progress` is told the share of the work that is done.
    ///
    /// # Errors
    /// If the device cannot be opened. Any later failure is a check's.
    pub fn run(&self, mut progress: impl FnMut(f64)) -> Result<Report, LabError> {
        let gpus = [Gpu::new(&self.gpu)?, Gpu::new(&GpuOptions { minimal: true, ..self.gpu.clone() })?];
        let adapter = gpus[0].adapter().clone();
        let logs = gpus.each_ref().map(Gpu::validation_log);
        let cases = cases(adapter.limits.subpixel_bits)?;
        let ways = ways();
        let mut expected: Vec<Vec<Expected>> = cases.iter().map(|_| Vec::new()).collect();
        let mut checks = Vec::new();
        for way in &ways {
            progress(checks.len() as f64 / ways.len() as f64);
            checks.push(self.check(&gpus[usize::from(way.minimal)], way, &cases, &mut expected));
        }
        checks.push(blends::check(&gpus[0], self.compile_only));
        checks.push(volumes::check(&gpus[0], self.compile_only));
        checks.extend([finish::check(&gpus[0], self.compile_only), every_shader(&gpus)]);
        let shaders = gpus[0].shader_statistics()?;
        // Closing the devices lets the layer report leaks.
        drop(gpus);
        let mut messages: Vec<String> = logs.iter().flat_map(|log| log.take()).collect();
        let count = messages.len();
        let mut rules = HashSet::new();
        messages.retain(|message| rules.insert(message.split(':').next().map(String::from)));
        let (status, detail) = match count {
            1.. => (Status::Failed, format!("{count} messages. The first of each kind:\n{}", messages.join("\n"))),
            0 if self.gpu.validation => (Status::Passed, "no messages".into()),
            0 => (Status::Skipped, "it was not asked for".into()),
        };
        checks.push(Check::new("validation layer", status, detail));
        Ok(Report { adapter, checks, shaders })
    }

    /// `expected` holds, for each case, what is known of its frames so far.
    fn check(&self, gpu: &Gpu, way: &Way, cases: &[Case], expected: &mut [Vec<Expected>]) -> Check {
        let mut tally = Tally::default();
        let suited = cases.iter().zip(expected).filter(|(case, _)| way.kind.is_none_or(|kind| case.scene.holds(kind)));
        for (case, expected) in suited {
            match self.draw_case(gpu, way, case, expected, &mut tally) {
                Ok(()) => {}
                Err(LabError::Unsupported(reason)) => tally.skipped = Some(reason),
                Err(error) => tally.faults.push(format!("{}: {error}", case.name)),
            }
        }
        let Tally { frames, pixels, wrong, faults, differences, skipped } = tally;
        let (status, detail) = match skipped {
            _ if !faults.is_empty() => (Status::Failed, faults.join("\n")),
            reason if frames == 0 => (Status::Skipped, reason.unwrap_or_else(|| "no scene suits it".into())),
            _ if self.compile_only => (Status::Passed, format!("{frames} views submitted, no pixel judged")),
            _ => (Status::Passed, format!("{frames} views, {wrong} of {pixels} pixels wrong")),
        };
        Check { differences, ..Check::new(&way.name, status, detail) }
    }

    fn draw_case(
        &self,
        gpu: &Gpu,
        way: &Way,
        case: &Case,
        expected: &mut Vec<Expected>,
        tally: &mut Tally,
    ) -> Result<(), LabError> {
        let mut renderer = Renderer::new(gpu)?;
        (way.set_up)(renderer.settings_mut());
        let mut loaded = LoadedScene::new(renderer, case.scene.clone())?;
        loaded.select(way.technique)?;
        let only_rasterizes =
            way.technique != Technique::default() || loaded.renderer.settings().tuning.splat_pixels == 0;
        if case.needs_spans && only_rasterizes {
            return Ok(());
        }
        for (number, frame) in case.frames.iter().enumerate() {
            let drawn = Drawn::new(&mut loaded, frame)?;
            tally.frames += 1;
            if self.compile_only {
                continue;
            }
            let frustum = frame.camera.frustum(frame.size)?;
            if number == expected.len() {
                expected.push(Expected::new(loaded.reference(frame.time)?.picture(&frustum), drawn.clone()));
            }
            let judge = || Ok(loaded.reference(frame.time)?.judge_picture(&frustum, &drawn.ids, drawn.tolerance));
            let verdict = expected[number].verdict(&drawn, judge)?;
            tally.pixels += verdict.checked;
            tally.wrong += verdict.wrong.len();
            if let Some((fault, difference)) = expected[number].find_fault(&drawn, &verdict, way.matches_auto) {
                tally.faults.push(format!("{}, view {number}: {fault}", case.name));
                tally.differences.push((format!("{} {} {number}", way.name, case.name), difference));
            }
        }
        Ok(())
    }
}

/// Names any shader that no check built. That is no fault of the driver's: it may lack what the shader needs.
fn every_shader(gpus: &[Gpu]) -> Check {
    let unbuilt = shaders::ALL.iter().filter(|shader| !gpus.iter().any(|gpu| gpu.has_built(shader)));
    let (status, detail) = match unbuilt.map(|shader| shader.name).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => (Status::Passed, format!("all {} were built", shaders::ALL.len())),
        names => (Status::Skipped, format!("all were built but {names}")),
    };
    Check::new("every shader", status, detail)
}

/// What one check has found so far.
#[derive(Default)]
struct Tally {
    frames: usize,
    pixels: usize,
    wrong: usize,
    faults: Vec<String>,
    differences: Vec<(String, Picture)>,
    skipped: Option<String>,
}
