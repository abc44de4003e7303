//! Scenes of meshes that are hard to get right.

use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3};

use super::case::{Case, SIZE};
use crate::lab::{Motion, Scene};
use crate::render::{Error, Frame, LayerId, Renderer};
use crate::scene::demo::{self, Bouncing, random};
use crate::scene::{
    Bounds, Camera, Color, Column, Content, Group, Instance, Layer, Lens, Look, Mesh, Meshes, Per, Texture,
};

/// Map coordinates, at which `f32` counts in halves.
const FAR: DVec3 = DVec3::new(7_000_000.1, -7_000_000.3, 900.7);

pub(super) fn cases() -> Vec<Case> {
    let moving = |name, scene, camera, times: &[f64]| Case {
        frames: times.iter().map(|&time| Frame::new(camera, SIZE).at(time)).collect(),
        ..Case::new(name, scene, [])
    };
    // One more than the repeated indices hold, which is also many constant arrays and many rows of a texture.
    let cubes = Bouncing::new((1 << 20) / Bouncing::mesh().indices.len() as u32 + 1);
    // The last cubes are nearest, and large.
    let behind = Camera::look_at([-40.0, 80.0, 12.0], [-40.0, 55.0, 0.0]);
    let around = Camera::look_at(FAR + DVec3::new(13.0, -11.0, 8.0), FAR);
    vec![
        tumbled(around),
        filtered(around),
        many_layers(around),
        moving("batch of meshes", scene_of(cubes.meshes(0.0)).moved_by(cubes), behind, &[0.7]),
        moving("single updates", scene_of(Hopping::meshes(0.0)).moved_by(Hopping), around, &[1.0, 2.0]),
        moving("skinned crowd", scene_of(demo::crowd(7)), demo::crowd_camera(7), &[0.0, 0.83]),
    ]
}

fn scene_of(meshes: Meshes) -> Scene {
    Scene::new(vec![Layer::new("meshes", Content::Meshes(meshes))])
}

/// Turned, unevenly scaled and perhaps mirrored, near [`FAR`].
fn instance(seed: u32) -> Instance {
    let vector = |first: u32| Vec3::from_array([0, 1, 2].map(|axis| random(seed, first + axis))).as_dvec3() * 2.0 - 1.0;
    let scale = vector(0).map(|value| value + 0.5f64.copysign(value));
    let turn = DQuat::from_scaled_axis(vector(3) * 3.0);
    let color = Color::from_linear(vector(9) * 0.45 + 0.55);
    Instance::new(DAffine3::from_scale_rotation_translation(scale, turn, FAR + vector(6) * 8.0), color)
}

/// Two meshes, one in two parts, far from the origin and clipped: from outside, from among them, and in parallel.
fn tumbled(outside: Camera) -> Case {
    let texels = [[250, 200, 170], [190, 240, 180], [170, 200, 250], [230, 230, 230]].map(Color::from);
    let mut painted = Mesh::bevelled_cube(0.1).textured(Texture::new([2, 2], texels.into()));
    painted
        .vertices
        .iter_mut()
        .for_each(|vertex| vertex.uv = Vec2::new(vertex.position.x, vertex.position.z) * 0.5 + 0.5);
    let mut knob = Mesh::bevelled_cube(0.3);
    knob.vertices.iter_mut().for_each(|vertex| vertex.position.z += 0.8);
    painted.append(knob);
    // The plain cubes fill a constant array, and one more.
    let groups = [(Mesh::bevelled_cube(0.1), 0..257), (painted, 300..400)];
    let mut scene =
        scene_of(Meshes::from(groups.map(|(mesh, seeds)| Group::new(mesh, seeds.map(instance).collect())).to_vec()));
    scene.layers[0].look = Look::default().clip(Bounds::new(FAR - 20.0, FAR + DVec3::new(20.0, 20.0, 5.0)));
    let inside = Camera { near: Some(1.5), ..Camera::look_at(FAR, outside.eye) };
    Case::new(
        "mirrored meshes far away",
        scene,
        [outside, inside, outside.with_lens(Lens::Orthographic { height: 14.0 })],
    )
}

/// So many layers, each so small, that they are not culled.
fn many_layers(camera: Camera) -> Case {
    let layer = |number: u32| {
        let meshes = Meshes::new(Mesh::bevelled_cube(0.1), (10 * number..=11 * number).map(instance).collect());
        Layer::new("meshes", Content::Meshes(meshes))
    };
    Case::new("many layers of meshes", Scene::new((0..9).map(layer).collect()), [camera])
}

/// Instances coloured by one attribute, of which another hides some.
fn filtered(camera: Camera) -> Case {
    let meshes = Meshes::new(Mesh::bevelled_cube(0.1), (0..120).map(instance).collect());
    let column = |salt: u32| Column::from_iter((0..120).map(|id| random(id, salt)));
    let mut scene =
        scene_of(meshes.attribute(Per::Instance, "age", column(20)).attribute(Per::Instance, "mass", column(21)));
    scene.layers[0].look = Look::color_by("age").filter("mass", 0.4..);
    Case::new("filtered meshes", scene, [camera])
}

/// Every third instance is somewhere else in each second.
struct Hopping;

impl Hopping {
    const COUNT: u32 = 100;

    fn instance(id: u32, time: f64) -> Instance {
        instance(if id.is_multiple_of(3) { id + Self::COUNT * time as u32 } else { id })
    }

    fn meshes(time: f64) -> Meshes {
        Meshes::new(Mesh::bevelled_cube(0.1), (0..Self::COUNT).map(|id| Self::instance(id, time)).collect())
    }
}

impl Motion for Hopping {
    fn advance(&self, renderer: &mut Renderer, layer: LayerId, time: f64) -> Result<(), Error> {
        (0..Self::COUNT)
            .step_by(3)
            .try_for_each(|id| renderer.update_instance(layer, id as usize, Self::instance(id, time)))
    }

    fn content(&self, _: &mut Renderer, _: LayerId, time: f64) -> Result<Content, Error> {
        Ok(Content::Meshes(Self::meshes(time)))
    }
}
