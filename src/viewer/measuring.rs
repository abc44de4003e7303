//! The point under the cursor, and measuring from one point to another.

use glam::{DVec2, DVec3};

use super::slicing::rounded;
use super::state::State;
use super::tools::Tool;
use crate::render::Pick;
use crate::scene::Measurement;

impl State {
    /// The coordinates under the cursor, in the files' own. Over nothing, a plan or an elevation still gives two.
    pub fn cursor(&self) -> [Option<f64>; 3] {
        let Some(pick) = self.steering.hovered.filter(|_| self.steering.hovers_at.is_some()) else { return [None; 3] };
        if let Some(point) = self.point_of(pick) {
            return point.to_array().map(Some);
        }
        let frustum = self.navigator.camera.frustum(self.navigator.size).ok().filter(|frustum| frustum.orthographic);
        [0, 1, 2].map(|axis| {
            let ray = frustum?.ray(center_of(pick));
            (ray.direction[axis].abs() < 1e-9).then(|| self.in_file(ray.origin)[axis])
        })
    }

    /// The measurement that a click would add.
    pub fn pending_measurement(&self) -> Option<Measurement> {
        let Tool::Measure { from: Some(from) } = self.tool else { return None };
        let [x, y, z] = self.cursor();
        Some(Measurement::new(from, [x?, y?, z?]))
    }

    pub fn toggle_measuring(&mut self) {
        let was_measuring = matches!(self.tool, Tool::Measure { .. });
        self.put_down_tool();
        if !was_measuring {
            self.tool = Tool::Measure { from: None };
        }
    }

    /// Takes a click as one end of a measurement.
    pub fn measure_to(&mut self, pick: Pick) {
        let (Tool::Measure { from }, Some(point)) = (self.tool, self.point_of(pick)) else { return };
        let done = from.filter(|&from| from != point).map(|from| Measurement::new(from, point));
        self.session.picture.measurements.extend(done);
        self.tool = Tool::Measure { from: done.is_none().then_some(point) };
    }

    /// The point of an item, or else of the section, that a pixel shows.
    fn point_of(&self, pick: Pick) -> Option<DVec3> {
        let on_section = || self.on_plane(center_of(pick), self.session.section().and(self.plane_in_world())?);
        Some(self.in_file(pick.hit.map(|hit| hit.1).or_else(on_section)?))
    }

    /// A point of the world in the files' coordinates, with the digits that a pixel there can tell apart.
    fn in_file(&self, point: DVec3) -> DVec3 {
        let stretch = self.stage.inputs().stretch();
        let pixel = self.navigator.pixel_size_at(point);
        DVec3::from_array([0, 1, 2].map(|axis| rounded(point[axis] / stretch[axis], pixel / stretch[axis] / 2.0)))
    }
}

fn center_of(pick: Pick) -> DVec2 {
    DVec2::from(pick.pixel.map(f64::from)) + 0.5
}
