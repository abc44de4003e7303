//! Writing a poster or a movie, a few pictures between one frame of the window and the next.

use super::error::{Result, ViewerError};
use super::film::{Filming, Order};
use super::keys::Footage;
use super::state::State;
use crate::draft;
use crate::render::Channels;
use crate::session::{Cue, Movie, Session, Shot, Viewpoint};

/// The most pictures that are taken while the window waits.
const MOST_AT_ONCE: usize = 8;

impl State {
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

    fn start_filming(&mut self, Order { footage, path, size, count }: Order) -> Result<Filming> {
        let camera = Viewpoint::Placed(self.navigator.camera);
        let session = Session { camera, size: Some(size), ..self.session.clone() };
        let cues = match footage {
            Footage::Picture => vec![self.stage.frame(&session)?.into()],
            Footage::Turntable => self.stage.turntable(&session, count)?.into_iter().map(Cue::from).collect(),
            Footage::Sweep => self.stage.sweep(&session, None, count)?,
        };
        let movie =
            (footage != Footage::Picture).then(|| Movie::create(&path, size, Movie::DEFAULT_RATE)).transpose()?;
        Ok(Filming { path, session, cues, taken: 0, movie })
    }

    /// Gives it back unless it is finished.
    fn take_some(&mut self, mut filming: Filming) -> Result<Option<Filming>> {
        let Filming { path, session, cues, taken, movie } = &mut filming;
        if !session.inputs.iter().all(|input| self.session.inputs.iter().any(|open| open.reads_as(input)))
            || session.inputs.len() != self.session.inputs.len()
        {
            self.notices.warn(format!("{} was not written, since other files are open now", path.display()));
            return Ok(None);
        }
        self.stage.show(session)?;
        let end = cues.len().min(*taken + rayon::current_num_threads().min(MOST_AT_ONCE));
        let keep = |shot: Shot, number| match &movie {
            Some(movie) => Ok(movie.put(number, &shot.picture())?),
            None => draft::write(path, |file| shot.picture().write_png(file))
                .map_err(|cause| ViewerError::Write { path: path.clone(), cause }),
        };
        self.stage.film(session, Channels::COLOR, cues[*taken..end].iter().cloned().zip(*taken..end), keep)?;
        *taken = end;
        if end < cues.len() {
            return Ok(Some(filming));
        }
        filming.movie.map(Movie::finish).transpose()?;
        self.tell_of_saved(filming.path);
        Ok(None)
    }
}
