//! What a session lays over its picture.

use super::stage::Stage;
use super::value::Session;
use crate::render::{Annotations, Mark};

impl Stage {
    /// What `session`, which must have been shown, lays over its picture. It is yet to be
    /// [given a camera](Annotations::seen_from).
    pub fn annotations(&self, session: &Session) -> Annotations {
        let picture = &session.picture;
        let mut annotations = Annotations::on(picture.background);
        if picture.legend && !picture.flat {
            annotations.legend = self.legend().clone();
        }
        annotations.legend_place = picture.legend_place;
        annotations.title.clone_from(&picture.title);
        annotations.axes = self.axes_bounds();
        let section = session.section().map(|section| section.plane.scaled(self.inputs().stretch()));
        annotations.section = section.map(|plane| [plane.point, plane.normal]);
        annotations.scale_bar = picture.scale_bar;
        annotations.unit.clone_from(&picture.length_unit);
        annotations.stretch = self.inputs().stretch();
        annotations.exaggeration = picture.stretch;
        if !picture.flat {
            annotations.captions.extend(session.section().map(|section| section.caption()));
        }
        for &measurement in &picture.measurements {
            let ends = [measurement.from, measurement.to].map(|end| end * annotations.stretch);
            annotations.marks.push(Mark::new(ends).label(self.label_of(measurement)).dotted());
        }
        annotations
    }
}
