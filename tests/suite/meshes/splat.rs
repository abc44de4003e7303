//! Instances that are drawn in compute, against the reference and the rasterizer.

use gigacube::glam::{DAffine3, DVec3};
use gigacube::render::CullMode;
use gigacube::scene::{Content, Group, Instance, Lens, Plane, Texture, demo};
use gigacube::{Camera, Color, Frame, Layer, Look, Meshes};

use super::looks::{camera, hills};
use super::{SIZE, at, cubes, layer, outside, scattered, sheet};
use crate::support::gpu::{Checked, covered};

fn splatting(minimal: bool, triangle_pixels: u32) -> Checked {
    let mut gpu = Checked::on_device(minimal);
    let settings = gpu.settings_mut();
    settings.statistics = true;
    settings.samples = 1;
    settings.tuning.splatted_triangles = 0;
    settings.tuning.triangle_pixels = triangle_pixels;
    gpu
}

fn vertices_shaded(gpu: &mut Checked) -> u64 {
    gpu.take_timings().last().unwrap().vertex_invocations.expect("the driver counts vertices")
}

#[test]
fn small_instances_share_a_picture_with_large_ones_and_culling_changes_nothing() {
    let layers = layer(Meshes::from(vec![cubes(scattered(900, 1)), Group::new(sheet(), scattered(131, 2))]));
    let inside = Camera::look_at([0.3, 0.2, 0.1], [5.0, 1.0, -2.0]);
    let mut gpu = splatting(true, 16);
    gpu.settings_mut().tuning.page_instances = 500;
    gpu.show(&layers);
    for camera in [outside(), inside, inside.with_lens(Lens::Orthographic { height: 9.0 })] {
        gpu.settings_mut().cull = CullMode::Occlusion;
        let first = gpu.assert_draws(&layers, &camera, SIZE);
        assert!(covered(&first) > 1000);
        // The second frame draws all early, and the third only what that one did not find hidden.
        assert!((0..2).all(|_| gpu.surface(&camera, SIZE) == first));
        gpu.settings_mut().cull = CullMode::None;
        assert!(gpu.surface(&camera, SIZE) == first);
    }
}

#[test]
fn ties_go_to_the_lowest_id_whichever_was_seen_last() {
    let instances = [vec![at([0.0, 9.0, 0.0]); 130], vec![at([0.0; 3]); 200]].concat();
    let mut gpu = splatting(false, 128);
    gpu.settings_mut().tuning.page_instances = 256;
    let [meshes] = layer(cubes(instances));
    let id = gpu.show(&[meshes.clone(), meshes])[0];
    let assert_shows = |gpu: &mut Checked, item| {
        for _ in 0..3 {
            let surface = gpu.surface(&Camera::look_at([0.0, -3.0, 0.0], [0.0; 3]), [24, 16]);
            assert!(covered(&surface) > 10 && surface.ids.iter().flatten().all(|id| id.layer == 0 && id.item == item));
            assert_eq!(vertices_shaded(gpu), 0);
        }
    };
    assert_shows(&mut gpu, 130);
    gpu.update_instance(id, 7, at([0.0; 3])).unwrap();
    assert_shows(&mut gpu, 7);
}

#[test]
fn splat_paints_every_look_as_the_rasterizer_does() {
    let of_hills = |look| (Layer { look, ..Layer::new("hills", Content::Meshes(hills())) }, camera());
    let texels = (0..64_u8).map(|at| Color::from([at * 4, at % 8 * 32, at % 2 * 255])).collect();
    let mirrored = Instance::new(DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0)), Color::WHITE);
    let [textured] = layer(Group::new(sheet().textured(Texture::new([8, 8], texels)), vec![mirrored]));
    let [crowd] = layer(demo::crowd(4));
    let cases = [
        of_hills(Look::color_by("side").filter("height", ..0.5).cut(Plane::new([0.9, 0.0, 0.0], [1.0, 0.4, 0.0]))),
        of_hills(Look::color_by("height").opacity(0.5).wireframe()),
        (textured, Camera::look_at([1.1, -3.5, 0.7], [0.0; 3])),
        (crowd, demo::crowd_camera(4)),
    ];
    let mut gpu = splatting(false, 0);
    for (number, (layer, camera)) in cases.into_iter().enumerate() {
        gpu.show(&[layer]);
        let [rasterized, splatted] = [0, 128].map(|pixels| {
            gpu.settings_mut().tuning.triangle_pixels = pixels;
            gpu.render(&Frame::new(camera, [64, 48]).at(0.4)).unwrap();
            let picture = gpu.read_picture().unwrap().pixels;
            assert_eq!(vertices_shaded(&mut gpu) == 0, pixels > 0, "case {number}");
            picture
        });
        let drawn = rasterized.iter().filter(|&&color| color != gpu.settings().background).count();
        let is_off = |(a, b): &(&Color, &Color)| (0..3).any(|channel| a.0[channel].abs_diff(b.0[channel]) > 12);
        let off = rasterized.iter().zip(&splatted).filter(is_off).count();
        assert!(drawn > 100 && off * 25 < drawn, "case {number}: {off} of {drawn}");
    }
}
