//! Sizes the blocks of a sub-blocked model from their centres alone.
//!
//! A parent that is split in `n` along an axis has centres at odd multiples of `1 / 2n` of its edge. So once the parents'
//! grid is known, a centre's place in its parent tells its size. Neighbouring parents propose that grid.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, I64Vec3, Vec3};
use rayon::prelude::*;

use super::points::Points;
use crate::import::text::roundest;
use crate::parallel;

/// About how many rows propose and test the parents' grid.
const TESTED_ROWS: usize = 1 << 16;
/// The most steps of the fine grid along a parent's edge.
const LONGEST_EDGE: i64 = 128;
/// How many proposals for each axis are tried.
const PROPOSALS: usize = 3;
/// How far a centre may be from the fine grid, in steps.
const TOLERANCE: f64 = 0.25;

/// The parents along one axis, in steps of the fine grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Parents {
    edge: i64,
    /// Where one has its centre.
    center: i64,
}

impl Parents {
    /// Those of an axis along which none is split.
    const UNSPLIT: Self = Self { edge: 1, center: 0 };

    /// The parent that holds `mark`, and how many half steps it is from the parent's low face.
    fn locate(self, mark: i64) -> (i64, i64) {
        let half_steps = 2 * (mark - self.center) + self.edge;
        (half_steps.div_euclid(2 * self.edge), half_steps.rem_euclid(2 * self.edge))
    }

    /// How many blocks like that at `mark` fit along the edge of a split parent, if one can have its centre there.
    ///
    /// The place tells each halving. A split in three or five leaves a block in the middle, and so is taken as given.
    fn parts(self, mark: i64) -> Option<i64> {
        let twos = self.locate(mark).1.trailing_zeros();
        (twos <= self.edge.trailing_zeros()).then(|| self.edge >> twos)
    }
}

/// A block in its parent.
#[derive(Clone, Copy)]
struct Block {
    parent: [i64; 3],
    parts: I64Vec3,
    is_central: bool,
}

impl Block {
    fn at(mark: I64Vec3, parents: [Parents; 3]) -> Option<Self> {
        let located = [0, 1, 2].map(|axis| parents[axis].locate(mark[axis]));
        Some(Self {
            parent: located.map(|(parent, _)| parent),
            parts: I64Vec3::new(parents[0].parts(mark.x)?, parents[1].parts(mark.y)?, parents[2].parts(mark.z)?),
            is_central: (0..3).all(|axis| located[axis].1 == parents[axis].edge),
        })
    }
}

/// The size of the parents and of each row's block. All centres lie on the grid with these `steps`.
pub(super) fn find(points: &Points, steps: DVec3) -> Option<(DVec3, Vec<Vec3>)> {
    let (_, anchor) = points.sample().next()?;
    let per_step = steps.recip();
    let cell_of = |place: DVec3| (place - anchor) * per_step;
    let span = (points.bounds().size() * per_step).round();
    let is_full = points.count() as f64 >= (span + 1.0).element_product();
    if is_full || !points.sample().all(|(_, place)| cell_of(place).abs_diff_eq(cell_of(place).round(), TOLERANCE)) {
        return None;
    }
    // Far from any model's size, the limit only keeps the arithmetic in range.
    let mark_of = |place: DVec3| {
        let cell = cell_of(place).clamp(DVec3::splat(-1e15), DVec3::splat(1e15));
        (cell + DVec3::splat(0.5).copysign(cell)).as_i64vec3()
    };
    if points.rows() > 2 * TESTED_ROWS && !has_rhythm(points, mark_of) {
        return None;
    }
    let mark = |row: usize| points.in_bulk(row).map(mark_of);
    let mask = (points.rows() / TESTED_ROWS).next_power_of_two() as u64 - 1;
    let is_tested = |key: I64Vec3| scrambled(key) & mask == 0;

    let is_on_tested_line = |mark: &I64Vec3| (0..3).any(|axis| is_tested(line_of(*mark, axis)));
    let on_lines = parallel::flat_map(points.rows(), |row| mark(row).filter(is_on_tested_line));
    let lines = [0, 1, 2].map(|axis| Lines::new(on_lines.iter().filter(|mark| is_tested(line_of(**mark, axis))), axis));
    let proposals = lines.each_ref().map(Lines::proposals);
    if proposals.iter().all(Vec::is_empty) {
        return None;
    }
    let [xs, ys, zs] = [0, 1, 2].map(|axis| {
        proposals[axis].iter().copied().chain(lines[axis].lone_parent()).chain([Parents::UNSPLIT]).collect::<Vec<_>>()
    });
    let mut tested = parallel::flat_map(points.rows(), |row| mark(row).filter(|mark| is_tested(*mark >> 5)));
    tested.sort_unstable_by_key(I64Vec3::to_array);
    tested.dedup();
    let grids: Vec<[Parents; 3]> = xs
        .iter()
        .flat_map(|&x| ys.iter().map(move |&y| [x, y]))
        .flat_map(|[x, y]| zs.iter().map(move |&z| [x, y, z]))
        .collect();
    let fits: Vec<Fit> = parallel::each(grids, |parents| Fit::new(&tested, parents)).into_iter().flatten().collect();
    // Parents that are too large take a few lone blocks for whole ones, where the right ones find many.
    let most_whole = fits.iter().map(|fit| fit.whole).max()?;
    let likely = fits.into_iter().filter(|fit| 2 * fit.whole > most_whole);
    let Fit { parents, .. } = likely.max_by(|a, b| a.volume.total_cmp(&b.volume))?;

    let edge = |axis: usize| roundest(parents[axis].edge as f64 * steps[axis], 1e-3 * steps[axis]);
    let least = (0..3).filter(|&axis| span[axis] > 0.0).map(edge).reduce(f64::min)?;
    let size = DVec3::from([0, 1, 2].map(|axis| if span[axis] > 0.0 { edge(axis) } else { least }));
    let block = |row: usize| Block::at(mark_of(points.anywhere(row)), parents);
    // Only the company that it has tells the middle block of an odd split from a parent.
    let mut split: Vec<[i64; 3]> = Vec::new();
    if parents.iter().any(|parents| parents.edge.count_ones() > 1) {
        split = parallel::flat_map(points.rows(), |row| block(row).filter(|it| !it.is_central).map(|it| it.parent));
        split.par_sort_unstable();
        split.dedup();
    }
    let size_of = |block: Option<Block>| match block {
        Some(block) if !block.is_central || split.binary_search(&block.parent).is_ok() => size / block.parts.as_dvec3(),
        _ => size,
    };
    Some((size, parallel::collect(points.rows(), |row| size_of(block(row)).as_vec3())))
}

/// Whether some planes of the fine grid hold more centres than others at regular steps, as those through the middle of
/// parents do. It saves a large plain model the search.
fn has_rhythm(points: &Points, mark_of: impl Fn(DVec3) -> I64Vec3) -> bool {
    /// By chance, the counts differ by less than one in so many.
    const CHANCE: usize = 16;
    let rows = (0..points.rows()).step_by((points.rows() / TESTED_ROWS) | 1);
    let marks: Vec<I64Vec3> = rows.filter_map(|row| points.in_bulk(row)).map(mark_of).collect();
    let is_uneven = |axis: usize, period: usize| {
        let mut counts = vec![0_usize; period];
        marks.iter().for_each(|mark| counts[mark[axis].rem_euclid(period as i64) as usize] += 1);
        counts.sort_unstable();
        CHANCE * (counts[period - 1] - counts[0]) > counts[0]
    };
    (0..3).any(|axis| (3..=5).any(|period| is_uneven(axis, period)))
}

fn scrambled(key: I64Vec3) -> u64 {
    let mix = |hash: u64, part: i64| (hash ^ part as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    key.to_array().into_iter().fold(0, mix)
}

/// What all marks of one line along `axis` share.
fn line_of(mut mark: I64Vec3, axis: usize) -> I64Vec3 {
    mark[axis] = 0;
    mark
}

/// What some whole lines of centres along one axis show.
struct Lines {
    marks: BTreeSet<i64>,
    /// How often two neighbours could be these parents.
    pairs: BTreeMap<Parents, usize>,
}

impl Lines {
    fn new<'a>(marks: impl Iterator<Item = &'a I64Vec3>, axis: usize) -> Self {
        let mut sorted: Vec<([i64; 3], i64)> = marks.map(|&mark| (line_of(mark, axis).into(), mark[axis])).collect();
        sorted.sort_unstable();
        let mut pairs = BTreeMap::new();
        for pair in sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            if let edge @ 1..=LONGEST_EDGE = pair[1].1 - pair[0].1 {
                *pairs.entry(Parents { edge, center: pair[0].1.rem_euclid(edge) }).or_default() += 1;
            }
        }
        Self { marks: sorted.into_iter().map(|(_, mark)| mark).collect(), pairs }
    }

    fn allow(&self, parents: Parents) -> bool {
        parents.edge > 1 && self.marks.iter().all(|&mark| parents.parts(mark).is_some())
    }

    /// Parents are in step with each other, where the holes of a plain grid lie anywhere.
    fn proposals(&self) -> Vec<Parents> {
        let as_far_apart = |edge: i64| self.pairs.range(Parents { edge, center: 0 }..Parents { edge, center: edge });
        let is_in_step = |own: Parents, count: usize| 2 * count > as_far_apart(own.edge).map(|(_, count)| count).sum();
        let mut likely: Vec<_> =
            self.pairs.iter().filter(|&(&own, &count)| is_in_step(own, count) && self.allow(own)).collect();
        likely.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        if likely.is_empty() {
            // Whole parents may have split ones between them all.
            let halves = self
                .pairs
                .keys()
                .filter(|own| own.edge % 4 == 0)
                .map(|own| Parents { edge: own.edge / 2, center: own.center % (own.edge / 2) });
            return halves
                .collect::<BTreeSet<_>>()
                .into_iter()
                .filter(|&own| self.allow(own))
                .take(PROPOSALS)
                .collect();
        }
        likely.into_iter().take(PROPOSALS).map(|(parents, _)| *parents).collect()
    }

    /// The parents of a model that is only one of them thick.
    fn lone_parent(&self) -> Option<Parents> {
        let [low, high] = [self.marks.first()?, self.marks.last()?];
        let edge = high - low + self.pairs.keys().next()?.edge;
        Some(Parents { edge, center: (low + high) / 2 })
            .filter(|&own| edge <= LONGEST_EDGE && (low + high) % 2 == 0 && self.allow(own))
    }
}

/// How some blocks fill one grid of parents.
struct Fit {
    parents: [Parents; 3],
    /// How many parents are not split.
    whole: usize,
    /// In cells of the fine grid.
    volume: f64,
}

impl Fit {
    /// That of blocks at `marks`, unless they overlap or would fit by chance.
    fn new(marks: &[I64Vec3], parents: [Parents; 3]) -> Option<Self> {
        let mut blocks: Vec<Block> = marks.iter().map(|&mark| Block::at(mark, parents)).collect::<Option<_>>()?;
        blocks.sort_unstable_by_key(|block| block.parent);
        let families: Vec<&[Block]> = blocks.chunk_by(|a, b| a.parent == b.parent).collect();
        let is_whole = |family: &[Block]| matches!(family, [only] if only.is_central);
        let share = |family: &[Block]| match is_whole(family) {
            true => 1.0,
            false => family.iter().map(|block| 1.0 / block.parts.element_product() as f64).sum(),
        };
        let count = |test: &dyn Fn(&[Block]) -> bool| families.iter().filter(|family| test(family)).count();
        let whole = count(&is_whole);
        let lone = count(&|family| family.len() == 1);
        let split = families.len() - lone;
        let complete = count(&|family| family.len() > 1 && share(family) > 1.0 - 1e-9);
        let overlaps = families.iter().any(|family| share(family) > 1.0 + 1e-9);

        // Any plain grid can be taken for parents that are split in three, so an odd split needs more evidence.
        let has_odd_split = parents.iter().any(|parents| parents.edge.count_ones() > 1);
        let split_axes = parents.iter().filter(|parents| parents.edge > 1).count();
        let is_halved = parents.iter().any(|parents| parents.edge % 2 == 0);
        let is_evident = whole >= 2 && 2 * whole >= lone && split > 0;
        let is_unmistakable = whole >= 8 && 10 * whole >= 9 * lone && complete >= 3 && 10 * complete >= 9 * split;
        let is_odd_evident =
            4 * complete >= split && (is_halved || is_unmistakable || (split_axes > 1 && 4 * whole >= 3 * lone));
        let parent_volume: i64 = parents.iter().map(|parents| parents.edge).product();
        let volume = families.iter().map(|family| share(family)).sum::<f64>() * parent_volume as f64;
        (!overlaps && is_evident && (!has_odd_split || is_odd_evident)).then_some(Self { parents, whole, volume })
    }
}
