//! A section that steps through the layers, one picture at each step.

use glam::DVec3;

use super::error::SessionError;
use super::extent::Extents;
use super::film::Cue;
use super::stage::Stage;
use super::value::Session;
use crate::scene::{Plane, Section};

impl Stage {
    /// `count` pictures of a section that moves through the layers in even steps, toward its front.
    ///
    /// With a `normal` the sections are slabs across it, which together hold all. Without, they are the session's own
    /// moved along, or else level slabs. A camera that frames the layers takes in every step, and stands still.
    ///
    /// # Errors
    /// As for [`show`](Self::show) and [`frame`](Self::frame).
    pub fn sweep(&mut self, session: &Session, normal: Option<DVec3>, count: u32) -> Result<Vec<Cue>, SessionError> {
        let layers = &self.loaded().scene.layers;
        let mut extents = Extents::default();
        extents.follow(self.inputs().versions().zip(layers));
        let bounds = extents.shown(layers).scaled(self.inputs().stretch().recip());
        let [middle, size] =
            if bounds.is_empty() { [DVec3::ZERO, DVec3::ONE] } else { [bounds.center(), bounds.size()] };

        let own = session.section().filter(|_| normal.is_none());
        let plane = Plane::new(middle, own.map(|own| own.plane.normal).or(normal).unwrap_or(DVec3::Z));
        let length = plane.unit_normal().abs().dot(size);
        let step = length / f64::from(count);
        let with = |section| {
            let mut session = session.clone();
            session.set_section(Some(section));
            session
        };

        let mut whole = with(Section::new(plane, length));
        let frame = self.show(&mut whole).and_then(|()| self.frame(&whole));
        self.show(&mut session.clone())?;
        let frame = frame?;
        let slab = Section::new(plane, own.map_or(step, |own| own.thickness));
        let moved = |number| slab.moved((f64::from(number) + 0.5) * step - length / 2.0);
        // Slabs must meet exactly. Sections that stand apart go through round points, which their captions give.
        let grain = 10_f64.powf(step.log10().floor() - 1.0);
        let placed = |number| {
            let mut section: Section = moved(number);
            if own.is_some() && grain.is_normal() {
                section.plane.point = (section.plane.point / grain).round() * grain;
            }
            section
        };
        Ok((0..count).map(|number| Cue { frame, session: Some(with(placed(number)).into()) }).collect())
    }
}
