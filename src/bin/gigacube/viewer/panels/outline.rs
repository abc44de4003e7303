//! The outlines of the model and of the clip box, shown for a moment after the clip box changes.

use std::time::Duration;

use egui::{Color32, Ui, pos2};
use gigacube::Bounds;
use gigacube::glam::DVec3;

use super::theme;
use crate::viewer::clip::Clip;
use crate::viewer::navigate::Navigator;

const SECONDS_SHOWN: f64 = 2.0;

#[derive(Default)]
pub struct Outline {
    /// The model and its clip box in the last round.
    last: Option<(Bounds, Option<Bounds>)>,
    shown_until: f64,
}

impl Outline {
    pub fn show(&mut self, ui: &Ui, clip: &Clip, navigator: &Navigator) {
        let (now, kept) = (ui.input(|input| input.time), clip.bounds());
        if self.last.replace((clip.model, kept)).is_some_and(|last| last.0 == clip.model && last.1 != kept) {
            self.shown_until = now + SECONDS_SHOWN;
        }
        let Some(kept) = kept.filter(|_| now < self.shown_until) else { return };
        ui.ctx().request_repaint_after(Duration::from_secs_f64(self.shown_until - now));
        draw(ui, clip.model, navigator, theme::WEAK.gamma_multiply(0.5));
        draw(ui, kept.intersection(clip.model), navigator, theme::ACCENT);
    }
}

/// Draws the edges of the faces that are turned to the eye, which nothing inside `bounds` can hide.
fn draw(ui: &Ui, bounds: Bounds, navigator: &Navigator, color: Color32) {
    let (camera, corners) = (navigator.camera, bounds.corners());
    let faces_eye = |corner: usize, axis: usize| {
        let to_eye = camera.eye - if navigator.is_orthographic() { camera.target } else { corners[corner] };
        (to_eye[axis] > 0.0) == (corner >> axis & 1 == 1) && to_eye[axis] != 0.0
    };
    let place =
        |point: DVec3| navigator.pixel_of(point).map(|at| pos2(at.x as f32, at.y as f32) / ui.pixels_per_point());
    for (corner, axis) in (0..8).flat_map(|corner| (0..3).map(move |axis| (corner, axis))) {
        let other = corner | 1 << axis;
        let is_seen = other != corner && [1, 2].iter().any(|turn| faces_eye(corner, (axis + turn) % 3));
        if let Some(ends) = place(corners[corner]).zip(place(corners[other])).filter(|_| is_seen && !bounds.is_empty())
        {
            ui.painter().line_segment(ends.into(), (1.0, color));
        }
    }
}
