//! What columns are usually called.

use std::collections::{HashMap, HashSet};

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
    (Role::Size, "d inc dim dims dimension size siz s len length width extent delta blocksize cellsize boxsize"),
    (Role::Low, "min lo low from"),
];
/// The stems of the high corner, in the order of the low corner's.
const HIGH_STEMS: [&str; 4] = ["max", "hi", "high", "to"];
/// Corners that are only numbered, as in `x0` and `x1`.
const NUMBERED_CORNERS: [[&str; 2]; 2] = [["0", "1"], ["1", "2"]];

/// Names that carry no axis letter, or stand for one.
pub(in crate::import) const EAST: &str = "easting east eastings xeast utme rechtswert ostwert este leste est";
pub(in crate::import) const NORTH: &str = "northing north northings ynorth utmn hochwert nordwert norte nord";
/// `z`, or else any of these, goes with any pair for X and Y that has no Z of its own.
pub(in crate::import) const UP: &str =
    "elevation elev rl zelev cota höhe hoehe altitude alt height level elevación elevacion élévation";
const LONGITUDE: &str = "longitude lon long lng";
const LATITUDE: &str = "latitude lat";
/// In want of those, a depth does.
const DOWN: &str = "depth depths zdepth tvd tvdss tiefe teufe profondeur profundidad profundidade";
/// Words that tell of something else along an axis than a place.
const NO_PLACE: &str = "ma vel velocity speed acc accel acceleration gyro mag force normal norm dir direction disp \
                        displacement offset err error std sd sigma var rot rotation scale score morig orig origin";
/// The sizes along a box's own X, Y and Z.
const EDGES: [&str; 3] = ["length len l", "width breadth w", "height thickness h"];
const WORDS: [(Role, [&str; 3]); 4] = [
    (Role::Index, ["i", "j", "k"]),
    (Role::Size, ["size"; 3]),
    (Role::Size, ["sizes"; 3]),
    (Role::Size, ["blocksize"; 3]),
];
const UNITS: &str =
    "m mm cm km um µm μm nm ft usft feet meter meters metre metres masl px pixels deg degrees rad radians";

/// The words of a name in lower case, without a unit in brackets or after a comma.
pub(in crate::import) fn words(name: &str) -> Vec<String> {
    let name = name.split(['(', '[', ',']).next().unwrap_or(name);
    let mut words = Vec::<String>::new();
    let mut previous = ' ';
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
    if words.len() > 1 && words.last().is_some_and(|unit| is_among(unit, UNITS)) {
        words.pop();
    }
    let key = words.concat();
    let bracket = name.split(['(', '[', ')', ']']).nth(1).unwrap_or("").trim().to_lowercase();
    let is_any_stem = || STEMS.iter().flat_map(|(_, stems)| stems.split(' ')).chain(HIGH_STEMS).any(|stem| stem == key);
    if ["x", "y", "z"].contains(&bracket.as_str()) && is_any_stem() {
        return key + &bracket;
    }
    let with_axis = |stem: &str, word: &str| {
        let (_, axis) = [(EAST, 'x'), (NORTH, 'y'), (UP, 'z')].into_iter().find(|(words, _)| is_among(word, words))?;
        stems(Role::Center).chain(stems(Role::Size)).any(|own| own == stem).then(|| format!("{stem}{axis}"))
    };
    match &words[..] {
        [one, other] => with_axis(one, other).or_else(|| with_axis(other, one)).unwrap_or(key),
        _ => key,
    }
}

/// The names of some columns, with letter case, punctuation and units taken out.
pub(in crate::import) struct Names {
    spelt: Vec<String>,
    keys: Vec<String>,
    /// The first column with each key.
    columns: HashMap<String, usize>,
}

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
        let keys: Vec<String> = names.iter().map(|name| key(name.as_ref())).collect();
        let columns = keys.iter().cloned().zip(0..keys.len()).rev().collect();
        Self { spelt: names.iter().map(|name| name.as_ref().into()).collect(), keys, columns }
    }

    fn find(&self, key: &str) -> Option<usize> {
        self.columns.get(key).copied()
    }

    /// The columns with these keys, if all are there.
    pub fn all_of<const N: usize>(&self, keys: [&str; N]) -> Option<[usize; N]> {
        keys.into_iter().map(|key| self.find(key)).collect::<Option<Vec<_>>>()?.try_into().ok()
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
        (0..self.keys.len()).find(|&other| other != column && self.keys[other] == self.keys[column])
    }

    /// Every set of three columns that is named for `role`. The n-th low corner goes with the n-th high one.
    pub fn triples(&self, role: Role) -> Vec<[usize; 3]> {
        if role == Role::Center {
            return self.centers();
        }
        if matches!(role, Role::Low | Role::High) {
            return self.corners().into_iter().map(|pair| pair[usize::from(role == Role::High)]).collect();
        }
        let mut found: Vec<[Option<usize>; 3]> = stems(role).map(|stem| self.with_stem(stem)).collect();
        let spelt_out = WORDS.iter().filter(|(own, _)| *own == role);
        found.extend(spelt_out.map(|(_, words)| words.map(|word| self.find(word))));
        if role == Role::Size {
            let marked = |center: [usize; 3]| center.map(|column| self.find(&format!("_{}", self.keys[column])));
            found.extend(self.triples(Role::Center).into_iter().map(marked));
        }
        found.into_iter().filter_map(complete).collect()
    }

    /// Each X and Y with a usual name, and the Z that is named like them.
    fn usual_centers(&self) -> Vec<[Option<usize>; 3]> {
        let mut found = vec![self.with_stem("")];
        found.extend(stems(Role::Center).map(|stem| self.with_stem(stem)));
        found.push(["points0", "points1", "points2"].map(|word| self.find(word)));
        found.push([self.any_of(EAST), self.any_of(NORTH), self.upward()]);
        found.retain(|[x, y, _]| x.and(*y).is_some());
        // Beside any other names for a position, E and N are more likely a modulus and a count.
        if found.is_empty() && self.find("e").and(self.find("n")).is_some() {
            found.push([self.find("e"), self.find("n"), self.upward()]);
        }
        found
    }

    /// Each X, Y and Z that share any other word, as `XCOLLAR` and `Easting_MGA` do with theirs.
    fn other_centers(&self) -> Vec<[Option<usize>; 3]> {
        let is_free = |stem: &str| {
            let has_role = STEMS.iter().any(|(_, stems)| is_among(stem, stems)) || HIGH_STEMS.contains(&stem);
            !has_role && !is_among(stem, NO_PLACE) && (stem.len() > 1 || stem == "t" || stem.parse::<u8>().is_ok())
        };
        let mut found = Vec::new();
        for (x, key) in self.keys.iter().enumerate() {
            let before = EAST.split(' ').chain(["x"]).filter_map(|word| Some(("", key.strip_prefix(word)?)));
            let after = EAST.split(' ').chain(["x"]).filter_map(|word| Some((key.strip_suffix(word)?, "")));
            found.extend(before.chain(after).filter(|(start, end)| is_free(start) || is_free(end)).find_map(
                |(start, end)| {
                    let like =
                        |words: &str| words.split(' ').find_map(|word| self.find(&format!("{start}{word}{end}")));
                    Some([Some(x), Some(like("y").or_else(|| like(NORTH))?), like("z").or_else(|| like(UP))])
                },
            ));
        }
        found
    }

    /// The columns of longitude and latitude.
    pub fn degrees(&self) -> Option<[usize; 2]> {
        Some([self.any_of(LONGITUDE)?, self.any_of(LATITUDE)?])
    }

    /// The column that is named for heights. Beside a width, a `height` is a size.
    fn upward(&self) -> Option<usize> {
        self.each_of(UP).find(|&column| self.keys[column] != "height" || self.any_of("width breadth").is_none())
    }

    /// The Z for an X and Y that have none named like them.
    fn vertical(&self) -> Option<usize> {
        let is_loosely_named = |&column: &usize| {
            let words = words(&self.spelt[column]);
            let is_other = |word: &String| {
                is_among(word, NO_PLACE)
                    || STEMS.iter().any(|(role, stems)| *role != Role::Center && is_among(word, stems))
            };
            words.iter().any(|word| is_among(word, "z elevation elev rl altitude")) && !words.iter().any(is_other)
        };
        let loose = || match (0..self.keys.len()).filter(is_loosely_named).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            _ => None,
        };
        let height = || self.find("h").filter(|_| self.find("w").is_none());
        self.find("z").or_else(|| self.upward()).or_else(loose).or_else(|| self.any_of(DOWN)).or_else(height)
    }

    fn centers(&self) -> Vec<[usize; 3]> {
        let completed = |found: Vec<[Option<usize>; 3]>| -> Vec<[usize; 3]> {
            let whole: Vec<[usize; 3]> = found.iter().copied().filter_map(complete).collect();
            match whole.is_empty() && !found.is_empty() {
                true => {
                    self.vertical().map_or(whole, |z| found.iter().filter_map(|&[x, y, _]| Some([x?, y?, z])).collect())
                }
                false => whole,
            }
        };
        let usual = self.usual_centers();
        let has_corners = !self.corners().is_empty() || self.lone_low_corner().is_some();
        // A Z of its own, or the plain one, makes a second set that the caller must choose from.
        let z = self.find("z").or_else(|| self.upward());
        let mut found = completed(usual.into_iter().map(|[x, y, own]| [x, y, own.or(z)]).collect());
        if found.is_empty() && !has_corners {
            found = completed(self.other_centers());
        }
        // Any plane coordinates are better than degrees.
        if found.is_empty() && !has_corners && self.plane() == self.degrees() {
            found = completed(self.degrees().map(|[x, y]| [Some(x), Some(y), None]).into_iter().collect());
        }
        found
    }

    /// The columns of X and Y, whether or not there is one for Z.
    pub fn plane(&self) -> Option<[usize; 2]> {
        let named = self.usual_centers().into_iter().chain(self.other_centers()).find_map(|[x, y, _]| Some([x?, y?]));
        named.or_else(|| self.degrees()).or_else(|| self.all_of(["i", "j"])).or_else(|| self.all_of(["ix", "iy"]))
    }

    /// Whether the column is named for something that grows downward.
    pub fn is_depth(&self, column: usize) -> bool {
        is_among(&self.keys[column], DOWN)
    }

    /// The columns of length, width and height, or of width, depth and height, perhaps after one word such as `box`.
    pub fn edges(&self) -> [Option<usize>; 3] {
        let after = |stem: &str| {
            let named = |words: &str| words.split(' ').find_map(|word| self.find(&format!("{stem}{word}")));
            match (EDGES.map(named), named("depth d")) {
                ([None, Some(width), Some(height)], Some(depth)) => [Some(width), Some(depth), Some(height)],
                ([Some(length), Some(width), None], Some(depth)) => [Some(length), Some(width), Some(depth)],
                (edges, _) => edges,
            }
        };
        let found = ["", "box", "bbox", "size", "dim", "dimensions", "object"].map(after);
        found.into_iter().rev().max_by_key(|edges| edges.iter().flatten().count()).unwrap_or_default()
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
    pub fn two_sizes(&self) -> Option<[Option<usize>; 3]> {
        let named = stems(Role::Size).map(|stem| self.with_stem(stem));
        named.chain(Some(self.edges()).filter(|[.., z]| z.is_none())).find(|sizes| sizes.iter().flatten().count() == 2)
    }

    /// The columns of red, green and blue.
    pub fn channels(&self) -> Option<[usize; 3]> {
        let spellings = |stem| [["red", "green", "blue"], ["r", "g", "b"]].map(|names| (stem, names));
        let mut spellings = ["", "diffuse", "color", "colour"].into_iter().flat_map(spellings);
        spellings.find_map(|(stem, names)| complete(names.map(|name| self.find(&format!("{stem}{name}")))))
    }

    /// The column that may hold colours as packed words.
    pub fn packed_color(&self) -> Option<usize> {
        self.any_of("rgb rgba argb")
    }

    /// The column that may hold colours as `#rrggbb`.
    pub fn hex_color(&self) -> Option<usize> {
        self.any_of("color colour rgb hex hexcolor hexcolour")
    }

    /// The columns that are named for positions or sizes.
    pub fn geometry(&self) -> Vec<usize> {
        let roles = [Role::Center, Role::Index, Role::Size, Role::Low, Role::High];
        roles.into_iter().flat_map(|role| self.triples(role)).flatten().collect()
    }

    /// For each column, whether its name tells of a row's identity or geometry and not of its content.
    pub fn bookkeeping(&self) -> Vec<bool> {
        const WHOLE: &str = "ijk row rowid fid oid objectid uid uuid guid bhid holeid dhid blockid sampleid pointid \
                             num number sidx block unnamed0 volume vol nx ny nz alpha";
        const LAST_WORDS: [&str; 5] = ["id", "index", "idx", "no", "nr"];
        let geometry = self.geometry();
        let is_bookkeeping = |(column, name): (usize, &String)| {
            words(name).last().is_some_and(|last| LAST_WORDS.contains(&last.as_str()))
                || name.starts_with("__")
                || is_among(&self.keys[column], WHOLE)
                || geometry.contains(&column)
        };
        self.spelt.iter().enumerate().map(is_bookkeeping).collect()
    }

    /// For each column, whether its name tells that its whole numbers are names and not amounts.
    pub fn of_codes(&self) -> Vec<bool> {
        const CODES: &str = "id code class classification category label type kind rock rocktype lith litho lithology zone \
                             domain facies material phase segment instance cluster flag index ijk bhid holeid blockid";
        self.spelt.iter().map(|name| words(name).iter().any(|word| is_among(word, CODES))).collect()
    }
}

/// Whether `word` is one of `words`, which have spaces between them.
pub(in crate::import) fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|own| own == word)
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
