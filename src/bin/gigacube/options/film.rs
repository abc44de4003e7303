//! Many pictures from one loading.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use gigacube::glam::DVec3;
use gigacube::session::{CameraList, Cue, Movie, Session, Stage};

use crate::text::quoted;

/// The most pictures of a turntable or a sweep.
const MAX_PICTURES: i64 = 100_000;

#[derive(Args, Debug)]
#[command(next_help_heading = "Many pictures")]
pub struct FilmOptions {
    /// Take N pictures once around the vertical
    #[arg(long, value_name = "N", group = "film", value_parser = clap::value_parser!(u32).range(1..=MAX_PICTURES))]
    turntable: Option<u32>,
    /// Take N pictures of slabs across x, y or z, or else of the --section as it steps through the scene
    #[arg(long, value_name = "[AXIS:]N", group = "film", value_parser = sweep)]
    sweep: Option<Sweep>,
    /// Take a picture with each camera of a list: an eye and a target, or intrinsics and a pose
    #[arg(long, value_name = "FILE.json", group = "film")]
    pub cameras: Option<PathBuf>,
    /// The pictures a second of a GIF or an MP4
    #[arg(long, value_name = "N", default_value_t = Movie::DEFAULT_RATE)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Movie::MAX_RATE)))]
    pub fps: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    normal: Option<DVec3>,
    count: u32,
}

fn sweep(text: &str) -> Result<Sweep, String> {
    let wrong = || format!("write up to {MAX_PICTURES} pictures and perhaps an axis, as in 40 or z:40");
    let (axis, count) = text.split_once(':').unwrap_or(("", text));
    let normal = match axis.trim() {
        "" => None,
        "x" | "X" => Some(DVec3::X),
        "y" | "Y" => Some(DVec3::Y),
        "z" | "Z" => Some(DVec3::Z),
        _ => return Err(wrong()),
    };
    let count = count.trim().parse().ok().filter(|&count: &u32| (1..=MAX_PICTURES).contains(&i64::from(count)));
    Ok(Sweep { normal, count: count.ok_or_else(wrong)? })
}

/// Which pictures to take.
pub enum Film {
    One,
    Turntable(u32),
    Sweep(Sweep),
    Cameras(PathBuf, CameraList),
}

impl FilmOptions {
    pub fn film(&self) -> Result<Film> {
        if let Some(path) = &self.cameras {
            let read = || anyhow::Ok(CameraList::from_json(&fs::read(path)?)?);
            return Ok(Film::Cameras(path.clone(), read().with_context(|| format!("cannot read {}", quoted(path)))?));
        }
        Ok(self.turntable.map(Film::Turntable).or(self.sweep.map(Film::Sweep)).unwrap_or(Film::One))
    }
}

impl Film {
    /// How many pictures there are, if they are numbered.
    pub fn count(&self) -> Option<usize> {
        match self {
            Self::One => None,
            Self::Turntable(count) | Self::Sweep(Sweep { count, .. }) => Some(*count as usize),
            Self::Cameras(_, list) => Some(list.count()),
        }
    }

    /// `stage` must show `session`.
    pub fn cues(&self, stage: &mut Stage, session: &Session) -> Result<Vec<Cue>> {
        let frames = match self {
            Self::One => vec![stage.frame(session)?],
            Self::Turntable(count) => stage.turntable(session, *count)?,
            Self::Sweep(Sweep { normal, count }) => return Ok(stage.sweep(session, *normal, *count)?),
            Self::Cameras(path, list) => stage.frames(session, list).with_context(|| format!("in {}", quoted(path)))?,
        };
        Ok(frames.into_iter().map(Cue::from).collect())
    }
}
