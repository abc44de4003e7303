//! The options of commands that work on what passes the filters, with no GPU.

use anyhow::Result;
use clap::Args;
use gigacube::Layer;
use gigacube::session::{Session, Source, caveats_of_sums, choose_layers};

use super::inputs::InputOptions;
use super::look::LookOptions;
use crate::{console, input};

#[derive(Args, Clone, Debug)]
pub struct SelectionOptions {
    /// A file, a saved session, or demo:NAME[:COUNT]
    #[arg(value_name = "INPUT", required = true, value_parser = input::parser())]
    sources: Vec<Source>,
    /// Of several layers, take only the one with this name or number
    #[arg(long, value_name = "LAYER")]
    only: Option<String>,
    #[command(flatten)]
    inputs: InputOptions,
    #[command(flatten)]
    look: LookOptions,
}

impl SelectionOptions {
    pub fn session(&self) -> Result<Session> {
        let mut session = self.inputs.session(&self.sources)?;
        session.changes.extend_from_slice(&self.look.0);
        Ok(session)
    }

    /// Reads the layer that was asked for, or else those that are visible boxes or voxels. There is at least one.
    pub fn layers(&self, session: &Session) -> Result<Vec<Layer>> {
        let read = session.read_layers_with(|input| input::read_aloud(input, None))?;
        let (layers, reports): (Vec<_>, Vec<_>) = choose_layers(read, self.only.as_deref())?.into_iter().unzip();
        let are_points = reports.iter().flatten().any(|report| report.are_points);
        caveats_of_sums(&layers, are_points).iter().for_each(|caveat| console::say(format_args!("warning: {caveat}")));
        Ok(layers)
    }
}
