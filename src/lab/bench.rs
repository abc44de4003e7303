//! Times techniques side by side on one loaded scene, and checks the picture of each.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use glam::DQuat;
use serde::Serialize;

use super::{LabError, LoadedScene, Technique};
use crate::gpu::{DeviceClass, FrameTiming, GpuError, PassTime};
use crate::reference::spread_pixels;
use crate::render::{Error, Frame, Shading};
use crate::scene::{Camera, Look, Voxels};

/// How far the camera orbits in each frame.
const ORBIT_DEGREES: f64 = 0.2;
/// How far animations go in each frame.
const FRAME_SECONDS: f64 = 1.0 / 60.0;
const CHECKED_PIXELS: u32 = 20_000;
/// Each technique's frames are split over this many rounds. Every other round runs backward, so steady drift cancels.
const ROUNDS: u32 = 4;
/// Unless told a number, a technique gets as many frames as fit in [`BUDGET_MS`], within these.
const DEFAULT_FRAMES: [u32; 2] = [4, 120];
const BUDGET_MS: f64 = 3000.0;
/// How long each technique runs before any is timed, to build its pipelines and learn its pace.
const WARM_UP_MS: f64 = 100.0;
/// How long a GPU runs before each round. Its clocks fall to a fraction while the CPU loads or judges.
const SPIN_UP: Duration = Duration::from_millis(300);

/// One thing to time.
#[derive(Clone, Debug, Default)]
pub struct Candidate {
    /// The technique.
    pub technique: Technique,
    /// Values for fields of [`Tuning`](crate::render::Tuning), by name.
    pub tuning: BTreeMap<String, u32>,
    /// Whether frames get one sample of [`Shading::Full`], as while the viewer moves, and not [`Shading::Faces`].
    pub full_look: bool,
}

/// What one technique costs. Times are medians, in milliseconds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Measurement {
    /// A whole frame, shading included: from GPU timestamps, or the wall clock on a CPU driver.
    pub frame_ms: f64,
    /// The same for a frame with no history.
    pub first_frame_ms: f64,
    /// The same for the frame that first shows the filters, where the scene has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_filter_ms: Option<f64>,
    /// The 99th percentile of the frames.
    pub p99_ms: f64,
    /// The CPU's time to record a frame and submit it.
    pub cpu_ms: f64,
    /// The CPU's time before that to move the scene, as by filling a batch.
    pub update_ms: f64,
    /// The number of frames timed.
    pub frames: usize,
    /// All GPU memory in use: the scene, the technique's own and the picture's.
    pub gpu_bytes: u64,
    /// Bytes sent to the GPU in a frame.
    pub uploaded_bytes: u64,
    /// Draw commands in a frame.
    pub draw_calls: u64,
    /// Vertex shader invocations in a frame, where the driver counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vertex_invocations: Option<u64>,
    /// The size of the tree that finds the voxels, where there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree_bytes: Option<u64>,
    /// The nodes and leaves of that tree that are loaded for a pixel, on average.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_loads_per_ray: Option<f64>,
    /// The empty boxes that a pixel's ray crosses, on average.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps_per_ray: Option<f64>,
    /// The time of each innermost pass, in order, named by its path as in `newly visible/cull boxes`.
    #[serde(serialize_with = "crate::pairs::as_map")]
    pub passes: Vec<(String, f64)>,
    /// How many pixels of the last frame were compared with the reference.
    pub checked_pixels: usize,
    /// How many of those are wrong.
    pub wrong_pixels: usize,
    /// How many may be.
    pub allowed_wrong_pixels: usize,
}

/// A measurement, or the reason for none.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Outcome {
    /// The technique ran.
    Measured(Measurement),
    /// It cannot run here.
    Skipped {
        /// The reason.
        skipped: String,
    },
}

/// A benchmark of one scene.
#[derive(Clone, Copy, Debug)]
pub struct Bench {
    /// The first frame. The camera orbits about its target from there, and time goes on at 60 frames a second.
    pub start: Frame,
    /// How many frames of each technique to time. By default, as many as take about three seconds, from 4 to 120.
    pub frames: Option<u32>,
}

/// What one frame cost.
struct Sample {
    frame_ms: f64,
    cpu_ms: f64,
    update_ms: f64,
    wall_ms: f64,
    timing: FrameTiming,
}

/// One candidate's progress.
#[derive(Default)]
struct Run {
    frames: u32,
    samples: Vec<Sample>,
    first_frames_ms: Vec<f64>,
    new_filters_ms: Vec<f64>,
    outcome: Option<Outcome>,
}

impl Bench {
    /// Times each of `candidates`. `progress` is told the share of the work that is done.
    ///
    /// # Errors
    /// If the frame or a tuning makes no sense, or the GPU fails.
    pub fn run(
        &self,
        loaded: &mut LoadedScene,
        candidates: &[Candidate],
        mut progress: impl FnMut(f64),
    ) -> Result<Vec<Outcome>, LabError> {
        let rounds = self.frames.map_or(ROUNDS, |frames| (frames / 2).clamp(1, ROUNDS));
        let mut runs: Vec<Run> = candidates.iter().map(|_| Run::default()).collect();
        for turn in 0..(1 + rounds as usize) * runs.len() {
            progress(turn as f64 / ((1 + rounds as usize) * runs.len()) as f64);
            let lap = (turn / runs.len()) as u32;
            let place = turn % runs.len();
            let number = if lap.is_multiple_of(2) { place } else { runs.len() - 1 - place };
            let run = &mut runs[number];
            if run.outcome.is_some() {
                continue;
            }
            let result = select(loaded, &candidates[number]).and_then(|()| match lap {
                0 => self.warm_up(loaded, run),
                _ => self.round(loaded, run, lap - 1, rounds),
            });
            match result {
                Err(
                    error @ (LabError::Unsupported(_) | LabError::Render(Error::Gpu(GpuError::OutOfMemory { .. }))),
                ) => {
                    run.outcome = Some(Outcome::Skipped { skipped: error.to_string() });
                }
                result => result?,
            }
        }
        Ok(runs.into_iter().filter_map(|run| run.outcome).collect())
    }

    fn warm_up(&self, loaded: &mut LoadedScene, run: &mut Run) -> Result<(), LabError> {
        self.draw(loaded, 0)?;
        let mut spent_ms = 0.0;
        let mut frames = 0_u32;
        while spent_ms < WARM_UP_MS {
            frames += 1;
            spent_ms += self.draw(loaded, frames)?.wall_ms;
        }
        let affordable = (BUDGET_MS / spent_ms * f64::from(frames)) as u32;
        run.frames = self.frames.unwrap_or(affordable.clamp(DEFAULT_FRAMES[0], DEFAULT_FRAMES[1])).max(1);
        Ok(())
    }

    fn round(&self, loaded: &mut LoadedScene, run: &mut Run, round: u32, rounds: u32) -> Result<(), LabError> {
        let share = |frames: u32, round: u32| (u64::from(frames) * u64::from(round) / u64::from(rounds)) as u32;
        // All techniques start a round at the same place, however many frames each gets.
        let first = share(self.frames.unwrap_or(DEFAULT_FRAMES[1]), round);
        let count = share(run.frames, round + 1) - share(run.frames, round);
        // The frame after a change of technique uploads and allocates for it.
        self.draw(loaded, first)?;
        let started = Instant::now();
        while is_gpu(loaded) && started.elapsed() < SPIN_UP {
            self.draw(loaded, first)?;
        }
        loaded.renderer.forget_history();
        run.first_frames_ms.push(self.draw(loaded, first)?.frame_ms);
        for number in first + 1..=first + count {
            run.samples.push(self.draw(loaded, number)?);
        }
        run.new_filters_ms.extend(self.time_new_filters(loaded, first + count)?);
        if round + 1 == rounds {
            run.outcome = Some(Outcome::Measured(self.conclude(loaded, run, first + count + 1)?));
        }
        Ok(())
    }

    /// Draws a frame without the scene's filters, if it has any, and times one with them.
    fn time_new_filters(&self, loaded: &mut LoadedScene, number: u32) -> Result<Option<f64>, LabError> {
        let mut filtered = Vec::new();
        for &id in &loaded.ids {
            let look = loaded.renderer.look(id)?.clone();
            if !look.filters.is_empty() {
                loaded.renderer.set_look(id, Look { filters: Vec::new(), ..look.clone() })?;
                filtered.push((id, look));
            }
        }
        if filtered.is_empty() {
            return Ok(None);
        }
        self.draw(loaded, number)?;
        filtered.into_iter().try_for_each(|(id, look)| loaded.renderer.set_look(id, look))?;
        Ok(Some(self.draw(loaded, number)?.frame_ms))
    }

    /// Draws one more frame with counters on, which would have slowed the timed ones, and judges it.
    fn conclude(&self, loaded: &mut LoadedScene, run: &Run, number: u32) -> Result<Measurement, LabError> {
        let gpu_bytes = loaded.renderer.gpu().memory_used();
        let was_counting = std::mem::replace(&mut loaded.renderer.settings_mut().statistics, true);
        let counted = self.draw(loaded, number);
        loaded.renderer.settings_mut().statistics = was_counting;
        let timing = counted?.timing;
        let tolerance = loaded.tolerance(&timing);
        let verdict = loaded.judge(&self.frame(number), &spread_pixels(self.start.size, CHECKED_PIXELS), tolerance)?;
        let voxels = loaded.renderer.voxel_counts();
        let rays = self.start.size.map(f64::from).iter().product::<f64>();
        let tree_bytes = || match &loaded.renderer.store().voxel_renderer.comparison {
            Some(tracer) => tracer.tree_bytes(),
            None => loaded.ids.iter().flat_map(|&id| loaded.renderer.voxels(id)).map(Voxels::tree_bytes).sum(),
        };
        let frames_ms = || run.samples.iter().map(|sample| sample.frame_ms);
        Ok(Measurement {
            frame_ms: quantile(frames_ms(), 0.5),
            first_frame_ms: quantile(run.first_frames_ms.iter().copied(), 0.5),
            new_filter_ms: (!run.new_filters_ms.is_empty()).then(|| quantile(run.new_filters_ms.iter().copied(), 0.5)),
            p99_ms: quantile(frames_ms(), 0.99),
            cpu_ms: quantile(run.samples.iter().map(|sample| sample.cpu_ms), 0.5),
            update_ms: quantile(run.samples.iter().map(|sample| sample.update_ms), 0.5),
            frames: run.samples.len(),
            gpu_bytes,
            uploaded_bytes: timing.uploaded_bytes,
            draw_calls: timing.draw_calls,
            vertex_invocations: timing.vertex_invocations,
            tree_bytes: voxels.map(|_| tree_bytes()),
            node_loads_per_ray: voxels.map(|counts| counts.node_loads as f64 / rays),
            steps_per_ray: voxels.map(|counts| counts.steps as f64 / rays),
            passes: median_passes(&run.samples),
            checked_pixels: verdict.checked,
            wrong_pixels: verdict.wrong.len(),
            allowed_wrong_pixels: verdict.allowed(),
        })
    }

    fn frame(&self, number: u32) -> Frame {
        let Camera { eye, target, up, .. } = self.start.camera;
        let turn = DQuat::from_axis_angle(up.normalize(), (ORBIT_DEGREES * f64::from(number)).to_radians());
        let mut frame = self.start.at(self.start.time + FRAME_SECONDS * f64::from(number));
        frame.camera.eye = target + turn * (eye - target);
        frame
    }

    /// Waits for the frame, so that neither its CPU time nor its wall time holds any of another's.
    fn draw(&self, loaded: &mut LoadedScene, number: u32) -> Result<Sample, LabError> {
        let started = Instant::now();
        let elapsed_ms = || started.elapsed().as_secs_f64() * 1e3;
        let frame = self.frame(number);
        loaded.advance(frame.time)?;
        let update_ms = elapsed_ms();
        loaded.renderer.render(&frame)?;
        let cpu_ms = elapsed_ms() - update_ms;
        loaded.renderer.wait()?;
        let wall_ms = elapsed_ms();
        let timing = loaded.renderer.take_timings().pop().unwrap_or_default();
        Ok(Sample {
            frame_ms: timing.gpu_ms.filter(|_| is_gpu(loaded)).unwrap_or(wall_ms),
            cpu_ms,
            update_ms,
            wall_ms,
            timing,
        })
    }
}

fn is_gpu(loaded: &LoadedScene) -> bool {
    loaded.renderer.gpu().adapter().class != DeviceClass::Cpu
}

fn select(loaded: &mut LoadedScene, candidate: &Candidate) -> Result<(), LabError> {
    loaded.renderer.settings_mut().shading = if candidate.full_look { Shading::Full } else { Shading::Faces };
    let mut tuning = loaded.tuning;
    candidate.tuning.iter().try_for_each(|(name, &value)| tuning.set(name, value))?;
    let usual = std::mem::replace(&mut loaded.tuning, tuning);
    let selected = loaded.select(candidate.technique);
    loaded.tuning = usual;
    selected
}

/// The value that `share` of `values` lie below, interpolated between neighbours. There must be one.
fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut sorted: Vec<f64> = values.collect();
    sorted.sort_by(f64::total_cmp);
    let at = (sorted.len() - 1) as f64 * share;
    let below = sorted[at.floor() as usize];
    let above = sorted[at.ceil() as usize];
    below + (above - below) * at.fract()
}

/// The passes that hold no others, each named by its path.
fn innermost(passes: &[PassTime]) -> Vec<(String, f64)> {
    let mut path = Vec::new();
    let leaf = |(at, pass): (usize, &PassTime)| {
        path.truncate(pass.depth as usize);
        path.push(pass.name);
        passes.get(at + 1).is_none_or(|next| next.depth <= pass.depth).then(|| (path.join("/"), pass.ms))
    };
    passes.iter().enumerate().filter_map(leaf).collect()
}

/// The median of each pass of a usual frame. A frame that lacks the pass counts as zero.
fn median_passes(samples: &[Sample]) -> Vec<(String, f64)> {
    let frames: Vec<_> = samples.iter().map(|sample| innermost(&sample.timing.passes)).collect();
    let median = |(name, _): &(String, f64)| {
        let times = frames.iter().map(|frame| frame.iter().find(|pass| pass.0 == *name).map_or(0.0, |pass| pass.1));
        (name.clone(), quantile(times, 0.5))
    };
    let mut by_time: Vec<_> = samples.iter().zip(&frames).collect();
    by_time.sort_by(|a, b| a.0.frame_ms.total_cmp(&b.0.frame_ms));
    by_time.get(by_time.len() / 2).into_iter().flat_map(|usual| usual.1).map(median).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate_between_sorted_values() {
        let of = |share| quantile([40.0, 10.0, 30.0, 20.0].into_iter(), share);
        assert_eq!([of(0.0), of(0.5), of(1.0)], [10.0, 25.0, 40.0]);
        assert_eq!(quantile([7.0].into_iter(), 0.99), 7.0);
    }

    #[test]
    fn only_innermost_passes_are_reported_so_that_they_add_up() {
        let passes = [("clear", 0, 1.0), ("late", 0, 5.0), ("cull", 1, 2.0), ("draw", 1, 3.0), ("shade", 0, 4.0)];
        let expected = [("clear", 1.0), ("late/cull", 2.0), ("late/draw", 3.0), ("shade", 4.0)];
        let passes = passes.map(|(name, depth, ms)| PassTime { name, depth, ms });
        assert_eq!(innermost(&passes), expected.map(|(name, ms)| (name.to_owned(), ms)));
    }

    #[test]
    fn camera_orbits_a_fifth_of_a_degree_a_frame() {
        let start = Frame::new(Camera::look_at([3.0, 1.0, 5.0], [1.0, 1.0, 0.0]), [1, 1]).at(2.0);
        let frame = Bench { start, frames: None }.frame(450);
        assert!(frame.camera.eye.abs_diff_eq([1.0, 3.0, 5.0].into(), 1e-9), "{frame:?}");
        assert_eq!(frame.time, 9.5);
    }
}
