//! Listing the instances that may be seen, in the order of their ids.

use glam::{UVec4, Vec3};

use super::frame::{Draw, MeshFrame, Target};
use super::layer::{Block, Page};
use crate::bindings::meshes::CullBindings;
use crate::gpu::{Access, Buffer, Commands, DrawCommand, Gpu, Result, Set, Slice};
use crate::render::clip::ClipBox;
use crate::render::cuts::Cuts;
use crate::render::layers::MANY_LAYERS;
use crate::render::projection::LayerView;
use crate::render::settings::CullMode;
use crate::shaders::common::opacity::VARIED;
use crate::shaders::meshes::cull;
use crate::shaders::shader_struct;

shader_struct! {
    struct Run {
        half_size: Vec3,
        first: u32,
        count: u32,
        first_block: u32,
        first_draw: u32,
        draw_count: u32,
        small_below: f32,
        _padding: [u32; 3],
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

/// The pages of one frame, ready to cull.
pub(super) struct Culling {
    frame_set: Set,
    /// `None` for a page that is drawn whole, or not at all.
    pub pages: Vec<Option<CulledPage>>,
}

pub(super) struct CulledPage {
    set: Set,
    variant: cull::Variant,
    runs: u32,
    blocks: u32,
    pub list: Buffer,
    /// The page's own, so that no two dispatches write one binding. The first is draw `first_draw` of the frame.
    pub commands: Slice,
    /// The same for the splat: two dispatches for each draw.
    pub splats: Slice,
    first_draw: usize,
    passing_count: Slice,
}

impl Culling {
    pub fn new(cmd: &mut Commands, frame: &MeshFrame, draws: &[Draw], targets: &mut [Target]) -> Result<Self> {
        let mut pages = Vec::new();
        let mut first_draw = 0;
        let stored = targets.iter_mut().flat_map(|target| target.pages.iter_mut());
        for (stored, draws) in stored.zip(draws.chunk_by(|a, b| a.page == b.page)) {
            let is_culled = !is_drawn_whole(cmd.gpu(), frame, draws);
            pages.push(is_culled.then(|| CulledPage::new(cmd, frame, stored, draws, first_draw)).transpose()?);
            first_draw += draws.len();
        }
        Ok(Self { frame_set: frame.context.set, pages })
    }

    /// Whether any instance may be too small for the rasterizer's list.
    pub fn splats(&self) -> bool {
        self.pages.iter().flatten().any(|page| page.variant.splats)
    }

    /// Fills each page's list with what is `listed`, as `meshes/cull.hlsl` numbers it. The large instances come first.
    pub fn list(&self, cmd: &mut Commands, listed: u32) -> Result<()> {
        let test = if listed == cull::LARGE { &cull::CS_TEST } else { &cull::CS_TEST_SMALL };
        for (shader, is_by_run) in [(test, false), (&cull::CS_ADD_UP, true), (&cull::CS_LIST, false)] {
            for page in self.pages.iter().flatten().filter(|page| listed == cull::LARGE || page.variant.splats) {
                cmd.compute_with(shader, cull::Variant { listed, ..page.variant }, &[self.frame_set, page.set])?
                    .dispatch_flat(if is_by_run { page.runs } else { page.blocks });
            }
            cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::INDIRECT | Access::VERTEX);
        }
        Ok(())
    }

    /// Asks how many instances passed the look, for each layer that wants to know.
    pub fn count_passing(&self, cmd: &mut Commands, targets: Vec<Target>) -> Result<()> {
        let mut all = self.pages.iter();
        for Target { pages, count } in targets {
            let pages: Vec<_> = all.by_ref().take(pages.len()).flatten().collect();
            if let Some(counted) = count {
                *counted = Some(pages.iter().map(|page| cmd.read(&page.passing_count)).collect::<Result<_>>()?);
            }
        }
        Ok(())
    }
}

/// Whether the page that has these `draws` is one of many, and culling it would only cost time.
fn is_drawn_whole(gpu: &Gpu, frame: &MeshFrame, draws: &[Draw]) -> bool {
    let page = &frame.pages[draws[0].page];
    let layer = &page.layer;
    let most = frame.context.settings.tuning.unculled_triangles;
    let triangles: u64 = draws.iter().map(|draw| draw.instances.len() as u64 * draw.indices.len() as u64 / 3).sum();
    // One instance has the bounds of its layer, which the CPU tests. It may be large, so fetching must suit the device.
    let is_small = triangles <= most.into() || (page.count == 1 && most > 0 && frame.fetches(gpu, &draws[0]));
    let leaves_some_out = layer.clips || layer.filters_instances || layer.cut_planes > 0 || layer.is_traced;
    let needs_list = page.first_item > 0 || page.slots.is_some() || layer.long_lens || layer.is_wireframe();
    frame.pages.len() >= MANY_LAYERS
        && is_small
        && !leaves_some_out
        && !needs_list
        && draws.iter().all(|draw| draw.can_fetch(gpu) && frame.small_below(gpu, draw) == 0.0)
}

/// One run for each stretch of instances among a page's `draws`.
fn runs(gpu: &Gpu, frame: &MeshFrame, draws: &[Draw]) -> Vec<Run> {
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
            small_below: frame.small_below(gpu, &parts[0]),
            _padding: [0; 3],
        });
        first_block += count.div_ceil(cull::BLOCK_SIZE);
        first_draw += draw_count;
    }
    runs
}

impl CulledPage {
    /// The place among the page's own draws of the frame's draw at `position`.
    pub fn place_of(&self, position: usize) -> u32 {
        (position - self.first_draw) as u32
    }

    /// `draws` are all of one page.
    fn new(
        cmd: &mut Commands,
        frame: &MeshFrame,
        stored: &mut Page,
        draws: &[Draw],
        first_draw: usize,
    ) -> Result<Self> {
        let page = &frame.pages[draws[0].page];
        let command = |draw: &Draw| DrawCommand {
            index_count: draw.indices.len() as u32,
            first_index: draw.indices.start,
            ..bytemuck::Zeroable::zeroed()
        };
        let runs = runs(cmd.gpu(), frame, draws);
        let has_small = runs.iter().any(|run| run.small_below > 0.0);
        let splats = cmd.transient(&vec![[UVec4::ZERO; 2]; if has_small { draws.len() } else { 1 }])?;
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
                splats: &splats,
            })?,
            variant: cull::Variant {
                orthographic: page.layer.view.orthographic != 0,
                has_moves: page.slots.is_some(),
                clips: page.layer.clips,
                // A trace covers pixels that its instance does not.
                culls: frame.context.settings.cull != CullMode::None && !page.layer.is_traced,
                splats: has_small,
                listed: cull::LARGE,
                filtered: page.layer.filters_instances,
                long_lens: page.layer.long_lens,
                cut_planes: page.layer.cut_planes,
                ghosts: page.layer.veil & VARIED != 0,
            },
            runs: runs.len() as u32,
            blocks: block_count,
            list: list.clone(),
            commands,
            splats,
            first_draw,
            passing_count,
        })
    }
}
