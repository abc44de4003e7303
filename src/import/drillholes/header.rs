//! Finds columns by the words in their names, since each database adds its own: `Azi_Mag`, `NAT_East`, `From_ft`.

use crate::import::columns::{EAST, NORTH, Names, UP, is_among, words};

/// What the coordinates or the azimuths in a column are measured in, from the most to the least wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Frame {
    Map,
    Unstated,
    True,
    Local,
    /// As first written down, in any of the others.
    Original,
    Magnetic,
}

/// The first that a name has counts, so `Mine_Grid` is local.
const FRAMES: [(Frame, &str); 5] = [
    (Frame::Magnetic, "mag"),
    (Frame::Original, "orig plan design"),
    (Frame::Local, "local mine"),
    (Frame::True, "true"),
    (Frame::Map, "grid nat utm mga amg gda nad"),
];
/// Words that make a column tell of something else than a place or a direction.
const OTHER: &str = "date time year valid type method tool unit units source flag comment comments error err accuracy \
                     offset change rate deviation diff delta size";

impl Frame {
    pub fn of(name: &str) -> Self {
        let words = parts(name);
        let stated = FRAMES.into_iter().find(|(_, own)| words.iter().any(|word| is_among(word, own)));
        stated.map_or(Self::Unstated, |(frame, _)| frame)
    }
}

/// The words of a name, with a frame set apart from what it is joined to, as in `GRIDAZIMUTH` and `MGA94`.
fn parts(name: &str) -> Vec<String> {
    let split = |word: String| {
        let mut frames = FRAMES.iter().flat_map(|(_, own)| own.split(' '));
        let pair = frames.find_map(|frame| Some([frame, word.strip_prefix(frame).or(word.strip_suffix(frame))?]));
        pair.unwrap_or([&word, ""]).map(String::from)
    };
    words(name).into_iter().flat_map(split).filter(|word| !word.is_empty()).collect()
}

/// The columns of one set of coordinates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub plane: [usize; 2],
    pub height: Option<usize>,
}

impl Grid {
    pub fn of([x, y, z]: [usize; 3]) -> Self {
        Self { plane: [x, y], height: Some(z) }
    }

    pub fn columns(self) -> impl Iterator<Item = usize> {
        self.plane.into_iter().chain(self.height)
    }
}

pub(super) struct Header<'a> {
    names: &'a [String],
    pub keys: Names,
    words: Vec<Vec<String>>,
}

impl<'a> Header<'a> {
    pub fn new(names: &'a [String]) -> Self {
        Self { names, keys: Names::new(names), words: names.iter().map(|name| parts(name)).collect() }
    }

    /// The column with the earliest of some names.
    pub fn exact(&self, names: &str) -> Option<usize> {
        self.keys.each_of(names).next()
    }

    pub fn has(&self, column: usize, words: &str) -> bool {
        self.words[column].iter().any(|word| is_among(word, words))
    }

    pub fn ends_in(&self, column: usize, words: &str) -> bool {
        self.words[column].last().is_some_and(|word| is_among(word, words))
    }

    /// The columns that have one of some `words`, those in the most wanted frame first.
    pub fn with(&self, words: &str) -> impl Iterator<Item = usize> + use<> {
        let mut found: Vec<usize> =
            (0..self.names.len()).filter(|&own| self.has(own, words) && !self.has(own, OTHER)).collect();
        found.sort_by_cached_key(|&own| Frame::of(&self.names[own]));
        found.into_iter()
    }

    /// Every set of coordinates, the likeliest first.
    pub fn grids(&self) -> Vec<Grid> {
        /// No table has more sets than this, and each is searched for among all columns.
        const MOST: usize = 16;
        let [east, north, up] = [(EAST, "x e me"), (NORTH, "y n mn"), (UP, "z mrl ahd masl")]
            .map(|(usual, more)| format!("{usual} {more}"));
        let rest = |column: usize, axis: &str| -> Vec<&String> {
            self.words[column].iter().filter(|word| !is_among(word, axis)).collect()
        };
        let like = |x: usize, axis: &str| self.with(axis).find(|&own| rest(own, axis) == rest(x, &east));
        let any_height = || self.exact(&up).or_else(|| self.with(&up).find(|&own| !self.has(own, "level height")));
        let grid = |x: usize| Some(Grid { plane: [x, like(x, &north)?], height: like(x, &up).or_else(any_height) });
        let mut grids: Vec<Grid> = self.with(&east).take(MOST).filter_map(grid).collect();

        let position = self.keys.position().filter(|&[.., z]| !self.keys.is_depth(z)).map(Grid::of);
        if let Some(usual) = position.or_else(|| Some(Grid { plane: self.keys.plane()?, height: any_height() })) {
            let is_plain = Frame::of(&self.names[usual.plane[0]]) == Frame::Unstated;
            let place = grids.iter().position(|own| own.plane == usual.plane);
            let place = place.unwrap_or(grids.len());
            grids.retain(|own| own.plane != usual.plane);
            grids.insert(if is_plain && self.keys.degrees() != Some(usual.plane) { 0 } else { place }, usual);
        }
        grids
    }
}
