//! An opacity map as shaders read it: keys between which the weight changes evenly.

use crate::scene::Weights;
use crate::scene::column::Encoding;

/// A stretch that is this many times narrower than its distance from zero is too fine for shaders to interpolate along.
const NARROW: f64 = 1024.0;
/// Such a stretch is cut into this many, which keys tell apart exactly.
const PIECES: u32 = 512;

/// Keys, rising, each with its weight. There is at least one.
pub(super) fn of(weights: Option<&Weights>, encoding: &Encoding) -> Vec<(u64, f64)> {
    let [first, last] = encoding.present;
    let Some(weights) = weights.filter(|_| first <= last) else { return vec![(first, 1.0)] };
    let mut values: Vec<f64> = weights.points().iter().map(|point| point[0]).collect();
    for pair in weights.points().windows(2) {
        let start = pair[0][0];
        let end = pair[1][0];
        let width = end - start;
        let suits_floats = (width as f32).is_normal() && start.abs().max(end.abs()) <= NARROW * width;
        if !suits_floats && pair[0][1] != pair[1][1] {
            let share = |piece: u32| f64::from(piece) / f64::from(PIECES);
            values.extend((1..PIECES).map(|piece| start * (1.0 - share(piece)) + end * share(piece)));
        }
    }
    // The line may bend or jump between two keys, so the keys on both sides are knots.
    let around = |value: f64| {
        let key = encoding.first_key_where(0, |number| number.to_f64() >= value);
        [key.saturating_sub(1), key].map(|key| key.clamp(first.into(), last.into()) as u64)
    };
    let mut keys: Vec<u64> = values.into_iter().flat_map(around).collect();
    keys.sort_unstable();
    keys.dedup();
    keys.into_iter().map(|key| (key, weights.weight(Some(encoding.number(key))))).collect()
}
