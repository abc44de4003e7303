//! A layer's look, applied to one item at a time.

use glam::{DAffine3, DVec3};

use crate::scene::{AttributeInfo, Color, Layer, ResolvedLook, SceneError};

/// Says whether an item is shown, and in what colour.
///
/// Both questions take `value`, which gives the item's value of the layer's attribute with that number.
pub(super) struct Style {
    look: ResolvedLook,
    attributes: Vec<AttributeInfo>,
    transform: DAffine3,
}

impl Style {
    pub fn new(layer: &Layer) -> Result<Self, SceneError> {
        // A summary reads every value, so it is made only when the look needs it.
        let uses_attributes = layer.look.color.is_some() || !layer.look.filters.is_empty();
        let attributes = if uses_attributes { layer.content.attributes() } else { Vec::new() };
        Ok(Self { look: layer.look.resolve(&attributes)?, attributes, transform: layer.transform })
    }

    /// Whether the item at `center`, in the layer's coordinates, passes the clip box and every filter.
    pub fn shows(&self, center: DVec3, value: impl Fn(usize) -> Option<f64>) -> bool {
        self.look.clip.is_none_or(|clip| clip.contains(self.transform.transform_point3(center)))
            && self.look.tests.iter().all(|test| test.passes(self.key(test.attribute, &value)))
    }

    /// The colour of an item whose own is `own`.
    pub fn color(&self, own: Color, value: impl Fn(usize) -> Option<f64>) -> Color {
        self.look.colors.as_ref().map_or(own, |table| table.color(self.key(table.attribute, &value)))
    }

    fn key(&self, attribute: usize, value: impl Fn(usize) -> Option<f64>) -> f32 {
        self.attributes[attribute].key(value(attribute))
    }
}
