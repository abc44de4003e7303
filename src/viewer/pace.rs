//! How many samples fit in a frame, so that a translucent scene is not grainy while the camera moves.

use std::collections::VecDeque;

use crate::gpu::{FrameId, FrameTiming};

/// The GPU's time that a frame may take, in milliseconds. It leaves room for the panels at 60 frames a second.
const BUDGET_MS: f64 = 11.0;
/// With more, recording them would be what takes the time.
const MOST_SAMPLES: f64 = 32.0;

#[derive(Default)]
pub struct Pace {
    /// The frames in flight, with how many samples each drew.
    drawn: VecDeque<(FrameId, u32)>,
    /// What a sample took lately.
    sample_ms: Option<f64>,
}

impl Pace {
    pub fn samples_per_frame(&self) -> u32 {
        self.sample_ms.map_or(1, |ms| (BUDGET_MS / ms).clamp(1.0, MOST_SAMPLES) as u32)
    }

    pub fn note_drawn(&mut self, frame: FrameId, samples: u32) {
        self.drawn.push_back((frame, samples));
    }

    pub fn note_finished(&mut self, timing: &FrameTiming) {
        while let Some((frame, samples)) = self.drawn.pop_front_if(|(frame, _)| *frame <= timing.frame) {
            if let Some(ms) = timing.gpu_ms.filter(|_| frame == timing.frame && samples > 0) {
                // A slow frame counts at once. A quick one may be luck, so it only halves the estimate.
                self.sample_ms = Some((ms / f64::from(samples)).max(self.sample_ms.unwrap_or(0.0) / 2.0));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_fill_the_frame_and_drop_at_once_when_it_is_slow() {
        let mut pace = Pace::default();
        let mut after = |samples: u32, ms: f64| {
            pace.note_drawn(FrameId::default(), samples);
            pace.note_finished(&FrameTiming { gpu_ms: Some(ms), ..FrameTiming::default() });
            pace.samples_per_frame()
        };
        assert_eq!([after(1, 1.0), after(11, 55.0), after(0, 0.01), after(2, 0.2)], [11, 2, 2, 4]);
    }
}
