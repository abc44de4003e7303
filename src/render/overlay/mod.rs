//! What is laid over a picture. It is laid out once, as rectangles of whole pixels, for a window and a PNG alike.
//!
//! To add an element, give [`Annotations`] a field, and paint it on the [`Canvas`] in [`Overlay::new`]. One that must
//! not cover the data takes its room from the canvas's `free` area, in which the scene is framed.

mod annotations;
mod axes;
mod canvas;
pub(crate) mod fonts;
mod heading;
mod legend;
mod marks;
mod round;
mod scale;
mod sight;

pub use self::annotations::{Annotations, Mark};
use self::canvas::Canvas;
pub use self::canvas::Patch;
use self::sight::Sight;
use super::picture::Picture;
use crate::scene::{Color, Legend};

/// [`Annotations`] laid out for one size of picture. Text grows with the picture.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Overlay {
    /// What to blend over the picture, in order.
    pub patches: Vec<Patch>,
    /// The top left and bottom right corners of the part of the picture that it leaves to the scene, in pixels.
    pub free: [[u32; 2]; 2],
}

impl Overlay {
    /// Lays `annotations` out over a picture `size` pixels wide and tall.
    pub fn new(annotations: &Annotations, size: [u32; 2]) -> Self {
        let mut canvas = Canvas::new(size, annotations.background);
        let frustum = annotations.camera.and_then(|camera| camera.frustum(size).ok());
        let sight = annotations.camera.zip(frustum).map(|(camera, frustum)| Sight { camera, frustum });
        sight.iter().for_each(|sight| marks::paint(&mut canvas, &annotations.marks, sight));
        heading::paint(&mut canvas, &annotations.title, &annotations.captions);
        if annotations.scale_bar {
            scale::paint(&mut canvas, annotations, sight.as_ref());
        }
        legend::paint(&mut canvas, &annotations.legend, annotations.legend_place);
        if !annotations.axes.is_empty() {
            axes::paint(&mut canvas, annotations, sight.as_ref());
        }
        let free = [canvas.free.min, canvas.free.max].map(|corner| [corner.x as u32, corner.y as u32]);
        Self { patches: canvas.patches, free }
    }

    /// Blends it into rows of `width` pixels. What lies beyond them is left out.
    pub fn blend_into(&self, pixels: &mut [Color], width: u32) {
        for Patch { min, max, color, opacity } in &self.patches {
            let rows = pixels.chunks_mut(width.max(1) as usize).take(max[1] as usize).skip(min[1] as usize);
            for Color(pixel) in rows.flat_map(|row| row.iter_mut().take(max[0] as usize).skip(min[0] as usize)) {
                let alpha = 1.0 - (1.0 - f32::from(pixel[3]) / 255.0) * (1.0 - opacity);
                let share = if alpha > 0.0 { opacity / alpha } else { 0.0 };
                for (old, new) in pixel.iter_mut().zip(color.0).take(3) {
                    *old = epaint::emath::lerp(f32::from(*old)..=f32::from(new), share).round() as u8;
                }
                pixel[3] = (alpha * 255.0).round() as u8;
            }
        }
    }
}

impl Picture {
    /// Blends `overlay` into the pixels. What lies beyond the picture is left out.
    pub fn draw_overlay(&mut self, overlay: &Overlay) {
        overlay.blend_into(&mut self.pixels, self.size[0]);
    }

    /// Draws an [`Overlay`] that has only `legend`, in colours that suit `background`.
    pub fn draw_legend(&mut self, legend: &Legend, background: Color) {
        self.draw_overlay(&Overlay::new(
            &Annotations { legend: legend.clone(), ..Annotations::on(background) },
            self.size,
        ));
    }
}
