//! Where the picture is taken from, and when.

use clap::{Args, ValueEnum};
use gigacube::scene::{Lens, StandardView};
use gigacube::{Bounds, Camera};

use super::values::{self, Point, Size};
use super::{CommandLine, WrongCall, value_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum View {
    Top,
    Front,
    Side,
    Iso,
}

impl From<View> for StandardView {
    fn from(view: View) -> Self {
        match view {
            View::Top => Self::Top,
            View::Front => Self::Front,
            View::Side => Self::Side,
            View::Iso => Self::Iso,
        }
    }
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Camera")]
pub struct CameraOptions {
    /// The picture's size in pixels [default: 1920x1080]
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Where the camera is, in the input's coordinates, with Z up [default: frame the scene]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    pub eye: Option<Point>,
    /// The point it looks at [default: the middle of the scene]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    pub target: Option<Point>,
    /// The vertical field of view [default: 60]
    #[arg(long, value_name = "DEG", allow_hyphen_values = true, value_parser = values::field_of_view)]
    pub fov: Option<f64>,
    /// Project in parallel, showing this many world units from bottom to top
    #[arg(long, value_name = "HEIGHT", allow_hyphen_values = true, value_parser = values::positive)]
    #[arg(conflicts_with = "fov")]
    pub ortho: Option<f64>,
    /// Frame the scene from a standard direction
    #[arg(long, conflicts_with = "eye")]
    pub view: Option<View>,
    /// The moment of an animation [default: 0]
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true, value_parser = values::finite)]
    pub time: Option<f64>,
}

impl CameraOptions {
    const DEFAULT_SIZE: [u32; 2] = [1920, 1080];

    pub fn size(&self) -> [u32; 2] {
        self.size.map_or(Self::DEFAULT_SIZE, |size| size.0)
    }

    /// The camera, starting from a scene's `own` or else from one that frames its `bounds`.
    pub fn camera(&self, own: Option<Camera>, bounds: Bounds) -> Result<Camera, WrongCall> {
        let [width, height] = self.size();
        let lens = match (self.ortho, own) {
            (Some(height), _) => Lens::Orthographic { height },
            // A scene's own lens goes with its own eye.
            (None, Some(own)) if self.fov.is_none() && self.eye.is_none() => own.lens,
            _ => Lens::Perspective { fov: self.fov.unwrap_or(Camera::DEFAULT_FOV) },
        };
        let mut camera = own.unwrap_or_else(|| {
            let direction = self.view.map_or(StandardView::Iso, Into::into).toward_eye();
            Camera::look_at(direction, [0.0; 3]).with_lens(lens).fit(bounds, f64::from(width) / f64::from(height))
        });
        if let Some(Point(target)) = self.target {
            (camera.eye, camera.target) = (target + (camera.eye - camera.target), target);
        }
        if let Some(Point(eye)) = self.eye {
            camera.eye = eye;
        }
        if camera.eye == camera.target {
            let place = Point(camera.eye);
            return Err(WrongCall(format!("the eye and the target are both at {place}: move --eye or --target")));
        }
        Ok(camera.with_lens(lens))
    }

    pub fn write(&self, line: &mut CommandLine) {
        line.values("size", self.size).values("eye", self.eye).values("target", self.target);
        line.values("fov", self.fov).values("ortho", self.ortho);
        line.values("view", self.view.map(value_name)).values("time", self.time);
    }
}
