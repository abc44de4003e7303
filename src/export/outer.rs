//! Which faces of some boxes can be seen from outside.
//!
//! A face is inner if faces of neighbours, in its plane and turned toward it, cover all of it. So a block hides the
//! faces of the sub-blocks beside it, and they together hide its own.

use glam::{DMat3, DVec3, I64Vec3};
use rayon::prelude::*;

use super::selection::Selection;
use crate::parallel;

/// Faces meet if they are within this share of the shortest edge.
const TOLERANCE: f64 = 1.0 / 256.0;
/// A face is compared with at most so many others. Among more, it is kept.
const MAX_NEIGHBORS: usize = 1 << 12;

/// One side of one box.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Face {
    pub row: usize,
    pub axis: usize,
    pub is_high: bool,
}

/// A face in the boxes' own frame, in steps of the tolerance.
struct Patch {
    plane: i64,
    low: [i64; 2],
    high: [i64; 2],
    face: Face,
    /// A flat box hides nothing, not even its own other side.
    is_solid: bool,
}

impl Patch {
    fn area_within(&self, other: &Self) -> i128 {
        let side = |axis: usize| (self.high[axis].min(other.high[axis]) - self.low[axis].max(other.low[axis])).max(0);
        i128::from(side(0)) * i128::from(side(1))
    }
}

/// A box in that frame and those steps.
#[derive(Clone, Copy)]
struct Block {
    low: I64Vec3,
    high: I64Vec3,
    row: usize,
}

impl Block {
    fn patch(&self, axis: usize, is_high: bool) -> Patch {
        let across = [(axis + 1) % 3, (axis + 2) % 3];
        Patch {
            plane: if is_high { self.high[axis] } else { self.low[axis] },
            low: across.map(|axis| self.low[axis]),
            high: across.map(|axis| self.high[axis]),
            face: Face { row: self.row, axis, is_high },
            is_solid: self.low[axis] < self.high[axis],
        }
    }

    /// Whether its high face across `axis` is the very same as the low one of `next`.
    fn abuts(&self, next: &Self, axis: usize) -> bool {
        let [own, other] = [self.patch(axis, true), next.patch(axis, false)];
        own.is_solid && other.is_solid && (own.plane, own.low, own.high) == (other.plane, other.low, other.high)
    }
}

fn blocks_of(selection: &Selection) -> Vec<Block> {
    let boxes = &selection.boxes;
    let least_edge = |row| selection.size(row).map(|edge| if edge > 0.0 { edge } else { f64::MAX }).min_element();
    let step = parallel::reduce(selection.len(), f64::MAX, least_edge, f64::min) * TOLERANCE;
    let to_frame = DMat3::from_quat(boxes.unit_rotation(0)).transpose();
    parallel::collect(selection.len(), |row| {
        let half = selection.size(row) / 2.0;
        // From a corner of the first box, a grid's faces lie at whole steps, as far as can be from being rounded apart.
        let center = to_frame * (boxes.centers.get(row) - boxes.centers.get(0)) + selection.size(0) / 2.0;
        let far = DVec3::splat((i64::MAX / 4) as f64);
        let [low, high] = [center - half, center + half].map(|at| (at / step).round().clamp(-far, far).as_i64vec3());
        Block { low, high, row }
    })
}

/// The outer faces, in the order of their boxes. Boxes that are each turned their own way hide none.
pub(super) fn outer_faces(selection: &Selection) -> Vec<Face> {
    let rotations = selection.boxes.rotations.as_slice();
    let are_alike = rotations.iter().all(|rotation| *rotation == rotations[0]);
    let mut blocks = blocks_of(selection);
    let mut outer = Vec::new();
    for axis in 0..3 {
        // Nearly all faces of a model are shared whole with the next box in line, and need no search.
        let [along, across, up] = [axis, (axis + 1) % 3, (axis + 2) % 3];
        blocks.par_sort_unstable_by_key(|block| [up, across, along].map(|axis| block.low.as_ref()[axis]));
        let abuts_next = parallel::collect(blocks.len(), |place| {
            are_alike && blocks.get(place + 1).is_some_and(|next| blocks[place].abuts(next, axis))
        });
        let mut patches = parallel::flat_map(2 * blocks.len(), |number| {
            let place = number / 2;
            let is_high = number % 2 == 1;
            let is_shared = if is_high { abuts_next[place] } else { place > 0 && abuts_next[place - 1] };
            (!is_shared).then(|| blocks[place].patch(axis, is_high)).filter(|patch| patch.area_within(patch) > 0)
        });
        patches.par_sort_unstable_by_key(|patch| (patch.plane, patch.face.is_high, patch.low));
        let sides = patches.chunk_by(|a, b| a.plane == b.plane).flat_map(|plane| {
            let (lows, highs) = plane.split_at(plane.partition_point(|patch| !patch.face.is_high));
            [(lows, highs), (highs, lows)]
        });
        let uncovered = parallel::each(sides, |(own, facing)| {
            let cover = Cover::new(if are_alike { facing } else { &[] });
            parallel::flat_map(own.len(), |patch| (!cover.hides(&own[patch])).then_some(own[patch].face))
        });
        outer.extend(uncovered.into_iter().flatten());
    }
    outer.par_sort_unstable();
    outer
}

/// The faces on one side of a plane, in the order of their low corners.
#[derive(Clone, Copy)]
struct Cover<'a> {
    patches: &'a [Patch],
    /// The greatest width of any, each way.
    reach: [i64; 2],
}

impl<'a> Cover<'a> {
    fn new(patches: &'a [Patch]) -> Self {
        let reach = [0, 1].map(|axis| patches.iter().map(|it| it.high[axis] - it.low[axis]).max().unwrap_or(0));
        Self { patches, reach }
    }

    fn hides(&self, patch: &Patch) -> bool {
        let whole = patch.area_within(patch);
        let mut parts: Vec<&Patch> = Vec::new();
        let mut covered = 0;
        let first = [0, 1].map(|axis| patch.low[axis] - self.reach[axis] + 1);
        let from = |corner: [i64; 2]| self.patches.partition_point(|other| other.low < corner);
        let mut next = from(first);
        for _ in 0..MAX_NEIGHBORS {
            let Some(other) = self.patches.get(next).filter(|other| other.low[0] < patch.high[0]) else { break };
            next = match other.low {
                [column, along] if along < first[1] => from([column, first[1]]),
                [column, along] if along >= patch.high[1] => from([column + 1, first[1]]),
                _ => next + 1,
            };
            let area = if other.is_solid { other.area_within(patch) } else { 0 };
            if area == whole {
                return true;
            }
            // Parts that overlap each other would be counted twice.
            if area > 0 && parts.iter().all(|part| part.area_within(other) == 0) {
                covered += area;
                parts.push(other);
            }
        }
        covered == whole
    }
}
