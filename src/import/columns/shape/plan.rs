//! Finds the angle of a grid that is turned about Z.
//!
//! Seen from above, nearest neighbours propose directions. Following a row of centres along one measures it, and it
//! counts only if every centre then lies on a grid.

use glam::{DMat3, DVec2, DVec3, Vec2Swizzles, Vec3, Vec3Swizzles};

use super::grid::{self, Grid};
use super::lattice::Lattice;
use super::points::Points;
use super::ruler::{Noise, Ruler};
use crate::import::text::roundest;
use crate::parallel;
use crate::scene::PerBox;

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
pub(super) fn find(points: &Points, sizes: Option<&PerBox<Vec3>>) -> Option<Grid> {
    let (places, size) = places(points, sizes)?;
    let mut links = links(&places, Noise::least(points).same);
    let loose = loosely(points, &places, &links, size);
    let mut best: Option<Grid> = None;
    for _ in 0..DIRECTIONS {
        let Some(&shortest) = links.first() else { break };
        let is_alike = |link: &Link| folded(turn_of(link.way) - turn_of(shortest.way)).abs() < SAME_DIRECTION;
        let alike: Vec<Link> = links.extract_if(.., |link| is_alike(link)).collect();
        let degrees = measure(&places, &alike, noise_of(&places, shortest).rounding)?;
        if degrees == 0.0 {
            break;
        }
        let grid = on_rulers(points, degrees, &places, shortest).and_then(|grid| match size {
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
    coarser(best, loose)
        .filter(|turned| sizes.is_some() || !grid::aligned(points).is_some_and(|grid| is_chessboard(turned, grid)))
}

/// The grid with a given turn that the centres lie on.
pub(super) fn grid_at(points: &Points, degrees: f64) -> Option<Grid> {
    let (places, _) = places(points, None).filter(|_| degrees != 0.0)?;
    let links = links(&places, Noise::least(points).same);
    let loose = loosely(points, &places, &links, None);
    let loose = loose.filter(|grid| folded(grid.degrees - degrees).abs() < SAME_DIRECTION).map(|grid| {
        let is_across = ((grid.degrees - degrees) / 90.0).round() % 2.0 != 0.0;
        Grid { steps: if is_across { grid.steps.yxz() } else { grid.steps }, degrees }
    });
    coarser(on_rulers(points, degrees, &places, *links.first()?), loose)
}

/// The turned grid that the centres lie on before their rounding, and that boxes of `size` fill.
fn loosely(points: &Points, places: &[DVec2], links: &[Link], size: Option<DVec2>) -> Option<Grid> {
    // The very shortest link is the one that rounding has changed the most.
    let link = links.get(links.len() / 8)?;
    let lattice = lattice_of(places, *link)?;
    let (steps, degrees, marks) = measure_lattice(&lattice, places)?;
    // Boxes of other sizes are sub-blocks, whose centres lie between.
    if size.is_none() && !parallel::all(points.rows(), |row| lattice.holds(points.get(row).with_z(0.0))) {
        return None;
    }
    let rulers = [0, 1].map(|axis| Ruler::new(steps[axis], marks[axis].min(places.len() as f64) as usize));
    let grid = Grid { steps: grid::steps(points, rulers, Noise::most(steps.min_element()))?, degrees };
    size.map_or(Some(grid), |size| filled_by(grid, size))
}

/// The lattice that holds all `places`, whose first axis is about the way of `link`.
fn lattice_of(places: &[DVec2], link: Link) -> Option<Lattice> {
    /// With fewer places than this, so loose a fit may be chance.
    const FEWEST: usize = 24;
    /// How many places measure the way to all others.
    const MEASURING: usize = 64;
    /// Ways between neighbours that differ by less than this share of the shortest are the same way.
    const SAME_WAY: f64 = 0.4;
    if places.len() < FEWEST {
        return None;
    }
    let probes = || places.iter().step_by(places.len().div_ceil(MEASURING));
    let ways_from = |&probe: &DVec2| places.iter().map(move |&place| place - probe);
    let reach = SAME_WAY * link.way.length();
    let mean_near = |rough: DVec2| {
        let near = |probe| ways_from(probe).filter(|way| way.distance_squared(rough) < reach * reach);
        let sum: DVec3 =
            parallel::each(probes(), |probe| near(probe).map(|way| way.extend(1.0)).sum::<DVec3>()).iter().sum();
        (sum.z > 0.0).then(|| sum.xy() / sum.z)
    };
    let first = mean_near(mean_near(link.way)?)?;
    let along = first.normalize();
    let is_across = |way: &DVec2| along.dot(*way).abs() < reach && along.perp_dot(*way) > reach;
    let across = |probe| ways_from(probe).filter(is_across).map(|way| along.perp_dot(way)).reduce(f64::min);
    let shortest_across = parallel::each(probes(), across).into_iter().flatten().reduce(f64::min)?;
    let second = mean_near(mean_near(along.perp() * shortest_across)?)?;
    let axes = DMat3::from_cols(first.extend(0.0), second.extend(0.0), DVec3::Z);
    let places = on_the_ground(places);
    let lattice = Lattice::new(link.from.extend(0.0), axes).grown_over(&places);
    (lattice.is_square() && places.iter().all(|&place| lattice.holds(place))).then_some(lattice)
}

fn on_the_ground(places: &[DVec2]) -> Vec<DVec3> {
    places.iter().map(|place| place.extend(0.0)).collect()
}

/// The roundest steps and turn that `places` allow, and how many cells they span. The turn is from -45° to 45°, and
/// there is none if the rounding could explain it.
fn measure_lattice(lattice: &Lattice, places: &[DVec2]) -> Option<(DVec2, f64, DVec2)> {
    let (span, scatter) = lattice.span_and_scatter(&on_the_ground(places))?;
    let [first, second] = [0, 1].map(|axis| lattice.axes.col(axis).xy());
    let steps = DVec2::new(first.length(), second.length());
    let lengths = steps * span.xy();
    // The longer side tells the direction better.
    let along = first / steps.x * lengths.x.powi(2) - second.perp() / steps.y * lengths.y.powi(2);
    let doubt = (scatter / lengths.max_element()).to_degrees().max(1e-6);
    let quarters = ((along.to_angle().to_degrees() - 45.0 - doubt) / 90.0).ceil();
    let degrees = along.to_angle().to_degrees() - 90.0 * quarters;
    let step = |axis: usize| roundest(steps[axis], scatter / span[axis] + 1e-9 * steps[axis]);
    let in_order = |pair: DVec2| if quarters % 2.0 == 0.0 { pair } else { pair.yx() };
    (degrees.abs() > 2.0 * doubt && span.xy().min_element() > 0.0)
        .then(|| (in_order(DVec2::new(step(0), step(1))), roundest(degrees, 0.5 * doubt), in_order(span.xy() + 1.0)))
}

/// The `exact` grid, unless the `loose` one shows that it is only the grid of the last decimal place.
fn coarser(exact: Option<Grid>, loose: Option<Grid>) -> Option<Grid> {
    exact.filter(|exact| loose.is_none_or(|loose| area(&loose) < 1.5 * area(exact))).or(loose)
}

fn area(grid: &Grid) -> f64 {
    grid.steps.x * grid.steps.y
}

/// Some centres seen from above, without repeats. Sub-blocks lie diagonally from their parents, so only boxes of the
/// most common size take part, and that size is returned too.
fn places(points: &Points, sizes: Option<&PerBox<Vec3>>) -> Option<(Vec<DVec2>, Option<DVec2>)> {
    let size_of = |row: usize| sizes.map(|sizes| sizes.get(row).xy().to_array().map(f32::to_bits));
    let mut rows: Vec<usize> = points.sample().map(|(row, _)| row).collect();
    rows.sort_by_key(|&row| size_of(row));
    let commonest = rows.chunk_by(|&a, &b| size_of(a) == size_of(b)).max_by_key(|rows| rows.len())?;
    let mut places: Vec<DVec2> = commonest.iter().map(|&row| points.get(row).xy()).collect();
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
    let mut links: Vec<Link> =
        parallel::each(places.iter().step_by(places.len().div_ceil(PROBES)), nearest).into_iter().flatten().collect();
    links.sort_by(|a, b| a.way.length().total_cmp(&b.way.length()));
    links
}

/// The turn of the longest row that one of `links` starts, as the roundest angle that the centres allow.
fn measure(places: &[DVec2], links: &[Link], rounding: f64) -> Option<f64> {
    /// How many rows are followed.
    const ROWS: usize = 8;
    let width = ROW_WIDTH * links.first()?.way.length();
    let follow = |link: &Link| {
        let ways = places.iter().map(|&place| place - link.from);
        // Only places near the first, rough direction can be in the row.
        let cone = |way: &DVec2| link.way.perp_dot(*way).abs() <= 4.0 * ROW_WIDTH * link.way.dot(*way).abs();
        let mut ways: Vec<DVec2> = ways.filter(cone).filter(|way| way.length() > link.way.length()).collect();
        ways.sort_unstable_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        ways.into_iter().fold((link.way, rounding), |(row, scatter), way| match row.normalize().perp_dot(way).abs() {
            miss if miss <= width => (way, scatter.max(miss)),
            _ => (row, scatter),
        })
    };
    let rows = links.iter().step_by(links.len().div_ceil(ROWS)).map(follow);
    let (row, scatter) = rows.max_by(|a, b| a.0.length().total_cmp(&b.0.length()))?;
    let degrees = turn_of(row);
    let doubt = (1.5 * scatter / row.length()).to_degrees().max(1e-9);
    Some(match roundest(degrees, doubt) {
        _ if degrees.abs() <= doubt => 0.0,
        -45.0 => 45.0,
        degrees => degrees,
    })
}

/// The noise of a turned grid's `places`. No decimal number holds them exactly, so their last digit is in doubt.
fn noise_of(places: &[DVec2], shortest: Link) -> Noise {
    let most = Noise::most(shortest.way.length());
    Noise { rounding: last_place(places, shortest).filter(|&unit| unit < most.same).unwrap_or(0.0), ..most }
}

/// The unit of the last decimal place that `places` were rounded to.
fn last_place(places: &[DVec2], shortest: Link) -> Option<f64> {
    let is_last_place =
        |&unit: &f64| places.iter().all(|&place| (place / unit).abs_diff_eq((place / unit).round(), 1e-2));
    let units = (0..10).map(|decimals| 0.1f64.powi(decimals));
    units.filter(|&unit| unit < 2.0 * shortest.way.length()).find(is_last_place)
}

/// The grid turned by `degrees` that holds every centre.
fn on_rulers(points: &Points, degrees: f64, places: &[DVec2], shortest: Link) -> Option<Grid> {
    /// A grid this much finer than the distance between neighbours fits by chance.
    const FINEST: f64 = 17.0;
    let along = DVec2::from_angle(degrees.to_radians());
    let noise = noise_of(places, shortest);
    let ruler = |axis: DVec2| {
        let ruler = Ruler::fit(points.rows(), noise, |row| axis.dot(points.get(row).xy() - shortest.from));
        ruler.filter(|ruler| ruler.marks > 1 && ruler.step * FINEST > shortest.way.length())
    };
    let grid = Grid { steps: grid::steps(points, [ruler(along)?, ruler(along.perp())?], noise)?, degrees };
    // The grid of the last decimal place lies on finer turned ones, whatever was rounded to it.
    last_place(places, shortest).is_none_or(|unit| area(&grid) > unit * unit).then_some(grid)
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
