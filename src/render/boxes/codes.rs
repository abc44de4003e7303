//! Centres and sizes as small integers, with no loss. `boxes/page.hlsli` reads them.
//!
//! On a grid, and where positions are scaled integers, an axis has few distinct coordinates. Each is stored once, as a
//! *mark* on that axis's ruler. A box holds the numbers of its three marks, counted from the lowest in its cluster.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use glam::{DVec3, UVec3, Vec3};
use rayon::prelude::*;

use super::sort::{Entry, spread};
use crate::render::projection::split;
use crate::scene::{Bounds, Centers};
use crate::shaders::boxes::page::CLUSTER_SIZE;

const CLUSTER: usize = CLUSTER_SIZE as usize;
/// How many centres are looked at to find the least gap between coordinates.
const SAMPLES: usize = 1 << 14;
/// The steps of a ruler that are tried, as shares of that gap. The second allows for finer gaps that the sample missed.
const STEP_SHARES: [f64; 2] = [0.75, 0.1];
/// Three numbers below this fit 64 bits.
const MAX_MARKS: usize = (1 << 21) - 2;
/// With fewer boxes than this for each mark, the rulers would take the room that the codes save.
const BOXES_PER_MARK: usize = 4;
const MAX_SIZES: usize = 1 << 12;
/// Fewer boxes than this are not worth another thread.
const TASK_BOXES: usize = 1 << 14;
/// The bits of a mark that no coordinate has claimed. They are those of a NaN.
const FREE: u64 = u64::MAX;

/// Some centres, measured from an origin.
pub(super) struct Offsets<'a> {
    pub centers: &'a Centers,
    pub rows: Range<usize>,
    pub origin: DVec3,
    /// Holds all that are no gaps, measured likewise.
    pub bounds: Bounds,
}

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
    /// Codes the `entries` that were made from `offsets`, if that loses nothing and saves room.
    pub fn new(entries: &[Entry], offsets: &Offsets) -> Option<Self> {
        let gaps = least_gaps(offsets);
        let rulers = STEP_SHARES.map(|share| Rulers { start: offsets.bounds.min, scale: (gaps * share).recip() });
        let (rulers, marks) = rulers.into_iter().find_map(|it| it.marks(offsets).map(|marks| (it, marks)))?;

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
                let steps = (rulers.numbers(entry.center) - base).as_u64vec3();
                let code = steps.x | steps.y << bits.x | steps.z << (bits.x + bits.y);
                // Going down, the units that a narrow code lacks land on its last, which then gets its own.
                for place in (0..4).rev() {
                    units[place.min(width - 1)] = (code >> (16 * place)) as u16;
                }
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
fn least_gaps(offsets: &Offsets) -> DVec3 {
    let Offsets { centers, rows, origin, .. } = offsets;
    let sample = spread(rows.len(), SAMPLES.min(rows.len())).map(|item| centers.get(rows.start + item) - origin);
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
    #[inline(always)]
    fn numbers(&self, rounded: Vec3) -> UVec3 {
        // From 2⁵² on a float has no fraction, so its low bits count.
        let steps = ((rounded.as_dvec3() - self.start) * self.scale).max(DVec3::ZERO) + (1_u64 << 52) as f64;
        UVec3::new(steps.x.to_bits() as u32, steps.y.to_bits() as u32, steps.z.to_bits() as u32)
    }

    /// The coordinate at each step, unless the steps are too many or two coordinates share one.
    fn marks(&self, offsets: &Offsets) -> Option<Vec<[Vec3; 2]>> {
        let Offsets { centers, rows, origin, bounds } = offsets;
        let last = ((bounds.max.as_vec3().as_dvec3() - self.start) * self.scale).max_element() as usize;
        if !self.scale.is_finite() || last >= MAX_MARKS.min(rows.len() / BOXES_PER_MARK) {
            return None;
        }
        let marks: Vec<[AtomicU64; 3]> = (0..last + 2).map(|_| [FREE; 3].map(AtomicU64::new)).collect();
        let claim = |center: &DVec3| {
            // Adding zero makes -0 and 0 one coordinate.
            let [high, low] = split(center - origin + 0.0);
            let numbers = self.numbers(high);
            let claim = |mark: &AtomicU64, parts: [f32; 2]| {
                let bits: u64 = bytemuck::cast(parts);
                mark.load(Relaxed) == bits
                    || mark.compare_exchange(FREE, bits, Relaxed, Relaxed).err().is_none_or(|other| other == bits)
            };
            !high.is_finite()
                || (claim(&marks[numbers.x as usize][0], [high.x, low.x])
                    && claim(&marks[numbers.y as usize][1], [high.y, low.y])
                    && claim(&marks[numbers.z as usize][2], [high.z, low.z]))
        };
        let have_met = AtomicBool::new(false);
        Centers::map_stretches(rows.clone(), &|rows| {
            if !have_met.load(Relaxed) {
                centers.visit(rows, &mut |_, run| _ = have_met.fetch_or(!run.iter().all(claim), Relaxed));
            }
        });
        let coordinates = |mark: [AtomicU64; 3]| {
            let [x, y, z]: [[f32; 2]; 3] =
                mark.map(AtomicU64::into_inner).map(|bits| bytemuck::cast(if bits == FREE { 0 } else { bits }));
            [0, 1].map(|part| Vec3::new(x[part], y[part], z[part]))
        };
        (!have_met.into_inner()).then(|| marks.into_iter().map(coordinates).collect())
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
