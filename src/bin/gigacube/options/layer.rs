//! `--layer N:OPTION`: a change to one layer alone.

use std::{fmt, str::FromStr};

use anyhow::{Context, Result, anyhow};
use gigacube::import::Plain;
use gigacube::scene::{Colormap, Filter};
use gigacube::{Layer, Look};

use super::values::Range;

#[derive(Clone, Debug, PartialEq)]
pub enum LayerChange {
    Hide,
    OwnColors,
    ColorBy(String),
    Colormap(Colormap),
    Range(Range),
    Filter(Filter),
}

#[derive(Clone, Debug, PartialEq)]
pub struct LayerOption {
    pub layer: usize,
    pub change: LayerChange,
}

impl LayerOption {
    pub fn apply(&self, layers: &mut [Layer]) -> Result<()> {
        layers.get(self.layer).with_context(|| no_such_layer(self.layer, layers))?;
        let Layer { look, visible, .. } = &mut layers[self.layer];
        let cure = || {
            format!(
                "--layer {self} needs an attribute to colour by\n  help: first give --layer {}:color-by=NAME",
                self.layer
            )
        };
        match &self.change {
            LayerChange::Hide => *visible = false,
            LayerChange::OwnColors => look.color = None,
            LayerChange::ColorBy(name) => look.color = Look::color_by(name).color,
            LayerChange::Colormap(colormap) => look.color.as_mut().with_context(cure)?.colormap = Some(*colormap),
            LayerChange::Range(range) => look.color.as_mut().with_context(cure)?.range = Some(range.0),
            LayerChange::Filter(filter) => look.filters.push(filter.clone()),
        }
        Ok(())
    }
}

pub fn no_such_layer(number: usize, layers: &[Layer]) -> String {
    let names: Vec<_> =
        layers.iter().enumerate().map(|(number, layer)| format!("{number} ({})", Plain(&layer.name))).collect();
    format!("there is no layer {number}; choose from {}", names.join(", "))
}

impl FromStr for LayerOption {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong = || anyhow!("write a layer's number and an option, as in 1:hide or 0:color-by=grade");
        let (number, option) = text.split_once(':').ok_or_else(wrong)?;
        let change = match option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value))) {
            ("hide", None) => LayerChange::Hide,
            ("own-colors", None) => LayerChange::OwnColors,
            ("color-by", Some(name)) => LayerChange::ColorBy(name.into()),
            ("colormap", Some(name)) => LayerChange::Colormap(name.parse()?),
            ("range", Some(range)) => LayerChange::Range(range.parse().map_err(anyhow::Error::msg)?),
            ("filter", Some(filter)) => LayerChange::Filter(filter.parse()?),
            _ => return Err(wrong()),
        };
        Ok(Self { layer: number.trim().parse().map_err(|_| wrong())?, change })
    }
}

impl fmt::Display for LayerOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", self.layer)?;
        match &self.change {
            LayerChange::Hide => write!(f, "hide"),
            LayerChange::OwnColors => write!(f, "own-colors"),
            LayerChange::ColorBy(name) => write!(f, "color-by={name}"),
            LayerChange::Colormap(colormap) => write!(f, "colormap={colormap}"),
            LayerChange::Range(range) => write!(f, "range={range}"),
            LayerChange::Filter(filter) => write!(f, "filter={filter}"),
        }
    }
}
