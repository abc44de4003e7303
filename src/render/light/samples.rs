//! Which sample of its picture a frame draws.

use glam::{DVec2, Vec2};

use crate::render::{Frame, Renderer, Settings, Shading};

/// The fraction whose multiples are the most evenly spread.
const GOLDEN: f64 = 0.618_033_988_749_895;
/// The same for pairs: the steps of Roberts' R2 sequence.
const PLASTIC: DVec2 = DVec2::new(0.754_877_666_246_693, 0.569_840_290_998_053);

/// One of the samples that every pixel of a picture gets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub index: u32,
    /// Whether the picture goes over an application's own background.
    pub keeps_background: bool,
}

impl Sample {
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

/// All that the picture depends on, and the last sample that went into it.
pub(crate) struct Progress {
    frame: Frame,
    settings: Settings,
    revision: u64,
    last: Sample,
}

impl Renderer {
    /// Whether the last frame's picture is the finished one for `frame`, so that a viewer may stop drawing.
    ///
    /// With [`Shading::Full`], each frame adds a sample until there are [`Settings::samples`]. A change to the layers,
    /// the settings, the camera, the size or the time starts again from one.
    pub fn is_converged(&self, frame: &Frame) -> bool {
        self.samples_drawn(frame) >= self.settings.sample_count()
    }

    /// How many samples of `frame` the last frame's picture holds: 0 if it shows something else.
    pub fn samples_drawn(&self, frame: &Frame) -> u32 {
        self.last_sample_of(frame).map_or(0, |last| last.index + 1)
    }

    /// While held, a frame like the last only shows its picture again, so that a slow device can attend to a user.
    pub fn hold_samples(&mut self, is_held: bool) {
        self.holds_samples = is_held;
    }

    /// The sample to draw, or `None` if the picture is finished. The plain shadings draw every frame afresh.
    pub(in crate::render) fn next_sample(&self, frame: &Frame, keeps_background: bool) -> Option<Sample> {
        let adds = |last: &Sample| self.settings.shading == Shading::Full && last.keeps_background == keeps_background;
        let index = self.last_sample_of(frame).filter(adds).map_or(0, |last| last.index + 1);
        let is_held = self.holds_samples
            && self.last_sample_of(frame).is_some_and(|last| last.keeps_background == keeps_background);
        (index < self.settings.sample_count() && !is_held).then_some(Sample { index, keeps_background })
    }

    pub(in crate::render) fn note_sample(&mut self, frame: &Frame, last: Sample) {
        self.progress =
            Some(Progress { frame: *frame, settings: self.settings.clone(), revision: self.revision, last });
    }

    fn last_sample_of(&self, frame: &Frame) -> Option<Sample> {
        let made = self.progress.as_ref().filter(|_| !self.history_lost)?;
        (made.frame == *frame && made.settings == self.settings && made.revision == self.revision).then_some(made.last)
    }
}

#[cfg(test)]
mod tests {
    use ash::vk::{Format, ImageUsageFlags as Usage};

    use super::*;
    use crate::gpu::{Attachment, Attachments, Image};
    use crate::render::Target;
    use crate::scene::Lens;
    use crate::{Boxes, Camera, Color, Gpu, GpuOptions};

    #[test]
    fn picture_over_an_applications_background_has_no_fringe_of_ours() {
        let gpu = Gpu::new(&GpuOptions::default()).unwrap();
        let mut renderer = Renderer::new(&gpu).unwrap();
        renderer.settings_mut().background = Color::rgb(255, 0, 0);
        renderer.add_boxes(Boxes::new(vec![[0.0; 3]]).size([9.4; 3])).unwrap();
        let camera = Camera::look_at([0.0, 0.0, 20.0], [0.0; 3]).with_lens(Lens::Orthographic { height: 16.0 });
        let (frame, format) = (Frame::new(camera, [16; 2]), Format::R8G8B8A8_UNORM);
        let usage = Usage::COLOR_ATTACHMENT | Usage::STORAGE | Usage::TRANSFER_SRC;
        let image = Image::new(&gpu, "target", format, frame.size, usage).unwrap();
        let target = Target { view: image.view(), format, layout: image.layout(), keep_background: true, depth: None };

        // Before, as and after the picture converges.
        for _ in 0..renderer.settings().samples + 2 {
            let read = renderer.run_and_wait(|renderer, cmd| {
                cmd.discard(&[&image]);
                let colors = &[Attachment::new(&image).cleared(true)];
                cmd.render(&Attachments { colors, depth: None, size: frame.size }, |_| Ok(()))?;
                // SAFETY: the target describes `image`, which outlives the wait.
                unsafe { renderer.record_frame(cmd, &frame, Some(&target)) }?;
                Ok(cmd.read_image::<Color>(&image, [0; 2], frame.size)?)
            });
            let mut drawn = read.unwrap().get::<Color>().unwrap().to_vec();
            drawn.retain(|&color| color != Color([0; 4]));
            assert_eq!(drawn, vec![drawn[55]; 100]);
        }
        assert!(renderer.is_converged(&frame));
    }

    #[test]
    fn samples_start_at_the_center_and_leave_no_wide_gap() {
        let offset = |index| Sample { index, keeps_background: false }.offset();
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
