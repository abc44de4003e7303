//! The session itself.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::change::Change;
use super::input::{Input, LayerSettings, Source};
use super::viewpoint::Viewpoint;
use crate::render::{CullMode, Settings};
use crate::scene::{Color, Corner, ItemId, Measurement, Plane, Section, StatsQuery, Sun};

/// All that a user has open and has set. Cloning and comparing it touch no item.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Session {
    /// What is open. Layers are numbered from zero through all inputs, in order.
    pub inputs: Vec<Input>,
    /// Changes to the layers' settings that wait until the layers are known. Showing the session makes them, in order.
    pub changes: Vec<Change>,
    /// Where the picture is taken from.
    pub camera: Viewpoint,
    /// Views to come back to.
    pub views: Vec<NamedView>,
    /// The picture's width and height in pixels. By default a window's own, and otherwise [`Self::DEFAULT_SIZE`].
    pub size: Option<[u32; 2]>,
    /// The moment of an animation, in seconds.
    pub time: f64,
    /// How the picture looks.
    pub picture: PictureSettings,
    /// How it is drawn.
    pub drawing: Drawing,
    /// What the viewer sums.
    pub stats: StatsQuery,
}

impl Session {
    /// The size of a picture that has no window and was given none.
    pub const DEFAULT_SIZE: [u32; 2] = [1920, 1080];

    /// Opens each of `sources` with nothing set.
    pub fn of(sources: impl IntoIterator<Item: Into<Source>>) -> Self {
        Self { inputs: sources.into_iter().map(Input::new).collect(), ..Self::default() }
    }

    /// What is set on each layer. A file's layers are here once it has been shown.
    pub fn layers(&self) -> impl Iterator<Item = &LayerSettings> {
        self.inputs.iter().flat_map(|input| &input.layers)
    }

    /// The same, to be changed.
    pub fn layers_mut(&mut self) -> impl Iterator<Item = &mut LayerSettings> {
        self.inputs.iter_mut().flat_map(|input| &mut input.layers)
    }

    /// Whether the sun casts shadows, as the picture's settings say or else as suits the inputs.
    pub fn has_shadows(&self) -> bool {
        let is_showcase = |input: &Input| matches!(&input.source, Source::Demo(demo) if demo.is_showcase());
        self.picture.shadows.unwrap_or_else(|| self.inputs.iter().any(is_showcase))
    }

    /// The section, in the files' coordinates. If the layers have different ones, that of the first which shows one.
    pub fn section(&self) -> Option<Section> {
        let shown = self.layers().filter(|layer| layer.visible && !layer.look.uncut);
        shown.chain(self.layers()).find_map(|layer| layer.look.section)
    }

    /// Gives every layer this section, or none. A layer keeps its own thickness, and one that is uncut stays so.
    pub fn set_section(&mut self, section: Option<Section>) {
        self.layers_mut().for_each(|layer| layer.look.section = section);
    }

    /// The cuts, in the files' coordinates. If the layers have different ones, those of the first which has any.
    pub fn cuts(&self) -> &[Plane] {
        self.layers().map(|layer| &layer.look.cuts[..]).find(|cuts| !cuts.is_empty()).unwrap_or_default()
    }

    /// Gives every layer these cuts in place of its own. One that is uncut stays so.
    pub fn set_cuts(&mut self, cuts: &[Plane]) {
        self.layers_mut().for_each(|layer| layer.look.cuts = cuts.into());
    }

    /// The plane that [`StandardView::Section`](crate::scene::StandardView::Section) looks at.
    pub fn faced_plane(&self) -> Option<Plane> {
        self.section().map(|section| section.plane).or(self.cuts().last().copied())
    }
}

/// A view that was [kept](Session::keep_view).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct NamedView {
    /// What it is called.
    pub name: String,
    /// Where the picture is taken from.
    pub camera: Viewpoint,
    /// The section that it shows.
    pub section: Option<Section>,
}

/// How the picture looks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PictureSettings {
    /// The colour behind everything.
    pub background: Color,
    /// Anti-aliasing samples for each pixel. The default suits the device.
    pub samples: Option<u32>,
    /// Shows each item's colour exactly, with no light, edges or legend.
    pub flat: bool,
    /// Whether the edges of boxes and voxels are drawn.
    pub edges: bool,
    /// Whether creases and hollows are darkened.
    pub ambient_occlusion: bool,
    /// Whether the sun casts shadows. By default it does only in the showcase.
    pub shadows: Option<bool>,
    /// Where the sun stands. By default it follows the camera, and with shadows it is [`Sun::default`].
    pub sun: Option<Sun>,
    /// Whether there is a legend.
    pub legend: bool,
    /// Where the legend is.
    pub legend_place: Corner,
    /// Text above the picture. It may have several lines, or none.
    pub title: String,
    /// Whether there are axes, with ticks in the files' coordinates.
    pub axes: bool,
    /// Whether there are a scale bar and a north arrow.
    pub scale_bar: bool,
    /// What the axes and the scale bar call the files' unit of length, such as `m`.
    pub length_unit: String,
    /// An item to tint and outline.
    pub highlight: Option<ItemId>,
    /// Draws each axis this many times as long. Only a [placed](Viewpoint::Placed) camera is in stretched coordinates.
    pub stretch: DVec3,
    /// Lines to draw and label, in the files' coordinates.
    pub measurements: Vec<Measurement>,
}

impl Default for PictureSettings {
    fn default() -> Self {
        Self {
            background: Settings::BACKGROUND,
            samples: None,
            flat: false,
            edges: true,
            ambient_occlusion: true,
            shadows: None,
            sun: None,
            legend: true,
            legend_place: Corner::default(),
            title: String::new(),
            axes: false,
            scale_bar: false,
            length_unit: String::new(),
            highlight: None,
            stretch: DVec3::ONE,
            measurements: Vec::new(),
        }
    }
}

/// How the scene is drawn. Only frozen culling changes what a pixel shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Drawing {
    /// One of the stage's [`Techniques`](super::Techniques), in place of the usual way to draw.
    pub technique: Option<String>,
    /// What is left out before drawing.
    pub cull: CullMode,
    /// An eye and its target. Only the boxes that occlusion culling keeps from there are drawn.
    pub frozen_at: Option<[DVec3; 2]>,
}
