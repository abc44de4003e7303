//! `gigacube bench`: techniques timed side by side.

mod chart;
mod report;

use std::path::PathBuf;
use std::slice;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use clap::builder::PossibleValuesParser;
use gigacube::lab::{self, Candidate, Technique};
use gigacube::render::Shading;
use gigacube::session::{Scene, Session, Source, Stage};
use gigacube::{Gpu, Renderer};

use crate::failure::WrongCall;
use crate::options::{CullOption, DeviceOptions, SceneOptions};
use crate::output::{self, Outputs};
use crate::shell::CommandLine;
use crate::{console, input};
use report::{Report, Row};

const ALL: &str = "all";

#[derive(Args, Debug)]
pub struct Bench {
    /// A file, or demo:NAME[:COUNT]
    #[arg(value_parser = input::parser())]
    input: Source,
    /// The techniques to time, or all that suit the input
    #[arg(long = "technique", value_name = "A,B|all", value_delimiter = ',', default_value = "auto")]
    #[arg(value_parser = PossibleValuesParser::new(Technique::all().map(Technique::name).chain([ALL])))]
    techniques: Vec<String>,
    /// How many frames of each to time [default: about three seconds' worth, from 4 to 120]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    #[command(flatten)]
    cull: CullOption,
    /// Also time each technique with the full look: sun and sky, ambient occlusion and edges, at one sample a pixel
    #[arg(long)]
    full_look: bool,
    /// Give the full look shadows
    #[arg(long, requires = "full_look")]
    shadows: bool,
    /// Print JSON, which also has the time of each pass
    #[arg(long)]
    json: bool,
    /// Also draw the times as a bar chart
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
    /// Time each technique under each value of a tunable. Several give every combination
    #[arg(long, value_name = "NAME=VALUE,...", hide = true, value_parser = tunable)]
    tune: Vec<(String, Vec<u32>)>,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    device: DeviceOptions,
}

fn tunable(text: &str) -> Result<(String, Vec<u32>)> {
    let (name, values) = text.split_once('=').unwrap_or((text, ""));
    Ok((name.replace('-', "_"), values.split(',').map(gigacube::session::parse_count).collect::<Result<_, _>>()?))
}

impl Bench {
    pub fn run(self) -> Result<()> {
        output::check(&self.chart, self.input.path())?;
        let mut session = self.scene.session(slice::from_ref(&self.input))?;
        session.drawing.cull = self.cull.cull;
        session.picture.shadows = Some(self.shadows);
        let report = self.device.with_gpu(|gpu| self.measure(session.clone(), gpu))?;
        let mut outputs = Outputs::default();
        if let Some(path) = &self.chart {
            outputs.add(path, |file| Ok(svg::write(file, &chart::draw(&report, &self.command(&session)))?))?;
        }
        if self.json { console::print_json(&report) } else { console::print(&report) }?;
        report.warn_of_wrong_pictures();
        outputs.commit()
    }

    fn measure(&self, mut session: Session, gpu: &Gpu) -> Result<Report> {
        let mut renderer = Renderer::new(gpu)?;
        // Some tunables act as a scene is loaded. They get their first value.
        for (name, values) in &self.tune {
            renderer.settings_mut().tuning.set(name, values[0]).map_err(|error| WrongCall(error.to_string()))?;
        }
        let started = Instant::now();
        let mut stage = Stage::new(renderer);
        input::show(&mut stage, &mut session)?;
        let start = stage.frame(&session)?;
        let loaded = stage.loaded_mut();
        loaded.renderer.settings_mut().shading = Shading::Faces;
        let load_s = started.elapsed().as_secs_f64();
        loaded.render(&start)?;
        loaded.renderer.wait()?;
        let first_picture_s = started.elapsed().as_secs_f64();

        let candidates = self.candidates(&loaded.scene);
        let bench = lab::Bench { start, frames: self.frames };
        let outcomes = bench.run(loaded, &candidates, console::progress("timing")?)?;
        Ok(Report {
            device: gpu.adapter().name.clone(),
            driver: gpu.adapter().driver.clone(),
            input: self.input.to_string(),
            count: loaded.scene.count(),
            size: start.size,
            load_s,
            first_picture_s,
            results: candidates.into_iter().zip(outcomes).map(Row::new).collect(),
        })
    }

    fn candidates(&self, scene: &Scene) -> Vec<Candidate> {
        let named = |name: &String| {
            let is_meant = |technique: &Technique| technique.name() == name || name == ALL && technique.suits(scene);
            Technique::all().filter(is_meant).collect::<Vec<_>>()
        };
        let looks = |technique| {
            let looks = [false].into_iter().chain(self.full_look.then_some(true));
            looks.map(move |full_look| Candidate { technique, full_look, ..Default::default() })
        };
        let untuned = self.techniques.iter().flat_map(named).flat_map(looks);
        self.tune.iter().fold(untuned.collect(), |candidates: Vec<Candidate>, (name, values)| {
            let tuned = |candidate: &Candidate, value: u32| {
                let mut candidate = candidate.clone();
                candidate.tuning.insert(name.clone(), value);
                candidate
            };
            candidates.iter().flat_map(|candidate| values.iter().map(move |&value| tuned(candidate, value))).collect()
        })
    }

    /// The command that measures the same again.
    fn command(&self, session: &Session) -> CommandLine {
        let mut line = CommandLine::new("bench");
        line.input(&self.input).values("technique", [self.techniques.join(",")]).values("frames", self.frames);
        CullOption::write(self.cull.cull, &mut line);
        line.flag("full-look", self.full_look).flag("shadows", self.shadows);
        SceneOptions::write(session, &mut line);
        self.device.write(&mut line);
        line
    }
}
