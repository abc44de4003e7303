//! A poster or a movie that is asked for, or under way, and the list of cameras that may take it.

use std::path::PathBuf;

use super::keys::Footage;
use crate::session::{CameraList, Cue, Movie, PixelArray, Session};

/// The arrays that can go with a picture, each with the word for it.
pub const ARRAYS: [(PixelArray, &str); 3] =
    [(PixelArray::Depth, "depth"), (PixelArray::Ids, "ids"), (PixelArray::Layers, "layers")];

pub struct Cameras {
    /// That of its file.
    pub name: String,
    pub list: CameraList,
    /// The one that was last looked through.
    pub current: usize,
}

/// What the panels ask for. It is started between frames, when the renderer is free.
pub struct Order {
    pub footage: Footage,
    /// That of a PNG or a movie. The names of numbered pictures and of arrays follow from it.
    pub path: PathBuf,
    pub size: [u32; 2],
    /// How many pictures a turntable or a sweep has.
    pub count: u32,
    pub has_picture: bool,
    /// Which of the [`ARRAYS`] are wanted.
    pub arrays: [bool; 3],
}

impl Order {
    pub fn is_movie(&self) -> bool {
        self.has_picture && Movie::is_file_name(&self.path)
    }

    /// The files that the picture with this `number` goes to, each with its array unless it takes the colours.
    pub fn files(&self, number: usize) -> Vec<(PathBuf, Option<PixelArray>)> {
        let number = if self.footage == Footage::Picture { String::new() } else { format!("-{number:03}") };
        let named = |ending: String| {
            let mut name = self.path.file_stem().unwrap_or_default().to_owned();
            name.push(ending);
            self.path.with_file_name(name)
        };
        let is_whole = self.is_movie() || number.is_empty();
        let picture = if is_whole { self.path.clone() } else { named(format!("{number}.png")) };
        let arrays = ARRAYS.into_iter().zip(self.arrays).filter(|wanted| wanted.1);
        let arrays = arrays.map(|((array, word), _)| (named(format!("-{word}{number}.npy")), Some(array)));
        self.has_picture.then_some((picture, None)).into_iter().chain(arrays).collect()
    }
}

pub struct Filming {
    pub order: Order,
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
