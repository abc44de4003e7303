//! Reading options, for all inputs and for one.

use anyhow::{Result, bail};
use clap::{Args, Parser};
use gigacube::import::Plain;
use gigacube::session::{Input, Session, Source};

use super::reading::ReadingOptions;
use crate::console;
use crate::failure::WrongCall;
use crate::shell::CommandLine;

#[derive(Args, Clone, Debug)]
pub struct InputOptions {
    #[command(flatten)]
    all: ReadingOptions,
    /// Read only input N, counted from 0, with one of these options, as in 1:box-size=12, or from 1:path=FILE. May be repeated
    #[arg(long = "input", value_name = "N:OPTION", value_parser = numbered, help_heading = "Reading")]
    own: Vec<(usize, String)>,
}

/// The options of one input.
#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true, disable_help_flag = true)]
struct OneInput {
    #[command(flatten)]
    reading: ReadingOptions,
}

fn numbered(text: &str) -> Result<(usize, String), &'static str> {
    let parts = text.split_once(':').and_then(|(number, option)| Some((number.trim().parse().ok()?, option.into())));
    parts.ok_or("write an input's number and a reading option, as in 1:box-size=12")
}

impl InputOptions {
    /// The session among `sources` with the others added to its inputs, or else a new one that has them all.
    pub fn session(&self, sources: &[Source]) -> Result<Session> {
        let is_session = |source: &&Source| source.path().is_some_and(Session::is_file_name);
        let mut session = match sources.iter().filter(is_session).filter_map(Source::path).collect::<Vec<_>>()[..] {
            [] => Session::default(),
            [path] => Session::load(path)?,
            _ => bail!(WrongCall("only one of the inputs can be a session".into())),
        };
        let others: Vec<Source> = sources.iter().filter(|source| !is_session(source)).cloned().collect();
        session.inputs.extend(Source::gather(others).into_iter().map(Input::new));

        let is_file = |number: usize| session.inputs.get(number).is_some_and(|input| !input.source.paths().is_empty());
        if self.all != ReadingOptions::default() && !(0..session.inputs.len()).any(is_file) {
            bail!(WrongCall("reading options apply to files, and a built-in scene is not read".into()));
        }
        if let Some((number, option)) = self.own.iter().find(|own| !is_file(own.0)) {
            bail!(WrongCall(format!("--input {number}:{option} is for no file: inputs are counted from 0")));
        }
        for (number, input) in session.inputs.iter_mut().enumerate() {
            self.set(number, input)?;
            if input.is_missing {
                let name = input.source.to_string();
                let help = format!("help: point to it with --input {number}:path=FILE");
                console::say(format_args!("warning: {} has gone, and is left out\n  {help}", Plain(&name)));
            }
        }
        Ok(session)
    }

    pub fn inputs(&self, sources: &[Source]) -> Result<Vec<Input>> {
        Ok(self.session(sources)?.inputs)
    }

    /// Gives an input, over the options that it has, those for all inputs and then its own.
    fn set(&self, number: usize, input: &mut Input) -> Result<(), WrongCall> {
        let mut all = CommandLine::default();
        ReadingOptions::write(&self.all.clone().read_options(), &mut all);
        let mut given: Vec<String> = all.settings().collect();
        for (_, option) in self.own.iter().filter(|own| own.0 == number) {
            match option.strip_prefix("path=") {
                Some(path) => input.relocate(path.as_ref()),
                None => given.push(option.clone()),
            }
        }
        input.reading.spelling = crate::flags::SPELLING;
        if !given.is_empty() {
            let mut had = CommandLine::default();
            ReadingOptions::write(&input.reading, &mut had);
            input.reading = Self::parse(number, had.settings().chain(given))?.read_options();
        }
        Ok(())
    }

    fn parse(number: usize, settings: impl Iterator<Item = String>) -> Result<ReadingOptions, WrongCall> {
        let parsed = OneInput::try_parse_from(settings.map(|setting| format!("--{setting}")));
        parsed.map(|parsed| parsed.reading).map_err(|error| {
            let text = error.to_string();
            let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
            WrongCall(format!("in --input {number}: {cause}"))
        })
    }

    pub fn write(inputs: &[Input], line: &mut CommandLine) {
        let files: Vec<_> = inputs.iter().enumerate().filter(|(_, input)| input.source.path().is_some()).collect();
        match &files[..] {
            [(_, first), others @ ..] if others.iter().all(|(_, other)| other.reading == first.reading) => {
                ReadingOptions::write(&first.reading, line);
            }
            _ => {
                for (number, input) in files {
                    let mut own = CommandLine::default();
                    ReadingOptions::write(&input.reading, &mut own);
                    line.values("input", own.settings().map(|setting| format!("{number}:{setting}")));
                }
            }
        }
    }
}
