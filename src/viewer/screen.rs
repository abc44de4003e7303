//! The open window: one frame from its events to its picture, and when the next is due.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{FullOutput, OutputCommand, PlatformOutput, ViewportId};
use winit::event::WindowEvent;
use winit::window::{Fullscreen, Window};

use super::error::{Result, ViewerError};
use super::host::Host;
use super::interface::Interface;
use super::keys::Action;
use super::lettering::Lettering;
use super::loader;
use super::options::ViewerOptions;
use super::pace::Pace;
use super::painter::Painter;
use super::panels::theme;
use super::remote::Remote;
use super::state::State;
use crate::gpu::{Capture, FrameId, Swapchain};
use crate::render::Target;
use crate::session::Source;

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
    state: State,
    options: ViewerOptions,
    remote: Remote,
    interface: Interface,
    lettering: Lettering,
    painter: Painter,
    swapchain: Swapchain,
    egui: egui_winit::State,
    pub window: Arc<Window>,
    /// The inputs that the title names.
    title: String,
    dropped_files: Vec<PathBuf>,
    is_occluded: bool,
    wants_capture: bool,
    wants_to_close: bool,
    last_event: Instant,
    /// The last frame that changed the picture, until the GPU has run it: its counts and times are yet to be shown.
    awaited: Option<FrameId>,
    frames_drawn: u32,
    pace: Pace,
}

impl Screen {
    pub fn new(
        window: Arc<Window>,
        swapchain: Swapchain,
        options: &ViewerOptions,
        remote: &Remote,
        host: &dyn Host,
    ) -> Result<Self> {
        let context = egui::Context::default();
        theme::install(&context, false);
        let scale = window.scale_factor() as f32;
        let largest = swapchain.gpu().adapter().limits.max_image_side.min(4096) as usize;
        let session = remote.0.session.lock().clone();
        let waker = remote.clone();
        Ok(Self {
            state: State::new(session, options, host, swapchain.gpu(), move || waker.wake())?,
            options: options.clone(),
            remote: remote.clone(),
            interface: Interface::default(),
            lettering: Lettering::default(),
            painter: Painter::new(&swapchain)?,
            swapchain,
            egui: egui_winit::State::new(context, ViewportId::ROOT, &*window, Some(scale), None, Some(largest)),
            window,
            title: String::new(),
            dropped_files: Vec::new(),
            is_occluded: false,
            wants_capture: options.capture_folder.is_some(),
            wants_to_close: false,
            last_event: Instant::now(),
            awaited: None,
            frames_drawn: 0,
            pace: Pace::default(),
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

    pub fn frame(&mut self, host: &mut dyn Host) -> Result<Next> {
        self.take_results()?;
        if self.state.order.is_some() || self.state.filming.is_some() {
            self.finish_frames()?;
            self.state.film_on();
        }
        let output = self.edit(host);
        let next = output.and_then(|output| self.present(output, host));
        self.state.notices.events.drain(..).for_each(|event| host.hear(event));
        next
    }

    /// Keeps the user's work, as the window is about to close.
    pub fn leave(&mut self, host: &mut dyn Host) -> Result<()> {
        self.state.note_change();
        let kept = self.state.keep_work();
        self.state.notices.events.drain(..).for_each(|event| host.hear(event));
        kept
    }

    /// Runs the interface on the session, which no remote can change meanwhile, and has the stage show the result.
    fn edit(&mut self, host: &dyn Host) -> Result<FullOutput> {
        let shared = self.remote.0.clone();
        let mut session = shared.session.lock();
        self.state.session.clone_from(&session);
        self.take_files()?;
        self.show_session()?;
        theme::follow(self.egui.egui_ctx(), self.state.session.picture.background);

        let mut input = self.egui.take_egui_input(&self.window);
        self.interface.backlog.pace(&mut input.events);
        let mut output = self.egui.egui_ctx().run_ui(input, |ui| self.interface.run(ui, &mut self.state));
        self.lettering.follow(self.egui.egui_ctx(), &output.shapes);
        self.painter.update(std::mem::take(&mut output.textures_delta))?;
        self.show_session()?;
        session.clone_from(&self.state.session);
        if self.interface.is_at_rest {
            self.state.note_change();
        }
        if self.state.work.time_left() == Some(Duration::ZERO) {
            self.state.keep_work().unwrap_or_else(|error| self.state.notices.fail(error));
        }
        for action in std::mem::take(&mut self.interface.for_window) {
            self.act(action, host, &mut output.platform_output);
        }
        Ok(output)
    }

    fn show_session(&mut self) -> Result<()> {
        if self.state.has_loaded && self.state.stage.may_submit(&self.state.session) {
            self.finish_frames()?;
        }
        self.state.show()?;
        let title = loader::title(&self.state.session.inputs);
        if self.state.has_loaded && title != self.title {
            self.window.set_title(format!("{title} - gigacube").trim_start_matches(" - "));
            self.title = title;
        }
        Ok(())
    }

    fn act(&mut self, action: Action, host: &dyn Host, output: &mut PlatformOutput) {
        match action {
            Action::Fullscreen => {
                self.window.set_fullscreen(self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
            }
            Action::CopyCommand if self.state.has_commands && self.state.has_loaded => match self.state.command(host) {
                Ok(command) => output.commands.push(OutputCommand::CopyText(command)),
                Err(error) => self.state.notices.fail(error),
            },
            Action::Capture => self.wants_capture = true,
            Action::Quit => self.wants_to_close = true,
            _ => {}
        }
    }

    /// Draws the scene and what the interface gave, and says when to draw again.
    fn present(&mut self, output: FullOutput, host: &mut dyn Host) -> Result<Next> {
        let FullOutput { platform_output, shapes, pixels_per_point, viewport_output, .. } = output;
        self.egui.handle_platform_output(&self.window, platform_output);
        if self.wants_to_close {
            return Ok(Next::Close);
        }
        let mut delay = viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |output| output.repaint_delay);
        let size: [u32; 2] = self.window.inner_size().into();
        let rest = self.rest();
        let draw = |screen: &mut Self| {
            let triangles = screen.egui.egui_ctx().tessellate(shapes, pixels_per_point);
            screen.draw(size, triangles, pixels_per_point, !rest.is_zero())
        };
        if self.is_occluded || size.contains(&0) || self.window.is_minimized() == Some(true) {
            delay = Duration::MAX;
        } else if !self.capture_if_wanted(host, draw)? {
            delay = POLL;
        } else {
            delay = delay.min(self.after_drawing(rest)?);
        }
        if self.options.frames.is_some_and(|frames| self.frames_drawn >= frames) {
            return Ok(Next::Close);
        }
        // What has just happened may have left a message, which the interface has yet to show.
        let has_errands = self.state.order.is_some() || self.state.filming.is_some() || self.state.refusal.is_some();
        if !self.state.notices.events.is_empty() || has_errands {
            delay = Duration::ZERO;
        }
        let delay = delay.min(self.state.work.time_left().unwrap_or(delay));
        Ok(Next::After(if self.state.loader.is_busy() { delay.min(POLL) } else { delay }))
    }

    /// Tells the renderer which frames have run, so that picks, counts and times arrive.
    fn take_results(&mut self) -> Result<()> {
        let Some(finished) = self.swapchain.take_finished()? else { return Ok(()) };
        let renderer = self.state.renderer();
        // SAFETY: the swapchain saw the frame's fence signalled. `finish_frames` comes before any change of renderer.
        unsafe { renderer.finished(finished) };
        let timings = renderer.take_timings();
        timings.iter().for_each(|timing| self.pace.note_finished(timing));
        let drawn = timings.into_iter().rfind(|timing| timing.passes.len() > 1);
        self.state.timing = drawn.or(self.state.timing.take());
        self.awaited.take_if(|awaited| *awaited <= finished);
        Ok(())
    }

    fn finish_frames(&mut self) -> Result<()> {
        self.swapchain.wait()?;
        self.take_results()
    }

    fn take_files(&mut self) -> Result<()> {
        if !self.dropped_files.is_empty() {
            self.state.open(self.dropped_files.drain(..).map(Source::File).collect(), false);
        }
        if let Some(result) = self.state.poll_loader()? {
            self.finish_frames()?;
            self.state.finish_loading(result)?;
        } else if let Some(preview) = self.state.loader.take_preview() {
            self.finish_frames()?;
            self.state.begin_preview(preview);
        }
        Ok(())
    }

    /// Runs `draw`, which says whether it drew. A capture goes to the options' folder, or else to RenderDoc's own.
    fn capture_if_wanted(&mut self, host: &mut dyn Host, draw: impl FnOnce(&mut Self) -> Result<bool>) -> Result<bool> {
        if !(self.wants_capture && self.state.has_loaded) {
            return draw(self);
        }
        let capture = Capture::start(self.swapchain.gpu(), self.options.capture_folder.as_deref());
        // A finished picture would only be shown again, so the frame is made to differ from the last.
        self.state.session.time = self.state.session.time.next_up();
        let has_drawn = draw(self)?;
        self.state.session.time = self.state.session.time.next_down();
        let written = capture.and_then(Capture::finish).map_err(ViewerError::from);
        self.wants_capture = !has_drawn;
        if has_drawn {
            match written.and_then(|written| host.keep_capture(written).map_err(ViewerError::Host)) {
                Ok(path) => self.state.notices.tell(format!("Captured {}", path.display())),
                Err(error) if self.options.capture_folder.is_some() => return Err(error),
                Err(error) => self.state.notices.fail(error),
            }
        }
        Ok(has_drawn)
    }

    /// How long to add no samples for.
    fn rest(&self) -> Duration {
        match self.state.timing.as_ref().and_then(|timing| timing.gpu_ms) {
            Some(ms) if ms < SLOW_FRAME_MS => Duration::ZERO,
            _ if self.interface.backlog.is_busy() || self.state.steering.is_busy() => PAUSE,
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
        let mut frame = self.state.frame();
        let renderer = self.state.renderer();
        // The window may have shrunk since the panels were laid out.
        frame.size = [0, 1].map(|axis| frame.size[axis].min(image.size[axis]));
        let is_counting = self.options.frames.is_some();
        let is_held = (is_resting || renderer.is_converged(&frame)) && renderer.samples_drawn(&frame) > 0;
        renderer.hold_samples(is_held);
        renderer.set_samples_per_frame(if renderer.is_noisy() { self.pace.samples_per_frame() } else { 1 });
        let samples_before = renderer.samples_drawn(&frame);
        let format = self.swapchain.format();
        let target =
            Target { view: image.view, format, layout: Swapchain::LAYOUT, keep_background: false, depth: None };
        self.window.pre_present_notify();
        // SAFETY: the image is as `target` says, and its commands are submitted once. An error closes the window, which
        // drops the renderer with no further use.
        unsafe {
            let id = renderer.record(image.commands, &frame, Some(&target))?;
            self.pace.note_drawn(id, renderer.samples_drawn(&frame).saturating_sub(samples_before));
            self.painter.draw(&self.swapchain, &image, triangles, pixels_per_point)?;
            self.swapchain.present(image, id)?;
            self.awaited = if is_held { self.awaited } else { Some(id) };
        }
        self.frames_drawn += u32::from(self.state.has_loaded && is_counting);
        Ok(true)
    }

    /// Saves a picture that is now finished, and says how soon another frame is needed.
    fn after_drawing(&mut self, rest: Duration) -> Result<Duration> {
        let is_converged = self.state.stage.loaded().renderer.is_converged(&self.state.frame());
        if is_converged && self.state.has_loaded && std::mem::take(&mut self.state.wants_screenshot) {
            self.finish_frames()?;
            self.state.save_screenshot().unwrap_or_else(|error| self.state.notices.fail(error));
            return Ok(Duration::ZERO);
        }
        let is_counting = self.options.frames.is_some() && self.state.has_loaded;
        Ok(match is_converged {
            _ if self.awaited.is_some() || self.state.steering.is_busy() || is_counting => Duration::ZERO,
            false => rest,
            true => Duration::MAX,
        })
    }
}
