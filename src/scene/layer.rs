//! One part of a scene: what it holds, where it is and how it looks.

use glam::DAffine3;

use super::items::{Items, Kind};
use super::{AttributeInfo, Bounds, Boxes, Look, Meshes, Voxels};

/// What a layer holds.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a scene has few layers, and callers match on what they hold")]
pub enum Content {
    /// Boxes of any size and rotation.
    Boxes(Boxes),
    /// Instances of triangle meshes.
    Meshes(Meshes),
    /// The filled cells of a grid.
    Voxels(Voxels),
}

impl Content {
    pub(crate) fn items(&self) -> &dyn Items {
        match self {
            Self::Boxes(boxes) => boxes,
            Self::Meshes(meshes) => meshes,
            Self::Voxels(voxels) => voxels,
        }
    }

    /// Which of the three it is.
    pub fn kind(&self) -> Kind {
        self.items().kind()
    }

    /// The number of items.
    pub fn count(&self) -> u64 {
        self.items().count()
    }

    /// The bounds of the outer faces, before the layer's transform.
    pub fn bounds(&self) -> Bounds {
        self.items().bounds()
    }

    /// A summary of each attribute.
    pub fn attributes(&self) -> Vec<AttributeInfo> {
        self.items().summaries()
    }

    pub(crate) fn outlines(&self) -> Vec<AttributeInfo> {
        self.items().outlines()
    }
}

/// One part of a scene: what it holds, where it is and how it looks.
#[derive(Clone, Debug)]
pub struct Layer {
    /// What people call it.
    pub name: String,
    /// The items.
    pub content: Content,
    /// From the content's coordinates to the world's.
    pub transform: DAffine3,
    /// Which items are shown, and in what colours.
    pub look: Look,
    /// Whether it is drawn at all.
    pub visible: bool,
}

impl Layer {
    /// A layer that shows all of `content` where it is.
    pub fn new(name: impl Into<String>, content: Content) -> Self {
        Self { name: name.into(), content, transform: DAffine3::IDENTITY, look: Look::default(), visible: true }
    }

    /// The bounds of the outer faces in the world.
    pub fn bounds(&self) -> Bounds {
        self.content.bounds().transformed(&self.transform)
    }
}

/// Names one box, voxel or mesh instance in a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct ItemId {
    /// The layer's number. A renderer numbers layers from zero as they are added.
    pub layer: usize,
    /// The item's position in the caller's order. A voxel's is its cell's C-order index.
    pub item: u64,
}
