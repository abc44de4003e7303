//! Centres and sizes as small integers, with no loss. `boxes/page.hlsli` reads them.
//!
//! On a grid, and where positions are scaled integers, an axis has few distinct coordinates. Each is stored once, as a
//! *mark* on that axis's ruler. A box holds the numbers of its three marks, counted from the lowest in its cluster.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use glam::{DVec3, UVec3, UVec4, Vec3};

use super::offsets::Offsets;
use super::sort::Entry;
use crate::parallel;
use crate::scene::Centers;
use crate::scene::round::nearest_integer;
use crate::shaders::boxes::clusters::CLUSTER_SIZE;

const CLUSTER: usize = CLUSTER_SIZE as usize;
/// The units of a cluster's lowest marks.
const BASE_UNITS: usize = size_of::<UVec3>() / size_of::<u16>();
/// The steps of a ruler that are tried, as shares of the least gap between coordinates. The later ones allow for
/// rounded coordinates, and for finer gaps that the sample missed.
const STEP_SHARES: [f64; 3] = [0.97, 0.75, 0.1];
/// Three numbers below this fit 64 bits.
const MAX_MARKS: usize = (1 << 21) - 2;
/// With fewer boxes than this for each mark, the rulers would take the room that the codes save.
const BOXES_PER_MARK: usize = 4;
const MAX_SIZES: usize = 1 << 12;
/// Fewer boxes than this are not worth another thread.
const TASK_BOXES: usize = 1 << 18;
/// The bits of a mark that no coordinate has claimed. They are those of a NaN.
const FREE: u64 = u64::MAX;

/// Even steps along each axis, so short that no two distinct coordinates of a page are nearest to the same one.
pub(super) struct Marks {
    start: DVec3,
    scale: DVec3,
    /// The coordinate at each step, as a rounded part and the rest. X has those of the first axis, and so on.
    /// A step that has none is NaN.
    marks: Vec<[Vec3; 2]>,
}

impl Marks {
    /// The marks of `offsets`, if they lose nothing and save room. `gaps` are the least that a sample had.
    pub fn new(offsets: &Offsets, gaps: DVec3) -> Option<Self> {
        STEP_SHARES.into_iter().find_map(|share| {
            let scale = gaps.map(|gap| if gap > 0.0 { (gap * share).recip() } else { 0.0 });
            let rulers = Self { start: offsets.center_bounds.min - offsets.origin, scale, marks: Vec::new() };
            Some(Self { marks: rulers.claimed_by(offsets)?, ..rulers })
        })
    }

    /// The length of a step on each axis.
    pub fn steps(&self) -> Vec3 {
        self.scale.map(|scale| if scale > 0.0 { scale.recip() } else { 0.0 }).as_vec3()
    }

    /// The coordinates on one axis, rising, each as a rounded part and the rest.
    pub fn along(&self, axis: usize) -> Vec<[f64; 2]> {
        self.marks
            .iter()
            .map(|mark| mark.map(|part| part[axis].into()))
            .filter(|[high, _]| !f64::is_nan(*high))
            .collect()
    }

    /// The rounded coordinate at each step, for searching. A step that has none repeats the last.
    pub fn rising(&self) -> Vec<Vec3> {
        let repeat = |last: &mut Vec3, &[high, _]: &[Vec3; 2]| {
            *last = Vec3::select(high.is_nan_mask(), *last, high);
            Some(*last)
        };
        self.marks.iter().scan(Vec3::MIN, repeat).collect()
    }

    /// The numbers of a centre's marks.
    #[inline(always)]
    pub fn numbers(&self, rounded: Vec3) -> UVec3 {
        UVec3::new(self.number(rounded.x, 0), self.number(rounded.y, 1), self.number(rounded.z, 2))
    }

    #[inline(always)]
    fn number(&self, rounded: f32, axis: usize) -> u32 {
        let steps = (f64::from(rounded) - self.start.as_ref()[axis]) * self.scale.as_ref()[axis];
        nearest_integer(if steps > 0.0 { steps } else { 0.0 }) as u32
    }

    /// The coordinate at each step, unless the steps are too many or two coordinates share one.
    fn claimed_by(&self, offsets: &Offsets) -> Option<Vec<[Vec3; 2]>> {
        let Offsets { centers, rows, origin, center_bounds } = offsets;
        let most = (center_bounds.max - origin).as_vec3().as_dvec3();
        let last = ((most - self.start) * self.scale).max_element() as usize;
        if !self.scale.is_finite() || last >= MAX_MARKS.min(rows.len() / BOXES_PER_MARK) {
            return None;
        }
        let marks = [(); 3].map(|()| Vec::from_iter((0..last + 2).map(|_| AtomicU64::new(FREE))));
        let claim_all = |run: &[DVec3], axis: usize| {
            let (marks, origin) = (&marks[axis][..], origin[axis]);
            let mut last = f64::NAN;
            run.iter().all(|center| {
                // In a grid's own order, two of the three coordinates seldom change.
                let coordinate = center.as_ref()[axis];
                if !centers.has_gaps() && std::mem::replace(&mut last, coordinate) == coordinate {
                    return true;
                }
                // Adding zero makes -0 and 0 one coordinate.
                let offset = coordinate - origin + 0.0;
                let high = offset as f32;
                let bits: u64 = bytemuck::cast([high, (offset - f64::from(high)) as f32]);
                // A gap's other coordinates are not within the bounds.
                marks.get(self.number(high, axis) as usize).is_some_and(|mark| mark.load(Relaxed) == bits)
                    || !center.is_finite()
                    || claim(&marks[self.number(high, axis) as usize], bits)
            })
        };
        let have_met = AtomicBool::new(false);
        Centers::map_stretches(rows.clone(), &|rows| {
            if !have_met.load(Relaxed) {
                centers.visit(rows, &mut |_, run| {
                    if !(claim_all(run, 0) && claim_all(run, 1) && claim_all(run, 2)) {
                        have_met.store(true, Relaxed);
                    }
                });
            }
        });
        let coordinates = |step: usize| {
            let bits = marks.each_ref().map(|marks| marks[step].load(Relaxed));
            let [x, y, z]: [[f32; 2]; 3] = bits.map(bytemuck::cast);
            [0, 1].map(|part| Vec3::new(x[part], y[part], z[part]))
        };
        (!have_met.into_inner()).then(|| (0..last + 2).map(coordinates).collect())
    }
}

/// Whether `mark` was free, or has these `bits` by now.
#[cold]
fn claim(mark: &AtomicU64, bits: u64) -> bool {
    mark.compare_exchange(FREE, bits, Relaxed, Relaxed).err().is_none_or(|other| other == bits)
}

/// The centres of a sorted page.
pub(super) struct CenterCodes {
    pub marks: Vec<[Vec3; 2]>,
    clusters: usize,
    /// How many bits a box has for each axis.
    bits: UVec3,
    /// In units of 16 bits: each cluster's lowest marks as three words, and then each slot's bits, X lowest.
    /// It is empty while only the GPU has them.
    pub units: Vec<u16>,
}

impl CenterCodes {
    /// For `clusters` within each of which the numbers of the `marks` differ by at most `spans`.
    pub fn laid_out(marks: Marks, clusters: usize, spans: UVec3) -> Self {
        let bits = spans.map(|span| u32::BITS - span.min(MAX_MARKS as u32).leading_zeros());
        let or_zero = |part: Vec3| Vec3::select(part.is_nan_mask(), Vec3::ZERO, part);
        Self {
            marks: marks.marks.into_iter().map(|mark| mark.map(or_zero)).collect(),
            clusters,
            bits,
            units: Vec::new(),
        }
    }

    /// Codes `entries`, whose coordinates are among the `marks`.
    pub fn of(mut marks: Marks, entries: &[Entry]) -> Self {
        let reach = |cluster: &[Entry]| {
            let widen = |[low, high]: [Vec3; 2], entry: &Entry| [low.min(entry.center), high.max(entry.center)];
            cluster.iter().fold([Vec3::MAX, Vec3::MIN], widen).map(|corner| marks.numbers(corner))
        };
        let reaches = parallel::runs(entries.len(), CLUSTER, |cluster| reach(&entries[cluster]));
        let spans = reaches.iter().map(|[low, high]| high - low).fold(UVec3::ZERO, UVec3::max);
        let mut codes =
            Self::laid_out(Marks { marks: std::mem::take(&mut marks.marks), ..marks }, reaches.len(), spans);
        let Self { bits, .. } = codes;
        let width = codes.width();
        let mut units = vec![0; codes.unit_count()];
        let (bases, of_slots) = units.split_at_mut(codes.base_units());
        for (base, [low, _]) in bases.chunks_exact_mut(BASE_UNITS).zip(&reaches) {
            base.copy_from_slice(bytemuck::cast_slice(low.as_ref()));
        }
        parallel::for_each_chunk(of_slots, CLUSTER * width, |first, units| {
            let cluster = first / (CLUSTER * width);
            for (units, entry) in units.chunks_exact_mut(width).zip(&entries[cluster * CLUSTER..]) {
                let steps = (marks.numbers(entry.center) - reaches[cluster][0]).as_u64vec3();
                let code = steps.x | steps.y << bits.x | steps.z << (bits.x + bits.y);
                // Going down, the units that a narrow code lacks land on its last, which then gets its own.
                for place in (0..4).rev() {
                    units[place.min(width - 1)] = (code >> (16 * place)) as u16;
                }
            }
        });
        codes.units = units;
        codes
    }

    /// The units that one box takes: one to four.
    pub fn width(&self) -> usize {
        self.bits.element_sum().div_ceil(16).max(1) as usize
    }

    /// The bits for each axis, and the width.
    pub fn shape(&self) -> UVec4 {
        self.bits.extend(self.width() as u32)
    }

    /// The units before the first slot's. They fill whole vectors, as the GPU's sort writes them.
    pub fn base_units(&self) -> usize {
        (self.clusters * BASE_UNITS).next_multiple_of(size_of::<UVec4>() / size_of::<u16>())
    }

    /// The slots of all clusters, the last one filled up.
    pub fn slot_count(&self) -> usize {
        self.clusters * CLUSTER
    }

    pub fn unit_count(&self) -> usize {
        self.base_units() + self.slot_count() * self.width()
    }

    /// Whether any coordinate lost something in rounding.
    pub fn has_residuals(&self) -> bool {
        self.marks.iter().any(|mark| mark[1] != Vec3::ZERO)
    }

    /// The centre in a slot, as a rounded part and the rest.
    pub fn center(&self, slot: usize) -> [Vec3; 2] {
        let base: UVec3 = bytemuck::pod_read_unaligned(bytemuck::cast_slice(
            &self.units[slot / CLUSTER * BASE_UNITS..][..BASE_UNITS],
        ));
        let units = &self.units[self.base_units() + slot * self.width()..][..self.width()];
        let code = units.iter().rfold(0, |code: u64, &unit| code << 16 | u64::from(unit));
        let shifts = [0, self.bits.x, self.bits.x + self.bits.y];
        let mark = |axis: usize| {
            let offset = (code >> shifts[axis]) as usize & ((1 << self.bits[axis]) - 1);
            self.marks.get(base[axis] as usize + offset).copied().unwrap_or_default()
        };
        [0, 1].map(|part| Vec3::from_array([0, 1, 2].map(|axis| mark(axis)[part][axis])))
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
        let by_task = parallel::runs(sizes.len(), TASK_BOXES, |run| sizes[run].iter().try_fold(Vec::new(), add));
        let known = by_task.into_iter().collect::<Option<Vec<_>>>()?.iter().flatten().try_fold(Vec::new(), add)?;
        let code = |size: &Vec3| known.partition_point(|other| key(other) < key(size)) as u16;
        Some(Self { units: parallel::map(sizes, code), sizes: known })
    }
}
