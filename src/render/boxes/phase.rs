//! The phases in which a frame draws boxes.

use crate::shaders::boxes::lists;

/// The length of each list of one phase.
pub(super) type PhaseCounts = [u32; lists::COUNTS_PER_PHASE as usize];

/// `boxes/lists.hlsli` describes these.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Phase {
    Everything = lists::PHASE_EVERYTHING,
    Frustum = lists::PHASE_FRUSTUM,
    Early = lists::PHASE_EARLY,
    Late = lists::PHASE_LATE,
    Frozen = lists::PHASE_FROZEN,
    Guessed = lists::PHASE_GUESSED,
    /// The same, for the second round.
    GuessedAgain,
}

impl Phase {
    /// How many phases of one frame a page counts its lists for.
    pub(super) const COUNTED: usize = 3;

    /// Its place among those.
    pub(super) fn place(self) -> usize {
        match self {
            Self::Late => 1,
            Self::GuessedAgain => 2,
            _ => 0,
        }
    }

    /// Where the phase's counts start among a page's counters.
    pub(super) fn counts(self) -> u32 {
        self.place() as u32 * lists::COUNTS_PER_PHASE
    }

    /// Its number in shaders.
    pub(super) fn number(self) -> u32 {
        (self as u32).min(lists::PHASE_GUESSED)
    }
}
