//! The boxes or voxels that pass a layer's filters and clip box, found on all cores.

use glam::{DVec3, IVec3};
use rayon::iter::Either;
use rayon::prelude::*;

use super::boxes::{Boxes, PerBox};
use super::column::Number;
use super::error::SceneError;
use super::layer::{Content, Layer};
use super::look::{Look, ResolvedLook};
use super::summary::AttributeInfo;
use super::voxels::{VoxelRef, Voxels};

/// One box or voxel.
#[derive(Clone, Copy)]
pub(crate) enum Item<'a> {
    Box(&'a Boxes, usize),
    Voxel(&'a Voxels, IVec3, VoxelRef<'a>),
}

impl Item<'_> {
    #[inline]
    pub fn id(&self) -> u64 {
        match *self {
            Self::Box(_, row) => row as u64,
            Self::Voxel(voxels, cell, _) => voxels.id_space().index_of(cell),
        }
    }

    /// In the layer's coordinates.
    #[inline]
    pub fn center(&self) -> DVec3 {
        match *self {
            Self::Box(boxes, row) => boxes.centers.get(row),
            Self::Voxel(voxels, cell, _) => voxels.center(cell),
        }
    }

    /// The edge lengths, in the layer's coordinates.
    #[inline]
    pub fn size(&self) -> DVec3 {
        match *self {
            Self::Box(boxes, row) => boxes.precise_size(row),
            Self::Voxel(voxels, ..) => voxels.cell_size(),
        }
    }

    #[inline]
    pub fn value(&self, attribute: usize) -> Option<Number> {
        match *self {
            Self::Box(boxes, row) => boxes.attributes[attribute].values.value(row),
            Self::Voxel(_, _, voxel) => voxel.number(attribute),
        }
    }
}

/// A layer of boxes or voxels, and what decides which of them count.
pub(crate) struct Passing<'a> {
    pub layer: &'a Layer,
    /// An outline of each attribute.
    pub attributes: Vec<AttributeInfo>,
    content: Either<&'a Boxes, &'a Voxels>,
    look: ResolvedLook,
}

impl<'a> Passing<'a> {
    /// `layer` must have the attributes that its look derives.
    pub fn new(layer: &'a Layer) -> Result<Self, SceneError> {
        let content = match &layer.content {
            Content::Boxes(boxes) => boxes.validate().map(|()| Either::Left(boxes))?,
            Content::Voxels(voxels) => Either::Right(voxels),
            Content::Meshes(_) => return Err(SceneError::NotSolid { layer: layer.name.clone() }),
        };
        let attributes = layer.content.outlines();
        let look = Look { color: None, ..layer.look.clone() }.resolve(&attributes)?;
        Ok(Self { layer, attributes, content, look })
    }

    /// The size of every item, if it is known to be the same.
    pub fn shared_size(&self) -> Option<DVec3> {
        let is_shared = |boxes: &Boxes| matches!(boxes.sizes, PerBox::Shared(_)) && boxes.precise_sizes.is_none();
        self.content.either(|boxes| is_shared(boxes).then(|| boxes.precise_size(0)), |voxels| Some(voxels.cell_size()))
    }

    /// Whether `item` counts.
    #[inline]
    pub fn has(&self, item: &Item) -> bool {
        !matches!(*item, Item::Box(boxes, row) if boxes.centers.is_gap(row))
            && self.look.clip.is_none_or(|clip| clip.contains(self.layer.transform.transform_point3(item.center())))
            && self.look.keeps(|attribute| item.value(attribute))
    }

    /// Boxes come in the order of their ids.
    pub fn items(&self) -> impl ParallelIterator<Item = Item<'a>> {
        let of_boxes = |boxes: &'a Boxes| {
            (0..boxes.len()).into_par_iter().with_min_len(1 << 14).map(move |row| Item::Box(boxes, row))
        };
        let of_voxels =
            |voxels: &'a Voxels| voxels.par_iter().map(move |(cell, voxel)| Item::Voxel(voxels, cell, voxel));
        self.content.map_either(of_boxes, of_voxels).filter(|item| self.has(item))
    }
}
