//! The options of commands that work on what passes the filters, with no GPU.

use anyhow::Result;
use clap::Args;
use gigacube::Layer;
use gigacube::session::{Input, Session, Source, caveats_of_sums, choose_layers};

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
        let mut are_points = false;
        let read = |input: &Input| {
            let contents = input::read_aloud(input, None)?;
            are_points |= contents.report.as_ref().is_some_and(|report| report.are_points);
            anyhow::Ok(contents)
        };
        let layers = choose_layers(session.read_layers_with(read)?, self.only.as_deref())?;
        caveats_of_sums(&layers, are_points).iter().for_each(|caveat| console::say(format_args!("warning: {caveat}")));
        Ok(layers)
    }
}
