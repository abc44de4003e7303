//! Boxes that are lines, against the reference.

use fastrand::Rng;
use gigacube::glam::{DAffine3, DQuat, DVec3, dvec3};
use gigacube::scene::{Content, Lens, Plane};
use gigacube::{Boxes, Camera, Layer, Look};

use crate::support::gpu::{Checked, covered};

const SIZE: [u32; 2] = [96, 64];
const SITE: DVec3 = dvec3(450_000.0, 7_000_000.0, 300.0);

/// A random walk of some hundred metres, with boxes of one `width`.
fn walk(width: f64) -> Layer {
    let mut rng = Rng::with_seed(1);
    let mut step = || (dvec3(rng.f64(), rng.f64(), rng.f64()) - 0.5) * 60.0;
    let steps: Vec<DVec3> = (0..40).map(|_| step()).collect();
    let centers = steps.iter().scan(SITE, |at, step| Some(std::mem::replace(at, *at + step) + 0.5 * step));
    let boxes = Boxes::new(centers.collect::<Vec<_>>())
        .sizes(steps.iter().map(|step| dvec3(step.length(), width, width).as_vec3()))
        .rotations(steps.iter().map(|step| DQuat::from_rotation_arc(DVec3::X, step.normalize()).as_quat()))
        .attribute("step", (0..40).collect::<Vec<u8>>());
    Layer::new("walk", Content::Boxes(boxes.lines()))
}

#[test]
fn lines_show_from_any_distance() {
    let mut renderer = Checked::new();
    for width in [0.0, 1.0] {
        let layers = [walk(width)];
        renderer.show(&layers);
        for distance in [2.0, 200.0, 1e5] {
            let camera = Camera::look_at(SITE + dvec3(0.6, -0.7, 0.4) * distance, SITE);
            for camera in [camera, camera.with_lens(Lens::Orthographic { height: distance })] {
                let covered = covered(&renderer.assert_draws(&layers, &camera, SIZE));
                assert!(covered >= if distance < 1e3 { 50 } else { 3 }, "{covered} pixels from {distance}");
            }
        }
    }
}

#[test]
fn lines_are_filtered_cut_and_stretched() {
    let mut renderer = Checked::new();
    let stretch = DAffine3::from_scale(dvec3(1.0, 1.0, 2.0));
    let target = stretch.transform_point3(SITE);
    let camera = Camera::look_at(target + dvec3(120.0, -140.0, 80.0), target);
    let mut covered_with = |look: Look| {
        let layers = [Layer { look, transform: stretch, ..walk(0.0) }];
        renderer.show(&layers);
        covered(&renderer.assert_draws(&layers, &camera, SIZE))
    };
    let all = covered_with(Look::default());
    let few = covered_with(Look::default().filter("step", ..10.0).cut(Plane::new(target, DVec3::Y)));
    assert!((10..all * 2 / 3).contains(&few), "{few} of {all}");
}
