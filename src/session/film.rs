//! Taking one picture of a stage, or many: the GPU draws the next while other threads use the last.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::thread;

use parking_lot::Mutex;

use super::error::SessionError;
#[cfg(feature = "legend")]
use super::shot::SharedOverlay;
use super::shot::{Cast, Shot};
use super::stage::Stage;
use super::value::Session;
use crate::gpu::ReadbackPool;
use crate::memory;
use crate::render::{Channels, Exposure, Frame, Picture, SurfaceData};

/// The main memory that a pixel takes while its picture is in use: for its colour, and for its depth and ids.
const PIXEL_BYTES: [u64; 2] = [12, 24];
/// The most that the pictures which are in use together take.
const WORKING_BYTES: u64 = 1 << 30;

/// What one picture of a [film](Stage::film) shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Cue {
    /// Its camera, size and time.
    pub frame: Frame,
    /// A session for this picture and those that follow, as with another slab.
    pub session: Option<Box<Session>>,
}

impl From<Frame> for Cue {
    fn from(frame: Frame) -> Self {
        Self { frame, session: None }
    }
}

/// What the pictures of one film share.
struct Reel {
    channels: Channels,
    pool: ReadbackPool,
    cast: Arc<Cast>,
    #[cfg(feature = "legend")]
    overlay: Option<Arc<SharedOverlay>>,
    /// The most bytes that a picture has been found room for.
    room: u64,
}

impl Reel {
    fn new(stage: &Stage, channels: Channels) -> Self {
        Self {
            channels,
            pool: ReadbackPool::default(),
            cast: cast_of(stage),
            #[cfg(feature = "legend")]
            overlay: None,
            room: WORKING_BYTES / 16,
        }
    }

    fn bytes_for(&self, frame: &Frame) -> u64 {
        let Channels { color, surface } = self.channels;
        let pixel = u64::from(color) * PIXEL_BYTES[0] + u64::from(surface) * PIXEL_BYTES[1];
        (u64::from(frame.size[0]) * u64::from(frame.size[1])).saturating_mul(pixel)
    }

    /// Submits a picture, which cannot be read until it has arrived.
    #[cfg_attr(not(feature = "legend"), expect(unused_variables))]
    fn shoot(&mut self, stage: &mut Stage, session: &Session, frame: &Frame) -> Result<Shot, SessionError> {
        if self.bytes_for(frame) > self.room {
            let input = format!("a picture of {} × {} pixels", frame.size[0], frame.size[1]);
            memory::check(self.bytes_for(frame)).map_err(|shortage| SessionError::OutOfMemory { input, shortage })?;
            self.room = self.bytes_for(frame);
        }
        if frame.time.is_finite() {
            stage.advance(frame.time)?;
        }
        let exaggeration = stage.inputs().exaggeration();
        let (view, store) = stage.loaded_mut().renderer.parts();
        Ok(Shot {
            frame: *frame,
            exposure: Exposure::new(view, store, frame, self.channels, &mut self.pool)?,
            cast: self.cast.clone(),
            exaggeration,
            #[cfg(feature = "legend")]
            overlay: self.overlay(stage, session, frame),
        })
    }

    #[cfg(feature = "legend")]
    fn overlay(&mut self, stage: &Stage, session: &Session, frame: &Frame) -> Arc<SharedOverlay> {
        let annotations = stage.annotations(session).seen_from(frame.camera);
        self.overlay.take_if(|last| last.size != frame.size || last.annotations != annotations);
        let new = || Arc::new(SharedOverlay { annotations, size: frame.size, laid_out: Default::default() });
        self.overlay.get_or_insert_with(new).clone()
    }
}

fn cast_of(stage: &Stage) -> Arc<Cast> {
    let loaded = stage.loaded();
    let count = loaded.ids.iter().map(|id| id.index() + 1).max().unwrap_or(0);
    let mut cast = Cast { numbers: vec![usize::MAX; count], points: vec![None; count] };
    for (number, (id, layer)) in loaded.ids.iter().zip(&loaded.scene.layers).enumerate() {
        cast.numbers[id.index()] = number;
        if stage.inputs().report_of(number).is_some_and(|report| report.are_points) {
            cast.points[id.index()] = Some(layer.clone());
        }
    }
    Arc::new(cast)
}

impl Stage {
    /// Draws `frame` of `session`, which must have been shown, with all its samples and its overlay.
    ///
    /// # Errors
    /// If the frame makes no sense, or the GPU fails.
    pub fn picture(&mut self, session: &Session, frame: &Frame) -> Result<Picture, SessionError> {
        Ok(self.shot(session, frame, Channels::COLOR)?.picture())
    }

    /// What each pixel of `frame` shows, as [`Shot::surface`] gives it.
    ///
    /// # Errors
    /// If the frame makes no sense, or the GPU fails.
    pub fn surface(&mut self, frame: &Frame) -> Result<SurfaceData, SessionError> {
        Ok(self.shot(&Session::default(), frame, Channels::SURFACE)?.surface())
    }

    /// Draws `frame` of `session`, which must have been shown, and reads its `channels` back.
    ///
    /// A picture that is too large for the device is drawn in tiles. The limit is 65,535 pixels a side.
    ///
    /// # Errors
    /// If the frame makes no sense or does not fit in main memory, or the GPU fails.
    pub fn shot(&mut self, session: &Session, frame: &Frame, channels: Channels) -> Result<Shot, SessionError> {
        let shot = Reel::new(self, channels).shoot(self, session, frame)?;
        self.loaded_mut().renderer.wait()?;
        Ok(shot)
    }

    /// Takes a [shot](Self::shot) for each of `cues`, and gives it to `take` with the value that came with the cue.
    ///
    /// `take` runs on other threads, for several shots at once, while the GPU goes on drawing. The calls start in
    /// order. The stage shows `session` again at the end.
    ///
    /// # Errors
    /// As for [`shot`](Self::shot) and [`show`](Self::show), or one of `take`. No more cues are taken after one.
    pub fn film<T: Send, E: From<SessionError> + Send>(
        &mut self,
        session: &Session,
        channels: Channels,
        cues: impl IntoIterator<Item = (impl Into<Cue>, T)>,
        take: impl Fn(Shot, T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let mut cues = cues.into_iter().map(|(cue, value)| (cue.into(), value)).peekable();
        let mut reel = Reel::new(self, channels);
        let bytes = cues.peek().map_or(0, |(cue, _): &(Cue, T)| reel.bytes_for(&cue.frame));
        let most = cues.size_hint().1.unwrap_or(usize::MAX).min((WORKING_BYTES / bytes.max(1)) as usize);
        let workers = rayon::current_num_threads().min(most).max(1);
        let failure = Mutex::new(None);
        let mut cued: Option<Box<Session>> = None;

        let drawn = thread::scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel::<(Shot, T)>(1);
            // Only the workers hold it, so that sending fails if they have all panicked.
            for receiver in std::iter::repeat_n(Arc::new(Mutex::new(receiver)), workers) {
                let work = |shot, value| take(shot, value).unwrap_or_else(|error| drop(failure.lock().replace(error)));
                let next = move || receiver.lock().recv().ok();
                scope.spawn(move || std::iter::from_fn(next).for_each(|(shot, value)| work(shot, value)));
            }
            let mut in_flight = VecDeque::new();
            for (Cue { frame, session: next }, value) in cues {
                if let Some(next) = next {
                    self.show(cued.insert(next))?;
                    reel.cast = cast_of(self);
                }
                in_flight.push_back((reel.shoot(self, cued.as_deref().unwrap_or(session), &frame)?, value));
                if bytes > WORKING_BYTES {
                    self.loaded_mut().renderer.wait()?;
                }
                let mut arrived =
                    std::iter::from_fn(|| in_flight.pop_front_if(|(shot, _)| shot.exposure.has_arrived()));
                if arrived.any(|shot| sender.send(shot).is_err()) || failure.lock().is_some() {
                    return Ok(());
                }
            }
            self.loaded_mut().renderer.wait()?;
            in_flight.into_iter().for_each(|shot| drop(sender.send(shot)));
            Ok::<(), SessionError>(())
        });
        let restored = if cued.is_some() { self.show(&mut session.clone()) } else { Ok(()) };
        drawn.and(restored)?;
        failure.into_inner().map_or(Ok(()), Err)
    }
}
