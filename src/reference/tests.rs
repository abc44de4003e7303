//! Answers worked out by hand.

use std::f32::consts::FRAC_PI_4;

use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};

use super::*;
use crate::scene::{Bounds, Boxes, Camera, Lens, Look, demo};
use crate::scene::{Color, Content, Frustum, ItemId, Layer};

const RASTER: Tolerance = Tolerance::Rasterizer { subpixel_bits: 4 };

fn layer(boxes: Boxes) -> Layer {
    Layer::new("test", Content::Boxes(boxes))
}

fn id(item: u64) -> Option<ItemId> {
    Some(ItemId { layer: 0, item })
}

/// Looks along +Y from ten units before the origin.
fn front() -> Camera {
    Camera::look_at([0.0, -10.0, 0.0], [0.0; 3])
}

/// One pixel, one unit wide, centred on the Y axis.
fn one_pixel() -> Frustum {
    front().with_lens(Lens::Orthographic { height: 1.0 }).frustum([1, 1]).unwrap()
}

fn center_hit(layers: &[Layer], camera: Camera) -> Option<Hit> {
    Reference::new(layers).unwrap().picture(&camera.frustum([1, 1]).unwrap())[0]
}

fn is_right(layer: Layer, shown: Option<ItemId>, tolerance: Tolerance) -> bool {
    Reference::new(&[layer]).unwrap().judge_picture(&one_pixel(), &[shown], tolerance).wrong.is_empty()
}

#[test]
fn nearest_box_gives_its_id_depth_normal_and_color() {
    let colors = vec![Color::rgb(1, 2, 3), Color::rgb(4, 5, 6)];
    let boxes = Boxes::new(vec![[0.0, 5.0, 0.0], [0.0, 1.0, 0.0]]).size([1.0, 4.0, 1.0]).colors(colors);
    let expected =
        Hit { id: id(1).unwrap(), depth: 9.0, normal: DVec3::NEG_Y, color: Color::rgb(4, 5, 6), opacity: 1.0 };
    assert_eq!(center_hit(&[layer(boxes)], front()), Some(expected));
}

#[test]
fn picture_starts_at_the_top_left_and_depth_follows_the_view_axis() {
    // At 90 degrees the top right pixel of four looks along (0.5, 1, 0.5).
    let frustum = front().with_lens(Lens::Perspective { fov: 90.0 }).frustum([2, 2]).unwrap();
    let layers = [layer(Boxes::new(vec![[5.0, 0.0, 5.0]]))];
    let depths: Vec<_> =
        Reference::new(&layers).unwrap().picture(&frustum).iter().map(|h| h.map(|h| h.depth)).collect();
    assert_eq!(depths, [None, Some(9.5), None, None]);
}

#[test]
fn box_around_the_eye_or_across_the_near_plane_is_not_drawn() {
    let layers = [layer(Boxes::new(vec![[0.0, -10.0, 0.0], [0.0, -8.0, 0.0], [0.0, 0.0, 0.0], [0.0, -20.0, 0.0]]))];
    assert_eq!(center_hit(&layers, front()).map(|hit| hit.id), id(1));
    assert_eq!(center_hit(&layers, Camera { near: Some(2.0), ..front() }).map(|hit| hit.id), id(2));
}

#[test]
fn flat_box_is_drawn() {
    let sheet = Boxes::new(vec![[0.0; 3]]).size([1.0, 0.0, 1.0]);
    assert_eq!(center_hit(&[layer(sheet)], front()).map(|hit| hit.depth), Some(10.0));
}

#[test]
fn ties_go_to_the_lowest_layer_and_item() {
    let stack = || layer(Boxes::new(vec![[0.0; 3]; 1000]));
    assert_eq!(center_hit(&[stack(), stack()], front()).map(|hit| hit.id), id(0));
}

#[test]
fn turned_box_shows_its_slanted_face() {
    // Its edge toward the camera is √2 from its centre, and the ray passes 0.5 to the left of that.
    let diamond = Boxes::new(vec![[0.5, 0.0, 0.0]]).size([2.0; 3]).rotation(Quat::from_rotation_z(FRAC_PI_4));
    let hit = center_hit(&[layer(diamond)], front()).unwrap();
    assert!((hit.depth - (10.5 - 2f64.sqrt())).abs() < 1e-6, "{hit:?}");
    assert!(hit.normal.abs_diff_eq(DVec3::new(-1.0, -1.0, 0.0).normalize(), 1e-6), "{hit:?}");
}

#[test]
fn uneven_mirrored_transform_moves_the_face_and_turns_its_normal() {
    // The face x + y = -√2 becomes x / 2 - y = √2 - 3 in the world.
    let diamond = Boxes::new(vec![[0.0; 3]]).size([2.0; 3]).rotation(Quat::from_rotation_z(FRAC_PI_4));
    let transform =
        DAffine3::from_scale_rotation_translation(DVec3::new(-2.0, 1.0, 1.0), DQuat::IDENTITY, DVec3::Y * 3.0);
    let camera = Camera::look_at([1.0, -10.0, 0.0], [1.0, 0.0, 0.0]);
    let hit = center_hit(&[Layer { transform, ..layer(diamond) }], camera).unwrap();
    assert!((hit.depth - (13.5 - 2f64.sqrt())).abs() < 1e-6, "{hit:?}");
    assert!(hit.normal.abs_diff_eq(DVec3::new(0.5, -1.0, 0.0).normalize(), 1e-6), "{hit:?}");
}

#[test]
fn filters_and_the_clip_box_expose_what_is_behind() {
    let row =
        Boxes::new(vec![[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 2.0, 0.0]]).attribute("grade", vec![1.5, 2.5, 3.5]);
    let transform = DAffine3::from_translation(DVec3::Y * 100.0);
    let seen = |look| center_hit(&[Layer { look, transform, ..layer(row.clone()) }], front()).unwrap();
    assert_eq!(seen(Look::default().filter("grade", 2.0..)).id.item, 1);
    let last = seen(Look::color_by("grade").clip(Bounds::new([-1.0, 102.0, -1.0], [1.0, 200.0, 1.0])));
    assert_eq!((last.id.item, last.color), (2, Color::rgb(253, 231, 37)), "the yellow end of viridis");
}

#[test]
fn pixel_near_an_edge_may_show_either_side() {
    let edge_at = |x: f64| layer(Boxes::new(vec![[x + 0.5, 0.0, 0.0]]));
    assert!(is_right(edge_at(0.0009), id(0), Tolerance::Rays));
    assert!(is_right(edge_at(-0.0009), None, Tolerance::Rays));
    assert!(!is_right(edge_at(0.0011), id(0), Tolerance::Rays));
    assert!(!is_right(edge_at(-0.0011), None, Tolerance::Rays));
    assert!(is_right(edge_at(0.062), id(0), RASTER));
    assert!(!is_right(edge_at(0.063), id(0), RASTER));
}

#[test]
fn item_may_stand_in_for_one_at_nearly_its_depth() {
    let behind_by = |gap: f64| layer(Boxes::new(vec![[0.0, 0.5, 0.0], [0.0, 0.5 + gap, 0.0]]));
    assert!(is_right(behind_by(0.9e-4), id(1), Tolerance::Rays));
    assert!(!is_right(behind_by(1.1e-4), id(1), RASTER));
    assert!(!is_right(behind_by(0.0), id(2), RASTER), "there is no such item");
    let look = Look::default().clip(Bounds::new([-1.0; 3], [1.0, 0.5, 1.0]));
    assert!(!is_right(Layer { look, ..behind_by(1e-6) }, id(1), RASTER), "it is clipped");
}

#[test]
fn two_wrong_pixels_or_one_in_5000_pass() {
    let wrong = WrongPixel { pixel: [0, 0], expected: None, found: id(0) };
    let passed = |covered, count| Verdict { checked: covered, covered, wrong: vec![wrong; count] }.passed();
    assert_eq!([passed(0, 2), passed(14_999, 3), passed(15_000, 3), passed(15_000, 4)], [true, false, true, false]);
}

#[test]
fn spread_pixels_are_different_and_reach_every_part() {
    let pixels = spread_pixels([1920, 1080], 20_000);
    assert_eq!(pixels.iter().collect::<std::collections::HashSet<_>>().len(), 20_000);
    let in_last_ninth = pixels.iter().filter(|&&[x, y]| (1280..1920).contains(&x) && (720..1080).contains(&y)).count();
    assert!((2100..2350).contains(&in_last_ninth), "{in_last_ninth}");
    assert_eq!(spread_pixels([3, 2], 100), all_pixels([3, 2]));
}

#[test]
fn streaming_finds_what_testing_every_box_does() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32());
    let boxes = demo::cloud(200)
        .sizes((0..200).map(|_| vector() * 300.0).collect::<Vec<_>>())
        .rotations((0..200).map(|_| Quat::from_scaled_axis(vector() * 3.0)).collect::<Vec<_>>());
    let layers = [layer(boxes)];
    let reference = Reference::new(&layers).unwrap();
    let inside = Camera::look_at([400.0, 500.0, 600.0], [900.0, 100.0, 0.0]);
    for camera in [demo::cube_camera(), inside, inside.with_lens(Lens::Orthographic { height: 900.0 })] {
        let frustum = camera.frustum([37, 23]).unwrap();
        for (pixel, hit) in all_pixels(frustum.size).into_iter().zip(reference.picture(&frustum)) {
            let ray = frustum.ray(rays::center_of(pixel));
            let depths = (0..200).filter_map(|item| reference.depth_of(id(item)?, &frustum, &ray));
            assert_eq!(hit.map(|hit| hit.depth), depths.reduce(f64::min), "{pixel:?}");
        }
    }
}
