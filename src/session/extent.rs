//! How far the layers reach. Finding it reads every item, so it is kept until they change.

use glam::DAffine3;

use super::framing::bulk_bounds;
use crate::scene::{Bounds, Layer};

/// It changes whenever a layer's items do.
type Version = (u64, usize);

/// For each layer that is followed, its version and transform, and its bounds in the world without far strays.
#[derive(Debug, Default)]
pub(super) struct Extents(Vec<((Version, DAffine3), Bounds)>);

impl Extents {
    /// Follows `layers`, each of which comes with its version, and no others.
    pub fn follow<'a>(&mut self, layers: impl Iterator<Item = (Version, &'a Layer)>) {
        let old = std::mem::take(&mut self.0);
        for (version, layer) in layers {
            let key = (version, layer.transform);
            let known = old.iter().find(|known| known.0 == key);
            self.0.push((key, known.map_or_else(|| bulk_bounds(layer), |known| known.1)));
        }
    }

    /// The bounds of those of the followed `layers` that are visible, within their clip boxes.
    pub fn shown(&self, layers: &[Layer]) -> Bounds {
        let visible = layers.iter().zip(&self.0).filter(|(layer, _)| layer.visible);
        let clipped = visible.map(|(layer, known)| known.1.intersection(layer.look.clip.unwrap_or(Bounds::ALL)));
        clipped.filter(|bounds| !bounds.is_empty()).fold(Bounds::EMPTY, Bounds::union)
    }
}
