//! The scenes of voxels.

use glam::{DVec3, IVec2, IVec3};

use super::{hash, random};
use crate::parallel;
use crate::scene::{Camera, CellBox, Color, Paint, SceneError, Voxel, Voxels};

/// How many voxels each column of the terrain has.
const THICKNESS: i32 = 4;
const OCTAVES: u32 = 9;
/// The side of the squares in which heights are worked out: that of the regions that a builder asks for.
const TILE: usize = 64;
/// The largest sponge. The next has 25 billion voxels.
const MAX_SPONGE_LEVEL: u32 = 7;

/// The ground's colours, each with the share of the greatest possible height at which it is pure.
const GROUND: [(f32, [u8; 3]); 7] = [
    (0.00, [24, 62, 110]),
    (0.30, [58, 130, 170]),
    (0.33, [214, 198, 146]),
    (0.38, [104, 160, 72]),
    (0.52, [48, 104, 58]),
    (0.64, [128, 112, 98]),
    (0.74, [244, 246, 250]),
];

/// The camera that [`terrain`] starts with.
pub fn terrain_camera(side: u32) -> Camera {
    let side = f64::from(side.max(1));
    Camera::look_at(DVec3::new(0.05, 0.06, 0.26) * side, DVec3::new(0.45, 0.5, 0.02) * side)
}

/// A height field of `side` by `side` columns, each four voxels thick, in palette colours.
///
/// # Errors
/// If `side` is above [`Voxels::MAX_SIDE`].
pub fn terrain(side: u32) -> Result<Voxels, SceneError> {
    if side > Voxels::MAX_SIDE {
        return Err(SceneError::OutOfRange { what: "a terrain's side", found: side, allowed: [0, Voxels::MAX_SIDE] });
    }
    let tiles = (side as usize).div_ceil(TILE);
    let span_of = |tile: usize| {
        let heights = heights(IVec2::new((tile % tiles * TILE) as i32, (tile / tiles * TILE) as i32), side);
        let extend = |(low, high): (f32, f32), &height: &f32| (low.min(height), high.max(height));
        let (low, high) = heights.as_flattened().iter().fold((f32::MAX, 0.0), extend);
        low as i32..high as i32 + THICKNESS
    };
    let spans = parallel::each(0..tiles * tiles, span_of);
    let may_hold = |region: CellBox| {
        let along = |axis: usize| region.min[axis] as usize / TILE..(region.max[axis] as usize).div_ceil(TILE);
        let mut spans = along(1).flat_map(|row| &spans[row * tiles..][along(0)]);
        spans.any(|span| span.start < region.max.z && region.min.z < span.end)
    };

    // The octaves' heights halve, so their sum is less than twice the first.
    let ceiling = side as f32 / 5.0;
    let bounds = CellBox::new(IVec3::ZERO, [side as i32, side as i32, ceiling as i32 + 1 + THICKNESS]);
    let palette = (0..256).map(|index| ground_color(index as f32 / 256.0)).collect();
    Voxels::from_regions(bounds, Paint::Palette(palette), may_hold, |region| {
        let CellBox { min, max } = region.cells();
        for (y, row) in (min.y..max.y).zip(heights(min.truncate(), side)) {
            for (x, height) in (min.x..max.x).zip(row) {
                let speckle = (hash((x | y << 16) as u32) & 7) as f32 - 3.5;
                let voxel = Voxel::Index((height / ceiling * 256.0 + speckle) as u8);
                for z in min.z.max(height as i32)..max.z.min(height as i32 + THICKNESS) {
                    region.set(IVec3::new(x, y, z), voxel);
                }
            }
        }
    })
}

/// The heights of the tile at `corner`, row by row: octaves of value noise.
fn heights(corner: IVec2, side: u32) -> [[f32; TILE]; TILE] {
    let mut heights = [[0.0; TILE]; TILE];
    for octave in 0..OCTAVES {
        let cells = 4 << octave;
        let amplitude = side as f32 / (10 << octave) as f32;
        // The lattice line before a column's centre, and the eased way from it to the next.
        let locate = |column: i32| {
            let at = (f64::from(column) + 0.5) * f64::from(cells) / f64::from(side);
            let way = (at - f64::from(at as u32)) as f32;
            (at as u32, way * way * (3.0 - 2.0 * way))
        };
        let columns: [_; TILE] = std::array::from_fn(|x| locate(corner.x + x as i32));
        let line = |y: u32| {
            let value = |x: u32| amplitude * random(x | y << 16, octave);
            columns.map(|(x, way)| value(x) + (value(x + 1) - value(x)) * way)
        };
        let mut between = None;
        let mut before = [0.0; TILE];
        let mut after = [0.0; TILE];
        for (row, y) in heights.iter_mut().zip(corner.y..) {
            let (y, way) = locate(y);
            if between.replace(y) != Some(y) {
                before = line(y);
                after = line(y + 1);
            }
            for ((height, before), after) in row.iter_mut().zip(&before).zip(&after) {
                *height += before + (after - before) * way;
            }
        }
    }
    heights
}

fn ground_color(share: f32) -> Color {
    let next = GROUND.partition_point(|stop| stop.0 <= share).min(GROUND.len() - 1);
    let (start, from) = GROUND[next - 1];
    let (end, to) = GROUND[next];
    let way = ((share - start) / (end - start)).min(1.0);
    [0, 1, 2].map(|at| (f32::from(from[at]) * (1.0 - way) + f32::from(to[at]) * way) as u8).into()
}

/// A Menger sponge of 20 to the power of `level` voxels, coloured by their distance from its centre.
///
/// # Errors
/// If `level` is above 7.
pub fn sponge(level: u32) -> Result<Voxels, SceneError> {
    if level > MAX_SPONGE_LEVEL {
        return Err(SceneError::OutOfRange { what: "a sponge's level", found: level, allowed: [0, MAX_SPONGE_LEVEL] });
    }
    let side = 3_i32.pow(level);
    // A cell is cut away if two of its coordinates have a one at the same place in base three.
    let ones = |at: i32| (0..level).fold(0_u8, |ones, place| ones | u8::from(at / 3_i32.pow(place) % 3 == 1) << place);
    let ones: Vec<u8> = (0..side).map(ones).collect();
    let is_kept = |x: u8, y: u8, z: u8| x & y | y & z | z & x == 0;
    let may_hold = |region: CellBox| {
        let along = |axis: usize| &ones[region.min[axis] as usize..region.max[axis] as usize];
        let [x, y, z] = [0, 1, 2].map(|axis| along(axis).iter().fold(u8::MAX, |all, ones| all & ones));
        is_kept(x, y, z)
    };
    let palette = (0..256).map(|index| crate::scene::Colormap::Plasma.sample(f64::from(index) / 255.0)).collect();
    Voxels::from_regions(CellBox::cube(IVec3::ZERO, side), Paint::Palette(palette), may_hold, |region| {
        for cell in region.cells().cells() {
            if is_kept(ones[cell.x as usize], ones[cell.y as usize], ones[cell.z as usize]) {
                let distance = ((cell.as_vec3() + 0.5) / side as f32 - 0.5).length();
                region.set(cell, Voxel::Index(((distance - 0.25) * 400.0) as u8));
            }
        }
    })
}
