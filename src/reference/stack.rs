//! All that one ray meets, and what that makes of its pixel.

use glam::{DVec3, DVec4};

use super::fog::{self, Film, Fog};
use super::hit::Hit;
use crate::scene::Color;

/// The hits of one ray. What lies behind an opaque one does not count.
#[derive(Default)]
pub(super) struct Stack {
    /// The nearest opaque hit.
    solid: Option<Hit>,
    /// The translucent ones, in any order.
    veils: Vec<Hit>,
    /// The voxels that absorb. Each is a hit too, unless the ray starts in it.
    fogs: Vec<(Fog, Option<Hit>)>,
    /// The greatest voxel of each layer or channel that shows its maximum.
    peaks: Vec<Hit>,
}

/// Ties go to the lowest id.
fn is_before(hit: &Hit, other: &Hit) -> bool {
    (hit.depth, hit.id) < (other.depth, other.id)
}

impl Stack {
    /// Adds a hit, and gives the depth beyond which no further one can count.
    pub fn add(&mut self, hit: Hit) -> f64 {
        match self.solid {
            Some(solid) if !is_before(&hit, &solid) => {}
            _ if hit.opacity >= 1.0 => self.solid = Some(hit),
            _ => self.veils.push(hit),
        }
        self.solid.map_or(f64::INFINITY, |solid| solid.depth)
    }

    pub fn add_fog(&mut self, fog: Fog, hit: Option<Hit>) {
        self.fogs.push((fog, hit));
    }

    pub fn add_peak(&mut self, hit: Hit) {
        self.peaks.push(hit);
    }

    /// The hits that count, front to back. All maxima are one: the nearest, in the sum of their colours.
    fn in_order(mut self) -> Vec<Hit> {
        let glow: DVec3 = self.peaks.iter().map(|peak| peak.color.to_linear()).sum();
        if let Some(nearest) = self.peaks.iter().copied().reduce(|a, b| if is_before(&b, &a) { b } else { a }) {
            self.add(Hit { color: Color::from_linear(glow), ..nearest });
        }
        self.veils.retain(|veil| self.solid.is_none_or(|solid| is_before(veil, &solid)));
        self.veils.sort_by(|a, b| a.depth.total_cmp(&b.depth).then(a.id.cmp(&b.id)));
        self.veils.into_iter().chain(self.solid).collect()
    }

    /// The hits that may stand for the ray, front to back.
    pub fn candidates(mut self) -> Vec<Hit> {
        self.veils.extend(self.fogs.iter().filter_map(|fog| fog.1));
        self.in_order()
    }

    /// The linear light that the items give, and how much of the background they hide.
    pub fn blend(mut self) -> DVec4 {
        let fogs = std::mem::take(&mut self.fogs).into_iter().map(|fog| fog.0).collect();
        let film = |hit: Hit| Film { depth: hit.depth, color: hit.color.to_linear(), opacity: hit.opacity };
        let mut films: Vec<Film> = self.in_order().into_iter().map(film).collect();
        films.extend(fog::films(fogs, films.iter().map(|film| film.depth)));
        // The sort is stable, so fog that starts at a face lies behind it.
        films.sort_by(|a, b| a.depth.total_cmp(&b.depth));
        films.into_iter().fold(DVec4::ZERO, |sum, film| sum + film.color.extend(1.0) * film.opacity * (1.0 - sum.w))
    }
}

/// Of `hits` from front to back, the one at which the opacity adds up to a half, or else the first of those that add most.
pub(super) fn chosen(hits: impl IntoIterator<Item = Hit>) -> Option<Hit> {
    let mut total = 0.0;
    let mut most = 0.0;
    let mut chosen = None;
    for hit in hits {
        let share = (1.0 - total) * hit.opacity;
        total += share;
        if total >= 0.5 {
            return Some(hit);
        }
        if share > most {
            most = share;
            chosen = Some(hit);
        }
    }
    chosen
}
