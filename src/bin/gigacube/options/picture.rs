//! How the picture looks.

use anyhow::{Context, Result};
use clap::Args;
use gigacube::Color;
use gigacube::lab::LoadedScene;
use gigacube::render::{Settings, Shading};
use gigacube::scene::ItemId;

#[cfg(feature = "viewer")]
use super::CommandLine;
use super::layer::no_such_layer;
use super::values::Item;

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
    /// Tint and outline an item, numbered as by --ids. LAYER is 0 unless given
    #[arg(long, value_name = "[LAYER:]ITEM")]
    pub highlight: Option<Item>,
}

impl PictureOptions {
    pub fn apply(&self, loaded: &mut LoadedScene) -> Result<()> {
        let in_renderer = |Item(id)| {
            let layer = loaded.ids.get(id.layer).with_context(|| no_such_layer(id.layer, &loaded.scene.layers))?;
            anyhow::Ok(ItemId { layer: layer.index(), ..id })
        };
        let highlight = self.highlight.map(in_renderer).transpose()?;
        let settings = loaded.renderer.settings_mut();
        settings.highlight = highlight;
        settings.background = self.background.unwrap_or(Settings::BACKGROUND);
        settings.samples = self.samples.unwrap_or(settings.samples);
        (settings.edges, settings.ambient_occlusion) = (!self.no_edges, !self.no_ambient_occlusion);
        settings.shading = if self.flat { Shading::Flat } else { Shading::Full };
        Ok(())
    }

    /// `picture` with the legend of `loaded`, unless the options leave it out.
    #[cfg(feature = "legend")]
    pub fn add_legend(&self, mut picture: gigacube::Picture, loaded: &LoadedScene) -> Result<gigacube::Picture> {
        if self.has_legend() {
            picture.draw_legend(&loaded.legend()?, loaded.renderer.settings().background);
        }
        Ok(picture)
    }

    #[cfg(feature = "legend")]
    pub fn has_legend(&self) -> bool {
        !(self.no_legend || self.flat)
    }

    #[cfg(feature = "viewer")]
    pub fn write(&self, line: &mut CommandLine) {
        line.values("background", self.background).values("samples", self.samples).values("highlight", self.highlight);
        line.flag("no-edges", self.no_edges).flag("no-ambient-occlusion", self.no_ambient_occlusion);
        line.flag("no-legend", self.no_legend).flag("flat", self.flat);
    }
}
