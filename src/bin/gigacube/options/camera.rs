//! Where the picture is taken from, and when.

use clap::Args;
use gigacube::scene::{Lens, StandardView};
use gigacube::session::{Framing, Session, SessionError, Viewpoint};

use super::values::{self, Point, Size};
use crate::shell::CommandLine;

const VIEWS: [StandardView; 5] =
    [StandardView::Top, StandardView::Front, StandardView::Side, StandardView::Iso, StandardView::Section];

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
    /// Project in parallel, showing this many world units from bottom to top [default: as many as fit]
    #[arg(long, value_name = "HEIGHT", allow_negative_numbers = true, value_parser = values::positive)]
    #[arg(conflicts_with = "fov")]
    pub ortho: Option<Option<f64>>,
    /// Frame the scene from a standard direction. All but iso are orthographic, unless --fov is given
    #[arg(long, conflicts_with = "eye", value_parser = values::choice(VIEWS))]
    pub view: Option<StandardView>,
    /// Start from a view that the session has kept
    #[arg(long, value_name = "NAME")]
    pub named_view: Option<String>,
    /// The moment of an animation [default: 0]
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true, value_parser = values::finite)]
    pub time: Option<f64>,
}

impl CameraOptions {
    /// Changes what was given, and leaves the rest as the session has it.
    pub fn set(&self, session: &mut Session) -> Result<(), SessionError> {
        self.named_view.iter().try_for_each(|name| session.go_to_view(name))?;
        let parallel = self.ortho.flatten().map(|height| Lens::Orthographic { height });
        let given = Framing {
            view: self.view,
            eye: self.eye.map(|eye| eye.0),
            target: self.target.map(|target| target.0),
            lens: parallel.or(self.fov.map(|fov| Lens::Perspective { fov })),
            parallel: self.ortho == Some(None),
        };
        if given != Framing::default() {
            let old = match session.camera {
                _ if given.view.is_some() => Framing::default(),
                Viewpoint::Framed(framing) => framing,
                Viewpoint::Placed(camera) => Framing::of(camera),
            };
            session.camera = Viewpoint::Framed(Framing {
                view: given.view.or(old.view.filter(|_| given.eye.is_none())),
                eye: given.eye.or(old.eye),
                target: given.target.or(old.target),
                lens: given.lens.or(old.lens.filter(|_| !given.parallel)),
                parallel: given.parallel || old.parallel,
            });
        }
        session.size = self.size.map(|size| size.0).or(session.size);
        session.time = self.time.unwrap_or(session.time);
        Ok(())
    }

    pub fn write(session: &Session, line: &mut CommandLine) {
        let Framing { view, eye, target, lens, parallel } = match session.camera {
            Viewpoint::Framed(framing) => framing,
            Viewpoint::Placed(camera) => Framing::of(camera),
        };
        line.values("size", session.size.map(Size)).values("eye", eye.map(Point)).values("target", target.map(Point));
        match lens {
            Some(Lens::Perspective { fov }) => line.values("fov", [fov]),
            Some(Lens::Orthographic { height }) => line.values("ortho", [height]),
            _ => line.flag("ortho", parallel),
        };
        line.values("view", view.map(values::name_of)).values("time", Some(session.time).filter(|&time| time != 0.0));
    }
}
