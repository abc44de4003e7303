//! One look option at a time: what it is set to, and taking it back.

use super::input::LayerSettings;
use super::options::LookOption;
use crate::scene::Look;

impl LookOption {
    /// The options that give a plain layer these `settings`, in order, each with its values.
    pub fn values(settings: &LayerSettings) -> Vec<(&'static Self, Vec<String>)> {
        replay(settings, None).1
    }

    /// Makes `settings` as if this option had never been set, nor those that build on it.
    ///
    /// ```
    /// use gigacube::Look;
    /// use gigacube::session::{LayerSettings, LookOption};
    ///
    /// let mut settings = LayerSettings { visible: true, look: Look::color_by("au").filter("au", 2.0..) };
    /// LookOption::ALL.iter().filter(|option| option.name == "filter").for_each(|option| option.unset(&mut settings));
    /// assert_eq!(settings.look, Look::color_by("au"));
    /// ```
    pub fn unset(&self, settings: &mut LayerSettings) {
        if Self::values(settings).iter().any(|(option, _)| *option == self) {
            let mut without = replay(settings, Some(self)).0;
            // No option writes a cloud, or the order of the categories.
            without.look.volume.cloud.clone_from(&settings.look.volume.cloud);
            for (new, old) in without.look.color.iter_mut().zip(&settings.look.color) {
                new.order.clone_from(&old.order);
            }
            *settings = without;
        }
    }
}

/// Sets each option but the `skipped` one on a plain layer, as `wanted` has it. Gives that layer, and what was set.
fn replay(
    wanted: &LayerSettings,
    skipped: Option<&LookOption>,
) -> (LayerSettings, Vec<(&'static LookOption, Vec<String>)>) {
    let mut now = LayerSettings { visible: true, look: Look::default() };
    let mut made = Vec::new();
    for option in LookOption::ALL.iter().filter(|option| Some(*option) != skipped) {
        let mut values = (option.write)(wanted, &now);
        values.retain(|value| (option.set)(&mut now, value).is_ok());
        made.extend((!values.is_empty()).then_some((option, values)));
    }
    (now, made)
}
