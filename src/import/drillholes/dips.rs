//! Which way a dip points. No file says, and programs differ.

use glam::DVec3;

use crate::import::text::counted;
use crate::import::{DipSign, ReadOption, Report, message};

impl DipSign {
    /// The one by which most holes go down. `dips` has the mean of each hole's, from a column with that `name`. Only
    /// wells have a measured depth.
    pub(super) fn find(name: &str, are_wells: bool, mut dips: Vec<f64>, report: &mut Report) -> Self {
        /// Wells start upright, and holes in mines are seldom flatter than this.
        const STEEP: f64 = 45.0;
        dips.sort_unstable_by(f64::total_cmp);
        let positive = dips.iter().filter(|dip| **dip > 0.0).count();
        let negative = dips.iter().filter(|dip| **dip < 0.0).count();
        let may_be_upright = name.to_lowercase().starts_with("inc") && negative == 0;
        let sign = match () {
            () if may_be_upright && dips.get(dips.len() / 2).is_some_and(|usual| are_wells || *usual < STEEP) => {
                Self::FromVertical
            }
            () if positive > negative => Self::PositiveDown,
            () => Self::NegativeDown,
        };
        let upward = positive.min(negative);
        let other = if sign == Self::PositiveDown { Self::NegativeDown } else { Self::PositiveDown };
        // A few holes from underground go up. If many do, they may be the most.
        let doubt = match sign {
            _ if 4 * upward > dips.len() => {
                Some((format!("{} up, and the others down", counted(upward as u64, "hole goes", "holes go")), other))
            }
            Self::PositiveDown if may_be_upright => {
                Some((format!("{name} is read from the horizontal"), Self::FromVertical))
            }
            Self::FromVertical if !are_wells && dips[dips.len() / 2] > STEEP / 2.0 => {
                Some((format!("{name} is read from the vertical"), other))
            }
            _ => None,
        };
        if let Some((doubt, other)) = doubt {
            report.warn(message![doubt, "; if that is wrong, add ", ReadOption::Dip.to(other.name())]);
        }
        sign
    }

    pub(super) fn phrase(self) -> &'static str {
        match self {
            Self::PositiveDown => "a positive dip is down",
            Self::NegativeDown => "a negative dip is down",
            Self::FromVertical => "dips are from the vertical",
        }
    }

    /// The direction of a hole, from degrees. The azimuth runs clockwise from +Y.
    pub(super) fn direction(self, azimuth: f64, dip: f64) -> DVec3 {
        let rise = match self {
            Self::PositiveDown => -dip,
            Self::NegativeDown => dip,
            Self::FromVertical => dip - 90.0,
        };
        let (east, north) = azimuth.to_radians().sin_cos();
        let (up, level) = rise.to_radians().sin_cos();
        DVec3::new(east * level, north * level, up)
    }
}
