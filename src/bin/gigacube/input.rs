//! Reading the inputs on the command line, with progress and a report on standard error.

use std::time::Duration;

use anyhow::Result;
use clap::builder::{OsStringValueParser, TypedValueParser};
use gigacube::Gpu;
use gigacube::import::{Plain, ProgressCallback};
use gigacube::scene::{Kind, Layer, Volume};
use gigacube::session::{Contents, Input, Session, Source, Stage};
use indicatif::{ProgressBar, ProgressFinish};

use crate::console;

/// Parses a path or `demo:NAME[:COUNT]`.
pub fn parser() -> impl TypedValueParser<Value = Source> {
    OsStringValueParser::new().try_map(Source::parse)
}

/// Reads a file or generates a built-in scene. Progress shows if standard error is a terminal.
pub fn read(input: &Input, gpu: Option<&Gpu>) -> Result<Contents> {
    if input.source.path().is_none() {
        let spinner = ProgressBar::new_spinner().with_message("generating").with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(100));
        return Ok(input.read(gpu, None)?);
    }
    let show = console::progress("reading")?;
    Ok(input.read(gpu, Some(ProgressCallback::new(move |bytes| show(bytes.done as f64 / bytes.total as f64))))?)
}

/// Has `stage` show `session`, and says how each file was read.
pub fn show(stage: &mut Stage, session: &mut Session) -> Result<()> {
    stage.show_with(session, |input, gpu| read_aloud(input, Some(gpu)))?;
    let layers = &stage.loaded().scene.layers;
    let is_volume = |layer: &Layer| Volume { cloud: None, ..layer.look.volume.clone() } != Volume::default();
    if layers.iter().any(is_volume) && layers.iter().all(|layer| layer.content.kind() != Kind::Voxels) {
        console::say(
            "warning: --volume, --channels and --gradient change only voxels\n  help: give --as voxels, or --voxel-size",
        );
    }
    Ok(())
}

/// Reads an input, and says how.
pub fn read_aloud(input: &Input, gpu: Option<&Gpu>) -> Result<Contents> {
    let contents = read(input, gpu)?;
    if let Some(report) = &contents.report {
        console::say(format_args!("{}: {report}", Plain(&input.source.to_string())));
    }
    Ok(contents)
}
