//! Many small layers are drawn as one, and each still keeps its ids, its look and its place.

use gigacube::glam::{DAffine3, DQuat, DVec3, Vec3};
use gigacube::render::Shading;
use gigacube::scene::{Content, ItemId, PerBox, Plane};
use gigacube::{Bounds, Boxes, Camera, Color, Frame, Layer, Look};

use crate::support::gpu::{Checked, covered};
use crate::support::random::{self, scene_of};

const SIZE: [u32; 2] = [80, 50];
const MAP: DVec3 = DVec3::new(512_345.67, 7_654_321.09, 1234.5);

fn camera() -> Camera {
    Camera::look_at(MAP + DVec3::new(14.0, 9.0, 7.0), MAP)
}

/// Layers at map coordinates that differ in their streams, their origins and their looks.
fn project() -> Vec<Layer> {
    let layer = |seed: u64| {
        let count = [12, 300, 1][seed as usize % 3];
        let boxes = if seed.is_multiple_of(2) { random::turned_boxes(seed, count) } else { random::boxes(seed, count) };
        let boxes = if count > 100 { boxes.size([0.1 * seed as f32; 3]) } else { boxes };
        let mut boxes = boxes.attribute("n", Vec::from_iter(0..count as i32));
        let mut transform = DAffine3::from_translation(MAP + DVec3::X * seed as f64 / 10.0);
        if seed % 4 < 2 {
            boxes.centers = boxes.centers.iter().map(|center| center + MAP).collect();
            transform = DAffine3::IDENTITY;
        }
        let look = match seed {
            1 => Look::color_by("n").filter("n", 100..),
            4 => Look::default().clip(Bounds::new(MAP, MAP + 20.0)),
            _ => Look::default(),
        };
        Layer { transform, look, ..Layer::new("part", Content::Boxes(boxes)) }
    };
    (0..12).map(layer).collect()
}

/// Whether the next frame has a pass of this name.
fn has_pass(renderer: &mut Checked, name: &str) -> bool {
    renderer.surface(&camera(), SIZE);
    renderer.had_pass(name)
}

#[test]
fn layers_are_copied_once_and_again_only_when_they_change() {
    let mut renderer = Checked::new();
    let ids = renderer.show(&project());
    assert!(has_pass(&mut renderer, "merge layers") && !has_pass(&mut renderer, "merge layers"));
    let cut = Plane::new(MAP, DVec3::Z);
    for &id in &ids {
        let look = renderer.look(id).unwrap().clone().cut(cut);
        renderer.set_look(id, look).unwrap();
    }
    assert!(!has_pass(&mut renderer, "merge layers"));
    renderer.update_colors(ids[3], 0, [Color::WHITE]).unwrap();
    assert!(has_pass(&mut renderer, "merge layers"));
}

#[test]
fn a_layer_that_is_replaced_in_every_frame_costs_the_others_no_copying() {
    let mut renderer = Checked::new();
    let ids = renderer.show(&project());
    let copies = [0, 1, 2, 3].map(|seed| {
        renderer.replace_boxes(ids[6], random::boxes(seed, 20)).unwrap();
        has_pass(&mut renderer, "merge layers")
    });
    assert_eq!(copies, [true, true, false, false]);
}

#[test]
fn merged_layers_follow_every_kind_of_change() {
    fn boxes_of(layer: &mut Layer) -> &mut Boxes {
        let Content::Boxes(boxes) = &mut layer.content else { unreachable!() };
        boxes
    }
    let mut layers = project();
    let mut renderer = Checked::new();
    let ids = renderer.show(&layers);
    let mut last = None;
    for step in 0..9 {
        match step {
            1 => layers[7].look = Look::color_by("n"),
            2 => layers[7].look = Look::color_by("n").filter("n", ..40),
            3 => layers[10].transform.translation += 1.5,
            4 => layers[9].visible = false,
            5 => {
                let moved: Vec<_> = boxes_of(&mut layers[10]).centers.iter().map(|center| center * 0.7).collect();
                renderer.update_centers(ids[10], 0, moved.clone()).unwrap();
                boxes_of(&mut layers[10]).centers = moved.into();
            }
            6 => {
                renderer.update_colors(ids[10], 0, [Color::rgb(9, 200, 9); 300]).unwrap();
                boxes_of(&mut layers[10]).colors = PerBox::Shared(Color::rgb(9, 200, 9));
                layers[6].transform *= DAffine3::from_quat(DQuat::from_rotation_z(0.7));
            }
            7 => {
                *boxes_of(&mut layers[3]) = random::boxes(77, 30);
                renderer.replace_boxes(ids[3], &*boxes_of(&mut layers[3])).unwrap();
            }
            8 => layers[6..].iter_mut().for_each(|layer| layer.look.cuts.push(Plane::new(MAP, DVec3::X))),
            _ => {}
        }
        for (&id, layer) in ids.iter().zip(&layers) {
            renderer.set_look(id, layer.look.clone()).unwrap();
            renderer.set_transform(id, layer.transform).unwrap();
            renderer.set_visible(id, layer.visible).unwrap();
        }
        let surface = renderer.assert_colors(&layers, &camera(), SIZE, 0);
        let picture = Some(renderer.read_picture().unwrap().pixels);
        assert!(covered(&surface) > 500 && picture != last, "step {step}");
        last = picture;
    }
}

#[test]
fn the_earlier_layer_wins_a_tie_also_across_one_that_is_not_merged() {
    // Each tile reaches a little further than the last, and all of their tops are in one plane.
    let tile = |number: u16| scene_of(Boxes::new([Vec3::X * f32::from(number)]).size([4.0, 4.0, 1.0]));
    let mut layers: Vec<_> = (0..10).flat_map(tile).collect();
    layers[4].look = Look::default().cut(Plane::new([0.0, 0.0, 9.0], DVec3::Z));
    let above = Camera::look_at([4.0, -1.0, 12.0], [4.0, 0.0, 0.0]);
    let [merged, apart] = [u32::MAX, 0].map(|merged_layer_boxes| {
        let mut renderer = Checked::new();
        renderer.settings_mut().tuning.merged_layer_boxes = merged_layer_boxes;
        renderer.show(&layers);
        renderer.surface(&above, SIZE).ids
    });
    let mut shown: Vec<_> = merged[25 * 80..][..80].iter().flatten().map(|id| id.layer).collect();
    shown.dedup();
    assert!(merged == apart && shown == Vec::from_iter(0..10), "{shown:?}");
}

#[test]
fn translucent_layers_and_lines_are_picked_as_they_are_apart() {
    let changes: [fn(&mut Layer); 3] = [
        |layer| layer.look.opacity = Look::default().opacity(0.4).opacity,
        |layer| layer.look.ghost = 0.3,
        |layer| {
            if let Content::Boxes(boxes) = &mut layer.content {
                *boxes = boxes.clone().size([3.0, 0.01, 0.01]).lines();
            }
        },
    ];
    for change in changes {
        let mut layers = project();
        layers.iter_mut().for_each(change);
        let [merged, apart] = [u32::MAX, 0].map(|merged_layer_boxes| {
            let mut renderer = Checked::new();
            renderer.settings_mut().tuning.merged_layer_boxes = merged_layer_boxes;
            renderer.settings_mut().samples = 1;
            renderer.show(&layers);
            assert_eq!(has_pass(&mut renderer, "merge layers"), merged_layer_boxes > 0);
            renderer.surface(&camera(), SIZE).ids
        });
        let differing = merged.iter().zip(&apart).filter(|(merged, apart)| merged != apart).count();
        assert!(differing <= 2 && merged.iter().flatten().count() > 500, "{differing}");
    }
}

#[test]
fn the_highlight_finds_its_item_in_a_merged_page_and_no_other_layer_s() {
    let mut renderer = Checked::new();
    renderer.settings_mut().shading = Shading::Flat;
    renderer.show(&project());
    let ids = renderer.surface(&camera(), SIZE).ids;
    let mut picture = |highlight| {
        renderer.settings_mut().highlight = highlight;
        renderer.render(&Frame::new(camera(), SIZE)).unwrap();
        renderer.read_picture().unwrap().pixels
    };
    let plain = picture(None);
    let id = *ids.iter().flatten().find(|id| id.layer == 9).unwrap();
    let marked = picture(Some(id));
    assert!((0..ids.len()).all(|pixel| (marked[pixel] != plain[pixel]) == (ids[pixel] == Some(id))));
    // The layer before it has one box.
    assert!(picture(Some(ItemId { layer: 8, item: 1 + id.item })) == plain);
}
