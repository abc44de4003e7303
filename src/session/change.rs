//! A look option with its value, for one layer or for all that it suits.

use std::{fmt, str::FromStr};

use super::error::SessionError;
use super::input::LayerSettings;
use super::looks;
use super::options::{LookOption, Scope};
use crate::scene::text::serde_as_text;
use crate::scene::{AttributeInfo, Look, SceneError};

/// What stands for the layer's number in the text of a change to all layers.
const ALL_LAYERS: &str = "all";

/// A [`LookOption`] with its value, for one layer or for all that it suits.
///
/// As text it is `1:hide`, `0:color-by=grade` or `all:filter=grade>=2`.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    layer: Option<usize>,
    option: &'static LookOption,
    value: String,
}

impl Change {
    /// Sets the option called `name` on `layer`, or else on every layer that has the attributes which `value` names.
    ///
    /// # Errors
    /// If there is no such option, or the value would suit no layer whatever it held.
    pub fn new(layer: Option<usize>, name: &str, value: Option<&str>) -> Result<Self, SessionError> {
        let Some(option) = LookOption::ALL.iter().find(|option| option.name == name) else {
            let known = LookOption::ALL.iter().map(|option| option.name).collect();
            return Err(SessionError::UnknownOption { name: name.into(), known });
        };
        if value.is_some() != option.value_name.is_some() {
            return Err(SessionError::WrongValue { option: option.name, value_name: option.value_name });
        }
        let value = value.unwrap_or_default();
        (option.set)(&mut LayerSettings { visible: true, look: Look::color_by("") }, value)?;
        Ok(Self { layer, option, value: value.into() })
    }

    /// The layer that it is for, unless it is for all.
    pub fn layer(&self) -> Option<usize> {
        self.layer
    }

    /// The option that it sets.
    pub fn option(&self) -> &'static LookOption {
        self.option
    }

    /// The value, if the option takes one.
    pub fn value(&self) -> Option<&str> {
        self.option.value_name.map(|_| self.value.as_str())
    }

    /// Makes the change to each of `layers` that it is for and that it suits. It is an error if there is none.
    pub(super) fn apply(
        &self,
        layers: &mut [&mut LayerSettings],
        nameable: &[Vec<AttributeInfo>],
    ) -> Result<(), SessionError> {
        let mut refusal = None;
        let mut is_made = layers.is_empty();
        for (number, (layer, attributes)) in layers.iter_mut().zip(nameable).enumerate() {
            if self.layer.is_some_and(|wanted| wanted != number) {
                continue;
            }
            let mut changed = LayerSettings::clone(layer);
            if (self.option.set)(&mut changed, &self.value).is_err() {
                continue;
            }
            // What had lapsed before is no fault of this change.
            let mut trial = LayerSettings { look: looks::fitted(&layer.look, attributes).0, visible: true };
            let resolve = |look: &Look| look.resolve(&look.with_derived(attributes)?);
            match (self.option.set)(&mut trial, &self.value).map(|()| resolve(&trial.look)) {
                Ok(Err(SceneError::UnknownAttribute { name, known })) => {
                    let first = SceneError::UnknownAttribute { name, known: Vec::new() };
                    if let SceneError::UnknownAttribute { known: all, .. } = refusal.get_or_insert(first) {
                        let new: Vec<_> = known.into_iter().filter(|name| !all.contains(name)).collect();
                        all.extend(new);
                    }
                    continue;
                }
                // Another layer may have the category.
                Ok(Err(error)) if matches!(error.cause(), SceneError::UnknownCategory { .. }) => refusal = Some(error),
                Ok(Err(error)) if matches!(error.cause(), SceneError::UnknownAttribute { .. }) => {
                    refusal.get_or_insert(error);
                    continue;
                }
                Ok(Err(error)) => return Err(error.into()),
                _ => is_made = true,
            }
            **layer = changed;
        }
        match refusal {
            _ if is_made => Ok(()),
            Some(error) => Err(error.into()),
            None => Err(SessionError::NeedsColor { layer: self.layer }),
        }
    }

    /// The changes that turn each layer's first settings into its second. Those for all layers come first.
    pub(super) fn between(layers: &[(&LayerSettings, &LayerSettings)]) -> Vec<Self> {
        let mut now: Vec<LayerSettings> = layers.iter().map(|layer| layer.0.clone()).collect();
        let mut changes = Vec::new();
        for option in LookOption::ALL {
            let values: Vec<_> = layers.iter().zip(&now).map(|(layer, now)| (option.write)(layer.1, now)).collect();
            let is_for_all = match option.scope {
                Scope::One => false,
                Scope::Suited => layers.len() == 1,
                Scope::All => values.iter().all(|own| *own == values[0]),
            };
            for (number, values) in values.into_iter().enumerate() {
                for value in values {
                    // An option reads what it wrote.
                    let _ = (option.set)(&mut now[number], &value);
                    if number == 0 || !is_for_all {
                        changes.push(Self { layer: (!is_for_all).then_some(number), option, value });
                    }
                }
            }
        }
        changes.sort_by_key(|change| change.layer);
        changes
    }
}

serde_as_text!(Change);

impl FromStr for Change {
    type Err = SessionError;

    fn from_str(text: &str) -> Result<Self, SessionError> {
        let (layer, option) = text.split_once(':').ok_or(SessionError::NoLayerNumber)?;
        let layer = match layer.trim() {
            ALL_LAYERS => None,
            number => Some(number.parse().map_err(|_| SessionError::NoLayerNumber)?),
        };
        match option.split_once('=') {
            Some((name, value)) => Self::new(layer, name, Some(value)),
            None => Self::new(layer, option, None),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.layer {
            Some(number) => write!(f, "{number}:{}", self.option.name)?,
            None => write!(f, "{ALL_LAYERS}:{}", self.option.name)?,
        }
        self.value().map_or(Ok(()), |value| write!(f, "={value}"))
    }
}
