//! Translucent boxes and meshes, ghosts and wireframes, against the exact blend.

use gigacube::glam::{DAffine3, DVec3};
use gigacube::reference::{Reference, Tolerance};
use gigacube::render::{CullMode, Shading};
use gigacube::scene::{CellBox, Content, Instance, ItemId, Lens, OpacityMap, demo};
use gigacube::{Boxes, Camera, Color, Frame, Layer, Look, Mesh, Meshes};

use crate::meshes::looks;
use crate::support::gpu::{Checked, assert_right, covered};

const SIZE: [u32; 2] = [48, 36];
const BLACK: Color = Color::rgb(0, 0, 0);

fn layer(content: Content, look: Look) -> Layer {
    Layer { look, ..Layer::new("layer", content) }
}

fn boxes(boxes: Boxes, look: Look) -> Layer {
    layer(Content::Boxes(boxes), look)
}

fn flat(samples: u32) -> Checked {
    let mut gpu = Checked::new();
    gpu.settings_mut().shading = Shading::Flat;
    gpu.settings_mut().samples = samples;
    gpu
}

/// How far the bytes of a picture of `layers`, which are shown, are from the exact blend on average.
fn mean_error(gpu: &mut Checked, layers: &[Layer], camera: &Camera) -> f64 {
    let drawn = gpu.render_image(camera, SIZE).unwrap().pixels;
    let exact = Reference::new(layers).unwrap().colors(&camera.frustum(SIZE).unwrap(), gpu.settings().background);
    let errors = drawn.iter().zip(&exact).flat_map(|(a, b)| (0..3).map(|c| f64::from(a.0[c].abs_diff(b.0[c]))));
    errors.sum::<f64>() / (3 * exact.len()) as f64
}

/// Shows `layers`, and asserts that their picture is within `most` of the exact blend, and that their ids are right.
#[track_caller]
fn assert_blends(gpu: &mut Checked, layers: &[Layer], camera: &Camera, most: f64) {
    gpu.show(layers);
    let error = mean_error(gpu, layers, camera);
    assert!(error <= most, "{error} of 255 from the exact blend");
    let surface = gpu.surface(camera, SIZE);
    assert!(covered(&surface) > 100);
    assert_right(layers, camera, &surface, Tolerance::Rasterizer { subpixel_bits: 8 });
}

/// Unit cubes in a row along the view of [`along_row`], the first nearest.
fn row(count: u32) -> Boxes {
    Boxes::new((0..count).map(|place| [0.0, f64::from(place), 0.0]).collect::<Vec<_>>()).color(Color::WHITE)
}

fn along_row() -> Camera {
    Camera::look_at([0.0, -5.0, 0.0], [0.0; 3]).with_lens(Lens::Orthographic { height: 0.5 })
}

#[test]
fn one_item_is_there_in_just_its_share_of_any_number_of_samples() {
    let mut gpu = flat(96);
    gpu.settings_mut().background = Color::TRANSPARENT;
    gpu.show(&[boxes(row(1).color([200, 40, 10]), Look::default().opacity(0.25))]);
    assert_eq!(gpu.render_image(&along_row(), [9, 5]).unwrap().pixels, [Color([200, 40, 10, 64]); 45]);
}

#[test]
fn absorption_does_not_depend_on_how_a_body_is_divided() {
    let whole = Boxes::new(vec![[0.0, 3.5, 0.0]]).size([1.0, 8.0, 1.0]).color(Color::WHITE);
    let mut gpu = flat(64);
    gpu.settings_mut().background = BLACK;
    for body in [whole, row(8)] {
        let stretched = DAffine3::from_scale(DVec3::new(1.0, 2.0, 1.0));
        gpu.show(&[Layer { transform: stretched, ..boxes(body, Look::default().absorption(0.05)) }]);
        let pixels = gpu.render_image(&along_row(), [16; 2]).unwrap().pixels;
        let light = pixels.iter().map(|pixel| pixel.to_linear().x).sum::<f64>() / 256.0;
        assert!((light - (1.0 - (-0.8_f64).exp())).abs() < 0.01, "{light}");
    }
}

#[test]
fn pixel_stands_for_the_item_that_reaches_a_half_or_else_adds_most() {
    let weighted = |weights: &str| Look::color_by("place").opacity_map(weights.parse().unwrap());
    let places = |count: u32| row(count).attribute("place", (0..count).collect::<Vec<_>>());
    let cases = [
        (boxes(row(9), Look::default().opacity(0.5)), Some(0)),
        (boxes(row(9), Look::default().opacity(0.1)), Some(6)),
        (boxes(row(6), Look::default().opacity(0.1)), Some(0)),
        // More than one frame's rounds.
        (boxes(row(40), Look::default().opacity(0.02)), Some(34)),
        (boxes(places(4), weighted("0:0.05,2:0.2,3:0")), Some(2)),
        (boxes(places(4), Look::default().filter("place", 3..).ghost(0.1)), Some(3)),
        (boxes(Boxes::new(vec![[0.0; 3]; 300]), Look::default().opacity(0.3)), Some(1)),
        (boxes(row(3), Look::default().opacity(0.0)), None),
    ];
    let mut gpu = flat(1);
    for (layer, item) in cases {
        let place = layer.content.bounds().size().y > 1.0;
        let id = gpu.show(&[layer])[0];
        let surface = gpu.surface(&along_row(), [3, 2]);
        assert_eq!(surface.ids, [item.map(|item| ItemId { layer: 0, item }); 6]);
        let depth = item.map(|item| 4.5 + if place { item as f32 } else { 0.0 });
        assert!(depth.is_none_or(|depth| (surface.depths[4] - depth).abs() < 1e-4), "{:?}", surface.depths);

        gpu.request_pick([2, 1]);
        let mut frames = (0..4).filter_map(|_| {
            gpu.render(&Frame::new(along_row(), [3, 2])).unwrap();
            gpu.wait().unwrap();
            gpu.take_pick()
        });
        let pick = frames.next().unwrap();
        assert_eq!(
            (pick.pixel, pick.hit.map(|hit| hit.0)),
            ([2, 1], item.map(|item| ItemId { layer: id.index(), item }))
        );
    }
}

#[test]
fn ray_past_an_edge_of_far_blocks_counts_only_one_of_those_beside_it() {
    let layers = [boxes(demo::blocks(13_824), Look::default().opacity(0.05))];
    let camera = Camera::look_at([38e3, 43e3, 26e3], [500.0; 3]).with_lens(Lens::Perspective { fov: 0.9 });
    let mut gpu = flat(1);
    gpu.show(&layers);
    assert!(covered(&gpu.assert_draws(&layers, &camera, [56, 56])) > 3000);
}

#[test]
fn ray_in_a_face_between_blocks_counts_only_one_of_them_under_a_long_lens() {
    let centers = CellBox::new([-5, -5, -4], [5, 5, 0]).cells().map(|cell| cell.as_dvec3() + 0.5);
    let mut gpu = flat(1);
    gpu.show(&[boxes(Boxes::new(centers.collect::<Vec<_>>()), Look::default().opacity(0.3))]);
    // The middle row and column lie in faces. Two blocks hide a half, and so a pixel shows the second from the top.
    let camera = Camera::look_at([0.0, 0.0, 1000.0], [0.0; 3]).with_lens(Lens::Perspective { fov: 0.1 });
    let depths = gpu.surface(&camera, [9, 9]).depths;
    assert!(depths.iter().all(|depth| (depth - 1001.0).abs() < 0.01), "{depths:?}");
}

#[test]
fn layer_on_top_is_peeled_first_however_far_behind_it_is() {
    let far = DAffine3::from_translation(DVec3::Y * 20.0);
    let mut gpu = flat(1);
    for (alpha, id) in [(0.4, ItemId { layer: 1, item: 1 }), (0.2, ItemId { layer: 0, item: 0 })] {
        let look = Look { on_top: true, solid: Some(BLACK.with_alpha(alpha)), ..Look::default() };
        let layers = [boxes(row(3), Look::default().opacity(0.3)), Layer { transform: far, ..boxes(row(2), look) }];
        gpu.show(&layers);
        assert_eq!(gpu.surface(&along_row(), [2, 2]).ids, [Some(id); 4]);
    }
}

#[test]
fn map_tells_apart_values_that_no_float_could() {
    let start = 1_700_000_000_000_i64;
    let times = row(1).attribute("time", vec![start + 250]);
    let look =
        Look::color_by("time").opacity_map(OpacityMap::curve([(start as f64, 0.0), (start as f64 + 1000.0, 1.0)]));
    let mut gpu = flat(64);
    gpu.settings_mut().background = Color::TRANSPARENT;
    gpu.show(&[boxes(times, look)]);
    assert_eq!(gpu.render_image(&along_row(), [1, 1]).unwrap().pixels[0].0[3], 64);
}

#[test]
fn own_alpha_counts_also_after_an_edit_but_not_under_a_color_map() {
    let mut gpu = flat(16);
    gpu.settings_mut().background = Color::TRANSPARENT;
    let id = gpu.show(&[boxes(row(1).attribute("v", vec![1.5]), Look::default())])[0];
    let alpha = |gpu: &mut Checked| gpu.render_image(&along_row(), [1, 1]).unwrap().pixels[0].0[3];
    assert_eq!(alpha(&mut gpu), 255);
    for own in [128, 64, 0] {
        gpu.update_colors(id, 0, [Color([9, 9, 9, own])]).unwrap();
        assert!(alpha(&mut gpu).abs_diff(own) <= 1);
    }
    gpu.set_look(id, Look::color_by("v")).unwrap();
    assert_eq!(alpha(&mut gpu), 255);
}

#[test]
fn wireframes_show_all_edges_and_nothing_else() {
    let cube = Meshes::new(Mesh::bevelled_cube(0.0), vec![Instance::new(DAffine3::IDENTITY, Color::WHITE)]);
    let corner = Camera::look_at([1.3, -2.1, 0.9], [0.0; 3]);
    let mut gpu = flat(1);
    for content in [Content::Boxes(row(1)), Content::Meshes(cube)] {
        for camera in [corner, corner.with_lens(Lens::Orthographic { height: 1.7 })] {
            let layers = [layer(content.clone(), Look::default().wireframe())];
            gpu.show(&layers);
            let wires = covered(&gpu.assert_draws(&layers, &camera, [90, 90]));
            let solid = [layer(content.clone(), Look::default())];
            let solid = Reference::new(&solid).unwrap().picture(&camera.frustum([90, 90]).unwrap());
            assert!((250..solid.iter().flatten().count() / 2).contains(&wires), "{wires}");
        }
    }
}

#[test]
fn first_sample_is_smooth_and_leaves_what_is_behind_sharp() {
    let halves =
        Boxes::new(vec![[-5.0, 9.0, 0.0], [5.0, 9.0, 0.0]]).size([10.0; 3]).colors([BLACK, Color::rgb(0, 0, 255)]);
    let layers = [boxes(row(2).color([255, 0, 0]), Look::default().opacity(0.15)), boxes(halves, Look::default())];
    let mut gpu = Checked::new();
    gpu.settings_mut().samples = 1;
    gpu.show(&layers);
    let pixels = gpu.render_image(&along_row(), [32; 2]).unwrap().pixels;
    let reds = pixels.iter().map(|pixel| f64::from(pixel.0[0]));
    let mean = reds.clone().sum::<f64>() / 1024.0;
    let spread = reds.map(|red| (red - mean).abs()).sum::<f64>() / 1024.0;
    assert!(mean > 60.0 && spread < 15.0, "{mean} ± {spread}");
    let blue_in = |column: usize| pixels.iter().skip(column).step_by(32).map(|it| it.to_linear().z).sum::<f64>();
    assert!(blue_in(15) < 0.25 * blue_in(16), "{} beside {}", blue_in(15), blue_in(16));
}

#[test]
fn highlight_covers_all_of_a_faint_item() {
    let mut gpu = flat(16);
    let id = gpu.show(&[boxes(row(1), Look::default().opacity(0.1))])[0];
    gpu.settings_mut().highlight = Some(ItemId { layer: id.index(), item: 0 });
    let pixels = gpu.render_image(&along_row(), [16; 2]).unwrap().pixels;
    // Tinted, and neither left grey nor taken for an outline.
    assert!(pixels.iter().all(|&Color([red, green, ..])| red > 120 && green < red / 5 * 3), "{pixels:?}");
}

#[cfg(feature = "cli")]
#[test]
fn program_writes_an_alpha_and_refuses_what_makes_no_sense() {
    let table = "x,y,z,dx,dy,dz,rock\n0,0,0,1,1,1,\"sand, wet\"\n2,0,0,1,1,1,ore\n";
    let folder = crate::support::program::Folder::new().with("a.csv", table);
    let render = "render a.csv --color-by rock --eye 1,-9,0 --target 1,0,0 --ortho 1 --size 3x1 --flat -o a.png";
    folder.run(&format!("{render} --opacity-map 'sand, wet:0.25' --background transparent --theme light"));
    let picture = image::open(folder.path("a.png")).unwrap().into_rgba8();
    assert_eq!(picture.pixels().map(|pixel| pixel.0[3]).collect::<Vec<_>>(), [64, 0, 255]);
    assert_eq!(picture.get_pixel(1, 0).0, [255, 255, 255, 0]);
    // The camera fits the ghost too, and that has the middle of the picture between it and the ore.
    folder.run("render a.csv --filter rock=ore --ghost 0.5 --view front --size 30x10 --flat --ids i.npy -o b.png");
    assert_eq!([7, 15, 22].map(|x| folder.array::<i64>("i.npy").1[150 + x]), [0, -1, 1]);
    for (options, status, words) in [
        ("--opacity 1.5", 2, "from 0 to 1"),
        ("--absorption nan", 2, "finite"),
        ("--opacity 0.5 --absorption 1", 2, "cannot be used with"),
        ("--opacity-map ore", 2, "waste:0.1"),
        ("--opacity-map air:0", 1, "air"),
    ] {
        folder.fails(&format!("{render} {options}"), status, words);
    }
}

mod slow {
    use super::*;

    #[test]
    #[ignore = "slow"]
    fn many_samples_come_ever_closer_to_the_exact_blend() {
        // Every pixel has a dozen boxes of all colours behind each other, which is as noisy as pictures get.
        let layers = [boxes(demo::cloud(400).size([300.0; 3]), Look::default().opacity(0.25))];
        let camera = Camera::look_at([1300.0, 1500.0, 1100.0], [500.0; 3]);
        let mut gpu = flat(16);
        gpu.show(&layers);
        let rough = mean_error(&mut gpu, &layers, &camera);
        gpu.settings_mut().samples = 256;
        let fine = mean_error(&mut gpu, &layers, &camera);
        assert!(fine < 2.0 && fine < rough / 3.0, "{rough}, then {fine}");
    }

    #[test]
    #[ignore = "slow"]
    fn maps_and_ghosts_follow_every_change_of_look_and_ghosts_are_not_counted() {
        let rocks = Look::color_by("rock").opacity_map("waste:0,marginal:0.2".parse().unwrap());
        let jump =
            Look::color_by("grade").opacity(0.8).opacity_map(OpacityMap::curve([(1.0, 0.0), (2.0, 0.2), (2.0, 2.0)]));
        let ghosts = Look::color_by("grade").only("rock", ["ore"]).ghost(0.05);
        let camera = Camera::look_at([2300.0, 2700.0, 1900.0], [500.0; 3]);
        let mut layers = [boxes(demo::blocks(8000), ghosts.clone().ghost(0.0))];
        let mut gpu = flat(32);
        let id = gpu.show(&layers)[0];
        gpu.surface(&camera, SIZE);
        let ore = gpu.passing_count(id).unwrap();
        for look in [rocks, jump, ghosts.clone().ghost(0.1), ghosts] {
            gpu.set_look(id, look.clone()).unwrap();
            layers[0].look = look;
            let error = mean_error(&mut gpu, &layers, &camera);
            assert!(error < 2.0, "{error} with {:?}", layers[0].look);
        }
        assert_eq!(gpu.passing_count(id).unwrap(), ore);

        let culled = gpu.read_picture().unwrap();
        gpu.settings_mut().cull = CullMode::None;
        assert_eq!(gpu.render_image(&camera, SIZE).unwrap(), culled);
        gpu.set_look(id, Look::default()).unwrap();
        gpu.assert_draws(&[boxes(demo::blocks(8000), Look::default())], &camera, SIZE);
    }

    #[test]
    #[ignore = "slow"]
    fn meshes_blend_by_layer_by_vertex_and_as_ghosts() {
        let by_height = Look::color_by("height").opacity_map(OpacityMap::curve([(-1.0, 0.0), (1.0, 0.9)]));
        let ghosts = Look::color_by("age").filter("age", 2.0..).only("side", ["east"]).ghost(0.2);
        let under = DAffine3::from_translation(DVec3::new(0.3, 0.2, -1.0));
        let floor = Layer { transform: under, ..layer(Content::Meshes(looks::hills()), Look::default().opacity(0.45)) };
        let mut gpu = flat(32);
        for look in [by_height, ghosts] {
            let layers = [layer(Content::Meshes(looks::hills()), look), floor.clone()];
            assert_blends(&mut gpu, &layers, &looks::camera(), 1.5);
        }
    }
}
