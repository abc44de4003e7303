//! The columns that turn each box its own way, as the labels of a detector do.

use std::f64::consts::TAU;

use glam::{DQuat, EulerRot, Quat};

use super::list::{List, from_columns};
use super::names::Names;
use super::numbers::Numbers;
use crate::import::{Fault, Report};
use crate::parallel;
use crate::scene::Centers;

/// The columns of each box's rotation.
#[derive(Clone, Debug)]
pub(super) enum Pose {
    /// Counter-clockwise about Z, and then perhaps about the box's own Y and X.
    Angles { yaw: usize, pitch: Option<usize>, roll: Option<usize> },
    /// X, Y, Z and W.
    Quaternion([usize; 4]),
}

impl Pose {
    pub fn find(list: &List, names: &Names) -> Option<Self> {
        let has_numbers =
            |column: &usize| list.columns[*column].is_mostly_numbers() && !list.columns[*column].is_blank();
        let quaternion = |stem: &str| {
            let keys = ["x", "y", "z", "w"].map(|part| format!("{stem}{part}"));
            names.all_of(keys.each_ref().map(String::as_str)).filter(|columns| columns.iter().all(has_numbers))
        };
        if let Some(columns) =
            ["q", "quat", "quaternion", "rot", "rotation", "orientation"].into_iter().find_map(quaternion)
        {
            return Some(Self::Quaternion(columns));
        }
        let angle = |keys: &'static str| names.each_of(keys).find(has_numbers);
        Some(Self::Angles {
            yaw: angle("yaw yawangle heading headingangle rotz rotationz rz")?,
            pitch: angle("pitch pitchangle roty rotationy ry"),
            roll: angle("roll rollangle rotx rotationx rx"),
        })
    }

    pub fn columns(&self) -> Vec<usize> {
        match *self {
            Self::Angles { yaw, pitch, roll } => [Some(yaw), pitch, roll].into_iter().flatten().collect(),
            Self::Quaternion(columns) => columns.into(),
        }
    }

    /// Each row's rotation.
    pub fn read(&self, list: &List, centers: &Centers, report: &mut Report) -> Result<Vec<Quat>, Fault> {
        let names: Vec<String> = self.columns().into_iter().map(|column| list.columns[column].name.clone()).collect();
        let is_given = |_, row: usize, value: f64| value.is_finite() || centers.is_gap(row);

        match *self {
            Self::Angles { yaw, pitch, roll } => {
                let zeros = Numbers::repeated(0.0, list.rows);
                let angles = |column: Option<usize>| match column {
                    Some(column) => list.require([column], "an angle", is_given).map(|[angles]| angles),
                    None => Ok(&zeros),
                };
                let angles = [angles(Some(yaw))?, angles(pitch)?, angles(roll)?];
                let is_degrees = is_degrees(&names[0], &angles);
                report.step(format!(
                    "{} in {}",
                    from_columns("turns", &names),
                    if is_degrees { "degrees" } else { "radians" }
                ));
                let rotation = |row: usize| {
                    let [yaw, pitch, roll] =
                        angles.map(|angles| angles.get(row) * if is_degrees { TAU / 360.0 } else { 1.0 });
                    DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll).as_quat()
                };
                Ok(parallel::collect(list.rows, rotation))
            }
            Self::Quaternion(columns) => {
                let parts = list.require(columns, "part of a quaternion", is_given)?;
                let quaternion = |row: usize| DQuat::from_array(parts.map(|part| part.get(row)));
                if let Some(row) = parallel::position(list.rows, |row| {
                    !quaternion(row).length_squared().is_normal() && !centers.is_gap(row)
                }) {
                    return Err(Fault::malformed("the quaternion is no rotation")
                        .at(list.place(row))
                        .help("correct or remove the row"));
                }
                report.step(from_columns("turns", &names));
                Ok(parallel::collect(list.rows, |row| quaternion(row).normalize().as_quat()))
            }
        }
    }
}

/// The name tells the unit. If it does not, radians stay within a turn or so and have fractions.
fn is_degrees(name: &str, angles: &[&Numbers]) -> bool {
    /// Trackers let an angle run on a little, and no set of boxes in degrees stays so close to zero.
    const MOST_RADIANS: f64 = 1.5 * TAU;
    let name = name.to_lowercase();
    let is_small = angles.iter().all(|angles| angles.all(|angle| angle.abs() <= MOST_RADIANS || angle.is_nan()));
    !name.contains("rad") && (name.contains("deg") || name.contains('°') || !is_small)
}
