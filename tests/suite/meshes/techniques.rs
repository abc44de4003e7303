//! The comparison techniques, at the counts where each starts another call, array or row.

use gigacube::glam::DAffine3;
use gigacube::lab::{Kind, LoadedScene, Scene, Technique};
use gigacube::render::Shading;
use gigacube::scene::{Group, Instance};
use gigacube::{Camera, Frame, Renderer};

use super::{at, layer, sheet};
use crate::support::gpu::Checked;

#[test]
fn every_technique_draws_each_instance_once_at_counts_around_its_boundaries() {
    // Repeated indices hold 2^20, which is 1,025 copies of this mesh. A row of the instances' texture holds 1,024.
    let mut mesh = sheet();
    mesh.indices.resize(1023, 0);
    mesh.parts[0].indices.end = 1023;
    let gpu = Checked::new();
    let techniques: Vec<_> = Technique::all().filter(|technique| technique.kind() == Some(Kind::Meshes)).collect();
    assert_eq!(techniques.len(), 7);
    for count in [1, 256, 257, 1025, 1026] {
        // One instance covers each pixel, in the order of the ids.
        let pixel = |id: u32| Instance {
            transform: at([f64::from(id % 64) - 31.5, 0.0, 8.0 - f64::from(id / 64)]).transform
                * DAffine3::from_scale([0.4; 3].into()),
            ..at([0.0; 3])
        };
        let layers = layer(Group::new(mesh.clone(), (0..count).map(pixel).collect()));
        let mut loaded = LoadedScene::new(Renderer::new(gpu.gpu()).unwrap(), Scene::new(layers.into())).unwrap();
        loaded.renderer.settings_mut().shading = Shading::Flat;
        let camera =
            Camera::look_at([0.0, -5.0, 0.0], [0.0; 3]).with_lens(gigacube::scene::Lens::Orthographic { height: 17.0 });
        let mut calls = Vec::new();
        for &technique in techniques.iter().chain([&Technique::default()]) {
            loaded.select(technique).unwrap();
            loaded.render(&Frame::new(camera, [64, 17])).unwrap();
            let ids = loaded.read_ids().unwrap();
            assert!(
                ids.iter().map(|id| id.map(|id| id.item)).eq((0..64 * 17).map(|id| (id < count.into()).then_some(id))),
                "{technique}, {count}"
            );
            calls.push(loaded.renderer.take_timings().last().unwrap().draw_calls as u32);
        }
        let repeated = count.div_ceil(1025);
        assert_eq!(calls, [count, 1, count.div_ceil(256), repeated, repeated, 1, repeated, 1]);
    }
}
