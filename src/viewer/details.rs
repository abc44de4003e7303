//! What the panels need to know of a layer's items. Finding it reads every value, so it is kept until they change.

use super::clip::Layout;
use super::tally::Tally;
use crate::scene::{AttributeInfo, Layer, Look, find_name};
use crate::session::Stage;

#[derive(Clone, Debug)]
pub struct Details {
    version: (u64, usize),
    pub name: String,
    pub count: u64,
    /// In its file's coordinates, as the clip box is.
    pub layout: Layout,
    pub attributes: Vec<AttributeInfo>,
    /// What a look can name before it derives anything.
    pub nameable: Vec<AttributeInfo>,
    /// One for each attribute.
    pub tallies: Vec<Tally>,
}

impl Details {
    pub fn new(layer: &Layer, attributes: &[AttributeInfo], version: (u64, usize)) -> Self {
        Self {
            version,
            name: layer.name.clone(),
            count: layer.content.count(),
            layout: Layout::of(layer),
            attributes: attributes.into(),
            nameable: layer.content.nameable(attributes),
            tallies: Tally::of(&layer.content, attributes),
        }
    }

    /// Makes `all` those of the stage's layers, and says whether any has changed.
    pub fn update(all: &mut Vec<Self>, stage: &Stage) -> bool {
        // Which attributes a layer has also depends on what its look derives.
        let is_of = |details: &Self, version, attributes: &[AttributeInfo]| {
            let formulas = details.attributes.iter().map(|info| &info.formula);
            details.version == version && formulas.eq(attributes.iter().map(|info| &info.formula))
        };
        let now: Vec<_> = stage.inputs().versions().zip(stage.attributes()).collect();
        if all.len() == now.len() && all.iter().zip(now).all(|(details, now)| is_of(details, now.0, now.1)) {
            return false;
        }
        let mut old = std::mem::take(all);
        let layers = stage.loaded().scene.layers.iter().zip(stage.attributes());
        for (version, (layer, attributes)) in stage.inputs().versions().zip(layers) {
            all.push(match old.iter().position(|details| is_of(details, version, attributes)) {
                Some(place) => old.swap_remove(place),
                None => {
                    let mut details = Self::new(layer, attributes, version);
                    details.nameable = stage.nameable().swap_remove(all.len());
                    details.layout = details.layout.scaled(stage.inputs().stretch_of(all.len()).recip());
                    if let Some(report) = stage.inputs().report_of(all.len()) {
                        details.tallies.iter_mut().for_each(|tally| tally.take_meanings(report));
                    }
                    details
                }
            });
        }
        true
    }

    /// All that `look` can name: the layer's own attributes, the coordinates, and what it derives.
    pub fn nameable_under(&self, look: &Look) -> Vec<AttributeInfo> {
        let mut all = self.nameable.clone();
        for formula in &look.derived {
            let derived = formula.resolve(&all);
            all.extend(derived.map(|(_, info)| info));
        }
        all
    }

    /// The tally of the attribute that a look calls `name`.
    pub fn tally(&self, name: &str) -> Option<&Tally> {
        find_name(self.attributes.iter().map(|info| &info.name), name).map(|place| &self.tallies[place])
    }
}
