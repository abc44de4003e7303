//! Rotated Datamine models, whose centres are local: world = (X0, Y0, Z0) + turn · local.

use glam::DVec3;

use super::list::List;
use super::names::Names;
use super::shape::{self, Points, Turn};
use crate::import::text::quoted;
use crate::import::{Fault, Report};
use crate::parallel;
use crate::scene::Centers;

/// Where a model lies in the world.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    origin: DVec3,
    pub turn: Turn,
}

impl Frame {
    /// The frame that every row repeats, if the list has the columns of one.
    pub fn find(list: &List, names: &Names) -> Result<Option<Self>, Fault> {
        let Some([x, y, z, _]) = names.all_of(["x0", "y0", "z0", "angle1"]) else { return Ok(None) };
        let only = |column: usize| list.columns[column].numbers()?.constant();
        let origin = only(x).zip(only(y)).zip(only(z)).map(|((x, y), z)| DVec3::new(x, y, z));
        let mut turns = Vec::new();
        // Unless the file says otherwise, the turns are about Z, X and Z again.
        for (number, usual_axis) in [(1, 3.0), (2, 1.0), (3, 3.0)] {
            let value = |stem: &str, default: f64| {
                let Some([column]) = names.all_of([&format!("{stem}{number}")]) else { return Ok(default) };
                let is_valid = |value: &f64| stem == "angle" || value.is_nan() || [0.0, 1.0, 2.0, 3.0].contains(value);
                only(column).filter(is_valid).map(|value| if value.is_finite() { value } else { 0.0 }).ok_or(column)
            };
            match value("angle", 0.0).and_then(|degrees| Ok((degrees, value("rotaxis", usual_axis)?))) {
                Ok((degrees, axis)) => turns.extend((axis as usize).checked_sub(1).map(|axis| (axis, degrees))),
                Err(_) if names.all_of(["rotaxis1"]).is_none() => return Ok(None),
                Err(column) => return Err(no_single_frame(list, column)),
            }
        }
        match origin {
            Some(origin) => Ok(origin.is_finite().then(|| Self { origin, turn: Turn::clockwise(&turns) })),
            None if names.all_of(["rotaxis1"]).is_none() => Ok(None),
            None => {
                Err(no_single_frame(list, [x, y, z].into_iter().find(|&column| only(column).is_none()).unwrap_or(x)))
            }
        }
    }

    /// The `centers` in the world. Exports may have put them there already, and kept the columns of the frame.
    pub fn place(&self, centers: Centers, report: &mut Report) -> Centers {
        let points = Points::new(&centers);
        let is_in_world = match [Turn::NONE, self.turn].map(|turn| shape::is_on_grid(&points, turn)) {
            [upright, turned] if upright != turned => turned,
            _ => points.sample().next().is_some_and(|(_, center)| center.distance(self.origin) < center.length()),
        };
        if is_in_world || (self.origin == DVec3::ZERO && self.turn == Turn::NONE) {
            return centers;
        }
        report.step("moved from Datamine's local coordinates to the world");
        let rotation = self.turn.rotation();
        let in_world = |row: usize| self.origin + rotation * points.anywhere(row);
        let axis = |axis: usize| parallel::collect(centers.len(), |row| in_world(row)[axis]);
        Centers::from_axes([0, 1, 2].map(|own| axis(own).into())).with_gaps()
    }
}

fn no_single_frame(list: &List, column: usize) -> Fault {
    let cause = format!(
        "is a rotated Datamine model whose column {} gives no single frame",
        quoted(&list.columns[column].name)
    );
    Fault::malformed(cause).help("give each model a file of its own, with axes from 1 to 3")
}
