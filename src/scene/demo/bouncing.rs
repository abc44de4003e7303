//! Bevelled cubes that bounce on a floor, as in the hardware instancing chapter of the MonoGame Tetris tutorial.

use glam::{Affine3A, Mat3A, Vec2, Vec3A};

use super::random;
use crate::parallel;
use crate::scene::{Camera, Color, Instance, Mesh, Meshes};

/// The distance between neighbours, in cube edges.
const PITCH: f32 = 1.6;
/// The highest bounce, in cube edges.
const MAX_HEIGHT: f32 = 5.0;
/// After this many seconds every cube is back where it started, so that time can be kept small.
const PERIOD: f64 = 64.0;

/// Cubes that bounce, each to its own height and at its own rate. The CPU moves them, for a batch to draw.
#[derive(Clone, Debug)]
pub struct Bouncing {
    cubes: Vec<Cube>,
    side: u32,
}

#[derive(Clone, Copy, Debug)]
struct Cube {
    place: Vec2,
    /// The cosine and sine of its turn about Z.
    turn: Vec2,
    height: f32,
    bounces_a_second: f32,
    phase: f32,
    color: Color,
}

impl Bouncing {
    /// The number of cubes in the tutorial.
    pub const DEFAULT_COUNT: u32 = 2500;

    /// `count` cubes on a square floor about the origin.
    pub fn new(count: u32) -> Self {
        let side = (f64::from(count).sqrt().ceil() as u32).max(1);
        let cube = |index: u32| {
            let cell = Vec2::new((index % side) as f32, (index / side) as f32);
            let place = (cell - (side - 1) as f32 / 2.0) * PITCH;
            let ring = place.length() / (side as f32 * PITCH);
            let height = MAX_HEIGHT * (0.25 + 0.75 * random(index, 0));
            // Higher bounces take longer, and each fits a whole number of times into the period.
            let bounces = (1.4 / height.sqrt() * PERIOD as f32).round();
            Cube {
                place,
                turn: Vec2::from_angle(random(index, 1) * std::f32::consts::TAU),
                height,
                bounces_a_second: bounces / PERIOD as f32,
                phase: random(index, 2),
                color: rainbow(ring * 1.3 + random(index, 3) * 0.16),
            }
        };
        Self { cubes: parallel::collect(count as usize, |index| cube(index as u32)), side }
    }

    /// The shape of every cube.
    pub fn mesh() -> Mesh {
        Mesh::bevelled_cube(0.12)
    }

    /// A camera that shows the whole floor.
    pub fn camera(&self) -> Camera {
        let width = f64::from(self.side as f32 * PITCH + 2.0 * MAX_HEIGHT);
        Camera::look_at([0.42 * width, -0.62 * width, 0.42 * width], [0.04 * width, -0.06 * width, -0.04 * width])
    }

    /// Each cube's world matrix and colour after `time` seconds.
    #[inline]
    pub fn at(&self, time: f64) -> impl ExactSizeIterator<Item = (Affine3A, Color)> {
        let time = time.rem_euclid(PERIOD) as f32;
        self.cubes.iter().map(move |cube| {
            let bounces = cube.phase + time * cube.bounces_a_second;
            let flight = bounces - (bounces as i32) as f32;
            let lift = 4.0 * cube.height * flight * (1.0 - flight);
            let [across, along] = [cube.turn, cube.turn.perp()].map(|axis| Vec3A::new(axis.x, axis.y, 0.0));
            let translation = Vec3A::new(cube.place.x, cube.place.y, 0.5 + lift);
            (Affine3A { matrix3: Mat3A::from_cols(across, along, Vec3A::Z), translation }, cube.color)
        })
    }

    /// The cubes after `time` seconds, as a layer's content.
    pub fn meshes(&self, time: f64) -> Meshes {
        Meshes::new(
            Self::mesh(),
            self.at(time).map(|(world, color)| Instance::new(world.as_daffine3(), color)).collect(),
        )
    }
}

/// A bright colour, `hue` of the way around the colour wheel.
pub(super) fn rainbow(hue: f32) -> Color {
    colorous::SINEBOW.eval_continuous(f64::from(hue.fract())).as_array().into()
}
