//! Which sample of its picture a frame draws.

use std::ops::Range;

use glam::{DVec2, Vec2};

/// The fraction whose multiples are the most evenly spread.
const GOLDEN: f64 = 0.618_033_988_749_895;
/// The same for pairs: the steps of Roberts' R2 sequence.
const PLASTIC: DVec2 = DVec2::new(0.754_877_666_246_693, 0.569_840_290_998_053);

/// One of the samples that every pixel of a picture gets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub index: u32,
    /// How many the finished picture has.
    pub count: u32,
    /// Whether the picture goes over an application's own background.
    pub keeps_background: bool,
}

impl Sample {
    /// The one sample of a picture that needs no more.
    pub const ONLY: Self = Self { index: 0, count: 1, keeps_background: false };

    /// The samples among which this one shares out its luck evenly. There is a run for each bit of their count.
    pub fn run(self) -> Range<u32> {
        let length = 1 << (self.index ^ self.count).ilog2();
        let start = self.index & !(length - 1);
        start..start + length
    }

    pub fn is_last(self) -> bool {
        self.index + 1 == self.count
    }

    /// The first sample is at the pixel's centre. It alone gives ids and depths.
    pub fn is_first(self) -> bool {
        self.index == 0
    }

    /// From the pixel's centre, in pixels. However many are taken, they cover its width and its height evenly.
    pub fn offset(self) -> DVec2 {
        let halvings = f64::from(self.index.reverse_bits()) / 2_f64.powi(32);
        (DVec2::new(halvings, f64::from(self.index) * GOLDEN) + 0.5).fract() - 0.5
    }

    /// Two numbers from 0 to 1 that are unrelated to the offset.
    pub fn pattern_shift(self) -> Vec2 {
        (PLASTIC * f64::from(self.index)).fract().as_vec2()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_start_at_the_center_and_leave_no_wide_gap() {
        let offset = |index| Sample { index, ..Sample::ONLY }.offset();
        assert_eq!(offset(0), DVec2::ZERO);
        for (count, axis) in (2..=64).flat_map(|count| [(count, 0), (count, 1)]) {
            let mut places: Vec<f64> = (0..count).map(|index| offset(index)[axis]).collect();
            places.sort_by(f64::total_cmp);
            assert!(places[0] >= -0.5 && places[places.len() - 1] < 0.5);
            places.push(places[0] + 1.0);
            assert!(places.windows(2).all(|pair| pair[1] - pair[0] < 2.0 / f64::from(count)), "{places:?}");
        }
    }
}
