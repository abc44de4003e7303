//! An X server of a test's own, with the viewer on it, driven as a person would.

use std::process::Command;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, CONFIGURE_NOTIFY_EVENT, ClientMessageEvent, ConfigureNotifyEvent, ConnectionExt, CreateWindowAux,
    EventMask, ImageFormat, PropMode, SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::process::Process;
use crate::support::program::Folder;

pub const SIZE: [u32; 2] = [480, 400];
pub const COLORS: [[u8; 3]; 3] = [[250, 10, 10], [10, 250, 10], [10, 10, 250]];

/// Pixels from the screen, top row first.
#[derive(PartialEq)]
pub struct Shot {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 3]>,
}

impl Shot {
    /// The middle of the pixels that have `color`, if there are enough to be more than chance.
    pub fn find(&self, color: [u8; 3]) -> Option<[u32; 2]> {
        let places: Vec<u32> = (0..).zip(&self.pixels).filter(|pixel| *pixel.1 == color).map(|pixel| pixel.0).collect();
        let mean = |of: &dyn Fn(u32) -> u32| places.iter().map(|&at| of(at)).sum::<u32>() / places.len() as u32;
        (places.len() > 50).then(|| [mean(&|at| at % self.size[0]), mean(&|at| at / self.size[0])])
    }
}

/// The screen. With no window manager, the viewer's window is at its corner.
pub struct Screen {
    x: RustConnection,
    root: Window,
    /// Stands for another application, to paste into and to drag files from.
    other: Window,
}

impl Screen {
    pub fn shot(&self, [left, top]: [u32; 2], size: [u32; 2]) -> Shot {
        let format = ImageFormat::Z_PIXMAP;
        let [width, height] = size.map(|side| side as u16);
        let image = self.x.get_image(format, self.root, left as i16, top as i16, width, height, !0);
        let pixels = image.unwrap().reply().unwrap().data.chunks(4).map(|bgr| [bgr[2], bgr[1], bgr[0]]).collect();
        Shot { size, pixels }
    }

    /// Sets how many pixels a point has, as a desktop's settings do. With no settings daemon to announce that, winit
    /// looks again when the same property changes on a `window` of its own.
    pub fn set_scale(&self, scale: u32, window: Option<Window>) {
        let resources = format!("Xft.dpi: {}\n", 96 * scale);
        let [property, kind] = [AtomEnum::RESOURCE_MANAGER, AtomEnum::STRING];
        for owner in [self.root].into_iter().chain(window) {
            self.x.change_property8(PropMode::REPLACE, owner, property, kind, resources.as_bytes()).unwrap();
        }
        self.x.sync().unwrap();
    }

    /// Tells a window its place and size, as a window manager does. Only then does winit ask which scale it is at.
    pub fn confirm_place(&self, window: Window, [width, height]: [u16; 2]) {
        let response_type = CONFIGURE_NOTIFY_EVENT;
        self.send(
            window,
            ConfigureNotifyEvent { response_type, event: window, window, width, height, ..Default::default() },
        );
    }

    fn atom(&self, name: &str) -> u32 {
        self.x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    fn text(&self, window: Window, property: &str) -> Option<String> {
        let property = self.x.get_property(false, window, self.atom(property), AtomEnum::ANY, 0, 1 << 16);
        String::from_utf8(property.unwrap().reply().ok()?.value).ok()
    }

    pub fn window_called(&self, title: &str) -> Option<Window> {
        let windows = self.x.query_tree(self.root).unwrap().reply().unwrap().children;
        windows.into_iter().find(|&window| self.text(window, "_NET_WM_NAME").is_some_and(|name| name == title))
    }

    fn send(&self, to: Window, event: impl Into<[u8; 32]>) {
        self.x.send_event(false, to, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    }
}

/// Starts an X server, and gives its display.
pub fn start_x_server(folder: &Folder) -> (Process, String) {
    let options = "-displayfd 1 -screen 0 1400x1000x24 -nolisten tcp -noreset".split(' ');
    let mut server = Process::start(Command::new("Xvfb").args(options), folder, "Xvfb");
    let display = format!(":{}", server.wait_for("a display", |server| server.lines().pop()));
    (server, display)
}

pub struct Desktop {
    pub viewer: Process,
    pub screen: Screen,
    pub window: Window,
    display: String,
    _server: Process,
    pub folder: Folder,
}

impl Desktop {
    /// Starts the viewer on a screen with `scale` pixels a point. It may not have a window yet.
    pub fn start(folder: Folder, arguments: &str, scale: u32) -> Self {
        let mut command = folder.command(arguments);
        // The validation layer and RenderDoc's do not work together.
        command.args((!arguments.contains("--capture")).then_some("--validation"));
        Self::start_program(folder, command, scale)
    }

    /// The same for any program that opens the viewer.
    pub fn start_program(folder: Folder, mut command: Command, scale: u32) -> Self {
        let (server, display) = start_x_server(&folder);
        let (x, _) = x11rb::connect(Some(&display)).unwrap();
        let root = x.setup().roots[0].root;
        let other = x.generate_id().unwrap();
        x.create_window(0, other, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &CreateWindowAux::new()).unwrap();

        let screen = Screen { x, root, other };
        screen.set_scale(scale, None);
        command.env("DISPLAY", &display).env_remove("WINIT_X11_SCALE_FACTOR");
        let viewer =
            Process::start(command.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET"), &folder, "viewer");
        Self { viewer, screen, window: NONE, display, _server: server, folder }
    }

    /// Waits until the viewer has loaded `input`, and gives it the keyboard.
    pub fn showing(mut self, input: &str) -> Self {
        self.window = self.until(input, |screen| screen.window_called(&format!("{input} - gigacube")));
        self.act("windowfocus --sync WINDOW");
        self
    }

    /// Runs `xdotool` commands, in which `WINDOW` stands for the viewer's.
    pub fn act(&self, commands: &str) {
        let commands = shlex::split(&commands.replace("WINDOW", &self.window.to_string())).unwrap();
        let status = Command::new("xdotool").args(&commands).env("DISPLAY", &self.display).status();
        assert!(status.unwrap().success(), "xdotool {commands:?}\n{}", self.viewer.errors());
    }

    pub fn click(&self, [x, y]: [u32; 2]) {
        self.act(&format!("mousemove {x} {y} click 1"));
    }

    /// Waits for something on the screen.
    #[track_caller]
    pub fn until<T>(&mut self, what: &str, answer: impl Fn(&Screen) -> Option<T>) -> T {
        self.viewer.wait_for(what, |_| answer(&self.screen))
    }

    /// Waits until the picture shows these of the three `COLORS` and no other, and says where they are.
    #[track_caller]
    pub fn shows(&mut self, colors: [[u8; 3]; 3], shown: [bool; 3]) -> [Option<[u32; 2]>; 3] {
        self.until(&format!("the blocks {shown:?}"), |screen| {
            let shot = screen.shot([0, 0], SIZE);
            Some(colors.map(|color| shot.find(color))).filter(|places| places.map(|place| place.is_some()) == shown)
        })
    }

    /// Runs `commands`, and gives the next line that the viewer prints.
    #[track_caller]
    pub fn answer_to(&mut self, commands: &str) -> String {
        let earlier = self.viewer.lines().len();
        self.act(commands);
        self.viewer.wait_for("an answer", |viewer| viewer.lines().into_iter().nth(earlier))
    }

    /// Waits until the clipboard holds `text`.
    #[track_caller]
    pub fn clipboard_gets(&mut self, text: &str) {
        self.until("the text on the clipboard", |screen| {
            let [selection, kind, property] = ["CLIPBOARD", "UTF8_STRING", "PASTED"].map(|name| screen.atom(name));
            screen.x.convert_selection(screen.other, selection, kind, property, CURRENT_TIME).unwrap();
            screen.text(screen.other, "PASTED").filter(|pasted| pasted == text)
        });
    }

    /// Drops a file on the window by the XDND protocol, as a file manager does.
    pub fn drop_file(&mut self, name: &str) {
        let screen = &self.screen;
        let window = self.window;
        let tell = |kind, data| screen.send(window, ClientMessageEvent::new(32, window, screen.atom(kind), data));
        screen.x.set_selection_owner(screen.other, screen.atom("XdndSelection"), CURRENT_TIME).unwrap();
        tell("XdndEnter", [screen.other, 5 << 24, screen.atom("text/uri-list"), 0, 0]);
        tell("XdndPosition", [screen.other, 0, 50 << 16 | 50, CURRENT_TIME, screen.atom("XdndActionCopy")]);
        let asked =
            self.viewer.wait_for("a request for the file's name", |_| match screen.x.poll_for_event().unwrap() {
                Some(Event::SelectionRequest(asked)) => Some(asked),
                _ => None,
            });
        let list = format!("file://{}\r\n", self.folder.path(name).display()).replace(' ', "%20");
        let requestor = asked.requestor;
        let property = asked.property;
        let target = asked.target;
        screen.x.change_property8(PropMode::REPLACE, requestor, property, target, list.as_bytes()).unwrap();
        let response_type = SELECTION_NOTIFY_EVENT;
        let time = asked.time;
        let selection = asked.selection;
        screen.send(
            window,
            SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property },
        );
        tell("XdndDrop", [screen.other, 0, CURRENT_TIME, 0, 0]);
    }

    /// Quits, which fails if the validation layer has said anything.
    #[track_caller]
    pub fn quit(mut self) {
        self.act("key ctrl+q");
        self.viewer.ends_with(0);
    }
}
