//! The inputs whose layers are in a renderer, and how they become those of another session.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DAffine3, DVec3};

use super::contents::{Contents, INSTANCE_BYTES};
use super::error::SessionError;
use super::input::{Input, LayerSettings, Source};
use super::loaded::LoadedScene;
use super::scene::Scene;
use crate::gpu::Gpu;
use crate::import::{ReadOptions, Report};
use crate::scene::{Camera, Content};

/// How many inputs have been taken in. It counts for all stages, since a window changes to a new one as it reloads.
static TAKEN: AtomicU64 = AtomicU64::new(0);

/// An input whose layers are in the renderer.
#[derive(Debug)]
struct Held {
    source: Source,
    reading: ReadOptions,
    is_missing: bool,
    report: Option<Report>,
    camera: Option<Camera>,
    /// What each of its layers came with.
    defaults: Vec<LayerSettings>,
    /// Where each of them came placed.
    transforms: Vec<DAffine3>,
    /// How many inputs had been taken in before it.
    version: u64,
}

impl Held {
    /// How one of its own layers was read.
    fn report_of(&self, layer: usize) -> Option<&Report> {
        self.report.as_ref().map(|whole| whole.layers.get(layer).unwrap_or(whole))
    }

    fn is(&self, input: &Input) -> bool {
        self.source == input.source && self.reading == input.reading && self.is_missing == input.is_missing
    }
}

/// The inputs whose layers a [`Stage`](super::Stage) holds, and what reading them told. Layers are numbered through all.
#[derive(Debug)]
pub struct HeldInputs {
    inputs: Vec<Held>,
    /// The session's own stretch.
    exaggeration: DVec3,
}

impl Default for HeldInputs {
    fn default() -> Self {
        Self { inputs: Vec::new(), exaggeration: DVec3::ONE }
    }
}

impl HeldInputs {
    /// The camera that a built-in scene comes with, if it is alone.
    pub fn own_camera(&self) -> Option<Camera> {
        let camera = if let [alone] = &self.inputs[..] { alone.camera? } else { return None };
        Some(Camera { eye: camera.eye * self.exaggeration, target: camera.target * self.exaggeration, ..camera })
    }

    /// How each file was read, in the order of the inputs.
    pub fn reports(&self) -> impl Iterator<Item = (&Source, &Report)> {
        self.inputs.iter().filter_map(|held| Some((&held.source, held.report.as_ref()?)))
    }

    /// How the layer with this number was read, if it came from a file.
    pub fn report_of(&self, layer: usize) -> Option<&Report> {
        self.inputs.iter().flat_map(|held| (0..held.defaults.len()).map(|own| held.report_of(own))).nth(layer)?
    }

    /// Whether the layer with this number only keeps the place of one whose file has gone.
    pub fn is_missing(&self, layer: usize) -> bool {
        self.inputs.iter().flat_map(|held| held.defaults.iter().map(|_| held.is_missing)).nth(layer) == Some(true)
    }

    /// What the files' coordinates are multiplied by to give the world's: the session's own stretch, and that of units.
    pub fn stretch(&self) -> DVec3 {
        self.unit_stretch() * self.exaggeration
    }

    /// What gives the files' axes one unit, for lengths and angles. It is one unless a file's axes have different units,
    /// as degrees and metres do. All such files then take the first one's, so that neighbouring tiles meet.
    pub fn unit_stretch(&self) -> DVec3 {
        self.reports().find_map(|(_, report)| report.stretch).map_or(DVec3::ONE, DVec3::from)
    }

    /// The [`stretch`](Self::stretch) of one layer.
    pub fn stretch_of(&self, layer: usize) -> DVec3 {
        self.report_of(layer).and_then(|report| report.stretch).map_or(self.exaggeration, |_| self.stretch())
    }

    /// The session's own stretch.
    pub(super) fn exaggeration(&self) -> DVec3 {
        self.exaggeration
    }

    /// Takes on a session's own stretch, and says whether it is new.
    pub(super) fn exaggerate(&mut self, stretch: DVec3) -> Result<bool, SessionError> {
        if !stretch.to_array().iter().all(|factor| (1e-6..=1e6).contains(factor)) {
            return Err(SessionError::BadStretch(stretch));
        }
        Ok(std::mem::replace(&mut self.exaggeration, stretch) != stretch)
    }

    /// Each layer's transform in the stretched world.
    pub(super) fn transforms(&self) -> impl Iterator<Item = DAffine3> {
        self.inputs.iter().flat_map(|held| {
            // A reader has made its own stretch already.
            let made = held.report.as_ref().and_then(|report| report.stretch);
            let stretch = made.map_or(self.exaggeration, |made| self.stretch() / DVec3::from(made));
            held.transforms.iter().map(move |own| DAffine3::from_scale(stretch) * *own)
        })
    }

    /// Each layer's transform to its file's coordinates.
    pub(super) fn transforms_in_files(&self) -> impl Iterator<Item = DAffine3> {
        self.inputs.iter().flat_map(|held| held.transforms.iter().map(|own| in_file(own, held.report.as_ref())))
    }

    /// For each layer, a value that changes when its items do, and that no layer of another stage has.
    pub fn versions(&self) -> impl Iterator<Item = (u64, usize)> {
        self.inputs.iter().flat_map(|held| (0..held.defaults.len()).map(|layer| (held.version, layer)))
    }

    /// For each input, what its layers came with.
    pub(super) fn defaults(&self) -> impl Iterator<Item = &[LayerSettings]> {
        self.inputs.iter().map(|held| &held.defaults[..])
    }

    pub(super) fn are(&self, inputs: &[Input]) -> bool {
        self.inputs.len() == inputs.len() && self.inputs.iter().zip(inputs).all(|(held, input)| held.is(input))
    }

    /// A copy of the layers that `input` has in `scene`, as they were read.
    pub(super) fn contents(&self, input: &Input, scene: &Scene) -> Option<Contents> {
        let place = self.inputs.iter().position(|held| held.is(input))?;
        let held = &self.inputs[place];
        let mut scene = scene.part(self.layers_of(place..place + 1));
        scene.camera = held.camera;
        for ((layer, default), transform) in scene.layers.iter_mut().zip(&held.defaults).zip(&held.transforms) {
            layer.transform = *transform;
            layer.look = default.look.clone();
            layer.visible = default.visible;
        }
        Some(Contents { scene, report: held.report.clone() })
    }

    /// Gives `loaded` the layers of `wanted`, and has `read` read only those that are not held.
    pub(super) fn change_to<E: From<SessionError>>(
        &mut self,
        wanted: &[Input],
        loaded: &mut LoadedScene,
        mut read: impl FnMut(&Input, &Gpu) -> Result<Contents, E>,
    ) -> Result<(), E> {
        for (place, input) in wanted.iter().enumerate() {
            match self.inputs[place..].iter().position(|held| held.is(input)) {
                Some(gone) => self.close(place..place + gone, loaded)?,
                None => {
                    let contents = read(input, loaded.renderer.gpu())?;
                    // What is held here makes way, unless it is wanted further on.
                    let is_wanted = |old: &Held| wanted[place..].iter().any(|later| old.is(later));
                    let is_replaced = self.inputs.get(place).is_some_and(|old| !is_wanted(old));
                    self.take_in(place..place + usize::from(is_replaced), input, contents, loaded)?;
                }
            }
        }
        Ok(self.close(wanted.len()..self.inputs.len(), loaded)?)
    }

    fn layers_of(&self, places: Range<usize>) -> Range<usize> {
        let first_layer = |place: usize| self.defaults().take(place).map(<[_]>::len).sum();
        first_layer(places.start)..first_layer(places.end)
    }

    fn close(&mut self, places: Range<usize>, loaded: &mut LoadedScene) -> Result<(), SessionError> {
        loaded.splice(self.layers_of(places.clone()), Scene::default())?;
        self.inputs.drain(places);
        Ok(())
    }

    fn take_in(
        &mut self,
        places: Range<usize>,
        input: &Input,
        Contents { scene, report }: Contents,
        loaded: &mut LoadedScene,
    ) -> Result<(), SessionError> {
        // Only for files: a program's own layers may be sent again in every frame, mostly unchanged.
        if report.is_some() {
            let bytes = scene.layers.iter().map(|layer| match &layer.content {
                Content::Boxes(boxes) => loaded.renderer.bytes_for_boxes(boxes, boxes.len() as u64),
                Content::Voxels(voxels) => voxels.tree_bytes() + voxels.material_bytes(),
                Content::Meshes(meshes) => meshes.len() as u64 * INSTANCE_BYTES,
            });
            input.check_room(Some(loaded.renderer.gpu()), 0, bytes.sum())?;
        }
        let held = Held {
            source: input.source.clone(),
            reading: input.reading.clone(),
            is_missing: input.is_missing,
            report,
            camera: scene.camera,
            defaults: scene.layers.iter().map(LayerSettings::of).collect(),
            transforms: scene.layers.iter().map(|layer| layer.transform).collect(),
            version: TAKEN.fetch_add(1, Ordering::Relaxed),
        };
        loaded.splice(self.layers_of(places.clone()), scene)?;
        self.inputs.splice(places, [held]);
        Ok(())
    }
}

/// The `transform` that a reader gave a layer, less any stretch that it made to give the axes one unit.
pub(super) fn in_file(transform: &DAffine3, report: Option<&Report>) -> DAffine3 {
    report
        .and_then(|report| report.stretch)
        .map_or(*transform, |made| DAffine3::from_scale(DVec3::from(made).recip()) * *transform)
}
