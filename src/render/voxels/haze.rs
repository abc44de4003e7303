//! Blends the translucent voxels in front of the surface, or counts them toward each pixel's item while peeling.
//!
//! A layer that no other can be mixed up with is blended as its rays go. The rest list what their rays meet, a tile and
//! a window of depths at a time, and the lists are merged.

use ash::vk;
use glam::{DVec3, UVec2, Vec3};

use super::shown::{Crossing, ListShape, Medium, Outputs, ShownLayer};
use super::slab::Slab;
use super::windows::{most_cells, windows};
use crate::bindings::voxels::MergeBindings;
use crate::gpu::{Access, Buffer, Commands, DeviceClass, Gpu, Image, Result, Set};
use crate::render::context::FrameContext;
use crate::render::light::toward_sun;
use crate::render::settings::Shading;
use crate::render::spare::Spare;
use crate::scene::{Bounds, CellBox};
use crate::shaders::voxels::{haze, integrate, merge};
use crate::shaders::{Specialization, shader_struct};

/// The most memory for lists, on a card and elsewhere. A card needs large tiles to keep busy.
const LIST_BYTES: [u64; 2] = [256 << 20, 32 << 20];
/// The entries of a list: so many at least if there is room, and at most.
const CAPACITY: [u64; 2] = [64, 256];
/// A window's first voxel, and one that each axis adds, are beyond the cells that its length accounts for.
const SPARE_ENTRIES: u32 = 6;
/// A merge takes up to three rounds for each entry and list, and a CPU driver ends all loops after 65,535.
const MERGE_ROUNDS: u64 = 16_000;

shader_struct! {
    struct Stretch {
        enter: f32,
        leave: f32,
        strength: f32,
        first_word: u32,
        second_word: u32,
    }
}

shader_struct! {
    struct MergeConstants {
        first_pixel: UVec2,
        start: f32,
        _padding: u32,
        shape: ListShape,
    }
}

/// The memory that blending works in.
#[derive(Default)]
pub(crate) struct Haze {
    image: Spare,
    lists: Option<Buffer>,
}

/// A layer, and the number of one of its matters.
type Part<'a> = (&'a ShownLayer, usize);

/// What all dispatches of one sample share.
struct Blending<'a> {
    frame: &'a FrameContext<'a>,
    image: &'a Image,
    variant: haze::Variant,
}

impl Haze {
    /// Gives the haze's linear light and opacity, if there is any. If it is to receive shadows, the frame's scratch image
    /// then holds the depth of a point that stands for it.
    pub fn run(&mut self, cmd: &mut Commands, frame: &FrameContext, layers: &[ShownLayer]) -> Result<Option<Image>> {
        let translucent = layers.iter().filter(|layer| !layer.is_max && !layer.matters.is_empty());
        if translucent.clone().next().is_none() {
            *self = Self::default();
            return Ok(None);
        }
        let in_view = translucent.filter(|layer| layer.is_in_view());
        let parts = in_view.flat_map(|layer| (0..layer.matters.len()).map(move |matter| (layer, matter)));
        let tiers: (Vec<Part>, Vec<Part>) = parts.partition(|part| part.0.is_on_top);
        let peeling = frame.tallies.is_some();
        let size = if peeling { [1; 2] } else { frame.surface.size() };
        let image = self.image.take(cmd, "haze", vk::Format::R32G32B32A32_SFLOAT, size)?;
        let variant = haze::Variant { peeling, receives: !peeling && frame.settings.casts_shadows() };
        let blending = Blending { frame, image: &image, variant };
        cmd.pass("blend voxels", |cmd| {
            if !peeling {
                let set = blending.merge_set(cmd, &frame.blanks.unused)?;
                cmd.compute(&merge::CS_CLEAR, &[frame.set, set])?.dispatch_pixels(size);
                cmd.barrier(Access::COMPUTE, Access::COMPUTE);
            }
            for mut parts in <[_; 2]>::from(tiers) {
                while let Some(first) = foremost(frame, &parts) {
                    blending.alone(cmd, parts.remove(first))?;
                }
                if !parts.is_empty() {
                    blending.together(cmd, &parts, &mut self.lists)?;
                }
            }
            Ok(())
        })?;
        Ok(Some(image))
    }
}

/// Gives a highlighted voxel that is part of the `haze` its pixels of the surface, which must have been shaded already.
pub(crate) fn mark_highlighted(
    cmd: &mut Commands,
    frame: &FrameContext,
    layers: &[ShownLayer],
    haze: &Image,
) -> Result<()> {
    let highlighted = layers.iter().filter(|layer| !layer.is_max).find_map(|layer| Some((layer, layer.highlighted?)));
    let Some((layer, cell)) = highlighted else { return Ok(()) };
    let cells = CellBox::cube(cell, 1);
    let Some(pixels) = layer.rays.pixels(cells) else { return Ok(()) };
    let variant = integrate::Variant { lighting: integrate::UNLIT, lists: false, marks: true };
    let variant = Specialization::from((haze::Variant { peeling: false, receives: false }, variant));
    cmd.barrier(Access::COMPUTE, Access::COMPUTE);
    for matter in 0..layer.matters.len() {
        let medium = Medium { highlighted: cell, ..layer.medium(matter) };
        let crossings = layer.crossings(cmd, frame, (matter, medium), Outputs { image: haze, lists: None })?;
        let (slab, pages) = layer.between(layer.rays.depths_around(cells), &crossings);
        for (crossing, _) in pages {
            crossing.run(cmd, frame.set, (&integrate::CS_MAIN, variant), slab, pixels)?;
        }
    }
    Ok(())
}

/// The position of one of `parts` that no ray meets after any other, if there is one.
fn foremost(frame: &FrameContext, parts: &[Part]) -> Option<usize> {
    let frustum = &frame.view.frustum;
    let eye = if frustum.orthographic { -frustum.forward.signum() * f64::MAX } else { frustum.eye };
    let places: Vec<_> = parts.iter().map(|(layer, _)| (layer.bounds(), layer.rays.pixels(layer.cells))).collect();
    let precedes = |one: usize, other: usize| {
        let share_pixels = places[one].1.zip(places[other].1).is_some_and(|(a, b)| overlap(a, b));
        one == other || !share_pixels || is_in_front(places[one].0, places[other].0, eye)
    };
    (0..parts.len()).find(|&one| (0..parts.len()).all(|other| precedes(one, other)))
}

/// Whether a plane parts `one` from `other`, with the eye on the side of the first.
fn is_in_front(one: Bounds, other: Bounds, eye: DVec3) -> bool {
    let below = one.max.cmple(other.min) & eye.cmple(other.min);
    let above = one.min.cmpge(other.max) & eye.cmpge(other.max);
    (below | above).any()
}

/// Of rectangles from a first pixel to one past the last.
fn overlap(one: [UVec2; 2], other: [UVec2; 2]) -> bool {
    one[0].max(other[0]).cmplt(one[1].min(other[1])).all()
}

impl Blending<'_> {
    fn bind<'a>(
        &self,
        cmd: &mut Commands,
        (layer, matter): Part<'a>,
        lists: Option<(&Buffer, ListShape, u32)>,
    ) -> Result<Vec<Crossing<'a>>> {
        let toward_sun: Vec3 = toward_sun(self.frame).as_vec3();
        let mut medium = Medium { toward_sun, ..layer.medium(matter) };
        if let Some((_, shape, list)) = lists {
            medium.shape = shape;
            medium.list = list;
        }
        let outputs = Outputs { image: self.image, lists: lists.map(|lists| lists.0) };
        layer.crossings(cmd, self.frame, (matter, medium), outputs)
    }

    fn variant(&self, layer: &ShownLayer, lists: bool) -> Specialization {
        let lighting = match self.frame.settings.shading {
            _ if self.variant.peeling => integrate::UNLIT,
            Shading::Flat => integrate::UNLIT,
            _ if layer.has_gradient => integrate::BY_GRADIENT,
            _ => integrate::BY_FACES,
        };
        (self.variant, integrate::Variant { lighting, lists, marks: false }).into()
    }

    fn merge_set(&self, cmd: &mut Commands, lists: &Buffer) -> Result<Set> {
        cmd.set(MergeBindings { lists, output: self.image, receivers: self.frame.scratch })
    }

    fn alone(&self, cmd: &mut Commands, part: Part) -> Result<()> {
        let layer = part.0;
        let crossings = self.bind(cmd, part, None)?;
        for depths in windows(&[layer], most_cells(cmd.gpu(), layer)) {
            self.blend(cmd, &Met::new(layer, depths, &crossings))?;
        }
        Ok(())
    }

    fn blend(&self, cmd: &mut Commands, met: &Met) -> Result<()> {
        let shader = (&integrate::CS_MAIN, self.variant(met.layer, false));
        met.pages.iter().try_for_each(|(crossing, pixels)| crossing.run(cmd, self.frame.set, shader, met.slab, *pixels))
    }

    fn together(&self, cmd: &mut Commands, parts: &[Part], kept: &mut Option<Buffer>) -> Result<()> {
        let shape = list_shape(cmd.gpu(), parts.len() as u64, self.frame.surface.size());
        let heads = (shape.count * shape.side * shape.side) as usize;
        let entries = heads * (shape.capacity as usize + 1);
        let lists = &Buffer::at_least::<Stretch>(cmd.gpu(), "voxel lists", entries, kept)?;
        cmd.barrier(Access::COMPUTE, Access::TRANSFER);
        cmd.fill(&lists.slice(0, (heads * size_of::<Stretch>()) as u64), 0);
        cmd.barrier(Access::TRANSFER, Access::COMPUTE);

        let crossings = parts.iter().zip(0..).map(|(&part, list)| self.bind(cmd, part, Some((lists, shape, list))));
        let crossings = crossings.collect::<Result<Vec<_>>>()?;
        let set = self.merge_set(cmd, lists)?;
        let layers: Vec<_> = parts.iter().map(|part| part.0).collect();
        for depths in windows(&layers, (shape.capacity - SPARE_ENTRIES).into()) {
            let met = layers.iter().zip(&crossings).map(|(layer, crossings)| Met::new(layer, depths, crossings));
            match &met.filter(|met| !met.pages.is_empty()).collect::<Vec<_>>()[..] {
                [] => {}
                [alone] => self.blend(cmd, alone)?,
                several => self.merge(cmd, several, shape, set)?,
            }
        }
        Ok(())
    }

    /// Lists and merges one window, tile by tile.
    fn merge(&self, cmd: &mut Commands, met: &[Met], shape: ListShape, set: Set) -> Result<()> {
        let rectangles = || met.iter().flat_map(|met| &met.pages).map(|page| page.1);
        let [first, end] = rectangles().fold([UVec2::MAX, UVec2::ZERO], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let starts = |axis: usize| (first[axis]..end[axis]).step_by(shape.side as usize);
        for corner in starts(1).flat_map(|y| starts(0).map(move |x| UVec2::new(x, y))) {
            let tile = [corner, end.min(corner + shape.side)];
            for Met { layer, slab, pages } in met {
                let shader = (&integrate::CS_MAIN, self.variant(layer, true));
                for (crossing, _) in pages.iter().filter(|page| overlap(page.1, tile)) {
                    crossing.run(cmd, self.frame.set, shader, *slab, tile)?;
                }
            }
            cmd.compute_with(&merge::CS_MAIN, self.variant, &[self.frame.set, set])?
                .push(&MergeConstants { first_pixel: corner, start: met[0].slab.start, _padding: 0, shape })
                .dispatch((tile[1] - corner).to_array().map(|pixels| pixels.div_ceil(merge::MERGE_SIDE)));
            cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        }
        Ok(())
    }
}

/// The pages of one part that the rays of one window may meet.
struct Met<'a> {
    layer: &'a ShownLayer,
    slab: Slab,
    pages: Vec<(&'a Crossing<'a>, [UVec2; 2])>,
}

impl<'a> Met<'a> {
    fn new(layer: &'a ShownLayer, depths: [f64; 2], crossings: &'a [Crossing<'a>]) -> Self {
        let (slab, pages) = layer.between(depths, crossings);
        Self { layer, slab, pages }
    }
}

/// The largest tiles that have room for `count` lists a pixel. A picture that fits one tile gets longer lists.
fn list_shape(gpu: &Gpu, count: u64, size: [u32; 2]) -> ListShape {
    let bytes = LIST_BYTES[usize::from(gpu.adapter().class != DeviceClass::Discrete)];
    let entries = bytes.min(gpu.limits().max_storage_bytes) / size_of::<Stretch>() as u64 / count;
    let whole_side = u64::from(size[0].max(size[1]).next_multiple_of(merge::MERGE_SIDE));
    let capacity = (entries / whole_side.pow(2)).saturating_sub(1).clamp(CAPACITY[0], CAPACITY[1]);
    let capacity = capacity.min(MERGE_ROUNDS / (count * (count + 1))).max(2 * u64::from(SPARE_ENTRIES));
    let groups = (entries / (capacity + 1)).isqrt().min(whole_side) as u32 / merge::MERGE_SIDE;
    ListShape { side: groups.max(1) * merge::MERGE_SIDE, count: count as u32, capacity: capacity as u32 }
}
