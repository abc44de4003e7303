//! `gigacube render`: a picture or many, with no window or display.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail};
use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use gigacube::gpu::Capture;
use gigacube::lab::Comparisons;
use gigacube::render::Channels;
use gigacube::session::{Cue, Movie, Names, PixelArray, Session, Shot, Source, Stage};
use gigacube::{Frame, Gpu, Renderer};
use parking_lot::Mutex;

use crate::failure::WrongCall;
use crate::options::{Film, FilmOptions, StageOptions};
use crate::output::{self, Outputs};
use crate::{capture, console, input, interrupt};

#[derive(Args, Debug)]
pub struct Render {
    /// Files, a session, or demo:NAME[:COUNT]
    #[arg(required = true, value_name = "INPUT", value_parser = input::parser())]
    sources: Vec<Source>,
    /// The picture to write. Many go to one .gif or .mp4, or to a name with a number, as in turn-%03d.png
    #[arg(short, long, value_name = "FILE.png", value_parser = PathBufValueParser::new().try_map(picture_path))]
    #[arg(required_unless_present_any = ["depth", "ids", "layers", "save_session"])]
    output: Option<PathBuf>,
    /// Write each pixel's distance along the view axis: float32, H×W, inf for the background
    #[arg(long, value_name = "FILE.npy")]
    depth: Option<PathBuf>,
    /// Write each pixel's item, as its zero-based position in its input: int64, H×W, -1 for the background
    #[arg(long, value_name = "FILE.npy")]
    ids: Option<PathBuf>,
    /// Write each pixel's layer, counted from 0: int32, H×W, -1 for the background
    #[arg(long, value_name = "FILE.npy")]
    layers: Option<PathBuf>,
    /// Keep the camera and the section under a name, in the session that is saved
    #[arg(long, value_name = "NAME", requires = "save_session")]
    save_view: Option<String>,
    #[command(flatten)]
    pub stage: StageOptions,
    #[command(flatten)]
    film: FilmOptions,
}

fn picture_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    let is_png = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("png"));
    let wrong = "the picture is a PNG, so end its name in .png, or in .gif or .mp4 for a movie";
    if is_png || Movie::is_file_name(&path) { Ok(path) } else { Err(wrong) }
}

/// The files that each picture gets.
struct Files {
    png: Option<Names>,
    depth: Option<Names>,
    ids: Option<Names>,
    layers: Option<Names>,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let film = self.film.film()?;
        let numbered = |path: &PathBuf| Names::new(path, film.count()).map_err(|error| WrongCall(error.to_string()));
        let names = |path: Option<&PathBuf>| path.map(numbered).transpose();
        let files = Files {
            png: names(self.output.as_ref().filter(|_| self.movie().is_none()))?,
            depth: names(self.depth.as_ref())?,
            ids: names(self.ids.as_ref())?,
            layers: names(self.layers.as_ref())?,
        };
        let session = self.stage.session.session(&self.sources)?;
        if session.inputs.iter().all(|input| input.is_missing) {
            bail!("no input of the session is there\n  help: point to each, as in --input 0:path=pit.csv");
        }
        let each = (0..film.count().unwrap_or(1)).flat_map(|number| files.all().map(move |names| names.of(number)));
        let paths: Vec<PathBuf> = each.chain(self.movie().into_iter().chain(self.stage.outputs()).cloned()).collect();
        // A session may be saved over the one that it came from.
        let opened = self.sources.iter().flat_map(Source::paths).filter(|_| self.stage.save_session.is_none());
        let inputs = session.inputs.iter().flat_map(|input| input.source.paths()).chain(opened);
        output::check(&paths, inputs.chain(&self.film.cameras).map(PathBuf::as_path))?;

        let (outputs, movie, session) = self.stage.device.with_gpu(|gpu| self.draw(session, &film, &files, gpu))?;
        if let Some((movie, path)) = movie.zip(self.movie()) {
            movie.finish().with_context(|| output::cannot_write(path))?;
        }
        outputs.commit()?;
        Ok(self.stage.save_session.iter().try_for_each(|path| session.save(path))?)
    }

    fn movie(&self) -> Option<&PathBuf> {
        self.output.as_ref().filter(|path| Movie::is_file_name(path))
    }

    /// Gives what is yet to be put in its place, and the session as it was shown.
    fn draw(
        &self,
        mut session: Session,
        film: &Film,
        files: &Files,
        gpu: &Gpu,
    ) -> Result<(Outputs, Option<Movie>, Session)> {
        let mut stage = Stage::new(Renderer::new(gpu)?).with_techniques(Some(&Comparisons));
        input::show(&mut stage, &mut session)?;
        self.save_view.iter().for_each(|name| session.keep_view(name));
        let cues = film.cues(&mut stage, &session)?;
        let Some(&Cue { frame: first, .. }) = cues.first() else { bail!("there is no picture to take") };
        let mut outputs = Outputs::default();
        if let Some(path) = &self.stage.capture {
            let folder = capture::folder()?;
            outputs.add_copy(path, &capture_frame(&mut stage, &first, folder.path())?)?;
        }
        let start_movie = |path: &PathBuf| {
            let mut unfinished = interrupt::unfinished();
            let movie = Movie::create(path, first.size, self.film.fps).with_context(|| output::cannot_write(path))?;
            unfinished.extend(movie.draft().replaces().map(|_| movie.draft().path().to_owned()));
            anyhow::Ok(movie)
        };
        let movie = self.movie().map(start_movie).transpose()?;

        let surface = files.depth.is_some() || files.ids.is_some() || files.layers.is_some();
        let channels = Channels { color: self.output.is_some(), surface };
        let outputs = Mutex::new(outputs);
        if channels.color || channels.surface {
            let count = cues.len();
            let show_progress = (count > 1).then(|| console::progress("drawing")).transpose()?;
            let done = AtomicUsize::new(0);
            stage.film(&session, channels, cues.into_iter().zip(0..count), |shot, number| {
                let written = files.write(&shot, number, movie.as_ref())?;
                let share = (done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / count as f64;
                show_progress.iter().for_each(|show| show(share));
                // What a long run has finished outlasts its being stopped.
                if count > 1 {
                    return written.commit();
                }
                outputs.lock().append(written);
                Ok(())
            })?;
        }
        Ok((outputs.into_inner(), movie, session))
    }
}

/// Has RenderDoc write a capture of `frame` into `folder`, and gives its path.
fn capture_frame(stage: &mut Stage, frame: &Frame, folder: &std::path::Path) -> Result<PathBuf> {
    // A frame before it does the uploads and leaves culling its history, so that the capture is a usual frame.
    stage.loaded_mut().render(&frame.at(frame.time + 1e-3))?;
    let gpu = stage.loaded().renderer.gpu().clone();
    let capture = Capture::start(&gpu, Some(folder))?;
    stage.loaded_mut().render(frame)?;
    Ok(capture.finish()?)
}

impl Files {
    fn all(&self) -> impl Iterator<Item = &Names> {
        [&self.png, &self.depth, &self.ids, &self.layers].into_iter().flatten()
    }

    fn write(&self, shot: &Shot, number: usize, movie: Option<&Movie>) -> Result<Outputs> {
        let mut outputs = Outputs::default();
        let path = |names: &Option<Names>| names.as_ref().map(|names| names.of(number));
        for (array, names) in
            [(PixelArray::Depth, &self.depth), (PixelArray::Ids, &self.ids), (PixelArray::Layers, &self.layers)]
        {
            path(names).map_or(Ok(()), |path| outputs.add(&path, |file| Ok(shot.write_npy(array, file)?)))?;
        }
        if let Some(path) = path(&self.png) {
            outputs.add(&path, |file| Ok(shot.picture().write_png(file)?))?;
        }
        if let Some(movie) = movie {
            movie.put(number, &shot.picture())?;
        }
        Ok(outputs)
    }
}
