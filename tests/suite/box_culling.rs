//! Culling saves work and changes no pixel.

use fastrand::Rng;
use gigacube::glam::{DQuat, DVec3, Vec3};
use gigacube::render::{BoxCounts, CullMode};
use gigacube::scene::{Content, Lens, demo};
use gigacube::{Bounds, Boxes, Camera, Color, Layer, Look};

use crate::support::gpu::{Checked, covered};
use crate::support::random::{self, scene_of};

/// A solid model, in which most is hidden, among turned boxes of many sizes.
fn town() -> Vec<Layer> {
    let mut scattered = random::turned_boxes(1, 2500);
    let centers: Vec<_> = (0..scattered.len()).map(|index| scattered.centers.get(index) * 70.0 + 500.0).collect();
    let sizes: Vec<_> = scattered.sizes.as_slice().iter().map(|size| *size * 60.0).collect();
    scattered = Boxes { centers: centers.into(), ..scattered }.sizes(sizes);
    [scene_of(demo::blocks(27_000)), scene_of(scattered)].concat()
}

fn random_look(rng: &mut Rng) -> Look {
    let corner = random::point(rng, 400.0) + 500.0;
    match rng.u8(..4) {
        0 => Look::default(),
        1 => Look::color_by("grade").filter("grade", rng.f64() * 2.5..),
        2 => Look::color_by("rock").hide("rock", ["marginal"]),
        _ => Look::default().only("rock", ["waste", "ore"]).clip(Bounds::new(DVec3::NEG_INFINITY, corner + 300.0)),
    }
}

/// Flies three renderers, one for each cull mode, along a path with jumps, resizes, filters and edits.
fn fly(seed: u64, minimal: bool, tune: impl Fn(&mut gigacube::render::Tuning)) {
    let rng = &mut Rng::with_seed(seed);
    let mut layers = town();
    let mut renderers = [CullMode::None, CullMode::Frustum, CullMode::Occlusion].map(|cull| {
        let mut renderer = Checked::on_device(minimal);
        renderer.settings_mut().cull = cull;
        tune(&mut renderer.settings_mut().tuning);
        let ids = renderer.show(&layers);
        (renderer, ids)
    });
    let mut camera = demo::cube_camera();
    let mut size = [200, 120];
    let mut shown = 0;
    for frame in 0..36 {
        camera.eye = camera.target + DQuat::from_rotation_z(0.06) * (camera.eye - camera.target) * 0.98;
        match frame % 9 {
            2 => {
                camera = Camera::look_at(random::point(rng, 1500.0) + 500.0, random::point(rng, 300.0) + 500.0);
                camera.lens = if frame == 20 { Lens::Orthographic { height: 1300.0 } } else { camera.lens };
            }
            4 => size = [rng.u32(30..130) * 2 + 1, rng.u32(20..70) * 2 + 1],
            5 => {
                layers[0].look = random_look(rng);
                renderers
                    .iter_mut()
                    .for_each(|(renderer, ids)| renderer.set_look(ids[0], layers[0].look.clone()).unwrap());
            }
            7 => {
                // The model's top comes off, which uncovers what no history has seen.
                let first = 27_000 - rng.usize(1000..4000);
                let moved: Vec<Vec3> = (0..1000).map(|_| (random::point(rng, 800.0) + 500.0).as_vec3()).collect();
                let Content::Boxes(Boxes { centers, .. }) = &mut layers[0].content else { unreachable!() };
                let mut all: Vec<_> = centers.iter().map(|center| center.as_vec3()).collect();
                all[first..][..1000].copy_from_slice(&moved);
                *centers = all.into();
                for (renderer, ids) in &mut renderers {
                    renderer.update_centers(ids[0], first, moved.clone()).unwrap();
                    renderer.update_colors(ids[1], 5, [Color::rgb(255, 0, 0); 40]).unwrap();
                }
            }
            _ => {}
        }
        let [(none, _), (frustum, _), (occlusion, _)] = &mut renderers;
        let all = if frame % 9 == 7 { none.assert_draws(&layers, &camera, size) } else { none.surface(&camera, size) };
        assert!(frustum.surface(&camera, size) == all, "frustum culling changed frame {frame}");
        assert!(occlusion.surface(&camera, size) == all, "occlusion culling changed frame {frame}");
        shown += covered(&all);
    }
    assert!(shown > 100_000);
}

#[test]
fn cull_modes_agree_on_every_frame() {
    fly(1, false, |tuning| tuning.splat_pixels = 60);
}

#[test]
fn cull_modes_agree_on_the_minimal_device_with_tiny_pages_and_passes() {
    fly(2, true, |tuning| {
        tuning.page_boxes = 9000;
        tuning.boxes_per_render_pass = 1;
        tuning.splat_pixels = 12;
        tuning.whole_cluster_pixels = 4;
    });
}

fn counts(renderer: &mut Checked, camera: &Camera) -> BoxCounts {
    renderer.settings_mut().statistics = true;
    renderer.surface(camera, [640, 360]);
    renderer.box_counts().unwrap()
}

fn drawn(counts: BoxCounts) -> u64 {
    counts.tiny + counts.middling + counts.large
}

#[test]
fn the_inside_of_a_solid_is_not_drawn_even_on_the_first_frame() {
    let mut renderer = Checked::new();
    renderer.show(&scene_of(demo::blocks(1_000_000)));
    let [first, _, settled] = [0; 3].map(|_| drawn(counts(&mut renderer, &demo::cube_camera())));
    assert!(first < 450_000 && (25_000..150_000).contains(&settled), "{first} and then {settled} of a million");
}

#[test]
fn clusters_outside_the_picture_are_not_read() {
    let mut renderer = Checked::new();
    renderer.show(&scene_of(demo::cloud(100_000)));
    let camera = demo::cube_camera().with_lens(Lens::Perspective { fov: 2.0 });
    let [all, in_view] = [CullMode::None, CullMode::Frustum].map(|cull| {
        renderer.settings_mut().cull = cull;
        counts(&mut renderer, &camera).clusters
    });
    assert!(all == 391 && (1..80).contains(&in_view), "{in_view} of {all}");
}

#[test]
fn occlusion_is_tested_only_now_and_then_while_it_hides_nothing() {
    let mut renderer = Checked::new();
    let wall = Boxes::new([[1200.0, 500.0, 500.0]]).size([20.0, 4000.0, 4000.0]);
    let ids = renderer.show(&[scene_of(demo::cloud(40_000).size([2.0; 3])), scene_of(wall)].concat());
    let camera = Camera::look_at([2500.0, 600.0, 700.0], [500.0; 3]);
    let tested_frames = |renderer: &mut Checked| {
        let first = renderer.surface(&camera, [96, 64]);
        let is_tested = |_: &u32| {
            assert!(renderer.surface(&camera, [96, 64]) == first);
            renderer.had_pass("newly visible")
        };
        (0..16).filter(is_tested).count()
    };
    assert_eq!(tested_frames(&mut renderer), 16);
    renderer.set_visible(ids[1], false).unwrap();
    assert_eq!(tested_frames(&mut renderer), 2);
    renderer.set_visible(ids[1], true).unwrap();
    assert_eq!(tested_frames(&mut renderer), 16);
}

#[test]
fn frozen_culling_shows_the_model_hollow_from_behind() {
    let mut renderer = Checked::new();
    renderer.show(&scene_of(demo::blocks(216_000)));
    let behind = Camera::look_at([-500.0, -800.0, -200.0], [500.0; 3]);
    let whole = renderer.surface(&behind, [320, 200]);
    let front = [0; 2].map(|_| renderer.surface(&demo::cube_camera(), [320, 200]));
    renderer.settings_mut().freeze_culling = true;
    let middle = 100 * 320 + 160;
    assert!(renderer.surface(&behind, [320, 200]).depths[middle] > whole.depths[middle] + 500.0);
    assert!(renderer.surface(&demo::cube_camera(), [320, 200]) == front[1]);
}

#[test]
fn replayed_commands_follow_the_camera_the_look_and_the_tuning() {
    // The same boxes in one page, which is recorded anew in every frame, and in five, which are replayed.
    let mut renderers = [u32::MAX, 2000].map(|page_boxes| {
        let mut renderer = Checked::new();
        renderer.settings_mut().tuning.page_boxes = page_boxes;
        let id = renderer.add_boxes(demo::blocks(9261)).unwrap();
        (renderer, id)
    });
    let mut camera = demo::cube_camera();
    for frame in 0..24 {
        camera.eye = camera.target + DQuat::from_rotation_z(0.05) * (camera.eye - camera.target);
        let [(one, _), (five, passes)] = renderers.each_mut().map(|(renderer, id)| {
            match frame {
                6 => renderer.set_look(*id, Look::default().only("rock", ["ore"])).unwrap(),
                12 => renderer.settings_mut().cull = CullMode::Frustum,
                18 => camera.lens = Lens::Orthographic { height: 1500.0 },
                _ => {}
            }
            // Frames with no read-back between them ask for the same sets, as a viewer's do.
            (0..3).for_each(|_| _ = renderer.render(&gigacube::Frame::new(camera, [96, 64])).unwrap());
            (renderer.surface(&camera, [96, 64]), renderer.take_timings().pop().unwrap().passes)
        });
        assert!(one == five && covered(&one) > 100, "frame {frame}");
        let has = |name| passes.iter().any(|pass| pass.name == name);
        assert!(has("splat ids") && !has("draw ids") && has("newly visible") == (frame < 12));
    }
}

#[test]
fn boxes_of_every_size_share_one_splat() {
    // The wall is beside the eye, which makes it huge. The others grow smaller along it.
    let centers: Vec<_> = (0..40).map(|at| [0.3, 1.2_f64.powi(at), 0.2]).chain([[-1.0, 0.0, 0.0]]).collect();
    let sizes = (0..40).map(|_| Vec3::splat(0.15)).chain([Vec3::new(1.0, 20.0, 20.0)]);
    let layers = scene_of(Boxes::new(centers).sizes(sizes));
    let mut renderer = Checked::new();
    renderer.settings_mut().tuning.rasterizes_large = 0;
    renderer.settings_mut().statistics = true;
    renderer.show(&layers);
    let surface = renderer.assert_draws(&layers, &Camera::look_at([0.0; 3], [0.0, 1.0, 0.0]), [320, 240]);
    let counts = renderer.box_counts().unwrap();
    assert!(covered(&surface) > 25_000 && counts.large >= 2 && counts.middling > 0 && counts.tiny > 0, "{counts:?}");
}
