//! Where the picture is taken from: a camera, or a wish that the layers settle.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::error::SessionError;
use crate::scene::{Camera, Fit, Lens, StandardView};

/// Where the picture is taken from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Viewpoint {
    /// From wherever shows the layers.
    Framed(Framing),
    /// From exactly here, in the world, whose coordinates may be the files' [stretched](super::HeldInputs::stretch).
    Placed(Camera),
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self::Framed(Framing::default())
    }
}

/// What is settled about a camera. The rest is a built-in scene's own, or is chosen to show the layers.
///
/// Its points are in the files' own coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Framing {
    /// The direction to look from.
    pub view: Option<StandardView>,
    /// Where the camera is.
    pub eye: Option<DVec3>,
    /// The point that it looks at. Without an eye, the direction and the distance stay as they would be.
    pub target: Option<DVec3>,
    /// The projection. Without one, every view but the corner's is orthographic, and as high as fits.
    pub lens: Option<Lens>,
    /// Without a lens, whether to use such an orthographic one from any direction.
    pub parallel: bool,
}

impl Framing {
    /// All of `camera` that a framing can hold. It is the same camera if Z is up and the lens is centred.
    pub fn of(Camera { eye, target, lens, .. }: Camera) -> Self {
        let lens = Some(lens).filter(|&lens| lens != Lens::Perspective { fov: Camera::DEFAULT_FOV });
        Self { view: None, eye: Some(eye), target: Some(target), lens, parallel: false }
    }

    /// The same with each coordinate multiplied by its axis's `factor`.
    #[must_use]
    pub fn scaled(self, factor: DVec3) -> Self {
        Self { eye: self.eye.map(|eye| eye * factor), target: self.target.map(|target| target * factor), ..self }
    }

    /// The same, looking squarely at the section unless it has a direction of its own.
    pub(super) fn or_square(self) -> Self {
        Self { view: self.view.or(self.eye.is_none().then_some(StandardView::Section)), ..self }
    }

    /// The camera, starting from a scene's `own`, or else from one that shows what `fit` finds.
    ///
    /// `faced` is the normal of the plane that [`StandardView::Section`] looks at.
    pub(super) fn camera(
        &self,
        own: Option<Camera>,
        faced: Option<DVec3>,
        fit: impl Fn(Camera) -> Result<Fit, SessionError>,
    ) -> Result<Camera, SessionError> {
        let own = own.filter(|_| self.view.is_none());
        let is_drawing = self.view.is_some_and(|view| view != StandardView::Iso);
        let fits_height = self.lens.is_none() && (self.parallel || is_drawing);
        // A scene's own lens goes with its own eye.
        let lens = self.lens.or(own.filter(|_| self.eye.is_none()).map(|own| own.lens));
        let mut lens = match fits_height {
            true => Lens::Orthographic { height: 1.0 },
            false => lens.unwrap_or(Lens::Perspective { fov: Camera::DEFAULT_FOV }),
        };
        let mut is_fitted = !fits_height;
        let mut camera = match (own, self.eye.zip(self.target)) {
            (Some(own), _) => own,
            (None, Some((eye, target))) => Camera::look_at(eye, target),
            (None, None) => {
                let toward_eye = match self.view.unwrap_or(StandardView::Iso) {
                    StandardView::Section => faced.ok_or(SessionError::NoSection)?,
                    view => view.toward_eye(),
                };
                let fit = fit(Camera::look_at(toward_eye, DVec3::ZERO).with_lens(lens))?;
                match self.eye.filter(|_| !fit.bounds().is_empty()) {
                    Some(eye) => Camera::look_at(eye, fit.bounds().center()),
                    None if fits_height => {
                        is_fitted = true;
                        lens = fit.camera().lens;
                        fit.camera()
                    }
                    None => fit.camera_with_own_lens(),
                }
            }
        };
        if let Some(target) = self.target {
            camera.eye = target + (camera.eye - camera.target);
            camera.target = target;
        }
        camera.eye = self.eye.unwrap_or(camera.eye);
        if camera.eye == camera.target {
            return Err(SessionError::EyeAtTarget(camera.eye));
        }
        if !is_fitted {
            lens = fit(camera.with_lens(lens))?.camera().lens;
        }
        Ok(camera.with_lens(lens))
    }
}
