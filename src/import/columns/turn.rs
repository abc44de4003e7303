//! Finds the angle of a grid that is turned about Z.
//!
//! Seen from above, nearest neighbours propose directions. Following a row of centres along one measures it, and it
//! counts only if every centre then lies on a grid.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::grid::{self, Grid, Ruler};
use crate::import::text::roundest;
use crate::scene::{Centers, PerBox};

/// With fewer distinct places than this, some turned grid fits by chance.
const FEWEST_PLACES: usize = 6;
/// How many places look for their nearest neighbour.
const PROBES: usize = 96;
/// How many directions are tried.
const DIRECTIONS: usize = 4;
/// Neighbours whose directions differ by less than this, in degrees, propose the same one.
const SAME_DIRECTION: f64 = 1.0;
/// The share of the distance between neighbours by which a centre may miss its row.
const ROW_WIDTH: f64 = 0.04;

/// A place and the way to its nearest neighbour.
#[derive(Clone, Copy)]
struct Link {
    from: DVec2,
    way: DVec2,
}

/// A direction as the turn of a grid that has it: from -45° to 45°.
fn turn_of(way: DVec2) -> f64 {
    folded(way.to_angle().to_degrees())
}

fn folded(degrees: f64) -> f64 {
    45.0 - (45.0 - degrees).rem_euclid(90.0)
}

/// The turned grid that the centres lie on, and that boxes of these `sizes` fill.
pub(super) fn find(centers: &Centers, sizes: Option<&PerBox<Vec3>>) -> Option<Grid> {
    let (places, size) = places(centers, sizes)?;
    let mut links = links(&places, grid::noise_of(centers));
    let mut best: Option<Grid> = None;
    for _ in 0..DIRECTIONS {
        let Some(&shortest) = links.first() else { break };
        let is_alike = |link: &Link| folded(turn_of(link.way) - turn_of(shortest.way)).abs() < SAME_DIRECTION;
        let alike: Vec<Link> = links.extract_if(.., |link| is_alike(link)).collect();
        let degrees = measure(&places, &alike)?;
        if degrees == 0.0 {
            break;
        }
        let grid = on_rulers(centers, degrees, shortest.way.length()).and_then(|grid| match size {
            Some(size) => filled_by(grid, size),
            None => Some(grid),
        });
        best = best.into_iter().chain(grid).max_by(|a, b| area(a).total_cmp(&area(b)));
    }
    // A grid along the axes whose cells are filled like a chessboard's is also a turned grid of twice the cell area.
    let is_chessboard = |turned: &Grid, aligned: Grid| {
        let is_round = |step: f64| roundest(step, step * 1e-3) == step && roundest(step, step * 1e-9) == step;
        area(turned) < 2.5 * area(&aligned) && is_round(aligned.steps.x) && is_round(aligned.steps.y)
    };
    best.filter(|turned| sizes.is_some() || !grid::aligned(centers).is_some_and(|grid| is_chessboard(turned, grid)))
}

/// The grid with a given turn that the centres lie on.
pub(super) fn grid_at(centers: &Centers, degrees: f64) -> Option<Grid> {
    let (places, _) = places(centers, None).filter(|_| degrees != 0.0)?;
    on_rulers(centers, degrees, links(&places, grid::noise_of(centers)).first()?.way.length())
}

fn area(grid: &Grid) -> f64 {
    grid.steps.x * grid.steps.y
}

/// Some centres seen from above, without repeats. Sub-blocks lie diagonally from their parents, so only boxes of the
/// most common size take part, and that size is returned too.
fn places(centers: &Centers, sizes: Option<&PerBox<Vec3>>) -> Option<(Vec<DVec2>, Option<DVec2>)> {
    let size_of = |row: usize| sizes.map(|sizes| sizes.get(row).xy().to_array().map(f32::to_bits));
    let mut rows: Vec<usize> = grid::sample_rows(centers.len()).collect();
    rows.sort_by_key(|&row| size_of(row));
    let commonest = rows.chunk_by(|&a, &b| size_of(a) == size_of(b)).max_by_key(|rows| rows.len())?;
    let mut places: Vec<DVec2> = commonest.iter().map(|&row| centers.get(row).xy()).collect();
    places.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    places.dedup();
    (places.len() >= FEWEST_PLACES).then(|| (places, sizes.map(|sizes| sizes.get(commonest[0]).xy().as_dvec2())))
}

/// Links from places all over the model, shortest first.
fn links(places: &[DVec2], noise: f64) -> Vec<Link> {
    let nearest = |&from: &DVec2| {
        let ways = places.iter().map(|&place| place - from).filter(|way| way.length_squared() > noise * noise);
        ways.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).map(|way| Link { from, way })
    };
    let mut links: Vec<Link> = places.par_iter().step_by(places.len().div_ceil(PROBES)).filter_map(nearest).collect();
    links.sort_by(|a, b| a.way.length().total_cmp(&b.way.length()));
    links
}

/// The turn of the longest row that one of `links` starts, as the roundest angle that the centres allow.
fn measure(places: &[DVec2], links: &[Link]) -> Option<f64> {
    /// How many rows are followed.
    const ROWS: usize = 8;
    let width = ROW_WIDTH * links.first()?.way.length();
    let follow = |link: &Link| {
        let ways = places.iter().map(|&place| place - link.from);
        // Only places near the first, rough direction can be in the row.
        let cone = |way: &DVec2| link.way.perp_dot(*way).abs() <= 4.0 * ROW_WIDTH * link.way.dot(*way).abs();
        let mut ways: Vec<DVec2> = ways.filter(cone).filter(|way| way.length() > link.way.length()).collect();
        ways.sort_unstable_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        ways.into_iter().fold((link.way, 0.0f64), |(row, scatter), way| match row.normalize().perp_dot(way).abs() {
            miss if miss <= width => (way, scatter.max(miss)),
            _ => (row, scatter),
        })
    };
    let rows = links.iter().step_by(links.len().div_ceil(ROWS)).map(follow);
    let (row, scatter) = rows.max_by(|a, b| a.0.length().total_cmp(&b.0.length()))?;
    let (degrees, doubt) = (turn_of(row), (scatter / row.length()).to_degrees().max(1e-9));
    Some(if degrees.abs() <= doubt { 0.0 } else { folded_exactly(roundest(degrees, doubt)) })
}

/// Names the diagonal turn 45°, from whichever side it was measured.
fn folded_exactly(degrees: f64) -> f64 {
    if degrees == -45.0 { 45.0 } else { degrees }
}

/// The grid turned by `degrees` that holds every centre, whose nearest neighbours are `spacing` apart.
fn on_rulers(centers: &Centers, degrees: f64, spacing: f64) -> Option<Grid> {
    /// A grid this much finer than the distance between neighbours fits by chance.
    const FINEST: f64 = 17.0;
    let (along, origin) = (DVec2::from_angle(degrees.to_radians()), centers.get(0).xy());
    let ruler = |axis: DVec2| {
        let ruler =
            Ruler::fit(centers.len(), ROW_WIDTH / 2.0 * spacing, |row| axis.dot(centers.get(row).xy() - origin));
        ruler.filter(|ruler| ruler.marks > 1 && ruler.step * FINEST > spacing)
    };
    let steps = grid::steps(centers, [ruler(along)?, ruler(along.perp())?])?;
    Some(Grid { steps, degrees })
}

/// `grid`, or the same one described a quarter turn on, if boxes of `size` are a whole number of its steps.
fn filled_by(grid: Grid, size: DVec2) -> Option<Grid> {
    let DVec3 { x, y, z } = grid.steps;
    let quarter = Grid { steps: DVec3::new(y, x, z), degrees: roundest(grid.degrees.rem_euclid(180.0) - 90.0, 1e-9) };
    let cells = |grid: &Grid| size / grid.steps.xy();
    let fits =
        |grid: &Grid| cells(grid).round().min_element() >= 1.0 && cells(grid).abs_diff_eq(cells(grid).round(), 0.05);
    let unevenness = |grid: &Grid| (cells(grid).round().x / cells(grid).round().y).ln().abs();
    [grid, quarter].into_iter().filter(fits).min_by(|a, b| unevenness(a).total_cmp(&unevenness(b)))
}
