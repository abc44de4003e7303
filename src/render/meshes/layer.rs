//! A layer of mesh instances on the GPU: its shapes and its pages.

use std::ops::Range;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::Placement;
use super::cull::Block;
use super::shape::{Shape, Shapes};
use super::slots::Slots;
use crate::gpu::{Buffer, Gpu, Readback, Result, Uploads};
use crate::render::Tuning;
use crate::scene::{Bounds, Instance, Meshes};

/// More would make one workgroup's sum of a run's blocks slow.
const MAX_PAGE_INSTANCES: u64 = 1 << 22;

/// Where a layer keeps its instances, which decides how one of them is updated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// On the GPU, behind a slot index.
    Slots,
    /// On the GPU. The next frame copies an update over the old placement.
    InPlace,
    /// On the CPU.
    Host,
}

pub(crate) struct MeshLayer {
    pub(super) storage: Storage,
    /// Each shape, with the ids of its instances.
    pub(super) groups: Vec<(Shape, Range<usize>)>,
    /// What placements are measured from.
    pub(super) origin: DVec3,
    pub(super) bounds: Bounds,
    /// The number of instances in every page but the last.
    pub(super) page_size: usize,
    pub(super) pages: Vec<Page>,
    /// The placements, in [`Storage::Host`].
    pub(super) host: Vec<Placement>,
    pub(super) clip: Option<Bounds>,
    pub(super) counted: Option<Counted>,
}

/// A transform of the layer, and for each page how many instances were in the clip box under it.
pub(super) type Counted = (DAffine3, Vec<Readback>);

/// As many instances as one binding holds.
pub(super) struct Page {
    /// Empty in [`Storage::Host`].
    pub placements: Buffer,
    pub slots: Option<Slots>,
    /// Whether `placements` has changed since the last frame.
    pub is_changed: bool,
    /// Culling's blocks and its list, once it has run.
    pub work: Option<[Buffer; 2]>,
}

impl Page {
    pub fn new(placements: Buffer) -> Self {
        Self { placements, slots: None, is_changed: true, work: None }
    }
}

impl MeshLayer {
    /// `meshes` must be valid.
    pub(super) fn new(uploads: &mut Uploads, tuning: &Tuning, meshes: &Meshes, storage: Storage) -> Result<Self> {
        let (count, page_size) = (meshes.len(), page_size(uploads.gpu(), tuning));
        let needed = count * (2 * size_of::<Placement>()) + count.div_ceil(Block::INSTANCES) * size_of::<Block>();
        uploads.gpu().check_room(&format!("a layer of {count} mesh instances"), needed as u64)?;
        let mut shapes = Shapes::new(uploads, tuning.mesh_vertices_per_render_pass.max(3));
        let groups =
            meshes.numbered().map(|(first, group)| Ok((shapes.upload(group)?, first..first + group.instances.len())));
        let groups: Vec<(Shape, Range<usize>)> = groups.collect::<Result<_>>()?;
        let bounds = meshes.groups.iter().zip(&groups).map(|(group, (shape, _))| group.bounds_of(shape.bounds));
        let bounds = bounds.fold(Bounds::EMPTY, Bounds::union);
        let origin = if bounds.is_empty() { DVec3::ZERO } else { bounds.center().round() };

        let placement = |id: usize| {
            let number = group_of(&groups, id);
            let (shape, ids) = &groups[number];
            Placement::precise(&meshes.groups[number].instances[id - ids.start], shape.bounds.center(), origin)
        };
        let host: Vec<_> =
            (0..if storage == Storage::Host { count } else { 0 }).into_par_iter().map(placement).collect();
        let page = |first: usize| {
            let count = if storage == Storage::Host { 0 } else { page_size.min(count - first) };
            uploads.buffer_with("mesh instances", count, |index| placement(first + index)).map(Page::new)
        };
        let pages = (0..count).step_by(page_size).map(page).collect::<Result<_>>()?;
        Ok(Self { storage, groups, origin, bounds, page_size, pages, host, clip: None, counted: None })
    }

    pub fn count(&self) -> usize {
        self.groups.last().map_or(0, |(_, ids)| ids.end)
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    pub fn is_animated(&self) -> bool {
        self.groups.iter().filter_map(|(shape, _)| shape.poses.as_ref()).any(|poses| poses.animation.frames() > 1)
    }

    pub fn set_clip(&mut self, clip: Option<Bounds>) {
        (self.clip, self.counted) = (clip, None);
    }

    pub fn passing_count(&self, transform: &DAffine3) -> Option<u64> {
        if self.clip.is_none() {
            return Some(self.count() as u64);
        }
        let (_, pages) = self.counted.as_ref().filter(|counted| counted.0 == *transform)?;
        pages.iter().map(|page| Some(u64::from(page.get::<u32>()?[0]))).sum()
    }

    /// Replaces the instance with this `id`, which the layer must have.
    pub(super) fn update(&mut self, uploads: &mut Uploads, id: usize, instance: &Instance) -> Result<()> {
        let bounds = self.groups[group_of(&self.groups, id)].0.bounds;
        let placement = Placement::precise(instance, bounds.center(), self.origin);
        let (number, index) = (id / self.page_size, id % self.page_size);
        let count = self.page_size.min(self.count() - number * self.page_size);
        match self.storage {
            Storage::Host => self.host[id] = placement,
            Storage::InPlace => {
                uploads.write(&self.pages[number].placements, index, &[placement])?;
                self.pages[number].is_changed = true;
            }
            Storage::Slots => match &mut self.pages[number].slots {
                Some(slots) => slots.update(index as u32, placement)?,
                none => none.insert(Slots::new(uploads, count)?).update(index as u32, placement)?,
            },
        }
        (self.bounds, self.counted) = (self.bounds.union(bounds.transformed(&instance.transform)), None);
        Ok(())
    }
}

fn group_of(groups: &[(Shape, Range<usize>)], id: usize) -> usize {
    groups.partition_point(|(_, ids)| ids.end <= id)
}

fn page_size(gpu: &Gpu, tuning: &Tuning) -> usize {
    // A batch's page grows in powers of two.
    let most = 1 << MAX_PAGE_INSTANCES.min(gpu.limits().max_storage_bytes / size_of::<Placement>() as u64).ilog2();
    u64::from(tuning.page_instances).clamp(1, most) as usize
}
