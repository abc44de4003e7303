//! `gigacube export`: what passes the filters, as a file for another program.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use gigacube::export::{self, Format};

use crate::console;
use crate::failure::WrongCall;
use crate::options::SelectionOptions;
use crate::output::{self, Outputs};
use crate::text::quoted;

#[derive(Args, Debug)]
pub struct Export {
    /// The file to write: .csv, .parquet, .npy, .ply, .vtu for ParaView, or .glb for Blender
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    selection: SelectionOptions,
}

impl Export {
    pub fn run(self) -> Result<()> {
        let format = Format::of(&self.output).map_err(|error| WrongCall(error.to_string()))?;
        let session = self.selection.session()?;
        let inputs = session.inputs.iter().flat_map(|input| input.source.paths());
        output::check([&self.output], inputs.map(PathBuf::as_path))?;
        let layers = self.selection.layers(&session)?;
        let [layer] = &layers[..] else {
            let names: Vec<&str> = layers.iter().map(|layer| layer.name.as_str()).collect();
            bail!("a file takes one layer, and there are several: {names:?}\n  help: choose one with --only");
        };
        let mut count = 0;
        let mut outputs = Outputs::default();
        outputs.add(&self.output, |file| Ok(export::write_to(layer, format, file).map(|written| count = written)?))?;
        outputs.commit()?;
        let kind = layer.content.kind();
        console::say(format_args!("wrote {count} of {} {kind} to {}", layer.content.count(), quoted(&self.output)));
        Ok(())
    }
}
