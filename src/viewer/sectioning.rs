//! What the keys, the buttons and the pointer do to the section and the cuts.

use egui::{Event, PointerButton, Pos2};
use glam::{DVec2, DVec3};

use super::error::Result;
use super::pointer::Surroundings;
use super::slicing::{self, Slice};
use super::state::State;
use super::tools::Tool;
use crate::Camera;
use crate::scene::{Plane, Section, StandardView};

/// A shorter drag, in pixels, gives no direction to go by.
const SHORTEST_LINE: f64 = 8.0;

impl State {
    /// Lets `edit` change the section or the last cut, or take it away. A camera that looks squarely at it turns with it.
    pub fn edit_slice(&mut self, edit: impl FnOnce(&mut Option<Slice>)) {
        let old = Slice::of(&self.session);
        let mut new = old;
        edit(&mut new);
        if new == old {
            return;
        }
        let was_square = self.is_square();
        Slice::replace(&mut self.session, new);
        if let Some(plane) = self.plane_in_world().filter(|_| was_square && new.is_some() && !self.is_square()) {
            let now = self.navigator.camera;
            let eye = plane.point + plane.unit_normal() * now.eye.distance(now.target);
            self.navigate(|state| state.navigator.place(Camera { eye, target: plane.point, ..now }));
        }
    }

    /// The plane of the section or the last cut, where the picture has it.
    pub fn plane_in_world(&self) -> Option<Plane> {
        Slice::of(&self.session).map(|slice| slice.section.plane.scaled(self.stage.inputs().stretch()))
    }

    /// Whether the camera looks squarely at that.
    pub fn is_square(&self) -> bool {
        let to_eye = -self.navigator.camera.axes()[2];
        self.plane_in_world().is_some_and(|plane| plane.unit_normal().distance(to_eye) < 1e-6)
    }

    /// How far Page Up moves the slice.
    pub fn slice_step(&self) -> Option<f64> {
        Slice::of(&self.session).map(|slice| self.own_step.unwrap_or_else(|| slice.usual_step(&self.clip)))
    }

    /// Steps the slice toward greater coordinates on the axis that it faces most.
    pub fn step_slice(&mut self, steps: i32) {
        let step = self.slice_step().unwrap_or_default();
        let model = self.clip.model;
        self.edit_slice(|slice| {
            *slice = slice.map(|slice| {
                let normal = slice.section.plane.normal;
                slice.stepped(step * normal[normal.abs().max_position()].signum(), steps.into(), model)
            });
        });
    }

    /// Puts a section across the middle of the model, and looks at it.
    pub fn section_across(&mut self, axis: usize) -> Result<()> {
        self.put_down_tool();
        self.show_section(slicing::across(&self.clip, axis), self.session.section())
    }

    /// Shows the plan, for a line to be drawn on.
    pub fn start_line(&mut self) -> Result<()> {
        let was_drawing = matches!(self.tool, Tool::Line { .. });
        self.put_down_tool();
        if was_drawing || self.clip.model.is_empty() {
            return Ok(());
        }
        self.tool = Tool::Line { ends: None, lifted: self.session.section() };
        self.session.set_section(None);
        self.look_from(StandardView::Top)
    }

    /// Says whether there was one in hand.
    pub fn put_down_tool(&mut self) -> bool {
        let tool = std::mem::take(&mut self.tool);
        if let Tool::Line { lifted: lifted @ Some(_), .. } = tool {
            self.session.set_section(lifted);
        }
        tool != Tool::None
    }

    /// Follows the drag that draws a line. Says whether `event` was that drag's alone.
    pub fn draw_line(&mut self, event: &Event, around: &Surroundings) -> bool {
        let Tool::Line { ends, lifted } = self.tool else { return false };
        let point_at =
            |place: Pos2| self.on_plan(DVec2::new(place.x.into(), place.y.into()) * f64::from(around.pixels_per_point));
        match (event, ends) {
            (&Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, .. }, _)
                if (around.is_free)(pos) =>
            {
                self.tool = Tool::Line { ends: point_at(pos).map(|point| [point; 2]), lifted };
                true
            }
            (&Event::PointerMoved(place), Some([from, to])) => {
                self.tool = Tool::Line { ends: Some([from, point_at(place).unwrap_or(to)]), lifted };
                false
            }
            (Event::PointerButton { button: PointerButton::Primary, pressed: false, .. }, Some(ends)) => {
                let [from, to] = ends.map(|end| self.navigator.pixel_of(end * self.stage.inputs().stretch()));
                self.tool = Tool::Line { ends: None, lifted };
                if from.zip(to).is_some_and(|(from, to)| from.distance(to) >= SHORTEST_LINE) {
                    self.tool = Tool::None;
                    let shown = self.show_section(slicing::along(ends, self.clip.model), lifted);
                    shown.unwrap_or_else(|error| self.notices.fail(error));
                }
                true
            }
            _ => false,
        }
    }

    /// Where a pixel's ray meets the level of the model's middle, in the files' coordinates.
    fn on_plan(&self, pixel: DVec2) -> Option<DVec3> {
        let level = Plane::new(self.navigator.scene.center(), DVec3::Z);
        Some(self.on_plane(pixel, level)? / self.stage.inputs().stretch())
    }

    /// Where a pixel's ray meets a plane of the world.
    pub fn on_plane(&self, pixel: DVec2, plane: Plane) -> Option<DVec3> {
        let ray = self.navigator.camera.frustum(self.navigator.size).ok()?.ray(pixel);
        let speed = plane.unit_normal().dot(ray.direction);
        let depth = -plane.height(ray.origin) / speed;
        (speed.abs() > 1e-3 && depth > 0.0).then(|| ray.at(depth))
    }

    /// The new section is as thick as the `last`.
    fn show_section(&mut self, plane: Plane, last: Option<Section>) -> Result<()> {
        self.session.set_section(Some(Section::new(plane, last.map_or(0.0, |last| last.thickness))));
        self.look_from(StandardView::Section)
    }
}
