//! A renderer that is kept in line with a session.

use std::fmt;

use super::change::Change;
use super::contents::Contents;
use super::error::SessionError;
use super::extent::Extents;
use super::held::HeldInputs;
use super::input::{Input, LayerSettings};
use super::loaded::LoadedScene;
use super::scene::Scene;
use super::steady::ShownColors;
use super::value::{Drawing, PictureSettings, Session};
use super::viewpoint::Viewpoint;
use super::{framing, looks};
use crate::gpu::{DeviceClass, Gpu};
#[cfg(feature = "legend")]
use crate::render::Overlay;
use crate::render::{CullMode, Frame, Renderer, Shading};
use crate::scene::derive::Plan;
use crate::scene::{AttributeInfo, Bounds, Camera, Fit, ItemId, Layer, Legend, Look, Measurement, SceneError};

/// By default, translucent boxes and meshes get this many times the samples that smooth edges take.
const NOISY_SAMPLES: u32 = 4;

/// Other ways to draw, for comparison. The lab has some.
pub trait Techniques: fmt::Debug + Sync {
    /// The names of those that have something to draw in `scene`. The first is the usual way.
    fn names(&self, scene: &Scene) -> Vec<&'static str>;

    /// Draws by the technique called `name` from the next frame on, or in the usual way.
    ///
    /// # Errors
    /// If it cannot. The usual way is then taken.
    fn select(&self, loaded: &mut LoadedScene, name: Option<&str>) -> Result<(), SessionError>;
}

/// A renderer, and what it has been told of a [`Session`].
#[derive(Debug)]
pub struct Stage {
    loaded: LoadedScene,
    inputs: HeldInputs,
    techniques: Option<&'static dyn Techniques>,
    default_samples: u32,
    lapses: Vec<String>,
    legend: Legend,
    extents: Extents,
    // What the renderer has. Each is `None` where it must be told again.
    settings: Option<Vec<LayerSettings>>,
    drawing: Option<Drawing>,
    time: Option<f64>,
}

impl Stage {
    /// A stage that shows nothing yet.
    pub fn new(renderer: Renderer) -> Self {
        Self {
            default_samples: renderer.settings().samples,
            loaded: LoadedScene::empty(renderer),
            inputs: HeldInputs::default(),
            techniques: None,
            lapses: Vec::new(),
            legend: Legend::default(),
            extents: Extents::default(),
            settings: None,
            drawing: None,
            time: None,
        }
    }

    /// Lets a session [name](Drawing::technique) one of `techniques`.
    #[must_use]
    pub fn with_techniques(self, techniques: Option<&'static dyn Techniques>) -> Self {
        Self { techniques, ..self }
    }

    /// Brings the renderer in line with `session`, and does only what has changed since the last call.
    ///
    /// What the session left to its inputs is filled in: each layer gets its settings, and the waiting
    /// [changes](Session::changes) are made to them.
    ///
    /// # Errors
    /// If an input cannot be read or does not fit, or a change or a setting does not suit the layers. The session is
    /// then as it was, and the stage can go on to show another.
    pub fn show(&mut self, session: &mut Session) -> Result<(), SessionError> {
        self.show_with(session, |input, gpu| input.read(Some(gpu), None))
    }

    /// The same, with another way to `read` the inputs that the stage does not hold, as to show progress.
    ///
    /// # Errors
    /// As for [`show`](Self::show), and those of `read`.
    pub fn show_with<E: From<SessionError>>(
        &mut self,
        session: &mut Session,
        read: impl FnMut(&Input, &Gpu) -> Result<Contents, E>,
    ) -> Result<(), E> {
        let mut colors_before = Vec::new();
        if !self.inputs.are(&session.inputs) {
            colors_before = self.shown_colors();
            self.forget_what_was_set();
            self.inputs.change_to(&session.inputs, &mut self.loaded, read)?;
        }
        let mut settled = self.settled(session)?;
        if !settled.time.is_finite() {
            return Err(SessionError::from(SceneError::BadTime(settled.time)).into());
        }
        if let Viewpoint::Placed(camera) = settled.camera {
            camera.frustum([1; 2]).map_err(SessionError::from)?;
        }
        self.show_looks(&settled)?;
        self.keep_colors(&colors_before, &mut settled)?;
        self.show_picture(&settled.picture, settled.has_shadows())?;
        self.show_drawing(&settled)?;
        *session = settled;
        Ok(())
    }

    /// Whether showing `session` may submit frames of its own, so that an application's must have finished first.
    pub fn may_submit(&self, session: &Session) -> bool {
        let is_frozen_anew = session.drawing.frozen_at.is_some() && !self.inputs.are(&session.inputs);
        is_frozen_anew || self.drawing.as_ref() != Some(&session.drawing)
    }

    fn forget_what_was_set(&mut self) {
        self.settings = None;
        self.time = None;
        self.drawing.take_if(|drawing| drawing.technique.is_some() || drawing.frozen_at.is_some());
    }

    /// `session` with settings for exactly the layers that there are, and its changes made.
    fn settled(&self, session: &Session) -> Result<Session, SessionError> {
        let mut settled = session.clone();
        for (input, defaults) in settled.inputs.iter_mut().zip(self.inputs.defaults()) {
            input.layers.truncate(defaults.len());
            input.layers.extend_from_slice(&defaults[input.layers.len()..]);
        }
        let changes = std::mem::take(&mut settled.changes);
        let is_as_before = changes.is_empty() && self.settings.is_some();
        let nameable = if is_as_before { Vec::new() } else { self.nameable() };
        let mut layers: Vec<_> = settled.layers_mut().collect();
        for change in changes {
            change.layer().map_or(Ok(()), |layer| self.check_layer(layer))?;
            change.apply(&mut layers, &nameable)?;
        }
        layers.iter_mut().zip(&nameable).for_each(|(layer, nameable)| looks::settle(&mut layer.look, nameable));
        Ok(settled)
    }

    fn check_layer(&self, number: usize) -> Result<(), SessionError> {
        let layers = &self.loaded.scene.layers;
        if number < layers.len() {
            return Ok(());
        }
        Err(SessionError::NoSuchLayer { number, names: layers.iter().map(|layer| layer.name.clone()).collect() })
    }

    /// The part of showing a settled session that sets the layers' looks. It submits nothing.
    pub(crate) fn show_looks(&mut self, session: &Session) -> Result<(), SessionError> {
        let is_stretched_anew = self.inputs.exaggerate(session.picture.stretch)?;
        // A flat picture is for reading colours and ids from, so it shows no cloud that nobody asked for.
        let mut wanted: Vec<LayerSettings> = session.layers().cloned().collect();
        wanted.iter_mut().filter(|_| session.picture.flat).for_each(|layer| layer.look.volume.cloud = None);
        if !is_stretched_anew && self.settings.as_ref() == Some(&wanted) {
            return Ok(());
        }
        self.settings = None;
        for (number, transform) in self.inputs.transforms().enumerate() {
            self.loaded.place(number, transform)?;
        }
        let mut lapses = Vec::new();
        let mut shown = Vec::new();
        let in_files: Vec<_> = self.inputs.transforms_in_files().collect();
        for (number, (settings, nameable)) in wanted.iter().zip(self.nameable()).enumerate() {
            if self.inputs.is_missing(number) {
                shown.push(Default::default());
                continue;
            }
            let (look, lapsed) = looks::fitted(&settings.look, &nameable);
            self.loaded.derive(number, &Plan::new(&look, &nameable, &[])?, &in_files[number])?;
            let layer = &self.loaded.scene.layers[number];
            let look = look.scaled(self.inputs.stretch_of(number));
            lapses.extend(lapsed.into_iter().map(|lapse| format!("{}: {lapse}", layer.name)));
            shown.push(look);
        }
        looks::share_scales(&mut shown, &self.attributes());
        let mut legend = Legend::default();
        for (number, (look, settings)) in shown.into_iter().zip(session.layers()).enumerate() {
            if settings.visible {
                let name = &self.loaded.scene.layers[number].name;
                let meaning =
                    |attribute: &str, label: &str| self.inputs.report_of(number)?.category_name(attribute, label);
                let channels = look.of_channels(self.attributes()[number], true)?;
                for look in channels.iter().chain(channels.is_empty().then_some(&look)) {
                    legend.add_with_meanings(name, look, self.attributes()[number], meaning)?;
                }
            }
            self.loaded.set(number, look, settings.visible)?;
        }
        self.lapses = lapses;
        self.legend = legend;
        self.settings = Some(wanted);
        Ok(())
    }

    fn shown_colors(&self) -> Vec<Option<ShownColors>> {
        let layers = self.loaded.scene.layers.iter().zip(self.settings.iter().flatten()).zip(self.attributes());
        layers
            .map(|((layer, settings), attributes)| ShownColors::of(&layer.name, settings, &layer.look, attributes))
            .collect()
    }

    /// Has categories keep the colours that they had `before` the inputs changed.
    fn keep_colors(&mut self, before: &[Option<ShownColors>], session: &mut Session) -> Result<(), SessionError> {
        if before.iter().any(Option::is_some) {
            for ((now, before), settings) in self.shown_colors().iter().zip(before).zip(session.layers_mut()) {
                now.iter().zip(before).for_each(|(now, before)| now.keep(before, settings));
            }
        }
        self.show_looks(session)
    }

    fn show_picture(&mut self, picture: &PictureSettings, has_shadows: bool) -> Result<(), SessionError> {
        picture.highlight.map_or(Ok(()), |item| self.check_layer(item.layer))?;
        self.extents.follow(self.inputs.versions().zip(&self.loaded.scene.layers).filter(|_| picture.axes));
        let renderer = &self.loaded.renderer;
        let on_cpu = renderer.gpu().adapter().class == DeviceClass::Cpu;
        let default_samples = match renderer.is_noisy() {
            true => self.default_samples * NOISY_SAMPLES,
            false if on_cpu && renderer.store().is_fog() && !has_shadows => 1,
            false => self.default_samples,
        };
        let settings = self.loaded.renderer.settings_mut();
        settings.highlight =
            picture.highlight.map(|item| ItemId { layer: self.loaded.ids[item.layer].index(), ..item });
        settings.background = picture.background;
        settings.samples = picture.samples.unwrap_or(default_samples);
        settings.edges = picture.edges;
        settings.shadows = has_shadows;
        settings.sun = picture.sun;
        settings.ambient_occlusion = picture.ambient_occlusion;
        settings.shading = if picture.flat { Shading::Flat } else { Shading::Full };
        Ok(())
    }

    fn show_drawing(&mut self, session: &Session) -> Result<(), SessionError> {
        let drawing = &session.drawing;
        let old = self.drawing.take();
        if old.as_ref().is_none_or(|old| old.technique != drawing.technique) {
            self.time = None;
            match (self.techniques, &drawing.technique) {
                (Some(techniques), name) => techniques.select(&mut self.loaded, name.as_deref())?,
                (None, None) => {}
                (None, Some(name)) => {
                    return Err(SessionError::Technique { name: name.clone(), reason: "there is none here".into() });
                }
            }
        }
        self.advance(session.time)?;
        if old.as_ref() != Some(drawing) {
            let settings = self.loaded.renderer.settings_mut();
            settings.cull = drawing.cull;
            settings.freeze_culling = false;
            if let Some([eye, target]) = drawing.frozen_at.filter(|_| drawing.cull == CullMode::Occlusion) {
                let mut frame = self.frame(session)?;
                frame.camera = Camera { eye, target, ..frame.camera };
                self.loaded.renderer.forget_history();
                self.loaded.renderer.render_converged(&frame)?;
                self.loaded.renderer.settings_mut().freeze_culling = true;
            }
        }
        self.drawing = Some(drawing.clone());
        Ok(())
    }

    /// The frame that `session` asks for, which must have been shown. Framing the layers reads every item.
    ///
    /// # Errors
    /// If the eye is at the target, or is to face a section and there is none.
    pub fn frame(&self, session: &Session) -> Result<Frame, SessionError> {
        let size = session.size.unwrap_or(Session::DEFAULT_SIZE);
        let camera = match session.camera {
            Viewpoint::Placed(camera) => camera,
            Viewpoint::Framed(framing) => {
                let stretch = self.inputs.stretch();
                let own = self.inputs.own_camera();
                let faced = session.faced_plane().map(|plane| plane.scaled(stretch).unit_normal());
                let framing = if own.is_none() && session.section().is_some() { framing.or_square() } else { framing };
                framing.scaled(stretch).camera(own, faced, |camera| self.fit(session, camera))?
            }
        };
        Ok(Frame::new(camera, size).at(session.time))
    }

    /// What a camera with the direction of `camera` must take in to show what `session` shows, clear of its overlay.
    ///
    /// The session must have been shown. This reads every item. A few that lie far from all others are left out.
    ///
    /// # Errors
    /// If a look no longer suits its layer.
    pub fn fit(&self, session: &Session, camera: Camera) -> Result<Fit, SessionError> {
        let size = session.size.unwrap_or(Session::DEFAULT_SIZE);
        #[cfg(feature = "legend")]
        let free = Overlay::new(&self.annotations(session), size).free;
        #[cfg(not(feature = "legend"))]
        let free = [[0; 2], size];
        let fit = framing::fit_shown(Fit::new(camera, size, free), &self.loaded.scene.layers, &self.attributes())?;
        let axes = self.axes_bounds();
        Ok(if axes.is_empty() || camera.is_square() { fit } else { fit.including(axes.center(), axes.size() / 2.0) })
    }

    /// The [label](Measurement::label) of a measurement in the files' coordinates, whose axes may differ in their units.
    pub fn label_of(&self, measurement: Measurement) -> String {
        measurement.scaled(self.inputs.unit_stretch()).label()
    }

    /// What the colours of the visible layers mean.
    pub fn legend(&self) -> &Legend {
        &self.legend
    }

    /// The world's bounds around the visible layers, as far as their clip boxes let them reach. It is empty unless the
    /// session that was shown last has axes.
    pub fn axes_bounds(&self) -> Bounds {
        self.extents.shown(&self.loaded.scene.layers)
    }

    /// Moves the layers to where they are at `time` seconds, unless they are there.
    pub(super) fn advance(&mut self, time: f64) -> Result<(), SessionError> {
        if self.time != Some(time) {
            self.loaded.advance(time)?;
            self.time = Some(time);
        }
        Ok(())
    }

    /// The changes that give freshly opened inputs the settings that their layers have in `session`.
    pub fn changes(&self, session: &Session) -> Vec<Change> {
        let defaults = self.inputs.defaults().flatten();
        // What has lapsed would be refused.
        let fitted = |(settings, attributes): (&LayerSettings, Vec<_>)| LayerSettings {
            look: looks::writable(&settings.look, &attributes),
            ..settings.clone()
        };
        let wanted: Vec<_> = session.layers().zip(self.nameable()).map(fitted).collect();
        Change::between(&defaults.zip(&wanted).collect::<Vec<_>>())
    }

    /// A sentence for each part of a look that names something which its layer lacks, and so has no effect for now.
    pub fn lapses(&self) -> &[String] {
        &self.lapses
    }

    /// A summary of each attribute of each layer.
    pub fn attributes(&self) -> Vec<&[AttributeInfo]> {
        self.loaded.ids.iter().map(|&id| self.loaded.renderer.attributes(id).unwrap_or_default()).collect()
    }

    /// For each layer, what its look can name before it derives anything. A layer that moves has no coordinates.
    pub(crate) fn nameable(&self) -> Vec<Vec<AttributeInfo>> {
        let scene = &self.loaded.scene;
        let nameable = |(number, attributes): (usize, &[AttributeInfo])| {
            let mut all = scene.layers[number].content.nameable(attributes);
            all.retain(|info| !info.is_derived() || scene.motion_of(number).is_none());
            all
        };
        self.attributes().into_iter().enumerate().map(nameable).collect()
    }

    /// A copy of a layer with the look that it shows, in its file's coordinates: to [sum](crate::scene::Stats) or to export.
    pub fn layer_in_file(&self, number: usize) -> Option<Layer> {
        let layer = self.loaded.scene.layers.get(number)?.clone();
        Some(Layer {
            look: self.look_in_file(number)?,
            transform: self.inputs.transforms_in_files().nth(number)?,
            ..layer
        })
    }

    /// The look of that layer alone.
    pub(crate) fn look_in_file(&self, number: usize) -> Option<Look> {
        let Look { color, filters, derived, .. } = self.loaded.scene.layers.get(number)?.look.clone();
        Some(Look { color, filters, derived, ..self.settings.as_ref()?.get(number)?.look.clone() })
    }

    /// What `input` holds, if the stage has it, so that another stage need not read it again.
    pub fn contents(&self, input: &Input) -> Option<Contents> {
        self.inputs.contents(input, &self.loaded.scene)
    }

    /// The inputs whose layers it holds.
    pub fn inputs(&self) -> &HeldInputs {
        &self.inputs
    }

    /// The ways to draw that a session may name.
    pub fn techniques(&self) -> Option<&'static dyn Techniques> {
        self.techniques
    }

    /// The layers, with the looks that they show, and the renderer.
    pub fn loaded(&self) -> &LoadedScene {
        &self.loaded
    }

    /// The same, to draw frames and read them back. Layers must be added and removed through the session.
    pub fn loaded_mut(&mut self) -> &mut LoadedScene {
        &mut self.loaded
    }
}
