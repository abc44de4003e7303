//! A poster or a movie that is asked for, or under way.

use std::path::PathBuf;

use super::keys::Footage;
use crate::session::{Cue, Movie, Session};

pub struct Filming {
    pub path: PathBuf,
    /// The session as it was asked for. The user may go on to change the window's.
    pub session: Session,
    pub cues: Vec<Cue>,
    pub taken: usize,
    pub movie: Option<Movie>,
}

impl Filming {
    /// The share that is done.
    pub fn share(&self) -> f32 {
        self.taken as f32 / self.cues.len() as f32
    }
}

/// What the panels ask for. It is started between frames, when the renderer is free.
pub struct Order {
    pub footage: Footage,
    pub path: PathBuf,
    pub size: [u32; 2],
    /// How many pictures a movie has.
    pub count: u32,
}
