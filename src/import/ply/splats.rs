//! The colours of Gaussian splats, which store theirs as spherical harmonics.

use crate::import::Report;
use crate::import::columns::{Column, List, Names};
use crate::parallel;

/// The harmonic of degree zero, which is the same in every direction: 1 / (2 √π).
const CONSTANT_HARMONIC: f64 = 0.282_094_791_773_878_14;

/// Gives splats the colour that they have on average over all directions. Other points stay as they are.
pub(super) fn add_colors(points: &mut List, report: &mut Report) {
    let find =
        |channel: usize| points.columns.iter().find(|column| column.name == format!("f_dc_{channel}"))?.numbers();
    let [Some(red), Some(green), Some(blue)] = [0, 1, 2].map(|channel| find(channel).cloned()) else { return };
    report.step("the centres of Gaussian splats");
    // Their scales are logarithms, and no sizes of boxes.
    points.is_scan = true;
    if Names::new(points.columns.iter().map(|column| &column.name)).channels().is_some() {
        return;
    }
    for (name, terms) in [("red", red), ("green", green), ("blue", blue)] {
        let byte = |row: usize| (255.0 * (0.5 + CONSTANT_HARMONIC * terms.get(row))).round() as u8;
        let bytes: Vec<u8> = parallel::collect(points.rows, byte);
        points.columns.push(Column { white: Some(u8::MAX.into()), ..Column::of_numbers(name, bytes) });
    }
}
