//! The layers of a store, and what every kind of layer must be able to do.

use std::any::Any;
use std::collections::BTreeMap;

use glam::DAffine3;

use super::error::{Error, Misuse};
use super::id::{LayerId, StoreId};
use super::look::GpuLook;
use crate::gpu::{self, Gpu};
use crate::scene::{AttributeInfo, Bounds, Look};

/// From this many layers of one kind on, what each costs by itself outweighs what the small ones have to draw.
pub(crate) const MANY_LAYERS: usize = 8;

/// What a layer of one kind holds on the GPU.
pub(crate) trait Items: Any + Send {
    /// The kind's name, as in "the layer does not hold boxes".
    fn kind() -> &'static str
    where
        Self: Sized;

    /// Holds every item, in the layer's own space.
    fn bounds(&self) -> Bounds;

    /// Gets ready for `look` to hide other items than before. After a failure, nothing has changed.
    fn refilter(&mut self, gpu: &Gpu, look: &GpuLook, change: Change) -> gpu::Result<()>;

    /// Notes that the layer is cut in other places than before.
    fn recut(&mut self) {}

    /// How many items pass `look`, once a frame has counted them.
    fn passing_count(&self, look: &GpuLook) -> Option<u64>;

    /// Whether `look` leaves some items to chance, so that a picture needs many samples.
    fn is_noisy(&self, _look: &GpuLook) -> bool {
        false
    }

    /// Whether `look` lets anything show through some items, so that a pixel has more than one.
    fn is_translucent(&self, look: &GpuLook) -> bool {
        self.is_noisy(look)
    }

    /// Whether `look` leaves the items no faces, and so no edges for more samples to smooth.
    fn is_fog(&self, _look: &GpuLook) -> bool {
        false
    }

    /// Whether the picture changes with the frame's time.
    fn is_animated(&self) -> bool {
        false
    }
}

/// Why a look hides other items than before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    /// Its filters are new, and its clip box may be.
    Filters,
    /// Its clip box is new.
    Clip,
    /// The layer has moved under the clip box.
    Transform,
}

pub(crate) struct StoredLayer {
    pub items: Box<dyn Items>,
    pub attributes: Vec<AttributeInfo>,
    pub transform: DAffine3,
    pub visible: bool,
    pub look: Look,
    pub gpu_look: GpuLook,
}

impl StoredLayer {
    pub fn bounds(&self) -> Bounds {
        self.items.bounds().transformed(&self.transform)
    }

    /// Its items, if they are of this kind.
    pub fn of_kind<T: Items>(&self) -> Option<&T> {
        (&*self.items as &dyn Any).downcast_ref()
    }

    /// The same, with all that drawing or changing them depends on.
    pub fn open<T: Items>(&mut self, number: usize) -> Option<Open<'_, T>> {
        let items = (&mut *self.items as &mut dyn Any).downcast_mut()?;
        Some(Open { number, items, transform: &self.transform, look: &self.gpu_look })
    }
}

/// A layer of a known kind.
pub(crate) struct Open<'a, T> {
    pub number: usize,
    pub items: &'a mut T,
    pub transform: &'a DAffine3,
    pub look: &'a GpuLook,
}

/// Which of the visible layers are drawn into one surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tier {
    #[default]
    All,
    /// Those that are on top.
    Upper,
    Lower,
}

impl Tier {
    fn holds(self, layer: &StoredLayer) -> bool {
        layer.visible && (self == Self::All || layer.look.on_top == (self == Self::Upper))
    }
}

pub(crate) struct Layers {
    /// The layers that are being drawn.
    pub(super) tier: Tier,
    pub(super) store: StoreId,
    by_number: BTreeMap<usize, StoredLayer>,
    added: usize,
    /// Grows with every change.
    pub(super) revision: u64,
}

impl Layers {
    pub fn new() -> Self {
        Self { tier: Tier::All, store: StoreId::new(), by_number: BTreeMap::new(), added: 0, revision: 0 }
    }

    pub fn insert(&mut self, items: impl Items, attributes: Vec<AttributeInfo>) -> LayerId {
        let layer = StoredLayer {
            items: Box::new(items),
            attributes,
            transform: DAffine3::IDENTITY,
            visible: true,
            look: Look::default(),
            gpu_look: GpuLook::default(),
        };
        self.by_number.insert(self.added, layer);
        self.added += 1;
        self.revision += 1;
        LayerId { store: self.store, index: self.added - 1 }
    }

    /// Undoes the last [`insert`](Self::insert), so that its number is given out again.
    pub fn take_back(&mut self) {
        self.added -= 1;
        self.by_number.remove(&self.added);
    }

    pub fn remove(&mut self, id: LayerId) -> Result<(), Error> {
        self.change(id)?;
        self.by_number.remove(&id.index);
        Ok(())
    }

    /// In the order they were added.
    pub fn iter(&self) -> impl Iterator<Item = (LayerId, &StoredLayer)> {
        self.by_number.iter().map(|(&index, layer)| (LayerId { store: self.store, index }, layer))
    }

    /// The bounds of the visible layers in the world.
    pub fn bounds(&self) -> Bounds {
        let visible = self.by_number.values().filter(|layer| layer.visible);
        visible.map(StoredLayer::bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The bounds of those of one kind.
    pub fn bounds_of<T: Items>(&self) -> Bounds {
        let of_kind = self.by_number.values().filter(|layer| layer.visible && layer.of_kind::<T>().is_some());
        of_kind.map(StoredLayer::bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Whether some visible layers are on top of others.
    pub fn has_both_tiers(&self) -> bool {
        [Tier::Upper, Tier::Lower].iter().all(|tier| self.by_number.values().any(|layer| tier.holds(layer)))
    }

    /// The visible layers of one kind in the present tier, for a frame to draw.
    pub fn visible<T: Items>(&mut self) -> impl Iterator<Item = Open<'_, T>> {
        let tier = self.tier;
        self.by_number
            .iter_mut()
            .filter(move |(_, layer)| tier.holds(layer))
            .filter_map(|(&number, layer)| layer.open(number))
    }

    pub fn get(&self, id: LayerId) -> Result<&StoredLayer, Error> {
        self.by_number.get(&id.index).filter(|_| id.store == self.store).ok_or(Error::NoSuchLayer(id))
    }

    /// A layer that is about to change.
    pub fn change(&mut self, id: LayerId) -> Result<&mut StoredLayer, Error> {
        let layer = self.by_number.get_mut(&id.index).filter(|_| id.store == self.store);
        self.revision += u64::from(layer.is_some());
        layer.ok_or(Error::NoSuchLayer(id))
    }

    pub fn items<T: Items>(&self, id: LayerId) -> Result<&T, Error> {
        self.get(id)?.of_kind().ok_or_else(|| wrong_kind::<T>(id))
    }

    /// The items of a layer, which are about to change.
    pub fn change_items<T: Items>(&mut self, id: LayerId) -> Result<Open<'_, T>, Error> {
        self.change(id)?.open(id.index).ok_or_else(|| wrong_kind::<T>(id))
    }
}

fn wrong_kind<T: Items>(layer: LayerId) -> Error {
    Misuse::WrongKind { layer, wanted: T::kind() }.into()
}
