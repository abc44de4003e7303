//! Bringing a layer's masks and hierarchy up to date with its boxes and its look.

use glam::{DAffine3, Vec3};

use super::changes::Edits;
use super::edit::BoxPage;
use super::layer::BoxLayer;
use super::page::{Node, Page, PageBinding};
use super::shell::Hierarchy;
use super::veil::Weighting;
use crate::bindings::boxes::{RefitBindings, StrengthsBindings, TwinsBindings};
use crate::gpu::{Access, Buffer, Commands, Result, Set, Slice};
use crate::render::clip::ClipBox;
use crate::render::context::FrameContext;
use crate::render::look::{BoundTable, GpuLook};
use crate::scene::Kept;
use crate::shaders::boxes::clusters::GROUP_CLUSTERS;
use crate::shaders::boxes::page::MASK_WORDS;
use crate::shaders::boxes::{refit, strengths, twins};
use crate::shaders::{Shader, Specialization, shader_struct};

shader_struct! {
    struct RefitConstants {
        center: Vec3,
        nodes: u32,
        half_size: Vec3,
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
    sets: [Set; 3],
    no_look: BoundTable,
    variant: Specialization,
    constants: RefitConstants,
}

impl Nodes {
    /// Runs an entry point of `boxes/refit.hlsl` on them.
    fn run(&self, cmd: &mut Commands, shader: &'static Shader, table: Option<BoundTable>) -> Result<()> {
        let table = table.unwrap_or(self.no_look);
        let [frame, page, own] = self.sets;
        cmd.compute_with(shader, (self.variant, table.variant), &[frame, page, table.set, own])?
            .push(&self.constants)
            .dispatch_flat((self.constants.nodes * MASK_WORDS).div_ceil(refit::THREADS));
        cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::VERTEX);
        Ok(())
    }
}

impl BoxLayer {
    /// Records the caller's writes and all waiting edits, and refits what they touch.
    pub(super) fn bring_up_to_date(&mut self, cmd: &mut Commands, refit: &Refit) -> Result<()> {
        let mut writer = self.writer.take();
        for page in &mut self.pages {
            page.follow_look(cmd.gpu(), &refit.look.resolved)?;
        }
        let is_changed = self.pages.iter().any(|page| page.revision > 0 && page.edits != Edits::default());
        for page in self.pages.iter_mut().filter(|page| page.edits != Edits::default()) {
            let binding = &refit.bind(cmd, page)?;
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
            page.revision += 1;
            page.shell.iter_mut().for_each(|shell| shell.is_current = false);
        }
        // On a GPU, finding a shell costs more than one frame gains by it. So it waits while a filter is being dragged.
        let is_new_picture = refit.frame.sample.is_first() && !refit.frame.is_the_suns && refit.frame.tallies.is_none();
        if (is_new_picture && !is_changed) || refit.frame.settings.tuning.finds_shells_at_once != 0 {
            self.pages.iter_mut().try_for_each(|page| refit.find_shell(cmd, page))?;
        }
        Ok(())
    }
}

impl Refit<'_> {
    /// Binds a page for passes that draw nothing.
    pub fn bind(&self, cmd: &mut Commands, page: &Page) -> Result<PageBinding> {
        page.bind(cmd, &self.frame.view, self.transform, &Kept::default(), 0, &self.frame.blanks.buffer)
    }

    /// Only opaque boxes bury others.
    fn find_shell(&self, cmd: &mut Commands, page: &mut Page) -> Result<()> {
        let Some(shell) = page.shell.as_ref().filter(|shell| !shell.is_current && !page.veil.lets_through()) else {
            return Ok(());
        };
        let binding = self.bind(cmd, page)?;
        let hierarchy = Hierarchy {
            sets: [self.frame.set, binding.set],
            variant: binding.unseen(),
            groups: &page.groups,
            clusters: &page.clusters,
            passing: &binding.passing,
            cluster_count: page.cluster_count(),
        };
        cmd.pass("find shell", |cmd| shell.find(cmd, &hierarchy))?;
        page.shell.iter_mut().for_each(|shell| shell.is_current = true);
        Ok(())
    }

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
        let variant = (binding.unseen(), strengths::Variant { weighting }, table.variant);
        cmd.compute_with(&strengths::CS_MAIN, variant, &[self.frame.set, binding.set, table.set, set])?
            .push(&StrengthConstants { ghost: recipe.ghost as f32 })
            .dispatch_flat(page.count.div_ceil(strengths::THREADS));
        cmd.barrier(Access::COMPUTE | Access::TRANSFER, Access::COMPUTE);
        let drawn = blanks.nonzero.bind(cmd, strengths)?;
        self.page(cmd, page, binding, Some(drawn))
    }

    /// `drawn` is a filter that takes the place of the look's.
    fn page(&self, cmd: &mut Commands, page: &Page, binding: &PageBinding, drawn: Option<BoundTable>) -> Result<()> {
        if page.passing.is_some() {
            let clusters = self.nodes(cmd, page, binding, &page.edits.clusters, page.cluster_count())?;
            let first = if self.look.clip().is_some() { &refit::CS_CLIP } else { &refit::CS_PASS_ALL };
            clusters.run(cmd, first, None)?;
            drawn.map_or(Ok(()), |table| clusters.run(cmd, &refit::CS_FILTER, Some(table)))?;
            for filter in self.look.filters.iter().filter(|_| drawn.is_none()) {
                let table = filter.bind(cmd, page.items().len(), |attribute| (&page.attributes[attribute]).into())?;
                clusters.run(cmd, &refit::CS_FILTER, Some(table))?;
            }
        }
        self.fit(cmd, page, binding)?;
        self.hide_twins(cmd, page, binding)
    }

    /// Fits the edited nodes around the boxes that the page's mask has.
    pub fn fit(&self, cmd: &mut Commands, page: &Page, binding: &PageBinding) -> Result<()> {
        let clusters = self.nodes(cmd, page, binding, &page.edits.clusters, page.cluster_count())?;
        clusters.run(cmd, &refit::CS_CLUSTERS, None)?;
        if page.coarse.is_some() {
            clusters.run(cmd, &refit::CS_COARSE, None)?;
        }
        let mut groups: Vec<_> = page.edits.clusters.iter().map(|cluster| cluster / GROUP_CLUSTERS).collect();
        groups.dedup();
        self.nodes(cmd, page, binding, &groups, page.group_count())?.run(cmd, &refit::CS_GROUPS, None)
    }

    /// Those that are `touched`, or else the `total` if all are.
    fn nodes(
        &self,
        cmd: &mut Commands,
        page: &Page,
        binding: &PageBinding,
        touched: &[u32],
        total: u32,
    ) -> Result<Nodes> {
        let blanks = self.frame.blanks;
        let centers = page.center_bounds.transformed(self.transform);
        let clip = cmd.uniform(&ClipBox::new(self.look.clip(), centers, &page.to_world(self.transform)))?;
        let nodes = if page.edits.all { total } else { touched.len() as u32 };
        let touched = if page.edits.all { Slice::from(&blanks.buffer) } else { cmd.transient(touched)? };
        let Page { groups, clusters, .. } = page;
        let coarse = page.coarse.as_ref().unwrap_or(&blanks.buffer);
        let passing = &binding.passing;
        let set = cmd.set(RefitBindings { groups, clusters, passing, touched: &touched, clip: &clip, coarse })?;
        let variant = refit::Variant {
            all_nodes: page.edits.all,
            as_spheres: self.gpu_written && page.rotations.buffer().is_some(),
            skips_scattered: self.gpu_written && page.sizes.buffer().is_none() && page.places.residuals.is_none(),
        };
        let bounds = page.bounds();
        Ok(Nodes {
            sets: [self.frame.set, binding.set, set],
            no_look: blanks.no_look(cmd)?,
            variant: (binding.unseen(), variant).into(),
            constants: RefitConstants {
                center: (bounds.center() - page.origin).as_vec3(),
                nodes,
                half_size: (bounds.size() / 2.0).as_vec3(),
            },
        })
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
        cmd.compute_with(&twins::CS_MAIN, binding.unseen(), &[self.frame.set, binding.set, set])?
            .push(&TwinConstants { clusters: clusters.len() as u32 })
            .dispatch_flat(clusters.len() as u32);
        cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::VERTEX);
        Ok(())
    }
}
