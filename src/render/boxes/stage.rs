//! One page in one phase: cull its boxes, and splat the small ones.

use glam::{UVec2, Vec3};

use super::lists::Lists;
use super::page::PageBinding;
use super::phase::Phase;
use super::shown::PageDraw;
use crate::bindings::boxes::{CommandsBindings, DrawBindings, SiftBindings, WorkBindings};
use crate::gpu::{Access, Buffer, Commands, DeviceClass, Result, Set, Slice};
use crate::render::context::FrameContext;
use crate::render::settings::CullMode;
use crate::shaders::boxes::lists::{self, BATCH_BOXES, MAX_SPLAT_PIXELS};
use crate::shaders::boxes::{commands, cull_boxes, sift, spans, splat, work};
use crate::shaders::{Shader, Specialization, shader_struct};

/// The most pixels of one box that one thread takes by spans. lavapipe ends all loops after 65,535 rounds.
const MAX_THREAD_PIXELS: u64 = 1 << 15;
const DISPATCH_BYTES: u64 = size_of::<[u32; 4]>() as u64;

shader_struct! {
    struct WorkConstants {
        crack_slopes: Vec3,
        counts: u32,
        tiny_pixels: u32,
        middling_pixels: u32,
        team_shift: u32,
        whole_below: f32,
        whole_shell_below: f32,
        settles_ids: u32,
        large_room: u32,
        large_threads: u32,
        least_large_shift: u32,
        sifted_below: f32,
        cull_threads: u32,
    }
}

shader_struct! {
    pub(super) struct CommandConstants {
        counts: u32,
        pub passes: u32,
        pub pass_batches: u32,
        pub page_batches: u32,
        drawn: u32,
        cull_threads: u32,
        picture_size: UVec2,
    }
}

/// The lists that a page's draws read.
pub(super) struct DrawSets {
    pub visible: Set,
    /// The boxes to draw again, if the page is drawn once.
    pub disputed: Option<Set>,
}

/// All that a page's passes bind and push during one frame.
pub(super) struct Stage {
    /// The number of groups in the page's hierarchy.
    pub groups: u32,
    /// Whether later frames need to know how many boxes are large.
    pub counts_large_boxes: bool,
    /// The coarse centres, if they are to be used.
    pub sift_set: Option<Set>,
    in_stages: bool,
    hollow: work::Variant,
    work_sets: [Set; 3],
    command_set: Set,
    /// `None` if no box can be large.
    pub draw_sets: Option<DrawSets>,
    pub binding: PageBinding,
    work: WorkConstants,
    pub commands: CommandConstants,
    splat_list: Buffer,
    counters: Buffer,
    dispatches: Buffer,
}

impl Stage {
    pub fn new(cmd: &mut Commands, frame: &FrameContext, draw: &PageDraw, lists: &Lists) -> Result<Self> {
        let PageDraw { page, binding, history, .. } = draw;
        let tuning = &frame.settings.tuning;
        let rasterizes = draw.cover.rasterizes();
        let work_set = cmd.set(WorkBindings {
            groups: &page.groups,
            clusters: &page.clusters,
            passing: &binding.passing,
            seen_clusters: &history.seen_clusters,
            seen_boxes: &history.seen_boxes,
            counters: &page.counters,
            cluster_list: &page.cluster_list,
            splat_list: &lists.splat,
            visible_boxes: &lists.visible,
            shell: page.shell.as_ref().map_or(&frame.blanks.buffer, |shell| &shell.masks),
        })?;
        let command_set = cmd.set(CommandsBindings {
            counters: &page.counters,
            dispatches: &page.dispatches,
            draws: &lists.draws,
            draw_counts: &lists.draw_counts,
        })?;
        let mut drawn = |list| cmd.set(DrawBindings { visible_boxes: list, draw_counts: &lists.draw_counts });
        let visible = rasterizes.then(|| drawn(&lists.visible)).transpose()?;
        let disputed = (rasterizes && draw.cover.is_drawn_once).then(|| drawn(&lists.splat)).transpose()?;
        let coarse = page.coarse.as_ref().filter(|_| tuning.splat_pixels > 0);
        let sift_set = coarse.map(|coarse| cmd.set(SiftBindings { coarse })).transpose()?;

        let page_batches = page.count.div_ceil(BATCH_BOXES);
        // Every device with a draw count takes 65,535 draws, which is more than a page has batches.
        let pass_batches = (tuning.boxes_per_render_pass / BATCH_BOXES).clamp(1, page_batches);
        let pass_boxes = pass_batches * BATCH_BOXES;
        // Only the GPU knows how many boxes are large, and an empty render pass is dear on a tile-based one. So there is
        // room for twice as many as a recent frame had, and the splat takes any more.
        let is_guessed = tuning.splat_pixels > 0 && frame.settings.cull == CullMode::Occlusion;
        let guess = tuning.first_large_boxes.max(history.large.saturating_mul(2)).clamp(1, page.count);
        let passes = if is_guessed { guess } else { page.count }.div_ceil(pass_boxes);
        // One dispatch must hold a team for every box of the page.
        let team_shift = tuning.team_threads.clamp(4, 32).min((1 << 30) / page.count).ilog2();
        let large_threads = match &draw.cover {
            cover if cover.by_spans => tuning.span_threads.max(1),
            cover if cover.splats_large => tuning.large_threads.max(1),
            _ => 0,
        };
        let pixels = frame.surface.size().map(u64::from).iter().product::<u64>();
        let least_large_shift = pixels.div_ceil(MAX_THREAD_PIXELS).next_power_of_two().ilog2().max(team_shift);
        Ok(Self {
            groups: page.group_count(),
            counts_large_boxes: rasterizes && is_guessed && page.count > pass_boxes,
            sift_set,
            in_stages: tuning.sifts_in_stages != 0,
            hollow: work::Variant { hollow: draw.cover.is_hollow },
            work_sets: [frame.set, binding.set, work_set],
            command_set,
            draw_sets: visible.map(|visible| DrawSets { visible, disputed }),
            binding: binding.clone(),
            work: WorkConstants {
                crack_slopes: page.shell.as_ref().map_or(Vec3::ZERO, |shell| shell.grid.crack_slopes),
                counts: 0,
                tiny_pixels: tuning.tiny_pixels.min(MAX_SPLAT_PIXELS / 4),
                // With no render pass to take it, a box that is larger than was foreseen is still splatted.
                middling_pixels: if draw.cover.has_large {
                    tuning.splat_pixels.min(MAX_SPLAT_PIXELS)
                } else {
                    u32::MAX
                },
                team_shift,
                whole_shell_below: tuning.whole_shell_pixels as f32,
                whole_below: tuning.whole_cluster_pixels as f32,
                settles_ids: 0,
                large_room: if rasterizes { passes * pass_boxes } else { u32::MAX },
                large_threads,
                least_large_shift,
                sifted_below: tuning.sifted_percent.min(50) as f32 / 100.0,
                cull_threads: tuning.cull_threads.max(1),
            },
            commands: CommandConstants {
                counts: 0,
                passes,
                pass_batches,
                page_batches,
                drawn: lists::LARGE,
                picture_size: frame.surface.size().into(),
                cull_threads: tuning.cull_threads.max(1),
            },
            splat_list: lists.splat.clone(),
            counters: page.counters.clone(),
            dispatches: page.dispatches.clone(),
        })
    }

    pub fn shares_lists_with(&self, other: &Self) -> bool {
        self.splat_list.raw() == other.splat_list.raw()
    }

    /// All that the commands of a stage that rasterizes nothing depend on.
    pub fn key(&self) -> impl Iterator<Item = u64> {
        let sets = self.work_sets.iter().chain([&self.command_set]).chain(&self.sift_set).map(|set| set.serial);
        let pushed = [bytemuck::bytes_of(&self.work), bytemuck::bytes_of(&self.commands)];
        let words = pushed.into_iter().flat_map(bytemuck::cast_slice::<u8, u32>).copied();
        let variant = Specialization::from((self.binding.variant, self.hollow)).0;
        sets.chain(words.chain(variant).chain([self.groups, self.in_stages.into()]).map(u64::from))
    }

    /// Binds a shader that includes `boxes/work.hlsli`, with its `own` variant.
    pub fn bind<'a>(
        &self,
        cmd: &'a mut Commands,
        shader: &'static Shader,
        own: impl Into<Specialization>,
        phase: Phase,
    ) -> Result<&'a mut Commands> {
        let variant = (self.binding.variant, self.hollow, own);
        Ok(cmd.compute_with(shader, variant, &self.work_sets)?.push(&self.work_in(phase)))
    }

    /// Binds an entry point of `boxes/commands.hlsl`.
    pub fn bind_commands<'a>(
        &self,
        cmd: &'a mut Commands,
        shader: &'static Shader,
        phase: Phase,
    ) -> Result<&'a mut Commands> {
        let draw_count = cmd.gpu().features().draw_count;
        Ok(cmd
            .compute_with(shader, commands::Variant { draw_count }, &[self.command_set])?
            .push(&CommandConstants { counts: phase.counts(), ..self.commands }))
    }

    fn work_in(&self, phase: Phase) -> WorkConstants {
        WorkConstants { counts: phase.counts(), ..self.work }
    }

    pub fn dispatch(&self, which: u32) -> Slice {
        self.dispatches.slice(u64::from(which) * DISPATCH_BYTES, DISPATCH_BYTES)
    }

    pub fn cull_boxes(&self, cmd: &mut Commands, phase: Phase) -> Result<()> {
        if let Some(coarse) = self.sift_set {
            let [frame, page, work] = self.work_sets;
            let variant = (self.binding.variant, sift::Variant { in_stages: self.in_stages });
            cmd.compute_with(&sift::CS_MAIN, variant, &[frame, page, work, coarse])?
                .push(&self.work_in(phase))
                .dispatch_indirect(&self.dispatch(commands::SIFT_DISPATCH));
            cmd.barrier(Access::COMPUTE | Access::INDIRECT, Access::COMPUTE);
        }
        let variant = cull_boxes::Variant {
            late: phase == Phase::Late,
            rationed: self.work.large_room < self.binding.count,
            lists_huge: self.work.large_threads > 0,
            in_stages: self.in_stages,
        };
        self.bind(cmd, &cull_boxes::CS_MAIN, variant, phase)?
            .dispatch_indirect(&self.dispatch(commands::CULL_DISPATCH));
        cmd.barrier(Access::COMPUTE | Access::INDIRECT, Access::COMPUTE | Access::INDIRECT);
        if self.draw_sets.is_some() { self.write_draws(cmd, phase, lists::LARGE) } else { Ok(()) }
    }

    /// Writes the draws of the list whose count is called `drawn`, and the dispatches that check them.
    pub fn write_draws(&self, cmd: &mut Commands, phase: Phase, drawn: u32) -> Result<()> {
        self.bind_commands(cmd, &commands::CS_AFTER_BOXES, phase)?
            .push(&CommandConstants { counts: phase.counts(), drawn, ..self.commands })
            .dispatch([self.commands.page_batches.div_ceil(commands::THREADS), 1]);
        cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::INDIRECT | Access::VERTEX | Access::PIXEL);
        Ok(())
    }

    /// Draws the listed boxes that are not the rasterizer's. `boxes/settle.hlsli` says why they are drawn twice.
    ///
    /// The boxes of the `next` stage, which must have other lists, are culled meanwhile.
    pub fn splat(&self, cmd: &mut Commands, phase: Phase, next: Option<(&Self, Phase)>) -> Result<()> {
        if self.work.middling_pixels == 0 && !self.binding.variant.by_spans {
            return next.map_or(Ok(()), |(next, phase)| next.cull_boxes(cmd, phase));
        }
        let readers =
            if self.draw_sets.is_some() { Access::COMPUTE | Access::VERTEX | Access::PIXEL } else { Access::COMPUTE };
        let finish = |cmd: &mut Commands| cmd.barrier(Access::COMPUTE | Access::INDIRECT, readers);
        cmd.pass("splat depth", |cmd| self.splat_once(cmd, phase, false).map(|()| finish(cmd)))?;
        match next {
            None => cmd.pass("splat ids", |cmd| self.splat_once(cmd, phase, true).map(|()| finish(cmd))),
            Some((next, its_phase)) => cmd.pass("splat ids and cull boxes", |cmd| {
                self.splat_once(cmd, phase, true)?;
                next.cull_boxes(cmd, its_phase)
            }),
        }
    }

    fn splat_once(&self, cmd: &mut Commands, phase: Phase, ids: bool) -> Result<()> {
        let pass = match cmd.gpu().adapter().class {
            DeviceClass::Cpu if ids => splat::ID_PASS,
            DeviceClass::Cpu => splat::DEPTH_PASS,
            _ => splat::EITHER_PASS,
        };
        let (shader, own) = match self.binding.variant.by_spans {
            true => (&spans::CS_MAIN, Specialization::NONE),
            false => (&splat::CS_MAIN, splat::Variant { pass, takes_large: self.work.large_threads > 0 }.into()),
        };
        let dispatch = phase.counts() + lists::SPLAT_DISPATCH;
        cmd.compute_with(shader, (self.binding.variant, own), &self.work_sets)?
            .push(&WorkConstants { settles_ids: ids.into(), ..self.work_in(phase) })
            .dispatch_indirect(&Slice::from(&self.counters).values::<u32>(dispatch..dispatch + 3));
        Ok(())
    }
}
