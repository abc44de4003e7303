//! `gigacube info`: how an input is read.

use anyhow::Result;
use clap::Args;
use gigacube::import::Imported;

use crate::input::{self, Input};
use crate::options::ReadingOptions;
use crate::output;

#[derive(Args, Debug)]
pub struct Info {
    /// A file, or demo:NAME[:COUNT]
    input: Input,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: ReadingOptions,
}

impl Info {
    pub fn run(self) -> Result<()> {
        input::check(std::slice::from_ref(&self.input), &self.reading, None)?;
        let imported = match &self.input {
            Input::File(path) => input::read(path, &self.reading)?,
            Input::Demo(demo) => Imported::generated(input::generate(*demo)?.layers),
        };
        let info = imported.info();
        if self.json { output::print_json(&info) } else { output::print(info) }
    }
}
