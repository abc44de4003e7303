//! The store's calls for layers of boxes.

use std::borrow::Borrow;
use std::ops::Range;

use super::state::Store;
use crate::gpu::{Commands, GpuError, Uploads};
use crate::render::boxes::{BoxLayer, BoxOrder, BoxPage, Page};
use crate::render::error::{Error, Misuse};
use crate::render::id::LayerId;
use crate::scene::{AttributeInfo, Bounds, Boxes, Centers, Color, Like};

impl Store {
    /// Adds a layer of boxes, sorted into clusters. The host keeps up to 12 bytes for each, for edits.
    ///
    /// On a [`Gpu`](crate::Gpu) that the library opened, a large layer is sent as it is made, and may be sorted there.
    /// This waits for that.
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
        let attributes = boxes.summaries();
        let layer = self.upload_boxes(boxes, &attributes, order)?;
        Ok(self.layers.insert(layer, attributes))
    }

    /// Gives a layer other boxes, any number of them. It keeps its id, order, transform and look.
    ///
    /// # Errors
    /// As for [`add_boxes`](Self::add_boxes), or if the look does not suit the new attributes. The old boxes then stay.
    pub fn replace_boxes(&mut self, layer: LayerId, boxes: impl Borrow<Boxes>) -> Result<(), Error> {
        let boxes = boxes.borrow();
        let order = self.layers.items::<BoxLayer>(layer)?.order;
        boxes.validate()?;
        let attributes = boxes.summaries();
        self.replace(layer, attributes, |store, attributes| store.upload_boxes(boxes, attributes, order))
    }

    /// Gives a layer the attributes of `boxes`, which must be its own but for those after the first `kept`.
    ///
    /// Its look must name none of those.
    pub(crate) fn replace_box_attributes(&mut self, layer: LayerId, boxes: &Boxes, kept: usize) -> Result<(), Error> {
        let infos = boxes.summaries_from(kept);
        let added = &boxes.attributes[kept..];
        self.layers.change_items::<BoxLayer>(layer)?.items.replace_attributes(
            &mut self.uploads,
            kept,
            added,
            &infos,
        )?;
        self.layers.change(layer)?.attributes.splice(kept.., infos);
        Ok(())
    }

    /// The most GPU memory, in bytes, that `count` boxes would take if they had the same streams as `like`.
    ///
    /// With [`Gpu::check_room`](crate::Gpu::check_room), this refuses a scene before it is loaded.
    pub fn bytes_for_boxes(&self, like: &Boxes, count: u64) -> u64 {
        let widths = like.attributes.iter().map(|attribute| attribute.values.scalar().bytes());
        BoxLayer::gpu_bytes(self.gpu(), &self.tuning, like, widths.sum(), count)
    }

    /// Moves the boxes from number `first` on. After a first move, which makes the layer ready for them,
    /// the cost follows their number and nothing waits for the GPU.
    ///
    /// # Errors
    /// If the layer has no such boxes, or a centre is not finite.
    pub fn update_centers(&mut self, layer: LayerId, first: usize, centers: impl Into<Centers>) -> Result<(), Error> {
        let centers = centers.into();
        centers.validate(first)?;
        let mut moved = first..first.saturating_add(centers.len());
        let old_gap = self.layers.items::<BoxLayer>(layer)?.first_gap(moved.clone());
        if let Some(gap) = old_gap.or_else(|| moved.find(|index| centers.is_gap(index - first))) {
            return Err(Misuse::Gap(gap).into());
        }
        self.update(layer, first, centers.len(), |page, uploads, item, range| {
            page.move_boxes(uploads, item, &centers, range)
        })
    }

    /// Recolours the boxes from number `first` on. The cost follows their number, and nothing waits for the GPU.
    ///
    /// # Errors
    /// If the layer has no such boxes.
    pub fn update_colors(
        &mut self,
        layer: LayerId,
        first: usize,
        colors: impl IntoIterator<Item: Like<Color>>,
    ) -> Result<(), Error> {
        let colors: Vec<Color> = colors.into_iter().map(Like::convert).collect();
        self.update(layer, first, colors.len(), |page, uploads, item, range| {
            page.recolor(uploads, item, &colors[range])
        })
    }

    /// Has the next frame call `write` for each page of a layer, to record commands that write its boxes in place.
    ///
    /// The frame puts barriers before and after, and then refits the layer's bounds on the GPU. `bounds`, in the
    /// layer's space, must hold the whole of every box from then on: they frame the layer, give an orthographic view its
    /// depth, and cull the clusters whose boxes are scattered.
    ///
    /// # Errors
    /// If the layer was not added in [`BoxOrder::Caller`].
    pub fn write_boxes(
        &mut self,
        layer: LayerId,
        bounds: Bounds,
        write: impl FnMut(&mut Commands, &BoxPage) -> Result<(), GpuError> + Send + 'static,
    ) -> Result<(), Error> {
        let layer = self.layers.change_items::<BoxLayer>(layer)?.items;
        if layer.order != BoxOrder::Caller {
            return Err(Misuse::NeedsCallerOrder.into());
        }
        if bounds.is_empty() || !bounds.size().is_finite() {
            return Err(Misuse::BadBounds.into());
        }
        layer.hand_to_gpu(bounds, Box::new(write));
        Ok(())
    }

    /// The boxes of a layer as the GPU holds them, without attributes. This waits for the GPU.
    ///
    /// # Errors
    /// If the layer was not added in [`BoxOrder::Caller`], or the GPU fails.
    pub fn read_boxes(&mut self, layer: LayerId) -> Result<Boxes, Error> {
        if self.layers.items::<BoxLayer>(layer)?.order != BoxOrder::Caller {
            return Err(Misuse::NeedsCallerOrder.into());
        }
        let read = self.run_and_wait(|store, cmd| {
            store.record_uploads(cmd);
            Ok(store.layers.items::<BoxLayer>(layer)?.read(cmd)?)
        })?;
        Ok(read.boxes())
    }

    /// `boxes` must be valid, and `attributes` must describe theirs.
    fn upload_boxes(
        &mut self,
        boxes: &Boxes,
        attributes: &[AttributeInfo],
        order: BoxOrder,
    ) -> Result<BoxLayer, Error> {
        if order == BoxOrder::Caller && boxes.centers.has_gaps() {
            return Err(Misuse::Gap((0..boxes.len()).find(|&index| boxes.centers.is_gap(index)).unwrap_or(0)).into());
        }
        Ok(BoxLayer::new(&mut self.uploads, &self.tuning, boxes, attributes, order)?)
    }

    /// Calls `edit` with each page that `count` boxes from `first` fall in, the first item there, and which they are.
    fn update(
        &mut self,
        layer: LayerId,
        first: usize,
        count: usize,
        mut edit: impl FnMut(&mut Page, &mut Uploads, usize, Range<usize>) -> Result<(), GpuError>,
    ) -> Result<(), Error> {
        let layer = self.layers.change_items::<BoxLayer>(layer)?.items;
        let items = first..first.saturating_add(count);
        if items.end > layer.len() {
            return Err(Misuse::NoSuchItems { items, count: layer.len() }.into());
        }
        for page in layer.pages_mut() {
            let start = items.start.max(page.items().start);
            let end = items.end.min(page.items().end);
            if start < end {
                let item = start - page.items().start;
                edit(page, &mut self.uploads, item, start - first..end - first)?;
            }
        }
        Ok(())
    }
}
