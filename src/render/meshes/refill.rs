//! New instances for a layer of one mesh, written to staging memory as they come.

use glam::{Affine3A, DVec3, Vec3A};

use super::layer::{MeshLayer, Page, Storage};
use super::placement::Placement;
use crate::gpu::{Appender, Buffer, Result, Slice, Uploads};
use crate::scene::{Bounds, Color, Per};

/// The least room that is staged at a time, in instances.
const MIN_CHUNK: usize = 1024;

/// Instances that will replace those of a layer. The layer is as it was until [`finish`](Self::finish).
pub(crate) struct Refill<'a> {
    layer: &'a mut MeshLayer,
    uploads: &'a mut Uploads,
    placer: Placer,
    count: usize,
    chunk: Option<Appender<Placement>>,
    /// The chunks that are full. None reaches from one page into the next.
    chunks: Vec<Slice>,
    host: Vec<Placement>,
}

/// Turns world matrices into placements, and keeps their bounds.
#[derive(Clone, Copy)]
struct Placer {
    /// The centre and half the size of the mesh's bounds.
    pivot: Vec3A,
    half_size: Vec3A,
    /// The corners of the instances' bounds.
    min: Vec3A,
    max: Vec3A,
    is_opaque: bool,
}

impl Placer {
    #[inline]
    fn place(&mut self, world: Affine3A, color: Color, phase: f32) -> Placement {
        let translation = world.transform_point3a(self.pivot);
        let reach = world.matrix3.abs() * self.half_size;
        self.min = self.min.min(translation - reach);
        self.max = self.max.max(translation + reach);
        self.is_opaque &= color.is_opaque();
        Placement::new(Affine3A { translation, ..world }, color, phase)
    }
}

impl<'a> Refill<'a> {
    /// `None` unless the layer has exactly one group, and no attribute of its instances.
    pub fn new(layer: &'a mut MeshLayer, uploads: &'a mut Uploads) -> Option<Self> {
        let [(shape, _)] = &layer.groups[..] else { return None };
        if layer.columns.values.iter().any(|values| values.per == Per::Instance) {
            return None;
        }
        let [pivot, half_size] = [shape.bounds.center(), shape.bounds.size() / 2.0].map(|vector| vector.as_vec3a());
        let placer = Placer { pivot, half_size, min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY, is_opaque: true };
        let host = Vec::with_capacity(layer.host.len());
        Some(Self { layer, uploads, placer, count: 0, chunk: None, chunks: Vec::new(), host })
    }

    #[inline]
    pub fn push(&mut self, world: Affine3A, color: Color, phase: f32) -> Result<()> {
        let placement = self.placer.place(world, color, phase);
        if self.layer.storage == Storage::Host {
            self.host.push(placement);
        } else if !self.chunk.as_mut().is_some_and(|chunk| chunk.push(placement)) {
            self.next_chunk()?.push(placement);
        }
        self.count += 1;
        Ok(())
    }

    /// Adds `items` until they or the present chunk run out, and says how many it added.
    #[inline]
    pub fn fill_chunk(&mut self, items: impl Iterator<Item = (Affine3A, Color)>) -> usize {
        // A copy can stay in registers.
        let mut placer = self.placer;
        let placements = items.map(|(world, color)| placer.place(world, color, 0.0));
        let added = match &mut self.chunk {
            Some(chunk) => chunk.extend(placements),
            None if self.layer.storage == Storage::Host => {
                self.host.extend(placements);
                self.host.len() - self.count
            }
            None => 0,
        };
        self.placer = placer;
        self.count += added;
        added
    }

    /// The first chunk holds as many as the layer had, and each next one doubles the room.
    #[cold]
    fn next_chunk(&mut self) -> Result<&mut Appender<Placement>> {
        let wanted = if self.count == 0 { self.layer.count().next_multiple_of(MIN_CHUNK) } else { self.count };
        let left_in_page = self.layer.page_size - self.count % self.layer.page_size;
        let chunk = Appender::new(self.uploads, wanted.max(MIN_CHUNK).min(left_in_page))?;
        self.chunks.extend(self.chunk.take().map(Appender::finish));
        Ok(self.chunk.insert(chunk))
    }

    pub fn finish(self) -> Result<()> {
        let Self { layer, uploads, count, .. } = self;
        // Everything that can fail comes before the first change.
        let buffer = |first: usize| {
            let wanted =
                (count - first).next_power_of_two().min(layer.page_size) * usize::from(layer.storage != Storage::Host);
            let fits = |page: &&Page| {
                (wanted..=4 * wanted).contains(&(page.placements.size() as usize / size_of::<Placement>()))
            };
            match layer.pages.get(first / layer.page_size).filter(fits) {
                Some(page) => Ok(page.placements.clone()),
                None => Buffer::of::<Placement>(uploads.gpu(), "mesh instances", wanted),
            }
        };
        let buffers = (0..count).step_by(layer.page_size).map(buffer).collect::<Result<Vec<_>>>()?;
        layer.pages.iter().for_each(|page| uploads.forget(&page.placements));
        let page_bytes = (layer.page_size * size_of::<Placement>()) as u64;
        let mut sent = 0;
        for chunk in self.chunks.into_iter().chain(self.chunk.map(Appender::finish)) {
            sent += uploads.write_staged(&buffers[(sent / page_bytes) as usize], sent % page_bytes, chunk);
        }
        let mut work = std::mem::take(&mut layer.pages).into_iter().map(|page| page.work);
        layer.pages =
            buffers.into_iter().map(|buffer| Page { work: work.next().flatten(), ..Page::new(buffer) }).collect();
        layer.host = self.host;
        layer.origin = DVec3::ZERO;
        layer.counted = None;
        layer.has_alpha = !self.placer.is_opaque;
        layer.groups[0].1 = 0..count;
        layer.bounds = Bounds::new(self.placer.min.as_dvec3(), self.placer.max.as_dvec3());
        Ok(())
    }
}
