//! The scenes of boxes, which all fill one cube.

use glam::{UVec3, Vec3};

use super::{hash, random};
use crate::parallel;
use crate::scene::{Boxes, Camera, Color, Column};

/// The edge of the cube that the scenes fill.
pub(crate) const SIDE: f32 = 1000.0;

/// The camera that [`cloud`], [`lattice`] and [`blocks`] start with.
pub fn cube_camera() -> Camera {
    Camera::look_at([1350.0, 1700.0, 1100.0], [450.0; 3])
}

/// `count` cubes at random, so small that they hardly hide each other.
pub fn cloud(count: u32) -> Boxes {
    let centers = generate(count, |index| Vec3::from_array([0, 1, 2].map(|axis| random(index, axis))) * SIDE);
    let edge = (1e6 / f64::from(count.max(1))).sqrt() as f32;
    Boxes::new(centers).size(Vec3::splat(edge)).colors(generate(count, random_color))
}

/// About `count` cubes on a grid, with gaps as wide as the cubes.
pub fn lattice(count: u32) -> Boxes {
    let grid = Grid::holding(count);
    Boxes::new(grid.generate(|cell| grid.center(cell)))
        .size(Vec3::splat(grid.pitch() / 2.0))
        .colors(generate(grid.count(), random_color))
}

/// A solid block model of about `count` touching boxes, with a smooth `grade` and a `rock` category.
pub fn blocks(count: u32) -> Boxes {
    const ROCKS: [(&str, f32); 3] = [("waste", 0.0), ("marginal", 1.5), ("ore", 3.0)];
    let grid = Grid::holding(count);
    // The grade is a sum of products of waves along the axes, so a table for one axis serves a billion blocks.
    let wave = |cell: u32| [0.0071, 0.0123, 0.0293].map(|rate| ((cell as f32 + 0.5) * grid.pitch() * rate).sin_cos());
    let waves: Vec<_> = (0..grid.side).map(wave).collect();
    let grades = grid.generate(|cell| {
        let [x, y, z] = cell.to_array().map(|cell| &waves[cell as usize]);
        let field = x[0].0 * y[1].1 + y[0].1 * z[1].0 + 0.8 * z[0].1 * x[1].1 + 0.35 * (x[2].0 * y[2].0 + z[2].1);
        (field + 3.5).powi(2) / 7.0
    });
    let codes = parallel::map(&grades, |&grade| ROCKS.iter().rposition(|rock| grade >= rock.1).unwrap_or(0) as u8);
    let rocks = Column::categories(codes, ROCKS.map(|rock| rock.0));
    Boxes::new(grid.generate(|cell| grid.center(cell)))
        .size(Vec3::splat(grid.pitch()))
        .attribute("grade", grades)
        .attribute("rock", rocks)
}

fn generate<T: Send>(count: u32, item: impl Fn(u32) -> T + Send + Sync) -> Vec<T> {
    parallel::collect(count as usize, |index| item(index as u32))
}

#[inline]
fn random_color(index: u32) -> Color {
    let [red, green, blue, _] = hash(!index).to_le_bytes().map(|byte| 64 + byte / 4 * 3);
    Color::rgb(red, green, blue)
}

/// A cube of cells, numbered with X running fastest.
struct Grid {
    side: u32,
}

impl Grid {
    /// The cube of this side is the largest that a `u32` counts.
    const MAX_SIDE: u32 = 1625;

    fn holding(count: u32) -> Self {
        Self { side: (f64::from(count).cbrt().round() as u32).min(Self::MAX_SIDE) }
    }

    fn count(&self) -> u32 {
        self.side.pow(3)
    }

    #[inline]
    fn pitch(&self) -> f32 {
        SIDE / self.side.max(1) as f32
    }

    /// A value for each cell, in their order.
    fn generate<T: bytemuck::Zeroable + Send>(&self, item: impl Fn(UVec3) -> T + Sync) -> Vec<T> {
        let mut items = crate::pages::zeroed(self.count() as usize);
        let side = self.side.max(1) as usize;
        parallel::for_each_chunk(&mut items, side * side, |first, sheet| {
            let z = (first / (side * side)) as u32;
            for (y, row) in (0..).zip(sheet.chunks_exact_mut(side)) {
                (0..self.side).zip(row).for_each(|(x, place)| *place = item(UVec3::new(x, y, z)));
            }
        });
        items
    }

    #[inline]
    fn center(&self, cell: UVec3) -> Vec3 {
        (cell.as_vec3() + 0.5) * self.pitch()
    }
}
