//! What the columns of drillhole tables are called, and what that makes of a table.

use super::header::{Frame, Grid, Header};

const HOLE: &str = "bhid holeid dhid hole holename holeno holenumber holenum holenr holecode drillhole drillholeid \
                    drillholename dhname dh ddh borehole boreholeid boreholename bhname bh well wellid wellname collarid \
                    siteid hid sondaje sondeo furo sondage trou bohrung";
const HOLE_WORDS: &str = "hole drillhole borehole bhid holeid dhid";
const ID_WORDS: &str = "id no nr num number name code";
const FROM: &str = "from depthfrom fromdepth mfrom fromm fromft sampfrom samplefrom geolfrom intervalfrom startdepth \
                    depthstart topdepth depthtop depth1 start top desde de von";
const TO: &str = "to depthto todepth mto tom toft sampto sampleto geolto intervalto enddepth depthend basedepth depthbase \
                  bottomdepth depthbottom depth2 end base bottom hasta ate até a bis";
const STATION: &str = "at depth distance dist md measureddepth surveydepth depthat atdepth downholedepth dhdepth station \
                       profundidad prof profondeur teufe from depthfrom";
const AZIMUTH: &str = "gridazimuth azimuthgrid azigrid azimuth az azi azim azm brg bearing azimut azimute collarazimuth \
                       surveyazimuth";
/// These are as often said of a vein or a fault as of a hole.
const DIP_DIRECTION: &str = "dipdirection dipdir trend";
const DIP: &str =
    "dip plunge collardip surveydip inclination incl inc inclinacion inclinación buzamiento mergulho pendage";
const STRUCTURE: &str = "structure struct alpha beta strike";
const LENGTH: &str =
    "maxdepth totaldepth finaldepth eoh eohdepth enddepth holedepth holelength totallength length depth td";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Collar,
    Survey,
    Intervals,
    /// Intervals that have positions already, and so open by themselves.
    PlacedIntervals,
    /// What was measured at single depths, such as structures and densities.
    Points,
}

/// The columns of a table that have a meaning for drillholes.
#[derive(Clone, Debug)]
pub(super) struct Meanings {
    pub hole: usize,
    /// Whether that is called a hole, and not only an `id` or a `name`.
    pub names_hole: bool,
    /// The first is the one in use.
    pub grids: Vec<Grid>,
    from: Option<usize>,
    to: Option<usize>,
    /// Whether an interval's second column is its length, and not its end.
    pub has_lengths: bool,
    /// The depth of a survey.
    pub station: Option<usize>,
    azimuths: Vec<(usize, Frame)>,
    pub dip: Option<usize>,
    /// That of a whole hole.
    pub length: Option<usize>,
    /// Whether the depth is called a measured one, as it is in oil and gas.
    pub are_wells: bool,
    /// Whether the directions seem to be those of planes in the rock.
    are_planes: bool,
    pub columns: usize,
}

/// Whether the `name` of a file or a sheet has this in it.
pub(super) fn says(name: &str, word: &str) -> bool {
    name.to_lowercase().contains(word)
}

/// Whether the first of some `grids` has all three axes.
pub(super) fn is_placed(grids: &[Grid]) -> bool {
    grids.first().is_some_and(|grid| grid.height.is_some())
}

impl Meanings {
    /// There are none unless a column names the hole.
    pub fn find(names: &[String]) -> Option<Self> {
        let header = Header::new(names);
        let is_id = |&own: &usize| header.ends_in(own, HOLE_WORDS) || header.ends_in(own, ID_WORDS);
        let named = header.exact(HOLE).or_else(|| header.with(&format!("{HOLE_WORDS} dh ddh bh well")).find(is_id));
        let hole = named.or_else(|| header.exact("id name"))?;
        let mut grids = header.grids();
        // Any list of things may have ids, so its coordinates must be beyond doubt.
        grids.retain(|_| named.is_some() || header.keys.position().is_some_and(|[.., z]| !header.keys.is_depth(z)));

        // Beside a position, a start and an end are those of the drilling.
        let from = header.exact(FROM).filter(|&own| !is_placed(&grids) || says(&names[own], "from"));
        let depth = |word: &str| header.with(word).find(|&own| !header.has(own, "x y z"));
        let ends = from.zip(header.exact(TO)).or_else(|| depth("from").zip(depth("to")));
        let from = ends.map(|(from, _)| from).or(from).or_else(|| depth("from"));
        let length = || header.exact("length len interval thickness width").or_else(|| depth("length"));
        let station = header.exact(STATION).or_else(|| depth("depth distance dist md"));

        let mut azimuths: Vec<usize> = header.keys.each_of(AZIMUTH).chain(header.with(AZIMUTH)).collect();
        let dip_direction = header.exact(DIP_DIRECTION).filter(|_| azimuths.is_empty());
        azimuths.extend(dip_direction.or_else(|| header.exact("direction dir")));
        let is_dip = |own: &usize| !header.has(*own, "dir direction") && !azimuths.contains(own);
        Some(Self {
            hole,
            names_hole: named.is_some(),
            grids,
            from,
            to: ends.map(|(_, to)| to).or_else(|| from.and_then(|_| length())),
            has_lengths: ends.is_none(),
            station: station.or_else(|| header.exact("to length")),
            dip: header.exact(DIP).or_else(|| header.with(DIP).find(is_dip)),
            azimuths: azimuths.iter().map(|&own| (own, Frame::of(&names[own]))).collect(),
            length: header.exact(LENGTH),
            are_wells: header.exact("md measureddepth").is_some(),
            are_planes: (dip_direction.is_some() && names.len() > 4)
                || (0..names.len()).any(|own| header.has(own, STRUCTURE)),
            columns: names.len(),
        })
    }

    pub fn interval(&self) -> Option<[usize; 2]> {
        Some([self.from?, self.to?])
    }

    /// Azimuth and dip: of several azimuths, the one in the `frame` of the collars.
    pub fn direction(&self, frame: Frame) -> Option<[usize; 2]> {
        let alike = self.azimuths.iter().find(|(_, own)| *own == frame && frame != Frame::Unstated);
        Some([alike.or(self.azimuths.first())?.0, self.dip?])
    }

    /// The columns that hold depths in a table with this `role`.
    pub fn depths(&self, role: Role) -> Vec<usize> {
        match role {
            Role::Collar => self.length.into_iter().collect(),
            Role::Survey | Role::Points => self.station.into_iter().collect(),
            Role::Intervals | Role::PlacedIntervals => self.from.into_iter().chain(self.to).collect(),
        }
    }

    /// Those that hold numbers there, whatever words stand among them.
    pub fn numbers(&self, role: Role) -> Vec<usize> {
        let mut columns = self.depths(role);
        if matches!(role, Role::Collar | Role::Survey) {
            columns.extend(self.grids.iter().flat_map(|grid| grid.columns()));
            columns.extend(self.azimuths.iter().map(|(own, _)| *own).chain(self.dip));
        }
        columns
    }

    /// The columns that a table needs for a `role`, and this one does not have.
    pub fn lacks(&self, role: Role) -> Option<String> {
        let needs: &[(&str, bool)] = match role {
            Role::Collar => &[("X and Y", !self.grids.is_empty())],
            Role::Survey => &[
                ("Depth", self.station.is_some()),
                ("Azimuth", !self.azimuths.is_empty()),
                ("Dip", self.dip.is_some()),
            ],
            _ => &[("From", self.from.is_some()), ("To", self.to.is_some())],
        };
        let lacking: Vec<&str> = needs.iter().filter(|(_, is_there)| !is_there).map(|(name, _)| *name).collect();
        (!lacking.is_empty()).then(|| lacking.join(" and "))
    }

    /// What a table with these columns is. The `name` of its file settles what they leave open.
    pub fn role(&self, name: &str) -> Option<Role> {
        let has_plane = !self.grids.is_empty();
        let is_placed = is_placed(&self.grids);
        let has_angle = self.dip.is_some() || !self.azimuths.is_empty();
        let has_surveys = self.lacks(Role::Survey).is_none();
        let is_survey = has_surveys && !self.are_planes && !says(name, "struc");
        Some(match self.interval() {
            _ if has_plane && says(name, "collar") => Role::Collar,
            _ if has_surveys && says(name, "surv") => Role::Survey,
            Some(_) if is_placed => Role::PlacedIntervals,
            // They tell of nothing but the direction.
            Some(_) if is_survey && self.columns == 5 => Role::Survey,
            Some(_) => Role::Intervals,
            None if is_placed => Role::Collar,
            None if is_survey => Role::Survey,
            None if has_plane => Role::Collar,
            // It is refused for what it lacks, since the holes would be drawn straight down without it.
            None if has_angle && self.names_hole && says(name, "surv") => Role::Survey,
            None if self.station.is_some() && self.names_hole => Role::Points,
            None => return None,
        })
    }
}
