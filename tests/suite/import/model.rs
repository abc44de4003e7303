//! A seeded block model, which the tests write in every dialect and format.

use fastrand::Rng;
use gigacube::glam::{DVec3, UVec3};

use super::Read;

/// Labels with all that makes text hard to split, in characters that Windows-1252 has.
const ROCKS: [&str; 7] = ["ore", "waste rock", "Höhle", "a,b;c", "5\" pipe", "007x", "café\nnoir"];

pub struct Block {
    pub center: DVec3,
    pub grade: Option<f64>,
    pub rock: Option<&'static str>,
    pub color: [u8; 3],
}

/// A sparse grid in map coordinates.
pub struct Model {
    pub size: DVec3,
    pub blocks: Vec<Block>,
}

impl Model {
    pub fn new(rng: &mut Rng, side: u32) -> Self {
        let size = DVec3::from([(); 3].map(|()| [0.5, 2.5, 5.0, 12.5][rng.usize(..4)]));
        let origin = DVec3::new(665_000.25, 5_648_000.25, -120.25);
        let mut blocks = Vec::new();
        for index in 0..side.pow(3) {
            let cell = UVec3::new(index % side, index / side % side, index / side / side);
            if index == 0 || rng.f32() < 0.6 {
                blocks.push(Block {
                    center: origin + cell.as_dvec3() * size,
                    grade: (index == 0 || rng.f32() < 0.9).then(|| f64::from(rng.i32(-500..9999)) / 100.0),
                    rock: (index == 0 || rng.f32() < 0.9).then(|| ROCKS[rng.usize(..ROCKS.len())]),
                    color: [rng.u8(..), rng.u8(..), rng.u8(..)],
                });
            }
        }
        rng.shuffle(&mut blocks);
        Self { size, blocks }
    }

    /// Checks the centres, the size and the grades.
    #[track_caller]
    pub fn assert_is(&self, read: &Read) {
        let report = &read.0.report;
        assert_eq!(read.centers(), self.each(|block| block.center), "{report}");
        assert_eq!(report.box_size, Some(self.size.into()), "{report}");
        assert_eq!(read.boxes().sizes.as_slice(), [self.size.as_vec3()], "{report}");
        assert!(!read.boxes().is_rotated(), "{report}");
        assert_eq!(read.numbers("grade"), self.each(|block| block.grade), "{report}");
    }

    pub fn each<T>(&self, value: impl Fn(&Block) -> T) -> Vec<T> {
        self.blocks.iter().map(value).collect()
    }
}
