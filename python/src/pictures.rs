//! Drawing: into NumPy's arrays, into files, and to see what is under a pixel.

use std::path::{Path, PathBuf};

use gigacube::glam::DVec2;
use gigacube::gpu::DeviceClass;
use gigacube::render::{Channels, Overlay};
use gigacube::scene::ItemId;
use gigacube::session::{Cue, Movie, Names, Shot, Stage};
use gigacube::viewer::Inspection;
use gigacube::{Color, Frame, Picture, draft};

use crate::array::Array;
use crate::bind::Handle;
use crate::cameras::{self, View};
use crate::error::{Failure, Result};
use crate::jobs::Interest;
use crate::options::{self, Edit};
use crate::state::Shared;

/// Every device can draw a picture with sides of so many pixels in one piece.
const UNTILED_SIDE: u32 = 4096;

/// An item's layer, id and values, and the point at which it was met.
type Found = (usize, u64, Vec<(String, String)>, Option<[f64; 3]>);

pub fn settings(stage: Handle<Shared>) -> Result<String> {
    Ok(serde_json::to_string(&options::settings(&stage.lock()?.session)?)?)
}

pub fn configure(stage: Handle<Shared>, edit: Edit, viewpoint: Option<String>) -> Result<()> {
    let mut state = stage.lock()?;
    let session = state.show_edited(&edit)?;
    let session = cameras::seen_in(&state.stage, &session, &(viewpoint, None))?;
    state.commit(session, None)
}

/// The arrays that one picture fills, or that the pictures still to come will. One that is not wanted is empty.
struct Outputs<'a> {
    colors: &'a mut [u8],
    depths: &'a mut [f32],
    ids: &'a mut [i64],
    layers: &'a mut [i32],
}

fn whole<T: bytemuck::Pod>(array: &mut Option<Array>, len: usize) -> Result<&mut [T]> {
    let Some(array) = array else { return Ok(&mut []) };
    Some(array.as_mut_slice()?).filter(|all| all.len() == len).ok_or_else(|| Failure::value("an output is too short"))
}

fn front<'a, T>(rest: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    rest.split_off_mut(..len).unwrap_or_default()
}

impl Outputs<'_> {
    fn fill(self, shot: &Shot) {
        if self.colors.len() == 4 * shot.pixel_count() {
            shot.fill_colors(bytemuck::cast_slice_mut(self.colors));
        } else if !self.colors.is_empty() {
            put_colors(&shot.picture(), self.colors);
        }
        // An empty slice has no rows, so nothing is converted for it.
        shot.fill_depths(self.depths);
        shot.fill_ids(self.ids);
        shot.fill_layers(self.layers);
    }
}

/// Fills three or four bytes for each pixel.
fn put_colors(picture: &Picture, bytes: &mut [u8]) {
    if bytes.len() == 4 * picture.pixels.len() {
        return bytes.copy_from_slice(bytemuck::cast_slice(&picture.pixels));
    }
    for (pixel, &Color([red, green, blue, _])) in bytes.as_chunks_mut().0.iter_mut().zip(&picture.pixels) {
        *pixel = [red, green, blue];
    }
}

fn picture_of(color: &Array) -> Result<Picture> {
    let (size, pixels) = match color.shape[..] {
        [height, width, 3] => ([width, height], color.as_slice::<[u8; 3]>()?.iter().map(|&it| it.into()).collect()),
        [height, width, 4] => ([width, height], color.as_slice()?.to_vec()),
        _ => return Err(Failure::value("a picture must be H × W × 3 or H × W × 4")),
    };
    Ok(Picture { size: size.map(|side| side as u32), pixels })
}

/// Fills the arrays with one picture after another. Gives the number of layers that were drawn.
pub fn render(
    stage: Handle<Shared>,
    edit: Edit,
    views: Vec<View>,
    mut colors: Option<Array>,
    mut depths: Option<Array>,
    mut ids: Option<Array>,
    mut layers: Option<Array>,
) -> Result<usize> {
    let mut state = stage.lock()?;
    let session = state.show_edited(&edit)?;
    let stage = &mut state.stage;
    let frames: Vec<Frame> = views.iter().map(|view| cameras::frame(stage, &session, view)).collect::<Result<_>>()?;

    let pixels_of = |frame: &Frame| frame.size[0] as usize * frame.size[1] as usize;
    let all = frames.iter().map(pixels_of).sum::<usize>();
    let color_bytes = colors.as_ref().and_then(|colors| colors.shape.last().copied()).unwrap_or(0);
    let channels = Channels { color: colors.is_some(), surface: depths.is_some() || ids.is_some() || layers.is_some() };
    let mut rest = Outputs {
        colors: whole(&mut colors, all * color_bytes)?,
        depths: whole(&mut depths, all)?,
        ids: whole(&mut ids, all)?,
        layers: whole(&mut layers, all)?,
    };
    let mut outputs_of = |frame: &Frame| Outputs {
        colors: front(&mut rest.colors, pixels_of(frame) * color_bytes),
        depths: front(&mut rest.depths, pixels_of(frame)),
        ids: front(&mut rest.ids, pixels_of(frame)),
        layers: front(&mut rest.layers, pixels_of(frame)),
    };
    if let ([frame], true) = (&frames[..], channels.color) {
        converge(stage, frame)?;
    }
    let interest = Interest::current();
    let cues = frames.iter().take_while(|_| interest.check().is_ok()).map(|frame| (*frame, outputs_of(frame)));
    stage.film(&session, channels, cues, |shot, outputs| interest.check().map(|()| outputs.fill(&shot)))?;
    interest.check().map(|()| session.layers().count())
}

/// On a CPU driver one picture's samples can take minutes, so there they are drawn with a look for Ctrl-C after each.
fn converge(stage: &mut Stage, frame: &Frame) -> Result<()> {
    let renderer = &mut stage.loaded_mut().renderer;
    let is_slow = renderer.gpu().adapter().class == DeviceClass::Cpu && renderer.settings().samples > 8;
    while is_slow && frame.size.iter().all(|&side| side <= UNTILED_SIDE) && !renderer.is_converged(frame) {
        Interest::current().check()?;
        renderer.render(frame)?;
    }
    Ok(())
}

/// Writes a movie, or a PNG for each picture. With a `sweep`'s count and normal, the first view is that of all.
pub fn film(
    stage: Handle<Shared>,
    edit: Edit,
    views: Vec<View>,
    sweep: Option<(u32, Option<[f64; 3]>)>,
    path: PathBuf,
    rate: Option<u32>,
) -> Result<()> {
    let mut state = stage.lock()?;
    let session = state.show_edited(&edit)?;
    let stage = &mut state.stage;
    let cues: Vec<Cue> = match (sweep, &views[..]) {
        (Some((count, normal)), [view]) => {
            stage.sweep(&cameras::seen_in(stage, &session, view)?, normal.map(Into::into), count)?
        }
        _ => views.iter().map(|view| cameras::frame(stage, &session, view).map(Cue::from)).collect::<Result<_>>()?,
    };
    let size = cues.first().ok_or_else(|| Failure::value("there is no picture to take"))?.frame.size;
    let is_movie = Movie::is_file_name(&path);
    if !is_movie && !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(Failure::value("end the name in .gif or .mp4, or give it a number, as in turn-%03d.png"));
    }
    let names = Names::new(&path, (!is_movie).then_some(cues.len())).map_err(Failure::value)?;
    let movie = is_movie.then(|| Movie::create(&path, size, rate.unwrap_or(Movie::DEFAULT_RATE))).transpose()?;
    let interest = Interest::current();
    stage.film(&session, Channels::COLOR, cues.into_iter().zip(0..), |shot, number: usize| {
        interest.check()?;
        match &movie {
            Some(movie) => Ok(movie.put(number, &shot.picture())?),
            None => save(&shot.picture(), &names.of(number)),
        }
    })?;
    Ok(movie.map_or(Ok(()), Movie::finish)?)
}

/// Lays the scene's overlay over a picture that was drawn elsewhere.
pub fn annotate(stage: Handle<Shared>, edit: Edit, view: View, mut color: Array) -> Result<()> {
    let mut state = stage.lock()?;
    let session = state.show_edited(&edit)?;
    let camera = cameras::frame(&state.stage, &session, &view)?.camera;
    let mut picture = picture_of(&color)?;
    picture.draw_overlay(&Overlay::new(&state.stage.annotations(&session).seen_from(camera), picture.size));
    put_colors(&picture, color.as_mut_slice()?);
    Ok(())
}

fn found(stage: &Stage, id: ItemId, point: Option<[f64; 3]>) -> Option<Found> {
    let Inspection { mut geometry, attributes, .. } =
        Inspection::new(&stage.loaded().scene, id, stage.inputs().stretch_of(id.layer))?;
    geometry.retain(|(name, _)| attributes.iter().all(|own| own.0 != *name));
    Some((id.layer, id.item, [attributes, geometry].concat(), point))
}

pub fn pick(stage: Handle<Shared>, view: View, pixel: (i64, i64)) -> Result<Option<Found>> {
    let mut state = stage.shown()?;
    let frame = cameras::frame(&state.stage, &state.session, &view)?;
    let [width, height] = frame.size.map(i64::from);
    let (x, y) = pixel;
    if !(0..width).contains(&x) || !(0..height).contains(&y) {
        return Err(Failure::value(format!("the pixel ({x}, {y}) is not in a picture of {width} × {height}")));
    }
    let surface = state.stage.surface(&frame)?;
    let place = (y * width + x) as usize;
    let ray = frame.camera.frustum(frame.size)?.ray(DVec2::new(x as f64, y as f64) + 0.5);
    let point = ray.at(surface.depths[place].into()) / state.stage.inputs().stretch();
    Ok(surface.ids[place].and_then(|id| found(&state.stage, id, Some(point.into()))))
}

pub fn picked(stage: Handle<Shared>) -> Result<Option<Found>> {
    let state = stage.shown()?;
    Ok(state.session.picture.highlight.and_then(|id| found(&state.stage, id, None)))
}

fn save(picture: &Picture, path: &Path) -> Result<()> {
    draft::write(path, |file| picture.write_png(file)).map_err(|error| Failure::unwritten(path, &error))
}

pub fn save_png(color: Array, path: PathBuf) -> Result<()> {
    save(&picture_of(&color)?, &path)
}

pub fn png(color: Array) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    picture_of(&color)?.write_png(&mut bytes).map_err(Failure::value)?;
    Ok(bytes)
}
