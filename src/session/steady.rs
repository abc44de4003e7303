//! Keeping each category's colour while its file changes.
//!
//! A name nearly always gets the same colour anyway. It does not where a new name wants that colour too, or where the
//! colours are steps of a map. The old ones are then written into the session, and so last into a command or a file.

use std::collections::BTreeMap;

use super::input::LayerSettings;
use super::looks::info_of;
use crate::scene::{AttributeInfo, Color, ColorBy, Look};

/// With more categories than this, nobody knows them by their colours.
const MAX_KEPT: usize = 64;

/// The colours that one layer's categories were shown in.
#[derive(Debug)]
pub(super) struct ShownColors {
    layer: String,
    /// What the session had set.
    by: ColorBy,
    colors: BTreeMap<String, Color>,
}

impl ShownColors {
    /// For a layer that has `settings` and so shows the look `shown`, unless that colours no categories.
    pub fn of(layer: &str, settings: &LayerSettings, shown: &Look, attributes: &[AttributeInfo]) -> Option<Self> {
        let by = shown.color.as_ref()?;
        let labels = by.labels_for(info_of(&by.attribute, attributes)?).filter(|labels| labels.len() <= MAX_KEPT)?;
        let table = Look { color: shown.color.clone(), ..Look::default() }.resolve(attributes).ok()?.colors?;
        let colors = labels.into_iter().zip(table.colors).collect();
        Some(Self { layer: layer.into(), by: settings.look.color.clone()?, colors })
    }

    /// Names the colours that were shown `before` in `settings`, if any has changed with nothing else set.
    pub fn keep(&self, before: &Self, settings: &mut LayerSettings) {
        let has_changed =
            self.colors.iter().any(|(label, color)| before.colors.get(label).is_some_and(|it| it != color));
        if let Some(by) = &mut settings.look.color
            && has_changed
            && (&self.layer, &self.by) == (&before.layer, &before.by)
        {
            by.named.extend(before.colors.clone());
        }
    }
}
