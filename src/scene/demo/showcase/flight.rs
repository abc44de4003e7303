//! The showcase's moving boxes: two strands that wind up from the pit, and the cube that they build.

use std::f32::consts::{PI, TAU};

use glam::{Quat, UVec3, Vec3, vec3};

use super::pit;
use super::size::Showcase;
use crate::parallel;
use crate::scene::random::random;
use crate::scene::{Boxes, Color, Colormap};

/// After this many seconds every box is back where it started, so that time can be kept small.
const PERIOD: f64 = 48.0;
const CUBE_CENTER: Vec3 = vec3(1010.0, 790.0, 470.0);
const CUBE_EDGE: f32 = 190.0;
/// A cubic Bézier curve whose ends are out of sight: under the pit's floor, and inside the cube.
const PATH: [Vec3; 4] =
    [vec3(pit::FLOOR.x, pit::FLOOR.y, 18.0), vec3(820.0, 160.0, 470.0), vec3(1040.0, 470.0, 250.0), CUBE_CENTER];
/// Two directions across the path, about which the strands wind.
const ACROSS: [Vec3; 2] = [vec3(0.8, -0.6, 0.0), vec3(0.42, 0.56, -0.71)];
/// How many boxes fly for each voxel along the landscape's edge, up to the side at which the strands are full.
const FLYING_PER_SIDE: u32 = 18;
const FULL_SIDE: u32 = 640;

/// A box's centre, its edge, its turn, and where its colour is on the colour map.
type Piece = (Vec3, f32, Quat, f32);

impl Showcase {
    /// The moving boxes after `time` seconds.
    pub fn flight(self, time: f64) -> Boxes {
        let phase = (time / PERIOD).rem_euclid(1.0) as f32;
        let flying = (self.side.min(FULL_SIDE) * FLYING_PER_SIDE) as usize;
        let mut pieces = parallel::collect(flying, |number| self.flying(number as u32, phase));
        let side = (CUBE_EDGE / self.block_size()) as u32;
        let turn = Quat::from_rotation_y(0.3) * Quat::from_rotation_x(0.5) * Quat::from_rotation_z(phase * TAU + 1.0);
        pieces.append(&mut parallel::flat_map(side.pow(3) as usize, |number| self.built(number as u32, side, turn)));

        let palette: [Color; 256] = std::array::from_fn(|step| Colormap::Plasma.sample(step as f64 / 255.0));
        Boxes::new(Vec::from_iter(pieces.iter().map(|piece| piece.0)))
            .sizes(Vec::from_iter(pieces.iter().map(|piece| Vec3::splat(piece.1))))
            .rotations(Vec::from_iter(pieces.iter().map(|piece| piece.2)))
            .colors(Vec::from_iter(pieces.iter().map(|piece| palette[usize::from((piece.3 * 255.0) as u8)])))
    }

    fn flying(self, number: u32, phase: f32) -> Piece {
        let strand = (number % 2) as f32;
        let way = (random(number, 30) + phase * (3 + number / 2 % 2) as f32).fract();
        let rest = 1.0 - way;
        let weights = [rest * rest * rest, 3.0 * rest * rest * way, 3.0 * rest * way * way, way * way * way];
        let on_path: Vec3 = PATH.into_iter().zip(weights).map(|(point, weight)| point * weight).sum();

        let width = (4.0 * way * rest).sqrt();
        let (sin, cos) = (strand * PI + 11.0 * way - 3.0 * TAU * phase).sin_cos();
        let stray = (Vec3::from([31, 32, 33].map(|stream| random(number, stream))) - 0.5).normalize_or(Vec3::Z);
        let center = on_path
            + (ACROSS[0] * cos + ACROSS[1] * sin) * (14.0 + 36.0 * width)
            + stray * (8.0 + 36.0 * width) * random(number, 34).powi(2);
        let edge = self.block_size() * (0.16 + 0.8 * random(number, 35).powi(9));
        let shade = 0.45 + 0.28 * (strand + random(number, 36));
        (center, edge, Quat::from_axis_angle(stray, 3.0 * TAU * way), shade)
    }

    /// A block of the cube, unless it is still to come. The cube is ragged below, where the strands arrive.
    fn built(self, number: u32, side: u32, turn: Quat) -> Option<Piece> {
        let cell = UVec3::new(number % side, number / side % side, number / side / side);
        let share = (cell.as_vec3() + 0.5) / side as f32;
        let age = share.dot(vec3(0.15, 0.2, 0.65));
        let center = CUBE_CENTER + turn * (share - 0.5) * side as f32 * self.block_size();
        let shade = 1.12 - 0.85 * age + 0.1 * (random(number, 41) - 0.5);
        (age > 0.04 + 0.42 * random(number, 40)).then_some((center, 0.92 * self.block_size(), turn, shade))
    }
}
