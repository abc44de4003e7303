//! The boxes of a grid that their neighbours enclose are left out, and that changes no pixel.

use fastrand::Rng;
use gigacube::glam::{DAffine3, DQuat, DVec3, UVec3, Vec3};
use gigacube::render::{CullMode, SurfaceData, Tuning};
use gigacube::scene::{Lens, Plane, Section, demo};
use gigacube::{Bounds, Boxes, Camera, Layer, Look};

use crate::support::gpu::{Checked, covered};
use crate::support::random::{self, scene_of};

const SIZE: [u32; 2] = [91, 61];
const SIDE: u32 = 24;

fn cells() -> impl Iterator<Item = UVec3> {
    (0..SIDE.pow(3)).map(|index| UVec3::new(index % SIDE, index / SIDE % SIDE, index / SIDE / SIDE))
}

/// Blocks of this `size` on a grid of unit cells, with a value that is 0 in a cave and in scattered holes.
fn model(size: f32) -> Boxes {
    let rng = &mut Rng::with_seed(1);
    let rock = |cell: UVec3| u8::from(cell.as_vec3().distance(Vec3::splat(8.0)) > 3.5 && rng.u8(..60) > 0);
    let centers: Vec<_> = cells().map(|cell| cell.as_vec3() + 0.5).collect();
    Boxes::new(centers).size([size; 3]).attribute("rock", cells().map(rock).collect::<Vec<_>>())
}

fn outside() -> Camera {
    Camera::look_at([45.0, -20.0, 40.0], [12.0; 3])
}

fn renderer(layers: &[Layer], tune: impl Fn(&mut Tuning)) -> Checked {
    let mut renderer = Checked::new();
    renderer.settings_mut().tuning.plain_page_boxes = 0;
    renderer.settings_mut().statistics = true;
    tune(&mut renderer.settings_mut().tuning);
    renderer.show(layers);
    renderer
}

/// Draws with no history, and asserts that culling changed no pixel. Gives the picture, and how many boxes were drawn.
#[track_caller]
fn draw(renderer: &mut Checked, camera: &Camera) -> (SurfaceData, u64) {
    renderer.settings_mut().cull = CullMode::None;
    let all = renderer.surface(camera, SIZE);
    renderer.settings_mut().cull = CullMode::Occlusion;
    renderer.forget_history();
    assert!(renderer.surface(camera, SIZE) == all, "{camera:?}");
    let counts = renderer.box_counts().unwrap();
    assert!(renderer.surface(camera, SIZE) == all, "{camera:?}");
    (all, counts.tiny + counts.middling + counts.large)
}

#[test]
fn only_the_shell_of_a_solid_is_drawn() {
    let shell = u64::from(SIDE.pow(3) - (SIDE - 2).pow(3));
    for (size, is_solid) in [(1.0, true), (0.95, false)] {
        for coded in [0, u32::MAX] {
            let mut renderer = renderer(&scene_of(model(size)), |tuning| tuning.uncoded_layer_boxes = coded);
            let (_, drawn) = draw(&mut renderer, &outside());
            assert_eq!(drawn <= shell, is_solid, "{drawn} of size {size}");
        }
    }
}

#[test]
fn buried_boxes_show_from_inside_through_cuts_and_where_a_look_bares_them() {
    let rng = &mut Rng::with_seed(2);
    let mut layers = scene_of(model(1.0));
    layers[0].transform =
        DAffine3::from_quat(DQuat::from_rotation_z(0.1)) * DAffine3::from_scale([1.0, 1.1, 0.8].into());
    let mut renderer = renderer(&layers, |tuning| tuning.page_boxes = 8000);
    let layer = renderer.layers().next().unwrap();
    let plane = Plane::new([12.0, 12.0, 9.0], [0.6, -0.5, 0.6]);
    let holed = Look::default().filter("rock", 1..);
    let looks = [
        Look::default(),
        holed.clone(),
        holed.cut(plane),
        Look::default().cut(plane),
        Look::default().section(Section::new(plane, 0.0)),
        Look::default().clip(Bounds::new([-9.0; 3], [40.0, 40.0, 11.0])),
        Look::default().wireframe(),
        Look::default(),
    ];
    for look in looks {
        renderer.set_look(layer, look).unwrap();
        let parallel = Lens::Orthographic { height: 30.0 };
        let inside = Camera::look_at(random::point(rng, 4.0) + DVec3::new(13.0, 16.0, 10.0), [8.0; 3]);
        let sliced = Camera { near: Some(52.0), ..outside() };
        for camera in [outside(), inside, sliced, inside.with_lens(parallel), sliced.with_lens(parallel)] {
            draw(&mut renderer, &camera);
        }
    }
}

#[test]
fn a_ray_along_a_crack_reaches_the_buried_box_that_it_meets() {
    // The middle column of pixels looks down the crack at x = 12, and meets its wall halfway through the model.
    let mut renderer = renderer(&scene_of(model(0.9995)), |_| {});
    let camera = Camera::look_at([12.0, -24.0, 12.5], [12.00025, 12.0, 12.5]);
    let (surface, _) = draw(&mut renderer, &camera);
    let row = surface.ids[30 * 91 + 45].unwrap().item / u64::from(SIDE) % u64::from(SIDE);
    assert!((4..20).contains(&row), "{row}");
}

#[test]
fn moving_a_box_uncovers_those_behind_it() {
    let mut renderer = renderer(&scene_of(model(1.0)), |_| {});
    let (before, _) = draw(&mut renderer, &outside());
    let layer = renderer.layers().next().unwrap();
    // A slope passes the corners of clusters that lose no box.
    for (item, _) in cells().enumerate().filter(|(_, cell)| cell.x + cell.z > cell.y + 14) {
        renderer.update_centers(layer, item, [DVec3::splat(0.5)]).unwrap();
    }
    let (after, _) = draw(&mut renderer, &outside());
    assert!(covered(&after) > 500 && after != before);
}

#[test]
fn the_shell_of_a_new_filter_can_wait_for_a_frame_with_no_change() {
    let mut renderer = renderer(&scene_of(model(1.0)), |tuning| tuning.finds_shells_at_once = 0);
    let layer = renderer.layers().next().unwrap();
    let steps = [None, Some(1), Some(0), Some(1), None, None].map(|least: Option<u8>| {
        least.into_iter().for_each(|least| renderer.set_look(layer, Look::default().filter("rock", least..)).unwrap());
        let surface = renderer.surface(&outside(), SIZE);
        (surface, renderer.had_pass("find shell"))
    });
    assert_eq!(steps.each_ref().map(|step| step.1), [true, false, false, false, true, false]);
    assert!(steps[0].0 != steps[1].0 && [3, 4, 5].iter().all(|&step| steps[step].0 == steps[1].0));
}

#[test]
fn single_precision_blocks_at_map_coordinates_lose_no_pixel() {
    let corner = Vec3::new(500_000.0, 7_000_000.0, 0.0);
    let centers: Vec<_> = cells().map(|cell| corner + cell.as_vec3()).collect();
    let mut renderer = renderer(&scene_of(Boxes::new(centers)), |_| {});
    let camera = Camera::look_at(corner.as_dvec3() + outside().eye, corner.as_dvec3() + 12.0);
    assert!(covered(&draw(&mut renderer, &camera).0) > 500);
}

#[test]
fn a_grid_with_rounded_coordinates_has_a_shell() {
    let layers = scene_of(demo::blocks(24_389));
    let mut renderer = renderer(&layers, |_| {});
    let plan = Camera::look_at([500.0, 500.0, 2000.0], [500.0; 3]).with_lens(Lens::Orthographic { height: 1100.0 });
    for camera in [demo::cube_camera(), plan] {
        assert!(draw(&mut renderer, &camera).1 <= 29_u64.pow(3) - 27_u64.pow(3));
        renderer.assert_draws(&layers, &camera, [40, 30]);
    }
}
