//! How the scene is drawn. No choice here changes what a pixel shows.

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use gigacube::lab::{LoadedScene, Technique};
use gigacube::render::CullMode;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Cull {
    None,
    Frustum,
    #[default]
    Occlusion,
}

impl From<Cull> for CullMode {
    fn from(cull: Cull) -> Self {
        match cull {
            Cull::None => Self::None,
            Cull::Frustum => Self::Frustum,
            Cull::Occlusion => Self::Occlusion,
        }
    }
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Drawing")]
pub struct DrawingOptions {
    /// The way to draw
    #[arg(long, value_name = "NAME", default_value_t, ignore_case = true, value_parser = techniques())]
    pub technique: Technique,
    /// What to leave out before drawing
    #[arg(long, value_enum, default_value_t)]
    pub cull: Cull,
}

fn techniques() -> impl TypedValueParser<Value = Technique> {
    PossibleValuesParser::new(Technique::all().map(Technique::name)).try_map(|name| name.parse())
}

impl DrawingOptions {
    pub fn apply(&self, loaded: &mut LoadedScene) -> Result<()> {
        loaded.renderer.settings_mut().cull = self.cull.into();
        loaded.select(self.technique).with_context(|| format!("cannot draw with --technique {}", self.technique))
    }
}
