//! The open window: one frame from its events to its picture, and when the next is due.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use egui::{FullOutput, ViewportId};
use gigacube::gpu::{Capture, FrameId, Swapchain};
use gigacube::render::Target;
use winit::event::WindowEvent;
use winit::window::{Fullscreen, Window};

use super::interface::Interface;
use super::keys::Action;
use super::painter::Painter;
use super::panels::theme;
use super::state::Viewer;
use super::{View, document};
use crate::capture;
use crate::input::Input;
use crate::output::Outputs;

/// How often a progress bar moves, and how soon a window that gave no image is asked again.
const POLL: Duration = Duration::from_millis(80);

/// A device whose frames take longer than this many milliseconds adds no samples until the user has paused this long.
const SLOW_FRAME_MS: f64 = 40.0;
const PAUSE: Duration = Duration::from_millis(250);

/// When to draw again, if no event comes first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    After(Duration),
    Close,
}

pub struct Screen {
    viewer: Viewer,
    interface: Interface,
    painter: Painter,
    swapchain: Swapchain,
    egui: egui_winit::State,
    pub window: Arc<Window>,
    dropped_files: Vec<PathBuf>,
    is_occluded: bool,
    wants_capture: bool,
    last_event: Instant,
    /// The last frame that changed the picture, until the GPU has run it: its counts and times are yet to be shown.
    awaited: Option<FrameId>,
    frames_drawn: u32,
}

impl Screen {
    pub fn new(
        window: Arc<Window>,
        swapchain: Swapchain,
        options: View,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self> {
        let context = egui::Context::default();
        theme::install(&context);
        let (scale, largest) =
            (window.scale_factor() as f32, swapchain.gpu().adapter().limits.max_image_side.min(4096));
        Ok(Self {
            wants_capture: options.capture.is_some(),
            viewer: Viewer::new(options, swapchain.gpu(), wake)?,
            interface: Interface::default(),
            painter: Painter::new(&swapchain)?,
            swapchain,
            egui: egui_winit::State::new(
                context,
                ViewportId::ROOT,
                &*window,
                Some(scale),
                None,
                Some(largest as usize),
            ),
            window,
            dropped_files: Vec::new(),
            is_occluded: false,
            last_event: Instant::now(),
            awaited: None,
            frames_drawn: 0,
        })
    }

    /// Takes note of an event, and says whether it calls for a frame.
    pub fn hear(&mut self, event: &WindowEvent) -> bool {
        match event {
            WindowEvent::DroppedFile(path) => self.dropped_files.push(path.clone()),
            WindowEvent::Occluded(is_occluded) => self.is_occluded = *is_occluded,
            _ => {}
        }
        self.last_event = Instant::now();
        self.egui.on_window_event(&self.window, event).repaint
    }

    pub fn frame(&mut self) -> Result<Next> {
        self.take_results()?;
        self.take_files()?;
        let (mut input, context) = (self.egui.take_egui_input(&self.window), self.egui.egui_ctx().clone());
        self.interface.backlog.pace(&mut input.events);
        let FullOutput { platform_output, textures_delta, shapes, pixels_per_point, viewport_output } =
            context.run_ui(input, |ui| self.interface.run(ui, &mut self.viewer));
        self.painter.update(textures_delta)?;
        self.egui.handle_platform_output(&self.window, platform_output);
        for action in std::mem::take(&mut self.interface.for_window) {
            match action {
                Action::Fullscreen => {
                    self.window
                        .set_fullscreen(self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
                }
                Action::Capture => self.wants_capture = true,
                Action::Quit => return Ok(Next::Close),
                _ => {}
            }
        }
        if self.viewer.needs_idle_gpu() {
            self.finish_frames()?;
        }
        self.viewer.update_renderer()?;

        let mut delay = viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |output| output.repaint_delay);
        let (size, rest): ([u32; 2], _) = (self.window.inner_size().into(), self.rest());
        let draw = |screen: &mut Self| {
            screen.draw(size, context.tessellate(shapes, pixels_per_point), pixels_per_point, !rest.is_zero())
        };
        if self.is_occluded || size.contains(&0) || self.window.is_minimized() == Some(true) {
            delay = Duration::MAX;
        } else if !self.capture_if_wanted(draw)? {
            delay = POLL;
        } else {
            delay = delay.min(self.after_drawing(rest)?);
        }
        if self.viewer.options.frames.is_some_and(|frames| self.frames_drawn >= frames) {
            return Ok(Next::Close);
        }
        Ok(Next::After(if self.viewer.is_loading() { delay.min(POLL) } else { delay }))
    }

    /// Tells the renderer which frames have run, so that picks, counts and times arrive.
    fn take_results(&mut self) -> Result<()> {
        let Some(finished) = self.swapchain.take_finished()? else { return Ok(()) };
        let renderer = &mut self.viewer.document.loaded.renderer;
        // SAFETY: the swapchain saw the frame's fence signalled. `finish_frames` comes before any change of renderer.
        unsafe { renderer.finished(finished) };
        let drawn = renderer.take_timings().into_iter().rfind(|timing| timing.passes.len() > 1);
        self.viewer.timing = drawn.or(self.viewer.timing.take());
        self.awaited.take_if(|awaited| *awaited <= finished);
        Ok(())
    }

    fn finish_frames(&mut self) -> Result<()> {
        self.swapchain.wait()?;
        self.take_results()
    }

    fn take_files(&mut self) -> Result<()> {
        if !self.dropped_files.is_empty() {
            self.viewer.open(self.dropped_files.drain(..).map(Input::File).collect());
        }
        if let Some((purpose, document)) = self.viewer.poll_loader()? {
            self.finish_frames()?;
            self.viewer.replace(purpose, document)?;
            self.window.set_title(&format!("{} - gigacube", document::title(&self.viewer.document.inputs)));
        }
        Ok(())
    }

    /// Runs `draw`, which says whether it drew. A capture goes to the `--capture` file, or else to RenderDoc's own.
    fn capture_if_wanted(&mut self, draw: impl FnOnce(&mut Self) -> Result<bool>) -> Result<bool> {
        if !(self.wants_capture && self.viewer.has_loaded()) {
            return draw(self);
        }
        // A finished picture would only be shown again, so the frame is made to differ from the last.
        self.viewer.time = self.viewer.time.next_up();
        let (gpu, mut outputs) = (self.swapchain.gpu().clone(), Outputs::default());
        let (has_drawn, written) = match self.viewer.options.capture.clone() {
            Some(path) => (capture::record(&gpu, &path, &mut outputs, || draw(self))?, Ok(path)),
            None => {
                let capture = Capture::start(&gpu, None);
                (draw(self)?, capture.and_then(Capture::finish))
            }
        };
        self.viewer.time = self.viewer.time.next_down();
        self.wants_capture = !has_drawn;
        match written {
            _ if !has_drawn => {}
            Ok(path) => outputs.commit().map(|()| self.viewer.notices.tell(format!("Captured {}", path.display())))?,
            Err(error) => self.viewer.notices.fail(&error.into()),
        }
        Ok(has_drawn)
    }

    /// How long to add no samples for.
    fn rest(&self) -> Duration {
        match self.viewer.timing.as_ref().and_then(|timing| timing.gpu_ms) {
            Some(ms) if ms < SLOW_FRAME_MS => Duration::ZERO,
            _ if self.interface.backlog.is_busy() || self.viewer.steering.is_busy() => PAUSE,
            _ => PAUSE.saturating_sub(self.last_event.elapsed()),
        }
    }

    /// Draws the scene and the panels, unless the window has no image to give.
    fn draw(
        &mut self,
        size: [u32; 2],
        triangles: Vec<egui::ClippedPrimitive>,
        pixels_per_point: f32,
        is_resting: bool,
    ) -> Result<bool> {
        let Some(image) = self.swapchain.begin(size)? else { return Ok(false) };
        let (mut frame, renderer) = (self.viewer.frame(), &mut self.viewer.document.loaded.renderer);
        // The window may have shrunk since the panels were laid out.
        frame.size = [0, 1].map(|axis| frame.size[axis].min(image.size[axis]));
        let is_counting = self.viewer.options.frames.is_some();
        let is_held = (is_resting || renderer.is_converged(&frame)) && renderer.samples_drawn(&frame) > 0;
        renderer.hold_samples(is_held);
        let (format, layout) = (self.swapchain.format(), Swapchain::LAYOUT);
        let target = Target { view: image.view, format, layout, keep_background: false, depth: None };
        self.window.pre_present_notify();
        // SAFETY: the image is as `target` says, and its commands are submitted once. An error ends the program, which
        // drops the renderer with no further use.
        unsafe {
            let id = renderer.record(image.commands, &frame, Some(&target))?;
            self.painter.draw(&self.swapchain, &image, triangles, pixels_per_point)?;
            self.swapchain.present(image, id)?;
            self.awaited = if is_held { self.awaited } else { Some(id) };
        }
        self.frames_drawn += u32::from(self.viewer.has_loaded() && is_counting);
        Ok(true)
    }

    /// Saves a picture that is now finished, and says how soon another frame is needed.
    fn after_drawing(&mut self, rest: Duration) -> Result<Duration> {
        let is_converged = self.viewer.document.loaded.renderer.is_converged(&self.viewer.frame());
        if is_converged && std::mem::take(&mut self.viewer.wants_screenshot) {
            self.finish_frames()?;
            self.viewer.save_screenshot().unwrap_or_else(|error| self.viewer.notices.fail(&error));
            return Ok(Duration::ZERO);
        }
        let is_counting = self.viewer.options.frames.is_some() && self.viewer.has_loaded();
        Ok(match is_converged {
            _ if self.awaited.is_some() || self.viewer.steering.is_busy() || is_counting => Duration::ZERO,
            false => rest,
            true => Duration::MAX,
        })
    }
}
