//! Block models: regular or tensor, turned any way, and perhaps with sub-blocks.

use glam::{DMat3, DQuat, DVec3, Vec3};

use super::grid::{Axis, count_cells, directions};
use crate::import::columns::Numbers;
use crate::import::text::figure;
use crate::import::{Fault, Report};
use crate::memory;
use crate::parallel;
use crate::scene::{Boxes, PerBox};

#[derive(Debug)]
pub(super) struct Blocks {
    pub origin: DVec3,
    pub directions: [DVec3; 3],
    pub axes: [Axis; 3],
    /// Version 1 counts blocks along W first, and version 2 along U.
    pub counts_w_first: bool,
    pub subblocks: Option<Subblocks>,
}

#[derive(Debug)]
pub(super) struct Subblocks {
    /// The cell of the parent, the low corner within it and the high corner, each along U, V and W.
    pub columns: [Numbers; 9],
    /// The high corner of a sub-block that fills its parent.
    pub whole: DVec3,
}

impl Subblocks {
    fn vector(&self, first: usize, row: usize) -> DVec3 {
        DVec3::from([0, 1, 2].map(|axis| self.columns[first + axis].get(row)))
    }
}

impl Blocks {
    pub fn parents(&self) -> Result<usize, Fault> {
        count_cells(&self.axes)
    }

    /// The number of boxes.
    pub fn count(&self) -> Result<usize, Fault> {
        self.subblocks.as_ref().map_or_else(|| self.parents(), |subblocks| Ok(subblocks.columns[0].len()))
    }

    /// The cell that a box is in.
    fn cell(&self, row: usize) -> [usize; 3] {
        let [u, v, w] = self.axes.each_ref().map(Axis::len);
        match &self.subblocks {
            Some(subblocks) => subblocks.vector(0, row).to_array().map(|index| index as usize),
            None if self.counts_w_first => [row / (v * w), row / w % v, row % w],
            None => [row % u, row / u % v, row / (u * v)],
        }
    }

    /// The number of a sub-block's parent.
    pub fn parent_of(&self, row: usize) -> usize {
        let [u, v, w] = self.cell(row);
        (w * self.axes[1].len() + v) * self.axes[0].len() + u
    }

    /// The centre of a box along U, V and W, and its size.
    fn shape(&self, row: usize) -> [DVec3; 2] {
        let cell = self.cell(row);
        let spans = [0, 1, 2].map(|axis| self.axes[axis].cell(cell[axis]));
        let [low, size] = [0, 1].map(|part| DVec3::from(spans.map(|span| span[part])));
        let Some(subblocks) = &self.subblocks else { return [low + 0.5 * size, size] };
        let [from, to] = [3, 6].map(|first| subblocks.vector(first, row) * size / subblocks.whole);
        [low + from.midpoint(to), to - from]
    }

    pub fn boxes(&self, report: &mut Report) -> Result<Boxes, Fault> {
        let count = self.count()?;
        let cells = DVec3::from(self.axes.each_ref().map(|axis| axis.len() as f64));
        if let Some(subblocks) = &self.subblocks {
            let is_bad = |row: usize| {
                let [cell, from, to] = [0, 3, 6].map(|first| subblocks.vector(first, row));
                !(cell.cmpge(DVec3::ZERO) & cell.cmplt(cells) & from.cmple(to)).all()
            };
            if let Some(row) = parallel::position(count, is_bad) {
                return Err(Fault::malformed(format!("has a sub-block, number {row}, that lies in no parent")));
            }
        }
        let shared = match (self.axes.each_ref().map(Axis::shared_width), &self.subblocks) {
            ([Some(u), Some(v), Some(w)], None) => Some(DVec3::new(u, v, w)),
            _ => None,
        };
        memory::check((count * (size_of::<DVec3>() + if shared.is_some() { 0 } else { size_of::<Vec3>() })) as u64)?;
        let turn = directions(self.directions)?;

        let mut boxes = Boxes::new(parallel::collect(count, |row| self.origin + turn * self.shape(row)[0]));
        boxes.sizes = match shared {
            Some(size) => PerBox::Shared(size.as_vec3()),
            None => PerBox::Each(parallel::collect(count, |row| self.shape(row)[1].as_vec3())),
        };
        // A box is its own mirror image, so left-handed axes need no more than a turn.
        let turn = DMat3 { z_axis: turn.z_axis * turn.determinant().signum(), ..turn };
        boxes.rotations = PerBox::Shared(DQuat::from_mat3(&turn).normalize().as_quat());
        if turn.z_axis == DVec3::Z {
            report.rotation_z = Some(turn.x_axis.y.atan2(turn.x_axis.x).to_degrees() + 0.0);
        }
        report.box_size = shared.map(Into::into);
        let what = if self.subblocks.is_some() { "sub-blocks in a grid" } else { "a grid" };
        report.step(format!("{what} of {}", cells.to_array().map(figure).join(" × ")));
        Ok(boxes)
    }
}
