//! What the columns of drillhole tables are called.

use crate::import::columns::Names;

const HOLE: &str = "bhid holeid dhid hole holename holeno holenumber holenum holenr holecode drillhole drillholeid \
                    drillholename dhname dh ddh borehole boreholeid boreholename bhname bh well wellid wellname collarid \
                    siteid hid sondaje sondeo furo sondage trou bohrung id name";
const FROM: &str = "from depthfrom fromdepth mfrom fromm fromft sampfrom samplefrom geolfrom intervalfrom startdepth \
                    depthstart topdepth depthtop start top desde de von";
const TO: &str = "to depthto todepth mto tom toft sampto sampleto geolto intervalto enddepth depthend basedepth depthbase \
                  bottomdepth depthbottom end base bottom hasta ate até a bis";
const STATION: &str = "at depth distance dist md measureddepth surveydepth depthat atdepth downholedepth dhdepth station \
                       profundidad prof profondeur teufe from depthfrom";
const AZIMUTH: &str = "azimuth az azi azim azm brg bearing azimut azimute gridazimuth azimuthgrid azigrid utmazimuth \
                       azimuthutm natazimuth trueazimuth azimuthtrue collarazimuth surveyazimuth dipdirection dipdir trend";
const DIP: &str = "dip plunge collardip surveydip inclination incl inc inclinacion inclinación mergulho pendage";
const LENGTH: &str =
    "maxdepth totaldepth finaldepth eoh eohdepth enddepth holedepth holelength totallength length depth td";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Collar,
    Survey,
    Intervals,
    /// Intervals that have positions already, and so open by themselves.
    PlacedIntervals,
}

/// The columns of a table that have a meaning for drillholes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Meanings {
    pub hole: usize,
    pub position: Option<[usize; 3]>,
    pub interval: Option<[usize; 2]>,
    /// The depth of a survey.
    pub station: Option<usize>,
    /// Azimuth and dip.
    pub direction: Option<[usize; 2]>,
    /// That of a whole hole.
    pub length: Option<usize>,
    /// Whether the depth is called a measured one, as it is in oil and gas.
    pub are_wells: bool,
}

impl Meanings {
    /// There are none unless a column names the hole.
    pub fn find(names: &[String]) -> Option<Self> {
        let keys = Names::new(names);
        let first = |words: &str| keys.each_of(words).next();
        let both = |one: &str, other: &str| Some([first(one)?, first(other)?]);
        Some(Self {
            hole: first(HOLE)?,
            position: keys.position().filter(|&[.., z]| !keys.is_depth(z)),
            interval: both(FROM, TO),
            station: first(STATION),
            direction: both(AZIMUTH, DIP),
            length: first(LENGTH),
            are_wells: first("md measureddepth").is_some(),
        })
    }

    /// What a table with these columns is. The `name` of its file settles what they leave open.
    pub fn role(&self, name: &str) -> Option<Role> {
        let is_survey = self.station.is_some() && self.direction.is_some();
        match self {
            _ if is_survey && name.to_lowercase().contains("surv") => Some(Role::Survey),
            Self { position: Some(_), .. } if name.to_lowercase().contains("collar") => Some(Role::Collar),
            Self { interval: Some(_), position: Some(_), .. } => Some(Role::PlacedIntervals),
            Self { interval: Some(_), .. } => Some(Role::Intervals),
            Self { position: Some(_), .. } => Some(Role::Collar),
            _ => is_survey.then_some(Role::Survey),
        }
    }
}
