//! What an overlay is to show, as data.

use glam::DVec3;

use crate::scene::{Bounds, Camera, Color, Corner, Legend};

/// What an [`Overlay`](super::Overlay) is to show. Points are in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Annotations {
    /// The picture's background, which the colours of text and cards are chosen to suit.
    pub background: Color,
    /// A card for each entry. One that a small picture has no room for is left out.
    pub legend: Legend,
    /// Where the first card is.
    pub legend_place: Corner,
    /// Large text at the top. It may have several lines, or none.
    pub title: String,
    /// Lines of text below the title.
    pub captions: Vec<String>,
    /// Lines through the world, over all that is in it.
    pub marks: Vec<Mark>,
    /// The box that gets axes, unless it is empty.
    pub axes: Bounds,
    /// A point of the plane that a section shows, and its normal. Seen squarely, the axes measure that plane.
    pub section: Option<[DVec3; 2]>,
    /// Whether there are a scale bar and a north arrow.
    pub scale_bar: bool,
    /// The name of the unit of length, if it is known.
    pub unit: String,
    /// What the coordinates that are written on the axes were multiplied by to give the world's.
    pub stretch: DVec3,
    /// The part of that which changes shapes, and so is left out of the scale bar.
    pub exaggeration: DVec3,
    /// The picture's camera. Without one, marks, axes and the scale bar only take their room.
    pub camera: Option<Camera>,
}

impl Annotations {
    /// Nothing yet, over a picture with this `background`.
    pub fn on(background: Color) -> Self {
        Self {
            background,
            legend: Legend::default(),
            legend_place: Corner::default(),
            title: String::new(),
            captions: Vec::new(),
            marks: Vec::new(),
            axes: Bounds::EMPTY,
            section: None,
            scale_bar: false,
            unit: String::new(),
            stretch: DVec3::ONE,
            exaggeration: DVec3::ONE,
            camera: None,
        }
    }

    /// The same for a picture by `camera`. What does not depend on it stays equal, and need not be laid out again.
    #[must_use]
    pub fn seen_from(self, camera: Camera) -> Self {
        let matters = self.scale_bar || !self.axes.is_empty() || !self.marks.is_empty();
        Self { camera: matters.then_some(camera), ..self }
    }
}

/// A line through some points of the world, which may have a label.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mark {
    /// In order. One alone only places a dot or the label.
    pub points: Vec<DVec3>,
    /// Written beside the middle of the longest part that is in the picture.
    pub label: String,
    /// The line's colour, if not that of the text.
    pub color: Option<Color>,
    /// Whether each point gets a dot.
    pub has_dots: bool,
}

impl Mark {
    /// A plain line.
    pub fn new(points: impl Into<Vec<DVec3>>) -> Self {
        Self { points: points.into(), label: String::new(), color: None, has_dots: false }
    }

    /// The same with a label.
    #[must_use]
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// The same in another colour.
    #[must_use]
    pub fn color(self, color: Color) -> Self {
        Self { color: Some(color), ..self }
    }

    /// The same with a dot on each point.
    #[must_use]
    pub fn dotted(self) -> Self {
        Self { has_dots: true, ..self }
    }
}
