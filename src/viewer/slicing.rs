//! The plane that the window edits, and how it steps through a model. All of it is in the files' coordinates.

use glam::DVec3;

use super::clip::Clip;
use crate::Bounds;
use crate::scene::cut::without_noise;
use crate::scene::{Kept, Plane, Section, round};
use crate::session::Session;

/// How many steps cross a model that has no layers of blocks to go by.
const USUAL_STEPS: f64 = 40.0;
/// A drawn line within this many degrees of an axis is meant to be along it.
const SNAP_DEGREES: f64 = 2.0;

/// The session's section or, if it has none, its last cut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slice {
    pub section: Section,
    /// Whether all that is behind the plane is kept.
    pub is_cut: bool,
}

impl Slice {
    pub fn of(session: &Session) -> Option<Self> {
        let section = session.section().map(|section| Self { section, is_cut: false });
        section.or_else(|| Some(Self { section: Section::new(*session.cuts().last()?, 0.0), is_cut: true }))
    }

    /// Puts `new` in place of the session's slice. With no room for one more cut, it stays a section.
    pub fn replace(session: &mut Session, new: Option<Self>) {
        let mut cuts = session.cuts().to_vec();
        if session.section().is_none() {
            cuts.pop();
        }
        let cut = new.filter(|new| new.is_cut && cuts.len() < Kept::MAX_CUTS);
        cuts.extend(cut.map(|cut| cut.section.plane));
        if cuts != session.cuts() {
            session.set_cuts(&cuts);
        }
        session.set_section(new.filter(|_| cut.is_none()).map(|new| new.section));
    }

    /// The same, some `steps` further to its front, as long as that is in the `model` or toward it.
    pub fn stepped(self, step: f64, steps: i64, model: Bounds) -> Self {
        let distance = step * steps as f64;
        let [back, front] = reach(&self.section.plane, model);
        if (distance > 0.0 && distance > front) || (distance < 0.0 && distance < back) {
            return self;
        }
        let mut section = self.section.moved(distance);
        // What runs along the axes keeps every digit. Any other point would soon have seventeen.
        let is_oblique = section.plane.normal.cmpne(DVec3::ZERO).bitmask().count_ones() > 1;
        let tidy = |at: f64| if is_oblique { rounded(at, step.abs() / 100.0) } else { without_noise(at) };
        section.plane.point = section.plane.point.map(tidy);
        Self { section, ..self }
    }

    /// How far one step goes unless the user says: the slab's thickness, or else one layer of blocks.
    pub fn usual_step(&self, clip: &Clip) -> f64 {
        let axis = self.section.plane.normal.abs().max_position();
        if self.section.thickness > 0.0 { self.section.thickness } else { middle_layer(clip, axis)[1] }
    }
}

/// How far the `model` reaches behind `plane`, as a negative height, and in front of it.
pub fn reach(plane: &Plane, model: Bounds) -> [f64; 2] {
    let half = plane.unit_normal().abs().dot(model.size() / 2.0);
    [-half, half].map(|side| plane.height(model.center()) + side)
}

/// The plane across `axis` through the middle of the model's middle layer of blocks. It faces that axis's usual view.
pub fn across(clip: &Clip, axis: usize) -> Plane {
    let mut point = middle(clip.model);
    point[axis] = without_noise(middle_layer(clip, axis)[0]);
    Plane::new(point, [DVec3::X, DVec3::new(0.0, -1.0, 0.0), DVec3::Z][axis])
}

/// The upright plane along a line in plan. From its front, the line runs from left to right.
pub fn along([from, to]: [DVec3; 2], model: Bounds) -> Plane {
    let way = to - from;
    let azimuth = way.x.atan2(way.y).to_degrees();
    let axis = (azimuth / 90.0).round() * 90.0;
    let azimuth = if (azimuth - axis).abs() <= SNAP_DEGREES { axis } else { azimuth.round() };
    let point = from.midpoint(to).map(|at| rounded(at, way.truncate().length() / 100.0));
    Plane::from_angles(point.with_z(middle(model).z), azimuth, 90.0)
}

/// `value` to the greatest power of ten that is within `precision`.
pub fn rounded(value: f64, precision: f64) -> f64 {
    if precision.is_normal() { round::rounded(value, round::exponent(precision)) } else { value }
}

/// A round point near the middle of `model`.
fn middle(model: Bounds) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| rounded(model.center()[axis], model.size()[axis] / 50.0)))
}

/// The middle and the thickness of the middle layer of blocks across `axis`, or of a slice that stands in for it.
fn middle_layer(clip: &Clip, axis: usize) -> [f64; 2] {
    let mut slabbed = Clip::clone(clip);
    slabbed.slab = None;
    slabbed.toggle_slab(axis);
    let extent = clip.model.size()[axis];
    match slabbed.slab.filter(|slab| slab.thickness <= extent / 2.0) {
        Some(slab) => [slab.start + slab.thickness / 2.0, without_noise(slab.thickness)],
        None => [middle(clip.model)[axis], rounded(extent / USUAL_STEPS, extent / USUAL_STEPS)],
    }
}
