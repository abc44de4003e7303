//! Figures that take a pass over all voxels, on all cores.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::cells::{child_corner, slots};
use super::grid::Voxels;
use super::tree::Tree;
use crate::scene::{Bounds, Scalar};

impl Voxels {
    /// The extent of the centres under `transform`. For an oblique one it is less than that of the transformed bounds.
    pub(crate) fn center_bounds_under(&self, transform: &DAffine3) -> Bounds {
        let center = |cell| transform.transform_point3(self.center(cell));
        let to_middle = transform.transform_vector3(1.5 * self.cell_size());
        let reach: DVec3 = transform.matrix3.abs() * (1.5 * self.cell_size());
        let pieces: Vec<_> = self.tree.iter().flat_map(Tree::pieces).collect();
        let widened = pieces.into_par_iter().fold(
            || Bounds::EMPTY,
            |mut bounds, (corner, piece)| {
                for leaf in piece.leaves() {
                    let corner = corner + leaf.corner;
                    if bounds.union(Bounds::around(center(corner) + to_middle, reach)) != bounds {
                        let centers = slots(leaf.mask).map(|slot| center(corner + child_corner(slot, 0)));
                        bounds = centers.fold(bounds, Bounds::including);
                    }
                }
                bounds
            },
        );
        widened.reduce(|| Bounds::EMPTY, Bounds::union)
    }

    /// How many voxels have each category of an attribute.
    pub(crate) fn count_categories(&self, attribute: usize) -> Vec<u64> {
        let info = &self.material.attributes[attribute];
        let none = || vec![0; info.labels().map_or(0, <[String]>::len)];
        let offset = self.material.value_offset(attribute);
        let pieces: Vec<_> = self.tree.iter().flat_map(Tree::pieces).collect();
        // Each part has a count for every category, so there are few parts.
        let parts = pieces.par_chunks(pieces.len() / (4 * rayon::current_num_threads()) + 1).map(|part| {
            let mut counts = none();
            for (_, piece) in part {
                count_codes(piece.records(), self.material.record_bytes(), offset, info.encoding.scalar, &mut counts);
            }
            counts
        });
        parts.reduce_with(|a, b| a.iter().zip(b).map(|(a, b)| a + b).collect()).unwrap_or_else(none)
    }
}

/// Counts the codes that lie at `offset` in `records` of `size` bytes. Labels fill regions, so whole groups mostly agree.
fn count_codes(records: &[u8], size: usize, offset: usize, scalar: Scalar, counts: &mut [u64]) {
    const GROUP: usize = 16;
    let mut add = |code: usize, more: usize| counts.get_mut(code).into_iter().for_each(|count| *count += more as u64);
    let code = |record: &[u8]| scalar.bits(scalar.read_key(&record[offset..])) as usize;
    for group in records.chunks(GROUP * size) {
        if group.starts_with(&group[size..]) {
            add(code(group), group.len() / size);
        } else if size == 1 {
            group.iter().for_each(|&code| add(code.into(), 1));
        } else {
            group.chunks_exact(size).for_each(|record| add(code(record), 1));
        }
    }
}
