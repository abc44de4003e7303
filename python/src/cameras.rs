//! Cameras, which Python holds as the JSON of a `Viewpoint`, always in the data's own coordinates.

use gigacube::glam::{DMat3, DMat4, DVec3};
use gigacube::session::{CameraList, Framing, Session, Stage, Viewpoint};
use gigacube::viewer::Navigator;
use gigacube::{Camera, Frame};

use crate::bind::Handle;
use crate::error::{Failure, Result};
use crate::options::{Edit, stretched};
use crate::state::Shared;

pub type Size = (u32, u32);
/// A viewpoint and a picture's size. What is left out is the session's.
pub type View = (Option<String>, Option<Size>);
/// The same with nothing left out.
type Settled = (String, Size);

/// The viewpoint as a session has it.
pub fn viewpoint(stage: &Stage, json: &str) -> Result<Viewpoint> {
    Ok(match serde_json::from_str(json)? {
        Viewpoint::Placed(camera) => Viewpoint::Placed(stretched(camera, stage.inputs().stretch())),
        framed => framed,
    })
}

fn settled(stage: &Stage, frame: &Frame) -> Result<Settled> {
    let camera = stretched(frame.camera, stage.inputs().stretch().recip());
    Ok((serde_json::to_string(&Viewpoint::Placed(camera))?, frame.size.into()))
}

/// `session`, which `stage` has shown, as seen in `view`.
pub fn seen_in(stage: &Stage, session: &Session, (json, size): &View) -> Result<Session> {
    let mut session = session.clone();
    session.camera = json.as_ref().map_or(Ok(session.camera), |json| viewpoint(stage, json))?;
    session.size = size.map(Into::into).or(session.size);
    Ok(session)
}

pub fn frame(stage: &Stage, session: &Session, view: &View) -> Result<Frame> {
    let frame = stage.frame(&seen_in(stage, session, view)?)?;
    frame.camera.frustum(frame.size)?;
    Ok(frame)
}

/// The matrices are given column by column.
pub fn from_intrinsics(matrix: [f64; 9], pose: [f64; 16], size: Size) -> Result<String> {
    let camera = Camera::from_intrinsics(DMat3::from_cols_array(&matrix), DMat4::from_cols_array(&pose), size.into())?;
    Ok(serde_json::to_string(&Viewpoint::Placed(camera))?)
}

type Columns<const N: usize> = [[f64; N]; N];

/// What [`from_intrinsics`] takes.
pub fn intrinsics(viewpoint: String, size: Size) -> Result<(Columns<3>, Columns<4>)> {
    let camera = match serde_json::from_str(&viewpoint)? {
        Viewpoint::Placed(camera) => camera,
        Viewpoint::Framed(Framing { eye: Some(eye), target: Some(target), lens, .. }) => {
            let camera = Camera::look_at(eye, target);
            camera.with_lens(lens.unwrap_or(camera.lens))
        }
        Viewpoint::Framed(_) => return Err(Failure::value("the scene decides this camera: ask picture.camera")),
    };
    let rays = camera.frustum(size.into())?;
    if rays.orthographic {
        return Err(Failure::value("a parallel projection has no intrinsics"));
    }
    let focal = rays.pixel_step().abs().recip();
    let principal = DVec3::new(-rays.min.x * focal.x - 0.5, rays.max.y * focal.y - 0.5, 1.0);
    let matrix = DMat3::from_cols(DVec3::X * focal.x, DVec3::Y * focal.y, principal);
    let pose = DMat4::from_mat3_translation(DMat3::from_cols(rays.right, -rays.up, rays.forward), rays.eye);
    Ok((matrix.to_cols_array_2d(), pose.to_cols_array_2d()))
}

/// Settles `views`. Also gives how many channels the pictures' colours have, how many layers there are, and whether the
/// axes are stretched.
pub fn frames(stage: Handle<Shared>, edit: Edit, views: Vec<View>) -> Result<(Vec<Settled>, usize, usize, bool)> {
    let mut state = stage.lock()?;
    let session = state.show_edited(&edit)?;
    let stage = &state.stage;
    let frames = views.iter().map(|view| settled(stage, &frame(stage, &session, view)?)).collect::<Result<_>>()?;
    let channels = if session.picture.background.is_opaque() { 3 } else { 4 };
    let stretch = stage.inputs().stretch();
    Ok((frames, channels, session.layers().count(), stretch.min_element() != stretch.max_element()))
}

pub fn turntable(stage: Handle<Shared>, view: View, count: u32) -> Result<Vec<Settled>> {
    let state = stage.shown()?;
    let frames = state.stage.turntable(&seen_in(&state.stage, &state.session, &view)?, count)?;
    frames.iter().map(|frame| settled(&state.stage, frame)).collect()
}

/// The cameras of a file as `--cameras` reads it.
pub fn listed_cameras(stage: Handle<Shared>, json: Vec<u8>, size: Option<Size>) -> Result<Vec<Settled>> {
    let state = stage.shown()?;
    let session = seen_in(&state.stage, &state.session, &(None, size))?;
    let frames = state.stage.frames(&session, &CameraList::from_json(&json)?)?;
    frames.iter().map(|frame| settled(&state.stage, frame)).collect()
}

pub fn keep_view(stage: Handle<Shared>, name: String) -> Result<()> {
    let mut state = stage.lock()?;
    let mut session = state.session.clone();
    session.keep_view(&name);
    state.commit(session, None)
}

pub fn go_to_view(stage: Handle<Shared>, name: String) -> Result<()> {
    let mut state = stage.lock()?;
    let mut session = state.session.clone();
    session.go_to_view(&name)?;
    state.commit(session, None)
}

/// The scene's camera after one of the viewer's moves about `anchor`: by `pixels`, or by `factor` about them.
pub fn navigate(
    stage: Handle<Shared>,
    size: Size,
    anchor: Option<[f64; 3]>,
    how: String,
    pixels: [f64; 2],
    factor: f64,
) -> Result<String> {
    let state = stage.shown()?;
    let mut frame = frame(&state.stage, &state.session, &(None, Some(size)))?;
    let bounds = state.stage.loaded().renderer.bounds();
    let mut navigator = Navigator::new(frame.camera, frame.size, bounds);
    match anchor {
        Some(point) => navigator.aim_at(DVec3::from(point) * state.stage.inputs().stretch()),
        None => navigator.aim_at_middle(bounds),
    }
    match &*how {
        "orbit" => navigator.orbit(pixels.into()),
        "pan" => navigator.pan(pixels.into()),
        _ => navigator.zoom(factor, pixels.into()),
    }
    frame.camera = navigator.camera;
    Ok(settled(&state.stage, &frame)?.0)
}
