//! What a ray meets.

use glam::DVec3;

use crate::scene::{Color, ItemId};

/// Where a ray meets an item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The item.
    pub id: ItemId,
    /// The distance along the view axis.
    pub depth: f64,
    /// The unit normal in the world, on the side that the ray came from.
    pub normal: DVec3,
    /// The item's colour before lighting.
    pub color: Color,
    /// The share of what lies behind that it hides on this ray.
    pub opacity: f64,
}

/// A [`Hit`] in one layer's own coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LocalHit {
    pub item: u64,
    pub depth: f64,
    /// Of any length but zero.
    pub normal: DVec3,
    pub color: Color,
    pub opacity: f64,
}
