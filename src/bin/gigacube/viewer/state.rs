//! All that the viewer knows, and what each action does to it. Nothing here touches the window.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use anyhow::{Context, Result};
use gigacube::glam::DVec3;
use gigacube::gpu::FrameTiming;
use gigacube::import::Plain;
use gigacube::lab::Technique;
use gigacube::scene::Legend;
use gigacube::{Bounds, Camera, Frame, Gpu};

use super::document::Document;
use super::inspect::Inspection;
use super::keys::Action;
use super::loader::{Job, Loader, Purpose};
use super::navigate::{self, Navigator};
use super::notices::Notices;
use super::pointer::Pointer;
use super::steering::Steering;
use super::{View, export};
use crate::input::Input;
use crate::options::values::{Item, Size};
use crate::options::{CameraOptions, Cull, DrawingOptions, LookOptions, ReadingOptions};
use crate::output;

pub struct Viewer {
    /// The command line's options. The panels change those of the picture and the drawing.
    pub options: View,
    pub document: Document,
    pub loader: Loader,
    pub navigator: Navigator,
    pub pointer: Pointer,
    pub steering: Steering,
    pub selection: Option<Inspection>,
    pub notices: Notices,
    /// The moment of the animation, in seconds.
    pub time: f64,
    pub is_playing: bool,
    /// What the last frame that drew the scene cost.
    pub timing: Option<FrameTiming>,
    pub wants_statistics: bool,
    /// Whether to save the picture once it has all its samples.
    pub wants_screenshot: bool,
    /// The drawing options that the renderer has, and the time that its layers were moved to.
    drawing: Option<DrawingOptions>,
    moved_to: Option<f64>,
}

impl Viewer {
    /// Starts to load the inputs. `wake` is called, from any thread, when one changes on disk.
    pub fn new(options: View, gpu: &Gpu, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let mut loader = Loader::new(gpu, wake);
        let (reading, look) = (options.scene.reading.clone(), options.scene.look.clone());
        loader.request(Job { purpose: Purpose::Start, inputs: options.inputs.clone(), reading, look });
        Ok(Self {
            document: Document::empty(gpu)?,
            loader,
            navigator: Navigator::new(Camera::framing(Bounds::EMPTY), [1; 2], Bounds::EMPTY),
            pointer: Pointer::default(),
            steering: Steering::default(),
            selection: None,
            notices: Notices::default(),
            time: options.scene.camera.time.unwrap_or(0.0),
            is_playing: options.scene.camera.time.is_none(),
            timing: None,
            wants_statistics: false,
            wants_screenshot: false,
            drawing: None,
            moved_to: None,
            options,
        })
    }

    pub fn has_loaded(&self) -> bool {
        !self.document.inputs.is_empty()
    }

    /// Whether something is being loaded, or is about to be.
    pub fn is_loading(&self) -> bool {
        self.loader.progress().is_some() || self.document.is_stale.load(Ordering::Acquire)
    }

    pub fn frame(&self) -> Frame {
        Frame::new(self.navigator.camera, self.navigator.size).at(self.time)
    }

    pub fn is_moving(&self) -> bool {
        self.is_playing && !self.wants_screenshot && self.document.is_animated()
    }

    /// The point that a drag is turning the scene about.
    pub fn pivot(&self) -> Option<DVec3> {
        (self.pointer.is_orbiting() && !self.steering.is_busy()).then_some(self.navigator.anchor)
    }

    /// The legend that `render` would draw.
    pub fn legend(&self) -> Legend {
        self.options.picture.has_legend().then(|| self.document.loaded.legend().ok()).flatten().unwrap_or_default()
    }

    /// Whether visible layers have items, and none passes.
    pub fn shows_nothing(&self) -> bool {
        let layers = self.document.looks.layers.iter().enumerate();
        let mut visible = layers.filter(|(_, layer)| layer.visible && layer.count > 0).peekable();
        visible.peek().is_some() && visible.all(|(number, _)| self.document.passing(number) == Some(0))
    }

    pub fn open(&mut self, inputs: Vec<Input>) {
        let (reading, look) = (ReadingOptions::default(), LookOptions::default());
        self.loader.request(Job { purpose: Purpose::Open, inputs, reading, look });
    }

    /// Opens a path or a built-in scene as a person types or pastes it, alone or beside what is open.
    pub fn open_typed(&mut self, text: &str, is_added: bool) {
        let text = text.trim().trim_matches(['"', '\'']);
        let at_home = text.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        match Input::parse(at_home.unwrap_or_else(|| PathBuf::from(text)).into()) {
            Ok(input) if is_added => self.reload(Some(input)),
            Ok(input) => self.open(vec![input]),
            Err(error) => self.notices.fail(&error.into()),
        }
    }

    fn reload(&mut self, added: Option<Input>) {
        let inputs = self.document.inputs.iter().cloned().chain(added).collect();
        let (reading, look) = (self.document.reading.clone(), LookOptions::default());
        self.loader.request(Job { purpose: Purpose::Reload, inputs, reading, look });
    }

    /// Gives a document that has loaded. Only the command line's own inputs failing is an error.
    pub fn poll_loader(&mut self) -> Result<Option<(Purpose, Document)>> {
        if self.loader.progress().is_none() && self.document.is_stale.swap(false, Ordering::Acquire) {
            self.reload(None);
        }
        match self.loader.poll() {
            Some((purpose, Ok(document))) => return Ok(Some((purpose, document))),
            Some((_, Err(error))) if !self.has_loaded() => return Err(error),
            Some((_, Err(error))) => self.notices.fail(&error),
            None => {}
        }
        Ok(None)
    }

    /// Shows another document. No frame of the old one may be in flight.
    pub fn replace(&mut self, purpose: Purpose, mut document: Document) -> Result<()> {
        let (size, bounds) = (self.navigator.size, document.looks.clip.model);
        let mut warnings = document.warnings.clone();
        (self.selection, self.drawing, self.moved_to, self.timing) = (None, None, None, None);
        self.steering = Steering::default();
        self.pointer.forget_aim();
        if purpose == Purpose::Reload {
            // The same warnings at every save would only be in the way.
            warnings.retain(|warning| !self.document.warnings.contains(warning));
            warnings.extend(document.looks.inherit(&self.document.looks));
            self.navigator.scene = bounds;
        } else {
            let given =
                if purpose == Purpose::Start { self.options.scene.camera.clone() } else { CameraOptions::default() };
            let own = document.loaded.scene.camera.filter(|_| given.view.is_none());
            let own = own.map(|own| if given.size.is_none() { navigate::backed_off(own, size) } else { own });

            let camera = CameraOptions { size: Some(Size(size)), ..given }.camera(own, document.looks.visible())?;
            self.navigator = Navigator::new(camera, size, bounds);
        }
        match purpose {
            Purpose::Start => {
                let item = self.options.picture.highlight;
                self.selection = item.and_then(|Item(id)| Inspection::new(&document.loaded.scene, id));
                self.options.picture.apply(&mut document.loaded)?;
                self.options.drawing.apply(&mut document.loaded)?;
            }
            Purpose::Open => {
                (self.options.drawing, self.time, self.is_playing) = (DrawingOptions::default(), 0.0, true)
            }
            Purpose::Reload => {
                self.notices.tell(if document.inputs == self.document.inputs { "Reloaded" } else { "Added" })
            }
        }
        (self.notices.error, self.notices.warnings) = (None, warnings);
        self.document = document;
        Ok(())
    }

    /// Whether [`update_renderer`](Self::update_renderer) may submit frames of its own, or change the renderer for another.
    pub fn needs_idle_gpu(&self) -> bool {
        self.has_loaded() && self.drawing.as_ref() != Some(&self.options.drawing)
    }

    /// Flies, plays, and takes the pointer's steps.
    pub fn advance(&mut self, seconds: f64, flight: DVec3) {
        if flight != DVec3::ZERO {
            self.navigator.fly(flight * seconds);
            self.pointer.forget_aim();
        }
        if self.is_moving() {
            self.time += seconds;
        }
        let (shown, renderer) = (self.document.looks.shown(), &mut self.document.loaded.renderer);
        if let Some(clicked) = self.steering.advance(&mut self.navigator, renderer, shown) {
            let item = clicked.and_then(|id| self.document.in_scene(id));
            self.selection = item.and_then(|id| Inspection::new(&self.document.loaded.scene, id));
            if let Some(Err(error)) = self.selection.as_ref().map(output::print) {
                self.notices.fail(&error);
            }
        }
    }

    /// Gives the renderer all that the panels and the keys have set.
    pub fn update_renderer(&mut self) -> Result<()> {
        self.options.drawing.freeze_culling.take_if(|_| self.options.drawing.cull != Cull::Occlusion);
        if self.needs_idle_gpu() {
            let (drawing, loaded) = (&mut self.options.drawing, &mut self.document.loaded);
            if self.drawing.as_ref().is_none_or(|old| old.technique != drawing.technique) {
                if let Err(error) = drawing.apply(loaded) {
                    drawing.technique = Technique::default();
                    self.notices.fail(&error);
                }
                self.moved_to = None;
            }
            loaded.renderer.settings_mut().cull = drawing.cull.into();
            self.document.apply_looks()?;
            let frame = self.frame();
            self.options.drawing.freeze(&mut self.document.loaded, &frame)?;
            self.drawing = Some(self.options.drawing.clone());
        }
        self.document.apply_looks()?;
        let loaded = &mut self.document.loaded;
        if self.moved_to.replace(self.time) != Some(self.time) {
            loaded.advance(self.time)?;
        }
        self.options.picture.highlight = self.selection.as_ref().map(|item| Item(item.id));
        self.options.picture.apply(loaded)?;
        loaded.renderer.settings_mut().statistics = self.wants_statistics;
        Ok(())
    }

    /// Carries out an action on the camera, the scene or the files. Gives any text for the clipboard.
    pub fn act(&mut self, action: Action) -> Result<Option<String>> {
        let (navigator, looks) = (&mut self.navigator, &mut self.document.looks);
        self.pointer.forget_aim();
        match action {
            _ if self.document.inputs.is_empty() => {}
            Action::FrameAll => navigator.frame(looks.shown(), None),
            Action::View(view) => navigator.frame_from(looks.shown(), view),
            Action::ViewFrom(toward_eye) => navigator.frame(looks.shown(), Some(toward_eye)),
            Action::Orthographic => navigator.toggle_orthographic(),
            Action::Slab(axis) => looks.clip.toggle_slab(axis),
            Action::StepSlab(steps) => looks.clip.step_slab(steps),
            Action::Pause => self.is_playing ^= true,
            Action::Dismiss if self.notices.dismiss() => {}
            Action::Dismiss => self.selection = None,
            Action::Reload => self.reload(None),
            Action::Screenshot => self.wants_screenshot = true,
            Action::CopyCommand => {
                let command = export::command(self)?;
                output::print(Plain(&command))?;
                self.notices.tell("Copied the command");
                return Ok(Some(command));
            }
            _ => {}
        }
        Ok(None)
    }

    /// Saves the last frame's picture in the working folder. No frame may be in flight.
    pub fn save_screenshot(&mut self) -> Result<()> {
        let mut picture = self.document.loaded.renderer.read_picture()?;
        picture.draw_legend(&self.legend(), self.document.loaded.renderer.settings().background);
        let mut bytes = Vec::new();
        picture.write_png(bytes.by_ref()).context("cannot encode the picture")?;
        let path = export::save_new(Path::new(""), &self.document.inputs, &bytes)?;
        self.notices.tell(format!("Saved {}", path.display()));
        output::print(Plain(&std::path::absolute(path)?.display().to_string()))
    }
}
