//! A layer's look, applied to one item at a time.

use glam::{DAffine3, DVec3};

use super::cuts::Cutter;
use crate::scene::{Appearance, Color, Layer, Number, ResolvedLook, SceneError};

/// Says whether an item is shown, and in what colour.
///
/// Both questions take `value`, which gives the item's value of the layer's attribute with that number.
pub(super) struct Style {
    pub look: ResolvedLook,
    pub cuts: Cutter,
    transform: DAffine3,
}

impl Style {
    pub fn new(layer: &Layer) -> Result<Self, SceneError> {
        // A summary reads every value, so it is made only when the look needs it.
        let uses_attributes =
            layer.look.color.is_some() || !layer.look.filters.is_empty() || !layer.look.volume.channels.is_empty();
        let attributes = if uses_attributes { layer.content.attributes() } else { Vec::new() };
        let look = layer.look.resolve(&attributes)?;
        Ok(Self { cuts: Cutter::new(&look.kept, &layer.transform), look, transform: layer.transform })
    }

    /// Whether the item at `center`, in the layer's coordinates, is inside the clip box.
    pub fn is_inside(&self, center: DVec3) -> bool {
        self.look.clip.is_none_or(|clip| clip.contains(self.transform.transform_point3(center)))
    }

    /// How the item at `center` is drawn, if at all. Its own colour is `own`.
    pub fn appearance(&self, center: DVec3, own: Color, value: impl Fn(usize) -> Option<Number>) -> Option<Appearance> {
        self.is_inside(center).then(|| self.look.appearance(own, value))?
    }

    /// The same style for things that have no inside.
    pub fn on_surfaces(mut self) -> Self {
        self.look.opacity = self.look.opacity.on_surfaces();
        self
    }

    /// The colour of an item whose own is `own`.
    pub fn color(&self, own: Color, value: impl Fn(usize) -> Option<Number>) -> Color {
        self.look.color(own, value)
    }
}
