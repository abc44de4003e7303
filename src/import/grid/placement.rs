//! Where the cells of a grid lie.

use glam::{DAffine3, DMat3, DVec3};

use super::layout::spelt;
use crate::import::report::GridFigures;
use crate::import::text::{figure, rounded};
use crate::import::{BoxSize, Fault, ReadOptions, Report};
use crate::scene::{Bounds, CellBox};

/// A cell is flat if its volume is less than this share of the product of its edges.
const FLAT: f64 = 1e-6;
/// A direction's component below this is what rounding has left of zero.
const ROUNDING: f64 = 1e-12;

/// The affine of a grid whose first cell has this `center`. A plane or a line may lack edges, which are then of length one.
pub(in crate::import) fn centered(mut edges: [DVec3; 3], center: DVec3) -> DAffine3 {
    for axis in 0..3 {
        if edges[axis] == DVec3::ZERO {
            edges[axis] = edges[(axis + 1) % 3].cross(edges[(axis + 2) % 3]).normalize_or(DVec3::AXES[axis]);
        }
    }
    DAffine3::from_cols(edges[0], edges[1], edges[2], center - 0.5 * (edges[0] + edges[1] + edges[2]))
}

/// An affine, as a layer holds it: a grid along the axes, and a transform that stretches nothing.
pub(super) struct Placement {
    pub origin: DVec3,
    pub size: DVec3,
    pub transform: DAffine3,
}

impl Placement {
    /// The options may give the cells another size, and the axes another order.
    pub fn new(affine: DAffine3, options: &ReadOptions) -> Result<Self, Fault> {
        let order = options.axis_order.unwrap_or_default();
        let affine = order.transform() * affine;
        let edges = [0, 1, 2].map(|axis| affine.matrix3.col(axis));
        let direction =
            |edge: DVec3| edge.normalize_or_zero().map(|part| if part.abs() < ROUNDING { 0.0 } else { part });
        let directions = DMat3::from_cols_array_2d(&edges.map(|edge| direction(edge).into()));
        if !affine.is_finite() || directions.determinant().abs() < FLAT {
            let [x, y, z, corner] = affine.to_cols_array_2d().map(|column| column.map(figure).join(", "));
            let cause =
                format!("has cells that fill no space: their edges are ({x}), ({y}) and ({z}), from ({corner})");
            return Err(Fault::malformed(cause).help("correct its spacing and its orientation"));
        }
        let size = match options.box_size {
            Some(BoxSize::Fixed(size)) => order.in_array(size.into()),
            _ => edges.map(DVec3::length).into(),
        };
        Ok(match directions.abs_diff_eq(DMat3::IDENTITY, ROUNDING) {
            true => Self { origin: affine.translation, size, transform: DAffine3::IDENTITY },
            false => Self { origin: DVec3::ZERO, size, transform: DAffine3 { matrix3: directions, ..affine } },
        })
    }

    /// Says how many `cells` there are and where. `what` they are follows their number.
    pub fn report(&self, cells: CellBox, what: &str, unit: Option<&str>, report: &mut Report) {
        let shape = cells.size().as_usizevec3().to_array();
        let mut phrase = format!("{} {what}", spelt(shape));
        if self.size != DVec3::ONE || unit.is_some() {
            phrase += &format!(" of {}", self.size.to_array().map(|edge| figure(rounded(edge, 6))).join(" × "));
        }
        report.step(unit.into_iter().fold(phrase, |phrase, unit| format!("{phrase} {unit}")));
        let directions = self.transform.matrix3;
        if directions.determinant() < 0.0 {
            report.step("mirrored");
        }
        if directions.to_cols_array().iter().filter(|part| part.abs() > FLAT).count() > 3 {
            report.step("oblique");
        }

        let affine = self.transform * DAffine3::from_mat3_translation(DMat3::from_diagonal(self.size), self.origin);
        // The figures are in the file's own units.
        let to_file = report.stretch.map(|stretch| DAffine3::from_scale(DVec3::from(stretch).recip()));
        let affine = to_file.map_or(affine, |to_file| to_file * affine);
        let lengths = to_file.map(|_| [0, 1, 2].map(|axis| affine.matrix3.col(axis).length()));
        let first_center = affine.transform_point3(DVec3::splat(0.5));
        let bounds = Bounds::new(DVec3::ZERO, cells.size().as_dvec3()).transformed(&affine);
        report.grid = Some(Box::new(GridFigures {
            shape,
            spacing: lengths.unwrap_or(self.size.into()),
            unit: unit.map(String::from),
            affine: [0, 1, 2].map(|axis| (affine.matrix3.row(axis).extend(first_center[axis]) + 0.0).into()),
            min: bounds.min.into(),
            max: bounds.max.into(),
        }));
    }
}
