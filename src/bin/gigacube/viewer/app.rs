//! The event loop. It sleeps until an event comes or a frame is due.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use gigacube::gpu::{Swapchain, ValidationLog};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use super::screen::{Next, Screen};
use super::{View, panels};
use crate::options::check_validation;

/// The window's size in points, and the most of its screen that it takes unless `--size` asks for more.
const DEFAULT_SIZE: [f64; 2] = [1440.0, 900.0];
const SCREEN_SHARE: f64 = 0.9;

struct App {
    /// Taken when the window opens.
    options: Option<View>,
    screen: Option<Screen>,
    wake: EventLoopProxy<()>,
    log: ValidationLog,
    result: Result<()>,
}

pub fn run(options: View) -> Result<()> {
    let events = EventLoop::new()
        .ok()
        .context("cannot open a window: there is no display\n  help: `gigacube render INPUT -o FILE.png` needs none")?;
    let (wake, log) = (events.create_proxy(), ValidationLog::default());
    let mut app = App { options: Some(options), screen: None, wake, log, result: Ok(()) };
    let ran = events.run_app(&mut app).context("the display was lost");
    let validated = check_validation(&app.log);
    app.result.and(ran).and(validated)
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop, options: View) -> Result<Screen> {
        let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
        let scale = monitor.as_ref().map_or(1.0, |monitor| monitor.scale_factor());
        let room = monitor.map(|monitor| <[f64; 2]>::from(monitor.size())).filter(|room| room[0] > 0.0);
        let attributes = Window::default_attributes().with_title("gigacube");
        let attributes = match options.scene.camera.size {
            Some(size) => {
                let panel = (f64::from(panels::WIDTH) * scale).round() as u32;
                attributes.with_inner_size(PhysicalSize::new(size.0[0].saturating_add(panel), size.0[1]))
            }
            None => {
                let side = |axis: usize| {
                    DEFAULT_SIZE[axis].min(room.map_or(f64::MAX, |room| room[axis] * SCREEN_SHARE / scale))
                };
                attributes.with_inner_size(winit::dpi::LogicalSize::new(side(0), side(1)))
            }
        };
        let window = Arc::new(events.create_window(attributes).context("cannot open a window")?);
        let swapchain = Swapchain::new(window.clone(), &options.scene.device.gpu_options())?;
        self.log = swapchain.gpu().validation_log();
        let wake = self.wake.clone();
        // Sending fails only once the loop has ended.
        Screen::new(window, swapchain, options, move || wake.send_event(()).unwrap_or_default())
    }

    fn redraw(&self) {
        self.screen.iter().for_each(|screen| screen.window.request_redraw());
    }

    fn end(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        (self.result, self.screen) = (result, None);
        events.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match self.options.take().map(|options| self.open(events, options)) {
            Some(Ok(screen)) => self.screen = Some(screen),
            Some(Err(error)) => self.end(events, Err(error)),
            None => {}
        }
        self.redraw();
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if let StartCause::ResumeTimeReached { .. } = cause {
            events.set_control_flow(ControlFlow::Wait);
            self.redraw();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        self.redraw();
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        let next = match event {
            WindowEvent::RedrawRequested => screen.frame(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => Ok(Next::Close),
            _ if screen.hear(&event) => return self.redraw(),
            _ => return,
        };
        match next {
            Ok(Next::After(delay)) if delay.is_zero() => self.redraw(),
            Ok(Next::After(delay)) => {
                events.set_control_flow(
                    Instant::now().checked_add(delay).map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
                );
            }
            ended => self.end(events, ended.map(drop)),
        }
    }

    /// The clipboard and the surface must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}
