//! Which items are shown, and in what colours.

use anyhow::{Result, bail};
use clap::Args;
use gigacube::scene::{AttributeInfo, Colormap, Filter, SceneError};
use gigacube::{Layer, Look};

use super::values::{Corners, Range};
use super::{CommandLine, LayerOption};

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Look")]
pub struct LookOptions {
    /// Colour by an attribute
    #[arg(long, value_name = "NAME")]
    pub color_by: Option<String>,
    /// Colour by no attribute, also where the input would choose one
    #[arg(long, conflicts_with = "color_by")]
    pub own_colors: bool,
    /// One of viridis, plasma, inferno, magma, cividis, turbo, coolwarm and gray
    #[arg(long, value_name = "NAME")]
    pub colormap: Option<Colormap>,
    /// The values at the ends of the colour map [default: the range without outliers]
    #[arg(long, value_name = "LO..HI", allow_hyphen_values = true)]
    pub range: Option<Range>,
    /// Keep what matches: grade=2..5, grade=2.., rock=ore,waste or rock!=air. Repeated filters must all hold
    #[arg(long = "filter", value_name = "FILTER")]
    pub filters: Vec<Filter>,
    /// Keep what has its centre inside this box
    #[arg(long, value_name = "X0,Y0,Z0,X1,Y1,Z1", allow_hyphen_values = true)]
    pub clip: Option<Corners>,
    /// Change only layer N, counted from 0: N:hide, N:own-colors, N:color-by=NAME, N:colormap=NAME, N:range=LO..HI or
    /// N:filter=FILTER. May be repeated
    #[arg(long = "layer", value_name = "N:OPTION")]
    pub layers: Vec<LayerOption>,
}

impl LookOptions {
    /// Changes each layer's look. An option that names an attribute applies to the layers that have it.
    pub fn apply(&self, layers: &mut [Layer]) -> Result<()> {
        let names = self.color_by.iter().chain(self.filters.iter().map(|filter| &filter.attribute));
        // A summary reads every value, so it is made only when an option names an attribute.
        let is_needed = names.clone().next().is_some();
        let summarize = |layer: &Layer| if is_needed { layer.content.attributes() } else { Vec::new() };
        let attributes: Vec<Vec<AttributeInfo>> = layers.iter().map(summarize).collect();
        if let Some(name) = names.clone().find(|name| !attributes.iter().any(|attributes| has(attributes, name))) {
            let known = attributes.into_iter().flatten().map(|info| info.name).collect();
            bail!(SceneError::UnknownAttribute { name: name.clone(), known });
        }
        for (layer, attributes) in layers.iter_mut().zip(&attributes) {
            self.change(&mut layer.look, attributes);
        }
        if (self.colormap.is_some() || self.range.is_some()) && layers.iter().all(|layer| layer.look.color.is_none()) {
            bail!("--colormap and --range need an attribute to colour by\n  help: name one with --color-by");
        }
        self.layers.iter().try_for_each(|option| option.apply(layers))
    }

    fn change(&self, look: &mut Look, attributes: &[AttributeInfo]) {
        look.color.take_if(|_| self.own_colors);
        if let Some(name) = self.color_by.as_ref().filter(|name| has(attributes, name)) {
            look.color = Look::color_by(name).color;
        }
        if let Some(color) = &mut look.color {
            color.colormap = self.colormap.or(color.colormap);
            color.range = self.range.map(|range| range.0).or(color.range);
        }
        look.filters.extend(self.filters.iter().filter(|filter| has(attributes, &filter.attribute)).cloned());
        look.clip = self.clip.map(|clip| clip.0).or(look.clip);
    }

    pub fn write(&self, line: &mut CommandLine) {
        line.values("color-by", &self.color_by).values("colormap", self.colormap).values("range", self.range);
        line.values("filter", &self.filters).flag("own-colors", self.own_colors);
        line.values("layer", &self.layers).values("clip", self.clip);
    }
}

fn has(attributes: &[AttributeInfo], name: &str) -> bool {
    Look::color_by(name).resolve(attributes).is_ok()
}
