//! `gigacube render`: a picture, with no window or display.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use gigacube::{Gpu, Renderer};

use crate::capture;
use crate::input::Input;
use crate::options::{DrawingOptions, PictureOptions, SceneOptions};
use crate::output::{self, Outputs};

#[derive(Args, Debug)]
pub struct Render {
    /// Files, or demo:NAME[:COUNT]
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<Input>,
    /// The picture to write
    #[arg(short, long, value_name = "FILE.png", value_parser = PathBufValueParser::new().try_map(png_path))]
    output: PathBuf,
    /// Also write each pixel's distance along the view axis: float32, H×W, inf for the background
    #[arg(long, value_name = "FILE.npy")]
    depth: Option<PathBuf>,
    /// Also write each pixel's item, as its zero-based position in its input: int64, H×W, -1 for the background
    #[arg(long, value_name = "FILE.npy")]
    ids: Option<PathBuf>,
    /// Also write a RenderDoc capture of one frame
    #[arg(long, value_name = "FILE.rdc", conflicts_with = "validation")]
    pub capture: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    drawing: DrawingOptions,
}

fn png_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    let is_png = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("png"));
    if is_png { Ok(path) } else { Err("the picture is a PNG, so end its name in .png") }
}

impl Render {
    pub fn run(self) -> Result<()> {
        let paths = [&self.output].into_iter().chain(&self.depth).chain(&self.ids).chain(&self.capture);
        output::check(paths, self.inputs.iter().filter_map(Input::path))?;
        self.scene.device.with_gpu(|gpu| self.draw(gpu))?.commit()
    }

    fn draw(&self, gpu: &Gpu) -> Result<Outputs> {
        let (mut loaded, frame) = self.scene.load(&self.inputs, Renderer::new(gpu)?)?;
        self.drawing.apply(&mut loaded)?;
        self.picture.apply(&mut loaded)?;
        let mut outputs = Outputs::default();
        if let Some(path) = &self.capture {
            // A frame before it does the uploads and leaves culling its history, so that the capture is a usual frame.
            loaded.render(&frame.at(frame.time + 1e-3))?;
            capture::record(gpu, path, &mut outputs, || Ok(loaded.render(&frame)?))?;
        }
        loaded.advance(frame.time)?;
        self.drawing.freeze(&mut loaded, &frame)?;
        let picture = loaded.renderer.render_converged(&frame)?;
        #[cfg(feature = "legend")]
        let picture = self.picture.add_legend(picture, &loaded)?;

        if self.depth.is_some() || self.ids.is_some() {
            let surface = loaded.renderer.read_surface()?;
            if let Some(path) = &self.depth {
                outputs.add_array(path, frame.size, surface.depths)?;
            }
            if let Some(path) = &self.ids {
                outputs.add_array(path, frame.size, surface.ids.iter().map(|id| id.map_or(-1, |id| id.item as i64)))?;
            }
        }
        outputs.add(&self.output, |file| Ok(picture.write_png(file)?))?;
        Ok(outputs)
    }
}
