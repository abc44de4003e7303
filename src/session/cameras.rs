//! Lists of cameras: from a JSON file, or around a turntable.

use glam::{DMat3, DMat4, DVec2, DVec3};
use serde::Deserialize;
use serde_json::Value;

use super::error::SessionError;
use super::stage::Stage;
use super::value::Session;
use super::viewpoint::{Framing, Viewpoint};
use crate::import::Plain;
use crate::render::Frame;
use crate::scene::{Camera, Lens, StandardView};

/// How many corners stand for each rim of the cylinder that a turning scene sweeps.
const RIM_POINTS: u32 = 64;

/// Why some JSON is no list of cameras.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}", number.map(|number| format!("camera {number}: ")).unwrap_or_default(), Plain(cause))]
pub struct CameraListError {
    /// The camera that is at fault, counted from zero, unless it is the list as a whole.
    pub number: Option<usize>,
    /// What is wrong.
    pub cause: String,
}

/// Cameras as `docs/figures.md` describes their JSON. Their points are in the files' coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct CameraList(Vec<Listed>);

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    /// For the list's own reader.
    name: Option<Value>,
    eye: Option<DVec3>,
    target: Option<DVec3>,
    view: Option<StandardView>,
    up: Option<DVec3>,
    roll: Option<f64>,
    fov: Option<f64>,
    ortho: Option<f64>,
    #[serde(alias = "K", alias = "k")]
    intrinsics: Option<Matrix>,
    #[serde(alias = "pose")]
    camera_to_world: Option<Matrix>,
    near: Option<f64>,
    size: Option<[u32; 2]>,
    width: Option<u32>,
    height: Option<u32>,
    time: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a matrix must be a list of rows of numbers")]
enum Matrix {
    Rows(Vec<Vec<f64>>),
    Flat(Vec<f64>),
}

impl Matrix {
    /// Row after row, if each has `width` numbers.
    fn numbers(&self, width: usize) -> Vec<f64> {
        match self {
            Self::Rows(rows) if rows.iter().all(|row| row.len() == width) => rows.concat(),
            Self::Rows(_) => Vec::new(),
            Self::Flat(numbers) => numbers.clone(),
        }
    }
}

impl CameraList {
    /// Reads a JSON list of cameras, or an object that has one as `cameras` beside what they all share.
    ///
    /// # Errors
    /// If it is neither, is empty, or a camera has a field that is unknown or of the wrong type.
    pub fn from_json(json: &[u8]) -> Result<Self, CameraListError> {
        let wrong = |cause: &str| CameraListError { number: None, cause: cause.into() };
        let text = encoding_rs::UTF_8.decode(json).0;
        let (cameras, shared) = match serde_json::from_str(&text).map_err(|error| wrong(&error.to_string()))? {
            Value::Object(mut shared) => (shared.remove("cameras").unwrap_or_default(), shared),
            cameras => (cameras, serde_json::Map::new()),
        };
        let cameras = cameras.as_array().filter(|cameras| !cameras.is_empty());
        let cameras =
            cameras.ok_or(wrong(r#"it must list cameras, as in [{"eye": [9, -9, 5], "target": [0, 0, 0]}]"#))?;
        let listed = |(number, camera): (usize, &Value)| {
            let wrong = |cause| CameraListError { number: Some(number), cause };
            let mut fields = shared.clone();
            fields.extend(camera.as_object().cloned().ok_or_else(|| wrong("it must be an object".to_owned()))?);
            serde_json::from_value(fields.into()).map_err(|error| wrong(error.to_string()))
        };
        cameras.iter().enumerate().map(listed).collect::<Result<_, _>>().map(Self)
    }

    /// How many cameras it has, which is at least one.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl Listed {
    fn frame(&self, stage: &Stage, session: &Session) -> Result<Frame, String> {
        let is_aimed = self.eye.or(self.target).or(self.up).is_some() || self.view.is_some();
        for (clashes, cause) in [
            (self.width.is_some() != self.height.is_some(), "give both width and height"),
            (self.fov.is_some() && self.ortho.is_some(), "give fov or ortho, and not both"),
            (
                self.intrinsics.is_some() && self.fov.or(self.ortho).is_some(),
                "intrinsics leave no room for fov or ortho",
            ),
            (self.camera_to_world.is_some() && is_aimed, "a pose leaves no room for eye, target, view or up"),
            (self.camera_to_world.is_none() && !is_aimed, "give an eye and a target, or camera_to_world"),
        ] {
            if clashes {
                return Err(cause.into());
            }
        }
        let size = self.size.or(self.width.zip(self.height).map(Into::into)).or(session.size);
        let usual = match session.camera {
            Viewpoint::Framed(framing) => framing,
            Viewpoint::Placed(camera) => Framing::of(camera),
        };
        let parallel = self.ortho.map(|height| Lens::Orthographic { height });
        let lens = parallel.or(self.fov.map(|fov| Lens::Perspective { fov })).or(usual.lens);
        let mut camera = match &self.camera_to_world {
            Some(pose) => posed(pose, stage.inputs().stretch(), lens)?,
            None => {
                let framing = Framing { view: self.view, eye: self.eye, target: self.target, lens, ..usual };
                let framed = Session { camera: Viewpoint::Framed(framing), size, ..session.clone() };
                stage.frame(&framed).map_err(|error| error.to_string())?.camera
            }
        };
        if let Some(intrinsics) = &self.intrinsics {
            let rows: [f64; 9] = intrinsics.numbers(3).try_into().map_err(|_| "intrinsics must be a 3 × 3 matrix")?;
            let size = size.ok_or("intrinsics need the size of their picture, as in \"size\": [640, 480]")?;
            let calibrated = Camera::from_intrinsics(DMat3::from_cols_array(&rows).transpose(), DMat4::IDENTITY, size);
            camera.lens = calibrated.map_err(|error| error.to_string())?.lens;
        }
        camera.up = self.up.unwrap_or(camera.up);
        camera.near = self.near.or(camera.near);
        let camera = self.roll.map_or(camera, |roll| camera.rolled(roll));
        let size = size.unwrap_or(Session::DEFAULT_SIZE);
        camera.frustum(size).map_err(|error| error.to_string())?;
        Ok(Frame::new(camera, size).at(self.time.unwrap_or(session.time)))
    }
}

/// The camera of a pose whose position is yet to be multiplied by `stretch`.
fn posed(pose: &Matrix, stretch: DVec3, lens: Option<Lens>) -> Result<Camera, String> {
    let mut rows = pose.numbers(4);
    if rows.len() == 12 {
        rows.extend([0.0, 0.0, 0.0, 1.0]);
    }
    let rows: [f64; 16] = rows.try_into().map_err(|_| "camera_to_world must be a 4 × 4 or 3 × 4 matrix")?;
    let mut pose = DMat4::from_cols_array(&rows).transpose();
    pose.w_axis *= stretch.extend(1.0);
    let camera = Camera::from_intrinsics(DMat3::IDENTITY, pose, [1; 2]).map_err(|error| error.to_string())?;
    Ok(camera.with_lens(lens.unwrap_or(Lens::Perspective { fov: Camera::DEFAULT_FOV })))
}

impl Stage {
    /// A frame for each of `cameras`. What they leave open is as in `session`, which must have been shown.
    ///
    /// # Errors
    /// If a camera makes no sense.
    pub fn frames(&self, session: &Session, cameras: &CameraList) -> Result<Vec<Frame>, CameraListError> {
        (0..cameras.count()).map(|number| self.listed_frame(session, cameras, number)).collect()
    }

    /// The same for one of them.
    pub(crate) fn listed_frame(
        &self,
        session: &Session,
        cameras: &CameraList,
        number: usize,
    ) -> Result<Frame, CameraListError> {
        cameras.0[number].frame(self, session).map_err(|cause| CameraListError { number: Some(number), cause })
    }

    /// `count` frames in even steps once around the vertical, counter-clockwise from the camera of `session`.
    ///
    /// A camera that was placed turns about its target. One that frames the layers turns about their middle, from far
    /// enough to show them all the way round.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame).
    pub fn turntable(&self, session: &Session, count: u32) -> Result<Vec<Frame>, SessionError> {
        let mut first = self.frame(session)?;
        let mut pivot = first.camera.target;
        if let Viewpoint::Framed(Framing { eye: None, target: None, view, lens, .. }) = session.camera
            && (view.is_some() || self.inputs().own_camera().is_none())
        {
            let fit = self.fit(session, first.camera)?;
            let bounds = fit.bounds();
            if !bounds.is_empty() {
                pivot = bounds.center();
                let radius = bounds.size().truncate().length() / 2.0;
                let way = |step| DVec2::from_angle(std::f64::consts::TAU * f64::from(step) / f64::from(RIM_POINTS));
                let rim = (0..RIM_POINTS).map(|step| pivot + (way(step) * radius).extend(0.0));
                let fit = rim.fold(fit, |fit, point| fit.including(point, bounds.size() * DVec3::Z / 2.0));
                first.camera = if lens.is_some() { fit.camera_with_own_lens() } else { fit.camera() };
            }
        }
        let turned = |step| first.camera.orbited(pivot, 360.0 * f64::from(step) / f64::from(count));
        Ok((0..count).map(|step| Frame::new(turned(step), first.size).at(first.time)).collect())
    }
}
