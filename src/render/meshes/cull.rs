//! The product's way to draw meshes: list what may be seen, in order, and draw the lists indirectly.

use glam::Vec3;

use super::frame::{Draw, INSTANCE_STREAMS, MeshFrame, PageDraw, Target};
use super::layer::{Block, Page};
use super::placement::Placement;
use super::shape::Geometry;
use super::trace::draw_trace;
use crate::bindings::meshes::{CullBindings, DrawFetchingBindings, DrawWiresBindings};
use crate::gpu::{Access, Buffer, Commands, DrawCommand, Result, Set, Slice};
use crate::render::clip::ClipBox;
use crate::render::cuts::Cuts;
use crate::render::projection::LayerView;
use crate::render::settings::CullMode;
use crate::shaders::common::opacity::{VARIED, WIREFRAME};
use crate::shaders::meshes::{cull, draw, draw_fetching, draw_wires};
use crate::shaders::shader_struct;

shader_struct! {
    struct Run {
        half_size: Vec3,
        first: u32,
        count: u32,
        first_block: u32,
        first_draw: u32,
        draw_count: u32,
    }
}

shader_struct! {
    struct MeshCullConstants {
        view: LayerView,
        cuts: Cuts,
        clip: ClipBox,
        run_count: u32,
        block_count: u32,
        first_item: u32,
        _padding: u32,
    }
}

/// One page, ready to cull.
struct Job {
    set: Set,
    variant: cull::Variant,
    runs: u32,
    blocks: u32,
    list: Buffer,
    /// The page's own, so that no two dispatches write one binding. The first is draw `first_draw` of the frame.
    commands: Slice,
    first_draw: usize,
    passing_count: Slice,
}

pub(super) fn cull_and_draw(cmd: &mut Commands, frame: &MeshFrame, mut targets: Vec<Target>) -> Result<()> {
    let is_wireframe = |page: &PageDraw| page.layer.veil & WIREFRAME != 0;
    let draws = frame.draws(!frame.pages.iter().any(is_wireframe));
    let mut jobs = Vec::new();
    let mut first_draw = 0;
    let pages = targets.iter_mut().flat_map(|target| target.pages.iter_mut()).zip(&frame.pages);
    for ((stored, page), draws) in pages.zip(draws.chunk_by(|a, b| a.page == b.page)) {
        // A trace covers pixels that its instance does not.
        let culls = frame.context.settings.cull != CullMode::None && !page.layer.is_traced;
        jobs.push(Job::new(cmd, stored, page, draws, first_draw, culls)?);
        first_draw += draws.len();
    }

    cmd.pass("cull meshes", |cmd| {
        for (shader, is_by_run) in [(&cull::CS_TEST, false), (&cull::CS_ADD_UP, true), (&cull::CS_LIST, false)] {
            for job in &jobs {
                cmd.compute_with(shader, job.variant, &[frame.context.set, job.set])?.dispatch_flat(if is_by_run {
                    job.runs
                } else {
                    job.blocks
                });
            }
            cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::INDIRECT | Access::VERTEX);
        }
        Ok(())
    })?;
    cmd.pass("draw meshes", |cmd| {
        frame.render(cmd, &draws, |cmd, position, draw| {
            let Job { list, commands, first_draw, .. } = &jobs[draw.page];
            let position = (position - first_draw) as u32;
            let command = commands.values::<DrawCommand>(position..position + 1);
            if is_wireframe(&frame.pages[draw.page]) {
                let Geometry { vertices, indices, .. } = &**draw.geometry;
                let set = cmd.set(DrawWiresBindings { vertices, indices, list })?;
                frame.bind(cmd, draw, &draw_wires::VS_MAIN, &[], Some(set))?;
                cmd.push(&draw.instances.start).draw_indirect(&command);
            } else {
                bind_list(cmd, frame, draw, list)?;
                cmd.draw_indexed_indirect(&command);
            }
            draw_trace(cmd, frame, draw, list, &command)
        })
    })?;

    let mut jobs = jobs.iter();
    for Target { pages, count } in targets {
        let jobs: Vec<_> = jobs.by_ref().take(pages.len()).collect();
        if let Some(counted) = count {
            *counted = Some(jobs.iter().map(|job| cmd.read(&job.passing_count)).collect::<Result<_>>()?);
        }
    }
    Ok(())
}

fn bind_list(cmd: &mut Commands, frame: &MeshFrame, draw: &Draw, list: &Buffer) -> Result<()> {
    let vertices = &draw.geometry.vertices;
    if frame.context.settings.tuning.mesh_fetches != 0 && vertices.size() <= cmd.gpu().limits().max_storage_bytes {
        let set = cmd.set(DrawFetchingBindings { vertices, list })?;
        frame.bind(cmd, draw, &draw_fetching::VS_MAIN, &[], Some(set))?;
        cmd.push(&draw.instances.start);
    } else {
        frame.bind(cmd, draw, &draw::VS_MAIN, INSTANCE_STREAMS, None)?;
        cmd.vertices(1, &Slice::from(list).values::<Placement>(draw.instances.clone()));
    }
    Ok(())
}

/// One run for each stretch of instances among a page's `draws`.
fn runs(draws: &[Draw]) -> Vec<Run> {
    let mut runs = Vec::new();
    let mut first_block = 0;
    let mut first_draw = 0;
    for parts in draws.chunk_by(|a, b| a.instances == b.instances) {
        let first = parts[0].instances.start;
        let count = parts[0].instances.len() as u32;
        let draw_count = parts.len() as u32;
        // A little more covers the rounding of skinning, and weights that do not quite sum to 1.
        let half_size = parts[0].shape.bounds.size().as_vec3() * 0.5;
        runs.push(Run {
            half_size: half_size + 2e-4 * half_size.max_element(),
            first,
            count,
            first_block,
            first_draw,
            draw_count,
        });
        first_block += count.div_ceil(cull::BLOCK_SIZE);
        first_draw += draw_count;
    }
    runs
}

impl Job {
    fn new(
        cmd: &mut Commands,
        stored: &mut Page,
        page: &PageDraw,
        draws: &[Draw],
        first_draw: usize,
        culls: bool,
    ) -> Result<Self> {
        let command = |draw: &Draw| DrawCommand {
            index_count: draw.indices.len() as u32,
            first_index: draw.indices.start,
            ..bytemuck::Zeroable::zeroed()
        };
        let runs = runs(draws);
        let commands = cmd.transient(&draws.iter().map(command).collect::<Vec<_>>())?;
        let block_count: u32 = runs.iter().map(|run| run.count.div_ceil(cull::BLOCK_SIZE)).sum();
        let fits = |[blocks, list]: &[Buffer; 2]| {
            blocks.size() >= u64::from(block_count) * size_of::<Block>() as u64
                && list.size() == stored.placements.size()
        };
        let [blocks, list] = match stored.work.take().filter(fits) {
            Some(work) => stored.work.insert(work),
            None => stored.work.insert([
                Buffer::of::<Block>(cmd.gpu(), "mesh blocks", block_count.next_power_of_two() as usize)?,
                Buffer::of::<u8>(cmd.gpu(), "visible instances", stored.placements.size() as usize)?,
            ]),
        };
        let constants = cmd.uniform(&MeshCullConstants {
            view: page.layer.view,
            cuts: page.layer.cuts,
            clip: page.layer.clip,
            run_count: runs.len() as u32,
            block_count,
            first_item: page.first_item,
            _padding: 0,
        })?;
        let [slots, moved] = page.slots.as_ref().map_or([&stored.placements; 2], <[_; 2]>::each_ref);
        let passing_count = cmd.transient(&[0_u32])?;
        let run_list = cmd.transient(&runs)?;
        Ok(Self {
            set: cmd.set(CullBindings {
                cull: &constants,
                runs: &run_list,
                placements: &stored.placements,
                slots,
                moved,
                blocks,
                list,
                draws: &commands,
                passing_count: &passing_count,
                shown: &page.layer.shown,
            })?,
            variant: cull::Variant {
                orthographic: page.layer.view.orthographic != 0,
                has_moves: page.slots.is_some(),
                clips: page.layer.clips,
                culls,
                filtered: page.layer.filters_instances,
                long_lens: page.layer.long_lens,
                cut_planes: page.layer.cut_planes,
                ghosts: page.layer.veil & VARIED != 0,
            },
            runs: runs.len() as u32,
            blocks: block_count,
            list: list.clone(),
            commands,
            first_draw,
            passing_count,
        })
    }
}
