//! Codes, coarse centres and main memory save room and time, and change no pixel.

use fastrand::Rng;
use gigacube::glam::{DVec3, Vec3};
use gigacube::render::{CullMode, SurfaceData, Tuning};
use gigacube::scene::{Content, Lens, demo};
use gigacube::{Bounds, Boxes, Camera, Gpu, GpuOptions, Layer, Look, Renderer};

use crate::support::gpu::{Checked, covered};
use crate::support::random::{self, scene_of};

const SIZE: [u32; 2] = [160, 100];
const MAP: DVec3 = DVec3::new(512_345.67, 7_654_321.09, 1234.5);

fn plain(tuning: &mut Tuning) {
    tuning.plain_page_boxes = u32::MAX;
}

fn compact(tuning: &mut Tuning) {
    tuning.plain_page_boxes = 0;
    tuning.uncoded_layer_boxes = 0;
    tuning.coarse_ratio = 100;
}

fn sorted_on_gpu(tuning: &mut Tuning) {
    compact(tuning);
    tuning.gpu_sorted_boxes = 0;
}

/// Draws `layers` with and without codes and coarse centres, and gives the GPU memory that each box takes with them.
fn bytes_with_the_same_pixels(layers: &[Layer], cameras: &[Camera]) -> f64 {
    let [(plain, _), (compact, bytes), (sorted, sorted_bytes)] = [plain, compact, sorted_on_gpu].map(|tune| {
        let mut renderer = Checked::new();
        tune(&mut renderer.settings_mut().tuning);
        let before = renderer.gpu().memory_used();
        renderer.show(layers);
        let bytes = renderer.gpu().memory_used() - before;
        (cameras.iter().map(|camera| renderer.surface(camera, SIZE)).collect::<Vec<_>>(), bytes)
    });
    assert!(plain.iter().all(|surface| covered(surface) > 50));
    assert!(plain == compact && plain == sorted);
    let Content::Boxes(boxes) = &layers[0].content else { unreachable!() };
    bytes.max(sorted_bytes) as f64 / boxes.len() as f64
}

/// Blocks of 10.1 m at map coordinates, of which every third is split in eight, in no order.
fn sub_blocks() -> Boxes {
    let mut blocks = Vec::new();
    for index in 0..8000 {
        let corner = MAP + DVec3::new(f64::from(index % 20), f64::from(index / 20 % 20), f64::from(index / 400)) * 10.1;
        match index % 3 {
            0 => blocks.extend(
                Bounds::new(DVec3::splat(2.525), DVec3::splat(7.575)).corners().map(|center| (corner + center, 5.05)),
            ),
            _ => blocks.push((corner + 5.05, 10.1)),
        }
    }
    Rng::with_seed(1).shuffle(&mut blocks);
    let centers: Vec<_> = blocks.iter().map(|block| (block.0 * 1000.0).round() / 1000.0).collect();
    Boxes::new(centers).sizes(blocks.iter().map(|block| Vec3::splat(block.1)))
}

fn at_map(eye: [f64; 3]) -> Camera {
    Camera::look_at(MAP + DVec3::from(eye), MAP + 100.0)
}

#[test]
fn a_block_model_takes_under_twelve_bytes_a_box_with_both_attributes() {
    let bytes = bytes_with_the_same_pixels(&scene_of(demo::blocks(64_000)), &[demo::cube_camera()]);
    assert!(bytes < 11.5, "{bytes}");
}

#[test]
fn sub_blocks_at_map_coordinates_lose_nothing_to_their_codes() {
    let mut layers = scene_of(sub_blocks());
    layers[0].look = Look::default().clip(Bounds::new(MAP, MAP + DVec3::new(300.0, 300.0, 156.55)));
    let bytes = bytes_with_the_same_pixels(&layers, &[at_map([400.0, 300.0, 350.0]), at_map([101.0, 102.0, 170.0])]);
    assert!(bytes < 11.0, "{bytes}");
}

#[test]
fn scaled_integers_lose_nothing_whatever_the_width_of_their_codes() {
    for (steps, most_bytes) in [(300, 15.0), (3000, 16.0), (14_000, 23.0)] {
        let rng = &mut Rng::with_seed(2);
        let mut point =
            || MAP + DVec3::from_array([0; 3].map(|_| f64::from(rng.u32(..steps)) * 200.0 / f64::from(steps)));
        let mut centers: Vec<_> = (0..80_000).map(|_| point()).collect();
        // The GPU sorts no page with gaps.
        centers[7] = if steps == 300 { DVec3::NAN } else { MAP };
        let layers = scene_of(Boxes::new(centers).size([0.4; 3]).with_gaps());
        let bytes = bytes_with_the_same_pixels(&layers, &[at_map([400.0, 300.0, 350.0])]);
        assert!(bytes < most_bytes, "{steps}: {bytes}");
    }
}

#[test]
fn coded_boxes_can_be_moved_off_their_grid() {
    [compact, sorted_on_gpu].into_iter().for_each(move_off_the_grid);
}

fn move_off_the_grid(tune: fn(&mut Tuning)) {
    let mut layers = scene_of(sub_blocks());
    let mut renderer = Checked::new();
    tune(&mut renderer.settings_mut().tuning);
    let ids = renderer.show(&layers);
    let Content::Boxes(boxes) = &mut layers[0].content else { unreachable!() };
    let mut centers: Vec<_> = boxes.centers.iter().collect();
    centers[100..400].iter_mut().for_each(|center| *center += DVec3::new(61.234_567, 0.1, 70.7));
    renderer.update_centers(ids[0], 100, &centers[100..400]).unwrap();
    boxes.centers = centers.into();
    renderer.assert_draws(&layers, &at_map([400.0, 300.0, 350.0]), [64, 40]);
}

#[test]
fn the_gpu_s_clusters_are_as_compact_as_the_host_s() {
    let rng = &mut Rng::with_seed(4);
    let crowd: Vec<_> = (0..70_001).map(|_| random::point(rng, 900.0) * rng.f64().powi(3) + 500.0).collect();
    let narrow =
        Camera::look_at([520.0, 470.0, 2000.0], [510.0, 635.0, 500.0]).with_lens(Lens::Perspective { fov: 9.0 });
    let mut renderer = Checked::new();
    renderer.settings_mut().statistics = true;
    renderer.settings_mut().cull = CullMode::Frustum;
    for boxes in [demo::cloud(70_001), demo::lattice(69_000), Boxes::new(crowd)] {
        let layers = scene_of(boxes.size([6.0; 3]));
        let [(host, host_clusters), (gpu, gpu_clusters)] = [compact, sorted_on_gpu].map(|tune| {
            renderer.settings_mut().tuning.gpu_sorted_boxes = u32::MAX;
            tune(&mut renderer.settings_mut().tuning);
            renderer.show(&layers);
            (renderer.surface(&narrow, SIZE), renderer.box_counts().unwrap().clusters)
        });
        assert!(covered(&host) > 500 && gpu == host);
        assert!(gpu_clusters < 250 && 4 * gpu_clusters <= 5 * host_clusters, "{gpu_clusters} {host_clusters}");
    }
}

#[test]
fn coarse_centres_drop_no_box_that_shows() {
    let rng = &mut Rng::with_seed(3);
    let mut cameras = vec![demo::cube_camera(); 2];
    cameras.push(Camera { lens: Lens::Orthographic { height: 1300.0 }, ..demo::cube_camera() });
    cameras.extend((0..4).map(|_| Camera::look_at(random::point(rng, 900.0) + 500.0, DVec3::splat(500.0))));
    let boxes = demo::cloud(60_001).size([1.5, 2.0, 1.0]).attribute("n", (0..60_001).collect::<Vec<i32>>());
    let mut layers = scene_of(boxes);
    layers[0].look = Look::default().filter("n", 9000.0..);
    bytes_with_the_same_pixels(&layers, &cameras);

    // Only boxes that were sifted reach the splat with no pixel to cover.
    let [exact, sifted] = [plain, compact].map(|tune| {
        let mut renderer = Checked::new();
        tune(&mut renderer.settings_mut().tuning);
        renderer.settings_mut().statistics = true;
        renderer.show(&layers);
        renderer.surface(&demo::cube_camera(), SIZE);
        renderer.box_counts().unwrap().tiny
    });
    assert!(exact < sifted && sifted < 51_000 / 4, "{exact} {sifted}");
}

#[test]
fn sifting_in_stages_drops_more_boxes_and_none_that_shows() {
    let layers = scene_of(demo::cloud(60_001).size([4.0, 5.0, 3.0]));
    let from_afar = |eye| Camera::look_at(eye, [500.0; 3]);
    // Too many boxes pass for a look at their exact centres in the first view, and in the last there is no perspective.
    let cameras = [
        from_afar([3000.0, 3500.0, 2000.0]),
        from_afar([-6000.0, 4000.0, -3000.0]),
        from_afar([900.0, -7000.0, 800.0]),
        from_afar([900.0, 800.0, 700.0]).with_lens(Lens::Orthographic { height: 6000.0 }),
    ];
    let mut renderer = Checked::new();
    compact(&mut renderer.settings_mut().tuning);
    renderer.settings_mut().statistics = true;
    renderer.settings_mut().cull = CullMode::Frustum;
    renderer.show(&layers);
    for (number, camera) in cameras.iter().enumerate() {
        let [(whole, listed), (staged, left)] = [0, 1].map(|in_stages| {
            renderer.settings_mut().tuning.sifts_in_stages = in_stages;
            (renderer.surface(camera, SIZE), renderer.box_counts().unwrap().tiny)
        });
        assert!(staged == whole, "view {number}");
        assert!(covered(&whole) > 50, "view {number}: {}", covered(&whole));
        assert!(number == 0 || 4 * left < 3 * listed, "view {number}: {left} of {listed}");
    }
}

#[test]
fn a_sifted_page_is_culled_while_the_last_is_splatted() {
    let layers = scene_of(demo::cloud(30_000).size([2.0; 3]));
    let [(whole, _), (paged, passes)] = [u32::MAX, 8000].map(|page_boxes| {
        let mut renderer = Checked::new();
        compact(&mut renderer.settings_mut().tuning);
        renderer.settings_mut().tuning.page_boxes = page_boxes;
        renderer.show(&layers);
        let surfaces = [0; 3].map(|_| renderer.surface(&demo::cube_camera(), SIZE));
        (surfaces, renderer.take_timings().pop().unwrap().passes)
    });
    assert!(covered(&whole[0]) > 50 && whole == paged);
    assert!(passes.iter().any(|pass| pass.name == "splat ids and cull boxes"));
}

#[test]
fn boxes_before_the_near_plane_cost_nothing() {
    let mut renderer = Checked::new();
    compact(&mut renderer.settings_mut().tuning);
    renderer.settings_mut().statistics = true;
    renderer.show(&scene_of(demo::cloud(5000).size([1.0; 3])));
    assert_eq!(covered(&renderer.surface(&Camera { near: Some(4000.0), ..demo::cube_camera() }, SIZE)), 0);
    assert_eq!(renderer.box_counts().unwrap().clusters, 0);
}

#[test]
fn a_scene_four_times_the_limit_gives_the_same_ids_and_keeps_to_it() {
    const LIMIT: u64 = 1_400_000;
    let boxes = demo::cloud(240_000).attribute("n", (0..240_000).collect::<Vec<i32>>());
    let pictures = |memory_limit: Option<u64>| -> (Vec<SurfaceData>, u64) {
        let gpu = Gpu::new(&GpuOptions { memory_limit, ..GpuOptions::default() }).unwrap();
        let mut renderer = Renderer::new(&gpu).unwrap();
        let id = renderer.add_boxes(&boxes).unwrap();
        let mut most_bytes = gpu.memory_used();
        let mut picture = |renderer: &mut Renderer| {
            renderer.render(&gigacube::Frame::new(demo::cube_camera(), [96, 64])).unwrap();
            most_bytes = most_bytes.max(gpu.memory_used());
            renderer.read_surface().unwrap()
        };
        let whole = picture(&mut renderer);
        renderer.set_look(id, Look::default().filter("n", ..100_000.0)).unwrap();
        renderer.update_centers(id, 5, vec![Vec3::new(1330.0, 1672.0, 1085.0)]).unwrap();
        (vec![whole, picture(&mut renderer)], most_bytes)
    };
    let (expected, unlimited_bytes) = pictures(None);
    let (found, bytes) = pictures(Some(LIMIT));
    assert!(unlimited_bytes > 4 * LIMIT && bytes <= LIMIT, "{unlimited_bytes} {bytes}");
    assert!(covered(&expected[0]) > 500 && expected[0] != expected[1]);
    assert!(found == expected);
}

#[test]
fn amounts_of_memory_are_read_as_people_type_them() {
    let read = |text| gigacube::gpu::parse_bytes(text).ok();
    assert_eq!(
        ["6GB", "200 mb", "1.5GiB", "64k", "1000"].map(read),
        [6e9, 2e8, 1610612736.0, 64e3, 1e3].map(|it| Some(it as u64))
    );
    assert_eq!(["", "GB", "-1GB", "0", "6 bananas", "nan", "1,5GB"].map(read), [None; 7]);
}

#[test]
fn many_small_layers_and_splatted_large_boxes_match_the_reference() {
    let layers: Vec<_> = (0..12).flat_map(|seed| scene_of(random::turned_boxes(seed, 40))).collect();
    let mut renderer = Checked::new();
    renderer.settings_mut().tuning.splat_pixels = 40;
    renderer.show(&layers);
    for eye in [[14.0, 9.0, 7.0], [3.0, 1.0, 2.0]] {
        renderer.assert_colors(&layers, &Camera::look_at(eye, [0.0; 3]), [97, 61], 0);
    }
}

#[test]
fn drawing_once_gives_the_pixels_of_three_passes_also_where_faces_tie() {
    let tiles = (0..900).map(|index| [f64::from(index % 30) * 0.6 - 9.0, f64::from(index / 30) * 0.7 - 10.0, 0.0]);
    let floor = scene_of(Boxes::new(tiles.collect::<Vec<_>>()).size([0.7, 0.7, 0.1]));
    let layers = [floor.clone(), scene_of(random::turned_boxes(1, 200)), floor].concat();
    let mut renderer = Checked::new();
    renderer.settings_mut().tuning.splat_pixels = 0;
    renderer.show(&layers);
    for eye in [[14.0, 9.0, 17.0], [-12.0, 15.0, 9.0]] {
        let [thrice, once] = [u32::MAX, 0].map(|boxes| {
            renderer.settings_mut().tuning.once_drawn_boxes = boxes;
            renderer.surface(&Camera::look_at(eye, [0.0; 3]), SIZE)
        });
        assert!(covered(&once) > 2000, "{}", covered(&once));
        assert!(once == thrice);
    }
}
