//! Seeded random scenes.

use fastrand::Rng;
use gigacube::glam::{DVec3, Quat, Vec3};
use gigacube::scene::Content;
use gigacube::{Boxes, Color, Layer};

/// A point with each coordinate between `-reach` and `reach`.
pub fn point(rng: &mut Rng, reach: f64) -> DVec3 {
    (DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0) * reach
}

pub fn rotation(rng: &mut Rng) -> Quat {
    Quat::from_scaled_axis(point(rng, 3.0).as_vec3())
}

/// Boxes within 10 of the origin, from specks to 3 wide, with colours. Every seventh is flat.
pub fn boxes(seed: u64, count: usize) -> Boxes {
    let rng = &mut Rng::with_seed(seed);
    let centers: Vec<_> = (0..count).map(|_| point(rng, 10.0)).collect();
    let size = |index: usize| {
        let mut size: Vec3 = (point(rng, 0.4) + 0.6).as_vec3() * 3.0 * rng.f32().powi(4).max(0.01);
        size[index % 3] *= if index % 7 == 6 { 0.0 } else { 1.0 };
        size
    };
    let sizes: Vec<_> = (0..count).map(size).collect();
    let colors: Vec<_> = (0..count).map(|_| Color::rgb(rng.u8(60..), rng.u8(60..), rng.u8(60..))).collect();
    Boxes::new(centers).sizes(sizes).colors(colors)
}

/// The same, each turned its own way.
pub fn turned_boxes(seed: u64, count: usize) -> Boxes {
    let rng = &mut Rng::with_seed(!seed);
    boxes(seed, count).rotations((0..count).map(|_| rotation(rng)).collect::<Vec<_>>())
}

/// A scene of one layer.
pub fn scene_of(boxes: Boxes) -> [Layer; 1] {
    [Layer::new("boxes", Content::Boxes(boxes))]
}
