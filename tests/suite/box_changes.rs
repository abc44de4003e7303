//! Looks, edits and the life of layers.

use gigacube::glam::{DAffine3, DQuat, DVec3, Quat, Vec3};
use gigacube::gpu::GpuError;
use gigacube::reference::Reference;
use gigacube::render::{BoxOrder, Shading};
use gigacube::scene::{Colormap, Column, SceneError, demo};
use gigacube::{Bounds, Boxes, Camera, Color, Error, Frame, Look};

use crate::support::gpu::{Checked, covered};
use crate::support::random::{self, scene_of};

const SIZE: [u32; 2] = [160, 120];

fn camera() -> Camera {
    Camera::look_at([19.0, -15.0, 12.0], [0.0; 3])
}

/// 2,000 boxes. Box `i` has grade `i / 100`, missing every tenth, and rock `i % 3`, of which 2 is missing.
fn graded() -> Boxes {
    let grades: Vec<_> =
        (0..2000).map(|index| if index % 10 == 9 { f64::NAN } else { f64::from(index) / 100.0 }).collect();
    let codes = (0..2000).map(|index| [0, 1, Column::MISSING_CODE][index % 3]);
    let rocks = Column::categories(Column::from_iter(codes), ["ore", "waste"]);
    let times: Vec<_> = (0..2000).map(|index| 1.7e9 + f64::from(index)).collect();
    random::turned_boxes(1, 2000).attribute("grade", grades).attribute("rock", rocks).attribute("time", times)
}

#[test]
fn filters_and_color_maps_show_in_the_next_frame_and_upload_nothing_per_box() {
    let mut renderer = Checked::new();
    renderer.settings_mut().shading = Shading::Flat;
    renderer.settings_mut().tuning.page_boxes = 1200;
    let mut layers = scene_of(graded());
    let id = renderer.show(&layers)[0];
    renderer.surface(&camera(), SIZE);
    let mut turbo = Look::color_by("grade");
    turbo.color.iter_mut().for_each(|by| (by.colormap, by.range) = (Some(Colormap::Turbo), Some([3.0, 12.0])));
    let filtered = |filter: &str| Look { filters: vec![filter.parse().unwrap()], ..Look::color_by("rock") };
    for (look, passing) in [
        (turbo.clone().filter("grade", 2.1..=5.0), 262),
        (filtered("grade!=..9.98"), 1100),
        (filtered("grade=0.01,0.05,19.98,0.09"), 3),
        (filtered("rock=waste"), 667),
        (filtered("rock!=waste"), 1333),
        (filtered("time=1700000003..1700000012"), 10),
        (Look::default().only("rock", ["ore"]).filter("grade", ..=0.3), 10),
        (Look::default().only("rock", [""; 0]), 0),
        (turbo, 2000),
    ] {
        layers[0].look = look;
        renderer.set_look(id, layers[0].look.clone()).unwrap();
        renderer.surface(&camera(), SIZE);
        // A colour map's table is 4 kB. The smallest attribute of these boxes would add 2 kB.
        let uploaded = renderer.take_timings().last().unwrap().uploaded_bytes;
        assert!(uploaded < 6000, "{uploaded} bytes");
        let surface = renderer.assert_draws(&layers, &camera(), SIZE);
        assert_eq!(renderer.passing_count(id).unwrap(), Some(passing), "{:?}", layers[0].look);

        let picture = renderer.read_picture().unwrap();
        let hits = Reference::new(&layers).unwrap().picture(&camera().frustum(SIZE).unwrap());
        for ((hit, id), color) in hits.iter().zip(&surface.ids).zip(&picture.pixels) {
            assert!(hit.is_none_or(|hit| Some(hit.id) != *id || hit.color == *color));
        }
    }
}

#[test]
fn the_clip_box_keeps_centres_on_its_faces_and_stays_put_when_the_layer_moves() {
    let at =
        |index: i32| DVec3::new((index % 10).into(), (index / 10 % 10).into(), (index / 100).into()) * 0.1 + 500_000.3;
    let mut layers = scene_of(Boxes::new((0..1000).map(at).collect::<Vec<_>>()).size([0.1; 3]));
    layers[0].look = Look::default().clip(Bounds::new(at(123), at(456)));
    let mut renderer = Checked::new();
    let id = renderer.show(&layers)[0];
    let camera = Camera::framing(renderer.bounds());
    renderer.assert_draws(&layers, &camera, SIZE);
    assert_eq!(renderer.passing_count(id).unwrap(), Some(64));

    let turn = DAffine3::from_quat(DQuat::from_rotation_z(0.5));
    layers[0].transform = DAffine3::from_translation(at(555)) * turn * DAffine3::from_translation(-at(111) - 0.013);
    renderer.set_transform(id, layers[0].transform).unwrap();
    assert!(covered(&renderer.assert_draws(&layers, &camera, SIZE)) > 0);
    let clip = layers[0].look.clip.unwrap();
    let inside = (0..1000).filter(|&index| clip.contains(layers[0].transform.transform_point3(at(index)))).count();
    assert_eq!(renderer.passing_count(id).unwrap(), Some(inside as u64));
}

#[test]
fn edits_land_on_the_caller_s_boxes_and_the_last_one_counts() {
    let rng = &mut fastrand::Rng::with_seed(2);
    for (order, minimal) in [(BoxOrder::Clustered, false), (BoxOrder::Clustered, true), (BoxOrder::Caller, true)] {
        let mut renderer = Checked::on_device(minimal);
        renderer.settings_mut().shading = Shading::Flat;
        renderer.settings_mut().tuning.page_boxes = 700;
        let mut centers: Vec<_> = (0..2000).map(|_| random::point(rng, 10.0).round()).collect();
        let mut colors = vec![Color::DEFAULT; 2000];
        let id = renderer.add_boxes_in(Boxes::new(centers.clone()).size([0.9; 3]), order).unwrap();
        for _ in 0..3 {
            for first in [600, 650, rng.usize(..1800), 1800] {
                centers[first..][..200].fill_with(|| random::point(rng, 14.0));
                colors[first..][..200].fill_with(|| Color::rgb(rng.u8(..), rng.u8(..), 7));
                renderer.update_centers(id, first, centers[first..][..200].to_vec()).unwrap();
                renderer.update_colors(id, first, &colors[first..][..200]).unwrap();
            }
            let surface = renderer.assert_draws(&scene_of(Boxes::new(centers.clone()).size([0.9; 3])), &camera(), SIZE);
            let shown = renderer.read_picture().unwrap().pixels;
            assert!(
                surface.ids.iter().zip(shown).all(|(id, color)| id.is_none_or(|id| colors[id.item as usize] == color))
            );
        }
        assert!(matches!(renderer.update_colors(id, 1999, [Color::DEFAULT; 2]), Err(Error::Misuse(_))));
    }
}

#[test]
fn an_edit_uploads_in_proportion_to_its_range() {
    let mut renderer = Checked::new();
    let id = renderer.add_boxes(demo::cloud(200_000)).unwrap();
    renderer.surface(&demo::cube_camera(), [32, 32]);
    renderer.update_centers(id, 5000, vec![Vec3::ONE; 100]).unwrap();
    renderer.update_colors(id, 5000, [Color::DEFAULT; 100]).unwrap();
    renderer.surface(&demo::cube_camera(), [32, 32]);
    assert!((2000..5000).contains(&renderer.take_timings().last().unwrap().uploaded_bytes));
}

#[test]
fn the_first_bad_box_is_named() {
    let mut renderer = Checked::new();
    let good = || Boxes::new(vec![DVec3::ZERO; 9]).sizes([Vec3::ONE; 9]).rotations([Quat::IDENTITY; 9]);
    let spoiled = |center: usize, size: usize, rotation: usize| {
        let mut centers = [DVec3::ZERO; 9];
        let mut sizes = [Vec3::ONE; 9];
        let mut rotations = [Quat::IDENTITY; 9];
        centers[center].y = f64::NAN;
        sizes[size].z = -1.0;
        rotations[rotation].w = 0.0;
        Boxes::new(centers).sizes(sizes).rotations(rotations)
    };
    for (boxes, start) in [
        (spoiled(3, 5, 7), "box 3 has the centre"),
        (spoiled(8, 2, 7), "box 2 has the size"),
        (spoiled(8, 5, 4), "box 4 has the rotation"),
    ] {
        let message = renderer.add_boxes(boxes).unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
    assert!(matches!(
        renderer.add_boxes(good().colors([Color::DEFAULT])),
        Err(Error::Scene(SceneError::Length { .. }))
    ));
    let id = renderer.add_boxes(good()).unwrap();
    let moved = renderer.update_centers(id, 4, vec![DVec3::ONE, DVec3::INFINITY]);
    assert!(matches!(moved, Err(Error::Scene(SceneError::BadBox { index: 5, .. }))));
    assert_eq!(renderer.layers().count(), 1);
}

#[test]
fn a_layer_that_cannot_fit_is_refused_with_both_figures() {
    let renderer = Checked::new();
    let bytes = renderer.bytes_for_boxes(&demo::cloud(1), 1 << 40);
    let refusal = renderer.gpu().check_room("a trillion boxes", bytes);
    assert!(matches!(refusal, Err(GpuError::OutOfMemory { needed, free, .. }) if needed >> 40 == 23 && free > 0));
}

#[test]
fn the_estimate_of_memory_is_what_a_layer_takes() {
    let mut renderer = Checked::new();
    renderer.surface(&camera(), [8, 8]);
    let before = renderer.gpu().memory_used();
    // Boxes on a grid take less, by their codes.
    let boxes = demo::cloud(512_000).size([0.1; 3]);
    renderer.add_boxes(&boxes).unwrap();
    renderer.surface(&camera(), [8, 8]);
    let share = (renderer.gpu().memory_used() - before) as f64 / renderer.bytes_for_boxes(&boxes, 512_000) as f64;
    assert!((0.85..1.01).contains(&share), "{share}");
}

#[test]
fn memory_is_flat_while_layers_come_change_and_go() {
    let mut renderer = Checked::on_device(true);
    let boxes = graded();
    let mut layers = std::collections::VecDeque::new();
    let mut used = Vec::new();
    for frame in 0..2000 {
        match frame % 10 {
            0 => layers.push_back(renderer.add_boxes(&boxes).unwrap()),
            3 => renderer.set_look(layers[0], Look::color_by("grade").filter("grade", f64::from(frame % 7)..)).unwrap(),
            5 => renderer.replace_boxes(layers[0], &boxes).unwrap(),
            6 => renderer.update_centers(layers[0], 10, vec![DVec3::ONE; 50]).unwrap(),
            8 if layers.len() > 1 => renderer.remove(layers.pop_front().unwrap()).unwrap(),
            _ => {}
        }
        // Looking away keeps the frames cheap.
        renderer.render(&Frame::new(Camera::look_at([50.0; 3], [60.0; 3]), [4, 4])).unwrap();
        used.push(renderer.gpu().memory_allocated());
    }
    assert_eq!(used[100..200].iter().max(), used[200..].iter().max());
}

#[test]
fn hidden_and_removed_layers_are_not_drawn() {
    let mut renderer = Checked::new();
    let layers = [scene_of(random::boxes(3, 300)), scene_of(random::boxes(4, 300))].concat();
    let ids = renderer.show(&layers);
    renderer.set_visible(ids[1], false).unwrap();
    renderer.assert_draws(&layers[..1], &camera(), SIZE);
    renderer.set_visible(ids[1], true).unwrap();
    renderer.assert_draws(&layers, &camera(), SIZE);
    renderer.remove(ids[0]).unwrap();
    renderer.assert_draws(&layers[1..], &camera(), SIZE);
    assert_eq!(renderer.remove(ids[0]), Err(Error::NoSuchLayer(ids[0])));
}

#[test]
fn a_pick_arrives_with_its_frame() {
    let mut renderer = Checked::new();
    let id = renderer.add_boxes(Boxes::new(vec![[9.0, 0.0, 0.0], [0.0; 3]]).size([2.0; 3])).unwrap();
    renderer.request_pick([10, 10]);
    renderer.request_pick([0, 999]);
    renderer.render(&Frame::new(Camera::look_at([0.0, -5.0, 0.0], [0.0; 3]), [21, 21])).unwrap();
    assert_eq!(renderer.take_pick(), None);
    renderer.wait().unwrap();
    let (item, point) = renderer.take_pick().unwrap().hit.unwrap();
    assert!((item.layer, item.item) == (id.index(), 1) && point.distance(DVec3::NEG_Y) < 1e-4);
    assert_eq!(renderer.take_pick().unwrap().hit, None);
}

#[cfg(feature = "lab")]
#[test]
fn boxes_that_a_shader_moves_are_culled_where_they_now_are() {
    use gigacube::Renderer;
    use gigacube::reference::{Tolerance, all_pixels};
    use gigacube::session::{Demo, LoadedScene};

    let mut checked = Checked::new();
    let mut renderer = Renderer::new(checked.gpu()).unwrap();
    renderer.settings_mut().tuning.page_boxes = 1300;
    renderer.settings_mut().shading = Shading::Faces;
    let scene = "swarm:3000".parse::<Demo>().unwrap().generate().unwrap();
    let start = scene.layers.clone();
    let mut swarm = LoadedScene::new(renderer, scene).unwrap();
    checked.show(&start);
    for time in [0.0, 2.0, 2.1] {
        let frame = Frame::new(Camera::look_at([1100.0, 1100.0, 1100.0], [900.0; 3]), SIZE).at(time);
        swarm.render(&frame).unwrap();
        let verdict = swarm.judge(&frame, &all_pixels(SIZE), Tolerance::Rasterizer { subpixel_bits: 4 }).unwrap();
        assert!(verdict.passed(), "{verdict}");
        let still = checked.surface(&frame.camera, SIZE).ids;
        let moved = swarm.read_ids().unwrap().iter().zip(&still).filter(|(now, then)| now != then).count();
        assert!(if time == 0.0 { moved < 10 } else { moved > 1000 }, "{moved} pixels changed at {time}");
    }
}
