//! `gigacube view`: a window.

use std::error::Error;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use gigacube::import::{Plain, ReadOptions};
use gigacube::lab::Comparisons;
use gigacube::session::{Recent, Session, Source};
use gigacube::viewer::{Event, Host, Viewer};

use crate::options::{DeviceOptions, ReadingOptions, SessionOptions, StageOptions, check_validation};
use crate::output::{self, Outputs};
use crate::shell::CommandLine;
use crate::text::quoted;
use crate::{capture, console, failure, input};

#[derive(Args, Debug)]
pub struct View {
    /// Files, a session, or demo:NAME[:COUNT]
    #[arg(value_name = "INPUT", default_value = "demo:showcase", value_parser = input::parser())]
    sources: Vec<Source>,
    /// Go on where the last window was closed
    #[arg(long, conflicts_with = "sources")]
    restore: bool,
    /// Close the window after drawing the scene this many times
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    #[command(flatten)]
    pub stage: StageOptions,
}

impl View {
    pub fn run(mut self) -> Result<()> {
        let recent = Recent::of_user();
        if self.restore {
            let last =
                recent.iter().flat_map(Recent::sessions).next().context("no window has left a session to restore")?;
            self.sources = vec![Source::File(last.0)];
        }
        // What can be told at once needs no window to flash up for it.
        let session = self.stage.session.session(&self.sources)?;
        let paths = || self.sources.iter().filter_map(Source::path);
        let inputs = session.inputs.iter().flat_map(|input| input.source.paths());
        output::check(self.stage.outputs(), inputs.map(PathBuf::as_path))?;
        for path in paths() {
            path.metadata().with_context(|| format!("cannot open {}", quoted(path)))?;
        }
        let save_session = self.stage.save_session.as_ref().map(std::path::absolute).transpose()?;
        // Windows starts a program that files are dropped on in a folder of its own, where no picture could be saved.
        if console::is_own() && self.stage.capture.is_none() && paths().all(Path::is_absolute) {
            let _ = paths().next().and_then(Path::parent).map(std::env::set_current_dir);
        }
        let captures = self.stage.capture.as_ref().map(|_| capture::folder()).transpose()?;

        let camera = &self.stage.session.scene.camera;
        let is_paused = camera.time.is_some() || session.time != 0.0;
        let mut viewer = Viewer::new(session);
        viewer.options.recent = recent;
        viewer.options.session_file = paths().find(|path| Session::is_file_name(path)).map(Into::into);
        viewer.options.save_session = save_session;
        viewer.options.fits_screen = camera.size.is_none();
        viewer.options.gpu = self.stage.device.gpu_options();
        viewer.options.frames = self.frames;
        viewer.options.paused = is_paused;
        viewer.options.capture_folder = captures.as_ref().map(|folder| folder.path().into());
        viewer.options.techniques = Some(&Comparisons);
        let mut program = Program { view: &self, validation: Vec::new() };
        let ran = viewer.run_with(&mut program);
        let validated = check_validation(program.validation);
        ran?;
        validated
    }
}

/// The program, as the window's host.
struct Program<'a> {
    view: &'a View,
    validation: Vec<String>,
}

impl Host for Program<'_> {
    fn hear(&mut self, event: Event) {
        let result = match event {
            Event::Picked(item) => item.to_string(),
            Event::Saved(path) => Plain(&path.display().to_string()).to_string(),
            Event::Copied(command) => command,
            Event::Read(source, report) => {
                return console::say(format_args!("{}: {report}", Plain(&source.to_string())));
            }
            Event::Warned(warning) => return console::say(format_args!("warning: {}", Plain(&warning))),
            Event::Failed(error) => return console::say(format_args!("error: {}", failure::explain(&error.into()).0)),
            Event::Validation(message) => return self.validation.push(message),
            _ => return,
        };
        console::print(result).unwrap_or_else(|error| console::say(format_args!("error: {error:#}")));
    }

    fn reading(&self) -> ReadOptions {
        ReadingOptions::default().read_options()
    }

    fn has_commands(&self) -> bool {
        true
    }

    /// The `gigacube render` line that gives the window's picture, from any folder.
    fn command(&self, session: &Session, output: &Path) -> Result<String, Box<dyn Error + Send + Sync>> {
        let mut line = CommandLine::new("render");
        for input in &session.inputs {
            if input.source.paths().is_empty() {
                line.input(&input.source);
            }
            for path in input.source.paths() {
                let path = std::path::absolute(path)?;
                line.input(path.to_str().ok_or(format!("{} is not UTF-8, so it cannot be copied", quoted(&path)))?);
            }
        }
        SessionOptions::write(session, &mut line);
        DeviceOptions { validation: false, ..self.view.stage.device.clone() }.write(&mut line);
        Ok(line.values("output", [output.display()]).to_string())
    }

    fn keep_capture(&mut self, written: PathBuf) -> Result<PathBuf, Box<dyn Error + Send + Sync>> {
        let Some(path) = &self.view.stage.capture else { return Ok(written) };
        let mut outputs = Outputs::default();
        outputs.add_copy(path, &written).and_then(|()| outputs.commit()).map_err(|error| format!("{error:#}"))?;
        Ok(path.clone())
    }
}
