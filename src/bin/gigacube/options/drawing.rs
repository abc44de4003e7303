//! How the scene is drawn. Only frozen culling changes what a pixel shows.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gigacube::lab::Technique;
use gigacube::render::CullMode;
use gigacube::session::Drawing;

use super::values::{self, EyeAndTarget};
use crate::shell::CommandLine;

#[derive(Args, Clone, Debug)]
pub struct CullOption {
    /// What to leave out before drawing
    #[arg(long, default_value = "occlusion", value_parser = values::choice(CullMode::ALL))]
    pub cull: CullMode,
}

impl CullOption {
    pub fn write(cull: CullMode, line: &mut CommandLine) {
        line.values("cull", (cull != CullMode::default()).then(|| values::name_of(cull)));
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Drawing")]
pub struct DrawingOptions {
    /// The way to draw
    #[arg(long, value_name = "NAME", default_value_t, ignore_case = true, value_parser = techniques())]
    technique: Technique,
    #[command(flatten)]
    cull: CullOption,
    /// Draw only the boxes that occlusion culling keeps for another camera, each of whose points is X,Y,Z
    #[arg(long, value_name = "EYE:TARGET", allow_hyphen_values = true, conflicts_with = "cull")]
    freeze_culling: Option<EyeAndTarget>,
}

fn techniques() -> impl TypedValueParser<Value = Technique> {
    PossibleValuesParser::new(Technique::all().map(Technique::name)).try_map(|name| name.parse())
}

impl DrawingOptions {
    pub fn set(&self, drawing: &mut Drawing) {
        if self.technique != Technique::default() {
            drawing.technique = Some(self.technique.to_string());
        }
        if self.cull.cull != CullMode::default() {
            drawing.cull = self.cull.cull;
        }
        drawing.frozen_at = self.freeze_culling.map(|points| points.0).or(drawing.frozen_at);
    }

    #[cfg(feature = "viewer")]
    pub fn write(drawing: &Drawing, line: &mut CommandLine) {
        line.values("technique", &drawing.technique);
        CullOption::write(drawing.cull, line);
        line.values("freeze-culling", drawing.frozen_at.map(EyeAndTarget));
    }
}
