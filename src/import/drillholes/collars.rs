//! Which coordinates place the collars, and which collars lie far from the rest.

use glam::DVec3;

use super::header::Grid;
use super::table::Table;
use super::units::Unit;
use crate::import::columns::{Names, Numbers, draw_in_metres, find_column};
use crate::import::{Fault, ReadOption, ReadOptions, Report, message};

impl Table {
    /// The coordinates in use, in a table of collars.
    pub fn grid(&self) -> Grid {
        self.meanings.grids[0]
    }

    pub fn is_in_degrees(&self) -> bool {
        Names::new(self.names()).degrees() == Some(self.grid().plane)
    }

    /// Takes the coordinates that the options name, and warns if there was a choice and they name none.
    pub fn choose_grid(&mut self, options: &ReadOptions, report: &mut Report) {
        let names = self.names();
        let spelt = |grid: &Grid| grid.columns().map(|own| &*names[own]).collect::<Vec<_>>().join(",");
        let wanted = options.position.as_ref().map(|three| three.each_ref().map(|name| find_column(&names, name)));
        if let Some([Some(x), Some(y), Some(z)]) = wanted {
            self.meanings.grids = vec![Grid::of([x, y, z])];
        } else if wanted.is_some() {
            // The option may be meant for another input of the scene.
            report.warn(message![format!("{} does not have the columns of ", self.name), ReadOption::Position]);
        }
        let taken = spelt(&self.grid());
        report.step(format!("collars at {taken}"));
        let degrees = Names::new(&names).degrees();
        let others: Vec<String> =
            self.meanings.grids[1..].iter().filter(|own| Some(own.plane) != degrees).map(spelt).collect();
        if !others.is_empty() {
            let doubt = format!("the collars are placed by {taken}, and not by {}; choose with ", others.join(" or "));
            report.warn(message![doubt, ReadOption::Position]);
        }
        if self.grid().height.is_none() {
            report.warn(format!("{} has no column for Z, so all holes start at 0", self.name));
        }
    }

    /// X, Y and Z of each row in one `unit`.
    pub fn coordinates(&self, unit: Option<Unit>, report: &mut Report) -> Result<[Numbers; 3], Fault> {
        let Grid { plane: [x, y], height } = self.grid();
        let z = height.map_or_else(|| Ok(Numbers::repeated(0.0, self.list.rows)), |z| self.lengths(z, unit))?;
        let mut axes = [self.lengths(x, unit)?, self.lengths(y, unit)?, z];
        if self.is_in_degrees() {
            // A collar that was never filled in would move the latitude at which all are scaled.
            let [x, y, _] = &axes;
            axes[1] =
                Numbers::from_fn(
                    y.len(),
                    |row| if [x.get(row), y.get(row)] == [0.0; 2] { f64::NAN } else { y.get(row) },
                );
            draw_in_metres(&mut axes, report);
        }
        Ok(axes)
    }
}

/// Tells whether a collar lies far from nearly all `places`, whose holes are up to so `long`. Unlike the rule for a
/// table's rows it needs only three, since the holes give a scale.
pub(super) fn far_from(mut places: Vec<DVec3>, long: f64) -> impl Fn(DVec3) -> bool {
    /// One in so many places may be far.
    const FAR_SHARE: usize = 10;
    /// It is so many times as far from the middle as the others reach.
    const FAR_REACHES: f64 = 10.0;
    // Collars that were never filled in may be many, but they are all in one place.
    places.sort_unstable_by_key(|place| place.to_array().map(f64::to_bits));
    places.dedup();
    let count = places.len();
    let mut ranked = |rank: usize, by: &dyn Fn(DVec3) -> f64| {
        by(*places.select_nth_unstable_by(rank, |a, b| by(*a).total_cmp(&by(*b))).1)
    };
    let bulk = (count >= 3).then(|| {
        let middle = DVec3::from([0, 1, 2].map(|axis| ranked(count / 2, &|place| place[axis])));
        (middle, ranked(count - 1 - count.div_ceil(FAR_SHARE), &|place| place.distance(middle)).max(long))
    });
    move |place| bulk.is_some_and(|(middle, reach)| place.distance(middle) > FAR_REACHES * reach)
}
