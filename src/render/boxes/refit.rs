//! Bringing a layer's masks and hierarchy up to date with its boxes and its look.

use glam::DAffine3;

use super::changes::Edits;
use super::edit::BoxPage;
use super::layer::BoxLayer;
use super::page::{Node, Page, PageBinding};
use super::veil::Weighting;
use crate::bindings::boxes::{RefitBindings, StrengthsBindings, TwinsBindings};
use crate::gpu::{Access, Buffer, Commands, Result, Set, Slice};
use crate::render::clip::ClipBox;
use crate::render::context::FrameContext;
use crate::render::look::{BoundTable, GpuLook};
use crate::shaders::boxes::clusters::GROUP_CLUSTERS;
use crate::shaders::boxes::page::{self, MASK_WORDS};
use crate::shaders::boxes::{refit, strengths, twins};
use crate::shaders::{Shader, shader_struct};

shader_struct! {
    struct RefitConstants {
        nodes: u32,
    }
}

shader_struct! {
    struct TwinConstants {
        clusters: u32,
    }
}

shader_struct! {
    struct StrengthConstants {
        ghost: f32,
    }
}

/// What refitting a layer needs of a frame.
pub(super) struct Refit<'a> {
    pub frame: &'a FrameContext<'a>,
    pub transform: &'a DAffine3,
    pub look: &'a GpuLook,
    /// Whether shaders write the boxes, as a rule in every frame.
    pub gpu_written: bool,
}

/// The clusters or the groups of one page that are to be refitted.
struct Nodes {
    set: Set,
    count: u32,
}

impl BoxLayer {
    /// Records the caller's writes and all waiting edits, and refits what they touch. `bindings` are the pages'.
    pub(super) fn bring_up_to_date(
        &mut self,
        cmd: &mut Commands,
        refit: &Refit,
        bindings: &[PageBinding],
    ) -> Result<()> {
        let mut writer = self.writer.take();
        for (page, binding) in self.pages.iter_mut().zip(bindings).filter(|(page, _)| page.edits != Edits::default()) {
            page.edits.compact();
            page.scatter(cmd)?;
            if let Some(write) = &mut writer {
                cmd.pass("write boxes", |cmd| {
                    let streams = [
                        Some(&page.places.centers),
                        page.sizes.buffer(),
                        page.rotations.buffer(),
                        page.colors.buffer(),
                    ];
                    streams.into_iter().flatten().for_each(|buffer| cmd.keep_buffer(buffer));
                    cmd.barrier(Access::ANY, Access::ANY);
                    write(cmd, &BoxPage(page))?;
                    cmd.barrier(Access::ANY, Access::ANY);
                    Ok(())
                })?;
            }
            cmd.pass("refit", |cmd| refit.page(cmd, page, binding, None))?;
            if refit.look.resolved.hides_any() {
                let bytes = u64::from(page.group_count()) * size_of::<Node>() as u64;
                page.counted_groups = Some(cmd.read(&page.groups.slice(0, bytes))?);
            }
            if let Some(strengths) = &page.veil.strengths {
                cmd.pass("opacities", |cmd| refit.weigh(cmd, page, binding, strengths))?;
            }
            page.edits = Edits::default();
        }
        Ok(())
    }
}

impl Refit<'_> {
    /// Works out the `strengths` of a page whose mask is of what passes the look, and which has been counted. Then the
    /// mask and the hierarchy are of what is drawn: with the ghosts, and without the boxes that are clear.
    fn weigh(&self, cmd: &mut Commands, page: &Page, binding: &PageBinding, strengths: &Buffer) -> Result<()> {
        let blanks = self.frame.blanks;
        let recipe = &page.veil.recipe;
        let (weighting, table) = match (&recipe.weighting, &self.look.colors, page.colors.buffer()) {
            (Weighting::Attribute(attribute, _), Some(table), _) => {
                (strengths::BY_ATTRIBUTE, table.bind(cmd, &page.attributes[*attribute])?)
            }
            (Weighting::OwnAlpha, _, Some(colors)) => (strengths::BY_OWN_ALPHA, blanks.table.bind(cmd, colors)?),
            _ => (strengths::UNWEIGHTED, blanks.no_look(cmd)?),
        };
        let set = cmd.set(StrengthsBindings { passing: &binding.passing, new_strengths: strengths })?;
        let of_page = page::Variant { orthographic: false, cut_planes: 0, veil: 0, ..binding.variant };
        let variant = (of_page, strengths::Variant { weighting }, table.variant);
        cmd.compute_with(&strengths::CS_MAIN, variant, &[self.frame.set, binding.set, table.set, set])?
            .push(&StrengthConstants { ghost: recipe.ghost as f32 })
            .dispatch_flat(page.count.div_ceil(strengths::THREADS));
        cmd.barrier(Access::COMPUTE | Access::TRANSFER, Access::COMPUTE);
        let drawn = blanks.nonzero.bind(cmd, strengths)?;
        self.page(cmd, page, binding, Some(drawn))
    }

    /// `drawn` is a filter that takes the place of the look's.
    fn page(&self, cmd: &mut Commands, page: &Page, binding: &PageBinding, drawn: Option<BoundTable>) -> Result<()> {
        let centers = page.center_bounds.transformed(self.transform);
        let clip = cmd.uniform(&ClipBox::new(self.look.clip(), centers, &page.to_world(self.transform)))?;
        let list = |cmd: &mut Commands, touched: &[u32], total: u32| -> Result<Nodes> {
            let count = if page.edits.all { total } else { touched.len() as u32 };
            let touched = if page.edits.all { Slice::from(&self.frame.blanks.buffer) } else { cmd.transient(touched)? };
            let Page { groups, clusters, .. } = page;
            let coarse = page.coarse.as_ref().unwrap_or(&self.frame.blanks.buffer);
            let passing = &binding.passing;
            let set = cmd.set(RefitBindings { groups, clusters, passing, touched: &touched, clip: &clip, coarse })?;
            Ok(Nodes { set, count })
        };
        let run = |cmd: &mut Commands, shader: &'static Shader, nodes: &Nodes, table: BoundTable| -> Result<()> {
            // Refitting knows no camera, so one pipeline serves both kinds of view.
            let of_page = page::Variant { orthographic: false, cut_planes: 0, veil: 0, ..binding.variant };
            let as_spheres = self.gpu_written && page.rotations.buffer().is_some();
            let variant = (of_page, refit::Variant { all_nodes: page.edits.all, as_spheres }, table.variant);
            cmd.compute_with(shader, variant, &[self.frame.set, binding.set, table.set, nodes.set])?
                .push(&RefitConstants { nodes: nodes.count })
                .dispatch_flat((nodes.count * MASK_WORDS).div_ceil(refit::THREADS));
            cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::VERTEX);
            Ok(())
        };

        let no_look = self.frame.blanks.no_look(cmd)?;
        let clusters = list(cmd, &page.edits.clusters, page.cluster_count())?;
        if page.passing.is_some() {
            let first = if self.look.clip().is_some() { &refit::CS_CLIP } else { &refit::CS_PASS_ALL };
            run(cmd, first, &clusters, no_look)?;
            drawn.map_or(Ok(()), |table| run(cmd, &refit::CS_FILTER, &clusters, table))?;
            for filter in self.look.filters.iter().filter(|_| drawn.is_none()) {
                let table = filter.bind(cmd, page.items().len(), |attribute| (&page.attributes[attribute]).into())?;
                run(cmd, &refit::CS_FILTER, &clusters, table)?;
            }
        }
        run(cmd, &refit::CS_CLUSTERS, &clusters, no_look)?;
        if page.coarse.is_some() {
            run(cmd, &refit::CS_COARSE, &clusters, no_look)?;
        }
        let mut groups: Vec<_> = page.edits.clusters.iter().map(|cluster| cluster / GROUP_CLUSTERS).collect();
        groups.dedup();
        let groups = list(cmd, &groups, page.group_count())?;
        run(cmd, &refit::CS_GROUPS, &groups, no_look)?;
        self.hide_twins(cmd, page, binding)
    }

    /// Comes after the hierarchy has counted what passes, since a twin still counts.
    fn hide_twins(&self, cmd: &mut Commands, page: &Page, binding: &PageBinding) -> Result<()> {
        let is_refitted = |cluster: &u32| page.edits.all || page.edits.clusters.binary_search(cluster).is_ok();
        let clusters: Vec<u32> = page.crowded.iter().copied().filter(is_refitted).collect();
        // Translucent twins each add to the pixel.
        if clusters.is_empty() || page.veil.recipe.is_translucent() {
            return Ok(());
        }
        let crowded = cmd.transient(&clusters)?;
        let set = cmd.set(TwinsBindings { crowded: &crowded, passing: &binding.passing })?;
        let variant = page::Variant { orthographic: false, cut_planes: 0, ..binding.variant };
        cmd.compute_with(&twins::CS_MAIN, variant, &[self.frame.set, binding.set, set])?
            .push(&TwinConstants { clusters: clusters.len() as u32 })
            .dispatch_flat(clusters.len() as u32);
        cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::VERTEX);
        Ok(())
    }
}
