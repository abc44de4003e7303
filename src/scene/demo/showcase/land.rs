//! The showcase's voxels: mountains, lakes and forest, with strata where the square cuts them.

use glam::{DVec3, FloatExt, IVec2, IVec3, Vec2, Vec3, vec2, vec3};

use super::ground::{ease, ground, noise};
use super::size::{SIDE, Showcase};
use crate::parallel;
use crate::scene::random::random;
use crate::scene::{Color, SceneError, VoxelColors, Voxels};

const WATER_LEVEL: f32 = 140.0;
/// How many places are tried for a tree, in a landscape that is fine enough to show them all.
const TREE_SITES: u32 = 2600;

// Colours are sRGB, from 0 to 255.
/// The surface's colour by the ground's height, which under water gives the water's.
const COVER: [(f32, Vec3); 9] = [
    (60.0, vec3(22.0, 84.0, 150.0)),
    (115.0, vec3(36.0, 140.0, 196.0)),
    (139.0, vec3(110.0, 214.0, 218.0)),
    (140.0, vec3(240.0, 222.0, 168.0)),
    (146.0, vec3(230.0, 212.0, 154.0)),
    (151.0, vec3(160.0, 206.0, 90.0)),
    (200.0, vec3(112.0, 180.0, 78.0)),
    (270.0, vec3(96.0, 148.0, 84.0)),
    (310.0, vec3(156.0, 150.0, 140.0)),
];
const DEEP_WATER: [(f32, Vec3); 2] = [(60.0, vec3(14.0, 52.0, 110.0)), (WATER_LEVEL, vec3(44.0, 150.0, 200.0))];
const ROCK: Vec3 = vec3(164.0, 156.0, 154.0);
const SNOW: Vec3 = vec3(252.0, 253.0, 255.0);
const BARK: Vec3 = vec3(96.0, 66.0, 48.0);
const EVERGREEN: [Vec3; 2] = [vec3(36.0, 116.0, 78.0), vec3(96.0, 164.0, 68.0)];
const LARCH: [Vec3; 2] = [vec3(232.0, 124.0, 44.0), vec3(246.0, 196.0, 62.0)];
const STRATA: [[u8; 3]; 8] = [
    [92, 76, 84],
    [128, 96, 88],
    [176, 126, 94],
    [108, 88, 90],
    [206, 164, 118],
    [150, 108, 86],
    [188, 140, 102],
    [126, 112, 112],
];

/// The ground at one place.
struct Site {
    at: Vec2,
    height: f32,
    slope: f32,
}

impl Site {
    fn new(at: Vec2) -> Self {
        const RUN: f32 = 4.0;
        let height = ground(at);
        let rise = vec2(ground(at + Vec2::X * RUN), ground(at + Vec2::Y * RUN)) - height;
        Self { at, height, slope: rise.length() / RUN }
    }

    fn cover(&self) -> Vec3 {
        let bare = ease(0.85, 1.2, self.slope) * ease(170.0, 220.0, self.height);
        let cold = self.height + 70.0 * noise(self.at / 45.0, 10) - 22.0 * self.slope;
        ramp(&COVER, self.height).lerp(ROCK, bare).lerp(SNOW, ease(340.0, 360.0, cold))
    }

    /// The colour that a cut shows at height `z`.
    fn section(&self, z: f32) -> Vec3 {
        const SOIL_DEPTH: f32 = 12.0;
        if z > self.height {
            ramp(&DEEP_WATER, z)
        } else if z > self.height - SOIL_DEPTH {
            ramp(&COVER, self.height.max(WATER_LEVEL))
        } else {
            let folded = z + 60.0 * noise(self.at / 260.0, 11) - 0.25 * self.height + 200.0;
            STRATA[(folded / 17.0) as usize % STRATA.len()].map(f32::from).into()
        }
    }

    fn suits_trees(&self) -> bool {
        let is_inside = (self.at - SIDE / 2.0).abs().max_element() < SIDE / 2.0 - 12.0;
        is_inside && (150.0..275.0).contains(&self.height) && self.slope < 0.9 && noise(self.at / 120.0, 15) > 0.42
    }
}

fn ramp(stops: &[(f32, Vec3)], value: f32) -> Vec3 {
    let next = stops.partition_point(|stop| stop.0 <= value).clamp(1, stops.len() - 1);
    let (start, from) = stops[next - 1];
    let (end, to) = stops[next];
    from.lerp(to, f32::inverse_lerp(start, end, value).clamp(0.0, 1.0))
}

impl Showcase {
    /// The landscape: a closed shell around the pit.
    ///
    /// # Errors
    /// None that a valid showcase can cause.
    pub fn land(self) -> Result<Voxels, SceneError> {
        let side = self.side as i32;
        let column_of = |index: usize| IVec2::new(index as i32 % side, index as i32 / side);
        let tops = parallel::collect((side * side) as usize, |index| self.top(column_of(index)));
        let top = |column: IVec2| {
            let is_inside = column.min_element() >= 0 && column.max_element() < side;
            if is_inside { tops[(column.y * side + column.x) as usize] } else { 0 }
        };
        let shell = |column: IVec2| {
            let beside = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| top(column + step));
            self.column(column, beside.into_iter().fold(top(column) - 1, i32::min), top(column))
        };
        let shell = parallel::flat_map(tops.len(), |index| {
            (tops[index] > 0).then(|| shell(column_of(index))).into_iter().flatten()
        });
        let trees = parallel::flat_map(TREE_SITES.min(7 * self.side) as usize, |number| self.tree(number as u32, top));
        let color = |(cell, color): (IVec3, Vec3)| (cell, Color::from(color.to_array().map(|value| value as u8)));
        let (cells, colors): (Vec<_>, Vec<_>) = shell.into_iter().chain(trees).map(color).unzip();
        Voxels::from_cells(&cells, &VoxelColors::Each(colors).into())?
            .with_grid(DVec3::ZERO, DVec3::splat(self.voxel_size().into()))
    }

    fn site(self, column: IVec2) -> Site {
        Site::new((column.as_vec2() + 0.5) * self.voxel_size())
    }

    /// The number of cells from the floor to the surface, or 0 where there are blocks.
    fn top(self, column: IVec2) -> i32 {
        let block = column / self.voxels_per_block() as i32;
        let height = ground((column.as_vec2() + 0.5) * self.voxel_size()).max(WATER_LEVEL);
        if self.is_mined(block) { 0 } else { (height / self.voxel_size()) as i32 }
    }

    /// The floor of a column, and its cells from `exposed` up to `top`.
    fn column(self, column: IVec2, exposed: i32, top: i32) -> impl Iterator<Item = (IVec3, Vec3)> {
        let site = self.site(column);
        let cover = site.cover();
        [0].into_iter().chain(exposed.max(1)..top).map(move |z| {
            let is_cut = z == 0 || exposed == 0 && z + 1 < top;
            let color = if is_cut { site.section((z as f32 + 0.5) * self.voxel_size()) } else { cover };
            let speckle = random((column.x ^ column.y << 11 ^ z << 22) as u32, 12);
            (column.extend(z), color * (1.0 - 0.07 * speckle))
        })
    }

    /// A cone of branches on a trunk, or nothing if no tree grows at that site.
    fn tree(self, number: u32, top: impl Fn(IVec2) -> i32) -> Vec<(IVec3, Vec3)> {
        let column = (vec2(random(number, 13), random(number, 14)) * self.side as f32).as_ivec2();
        if top(column) == 0 || !self.site(column).suits_trees() {
            return Vec::new();
        }
        let height = (22.0.lerp(42.0, random(number, 16)) / self.voxel_size()) as i32;
        let [dark, light] = if random(number, 18) > 0.14 { EVERGREEN } else { LARCH };
        let root = column.extend(top(column));
        let leaves = dark.lerp(light, random(number, 17));
        let level = |z: i32| {
            let whorl = if z % 2 == 0 { 0.3 } else { 0.225 };
            let (radius, color) = if z < height / 6 { (0.0, BARK) } else { (whorl * (height - z) as f32, leaves) };
            let span = -(radius as i32)..=radius as i32;
            let square = span.clone().flat_map(move |x| span.clone().map(move |y| IVec2::new(x, y)));
            square.filter(move |at| at.as_vec2().length() <= radius).map(move |at| (root + at.extend(z), color))
        };
        (0..height).flat_map(level).collect()
    }
}
