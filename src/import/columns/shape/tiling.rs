//! The choice among the ways that boxes could fill the space around some centres.

use glam::{DVec3, Vec3};

use super::points::Points;
use super::turn::Turn;
use super::{benches, grid, plan, subblocks, tilt};
use crate::import::text::rounded;
use crate::parallel;
use crate::scene::PerBox;

/// A grid along the axes holds every other cell of a turned one at best, so one that is fuller is the model's own.
const WELL_FILLED: f64 = 0.55;
/// How many times larger boxes must be to show that the grid of the smaller ones fits only by chance.
const CLEARLY_LARGER: f64 = 1.3;

/// The sizes with which boxes touch their neighbours.
#[derive(Clone, Debug)]
pub(in crate::import::columns) enum Sizes {
    /// The steps of a grid.
    Grid(DVec3),
    /// Parents of this size, and the parts that some are split into.
    Subblocks(DVec3, Vec<Vec3>),
    /// Planes of unequal thickness.
    Benches(Vec<Vec3>),
}

/// Boxes that fill the space around some centres.
#[derive(Clone, Debug)]
pub(in crate::import::columns) struct Tiling {
    pub turn: Turn,
    pub sizes: Sizes,
}

impl Sizes {
    fn mean_volume(&self) -> f64 {
        match self {
            Self::Grid(steps) => steps.element_product(),
            Self::Subblocks(_, sizes) | Self::Benches(sizes) => {
                parallel::reduce(sizes.len(), 0.0, |row| sizes[row].as_dvec3().element_product(), |a, b| a + b)
                    / sizes.len() as f64
            }
        }
    }

    /// Whether a person would choose them, as 12.5 but not 7.07.
    fn are_round(&self) -> bool {
        let size = match self {
            Self::Grid(size) | Self::Subblocks(size, _) => *size,
            Self::Benches(sizes) => sizes[0].as_dvec3(),
        };
        let has_two_digits = |edge: f64| (rounded(edge, 2) - edge).abs() < 1e-6 * edge;
        size.to_array().iter().all(|edge| [1.0, 2.0, 4.0, 8.0].iter().any(|times| has_two_digits(edge * times)))
    }
}

impl Tiling {
    /// The tiling that the centres show. A turn that the file has `stated` holds if they agree with it.
    pub fn find(points: &Points, stated: Option<Turn>) -> Option<Self> {
        if let Some(tiling) = stated.and_then(|turn| Self::with_turn(points, turn, None)) {
            return Some(tiling);
        }
        let upright = match plan::find(points, None).or_else(|| grid::aligned(points)) {
            Some(grid) => Self::with_steps(points, Turn::AboutZ(grid.degrees), Some(grid.steps)),
            None => Self::with_steps(points, Turn::NONE, None),
        };
        if upright.as_ref().is_some_and(|tiling| tiling.sizes.are_round() && tiling.fill(points) > WELL_FILLED) {
            return upright;
        }
        let tilted = tilt::find(points, None).and_then(|frame| Self::with_turn(points, frame.turn, frame.steps));
        match (upright, tilted) {
            (Some(upright), Some(tilted)) => Some(if tilted.is_better_than(&upright) { tilted } else { upright }),
            (upright, tilted) => upright.or(tilted),
        }
    }

    /// The tiling of a model that is said to be turned by `degrees`, with the sizes along its own axes.
    pub fn at(points: &Points, degrees: f64) -> Option<Self> {
        let turn = Turn::AboutZ(degrees);
        let own = Self::with_turn(points, turn, plan::grid_at(points, degrees).map(|grid| grid.steps));
        own.or_else(|| Some(Self { turn, ..Self::find(points, None)? }))
    }

    fn with_turn(points: &Points, turn: Turn, steps: Option<DVec3>) -> Option<Self> {
        Self::with_steps(points, turn, steps.or_else(|| Some(grid::aligned(&points.turned(turn))?.steps)))
    }

    /// `steps` are those of the finest grid that holds all centres, if there is one.
    fn with_steps(points: &Points, turn: Turn, steps: Option<DVec3>) -> Option<Self> {
        let points = points.turned(turn);
        let subblocks = steps.and_then(|steps| subblocks::find(&points, steps));
        let subblocks = subblocks.map(|(parent, sizes)| Sizes::Subblocks(parent, sizes));
        let uneven = benches::find(&points).map(Sizes::Benches).into_iter().chain(subblocks);
        let sizes = uneven.max_by(|a, b| a.mean_volume().total_cmp(&b.mean_volume())).or(steps.map(Sizes::Grid))?;
        Some(Self { turn, sizes })
    }

    /// The share of their bounds that the boxes fill.
    fn fill(&self, points: &Points) -> f64 {
        let size = match &self.sizes {
            Sizes::Grid(size) | Sizes::Subblocks(size, _) => *size,
            Sizes::Benches(sizes) => sizes[0].as_dvec3(),
        };
        let room = points.turned(self.turn).bounds().size() + size;
        points.count() as f64 * self.sizes.mean_volume() / room.element_product()
    }

    fn is_better_than(&self, other: &Self) -> bool {
        match [self, other].map(|tiling| tiling.sizes.are_round()) {
            [true, false] => true,
            [false, true] => false,
            _ => self.sizes.mean_volume() > CLEARLY_LARGER * other.sizes.mean_volume(),
        }
    }
}

/// The turn with which boxes of these `sizes` fill a grid. One that the file has `stated` holds unless they show another.
pub(in crate::import::columns) fn turn_of_sized(points: &Points, sizes: &PerBox<Vec3>, stated: Option<Turn>) -> Turn {
    if let Some(turn) = stated.filter(|&turn| tilt::fills_grid(&points.turned(turn), sizes)) {
        return turn;
    }
    if tilt::fills_grid(points, sizes) {
        return Turn::NONE;
    }
    match tilt::find(points, Some(sizes)).map(|frame| frame.turn) {
        Some(turn @ Turn::Free(_)) => turn,
        rough => {
            let exact = plan::find(points, Some(sizes)).map(|grid| Turn::AboutZ(grid.degrees));
            exact.or(rough).or(stated).unwrap_or(Turn::NONE)
        }
    }
}

/// Whether the centres lie on a grid with this `turn`.
pub(in crate::import::columns) fn is_on_grid(points: &Points, turn: Turn) -> bool {
    grid::aligned(&points.turned(turn)).is_some()
}
