//! The session that a window edits, the stage that shows it, and what is known about both. Nothing here touches the window.

use glam::DVec3;

use super::aside::Aside;
use super::clip::Clip;
use super::details::Details;
use super::error::{Result, ViewerError};
use super::film::{Cameras, Filming, Order};
use super::host::Host;
use super::inspect::Inspection;
use super::loader::{Job, Loader, Purpose};
use super::navigate::{self, Navigator};
use super::notices::Notices;
use super::options::ViewerOptions;
use super::pointer::Pointer;
use super::question::Question;
use super::steering::Steering;
use super::sums::Sums;
use super::tools::Tool;
use super::watch::Watch;
use super::work::Work;
use crate::gpu::FrameTiming;
use crate::import::ReadOptions;
use crate::scene::ItemId;
use crate::session::{Framing, Session, Stage, Viewpoint};
use crate::{Bounds, Camera, Frame, Gpu, Renderer};

pub struct State {
    /// What the panels, the keys and the pointer edit.
    pub session: Session,
    /// The session as the stage last showed it, once there is one.
    pub shown: Option<Session>,
    pub stage: Stage,
    /// One for each of the stage's layers.
    pub details: Vec<Details>,
    /// The layer that the panels are about.
    pub current: usize,
    /// Edits the clip box of every layer.
    pub clip: Clip,
    /// How far the section steps, if the user has said.
    pub own_step: Option<f64>,
    pub tool: Tool,
    /// Whether the camera is orthographic only since a plan or a section asked for that.
    pub is_lens_borrowed: bool,
    /// Edits the camera.
    pub navigator: Navigator,
    /// The camera as the last framing left it.
    pub fitted: Option<Camera>,
    /// Whether to frame the scene again if the camera is still there, since the overlay has changed.
    pub wants_refit: bool,
    pub pointer: Pointer,
    pub steering: Steering,
    /// The highlighted item.
    pub selection: Option<Inspection>,
    pub sums: Sums,
    pub notices: Notices,
    pub loader: Loader,
    /// There is one while the stage shows a sample of what is loading.
    pub aside: Option<Aside>,
    pub question: Option<Question>,
    /// Whether there is a user to ask.
    pub may_ask: bool,
    /// Why there is nothing to show, once a question at the start has been declined.
    pub refusal: Option<ViewerError>,
    pub work: Work,
    pub cameras: Option<Cameras>,
    pub order: Option<Order>,
    pub filming: Option<Filming>,
    /// How to read a file that is opened in the window.
    pub reading: ReadOptions,
    pub has_commands: bool,
    pub has_loaded: bool,
    /// Whether the picture's size was chosen to suit the screen.
    pub has_own_size: bool,
    pub _watch: Option<Watch>,
    pub is_playing: bool,
    /// What the last frame that drew the scene cost.
    pub timing: Option<FrameTiming>,
    pub wants_statistics: bool,
    /// Whether to save the picture once it has all its samples.
    pub wants_screenshot: bool,
}

impl State {
    /// Starts to load the session's inputs. `wake` is called, from any thread, when one changes on disk.
    pub fn new(
        session: Session,
        options: &ViewerOptions,
        host: &dyn Host,
        gpu: &Gpu,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self> {
        let mut loader = Loader::new(gpu, options.techniques, wake);
        loader.request(Job { purpose: Purpose::Start, session: session.clone(), kept: Vec::new() });
        Ok(Self {
            has_own_size: session.size.is_none(),
            session,
            shown: None,
            stage: Stage::new(Renderer::new(gpu)?),
            details: Vec::new(),
            current: 0,
            clip: Clip::default(),
            own_step: None,
            tool: Tool::None,
            is_lens_borrowed: false,
            navigator: Navigator::new(Camera::framing(Bounds::EMPTY), [1; 2], Bounds::EMPTY),
            fitted: None,
            wants_refit: false,
            pointer: Pointer::default(),
            steering: Steering::default(),
            selection: None,
            sums: Sums::default(),
            notices: Notices::default(),
            loader,
            aside: None,
            question: None,
            may_ask: options.frames.is_none(),
            refusal: None,
            work: Work::new(options),
            cameras: None,
            order: None,
            filming: None,
            reading: host.reading(),
            has_commands: host.has_commands(),
            has_loaded: false,
            _watch: None,
            is_playing: !options.paused,
            timing: None,
            wants_statistics: false,
            wants_screenshot: false,
        })
    }

    pub fn renderer(&mut self) -> &mut Renderer {
        &mut self.stage.loaded_mut().renderer
    }

    pub fn frame(&self) -> Frame {
        Frame::new(self.navigator.camera, self.navigator.size).at(self.session.time)
    }

    pub fn is_animated(&self) -> bool {
        let loaded = self.stage.loaded();
        loaded.scene.motions.iter().any(|motion| loaded.scene.layers[motion.0].visible) || loaded.renderer.is_animated()
    }

    pub fn is_moving(&self) -> bool {
        self.is_playing && !self.wants_screenshot && self.is_animated()
    }

    /// The point that a drag is turning the scene about.
    pub fn pivot(&self) -> Option<DVec3> {
        (self.pointer.is_orbiting() && !self.steering.is_busy()).then_some(self.navigator.anchor)
    }

    /// How many of a layer's items pass its filters and the clip box, once the GPU has counted them.
    pub fn passing(&self, layer: usize) -> Option<u64> {
        let loaded = self.stage.loaded();
        loaded.renderer.passing_count(*loaded.ids.get(layer)?).ok().flatten()
    }

    fn visible_layers(&self) -> impl Iterator<Item = (usize, &Details)> {
        self.details.iter().enumerate().filter(|(number, _)| self.stage.loaded().scene.layers[*number].visible)
    }

    /// Whether visible layers have items, and none passes.
    pub fn shows_nothing(&self) -> bool {
        let mut visible = self.visible_layers().filter(|(_, layer)| layer.count > 0).peekable();
        visible.peek().is_some() && visible.all(|(number, _)| self.passing(number) == Some(0))
    }

    /// The bounds of the visible layers, cut to the clip box if that leaves anything.
    pub fn shown_bounds(&self) -> Bounds {
        let all = self.visible_layers().map(|(_, layer)| layer.layout.bounds).fold(Bounds::EMPTY, Bounds::union);
        self.clip
            .bounds()
            .map(|clip| clip.intersection(all))
            .filter(|cut| !cut.is_empty())
            .unwrap_or(all)
            .scaled(self.stage.inputs().stretch())
    }

    pub fn inspect(&self, id: ItemId) -> Option<Inspection> {
        Inspection::new(&self.stage.loaded().scene, id, self.stage.inputs().stretch_of(id.layer))
    }

    /// Has the stage show the session, and the editors follow it. A session that cannot be shown gives way to the last.
    pub fn show(&mut self) -> Result<()> {
        if !self.has_loaded {
            return Ok(());
        }
        self.session.size = Some(self.navigator.size);
        let known = self.stage.lapses().to_vec();
        let layers_before = self.session.layers().count();
        if let Err(error) = self.try_to_show() {
            let Some(shown) = &self.shown else { return Err(error) };
            self.session = Session { size: self.session.size, ..shown.clone() };
            self.notices.fail(error);
            self.try_to_show()?;
        }
        self.notices.warn_of_new(self.stage.lapses(), &known);
        if std::mem::take(&mut self.wants_refit) && self.fitted == Some(self.navigator.camera) {
            self.frame_from(None).unwrap_or_else(|error| self.notices.fail(error));
        }

        // A layer that joins the scene is cut like the others.
        if let Some(clip) = self.clip.bounds() {
            self.session.layers_mut().skip(layers_before).for_each(|layer| layer.look.clip = Some(clip));
        }
        let first = self.session.layers().take(layers_before).next().map(|layer| layer.look.clone());
        for (layer, first) in self.session.layers_mut().skip(layers_before).zip(first.iter().cycle()) {
            layer.look.cuts.clone_from(&first.cuts);
            layer.look.section = first.section;
        }
        self.clip.follow(self.session.layers().find_map(|layer| layer.look.clip));
        let highlight = self.session.picture.highlight;
        if self.selection.as_ref().map(|item| item.id) != highlight {
            self.selection = highlight.and_then(|id| self.inspect(id));
        }
        self.stage.loaded_mut().renderer.settings_mut().statistics = self.wants_statistics;
        self.shown = Some(self.session.clone());
        if self.work.history.is_empty() {
            self.note_change();
        }
        Ok(())
    }

    fn try_to_show(&mut self) -> Result<()> {
        let shown = self.stage.show(&mut self.session);
        if Details::update(&mut self.details, &self.stage) {
            self.follow_layers();
        }
        shown?;
        self.navigator.scene = self.clip.model.scaled(self.stage.inputs().stretch());
        // A scene that starts empty is framed once it holds something.
        let is_waiting = matches!(self.session.camera, Viewpoint::Framed(_)) && self.navigator.scene.is_empty();
        if self.session.camera != Viewpoint::Placed(self.navigator.camera) && !is_waiting {
            let mut camera = self.stage.frame(&self.session)?.camera;
            if self.has_own_size
                && self.session.camera == Viewpoint::default()
                && self.stage.inputs().own_camera().is_some()
            {
                camera = navigate::backed_off(camera, self.navigator.size);
            }
            let is_fitted =
                matches!(self.session.camera, Viewpoint::Framed(Framing { eye: None, target: None, lens: None, .. }));
            self.fitted = (is_fitted && self.stage.inputs().own_camera().is_none()).then_some(camera).or(self.fitted);
            self.navigator = Navigator::new(camera, self.navigator.size, self.navigator.scene);
            self.session.camera = Viewpoint::Placed(camera);
        }
        Ok(())
    }

    /// Takes note that the layers have other items.
    pub fn follow_layers(&mut self) {
        self.clip.set_layers(&self.details.iter().map(|layer| layer.layout).collect::<Vec<_>>());
        self.navigator.scene = self.clip.model.scaled(self.stage.inputs().stretch());
        self.current = self.current.min(self.details.len().saturating_sub(1));
        self.selection = None;
        self.sums.forget_layer();
        self.pointer.forget_aim();
    }
}
