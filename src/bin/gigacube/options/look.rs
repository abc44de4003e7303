//! Which items are shown, and how the picture looks.

use anyhow::{Result, bail};
use clap::Args;
use gigacube::render::{Settings, Shading};
use gigacube::scene::{AttributeInfo, Colormap, Filter, SceneError};
use gigacube::{Color, Layer, Look};

use super::CommandLine;
use super::values::{Corners, Range};

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Look")]
pub struct LookOptions {
    /// Colour by an attribute
    #[arg(long, value_name = "NAME")]
    pub color_by: Option<String>,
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
        Ok(())
    }

    fn change(&self, look: &mut Look, attributes: &[AttributeInfo]) {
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
        line.values("filter", &self.filters).values("clip", self.clip);
    }
}

fn has(attributes: &[AttributeInfo], name: &str) -> bool {
    Look::color_by(name).resolve(attributes).is_ok()
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Look")]
pub struct PictureOptions {
    /// The colour behind everything
    #[arg(long, value_name = "RRGGBB")]
    pub background: Option<Color>,
    /// Anti-aliasing samples for each pixel [default: 32, or 8 on a CPU driver]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4096))]
    pub samples: Option<u32>,
    /// Leave out the edges of boxes and voxels
    #[arg(long)]
    pub no_edges: bool,
    /// Leave out the shade in creases and hollows
    #[arg(long)]
    pub no_ambient_occlusion: bool,
    /// Leave out the legend
    #[arg(long)]
    pub no_legend: bool,
    /// Show each item's sRGB colour exactly: one sample, and no light, edges or legend
    #[arg(long)]
    pub flat: bool,
}

impl PictureOptions {
    pub fn apply(&self, settings: &mut Settings) {
        settings.background = self.background.unwrap_or(settings.background);
        settings.samples = self.samples.unwrap_or(settings.samples);
        (settings.edges, settings.ambient_occlusion) = (!self.no_edges, !self.no_ambient_occlusion);
        if self.flat {
            settings.shading = Shading::Flat;
        }
    }
}
