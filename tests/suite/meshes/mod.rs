//! Layers of meshes, against the reference.

mod batch;
pub mod looks;
mod splat;
#[cfg(feature = "lab")]
mod techniques;
mod updates;

use std::sync::Arc;

use gigacube::glam::{DAffine3, DQuat, DVec3, Vec2, Vec3};
use gigacube::reference::{Reference, Tolerance};
use gigacube::render::{CullMode, Shading, SurfaceData};
use gigacube::scene::{Content, Group, Instance, Lens, Texture, Vertex, Wrap, demo};
use gigacube::{Bounds, Boxes, Camera, Color, Frame, Layer, Look, Mesh, Meshes};

use crate::support::gpu::{Checked, covered};

const SIZE: [u32; 2] = [96, 64];

fn layer(meshes: impl Into<Meshes>) -> [Layer; 1] {
    [Layer::new("meshes", Content::Meshes(meshes.into()))]
}

fn cubes(instances: Vec<Instance>) -> Group {
    Group::new(Mesh::bevelled_cube(0.1), instances)
}

fn at(place: impl Into<DVec3>) -> Instance {
    Instance::new(DAffine3::from_translation(place.into()), Color::WHITE)
}

/// Turned, unevenly scaled and mirrored instances within 10 of the origin.
fn scattered(count: usize, seed: u64) -> Vec<Instance> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut vector = move || DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0;
    let instance = |_| {
        let scale = vector().map(|value| value + 0.3f64.copysign(value));
        let transform =
            DAffine3::from_scale_rotation_translation(scale, DQuat::from_scaled_axis(vector() * 3.0), vector() * 10.0);
        Instance::new(transform, vector().to_array().map(|value| (value * 127.0 + 128.0) as u8))
    };
    (0..count).map(instance).collect()
}

fn outside() -> Camera {
    Camera::look_at([19.0, -15.0, 11.0], [0.0; 3])
}

/// A square in the XZ plane whose texture coordinates run from −1 to 2.
fn sheet() -> Mesh {
    let vertex = |[x, z]: [f32; 2]| Vertex {
        uv: Vec2::new(x, -z) * 1.5 + 0.5,
        ..Vertex::new(Vec3::new(x, 0.0, z), Vec3::NEG_Y)
    };
    Mesh::new([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(vertex).into(), vec![0, 1, 2, 0, 2, 3])
}

/// How far the picture's colours are from the reference's, in each pixel where both show the same item.
fn color_errors(gpu: &mut Checked, layers: &[Layer], camera: &Camera) -> Vec<u8> {
    gpu.settings_mut().shading = Shading::Flat;
    gpu.show(layers);
    let ids = gpu.assert_draws(layers, camera, SIZE).ids;
    let picture = gpu.read_picture().unwrap();
    let hits = Reference::new(layers).unwrap().picture(&camera.frustum(SIZE).unwrap());
    let error = |pixel: usize| {
        let hit = hits[pixel].filter(|hit| Some(hit.id) == ids[pixel])?;
        (0..3).map(|channel| hit.color.0[channel].abs_diff(picture.pixels[pixel].0[channel])).max()
    };
    (0..ids.len()).filter_map(error).collect()
}

#[test]
fn instances_match_the_reference_from_every_side_and_culling_changes_nothing() {
    let mut layers =
        layer(Meshes::from(vec![cubes(scattered(700, 1)), cubes(Vec::new()), Group::new(sheet(), scattered(131, 2))]));
    let cameras = [
        outside(),
        outside().with_lens(Lens::Orthographic { height: 24.0 }),
        Camera::look_at([0.3, 0.2, 0.1], [5.0, 1.0, -2.0]),
        Camera::look_at([0.3, 0.2, 0.1], [5.0, 1.0, -2.0]).with_lens(Lens::Orthographic { height: 6.0 }),
        Camera::look_at([190.0, -150.0, 110.0], [0.0; 3]),
    ];
    let sheared = DAffine3::from_cols_array(&[-1.0, 0.2, 0.0, 0.3, 0.7, 0.0, 0.0, 0.1, 1.4, 1.0, 2.0, -1.0]);
    for (minimal, transform) in [(false, DAffine3::IDENTITY), (true, sheared)] {
        let mut gpu = Checked::on_device(minimal);
        layers[0].transform = transform;
        gpu.show(&layers);
        for camera in &cameras {
            gpu.settings_mut().cull = CullMode::Occlusion;
            let culled = gpu.assert_draws(&layers, camera, SIZE);
            gpu.settings_mut().cull = CullMode::None;
            assert!(covered(&culled) > 10 && culled == gpu.surface(camera, SIZE));
        }
    }
}

#[test]
fn what_is_out_of_view_or_between_pixels_reaches_no_vertex_shader() {
    let mut gpu = Checked::new();
    gpu.show(&layer(cubes(scattered(1000, 3))));
    gpu.settings_mut().statistics = true;
    let mut vertices = |camera: Camera| {
        gpu.surface(&camera, SIZE);
        gpu.take_timings().last().unwrap().vertex_invocations
    };
    let all = vertices(Camera::look_at([0.0, -30.0, 0.0], [0.0; 3])).expect("the driver counts vertices");
    assert!(all >= 20_000, "{all}");
    assert_eq!(vertices(Camera::look_at([0.0, -30.0, 0.0], [0.0, -40.0, 0.0])), Some(0));
    assert!(vertices(Camera::look_at([0.0, -600.0, 0.0], [0.0; 3])).unwrap() < all / 10);
}

#[test]
fn ties_go_to_the_lowest_id_across_blocks_pages_and_render_passes() {
    let hidden = |count| vec![at([0.0, -90.0, 0.0]); count];
    let instances = [hidden(300), vec![at([0.0; 3]); 700]].concat();
    let mut gpu = Checked::new();
    for (page, vertices) in [(u32::MAX, u32::MAX), (129, 2400)] {
        let tuning = &mut gpu.settings_mut().tuning;
        tuning.page_instances = page;
        tuning.mesh_vertices_per_render_pass = vertices;
        gpu.show(&layer(Meshes::from(vec![cubes(instances.clone()), cubes(vec![at([0.0; 3])])])));
        let surface = gpu.surface(&Camera::look_at([2.0, -3.0, 1.0], [0.0; 3]), [24, 16]);
        assert!(covered(&surface) > 10 && surface.ids.iter().flatten().all(|id| id.item == 300));
    }
}

#[test]
fn pages_and_render_passes_of_any_size_give_the_same_picture() {
    let layers = layer(Meshes::from(vec![cubes(scattered(150, 4)), Group::new(sheet(), scattered(140, 5))]));
    let mut gpu = Checked::new();
    let mut draw = |page, vertices| {
        let tuning = &mut gpu.settings_mut().tuning;
        tuning.page_instances = page;
        tuning.mesh_vertices_per_render_pass = vertices;
        gpu.show(&layers);
        (gpu.assert_draws(&layers, &outside(), [48, 32]), gpu.take_timings().last().unwrap().draw_calls)
    };
    let whole = draw(u32::MAX, u32::MAX);
    assert_eq!(whole.1, 2);
    assert_eq!(draw(128, u32::MAX), (whole.0.clone(), 4));
    assert_eq!(draw(u32::MAX, 240), (whole.0.clone(), 15 + 3));
    // Too few for even one cube, which is then drawn in pieces.
    assert_eq!(draw(u32::MAX, 23), (whole.0, 150 * 7 + 28));
}

#[test]
fn more_instances_than_a_binding_holds_are_all_drawn() {
    let mut gpu = Checked::on_device(true);
    let count = (1 << 21) + 200;
    let speck = gpu.add_mesh(sheet()).unwrap();
    let mut batch = gpu.begin(speck);
    let shown = [0, 20_000, (1 << 21) - 1, 1 << 21, count - 1];
    for id in 0..count {
        let x = shown.iter().position(|&shown| shown == id).map_or(1000.0, |place| 3.0 * place as f32 - 6.0);
        batch.draw(gigacube::glam::Affine3A::from_translation(Vec3::X * x), Color::WHITE);
    }
    batch.end().unwrap();
    let mut ids: Vec<_> = gpu
        .surface(&Camera::look_at([0.0, -2.0, 0.0], [0.0; 3]), [64, 8])
        .ids
        .into_iter()
        .flatten()
        .map(|id| id.item)
        .collect();
    ids.sort_unstable();
    ids.dedup();
    assert_eq!(ids, shown);
}

#[test]
fn instances_and_vertices_far_from_the_origin_are_exact() {
    let far = DVec3::new(6_543_210.123, -4_321_987.456, 1234.5);
    let moved =
        |instance: &Instance| Instance { transform: DAffine3::from_translation(far) * instance.transform, ..*instance };
    let mut instances: Vec<_> = scattered(60, 6).iter().map(moved).collect();
    // It keeps the layer's own origin far from the others.
    instances.push(at(-far));
    let mut surveyed = Mesh::bevelled_cube(0.25);
    surveyed.vertices.iter_mut().for_each(|vertex| vertex.position = vertex.position * 4.0 + far.round().as_vec3());
    let layers = layer(Meshes::from(vec![cubes(instances), Group::new(surveyed, vec![at([0.0; 3])])]));
    let mut gpu = Checked::new();
    gpu.show(&layers);
    for step in 0..3 {
        let camera = Camera::look_at(far + DVec3::new(7.0, -9.0 + 0.07 * f64::from(step), 4.0), far);
        assert!(covered(&gpu.assert_draws(&layers, &camera, SIZE)) > 500);
    }
}

#[test]
fn clip_box_keeps_and_counts_the_instances_whose_centres_are_inside_or_on_it() {
    let row = (0..300).map(|index| at([0.1 * f64::from(index), 0.0, f64::from(index % 7)])).collect();
    let mut layers = layer(cubes(row));
    let mut gpu = Checked::new();
    layers[0].look = Look::default().clip(Bounds::new([0.1 * 33.0, -f64::INFINITY, 0.0], [0.1 * 207.0, 0.0, 6.0]));
    let id = gpu.show(&layers)[0];
    for (shift, inside) in [(0.0, 175), (-25.05, 16)] {
        layers[0].transform = DAffine3::from_translation(DVec3::X * shift);
        gpu.set_transform(id, layers[0].transform).unwrap();
        assert_eq!(gpu.passing_count(id), Ok(None));
        gpu.assert_draws(&layers, &Camera::look_at([4.0, -16.0, 3.0], [4.0, 0.0, 3.0]), SIZE);
        assert_eq!(gpu.passing_count(id), Ok(Some(inside)));
    }
}

#[test]
fn meshes_and_boxes_hide_each_other() {
    let [meshes] = layer(cubes(scattered(300, 7)));
    let centers = |seed| scattered(150, seed).iter().map(|instance| instance.transform.translation).collect::<Vec<_>>();
    let boxes = |seed, edge| Layer::new("boxes", Content::Boxes(Boxes::new(centers(seed)).size([edge; 3])));
    let layers = [boxes(8, 0.6), meshes, boxes(9, 1.5)];
    let mut gpu = Checked::new();
    gpu.show(&layers);
    for splat_pixels in [1024, 0] {
        gpu.settings_mut().tuning.splat_pixels = splat_pixels;
        let surface = gpu.assert_draws(&layers, &outside(), SIZE);
        assert!((0..3).all(|layer| surface.ids.iter().flatten().filter(|id| id.layer == layer).count() > 30));
    }
}

#[test]
fn colors_are_the_instance_times_the_vertices_times_the_texture() {
    let mut gpu = Checked::new();
    let plain = color_errors(&mut gpu, &layer(cubes(scattered(300, 10))), &outside());
    assert!(plain.len() > 500 && plain.iter().all(|&error| error == 0));

    let texels: Vec<Color> = [[255, 0, 0], [0, 255, 0], [40, 90, 255], [200, 200, 200]].map(Color::from).into();
    for (wrap, smooth) in [([Wrap::Repeat, Wrap::Mirror], true), ([Wrap::Clamp, Wrap::Repeat], false)] {
        let mut mesh = sheet().textured(Texture { size: [2, 2], texels: texels.clone(), wrap, smooth });
        let mut bare = sheet();
        bare.vertices.iter_mut().for_each(|vertex| vertex.position.x += 2.0);
        mesh.append(bare);
        mesh.vertices[0].color = Vec3::new(0.1, 0.5, 1.0);
        mesh.vertices[5].color = Vec3::new(0.0, 0.2, 0.6);
        let layers = layer(Group::new(mesh, vec![Instance { color: Color::rgb(255, 200, 230), ..at([0.0; 3]) }]));
        let errors = color_errors(&mut gpu, &layers, &Camera::look_at([1.1, -2.5, 0.1], [1.0, 0.0, 0.0]));
        assert!(errors.len() > 2000 && errors.iter().filter(|&&error| error > 3).count() < 40, "{errors:?}");
    }
}

#[test]
fn distant_texture_is_its_mean_in_linear_light() {
    let texels = (0..256 * 256).map(|at| Color::from([if (at + at / 256) % 2 == 0 { 255 } else { 0 }; 3])).collect();
    let mut gpu = Checked::new();
    gpu.settings_mut().shading = Shading::Flat;
    gpu.show(&layer(Group::new(sheet().textured(Texture::new([256, 256], texels)), vec![at([0.0; 3])])));
    let picture = gpu.render_image(&Camera::look_at([0.01, -1.0, 0.0], [0.0; 3]), [17, 17]).unwrap();
    assert!(picture.pixels.iter().all(|color| color.0[0].abs_diff(188) <= 2), "{:?}", picture.pixels);
}

#[test]
fn mirrored_and_unevenly_scaled_instances_are_lit_like_meshes_of_that_shape() {
    let mesh = Arc::new(Mesh::bevelled_cube(0.3).flat_shaded());
    let mut gpu = Checked::new();
    let turn = DAffine3::from_quat(DQuat::from_scaled_axis(DVec3::new(0.3, 0.5, -0.4)));
    for scale in [[3.0, 1.0, 0.4], [-3.0, 1.0, 0.4], [-1.0, -2.0, 0.5]] {
        let transform = turn * DAffine3::from_scale(scale.into());
        let mut baked = Mesh::clone(&mesh);
        for vertex in &mut baked.vertices {
            vertex.position = transform.transform_point3(vertex.position.as_dvec3()).as_vec3();
        }
        if transform.matrix3.determinant() < 0.0 {
            baked.indices.reverse();
        }
        let [mut by_layer, by_instance, expected] = [
            Group::new(mesh.clone(), vec![at([0.0; 3])]),
            Group::new(mesh.clone(), vec![Instance::new(transform, Color::WHITE)]),
            Group::new(baked.flat_shaded(), vec![at([0.0; 3])]),
        ]
        .map(layer);
        by_layer[0].transform = transform;
        let [by_layer, by_instance, expected] = [by_layer, by_instance, expected].map(|layers| {
            gpu.show(&layers);
            gpu.render_image(&Camera::look_at([1.5, -2.0, 1.5], [0.0; 3]), SIZE).unwrap().pixels
        });
        for found in [by_layer, by_instance] {
            assert!(found.iter().zip(&expected).filter(|(a, b)| a.0[0].abs_diff(b.0[0]) > 1).count() < 5, "{scale:?}");
        }
    }
}

#[test]
fn triangle_is_lit_on_the_side_that_is_seen_whichever_way_it_is_wound() {
    let mut gpu = Checked::new();
    let mut middle = |content: Content, eye: [f64; 3]| {
        gpu.show(&[Layer::new("one", content)]);
        gpu.render_image(&Camera::look_at(eye, [0.0; 3]), [9, 9]).unwrap().pixels[40]
    };
    let wall = Boxes::new(vec![[0.0; 3]]).size([2000.0, 0.0, 2000.0]).color(Color::WHITE);
    let sheet = Meshes::new(sheet(), vec![Instance::new(DAffine3::from_scale(DVec3::splat(1000.0)), Color::WHITE)]);
    for eye in [[0.2, -2.0, 0.3], [0.2, 2.0, 0.3]] {
        assert_eq!(middle(Content::Meshes(sheet.clone()), eye), middle(Content::Boxes(wall.clone()), eye));
    }
}

/// Draws `layers` at `time`, and holds the ids and the depths to skinning done on the CPU.
#[track_caller]
pub fn assert_posed(gpu: &mut Checked, layers: &[Layer], camera: &Camera, time: f64) -> SurfaceData {
    gpu.render(&Frame::new(*camera, SIZE).at(time)).unwrap();
    let surface = gpu.read_surface().unwrap();
    let frustum = camera.frustum(SIZE).unwrap();
    let reference = Reference::at_time(layers, time).unwrap();
    let subpixel_bits = gpu.gpu().adapter().limits.subpixel_bits;
    let verdict = reference.judge_picture(&frustum, &surface.ids, Tolerance::Rasterizer { subpixel_bits });
    assert!(verdict.passed(), "{verdict}");
    let hits = reference.picture(&frustum);
    let agree = hits
        .iter()
        .zip(&surface.depths)
        .filter(|&(hit, &depth)| hit.is_some_and(|hit| (hit.depth / f64::from(depth) - 1.0).abs() < 1e-3));
    assert!(covered(&surface) > 200 && agree.count() * 10 > covered(&surface) * 9);
    surface
}

#[test]
fn skinned_poses_match_skinning_on_the_cpu() {
    let layers = layer(demo::crowd(9));
    let mut gpu = Checked::new();
    gpu.show(&layers);
    let surfaces =
        [0.0, 0.37, -5.2, 1e9 + 0.6].map(|time| assert_posed(&mut gpu, &layers, &demo::crowd_camera(9), time));
    assert!(gpu.is_animated() && surfaces[1..].iter().all(|surface| surface.ids != surfaces[0].ids));
}

#[cfg(feature = "import")]
#[test]
#[ignore = "needs GIGACUBE_TEST_DATA"]
fn every_sample_is_drawn_and_so_are_ten_thousand_foxes() {
    use gigacube::import::{ReadOptions, read};
    for (name, copies) in [("Box", None), ("SimpleInstancing", None), ("Fox", None), ("Fox", Some(10_000))] {
        let path = crate::support::test_data().join(format!("meshes/{name}.glb"));
        let layers = read(path, &ReadOptions { copies, ..ReadOptions::default() }).unwrap().layers;
        let mut gpu = Checked::new();
        gpu.show(&layers);
        let camera = match copies {
            None => Camera::framing(gpu.bounds()),
            Some(_) => Camera::look_at([900.0, 900.0, 500.0], [400.0, 400.0, 0.0]),
        };
        assert_posed(&mut gpu, &layers, &camera, 2.9);
    }
}
