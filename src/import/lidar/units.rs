//! Coordinates whose axes have different units: degrees under heights, or heights in feet over a plan in metres.

use glam::DVec3;

use super::header::{GEO_KEYS, Header, WKT, at};
use crate::import::columns::metres_per_degree;
use crate::scene::Bounds;

const FOOT: f64 = 0.3048;
const SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// What a file's coordinate system says. Lengths are in metres.
#[derive(Default)]
pub(in crate::import) struct Units {
    /// Whether X and Y are longitude and latitude.
    pub is_geographic: Option<bool>,
    plan: Option<f64>,
    height: Option<f64>,
}

/// What to multiply the coordinates of points within `bounds` by for true proportions, and a phrase that says so.
pub(super) fn stretch(header: &Header, bounds: Bounds) -> Option<(DVec3, &'static str)> {
    let text = header.records(WKT).last().map(|text| from_text(&String::from_utf8_lossy(text).to_uppercase()));
    let keys = header.records(GEO_KEYS).last().map(from_keys);
    let units = if header.prefers_wkt { text.or(keys) } else { keys.or(text) }.unwrap_or_default();
    if are_degrees(header, bounds, units.is_geographic) {
        let stretch = metres_per_degree(bounds.center().y).extend(units.height.unwrap_or(1.0));
        return Some((stretch, "X and Y in degrees, drawn in metres"));
    }
    // The two kinds of foot differ by two parts in a million, which no picture shows.
    let ratio = Some(units.height? / units.plan?).filter(|ratio| ratio.is_normal() && (ratio - 1.0).abs() > 1e-4)?;
    Some((DVec3::new(1.0, 1.0, ratio), "Z in another unit than X and Y, drawn in theirs"))
}

/// Writers often leave the coordinate system out or name a wrong one, so the points have a say too.
fn are_degrees(header: &Header, bounds: Bounds, is_geographic: Option<bool>) -> bool {
    let reach = bounds.min.abs().max(bounds.max.abs());
    let step = header.scale[0].abs().max(header.scale[1].abs());
    let steepness = bounds.size().z / bounds.size().truncate().max_element();
    let is_on_globe = !bounds.is_empty() && reach.x <= 360.0 && reach.y <= 90.0;
    is_on_globe
        && match is_geographic {
            Some(true) => step < 1e-4 || steepness > 10.0,
            _ => step < 2e-6 && steepness > 100.0 && steepness.is_finite(),
        }
}

/// Reads GeoTIFF's keys: after a heading, four words each, of which the last is the value if the second is zero.
pub(in crate::import) fn from_keys(directory: &[u8]) -> Units {
    const MODEL: u16 = 1024;
    const GEOGRAPHIC_SYSTEM: u16 = 2048;
    const PROJECTED_SYSTEM: u16 = 3072;
    const PLAN_UNIT: u16 = 3076;
    const HEIGHT_SYSTEM: u16 = 4096;
    const HEIGHT_UNIT: u16 = 4099;
    const GEOGRAPHIC_MODEL: u16 = 2;
    let value = |wanted: u16| {
        let mut keys = directory.chunks_exact(8).skip(1).map(|key| at::<[u16; 4]>(key, 0));
        keys.find(|&[key, place, _, value]| key == wanted && place == 0 && value != 0).map(|[.., value]| value)
    };
    // The numbers are EPSG's: of units, and of the height systems in feet.
    let length = |code| match code {
        9001 => Some(1.0),
        9002 | 8228 => Some(FOOT),
        9003 | 5702 | 6360 => Some(SURVEY_FOOT),
        _ => None,
    };
    let by_system = value(PROJECTED_SYSTEM).map(|_| false).or(value(GEOGRAPHIC_SYSTEM).map(|_| true));
    Units {
        is_geographic: value(MODEL).map(|model| model == GEOGRAPHIC_MODEL).or(by_system),
        plan: value(PLAN_UNIT).and_then(length),
        height: value(HEIGHT_UNIT).or(value(HEIGHT_SYSTEM)).and_then(length),
    }
}

/// Reads either version of well-known text, in capitals. A system's own unit is the last that it names.
fn from_text(text: &str) -> Units {
    let start_of = |text: &str, keywords: &[&str]| keywords.iter().filter_map(|word| text.find(word)).min();
    // A bound system goes on to name another, to which it can be converted.
    let text = text.split("TARGETCRS[").next().unwrap_or(text);
    let vertical = start_of(text, &["VERT_CS[", "VERTCS[", "VERTCRS[", "VERTICALCRS["]);
    let (plan, height) = text.split_at(vertical.unwrap_or(text.len()));
    let unit = |system: &str| {
        let (_, after_name) = system.rsplit_once("UNIT[")?.1.split_once(',')?;
        after_name.split([',', ']']).next()?.trim().parse::<f64>().ok().filter(|unit| (0.01..=1000.0).contains(unit))
    };
    let is_projected = start_of(plan, &["PROJCS[", "PROJCRS[", "PROJECTEDCRS["]).is_some();
    let is_geographic = start_of(plan, &["GEOGCS[", "GEOGCRS[", "GEOGRAPHICCRS[", "CS[ELLIPSOIDAL"]).is_some();
    Units {
        is_geographic: Some(is_geographic && !is_projected),
        plan: unit(plan).filter(|_| is_projected),
        height: unit(height),
    }
}
