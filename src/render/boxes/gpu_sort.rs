//! Sorting a page's boxes on the GPU, which then writes their streams too. `boxes/sort.hlsl` says how.

use glam::{UVec3, UVec4, Vec3, Vec4};

use super::codes::Marks;
use super::offsets::Offsets;
use super::sort::Entry;
use crate::bindings::boxes::SortBindings;
use crate::gpu::{Access, Buffer, Commands, Errands, Gpu, Readback, ReadbackPool, Result, Uploads};
use crate::parallel;
use crate::shaders::boxes::clusters::CLUSTER_SIZE;
use crate::shaders::boxes::sort::{self, BLOCK_COUNTS, CLUSTER_BINS, CROWDED, SPANS, THREADS, UNFINISHED};
use crate::shaders::{Shader, shader_struct};

/// A round at least halves each part, and a page has at most 2¹⁹ clusters.
const MAX_ROUNDS: usize = 20;
/// The boxes that one core stages at a time.
const TASK_BOXES: usize = 1 << 14;

shader_struct! {
    struct SortConstants {
        units: Vec3,
        count: u32,
        gaps: Vec3,
        blocks: u32,
        code_bits: UVec4,
        first_block: u32,
        vectors: u32,
        marks: u32,
        _padding: u32,
    }
}

/// The room of the shader's `Cutting`, which the host never reads.
type Cutting = [Vec4; 3];

/// The boxes of a page with no gaps, sorted in the GPU's memory.
pub(super) struct GpuSorted {
    buffers: Buffers,
    errands: Errands,
    /// Where the boxes have marks, the most that those of one cluster differ by.
    pub spans: UVec3,
    /// The clusters in which many boxes have one centre.
    pub crowded: Vec<u32>,
}

struct Buffers {
    entries: Buffer,
    cuttings: Buffer,
    counts: Buffer,
    report: Buffer,
    constants: SortConstants,
}

/// Room for two copies of a page's entries.
#[derive(Clone)]
pub(super) struct SortRoom([Buffer; 2]);

impl SortRoom {
    /// There is none unless `gpu` can be waited for, and `free_bytes` of its memory stay free beside it.
    pub fn new(gpu: &Gpu, count: usize, free_bytes: u64) -> Result<Option<Self>> {
        // The bins and the cuttings take less than another byte a box.
        if !gpu.is_owned() || !gpu.has_room_for(((2 * size_of::<Entry>() + 1) * count) as u64 + free_bytes) {
            return Ok(None);
        }
        let copy = || Buffer::of::<Entry>(gpu, "boxes being sorted", count);
        Ok(Some(Self([copy()?, copy()?])))
    }
}

impl GpuSorted {
    /// With `marks`, the numbers of those stand for the coordinates. `gaps` are the least between two on each axis.
    ///
    /// The cores do what is to be done `meanwhile` while the GPU sorts.
    pub fn new(
        uploads: &mut Uploads,
        room: SortRoom,
        offsets: &Offsets,
        marks: Option<&Marks>,
        gaps: Vec3,
        meanwhile: impl FnOnce() + Send,
    ) -> Result<Self> {
        let SortRoom([entries, moved]) = room;
        uploads.fill_with(&entries, offsets.rows.len(), |first, staged| {
            parallel::for_each_chunk(staged, TASK_BOXES, |start, staged| offsets.write_rounded(first + start, staged));
        })?;
        let rulers = marks.map_or(vec![Vec3::ZERO], Marks::rising);
        let ruler_buffer = uploads.buffer("marks", &rulers)?;
        let gpu = &uploads.gpu().clone();
        let count = offsets.rows.len() as u32;
        let clusters = count.div_ceil(CLUSTER_SIZE);
        let blocks = (clusters * CLUSTER_BINS).div_ceil(BLOCK_COUNTS);
        let (units, gaps) = marks.map_or((Vec3::ONE, gaps), |marks| (marks.steps(), Vec3::ONE));
        let mut buffers = Buffers {
            entries,
            cuttings: Buffer::of::<Cutting>(gpu, "cuttings", clusters as usize)?,
            counts: Buffer::of::<[u32; BLOCK_COUNTS as usize]>(gpu, "bins", blocks as usize + 1)?,
            report: Buffer::of::<u32>(gpu, "report of the sort", (CROWDED + clusters) as usize)?,
            constants: SortConstants {
                units,
                count,
                gaps,
                blocks,
                marks: rulers.len() as u32,
                ..bytemuck::Zeroable::zeroed()
            },
        };
        let mut errands = Errands::new(gpu)?;
        uploads.send_new(&mut errands)?;
        errands.send(|cmd| {
            cmd.fill(&(&buffers.cuttings).into(), 0);
            let Buffers { entries, cuttings, report, constants, .. } = &buffers;
            let set = cmd.set(SortBindings { entries, moved: &moved, cuttings, counts: &ruler_buffer, report })?;
            cmd.compute_with(&sort::CS_BEGIN, sort::Variant { stream: 0, is_marked: marks.is_some() }, &[set])?
                .push(constants)
                .dispatch_flat(count.div_ceil(THREADS));
            Ok(())
        })?;
        let moved = std::mem::replace(&mut buffers.entries, moved);
        let report = rayon::in_place_scope(|scope| {
            scope.spawn(|_| meanwhile());
            buffers.sort(&mut errands, moved)
        })?;
        let report: &[u32] = report.get().unwrap_or_default();
        let crowded = (0..clusters).filter(|cluster| report[(CROWDED + cluster) as usize] == 1).collect();
        Ok(Self { spans: UVec3::from_slice(&report[SPANS as usize..]), crowded, buffers, errands })
    }

    /// Writes one of the shader's streams to the first `bytes` of `to`. Codes have so many `bits`, and then their width.
    pub fn store(&mut self, stream: u32, bits: UVec4, to: &Buffer, bytes: u64) -> Result<()> {
        let vectors = bytes.div_ceil(size_of::<UVec4>() as u64) as u32;
        let constants = SortConstants { code_bits: bits, vectors, ..self.buffers.constants };
        self.errands.run(|cmd| {
            self.buffers.bind(cmd, &sort::CS_STORE, stream, to)?.push(&constants);
            cmd.dispatch_flat(vectors.div_ceil(THREADS));
            Ok(())
        })
    }
}

impl Buffers {
    /// Sorts the entries, with the help of a second buffer, and gives the report.
    fn sort(&mut self, errands: &mut Errands, mut moved: Buffer) -> Result<Readback> {
        let pool = &mut ReadbackPool::default();
        for _ in 0..MAX_ROUNDS {
            let report = errands.run(|cmd| {
                self.cut_every_part(cmd, &moved)?;
                cmd.read_in(pool, &self.report.slice(0, u64::from(CROWDED) * 4))
            })?;
            std::mem::swap(&mut self.entries, &mut moved);
            if report.get::<u32>().is_none_or(|report| report[UNFINISHED as usize] == 0) {
                break;
            }
        }
        errands.run(|cmd| {
            self.run(cmd, &sort::CS_SURVEY, &moved, self.constants.count.div_ceil(CLUSTER_SIZE))?;
            cmd.read(&(&self.report).into())
        })
    }

    fn cut_every_part(&self, cmd: &mut Commands, moved: &Buffer) -> Result<()> {
        let SortConstants { count, blocks, .. } = self.constants;
        cmd.fill(&(&self.counts).into(), 0);
        cmd.fill(&(&self.report).into(), 0);
        cmd.barrier(Access::TRANSFER, Access::COMPUTE);
        self.run(cmd, &sort::CS_PLAN, moved, count.div_ceil(CLUSTER_SIZE))?;
        self.run(cmd, &sort::CS_COUNT, moved, count)?;
        // First the bins, block by block, and then the blocks' totals.
        for (first_block, groups) in [(0, blocks), (blocks, 1)] {
            let constants = SortConstants { first_block, ..self.constants };
            self.bind(cmd, &sort::CS_ADD_UP, 0, moved)?.push(&constants).dispatch([groups, 1]);
            cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        }
        self.run(cmd, &sort::CS_MOVE, moved, count)
    }

    fn run(&self, cmd: &mut Commands, shader: &'static Shader, moved: &Buffer, threads: u32) -> Result<()> {
        self.bind(cmd, shader, 0, moved)?.dispatch_flat(threads.div_ceil(THREADS));
        cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        Ok(())
    }

    fn bind<'a>(
        &self,
        cmd: &'a mut Commands,
        shader: &'static Shader,
        stream: u32,
        moved: &Buffer,
    ) -> Result<&'a mut Commands> {
        let Self { entries, cuttings, counts, report, constants } = self;
        let set = cmd.set(SortBindings { entries, moved, cuttings, counts, report })?;
        Ok(cmd.compute_with(shader, sort::Variant { stream, is_marked: false }, &[set])?.push(constants))
    }
}
