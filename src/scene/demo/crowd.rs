//! A crowd of a skinned figure that walks on the spot.

use std::f32::consts::TAU;

use glam::{Affine3, DAffine3, DQuat, DVec3, Quat, Vec3};

use super::{bouncing::rainbow, random};
use crate::parallel;
use crate::scene::{Animation, Camera, Group, Influence, Instance, Mesh, Meshes, Vertex};

/// The distance between neighbours. A figure is 1.8 tall, and faces −Y.
const PITCH: f64 = 1.5;
/// The seconds that two steps take.
const STRIDE: f64 = 1.1;
const FRAMES: usize = 33;
/// The number of vertices around a limb.
const SIDES: u32 = 6;

const HIPS: u16 = 0;
const CHEST: u16 = 1;
/// The first of four joints on each side: upper arm, forearm, thigh and shin.
const LIMBS: [u16; 2] = [2, 6];

const WAIST: Vec3 = Vec3::new(0.0, 0.0, 1.0);
const SHOULDER: Vec3 = Vec3::new(0.27, 0.0, 1.43);
const ELBOW: Vec3 = Vec3::new(0.3, 0.0, 1.14);
const HIP: Vec3 = Vec3::new(0.1, 0.0, 0.92);
const KNEE: Vec3 = Vec3::new(0.11, 0.0, 0.5);

/// `count` figures on a square about the origin, each at its own point of a walk.
pub fn crowd(count: u32) -> Meshes {
    let side = side_of(count);
    let figure = |index: u32| {
        let chance = |stream: u32| f64::from(random(index, stream)) - 0.5;
        let cell =
            DVec3::new(f64::from(index % side) + 0.4 * chance(0), f64::from(index / side) + 0.4 * chance(1), 0.0);
        let place = (cell - DVec3::new(1.0, 1.0, 0.0) * f64::from(side - 1) / 2.0) * PITCH;
        let scale = DVec3::new(1.0 + 0.25 * chance(2), 1.0 + 0.25 * chance(2), 1.0 + 0.2 * chance(3));
        let transform = DAffine3::from_scale_rotation_translation(scale, DQuat::from_rotation_z(chance(4)), place);
        Instance { transform, color: rainbow(random(index, 5)), phase: random(index, 6) }
    };
    let walk = Animation::bake(STRIDE, FRAMES, |time| walk((time / STRIDE) as f32 * TAU));
    Group::new(body(), parallel::collect(count as usize, |index| figure(index as u32))).animated(walk).into()
}

/// The camera that [`crowd`] starts with.
pub fn crowd_camera(count: u32) -> Camera {
    let width = f64::from(side_of(count)) * PITCH + 2.0;
    Camera::look_at([0.36 * width, -0.66 * width, 0.3 * width + 1.0], [0.03 * width, -0.1 * width, 0.8 - 0.04 * width])
}

fn side_of(count: u32) -> u32 {
    (f64::from(count).sqrt().ceil() as u32).max(1)
}

/// The joints' matrices, `angle` radians into the loop.
fn walk(angle: f32) -> Vec<Affine3> {
    let about = |pivot: Vec3, turn: Quat| Affine3::from_rotation_translation(turn, pivot - turn * pivot);
    let bend = |pivot: Vec3, radians: f32| about(pivot, Quat::from_rotation_x(radians));
    let hips = Affine3::from_translation(Vec3::Z * 0.03 * ((2.0 * angle).cos() - 1.0));
    let chest = hips * about(WAIST, Quat::from_rotation_z(0.18 * angle.sin())) * bend(WAIST, 0.06);
    let limbs = [1.0, -1.0].map(|side: f32| {
        let swing = side * angle.sin();
        let lift = side * angle.cos();
        let arm = chest * bend(SHOULDER, 0.6 * swing);
        let thigh = hips * bend(HIP, -0.5 * swing - 0.1);
        [arm, arm * bend(ELBOW, 0.35 * swing - 0.6), thigh, thigh * bend(KNEE, 0.15 + 0.9 * lift.max(0.0).powi(2))]
    });
    [hips, chest].into_iter().chain(limbs.into_iter().flatten()).collect()
}

/// A cross-section of a limb.
struct Ring {
    center: Vec3,
    radius: f32,
    /// It follows these two joints equally.
    joints: [u16; 2],
}

fn body() -> Mesh {
    let ring = |center: Vec3, radius: f32, joints: [u16; 2]| Ring { center, radius, joints };
    let spine = |z: f32, radius: f32, joints: [u16; 2]| ring(Vec3::Z * z, radius, joints);
    let trunk = [spine(0.85, 0.19, [HIPS; 2]), spine(1.08, 0.18, [HIPS, CHEST]), spine(1.46, 0.26, [CHEST; 2])];
    let head = [(1.52, 0.07), (1.64, 0.14), (1.77, 0.11)].map(|(z, radius)| spine(z, radius, [CHEST; 2]));
    let mut body = tube(&trunk, 0.65, 1.0);
    body.append(tube(&head, 1.0, 1.0));
    for (side, arm) in [1.0, -1.0].into_iter().zip(LIMBS) {
        let limb = |[end, middle, root]: [Vec3; 3], radius: f32, upper: u16| {
            let sided = |point: Vec3| point * Vec3::new(side, 1.0, 1.0);
            let lower = upper + 1;
            [
                ring(sided(end), 0.7 * radius, [lower; 2]),
                ring(sided(middle), 0.85 * radius, [upper, lower]),
                ring(sided(root), radius, [upper; 2]),
            ]
        };
        body.append(tube(&limb([ELBOW.with_z(0.84), ELBOW, SHOULDER], 0.07, arm), 1.0, 0.7));
        body.append(tube(&limb([KNEE.with_z(0.04), KNEE, HIP], 0.105, arm + 2), 1.0, 0.22));
    }
    body
}

/// A closed tube through `rings`, lowest first. `depth` flattens it from front to back, and `shade` darkens it.
fn tube(rings: &[Ring; 3], depth: f32, shade: f32) -> Mesh {
    let mut vertices = Vec::new();
    let mut influences = Vec::new();
    let mut add = |ring: &Ring, offset: Vec3, normal: Vec3| {
        vertices.push(Vertex { color: Vec3::splat(shade), ..Vertex::new(ring.center + offset * ring.radius, normal) });
        influences.push(Influence { joints: [ring.joints[0], ring.joints[1], 0, 0], weights: [0.5, 0.5, 0.0, 0.0] });
    };
    for ring in rings {
        for side in 0..SIDES {
            let (y, x) = (side as f32 / SIDES as f32 * TAU).sin_cos();
            add(ring, Vec3::new(x, y * depth, 0.0), Vec3::new(x * depth, y, 0.0).normalize());
        }
    }
    add(&rings[0], -0.3 * Vec3::Z, Vec3::NEG_Z);
    add(&rings[2], 0.3 * Vec3::Z, Vec3::Z);
    let slice = |side: u32| {
        let [[a, b], [c, d], [e, f]] = [0, 1, 2].map(|ring| [side, (side + 1) % SIDES].map(|side| ring * SIDES + side));
        [3 * SIDES, b, a, a, b, d, a, d, c, c, d, f, c, f, e, e, f, 3 * SIDES + 1]
    };
    Mesh { influences, ..Mesh::new(vertices, (0..SIDES).flat_map(slice).collect()) }
}
