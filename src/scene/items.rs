//! What every kind of layer can say of itself, so that code elsewhere need not tell the kinds apart.

use std::fmt;

use super::bounds::Bounds;
use super::boxes::Boxes;
use super::meshes::Meshes;
use super::summary::AttributeInfo;
use super::voxels::Voxels;

/// A kind of layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Layers of boxes.
    Boxes,
    /// Layers of voxels.
    Voxels,
    /// Layers of mesh instances.
    Meshes,
}

impl Kind {
    /// What the items are called, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Boxes => "boxes",
            Self::Voxels => "voxels",
            Self::Meshes => "meshes",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

type Each<'a, T> = Box<dyn Iterator<Item = T> + 'a>;

/// The items of a layer, in its own coordinates.
#[cfg_attr(not(feature = "viewer"), allow(dead_code, reason = "only the viewer asks all of this"))]
pub(crate) trait Items {
    fn kind(&self) -> Kind;

    fn count(&self) -> u64;

    /// The bounds of the outer faces.
    fn bounds(&self) -> Bounds;

    fn summaries(&self) -> Vec<AttributeInfo>;

    /// What is known of each attribute without reading a value.
    fn outlines(&self) -> Vec<AttributeInfo>;

    /// Each value of attribute number `attribute` that its summary counts.
    fn values(&self, attribute: usize) -> Each<'_, Option<f64>>;

    /// Up to about `most` items that show how large they are and how they line up, if they may be cells of a grid.
    fn sample_cells(&self, most: usize) -> Vec<Bounds>;
}

impl Items for Boxes {
    fn kind(&self) -> Kind {
        Kind::Boxes
    }

    fn count(&self) -> u64 {
        self.count() as u64
    }

    fn bounds(&self) -> Bounds {
        self.bounds()
    }

    fn summaries(&self) -> Vec<AttributeInfo> {
        self.summaries()
    }

    fn outlines(&self) -> Vec<AttributeInfo> {
        self.attributes.iter().map(|attribute| AttributeInfo::outline(&attribute.name, &attribute.values)).collect()
    }

    fn values(&self, attribute: usize) -> Each<'_, Option<f64>> {
        let rows = self.attributes[attribute].values.iter().enumerate();
        Box::new(rows.filter(|(row, _)| !self.centers.is_gap(*row)).map(|(_, value)| value))
    }

    fn sample_cells(&self, most: usize) -> Vec<Bounds> {
        let rows = (0..self.len()).step_by((self.len() / most) | 1);
        let cell = |row| Bounds::around(self.centers.get(row), self.sizes.get(row).as_dvec3() / 2.0);
        rows.map(cell).filter(|cell| cell.min.is_finite()).collect()
    }
}

impl Items for Voxels {
    fn kind(&self) -> Kind {
        Kind::Voxels
    }

    fn count(&self) -> u64 {
        self.len()
    }

    fn bounds(&self) -> Bounds {
        self.bounds()
    }

    fn summaries(&self) -> Vec<AttributeInfo> {
        self.material().attributes.clone()
    }

    fn outlines(&self) -> Vec<AttributeInfo> {
        self.summaries()
    }

    fn values(&self, attribute: usize) -> Each<'_, Option<f64>> {
        Box::new(self.iter().map(move |(_, voxel)| voxel.value(attribute)))
    }

    fn sample_cells(&self, _: usize) -> Vec<Bounds> {
        self.iter().take(1).map(|(cell, _)| Bounds::around(self.center(cell), self.cell_size() / 2.0)).collect()
    }
}

impl Items for Meshes {
    fn kind(&self) -> Kind {
        Kind::Meshes
    }

    fn count(&self) -> u64 {
        self.len() as u64
    }

    fn bounds(&self) -> Bounds {
        self.bounds()
    }

    fn summaries(&self) -> Vec<AttributeInfo> {
        self.attributes.iter().map(|(per, attribute)| AttributeInfo { per: *per, ..attribute.info() }).collect()
    }

    fn outlines(&self) -> Vec<AttributeInfo> {
        let outline = |per, name, values| AttributeInfo { per, ..AttributeInfo::outline(name, values) };
        self.attributes.iter().map(|(per, attribute)| outline(*per, &attribute.name, &attribute.values)).collect()
    }

    fn values(&self, attribute: usize) -> Each<'_, Option<f64>> {
        Box::new(self.attributes[attribute].1.values.iter())
    }

    fn sample_cells(&self, _: usize) -> Vec<Bounds> {
        Vec::new()
    }
}
