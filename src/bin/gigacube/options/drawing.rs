//! How the scene is drawn. Only frozen culling changes what a pixel shows.

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use gigacube::lab::{LoadedScene, Technique};
use gigacube::render::CullMode;
use gigacube::{Camera, Frame};

use super::values::Viewpoint;
#[cfg(feature = "viewer")]
use super::{CommandLine, value_name};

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
    /// Draw only the boxes that occlusion culling keeps for another camera, each of whose points is X,Y,Z
    #[arg(long, value_name = "EYE:TARGET", allow_hyphen_values = true, conflicts_with = "cull")]
    pub freeze_culling: Option<Viewpoint>,
}

fn techniques() -> impl TypedValueParser<Value = Technique> {
    PossibleValuesParser::new(Technique::all().map(Technique::name)).try_map(|name| name.parse())
}

impl DrawingOptions {
    pub fn apply(&self, loaded: &mut LoadedScene) -> Result<()> {
        loaded.renderer.settings_mut().cull = self.cull.into();
        loaded.select(self.technique).with_context(|| format!("cannot draw with --technique {}", self.technique))
    }

    /// Freezes or thaws culling. Freezing draws `frame` from the other camera, and waits for that.
    pub fn freeze(&self, loaded: &mut LoadedScene, frame: &Frame) -> Result<()> {
        let renderer = &mut loaded.renderer;
        renderer.settings_mut().freeze_culling = false;
        if let Some(Viewpoint { eye, target }) = self.freeze_culling {
            renderer.forget_history();
            renderer
                .render_converged(&Frame::new(Camera { eye, target, ..frame.camera }, frame.size).at(frame.time))?;
            renderer.settings_mut().freeze_culling = true;
        }
        Ok(())
    }

    #[cfg(feature = "viewer")]
    pub fn write(&self, line: &mut CommandLine) {
        line.values("technique", Some(self.technique).filter(|&technique| technique != Technique::default()));
        line.values("cull", Some(self.cull).filter(|&cull| cull != Cull::default()).map(value_name));
        line.values("freeze-culling", self.freeze_culling);
    }
}
