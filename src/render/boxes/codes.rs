//! Centres and sizes as small integers, with no loss. `boxes/page.hlsli` reads them.
//!
//! On a grid, and where positions are scaled integers, an axis has few distinct coordinates. Each is stored once, as a
//! *mark* on that axis's ruler. A box holds the numbers of its three marks, counted from the lowest in its cluster.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::{DVec3, UVec3, Vec3};
use rayon::prelude::*;

use super::sort::{Entry, spread};
use crate::scene::Bounds;
use crate::shaders::boxes::page::CLUSTER_SIZE;

const CLUSTER: usize = CLUSTER_SIZE as usize;
/// How many centres are looked at to find the least gap between coordinates.
const SAMPLES: usize = 1 << 14;
/// The steps of a ruler that are tried, as shares of that gap. The second allows for finer gaps that the sample missed.
const STEP_SHARES: [f64; 2] = [0.75, 0.1];
const MAX_MARKS: usize = 1 << 21;
/// With fewer boxes than this for each mark, the rulers would take the room that the codes save.
const BOXES_PER_MARK: usize = 4;
const MAX_SIZES: usize = 1 << 12;
/// Fewer boxes than this are not worth another thread.
const TASK_BOXES: usize = 1 << 14;
/// The bits of a mark that no coordinate has claimed. They are those of a NaN.
const FREE: u64 = u64::MAX;

/// The centres of a sorted page.
pub(super) struct CenterCodes {
    /// The marks, each as a rounded part and the rest. X has those of the first axis, and so on.
    pub marks: Vec<[Vec3; 2]>,
    /// The lowest mark on each axis in each cluster.
    pub bases: Vec<UVec3>,
    /// How many bits a box has for each axis.
    pub bits: UVec3,
    /// Those bits for each slot, X lowest, in units of 16.
    pub units: Vec<u16>,
}

impl CenterCodes {
    /// Codes the `entries`, if that loses nothing and saves room. `parts` gives an item's centre, which lies in `bounds`
    /// or is a gap, as a rounded part and the rest.
    pub fn new(
        entries: &[Entry],
        items: usize,
        bounds: Bounds,
        parts: impl Fn(usize) -> [Vec3; 2] + Sync,
    ) -> Option<Self> {
        let gaps = least_gaps(items, &parts);
        let rulers = STEP_SHARES.iter().map(|share| Rulers { start: bounds.min, scale: (gaps * *share).recip() });
        let (rulers, marks) =
            rulers.into_iter().find_map(|it| it.marks(items, bounds, &parts).map(|marks| (it, marks)))?;

        let reach = |cluster: &[Entry]| {
            let widen = |[low, high]: [Vec3; 2], entry: &Entry| [low.min(entry.center), high.max(entry.center)];
            let [low, high] = cluster.iter().fold([Vec3::MAX, Vec3::MIN], widen).map(|corner| rulers.numbers(corner));
            (low, high - low)
        };
        let (bases, spans): (Vec<UVec3>, Vec<UVec3>) = entries.par_chunks(CLUSTER).map(reach).unzip();
        let bits = spans.into_iter().fold(UVec3::ZERO, UVec3::max).map(|span| u32::BITS - span.leading_zeros());

        let mut codes = Self { marks, bases, bits, units: Vec::new() };
        let width = codes.width();
        let mut units = vec![0; codes.bases.len() * CLUSTER * width];
        let clusters = units.par_chunks_mut(CLUSTER * width).zip(entries.par_chunks(CLUSTER)).zip(&codes.bases);
        clusters.for_each(|((units, cluster), base)| {
            for (units, entry) in units.chunks_exact_mut(width).zip(cluster) {
                let offsets = (rulers.numbers(entry.center) - base).as_u64vec3();
                let code = offsets.x | offsets.y << bits.x | offsets.z << (bits.x + bits.y);
                units.iter_mut().enumerate().for_each(|(place, unit)| *unit = (code >> (16 * place)) as u16);
            }
        });
        codes.units = units;
        Some(codes)
    }

    /// The units that one box takes: one to four.
    pub fn width(&self) -> usize {
        self.bits.element_sum().div_ceil(16).max(1) as usize
    }

    /// Whether any coordinate lost something in rounding.
    pub fn has_residuals(&self) -> bool {
        self.marks.iter().any(|mark| mark[1] != Vec3::ZERO)
    }

    /// The centre in a slot, as a rounded part and the rest.
    pub fn center(&self, slot: usize) -> [Vec3; 2] {
        let units = &self.units[slot * self.width()..][..self.width()];
        let code = units.iter().rfold(0, |code: u64, &unit| code << 16 | u64::from(unit));
        let shifts = [0, self.bits.x, self.bits.x + self.bits.y];
        let mark = |axis: usize| {
            let offset = (code >> shifts[axis]) as u32 & ((1 << self.bits[axis]) - 1);
            self.marks[(self.bases[slot / CLUSTER][axis] + offset) as usize]
        };
        [0, 1].map(|part| Vec3::from_array([0, 1, 2].map(|axis| mark(axis)[part][axis])))
    }
}

/// On each axis, the least distance between two coordinates of a sample. It is infinite if they are all one.
fn least_gaps(items: usize, parts: impl Fn(usize) -> [Vec3; 2]) -> DVec3 {
    let sample = spread(items, SAMPLES.min(items)).map(parts).map(|[high, low]| high.as_dvec3() + low.as_dvec3());
    let sample: Vec<DVec3> = sample.filter(|center| center.is_finite()).collect();
    DVec3::from_array([0, 1, 2].map(|axis| {
        let mut values: Vec<f64> = sample.iter().map(|center| center[axis]).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0).fold(f64::INFINITY, f64::min)
    }))
}

/// Even steps along each axis, so short that no two distinct coordinates are nearest to the same one.
struct Rulers {
    start: DVec3,
    scale: DVec3,
}

impl Rulers {
    fn numbers(&self, rounded: Vec3) -> UVec3 {
        ((rounded.as_dvec3() - self.start) * self.scale + 0.5).as_uvec3()
    }

    /// The coordinate at each step, unless the steps are too many or two coordinates share one.
    fn marks(&self, items: usize, bounds: Bounds, parts: impl Fn(usize) -> [Vec3; 2] + Sync) -> Option<Vec<[Vec3; 2]>> {
        let last = self.numbers(bounds.max.as_vec3()).max_element() as usize;
        if last >= MAX_MARKS.min(items / BOXES_PER_MARK) {
            return None;
        }
        let marks: Vec<[AtomicU64; 3]> = (0..=last).map(|_| [FREE; 3].map(AtomicU64::new)).collect();
        let claim = |item: usize| {
            // Adding zero makes -0 and 0 one coordinate.
            let [high, low] = parts(item).map(|part| part + Vec3::ZERO);
            let numbers = self.numbers(high);
            let claim_on = |axis: usize| {
                let bits: u64 = bytemuck::cast([high[axis], low[axis]]);
                let mark = &marks[numbers[axis] as usize][axis];
                mark.load(Relaxed) == bits
                    || mark.compare_exchange(FREE, bits, Relaxed, Relaxed).err().is_none_or(|other| other == bits)
            };
            !high.is_finite() || (0..3).all(claim_on)
        };
        let coordinates = |mark: [AtomicU64; 3]| {
            let [x, y, z]: [[f32; 2]; 3] =
                mark.map(AtomicU64::into_inner).map(|bits| bytemuck::cast(if bits == FREE { 0 } else { bits }));
            [0, 1].map(|part| Vec3::new(x[part], y[part], z[part]))
        };
        let are_apart = (0..items).into_par_iter().with_min_len(TASK_BOXES).all(claim);
        are_apart.then(|| marks.into_iter().map(coordinates).collect())
    }
}

/// The sizes of a page whose boxes have only a few different ones, as sub-blocks do.
pub(super) struct SizeCodes {
    pub sizes: Vec<Vec3>,
    /// For each item, its place among those.
    pub units: Vec<u16>,
}

impl SizeCodes {
    pub fn new(sizes: &[Vec3]) -> Option<Self> {
        let key = |size: &Vec3| bytemuck::cast::<Vec3, [u32; 3]>(*size);
        let add = |mut known: Vec<Vec3>, size: &Vec3| {
            if let Err(place) = known.binary_search_by_key(&key(size), key) {
                known.insert(place, *size);
            }
            Some(known).filter(|known| known.len() <= MAX_SIZES)
        };
        let by_task = sizes.par_chunks(16 * TASK_BOXES).map(|sizes| sizes.iter().try_fold(Vec::new(), add));
        let known = by_task.collect::<Option<Vec<_>>>()?.iter().flatten().try_fold(Vec::new(), add)?;
        let code = |size: &Vec3| known.partition_point(|other| key(other) < key(size)) as u16;
        Some(Self { units: sizes.par_iter().with_min_len(TASK_BOXES).map(code).collect(), sizes: known })
    }
}
