//! Cuts and sections that are hard to get right.

use glam::{DAffine3, DVec3, dvec3};

use super::case::Case;
use crate::lab::{LabError, Scene};
use crate::scene::demo;
use crate::scene::{Camera, Content, Layer, Lens, Look, Plane, Section};

const MIDDLE: DVec3 = DVec3::splat(500.0);

pub(super) fn cases() -> Result<Vec<Case>, LabError> {
    let terrain = Layer::new("terrain", Content::Voxels(demo::terrain(64)?));
    let terrain = Layer { transform: DAffine3::from_scale(dvec3(1000.0 / 64.0, 1000.0 / 64.0, 50.0)), ..terrain };
    let blocks = Layer::new("blocks", Content::Boxes(demo::blocks(1000)));
    let crowd = Layer::new("crowd", Content::Meshes(demo::crowd(4)));
    let cut = |layer: &Layer, look: Look| Scene::new(vec![Layer { look, ..layer.clone() }]);

    // The first plane lies on the faces between blocks, and between voxels.
    let level = Plane::new([0.0, 0.0, 200.0], DVec3::Z);
    let leaning = Plane::from_angles(MIDDLE + 13.0, 70.0, 65.0);
    let opened = Look::default().cut(level).cut(leaning);
    let outside = demo::cube_camera();
    let above = Camera::look_at([480.0, 380.0, 900.0], MIDDLE).with_lens(Lens::Orthographic { height: 1100.0 });
    let within_a_cut_item = Camera::look_at([610.0, 330.0, 130.0], [400.0, 900.0, 60.0]);
    let cameras = [outside, above, within_a_cut_item];

    let upright = Section::new(Plane::from_angles(crowd.bounds().center(), 80.0, 70.0), 0.4);
    let among = demo::crowd_camera(4);
    let buried = Layer::new("buried", Content::Boxes(demo::cloud(60)));
    let buried = Layer { look: Look { on_top: true, ..Look::default().cut(leaning) }, ..buried };
    Ok(vec![
        Case::new("boxes on top", Scene::new(vec![blocks.clone(), buried]), [outside]),
        Case::new("cut blocks", cut(&blocks, opened.clone()), cameras),
        Case::new("cut voxels", cut(&terrain, opened), cameras),
        Case::new("plan of blocks", cut(&blocks, Look::default().section(Section::new(level, 0.0))), [outside]),
        Case::new("plan of voxels", cut(&terrain, Look::default().section(Section::new(level, 0.0))), [outside]),
        Case::new("cut meshes", cut(&crowd, Look::default().cut(upright.plane)), [among]),
        Case {
            needs_spans: true,
            ..Case::new("traced meshes", cut(&crowd, Look::default().section(upright)), [among])
        },
    ])
}
