//! Scenes of boxes that are hard to get right.

use glam::{DAffine3, DVec3, Quat, Vec3};

use super::case::{Case, SIZE};
use crate::lab::{Motion, Scene};
use crate::render::{Error, Frame, LayerId, Renderer};
use crate::scene::demo::{self, random};
use crate::scene::{Bounds, Boxes, Camera, Centers, Content, Layer, Lens, Look};
use crate::session::demos::swarm::Swarm;

/// The middle of the cube that the built-in scenes fill.
const MIDDLE: DVec3 = DVec3::splat(500.0);

/// `subpixel_bits` is the rasterizer's precision.
pub(super) fn cases(subpixel_bits: u32) -> Vec<Case> {
    // The small boxes are some 50 steps of an 8-bit rasterizer wide, and a coarser one gets as many by zooming in. At
    // 3 steps, snapping opens gaps between boxes that overlap, which no ray near the pixel's centre would find.
    let zoom = f64::from(8_u32.saturating_sub(subpixel_bits)).exp2();
    let close = demo::cube_camera().with_lens(Lens::Perspective { fov: Camera::DEFAULT_FOV / zoom });
    let octants = Bounds::around(DVec3::ZERO, DVec3::new(700.0, 800.0, 650.0)).corners();
    let around = octants.into_iter().chain([DVec3::Z * 1300.0]).map(|offset| Camera::look_at(MIDDLE + offset, MIDDLE));
    let sized =
        |case: Case, size| Case { frames: vec![Frame::new(Camera::look_at([2.0, -2.0, 1.5], [0.0; 3]), size)], ..case };
    let lone = |name, centers: Vec<Vec3>| Case::new(name, scene_of([Boxes::new(centers)]), []);
    let mut moving = Case::new("moved boxes", scene_of([Rising::boxes(0.0)]).moved_by(Rising), []);
    moving.frames = [0.0, 1.0, 2.5].map(|time| Frame::new(demo::cube_camera(), SIZE).at(time)).into();
    let twins = Boxes::new(vec![MIDDLE; 40]).size([400.0, 300.0, 200.0]);
    let layer_of_many = |number: u32| demo::cloud(20 * number).size([150.0 - 12.0 * number as f32; 3]);
    let buried = Camera::look_at(MIDDLE + 20.0, [0.0; 3]);
    let lines = demo::cloud(60).size([300.0, 0.01, 0.01]).lines();
    vec![
        Case::new("every octant", scene_of([demo::cloud(300).size([130.0, 90.0, 60.0])]), around),
        tumbled(),
        filtered_blocks(),
        Case::new("solid blocks", scene_of([demo::blocks(3375)]), [demo::cube_camera(), buried]),
        far_blocks(),
        coplanar(),
        long_lens(),
        Case::new("coincident boxes", scene_of([twins]), [demo::cube_camera()]),
        // More than one batch of any index buffer, and more than one page where pages are small.
        Case::new("many small boxes", scene_of([demo::cloud(70_001)]), [close]),
        Case::new("many layers", scene_of((1..10).map(layer_of_many)), [demo::cube_camera()]),
        Case { needs_spans: true, ..Case::new("lines", scene_of([lines]), [demo::cube_camera()]) },
        moving,
        swarm(),
        sized(lone("no boxes", Vec::new()), SIZE),
        sized(lone("one box", vec![Vec3::ZERO]), [333, 217]),
        sized(lone("one pixel", vec![Vec3::ZERO]), [1, 1]),
    ]
}

fn scene_of(layers: impl IntoIterator<Item = Boxes>) -> Scene {
    Scene::new(layers.into_iter().map(|boxes| Layer::new("boxes", Content::Boxes(boxes))).collect())
}

/// Turned boxes of all shapes, some flat: from outside, from inside one, cut by the near plane, and in parallel.
fn tumbled() -> Case {
    const COUNT: u32 = 250;
    let vector = |index: u32, first: u32| Vec3::from_array([0, 1, 2].map(|axis| random(index, first + axis)));
    let size = |index: u32| {
        let mut size = vector(index, 10) * 220.0 + 4.0;
        if index % 5 == 4 {
            size[index as usize % 3] = 0.0;
        }
        size
    };
    let rotation = |index: u32| Quat::from_scaled_axis(vector(index, 20) * 6.0 - 3.0);
    let boxes = demo::cloud(COUNT).sizes(Vec::from_iter((0..COUNT).map(size)));
    let boxes = boxes.rotations(Vec::from_iter((0..COUNT).map(rotation)));
    let outside = demo::cube_camera();
    let inside = Camera::look_at(boxes.centers.get(0), MIDDLE);
    let parallel = Lens::Orthographic { height: 900.0 };
    let cut = Camera { near: Some(250.0), ..inside };
    let cameras = [outside, inside, cut, outside.with_lens(parallel), inside.with_lens(parallel)];
    Case::new("turned and flat boxes", scene_of([boxes]), cameras)
}

/// Touching blocks at map coordinates, mirrored, coloured by an attribute, filtered and clipped.
fn far_blocks() -> Case {
    const FAR: DVec3 = DVec3::new(7_000_000.1, -7_000_000.3, 900.7);
    const SHRINK: f64 = 0.01;
    let mut boxes = demo::blocks(4096).size(Vec3::splat((1000.0 / 16.0 * SHRINK) as f32));
    boxes.centers = Centers::from_iter((0..boxes.len()).map(|index| FAR + boxes.centers.get(index) * SHRINK));
    let transform = DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.5));
    let mut layer = Layer { transform, ..Layer::new("blocks", Content::Boxes(boxes)) };
    let bounds = layer.bounds();
    let lower = Bounds { max: bounds.max - DVec3::Z * bounds.size().z / 4.0, ..bounds };
    layer.look = Look::color_by("grade").hide("rock", ["waste"]).filter("grade", ..4.0).clip(lower);
    let below = Camera::look_at([-1.0, 0.7, -0.4], [0.0; 3]).fit(bounds, 1.0);
    Case::new("far filtered blocks", Scene::new(vec![layer]), [Camera::framing(bounds), below])
}

/// Two layers of boxes that overlap, with all of their tops in one plane.
fn coplanar() -> Case {
    let flattened = |count: u32| {
        let mut boxes = demo::cloud(count).size([260.0, 260.0, 40.0]);
        boxes.centers = Centers::from_iter((0..boxes.len()).map(|at| boxes.centers.get(at).as_vec3().with_z(500.0)));
        boxes
    };
    let cameras = [DVec3::new(300.0, -600.0, 500.0), DVec3::Z * 900.0].map(|at| Camera::look_at(MIDDLE + at, MIDDLE));
    Case::new("coplanar faces", scene_of([flattened(20), flattened(60)]), cameras)
}

/// A lens whose pixels are too narrow for single precision.
fn long_lens() -> Case {
    let boxes = demo::cloud(300).size([130.0, 90.0, 60.0]);
    let camera = demo::cube_camera().with_lens(Lens::Perspective { fov: 0.1 }).fit(boxes.bounds(), 1.0);
    Case { needs_spans: true, ..Case::new("long lens", scene_of([boxes]), [camera]) }
}

/// Boxes that a compute shader writes.
fn swarm() -> Case {
    let frames = [0.5, 3.0].map(|time| Frame::new(demo::cube_camera(), SIZE).at(time)).into();
    Case { frames, ..Case::new("swarm", scene_of([Swarm::boxes(400)]).moved_by(Swarm), []) }
}

/// A solid block model, of which a filter leaves the rich parts, and an expression takes stripes from those.
fn filtered_blocks() -> Case {
    let mut scene = scene_of([demo::blocks(3000)]);
    scene.layers[0].look = Look::color_by("rock").filter("grade", 2.0..);
    scene.layers[0].look.filters.extend("sqrt(grade) * 40 % 7 >= ln(grade / 1.5) or rock == 'waste'".parse());
    Case::new("filtered blocks", scene, [demo::cube_camera()])
}

/// Lifts some of a lattice's boxes out of their clusters, through an edit.
struct Rising;

impl Rising {
    const MOVED: std::ops::Range<usize> = 700..900;

    fn boxes(time: f64) -> Boxes {
        let mut boxes = demo::lattice(1000);
        let lift = |index: usize| DVec3::Z * if Self::MOVED.contains(&index) { 130.0 * time } else { 0.0 };
        boxes.centers = Centers::from_iter((0..boxes.len()).map(|at| (boxes.centers.get(at) + lift(at)).as_vec3()));
        boxes
    }
}

impl Motion for Rising {
    fn advance(&self, renderer: &mut Renderer, layer: LayerId, time: f64) -> Result<(), Error> {
        let centers = Self::boxes(time).centers;
        renderer.update_centers(
            layer,
            Self::MOVED.start,
            Vec::from_iter(Self::MOVED.map(|at| centers.get(at).as_vec3())),
        )
    }

    fn content(&self, _: &mut Renderer, _: LayerId, time: f64) -> Result<Content, Error> {
        Ok(Content::Boxes(Self::boxes(time)))
    }
}
