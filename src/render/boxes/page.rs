//! One page of boxes on the GPU: as many as one binding holds. `boxes/page.hlsli` describes the streams.

use std::ops::Range;

use bytemuck::Pod;
use glam::{DAffine3, DVec3, Quat, Vec3, Vec4};
use rayon::prelude::*;

use super::cluster::{self, Entry};
use super::edit::Edits;
use crate::gpu::{Binding, Buffer, Commands, Readback, Result, Set, Uploads};
use crate::render::view::{LayerView, View, split};
use crate::scene::{AttributeInfo, Bounds, Boxes, Centers, Color, PerBox};
use crate::shaders::boxes::lists::COUNTS_PER_PHASE;
use crate::shaders::boxes::page::{self, CLUSTER_SIZE, GROUP_CLUSTERS, MASK_WORDS};
use crate::shaders::shader_struct;

shader_struct! {
    struct PageConstants {
        view: LayerView,
        rotation: Vec4,
        half_size: Vec3,
        count: u32,
        word: u32,
        _padding: [u32; 3],
    }
}

shader_struct! {
    pub(super) struct Node {
        center: Vec3,
        pub count: u32,
        half_size: Vec3,
        _padding: u32,
        box_reach: Vec3,
        _more_padding: u32,
    }
}

/// A property that a page's boxes share, or a buffer of it by item.
pub(super) enum Stream<T> {
    Shared(T),
    Each(Buffer),
}

impl<T: Pod + Send + Sync> Stream<T> {
    fn new(uploads: &mut Uploads, name: &str, values: &PerBox<T>, range: Range<usize>) -> Result<Self> {
        Ok(match values {
            PerBox::Shared(value) => Self::Shared(*value),
            PerBox::Each(values) => Self::Each(uploads.buffer(name, &values[range])?),
        })
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        if let Self::Each(buffer) = self { Some(buffer) } else { None }
    }

    pub fn shared(&self) -> T {
        if let Self::Shared(value) = self { *value } else { T::zeroed() }
    }
}

/// How a page's boxes were sorted.
pub(super) struct Order {
    /// By slot, on the GPU.
    pub items: Buffer,
    /// By item, for edits.
    pub slots: Vec<u32>,
}

pub(super) struct Page {
    /// The number of the page's first box within its layer.
    pub first: usize,
    pub count: u32,
    /// What stored centres are measured from, in the layer's space.
    pub origin: DVec3,
    /// Holds every centre, in the layer's space.
    pub center_bounds: Bounds,
    /// No box reaches further from its centre along any of the layer's axes.
    pub box_reach: DVec3,

    pub centers: Buffer,
    pub order: Option<Order>,
    pub residuals: Option<Buffer>,
    pub sizes: Stream<Vec3>,
    pub rotations: Stream<Quat>,
    pub colors: Stream<Color>,
    /// The keys of each attribute, by item.
    pub attributes: Vec<Buffer>,

    pub groups: Buffer,
    pub clusters: Buffer,
    /// One bit for each box that passes the look, if the look hides any.
    pub passing: Option<Buffer>,
    /// The groups as they were last refitted, if the look hides any boxes. They count those that are left.
    pub counted_groups: Option<Readback>,
    pub edits: Edits,

    pub seen_clusters: Buffer,
    pub seen_boxes: Buffer,
    /// Whether `seen_clusters` and `seen_boxes` describe the boxes that now pass.
    pub has_history: bool,
    pub cluster_list: Buffer,
    pub counters: Buffer,
    pub dispatches: Buffer,
}

/// A page's boxes in the order of their slots, ready to upload.
pub(super) struct Arranged {
    range: Range<usize>,
    origin: DVec3,
    center_bounds: Bounds,
    /// Empty if the boxes stay in the caller's order.
    entries: Vec<Entry>,
    slots: Vec<u32>,
}

impl Arranged {
    /// Sorts the boxes of `range` into clusters, or not.
    pub fn new(centers: &Centers, range: Range<usize>, sorts: bool) -> Self {
        let center_bounds = centers.bounds_of(range.clone());
        // Single-precision centres are exact as they are. So are a grid's, measured from a round number.
        let origin = if matches!(centers, Centers::F64(_)) { center_bounds.center().round() } else { DVec3::ZERO };
        let count = if sorts && range.len() > CLUSTER_SIZE as usize { range.len() as u32 } else { 0 };
        let entry = |item: u32| Entry { center: (centers.get(range.start + item as usize) - origin).as_vec3(), item };
        let mut entries: Vec<_> = (0..count).into_par_iter().map(entry).collect();
        cluster::sort(&mut entries);
        Self { slots: cluster::slots_by_item(&entries), range, origin, center_bounds, entries }
    }
}

impl Page {
    pub fn new(uploads: &mut Uploads, boxes: &Boxes, infos: &[AttributeInfo], arranged: Arranged) -> Result<Self> {
        let Arranged { range, origin, center_bounds, entries, slots } = arranged;
        let (first, count) = (range.start, range.len());
        let clusters = count.div_ceil(CLUSTER_SIZE as usize);
        let parts = |item: usize| split(boxes.centers.get(first + item) - origin);
        let center = |slot: usize| match entries.get(slot) {
            Some(entry) => entry.center,
            None => parts(slot.min(count - 1))[0],
        };
        let is_inexact = matches!(boxes.centers, Centers::F64(_))
            && (0..count).into_par_iter().any(|item| parts(item)[1] != Vec3::ZERO);
        let items = (!entries.is_empty()).then(|| uploads.buffer_with("box items", count, |slot| entries[slot].item));
        let attributes = boxes.attributes.iter().zip(infos).map(|(attribute, info)| {
            uploads.buffer_with("box attribute", count, |item| info.key(attribute.values.get(first + item)))
        });
        let attributes = attributes.collect::<Result<_>>()?;
        let gpu = &uploads.gpu().clone();
        Ok(Self {
            first,
            count: count as u32,
            origin,
            center_bounds,
            box_reach: boxes.reach_of(range.clone()),
            centers: uploads.buffer_with("box centers", clusters * CLUSTER_SIZE as usize, center)?,
            order: items.transpose()?.map(|items| Order { items, slots }),
            residuals: is_inexact
                .then(|| uploads.buffer_with("box residuals", count, |item| parts(item)[1]))
                .transpose()?,
            sizes: Stream::new(uploads, "box sizes", &boxes.sizes, range.clone())?,
            rotations: Stream::new(uploads, "box rotations", &boxes.rotations, range.clone())?,
            colors: Stream::new(uploads, "box colors", &boxes.colors, range)?,
            attributes,
            groups: Buffer::of::<Node>(gpu, "cluster groups", clusters.div_ceil(GROUP_CLUSTERS as usize))?,
            clusters: Buffer::of::<Node>(gpu, "clusters", clusters)?,
            passing: None,
            counted_groups: None,
            edits: Edits::everything(),
            seen_clusters: Buffer::of::<u32>(gpu, "seen clusters", clusters)?,
            seen_boxes: Buffer::of::<[u32; MASK_WORDS as usize]>(gpu, "seen boxes", clusters)?,
            has_history: false,
            cluster_list: Buffer::of::<u32>(gpu, "cluster list", clusters)?,
            counters: Buffer::of::<[u32; COUNTS_PER_PHASE as usize]>(gpu, "list counts", 2)?,
            dispatches: Buffer::of::<[u32; 4]>(gpu, "indirect dispatches", 2)?,
        })
    }

    pub fn cluster_count(&self) -> u32 {
        self.count.div_ceil(CLUSTER_SIZE)
    }

    pub fn group_count(&self) -> u32 {
        self.cluster_count().div_ceil(GROUP_CLUSTERS)
    }

    /// Holds every box, in the layer's space.
    pub fn bounds(&self) -> Bounds {
        self.center_bounds.grown(self.box_reach)
    }

    /// From stored centres to the world, for a layer with this transform.
    pub fn to_world(&self, transform: &DAffine3) -> DAffine3 {
        *transform * DAffine3::from_translation(self.origin)
    }

    /// Makes the page's descriptor set for one frame. `blank` fills the slots of streams that it lacks.
    pub fn bind(
        &self,
        cmd: &mut Commands,
        view: &View,
        transform: &DAffine3,
        word: u32,
        blank: &Buffer,
    ) -> Result<PageBinding> {
        let constants = cmd.uniform(&PageConstants {
            view: view.for_layer(&self.to_world(transform)),
            rotation: self.rotations.shared().into(),
            half_size: self.sizes.shared() / 2.0,
            count: self.count,
            word,
            _padding: [0; 3],
        })?;
        let streams = [
            Some(&self.centers),
            self.order.as_ref().map(|order| &order.items),
            self.residuals.as_ref(),
            self.sizes.buffer(),
            self.rotations.buffer(),
        ];
        let [centers, items, residuals, sizes, rotations] =
            streams.map(|stream| Binding::from(stream.unwrap_or(blank)));
        let rotation = match self.rotations {
            Stream::Shared(rotation) if rotation == Quat::IDENTITY => page::UNROTATED,
            Stream::Shared(_) => page::SHARED_ROTATION,
            Stream::Each(_) => page::OWN_ROTATIONS,
        };
        let variant = [
            view.frustum.orthographic.into(),
            rotation,
            self.sizes.buffer().is_some().into(),
            self.residuals.is_some().into(),
            self.order.is_some().into(),
            self.passing.is_some().into(),
        ];
        Ok(PageBinding {
            set: cmd.set(&[constants, centers, items, residuals, sizes, rotations])?,
            count: self.count,
            passing: self.passing.as_ref().unwrap_or(blank).clone(),
            variant,
        })
    }
}

/// What a shader that includes `boxes/page.hlsli` needs of a page, during one frame.
#[derive(Clone)]
pub(crate) struct PageBinding {
    /// Set 1.
    pub set: Set,
    /// The number of slots that hold a box.
    pub count: u32,
    /// The mask of the boxes that pass the look. It means something only if `FILTERED` is set.
    pub passing: Buffer,
    variant: [u32; 6],
}

impl PageBinding {
    /// The page's specialization constants, followed by the shader's own, whose id is 6.
    pub fn constants(&self, own: u32) -> [u32; 7] {
        std::array::from_fn(|id| self.variant.get(id).copied().unwrap_or(own))
    }
}
