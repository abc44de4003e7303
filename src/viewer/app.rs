//! The event loop. It sleeps until an event comes or a frame is due.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::error::EventLoopError;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::{Window, WindowId};

use super::error::{Result, ViewerError};
use super::host::{Event, Host};
use super::options::ViewerOptions;
use super::panels;
use super::remote::{self, Remote};
use super::screen::{Next, Screen};
use crate::gpu::{Swapchain, ValidationLog};

/// The window's size in points, and the most of its screen that it takes unless the session asks for more.
const DEFAULT_SIZE: [f64; 2] = [1440.0, 900.0];
const SCREEN_SHARE: f64 = 0.9;

thread_local! {
    /// A process can make only one event loop, so it is kept for the next window.
    static EVENT_LOOP: RefCell<Option<EventLoop<()>>> = const { RefCell::new(None) };
}

struct App<'a> {
    options: &'a ViewerOptions,
    remote: &'a Remote,
    host: &'a mut dyn Host,
    screen: Option<Screen>,
    log: ValidationLog,
    /// How the window ended, once it has.
    result: Option<Result<()>>,
}

pub fn run(options: &ViewerOptions, remote: &Remote, host: &mut dyn Host) -> Result<()> {
    let mut events = EVENT_LOOP.take().map_or_else(new_event_loop, Ok)?;
    if let window @ remote::Window::NotYetOpen = &mut *remote.0.window.lock() {
        *window = remote::Window::Open(events.create_proxy());
    }
    let mut app = App { options, remote, host, screen: None, log: ValidationLog::default(), result: None };
    let ran = events.run_app_on_demand(&mut app);
    EVENT_LOOP.set(Some(events));
    app.log.take().into_iter().for_each(|message| app.host.hear(Event::Validation(message)));
    app.result.unwrap_or(Ok(()))?;
    ran.map_err(|error| ViewerError::Window(format!("the display was lost: {error}")))
}

fn new_event_loop() -> Result<EventLoop<()>> {
    let mut builder = EventLoop::builder();
    // On X11 and Wayland this is one setting.
    #[cfg(all(unix, not(target_vendor = "apple")))]
    winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
    #[cfg(windows)]
    winit::platform::windows::EventLoopBuilderExtWindows::with_any_thread(&mut builder, true);
    // winit also refuses a second attempt after one that found no display.
    static IS_MADE: AtomicBool = AtomicBool::new(false);
    builder.build().inspect(|_| IS_MADE.store(true, Ordering::Relaxed)).map_err(|error| match error {
        EventLoopError::RecreationAttempt if IS_MADE.load(Ordering::Relaxed) => {
            ViewerError::Window("windows must be opened one at a time, and all from the same thread".into())
        }
        _ => ViewerError::NoDisplay,
    })
}

/// The size of a window for a `picture` of some pixels, or else one that suits the screen.
fn window_size(events: &ActiveEventLoop, picture: Option<[u32; 2]>, fits_screen: bool) -> Size {
    let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
    let scale = monitor.as_ref().map_or(1.0, |monitor| monitor.scale_factor());
    let room = monitor.map(|monitor| <[f64; 2]>::from(monitor.size())).filter(|room| room[0] > 0.0);
    if let Some([width, height]) = picture.map(|size| size.map(f64::from)) {
        let panel = (f64::from(panels::WIDTH) * scale).round();
        let spare = room.filter(|_| fits_screen).map_or(1.0, |room| ((room[0] - panel) / width).min(room[1] / height));
        let share = if spare > 0.0 && spare < 1.0 { spare * SCREEN_SHARE } else { 1.0 };
        return PhysicalSize::new((width * share + panel) as u32, ((height * share) as u32).max(1)).into();
    }
    let side = |axis: usize| DEFAULT_SIZE[axis].min(room.map_or(f64::MAX, |room| room[axis] * SCREEN_SHARE / scale));
    LogicalSize::new(side(0), side(1)).into()
}

impl App<'_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<Screen> {
        let size = window_size(events, self.remote.0.session.lock().size, self.options.fits_screen);
        let window = events.create_window(Window::default_attributes().with_title("gigacube").with_inner_size(size));
        let window = Arc::new(window.map_err(|error| ViewerError::Window(format!("cannot open a window: {error}")))?);
        let swapchain = Swapchain::new(window.clone(), &self.options.gpu)?;
        self.log = swapchain.gpu().validation_log();
        Screen::new(window, swapchain, self.options, self.remote, self.host)
    }

    fn redraw(&self) {
        self.screen.iter().for_each(|screen| screen.window.request_redraw());
    }

    fn leave(&mut self, result: Result<()>) {
        let kept = self.screen.take().map_or(Ok(()), |mut screen| screen.leave(self.host));
        self.result.get_or_insert(result.and(kept));
    }

    /// The loop goes round once more, which sends the display the window's end.
    fn end(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        self.leave(result);
        events.set_control_flow(ControlFlow::Poll);
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.screen.is_none() && self.result.is_none() {
            match self.open(events) {
                Ok(screen) => self.screen = Some(screen),
                Err(error) => self.end(events, Err(error)),
            }
        }
        self.user_event(events, ());
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if self.result.is_some() {
            events.exit();
        } else if let StartCause::ResumeTimeReached { .. } | StartCause::Init = cause {
            events.set_control_flow(ControlFlow::Wait);
            self.redraw();
        }
    }

    fn user_event(&mut self, events: &ActiveEventLoop, (): ()) {
        if self.remote.is_closed() { self.end(events, Ok(())) } else { self.redraw() }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(screen) = self.screen.as_mut().filter(|screen| screen.window.id() == id) else { return };
        let next = match event {
            WindowEvent::RedrawRequested => screen.frame(self.host),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => Ok(Next::Close),
            _ if screen.hear(&event) => return self.redraw(),
            _ => return,
        };
        match next {
            Ok(Next::After(delay)) if delay.is_zero() => self.redraw(),
            Ok(Next::After(delay)) => {
                let due = Instant::now().checked_add(delay);
                events.set_control_flow(due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
            }
            ended => self.end(events, ended.map(drop)),
        }
    }

    /// The clipboard and the surface must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.leave(Ok(()));
    }
}
