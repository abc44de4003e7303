//! Many small layers of voxels or meshes are drawn in cheaper ways, and look as they do without those.

use fastrand::Rng;
use gigacube::glam::{DAffine3, DQuat, DVec3};
use gigacube::render::{Shading, SurfaceData, Tuning};
use gigacube::scene::{Content, Instance, Lens, Plane};
use gigacube::{Bounds, Camera, Color, Layer, Look, Mesh, Meshes};

use crate::support::gpu::{Checked, covered};
use crate::support::random::{self, scene_of};
use crate::voxel_tree::dust;

const SIZE: [u32; 2] = [83, 51];
const MAP: DVec3 = DVec3::new(512_345.67, 7_654_321.09, 1234.5);

fn cameras() -> [Camera; 3] {
    let outside = Camera::look_at(MAP + DVec3::new(24.0, 19.0, 12.0), MAP);
    [outside, outside.with_lens(Lens::Orthographic { height: 20.0 }), Camera::look_at(MAP, outside.eye)]
}

fn anywhere(rng: &mut Rng) -> DAffine3 {
    DAffine3::from_rotation_translation(DQuat::from_rotation_z(rng.f64()), MAP + random::point(rng, 12.0))
}

/// What a frame of `layers` shows after `tune`, and whether it has the pass that is named.
fn drawn(layers: &[Layer], camera: &Camera, pass: &str, tune: impl Fn(&mut Tuning)) -> (SurfaceData, Vec<Color>, bool) {
    let mut renderer = Checked::new();
    tune(&mut renderer.settings_mut().tuning);
    renderer.settings_mut().shading = Shading::Full;
    renderer.settings_mut().shadows = true;
    renderer.show(layers);
    let surface = renderer.surface(camera, SIZE);
    (surface, renderer.read_picture().unwrap().pixels, renderer.had_pass(pass))
}

fn look_alike(a: &[Color], b: &[Color]) -> bool {
    a.iter().zip(b).all(|(a, b)| (0..3).all(|channel| a.0[channel].abs_diff(b.0[channel]) <= 1))
}

/// Layers of voxels with every kind of look, of which the last is a copy of the first, and one of boxes.
fn voxel_project(count: usize) -> Vec<Layer> {
    let mut rng = Rng::with_seed(3);
    let layer = |number: usize| {
        let look = match number % 7 {
            1 => Look::color_by("y"),
            2 => Look::color_by("y").filter("y", 1..).gradient(),
            3 => Look::default().clip(Bounds::new(MAP - 5.0, MAP + 30.0)),
            4 => Look::default().cut(Plane::new(MAP, DVec3::new(1.0, 0.3, 0.2))),
            5 => Look { solid: Some(Color::rgb(200, 30, 90)), ..Look::default() },
            _ => Look::default(),
        };
        let transform = anywhere(&mut rng) * DAffine3::from_scale(DVec3::splat(0.5));
        Layer { transform, look, ..Layer::new("part", Content::Voxels(dust(&mut rng, 6, 60).0)) }
    };
    let mut layers: Vec<_> = (0..count).map(layer).collect();
    layers.push(layers[0].clone());
    let [boxes] = scene_of(random::boxes(1, 20));
    layers.push(Layer { transform: DAffine3::from_translation(MAP), ..boxes });
    layers
}

#[test]
fn patches_show_what_the_reference_does() {
    let layers = voxel_project(14);
    let mut renderer = Checked::new();
    renderer.settings_mut().tuning.patch_pixels = u32::MAX;
    renderer.show(&layers);
    for camera in cameras() {
        let surface = renderer.assert_colors(&layers, &camera, SIZE, 0);
        assert!(covered(&surface) > 300 && renderer.had_pass("patch voxels"), "{camera:?}");
        assert!(surface.ids.iter().flatten().all(|id| id.layer != 14));
    }
}

#[test]
fn patches_change_no_id_and_no_light_in_several_batches_or_beside_larger_layers() {
    let mut layers = voxel_project(140);
    layers[6].look = Look::default().absorption(0.4);
    layers[9].look.ghost = 0.3;
    layers[13].look.on_top = true;
    let [camera, ..] = cameras();
    let [apart, mixed, patched] =
        [0, 600, u32::MAX].map(|pixels| drawn(&layers, &camera, "patch voxels", |tuning| tuning.patch_pixels = pixels));
    assert!(!apart.2 && mixed.2 && patched.2);
    assert!(apart.0.ids.iter().flatten().any(|id| (128..140).contains(&id.layer)));
    assert!(mixed.0.ids == apart.0.ids && patched.0.ids == apart.0.ids);
    assert!(look_alike(&mixed.1, &apart.1) && look_alike(&patched.1, &apart.1));
}

#[test]
fn patches_count_their_work_and_give_their_room_back() {
    let mut renderer = Checked::new();
    renderer.settings_mut().statistics = true;
    renderer.settings_mut().tuning.patch_pixels = u32::MAX;
    let ids = renderer.show(&voxel_project(14));
    let [camera, ..] = cameras();
    renderer.surface(&camera, SIZE);
    assert!(renderer.had_pass("patch voxels") && renderer.voxel_counts().unwrap().node_loads > 1000);
    let with_patches = renderer.gpu().memory_used();
    ids[..8].iter().for_each(|&id| renderer.set_visible(id, false).unwrap());
    for _ in 0..4 {
        renderer.surface(&camera, SIZE);
    }
    assert!(renderer.gpu().memory_used() + 100_000 < with_patches);
}

/// Layers of up to three instances each, of which the last is a copy of the second.
fn mesh_project() -> Vec<Layer> {
    let mut rng = Rng::with_seed(5);
    let layer = |number: u8| {
        let color = Color::rgb(200, 15 * number, 90);
        let instance = |_| Instance::new(anywhere(&mut rng) * DAffine3::from_scale(DVec3::splat(4.0)), color);
        Layer::new(
            "part",
            Content::Meshes(Meshes::new(Mesh::bevelled_cube(0.1), (0..=number % 3).map(instance).collect())),
        )
    };
    let mut layers: Vec<_> = (0..15).map(layer).collect();
    layers.push(layers[1].clone());
    layers
}

#[test]
fn small_layers_of_meshes_are_not_culled_and_show_the_same() {
    let mut layers = mesh_project();
    layers[3].look = Look::default().opacity(0.5);
    layers[5].look.solid = Some(Color::rgb(0, 200, 90));
    for camera in cameras() {
        let [culled, whole] =
            [0, u32::MAX].map(|most| drawn(&layers, &camera, "cull meshes", |tuning| tuning.unculled_triangles = most));
        assert!(culled.2 && !whole.2 && covered(&whole.0) > 100, "{camera:?}");
        assert!(culled.0.ids == whole.0.ids && whole.0.ids.iter().flatten().all(|id| id.layer != 15), "{camera:?}");
        assert!(look_alike(&culled.1, &whole.1), "{camera:?}");
    }
}

#[test]
fn a_small_layer_of_meshes_still_follows_its_clip_box_and_its_updates() {
    let mut layers = mesh_project();
    layers[2].look = Look::default().clip(Bounds::new(MAP + 100.0, MAP + 101.0));
    let mut renderer = Checked::new();
    let ids = renderer.show(&layers);
    let [camera, ..] = cameras();
    let moved = Instance::new(DAffine3::from_translation(MAP.lerp(camera.eye, 0.8)), Color::WHITE);
    renderer.update_instance(ids[4], 1, moved).unwrap();
    let Content::Meshes(meshes) = &mut layers[4].content else { unreachable!() };
    meshes.groups[0].instances[1] = moved;
    let surface = renderer.assert_colors(&layers, &camera, SIZE, 0);
    assert!(surface.ids.iter().flatten().any(|id| id.layer == 4 && id.item == 1));
    assert_eq!(renderer.passing_count(ids[2]).unwrap(), Some(0));
}

#[test]
fn a_layer_of_meshes_that_is_out_of_view_costs_no_draw() {
    let mut renderer = Checked::new();
    renderer.show(&mesh_project());
    let [toward, away] = [-1.0, 1.0].map(|side| {
        let eye = MAP + DVec3::X * 80.0;
        renderer.surface(&Camera::look_at(eye, eye + DVec3::X * side), SIZE);
        renderer.take_timings().pop().unwrap().draw_calls
    });
    assert_eq!([toward, away], [16, 0]);
}
