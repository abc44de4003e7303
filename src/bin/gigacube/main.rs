//! The `gigacube` program. Results go to standard output, and progress and messages to standard error.

mod bench;
mod capture;
mod console;
mod devices;
mod export;
mod failure;
mod flags;
mod info;
mod input;
mod interrupt;
mod manual;
mod options;
mod output;
mod render;
mod shell;
mod stats;
mod text;
mod validate;
#[cfg(feature = "viewer")]
mod view;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: gigacube::memory::HugePages = gigacube::memory::HugePages;

/// Draws up to billions of boxes and voxels, exactly.
///
/// An INPUT is a file, a session or a built-in scene, written demo:NAME or demo:NAME:COUNT. With no command, the inputs open in
/// the viewer.
#[derive(Debug, Parser)]
#[command(name = "gigacube", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[cfg(feature = "viewer")]
    #[command(flatten)]
    view: Box<view::View>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Open the viewer
    #[cfg(feature = "viewer")]
    View(Box<view::View>),
    /// Write a picture, with no window or display
    Render(Box<render::Render>),
    /// Say how an input is read. Needs no GPU
    Info(Box<info::Info>),
    /// Sum what passes the filters: count, volume, mass and grades. Needs no GPU
    Stats(Box<stats::Stats>),
    /// Write what passes the filters to a table, or for ParaView or Blender. Needs no GPU
    Export(Box<export::Export>),
    /// Time techniques side by side
    Bench(Box<bench::Bench>),
    /// Check this driver against the reference
    Validate(validate::Validate),
    /// List the GPUs, with the reason for any that cannot be used
    Devices(devices::Devices),
    /// Print a script that completes commands and options in a shell
    #[command(hide = true)]
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    #[command(hide = true)]
    Man,
}

/// Exits with 0 for success, 1 for a failure and 2 for a wrong call.
fn main() -> ExitCode {
    let status = match Cli::try_parse().map(run) {
        Ok(Ok(())) => 0,
        Ok(Err(error)) => {
            let (message, status) = failure::explain(&error);
            console::say(format_args!("error: {message}"));
            status
        }
        Err(usage) => {
            // Whoever asked for help may have stopped reading it.
            let _ = usage.print();
            usage.exit_code() as u8
        }
    };
    if status != 0 {
        console::linger();
    }
    status.into()
}

fn run(cli: Cli) -> Result<()> {
    #[cfg(feature = "viewer")]
    let command = cli.command.unwrap_or(Command::View(cli.view));
    #[cfg(not(feature = "viewer"))]
    let command =
        cli.command.ok_or(failure::WrongCall("this build has no viewer: name a command from --help".into()))?;
    let capture = match &command {
        #[cfg(feature = "viewer")]
        Command::View(view) => &view.stage.capture,
        Command::Render(render) => &render.stage.capture,
        _ => &None,
    };
    if capture.is_some() {
        // SAFETY: no thread has been started yet.
        unsafe { capture::load_renderdoc() };
    }
    interrupt::listen().context("cannot listen for Ctrl-C")?;
    match command {
        #[cfg(feature = "viewer")]
        Command::View(command) => command.run(),
        Command::Render(command) => command.run(),
        Command::Info(command) => command.run(),
        Command::Stats(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Validate(command) => command.run(),
        Command::Devices(command) => command.run(),
        Command::Completions { shell } => manual::completions(Cli::command(), shell),
        Command::Man => manual::man(Cli::command()),
    }
}
