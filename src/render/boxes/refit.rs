//! Bringing a layer's masks and hierarchy up to date with its boxes and its look.

use glam::DAffine3;

use super::edit::{BoxPage, Edits};
use super::layer::BoxLayer;
use super::page::{Node, Page, PageBinding};
use crate::gpu::{Access, Binding, Buffer, Commands, Result, Set, Shader};
use crate::render::clip::ClipBox;
use crate::scene::{ResolvedLook, ValueTest};
use crate::shaders::boxes::page::{GROUP_CLUSTERS, MASK_WORDS};
use crate::shaders::boxes::refit;
use crate::shaders::shader_struct;

shader_struct! {
    struct RefitConstants {
        nodes: u32,
        range_count: u32,
        negate: u32,
    }
}

/// What refitting needs of a frame.
pub(super) struct Refit<'a> {
    pub frame_set: Set,
    pub transform: &'a DAffine3,
    pub blank: &'a Buffer,
}

impl BoxLayer {
    /// Records the caller's writes and all waiting edits, and refits what they touch. `bindings` are the pages'.
    pub(super) fn bring_up_to_date(
        &mut self,
        cmd: &mut Commands,
        refit: &Refit,
        bindings: &[PageBinding],
    ) -> Result<()> {
        if self.look.clip.is_some() && std::mem::replace(&mut self.clipped_under, *refit.transform) != *refit.transform
        {
            self.pages.iter_mut().for_each(|page| page.edits.touch_all());
        }
        let mut writer = self.writer.take();
        for (page, binding) in self.pages.iter_mut().zip(bindings).filter(|(page, _)| page.edits != Edits::default()) {
            page.edits.compact();
            page.scatter(cmd)?;
            if let Some(write) = &mut writer {
                cmd.pass("write boxes", |cmd| {
                    let streams =
                        [Some(&page.centers), page.sizes.buffer(), page.rotations.buffer(), page.colors.buffer()];
                    streams.into_iter().flatten().for_each(|buffer| cmd.keep_buffer(buffer));
                    cmd.barrier(Access::ANY, Access::ANY);
                    write(cmd, &BoxPage(page))?;
                    cmd.barrier(Access::ANY, Access::ANY);
                    Ok(())
                })?;
            }
            cmd.pass("refit", |cmd| refit.page(cmd, page, binding, &self.look))?;
            if page.passing.is_some() {
                let bytes = u64::from(page.group_count()) * size_of::<Node>() as u64;
                page.counted_groups = Some(cmd.read(&page.groups.slice(0, bytes))?);
            }
            page.edits = Edits::default();
        }
        Ok(())
    }
}

impl Refit<'_> {
    fn page(&self, cmd: &mut Commands, page: &Page, binding: &PageBinding, look: &ResolvedLook) -> Result<()> {
        let centers = page.center_bounds.transformed(self.transform);
        let clip = cmd.uniform(&ClipBox::new(look.clip, centers, &page.to_world(self.transform)))?;
        let list = |cmd: &mut Commands, nodes: &[u32], total: u32| -> Result<(Binding, u32)> {
            Ok(if page.edits.all {
                (self.blank.into(), total)
            } else {
                (Binding::Storage(cmd.transient(nodes)?), nodes.len() as u32)
            })
        };
        let run =
            |cmd: &mut Commands, shader: &'static Shader, (list, nodes): &(Binding, u32), test: Option<&ValueTest>| {
                let ranges = test.map(|test| &test.ranges[..]).filter(|ranges| !ranges.is_empty());
                let constants = RefitConstants {
                    nodes: *nodes,

                    range_count: ranges.map_or(0, |ranges| ranges.len() as u32),
                    negate: test.is_some_and(|test| test.negate).into(),
                };
                let keys = test.map_or(self.blank, |test| &page.attributes[test.attribute]);
                let ranges = ranges.map_or_else(|| Ok(self.blank.into()), |ranges| cmd.transient(ranges))?;
                let [groups, clusters, passing, keys] =
                    [&page.groups, &page.clusters, &binding.passing, keys].map(Binding::from);
                let set =
                    cmd.set(&[groups, clusters, passing, list.clone(), clip.clone(), keys, Binding::Storage(ranges)])?;
                // Refitting knows no camera, so one pipeline serves both kinds of view.
                let mut variant = binding.constants(page.edits.all.into());
                variant[0] = 0;
                cmd.compute_with(shader, &variant, &[self.frame_set, binding.set, set])?
                    .push(&constants)
                    .dispatch_flat((nodes * MASK_WORDS).div_ceil(refit::THREADS));
                cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::VERTEX);
                Ok(())
            };

        let clusters = list(cmd, &page.edits.clusters, page.cluster_count())?;
        if page.passing.is_some() {
            run(cmd, if look.clip.is_some() { &refit::CS_CLIP } else { &refit::CS_PASS_ALL }, &clusters, None)?;
            look.tests.iter().try_for_each(|test| run(cmd, &refit::CS_FILTER, &clusters, Some(test)))?;
        }
        run(cmd, &refit::CS_CLUSTERS, &clusters, None)?;
        let mut groups: Vec<_> = page.edits.clusters.iter().map(|cluster| cluster / GROUP_CLUSTERS).collect();
        groups.dedup();
        let groups = list(cmd, &groups, page.group_count())?;
        run(cmd, &refit::CS_GROUPS, &groups, None)
    }
}
