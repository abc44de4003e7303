//! The renderer's calls for layers of boxes.

use std::borrow::Borrow;

use glam::{Quat, Vec3};
use rayon::prelude::*;

use super::layer::{BoxLayer, gpu_bytes, page_boxes};
use super::page::Page;
use super::{BoxCounts, BoxPage};
use crate::gpu::{Buffer, Commands, GpuError, Readback, Uploads};
use crate::render::layers::Stored;
use crate::render::{Error, LayerId, Renderer};
use crate::scene::{Attribute, Bounds, Boxes, Centers, Color, PerBox};

/// How a layer's boxes lie in GPU memory. Ids and updates are in the caller's order either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BoxOrder {
    /// Sorted into compact clusters, which culls best. For boxes that stay about where they are.
    #[default]
    Clustered,
    /// As given, which costs no sorting. For boxes that all move, or that the GPU writes.
    Caller,
}

impl Renderer {
    /// Adds a layer of boxes, sorted into clusters on all cores.
    ///
    /// On a [`Gpu`](crate::Gpu) that the library opened, a large layer is sent in pieces as it is made, and this waits
    /// for each.
    ///
    /// # Errors
    /// If a box cannot be drawn, or the layer does not fit in the GPU's memory.
    pub fn add_boxes(&mut self, boxes: impl Borrow<Boxes>) -> Result<LayerId, Error> {
        self.add_boxes_in(boxes, BoxOrder::Clustered)
    }

    /// Adds a layer of boxes that is stored in the given order.
    ///
    /// # Errors
    /// As for [`add_boxes`](Self::add_boxes).
    pub fn add_boxes_in(&mut self, boxes: impl Borrow<Boxes>, order: BoxOrder) -> Result<LayerId, Error> {
        let boxes = boxes.borrow();
        boxes.validate()?;
        let infos: Vec<_> = boxes.attributes.iter().map(Attribute::info).collect();
        let layer = BoxLayer::new(&mut self.uploads, &self.settings.tuning, boxes, &infos, order)?;
        Ok(self.insert(Stored::Boxes(layer), infos))
    }

    /// Gives a layer other boxes, any number of them. It keeps its id, order, transform and look.
    ///
    /// # Errors
    /// As for [`add_boxes`](Self::add_boxes), or if the look does not suit the new attributes. The old boxes then stay.
    pub fn replace_boxes(&mut self, layer: LayerId, boxes: impl Borrow<Boxes>) -> Result<(), Error> {
        let (boxes, order) = (boxes.borrow(), self.box_layer(layer)?.0.order);
        boxes.validate()?;
        let infos: Vec<_> = boxes.attributes.iter().map(Attribute::info).collect();
        let look = self.layer(layer)?.look.resolve(&infos)?;
        let mut new = BoxLayer::new(&mut self.uploads, &self.settings.tuning, boxes, &infos, order)?;
        new.set_look(&mut self.uploads, look)?;
        self.layers.entry(layer).and_modify(|layer| (layer.stored, layer.attributes) = (Stored::Boxes(new), infos));
        Ok(())
    }

    /// The most GPU memory, in bytes, that `count` boxes would take if they had the same streams as `like`.
    ///
    /// With [`Gpu::check_room`](crate::Gpu::check_room), this refuses a scene before it is loaded.
    pub fn bytes_for_boxes(&self, like: &Boxes, count: u64) -> u64 {
        gpu_bytes(like, count, page_boxes(&self.gpu, &self.settings.tuning) as u64)
    }

    /// Moves the boxes from number `first` on. The cost follows their number, and nothing waits for the GPU.
    ///
    /// # Errors
    /// If the layer has no such boxes, or a centre is not finite.
    pub fn update_centers(&mut self, layer: LayerId, first: usize, centers: impl Into<Centers>) -> Result<(), Error> {
        let centers = centers.into();
        centers.validate(first)?;
        self.update(layer, first, centers.len(), |page, uploads, item, range| {
            page.move_boxes(uploads, item, &centers, range)
        })
    }

    /// Recolours the boxes from number `first` on. The cost follows their number, and nothing waits for the GPU.
    ///
    /// # Errors
    /// If the layer has no such boxes.
    pub fn update_colors(&mut self, layer: LayerId, first: usize, colors: &[Color]) -> Result<(), Error> {
        self.update(layer, first, colors.len(), |page, uploads, item, range| {
            page.recolor(uploads, item, &colors[range])
        })
    }

    /// Has the next frame call `write` for each page of a layer, to record commands that write its boxes in place.
    ///
    /// The frame puts barriers before and after, and then refits the layer's bounds on the GPU. `bounds`, in the
    /// layer's space, must hold the whole of every box from then on: they frame the layer and give an orthographic view its depth.
    ///
    /// # Errors
    /// If the layer was not added in [`BoxOrder::Caller`].
    pub fn write_boxes(
        &mut self,
        layer: LayerId,
        bounds: Bounds,
        write: impl FnMut(&mut Commands, &BoxPage) -> Result<(), GpuError> + Send + 'static,
    ) -> Result<(), Error> {
        let (layer, _) = self.box_layer(layer)?;
        if layer.order != BoxOrder::Caller {
            return Err(Error::Misuse(
                "only boxes that were added in BoxOrder::Caller can be written by the GPU".into(),
            ));
        }
        if bounds.is_empty() || !bounds.size().is_finite() {
            return Err(Error::Misuse("the bounds of GPU-written boxes must be finite".into()));
        }
        layer.pages.iter_mut().for_each(|page| page.hand_to_gpu(bounds));
        layer.writer = Some(Box::new(write));
        layer.gpu_written = true;
        Ok(())
    }

    /// The boxes of a layer as the last frame drew them, without attributes. This waits for the GPU.
    ///
    /// # Errors
    /// If the layer was not added in [`BoxOrder::Caller`], or the GPU fails.
    pub fn read_boxes(&mut self, layer: LayerId) -> Result<Boxes, Error> {
        let stored = match &self.layer(layer)?.stored {
            Stored::Boxes(stored) if stored.order == BoxOrder::Caller && self.drawn.is_some() => stored,
            _ => {
                return Err(Error::Misuse(
                    "only drawn boxes that were added in BoxOrder::Caller can be read back".into(),
                ));
            }
        };
        let streams = |page: &Page| {
            [
                Some(&page.centers),
                page.residuals.as_ref(),
                page.sizes.buffer(),
                page.rotations.buffer(),
                page.colors.buffer(),
            ]
            .map(Option::<&Buffer>::cloned)
        };
        let shared = |page: &Page| (page.sizes.shared(), page.rotations.shared(), page.colors.shared());
        let pages: Vec<_> =
            stored.pages.iter().map(|page| (page.count as usize, page.origin, streams(page), shared(page))).collect();
        let mut centers = Vec::new();
        let mut boxes = Boxes::new(Vec::<Vec3>::new());
        for (count, origin, streams, (size, rotation, color)) in pages {
            let read = self.run_and_wait(|_, cmd| {
                let read =
                    streams.iter().map(|stream| stream.as_ref().map(|buffer| cmd.read(&buffer.into())).transpose());
                Ok(read.collect::<Result<Vec<_>, _>>()?)
            })?;
            let [high, low] = [0, 1].map(|part| values::<Vec3>(&read[part], count).unwrap_or_default());
            let center = |(item, high): (usize, &Vec3)| {
                origin + high.as_dvec3() + low.get(item).unwrap_or(&Vec3::ZERO).as_dvec3()
            };
            centers.par_extend(high.par_iter().enumerate().map(center));
            append(&mut boxes.sizes, centers.len(), values(&read[2], count), size);
            append::<Quat>(&mut boxes.rotations, centers.len(), values(&read[3], count), rotation);
            append(&mut boxes.colors, centers.len(), values(&read[4], count), color);
        }
        Ok(Boxes { centers: centers.into(), ..boxes })
    }

    /// How many boxes took each path in a recent frame, if [`Settings::statistics`](crate::render::Settings) is on.
    pub fn box_counts(&mut self) -> Option<BoxCounts> {
        self.boxes.counts()
    }

    /// A layer of boxes, which is about to change.
    pub(super) fn box_layer(&mut self, layer: LayerId) -> Result<(&mut BoxLayer, &mut Uploads), Error> {
        self.revision += 1;
        match &mut self.layers.get_mut(&layer).ok_or(Error::NoSuchLayer(layer))?.stored {
            Stored::Boxes(boxes) => Ok((boxes, &mut self.uploads)),
            _ => Err(Error::Misuse(format!("layer {} does not hold boxes", layer.index()))),
        }
    }

    /// Calls `edit` with each page that `count` boxes from `first` fall in, the first item there, and which they are.
    fn update(
        &mut self,
        layer: LayerId,
        first: usize,
        count: usize,
        mut edit: impl FnMut(&mut Page, &mut Uploads, usize, std::ops::Range<usize>) -> Result<(), GpuError>,
    ) -> Result<(), Error> {
        let (layer, uploads) = self.box_layer(layer)?;
        let end = first.saturating_add(count);
        if end > layer.count() {
            return Err(Error::Misuse(format!("boxes {first}..{end} are not all among the layer's {}", layer.count())));
        }
        for page in &mut layer.pages {
            let (start, end) = (first.max(page.first), end.min(page.first + page.count as usize));
            if start < end {
                edit(page, uploads, start - page.first, start - first..end - first)?;
            }
        }
        Ok(())
    }
}

fn values<T: bytemuck::Pod>(read: &Option<Readback>, count: usize) -> Option<&[T]> {
    Some(bytemuck::cast_slice(&read.as_ref()?.get::<u8>()?[..count * size_of::<T>()]))
}

/// Grows a stream to `length` by a page's own values, or else by the one that its boxes share.
fn append<T: Copy>(stream: &mut PerBox<T>, length: usize, own: Option<&[T]>, shared: T) {
    match (&mut *stream, own) {
        (PerBox::Shared(value), None) => *value = shared,
        (PerBox::Shared(value), Some(own)) => *stream = PerBox::Each([&vec![*value; length - own.len()], own].concat()),
        (PerBox::Each(values), None) => values.resize(length, shared),
        (PerBox::Each(values), Some(own)) => values.extend_from_slice(own),
    }
}
