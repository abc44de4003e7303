//! Lists of cameras, and writing a poster or a movie, a few pictures between one frame of the window and the next.

use std::path::Path;

use super::error::{Result, ViewerError};
use super::film::{Cameras, Filming, Order};
use super::keys::Footage;
use super::state::State;
use crate::draft;
use crate::render::Channels;
use crate::scene::Lens;
use crate::session::{CameraList, Cue, Movie, Session, Shot, Viewpoint};

/// The most pictures that are taken while the window waits.
const MOST_AT_ONCE: usize = 8;

impl State {
    /// Reads a list of cameras, and looks through the first.
    pub fn open_cameras(&mut self, path: &Path) -> Result<()> {
        let unreadable = |cause: String| ViewerError::Cameras { path: path.into(), cause };
        let json = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
        let list = CameraList::from_json(&json).map_err(|error| unreadable(error.to_string()))?;
        // Intrinsics must come with their size: the window's is none that they were made for.
        self.stage.frames(&self.unaimed(None), &list).map_err(|error| unreadable(error.to_string()))?;
        let name = path.file_name().unwrap_or_default().display().to_string();
        self.cameras = Some(Cameras { name, list, current: 0 });
        self.look_through(0)
    }

    /// Takes the place of one camera of the list.
    pub fn look_through(&mut self, number: usize) -> Result<()> {
        let session = self.unaimed(Some(self.navigator.size));
        let Some(cameras) = &mut self.cameras else { return Ok(()) };
        cameras.current = number;
        let mut frame = self.stage.listed_frame(&session, &cameras.list, number)?;
        // The window has another shape than a calibrated picture, which would be squeezed into it.
        if let Lens::OffAxis { min, max, .. } = frame.camera.lens {
            frame.camera.lens = Lens::Perspective { fov: 2.0 * max.y.max(-min.y).atan().to_degrees() };
        }
        self.session.camera = Viewpoint::Placed(frame.camera);
        self.session.time = frame.time;
        Ok(())
    }

    /// The session with no camera of its own to lend its lens to those of a list.
    fn unaimed(&self, size: Option<[u32; 2]>) -> Session {
        Session { camera: Viewpoint::default(), size, ..self.session.clone() }
    }

    /// Takes the next pictures, and gives up on an error. No frame may be in flight.
    pub fn film_on(&mut self) {
        let filming = match self.order.take() {
            Some(order) => self.start_filming(order).map(Some),
            None => Ok(self.filming.take()),
        };
        match filming.and_then(|filming| filming.map_or(Ok(None), |filming| self.take_some(filming))) {
            Ok(unfinished) => self.filming = unfinished,
            Err(error) => self.notices.fail(error),
        }
    }

    fn start_filming(&mut self, order: Order) -> Result<Filming> {
        let unaimed = self.unaimed(Some(order.size));
        let session = Session { camera: Viewpoint::Placed(self.navigator.camera), ..unaimed.clone() };
        let of_frames = |frames: Vec<_>| frames.into_iter().map(Cue::from).collect();
        let cues: Vec<Cue> = match (order.footage, &self.cameras) {
            (Footage::Turntable, _) => of_frames(self.stage.turntable(&session, order.count)?),
            (Footage::Sweep, _) => self.stage.sweep(&session, None, order.count)?,
            (Footage::Cameras, Some(cameras)) => of_frames(self.stage.frames(&unaimed, &cameras.list)?),
            (Footage::Picture | Footage::Cameras, _) => of_frames(vec![self.stage.frame(&session)?]),
        };
        let start = || Movie::create(&order.path, cues[0].frame.size, Movie::DEFAULT_RATE);
        let movie = order.is_movie().then(start).transpose()?;
        Ok(Filming { order, session, cues, taken: 0, movie })
    }

    /// Gives it back unless it is finished.
    fn take_some(&mut self, mut filming: Filming) -> Result<Option<Filming>> {
        let Filming { order, session, cues, taken, movie } = &mut filming;
        if !session.inputs.iter().all(|input| self.session.inputs.iter().any(|open| open.reads_as(input)))
            || session.inputs.len() != self.session.inputs.len()
        {
            self.notices.warn(format!("{} was not finished, since other files are open now", order.path.display()));
            return Ok(None);
        }
        self.stage.show(session)?;
        let end = cues.len().min(*taken + rayon::current_num_threads().min(MOST_AT_ONCE));
        let keep = |shot: Shot, number| {
            for (path, array) in order.files(number) {
                let written = match (array, &movie) {
                    (Some(array), _) => draft::write(&path, |file| shot.write_npy(array, file)),
                    (None, Some(movie)) => Ok(movie.put(number, &shot.picture())?),
                    (None, None) => draft::write(&path, |file| shot.picture().write_png(file)),
                };
                written.map_err(|cause| ViewerError::Write { path, cause })?;
            }
            Ok::<(), ViewerError>(())
        };
        let channels = Channels { color: order.has_picture, surface: order.arrays.contains(&true) };
        self.stage.film(session, channels, cues[*taken..end].iter().cloned().zip(*taken..end), keep)?;
        *taken = end;
        if end < cues.len() {
            return Ok(Some(filming));
        }
        filming.movie.map(Movie::finish).transpose()?;
        filming.order.files(end - 1).into_iter().take(1).for_each(|(path, _)| self.tell_of_saved(path));
        Ok(None)
    }
}
