//! All that one ray meets, and what that makes of its pixel.

use glam::DVec4;

use super::hit::Hit;

/// The hits of one ray. What lies behind an opaque one does not count.
#[derive(Default)]
pub(super) struct Stack {
    /// The nearest opaque hit.
    solid: Option<Hit>,
    /// The translucent ones, in any order.
    veils: Vec<Hit>,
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

    /// Front to back, each with its share of the pixel.
    fn shares(mut self) -> impl Iterator<Item = (Hit, f64)> {
        self.veils.retain(|veil| self.solid.is_none_or(|solid| is_before(veil, &solid)));
        self.veils.sort_by(|a, b| a.depth.total_cmp(&b.depth).then(a.id.cmp(&b.id)));
        self.veils.into_iter().chain(self.solid).scan(1.0, |through, hit| {
            let share = *through * hit.opacity;
            *through -= share;
            Some((hit, share))
        })
    }

    /// The hit at which the opacity adds up to a half, or else the nearest of those that add most.
    pub fn chosen(self) -> Option<Hit> {
        let mut total = 0.0;
        let mut most = 0.0;
        let mut chosen = None;
        for (hit, share) in self.shares() {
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

    /// The linear light that the items give, and how much of the background they hide.
    pub fn blend(self) -> DVec4 {
        self.shares().map(|(hit, share)| hit.color.to_linear().extend(1.0) * share).sum()
    }
}
