//! The showcase's block model: an open pit in benches, with an ore body under it.

use glam::{IVec2, Vec2, Vec3, vec2, vec3};

use super::ground::{PIT_CENTER, ground, noise};
use super::size::Showcase;
use crate::parallel;
use crate::scene::{Boxes, ColorBy, Colormap, Column, Look};

/// The middle of the pit's floor.
pub(super) const FLOOR: Vec3 = vec3(860.0, 140.0, 38.0);
/// A bench's width and height.
const BENCH: Vec2 = vec2(39.0, 25.0);
/// The kinds of rock, each with the grade at which it starts.
const ROCKS: [(&str, f32); 3] = [("waste", 0.0), ("marginal", 3.0), ("ore", 5.0)];

impl Showcase {
    /// The block model, with a `grade` and a `rock` category.
    pub fn pit(self) -> Boxes {
        let size = self.block_size();
        let blocks = (self.side / self.voxels_per_block()) as i32;
        let column = |index: usize| IVec2::new(index as i32 % blocks, index as i32 / blocks);
        let stack = |column: IVec2| {
            let at = (column.as_vec2() + 0.5) * size;
            let out = at.distance(FLOOR.truncate()) + 30.0 * noise(at / 110.0, 19) - 60.0;
            let top = ground(at).min(FLOOR.z + (out.max(0.0) / BENCH.x).floor() * BENCH.y);
            (0..(top / size).round().max(1.0) as u32).map(move |level| at.extend((level as f32 + 0.5) * size))
        };
        let mined = |index| Some(column(index)).filter(|&column| self.is_mined(column)).into_iter().flat_map(stack);
        let centers = parallel::flat_map((blocks * blocks) as usize, mined);
        let grades: Vec<f32> = centers.iter().copied().map(grade).collect();
        let codes = grades.iter().map(|&grade| ROCKS[1..].partition_point(|rock| rock.1 <= grade) as u8);
        let rocks = Column::categories(Column::from_iter(codes), ROCKS.map(|rock| rock.0));
        Boxes::new(centers).size(Vec3::splat(size)).attribute("grade", grades).attribute("rock", rocks)
    }

    /// How the block model is coloured.
    pub fn pit_look() -> Look {
        let color = ColorBy { colormap: Some(Colormap::Plasma), range: Some([0.0, 9.0]), ..ColorBy::new("grade") };
        Look { color: Some(color), ..Look::default() }
    }

    /// Whether a column of the block grid holds blocks, and no voxels.
    pub(super) fn is_mined(self, column: IVec2) -> bool {
        let at = (column.as_vec2() + 0.5) * self.block_size();
        at.distance(PIT_CENTER) + 50.0 * noise(at / 70.0, 9) < 335.0
    }
}

fn grade(at: Vec3) -> f32 {
    let body = (-((at - FLOOR) / vec3(270.0, 270.0, 170.0)).length_squared()).exp();
    let dipping = at.truncate() + at.z;
    0.8 + 7.5 * body * (0.55 + 0.75 * noise(dipping / 60.0, 20)) + 0.9 * noise(dipping / 40.0, 21)
}
