//! One page of boxes on the GPU: as many as one binding holds. `boxes/page.hlsli` describes the streams.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use glam::{DAffine3, DVec3, Quat, UVec4, Vec3, Vec4};

use super::arrange::Arranged;
use super::changes::Edits;
use super::codes::CenterCodes;
use super::offsets::Offsets;
use super::order::Order;
use super::phase::Phase;
use super::places::Places;
use super::shell::Shell;
use super::veil::{self, Veil};
use crate::bindings::boxes::PageBindings;
use crate::gpu::{Buffer, Commands, Gpu, Readback, Result, Set, Uploads};
use crate::render::cuts::{Cuts, plane_count};
use crate::render::look::upload_values;
use crate::render::projection::{LayerView, Projection};
use crate::render::settings::Tuning;
use crate::scene::{AttributeInfo, Bounds, Boxes, Color, Kept, PerBox, ResolvedLook};
use crate::shaders::boxes::clusters::{CLUSTER_SIZE, GROUP_CLUSTERS};
use crate::shaders::boxes::coarse::COARSE_VECTORS;
use crate::shaders::boxes::commands::DISPATCHES;
use crate::shaders::boxes::lists::COUNTS_PER_PHASE;
use crate::shaders::boxes::page::{self, MASK_WORDS};
use crate::shaders::shader_struct;

shader_struct! {
    struct PageConstants {
        view: LayerView,
        cuts: Cuts,
        rotation: Vec4,
        half_size: Vec3,
        count: u32,
        word: u32,
        item_count: u32,
        strength: f32,
        longest_unit: f32,
        center_codes: u32,
        size_codes: u32,
        _padding: [u32; 2],
        code_bits: UVec4,
    }
}

shader_struct! {
    pub(super) struct Node {
        center: Vec3,
        pub count: u32,
        half_size: Vec3,
        shell: u32,
        box_reach: Vec3,
        _padding: u32,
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

    pub fn shared_or(shared: Option<T>, each: impl FnOnce() -> Result<Buffer>) -> Result<Self> {
        shared.map_or_else(|| each().map(Self::Each), |value| Ok(Self::Shared(value)))
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        if let Self::Each(buffer) = self { Some(buffer) } else { None }
    }

    pub fn shared(&self) -> T {
        if let Self::Shared(value) = self { *value } else { T::zeroed() }
    }
}

pub(crate) struct Page {
    /// The number of the page's first box within its layer.
    pub(super) first: usize,
    /// The number of slots, and of items. A gap is an item with no slot.
    pub(super) count: u32,
    pub(super) item_count: u32,
    /// What stored centres are measured from, in the layer's space.
    pub(super) origin: DVec3,
    /// Holds every centre, in the layer's space.
    pub(super) center_bounds: Bounds,
    /// No box reaches further from its centre along any of the layer's axes.
    pub(super) box_reach: DVec3,
    /// No box's longest edge is more than this many times its next longest.
    pub(super) slenderness: f32,
    /// How many boxes a ray through the page meets, on average, as they were first.
    pub(super) overlap: f32,
    /// The clusters in which many boxes have one centre.
    pub(super) crowded: Vec<u32>,

    pub(super) places: Places,
    /// Three bytes of each centre, if the boxes can look much smaller than pixels. Refitting writes them.
    pub(super) coarse: Option<Buffer>,
    pub(super) order: Option<Order>,
    pub(super) sizes: Stream<Vec3>,
    pub(super) rotations: Stream<Quat>,
    pub(super) colors: Stream<Color>,
    /// The values of each attribute, by item.
    pub(super) attributes: Vec<Buffer>,
    pub(super) veil: Veil,

    pub(super) groups: Buffer,
    pub(super) clusters: Buffer,
    /// One bit for each box that passes the look, if the look hides any or a cluster is crowded.
    pub(super) passing: Option<Buffer>,
    /// The groups as they were last refitted, if the look hides any boxes. They count those that are left.
    pub(super) counted_groups: Option<Readback>,
    /// What is known to be buried, while the boxes are the cells of a grid.
    pub(super) shell: Option<Shell>,
    pub(super) edits: Edits,
    /// Grows whenever its boxes, their colours or their values change, or others pass the look.
    pub(super) revision: u64,

    /// Views know the page by this, and drop their history of it when it is gone.
    pub(super) identity: Arc<()>,
    /// Grows when what was visible says little about what will be, as after a new filter.
    pub(super) epoch: u64,
    pub(super) cluster_list: Buffer,
    pub(super) counters: Buffer,
    pub(super) dispatches: Buffer,
}

impl Page {
    /// What every frame reads comes first. The rest goes to main memory unless `later_bytes` of the GPU's own stay free.
    pub(super) fn new(
        uploads: &mut Uploads,
        tuning: &Tuning,
        boxes: &Boxes,
        infos: &[AttributeInfo],
        mut arranged: Arranged,
        later_bytes: u64,
    ) -> Result<Self> {
        let Offsets { origin, center_bounds, .. } = arranged.offsets;
        let range = arranged.offsets.rows.clone();
        let count = arranged.count();
        let clusters = count.div_ceil(CLUSTER_SIZE as usize);
        let box_reach = boxes.reach_of(range.clone());
        let crowded = arranged.crowded();
        let gpu = &uploads.gpu().clone();

        let width = 2.0 * box_reach.max_element() * f64::from(tuning.coarse_ratio);
        let is_fine = arranged.is_large && center_bounds.size().max_element() >= width;
        let coarse = is_fine.then(|| Buffer::of::<[UVec4; COARSE_VECTORS as usize]>(gpu, "coarse centers", clusters));
        let coarse = coarse.transpose()?;
        let overlap = arranged.overlap(boxes, box_reach);
        let places = Places::new(uploads, &mut arranged, later_bytes)?;

        let uploads = &mut uploads.leaving(later_bytes);
        let order = Order::new(uploads, &mut arranged)?;
        // The other streams may need the room that sorting took.
        drop(arranged.slots);
        let sizes = match arranged.size_codes {
            Some(codes) => Stream::Each(uploads.buffer("box sizes", &codes.sizes)?),
            None => Stream::new(uploads, "box sizes", &boxes.sizes, range.clone())?,
        };
        let rotations = Stream::new(uploads, "box rotations", &boxes.rotations, range.clone())?;
        let colors = Stream::new(uploads, "box colors", &boxes.colors, range.clone())?;
        let attributes = boxes.attributes.iter().zip(infos);
        let attributes =
            attributes.map(|(attribute, info)| upload_values(uploads, &attribute.values, info, range.clone()));
        let attributes = attributes.collect::<Result<_>>()?;
        Ok(Self {
            first: range.start,
            item_count: range.len() as u32,
            origin,
            center_bounds,
            box_reach,
            overlap,
            slenderness: boxes.slenderness_of(range.clone()),
            passing: (!crowded.is_empty())
                .then(|| Buffer::of::<[u32; MASK_WORDS as usize]>(gpu, "passing boxes", clusters))
                .transpose()?,
            crowded,
            coarse,
            order,
            sizes,
            rotations,
            veil: if let PerBox::Each(colors) = &boxes.colors { Veil::of(&colors[range]) } else { Veil::default() },
            colors,
            attributes,
            shell: arranged.grid.map(|grid| Shell::new(gpu, grid, clusters as u32)).transpose()?,
            ..Self::bare(gpu, count as u32, places)?
        })
    }

    /// A page of `count` boxes that have nothing yet but these `places`.
    pub(super) fn bare(gpu: &Gpu, count: u32, places: Places) -> Result<Self> {
        let clusters = count.div_ceil(CLUSTER_SIZE) as usize;
        Ok(Self {
            first: 0,
            count,
            item_count: count,
            origin: DVec3::ZERO,
            center_bounds: Bounds::EMPTY,
            box_reach: DVec3::ZERO,
            slenderness: 1.0,
            overlap: 0.0,
            crowded: Vec::new(),
            places,
            coarse: None,
            order: None,
            sizes: Stream::Shared(Vec3::ZERO),
            rotations: Stream::Shared(Quat::IDENTITY),
            colors: Stream::Shared(Color::DEFAULT),
            attributes: Vec::new(),
            veil: Veil::default(),
            groups: Buffer::of::<Node>(gpu, "cluster groups", clusters.div_ceil(GROUP_CLUSTERS as usize))?,
            clusters: Buffer::of::<Node>(gpu, "clusters", clusters)?,
            passing: None,
            counted_groups: None,
            shell: None,
            edits: Edits::everything(),
            revision: 0,
            identity: Arc::default(),
            epoch: 0,
            cluster_list: Buffer::of::<u32>(gpu, "cluster list", clusters)?,
            counters: Buffer::of::<[u32; COUNTS_PER_PHASE as usize]>(gpu, "list counts", Phase::COUNTED)?,
            dispatches: Buffer::of::<[u32; 4]>(gpu, "indirect dispatches", DISPATCHES as usize)?,
        })
    }

    /// The numbers of its items within the layer.
    pub fn items(&self) -> Range<usize> {
        self.first..self.first + self.item_count as usize
    }

    /// Whether the item with this number in the layer, which must be the page's, is a gap.
    pub fn is_gap(&self, item: usize) -> bool {
        self.order.as_ref().is_some_and(|order| order.is_gap(item - self.first))
    }

    /// A buffer with so many words for each cluster that the page has room for.
    pub fn words_by_cluster(&self, gpu: &Gpu, name: &str, words: u32) -> Result<Buffer> {
        Buffer::of::<u32>(gpu, name, self.clusters.size() as usize / size_of::<Node>() * words as usize)
    }

    /// The colour of all its boxes, unless each has its own.
    pub fn shared_color(&self) -> Option<Color> {
        self.colors.buffer().is_none().then(|| self.colors.shared())
    }

    /// Gets ready to draw with the opacities of `look`.
    pub fn follow_look(&mut self, gpu: &Gpu, look: &ResolvedLook) -> Result<()> {
        if self.veil.follow(gpu, look, self.shared_color(), self.item_count)? {
            self.edits.touch_all();
        }
        if self.veil.strengths.is_some() && self.passing.is_none() {
            self.passing = Some(self.words_by_cluster(gpu, "passing boxes", MASK_WORDS)?);
            self.edits.touch_all();
        }
        // Strengths are worked out from a whole mask of what passes the filters.
        if self.veil.strengths.is_some() && self.edits != Edits::default() {
            self.edits.touch_all();
        }
        Ok(())
    }

    /// Whether any box may be turned against the layer's axes.
    pub fn is_turned(&self) -> bool {
        !matches!(self.rotations, Stream::Shared(rotation) if rotation == Quat::IDENTITY)
    }

    /// Whether a box is so much longer than wide that it may look thinner than the rasterizer's steps.
    pub fn has_needles(&self) -> bool {
        const NEEDLE: f32 = 100.0;
        self.slenderness > NEEDLE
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
        view: &Projection,
        transform: &DAffine3,
        kept: &Kept,
        word: u32,
        blank: &Buffer,
    ) -> Result<PageBinding> {
        let constants = cmd.uniform(&PageConstants {
            view: view.for_layer(&self.to_world(transform)),
            cuts: Cuts::new(kept, view, &self.to_world(transform)),
            rotation: self.rotations.shared().into(),
            half_size: self.sizes.shared() / 2.0,
            count: self.count,
            word,
            item_count: self.item_count,
            strength: self.veil.strength(),
            longest_unit: veil::longest_unit(transform),
            center_codes: self.places.coded.as_ref().map_or(0, |codes| codes.base_units() as u32 / 2),
            size_codes: self.places.size_codes_at.unwrap_or(0),
            _padding: [0; 2],
            code_bits: self.places.coded.as_ref().map_or(UVec4::ZERO, CenterCodes::shape),
        })?;
        let set = cmd.set(PageBindings {
            page: &constants,
            centers: &self.places.centers,
            items: self.order.as_ref().map_or(blank, |order| &order.buffer),
            residuals: self.places.residuals.as_ref().unwrap_or(blank),
            sizes: self.sizes.buffer().unwrap_or(blank),
            rotations: self.rotations.buffer().unwrap_or(blank),
            strengths: self.veil.strengths.as_ref().unwrap_or(blank),
            codes: self.places.codes.as_ref().unwrap_or(blank),
        })?;
        let rotation = match self.rotations {
            Stream::Shared(rotation) if rotation == Quat::IDENTITY => page::UNROTATED,
            Stream::Shared(_) => page::SHARED_ROTATION,
            Stream::Each(_) => page::OWN_ROTATIONS,
        };
        let variant = page::Variant {
            orthographic: view.frustum.orthographic,
            rotation,
            own_sizes: self.sizes.buffer().is_some(),
            residuals: self.places.residuals.is_some(),
            sorted: self.order.is_some(),
            filtered: self.passing.is_some(),
            by_spans: false,
            cut_planes: plane_count(kept),
            veil: self.veil.bits(false),
            center_units: self.places.coded.as_ref().map_or(0, |codes| codes.width() as u32),
            coded_sizes: self.places.size_codes_at.is_some(),
        };
        Ok(PageBinding {
            set,
            word,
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
    /// The page's word in the surface.
    pub word: u32,
    /// The number of slots that hold a box.
    pub count: u32,
    /// The mask of the boxes that pass the look. It means something only if `FILTERED` is set.
    pub passing: Buffer,
    pub variant: page::Variant,
}

impl PageBinding {
    /// The variant for a pass that knows no camera, so that one pipeline serves every view.
    pub(super) fn unseen(&self) -> page::Variant {
        page::Variant { orthographic: false, cut_planes: 0, veil: 0, ..self.variant }
    }
}
