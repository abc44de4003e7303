//! Marks on points of the scene, which the window shows and its saved pictures do not.

use std::time::Duration;

use egui::{Color32, Pos2, Ui, pos2};
use glam::DVec3;

use super::theme;
use crate::Bounds;
use crate::viewer::clip::Clip;
use crate::viewer::navigate::Navigator;

const SECONDS_SHOWN: f64 = 2.0;

/// In points.
const RING_RADIUS: f32 = 11.0;

/// The point that a drag turns the scene about.
pub fn pivot(ui: &Ui, point: DVec3, navigator: &Navigator) {
    if let Some(place) = place(ui, point, navigator) {
        ui.painter().circle(place, 3.5, Color32::WHITE, (1.5, theme::well()));
    }
}

/// A ring around a picked item that looks too small for its highlight to be found.
pub fn ring(ui: &Ui, item: Bounds, is_sought: bool, navigator: &Navigator) {
    let Some(center) = place(ui, item.center(), navigator) else { return };
    let is_inside = |corner| place(ui, corner, navigator).is_some_and(|at| at.distance(center) < RING_RADIUS - 3.0);
    if is_sought || item.corners().into_iter().all(is_inside) {
        ui.painter().circle_stroke(center, RING_RADIUS - 1.0, (3.5, theme::well()));
        ui.painter().circle_stroke(center, RING_RADIUS, (1.5, Color32::WHITE));
    }
}

pub fn place(ui: &Ui, point: DVec3, navigator: &Navigator) -> Option<Pos2> {
    navigator.pixel_of(point).map(|at| pos2(at.x as f32, at.y as f32) / ui.pixels_per_point())
}

/// The outlines of the model and of the clip box, shown for a moment after the clip box changes.
#[derive(Default)]
pub struct Outline {
    /// The model and its clip box in the last round.
    last: Option<(Bounds, Option<Bounds>)>,
    shown_until: f64,
}

impl Outline {
    pub fn show(&mut self, ui: &Ui, clip: &Clip, stretch: DVec3, navigator: &Navigator) {
        let now = ui.input(|input| input.time);
        let kept = clip.bounds();
        if self.last.replace((clip.model, kept)).is_some_and(|last| last.0 == clip.model && last.1 != kept) {
            self.shown_until = now + SECONDS_SHOWN;
        }
        let Some(kept) = kept.filter(|_| now < self.shown_until) else { return };
        ui.ctx().request_repaint_after(Duration::from_secs_f64(self.shown_until - now));
        draw(ui, clip.model.scaled(stretch), navigator, theme::weak().gamma_multiply(0.5));
        draw(ui, kept.intersection(clip.model).scaled(stretch), navigator, theme::accent());
    }
}

/// Draws the edges of the faces that are turned to the eye, which nothing inside `bounds` can hide.
fn draw(ui: &Ui, bounds: Bounds, navigator: &Navigator, color: Color32) {
    let camera = navigator.camera;
    let corners = bounds.corners();
    let faces_eye = |corner: usize, axis: usize| {
        let to_eye = camera.eye - if navigator.is_orthographic() { camera.target } else { corners[corner] };
        (to_eye[axis] > 0.0) == (corner >> axis & 1 == 1) && to_eye[axis] != 0.0
    };
    let place = |point| place(ui, point, navigator);
    for (corner, axis) in (0..8).flat_map(|corner| (0..3).map(move |axis| (corner, axis))) {
        let other = corner | 1 << axis;
        let is_seen = other != corner && [1, 2].iter().any(|turn| faces_eye(corner, (axis + turn) % 3));
        if let Some(ends) = place(corners[corner]).zip(place(corners[other])).filter(|_| is_seen && !bounds.is_empty())
        {
            ui.painter().line_segment(ends.into(), (1.0, color));
        }
    }
}
