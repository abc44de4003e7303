//! A layer of mesh instances on the GPU: its shapes and its pages.

use std::ops::Range;

use glam::{DVec3, UVec4};

use super::columns::Columns;
use super::placement::Placement;
use super::shape::{Shape, Shapes};
use super::slots::Slots;
use crate::gpu::{Buffer, Gpu, Readback, Result, Uploads};
use crate::parallel;
use crate::render::layers::{Change, Items};
use crate::render::look::GpuLook;
use crate::render::settings::Tuning;
use crate::scene::{AttributeInfo, Bounds, Instance, Meshes, Opacity};
use crate::shaders::meshes::cull;
use crate::shaders::shader_struct;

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
    pub(super) columns: Columns,
    /// Whether the colour of any instance may be translucent.
    pub(super) has_alpha: bool,
    /// For each page, how many instances pass the look, once a frame has counted them.
    pub(super) counted: Option<Vec<Readback>>,
}

shader_struct! {
    pub(super) struct Block {
        survivors: UVec4,
        small: UVec4,
        seen: UVec4,
        offset: u32,
        _padding: [u32; 3],
    }
}

impl Block {
    pub const INSTANCES: usize = cull::BLOCK_SIZE as usize;
}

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
    /// `meshes` must be valid, and `infos` must describe its attributes.
    pub fn new(
        uploads: &mut Uploads,
        tuning: &Tuning,
        meshes: &Meshes,
        infos: &[AttributeInfo],
        storage: Storage,
    ) -> Result<Self> {
        let count = meshes.len();
        let page_size = page_size(uploads.gpu(), tuning);
        let needed = count * (2 * size_of::<Placement>()) + count.div_ceil(Block::INSTANCES) * size_of::<Block>();
        uploads.gpu().check_room(&format!("a layer of {count} mesh instances"), needed as u64)?;
        let columns = Columns::new(uploads, meshes, infos)?;
        let mut shapes = Shapes::new(uploads, tuning.mesh_vertices_per_render_pass.max(3), columns.has_face_vertices);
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
        let host = parallel::collect(if storage == Storage::Host { count } else { 0 }, placement);
        let page = |first: usize| {
            let count = if storage == Storage::Host { 0 } else { page_size.min(count - first) };
            uploads.buffer_with("mesh instances", count, |index| placement(first + index)).map(Page::new)
        };
        let pages = (0..count).step_by(page_size).map(page).collect::<Result<_>>()?;
        let has_alpha = meshes
            .groups
            .iter()
            .any(|group| parallel::any(group.instances.len(), |it| !group.instances[it].color.is_opaque()));
        Ok(Self { storage, groups, origin, bounds, page_size, pages, host, columns, has_alpha, counted: None })
    }

    pub fn count(&self) -> usize {
        self.groups.last().map_or(0, |(_, ids)| ids.end)
    }

    /// Replaces the instance with this `id`, which the layer must have.
    pub fn update(&mut self, uploads: &mut Uploads, id: usize, instance: &Instance) -> Result<()> {
        let bounds = self.groups[group_of(&self.groups, id)].0.bounds;
        let placement = Placement::precise(instance, bounds.center(), self.origin);
        let number = id / self.page_size;
        let index = id % self.page_size;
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
        self.has_alpha |= !instance.color.is_opaque();
        self.bounds = self.bounds.union(bounds.transformed(&instance.transform));
        self.counted = None;
        Ok(())
    }
}

impl Items for MeshLayer {
    fn kind() -> &'static str {
        "meshes"
    }

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn refilter(&mut self, gpu: &Gpu, look: &GpuLook, change: Change) -> Result<()> {
        if change == Change::Filters {
            self.columns.refilter(gpu, look)?;
        }
        self.counted = None;
        Ok(())
    }

    fn passing_count(&self, look: &GpuLook) -> Option<u64> {
        if look.clip().is_none() && !self.columns.filters_instances(look) {
            return Some(self.count() as u64);
        }
        self.counted.as_ref()?.iter().map(|page| Some(u64::from(page.get::<u32>()?[0]))).sum()
    }

    fn is_noisy(&self, look: &GpuLook) -> bool {
        let look = &look.resolved;
        let has_alpha = self.has_alpha || self.groups.iter().any(|(shape, _)| shape.geometry.has_alpha);
        let has_alpha = look.solid.map_or(has_alpha, |color| !color.is_opaque());
        let is_weighted = if look.colors.is_some() { look.weights.is_some() } else { has_alpha };
        is_weighted || look.ghost > 0.0 || look.opacity.on_surfaces() != Opacity::OPAQUE
    }

    fn is_animated(&self) -> bool {
        self.groups.iter().filter_map(|(shape, _)| shape.poses.as_ref()).any(|poses| poses.animation.frames() > 1)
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
