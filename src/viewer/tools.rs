//! What the left button does in place of turning and selecting: drawing a section's line, or measuring.

use glam::DVec3;

use crate::scene::Section;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    None,
    /// A drag draws a section's line.
    Line {
        /// Its ends so far, in the files' coordinates.
        ends: Option<[DVec3; 2]>,
        /// The section that made way for the plan.
        lifted: Option<Section>,
    },
    /// Two clicks give a measurement.
    Measure { from: Option<DVec3> },
}

impl Tool {
    /// What to do next, for one who has not read the manual.
    pub fn hint(self) -> Option<&'static str> {
        match self {
            Self::None => None,
            Self::Line { .. } => Some("Drag a line across the plan. Esc cancels"),
            Self::Measure { from: None } => Some("Click the point to measure from. Esc ends"),
            Self::Measure { from: Some(_) } => Some("Click the point to measure to. Esc ends"),
        }
    }
}
