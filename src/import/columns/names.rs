//! What columns are usually called.

use std::collections::HashSet;

/// What three columns, one for each axis, give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::import) enum Role {
    Center,
    /// A cell's number along each axis of a grid.
    Index,
    Size,
    Low,
    High,
}

/// The words that go before or after `x`, `y` and `z`. All three columns must have the same one.
const STEMS: [(Role, &str); 5] = [
    (Role::Center, "c centre center cent cen ctr centroid mid midpoint world coord coords coordinate pos position"),
    (Role::Center, "loc location p pt point utm m blockcentre blockcenter"),
    (Role::Index, "i ind idx index indices cell grid"),
    (Role::Size, "d inc dim size siz s len length width extent delta blocksize cellsize boxsize"),
    (Role::Low, "min lo low from"),
];
/// The stems of the high corner, in the order of the low corner's.
const HIGH_STEMS: [&str; 4] = ["max", "hi", "high", "to"];
/// Corners that are only numbered, as in `x0` and `x1`.
const NUMBERED_CORNERS: [[&str; 2]; 2] = [["0", "1"], ["1", "2"]];

/// Names that carry no axis letter, or stand for one.
const EAST: &str = "easting east eastings xeast utme rechtswert este";
const NORTH: &str = "northing north northings ynorth utmn hochwert norte";
/// `z`, or else any of these, goes with any pair for X and Y that has no Z of its own.
const UP: &str = "elevation elev rl zelev cota höhe hoehe altitude alt height level";
const WORDS: [(Role, [&str; 3]); 5] = [
    (Role::Center, ["points0", "points1", "points2"]),
    (Role::Index, ["i", "j", "k"]),
    (Role::Size, ["size"; 3]),
    (Role::Size, ["sizes"; 3]),
    (Role::Size, ["blocksize"; 3]),
];
const UNITS: [&str; 10] = ["m", "mm", "cm", "km", "ft", "feet", "meters", "metres", "um", "µm"];

/// The words of a name in lower case, without a unit in brackets.
fn words(name: &str) -> Vec<String> {
    let name = name.split(['(', '[']).next().unwrap_or(name);
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for character in name.chars() {
        let starts_word = !previous.is_alphanumeric() || (previous.is_lowercase() && character.is_uppercase());
        match words.last_mut() {
            _ if !character.is_alphanumeric() => {}
            Some(word) if !starts_word => word.extend(character.to_lowercase()),
            _ => words.push(character.to_lowercase().collect()),
        }
        previous = character;
    }
    words
}

/// What is left of a name without letter case, punctuation and units. An axis beside a stem becomes its letter, as in
/// `size(Y)` and `centroid_east`.
fn key(name: &str) -> String {
    let mut words = words(name);
    if words.len() > 1 && words.last().is_some_and(|unit| UNITS.contains(&unit.as_str())) {
        words.pop();
    }
    let key = words.concat();
    let bracket = name.split(['(', '[', ')', ']']).nth(1).unwrap_or("").trim().to_lowercase();
    let is_any_stem = || STEMS.iter().flat_map(|(_, stems)| stems.split(' ')).chain(HIGH_STEMS).any(|stem| stem == key);
    if ["x", "y", "z"].contains(&bracket.as_str()) && is_any_stem() {
        return key + &bracket;
    }
    let with_axis = |stem: &str, word: &str| {
        let (_, axis) = [(EAST, 'x'), (NORTH, 'y'), (UP, 'z')]
            .into_iter()
            .find(|(words, _)| words.split(' ').any(|own| own == word))?;
        stems(Role::Center).chain(stems(Role::Size)).any(|own| own == stem).then(|| format!("{stem}{axis}"))
    };
    match &words[..] {
        [one, other] => with_axis(one, other).or_else(|| with_axis(other, one)).unwrap_or(key),
        _ => key,
    }
}

/// The names of some columns, with letter case, punctuation and units taken out.
pub(in crate::import) struct Names(Vec<String>);

impl Names {
    pub fn new(names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let names: Vec<_> = names.into_iter().collect();
        let spelt: HashSet<&str> = names.iter().map(AsRef::as_ref).collect();
        let has_yttrium = ["x", "y", "z"].iter().all(|axis| spelt.contains(axis)) && !spelt.contains("X");
        let key = |name: &str| match name.strip_prefix('_') {
            // Micromine's `_EAST` is the size along `EAST`.
            Some(position) if spelt.contains(position) => format!("_{}", key(position)),
            _ if name == "Y" && has_yttrium => "yttrium".into(),
            _ => key(name),
        };
        Self(names.iter().map(|name| key(name.as_ref())).collect())
    }

    fn find(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|own| own == key)
    }

    /// The column with the earliest of some names.
    fn any_of(&self, keys: &str) -> Option<usize> {
        self.each_of(keys).next()
    }

    /// The columns with some names, which have spaces between them.
    pub fn each_of(&self, keys: &str) -> impl Iterator<Item = usize> {
        keys.split(' ').filter_map(|key| self.find(key))
    }

    fn with_stem(&self, stem: &str) -> [Option<usize>; 3] {
        ["x", "y", "z"].map(|axis| self.find(&format!("{axis}{stem}")).or_else(|| self.find(&format!("{stem}{axis}"))))
    }

    /// Another column whose name means the same as this one's.
    pub fn twin_of(&self, column: usize) -> Option<usize> {
        (0..self.0.len()).find(|&other| other != column && self.0[other] == self.0[column])
    }

    /// Every set of three columns that is named for `role`. The n-th low corner goes with the n-th high one.
    pub fn triples(&self, role: Role) -> Vec<[usize; 3]> {
        if matches!(role, Role::Low | Role::High) {
            return self.corners().into_iter().map(|pair| pair[usize::from(role == Role::High)]).collect();
        }
        let mut found: Vec<[Option<usize>; 3]> = stems(role).map(|stem| self.with_stem(stem)).collect();
        let spelt_out = WORDS.iter().filter(|(own, _)| *own == role);
        found.extend(spelt_out.map(|(_, words)| words.map(|word| self.find(word))));
        if role == Role::Size {
            let marked = |center: [usize; 3]| center.map(|column| self.find(&format!("_{}", self.0[column])));
            found.extend(self.triples(Role::Center).into_iter().map(marked));
        }
        if role == Role::Center {
            found.insert(0, self.with_stem(""));
            let upward = self.any_of(UP);
            found.push([self.any_of(EAST), self.any_of(NORTH), upward]);
            // Beside any other names for a position, E and N are more likely a modulus and a count.
            if !found.iter().any(|[x, y, _]| x.and(*y).is_some()) {
                found.push([self.find("e"), self.find("n"), upward]);
            }
            found.iter_mut().for_each(|triple| triple[2] = triple[2].or(self.find("z")).or(upward));
        }
        found.into_iter().filter_map(complete).collect()
    }

    /// The columns of a low corner that has no high one.
    pub fn lone_low_corner(&self) -> Option<[usize; 3]> {
        stems(Role::Low).find_map(|stem| complete(self.with_stem(stem)))
    }

    fn corners(&self) -> Vec<[[usize; 3]; 2]> {
        let pairs = stems(Role::Low).zip(HIGH_STEMS).map(<[&str; 2]>::from).chain(NUMBERED_CORNERS);
        pairs
            .filter_map(|[low, high]| Some([complete(self.with_stem(low))?, complete(self.with_stem(high))?]))
            .collect()
    }

    /// The columns most likely to hold positions.
    pub fn position(&self) -> Option<[usize; 3]> {
        let named = [Role::Center, Role::Low, Role::Index].into_iter().flat_map(|role| self.triples(role));
        named.chain(self.lone_low_corner()).next()
    }

    /// The size columns for two axes, where the third's is missing.
    pub fn two_sizes(&self) -> Option<Vec<usize>> {
        stems(Role::Size)
            .map(|stem| self.with_stem(stem).into_iter().flatten().collect())
            .find(|two: &Vec<_>| two.len() == 2)
    }

    /// The columns of red, green and blue.
    pub fn channels(&self) -> Option<[usize; 3]> {
        let spellings = |stem| [["red", "green", "blue"], ["r", "g", "b"]].map(|names| (stem, names));
        let mut spellings = ["", "diffuse", "color", "colour"].into_iter().flat_map(spellings);
        spellings.find_map(|(stem, names)| complete(names.map(|name| self.find(&format!("{stem}{name}")))))
    }

    /// The column that may hold colours as `#rrggbb`.
    pub fn hex_color(&self) -> Option<usize> {
        self.any_of("color colour rgb hex hexcolor hexcolour")
    }

    /// For each column, whether its name tells of a row's identity or geometry and not of its content.
    pub fn bookkeeping(&self, names: &[&str]) -> Vec<bool> {
        const WHOLE: &str = "ijk row rowid fid oid objectid uid uuid guid bhid holeid dhid blockid sampleid pointid \
                             num number block unnamed0 volume vol nx ny nz alpha";
        const LAST_WORDS: [&str; 5] = ["id", "index", "idx", "no", "nr"];
        let roles = [Role::Center, Role::Index, Role::Size, Role::Low, Role::High];
        let geometry: Vec<usize> = roles.into_iter().flat_map(|role| self.triples(role)).flatten().collect();
        let is_bookkeeping = |(column, name): (usize, &&str)| {
            words(name).last().is_some_and(|last| LAST_WORDS.contains(&last.as_str()))
                || name.starts_with("__")
                || WHOLE.split(' ').any(|key| key == self.0[column])
                || geometry.contains(&column)
        };
        names.iter().enumerate().map(is_bookkeeping).collect()
    }
}

fn stems(role: Role) -> impl Iterator<Item = &'static str> {
    STEMS.iter().filter(move |(own, _)| *own == role).flat_map(|(_, stems)| stems.split(' '))
}

fn complete([x, y, z]: [Option<usize>; 3]) -> Option<[usize; 3]> {
    Some([x?, y?, z?])
}

/// The column that a person means by `wanted`: its name, its name in another letter case, or its number.
pub(in crate::import) fn find_column(names: &[impl AsRef<str>], wanted: &str) -> Option<usize> {
    let wanted = wanted.trim();
    let position = |test: &dyn Fn(&str) -> bool| names.iter().position(|name| test(name.as_ref()));
    position(&|name| name == wanted)
        .or_else(|| position(&|name| name.to_lowercase() == wanted.to_lowercase()))
        .or_else(|| wanted.parse().ok().filter(|&number| number < names.len()))
}
