//! `gigacube info`: how an input is read.

use anyhow::{Result, bail};
use clap::Args;
use gigacube::import::Imported;
use gigacube::session::{Contents, Source};

use crate::failure::WrongCall;
use crate::options::InputOptions;
use crate::{console, input};

#[derive(Args, Debug)]
pub struct Info {
    /// A file, a folder, demo:NAME[:COUNT], or the tables of some drillholes
    #[arg(required = true, value_name = "INPUT", value_parser = input::parser())]
    sources: Vec<Source>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: InputOptions,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let inputs = self.reading.inputs(&self.sources)?;
        let Some(first) = inputs.first().filter(|_| inputs.len() == 1 || self.sources.len() == 1) else {
            let several = "several files are one only if their columns are those of collars, surveys and intervals";
            bail!(WrongCall(format!("info describes one input, and these are {}: {several}", inputs.len())));
        };
        let Contents { scene, report } = input::read(first, None)?;
        let info = match report {
            Some(report) => Imported { layers: scene.layers, report }.info(),
            None => Imported::generated(scene.layers).info(),
        };
        if self.json { console::print_json(&info) } else { console::print(info) }
    }
}
